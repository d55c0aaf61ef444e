"""Attributions and feature sets from any explainer: files, arrays, frames, SHAP, LIME and our own results."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from xlcverify.formats import files, json_lines, strict_json
from xlcverify.formats.tables.containers import named_rows
from xlcverify.formats.tables.decimals import DecimalStyle
from xlcverify.formats.tables.lime_objects import is_lime_explanation, is_of_text, lime_weights
from xlcverify.formats.tables.opening import table_in
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


@dataclass(frozen=True)
class Entry:
    """One row's ``values``, named unless they came from a bare array; or a set, with no values.

    One ``of_text`` names just its row's terms, and any other term has the value 0.
    """

    place: str
    names: Sequence[str] | None
    values: Sequence[float] | None
    row: int | None = None
    exact: bool = True
    of_text: bool = False


def _value(cell: Any, name: object) -> float:
    try:
        value = float(cell)
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(
            f"{quoted(name)} is {quoted(cell)}, not a finite number; "
            "write 0 for no attribution, or remove a column that is no feature"
        )
    return value


def _numeric(
    place: str,
    names: Sequence[Any] | None,
    cells: Sequence[Any],
    row: int | None = None,
    exact: bool = True,
) -> Entry:
    with located(place):
        values = [
            _value(cell, name) for cell, name in zip(cells, names or range(len(cells)), strict=True)
        ]
    return Entry(
        place, None if names is None else [str(name) for name in names], values, row, exact
    )


def _from_record(place: str, record: Mapping[str, Any], key: str) -> Entry:
    with located(place):
        if "error" in record and "row" in record:
            raise InputError(
                f"this row has no attribution ({quoted(record['error'])}); leave it out of both"
            )
        row = strict_json.row_number(record["row"]) if "row" in record else None
        if key not in record:
            sets = (
                [record["explanation"]] if "explanation" in record else record.get("explanations")
            )
            if sets is None:
                raise InputError(
                    f"the record has no {key!r}, 'explanation' or 'explanations'; add one"
                )
            if len(strict_json.sequence(sets)) != 1:
                raise InputError(f"the record has {len(sets)} explanations; give one for each row")
            return Entry(
                place, [strict_json.text(name) for name in strict_json.sequence(sets[0])], None, row
            )
        if record[key] is None:
            raise InputError(
                "this row has no attribution; leave it out of both, or allow it more time"
            )
        values = strict_json.mapping(record[key])
    exact = record.get("exact") is not False
    entry = _numeric(place, list(values), list(values.values()), row, exact)
    return replace(entry, of_text="text_domain" in record)


def _from_file(
    path: files.StrPath, key: str, wanted: Collection[str], options: TableOptions
) -> Iterator[Entry]:
    with files.open_binary(path) as stream:
        is_json = stream.peek(64).translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] in (
            b"{",
            b"[",
        )
        if is_json:
            with files.decoded(stream, options.encoding) as text:
                yield from (
                    _from_record(place, record, key)
                    for place, record in json_lines.records(text, path)
                )
            return
        with ExitStack() as stack:
            table = table_in(stream, path, wanted, options.encoding, options.sheet, stack)
            style = DecimalStyle(
                (c for cells in table.sample for c in cells), table.delimiter, options.decimal
            )
            # A column without a name is a frame's index.
            columns = {
                place: name.strip()
                for place, name in enumerate(table.header)
                if name.strip() not in ("", options.id_column)
            }
            numbered = next(
                (p for p, name in columns.items() if name == "row" and name not in wanted), None
            )
            columns.pop(-1 if numbered is None else numbered, None)
            for line, cells in table.records:
                if any(map(str.strip, cells)):
                    with located(place := f"{table.name}, line {line}"):
                        table.require_width(cells)
                        row = (
                            None
                            if numbered is None
                            else strict_json.row_number(style.plain(cells[numbered]))
                        )
                        plain = [style.plain(cells[column]) for column in columns]
                    yield _numeric(place, list(columns.values()), plain, row)


def _from_shap(source: Any, label: str) -> Iterator[Entry]:
    values, names = source.values, source.feature_names
    if values.ndim == 3 and values.shape[2] > 2:
        raise InputError(
            f"{label}: there are values for {values.shape[2]} classes; pick one, as in values[..., 0]"
        )
    if names is not None and list(names) == [f"Feature {i}" for i in range(len(names))]:
        names = None  # SHAP's stand-ins for an array's columns.
    rows = values[..., -1] if values.ndim == 3 else values.reshape(-1, values.shape[-1])
    for number, cells in enumerate(rows.tolist(), 1):
        yield _numeric(f"{label}, row {number}", None if names is None else list(names), cells)


def _from_object(place: str, item: Any, key: str) -> Entry:
    if is_lime_explanation(item):
        with located(place):
            names, weights = lime_weights(item)
        return replace(_numeric(place, names, weights), of_text=is_of_text(item))
    if hasattr(item, "verdict"):
        item = item.to_dict()
    if isinstance(item, Mapping) and any(
        isinstance(value, Mapping | list) for value in item.values()
    ):
        return _from_record(place, item, key)
    if isinstance(item, Mapping) and isinstance(item.get("error"), str):
        return _from_record(place, item, key)
    if isinstance(item, set | frozenset | list | tuple) and all(
        isinstance(name, str) for name in item
    ):
        return Entry(place, sorted(item), None)
    return _numeric(place, *next(named_rows([item])))


def read_attributions(
    source: Any,
    label: str,
    *,
    weighted: bool = False,
    wanted: Collection[str] = (),
    options: TableOptions | None = None,
) -> list[Entry]:
    """``wanted`` are the names that a table's header should have, if they are known."""
    key = "wffa" if weighted else "ffa"
    entries: Iterable[Entry]
    if isinstance(source, str | os.PathLike):
        entries, label = (
            _from_file(source, key, wanted, options or TableOptions()),
            files.display_name(source),
        )
    elif hasattr(source, "base_values"):
        entries = _from_shap(source, label)
    elif (
        hasattr(source, "verdict")
        or is_lime_explanation(source)
        or isinstance(source, set | frozenset)
        or (isinstance(source, Mapping) and "verdict" in source)
    ):
        entries = [_from_object(label, source, key)]
    elif isinstance(source, Sequence) and not any(
        isinstance(item, int | float) for item in source[:1]
    ):
        entries = (_from_object(f"{label}, row {n}", item, key) for n, item in enumerate(source, 1))
    else:
        entries = (
            _numeric(
                f"{label}, row {n}",
                None if names is None or list(names) == list(range(len(cells))) else names,
                cells,
            )
            for n, (names, cells) in enumerate(named_rows(source), 1)
        )
    if not (found := list(entries)):
        raise InputError(f"{label}: there are no rows; give at least one")
    return found
