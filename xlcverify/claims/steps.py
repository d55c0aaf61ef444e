"""The precision at which a computed bound or a new value is printed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.model.classifier import Model, Value
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, Numeric, number_of
from xlcverify.model.text.words import naming
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_FIGURES = 4


@dataclass(frozen=True)
class Steps:
    """The multiples of ``size``, as the feature reads them, less its special codes."""

    feature: Numeric
    size: Fraction

    def _above(self, value: Fraction, strictly: bool) -> Fraction:
        grid, size = Grid(self.feature.grid.inputs), self.size
        if not grid.discrete:
            return size * (value // size + 1 if strictly else -(-value // size))
        # A multiple just below the first float may be read as that float.
        first = grid.beside(value, 1, strictly=strictly)
        below = first // size * size
        return first if grid.rounded(below) == first else grid.rounded(below + size)

    def beside(self, value: Fraction, way: int, *, strictly: bool) -> Fraction:
        """The nearest one above (way 1) or below (-1) the value."""
        while True:
            value = self._above(value, strictly) if way > 0 else -self._above(-value, strictly)
            if not self.feature.special or value not in self.feature.special:
                return value
            strictly = True


def _decade(number: Fraction) -> int:
    guess = Decimal(number.numerator).adjusted() - Decimal(number.denominator).adjusted()
    return guess - (number < Fraction(10) ** guess)


def rounded_up(amount: Fraction) -> Fraction:
    """A positive amount, to two figures."""
    unit = Fraction(10) ** (_decade(amount) - 1)
    return math.ceil(amount / unit) * unit


_defaults: WeakKeyDictionary[Numeric, tuple[Fraction, Fraction]] = WeakKeyDictionary()


def _default_sizes(feature: Numeric) -> tuple[Fraction, Fraction]:
    """For any row, and for a row whose value is whole: counts and ages are rarely marked as integers."""
    if (known := _defaults.get(feature)) is None:
        ends = (end for p in feature.pieces for end in (p.interval.lower, p.interval.upper))
        marks = [end for end in ends if end is not None] or [Fraction(1)]
        span = marks[-1] - marks[0]
        if isinstance(feature, Binned) or not span:
            span = max(span, *map(abs, marks)) or Fraction(1)
        size = whole = Fraction(10) ** (_decade(span) + 1 - _FIGURES)
        if span >= 3 and isinstance(feature, Binned):
            whole = Fraction(1)
        elif span >= 3 and marks[0].denominator == marks[-1].denominator == 1:
            whole = max(size, Fraction(1))
        _defaults[feature] = known = size, whole
    return known


def steps_for(feature: Numeric, value: Value, given: Mapping[str, Fraction]) -> Steps:
    is_whole = not isinstance(value, Fraction) or value.denominator == 1
    size = given.get(feature.name) or _default_sizes(feature)[is_whole]
    return Steps(feature, Fraction(size.numerator) if feature.grid.integer else size)


def exact_steps(model: Model, step: object) -> dict[str, Fraction]:
    """From None, one size for every numeric feature, or sizes by name."""
    model = naming(model, step if isinstance(step, Mapping) else ())
    numeric = [feature.name for feature in model.features if isinstance(feature, Numeric)]
    given = (
        step if isinstance(step, Mapping) else {} if step is None else dict.fromkeys(numeric, step)
    )
    with located("the step"):
        model.set_of(given)
        if others := given.keys() - numeric:
            raise InputError(f"{quoted(min(others))} is not a number; leave it out")
        sizes = {name: number_of(size, Grid()) or Fraction(0) for name, size in given.items()}
        if min(sizes.values(), default=1) <= 0:
            raise InputError("give a size above 0, such as 100 or 0.01")
    return sizes
