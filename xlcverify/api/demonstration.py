"""A first run from Python."""

from xlcverify.api.certification import plan_certify
from xlcverify.api.demo_lender import Lender
from xlcverify.formats.files import StrPath
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results


def demo(*, output: StrPath | None = None) -> Results[Certificate]:
    """Fit a model on synthetic loan applications, and certify three of its decisions.

    ``output`` is a folder to write their bundle to.
    """
    lender = Lender()
    return plan_certify(lender.model, lender.applicants, output=output).table()
