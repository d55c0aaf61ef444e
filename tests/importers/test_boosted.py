"""XGBoost's real decisions, from the exact model of its trees."""

import json
import math

import joblib
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from support import cli, document, on_disk, records, refusal

import xlcverify as xv
from xlcverify.formats.models.writer import model_document

DRAW = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "income": np.where(DRAW.random(400) < 0.15, np.nan, DRAW.normal(size=400)),
        "debt": DRAW.random(400),
        "cards": DRAW.integers(0, 5, 400),
        "home": pd.Categorical(DRAW.choice(["own", "rent", "boat"], 400)),
    }
)
SCORE = (
    X.income.fillna(1) - 2 * X.debt + X.cards / 3 + (X.home == "own") + DRAW.normal(size=400) / 2
)
Y, THREE = (SCORE > 0) * 1, np.digitize(SCORE, [-0.5, 0.7])
NUMBERS = X.drop(columns="home")
CUT = np.float32(8.9406974e-8)
STUMPS = document(
    [
        {"name": "x", "kind": "number", "missing": True},
        {"name": "c", "kind": "category", "categories": ["a", "b"]},
    ],
    version=2,
    trees=[
        {"nodes": [{"feature": "x", "below": "1", "yes": 1, "no": 2}, "-2", "1"]},
        {"nodes": [{"feature": "c", "among": ["a"], "yes": 1, "no": 2}, "1", "-1"]},
    ],
)


def classifier(**options):
    defaults = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1, "enable_categorical": True}
    return xgboost.XGBClassifier(**defaults | options)


def with_cells(frame, row, cells):
    changed = frame.iloc[[row]].copy()
    for name, cell in cells.items():
        if frame[name].dtype.kind in "fi":
            changed[name] = math.nan if cell is None else float(cell)
        else:
            changed[name] = pd.Series([cell], changed.index, frame[name].dtype)
    return changed


def assert_it_obeys(predict, model, frame, rows=4):
    """On the rows and on each witness, and exactly on and just below every threshold."""
    found = xv.certify(model, frame[:rows])
    assert found.certified and [int(r.prediction) for r in found] == [*predict(frame[:rows])]
    points = [
        (w.prediction, with_cells(frame, r.row - 1, w.changes)) for r in found for w in r.witnesses
    ]
    assert points and [int(label) for label, _ in points] == [
        *predict(pd.concat(p for _, p in points))
    ]
    for feature in (f for f in model.features if f.kind == "binned" and f.edges):
        below = [piece.interval.upper for piece in feature.pieces[:-1]]
        values = [
            *map(float, (*feature.edges, *below)),
            *(
                math.nextafter(e, -9e99)
                for e in map(float, feature.edges)
                if not feature.grid.integer
            ),
        ]
        table = frame[: len(values)].assign(**{feature.name: values})
        ours = xv.explain(model, table, kind="cxp", check=False)
        assert [int(r.prediction) for r in ours] == [*predict(table)]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, Y),
        ({}, THREE),
        ({"objective": "binary:logitraw"}, Y),
        ({"objective": "binary:hinge"}, Y),
        ({"objective": "multi:softmax"}, THREE),
        ({"booster": "dart", "rate_drop": 0.4}, Y),
        ({"num_parallel_tree": 2, "subsample": 0.7, "n_estimators": 2}, THREE),
        ({"max_cat_to_onehot": 9, "base_score": 0.2}, Y),
    ],
)
def test_classifiers_and_their_files(options, labels, tmp_path):
    fitted = classifier(**options).fit(X, labels)
    model = xv.from_sklearn(fitted, X)
    assert_it_obeys(fitted.predict, model, X)
    fitted.save_model(tmp_path / "booster.json")
    xv.save_model(xv.from_xgboost(tmp_path / "booster.json"), tmp_path / "model.json")
    assert model_document(xv.load_model(tmp_path / "model.json")) == model_document(model)


