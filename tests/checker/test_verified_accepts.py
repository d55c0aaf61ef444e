"""The checker in Lean accepts true bundles, and names what is outside its scope."""

import csv
import random
import shutil
import subprocess

import pytest
from acceptance import applicants
from forging import NAMES, STORED, STORED_ROWS, Bundle
from key_edits import make
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from small_models import COUNTED, COUNTED_ROWS
from support import ROOT, case, cli, crowded, curve, document, switch, switches

import xlcverify as xv
from xlcverify.bundle.verified import find_program, run_verified

pytestmark = pytest.mark.lean


def assert_accepted(folder, rows):
    code, lines = run_verified(folder)
    assert code == 0, lines
    assert lines[0].endswith(f"proved: {rows} of {rows}")


@pytest.mark.parametrize("name", NAMES)
def test_every_case(tmp_path, name):
    bundle = Bundle(tmp_path, *case(name))
    assert_accepted(bundle.folder, len(bundle.rows))
    assert cli("recheck", bundle.folder, "--verified").exit_code == 0


def test_every_kind_of_feature(tmp_path):
    assert_accepted(Bundle(tmp_path, STORED, STORED_ROWS).folder, 5)


def test_an_imported_pipeline(tmp_path):
    frame, labels, _ = applicants()
    frame["pay"] = frame["pay"].astype("float32")
    columns = make_column_transformer(
        (KBinsDiscretizer(strategy="uniform"), ["pay"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["debt"]),
        (OneHotEncoder(handle_unknown="ignore"), ["home", "cards"]),
    )
    fitted = make_pipeline(columns, LogisticRegression()).fit(frame, labels)
    rows = frame[:60].copy()
    rows.loc[:5, ["debt", "home", "cards"]] = [-40.0, "tent", -2]
    xv.certify(xv.from_sklearn(fitted, frame), rows, output=tmp_path)
    assert_accepted(tmp_path, 60)


def test_thousands_of_bins_and_categories(tmp_path):
    draw = random.Random(0)
    weights = [str(draw.randint(-999, 999)) for _ in range(5001)]
    edges = [str(edge / 7) for edge in range(5000)]
    binned = {"name": "x", "kind": "binned", "edges": edges, "weights": weights}
    labels = {
        "name": "c",
        "kind": "categorical",
        "weights": {f"c{i}": w for i, w in enumerate(weights)},
    }
    model = document([binned, labels], inputs="float64")
    assert_accepted(Bundle(tmp_path, model, "x,c\n3.3,c7\n700,c4999\n").folder, 2)


def test_counted_rows(tmp_path):
    assert_accepted(Bundle(tmp_path, COUNTED, COUNTED_ROWS).folder, 2)


@pytest.mark.parametrize(
    "made", [crowded(30), switches([1 + i % 9 for i in range(150)], -370)], ids=["odd", "points"]
)
def test_large_counts(tmp_path, made):
    model, row = made
    (result,) = xv.certify(model, [row], output=tmp_path, recheck=False)
    assert result.counted
    assert_accepted(tmp_path, 1)


def test_a_released_counted_bundle(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundle-v3-counted.zip", tmp_path)
    assert run_verified(tmp_path)[0] == 0


def published(data, name):
    folder = data / "nbc" / name
    with (folder / "rows.csv").open(newline="") as stream:
        return xv.load_model(folder / "model.xlc"), list(csv.DictReader(stream))


def test_a_thousand_rows_of_adult(tmp_path, data):
    model, rows = published(data, "adult")
    xv.certify(model, rows[:1000], output=tmp_path, recheck=False)
    assert_accepted(tmp_path, 1000)


def test_twenty_counted_rows_of_spam(tmp_path, data):
    model, rows = published(data, "spam_48")
    counted = 0
    for number in random.Random(0).sample(range(len(rows)), 200):
        folder = tmp_path / str(number)
        (result,) = xv.certify(model, [rows[number]], output=folder, recheck=False)
        if result.counted:
            code, lines = run_verified(folder, effort=4)
            assert code == 0, lines
            counted += 1
        if counted == 20:
            break
    assert counted == 20


def assert_out_of_scope(folder, what):
    code, lines = run_verified(folder)
    assert code == 3
    assert any(line.endswith(f"outside this checker's scope: {what}") for line in lines), lines
    outcome = xv.recheck(folder, verified=True)
    assert outcome.exit_code == 3
    assert outcome.text.endswith("NOT ACCEPTED by the verified checker")
    return lines


@pytest.mark.parametrize(
    ("kind", "what"),
    [("gap", "reasons"), ("classes", "several classes"), ("trees", "trees"), ("text", "text")],
)
def test_other_bundles_are_unconfirmed(tmp_path, kind, what):
    make(tmp_path, kind)
    assert_out_of_scope(tmp_path / "bundle", what)


@pytest.mark.parametrize(
    ("kind", "what"), [("paxp", "probabilistic explanations"), ("no flip", "the policy no-flip")]
)
def test_the_rest_of_a_row_with_a_further_claim_is_still_proved(tmp_path, kind, what):
    make(tmp_path, kind)
    lines = assert_out_of_scope(tmp_path / "bundle", what)
    assert any(line.endswith("proved: 3 of 3") for line in lines)


LINK = {"columns": ["a", "b"], "combinations": [["on", "on"], ["off", "off"]]}
JOINT = {"formula": {"column": "a", "is": "on"}, "weights": ["1"]}


@pytest.mark.parametrize(
    ("keys", "what"),
    [
        ({"links": [LINK]}, "linked columns"),
        ({"exclude": [{"a": ["on"], "b": ["off"]}]}, "exclusions"),
        ({"joint": [JOINT]}, "joint terms"),
    ],
)
def test_features_that_depend_on_each_other_are_unconfirmed(tmp_path, keys, what):
    model = document([switch("a", 1), switch("b", 1)], "-1", version=3, **keys)
    assert_out_of_scope(Bundle(tmp_path, model, "a,b\non,on\n").folder, what)


def test_curves_are_unconfirmed(tmp_path):
    model = document([curve("x", {"log(x)": "1"}, 1, 9)], "-1", version=3)
    assert_out_of_scope(Bundle(tmp_path, model, "x\n5\n").folder, "curved terms")


def test_properties_are_unconfirmed(tmp_path):
    assert cli("prove", case("mixed")[0], "--decreasing", "debt", "-o", tmp_path).exit_code == 0
    assert_out_of_scope(tmp_path, "properties of the whole model")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 2),
        (["--help"], 0),
        (["--version"], 2),
        (["absent"], 2),
        (["a", "b"], 2),
        (["a", "--effort", "0"], 2),
    ],
)
def test_the_command_line(tmp_path, arguments, code):
    done = subprocess.run([find_program(), *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == code
    assert done.stdout or done.stderr
