"""The fewest allowed changes that give another class, in an additive model of several.

They are the fewest against any one rival. On the way to that rival a third class may get ahead, so
each change is then drawn back for as long as any rival still clears.
"""

from collections.abc import Sequence
from fractions import Fraction

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.blocks.actions import Changes
from xlcverify.engine.blocks.versus import BlockRow
from xlcverify.model.classifier import Value
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget


def _clearing_lead(rivals: Sequence[Changes], point: list[Value]) -> Fraction | None:
    """The lead over the nearest rival. None unless the point is possible, and clears."""
    leads, clears = [], False
    for rival in rivals:
        if (lead := rival.lead_at(point)) is None:
            return None
        leads.append(lead)
        clears |= rival.goal.is_reached_by(lead)
    return min(leads) if clears else None


def _least_label(
    rivals: Sequence[Changes], place: int, point: list[Value], budget: Budget
) -> Value:
    """The one with least to spare."""
    leads = {}
    for label in (point[place], *rivals[0].allowed_labels(place)):
        budget.check()
        changed = [*point[:place], label, *point[place + 1 :]]
        if (lead := _clearing_lead(rivals, changed)) is not None:
            leads[label] = lead
    return max(leads, key=leads.__getitem__)


def _draw_back(rivals: Sequence[Changes], moved: int, point: list[Value], budget: Budget) -> None:
    steps, earlier = rivals[0].steps(moved), None
    while point != earlier:
        earlier = list(point)
        for place in members(moved):
            if place not in steps:
                point[place] = _least_label(rivals, place, point, budget)
                continue
            for rival in rivals:
                point[place] = rival.nearer_number(place, point, steps[place])


def find_action(rows: Sequence[BlockRow], constraints: Constraints, budget: Budget) -> Action:
    """There is a row for each rival, the nearest first. Raises OutOfBudgetError."""
    rivals = [Changes(row, constraints, budget) for row in rows]
    found = {rival: moved for rival in rivals if (moved := rival.fewest(rival.goal)) is not None}
    if not found:
        flipping = (rival.fewest(row.flip) for rival, row in zip(rivals, rows, strict=True))
        return Action(constraints, "borderline" if any(flipping) else "impossible")
    best = min(found, key=lambda rival: found[rival].bit_count())
    point = best.values(found[best], best.goal)
    _draw_back(rivals, found[best], point, budget)
    return best.action(found[best], point)
