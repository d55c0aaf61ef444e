"""A derived column's term as a function of any float, since its formula can give any."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from xlcverify.model.blocks.formulas import Call, Column, Formula
from xlcverify.model.curves.expressions import Expression, Number, Operation, Variable, parse
from xlcverify.model.curves.feature import Curved
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Numeric, Piece
from xlcverify.support.errors import InputError

X = Column("x")


@dataclass(frozen=True)
class Stretch:
    """From ``start`` up to the next one, the term is ``offset`` plus each formula of x times its weight."""

    start: float
    offset: Fraction
    weights: Mapping[Formula, Fraction] = field(default_factory=dict)


def place_among(stretches: Sequence[Stretch], value: float) -> int:
    return bisect_right(stretches, value, key=lambda stretch: stretch.start) - 1


def _formula_of(expression: Expression) -> Formula:
    if isinstance(expression, Variable):
        return X
    if isinstance(expression, Number):
        return float(expression.value)
    if expression.operator == "probit":
        raise InputError("its term goes through the normal quantile function; use a link instead")
    return Call(expression.operator, tuple(map(_formula_of, expression.operands)))


def expression_of(formula: Formula) -> Expression:
    """A formula of one column, with no choice left in it, as a curve's."""
    match formula:
        case Call("log1p", (operand,)):
            return expression_of(Call("log", (Call("+", (1.0, operand)),)))
        case Call(operator, operands):
            return Operation(operator, tuple(map(expression_of, operands)))
        case float():
            return Number(Fraction(repr(formula)))
    return Variable()


def _require_no_gaps(feature: Numeric) -> None:
    pieces = feature.sections if isinstance(feature, Curved) else getattr(feature, "segments", ())
    floats = Grid("float32" if feature.grid.inputs == "float32" else "float64")
    for before, after in pairwise(pieces):
        following = floats.beside(before.upper, 1, strictly=True)
        if following < after.lower and following not in feature.special:
            raise InputError(
                "its term is known only at some numbers, and a formula can give others; "
                "use a link instead"
            )


def ordinary_stretches(feature: Numeric) -> list[Stretch]:
    """For a feature on a discrete grid, without its special codes."""
    _require_no_gaps(feature)
    if isinstance(feature, Curved):
        stretches = [
            Stretch(
                float(section.lower),
                section.offset,
                {_formula_of(parse(text)): weight for text, weight in section.weights.items()},
            )
            for section in feature.sections
        ]
    else:
        stretches = []
        for piece in feature.pieces:
            assert isinstance(piece, Piece)
            lower, is_open = piece.interval.lower or ZERO, piece.interval.lower_open
            start = float(feature.grid.beside(lower, 1, strictly=is_open))
            weights: dict[Formula, Fraction] = {} if feature.kind == "binned" else {X: piece.weight}
            stretches.append(Stretch(start, piece.offset, weights))
    return [replace(stretches[0], start=-math.inf), *stretches[1:]]


def with_codes(stretches: Sequence[Stretch], feature: Numeric) -> list[Stretch]:
    """Each special code gets a stretch of one float."""
    by_start = {stretch.start: stretch for stretch in stretches}
    for code in map(float, feature.special):
        after = math.nextafter(code, math.inf)
        by_start[after] = replace(stretches[place_among(stretches, after)], start=after)
    by_start |= {float(code): Stretch(float(code), term) for code, term in feature.special.items()}
    return [by_start[start] for start in sorted(by_start)]
