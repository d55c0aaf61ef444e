"""A table file as a frame whose columns have the types that an estimator was fitted with."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.category_cells import NA_WORDS, require_computed, spelt_category
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.containers import plain_cell
from xlcverify.formats.tables.decimals import DecimalStyle
from xlcverify.formats.tables.opening import Table, open_table
from xlcverify.formats.tables.parquet import Stored
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.importers.fidelity import asking
from xlcverify.importers.scikit_learn.pipeline import Pipeline
from xlcverify.importers.terms import categorical
from xlcverify.importers.trees.classifier import TreeClassifier
from xlcverify.model.estimator_categories import null_of, read_category
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, number_of
from xlcverify.support.errors import ImportNotice, InputError, located
from xlcverify.support.text import quoted

if TYPE_CHECKING:
    from xlcverify.importers.graphs.stored import StoredModel

Estimator: TypeAlias = "Pipeline | TreeClassifier | StoredModel"


def _number(style: DecimalStyle, cell: str) -> object:
    if isinstance(cell, Stored):
        return math.nan if cell.value is None else cell.value
    require_computed(cell)
    if cell.strip().lower() in ("true", "false"):
        return cell.strip().lower() == "true"
    value = number_of(style.plain(cell), Grid("float64"))
    if value is None:
        return math.nan
    return int(value) if value.denominator == 1 and abs(value) < 2**53 else float(value)


class _Categories:
    """Turns a cell into the very value that the estimator was fitted with."""

    def __init__(self, fitted: Sequence[object], style: DecimalStyle, *, typed: bool) -> None:
        values = [value for value in fitted if not null_of(plain_cell(value))]
        self.null = None if any(value is None for value in fitted) else math.nan
        self._feature = categorical("", values, [ZERO] * len(values), None, ZERO)
        self._values = dict(zip(self._feature.weights, values, strict=True))
        self._style, self._typed = style, typed

    def __call__(self, cell: str) -> object:
        if self._typed and not isinstance(cell, Stored):
            return cell
        if isinstance(cell, Stored) and null_of(cell.value):
            return self.null
        text = spelt_category(self._feature, cell, self._style)
        label = read_category(self._feature, text, (), typed=False)
        if label in self._values:
            return self._values[label]
        if label is None or label.strip().lower() in NA_WORDS:  # As pandas read it for the fit.
            return self.null
        return self._unseen(cell)

    def _unseen(self, cell: str) -> object:
        import pandas as pd

        families = self._feature.families
        if isinstance(cell, Stored):
            return cell.value
        if "text" in families:
            return str(cell)
        if "number" in families:
            return _number(self._style, cell)
        with suppress(ValueError):
            if "datetime" in families or "date" in families:
                moment = pd.to_datetime(cell.strip(), format="ISO8601")
                return moment if "datetime" in families else moment.date()
        raise InputError(
            f"{quoted(cell)} is not like the estimator's categories, such as "
            f"{quoted(next(iter(self._values)))}; write it as they are"
        )


def _fitted_categories(estimator: Estimator) -> dict[int, list[object]]:
    found: defaultdict[int, dict[object, None]] = defaultdict(dict)
    for output in {id(output): output for output in estimator.outputs}.values():
        found[output.source] |= dict.fromkeys(output.categories)
    return {
        source: list(values)
        for source, values in found.items()
        if not all(null_of(plain_cell(value)) for value in values)
    }


def _numeric_columns(estimator: Estimator) -> set[int]:
    sources = {output.source for output in estimator.outputs if output.form != "coded"}
    sources -= {output.source for output in estimator.outputs if output.is_partial}
    return sources - _fitted_categories(estimator).keys()


def _places(table: Table, estimator: Estimator, target: str | None) -> dict[str, int]:
    """The estimator's columns by name; if it knows no names, all but the target's."""
    header = Header(table.header, estimator.names or ())
    if estimator.names is not None:
        return {name: header.require(name) for name in estimator.names}
    skipped = None if target is None else header.require(target)
    names = [name for place, name in enumerate(table.header) if place != skipped and name.strip()]
    if estimator.width not in (None, len(names)):
        raise InputError(
            f"the estimator takes {estimator.width} unnamed columns and the table has {len(names)}; "
            "give just those, in order, or name the label's column with --target"
        )
    return {name.strip(): header.require(name) for name in names}


def _cells(
    table: Table, places: dict[str, int], options: TableOptions
) -> tuple[list[int], list[list[str]]]:
    """The line of each row that is not empty, and the columns."""
    lines, columns = [], list[list[str]]([] for _ in places)
    missing_texts = options.missing_texts
    empty = Stored(None) if table.typed else ""
    for line, cells in table.records:
        if table.typed or any(map(str.strip, cells)):
            with located(f"line {line}"):
                table.require_width(cells)
            lines.append(line)
            for column, place in zip(columns, places.values(), strict=True):
                column.append(empty if cells[place].strip() in missing_texts else cells[place])
    return lines, columns


def _converted(
    name: str, cells: list[str], lines: list[int], convert: Callable[[str], object]
) -> list[object]:
    values = []
    for line, cell in zip(lines, cells, strict=True):
        try:
            values.append(convert(cell))
        except InputError as error:
            raise InputError(f"line {line}, column {quoted(name)}: {error}") from None
    return values


def _frame(table: Table, estimator: Estimator, options: TableOptions, target: str | None) -> Any:
    import pandas as pd

    if not isinstance(estimator, Pipeline):
        estimator.adopt(table.header)
    places = _places(table, estimator, target)
    categories, numeric = _fitted_categories(estimator), _numeric_columns(estimator)
    numeric_places = [place for index, place in enumerate(places.values()) if index in numeric]
    sample = (cells[p] for cells in table.sample for p in numeric_places if p < len(cells))
    style = DecimalStyle(sample, table.delimiter, options.decimal)
    lines, columns = _cells(table, places, options)
    series = {}
    for index, (name, cells) in enumerate(zip(places, columns, strict=True)):
        values: Sequence[object] = cells
        dtype = None
        if index in categories:
            convert = _Categories(categories[index], style, typed=table.typed)
            values = _converted(name, cells, lines, convert)
            dtype = object if convert.null is None else None
        elif index in numeric:
            values = _converted(name, cells, lines, partial(_number, style))
        else:
            values = [
                math.nan if cell.strip().lower() in ("", *NA_WORDS) else cell for cell in cells
            ]
            with suppress(InputError):  # Nothing is known of it, so it is numbers if it can be.
                values = _converted(name, cells, lines, partial(_number, style))
        series[name] = pd.Series(values, dtype=dtype)
    return pd.DataFrame(series)


def _read_frame(
    path: StrPath, estimator: Estimator, options: TableOptions, target: str | None
) -> Any:
    wanted = estimator.names or ()
    with (
        open_table(path, wanted, encoding=options.encoding, sheet=options.sheet) as table,
        located(table.name),
    ):
        return _frame(table, estimator, options, target)


def read_data(
    path: StrPath,
    estimator: Estimator,
    options: TableOptions,
    target: str | None,
    inputs: str | None,
) -> Any:
    """``inputs`` is the float type that the estimator is given, if the user says."""
    frame = _read_frame(path, estimator, options, target)
    if isinstance(estimator, Pipeline) and estimator.awaits_data:
        # Following its steps shows which columns have categories, and of what types.
        with warnings.catch_warnings(action="ignore", category=ImportNotice):
            estimator.sample_of(frame)
        frame = _read_frame(path, estimator, options, target)
    numeric = [frame.columns[index] for index in _numeric_columns(estimator)]
    narrow_columns = [name for name in numeric if frame[name].dtype == "float32"]
    if inputs == "float64":
        return frame.astype(dict.fromkeys(narrow_columns, "float64"))
    if inputs is None and (
        narrow_columns or not (estimator.is_float32 or isinstance(estimator, TreeClassifier))
    ):
        return frame
    with asking("the data"):
        narrow = frame.astype(dict.fromkeys(numeric, "float32"))
    if inputs == "float32" or not isinstance(estimator, TreeClassifier):
        return narrow
    if (row := estimator.first_difference(frame, narrow)) is not None:
        raise InputError(
            f"the pipeline decides data row {row} differently in float32 and in float64; "
            "say which it is given with --inputs"
        )
    return frame