def test_pruned_trees_and_two_classes_under_softmax():
    fitted = classifier(tree_method="exact", enable_categorical=False, gamma=3, max_depth=5).fit(
        NUMBERS, Y
    )
    assert_it_obeys(fitted.predict, xv.from_xgboost(fitted, NUMBERS), NUMBERS)
    options = {"objective": "multi:softprob", "num_class": 2, "max_depth": 2, "nthread": 1}
    booster = xgboost.train(options, xgboost.DMatrix(NUMBERS, Y), 4)
    assert_it_obeys(
        lambda t: booster.inplace_predict(t).argmax(axis=1), xv.from_xgboost(booster), NUMBERS
    )


def test_a_classifier_stops_early_and_a_booster_does_not():
    fitted = classifier(n_estimators=40, early_stopping_rounds=3, learning_rate=1)
    fitted.fit(X[:300], Y[:300], eval_set=[(X[300:], Y[300:])], verbose=False)
    short, long = (xv.from_xgboost(source, X) for source in (fitted, fitted.get_booster()))
    assert len(short.scores[0].trees) == fitted.best_iteration + 1 == len(long.scores[0].trees) - 3


@pytest.mark.parametrize(("leaf", "label"), [(0, 0), (np.nextafter(CUT, 0), 0), (CUT, 1)])
def test_the_threshold_is_not_quite_0(leaf, label, tmp_path):
    path = tmp_path / "booster.json"
    classifier(n_estimators=1, max_depth=1, base_score=0.5).fit(NUMBERS, Y).save_model(path)
    stored = json.loads(path.read_text())
    stored["learner"]["gradient_booster"]["model"]["trees"][0]["split_conditions"][1:] = [
        float(leaf)
    ] * 2
    path.write_text(json.dumps(stored))
    (fitted := xgboost.XGBClassifier()).load_model(path)
    result = xv.explain(xv.from_xgboost(path), NUMBERS.iloc[0])
    assert int(result.prediction) == fitted.predict(NUMBERS[:1])[0] == label


def test_a_close_call_warns():
    model = xv.load_model(STUMPS | {"rounding_error": "0.5"})
    assert "the score is within" in xv.explain(model, [1, "b"]).warnings[0]
    assert "slack of 1 AXp" in xv.explain(model, [0, "b"], all=True).warnings[0]
    assert not xv.explain(model, [0, "a"]).warnings


def test_codes_for_missing_and_sparse_rows(tmp_path):
    coded = NUMBERS.fillna(-999)
    fitted = classifier(missing=-999).fit(coded, Y)
    assert_it_obeys(fitted.predict, xv.from_xgboost(fitted, coded), coded)
    fitted.save_model(path := tmp_path / "booster.json")
    assert model_document(xv.from_xgboost(path, missing=-999)) == model_document(
        xv.from_xgboost(fitted)
    )
    rows = sparse.csr_matrix(NUMBERS.fillna(0))
    fitted = classifier().fit(rows, Y)
    found = xv.explain(xv.from_xgboost(fitted, rows), rows[:60], check=False)
    assert [int(r.prediction) for r in found] == fitted.predict(rows[:60]).tolist()


def test_categories_that_xgboost_stores_garbled(tmp_path):
    frame = X.assign(home=X.home.cat.rename_categories(["bâteau", "чужой", "own"]))
    fitted = classifier().fit(frame, Y)
    assert_it_obeys(fitted.predict, xv.from_xgboost(fitted, frame), frame)
    with pytest.raises(xv.InputError, match="garbled"):
        xv.from_xgboost(fitted)


@pytest.mark.parametrize(
    ("encoder", "rest", "threshold"),
    [
        (pp.OneHotEncoder(handle_unknown="ignore"), "passthrough", 0),
        (pp.OneHotEncoder(handle_unknown="ignore"), "passthrough", 1),
        (
            pp.OrdinalEncoder(),
            make_pipeline(SimpleImputer(add_indicator=True), pp.StandardScaler()),
            0,
        ),
    ],
    ids=["dense", "sparse", "scaled"],
)
def test_pipelines(encoder, rest, threshold):
    frame = X.astype({"home": object})
    steps = make_column_transformer((encoder, ["home"]), remainder=rest, sparse_threshold=threshold)
    pipeline = make_pipeline(steps, classifier()).fit(frame, THREE)
    model = xv.from_sklearn(pipeline, frame)
    assert model.feature_names == tuple(X)
    assert_it_obeys(pipeline.predict, model, frame)


