"""Importing functions of one column on german, and giving its rows their reasons."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from common import Setup, main, table, timed
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import xlcverify as xv

NUMBERS = ("duration", "credit_amount", "age")
LATER_ROWS = 20

STEPS: dict[str, Callable[[], Any]] = {
    "StandardScaler, for comparison": pp.StandardScaler,
    "np.log1p": lambda: pp.FunctionTransformer(np.log1p),
    "PolynomialFeatures(3)": lambda: make_pipeline(pp.StandardScaler(), pp.PolynomialFeatures(3)),
    "SplineTransformer": pp.SplineTransformer,
    "PowerTransformer": pp.PowerTransformer,
    "QuantileTransformer": pp.QuantileTransformer,
    "QuantileTransformer, normal": lambda: pp.QuantileTransformer(output_distribution="normal"),
    "GaussianNB": pp.StandardScaler,
}


def _fitted(name: str, rows: pd.DataFrame, labels: pd.Series) -> Any:
    steps = make_column_transformer(
        *((STEPS[name](), [column]) for column in NUMBERS),
        (pp.OneHotEncoder(), list(rows.select_dtypes(exclude="number"))),
        remainder="passthrough",
        sparse_threshold=0,
    )
    head = GaussianNB() if name == "GaussianNB" else LogisticRegression(max_iter=1000)
    with warnings.catch_warnings(action="ignore"):
        return make_pipeline(steps, head).fit(rows, labels)


def _measured(pipeline: Any, rows: pd.DataFrame) -> list[object]:
    start = time.perf_counter()
    model = xv.from_sklearn(pipeline, rows)
    importing = time.perf_counter() - start

    def certify(part: pd.DataFrame) -> None:
        if not xv.reasons(model, part, precision=False).certified:
            raise SystemExit("a row was not certified")

    first = timed(lambda: certify(rows[:1]))
    later = timed(lambda: certify(rows[1 : 1 + LATER_ROWS])) / LATER_ROWS
    return [importing, first, later, f"{float(model.rounding_error or 0):.0e}"]


def german(setup: Setup) -> None:
    """three numeric columns through each step, beside the other 18; certified reasons, without precision"""
    whole = pd.read_csv(setup.data / "tables" / "german.csv.gz")
    rows, labels = whole.iloc[:, :-1], whole.iloc[:, -1]
    _measured(_fitted(next(iter(STEPS)), rows, labels), rows)  # This loads the libraries.
    lines = ([name, *_measured(_fitted(name, rows, labels), rows)] for name in STEPS)
    table(["", "import (s)", "first row (s)", "a later row (s)", "rounding_error"], lines)


if __name__ == "__main__":
    main(german)
