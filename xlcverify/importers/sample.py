"""The user's data as columns, and probes built in the same form for the estimator to read."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlcverify.model.errors import InputError
from xlcverify.model.text import some

Column = np.ndarray[Any, Any]


def is_absent(column: Column) -> Column:
    if column.dtype.kind in "iub":
        return np.zeros(len(column), bool)
    if column.dtype.kind == "f":
        return np.asarray(np.isnan(column))
    import pandas as pd

    return np.asarray(pd.isna(column))


def column_of(values: Sequence[object], like: Column) -> Column:
    """The values in the column's own type if they fit it, or else in the nearest that they do."""
    column = np.empty(len(values), object)
    column[:] = values
    if like.dtype.kind not in "fiub" or any(
        isinstance(value, str) or value is None for value in values
    ):
        return column
    if like.dtype.kind != "f" and not any(
        isinstance(value, float | np.floating) for value in values
    ):
        return column.astype(
            bool if all(isinstance(v, bool | np.bool_) for v in values) else np.int64
        )
    return column.astype(like.dtype if like.dtype == np.float32 else np.float64)


@dataclass(frozen=True)
class Sample:
    """``labels`` are the column labels of a frame, or None if the estimator takes an array."""

    names: tuple[str, ...]
    source: Any
    labels: tuple[object, ...] | None = None
    sparse: bool = False

    def __len__(self) -> int:
        return int(self.source.shape[0]) if self.sparse else len(self.source[0])

    def column(self, index: int) -> Column:
        if not self.sparse:
            return np.asarray(self.source[index])
        span = slice(*self.source.indptr[index : index + 2])
        column = np.zeros(len(self), self.source.dtype)
        column[self.source.indices[span]] = self.source.data[span]
        return column

    def with_columns(self, columns: Sequence[Column]) -> "Sample":
        if not self.sparse:
            return replace(self, source=list(columns))
        from scipy import sparse

        return replace(self, source=sparse.csc_matrix(np.column_stack(columns)))

    def rows(self, start: int, stop: int) -> "Sample":
        return replace(
            self,
            source=self.source[start:stop] if self.sparse else [c[start:stop] for c in self.source],
        )

    def table(self) -> Any:
        if self.sparse:
            return self.source.tocsr()
        if self.labels is None:
            mixed = any(column.dtype == object for column in self.source)
            return np.column_stack(
                [column.astype(object) if mixed else column for column in self.source]
            )
        import pandas as pd

        # An explicit type keeps pandas from turning None into NaN.
        series = (pd.Series(column, dtype=column.dtype) for column in self.source)
        return pd.DataFrame(dict(zip(self.labels, series, strict=True)))


def _array_of(series: Any) -> Column:
    column = np.asarray(series.to_numpy())
    if (
        column.dtype == object
        and type(series).__module__.startswith("pandas")
        and hasattr(series.dtype, "na_value")
    ):
        column = np.asarray(series.to_numpy(dtype=object, na_value=math.nan))
    return column if column.dtype.kind in "fiub" else column.astype(object)


def sample_of(
    data: Any, fitted: Sequence[str] | None, width: int, names: Sequence[str] | None
) -> Sample:
    """``fitted`` are the column names that the estimator was fitted with, if any."""
    if isinstance(data, str | os.PathLike) or data is None:
        raise InputError(
            "X must be a frame, an array or a sparse matrix; for a file, use the import command"
        )
    own = None
    if hasattr(data, "columns"):
        own = list(data.columns)
        if repeated := [name for name, times in Counter(own).items() if times > 1]:
            raise InputError(f"X has duplicate columns {some(repeated)}; rename them")
        by_text = {str(label): label for label in own}  # XGBoost keeps any label as text.
        if fitted is not None and (lacking := [name for name in fitted if name not in by_text]):
            raise InputError(
                f"X lacks the column {some(lacking)}; give the data that the estimator was fitted on"
            )
        own = own if fitted is None else [by_text[name] for name in fitted]
        source: Any = [_array_of(data[name]) for name in own]
        shape = len(data), len(own)
    elif hasattr(data, "tocsc"):
        source, shape = data.tocsc(copy=True), data.shape
        source.sum_duplicates()
    else:
        array = np.asarray(data)
        array = array if array.dtype.kind in "fiub" else np.asarray(data, dtype=object)
        source, shape = list(array.T) if array.ndim == 2 else [], array.shape
    if len(shape) != 2 or shape[1] != width or not shape[0]:
        raise InputError(
            f"X has the shape {shape}; give rows of the {width} columns that the estimator takes"
        )
    if names is None:
        names = (
            fitted
            if fitted is not None
            else own
            if own and isinstance(own[0], str)
            else [f"x{i}" for i in range(width)]
        )
    if len(names) != width:
        raise InputError(
            f"there are {len(names)} feature names for {width} columns; give one for each"
        )
    return Sample(
        tuple(map(str, names)),
        source,
        None if fitted is None else tuple(fitted),
        hasattr(data, "tocsc"),
    )
