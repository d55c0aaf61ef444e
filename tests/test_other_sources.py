"""statsmodels, scorecards, and the import command."""

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import cli, records, refusal
from test_importing import LINEAR, STEPS, X, Y, assert_the_estimator_obeys

import xlcverify as xv
from xlcverify.formats.model_writer import model_document

pytestmark = pytest.mark.filterwarnings("ignore")
GOOD = (Y == "good").astype(int)


class Deciding:
    def __init__(self, decide):
        self.predict = decide


def test_statsmodels_with_arrays_frames_and_formulas():
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    frame = X[["income", "age"]]
    for exog in (sm.add_constant(frame), sm.add_constant(frame.to_numpy(), prepend=False), frame):
        results = sm.Logit(GOOD, exog).fit(disp=0)
        found = xv.certify(xv.from_statsmodels(results, threshold=0.3), frame.to_numpy()[:30])
        assert [r.prediction == "1" for r in found] == list(results.predict(exog)[:30] >= 0.3)
    data = X.assign(good=GOOD).rename(columns={"age": "years old"})[lambda d: d.home != "boat"]
    results = smf.logit(
        "good ~ income + Q('years old') + home + C(cards) + phone + debt", data
    ).fit(disp=0)
    model = xv.from_statsmodels(results)
    decide = Deciding(lambda table: (results.predict(table) > 0.5).astype(int))
    assert_the_estimator_obeys(decide, model, data.dropna()[list(model.feature_names)][:10])
    for formula in (
        "good ~ income:cards",
        "good ~ np.log(income)",
        "good ~ home:phone",
        "good ~ C(home, Sum)",
    ):
        with pytest.raises(xv.InputError, match="is not a plain column"):
            xv.from_statsmodels(smf.logit(formula, data).fit(disp=0))
    with pytest.raises(xv.InputError, match="cannot import Probit"):
        xv.from_statsmodels(sm.Probit(GOOD, frame).fit(disp=0))


@pytest.mark.parametrize("codes", [[-999], {"never": [-999], "new": 0}])
def test_optbinning_with_missing_and_special_bins(codes):
    from optbinning import BinningProcess, Scorecard

    frame = X[["income", "debt", "months", "home"]]
    process = BinningProcess(list(frame), special_codes=codes, max_n_prebins=6)
    card = Scorecard(process, LogisticRegression(), "min_max", {"min": 300, "max": 850})
    card.fit(frame, 1 - GOOD, metric_special="empirical", metric_missing="empirical")
    model = xv.from_scorecard(card, 600, frame)
    assert model_document(xv.from_scorecard(card, 600)) == model_document(model)
    assert -999 in model.features[2].special
    decide = Deciding(lambda table: np.where(card.score(table) >= 600, "approved", "declined"))
    assert_the_estimator_obeys(decide, model, frame[:15])


POINTS = """Credit card, version 3
Variable;Bin;Points
Base points;;100
income;(-inf, 20000);0
;[20000, 50000);15,5
;>= 50000;40
;Missing;5
;special -999|-998;-10
cards;0;3
CARDS ;1-2;12
cards;3+;1
home;own|mortgage;20
home;['rent' 'None'];5
home;Other;0
"""


def test_a_points_table(tmp_path):
    (tmp_path / "card.csv").write_text(POINTS)
    assert (
        cli(
            "import", tmp_path / "card.csv", "--cutoff", "132.5", "-o", tmp_path / "m.json"
        ).exit_code
        == 0
    )
    rows = (
        "income,cards,home\n20000,2,None\n19999.99,2,mortgage\n,0,boat\n-998,1,own\n50000,9,rent\n"
    )
    found = records("certify", tmp_path / "m.json", "-", stdin=rows)
    assert [r["prediction"] for r in found] == [
        "approved",
        "declined",
        "declined",
        "declined",
        "approved",
    ]
    assert found[0]["conditions"] == {
        "income": "20000 <= income < 50000",
        "cards": "1 <= cards <= 2",
        "home": "home = None",
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">= 50000", ">= 60000", "feature 'income': line 6: .* overlap, leave a gap"),
        (";>= 50000", "income.;>= 50000", "feature 'income.': line 6: it has only one bin"),
        ("3+", "2+", "overlap"),
        ("special -999|-998", "Special", "no codes"),
        ("'rent'", "'own'", "duplicate category 'own'"),
        (";40", ";lots", "line 6: 'lots' is not a finite number"),
        (";Points", ";Pts", "missing column 'points'"),
    ],
)
def test_bad_points_tables(tmp_path, old, new, message):
    (tmp_path / "card.csv").write_text(POINTS.replace(old, new))
    with pytest.raises(xv.InputError, match=message):
        xv.from_scorecard(tmp_path / "card.csv", 100)


@pytest.mark.parametrize(
    ("steps", "head"), list(zip(STEPS, ("search", "tuned", "svc"), strict=True))
)
def test_the_command_gives_the_model_that_python_does(tmp_path, steps, head):
    estimator = make_pipeline(STEPS[steps](), LINEAR[head]()).fit(X, Y)
    skops.io.dump(estimator, tmp_path / "e.skops")
    X.assign(label=Y).iloc[:, ::-1].to_csv(tmp_path / "d.csv", sep=";", decimal=",", index=False)
    result = cli(
        "import", tmp_path / "e.skops", "--data", tmp_path / "d.csv", "-o", tmp_path / "m.json"
    )
    assert "agrees with the estimator on 300 rows" in result.output
    assert model_document(xv.load_model(tmp_path / "m.json")) == model_document(
        xv.from_sklearn(estimator, X)
    )
    found = records("explain", tmp_path / "m.json", tmp_path / "d.csv", "--no-check")
    assert [record["prediction"] for record in found] == list(estimator.predict(X))


def shout(table):
    return table


def test_files_that_can_run_code_need_the_users_word(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"a": [0.5, 1.5], "b": [1, 0], "y": [0, 1]})
    frame.to_csv("d.csv", index=False)
    joblib.dump(LogisticRegression().fit(frame[["a", "b"]].to_numpy(), frame.y), "e.joblib")
    command = ("import", "e.joblib", "--data", "d.csv", "-o", "m.json")
    assert "--allow-pickle" in refusal(*command)
    assert "--target" in refusal(*command, "--allow-pickle")
    assert not (tmp_path / "m.json").exists()
    assert cli(*command, "--allow-pickle", "--target", "y").exit_code == 0
    assert xv.load_model("m.json").feature_names == ("a", "b")
    assert "also an input" in refusal(*command[:-1], "d.csv")
    skops.io.dump(make_pipeline(FunctionTransformer(shout), LogisticRegression()), "e.skops")
    assert "--trust test_other_sources.shout" in refusal("import", "e.skops", *command[2:])
    (tmp_path / "e.joblib").write_bytes(b"\x80\x04broken")
    assert "cannot load it" in refusal(*command, "--allow-pickle")
