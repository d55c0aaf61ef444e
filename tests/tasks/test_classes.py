"""Additive models with several classes."""

import json

import numpy as np
import pytest
import z3
from sklearn import linear_model as lm
from sklearn import naive_bayes as nb
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler
from sklearn.svm import SVC, LinearSVC
from support import cli, document, on_disk, records, refusal

import xlcverify as xv
from xlcverify.fuzzing import own
from xlcverify.fuzzing.generators import generate, truths_of
from xlcverify.fuzzing.traits import TRAITS, chosen_traits, corners_of

X, Y = load_iris(return_X_y=True)
PULLED = document(
    [
        {"name": "x", "kind": "real", "weight": ["-1", "0", "1"], "lower": "-4", "upper": "4"},
        {"name": "y", "kind": "real", "weight": ["0", "1", "0"], "lower": "0", "upper": "2"},
    ],
    ["0", "0", "0"],
    ["low", "middle", "high"],
)


@pytest.fixture
def files(tmp_path):
    return on_disk(tmp_path, xv.load_model(PULLED), [[0.5, 1], [1, 1], [-1, 1]])


@pytest.mark.long
@pytest.mark.parametrize("without", [["binary", "trees"], ["additive"]], ids=["classes", "trees"])
def test_every_property_against_brute_force(without):
    held, corners = set(), set()
    for number in range(60):
        case = generate(9, number, chosen_traits(TRAITS, without))
        report = own.examine(case, list(own.PROPERTIES), str(number))
        assert report.fault is None, case.files()
        held |= report.held
        corners.update(*map(corners_of, truths_of(case)))
    assert {"subsets", "certification", "attribution", "rivalry", "refutation", "checker"} <= held
    assert ("covers" in held) == (len(without) == 2)
    assert "tie between classes" in corners and ("row on a split" in corners) == (len(without) == 1)


def test_the_first_maximum_wins_and_opposite_pulls_give_an_equality(files):
    found = records("certify", *files)
    assert [r["prediction"] for r in found] == ["middle", "middle", "low"]
    assert found[0]["conditions"] == {"x": "x = 0.5", "y": "y >= 1"}
    assert found[2]["conditions"] == {"x": "x <= -1", "y": "y <= 1"}
    assert [w["prediction"] for w in found[0]["witnesses"]] == ["high", "high"]
    assert xv.verify(xv.load_model(files[0]), files[1], found).certified


def test_versus_is_a_binary_question(files):
    (found,) = records("explain", *files, "--versus", "high", "--rows", 1, "--inflate")
    assert (found["versus"], found["conditions"]) == ("high", {"x": "x <= 0.5", "y": "y >= 1"})
    changed = cli("explain", *files, "--versus", "high", "--kind", "cxp", "--rows", 1)
    assert "GETS high ahead of middle" in changed.output
    assert "THEN middle rather than high" in cli("explain", *files, "--versus", "high").output
    for command in (
        ["paxp"],
        ["reasons"],
        ["certify", "--delta", 0.9],
        ["ffa", "--method", "count"],
    ):
        assert {r["verdict"] for r in records(*command, *files, "--versus", "high")} == {
            "certified"
        }
    assert "predicted 'low' itself" in records("ffa", *files, "--versus", "low", code=2)[2]["error"]
    model = xv.load_model(files[0])
    assert xv.verify(model, files[1], [found]).certified
    claim = {"row": 3, "explanations": [["x"]], "versus": "high"}
    assert xv.verify(model, files[1], [claim]).certified
    assert xv.verify(model, files[1], [claim | {"versus": None}])[0].verdict == "refuted"


def test_a_false_witness_is_refuted(files):
    claim = {"row": 1, "kind": "cxp", "explanations": [["x"]]}
    for cell, label, verdict in (
        ("4", "high", "certified"),
        ("4", "low", "refuted"),
        ("0", "low", "refuted"),
    ):
        witness = {"changes": {"x": cell}, "prediction": label}
        (found,) = xv.verify(xv.load_model(PULLED), files[1], [claim | {"witnesses": [witness]}])
        assert found.verdict == verdict


@pytest.mark.parametrize(
    "command",
    [
        ["paxp"],
        ["precision", "--features", "x"],
        ["certify", "--delta", "0.9"],
        ["explain", "--inflate"],
        ["ffa", "--method", "estimate"],
    ],
)
def test_what_needs_two_classes_says_so(files, command):
    assert "--versus CLASS" in refusal(*command, *files)
    assert "did you mean 'high'" in refusal(*command, *files, "--versus", "hig")


