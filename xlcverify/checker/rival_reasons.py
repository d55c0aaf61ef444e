"""A record of `reasons` with trees, or with several rivals: the ranking and the addition.

The *lead* is the prediction's over whichever rival is nearest. A feature's gap is how far the lead can
fall when that feature alone moves.

A sufficient set must fix a feature of every set whose release allows another class. So a shorter
addition is sought by taking such a set, and trying each of its features in turn. With trees, the
certificate's `escapes` give those sets, and each is scored here before it is used.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from xlcverify.checker.actions import ACTION_KEYS
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.block_models import BlockRow
from xlcverify.checker.block_reasons import ffa_from_leaves, reasons_and_addition
from xlcverify.checker.effort import check_both, need_within_limit
from xlcverify.checker.findings import UNCONFIRMED, need, only_keys, typed, typed_list
from xlcverify.checker.links import LinkedFeature
from xlcverify.checker.model import FeatureSet
from xlcverify.checker.precision import PRECISION_KEYS
from xlcverify.checker.reasons import REASON_KEYS, REASONS_KEYS, Scores, check_ranking
from xlcverify.checker.records import Entry
from xlcverify.checker.rival_actions import BlockContest, Contest, PlainContest, check_rival_action
from xlcverify.checker.rivals import RowWithRivals, shrunk
from xlcverify.checker.tree_changes import TreeContest
from xlcverify.checker.tree_search import TreeRow

FIRST_VERSION_WITH_RIVAL_REASONS = 3
TREE_EVIDENCE_KEYS = ("escapes", "no_change")
MOST_STEPS_FOR_AN_ADDITION = 2 * 10**7


def has_trees(row: RowWithRivals) -> bool:
    return any(isinstance(versus, TreeRow) for versus in row.versus_rows.values())


def gaps_to_the_nearest(contests: Sequence[Contest]) -> Scores:
    nearest = min(contest.lead for contest in contests)
    lowest = [contest.least_leads_alone() for contest in contests]
    return {name: nearest - min(own[name] for own in lowest) for name in lowest[0]}


def take_in_escapes(row: RowWithRivals, escapes: object) -> None:
    for changes in typed_list(escapes, dict):
        row.check_in_domain(changes)
        need(row.class_with(changes) != row.prediction, "escapes: one keeps the prediction")
        row.changed.append(frozenset(changes))


def worth_fixing(row: RowWithRivals, fixed: FeatureSet, free: FeatureSet, room: int) -> list[str]:
    """Some of the free features. Any `room` of those that make this set sufficient has one of them."""
    if not row.is_additive:
        open_sets = [names for names in row.changed if names.isdisjoint(fixed)]
        if not open_sets:
            open_sets = [shrunk(sorted(row.cells.keys() - fixed), row.allows_another_class)]
            row.changed += open_sets
        return min((sorted(names & free) for names in open_sets), key=len)

    # Against one rival the largest gaps are best. So it needs one of those that are large enough.
    choices = []
    for versus in row.versus_rows.values():
        assert isinstance(versus, BinaryRow)
        gaps = versus.whole_gaps
        if (lacking := versus.keep_goal - sum(gaps[name] for name in fixed)) > 0:
            ranked = sorted(sorted(free), key=gaps.__getitem__, reverse=True)
            sums = (sum(gaps[name] for name in ranked[at : at + room]) for at in range(len(ranked)))
            choices.append([name for name, most in zip(ranked, sums) if most >= lacking])
    return min(choices, key=len)


def check_no_shorter_addition(row: RowWithRivals, reasons: FeatureSet, size: int) -> None:
    """A case leaves out the features that the cases before it have tried."""
    cases = [(reasons, frozenset(row.cells) - reasons, size - 1)] if size else []
    work = 0
    while cases:
        fixed, free, room = cases.pop()
        work += len(row.cells) * len(row.versus_rows) + len(row.changed)
        need_within_limit(work, MOST_STEPS_FOR_AN_ADDITION, "addition: too many sets to rule out")
        is_open = any(map(fixed.isdisjoint, row.changed)) or not row.is_sufficient(fixed)
        need(is_open, "addition: a smaller one will do")
        for name in worth_fixing(row, fixed, free, room) if room else ():
            free -= {name}
            cases.append((fixed | {name}, free, room - 1))


def contests_of(
    row: RowWithRivals, entry: Entry, links: Mapping[str, LinkedFeature]
) -> list[Contest]:
    action = entry.result["action"]
    if not has_trees(row):
        return [
            PlainContest(versus, action)
            if isinstance(versus, BinaryRow)
            else BlockContest(typed(versus, BlockRow), action)
            for versus in row.versus_rows.values()
        ]
    steps = typed(entry.certificate.get("no_change", {}), dict)
    is_in_place = not steps or (
        action["outcome"] != "change" and steps.keys() == {*row.versus_rows}
    )
    need(is_in_place, "no_change: not one list for each rival, or there is a change")
    return [
        TreeContest(typed(versus, TreeRow), links, action, steps.get(rival))
        for rival, versus in row.versus_rows.items()
    ]


def check_rival_reasons(
    row: RowWithRivals, entry: Entry, links: Mapping[str, LinkedFeature]
) -> frozenset[str]:
    """Returns the keys that it has dealt with. There is no precision."""
    result, certificate = entry.result, entry.certificate
    reasons, addition = reasons_and_addition(row, result)
    need(typed(result["sufficient"], bool) == (not addition), "sufficient: wrong")
    need(reasons.isdisjoint(addition), "addition: it repeats a reason")
    take_in_escapes(row, certificate.get("escapes", []))
    contests = contests_of(row, entry, links)

    def check_reasons_and_addition() -> Scores | None:
        ffa = None if certificate["tree"] is None else ffa_from_leaves(row, certificate)
        rank = result["rank"]
        need(ffa or rank == "ffa" or certificate["order"] is None, "order: there is no tree")
        scores = gaps_to_the_nearest(contests) if rank == "gap" else {"ffa": ffa}[rank]
        check_ranking(set() if row.is_sufficient(()) else set(row.cells), result, scores)
        is_enough = row.is_sufficient(reasons | addition)
        need(is_enough, "addition: the reasons are not sufficient with it")
        check_no_shorter_addition(row, reasons, len(addition))
        return scores

    scores = check_both(
        check_reasons_and_addition, lambda: check_rival_action(row, contests, result["action"])
    )
    need(scores is not None, "tree: null, so the FFA scores were not recounted", UNCONFIRMED)
    only_keys(result["action"], ACTION_KEYS, UNCONFIRMED)
    for reason in result["reasons"]:
        only_keys(reason, REASON_KEYS, UNCONFIRMED)
    return REASONS_KEYS - PRECISION_KEYS - {"reference"}
