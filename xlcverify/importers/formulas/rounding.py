"""What rounding can do to a smooth graph, by running error analysis over intervals.

For an interval of the variable, each node gets a ``Spread``: an interval that holds both its real
values and the floats that the steps compute for it, and a bound on the distance between the two.
Since the interval holds both, an operand's error times the steepest slope over it is a true bound.

A sum, a product or a quotient is taken to be correctly rounded, and a library's log, exp or power
to be within four units in the last place, which is what NumPy's vector code promises.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

from xlcverify.importers.formulas.floats import FLOAT32, Floats
from xlcverify.importers.formulas.graph import Node, Polynomial, X

_LIBRARY_ROUNDINGS = 8
_MOST_CELLS = 4000
_SLACK = 4  # How far a cell's bound may lie above those at its ends before it is halved.
_NORMAL = NormalDist()


class Spread(NamedTuple):
    low: float
    high: float
    error: float

    @property
    def size(self) -> float:
        return max(-self.low, self.high)

    @property
    def least_size(self) -> float:
        return max(self.low, -self.high, 0.0)

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.size + self.error)


class Extent(NamedTuple):
    """Over a whole stretch: the largest size of a value, and the largest error."""

    size: float
    error: float


ANYTHING = Spread(-math.inf, math.inf, math.inf)


def _times(one: float, other: float) -> float:
    """An infinite end stands for a large number, so times 0 it is 0."""
    return one * other if one and other else 0.0


def _raised(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):  # The latter is for 0 to a negative power.
        return -math.inf if base < 0 and exponent % 2 else math.inf


def _exp(value: float) -> float:
    try:
        return math.exp(value)
    except OverflowError:
        return math.inf


def _directed_sum(one: float, other: float, way: int) -> float:
    """Rounded up (1) or down (-1). Knuth's two-sum gives what rounding to nearest lost."""
    total = one + other
    if math.isnan(total):
        return way * math.inf
    if math.isinf(total):
        return math.nextafter(total, way * math.inf)
    part = total - one
    lost = (one - (total - part)) + (other - part)
    return math.nextafter(total, way * math.inf) if way * lost > 0 else total


@lru_cache(maxsize=1 << 14)
def _prints_exactly(value: float) -> bool:
    return Fraction(repr(value)) == value


