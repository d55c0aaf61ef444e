"""A record of `reasons`: the top features by some score, and how much they explain.

Every feature's score is computed again, so the listed ones are the top ones if their scores are the
highest, in order. The `addition` is a smallest one if the reasons are sufficient with it, and are
not with one feature fewer, even when those have the largest gaps that are left.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from xlcverify.checker.actions import ACTION_KEYS, check_action
from xlcverify.checker.arithmetic import exact, ratio_text
from xlcverify.checker.attribution import ffa_of, tally_of_list
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.completeness import certificate_leaves
from xlcverify.checker.effort import check_both
from xlcverify.checker.explanations import check_explanations
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Finding,
    Record,
    json_number,
    need,
    only_keys,
    typed,
    typed_list,
)
from xlcverify.checker.marginals import Marginals
from xlcverify.checker.model import FeatureSet
from xlcverify.checker.path_counts import count_axps
from xlcverify.checker.precision import PRECISION_KEYS, Recount, check_precision, table_for
from xlcverify.checker.records import COMMON_KEYS, Entry, check_conditions, check_verdict

REASONS_KEYS = (
    COMMON_KEYS
    | PRECISION_KEYS
    | {"rank", "top", "reasons", "sufficient", "addition", "action", "reference"}
)
REASON_KEYS = {"feature", "score", "score_exact", "condition", "code", "text"}
LARGEST_FLOAT = Fraction(sys.float_info.max)

Scores = Mapping[str, Fraction]
CheckAction = Callable[[BinaryRow, Record], set[str]]  # It returns the further keys that it knows.


class Tables(NamedTuple):
    distribution: Marginals | None
    reference: Marginals | None


def check_plain_action(row: BinaryRow, action: Record) -> set[str]:
    check_action(row, action)
    return set()


def check_reasons_record(
    row: BinaryRow,
    entry: Entry,
    tables: Tables,
    check_change: CheckAction,
    *,
    counted: bool,
) -> frozenset[str]:
    """Returns the keys that it has dealt with. What can only be unconfirmed comes last."""
    result = entry.result
    listed = typed_list(result["reasons"], dict)
    reasons = row.model.feature_set("reasons", [reason["feature"] for reason in listed])
    addition = row.model.feature_set("addition", result["addition"])
    check_conditions(row, result, reasons | addition)
    check_verdict(result)

    need(result["rank"] == "ffa" or not counted, "counted: the rank is not ffa")
    scores = scores_by(result["rank"], row, entry.certificate, tables.reference)
    check_ranking(possible_reasons(row), result, scores)
    check_addition(row, reasons, addition)
    need(typed(result["sufficient"], bool) == (not addition), "sufficient: wrong")
    further_keys = check_change(row, result["action"])
    check_any_precision = partial(check_reasons_precision, row, result, tables.distribution)
    if counted:  # So far the scores have only been held to each other.
        scores = check_both(partial(check_counted_ranking, row, result), check_any_precision)
    else:
        check_any_precision()

    need(scores is not None, "tree: null, so the FFA scores were not recounted", UNCONFIRMED)
    only_keys(result["action"], ACTION_KEYS | further_keys, UNCONFIRMED)
    for reason in listed:
        only_keys(reason, REASON_KEYS, UNCONFIRMED)
    return REASONS_KEYS | {"counted"} if counted else REASONS_KEYS


def check_reasons_precision(row: BinaryRow, result: Record, distribution: Marginals | None) -> None:
    if not result.keys() & PRECISION_KEYS:
        return
    table = table_for(result, distribution)
    if table is None and not result["addition"]:
        check_precision(result, Fraction(1))  # A table, though, may go beyond the bounds.
    else:
        reasons = frozenset(reason["feature"] for reason in result["reasons"])
        free = sorted(row.model.features.keys() - reasons)
        check_precision(result, Recount(row, free, table).precision(reasons))


def check_counted_ranking(row: BinaryRow, result: Record) -> Scores:
    scores = ffa_of(count_axps(row))
    check_ranking(possible_reasons(row), result, scores)
    return scores


def scores_by(
    rank: str, row: BinaryRow, certificate: Record, reference: Marginals | None
) -> Scores | None:
    """None if the scores are FFA, and there is no certificate to count it from."""
    ffa = None
    if certificate["tree"] is not None:
        ffa = ffa_from_certificate(row, certificate)
    elif rank != "ffa":
        need(certificate["order"] is None, "order: there is no tree")
    if rank == "shortfall":
        return shortfalls(row, reference)
    return {"gap": row.gaps, "ffa": ffa}[rank]


def shortfalls(row: BinaryRow, reference: Marginals | None) -> Scores:
    """How much better each term is for the prediction than its mean over the reference table."""
    if reference is None:
        raise Finding(MALFORMED, "reference.json is not in the manifest")
    return {
        name: row.loss_to_term(name, reference.mean_term(feature))
        for name, feature in row.model.features.items()
    }


def ffa_from_certificate(row: BinaryRow, certificate: Record) -> Scores:
    """No lists are stored. Each leaf must give an AXp or a CXp itself, so the leaves are lists that
    cover every leaf, and by "completeness" they lack nothing."""
    axps = []
    cxps = []
    for fixed, released in certificate_leaves(certificate, len(row.cells)):
        fixed_names = row.model.names_in(fixed)
        if row.is_sufficient(fixed_names):
            axps.append(fixed_names)
        else:
            cxps.append(row.model.names_in(released))
    check_explanations(row, sorted(axps, key=len), sorted(cxps, key=len))
    return ffa_of(tally_of_list(row.model.features, axps))


def possible_reasons(row: BinaryRow) -> set[str]:
    """A feature at its worst is no reason, and a prediction that nothing can change has none."""
    if row.is_sufficient(()):
        return set()
    return {name for name, gap in row.whole_gaps.items() if gap > 0}


def check_ranking(possible: set[str], result: Record, scores: Scores | None) -> None:
    """With no scores to compare, the record's own must still agree with each other."""
    stated = []
    for reason in result["reasons"]:
        name = reason["feature"]
        nearest = json_number(reason["score"])
        text = reason["score_exact"]
        score = Fraction(nearest) if text is None else exact(text)
        need(reason["condition"] == result["conditions"][name], f"condition: {name} has two")
        need(name in possible and score > 0, f"reasons: {name} cannot be one")
        need(scores is None or text == ratio_text(scores[name]), f"score_exact: wrong for {name}")
        need(nearest == float(min(score, LARGEST_FLOAT)), f"score: wrong for {name}")
        stated.append(score)

    candidates = stated
    if scores is not None:
        candidates = [scores[name] for name in possible if scores[name] > 0]
    top = typed(result["top"], int)
    highest = sorted(candidates, reverse=True)[:top]
    need(top >= 0 and stated == highest, "reasons: not the top ones")


def check_addition(row: BinaryRow, reasons: FeatureSet, addition: FeatureSet) -> None:
    need(row.is_sufficient(reasons | addition), "addition: the reasons are not sufficient with it")
    if addition:
        gaps = row.whole_gaps
        others = sorted(gaps.keys() - reasons, key=gaps.__getitem__, reverse=True)
        best_shorter = reasons.union(others[: len(addition) - 1])
        need(not row.is_sufficient(best_shorter), "addition: a smaller one will do")
