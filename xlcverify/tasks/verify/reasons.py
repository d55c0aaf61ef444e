"""The checks on reasons that somebody else gave, and the answers that are reported beside them."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from xlcverify.claims.distribution import Distribution
from xlcverify.claims.sent_reasons import Appraisal, SentReasons
from xlcverify.claims.statements import Probable, Ranking, Shares
from xlcverify.formats.claims.stated import Stated
from xlcverify.formats.claims.stated_reasons import StatedReasons
from xlcverify.oracles.findings import RefutedError
from xlcverify.results.answers import Answers, WeighedReason
from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.text import literal
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.precision import precision_of
from xlcverify.tasks.verify.precision import distribution_for
from xlcverify.tasks.verify.reason_claims import measure_of
from xlcverify.tasks.verify.reason_options import ReasonOptions


def _confirmed_ffa(case: Case) -> Sequence[Fraction] | None:
    """None if it is out of reach, and then the case has an open obligation that says why."""
    Ffa().attribute(case, rules=False)
    upheld = (claim for findings in case.ledger.findings for claim in findings.upheld)
    return next((claim.ffa for claim in upheld if isinstance(claim, Shares)), None)


def _is_near(stated: Fraction, true: Fraction, tolerance: Fraction) -> bool:
    """Or as near as a float can be."""
    most = Fraction(sys.float_info.max)
    is_nearest = abs(stated) <= most and float(stated) == float(max(-most, min(true, most)))
    return is_nearest or abs(stated - true) <= tolerance


def _scores_agree(said: StatedReasons, true: Appraisal, tolerance: Fraction) -> str:
    if said.rank not in (None, true.rank):
        some = "no feature" if true.rank == "gap" else "a feature"
        raise RefutedError(f"{some} falls short of its mean, so the rank is {true.rank}")
    for stated, own in zip(said.reasons, true.reasons, strict=True):
        is_near = stated.score is None or _is_near(stated.score, own.score, tolerance)
        if not is_near or stated.score_exact not in (None, own.score):
            raise RefutedError(
                f"{literal(own.label)} has the score {approximate(own.score, 9)}",
                reason=own.label,
                score=format_ratio(own.score),
            )
    return "the rank and the scores are as stated"


def _sufficiency_agrees(said: bool, true: bool) -> str:
    if said != true:
        raise RefutedError(
            f"the reasons {'suffice' if true else 'do not suffice'}", sufficient=true
        )
    return "whether the reasons suffice is as stated"


def _check_addition(case: Case, added: int, sent: SentReasons, true: Appraisal) -> None:
    """As ``reasons`` has its own confirmed. In a record, each reason is one feature."""
    scores = {reason.features.bit_length() - 1: reason.score for reason in true.reasons}
    conditions = case.conditions([true.fixed | added])
    top = sent.due or len(scores)
    case.confirm(Ranking(true.rank, top, scores, added, conditions, sent.reference, sent.ffa))


def _check_stated(
    case: Case, said: StatedReasons, sent: SentReasons, true: Appraisal, tolerance: Fraction
) -> None:
    has_scores = any((one.score, one.score_exact) != (None, None) for one in said.reasons)
    if has_scores or said.rank is not None:
        case.ledger.settle("scores", "recount", partial(_scores_agree, said, true, tolerance))
    if said.sufficient is not None and true.sufficient is not None:
        check = partial(_sufficiency_agrees, said.sufficient, true.sufficient)
        case.ledger.settle("sufficient", "recount", check)
    if said.addition is not None and true.are_top and true.in_order:  # If not, it is refuted.
        _check_addition(case, said.addition, sent, true)


def _confirmed_precision(case: Case, fixed: int, distribution: Distribution) -> dict[str, Any]:
    fields = precision_of(case, fixed, distribution)
    is_upheld = any(isinstance(claim, Probable) for claim in case.ledger.findings[-1].upheld)
    return fields if is_upheld else {}


def _sent(case: Case, said: StatedReasons, options: ReasonOptions) -> SentReasons | None:
    rank = measure_of(said, options)
    ffa = _confirmed_ffa(case) if rank == "ffa" else ()
    if ffa is None:
        return None
    if rank == "shortfall":
        case.warnings += options.reference.warnings
    return SentReasons(
        reasons=[reason.sent for reason in said.reasons],
        rank=rank,
        reference=options.reference,
        ffa=ffa,
        wording=options.wording.lines,
        shared_codes="best" if said.is_by_feature else options.shared_codes,
        due=max(filter(None, (said.top, options.top)), default=None),
        is_ordered=said.is_ordered,
    )


def check_reasons(
    case: Case,
    claim: Stated,
    options: ReasonOptions,
    distribution: Distribution,
    tolerance: Fraction,
) -> Answers | None:
    """None if there are no reasons, if they are for another class, or if they could not be weighed."""
    said = claim.reasons
    if said is None or claim.prediction not in (None, case.prediction):
        return None
    if (sent := _sent(case, said, options)) is None:
        return None
    if (true := case.confirm(sent).appraisal) is None:
        return None
    if true.rank != sent.rank:
        case.warnings.append("no feature falls short of its mean, so the reasons are ranked by gap")
    if true.sufficient:
        case.rounding.warn_of_rule("the reasons' rule", true.fixed)
    _check_stated(case, said, sent, true, tolerance)

    precision, is_one_sum = {}, not (case.has_blocks or case.has_trees_or_rivals)
    if options.precision and is_one_sum:
        if claim.precision is not None:
            distribution = distribution_for(claim.precision, distribution, [])
        precision = _confirmed_precision(case, true.fixed, distribution)
    reasons = (
        WeighedReason(one.label, tuple(select(case.names, one.features)), one.score, one.in_favour)
        for one in true.reasons
    )
    return Answers(
        rank=true.rank,
        reasons=tuple(reasons),
        are_top=true.are_top,
        in_order=true.in_order,
        sufficient=true.sufficient,
        _knows_favour=is_one_sum,
        **precision,
    )
