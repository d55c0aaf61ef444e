"""The tables that a run reads, as its settings say."""

import os
from collections.abc import Iterator
from typing import Any, TypeVar

from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.formats.files import display_name
from xlcverify.formats.footprint import paths_among
from xlcverify.formats.tables.batches import RowBatch, batches_of_rows, batches_of_table
from xlcverify.formats.tables.columns import column_names
from xlcverify.formats.tables.frames import distribution_of, rows_of
from xlcverify.formats.tables.lengths import estimated_rows
from xlcverify.formats.tables.row_files import (
    TableOptions,
    bound_table,
    is_instance_file,
    read_rows,
)
from xlcverify.formats.tables.selection import Selection
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError
from xlcverify.tasks.settings import Settings

_T = TypeVar("_T")


def _table_options(settings: Settings) -> TableOptions:
    return TableOptions(
        settings.id_column,
        settings.decimal,
        settings.encoding,
        settings.sheet,
        settings.missing_text,
    )


def _at_least_one(items: Iterator[_T], rows: Any) -> Iterator[_T]:
    item = None
    for item in items:
        yield item
    if item is None and isinstance(rows, str | os.PathLike):
        raise InputError(
            f"{display_name(rows)}: there are no rows under the header; add at least one"
        )
    if item is None:
        raise InputError("there are no rows; give at least one")


def selected_rows(rows: Any, model: Model, settings: Settings) -> Iterator[RawRow]:
    """At least one, from a file's path or from a Python object."""
    if isinstance(rows, str | os.PathLike):
        raws = read_rows(rows, model, _table_options(settings))
    else:
        raws = rows_of(rows, model, settings.id_column)
    if settings.selection is not None:
        raws = Selection(settings.selection).apply(raws)
    yield from _at_least_one(raws, rows)


def selected_batches(rows: Any, model: Model, settings: Settings, size: int) -> Iterator[RowBatch]:
    """The same rows, up to ``size`` at a time."""
    is_table_file = isinstance(rows, str | os.PathLike) and not is_instance_file(rows)
    if is_table_file and settings.selection is None:
        with bound_table(rows, model, _table_options(settings)) as table:
            yield from _at_least_one(batches_of_table(table, size), rows)
    else:
        yield from batches_of_rows(selected_rows(rows, model, settings), len(model.features), size)


def expected_rows(rows: Any, model: Model, settings: Settings) -> int | None:
    """About how many ``selected_rows`` will give, if that is cheap to tell."""
    total = estimated_rows(rows, column_names(model), settings.encoding)
    if total is None or settings.selection is None:
        return total
    return Selection(settings.selection).count_among(total)


def marginals_of(
    table: Any, model: Model, settings: Settings, role: str = "distribution"
) -> Distribution:
    """A file is read like the rows' own, but has no ids, and its own sheets."""
    if table is None:
        return UNIFORM
    options = TableOptions(
        decimal=settings.decimal, encoding=settings.encoding, missing_text=settings.missing_text
    )
    return distribution_of(table, model, options, role)


def require_file_for_options(settings: Settings, *tables: object) -> None:
    """A frame's cells are already read, and an option that does nothing would mislead."""
    for name in ("decimal", "encoding", "sheet", "missing_text"):
        if getattr(settings, name) is not None and not paths_among(*tables):
            raise InputError(
                f"{name} says how a table's file is read; give a path, or leave it out"
            )
