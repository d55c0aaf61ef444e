"""The user's data as columns, and probes built in the same form for the estimator to read."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlcverify.formats.tables.containers import plain_cell
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

Column = np.ndarray[Any, Any]

_NUMBERS, _TIMES = "fiub", "Mm"  # NumPy's letters for these kinds of array.


def is_absent(column: Column) -> Column:
    if column.dtype.kind in "iub":
        return np.zeros(len(column), bool)
    if column.dtype.kind == "f":
        return np.asarray(np.isnan(column))
    import pandas as pd

    return np.asarray(pd.isna(column))


def values_of(column: Column) -> list[Any]:
    """As ``tolist``, which would turn fine dates into integers and a missing date into None."""
    if column.dtype.kind in _TIMES:
        return list(map(plain_cell, column))
    return list(column.tolist())


def column_of(values: Sequence[object], like: Column) -> Column:
    """The values in the column's own type if they fit it, or else in the nearest that they do."""
    column = np.fromiter(values, object, len(values))
    if like.dtype.kind in _TIMES:
        column[is_absent(column)] = None
        return np.array([getattr(value, "asm8", value) for value in column], like.dtype)
    if like.dtype.kind not in _NUMBERS or not all(
        isinstance(value, int | float | np.number | np.bool_) for value in values
    ):
        return column
    if like.dtype.kind != "f" and not any(
        isinstance(value, float | np.floating) for value in values
    ):
        return column.astype(
            bool if all(isinstance(v, bool | np.bool_) for v in values) else np.int64
        )
    return column.astype(like.dtype if like.dtype == np.float32 else np.float64)


def _as_objects(column: Column) -> Column:
    return np.fromiter(values_of(column), object, len(column))


@dataclass(frozen=True)
class Sample:
    """``labels`` are the column labels of a frame, or None if the estimator takes an array.

    ``given`` is the user's own table, with just the estimator's columns; probes have none.
    If the sample is sparse, ``unstored`` is what the cells that it leaves out stand for, and
    probes are sparse too unless the estimator tells those cells from 0.
    """

    names: tuple[str, ...]
    source: Any
    labels: tuple[object, ...] | None = None
    sparse: bool = False
    given: Any = None
    unstored: float = 0
    dense_probes: bool = False

    def __len__(self) -> int:
        return int(self.source.shape[0]) if self.sparse else len(self.source[0])

    @property
    def null(self) -> object:
        """How the user's kind of table gives an estimator an empty cell among text."""
        return None if hasattr(self.given, "iter_rows") else math.nan

    def column(self, index: int) -> Column:
        if not self.sparse:
            return np.asarray(self.source[index])
        span = slice(*self.source.indptr[index : index + 2])
        column = np.full(len(self), self.unstored, np.result_type(self.source.dtype, self.unstored))
        column[self.source.indices[span]] = self.source.data[span]
        return column

    def condensed(self, index: int) -> Column:
        """A column's values, without the repeats of what a sparse one leaves out."""
        if not self.sparse:
            return self.column(index)
        stored = self.source.data[self.source.indptr[index] : self.source.indptr[index + 1]]
        column = np.empty(len(stored) + 1, np.result_type(stored.dtype, self.unstored))
        column[:-1], column[-1] = stored, self.unstored
        return column if len(stored) < len(self) else column[:-1]

    def with_columns(self, columns: Sequence[Column]) -> "Sample":
        if self.dense_probes or not self.sparse:
            return replace(self, source=list(columns), sparse=False, given=None)
        from scipy import sparse

        return replace(self, source=sparse.csc_matrix(np.column_stack(columns)), given=None)

    def rows(self, chosen: Sequence[int]) -> "Sample":
        places = np.asarray(chosen, int)
        source = self.source[places] if self.sparse else [c[places] for c in self.source]
        given = self.given
        if given is not None:
            given = given.iloc[places] if hasattr(given, "iloc") else given[places]
        return replace(self, source=source, given=given)

    def table(self) -> Any:
        if self.sparse:
            return self.source.tocsr()
        if self.labels is None:
            kinds = {column.dtype.kind for column in self.source}
            mixed = len(kinds) > 1 and not kinds.issubset(_NUMBERS)
            return np.column_stack([_as_objects(c) if mixed else c for c in self.source])
        import pandas as pd

        # An explicit type keeps pandas from turning None into NaN.
        series = (pd.Series(c, dtype=object if c.dtype == object else None) for c in self.source)
        return pd.DataFrame(dict(zip(self.labels, series, strict=True)))