def test_one_hot_groups_and_a_threshold():
    frame = pd.get_dummies(X, dtype=int)
    fitted = classifier().fit(frame, Y)
    groups = {"home": [name for name in frame if name.startswith("home")]}
    model = xv.from_xgboost(fitted, frame, groups=groups, threshold=0.8, classes=["no", "yes"])
    found = xv.explain(model, X[:50], check=False)
    assert [r.prediction == "yes" for r in found] == [
        *(fitted.predict_proba(frame[:50])[:, 1] >= 0.8)
    ]


def test_the_commands(tmp_path):
    classifier().fit(X, THREE).save_model(source := tmp_path / "booster.json")
    X[:6].to_csv(rows := tmp_path / "rows.csv", index=False)
    result = cli(
        "import", source, "--data", rows, "--classes", "a,b,c", "-o", model := tmp_path / "m.json"
    )
    assert result.exit_code == 0 and "agrees with XGBoost on 6 rows" in result.output
    one, two = (records("certify", model, rows, "--jobs", jobs) for jobs in (1, 2))
    assert one == two and xv.verify(xv.load_model(model), rows, one).certified
    assert cli("certify", model, rows, "-o", tmp_path / "b", "--export-proofs").exit_code == 0
    assert xv.recheck(tmp_path / "b", model=model, rows=rows).certified
    rival = next(label for label in "abc" if label != one[0]["prediction"])
    assert (
        records("explain", model, rows, "--rows", 1, "--versus", rival)[0]["verdict"] == "certified"
    )
    assert "18 trees" in cli("show", model).output


@pytest.mark.parametrize(
    "command", [["paxp"], ["explain", "--inflate"], ["ffa", "--method", "count"]]
)
def test_what_is_not_offered_for_trees(command, tmp_path):
    files = on_disk(tmp_path, xv.load_model(STUMPS), [[1, "a"]])
    assert "not offered for trees" in refusal(*command, *files)


def test_a_printed_rule_that_crosses_a_split_is_refuted():
    claim = {"row": 1, "explanations": [["x", "c"]]}
    for text, verdict in (
        ("x >= 1", "certified"),
        ("x = 2", "certified"),
        ("x is a number", "refuted"),
    ):
        (found,) = xv.verify(
            xv.load_model(STUMPS), [[2, "a"]], [claim | {"conditions": {"x": text}}]
        )
        assert found.verdict == verdict


def test_no_time_gives_an_inconclusive_record_and_a_bundle_that_says_so(tmp_path):
    result = xv.certify(xv.load_model(STUMPS), [2, "a"], timeout=1e-9, output=tmp_path)
    assert result.verdict == "inconclusive" and "Not confirmed" in str(result)
    assert xv.recheck(tmp_path).exit_code == 3
    assert xv.explain(xv.load_model(STUMPS), [2, "a"], timeout=1e-9).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 1}, "unknown key 'trees'"),
        ({"trees": []}, "no trees"),
        ({"trees": [{"nodes": []}]}, "not a tree"),
        ({"trees": [{"nodes": [{"feature": "x", "yes": 0, "no": 1}, "1"]}]}, "not a tree"),
        (
            {"trees": [{"nodes": [{"feature": "x", "yes": 1, "no": 7}, "1"]}]},
            "tree 1: node 0: 'no' is '7'",
        ),
        (
            {"trees": [{"nodes": [{"feature": "xx", "yes": 1, "no": 2}, "1", "2"]}]},
            "did you mean 'x'",
        ),
        (
            {"trees": [{"nodes": [{"feature": "c", "below": 1, "yes": 1, "no": 2}, "1", "2"]}]},
            "'below'",
        ),
        (
            {"trees": [{"nodes": [{"feature": "c", "among": ["z"], "yes": 1, "no": 2}, "1", "2"]}]},
            "no category",
        ),
        (
            {
                "inputs": "float32",
                "trees": [{"nodes": [{"feature": "x", "below": 0.1, "yes": 1, "no": 2}, "1", "2"]}],
            },
            "not a float32",
        ),
    ],
)
def test_bad_trees(change, words):
    with pytest.raises(xv.InputError, match=words):
        xv.load_model(STUMPS | change)


