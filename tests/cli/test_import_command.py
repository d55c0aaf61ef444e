"""The import command, on saved estimators and points tables."""

import joblib
import pandas as pd
import pytest
import skops.io
from estimators import LINEAR, STEPS, X, Y
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import cli, records, refusal

import xlcverify as xv
from xlcverify.formats.models.writer import model_document

pytestmark = pytest.mark.filterwarnings("ignore")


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
    assert "--trust test_import_command.shout" in refusal("import", "e.skops", *command[2:])
    (tmp_path / "e.joblib").write_bytes(b"\x80\x04broken")
    assert "cannot load it" in refusal(*command, "--allow-pickle")


def test_the_command_prints_what_a_table_leaves_in_doubt(tmp_path):
    (tmp_path / "card.csv").write_text("feature,bin,points\na,<5,1\na,5+,2\na,student,3\n")
    result = cli("import", tmp_path / "card.csv", "--cutoff", "2", "-o", tmp_path / "m.json")
    assert result.exit_code == 0
    assert "line 2: '<5' was read as a category" in result.output


def test_the_command_takes_toads_json_and_checks_the_data_against_a_table(tmp_path):
    card, rows, model = (tmp_path / name for name in ("card.json", "rows.csv", "model.json"))
    card.write_text('{"pay": {"[-inf ~ 29.0)": -5, "[29.0 ~ inf)": 5}}')
    rows.write_text("pay\n10\n30\n")
    command = "import", card, "--cutoff", 0, "--data", rows, "-o", model
    assert "it scores the data" in cli(*command).stdout
    assert [r["prediction"] for r in records("explain", model, rows)] == ["declined", "approved"]
    rows.write_text("pay\nlow\n")
    assert "'low'" in refusal(*command)
