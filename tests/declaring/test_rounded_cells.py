"""The pipeline sees a derived column's own cell. No row is read that it would decide otherwise."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from engineered import borrowers, fitted, imported, scores
from sklearn.preprocessing import Binarizer, FunctionTransformer
from support import cli

import xlcverify as xv

ROWS, LABELS = borrowers()
BY_RATIO = np.where(ROWS.debt / ROWS.pay > 0.4, "bad", "good")


def with_ratio(rows, decimals=None):
    ratio = rows.debt / rows.pay
    return rows.assign(extra=ratio if decimals is None else ratio.round(decimals))


def declared(rows, *steps, labels=LABELS):
    pipeline = fitted(rows, labels, *steps)
    model, notices = imported(pipeline, rows, derived={"extra": "debt / pay"})
    assert notices == []
    return model, pipeline


def across_the_boundary(pipeline):
    """One borrower, with debts around one at which rounding the ratio changes the decision."""
    debts = np.linspace(100, 6000, 6000).round(2)
    wide = ROWS.iloc[[0] * len(debts)].assign(pay=5000, debt=debts)
    differs = pipeline.predict(with_ratio(wide)) != pipeline.predict(with_ratio(wide, 2))
    place = np.flatnonzero(differs)[0]
    return wide[place - 40 : place + 40]


@pytest.mark.parametrize("decimals", [2, 3])
def test_a_column_that_the_data_has_rounded_is_read_and_its_advice_survives(decimals, tmp_path):
    rows = with_ratio(ROWS, decimals)
    model, pipeline = declared(rows)
    xv.save_model(model, tmp_path / "model.json")
    loaded = xv.load_model(tmp_path / "model.json")
    assert loaded.reading == model.reading
    assert loaded.reading.derived["extra"].decimals == decimals
    small = rows[rows.extra < 0.1]
    assert len(small) > 5
    distances = np.abs(scores(loaded, small)[:, 0] - pipeline.decision_function(small))
    assert distances.max() <= loaded.rounding_error

    declines = xv.reasons(loaded, rows[:12], label="bad")
    assert declines.certified and not any("rounded" in str(own.warnings) for own in declines)
    changed = pd.DataFrame([rows.iloc[r.row - 1].to_dict() | r.action.changes for r in declines])
    changed = changed.astype(rows.dtypes.to_dict())
    assert set(pipeline.predict(with_ratio(changed, decimals))) == {"good"}


def test_a_column_of_whole_numbers_may_have_one_figure():
    rows = ROWS.assign(extra=(ROWS.debt / ROWS.pay * 30).round())
    model, _ = imported(fitted(rows, LABELS), rows, derived={"extra": "debt / pay * 30"})
    row = rows[rows.extra < 10][:1]
    assert xv.explain(model, row).certified
    with pytest.raises(xv.InputError, match="correct the row"):
        scores(model, row.assign(extra=row.extra + 1))


@pytest.mark.parametrize("in_data", [None, 2])
@pytest.mark.parametrize("labels", [BY_RATIO, np.where(ROWS.home == "boat", "other", BY_RATIO)])
def test_every_reader_refuses_a_cell_whose_rounding_may_decide(in_data, labels, tmp_path):
    model, pipeline = declared(with_ratio(ROWS, in_data), labels=labels)
    near = across_the_boundary(pipeline)
    rows = pd.concat([with_ratio(near, 2), with_ratio(ROWS[:4], 2)], ignore_index=True)
    assert (pipeline.predict(rows) != pipeline.predict(with_ratio(rows))).any()
    refused = set()
    for place, decision in enumerate(pipeline.predict(rows)):
        try:
            found = xv.explain(model, rows.iloc[place].to_dict(), check=False)
        except xv.InputError as error:
            assert "it is rounded, and the score is so near the boundary" in str(error)
            refused.add(place)
        else:
            assert found.prediction == decision
    assert refused.isdisjoint(range(len(near), len(rows)))

    chosen = rows.iloc[[min(refused), max(refused), min(refused) - 1, max(refused) + 1]]
    xv.certify(model, chosen.drop(columns="extra"), output=tmp_path / "bundle")
    chosen.to_csv(tmp_path / "own.csv", index=False)
    for output in audits(tmp_path):
        doubted = [f"unconfirmed: row {number}:" in output for number in (1, 2, 3, 4)]
        assert doubted == [True, True, False, False]


def audits(folder):
    """What check.py and recheck print. Neither accepts the bundle, and neither finds it false."""
    bundle, own = folder / "bundle", folder / "own.csv"
    command = [sys.executable, bundle / "check.py", bundle, "--rows", own]
    alone = subprocess.run(command, capture_output=True, text=True, check=False)
    again = cli("recheck", bundle, "--rows", own)
    assert alone.returncode == again.exit_code == 3
    return alone.stdout, again.output


@pytest.mark.parametrize(
    ("debt", "cell", "message"),
    [
        (601.0, 0.3, "an edge of its term lies between"),
        (600.0, 0.30000000000000004, "an edge of its term lies between"),
        (700.0, 0.37, "correct the row"),
    ],
)
def test_a_cell_across_an_edge_or_against_its_formula(debt, cell, message, tmp_path):
    model, _ = declared(with_ratio(ROWS), (Binarizer(threshold=0.3), ["extra"]))
    row = ROWS[:1].assign(pay=2000, debt=debt)
    assert scores(model, row.assign(debt=108.0, extra=0.05)).size
    with pytest.raises(xv.InputError, match=message):
        scores(model, row.assign(extra=cell))
    xv.certify(model, with_ratio(row), output=tmp_path / "bundle")
    row.assign(extra=cell).to_csv(tmp_path / "own.csv", index=False)
    assert all("unconfirmed: row 1:" in output for output in audits(tmp_path))


def test_a_curve_takes_only_the_rounding_that_it_was_imported_with():
    logged = FunctionTransformer(np.log1p), ["extra"]
    rows = with_ratio(ROWS, 3)
    assert scores(declared(rows, logged)[0], rows[:9]).size
    with pytest.raises(xv.InputError, match="found no bound on what that does"):
        scores(declared(with_ratio(ROWS), logged)[0], rows[:9])


def test_a_float32_source_is_refused_only_at_an_edge_of_a_folded_term():
    rows = ROWS.assign(extra=ROWS.debt / 12)
    pipeline = fitted(rows, LABELS, (Binarizer(threshold=100.1), ["extra"]))
    model, _ = imported(pipeline, rows, derived={"extra": "debt / 12"})
    assert scores(model, ROWS[:9].astype({"debt": "float32"})).size
    with pytest.raises(xv.InputError, match="lies at an edge"):
        scores(
            model, ROWS[:1].assign(debt=np.float32(1201.2), extra=float(np.float32(1201.2)) / 12)
        )


@pytest.mark.parametrize(
    "rule", [{"decimals": "99"}, {"slope": "-1"}, {"edges": [["1"]]}, {"inputs": "int8"}, {"x": 1}]
)
def test_a_damaged_rule_is_an_error(rule, tmp_path):
    path = tmp_path / "model.json"
    xv.save_model(declared(with_ratio(ROWS))[0], path)
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"reading": {"derived": {"extra": rule}}}))
    with pytest.raises(xv.InputError, match="'derived'"):
        xv.load_model(path)
