"""A model's rows from Python objects, or from a file that Python names."""

import numbers
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xlcverify.claims.distribution import UNIFORM, Distribution, marginals
from xlcverify.formats.tables.columns import Binding, column_names
from xlcverify.formats.tables.containers import GivenRow, given_rows
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.formats.tables.row_forms import (
    require_fit_integers,
    require_plain_form,
    require_unrounded_integers,
)
from xlcverify.formats.tables.sparse_rows import filled_cells
from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.classifier import Model
from xlcverify.model.estimator_categories import null_of
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError, located


def _positional_names(model: Model, width: int) -> list[str]:
    """Unnamed cells are one per feature, or, with one-hot groups, one per column in feature order."""
    spread = list(model.columns or ()) or [
        name
        for f in model.features
        for name in (f.columns.values() if isinstance(f, Categorical) and f.columns else [f.name])
    ]
    if width not in (len(model.features), len(spread)):
        raise InputError(
            f"it has {width} values and the model has {len(model.features)} features; give one for each"
        )
    return spread if width == len(spread) else list(model.feature_names)


def _header(model: Model, row: GivenRow) -> list[str]:
    """Labels that are not text, and that the model does not know, name nothing.

    scikit-learn ignores such labels, so the columns of an imported model's frame go by position.
    Elsewhere only pandas' default labels do.
    """
    if row.names is None:
        return _positional_names(model, len(row.cells))
    names = [str(label) for label in row.names]
    if model.has_estimator and row.typed:
        are_unnamed = not any(isinstance(label, str) for label in row.names)
    else:
        are_unnamed = all(
            isinstance(label, numbers.Integral) and label == place
            for place, label in enumerate(row.names)
        )
    if are_unnamed and set(column_names(model)).isdisjoint(names):
        return _positional_names(model, len(names))
    return names


def _cells(model: Model, binding: Binding, row: GivenRow) -> list[object]:
    require_plain_form(model, binding, row.form)
    if model.reading.types:
        require_fit_integers(model, binding, row)
    if model.reading.by_code is not None:
        require_unrounded_integers(model, binding, row)
    return filled_cells(model, binding, row.cells) if row.is_sparse else binding.cells(row.cells)


def rows_of(data: Any, model: Model, id_column: str | None = None) -> Iterator[RawRow]:
    if isinstance(data, str | os.PathLike):
        yield from read_rows(data, model, TableOptions(id_column))
    else:
        yield from bound_rows(given_rows(data), model, id_column, alike=hasattr(data, "shape"))


def bound_rows(
    rows: Iterable[GivenRow], model: Model, id_column: str | None, *, alike: bool
) -> Iterator[RawRow]:
    """If the rows are ``alike``, columns that do not fit the model are an error for them all."""
    binding: Binding | None = None
    bound_to: object = ()
    for number, row in enumerate(rows, 1):
        place, row_id = f"row {number}", None
        try:
            if binding is None or bound_to != (row.names, len(row.cells)):
                binding = Binding(model, _header(model, row), id_column)
                bound_to = row.names, len(row.cells)
            if binding.id_place is not None and not null_of(row.cells[binding.id_place]):
                row_id = label_of(row.cells[binding.id_place])
            yield RawRow(
                number,
                _cells(model, binding, row),
                place,
                row_id,
                typed=row.typed,
                derived_in_table=binding.derived_in_table,
                other_columns=binding.other_columns,
            )
        except InputError as error:
            if binding is None and alike:
                raise
            others = binding.other_columns if binding else tuple(map(str, row.names or ()))
            yield RawRow(number, (), place, row_id, error=str(error), other_columns=others)


def distribution_of(
    data: Any, model: Model, options: TableOptions | None = None, role: str = "distribution"
) -> Distribution:
    """The marginals of a table or a file; uniform for None."""
    if data is None:
        return UNIFORM
    if model.has_text:
        raise InputError(
            f"a model with text takes no {role} table, since each row has its own terms for "
            "features, and their counts are uniform; leave it out"
        )
    with located(f"the {role} table"):
        if isinstance(data, str | os.PathLike):
            return marginals(
                model, read_rows(data, model, options or TableOptions()), Path(data).name
            )
        return marginals(model, rows_of(data, model), "the given rows")
