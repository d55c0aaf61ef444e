"""A table file as a frame whose columns have the types that an estimator was fitted with."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from xlcverify.formats.columns import Header
from xlcverify.formats.decimals import DecimalStyle
from xlcverify.formats.files import StrPath
from xlcverify.formats.row_files import TableOptions, category_cell
from xlcverify.formats.tables import open_table
from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import MISSING_WORDS, number_of
from xlcverify.model.text import quoted


def _number(cell: str, style: DecimalStyle) -> object:
    if cell.strip().lower() in ("true", "false"):
        return cell.strip().lower() == "true"
    value = number_of(style.plain(cell), Grid("float64"))
    return (
        math.nan
        if value is None
        else int(value)
        if value.denominator == 1 and abs(value) < 2**53
        else float(value)
    )


def _category(
    cell: str, feature: Categorical, known: Mapping[str, object], style: DecimalStyle
) -> object:
    label = feature.read(category_cell(feature, cell, style))
    if label is not None and label in known:
        return known[label]
    if label is None or label.strip().lower() in MISSING_WORDS - {
        "?"
    }:  # As pandas read it for the fit.
        return math.nan
    return (
        label if any(isinstance(value, str) for value in known.values()) else _number(cell, style)
    )


def read_frame(
    path: StrPath,
    names: Sequence[str] | None,
    categories: Mapping[int, Sequence[object]],
    numeric: set[int],
    options: TableOptions,
    target: str | None,
) -> Any:
    """The named columns, or else all but ``target``. Those in neither argument are numbers if they all can be."""
    import pandas as pd

    with (
        open_table(path, names or (), encoding=options.encoding, sheet=options.sheet) as table,
        located(table.name),
    ):
        header = Header(table.header, names or ())
        if names is None:
            skipped = None if target is None else header.require(target)
            places = [
                place
                for place, name in enumerate(table.header)
                if place != skipped and name.strip()
            ]
            names = [table.header[place].strip() for place in places]
        else:
            places = [header.require(name) for name in names]
        sample = (
            cells[p]
            for cells in table.sample
            for i, p in enumerate(places)
            if i in numeric and p < len(cells)
        )
        style = DecimalStyle(sample, table.delimiter, options.decimal)
        known = {
            i: {str(label_of(v)): v for v in found if label_of(v) is not None}
            for i, found in categories.items()
        }
        readers = {
            i: Categorical("", dict.fromkeys(found, Fraction(0)))
            for i, found in known.items()
            if found
        }
        columns: list[list[object]] = [[] for _ in places]
        for line, cells in table.records:
            if not any(map(str.strip, cells)):
                continue
            with located(f"line {line}"):
                table.require_width(cells)
            for index, (place, column) in enumerate(zip(places, columns, strict=True)):
                try:
                    cell = cells[place]
                    if index in readers:
                        column.append(_category(cell, readers[index], known[index], style))
                    else:
                        column.append(_number(cell, style) if index in numeric else cell)
                except InputError as error:
                    raise InputError(
                        f"line {line}, column {quoted(names[index])}: {error}"
                    ) from None
    for index in set(range(len(columns))) - numeric - readers.keys():
        with suppress(InputError):
            columns[index] = [_number(str(cell), style) for cell in columns[index]]
    return pd.concat(
        [pd.Series(column, name=name) for name, column in zip(names, columns, strict=True)], axis=1
    )
