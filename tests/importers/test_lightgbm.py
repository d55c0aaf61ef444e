"""LightGBM's real decisions, from the exact model of its trees."""

import random
import re
from collections import defaultdict

import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from support import cli, records
from tree_acceptance import (
    DECLARED,
    GRADES,
    NUMBERS,
    X,
    Y,
    assert_agrees,
    assert_bundle_is_accepted,
    assert_faithful,
    assert_witnesses_flip,
    predictions,
    public,
)

import xlcverify as xv
from xlcverify.api.importing import lightgbm_trees
from xlcverify.formats.models.writer import model_document

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")
long = pytest.mark.long
ZEROS = np.where((X.debt == 0) | (Y == "good") & (X.cards != 0), "good", "bad")


def classifier(**options):
    small = {"n_estimators": 4, "num_leaves": 6, "learning_rate": 0.6, "n_jobs": 1, "verbose": -1}
    lenient = {"min_child_samples": 5, "min_data_per_group": 5, "cat_smooth": 1}
    return lightgbm.LGBMClassifier(**small | lenient | options)


def own_thresholds(fitted):
    found = defaultdict(set)
    for split in fitted.booster_.trees_to_dataframe().itertuples():
        if split.decision_type == "<=" and abs(split.threshold) < 1e30:
            found[split.split_feature].add(split.threshold)
    return found


def errors(model, rows):
    return [getattr(result, "error", "") or "" for result in xv.explain(model, rows, check=False)]


@pytest.fixture(scope="module")
def text():
    return classifier().fit(DECLARED, Y).booster_.model_to_string()


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, ZEROS),
        ({"zero_as_missing": True}, ZEROS),
        pytest.param({}, GRADES, marks=long),
        pytest.param({"use_missing": False}, Y, marks=long),
        pytest.param({"objective": "multiclassova", "sigmoid": 0.7}, GRADES, marks=long),
        pytest.param({"objective": "multiclass", "num_class": 2}, Y, marks=long),
        pytest.param({"objective": "cross_entropy"}, Y, marks=long),
        pytest.param({"boosting_type": "dart"}, Y, marks=long),
        pytest.param({"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}, Y, marks=long),
    ],
)
def test_classifiers_and_their_files(options, labels, tmp_path):
    fitted = classifier(**options).fit(DECLARED, labels)
    model = xv.from_sklearn(fitted, DECLARED)
    assert_faithful(model, DECLARED, fitted.predict, own_thresholds(fitted), tmp_path / "bundle")
    fitted.booster_.save_model(path := tmp_path / "model.txt")
    from_file = xv.from_lightgbm(path, X, classes=fitted.classes_)
    assert model_document(from_file) == model_document(model)


@long
def test_a_file_needs_no_data(text, tmp_path):
    (path := tmp_path / "model.txt").write_text(text)
    booster = lightgbm.Booster(model_str=text)
    assert_faithful(
        xv.from_lightgbm(path), DECLARED, lambda rows: 1 * (booster.predict(rows) > 0.5)
    )


@long
@pytest.mark.parametrize("options", [{}, {"zero_as_missing": True}], ids=["nan", "zero"])
@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_after_steps(options, sparse_threshold):
    steps = make_column_transformer(
        (pp.StandardScaler(), ["pay"]),
        (SimpleImputer(add_indicator=True), ["debt"]),
        (pp.OneHotEncoder(handle_unknown="ignore"), ["home"]),
        remainder="passthrough",
        sparse_threshold=sparse_threshold,
    )
    fitted = make_pipeline(steps, classifier(**options)).fit(X, ZEROS)
    assert_faithful(xv.from_lightgbm(fitted, X), X, fitted.predict)


@long
def test_categories_after_steps():
    steps = make_column_transformer((pp.OrdinalEncoder(), ["home"]), remainder="passthrough")
    fitted = make_pipeline(steps, classifier())
    fitted.fit(X, Y, lgbmclassifier__categorical_feature=[0, 3])
    assert_faithful(xv.from_sklearn(fitted, X), X, fitted.predict)
    steps = make_column_transformer((pp.StandardScaler(), ["pay"]), remainder="passthrough")
    fitted = make_pipeline(steps.set_output(transform="pandas"), classifier()).fit(DECLARED, Y)
    assert_faithful(xv.from_sklearn(fitted, DECLARED), DECLARED, fitted.predict)


