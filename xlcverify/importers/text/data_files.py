"""A table file as a frame with the columns that a pipeline of documents takes."""

from typing import Any

from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.row_files import TableOptions, document_cell
from xlcverify.importers.data_files import read_data
from xlcverify.importers.text.pipeline import TextPipeline
from xlcverify.importers.text.samples import USUAL_COLUMN
from xlcverify.support.errors import InputError, located


def _documents(path: StrPath, names: list[str], options: TableOptions) -> Any:
    import pandas as pd

    lines = []
    with (
        open_table(
            path, names, encoding=options.encoding, sheet=options.sheet, prose=True
        ) as table,
        located(table.name),
    ):
        header = Header(table.header, names)
        places = [header.require(name) for name in names]
        for line, cells in table.records:
            with located(f"line {line}"):
                table.require_width(cells)
                lines.append([document_cell(options.missing_texts, cells[at]) for at in places])
    return pd.DataFrame(lines, columns=names, dtype=object)


def read_documents(
    path: StrPath,
    pipeline: TextPipeline,
    options: TableOptions,
    column: str | None,
    inputs: str | None,
) -> Any:
    """``column`` names that of the documents. ``inputs`` is the float type of any other columns."""
    names = pipeline.layout.names
    if names is None:
        return _documents(path, [column or USUAL_COLUMN], options)
    if column is not None:
        raise InputError("the estimator knows its columns' names; leave out --text-column")
    if pipeline.others is None:
        return _documents(path, [names[b.source] for b in pipeline.layout.branches], options)
    return read_data(path, pipeline.others, options, None, inputs)
