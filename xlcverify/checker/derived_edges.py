"""The values that your own code may give a derived column, in another order or in float32.

Each operation is widened by a margin, unless it cannot round. If an edge of the column's term is among
those values, only the row's own cell can tell on which side the estimator has it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.findings import Json
from xlcverify.checker.joint_formulas import NoValue, Operand, Span, formula_span

MARGIN = 2.0**-20  # Relative to the result, or to the operands of a sum.
WHOLE_IN_FLOAT32 = 2.0**24


def is_whole_span(span: Span) -> bool:
    return span[0] == span[1] and span[0] % 1 == 0 and abs(span[0]) <= WHOLE_IN_FLOAT32


def cannot_round(operator: str, left: Span, right: Span, result: Span) -> bool:
    if operator in ("min", "max", "abs", "fill"):
        return True
    if operator == "/":
        return len({*left, *right}) == 1
    if operator == "float32":
        return is_whole_span(left)
    is_on_integers = operator in ("+", "-", "*") or (operator == "**" and right[0] > 0)
    return is_on_integers and all(map(is_whole_span, (left, right, result)))


def span_with_margin(formula: Json, columns: Mapping[str, Operand]) -> Span | None:
    """None if the value is missing. Raises NoValue."""
    if not isinstance(formula, list):
        return formula_span(formula, columns)
    operator = formula[0]
    spans = [span_with_margin(operand, columns) for operand in formula[1:]]
    left, right = spans[0], spans[-1]
    step = [operator, {"column": "left"}, {"column": "right"}]
    result = formula_span(step, {"left": left, "right": right})
    if left is None or right is None or result is None:
        return result
    if cannot_round(operator, left, right, result):
        return result
    sizes = (*left, *right) if operator in ("+", "-") else result
    margin = MARGIN * max(map(abs, sizes))
    return result[0] - margin, result[1] + margin


def may_cross(
    formula: Json, edges: Sequence[Sequence[Fraction]], columns: Mapping[str, Operand]
) -> bool:
    """An edge has one number, or two if the cell's and the formula's differ."""
    try:
        span = span_with_margin(formula, columns)
    except NoValue:
        return False
    return span is not None and any(span[0] < max(edge) and min(edge) <= span[1] for edge in edges)


def has_part(formula: Json, part: Json) -> bool:
    if formula == part:
        return True
    return isinstance(formula, list) and any(has_part(own, part) for own in formula[1:])
