"""The user's code differs from a formula in its last digits. Nothing certified may hang on those."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from engineered import borrowers, fitted, imported, pasted, scores
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer
from support import cli

import xlcverify as xv

ROWS = borrowers()[0][["debt", "pay"]].round().astype(int)
ROW = {"debt": 2000, "pay": 5000}


def percent(rows):
    return rows.assign(extra=rows.debt / rows.pay * 100)


def logarithm(rows):
    return rows.assign(extra=np.log10(rows.debt))


def binned(rows, formula, edge, *, right=True):
    """The bin decides the class."""
    step = FunctionTransformer(lambda cells: np.digitize(cells, [edge], right=right))
    labels = np.where(np.digitize(rows.extra, [edge], right=right), "high", "low")
    pipeline = fitted(rows, labels, (step, ["extra"]))
    return imported(pipeline, rows, derived={"extra": formula})[0], pipeline


def audits(folder):
    bundle, own = folder / "bundle", folder / "own.csv"
    command = [sys.executable, bundle / "check.py", bundle, "--rows", own]
    alone = subprocess.run(command, capture_output=True, text=True, check=False)
    again = cli("recheck", bundle, "--rows", own)
    return (alone.returncode, alone.stdout), (again.exit_code, again.output)


@pytest.mark.parametrize(
    ("compute", "kind", "formula", "edge", "right", "debt"),
    [
        (percent, "int64", "100 * debt / pay", 28, True, "1398"),
        (percent, "float32", "debt / pay * 100", 30, True, "1498"),
        (logarithm, "int64", "log10(debt)", 3, False, "999"),
    ],
)
def test_advice_keeps_clear_of_an_edge(compute, kind, formula, edge, right, debt, tmp_path):
    model, pipeline = binned(compute(ROWS.astype(kind)), formula, edge, right=right)
    found = xv.reasons(model, ROW, immutable=["pay"], output=tmp_path / "bundle")
    assert found.certified and found.prediction == "high"
    assert found.action.changes == {"debt": debt}
    assert "a finer step puts 'extra' so near an edge" in str(found.warnings)
    changed = pd.DataFrame([ROW | found.action.changes]).astype(kind)
    assert list(pipeline.predict(compute(changed))) == ["low"]
    pd.DataFrame([ROW]).to_csv(tmp_path / "own.csv", index=False)
    assert [code for code, _ in audits(tmp_path)] == [0, 0]


@pytest.mark.parametrize(("least_debt", "step"), [(1400, None), (0, 100)])
def test_advice_that_can_only_land_on_an_edge_is_not_certified(least_debt, step):
    rows = percent(ROWS.assign(debt=ROWS.debt.clip(lower=least_debt)))
    model, _ = binned(rows, "100 * debt / pay", 28)
    found = xv.explain(model, ROW, immutable=["pay"], step=step)
    assert found.action.changes == {"debt": "1400"} and not found.certified
    (left_open,) = (own for own in found.obligations if own.claim == "action-edge")
    assert "the last digits decide" in left_open.detail


def test_a_row_at_an_edge_needs_its_own_cell(tmp_path):
    model, _ = binned(percent(ROWS), "100 * debt / pay", 28)
    rows = pd.DataFrame({"debt": [1400, 1399], "pay": 5000})
    with pytest.raises(xv.InputError, match="the last digits decide; add the column"):
        scores(model, rows)
    assert xv.certify(model, rows.assign(extra=[28, 27.98]), output=tmp_path / "bundle").certified
    rows.to_csv(tmp_path / "own.csv", index=False)
    for code, output in audits(tmp_path):
        assert code == 3 and "unconfirmed: row 1:" in output and "row 2:" not in output


@pytest.mark.long
def test_the_pipeline_may_combine_the_column_before_it_bins_it(tmp_path):
    rows = percent(ROWS).assign(kids=borrowers()[0].kids)
    step = FunctionTransformer(lambda own: (own.extra + own.kids > 29).to_frame() * 1.0)
    labels = np.where(rows.extra + rows.kids > 29, "high", "low")
    pipeline = fitted(rows, labels, (step, ["extra", "kids"]))
    model, _ = imported(pipeline, rows, derived={"extra": "100 * debt / pay"})
    found = xv.explain(model, ROW | {"kids": 1}, immutable=["pay", "kids"])
    assert found.certified and found.action.changes == {"debt": "1398"}

    own = pd.DataFrame({"debt": [1400, 1399], "pay": 5000, "kids": 1})
    assert xv.certify(model, own.assign(extra=[28, 27.98]), output=tmp_path / "bundle").certified
    own.to_csv(tmp_path / "own.csv", index=False)
    for code, output in audits(tmp_path):
        assert code == 3 and "unconfirmed: row 1:" in output and "row 2:" not in output


def test_whole_numbers_may_lie_on_an_edge():
    model, _ = binned(ROWS.assign(extra=ROWS.pay - ROWS.debt), "pay - debt", 2000)
    assert xv.explain(model, {"debt": 3000, "pay": 5000}).prediction == "low"
    found = xv.explain(model, ROW, immutable=["pay"])
    assert found.certified and found.action.changes == {"debt": "3000"}


@pytest.mark.parametrize("formula", ["debt / pay * 100", "100 * debt / pay"])
def test_the_import_offers_the_spelling_that_gives_the_data_to_the_bit(formula):
    rows = ROWS.assign(extra=ROWS.eval(formula, engine="python"))
    _, (notice,) = imported(fitted(rows, rows.extra > 30), rows)
    offered = pasted(notice)["derived"]["extra"]
    assert (ROWS.eval(offered, engine="python") == rows.extra).all()


def test_an_empty_cell_is_not_left_out(tmp_path):
    rows = percent(ROWS)
    rows.loc[0, ["debt", "extra"]] = np.nan
    pipeline = fitted(rows, rows.extra > 30, (SimpleImputer(), list(rows)))
    model, _ = imported(pipeline, rows, derived={"extra": "debt / pay * 100"})
    for empty in (np.nan, None, pd.NA, ""):
        with pytest.raises(xv.InputError, match=r"it is empty, but .* leave the whole column out"):
            xv.explain(model, ROW | {"extra": empty})
    assert xv.certify(model, rows[:2].drop(columns="extra"), output=tmp_path / "bundle").certified
    rows[:2].assign(extra=np.nan).to_csv(tmp_path / "own.csv", index=False)
    for code, output in audits(tmp_path):
        assert code == 3 and "unconfirmed: row 2:" in output and "row 1:" not in output
