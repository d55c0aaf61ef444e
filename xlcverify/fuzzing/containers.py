"""A row means the same in every container that can hold its values."""

import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from xlcverify.formats.tables.frames import rows_of
from xlcverify.fuzzing.trial import Trial, require_equal
from xlcverify.model.classifier import Feature
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import read_row
from xlcverify.support.numbers import parse_number


def _column(feature: Feature, cell: object) -> np.ndarray[Any, Any]:
    """The cell in the narrowest float that prints as it and means it, or else as text."""
    if isinstance(feature, Numeric) and isinstance(cell, str):
        value = parse_number(cell)
        widths = [np.float64] if feature.grid.inputs == "float64" else [np.float32, np.float64]
        for width in widths if abs(value) < 10**30 else ():
            if Fraction(str(width(float(value)))) == value:
                return np.array([float(value)], width)
    return np.array([cell], object)


def containers(trial: Trial) -> None:
    """NumPy columns, an Arrow table and a Parquet file give the row that its text gives."""
    import pyarrow
    from pyarrow import parquet

    model = trial.model
    cells = zip(model.features, trial.raw.cells, strict=True)
    columns = {feature.name: _column(feature, cell) for feature, cell in cells}
    table, expected = pyarrow.table(columns), read_row(model, trial.raw).values
    with tempfile.TemporaryDirectory() as folder:
        parquet.write_table(table, path := Path(folder, "rows.parquet"))
        forms = {"NumPy columns": columns, "an Arrow table": table, "a Parquet file": path}
        for name, rows in forms.items():
            (raw,) = rows_of(rows, model)
            require_equal(f"the values from {name}", read_row(model, raw).values, expected)
