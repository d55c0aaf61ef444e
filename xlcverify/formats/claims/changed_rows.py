"""Counterfactuals as whole rows: in a frame or a table's file, or in DiCE's objects and their JSON.

They are read as any rows are. Each is one claim about the row that it was made from.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from xlcverify.formats import files
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.in_turn import require_clear_turns
from xlcverify.formats.claims.sent.header import named_as_reasons
from xlcverify.formats.claims.skipped import tell_of_skipped
from xlcverify.formats.claims.stated import Stated, StatedCounterfactual
from xlcverify.formats.tables.columns import column_names
from xlcverify.formats.tables.frames import rows_of
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.model.categorical import spelling_key
from xlcverify.model.classifier import Model, Value
from xlcverify.model.rows import RawRow, read_row
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import plural, quoted, some

_ROW = "row"
_MOST_OUTCOMES_TRIED = 8  # DiCE puts its outcome last, and each try reads the table again.
_INDEX = re.compile(r"\s*|Unnamed: 0")  # What pandas calls an index that was saved.
_DICE_JSON = re.compile(r'\s*\{\s*"(?:test_data|cfs_list|cf_examples_list)"')


def _is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "shape")


def _labels_of(frame: Any) -> list[object]:
    return list(frame.columns if hasattr(frame, "dtypes") else frame.column_names)


def _index_labels(frame: Any) -> list[object]:
    return list(getattr(getattr(frame, "index", None), "names", ()))


def _is_from_dice(source: object) -> bool:
    if isinstance(source, Mapping):
        return "cfs_list" in source or "cf_examples_list" in source
    return hasattr(source, "cf_examples_list") or hasattr(source, "final_cfs_df")


def _start_of(path: files.StrPath) -> str:
    with files.open_binary(path) as stream, files.decoded(stream) as text, files.file_errors(path):
        return text.read(200)


def _has_most_columns(header: Sequence[object], model: Model) -> bool:
    keys = {spelling_key(str(name)) for name in header}
    found = keys.intersection(map(spelling_key, column_names(model)))
    return 2 * len(found) > len(model.features) - len(model.unused)


def _header_of(path: files.StrPath, model: Model, options: TableOptions) -> list[str] | None:
    """Of a table that has most of the model's columns, and values under them. Otherwise None."""
    names = column_names(model)
    try:
        with open_table(path, names, encoding=options.encoding, prose=model.has_text) as table:
            header, sample = table.header, table.sample
    except InputError:
        return None
    keys = set(map(spelling_key, names))
    lists_features = all(not keys.isdisjoint(map(spelling_key, cells)) for cells in sample)
    return header if _has_most_columns(header, model) and not lists_features else None


def has_changed_rows(source: Any, model: Model, options: TableOptions) -> bool:
    """A pipe can be read only once, so it is never looked into."""
    if isinstance(source, str | os.PathLike):
        with files.file_errors(source):
            if source == files.STDIN or not Path(source).is_file():
                return False
        start = _start_of(source)
        if start.lstrip().startswith(("{", "[")):
            return bool(_DICE_JSON.match(start))
        return _header_of(source, model, options) is not None
    if _is_frame(source):  # Any other with names is a table of reasons.
        labels = _labels_of(source)
        return _has_most_columns(labels, model) or not any(isinstance(x, str) for x in labels)
    items = source if isinstance(source, list | tuple) else [source]
    return any(_is_frame(item) or _is_from_dice(item) for item in items)


def require_not_from_dice(source: object) -> None:
    """For claims that came with options about reasons."""
    if any(map(_is_from_dice, source if isinstance(source, list | tuple) else [source])):
        raise InputError(
            "these are counterfactuals; leave out the options about reasons, such as label"
        )


def _require_no_reasons(other_columns: Sequence[str]) -> None:
    if reasons := named_as_reasons(other_columns):
        raise InputError(
            f"it has the model's columns, as counterfactuals do, and also {some(reasons)}. "
            "To check reasons that were sent, name their columns with --reason-columns "
            "(reason_columns in Python); to check counterfactuals, remove or rename those columns"
        )


