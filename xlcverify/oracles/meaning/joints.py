"""Terms of several features, and exclusions. A formula is computed in float64, one operation at a time.

It is also computed for whole spans of its columns at once. Rounding to a float keeps order, and each
operation is monotone once its operands are cut at 0, so the results at the spans' ends are its extremes.
"""

import math
import struct
import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.values import OutsideDomainError, Value

_MOST = sys.float_info.max
_LEAST = math.nextafter(0, 1)
_FORTY_DIGITS = Context(40, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
_ALL_DIGITS = Context(1500)

Span = tuple[float, float]
Known = Span | str | None
"""A column's least and greatest number, or its label, or None if it is missing."""


class Node(NamedTuple):
    """A ``number``, a ``column``, an ``is`` that tests a column for a label, or an operation."""

    kind: str
    operands: Sequence["Node"] = ()
    number: float = 0.0
    column: str = ""
    label: str = ""

    def leaves(self) -> Iterator["Node"]:
        if self.kind in ("column", "is"):
            yield self
        for operand in self.operands:
            yield from operand.leaves()


class UndefinedError(OutsideDomainError):
    """No point within the spans gives the formula a finite value."""

    def __init__(self) -> None:
        super().__init__("a joint term has no value at this point; correct its columns")


def _to_float32(number: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


@lru_cache(maxsize=4096)
def _by_decimals(kind: str, number: float, exponent: float) -> float:
    exact = Decimal(number)
    if kind == "**":
        return float(_FORTY_DIGITS.power(exact, Decimal(exponent)))
    if kind == "exp":
        return float(_FORTY_DIGITS.exp(exact))
    return float(_FORTY_DIGITS.ln(_ALL_DIGITS.add(exact, 1) if kind == "log1p" else exact))


def _computed(kind: str, left: float, right: float) -> float:
    match kind:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "/":
            return left / right
        case "min" | "max":
            return min(left, right) if kind == "min" else max(left, right)
        case "abs":
            return abs(left)
        case "sqrt":
            return math.sqrt(left)
        case "float32":
            return _to_float32(left)
        case "**" if right == 2:
            return left * left
    return _by_decimals(kind, left, right)


def _ends_within(span: Span, parts: Sequence[Span]) -> set[float]:
    shared = ((max(span[0], low), min(span[1], high)) for low, high in parts)
    return {end for low, high in shared if low <= high for end in (low, high)}


_NOT_ZERO = [(-_MOST, -_LEAST), (_LEAST, _MOST)]
_CUT_AT_ZERO = [(-_MOST, 0.0), (0.0, _MOST)]
_DOMAINS = {
    "log": [(_LEAST, _MOST)],
    "log1p": [(math.nextafter(-1, 0), _MOST)],
    "sqrt": [(0.0, _MOST)],
    "abs": _CUT_AT_ZERO,
}


def _corners(kind: str, left: Span, right: Span) -> Iterator[tuple[float, float]]:
    """Only the parts of the operands for which the operation is defined have any."""
    if kind == "/":
        return product(set(left), _ends_within(right, _NOT_ZERO))
    if kind == "**":
        exponent = right[0]
        parts = _NOT_ZERO if exponent < 0 else _CUT_AT_ZERO
        return product(_ends_within(left, parts if exponent % 1 == 0 else parts[1:]), [exponent])
    if kind in _DOMAINS:
        return product(_ends_within(left, _DOMAINS[kind]), [0.0])
    return product(set(left), set(right))


def span_of(node: Node, known: Mapping[str, Known]) -> Span | None:
    """None if the value is missing. A point where any step overflows has no value."""
    if node.kind == "number":
        return node.number, node.number
    if node.kind == "is":
        truth = float(known[node.column] == node.label)
        return truth, truth
    if node.kind == "column":
        span = known[node.column]
        assert not isinstance(span, str)
        return span
    left, *others = (span_of(operand, known) for operand in node.operands)
    right = others[0] if others else (0.0, 0.0)
    if node.kind == "fill":
        return left or right
    if left is None or right is None:
        return None
    results = [_computed(node.kind, *corner) for corner in _corners(node.kind, left, right)]
    if not results or min(results) == math.inf or max(results) == -math.inf:
        raise UndefinedError
    return max(min(results), -_MOST), min(max(results), _MOST)


def known_of(value: Value) -> Known:
    return (float(value), float(value)) if isinstance(value, Fraction) else value


class Joint(NamedTuple):
    """Each of the ``lines`` is a weight and an offset. Each but the first starts at one of the ``edges``."""

    formula: Node
    edges: Sequence[float]
    lines: Sequence[tuple[Fraction, Fraction]]
    missing: Fraction | None

    def extremes(self, known: Mapping[str, Known]) -> list[Fraction]:
        """No term within the spans lies beyond all of these. At a point there is just the term."""
        span = span_of(self.formula, known)
        if span is None:
            if self.missing is None:
                raise UndefinedError
            return [self.missing]
        starts = [-_MOST, *self.edges]
        stops = [*(math.nextafter(edge, -math.inf) for edge in self.edges), _MOST]
        return [
            weight * Fraction(end) + offset
            for (weight, offset), start, stop in zip(self.lines, starts, stops, strict=True)
            for end in _ends_within(span, [(start, stop)])
        ]

    def less(self, rival: "Joint") -> "Joint":
        lines = [(a - c, b - d) for (a, b), (c, d) in zip(self.lines, rival.lines, strict=True)]
        missing = (
            None if self.missing is None or rival.missing is None else self.missing - rival.missing
        )
        return self._replace(lines=lines, missing=missing)


class Test(NamedTuple):
    """Of one feature: that its value is an ordinary number in the interval, or else that it is (not) listed."""

    column: str
    listed: Sequence[Value]
    negated: bool
    interval: Interval | None

    def passes(self, value: Value, *, is_code: bool) -> bool:
        if self.interval is not None:
            return isinstance(value, Fraction) and not is_code and self.interval.holds(value)
        return value not in self.listed if self.negated else value in self.listed
