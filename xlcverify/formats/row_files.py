"""A model's rows from a table or an instance file, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from xlcverify.formats.columns import Binding, column_names
from xlcverify.formats.decimals import DecimalStyle, Mark
from xlcverify.formats.files import StrPath
from xlcverify.formats.models import format_suffix
from xlcverify.formats.tables import Table, open_table
from xlcverify.formats.xpxlc import read_instance
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError, located
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import RawRow
from xlcverify.model.text import quoted


@dataclass(frozen=True)
class TableOptions:
    id_column: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    sheet: str | None = None


def read_rows(path: StrPath, model: Model, options: TableOptions) -> Iterator[RawRow]:
    if format_suffix(path) == ".inst":
        if options.id_column is not None:
            raise InputError("an instance file has no id column; leave out --id")
        yield read_instance(path, model)
        return
    with open_table(
        path, column_names(model), encoding=options.encoding, sheet=options.sheet
    ) as table:
        yield from _table_rows(table, model, options)


def _table_rows(table: Table, model: Model, options: TableOptions) -> Iterator[RawRow]:
    with located(table.name):
        binding = Binding(model, table.header, options.id_column)
    places = [
        (f, p) for f, p in zip(model.features, binding.sources, strict=True) if isinstance(p, int)
    ]
    numeric = [place for feature, place in places if isinstance(feature, Numeric)]
    labelled = [(feature, place) for feature, place in places if isinstance(feature, Categorical)]
    sample = (cells[place] for cells in table.sample for place in numeric if place < len(cells))
    style = DecimalStyle(sample, table.delimiter, options.decimal)
    scores_empty_rows = all(feature.missing is not None for feature in model.features)

    number = 0
    for line, cells in table.records:
        if not scores_empty_rows and not any(map(str.strip, cells)):
            continue
        number += 1
        where = f"{table.name}, row {number} (line {line})"
        id_place = binding.id_place
        row_id = cells[id_place].strip() if id_place is not None and id_place < len(cells) else None
        try:
            table.require_width(cells)
            for place in numeric:
                try:
                    cells[place] = style.plain(cells[place])
                except InputError as error:
                    raise InputError(f"column {quoted(table.header[place])}: {error}") from None
            for feature, place in labelled:
                cells[place] = category_cell(feature, cells[place], style)
            row = RawRow(number, binding.cells(cells), where, row_id)
        except InputError as error:
            row = RawRow(number, (), where, row_id, error=str(error))
        yield row


def category_cell(feature: Categorical, cell: str, style: DecimalStyle) -> str:
    """``1,5`` for the category ``1.5``."""
    if cell in feature.weights or "," not in cell:
        return cell
    try:
        label = feature.read(style.plain(cell))
    except InputError:
        return cell
    return label if label is not None and label in feature.weights else cell
