"""Made-up applicants with computed columns, and what a model with declarations must give."""

import re
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import xlcverify as xv
from xlcverify.formats.tables.frames import rows_of
from xlcverify.model.rows import read_row
from xlcverify.support.errors import ImportNotice


def borrowers(rows=200, seed=0):
    """Independent columns, and a label."""
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "pay": draw.integers(900, 9000, rows),
            "debt": draw.gamma(2, 900, rows).round(2) + 1,
            "swing": draw.normal(size=rows).round(3) + 0.0005,
            "kids": draw.integers(0, 4, rows),
            "home": draw.choice(["own", "rent", "boat"], rows),
        }
    )
    lead = frame.pay / 3000 - frame.debt / 1500 + (frame.home == "own") + draw.normal(size=rows)
    return frame, np.where(lead > 0.7, "good", "bad")


def fitted(rows, labels, *steps):
    """Text is one-hot encoded, and the numbers that no step takes are scaled."""
    text = list(rows.select_dtypes(exclude=["number", "bool"]))
    columns = make_column_transformer(
        (OneHotEncoder(), text), *steps, remainder=StandardScaler(), sparse_threshold=0
    )
    with warnings.catch_warnings(action="ignore"):
        return make_pipeline(columns, LogisticRegression(max_iter=300)).fit(rows, labels)


def imported(estimator, rows, importer=xv.from_sklearn, **options):
    """The model, and the import's notices."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = importer(estimator, rows, **options)
    return model, [str(own.message) for own in caught if own.category is ImportNotice]


def pasted(notice):
    """The keywords that a notice offers."""
    return eval(f"dict({re.search(r'import with (.*)$', notice)[1]})")


def scores(model, rows):
    points = (read_row(model, raw).values for raw in rows_of(rows, model))
    return np.array([[float(score.at(point)) for score in model.scores] for point in points])


def assert_same_scores(model, pipeline, rows):
    """Within the model's own bound, which has to be a useful one."""
    theirs = pipeline.decision_function(rows).reshape(len(rows), -1)
    assert np.abs(scores(model, rows) - theirs).max() <= model.rounding_error < 1e-2
