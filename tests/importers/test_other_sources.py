"""statsmodels, and the import command."""

import joblib
import numpy as np  # noqa: F401 - a formula names it
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import cli, records, refusal
from test_importing import LINEAR, STEPS, X, Y, assert_the_estimator_obeys

import xlcverify as xv
from xlcverify.formats.models.writer import model_document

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
