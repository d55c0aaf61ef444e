"""Every way to a model takes the declarations, and an offered option can be pasted as it stands."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import skops.io
from engineered import assert_same_scores, borrowers, fitted, imported, pasted, scores
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, PolynomialFeatures, StandardScaler
from support import cli

import xlcverify as xv

ROWS, LABELS = borrowers()
WITH_RATIO = ROWS.assign(burden=ROWS.debt / ROWS.pay)
RATIO = {"burden": "debt / pay"}


def words_in_a_shell(text):
    printed = subprocess.run(
        ["sh", "-c", f"printf '%s\\0' {text}"], capture_output=True, check=True
    )
    return printed.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize(
    "pattern",
    [
        '-{}, it\'s $HOME = `x` \\ "y"',
        "`{}`",
        "'{}",
        "{}\n\u00a0\U0001f3e0",
        "{} (€) and more",
        "log({})",
    ],
)
def test_awkward_names_can_be_pasted(pattern, tmp_path):
    rows = WITH_RATIO.drop(columns=["swing", "kids"]).assign(
        owner=np.where(ROWS.home == "own", "a", "b")
    )
    rows = rows.rename(columns=pattern.format)
    pipeline = fitted(rows, LABELS)
    _, (notice,) = imported(pipeline, rows)
    model, notices = imported(pipeline, rows, **pasted(notice))
    assert notices == []
    assert list(model.dependence.derived) == [pattern.format("burden")]
    assert set(model.dependence.links[0].columns) == set(map(pattern.format, ["home", "owner"]))

    estimator, data, output = (tmp_path / name for name in ("e.skops", "data.csv", "m.json"))
    skops.io.dump(pipeline, estimator)
    rows.to_csv(data, index=False)
    command = "import", estimator, "--data", data, "-o", output
    flags = words_in_a_shell(cli(*command).stderr.partition("import with ")[2])
    assert cli(*command, *flags).stderr == ""
    assert xv.load_model(output).dependence == model.dependence


def test_a_model_file_gains_what_an_import_would(tmp_path):
    pipeline = fitted(WITH_RATIO, LABELS)
    options = {
        "derived": RATIO,
        "links": [["home", "kids"]],
        "exclude": "pay < 950 and debt > 9000",
    }
    plain, _ = imported(pipeline, WITH_RATIO)
    direct, _ = imported(pipeline, WITH_RATIO, **options)
    xv.save_model(direct, tmp_path / "direct.json")
    xv.save_model(plain, tmp_path / "plain.json")
    WITH_RATIO.to_csv(tmp_path / "data.csv", index=False)
    for data in (WITH_RATIO, tmp_path / "data.csv", iter(WITH_RATIO.to_dict("records"))):
        later = xv.declare(xv.load_model(tmp_path / "plain.json"), data, **options)
        xv.save_model(later, tmp_path / "later.json")
        assert json.loads((tmp_path / "later.json").read_text()) == json.loads(
            (tmp_path / "direct.json").read_text()
        )
    assert plain.dependence.suspected
    assert not xv.declare(plain, derived=RATIO).dependence.suspected
    with pytest.raises(xv.InputError, match="give a model"):
        xv.declare(pipeline, derived=RATIO)


def test_a_scorecard_is_told_to_change_a_source():
    card = {"base": 0, "pay": {"< 3000": 0, ">= 3000": 5}, "burden": {"< 0.4": 40, ">= 0.4": 0}}
    rows = WITH_RATIO[["pay", "debt", "burden"]]
    model = xv.from_scorecard(card, 30, rows, derived=RATIO)
    result = xv.reasons(model, {"pay": 2000, "debt": 1000}, immutable=["pay"])
    assert (result.prediction, result.certified) == ("declined", True)
    assert list(result.action.changes) == ["debt"]
    assert float(result.action.changes["debt"]) / 2000 < 0.4


def test_a_coarsely_rounded_column_may_be_in_the_rows_or_left_out():
    rows = WITH_RATIO.round({"burden": 2})
    pipeline = fitted(rows, LABELS)
    model, notices = imported(pipeline, rows, derived=RATIO)
    assert notices == []
    for given in (rows[:10], ROWS[:10]):
        results = xv.explain(model, given, check=False)
        assert [result.prediction for result in results] == list(pipeline.predict(rows[:10]))


def test_a_derived_column_within_a_product():
    def fitted_to(rows):
        products = make_pipeline(PolynomialFeatures(interaction_only=True), StandardScaler())
        return fitted(rows, LABELS, (products, ["burden", "kids"]))

    pipeline = fitted_to(WITH_RATIO)
    model, _ = imported(pipeline, WITH_RATIO, derived=RATIO)
    mixed = ROWS[:40].assign(debt=ROWS.debt.max()).assign(burden=lambda x: x.debt / x.pay)
    assert_same_scores(model, pipeline, pd.concat([WITH_RATIO[:40], mixed]))
    rounded = WITH_RATIO.round({"burden": 5})
    with pytest.raises(xv.InputError, match="combines it with other columns"):
        xv.from_sklearn(fitted_to(rounded), rounded, derived=RATIO)


@pytest.mark.parametrize("function", ["log", "sqrt"])
def test_a_row_is_refused_where_the_formula_has_no_value(function):
    """The pipeline imputes the NaN, so the lowest bin's weight would be the wrong one."""
    rows = ROWS.assign(extra=getattr(np, function)(ROWS.debt))
    bins = KBinsDiscretizer(4, quantile_method="inverted_cdf", encode="onehot-dense")
    pipeline = fitted(rows, LABELS, (make_pipeline(SimpleImputer(), bins), ["extra"]))
    model, _ = imported(pipeline, rows, derived={"extra": f"{function}(debt)"})
    low = rows[:1].assign(debt=0.25, extra=getattr(np, function)(0.25))
    assert_same_scores(model, pipeline, low)
    with pytest.raises(xv.InputError, match="is below"):
        xv.explain(model, ROWS.iloc[0].to_dict() | {"debt": -4})


def test_a_column_may_be_rounded_to_whole_numbers():
    rows = ROWS.assign(monthly=(ROWS.pay / 12).round().astype(int))
    pipeline = fitted(rows, LABELS)
    model, _ = imported(pipeline, rows, derived={"monthly": "pay / 12"})
    distances = np.abs(scores(model, ROWS)[:, 0] - pipeline.decision_function(rows))
    assert 0 < distances.max() <= model.rounding_error < 0.01


def test_the_name_of_a_link_is_not_split_at_its_comma(tmp_path):
    model, rows = tmp_path / "model.json", tmp_path / "rows.csv"
    xv.save_model(xv.from_sklearn(fitted(ROWS, LABELS), ROWS, links=[["home", "kids"]]), model)
    ROWS[:1].to_csv(rows, index=False)
    by_name = cli("precision", model, rows, "--no-check", "--features", "(home, kids)")
    by_columns = cli("precision", model, rows, "--no-check", "--features", "home,kids")
    assert (by_name.exit_code, by_name.stdout) == (0, by_columns.stdout)
