"""A smooth graph as a weighted sum of few formulas, in which nothing is left to cancel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from xlcverify.importers.formulas.floats import FLOAT64
from xlcverify.importers.formulas.graph import Node, X, knot, number, operation
from xlcverify.importers.formulas.rounding import Rounding
from xlcverify.model.curves.expressions import Expression, Number, Operation, Variable

_MOST_DEGREE = 24


class Power(NamedTuple):
    """Of x, or of a formula that cannot be multiplied out, such as a log."""

    base: Node
    exponent: int


@dataclass(frozen=True)
class Sum:
    """A weight that has come to 0 is kept, so that every class has the same formulas."""

    constant: Fraction
    weights: Mapping[Power, Fraction]

    @property
    def is_constant(self) -> bool:
        return not self.weights

    @property
    def is_straight(self) -> bool:
        return self.weights.keys() <= {Power(X, 1)}

    @property
    def bases(self) -> list[Node]:
        return list(dict.fromkeys(power.base for power in self.weights))

    def polynomial_in(self, base: Node) -> list[Fraction]:
        """Its coefficients, from the power 0 up. The constant is left out."""
        degree = max((power.exponent for power in self.weights if power.base is base), default=0)
        return [self.weights.get(Power(base, k), Fraction(0)) for k in range(degree + 1)]


def weighted(parts: Iterable[tuple[Fraction, Sum]]) -> Sum:
    constant = Fraction(0)
    weights: defaultdict[Power, Fraction] = defaultdict(Fraction)
    for weight, part in parts:
        constant += weight * part.constant
        for power, coefficient in part.weights.items():
            weights[power] += weight * coefficient
    return Sum(constant, weights)


def _product(left: Sum, right: Sum) -> Sum | None:
    """If one is a constant, or both are polynomials in the same base."""
    for factor, other in ((left, right), (right, left)):
        if factor.is_constant:
            return weighted([(factor.constant, other)])
    if len({*left.bases, *right.bases}) > 1:
        return None
    parts = [(left.constant, right)]
    for (base, exponent), weight in left.weights.items():
        raised = {Power(base, exponent + p.exponent): w for p, w in right.weights.items()}
        parts.append((weight, Sum(Fraction(0), {Power(base, exponent): right.constant} | raised)))
    product = weighted(parts)
    return product if all(p.exponent <= _MOST_DEGREE for p in product.weights) else None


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
    if not node.varies:
        return Sum(_value_of(node), {})
    return _opened(node) or Sum(Fraction(0), {Power(node, 1): Fraction(1)})


def around(polynomial: Sequence[Fraction], centre: Fraction) -> list[Fraction]:
    """The coefficients in powers of the distance from the centre, by Horner's scheme repeated."""
    coefficients, degree = list(polynomial), len(polynomial) - 1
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
    if node.operator == "-" and node.operands[1].is_number and node.operands[1].detail < 0:
        return Operation("+", (operands[0], Number(-_number_in(node.operands[1]))))
    if node.operator != "**":
        return Operation(node.operator, operands)
    if node.detail == 0.5:
        return Operation("sqrt", operands)
    return Operation("**", (*operands, Number(Fraction(repr(node.detail)))))
