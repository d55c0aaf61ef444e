"""Binding a formula to a model, whose columns become fit to be read by it."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from graphlib import CycleError, TopologicalSorter

from xlcverify.formats.conditions.reading import label_named
from xlcverify.importers.dependence.arithmetic import calls_of, rewritten
from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import (
    changed,
    feature_named,
    on_discrete_grid,
    with_bounds_of_data,
    with_feature,
)
from xlcverify.model.blocks.comparisons import Comparison, comparisons_in
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is, leaves_of, names_in
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, number_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

MAX_OPERATIONS = 500
_HOLDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_AS_A_STEP = "put the comparison in the pipeline, as a Binarizer, and fit again"


def in_order(formulas: Mapping[str, Formula]) -> list[str]:
    """Each derived column comes after those that it uses."""
    sorter = TopologicalSorter({name: names_in(formula) for name, formula in formulas.items()})
    try:
        return [name for name in sorter.static_order() if name in formulas]
    except CycleError as error:
        raise InputError(
            f"{some(error.args[1][1:])} would be derived from itself, in the end; "
            "derive each from columns that are given"
        ) from None


def _sum_of(parts: list[Formula]) -> Formula:
    """As a balanced tree, so that many parts do not make it deep."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return Call("+", (_sum_of(parts[:half]), _sum_of(parts[half:])))


def _numbers_of_labels(feature: Categorical) -> dict[str, float]:
    numbers = {}
    for label in feature.weights:
        try:
            number = number_of(label, Grid("float64"))
        except InputError:
            number = None
        if number is None:
            raise InputError(
                f"{quoted(feature.name)} has categories such as {quoted(label)}, which are no numbers; "
                f"compare it with one, as in ({feature.name} = {label}), or use a link"
            )
        numbers[label] = float(number)
    return numbers


def _number_of_category(feature: Categorical) -> Formula:
    parts: list[Formula] = []
    for label, number in _numbers_of_labels(feature).items():
        flag = Is(feature.name, label)
        parts.append(flag if number == 1 else Call("*", (number, flag)))
    return _sum_of(parts)


def _bound_comparison(model: Model, column: Column, order: str, number: float) -> Formula:
    """NumPy compares a float32 column with the nearest float32."""
    feature = feature_named(model, column.name)
    if not isinstance(feature, Categorical):
        return Comparison(column, order, float(feature.grid.rounded(Fraction(number)))).as_formula()
    numbers = _numbers_of_labels(feature)
    meeting = [label for label, own in numbers.items() if _HOLDS[order](own, number)]
    if not meeting:
        raise InputError(f"no category of {quoted(column.name)} is like that; correct the number")
    return _sum_of([Is(column.name, label) for label in meeting])


def _bound_leaf(model: Model, leaf: Column | Is) -> Formula:
    feature = feature_named(model, leaf.name)
    if isinstance(feature, Categorical):
        if isinstance(leaf, Is):
            return Is(leaf.name, label_named(feature, leaf.label))
        return _number_of_category(feature)
    if isinstance(leaf, Is):
        if (number := number_of(leaf.label, Grid("float64"))) is None:
            raise InputError(f"{quoted(leaf.name)} is a number; compare it with one")
        column, value = Column(leaf.name), float(number)
        sides = (_bound_comparison(model, column, order, value) for order in (">=", "<="))
        return Call("min", tuple(sides))
    return leaf


def _bound_formula(model: Model, formula: Formula) -> Formula:
    match formula:
        case Call(order, (Column() as column, float(number))) if order in _HOLDS:
            return _bound_comparison(model, column, order, number)
        case Call(order, _) if order in _HOLDS:
            raise InputError(
                f"it compares a derived column, whose last digits could decide; {_AS_A_STEP}"
            )
        case Call(name, operands):
            return Call(name, tuple(_bound_formula(model, operand) for operand in operands))
        case Column() | Is():
            return _bound_leaf(model, formula)
    return formula


def _with_source(model: Model, leaf: Column | Is, data: Data | None) -> Model:
    name = leaf.name
    model = changed(with_feature(model, name, data), name, on_discrete_grid)
    feature = feature_named(model, name)
    if isinstance(feature, Binned):
        if data is None:
            raise InputError(f"{quoted(name)} needs bounds, which come from the data; give it")
        return changed(model, name, partial(with_bounds_of_data, numbers=data.numbers(name)))
    if isinstance(feature, Categorical) and isinstance(leaf, Column):
        # Only its listed categories are known numbers.
        return changed(model, name, lambda own: replace(own, other=None, missing=None))
    return model


def _require_derivable(model: Model, name: str, formula: Formula) -> None:
    if not model.is_additive:
        raise InputError("trees cannot have derived columns; use a link")
    if name in model.dependence.derived:
        raise InputError("it is derived already; import the estimator again to change its formula")
    if not names_in(formula):
        raise InputError("its formula names no column; correct it")
    if name in names_in(formula):
        raise InputError("it would be derived from itself; derive it from columns that are given")
    if any(test.name == name for tests in model.exclusions for test in tests):
        raise InputError("an exclusion names it; exclude values of its formula's columns instead")
    compared = (own for other in model.dependence.derived.values() for own in comparisons_in(other))
    if any(own.column.name == name for own in compared):
        raise InputError(
            f"another formula compares it, and its last digits could decide; {_AS_A_STEP}"
        )
    if sum(1 for _ in calls_of(formula)) > MAX_OPERATIONS:
        raise InputError(f"its formula has over {MAX_OPERATIONS} operations; simplify it")


def bound(model: Model, name: str, formula: Formula, data: Data | None) -> tuple[Model, Formula]:
    """The formula is then of features that are not derived themselves."""
    earlier = model.dependence.derived
    formula = rewritten(
        formula, lambda leaf: earlier.get(leaf.name, leaf) if isinstance(leaf, Column) else leaf
    )
    _require_derivable(model, name, formula)
    for leaf in dict.fromkeys(leaves_of(formula)):
        model = _with_source(model, leaf, data)
    return model, _bound_formula(model, formula)
