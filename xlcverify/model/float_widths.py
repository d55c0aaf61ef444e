"""Refusing a row whose decision hangs on the width of its floats.

An estimator computes in the type that it is given, and an imported model is exact for the type
that it was imported with. A row of another width nearly always gets the same decision. It may
not if a value lies at a bin's edge, or if the score lies at the boundary, so those are refused.
"""

import math
import numbers
import sys
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from fractions import Fraction

from xlcverify.model.blocks.comparisons import comparisons_in
from xlcverify.model.blocks.formulas import Formula, Operand
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.blocks.narrow_floats import FLOAT16, FLOAT32, Floats, enclosure
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.bounds import reach
from xlcverify.model.classifier import Model, Score, Value
from xlcverify.model.curves.feature import Curved
from xlcverify.model.numeric import Binned, Numeric, Piecewise, Real
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import nearest_float32
from xlcverify.support.text import quoted

_BITS = {"float32": 32, "float64": 64}
_SPACING = {16: Fraction(1, 2**10), 32: Fraction(1, 2**23)}  # Of floats, relative to their size.
_ROUNDINGS = 8  # More than any chain of scalers makes of one value in practice.


def _width(cell: object, *, typed: bool) -> int | None:
    """The bits of the float that an estimator makes of the cell. A file's text has no width of its own."""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        return min(64, 8 * getattr(cell, "itemsize", 8))
    return 64 if isinstance(cell, numbers.Integral) or (typed and cell is not None) else None


def _foreign_widths(model: Model, cells: Sequence[object], typed: bool) -> list[tuple[int, int]]:
    """The width of each cell that has another than its feature, with the feature's."""
    found = []
    for feature, cell in zip(model.features, cells, strict=True):
        # Trees round a number to their own width, unless a step computes with it first.
        is_computed_with = model.is_additive or feature.name in model.reading.margins
        if is_computed_with and isinstance(feature, Numeric) and feature.grid.inputs in _BITS:
            given, imported = _width(cell, typed=typed), _BITS[feature.grid.inputs]
            if given is not None and given != imported:
                found.append((given, imported))
        elif feature.name in model.dependence.derived:
            rule = model.reading.derived.get(feature.name)
            given, imported = _width(cell, typed=typed), 32 if rule and rule.float32 else 64
            if given is not None and given != imported:
                found.append((given, imported))
    return found


def is_width_plain(model: Model, feature: Numeric, cell: object, *, typed: bool) -> bool:
    """Whether the cell can have no part in a refusal."""
    inputs = feature.grid.inputs
    if not model.has_estimator or inputs not in _BITS:
        return True
    return _width(cell, typed=typed) in (None, _BITS[inputs])


def require_width_not_to_matter(
    model: Model, cells: Sequence[object], values: Sequence[Value], *, typed: bool
) -> None:
    if not model.reading.margins and not any(hasattr(cell, "itemsize") for cell in cells):
        return
    foreign = _foreign_widths(model, cells, typed)
    if not foreign:
        return
    given, imported = min(foreign)
    spacing = _SPACING[min(given, imported)]
    mend = f"give float{imported} numbers, to the estimator too, or import it with rows like these"
    if (name := _feature_at_an_edge(model, cells, values, spacing)) is not None:
        raise InputError(
            f"{quoted(name)} lies at an edge or is filled in, and there the estimator may read float{given} "
            f"differently from the float{imported} that it was imported for; {mend}"
        )
    floats = FLOAT16 if min(given, imported) == 16 else FLOAT32
    term = _joint_at_an_edge(model, values, floats) or _derived_at_an_edge(model, values, floats)
    if term is not None:
        raise InputError(
            f"{term} lies at an edge, which float{given} may cross where float{imported} does not; {mend}"
        )
    if given < imported and model.is_additive and _is_at_the_boundary(model, values, spacing):
        raise InputError(
            f"the score is so near the boundary that float{given} arithmetic may change the decision; {mend}"
        )


def _edges(feature: Numeric) -> Sequence[Fraction]:
    if isinstance(feature, Binned):
        return feature.edges
    if isinstance(feature, Curved):
        return [section.lower for section in feature.sections[1:]]
    return [piece.interval.lower or Fraction(0) for piece in feature.pieces[1:]]


def _is_float32(number: object) -> bool:
    return isinstance(number, numbers.Real) and nearest_float32(float(number)) == float(number)


