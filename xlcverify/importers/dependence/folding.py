"""Folding the term of a column that is derived from one number into that number's own term.

The source's range is cut into runs on which the formula takes one side of every comparison, ``min``, ``max``
and ``abs``, and its value stays in one stretch of the derived term. Each run is shown to be so by
interval arithmetic, and the cuts are found by bisection over the floats.
"""

import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from xlcverify.importers.dependence.arithmetic import calls_of, substituted
from xlcverify.importers.dependence.features import segments_of, shared_fields
from xlcverify.importers.dependence.stretches import Stretch, X, expression_of, place_among
from xlcverify.model.blocks.comparisons import as_comparison
from xlcverify.model.blocks.formulas import Call, Formula, NoValueError, Range, names_in, range_of
from xlcverify.model.curves.expressions import text_of
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Real, Segment
from xlcverify.model.reading_rules import Limits

_MAX_TRIES = 100_000
_FAR = Fraction(2**120)  # A float of either width.
_LINE = "x"


class NotFoldableError(Exception):
    """The term has to be a joint term."""


class _UndecidedError(Exception):
    """The interval may hold a cut."""


class Branch(NamedTuple):
    """The formula with its choices made, and the stretch that its value is in."""

    formula: Formula
    stretch: int


class Run(NamedTuple):
    lower: Fraction
    upper: Fraction
    branch: Branch


def _range(formula: Formula, over: Range) -> Range:
    values = range_of(formula, {X.name: over})
    assert values is not None
    return values


def _has_a_value_throughout(formula: Formula, over: Range) -> bool:
    """A formula's range passes over the numbers at which it has no value."""
    for call in calls_of(formula):
        first, last = _range(call.operands[0], over), _range(call.operands[-1], over)
        match call.operator:
            case "log":
                is_defined = first.low > 0
            case "log1p":
                is_defined = first.low > -1
            case "sqrt":
                is_defined = first.low >= 0
            case "/":
                is_defined = last.low > 0 or last.high < 0
            case "**":
                has_a_root = first.low >= 0 or last.low.is_integer()
                is_defined = has_a_root and (last.low > 0 or first.low > 0 or first.high < 0)
            case _:
                is_defined = True
        if not is_defined:
            return False
    return True


def _smooth(formula: Formula, over: Range) -> Formula:
    if not isinstance(formula, Call):
        return formula
    if as_comparison(formula) is not None:
        flags = _range(formula, over)
        if flags.low != flags.high:
            raise _UndecidedError
        return flags.low
    if formula.operator == "fill":  # No number of a run is missing.
        return _smooth(formula.operands[0], over)
    operands = tuple(_smooth(operand, over) for operand in formula.operands)
    if formula.operator not in ("min", "max", "abs"):
        return Call(formula.operator, operands)
    one, other = operands[0], operands[-1]
    if formula.operator == "abs":
        other = Call("*", (-1.0, one))
    first, second = _range(one, over), _range(other, over)
    if first.low >= second.high:
        return other if formula.operator == "min" else one
    if first.high <= second.low:
        return one if formula.operator == "min" else other
    raise _UndecidedError


def _ordinal(value: Fraction) -> int:
    (bits,) = struct.unpack("<q", struct.pack("<d", abs(float(value))))
    return int(-bits if value < 0 else bits)


def _float_at(ordinal: int) -> Fraction:
    (size,) = struct.unpack("<d", struct.pack("<q", abs(ordinal)))
    return Fraction(-size if ordinal < 0 else size)


