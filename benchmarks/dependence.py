"""Reasons for german's declines, with and without columns that are computed from others."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from common import Setup, main, table, timed
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import xlcverify as xv

DECLINES = 40
FORMULAS = {
    "log_amount": "log(credit_amount)",
    "monthly": "credit_amount / duration",
    "age_squared": "age**2",
    "load": "installment_commitment * duration",
}


def _milliseconds(
    rows: pd.DataFrame, labels: pd.Series, derived: Mapping[str, str]
) -> tuple[float, float]:
    """For a row, unchecked and checked."""
    text = list(rows.select_dtypes(exclude="number"))
    steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=1000)).fit(rows, labels)
    with warnings.catch_warnings(action="ignore"):  # Age determines age_cat, in both models.
        model = xv.from_sklearn(pipeline, rows, derived=derived)
    declines = rows[pipeline.predict(rows) == "bad"][:DECLINES]
    if not xv.reasons(model, declines, precision=False).certified:
        raise SystemExit("a row was not certified")

    def per_row(*, check: bool) -> float:
        seconds = timed(lambda: xv.reasons(model, declines, precision=False, check=check), 2)
        return 1000 * seconds / len(declines)

    return per_row(check=False), per_row(check=True)


def german(setup: Setup) -> None:
    """reasons and a change for each of 40 declines, without precision"""
    whole = pd.read_csv(setup.data / "tables" / "german.csv.gz")
    rows, labels = whole.iloc[:, :-1], whole.iloc[:, -1]
    computed = rows.assign(
        log_amount=np.log(rows.credit_amount),
        monthly=rows.credit_amount / rows.duration,
        age_squared=rows.age**2,
        load=rows.installment_commitment * rows.duration,
    )
    plain = _milliseconds(rows, labels, {})
    engineered = _milliseconds(computed, labels, FORMULAS)
    ratios = [own / base for own, base in zip(engineered, plain, strict=True)]
    lines = [["plain", *plain], ["engineered", *engineered], ["ratio", *ratios]]
    table(["", "unchecked (ms a row)", "checked (ms a row)"], lines)


if __name__ == "__main__":
    main(german)