def test_a_feature_that_matters_to_a_later_class_needs_its_column():
    same = ["0", "0", "0"]
    entry = {"kind": "categorical", "other": same, "missing": same}
    features = [
        entry | {"name": "a", "weights": {"on": ["0", "1", "0"]}},
        entry | {"name": "b", "weights": {"on": same}},
    ]
    model = xv.load_model(document(features, same, "pqr"))
    assert xv.explain(model, {"a": "on"}).prediction == "q"
    with pytest.raises(xv.InputError, match="missing column 'a'"):
        xv.explain(model, {"b": "on"})


@pytest.mark.long
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_every_row_is_certified(load, tmp_path):
    rows, labels = load(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), lm.LogisticRegression()).fit(rows, labels)
    found = xv.certify(xv.from_sklearn(pipeline, rows), rows)
    assert found.certified and [int(r.prediction) for r in found] == pipeline.predict(rows).tolist()


@pytest.mark.long
def test_ten_classes():
    rows, labels = load_digits(return_X_y=True)
    model = xv.from_sklearn(lm.LogisticRegression(max_iter=100).fit(rows / 16, labels), rows / 16)
    found = xv.explain(model, rows[:5] / 16)
    assert found.certified and {r.minimal for r in found} == {"subset"}
    assert xv.explain(model, rows[0] / 16, kind="cxp", smallest=True).certified
    rough = xv.ffa(model, rows[0] / 16, method="marco", limit=20)
    assert (rough.verdict, rough.samples, rough.margin) == ("inconclusive", 20, None)
    assert "no error bound" in str(rough)
    smallest = xv.explain(model, rows[1] / 16, smallest=True)
    assert smallest.certified and smallest.smallest < found[1].smallest
    cut_short = xv.explain(model, rows[0] / 16, smallest=True, timeout=1e-6, check=False)
    assert (cut_short.verdict, cut_short.minimal) == ("inconclusive", "subset")


@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(fit_intercept=False),
        lm.SGDClassifier(random_state=0),
        lm.RidgeClassifier(),
        lm.Perceptron(),
        LinearDiscriminantAnalysis(),
        nb.MultinomialNB(),
        nb.ComplementNB(),
        nb.BernoulliNB(binarize=3.0),
        make_pipeline(KBinsDiscretizer(encode="ordinal", strategy="uniform"), nb.CategoricalNB()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_estimator_agrees_with_each_witness(estimator, tmp_path):
    names = np.array(["a", "b", "c"])
    xv.save_model(xv.from_sklearn(estimator.fit(X, names[Y]), X), tmp_path / "model.json")
    found = xv.certify(xv.load_model(tmp_path / "model.json"), X[::15])
    assert found.certified and [r.prediction for r in found] == estimator.predict(X[::15]).tolist()
    for row, result in zip(X[::15], found, strict=True):
        for witness in () if result.warnings else result.witnesses:
            point = [float(witness.changes.get(f"x{i}", x)) for i, x in enumerate(row)]
            assert estimator.predict([point])[0] == witness.prediction


def test_what_cannot_be_imported():
    with pytest.raises(xv.InputError, match="votes by pairs"):
        xv.from_sklearn(SVC(kernel="linear").fit(X, Y), X)
    with pytest.raises(xv.InputError, match="leave out the threshold"):
        xv.from_sklearn(lm.LogisticRegression(max_iter=500).fit(X, Y), X, threshold=0.4)
    with pytest.raises(xv.InputError, match="several labels"):
        xv.from_sklearn(lm.RidgeClassifier().fit(X, np.eye(3, dtype=int)[Y]), X)


def test_a_cnbc_file_with_three_classes(tmp_path):
    (path := tmp_path / "m.cnbc").write_text("3\n0.2\n0.3\n0.5\n1\n2\n0.9 0.1\n0.1 0.9\n0.2 0.8\n")
    found = xv.certify(xv.load_model(path), [["0"], ["1"]])
    assert found.certified and [r.prediction for r in found] == ["0", "2"]


def test_a_bundle_with_proofs(files, tmp_path):
    assert (
        cli("certify", *files, "-o", tmp_path / "b", "--export-proofs", "--jobs", 2).exit_code == 0
    )
    assert json.loads((tmp_path / "b" / "manifest.json").read_text())["version"] == 2
    assert xv.recheck(tmp_path / "b", model=files[0], rows=files[1]).certified
    context, script = z3.Context(), (tmp_path / "b" / "proofs" / "row-1.smt2").read_text()
    assert set(z3.Z3_eval_smtlib2_string(context.ref(), script).split()) == {"unsat"}
