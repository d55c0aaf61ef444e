"""The fewest allowed changes that give another class, in an additive model of several.

They are the fewest against any one rival. On the way to that rival a third class may get ahead, so
each change is then drawn back for as long as any rival still clears.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.multiclass.contests import Contest
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.links import value_in
from xlcverify.model.rows import Row
from xlcverify.support.budget import Budget


def _clearing_lead(contests: Sequence[Contest], point: list[Value]) -> Fraction | None:
    """The lead over the nearest rival. None unless the point is possible, and clears."""
    leads, clears = [], False
    for contest in contests:
        if (lead := contest.lead_at(point)) is None:
            return None
        leads.append(lead)
        clears |= contest.goal.is_reached_by(lead)
    return min(leads) if clears else None


def _least_label(
    contests: Sequence[Contest], place: int, labels: list[str], point: list[Value], budget: Budget
) -> Value:
    """The one with least to spare."""
    leads = {}
    for label in (point[place], *labels):
        budget.check()
        changed = [*point[:place], label, *point[place + 1 :]]
        if (lead := _clearing_lead(contests, changed)) is not None:
            leads[label] = lead
    return max(leads, key=leads.__getitem__)


def _allowed_labels(feature: Categorical, value: Value, constraints: Constraints) -> list[str]:
    return [label for label in constraints.narrowed(feature, value).weights if label.strip()]


def _drawn_back(row: Row, contests: Sequence[Contest], action: Action, budget: Budget) -> Action:
    features, point, earlier = row.model.features, list(row.values), None
    for place, cell in action.changes.items():
        point[place] = value_in(features[place], cell)
    while point != earlier:
        earlier = list(point)
        for place in action.changes:
            if isinstance(feature := features[place], Categorical):
                labels = _allowed_labels(feature, row.values[place], action.constraints)
                point[place] = _least_label(contests, place, labels, point, budget)
                continue
            for contest in contests:
                budget.check()
                point[place] = contest.nearer_number(place, point)
    cells = {place: str(features[place].write(point[place])) for place in action.changes}
    return replace(action, changes=cells)


def find_action(row: Row, contests: Sequence[Contest], budget: Budget) -> Action:
    """Among equally few changes, those against the earliest rival. Raises OutOfBudgetError."""
    actions = [contest.least_action() for contest in contests]
    budget.check()  # A search that was cut short may have gone farther than it needs.
    if changing := [action for action in actions if action.outcome == "change"]:
        fewest = min(changing, key=lambda action: len(action.changes))
        return _drawn_back(row, contests, fewest, budget)
    return max(actions, key=lambda action: (action.outcome == "borderline", action.comes_close))
