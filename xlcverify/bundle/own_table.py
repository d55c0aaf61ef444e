"""An auditor's own rows, read as ``certify`` reads them, in the form that the checker compares."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from xlcverify.checker.findings import UNCONFIRMED, Finding
from xlcverify.checker.own_rows import OwnRow
from xlcverify.formats.files import STDIN, file_errors
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.tables.columns import Header, column_names
from xlcverify.formats.tables.documents import with_documents_named
from xlcverify.formats.tables.frames import rows_of
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.support.errors import InputError

_RESPELLING = ("decimal", "missing_text")  # The options that can make a cell another value.


@contextmanager
def rereadable(rows: Any) -> Iterator[Any]:
    """Finding the column of ids takes several passes, which a pipe or an iterator does not allow."""
    if isinstance(rows, Iterator):
        yield list(rows)
    elif not isinstance(rows, str | os.PathLike) or Path(rows).is_file():
        yield rows
    else:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "standard input" if rows == STDIN else Path(rows).name)
            with file_errors(rows), copy.open("wb") as target:
                if rows == STDIN:
                    shutil.copyfileobj(sys.stdin.buffer, target)
                else:
                    with Path(rows).open("rb") as source:
                        shutil.copyfileobj(source, target)
            yield copy


@dataclass(frozen=True)
class _Table:
    """A path, or anything else that ``certify`` takes as rows."""

    source: Any
    model: Model
    options: TableOptions

    def rows(self, id_column: str | None) -> Iterator[RawRow]:
        if isinstance(self.source, str | os.PathLike):
            return read_rows(self.source, self.model, replace(self.options, id_column=id_column))
        return rows_of(self.source, self.model, id_column)

    def column_names(self) -> list[str]:
        if not isinstance(self.source, str | os.PathLike):
            return [str(label) for label in _labels_of(self.source)]
        if format_suffix(self.source) == ".inst":
            return []
        wanted = column_names(self.model)
        encoding, sheet = self.options.encoding, self.options.sheet
        with open_table(self.source, wanted, encoding=encoding, sheet=sheet) as table:
            return table.header

    def has_ids(self, column: str, ids: Mapping[int, str]) -> bool:
        last = max(ids)
        for raw in self.rows(column):
            if raw.number in ids and raw.id != ids[raw.number]:
                return False
            if raw.number >= last:
                break
        return True


def _labels_of(data: Any) -> Sequence[object]:
    """The column labels of a frame, of one named row, or of the first of a sequence of rows."""
    if hasattr(data, "columns"):
        return list(data.columns)
    if hasattr(data, "keys"):
        return list(data.keys())
    if hasattr(data, "_fields"):
        return list(data._fields)
    return _labels_of(data[0]) if isinstance(data, list | tuple) and data else []


def _stored_ids(bundle: Path) -> dict[int, str]:
    """Only a hint for finding their column. The checker itself compares them."""
    with (bundle / "rows.jsonl").open("rb") as stream:
        return {row["row"]: row["id"] for row in map(json.loads, stream) if "id" in row}


def _id_column(table: _Table, bundle: Path) -> str | None:
    """The named column, if the table has it. With none named, one that has the bundle's ids."""
    named = table.options.id_column
    if named is not None:
        return None if Header(table.column_names(), ()).find(named) is None else named
    if not (ids := _stored_ids(bundle)):
        return None
    names = table.column_names()
    features = set(column_names(table.model))
    candidates = [name for name in names if names.count(name) == 1]
    candidates.sort(key=lambda name: name in features)
    return next((name for name in candidates if table.has_ids(name, ids)), None)


def _own_row(model: Model, raw: RawRow, id_column: str | None) -> OwnRow:
    has_id = id_column is not None and (raw.id is not None or raw.error is None)
    ids = {str(id_column): raw.id} if has_id else {}
    try:
        return OwnRow(raw.number, ids, read_row(model, raw).cells())
    except InputError as error:
        return OwnRow(raw.number, ids, problem=str(error))


def _doubted(rows: Iterable[OwnRow], plain: _Table, keys: Sequence[str]) -> Iterator[OwnRow]:
    """A bundle's word may settle a cell that is unclear, but not overrule one that is clear.

    ``plain`` is the table without the options ``keys``, which only the bundle states.
    """
    flags = " and ".join(f"--{key.replace('_', '-')}" for key in keys)
    problem = f"it reads otherwise without the bundle's {flags}; give that yourself if it is right"
    plain_rows = (_own_row(plain.model, raw, None) for raw in plain.rows(None))
    for row, without in zip(rows, plain_rows, strict=True):
        is_overruled = without.problem is None and without.cells != row.cells
        yield OwnRow(row.number, row.ids, problem=problem) if is_overruled else row


def own_rows(
    source: Any,
    load_model: Callable[[], Model],
    bundle: Path,
    reading: Mapping[str, Any],
    vouched: Collection[str],
) -> Iterator[OwnRow]:
    """``reading`` has the fields of ``TableOptions``. The auditor gave the ``vouched``, and the bundle the rest."""
    names = [field.name for field in fields(TableOptions) if field.name in reading]
    options = TableOptions(**{name: reading[name] for name in names})
    doubtful = [key for key in _RESPELLING if key in reading and key not in vouched]
    model = load_model()
    if not isinstance(source, str):
        source = with_documents_named(source, model)
    with rereadable(source) as rows:
        table = _Table(rows, model, options)
        try:
            id_column = _id_column(table, bundle)
            found: Iterable[OwnRow] = (
                _own_row(model, raw, id_column) for raw in table.rows(id_column)
            )
            if doubtful:
                plain = TableOptions(
                    **{name: reading[name] for name in names if name not in doubtful}
                )
                found = _doubted(found, _Table(rows, model, plain), doubtful)
            yield from found
        except InputError as error:
            raise Finding(UNCONFIRMED, str(error)) from None