class ChangedRows:
    """``rows`` are those that were explained. If they were ``selected``, other rows' claims are skipped."""

    def __init__(
        self, model: Model, rows: Sequence[RawRow], options: TableOptions, *, selected: bool
    ) -> None:
        self._model, self._rows, self._selected = model, rows, selected
        self._options = options
        self._claimed: set[int] = set()
        self._skipped_ids: list[str] = []
        self._skipped_queries: list[str] = []

    def _read(self, table: Any, id_column: str | None = None) -> list[RawRow]:
        if isinstance(table, str | os.PathLike):
            return list(read_rows(table, self._model, replace(self._options, id_column=id_column)))
        return list(rows_of(table, self._model, id_column))

    def _column(self, table: Any, name: str) -> list[str | None]:
        return [raw.id for raw in self._read(table, name)]

    def _classes_in(self, table: Any, name: str) -> list[str] | None:
        try:
            return [self._model.class_named(cell) for cell in self._column(table, name)]
        except InputError:
            return None

    def _claims(
        self, table: Any, place: str, rows: Sequence[int | None], others: Sequence[str]
    ) -> Iterator[Stated]:
        """Of the ``other`` columns, the outcome is the only one that has just classes."""
        read = {name: self._classes_in(table, name) for name in others[-_MOST_OUTCOMES_TRIED:]}
        outcomes = [name for name, classes in read.items() if classes]
        labels = read[outcomes[0]] if len(outcomes) == 1 else None
        skipped = [name for name in others if [name] != outcomes]
        notes = (f"skipped the other columns, {some(skipped)}",) if skipped else ()
        for raw, row in zip(self._read(table), rows, strict=True):
            if row is None:
                continue
            label = labels[raw.number - 1] if labels else None
            yield Stated(
                number=0,
                place=f"{place}, counterfactual {raw.number}",
                row=row,
                counterfactual=StatedCounterfactual(whole=raw, label=label),
                notes=notes,
            )

    @cached_property
    def _by_id(self) -> dict[str | None, list[int]]:
        found: dict[str | None, list[int]] = {}
        for raw in self._rows:
            found.setdefault(raw.id, []).append(raw.number)
        return found

    def _with_id(self, cell: str | None) -> int | None:
        found = self._by_id.get(cell, []) if cell else []
        if len(found) == 1:
            return found[0]
        if self._selected and not found:
            self._skipped_ids.append(cell or "")
            return None
        raise InputError(
            f"the id {quoted(cell or '')} is that of {plural(len(found), 'row')}; "
            "give the rows that were explained, each with its own id"
        )

    def _owners(self, table: Any, key: str | None, row: int | None) -> list[int | None]:
        """The row that each counterfactual was made from."""
        if key is not None:
            read = self._with_id if key == self._options.id_column else js.row_number
            with located(f"column {quoted(key)}"):
                return [read(cell) for cell in self._column(table, key)]
        if row is None and len(self._rows) > 1:
            raise InputError(
                "the counterfactuals do not say which row each is from; add a column 'row' that "
                "counts from 1, or the column of --id, or give one row"
            )
        return [row or self._rows[0].number] * len(self._read(table))

    def _require_same_owners(
        self, by_id: Sequence[int | None], by_number: Sequence[int | None], column: str
    ) -> None:
        for one, other in zip(by_id, by_number, strict=True):
            if one not in (None, other):
                raise InputError(
                    f"the column {quoted(self._options.id_column)} names row {one}, and "
                    f"{quoted(column)} names row {other}; correct one, or remove it"
                )

    def _names_rows(self, label: object) -> bool:
        keys = map(spelling_key, filter(None, (_ROW, self._options.id_column)))
        return isinstance(label, str) and spelling_key(label) in keys

    def _of_frame(self, frame: Any, place: str, row: int | None = None) -> Iterator[Stated]:
        """What names the rows may be pandas' index."""
        levels = filter(self._names_rows, _index_labels(frame))
        if keys := [key for key in levels if key not in frame.columns]:
            frame = frame.reset_index(keys)
        return self._of_table(frame, _labels_of(frame), place, row)

    def _is_in_turn(self, item: Any) -> bool:
        if not _is_frame(item):
            return False
        return not any(map(self._names_rows, [*_labels_of(item), *_index_labels(item)]))

    def _of_table(
        self, table: Any, header: Sequence[object], place: str, row: int | None = None
    ) -> Iterator[Stated]:
        known = set(map(spelling_key, column_names(self._model)))
        names = [name for name in header if isinstance(name, str) and not _INDEX.fullmatch(name)]
        others = {spelling_key(name): name for name in names if spelling_key(name) not in known}
        numbered = key = others.pop(_ROW, None)
        id_column = self._options.id_column
        if id_column is not None and spelling_key(id_column) in map(spelling_key, names):
            others.pop(spelling_key(id_column), None)
            key = id_column
        if isinstance(table, str | os.PathLike):
            self._read(table)  # Its errors name the file themselves.
        with located(place):
            if row is None:  # In a list, it could not be a table of reasons.
                _require_no_reasons(list(others.values()))
            rows = self._owners(table, key, row)
            if numbered is not None and numbered != key:
                self._require_same_owners(rows, self._owners(table, numbered, row), numbered)
        return self._claims(table, place, rows, list(others.values()))

    def _values(self, raw: RawRow) -> tuple[Value, ...] | None:
        """Those that matter, or None if the row cannot be read."""
        model = self._model
        try:
            pairs = zip(model.feature_names, read_row(model, raw).values, strict=True)
        except InputError:
            return None
        return tuple(value for name, value in pairs if name not in model.unused)

    @cached_property
    def _by_values(self) -> dict[tuple[Value, ...] | None, list[int]]:
        found: dict[tuple[Value, ...] | None, list[int]] = {}
        for raw in self._rows:
            found.setdefault(self._values(raw), []).append(raw.number)
        return found

    def _row_like(self, query: Any) -> int | None:
        """Among equal rows, the first that has no counterfactuals yet."""
        queries = self._read(query)
        if len(queries) != 1:
            raise InputError(f"it has {plural(len(queries), 'row')} as its query; give one")
        read_row(self._model, queries[0])  # This says why, if it cannot be read.
        if not (equal := self._by_values.get(self._values(queries[0]))):
            if self._selected:
                return None
            raise InputError("none of the rows is its query; give the rows that DiCE was given")
        row = next((number for number in equal if number not in self._claimed), equal[0])
        self._claimed.add(row)
        return row

    def _of_query(self, place: str, query: Any, found: Any, outcome: str) -> Iterator[Stated]:
        """Where DiCE found nothing, the row has no claim."""
        with located(place):
            row = self._row_like(query)
            if found is not None and len(found):
                if row is None:
                    self._skipped_queries += [place] * len(found)
                yield from self._claims(found, place, [row] * len(found), [outcome])

    def _of_dice_json(self, place: str, document: Mapping[str, Any]) -> Iterator[Stated]:
        with located(place):
            if "cfs_list" not in document:
                raise InputError("this is version 1 of DiCE's JSON; save it with a later DiCE")
            header = js.sequence(document.get("feature_names_including_target"))
            outcome = js.text(js.mapping(document.get("data_interface")).get("outcome_name"))
            queries, found = (js.sequence(document.get(key)) for key in ("test_data", "cfs_list"))
            if len(queries) != len(found):
                raise InputError("'test_data' and 'cfs_list' differ in length; save it again")
            named = partial(_named_rows, [js.text(name) for name in header])
            lists = zip(queries, found, strict=True)
            pairs = [(named(query), named(rows or [])) for query, rows in lists]
        for number, (query, rows) in enumerate(pairs, 1):
            yield from self._of_query(f"{place}, query {number}", query, rows, outcome)

    def _of_dice(self, place: str, source: Any) -> Iterator[Stated]:
        """The sparse rows are those that DiCE shows and saves, where it has made any."""
        if isinstance(source, Mapping):
            yield from self._of_dice_json(place, source)
            return
        for number, examples in enumerate(getattr(source, "cf_examples_list", [source]), 1):
            sparse = getattr(examples, "final_cfs_df_sparse", None)
            yield from self._of_query(
                f"{place}, query {number}",
                examples.test_instance_df,
                examples.final_cfs_df if sparse is None else sparse,
                examples.data_interface.outcome_name,
            )

    def _of_file(self, path: files.StrPath) -> Iterator[Stated]:
        name = files.display_name(path)
        if not _DICE_JSON.match(_start_of(path)):
            return self._of_table(path, _header_of(path, self._model, self._options) or (), name)
        text = files.read_text(path)
        with located(name):
            return self._of_dice_json(name, js.mapping(js.loads(text)))

    def _of_list(self, items: Sequence[Any]) -> Iterator[Stated]:
        """Frames are those of the rows in turn, with None where a row has none."""
        if any(map(self._is_in_turn, items)):
            require_clear_turns(len(items), self._rows)
        for number, item in enumerate(items, 1):
            place = f"item {number}"
            if _is_from_dice(item):
                yield from self._of_dice(place, item)
            elif _is_frame(item):
                yield from self._of_frame(item, place, number)
            elif item is not None:
                raise InputError(f"{place} is not a frame, as the others are; verify it apart")

    def read(self, source: Any) -> list[Stated]:
        if isinstance(source, str | os.PathLike):
            claims = self._of_file(source)
        elif isinstance(source, list | tuple):
            claims = self._of_list(source)
        elif _is_frame(source):
            claims = self._of_frame(source, "the frame")
        else:
            claims = self._of_dice("DiCE", source)
        if numbered := [replace(claim, number=n) for n, claim in enumerate(claims, 1)]:
            tell_of_skipped("counterfactual", "id", self._skipped_ids)
            tell_of_skipped("counterfactual", "query", self._skipped_queries)
            return numbered
        raise InputError("there are no counterfactuals of these rows; give at least one")


def _named_rows(header: Sequence[str], rows: object) -> list[dict[str, object]]:
    listed = [js.sequence(row) for row in js.sequence(rows)]
    if any(len(row) != len(header) for row in listed):
        raise InputError(f"a row does not have {plural(len(header), 'cell')}; save it again")
    return [dict(zip(header, row, strict=True)) for row in listed]
