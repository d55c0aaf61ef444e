"""Each listed set is an AXp or a CXp, in a binary additive model.

By "binary", the AXps are the minimal sets whose gaps reach one goal, and the CXps are those for
another. No gap is negative, so a set that reaches a goal is minimal exactly if it falls short
without its smallest gap. And no set of k features reaches it unless the k largest gaps do, which
decides whether the first listed set is a smallest.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

from xlcverify.checker.arithmetic import in_whole_units
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.findings import FALSE, Finding, Record, need, typed

NameLists = Sequence[Sequence[str]]


class Listed(NamedTuple):
    """A record's AXps and CXps, as bit masks."""

    axps: set[int]
    cxps: set[int]


def check_explanations(row: BinaryRow, axps: NameLists, cxps: NameLists) -> Listed:
    return Listed(
        check_minimal_sets(row, "axps", axps, row.keep_goal),
        check_minimal_sets(row, "cxps", cxps, row.flip_goal),
    )


def check_minimal_sets(row: BinaryRow, key: str, sets: NameLists, goal: int) -> set[int]:
    gap_of = row.whole_gaps.__getitem__
    for names in typed(sets, list):
        gaps = [*map(gap_of, typed(names, list))]
        spare = sum(gaps) - goal
        has_a_repeat = len(set(names)) < len(names)
        if has_a_repeat or spare < 0 or (gaps and spare >= min(gaps)):
            raise Finding(FALSE, f"{key}: {names} is not one")

    masks = set(map(row.model.mask_of, sets))
    need(len(masks) == len(sets), f"{key}: a set is repeated")

    descending = sorted(row.whole_gaps.values(), reverse=True)
    if not sets:  # This claims that no set at all reaches the goal.
        need(sum(descending) < goal, f"{key}: it does not start with a smallest")
    elif sets != [[]]:  # Nothing is shorter than the empty set.
        best_shorter_set = descending[: len(sets[0]) - 1]
        need(sum(best_shorter_set) < goal, f"{key}: it does not start with a smallest")
    return masks


def check_binary_changes(row: BinaryRow, changes: Record, cxps: NameLists) -> None:
    """Giving any CXp's features their cells in `changes` gives the other class."""
    if not changes:
        return
    losses = {}
    for name, cell in changes.items():
        value = row.model.features[name].value_of(cell)
        losses[name] = row.loss_to_value(name, value)
    need(losses.keys() >= set().union(*cxps), "changes: one is absent")

    scale = lcm(row.scale, *(loss.denominator for loss in losses.values()))
    loss_of = in_whole_units(losses, scale).__getitem__
    goal = row.least_flipping_loss(scale)
    all_flip = all(sum(map(loss_of, cxp)) >= goal for cxp in cxps)
    need(all_flip, "changes: a CXp's do not change the prediction")
