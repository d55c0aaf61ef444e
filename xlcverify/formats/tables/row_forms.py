"""Refusing a row that is held in a form which the estimator reads as other values than it shows."""

from xlcverify.formats.tables.columns import Binding
from xlcverify.formats.tables.containers import Form, GivenRow
from xlcverify.model.classifier import Model
from xlcverify.model.coded_columns import holds_codes, require_unrounded_integer
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def require_plain_form(model: Model, binding: Binding, form: Form) -> None:
    if not model.has_estimator:
        return
    if form.is_masked:
        raise InputError(
            "it has a masked cell, and the estimator ignores masks; "
            "call filled(np.nan) on the array, for the estimator too"
        )
    by_code = model.reading.by_code
    if by_code is not None:
        _require_no_codes(model, binding, form, by_code)
    elif form.sparse_columns and model.reading.sparse not in (None, "zero"):
        raise InputError(
            "the frame has sparse columns, whose zeros the steps may hand to XGBoost as missing; "
            "make them dense, for the estimator too, or give a sparse matrix"
        )


def require_fit_integers(model: Model, binding: Binding, row: GivenRow) -> None:
    """A cell does not show how wide its integer is, so this goes by its column."""
    kinds = row.form.type_names
    for name, source in zip(model.feature_names, binding.sources, strict=True):
        if kinds and name in model.reading.types and isinstance(source, int):
            kind = kinds[source % len(kinds)].removesuffix("[pyarrow]")
            with located(f"column {quoted(name)}"):
                model.reading.require_fit_type(name, kind, row.cells[source])


def require_unrounded_integers(model: Model, binding: Binding, row: GivenRow) -> None:
    if not row.form.is_array:
        return
    for feature, source in zip(model.features, binding.sources, strict=True):
        if isinstance(source, int):
            with located(f"column {quoted(feature.name)}"):
                require_unrounded_integer(feature, row.cells[source])


def _require_no_codes(model: Model, binding: Binding, form: Form, by_code: tuple[str, ...]) -> None:
    """XGBoost and LightGBM read a column of declared categories as its codes, and an array's numbers as codes."""
    if form.is_array and by_code:
        raise InputError(
            f"in an array the estimator takes the numbers of {quoted(by_code[0])} for codes, and not for its "
            "categories; give a frame with the column's own type"
        )
    if not form.declared_columns:
        return
    for feature, source in zip(model.features, binding.sources, strict=True):
        is_numbers = isinstance(feature, Numeric) or holds_codes(model, feature)
        if is_numbers and isinstance(source, int) and source in form.declared_columns:
            raise InputError(
                f"the frame declares {quoted(feature.name)} to be categories, so the estimator would take their "
                "codes for the numbers that it was fitted on; give the column as numbers"
            )
