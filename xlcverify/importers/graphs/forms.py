"""Exact functions of one column: an offset, plus formulas of x that each have a weight."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from xlcverify.model.curves.expressions import parse
from xlcverify.support.numbers import format_number

LINEAR = "x"


@dataclass(frozen=True)
class Form:
    """A formula keeps its place even at a weight of 0, since an evaluator still computes it."""

    offset: Fraction = Fraction(0)
    weights: Mapping[str, Fraction] = field(default_factory=dict)

    @property
    def is_constant(self) -> bool:
        return not self.weights

    @property
    def is_straight(self) -> bool:
        return self.weights.keys() <= {LINEAR}

    @property
    def slope(self) -> Fraction:
        return self.weights.get(LINEAR, Fraction(0))

    def text(self) -> str:
        parts = [
            formula if weight == 1 else f"{format_number(weight)} * ({formula})"
            for formula, weight in self.weights.items()
        ]
        if self.offset or not parts:
            parts.append(format_number(self.offset))
        return " + ".join(parts).replace(" (x)", " x").replace("+ -", "- ")


ZERO_FORM = Form()


def weighted_sum(parts: Iterable[tuple[Fraction, Form]]) -> Form:
    offset = Fraction(0)
    weights: dict[str, Fraction] = {}
    for factor, form in parts:
        offset += factor * form.offset
        for formula, weight in form.weights.items():
            weights[formula] = weights.get(formula, 0) + factor * weight
    return Form(offset, weights)


def _formula(text: str) -> Form:
    parse(text)  # This holds it to the limits on a formula.
    return Form(weights={text: Fraction(1)})


def _operand(form: Form) -> str:
    return LINEAR if form.text() == LINEAR else f"({form.text()})"


def form_of(operation: str, operands: Sequence[Form]) -> Form | None:
    """None if no formula can say it."""
    first, last = operands[0], operands[-1]
    one = Fraction(1)
    match operation:
        case "round":
            return first
        case "+":
            return weighted_sum((one, operand) for operand in operands)
        case "-":
            return weighted_sum([(one, first), (-one, last)])
        case "*" if first.is_constant:
            return weighted_sum([(first.offset, last)])
        case "*" if last.is_constant:
            return weighted_sum([(last.offset, first)])
        case "/" if last.is_constant:
            return weighted_sum([(1 / last.offset, first)])
        case "*" | "/":
            return _formula(f"{_operand(first)} {operation} {_operand(last)}")
        case "pow" if last == Form(one):
            return first
        case "pow" if last.is_constant:
            return _formula(f"{_operand(first)}**{format_number(last.offset)}")
        case "log" | "exp" | "sqrt":
            return _formula(f"{operation}({first.text()})")
        case "logistic":
            return _formula(f"1 / (1 + exp(-{_operand(first)}))")
    return None
