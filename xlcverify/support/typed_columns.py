"""Columns whose types are stated beforehand, so that no schema depends on what the rows hold."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

Cell = str | int | float | None
ColumnType = Literal["string", "int64", "float64"]

_CELLS_IN_A_BATCH = 1 << 16


class Column(NamedTuple):
    name: str
    type: ColumnType = "string"


def _encodable(text: str) -> str:
    """Arrow's text is UTF-8, which has no lone surrogates. They are spelt out."""
    return text.encode(errors="backslashreplace").decode()


def arrow_schema(columns: Iterable[Column]) -> "pa.Schema":
    """A repeated name gets ``.1``, as when pandas reads a CSV file. Parquet's readers refuse repeats."""
    import pyarrow as pa

    types: dict[str, ColumnType] = {}
    for column in columns:
        name = _encodable(column.name)
        while name in types:
            name += ".1"
        types[name] = column.type
    return pa.schema(types.items())


def rows_in_a_batch(schema: "pa.Schema") -> int:
    """How many to hold as Python objects at a time."""
    return max(1, _CELLS_IN_A_BATCH // len(schema))


def _array(cells: Sequence[Cell], kind: "pa.DataType") -> "pa.Array":
    import pyarrow as pa

    if kind == pa.string():
        cells = [None if cell is None else _encodable(str(cell)) for cell in cells]
    return pa.array(cells, kind)


def column_batch(schema: "pa.Schema", columns: Sequence[Sequence[Cell]]) -> "pa.RecordBatch":
    import pyarrow as pa

    return pa.record_batch(list(map(_array, columns, schema.types)), schema=schema)


def record_batch(schema: "pa.Schema", rows: Sequence[Sequence[Cell]]) -> "pa.RecordBatch":
    """Cells past a row's last are null, and a number in a column of text becomes its digits."""
    import pyarrow as pa

    columns = zip_longest(schema.types, *rows)
    return pa.record_batch([_array(cells, kind) for kind, *cells in columns], schema=schema)
