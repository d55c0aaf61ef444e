"""Joint terms that choose: by a category, or by whether a column is missing."""

import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes
from feature_engine.creation import RelativeFeatures
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import xlcverify as xv

ROWS, LABELS, _ = applicants()
ROWS["job"] = np.random.default_rng(1).choice(["yes", "no"], len(ROWS))

CHOICES = {
    "by a category": lambda f: np.c_[np.where(f.home == "own", f.pay, f.pay / (f.cards + 1))],
    "two tests": lambda f: np.c_[f.pay, (f.home == "own") & (f.job != "yes")],
    "filled from a column": lambda f: np.c_[f.debt.fillna(f.pay)],
    "filled from a column with gaps": lambda f: np.c_[f.pay.fillna(f.debt)],
    "greater or only": lambda f: np.c_[np.fmax(f.debt * 5, f.pay)],
}


def fitted(function, *later):
    steps = FunctionTransformer(function), *later, LogisticRegression()
    return make_pipeline(*steps).fit(ROWS, LABELS)


@pytest.mark.parametrize("name", CHOICES)
def test_a_choice_is_imported(name, tmp_path):
    pipeline = fitted(CHOICES[name])
    model = xv.from_sklearn(pipeline, ROWS)
    assert model.has_blocks
    assert_accepted(model, ROWS, pipeline.predict, tmp_path, explained=2)


def test_a_choice_at_a_category_that_no_row_has():
    pipeline = fitted(lambda f: np.c_[np.where(f.home == "castle", f.cards, f.pay)])
    rows = ROWS[:30].assign(home="castle")
    assert list(pipeline.predict(rows)) != list(pipeline.predict(ROWS[:30]))
    assert classes(xv.from_sklearn(pipeline, ROWS), rows) == list(pipeline.predict(rows))


def test_a_gap_in_both_columns_needs_an_imputer():
    rows = ROWS[:2].assign(debt=np.nan, pay=np.nan)
    function = CHOICES["filled from a column"]
    with pytest.raises(xv.InputError, match=r"'pay'.*missing"):
        xv.explain(xv.from_sklearn(fitted(function), ROWS), rows.iloc[0].to_dict())
    pipeline = fitted(function, SimpleImputer())
    assert classes(xv.from_sklearn(pipeline, ROWS), rows) == list(pipeline.predict(rows))


def pay_and_cards(frame):
    return frame[["pay", "cards"]]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([lambda f: np.c_[np.where(f.cards > 0, f.pay / f.cards, 0)]], "clip the divisor"),
        ([lambda f: np.c_[(f.pay / f.cards.replace(0, np.nan)).fillna(0)]], "clip the divisor"),
        ([pay_and_cards, RelativeFeatures(["pay"], ["cards"], ["div"], 0)], "clip the divisor"),
        (
            [lambda f: np.c_[np.where(f.job == "no", f.debt, 0)], SimpleImputer()],
            "'debt'.*has gaps",
        ),
        ([lambda f: pd.DataFrame({"same": f.home == f.job})], "holds text"),
    ],
)
def test_a_refusal_has_the_true_reason(steps, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(fitted(*steps), ROWS)
