"""Every explanation of a row, confirmed, with policies and a bundle for an auditor."""

from fractions import Fraction
from typing import Any, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.claims.policies import gate_for
from xlcverify.claims.statements import Minimality
from xlcverify.model.classifier import Model
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results
from xlcverify.running.pipeline import Run, run_on_rows
from xlcverify.running.sources import marginals_of
from xlcverify.tasks.certify import Certify, paxp_task
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import CertifyKeywords, Settings


def plan_certify(
    model: Model,
    rows: Any,
    *,
    delta: float | str | Fraction | None = None,
    minimal: Minimality = "local",
    distribution: Any = None,
    export_proofs: bool = False,
    **shared: Unpack[CertifyKeywords],
) -> Run[Certificate]:
    """Every AXp and CXp, with FFA and WFFA, and a PAXp if ``delta`` is given, all confirmed.

    ``output`` is a folder to write an audit bundle to. ``forbid`` and ``max_size`` are policies:
    one that is not kept shows in ``policies`` and ``exit_code``, and gives a warning, but does
    not change ``certified``. Returns a ``Certificate``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CertifyKeywords)
    require_model(model)
    paxp = paxp_task(delta, minimal, marginals_of(distribution, model, settings))
    job = Job(model, Certify(paxp, settings.output is not None, bool(export_proofs)), settings)
    gate = gate_for(model, settings.forbid, settings.max_size)
    return run_on_rows(job, rows, tables=[distribution], gate=gate, shares="ffa")


certify = public_function(plan_certify, Certificate | Results[Certificate])