class Rounding:
    """The steps compute in ``arithmetic``, or in wider floats, on a variable that is one of ``inputs``."""

    def __init__(self, inputs: Floats, arithmetic: Floats) -> None:
        self.inputs, self.arithmetic = inputs, arithmetic
        self._unit = arithmetic.unit
        self._constants: dict[Node, Spread] = {}
        self._rules: dict[str, Callable[..., Spread]] = {
            "+": self._add,
            "-": self._subtract,
            "*": self._multiply,
            "/": self._divide,
            "**": self._power,
            "log": self._log,
            "exp": self._exp,
            "probit": self._probit,
            "polynomial": self._polynomial,
            "float32": lambda value: self._sum(value.low, value.high, value.error),
        }

    def _outward(self, low: float, high: float) -> tuple[float, float]:
        if self.arithmetic is FLOAT32:
            return FLOAT32.toward(low, -1), FLOAT32.toward(high, 1)
        return low, high

    def _sum(self, low: float, high: float, error: float) -> Spread:
        low, high = self._outward(low, high)
        return Spread(low, high, error + self._unit * max(-low, high))

    def _around(self, value: float, roundings: float) -> tuple[float, float]:
        """For a result that is not truly 0. It may underflow or overflow, but it keeps its sign."""
        size, floats = abs(value), self.arithmetic
        slack = 2 * (roundings + 1) * self._unit
        least = 0.0 if size < floats.least_normal else min(size, floats.largest) * (1 - slack)
        most = max(size, floats.least_normal) * (1 + slack)
        if most > floats.largest:
            most = math.inf
        return (least, most) if math.copysign(1, value) > 0 else (-most, -least)

    def _hull(self, ends: Iterable[float], carried: float, roundings: float) -> Spread:
        ends = list(ends)
        low, high = min(ends), max(ends)
        own = roundings * self._unit * max(-low, high, self.arithmetic.least_normal)
        return Spread(low, high, carried + own if low or high else carried)

    def _add(self, left: Spread, right: Spread) -> Spread:
        low = _directed_sum(left.low, right.low, -1)
        high = _directed_sum(left.high, right.high, 1)
        return self._sum(low, high, left.error + right.error)

    def _subtract(self, left: Spread, right: Spread) -> Spread:
        return self._add(left, Spread(-right.high, -right.low, right.error))

    def _multiply(self, left: Spread, right: Spread) -> Spread:
        ends: list[float] = []
        for one in {left.low, left.high}:
            for other in {right.low, right.high}:
                ends += self._around(one * other, 1) if one and other else [0.0]
        carried = _times(left.error, right.size) + _times(right.error, left.size)
        return self._hull(ends, carried, 1)

    def _divide(self, top: Spread, bottom: Spread) -> Spread:
        if not bottom.least_size:
            return ANYTHING
        ends: list[float] = []
        for one in {top.low, top.high}:
            for other in {bottom.low, bottom.high}:
                if not (math.isinf(one) and math.isinf(other)):  # Other corners cover that one.
                    ends += self._around(one / other, 1) if one else [0.0]
        size = max(map(abs, ends))
        carried = (top.error + _times(bottom.error, size)) / bottom.least_size
        return self._hull(ends, carried, 1)

    def _power(self, base: Spread, exponent: float) -> Spread:
        is_whole = exponent == int(exponent)
        if (base.low < 0 and not is_whole) or (exponent < 0 and not base.least_size):
            return ANYTHING
        ends = [0.0] if base.low <= 0 <= base.high else []
        roundings = float(_LIBRARY_ROUNDINGS)
        for end in {base.low, base.high} - {0.0}:
            if not is_whole and exponent != 0.5:
                # It may be computed as exp(p * log(x)), and the exponent is itself rounded.
                logarithm = min(abs(exponent * math.log(end)), 750)
                roundings = max(roundings, (_LIBRARY_ROUNDINGS + 2) * (1 + logarithm))
            ends += [1.0] if end == 1 else self._around(_raised(end, exponent), roundings)
        steepest = base.size if exponent > 1 else base.least_size
        carried = _times(base.error, abs(exponent) * _raised(steepest, exponent - 1))
        if 0 < exponent < 1:  # A root has no steepest slope at 0, but it is subadditive.
            carried = min(carried, _raised(base.error, exponent))
        return self._hull(ends, carried, roundings)

    def _log(self, value: Spread) -> Spread:
        if value.low <= 0:
            return ANYTHING
        ends: list[float] = []
        for end in (value.low, value.high):
            ends += [0.0] if end == 1 else self._around(math.log(end), _LIBRARY_ROUNDINGS)
        return self._hull(ends, value.error / value.low, _LIBRARY_ROUNDINGS)

    def _exp(self, value: Spread) -> Spread:
        ends: list[float] = []
        for end in (value.low, value.high):
            ends += self._around(_exp(end), _LIBRARY_ROUNDINGS) if end else [1.0]
        return self._hull(ends, _times(value.error, max(ends)), _LIBRARY_ROUNDINGS)

    def _probit(self, chance: Spread) -> Spread:
        if chance.low <= 0 or chance.high >= 1:
            return ANYTHING
        low, high = _NORMAL.inv_cdf(chance.low), _NORMAL.inv_cdf(chance.high)
        size = max(-low, high)
        own = 2 * _LIBRARY_ROUNDINGS * self._unit * (1 + size)
        density = _NORMAL.pdf(size)
        return Spread(low - own, high + own, own + chance.error / density) if density else ANYTHING

    def _polynomial(self, value: Spread, polynomial: Polynomial) -> Spread:
        """De Boor's algorithm makes five roundings for each degree, of numbers that are at most 1 in the span."""
        centre, radius, coefficients = polynomial
        near, far = value.low - centre, value.high - centre
        distance, degree = max(-near, far), len(coefficients) - 1
        low = high = coefficients[0]
        slope = 0.0
        size = abs(coefficients[0]) + _raised(max(1, distance / radius), degree)
        for power, coefficient in enumerate(coefficients[1:], 1):
            ends = [_times(coefficient, _raised(end, power)) for end in (near, far)]
            ends += [0.0] if near < 0 < far else []
            low, high = low + min(ends), high + max(ends)
            size += max(map(abs, ends))
            slope += _times(power * abs(coefficient), _raised(distance, power - 1))
        own = (7 * degree + 4) * self._unit * size
        if not math.isfinite(own):
            return ANYTHING
        return Spread(low - 2 * own, high + 2 * own, own + _times(slope, value.error))

    def _number(self, node: Node) -> Spread:
        """The formula may write a decimal next to it, and the steps may round it to their width."""
        low = high = node.detail
        if node.operator == "number" and not _prints_exactly(low):
            low, high = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        low, high = self._outward(low, high)
        return Spread(low, high, 0.0 if low == high else 1.01 * self._unit * max(-low, high))

    def _of(self, node: Node, known: dict[Node, Spread]) -> Spread:
        store = known if node.varies else self._constants
        spread = store.get(node)
        if spread is not None:
            return spread
        if node.is_number:
            spread = self._number(node)
        elif node.is_ordinary:
            operands = [self._of(part, known) for part in node.operands]
            details = [] if node.detail is None else [node.detail]
            spread = self._rules[node.operator](*operands, *details)
        if spread is None or math.isnan(spread.error):
            spread = ANYTHING if spread is None else spread._replace(error=math.inf)
        store[node] = spread
        return spread

    def spread(self, node: Node, lower: float, upper: float) -> Spread:
        if self.inputs is self.arithmetic:
            return self._of(node, {X: Spread(lower, upper, 0.0)})
        return self._of(node, {X: self._sum(lower, upper, 0.0)})

    def extent(self, node: Node, lower: float, upper: float) -> Extent:
        """Intervals overstate, so a cell is halved while its bound is far above those at points."""
        ends = [self.spread(node, end, end) for end in (lower, upper)]
        seen = Extent(max(end.size for end in ends), max(end.error for end in ends))
        size = error = 0.0
        pending = [(lower, upper)]
        for count, (low, high) in enumerate(pending):
            cell = self.spread(node, low, high)
            is_tight = cell.size <= _SLACK * seen.size and cell.error <= _SLACK * seen.error
            if is_tight or low == high or count > _MOST_CELLS:
                size, error = max(size, cell.size), max(error, cell.error)
                continue
            middle = self.inputs.halfway(low, high)
            point = self.spread(node, middle, middle)
            seen = Extent(max(seen.size, point.size), max(seen.error, point.error))
            pending += [(low, middle), (self.inputs.beside(middle, 1), high)]
        return Extent(size, error)
