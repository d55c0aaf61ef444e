"""A smooth graph as a weighted sum of few formulas, in which nothing is left to cancel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from xlcverify.importers.formulas.floats import FLOAT64
from xlcverify.importers.formulas.graph import Node, X, knot, number, operation
from xlcverify.importers.formulas.rounding import Rounding
from xlcverify.model.curves.expressions import Expression, Number, Operation, Variable

_MOST_DEGREE = 24


@dataclass(frozen=True)
class Sum:
    """A polynomial in x, by its ``powers``, plus other formulas, each with its weight.

    A weight that has come to 0 is kept, so that every class has the same formulas.
    """

    powers: Mapping[int, Fraction]
    others: Mapping[Node, Fraction]

    @property
    def degree(self) -> int:
        return max(self.powers, default=0)

    @property
    def is_constant(self) -> bool:
        return not self.others and not self.degree

    @property
    def constant(self) -> Fraction:
        return self.powers.get(0, Fraction(0))


def weighted(parts: Iterable[tuple[Fraction, Sum]]) -> Sum:
    powers: defaultdict[int, Fraction] = defaultdict(Fraction)
    others: defaultdict[Node, Fraction] = defaultdict(Fraction)
    for weight, part in parts:
        for power, coefficient in part.powers.items():
            powers[power] += weight * coefficient
        for formula, coefficient in part.others.items():
            others[formula] += weight * coefficient
    return Sum(powers, others)


def _product(left: Sum, right: Sum) -> Sum | None:
    for factor, other in ((left, right), (right, left)):
        if factor.is_constant:
            return weighted([(factor.constant, other)])
    if left.others or right.others or left.degree + right.degree > _MOST_DEGREE:
        return None
    powers: defaultdict[int, Fraction] = defaultdict(Fraction)
    for power, coefficient in left.powers.items():
        for other_power, other_coefficient in right.powers.items():
            powers[power + other_power] += coefficient * other_coefficient
    return Sum(powers, {})


def _whole_power(base: Sum, exponent: float) -> Sum | None:
    if exponent not in range(2, _MOST_DEGREE + 1):
        return None
    result: Sum | None = base
    for _ in range(int(exponent) - 1):
        result = result and _product(result, base)
    return result


def _written_out(node: Node) -> Node:
    """A spline's span, in plain operations."""
    centre, _, coefficients = node.detail
    distance = operation("-", node.operands[0], knot(centre))
    total = number(coefficients[0])
    for power, coefficient in enumerate(coefficients[1:], 1):
        raised = distance if power == 1 else operation("**", distance, detail=float(power))
        total = operation("+", total, operation("*", number(coefficient), raised))
    return total


def _value_of(constant: Node) -> Fraction:
    """A float within the constant's own rounding error."""
    if constant.is_number:
        return Fraction(constant.detail)
    low, high, _ = Rounding(FLOAT64, FLOAT64).spread(constant, 0, 0)
    return Fraction(low / 2 + high / 2)


def _opened(node: Node) -> Sum | None:
    """The sum, if the outermost operation can be multiplied out."""
    if node.operator == "polynomial":
        return sum_of(_written_out(node))
    parts = [sum_of(operand) for operand in node.operands]
    match node.operator:
        case "float32":
            return parts[0]
        case "+" | "-":
            sign = Fraction(1 if node.operator == "+" else -1)
            return weighted([(Fraction(1), parts[0]), (sign, parts[1])])
        case "*":
            return _product(*parts)
        case "/" if parts[1].is_constant:
            return weighted([(1 / parts[1].constant, parts[0])])
        case "**":
            return _whole_power(parts[0], node.detail)
    return None


@lru_cache(maxsize=1 << 12)
def sum_of(node: Node) -> Sum:
    if node is X:
        return Sum({1: Fraction(1)}, {})
    if not node.varies:
        return Sum({0: _value_of(node)}, {})
    return _opened(node) or Sum({}, {node: Fraction(1)})


def around(powers: Mapping[int, Fraction], centre: Fraction) -> list[Fraction]:
    """The coefficients in powers of ``x - centre``, by Horner's scheme repeated."""
    degree = max(powers, default=0)
    coefficients = [powers.get(power, Fraction(0)) for power in range(degree + 1)]
    for done in range(degree):
        for power in reversed(range(done, degree)):
            coefficients[power] += centre * coefficients[power + 1]
    return coefficients


def _number_in(node: Node) -> Fraction:
    return Fraction(node.detail if node.operator == "knot" else repr(node.detail))


def expression_of(node: Node) -> Expression:
    if node is X:
        return Variable()
    if node.is_number:
        return Number(_number_in(node))
    if node.operator == "polynomial":
        return expression_of(_written_out(node))
    operands = tuple(map(expression_of, node.operands))
    if node.operator == "float32":
        return operands[0]
    if node.operator != "**":
        return Operation(node.operator, operands)
    if node.detail == 0.5:
        return Operation("sqrt", operands)
    return Operation("**", (*operands, Number(Fraction(repr(node.detail)))))
