"""What the cells that a sparse row leaves out mean: 0 to most estimators, and missing to XGBoost."""

import math
from collections.abc import Collection, Sequence

from xlcverify.formats.tables.columns import Binding
from xlcverify.formats.tables.containers import UNSTORED
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.coded_columns import NEARLY_ZERO
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_DENSE_MEND = "give dense rows, with NaN where the estimator sees a missing value"


def filled_cells(model: Model, binding: Binding, cells: Sequence[object]) -> list[object]:
    """The model's cells of a sparse row."""
    rule = model.reading.sparse
    if rule == "refused":
        raise InputError(
            f"the estimator does not read a sparse row as it reads any dense one; {_DENSE_MEND}"
        )
    if rule == "zero" and model.reading.by_code is not None:
        _require_no_nearly_zero(cells)
    elif model.has_estimator and not model.is_additive:
        _require_trees_to_know(model, binding, cells)
    filler = math.nan if rule in ("missing", "required") else 0
    filled = [filler if cell is UNSTORED else cell for cell in cells]
    for place in binding.one_hot_places:
        if cells[place] is UNSTORED:
            filled[place] = 0
    return binding.cells(filled, is_sparse=True)


def _require_no_nearly_zero(cells: Sequence[object]) -> None:
    """LightGBM has a threshold at this number, which is 0 to it only in a dense row."""
    if any(cell == -NEARLY_ZERO for cell in cells):
        raise InputError(
            f"the sparse row stores {-NEARLY_ZERO}, which LightGBM reads as 0 only in a dense row; "
            "give dense rows, to the estimator too"
        )


def _require_no_stored_zero(cells: Sequence[object], places: Collection[int]) -> None:
    if any(cells[place] == 0 for place in places):
        raise InputError(
            "the sparse row stores a 0, which XGBoost tells from an absent cell; "
            "call eliminate_zeros() on the matrix, for the estimator too"
        )


def zero_is_missing(feature: Feature) -> bool:
    return isinstance(feature, Numeric) and 0 in feature.special


def _require_trees_to_know(model: Model, binding: Binding, cells: Sequence[object]) -> None:
    """Model file 2 has no rule, but if it was imported from sparse rows, 0 is its code for missing."""
    if model.reading.sparse == "required":
        _require_no_stored_zero(cells, binding.one_hot_places)
    for feature, source in zip(model.features, binding.sources, strict=True):
        if not isinstance(source, int) or feature.name in model.unused:
            continue
        if zero_is_missing(feature):
            _require_no_stored_zero(cells, [source])
        elif cells[source] is UNSTORED and model.reading.sparse is None:
            raise InputError(
                f"the sparse row leaves out {quoted(feature.name)}, and the model file does not say "
                f"whether that means 0 or missing; import the estimator again, or {_DENSE_MEND}"
            )
