"""The user's documents, and others put into the same form for the estimator to read."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xlcverify.importers.text.layout import Layout
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

USUAL_COLUMN = "text"


@dataclass(frozen=True)
class Documents:
    """``frame`` is pandas', and ``names`` has its column for each branch of the pipeline.

    The estimator takes the frame, unless it ``takes_a_list`` of documents.
    """

    frame: Any
    names: Sequence[str]
    takes_a_list: bool

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str) -> list[str]:
        return list(self.frame[name])

    @property
    def table(self) -> Any:
        return self.column(self.names[0]) if self.takes_a_list else self.frame

    def rows(self, places: Sequence[int]) -> "Documents":
        return replace(self, frame=self.frame.iloc[list(places)])

    def first(self, count: int) -> "Documents":
        return self.rows(range(min(count, len(self))))

    def having(self, name: str, documents: Sequence[str]) -> "Documents":
        """The rows in turn, with these documents in one column."""
        frame = self.rows([place % len(self) for place in range(len(documents))]).frame.copy()
        frame[name] = _objects(documents).to_numpy()
        return replace(self, frame=frame)


def _objects(cells: Iterable[object]) -> Any:
    import pandas as pd

    return pd.Series(list(cells), dtype=object)


def _as_frame(data: Any) -> Any:
    """None if it is no table of named columns."""
    import pandas as pd

    if isinstance(data, Mapping):
        try:
            return pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"X is no table ({error}); give a list for each column") from None
    if not hasattr(data, "columns"):
        return None
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def _one_column(data: Any, names: Sequence[str] | None) -> Any:
    """The documents alone, as a frame."""
    if names is not None and (isinstance(names, str) or len(names) != 1):
        raise InputError("the estimator takes one column of documents; give a list of one name")
    name = None if names is None else str(names[0])
    frame = _as_frame(data)
    if frame is None:
        if getattr(data, "ndim", 1) != 1 or not isinstance(data, Iterable):
            raise InputError("the estimator takes documents; give X as a list of them")
        own = getattr(data, "name", None)
        return _objects(data).to_frame(name or (isinstance(own, str) and own) or USUAL_COLUMN)
    labels = list(frame.columns)
    if len(labels) == 1:
        return _one_column(frame[labels[0]], names)
    name = name or USUAL_COLUMN
    if labels.count(name) != 1:
        raise InputError(
            f"X needs one column {quoted(name)}, and has {some(labels)}; "
            "name the documents' column in feature_names"
        )
    return _objects(frame[name]).to_frame(name)


def _require_text(documents: Documents) -> None:
    if not len(documents):
        raise InputError("X has no rows; give some documents")
    for name in documents.names:
        for number, cell in enumerate(documents.column(name), 1):
            if not isinstance(cell, str):
                raise InputError(
                    f"data row {number}, column {quoted(name)}: {quoted(cell)} is of the type "
                    f"{type(cell).__name__}, and a document is text; give each as a string"
                )


def documents_of(data: Any, layout: Layout, names: Sequence[str] | None) -> Documents:
    if isinstance(data, str | bytes | os.PathLike) or data is None:
        raise InputError(
            "X must be a list of documents or a frame; for a file, use the import command"
        )
    if layout.names is None:
        frame = _one_column(data, names)
        documents = Documents(frame, list(frame.columns), takes_a_list=True)
    else:
        frame = _as_frame(data)
        text_names = [layout.names[branch.source] for branch in layout.branches]
        if frame is None or not set(text_names).issubset(frame.columns):
            raise InputError(f"X must be a frame with the column {some(text_names)}; give that")
        if names is not None:
            raise InputError("the estimator knows its columns' names; leave out any others")
        documents = Documents(frame, text_names, takes_a_list=False)
    _require_text(documents)
    return documents