@dataclass
class Cutter:
    """``formula`` is of x, and ``seen`` is it as the estimator gets it, which may be in float32.

    ``known`` is the range of values for which the derived column has a term.
    """

    source: Numeric
    formula: Formula
    seen: Formula
    stretches: Sequence[Stretch]
    known: Range
    _tries: int = 0

    def _branch(self, one: Fraction, other: Fraction) -> Branch | None:
        self._tries += 1
        if self._tries > _MAX_TRIES:
            raise NotFoldableError
        over = Range(*sorted((float(one), float(other))))
        try:
            values, smooth = _range(self.seen, over), _smooth(self.formula, over)
        except (NoValueError, _UndecidedError):
            return None
        if not _has_a_value_throughout(self.formula, over):
            return None
        first, last = (place_among(self.stretches, end) for end in values)
        is_known = self.known.low <= values.low and values.high <= self.known.high
        return Branch(smooth, first) if first == last and is_known else None

    def _furthest(self, start: Fraction, end: Fraction) -> Fraction:
        """How far one branch is shown to hold from the start, towards the end."""
        if self._branch(start, end) is not None:
            return end
        good, bad = _ordinal(start), _ordinal(end)
        while abs(bad - good) > 1:
            middle = (good + bad) // 2
            if self._branch(start, _float_at(middle)) is None:
                bad = middle
            else:
                good = middle
        return self.source.grid.beside(_float_at(good), -1 if start < end else 1, strictly=False)

    def runs(self, lower: Fraction, upper: Fraction) -> list[Run]:
        runs: list[Run] = []
        while lower <= upper:
            last = self._furthest(lower, upper)
            if (branch := self._branch(lower, last)) is None:
                raise NotFoldableError
            if runs and runs[-1].branch == branch:
                lower = runs.pop().lower
            runs.append(Run(lower, last, branch))
            lower = self.source.grid.beside(last, 1, strictly=True)
        return runs

    def _limit(self, run: Run, bound: Fraction, far: Fraction) -> Fraction | None:
        furthest = self._furthest(bound, far)
        if self._branch(bound, furthest) != run.branch:
            return bound
        return None if furthest == far else furthest

    def limits(self, first: Run, last: Run) -> Limits:
        """A row beyond the bounds extends an outer run, which is right only as far as these."""
        return self._limit(first, first.lower, -_FAR), self._limit(last, last.upper, _FAR)


def _line_of(formula: Formula) -> tuple[Fraction, Fraction] | None:
    """Its slope and offset, if it is a line."""
    if not isinstance(formula, Call):
        return (ZERO, Fraction(formula)) if isinstance(formula, float) else (Fraction(1), ZERO)
    if not names_in(formula):
        return ZERO, Fraction(_range(formula, Range(0.0, 0.0)).low)
    left, right = _line_of(formula.operands[0]), _line_of(formula.operands[-1])
    if left is None or right is None:
        return None
    (slope, offset), (other_slope, other_offset) = left, right
    match formula.operator:
        case "+":
            return slope + other_slope, offset + other_offset
        case "-":
            return slope - other_slope, offset - other_offset
        case "*" if not (slope and other_slope):
            return slope * other_offset + other_slope * offset, offset * other_offset
        case "/" if other_offset and not other_slope:
            return slope / other_offset, offset / other_offset
    return None


def sections_of(feature: Numeric) -> Sequence[Section]:
    if isinstance(feature, Curved):
        return feature.sections
    assert isinstance(feature, Real | Piecewise)
    return [Section(s.lower, s.upper, s.offset, {_LINE: s.weight}) for s in segments_of(feature)]


def _with_term(own: Section, run: Run, stretch: Stretch) -> Section:
    weights = defaultdict[str, Fraction](Fraction, own.weights)
    offset = own.offset + stretch.offset
    for outer, weight in stretch.weights.items():
        formula = substituted(outer, X.name, run.branch.formula)
        if (line := _line_of(formula)) is None:
            weights[text_of(expression_of(formula))] += weight
        else:
            weights[_LINE] += weight * line[0]
            offset += weight * line[1]
    return Section(run.lower, run.upper, offset, dict(weights))


def _off_codes(source: Numeric, runs: Sequence[Run]) -> Iterator[Run]:
    """A piece may not end on a special code."""
    for lower, upper, branch in runs:
        while lower in source.special:
            lower = source.grid.beside(lower, 1, strictly=True)
        while upper in source.special:
            upper = source.grid.beside(upper, -1, strictly=True)
        if lower <= upper:
            yield Run(lower, upper, branch)


def folded(source: Numeric, runs: Sequence[Run], stretches: Sequence[Stretch]) -> Numeric:
    """The source with the term added at its ordinary numbers. Each run lies within one of its pieces."""
    own = sections_of(source)
    sections = tuple(
        _with_term(
            own[bisect_right(own, run.lower, key=lambda section: section.lower) - 1],
            run,
            stretches[run.branch.stretch],
        )
        for run in _off_codes(source, runs)
    )
    shared = shared_fields(source)
    if any(section.weights.keys() - {_LINE} for section in sections):
        return Curved(sections=sections, **shared)
    segments = [Segment(s.lower, s.upper, s.weights.get(_LINE, ZERO), s.offset) for s in sections]
    if isinstance(source, Real) and len(segments) == 1 and not segments[0].offset:
        return replace(source, weight=segments[0].weight)
    return Piecewise(segments=tuple(segments), **shared)
