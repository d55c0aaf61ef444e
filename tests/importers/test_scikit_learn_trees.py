"""scikit-learn's trees, forests and gradient boosting."""

from collections import defaultdict
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn import ensemble as en
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from support import cli, records, refusal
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

long = pytest.mark.long
FILLED = NUMBERS.fillna(1)
KINDS = {
    "tree": partial(DecisionTreeClassifier, max_depth=4, random_state=0),
    "extra tree": partial(ExtraTreeClassifier, max_depth=5, random_state=0),
    "forest": partial(en.RandomForestClassifier, 4, max_depth=3, random_state=0),
    "extra trees": partial(en.ExtraTreesClassifier, 4, max_depth=4, random_state=0),
    "boosting": partial(en.GradientBoostingClassifier, n_estimators=4, learning_rate=0.6),
    "hist": partial(en.HistGradientBoostingClassifier, max_iter=4, max_depth=3, learning_rate=0.6),
}


def own_thresholds(fitted):
    found = defaultdict(set)
    if isinstance(fitted, en.HistGradientBoostingClassifier):
        arrays = [own.nodes for stage in fitted._predictors for own in stage]
        pairs = [(n["feature_idx"], n["num_threshold"]) for nodes in arrays for n in nodes]
    else:
        trees = [own.tree_ for own in np.ravel(getattr(fitted, "estimators_", [fitted]))]
        pairs = [pair for tree in trees for pair in zip(tree.feature, tree.threshold, strict=True)]
    for index, threshold in pairs:
        found[fitted.feature_names_in_[index]].add(threshold)
    return found


def case(kind, labels, *, is_quick=False):
    name = f"{kind}, {len(set(labels))} classes"
    return pytest.param(kind, labels, id=name, marks=() if is_quick else long)


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        *(case(kind, Y, is_quick=kind in ("forest", "boosting", "hist")) for kind in KINDS),
        *(case(kind, GRADES, is_quick=kind == "tree") for kind in KINDS),
    ],
)
def test_alone(kind, labels, tmp_path):
    rows = FILLED if kind == "boosting" else NUMBERS
    fitted = KINDS[kind]().fit(rows, labels)
    model = xv.from_sklearn(fitted, rows)
    assert (model.features[0].missing is None) == (kind == "boosting")
    assert_faithful(model, rows, fitted.predict, own_thresholds(fitted), tmp_path)


@long
@pytest.mark.parametrize("kind", ["tree", "forest", "boosting", "hist"])
def test_after_steps(kind):
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), pp.StandardScaler()), ["debt"]),
        (pp.FunctionTransformer(np.log1p), ["pay"]),
        (pp.OneHotEncoder(handle_unknown="ignore"), ["home"]),
        remainder="passthrough",
        sparse_threshold=kind != "hist",
    )
    fitted = make_pipeline(steps, KINDS[kind]()).fit(X, Y)
    model = xv.from_sklearn(fitted, X)
    assert_agrees(model, X, fitted.predict)
    assert_agrees(model, X.assign(home="tent", debt=np.nan), fitted.predict)
    assert_witnesses_flip(model, X[:4], fitted.predict)


def test_hist_gradient_boosting_takes_an_unseen_category_for_missing():
    rows = DECLARED.assign(home=DECLARED.home.mask(X.index % 9 == 0))
    fitted = KINDS["hist"](categorical_features=["cards", "home"]).fit(rows, Y)
    assert_faithful(xv.from_sklearn(fitted, rows), rows, fitted.predict)


@long
def test_hist_gradient_boosting_with_the_categories_of_an_encoder():
    encoder = pp.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    steps = make_column_transformer((pp.MinMaxScaler(), ["pay", "debt"]), (encoder, ["home"]))
    fitted = make_pipeline(steps, KINDS["hist"](categorical_features=[2])).fit(X, GRADES)
    assert_faithful(xv.from_sklearn(fitted, X), X, fitted.predict)


@pytest.mark.parametrize("labels", [Y, pytest.param(GRADES, marks=long)], ids=["two", "three"])
def test_the_ties_of_pure_leaves_are_exact_and_carry_no_warning(labels):
    fitted = en.RandomForestClassifier(6, random_state=0).fit(NUMBERS[:60], labels[:60])
    model = xv.from_sklearn(fitted, NUMBERS)
    chances = np.sort(fitted.predict_proba(NUMBERS))
    tied = NUMBERS[chances[:, -1] == chances[:, -2]][:4]
    results = xv.explain(model, tied)
    assert model.rounding_error == 0 and len(tied) == 4 and results.certified
    assert [result.prediction for result in results] == fitted.predict(tied).tolist()
    assert not any(result.warnings for result in results)


def test_a_tie_that_rounding_may_decide_carries_a_warning():
    rows = pd.DataFrame({"x": [0.0] * 3 + [1.0] * 3})
    fitted = en.RandomForestClassifier(2, bootstrap=False).fit(rows, [0, 0, 1, 0, 1, 1])
    fitted.estimators_[1].tree_.value[:] = fitted.estimators_[1].tree_.value[:, :, ::-1].copy()
    result = xv.explain(xv.from_sklearn(fitted, rows), rows.iloc[0])
    assert result.prediction == "0" and "rounding error" in result.warnings[0]


@long
@pytest.mark.parametrize(("kind", "label"), [("tree", "a"), ("boosting", "b"), ("hist", "a")])
def test_a_score_of_exactly_0(kind, label):
    rows = pd.DataFrame({"x": [0.0, 0.0, 1.0, 1.0]})
    fitted = KINDS[kind]().fit(rows, [*"abab"])
    assert (
        predictions(xv.from_sklearn(fitted, rows), rows) == [label] * 4 == [*fitted.predict(rows)]
    )