def test_an_ordered_category_is_split_by_its_code_and_names_keep_their_spaces():
    grade = pd.Categorical(X.cards.map({0: 30, 1: 10, 2: 20}), [30, 10, 20], ordered=True)
    rows = pd.DataFrame({"has debt": 1 * (X.debt > 0), "my grade": grade, "home": DECLARED.home})
    fitted = classifier().fit(rows, (X.cards == 1) ^ (X.home == "own"))
    model = xv.from_lightgbm(fitted, rows)
    assert model.feature_names == tuple(rows)
    assert_agrees(model, rows, fitted.predict)
    with pytest.raises(xv.InputError, match="which columns its pandas categories belong to"):
        xv.from_lightgbm(fitted)


@long
def test_numbers_as_categories_and_bare_codes():
    labels = (X.cards == 1) ^ (X.pay > 6)
    rows = NUMBERS.assign(cards=(10 * X.cards + 5).astype("category"))
    fitted = classifier().fit(rows, labels)
    model = xv.from_lightgbm(fitted)
    assert_faithful(model, rows, fitted.predict)
    assert "for codes" in errors(model, rows[:1].to_numpy(float))[0]
    fitted = classifier().fit(NUMBERS, labels, categorical_feature=["cards"])
    model = xv.from_lightgbm(fitted, NUMBERS)
    assert_faithful(model, NUMBERS, fitted.predict)
    assert "is no code" in errors(model, NUMBERS[:1].assign(cards=1.5))[0]
    assert "declares 'cards'" in errors(model, rows[:1])[0]


def test_rows_that_lightgbm_takes_for_other_values_are_refused():
    rows = np.column_stack([2**30 + np.arange(60.0), np.arange(60) % 3 - 1])
    fitted = classifier().fit(rows, (rows[:, 0] > 2**30 + 20) & (rows[:, 1] >= 0))
    model, last = xv.from_lightgbm(fitted, rows), rows[-1:]
    assert fitted.predict(last) != fitted.predict(last.astype(int))
    assert "rounds" in errors(model, last.astype(int))[0]
    last[0, 1] = -1.0000000180025095e-35
    assert fitted.predict(last) != fitted.predict(sparse.csr_matrix(last))
    assert "only in a dense row" in errors(model, sparse.csr_matrix(last))[0]
    assert_agrees(model, rows, fitted.predict)


@long
@pytest.mark.parametrize("zero_as_missing", [False, True])
def test_sparse_rows_and_float32(zero_as_missing):
    for rows in (sparse.csr_matrix(NUMBERS), NUMBERS.astype("float32")):
        fitted = classifier(zero_as_missing=zero_as_missing).fit(rows, ZEROS)
        assert_agrees(xv.from_lightgbm(fitted, rows), rows, fitted.predict)


@long
def test_early_stopping_thresholds_and_calibration():
    fitted = classifier(n_estimators=40, sigmoid=2, learning_rate=1, early_stopping_round=2)
    fitted.fit(NUMBERS[:160], Y[:160], eval_set=[(NUMBERS[160:], Y[160:])])
    model = xv.from_lightgbm(fitted, NUMBERS, threshold=0.2)
    assert len(model.scores[0].trees) == fitted.best_iteration_ < 40
    expected = np.where(fitted.predict_proba(NUMBERS)[:, 1] >= 0.2, "good", "bad")
    assert predictions(model, NUMBERS) == expected.tolist()
    forest = classifier(boosting_type="rf", subsample=0.7, subsample_freq=1).fit(NUMBERS, Y)
    for wrapper in (
        FixedThresholdClassifier(FrozenEstimator(forest), threshold=0.7, pos_label="bad"),
        CalibratedClassifierCV(FrozenEstimator(fitted), method="isotonic"),
    ):
        wrapper.fit(NUMBERS, Y)
        assert_agrees(xv.from_sklearn(wrapper, NUMBERS), NUMBERS, wrapper.predict)


