"""Properties of whole models of adult and german, checked. Each counterexample is put to the estimator too."""

import copy
import time
import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
from common import Setup, main, table
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import xlcverify as xv

AGES = ["Age <= 28.00", "28.00 < Age <= 37.00", "37.00 < Age <= 48.00", "Age > 48.00"]
QUESTIONS: dict[str, dict[str, dict[str, Any]]] = {
    "adult": {
        "independent of Sex": {"independent_of": ["Sex"]},
        "increasing in Age": {"increasing": {"Age": AGES}},
        "a rule": {"rules": "IF Capital Gain = High and Education = Doctorate THEN 1"},
    },
    "german": {
        "independent of personal_status": {"independent_of": ["personal_status"]},
        "decreasing in duration": {"decreasing": ["duration"]},
        "a rule": {"rules": "IF checking_status = no checking and duration <= 12 THEN 1"},
    },
}


def _logistic(rows: pd.DataFrame) -> Pipeline:
    text = list(rows.select_dtypes(exclude="number"))
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), text), remainder=StandardScaler()
    )
    return make_pipeline(steps, LogisticRegression(max_iter=1000))


def _imported(estimator: Any, rows: pd.DataFrame) -> xv.Model:
    importer = xv.from_xgboost if isinstance(estimator, XGBClassifier) else xv.from_sklearn
    with warnings.catch_warnings(action="ignore"):
        return importer(estimator, rows)


def _line(estimators: list[Any], rows: pd.DataFrame, **asked: Any) -> list[object]:
    model, *others = (_imported(estimator, rows) for estimator in estimators)
    seconds = []
    for data in (None, rows):
        start = time.process_time()
        (proof,) = xv.prove(model, same_as=others, data=data, **asked)
        seconds.append(time.process_time() - start)
        if proof.counterexample is not None:
            frame = proof.frame().astype(rows.select_dtypes("category").dtypes)
            labels = [str(label) for own in estimators for label in own.predict(frame)]
            if labels != list(proof.counterexample.predictions):
                raise SystemExit(f"the estimator does not bear this out: {proof}")
    counts = proof.affected
    affected = "" if counts is None else f"{len(counts.rows):,} of {counts.covered:,}"
    return [proof.verdict, *seconds, affected]


def _data(setup: Setup, name: str) -> tuple[pd.DataFrame, Any]:
    whole = pd.read_csv(setup.data / "tables" / f"{name}.csv.gz", keep_default_na=False)
    rows, labels = whole.iloc[:, :-1], pd.factorize(whole.iloc[:, -1], sort=True)[0]
    return rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category")), labels


def _lines(name: str, fitted: Any, rows: pd.DataFrame, labels: Any) -> Iterator[list[object]]:
    for what, asked in QUESTIONS[name].items():
        yield [name, what, *_line([fitted], rows, **asked)]
    yield [name, "the same as its copy", *_line([fitted, copy.deepcopy(fitted)], rows)]
    retrained = clone(fitted).fit(rows[::2], labels[::2])
    yield [name, "the same as one fitted on half the rows", *_line([fitted, retrained], rows)]


HEADER = ["", "property", "verdict", "seconds", "with --data", "rows affected"]


def _additive_lines(setup: Setup) -> Iterator[list[object]]:
    for name in QUESTIONS:
        rows, labels = _data(setup, name)
        fitted = _logistic(rows).fit(rows, labels)
        yield from _lines(name, fitted, rows, labels)
        nudged = copy.deepcopy(fitted)
        nudged[-1].coef_[0, 0] += 1e-6
        yield [name, "the same with one weight 1e-6 higher", *_line([fitted, nudged], rows)]


def _tree_lines(setup: Setup) -> Iterator[list[object]]:
    for name in QUESTIONS:
        rows, labels = _data(setup, name)
        fitted = XGBClassifier(enable_categorical=True, n_jobs=1).fit(rows, labels)
        yield from _lines(name, fitted, rows, labels)
    constrained = clone(fitted).set_params(monotone_constraints={"duration": -1}).fit(rows, labels)
    line = _line([constrained], rows, decreasing=["duration"])
    yield [name, "decreasing in duration, with monotone_constraints", *line]


def additive(setup: Setup) -> None:
    """a logistic pipeline"""
    table(HEADER, _additive_lines(setup))


def trees(setup: Setup) -> None:
    """XGBoost with 100 trees of depth 6"""
    table(HEADER, _tree_lines(setup))


if __name__ == "__main__":
    main(additive, trees)
