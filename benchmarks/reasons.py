"""Reasons at scale, and on a real pipeline."""

from fractions import Fraction

import numpy as np
import pandas as pd
from common import Setup, main, table, timed
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import xlcverify as xv


def german(setup: Setup) -> None:
    """checked reasons for every decline of a logistic pipeline on german"""
    frame = pd.read_csv(setup.data / "tables" / "german.csv.gz", keep_default_na=False)
    rows, text = frame.iloc[:, :-1], make_column_selector(dtype_exclude="number")
    steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(rows, frame["class"])
    model, found = xv.from_sklearn(pipeline, rows), []
    fixed = ["age", "age_cat", "personal_status", "foreign_worker"]
    seconds = timed(lambda: found.extend(xv.reasons(model, rows, label="bad", immutable=fixed)))
    changed = [rows.iloc[r.row - 1].to_dict() | r.action.changes for r in found]
    flipped = pipeline.predict(pd.DataFrame(changed).astype(rows.dtypes)) == "good"
    table(
        [
            "declines",
            "certified",
            "flipped",
            "sufficient",
            "mean addition",
            "mean precision",
            "seconds a row",
        ],
        [
            [
                len(found),
                sum(result.certified for result in found),
                int(flipped.sum()),
                sum(result.sufficient for result in found),
                float(Fraction(sum(len(result.addition) for result in found), len(found))),
                float(np.mean([result.precision[0] for result in found])),
                seconds / len(found),
            ]
        ],
    )


if __name__ == "__main__":
    main(german)
