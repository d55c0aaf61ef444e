"""The loss of each feature that may be free in one row: how much worse its term is than the row's."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.features import NumericFeature
from xlcverify.checker.marginals import Marginals
from xlcverify.checker.spreads import (
    Intervals,
    Outline,
    Spread,
    exact_outline,
    has_intervals,
    uniform_cases,
)


class FreeLoss:
    """`rough` is exact unless the loss `is_curved`, and then has one chord for each monotone piece."""

    def __init__(self, row: BinaryRow, name: str, table: Marginals | None) -> None:
        self.row = row
        self.name = name
        self.intervals = None
        domain = row.readings[name].domain
        if table is not None:
            terms = exact_outline(table.spreads(row.model.features[name]))
        elif isinstance(domain, NumericFeature) and has_intervals(domain):
            self.intervals = Intervals(domain)
            terms = self.intervals.straight()
        else:
            terms = uniform_cases(domain)
        self.rough = terms._replace(spreads=self.as_losses(terms.spreads))
        self.is_curved = self.intervals is not None and self.intervals.is_curved

    def as_losses(self, spreads: list[Spread]) -> list[Spread]:
        losses = []
        for start, stop, mass, whole in spreads:
            first = self.row.loss_to_term(self.name, start)
            last = first if start == stop else self.row.loss_to_term(self.name, stop)
            losses.append(Spread(min(first, last), max(first, last), mass, whole))
        return losses

    @cached_property
    def least(self) -> Fraction:
        return min(spread.start for spread in self.rough.spreads)

    @cached_property
    def most(self) -> Fraction:
        return max(spread.stop for spread in self.rough.spreads)

    @cached_property
    def ramp_count(self) -> int | None:
        """At most so many ramps give it exactly. None if no ramps do, as for a curve over the reals."""
        if self.intervals is None:
            return len(self.rough.spreads)
        if self.intervals.whole:
            return int(self.intervals.total)
        return None if self.is_curved else 2 * len(self.rough.spreads)

    @cached_property
    def is_continuous(self) -> bool:
        return any(spread.start < spread.stop and not spread.whole for spread in self.rough.spreads)

    def exact_spreads(self) -> list[Spread]:
        """Single values and even intervals, for a loss that has a `ramp_count`."""
        if self.intervals is not None and self.intervals.whole:
            return self.as_losses(self.intervals.value_by_value())
        return self.rough.spreads

    def outline(self, allowed_stray: Fraction) -> Outline:
        if self.intervals is None or not self.is_curved:
            return self.rough
        chords = self.intervals.chords(allowed_stray)
        return chords._replace(spreads=self.as_losses(chords.spreads))
