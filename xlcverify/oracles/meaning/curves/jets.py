"""Running a formula's program on ranges, carrying its first derivatives along by the chain rule.

A *jet* is the range of a value, and then those of as many derivatives as were asked for, up to two.
"""

from fractions import Fraction

from xlcverify.oracles.meaning.curves.formulas import Program, Step
from xlcverify.oracles.meaning.curves.probit import probit, probit_slope
from xlcverify.oracles.meaning.curves.ranges import Range

Jet = list[Range]

_TWO = Fraction(2)


def _power_derivative(base: Range, exponent: Fraction, order: int) -> Range:
    factor = exponent if order == 1 else exponent * (exponent - 1)
    return base.of(factor) * base ** (exponent - order) if factor else base.of(0)


def _value(step: Step, inner: Range) -> Range:
    if step.name == "**":
        return inner**step.number
    return {"log": Range.log, "exp": Range.exp, "sqrt": Range.sqrt, "probit": probit}[step.name](
        inner
    )


def _outer_derivative(step: Step, inner: Range, value: Range, order: int) -> Range:
    match step.name:
        case "**":
            return _power_derivative(inner, step.number, order)
        case "sqrt":
            return _root_derivative(value, order)
        case "log":
            return inner ** Fraction(-1) if order == 1 else -(inner**-_TWO)
        case "probit":
            return probit_slope(value) if order == 1 else value * probit_slope(value) ** _TWO
    return value  # That of exp.


def _root_derivative(root: Range, order: int) -> Range:
    if order == 1:
        return root.of(Fraction(1, 2)) / root
    return root.of(Fraction(-1, 4)) / root ** Fraction(3)


def _applied(step: Step, inner: Jet) -> Jet:
    jet = [_value(step, inner[0])]
    outer = [_outer_derivative(step, inner[0], jet[0], order) for order in range(1, len(inner))]
    if len(inner) > 1:
        jet.append(outer[0] * inner[1])
    if len(inner) > 2:
        jet.append(outer[1] * inner[1] ** _TWO + outer[0] * inner[2])
    return jet


def _product(left: Jet, right: Jet) -> Jet:
    jet = [left[0] * right[0]]
    if len(left) > 1:
        jet.append(left[1] * right[0] + left[0] * right[1])
    if len(left) > 2:
        cross = left[1] * right[1]
        jet.append(left[2] * right[0] + cross + cross + left[0] * right[2])
    return jet


def _combined(operator: str, left: Jet, right: Jet) -> Jet:
    match operator:
        case "+":
            return [one + other for one, other in zip(left, right, strict=True)]
        case "-":
            return [one - other for one, other in zip(left, right, strict=True)]
        case "*":
            return _product(left, right)
    derivatives = _product(left, _applied(Step("**", Fraction(-1)), right))[1:] if left[1:] else []
    return [left[0] / right[0], *derivatives]


def run(program: Program, x: Range, derivatives: int) -> Jet:
    """Raises ArithmeticError unless the formula, and each derivative, is defined on all of x."""
    stack: list[Jet] = []
    zero, one = x.of(0), x.of(1)
    for step in program:
        match step.name:
            case "x":
                stack.append([x, one, zero][: derivatives + 1])
            case "number":
                stack.append([x.of(step.number), zero, zero][: derivatives + 1])
            case "negative":
                stack.append([-part for part in stack.pop()])
            case "+" | "-" | "*" | "/":
                right = stack.pop()
                stack.append(_combined(step.name, stack.pop(), right))
            case _:
                stack.append(_applied(step, stack.pop()))
    return stack.pop()
