"""Whether the estimator may put a derived column on the other side of an edge than its formula does.

The user's own code computes the column. It may order the operations in another way, call another
logarithm, or work in float32, so it agrees with the formula only to within a margin. The model's
rounding error covers what that does to a slope, but at an edge the term jumps.
"""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from xlcverify.model.blocks.formulas import (
    Call,
    Column,
    Formula,
    NoValueError,
    Operand,
    Range,
    names_in,
    range_of,
)
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.classifier import Model
from xlcverify.model.reading_rules import Edge

MARGIN = 2.0**-20
"""Of each operation, relative to its result. It is at least eight units in a float32's last place."""

_EXACT_WHOLE_NUMBERS = 2.0**24  # Up to here, float32 has them all.
_NEVER_ROUNDED = ("min", "max", "abs", "fill")

_Columns = Mapping[str, str | Fraction | None]


def _is_whole(values: Range) -> bool:
    is_one_number = values.low == values.high
    return is_one_number and values.low.is_integer() and abs(values.low) <= _EXACT_WHOLE_NUMBERS


def _is_exact(operator: str, left: Range, right: Range, result: Range) -> bool:
    """Whether every way of computing it gives this very result."""
    if operator == "/":
        return left.low == left.high == right.low == right.high
    if operator == "float32":
        return _is_whole(left)
    is_on_integers = operator in ("+", "-", "*") or (operator == "**" and right.low > 0)
    return is_on_integers and all(map(_is_whole, (left, right, result)))


def _possible_values(formula: Formula, columns: Mapping[str, Operand]) -> Range | None:
    """None if the value is missing. Raises NoValueError."""
    if not isinstance(formula, Call):
        return range_of(formula, columns)
    operands = [_possible_values(operand, columns) for operand in formula.operands]
    left, right = operands[0], operands[-1]
    step = Call(formula.operator, (Column("left"), Column("right")))
    result = range_of(step, {"left": left, "right": right})
    if left is None or right is None or result is None or formula.operator in _NEVER_ROUNDED:
        return result
    if _is_exact(formula.operator, left, right, result):
        return result
    # A sum may cancel, and then the rounding of its operands is what counts.
    sizes = (*left, *right) if formula.operator in ("+", "-") else result
    margin = MARGIN * max(map(abs, sizes))
    return Range(result.low - margin, result.high + margin)


def _contains(formula: Formula, part: Formula) -> bool:
    if formula == part:
        return True
    return isinstance(formula, Call) and any(_contains(own, part) for own in formula.operands)


def _edges_after(model: Model, name: str) -> Iterator[tuple[Formula, tuple[Edge, ...]]]:
    """Those of the column's own term, and of each joint term that the estimator computes from it."""
    formula, rule = model.dependence.derived[name], model.reading.derived.get(name)
    if rule is None:
        return
    if rule.edges:
        yield formula, rule.edges
    if rule.slope is None:
        for joint in model.scores[0].joints:
            if joint.edges and _contains(joint.formula, formula):
                yield joint.formula, tuple(Edge(edge, edge) for edge in joint.edges)


def is_at_an_edge(
    model: Model, name: str, columns: _Columns, *, moved: Collection[str] | None = None
) -> bool:
    """Whether an edge lies within the margin of this derived column's value.

    With ``moved``, a term counts only if it reads one of those columns.
    """
    for formula, edges in _edges_after(model, name):
        if moved is not None and set(moved).isdisjoint(names_in(formula)):
            continue
        operands = {source: as_operand(columns[source]) for source in names_in(formula)}
        try:
            values = _possible_values(formula, operands)
        except (NoValueError, OverflowError):
            continue
        if values is None:
            continue
        if any(values.low < max(edge) and min(edge) <= values.high for edge in edges):
            return True
    return False
