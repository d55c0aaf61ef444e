"""Reading back the ``answers`` of a record of ``verify``, as ``record.py`` does its other keys."""

from collections.abc import Mapping, Sequence
from typing import Any

from xlcverify.claims.sent_reasons import Appraisal, SentReasons
from xlcverify.claims.statements import Claim, Probable, Shares
from xlcverify.oracles.findings import Findings
from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import format_ratio

_OF_A_PRECISION = ("precision", "precision_exact", "distribution", "distribution_sha256")


def _as_found(true: Appraisal, names: Sequence[str]) -> dict[str, Any]:
    return {
        "rank": true.rank,
        "reasons": [
            {
                "reason": reason.label,
                "features": list(select(names, reason.features)),
                "score_exact": format_ratio(reason.score),
            }
            for reason in true.reasons
        ],
        "are_top": true.are_top,
        "in_order": true.in_order,
        "in_favour": [reason.label for reason in true.reasons if reason.in_favour],
        "sufficient": true.sufficient,
    }


def _gives_the_precision(claim: Claim, fixed: int, answers: Mapping[str, Any]) -> bool:
    if not isinstance(claim, Probable) or claim.fixed != fixed or "precision" not in answers:
        return False
    (lower, upper), exact = answers["precision"], answers["precision_exact"]
    return bool(
        lower <= claim.lower
        and claim.upper <= upper
        and (exact is None or exact == format_ratio(claim.lower) == format_ratio(claim.upper))
        and answers["distribution"] == claim.distribution.name
        and answers.get("distribution_sha256") == claim.distribution.fingerprint
    )


def answers_are_upheld(
    answers: Mapping[str, Any], names: Sequence[str], findings: Sequence[Findings]
) -> bool:
    upheld = [claim for found in findings for claim in found.upheld]
    sent = next((claim for claim in upheld if isinstance(claim, SentReasons)), None)
    true = next((found.appraisal for found in findings if found.appraisal), None)
    if sent is None or true is None:
        return False
    confirmed_ffas = [[*claim.ffa] for claim in upheld if isinstance(claim, Shares)]
    if sent.rank == "ffa" and [*sent.ffa] not in confirmed_ffas:
        return False
    others = {key: value for key, value in answers.items() if key not in _OF_A_PRECISION}
    if others != _as_found(true, names):
        return False
    return len(others) == len(answers) or any(
        _gives_the_precision(claim, true.fixed, answers) for claim in upheld
    )
