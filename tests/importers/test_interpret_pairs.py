"""An ExplainableBoostingClassifier with interactions, whose terms all become trees."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import skops.io
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import cli, document, records
from tree_acceptance import (
    GRADES,
    X,
    Y,
    assert_agrees,
    assert_faithful,
    assert_witnesses_flip,
    predictions,
    public,
)

import xlcverify as xv
from xlcverify.model.forest import forest_scores

pytestmark = pytest.mark.filterwarnings("ignore")
long = pytest.mark.long


def booster(**options):
    quick = {"outer_bags": 1, "max_rounds": 10, "smoothing_rounds": 0, "learning_rate": 0.3}
    small = {"max_bins": 12, "max_interaction_bins": 6, "interaction_smoothing_rounds": 0}
    return ExplainableBoostingClassifier(n_jobs=1, **quick | small | options)


def scrambled(fitted):
    """Fitting leaves the cells of missing and unseen values alike, which would hide a mix-up."""
    draw = np.random.default_rng(0)
    for table in fitted.term_scores_:
        table += draw.normal(size=table.shape) / 3
    return fitted


@pytest.mark.parametrize("interactions", [0, [(0, 1)]])
def test_a_word_among_numbers_is_an_error(tmp_path, interactions):
    """The classifier gives it the score of unseen values, which is not that of missing ones."""
    draw = np.random.default_rng(0)
    data = pd.DataFrame({"c": draw.normal(size=200), "a": draw.normal(size=200)})
    data.loc[::4, "c"] = np.nan
    fitted = booster(interactions=interactions).fit(data, data["c"].isna())
    xv.save_model(xv.from_sklearn(fitted, data), tmp_path / "model.json")
    model = xv.load_model(tmp_path / "model.json")

    numerals, words = ["nan", "2", " -1e0"], ["?", "NA", "", "True", "1/2"]
    rows = pd.DataFrame({"c": pd.Series((numerals + words) * 40, dtype=object), "a": 0.0})
    own = list(map(str, fitted.predict(rows[:3])))
    for count in (8, 320):  # A long table is read as arrays.
        found = [result.to_dict() for result in xv.explain(model, rows[:count], check=False)][-8:]
        assert [record["prediction"] for record in found[:3]] == own
        assert all("as an unseen value" in record["error"] for record in found[3:])

    (tmp_path / "rows.csv").write_text("c,a\nNA,0\n,0\n?,0\n")
    *missing, unclear = (result.to_dict() for result in xv.explain(model, tmp_path / "rows.csv"))
    assert [record["prediction"] for record in missing] == own[:1] * 2
    assert "as an unseen value" in unclear["error"]


def test_default_pairs(tmp_path):
    fitted = scrambled(booster().fit(X, Y))
    model = xv.from_sklearn(fitted, X)
    assert len(model.scores[0].trees) == len(fitted.term_features_) > len(X.columns)
    cuts = {name: np.hstack(fitted.bins_[i]) for i, name in enumerate(X) if name != "home"}
    assert_faithful(model, X, fitted.predict, cuts, tmp_path)


@long
def test_three_classes_and_a_term_of_three_inputs():
    types = ["continuous", "continuous", "nominal", "nominal"]
    fitted = booster(interactions=[(0, 3), (1, 2, 3)], feature_types=types).fit(X, GRADES)
    assert_faithful(xv.from_sklearn(scrambled(fitted), X), X, fitted.predict)


@long
def test_after_steps_and_with_a_threshold():
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True)), ["debt"]),
        (StandardScaler(), ["pay"]),
        (OneHotEncoder(handle_unknown="ignore"), ["home"]),
    )
    fitted = make_pipeline(steps, booster(interactions=4)).fit(X, Y)
    scrambled(fitted[-1])
    assert_faithful(xv.from_sklearn(fitted, X), X, fitted.predict)
    expected = np.where(fitted.predict_proba(X)[:, 1] >= 0.2, "good", "bad").tolist()
    assert predictions(xv.from_sklearn(fitted, X, threshold=0.2), X) == expected


@long
def test_the_command_with_flags_and_truth_values(tmp_path):
    rows = X.assign(phone=X.index % 3 == 0, flag=X.index % 2)
    fitted = scrambled(booster(interactions=[(0, 4), (3, 5)]).fit(rows, Y))
    assert_agrees(xv.from_sklearn(fitted, rows), rows, fitted.predict)
    saved, table, model = (tmp_path / name for name in ("e.skops", "x.csv", "m.json"))
    skops.io.dump(fitted, saved)
    rows.to_csv(table, index=False)
    done = cli("import", saved, "--data", table, "-o", model)
    assert done.exit_code == 0, done.output
    found = records("explain", model, table, "--no-check", "--rows", "1-40")
    assert [record["prediction"] for record in found] == fitted.predict(rows[:40]).tolist()


def test_a_term_beside_trees_is_never_dropped(tmp_path):
    feature = {"name": "c", "kind": "category", "categories": ["a"]}
    stored = document([feature], version=2, trees=[{"nodes": ["1"]}])
    with pytest.raises(xv.InputError, match="weights"):
        xv.load_model(stored | {"features": [feature | {"weights": {"a": "1"}}]})
    model = xv.load_model(stored)
    (score,) = model.scores
    weighed = (replace(score.features[0], weights={"a": Fraction(-5)}),)
    with pytest.raises(xv.InputError, match="write the term as a tree"):
        forest_scores(weighed, [score.bias], [score.trees])
    with pytest.raises(xv.InputError, match="write the term as a tree"):
        xv.save_model(replace(model, scores=(replace(score, features=weighed),)), tmp_path / "m")


@long
@pytest.mark.parametrize("name", ["adult", "german"])
def test_public_data(data, name):
    rows, labels = public(data, name)
    fitted = booster(interactions=4).fit(rows, labels)
    model = xv.from_sklearn(fitted, rows)
    assert_agrees(model, rows, fitted.predict)
    assert_witnesses_flip(model, rows[:3], fitted.predict)