def test_what_cannot_be_imported(tmp_path):
    for source, words in (
        (xgboost.XGBClassifier(), "not fitted"),
        (xgboost.XGBRegressor(n_estimators=1).fit(NUMBERS, Y), "not an XGBoost classifier"),
        (
            xgboost.XGBRegressor(n_estimators=1).fit(NUMBERS, Y).get_booster(),
            "does not choose one class",
        ),
        (xgboost.XGBClassifier(booster="gblinear", n_estimators=1).fit(NUMBERS, Y), "has no trees"),
        (classifier(multi_strategy="multi_output_tree").fit(NUMBERS, THREE), "a value per class"),
    ):
        with pytest.raises(xv.InputError, match=words):
            xv.from_xgboost(source)
    (path := tmp_path / "other.json").write_text("{}")
    assert "other.json: this is not an XGBoost model" in refusal(
        "import", path, "-o", tmp_path / "m"
    )


def test_categories_that_an_older_xgboost_did_not_store(tmp_path):
    frame = pd.DataFrame({"g": pd.Categorical([1, 2, 3] * 30)})
    classifier().fit(frame, frame.g == 2).save_model(path := tmp_path / "old.json")
    stored = json.loads(path.read_text()) | {"version": [3, 0, 5]}
    del stored["learner"]["gradient_booster"]["model"]["cats"]
    path.write_text(json.dumps(stored))
    assert [r.prediction for r in xv.explain(xv.from_xgboost(path, frame), frame[:3])] == [*"010"]
    for data in (None, frame.astype(int)):
        with pytest.raises(xv.InputError, match="did not store its categories"):
            xv.from_xgboost(path, data)


def test_the_command_asks_for_the_float_type_if_a_decision_hangs_on_it(tmp_path):
    frame = pd.DataFrame({"x": np.arange(200) / 7}, dtype="float32")
    head = classifier(n_estimators=20, max_depth=8, min_child_weight=0)
    pipeline = make_pipeline(pp.StandardScaler(), head).fit(frame, np.arange(200) // 3 % 2)
    joblib.dump(pipeline, source := tmp_path / "pipeline.joblib")
    frame.to_csv(rows := tmp_path / "rows.csv", index=False)
    command = ("import", source, "--allow-pickle", "--data", rows, "-o", tmp_path / "m.json")
    assert "--inputs" in refusal(*command)
    assert cli(*command, "--inputs", "float32").exit_code == 0
    found = records("explain", tmp_path / "m.json", rows, "--no-check")
    assert [int(r["prediction"]) for r in found] == pipeline.predict(frame).tolist()


def test_numbered_columns_and_a_category_whose_code_means_missing():
    frame = X.set_axis(range(4), axis=1)
    fitted = classifier(missing=0).fit(frame, Y)
    found = xv.explain(xv.from_xgboost(fitted, frame), frame[:80], check=False)
    assert [int(r.prediction) for r in found] == fitted.predict(frame[:80]).tolist()


def test_an_open_bound_on_an_integer_is_confirmed():
    features = [STUMPS["features"][0] | {"integer": True}, STUMPS["features"][1]]
    claim = {"row": 1, "explanations": [["x"]], "conditions": {"x": "x < 1"}}
    assert xv.verify(xv.load_model(STUMPS | {"features": features}), [[0, "a"]], [claim]).certified
