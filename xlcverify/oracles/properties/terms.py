"""The greatest value of a weighted sum of one column's terms."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Numeric, Straight
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.properties.boxes import can_precede
from xlcverify.oracles.properties.cells import Cell, stretch_holding
from xlcverify.oracles.properties.parties import Lead, UnconvincedError
from xlcverify.support.budget import Budget

_ZERO = Fraction(0)
_SPACING = {"float64": Fraction(1, 2**52), "float32": Fraction(1, 2**23)}
_FINEST_FLOAT32 = Fraction(1, 2**149)

Weighted = Sequence[tuple[Lead, Fraction]]


class Ceiling(NamedTuple):
    """Nothing is above ``most``. Unless it ``may_be_reached``, nothing equals it. Higher ones sort later."""

    most: Fraction
    may_be_reached: bool = True

    def plus(self, other: "Ceiling") -> "Ceiling":
        return Ceiling(self.most + other.most, self.may_be_reached and other.may_be_reached)


class OnCell:
    """The sum on one cell: a line, some multiples of curves, and room for a coarser model's rounding."""

    def __init__(self, leads: Weighted, cell: Cell, budget: Budget) -> None:
        self._cell, self._budget = cell, budget
        self._slope = self._offset = self._rounding = _ZERO
        self._factors: defaultdict[Hashable, Fraction] = defaultdict(Fraction)
        self._curves: dict[Hashable, tuple[Curved, Interval]] = {}
        for lead, factor in leads:
            feature = lead.model.features[lead.party.places[cell.column]]
            seen = cell.seen_by(lead.party)
            if isinstance(seen, Interval):
                assert isinstance(feature, Numeric)
                self._add(feature, seen, factor)
            else:
                self._offset += factor * feature.term(seen)

    def _add(self, feature: Numeric, seen: Interval, factor: Fraction) -> None:
        place, grid = stretch_holding(feature, seen), self._cell.grid
        assert place is not None and grid is not None
        if isinstance(feature, Curved):
            function = feature.sections[place].function
            key = feature.grid.inputs, function.offset, frozenset(function.weights.items())
            self._factors[key] += factor
            self._curves[key] = feature, seen
            return
        assert isinstance(feature, Straight)
        weight, offset = feature.line(place)
        self._offset += factor * offset
        if weight:
            self._slope += factor * weight
            if feature.grid.inputs != grid.inputs:
                reach = max(abs(end) for end, _ in self._ends())
                if not grid.integer or reach > 2**24:
                    step = reach * _SPACING[feature.grid.inputs] + _FINEST_FLOAT32
                    self._rounding += abs(factor * weight) * step

    def _ends(self) -> list[tuple[Fraction, bool]]:
        numbers = self._cell.content
        if not isinstance(numbers, Interval) or numbers.lower is None or numbers.upper is None:
            raise UnconvincedError("a term with a slope has no bounds")
        return [(numbers.lower, numbers.lower_open), (numbers.upper, numbers.upper_open)]

    def _landmarks(self) -> list[list[Fraction]]:
        """For each curve, its values in order at the ends of the parts on which it is monotone."""
        found = []
        for key, factor in self._factors.items():
            if factor:
                feature, seen = self._curves[key]
                feature.prove_shape(self._budget)
                ends = (
                    end for part in feature.parts_under(Rule(interval=seen)) for end in part.ends()
                )
                found.append([factor * feature.term(end) for end in ends])
        return found

    def ceiling(self, sign: int = 1) -> Ceiling:
        """Of the sum, or with -1 of its negative."""
        most, is_open = sign * self._offset + self._rounding, False
        if self._slope:
            end, is_open = self._ends()[sign * self._slope > 0]
            most += sign * self._slope * end
        most += sum(max(sign * term for term in terms) for terms in self._landmarks())
        return Ceiling(most, not is_open)

    def never_falls(self) -> bool:
        steps = (pair for terms in self._landmarks() for pair in pairwise(terms))
        return self._slope >= 0 and not self._rounding and all(a <= b for a, b in steps)


def greatest_sum(leads: Weighted, cells: Sequence[Cell], budget: Budget) -> Ceiling:
    return max(OnCell(leads, cell, budget).ceiling() for cell in cells)


def greatest_fall(
    leads: Weighted,
    column: Sequence[Cell],
    before: Sequence[Cell],
    after: Sequence[Cell],
    budget: Budget,
) -> Fraction:
    """The sum at a value of ``before``, less the sum at a higher value of ``after``."""
    earlier, later = ({cell.place: cell for cell in cells} for cells in (before, after))
    peak: Fraction | None = None
    falls = []
    for whole in column:
        one, other = earlier.get(whole.place), later.get(whole.place)
        top = None if one is None else OnCell(leads, one, budget).ceiling().most
        if other is not None:
            depth = OnCell(leads, other, budget).ceiling(-1).most
            if peak is not None:
                falls.append(peak + depth)
            if one is not None and top is not None and can_precede(one, other):
                is_rising = OnCell(leads, whole, budget).never_falls()
                falls.append(min(top + depth, _ZERO) if is_rising else top + depth)
        if top is not None:
            peak = top if peak is None else max(peak, top)
    return max(falls)
