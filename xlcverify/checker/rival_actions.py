"""A suggested action with trees, or with several rivals.

Some changes *clear* if a rival is then ahead of the prediction, by more than the rounding error of
their difference. So the fewest changes are the fewest against any rival, and a change is the least if
no lesser one clears against any.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.actions import (
    AllowedLabels,
    AllowedNumbers,
    Hurdle,
    allowed_values,
    rounding_band,
    stated_steps,
    stated_values,
)
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.block_models import BlockRow
from xlcverify.checker.block_reasons import BlockChanges, gaps_of_each_alone
from xlcverify.checker.features import Value
from xlcverify.checker.findings import UNCONFIRMED, Record, need, typed
from xlcverify.checker.rivals import RowWithRivals

Changes = Mapping[str, Value]


class Contest:
    """The prediction against one rival. `lead` is the row's, and `band` the rounding error of a lead."""

    lead: Fraction
    band: Fraction
    keeps_ties: bool
    allowed: Mapping[str, AllowedLabels | AllowedNumbers]

    def hurdle(self, band: Fraction) -> Hurdle:
        return Hurdle(self.lead + band, strict=self.keeps_ties or band > 0)

    def is_cleared_at(self, lead: Fraction) -> bool:
        return self.hurdle(self.band).is_cleared_by(self.lead - lead)

    def least_leads_alone(self) -> Mapping[str, Fraction]:
        """How low the lead can get when each feature alone moves."""
        raise NotImplementedError

    def lead_with(self, changes: Changes) -> Fraction | None:
        """None if they give no possible row."""
        raise NotImplementedError

    def any_can_pass(self, band: Fraction) -> bool:
        """Whether allowed changes can put the rival ahead, by more than the band if that is not 0."""
        raise NotImplementedError

    def fewer_can_clear(self, size: int) -> bool:
        raise NotImplementedError

    def a_nearer_number_clears(self, name: str, changes: Changes, step: Fraction) -> bool:
        raise NotImplementedError


class PlainContest(Contest):
    """Losses add, as in "actions"."""

    def __init__(self, versus: BinaryRow, action: Record) -> None:
        self.row = versus
        self.lead = versus.slack
        self.band = rounding_band(versus)
        self.keeps_ties = versus.keeps_ties
        self.allowed = allowed_values(versus, action)
        self.best_losses = sorted(
            (own.greatest_loss for own in self.allowed.values()), reverse=True
        )

    def least_leads_alone(self) -> Mapping[str, Fraction]:
        return {name: self.lead - gap for name, gap in self.row.gaps.items()}

    def lead_with(self, changes: Changes) -> Fraction:
        return self.lead - sum(self.row.loss_to_value(name, own) for name, own in changes.items())

    def any_can_pass(self, band: Fraction) -> bool:
        return self.hurdle(band).is_cleared_by(sum(self.best_losses))

    def fewer_can_clear(self, size: int) -> bool:
        return self.hurdle(self.band).is_cleared_by(sum(self.best_losses[: size - 1]))

    def a_nearer_number_clears(self, name: str, changes: Changes, step: Fraction) -> bool:
        others = {other: value for other, value in changes.items() if other != name}
        left = self.hurdle(self.band).after(self.lead - self.lead_with(others))
        return self.allowed[name].a_lesser_change_clears(changes[name], left, step)


class BlockContest(Contest):
    def __init__(self, versus: BlockRow, action: Record) -> None:
        self.row = versus
        self.search = BlockChanges(versus, action)
        self.lead = versus.slack
        self.band = rounding_band(versus)
        self.keeps_ties = versus.keeps_ties
        self.allowed = self.search.allowed

    def least_leads_alone(self) -> Mapping[str, Fraction]:
        return {name: self.lead - gap for name, gap in gaps_of_each_alone(self.row).items()}

    def lead_with(self, changes: Changes) -> Fraction | None:
        blocks = {self.row.block_of[name] for name in changes}
        if any(block.floor(self.row.point_in(block, changes)) is None for block in blocks):
            return None
        return self.lead - self.search.loss_of(changes)

    def any_can_pass(self, band: Fraction) -> bool:
        return self.search.can_clear(set(self.row.cells), self.hurdle(band))

    def fewer_can_clear(self, size: int) -> bool:
        return self.search.fewer_can_clear(size, self.hurdle(self.band))

    def a_nearer_number_clears(self, name: str, changes: Changes, step: Fraction) -> bool:
        spare = self.hurdle(self.band).after(self.search.loss_of(changes))
        return self.search.a_lesser_one_clears(name, changes, spare, step)


def clearing_lead(contests: Sequence[Contest], changes: Changes) -> Fraction | None:
    """The lead over the nearest rival. None unless the changes give a possible row, and clear."""
    leads = []
    for contest in contests:
        if (lead := contest.lead_with(changes)) is None:
            return None
        leads.append(lead)
    clears = any(contest.is_cleared_at(lead) for contest, lead in zip(contests, leads))
    return min(leads) if clears else None


def check_that_nothing_clears(contests: Sequence[Contest], outcome: str) -> None:
    if outcome == "borderline":
        need(not any(own.any_can_pass(own.band) for own in contests), "outcome: it is change")
    flips = any(contest.any_can_pass(Fraction(0)) for contest in contests)
    need(outcome == ("borderline" if flips else "impossible"), "outcome: it is another")


def check_rival_action(row: RowWithRivals, contests: Sequence[Contest], action: Record) -> None:
    changes = stated_values(row, action["changes"])
    before = {name: row.readings[name].value for name in changes}
    need(stated_values(row, action["before"]) == before, "before: not the row's cells")
    steps = stated_steps(row, action, changes)
    if action["outcome"] != "change":
        need(action["outcome"] != "undecided", "outcome: undecided", UNCONFIRMED)
        need(not changes, "outcome: it is change")
        check_that_nothing_clears(contests, action["outcome"])
        return

    allowed = contests[0].allowed
    for name, value in changes.items():
        need(name in steps or isinstance(allowed[name], AllowedLabels), "steps: one is absent")
        need(allowed[name].allows(value), "changes: one is not allowed")
    lead = clearing_lead(contests, changes)
    need(lead is not None, "changes: they do not clear")
    for name in changes:
        values = allowed[name]
        if isinstance(values, AllowedLabels):
            leads = (clearing_lead(contests, {**changes, name: own}) for own in values.loss_of)
            lesser = any(own is not None and own > typed(lead, Fraction) for own in leads)
        else:
            lesser = any(own.a_nearer_number_clears(name, changes, steps[name]) for own in contests)
        need(not lesser, "changes: a lesser one clears")
    fewer = any(contest.fewer_can_clear(len(changes)) for contest in contests)
    need(not fewer, "changes: fewer will do")