@long
@pytest.mark.parametrize(
    "head",
    [
        KINDS["tree"](),
        en.RandomForestClassifier(10, random_state=0),
        KINDS["forest"](),
        KINDS["boosting"](loss="exponential"),
    ],
    ids=["tree", "pure forest", "forest", "exponential"],
)
def test_thresholds_and_calibration(head):
    fitted = head.fit(FILLED[:80], Y[:80])
    for wrapper in (
        FixedThresholdClassifier(FrozenEstimator(fitted), threshold=0.3),
        FixedThresholdClassifier(FrozenEstimator(fitted), threshold=0.7, pos_label="bad"),
        CalibratedClassifierCV(FrozenEstimator(fitted), method="isotonic"),
    ):
        wrapper.fit(FILLED, Y)
        assert_agrees(xv.from_sklearn(wrapper, FILLED), FILLED, wrapper.predict)
    expected = np.where(fitted.predict_proba(FILLED)[:, 1] >= 0.3, "good", "bad").tolist()
    assert predictions(xv.from_sklearn(fitted, FILLED, threshold=0.3), FILLED) == expected


def test_a_cell_that_a_sparse_row_leaves_out_is_0():
    rows = sparse.csr_matrix(FILLED)
    fitted = KINDS["forest"]().fit(rows, Y)
    assert_agrees(xv.from_sklearn(fitted, rows), rows, fitted.predict)


def test_bins_that_an_encoder_shuffles_are_refused():
    rows = pd.DataFrame({"x": np.arange(90.0)})
    bins = pp.KBinsDiscretizer(3, encode="ordinal", strategy="uniform")
    fitted = make_pipeline(bins, pp.TargetEncoder(), KINDS["tree"]()).fit(rows, rows.x // 30 == 1)
    with pytest.raises(xv.InputError, match="'x': the steps take its bins out of their order"):
        xv.from_sklearn(fitted, rows[:5])


def test_what_is_refused():
    for estimator, words in (
        (KINDS["forest"](), "not fitted"),
        (KINDS["tree"]().fit(FILLED, np.column_stack([Y, Y])), "several labels"),
        (KINDS["forest"]().fit(FILLED, ["a"] * len(Y)), "only one class"),
        (KINDS["boosting"](init=LogisticRegression()).fit(FILLED, Y), "without init"),
        (en.AdaBoostClassifier(n_estimators=1).fit(FILLED, Y), "cannot import AdaBoost"),
    ):
        with pytest.raises(xv.InputError, match=words):
            xv.from_sklearn(estimator, FILLED)
    with pytest.raises(xv.InputError, match="leave out the threshold"):
        xv.from_sklearn(KINDS["tree"]().fit(FILLED, GRADES), FILLED, threshold=0.2)


@long
@pytest.mark.parametrize(
    ("kind", "rows"), [("forest", NUMBERS), ("hist", DECLARED)], ids=["a", "b"]
)
def test_the_command(kind, rows, tmp_path):
    fitted = KINDS[kind]().fit(rows, Y)
    skops.io.dump(fitted, tmp_path / "e.skops")
    joblib.dump(fitted, tmp_path / "e.joblib")
    rows.to_csv(table := tmp_path / "x.csv", index=False)
    for source in ([tmp_path / "e.skops"], [tmp_path / "e.joblib", "--allow-pickle"]):
        done = cli("import", *source, "--data", table, "-o", model := tmp_path / "m.json")
        assert done.exit_code == 0, done.output
        found = records("explain", model, table, "--no-check", "--rows", "1-40")
        assert [record["prediction"] for record in found] == fitted.predict(rows[:40]).tolist()


@long
def test_a_skops_file_is_looked_over_before_anything_in_it_runs(tmp_path):
    command = ("import", saved := tmp_path / "e.skops", "-o", tmp_path / "m.json")
    fitted = KINDS["forest"]().fit(FILLED, Y)
    fitted.estimators_[2].tree_.children_right[0] = 10**6
    skops.io.dump(fitted, saved)
    assert "nodes of a tree in it are inconsistent" in refusal(*command)
    for key in ("right", "feature_idx"):
        fitted = en.HistGradientBoostingClassifier(max_iter=2).fit(FILLED, Y)
        fitted._predictors[1][0].nodes[key][0] = 10**6
        skops.io.dump(fitted, saved)
        assert "nodes of a tree are inconsistent" in refusal(*command)
    skops.io.dump(make_pipeline(pp.FunctionTransformer(partial(np.log1p))), saved)
    assert "--trust functools.partial" in refusal(*command)


@long
@pytest.mark.parametrize("name", ["adult", "german"])
@pytest.mark.parametrize("kind", list(KINDS))
def test_public_data(data, name, kind, tmp_path):
    rows, labels = public(data, name)
    text = list(rows.select_dtypes(exclude="number"))
    if kind == "hist":
        fitted = KINDS[kind](categorical_features=text)
    else:
        encoder = pp.OneHotEncoder(handle_unknown="ignore")
        steps = make_column_transformer((encoder, text), remainder=pp.StandardScaler())
        fitted = make_pipeline(steps, KINDS[kind]())
    model = xv.from_sklearn(fitted.fit(rows, labels), rows)
    assert_agrees(model, rows, fitted.predict)
    if kind in ("boosting", "hist"):
        assert_witnesses_flip(model, rows[:3], fitted.predict)
        assert_bundle_is_accepted(model, rows[:1], tmp_path)
