"""A Parquet file as a stream of text cells, like a CSV file's, that also keep their values."""

from collections.abc import Iterator
from typing import IO, Any, Self

from xlcverify.formats.tables.decimals import Plain
from xlcverify.formats.tables.workbooks import Record, guarded, seekable

_CELLS_IN_A_BATCH = 1 << 17


class Stored(Plain):
    """The text of a cell that is not text. ``value`` is what a frame would hold."""

    value: object

    def __new__(cls, value: object) -> Self:
        is_null = value is None or value != value
        cell = super().__new__(cls, "" if is_null else str(value))
        cell.value = value
        return cell


def _cells(column: Any) -> list[str]:
    from xlcverify.formats.tables.containers import cell_reader

    if getattr(column.type, "extension_name", "").startswith("pandas."):
        values = column.to_pandas().tolist()  # Intervals and periods.
    else:
        values = map(cell_reader(column.type, is_numpy=True), column.to_pylist())
    return [value if isinstance(value, str) else Stored(value) for value in values]


def parquet_records(stream: IO[bytes], name: str) -> Iterator[Record]:
    """The column names, and then the rows, numbered as the lines of a CSV file would be."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401 - it teaches Arrow pandas' types
    from pyarrow import parquet

    def records() -> Iterator[Record]:
        file = parquet.ParquetFile(seekable(stream))
        names, line = list(file.schema_arrow.names), 1
        yield line, names
        for batch in file.iter_batches(max(1, _CELLS_IN_A_BATCH // max(1, len(names)))):
            for cells in zip(*map(_cells, batch.columns), strict=True):
                line += 1
                yield line, list(cells)

    return guarded(records(), name, "Parquet")
