"""A weighted sum of formulas: its term at a number, and the intervals on which that is monotone."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from xlcverify.oracles.meaning.curves.formulas import Program, Step, program_of
from xlcverify.oracles.meaning.curves.jets import run
from xlcverify.oracles.meaning.curves.ranges import NotDefinedError, Range, exactly
from xlcverify.oracles.meaning.grids import DOWN, UP, Grid
from xlcverify.oracles.meaning.values import OutsideDomainError
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import approximate

TERM_UNIT = Fraction(1, 10**20)

_DIGITS = 42
_MORE_DIGITS = (_DIGITS, 200, 1300)
_NARROW = Fraction(1, 10**30)  # Across less, the usual digits cannot tell x + 1 from 1.
_MOST_BOXES = 30_000
_MOST_KNOWN = 4096
_MOST_EXPONENT = 1000  # Of a decimal that is written out as a fraction.
_EITHER_WAY = frozenset({UP, DOWN})


class _Box(NamedTuple):
    lower: Fraction
    upper: Fraction


def _as_term(number: Decimal) -> Fraction:
    """To 40 places and then to 20, each time to the nearest, and from halfway to the even one."""
    if number.copy_abs() < Decimal("1e-50"):  # Its exponent may be too large to write out.
        return Fraction(0)
    if number.copy_abs() >= Decimal("1e100"):
        raise NotDefinedError
    return round(round(Fraction(number), 40), 20)


def _directions(slope: Range) -> frozenset[int]:
    """UP if the function never falls, and DOWN if it never rises."""
    return frozenset(
        way for way, holds in ((UP, slope.least >= 0), (DOWN, slope.most <= 0)) if holds
    )


class Function:
    def __init__(self, offset: Fraction, weights: Mapping[str, Fraction]) -> None:
        self.offset, self.weights = offset, weights
        self._terms: dict[Fraction, Fraction] = {}
        self._cuts: dict[_Box, list[Fraction]] = {}

    @cached_property
    def _program(self) -> Program:
        steps = [Step("number", self.offset)]
        for text, weight in self.weights.items():
            steps += [*program_of(text), Step("number", weight), Step("*"), Step("+")]
        return tuple(steps)

    def less(self, rival: "Function") -> "Function":
        weights = {text: self.weights[text] - rival.weights[text] for text in self.weights}
        return Function(self.offset - rival.offset, weights)

    def term(self, number: Fraction) -> Fraction:
        if (known := self._terms.get(number)) is not None:
            return known
        if len(self._terms) >= _MOST_KNOWN:
            self._terms.clear()
        for digits in _MORE_DIGITS:
            with suppress(ArithmeticError):
                (value,) = run(self._program, exactly(number, digits), 0)
                if (term := _as_term(value.least)) == _as_term(value.most):
                    self._terms[number] = term
                    return term
        raise OutsideDomainError(
            f"the oracles find no term at {approximate(number, 17)}; correct the value, or the bounds"
        )

    def slopes(self, lower: Fraction, upper: Fraction) -> tuple[Fraction, Fraction] | None:
        """The least and the greatest of the unrounded function, if it is shown to have one all the way."""
        with suppress(ArithmeticError):
            slope = run(self._program, exactly(lower, _DIGITS) | exactly(upper, _DIGITS), 1)[1]
            if all(
                abs(end.adjusted()) < _MOST_EXPONENT or not end for end in (slope.least, slope.most)
            ):
                return Fraction(slope.least), Fraction(slope.most)
        return None

    def terms_between(self, lower: Fraction, upper: Fraction) -> tuple[Fraction, Fraction] | None:
        """Bounds on the term at every real number from one to the other, if any are found."""
        with suppress(ArithmeticError):
            (values,) = run(self._program, exactly(lower, _DIGITS) | exactly(upper, _DIGITS), 0)
            return _as_term(values.least), _as_term(values.most)
        return None

    def _shown_directions(self, box: _Box) -> frozenset[int]:
        """Those in which the rounded term is shown to go, all through the box."""
        digits = _MORE_DIGITS[1] if box.upper - box.lower < _NARROW else _DIGITS
        x = exactly(box.lower, digits) | exactly(box.upper, digits)
        centre = exactly((box.lower + box.upper) / 2, digits)
        values = None
        with suppress(ArithmeticError):
            values, slope = run(self._program, x, 1)
            if directions := _directions(slope):
                return directions
            # Taylor's theorem, about the centre, for the slope and then for the value.
            value_there, slope_there = run(self._program, centre, 1)
            slope &= slope_there + run(self._program, x, 2)[2] * (x - centre)
            if directions := _directions(slope):
                return directions
            values &= value_there + slope * (x - centre)
        with suppress(ArithmeticError):
            values = values or run(self._program, x, 0)[0]
            if _as_term(values.least) == _as_term(values.most):
                return _EITHER_WAY
        return frozenset()

    def _directions_of_neighbours(self, box: _Box) -> frozenset[int]:
        rise = self.term(box.upper) - self.term(box.lower)
        return frozenset(way for way in _EITHER_WAY if way * rise >= 0)

    def _find_cuts(self, whole: _Box, grid: Grid, budget: Budget) -> list[Fraction]:
        cuts, directions, boxes = [whole.lower], _EITHER_WAY, [whole]
        for _ in range(_MOST_BOXES):
            budget.check()
            box = boxes.pop()
            second = grid.first_from(box.lower, UP, strictly=True)
            judge = (
                self._directions_of_neighbours if second >= box.upper else self._shown_directions
            )
            shown = judge(box)
            if not shown:
                halfway = grid.first_from((box.lower + box.upper) / 2, DOWN, strictly=False)
                middle = max(second, halfway)
                boxes += [_Box(middle, box.upper), _Box(box.lower, middle)]
                continue
            if not directions & shown:
                cuts.append(box.lower)
                directions = _EITHER_WAY
            directions &= shown
            if not boxes:
                return [*cuts, whole.upper]
        raise OutOfBudgetError(f"a curve's shape was not proved in {_MOST_BOXES:,} steps")

    def cuts(self, lower: Fraction, upper: Fraction, grid: Grid, budget: Budget) -> list[Fraction]:
        """From one bound to the other. The term is monotone on the grid from each cut to the next."""
        whole = _Box(lower, upper)
        if lower == upper:
            return [lower, upper]
        if whole not in self._cuts:
            if len(self._cuts) >= _MOST_KNOWN:
                self._cuts.clear()
            self._cuts[whole] = self._find_cuts(whole, grid, budget)
        return self._cuts[whole]
