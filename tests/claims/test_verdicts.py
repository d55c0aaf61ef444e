"""A verdict follows from obligations alone, whether or not they are a row's."""

import pytest

from xlcverify.claims.verdicts import Obligation
from xlcverify.results.base import Judged


class OfAWholeModel(Judged):
    _basis = "monotone"


@pytest.mark.parametrize(
    ("statuses", "verdict"),
    [
        ({"monotone": "confirmed", "swing": "confirmed"}, "certified"),
        ({"swing": "confirmed"}, "inconclusive"),
        ({}, "inconclusive"),
        ({"monotone": "confirmed", "swing": "unknown"}, "inconclusive"),
        ({"monotone": "unknown", "swing": "refuted"}, "refuted"),
    ],
)
def test_a_verdict_needs_no_row(statuses, verdict):
    obligations = tuple(Obligation(claim, status, "z3", "") for claim, status in statuses.items())
    assert OfAWholeModel(obligations=obligations, warnings=(), checked=True).verdict == verdict