def _usual(column: Column) -> Column:
    return column if column.dtype.kind in _NUMBERS + _TIMES else column.astype(object)


def _array_of(series: Any) -> Column:
    """A column of a frame. scikit-learn computes in float32 only on NumPy's own type."""
    column = np.asarray(series.to_numpy())
    if column.dtype == object and hasattr(series.dtype, "na_value"):
        return np.asarray(series.to_numpy(dtype=object, na_value=math.nan))
    if column.dtype.kind == "f" and not isinstance(series.dtype, np.dtype):
        return column.astype(np.float64)
    return _usual(column)


def _frame_columns(frame: Any, fitted: Sequence[str] | None) -> list[object]:
    own = list(frame.columns)
    if repeated := [name for name, times in Counter(own).items() if times > 1]:
        raise InputError(f"X has duplicate columns {some(repeated)}; rename them")
    if fitted is None:
        return own
    by_text = {str(label): label for label in own}  # XGBoost keeps any label as text.
    if lacking := [name for name in fitted if name not in by_text]:
        raise InputError(
            f"X lacks the column {some(lacking)}; give the data that the estimator was fitted on"
        )
    return [by_text[name] for name in fitted]


def _as_table(data: Any) -> Any:
    """A pandas or Polars frame, a sparse matrix in rows, or an array."""
    if isinstance(data, str | os.PathLike) or data is None:
        raise InputError(
            "X must be a frame, an array or a sparse matrix; for a file, use the import command"
        )
    if hasattr(data, "itertuples") or hasattr(data, "iter_rows"):
        return data
    if hasattr(data, "tocsr"):
        return data.tocsr()
    try:
        if hasattr(data, "to_pandas"):
            return data.to_pandas()
        if isinstance(data, Mapping):
            import pandas as pd

            return pd.DataFrame(data)
        array = np.asarray(data)
        return array if array.dtype.kind in _NUMBERS + _TIMES else np.asarray(data, dtype=object)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"X is a {type(data).__name__} that is no table ({error}); give a frame or an array"
        ) from None


def _feature_names(
    names: Sequence[str] | None, fitted: Sequence[str] | None, own: Sequence[object], width: int
) -> tuple[str, ...]:
    if names is None:
        is_named = bool(own) and isinstance(own[0], str)
        default = own if is_named else [f"x{i}" for i in range(width)]
        return tuple(map(str, default if fitted is None else fitted))
    chosen = tuple(map(str, names))
    if len(chosen) != width:
        raise InputError(
            f"there are {len(chosen)} feature names for {width} columns; give one for each"
        )
    for place, label in enumerate(map(str, own)):
        if label != chosen[place] and label in chosen:
            raise InputError(
                f"{quoted(label)} names one column in X and another in the feature names, so rows "
                "like X would be misread; give the names in the order of X's columns"
            )
    return chosen


def sample_of(
    data: Any, fitted: Sequence[str] | None, width: int, names: Sequence[str] | None
) -> Sample:
    """``fitted`` are the column names that the estimator was fitted with, if any."""
    table, own = _as_table(data), []
    if hasattr(table, "columns"):
        own = _frame_columns(table, fitted)
        table = table.loc[:, own] if hasattr(table, "loc") else table.select(own)
    if len(table.shape) != 2 or table.shape[1] != width or not table.shape[0]:
        raise InputError(
            f"X has the shape {table.shape}; give rows of the {width} columns that the estimator takes"
        )
    source: Any
    if hasattr(table, "tocsc"):
        source = table.tocsc(copy=True)
        source.sum_duplicates()
    elif hasattr(table, "iloc"):
        source = [_array_of(series) for _, series in table.items()]
    elif own:
        source = [_array_of(series) for series in table.get_columns()]
    else:
        source = [_usual(column) for column in table.T]
    return Sample(
        _feature_names(names, fitted, own, width),
        source,
        labels=None if fitted is None else tuple(fitted),
        sparse=hasattr(table, "tocsc"),
        given=table,
    )


def labels_of(data: Any) -> list[object]:
    """Of its columns, if it has any."""
    return list(getattr(_as_table(data), "columns", ()))


def columns_of(data: Any) -> tuple[int, list[str] | None]:
    """How many the data has, and their names if it is a frame."""
    table = _as_table(data)
    names = list(getattr(table, "columns", ()))
    is_named = bool(names) and all(isinstance(name, str) for name in names)
    return int(table.shape[-1]), names if is_named else None
