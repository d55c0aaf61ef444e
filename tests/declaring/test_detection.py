"""The import finds undeclared dependence, offers an option that works, and is otherwise quiet."""

import shlex

import numpy as np
import pandas as pd
import pytest
import skops.io
import statsmodels.formula.api as smf
from engineered import borrowers, fitted, imported, pasted
from support import cli
from xgboost import XGBClassifier

import xlcverify as xv

ROWS, LABELS = borrowers(600)
ROLE = np.where(ROWS.home == "own", np.where(ROWS.kids > 1, "host", "guest"), "guest")


def found(rows, estimator=None, **options):
    """What is suspected. The option that is offered has to declare all of it."""
    estimator = estimator or fitted(rows, LABELS[: len(rows)])
    model, notices = imported(estimator, rows, **options)
    assert len(notices) == bool(model.dependence.suspected)
    for notice in notices:
        again, later = imported(estimator, rows, **(options | pasted(notice)))
        assert not again.dependence.suspected
        assert all("rules out" in own for own in later)
    return [suspicion.finding for suspicion in model.dependence.suspected]


@pytest.mark.parametrize(
    ("extra", "finding"),
    [
        (np.log(ROWS.debt), "extra is log(debt)"),
        (np.log10(ROWS.pay), "extra is log10(pay)"),
        (np.sqrt(ROWS.pay), "extra is sqrt(pay)"),
        (ROWS.swing**2, "extra is swing**2"),
        (ROWS.pay**1.5, "extra is pay**1.5"),
        (ROWS.pay / 12, "extra is pay / 12"),
        (2.5 * ROWS.debt - 40, "extra is 2.5 * debt - 40"),
        (ROWS.debt / ROWS.pay, "extra is debt / pay"),
        ((100 * ROWS.debt / ROWS.pay).round(2), "extra is 100 * debt / pay"),
        (ROWS.pay * ROWS.kids, "extra is pay * kids"),
        (np.tanh(ROWS.swing), "extra is a monotone function of swing"),
        (ROWS.pay > 5000, "pay determines extra"),
        (ROWS.home.map({"own": "a", "rent": "b", "boat": "b"}), "home determines extra"),
        (ROLE, "extra = host and home = "),
    ],
)
def test_each_kind_is_found(extra, finding):
    rows = ROWS.assign(extra=extra)
    if "host" in finding:
        rows = pd.concat([rows.drop(columns="kids")] * 2)
    findings = found(rows, fitted(rows, np.resize(LABELS, len(rows))))
    assert [own[: len(finding)] for own in findings] == [finding]


def test_dummies():
    whole, dropped = pd.get_dummies(ROWS), pd.get_dummies(ROWS, drop_first=True, dtype=int)
    assert found(whole) == ["home_boat, home_own and home_rent sum to one"]
    assert found(dropped) == ["home_own and home_rent sum to at most one"]
    assert found(whole.set_axis(list("abcdefg"), axis=1)) == ["e, f and g sum to one"]
    assert found(whole, groups={"home": ["home_boat", "home_own", "home_rent"]}) == []


def test_a_noisy_row_makes_it_an_exclusion():
    draw = np.random.default_rng(0)
    sex = draw.choice(["f", "m"], 6000)
    role = np.where((sex == "m") & (draw.random(6000) < 0.6), "husband", "single")
    role[np.flatnonzero(sex == "f")[0]] = "husband"
    rows = pd.DataFrame({"sex": sex, "role": role})
    _, (notice,) = imported(fitted(rows, np.resize(LABELS, 6000)), rows)
    assert pasted(notice) == {"exclude": ["sex = f and role = husband"]}


@pytest.mark.long
def test_ids_small_samples_and_rare_flags_show_nothing():
    draw = np.random.default_rng(0)
    rare = {f"flag_{i}": draw.random(600) < 0.01 for i in range(8)}
    rows = ROWS.assign(number=np.arange(600), key=[f"k{i}" for i in draw.permutation(600)], **rare)
    assert found(rows) == []
    assert found(pd.concat([rows[:100]] * 6)) == []
    assert found(pd.get_dummies(ROWS[:12])) == []


def test_the_option_keeps_what_was_declared():
    rows = pd.get_dummies(ROWS).assign(one=np.log(ROWS.pay), two=np.sqrt(ROWS.debt))
    assert len(found(rows, derived={"one": "log(pay)"})) == 2


@pytest.mark.long
def test_trees_are_offered_a_link():
    rows = ROWS.drop(columns="home").assign(extra=np.log(ROWS.pay))
    trees = XGBClassifier(n_estimators=3, max_depth=2).fit(rows, LABELS == "good")
    _, (notice,) = imported(trees, rows, xv.from_xgboost)
    assert pasted(notice) == {"links": [["pay", "extra"]]}
    with pytest.raises(xv.InputError, match="trees cannot have derived columns"):
        xv.from_xgboost(trees, rows, derived={"extra": "log(pay)"})


@pytest.mark.long
def test_statsmodels_has_the_columns_that_its_formula_leaves_out():
    rows = ROWS.assign(log_pay=np.log(ROWS.pay), good=(LABELS == "good") * 1)
    fit = smf.logit("good ~ log_pay + debt", rows).fit(disp=0)
    model = xv.from_statsmodels(fit, derived={"log_pay": "log(pay)"})
    assert model.features[model.feature_names.index("pay")].kind == "curved"


@pytest.mark.long
def test_the_command_offers_flags(tmp_path):
    rows = pd.get_dummies(ROWS.replace({"home": {"own": "own, it's paid"}}))
    rows["debt = share"] = ROWS.debt / ROWS.pay
    rows["log_swing"] = np.log(ROWS.swing + 9)
    estimator, data, output = (tmp_path / name for name in ("e.skops", "data.csv", "m.json"))
    skops.io.dump(fitted(rows.drop(columns="swing"), LABELS), estimator)
    rows.to_csv(data, index=False)
    command = "import", estimator, "--data", data, "-o", output
    warning = cli(*command, "--derive", "log_swing = log(swing + 9)").stderr
    assert len(xv.load_model(output).dependence.suspected) == 2
    result = cli(*command, *shlex.split(warning.partition("import with ")[2]))
    assert (result.exit_code, result.stderr) == (0, "")
    dependence = xv.load_model(output).dependence
    assert (len(dependence.links), len(dependence.derived), dependence.suspected) == (1, 2, ())