def test_what_is_refused():
    def own_loss(truth, scores):
        return scores - truth, np.ones(len(truth))

    regressor = lightgbm.LGBMRegressor(n_estimators=1, verbose=-1).fit(NUMBERS, X.pay)
    saturated = classifier(objective="multiclassova", learning_rate=30)
    for source, words in (
        (classifier(), "not fitted"),
        (pp.StandardScaler(), "not a LightGBM classifier"),
        (regressor, "not a LightGBM classifier"),
        (regressor.booster_, "'regression' does not choose a class"),
        (classifier(objective=own_loss).fit(NUMBERS, Y), "'custom' does not choose a class"),
        (classifier(linear_tree=True).fit(NUMBERS, Y), "without linear_tree"),
        (classifier(pred_early_stop=True).fit(NUMBERS, Y), "pred_early_stop"),
        (saturated.fit(NUMBERS, GRADES), "rounds to 1"),
    ):
        with pytest.raises(xv.InputError, match=words):
            xv.from_lightgbm(source)


@pytest.mark.parametrize(
    ("pattern", "new", "words"),
    [
        (r"(?s)end of trees.*", "", "cut short"),
        (r"(?s)end of parameters.*", "", "cut short"),
        (r"Tree=1", "Tree=2", "tree 1 is due"),
        (r"(?s)Tree=3.*(?=end of trees)", "", "not as many"),
        (r"left_child=\S+", "left_child=0", "do not make a tree"),
        (r"split_feature=\d", "split_feature=9", r"line \d+: split_feature has '9'"),
        (r"leaf_value=\S+", "leaf_value=nan", "leaf_value has 'nan'"),
        (r"leaf_value=\S+", "leaf_value=0,5", "leaf_value has '0,5'"),
        (r"num_leaves=\d", "num_leaves=9", "needs 8"),
        (r"version=v4", "version=v9", "its format is 'v9'"),
        (r"categorical:\[", "categorical:", "not JSON"),
        (r"^tree", "{}", "not LightGBM's text"),
    ],
)
def test_a_damaged_file(text, pattern, new, words, tmp_path):
    (path := tmp_path / "model.txt").write_text(re.sub(pattern, new, text, count=1))
    with pytest.raises(xv.InputError, match=f"model.txt: .*{words}"):
        xv.from_lightgbm(path)


@long
def test_any_damage_gives_a_model_or_a_clear_error(text, tmp_path):
    draw, path, loaded = random.Random(0), tmp_path / "model.txt", 0
    words = [
        "",
        "0",
        "1",
        "-1",
        "7",
        "inf",
        "1e999",
        "9" * 30,
        "\0",
        "é",
        "\n",
        "=",
        "0.5",
        "[",
        '"',
    ]
    parts = re.split(r"([ =\n:])", re.sub(r"(?s)feature_importances.*(?=pandas)", "", text))
    for _ in range(600):
        changed = list(parts)
        changed[draw.randrange(len(parts))] = draw.choice(words)
        path.write_text("".join(changed))
        try:
            trees = lightgbm_trees(path, None, None)
            trees.model(trees.stand_in(), None, unseen=True)
        except xv.InputError:
            continue
        loaded += 1
    assert 50 < loaded < 550


@long
def test_the_command(tmp_path):
    rows = DECLARED.rename(columns={"pay": "monthly pay"})
    fitted = classifier().fit(rows, GRADES)
    skops.io.dump(fitted, tmp_path / "e.skops")
    saved = fitted.booster_.model_to_string()
    (tmp_path / "model.txt").write_text(saved)
    (tmp_path / "windows.lgb").write_text(saved, "utf-16", newline="\r\n")
    rows.to_csv(table := tmp_path / "x.csv", index=False)
    for name in ("e.skops", "model.txt", "windows.lgb"):
        labels = [] if name == "e.skops" else ["--classes", "low,mid,top"]
        model = tmp_path / "m.json"
        done = cli("import", tmp_path / name, "--data", table, *labels, "-o", model)
        assert "agrees with LightGBM on 240 rows" in done.output
        found = records("explain", model, table, "--no-check", "--rows", "1-40")
        assert [record["prediction"] for record in found] == fitted.predict(rows[:40]).tolist()


@long
@pytest.mark.parametrize("name", ["adult", "german"])
def test_public_data(data, name, tmp_path):
    rows, labels = public(data, name)
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    fitted = classifier().fit(rows, labels)
    model = xv.from_lightgbm(fitted, rows)
    assert_agrees(model, rows, fitted.predict)
    assert_witnesses_flip(model, rows[:3], fitted.predict)
    assert_bundle_is_accepted(model, rows[:1], tmp_path)
