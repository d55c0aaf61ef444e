"""Derived columns that compare, or that fill gaps."""

import numpy as np
import pandas as pd
import pytest
from engineered import assert_same_scores, borrowers, fitted, imported, scores
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from support import cli

import xlcverify as xv

ROWS, LABELS = borrowers()
GAPPY = ROWS.assign(debt=ROWS.debt.where(ROWS.index % 9 > 0))
IMPUTED = make_pipeline(SimpleImputer(), StandardScaler()), ["debt"]
COLUMNS = {
    "pay > 5000": lambda rows: rows.pay > 5000,
    "0.1 <= swing": lambda rows: rows.swing >= 0.1,
    "debt <= 1500": lambda rows: rows.debt <= 1500,
    "swing < 0": lambda rows: rows.swing < 0,
    "kids = 0": lambda rows: rows.kids == 0,
    "(kids != 2) | (pay < 2000)": lambda rows: (rows.kids != 2) | (rows.pay < 2000),
    '(pay < 3000) & (home == "rent")': lambda rows: (rows.pay < 3000) & (rows.home == "rent"),
    "(debt / pay).fillna(0)": lambda rows: (rows.debt / rows.pay).fillna(0),
    "(kids > 0) * pay / max(kids, 1)": lambda rows: (rows.pay / rows.kids).replace(np.inf, 0),
}
OF_ONE_SOURCE = list(COLUMNS)[:5]


def with_column(rows, formula):
    return rows.assign(extra=COLUMNS[formula](rows) * 1)


def declared(formula, *steps):
    rows = with_column(GAPPY, formula)
    labels = np.where(rows.extra > rows.extra.mean(), "good", LABELS)
    pipeline = fitted(rows, labels, IMPUTED, *steps)
    return imported(pipeline, rows, derived={"extra": formula})[0], pipeline, rows


@pytest.mark.long
@pytest.mark.parametrize("formula", COLUMNS)
def test_the_scores_and_the_advice_are_the_pipelines(formula, tmp_path):
    model, pipeline, rows = declared(formula)
    xv.save_model(model, tmp_path / "model.json")
    model = xv.load_model(tmp_path / "model.json")
    assert model.has_blocks == (formula not in OF_ONE_SOURCE)
    at_thresholds = GAPPY[:4].assign(pay=[5000, 3000] * 2, swing=[0.1, 0] * 2, debt=1500.0)
    assert_same_scores(model, pipeline, pd.concat([rows, with_column(at_thresholds, formula)]))

    declined = rows[pipeline.predict(rows) == "bad"][:2]
    declines = xv.reasons(model, declined, output=tmp_path / "bundle")
    assert declines.certified and cli("recheck", tmp_path / "bundle").exit_code == 0
    changed = pd.DataFrame(
        [declined.iloc[r.row - 1].to_dict() | r.action.changes for r in declines]
    )
    changed = with_column(changed.astype(rows.dtypes.to_dict()), formula)
    assert set(pipeline.predict(changed)) == {"good"}


@pytest.mark.parametrize("formula", ["pay > 5000", '(pay < 3000) & (home == "rent")'])
def test_a_flag_may_be_one_hot_encoded(formula):
    model, pipeline, rows = declared(formula, (OneHotEncoder(), ["extra"]))
    assert_same_scores(model, pipeline, rows)
    assert (scores(model, rows.drop(columns="extra")) == scores(model, rows)).all()


def test_a_float32_row_at_a_threshold_is_refused():
    model, _, _ = declared("0.1 <= swing")
    with pytest.raises(xv.InputError, match="lies at an edge"):
        scores(model, ROWS[:1].assign(swing=np.float32(0.1)))


@pytest.mark.parametrize(
    ("column", "formula", "mend"),
    [
        ("pay > 5000", "pay - debt > 0", "put the comparison in the pipeline"),
        ("pay > 5000", "5000 < pay < 9000", "chains comparisons"),
        ("pay > 5000", "pay > 4000", r"\(pay > 4000\) gives 1; correct the formula"),
        ("(debt / pay).fillna(0)", "debt / pay", r"write fillna\(debt / pay, NUMBER\)"),
        ("(kids > 0) * pay / max(kids, 1)", "pay / kids", r"\(b > 0\) \* a / max\(b, 1\)"),
    ],
)
def test_what_cannot_be_declared_has_a_mend(column, formula, mend):
    _, pipeline, rows = declared(column)
    with pytest.raises(xv.InputError, match=mend):
        imported(pipeline, rows, derived={"extra": formula})


@pytest.mark.parametrize("order", [["ratio", "extra"], ["extra", "ratio"]])
def test_a_derived_column_cannot_be_compared(order):
    rows = ROWS.assign(ratio=ROWS.debt / ROWS.pay, extra=(ROWS.debt / ROWS.pay > 0.4) * 1)
    formulas = {"ratio": "debt / pay", "extra": "ratio > 0.4"}
    first, second = ({name: formulas[name]} for name in order)
    model, _ = imported(fitted(rows, LABELS), rows, derived=first)
    with pytest.raises(xv.InputError, match="last digits could decide"):
        xv.declare(model, rows, derived=second)


@pytest.mark.parametrize("name", ["debt/pay", "log(debt)"])
def test_a_column_may_be_named_after_its_formula(name):
    rows = ROWS.assign(**{name: ROWS.eval(name, engine="python")})
    pipeline = fitted(rows, LABELS)
    assert_same_scores(imported(pipeline, rows, derived={name: name})[0], pipeline, rows)


@pytest.mark.parametrize("name", ["mean", "max", "min"])
def test_a_reduction_before_an_imputer_is_imported_if_the_data_has_no_gaps(name):
    rows = ROWS[["pay", "debt"]]
    step = FunctionTransformer(lambda frame: frame.assign(both=getattr(frame, name)(axis=1)))
    pipeline = make_pipeline(step, SimpleImputer(), StandardScaler(), LogisticRegression())
    model, _ = imported(pipeline.fit(rows, LABELS), rows)
    assert_same_scores(model, pipeline, rows)
    with pytest.raises(xv.InputError, match="the value is missing"):
        scores(model, rows[:1].assign(debt=np.nan))