def _feature_at_an_edge(
    model: Model, cells: Sequence[object], values: Sequence[Value], spacing: Fraction
) -> str | None:
    for feature, cell, value in zip(model.features, cells, values, strict=True):
        margin = model.reading.margins.get(feature.name)
        if margin is None or not isinstance(feature, Numeric):
            continue
        if not isinstance(value, Fraction) or value in feature.special:
            return feature.name  # An imputer's value is common, so an edge often lies just on it.
        edges = _edges(feature)
        place = bisect_left(edges, value)
        # Trees may take one value for missing because a step makes exactly 0 of it.
        codes = () if model.is_additive else feature.special
        for edge in (*edges[max(0, place - 1) : place + 1], *codes):
            if not margin and spacing == _SPACING[32] and _is_float32(cell) and _is_float32(edge):
                continue  # Nothing is computed or rounded before the two are compared.
            if abs(value - edge) <= spacing * (margin / _SPACING[32] + abs(edge)):
                return feature.name
    return None


def _operands(model: Model, values: Sequence[Value]) -> dict[str, Operand]:
    return dict(zip(model.feature_names, map(as_operand, values), strict=True))


def _joint_at_an_edge(model: Model, values: Sequence[Value], floats: Floats) -> str | None:
    """The formula of a joint term that these floats may take to either side of an edge."""
    columns = _operands(model, values)
    with_edges = (joint for score in model.scores for joint in score.joints if joint.edges)
    for joint in with_edges:
        reached = enclosure(joint.formula, columns, floats)
        if reached is not None and any(reached.low < edge <= reached.high for edge in joint.edges):
            return formula_text(joint.formula)
    return None


def may_cross_a_joint_edge(model: Model, values: Sequence[Value], spacing: Fraction) -> bool:
    """If each number in its formula may be off by ``spacing``, relative to its size."""
    floats = Floats(float(spacing), math.ulp(0), sys.float_info.max)
    return _joint_at_an_edge(model, values, floats) is not None


def _is_at_a_comparison(formula: Formula, columns: Mapping[str, Operand], floats: Floats) -> bool:
    """Floats of every width hold a small whole number, so they agree on a comparison with one."""
    for column, _, number in comparisons_in(formula):
        is_held = number.is_integer() and abs(number) * floats.spacing <= 1
        reached = enclosure(column, columns, floats)
        if not is_held and reached is not None and reached.low <= number <= reached.high:
            return True
    return False


def _derived_at_an_edge(model: Model, values: Sequence[Value], floats: Floats) -> str | None:
    """The steps between a derived column and its bins round too, and its margin allows for that."""
    columns = _operands(model, values)
    for name, formula in model.dependence.derived.items():
        if _is_at_a_comparison(formula, columns, floats):
            return quoted(name)
        rule = model.reading.derived.get(name)
        if rule is None or not rule.edges:
            continue
        if (reached := enclosure(formula, columns, floats)) is None:
            continue
        margin = float(model.reading.margins.get(name, 0)) * floats.spacing / FLOAT32.spacing
        low, high = reached.low - margin, reached.high + margin
        if any(low < max(edge) and min(edge) <= high for edge in rule.edges):
            return quoted(name)
    return None


def _size(score: Score, values: Sequence[Value]) -> Fraction:
    """How large the numbers get that a row's value passes through, once they are weighted.

    A scaler subtracts a centre that lies within the bounds, so the bounds stand in for it.
    """
    size = Fraction(0)
    for feature, value in zip(score.features, values, strict=True):
        if isinstance(feature, Real | Piecewise):
            slope = max(abs(piece.weight) for piece in feature.pieces)
            size += slope * reach(feature) + abs(feature.term(value))
    return size


def lead_at(model: Model, values: Sequence[Value]) -> Fraction:
    """How far each score can move before the decision may change."""
    scores = sorted(score.at(values) for score in model.scores)
    return abs(scores[0]) if len(scores) == 1 else (scores[-1] - scores[-2]) / 2


def _is_at_the_boundary(model: Model, values: Sequence[Value], spacing: Fraction) -> bool:
    lead = lead_at(model, values)
    # The import worked out what float64 can do to the formulas, and narrower floats do more in proportion.
    has_formulas = model.has_curves or bool(model.scores[0].joints)
    if has_formulas and lead < (model.rounding_error or 0) * spacing * 2**52:
        return True
    return lead < _ROUNDINGS * spacing * max(_size(score, values) for score in model.scores)
