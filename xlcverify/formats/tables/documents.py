"""Rows that are plain strings, for a model whose only column is one of documents."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xlcverify.formats.files import STDIN
from xlcverify.model.classifier import Model

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".gz")


def _names_a_table(text: str) -> bool:
    """It is told by its form alone, so that no document is read as a file which happens to exist."""
    return text == STDIN or ("\n" not in text and text.lower().endswith(_TABLE_SUFFIXES))


def _as_row(name: str, item: object) -> object:
    is_row = isinstance(item, Mapping | list | tuple) or getattr(item, "ndim", 0) > 0
    return item if is_row else {name: item}


def with_documents_named(rows: Any, model: object) -> Any:
    """One string is a row, and a list, a Series or a flat array is a table of them."""
    if not (isinstance(model, Model) and model.has_text and len(model.features) == 1):
        return rows
    (name,) = model.feature_names
    if isinstance(rows, str):
        return rows if _names_a_table(rows) else {name: rows}
    if isinstance(rows, os.PathLike | Mapping | bytes) or hasattr(rows, "_fields"):
        return rows
    if isinstance(rows, Iterator):
        return (_as_row(name, item) for item in rows)
    if isinstance(rows, Sequence):
        return [_as_row(name, item) for item in rows]
    is_flat = len(getattr(rows, "shape", ())) == 1 and not getattr(rows.dtype, "names", None)
    is_a_frames_row = hasattr(rows, "keys") and name in rows.keys()  # noqa: SIM118
    return {name: list(rows)} if is_flat and not is_a_frames_row else rows
