"""ONNX files, as skl2onnx writes them. Their own runtime says what is right."""

import importlib.util

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes, german
from onnx import helper
from skl2onnx import to_onnx
from sklearn import linear_model as lm
from sklearn import naive_bayes as nb
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer as columns
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from support import cli, records

import xlcverify as xv
from xlcverify.importers.onnx import standard
from xlcverify.importers.onnx.tensors import Operator

pytestmark = pytest.mark.filterwarnings("ignore")

WIDE, Y, GRADES = applicants()
X = WIDE.astype({"pay": "float32", "debt": "float32"})
NUMBERS = ["pay", "debt"]


def mixed():
    return columns(
        (make_pipeline(SimpleImputer(), pp.StandardScaler()), NUMBERS),
        (pp.OneHotEncoder(handle_unknown="ignore", drop="first"), ["home"]),
        (pp.OneHotEncoder(), ["cards"]),
    )


def scaled():
    return columns((make_pipeline(SimpleImputer(), pp.MinMaxScaler(clip=True)), NUMBERS))


def binned(encode):
    bins = make_pipeline(
        SimpleImputer(), pp.StandardScaler(), pp.KBinsDiscretizer(4, encode=encode)
    )
    return columns((bins, NUMBERS), (pp.OrdinalEncoder(), ["home"]))


PIPELINES = {
    "logistic": (mixed, lm.LogisticRegression, Y),
    "multinomial": (mixed, lm.LogisticRegression, GRADES),
    "each against the rest": (mixed, lambda: OneVsRestClassifier(lm.LogisticRegression()), GRADES),
    "clipped": (scaled, lm.Perceptron, Y),
    "calibrated": (mixed, lambda: CalibratedClassifierCV(LinearSVC(), ensemble=False), Y),
    "sgd": (mixed, lambda: lm.SGDClassifier("log_loss", alpha=0.05, random_state=0), GRADES),
    "svc": (scaled, lambda: SVC(kernel="linear"), Y),
    "binned": (lambda: binned("onehot-dense"), lm.RidgeClassifier, Y),
    "categorical": (lambda: binned("ordinal"), nb.CategoricalNB, Y),
    "bernoulli": (mixed, lambda: nb.BernoulliNB(binarize=0.3), GRADES),
    "complement": (scaled, nb.ComplementNB, Y),
    "gaussian": (mixed, nb.GaussianNB, Y),
    "squared": (lambda: columns((pp.PolynomialFeatures(2), ["pay"])), lm.LogisticRegression, Y),
}


def exported(path, steps, head, rows, labels):
    fitted = make_pipeline(*steps, head).fit(rows, labels)
    has_map = isinstance(
        rows, pd.DataFrame
    )  # ZipMap takes no float64, which only arrays have here.
    options = {"zipmap": has_map} if hasattr(head, "predict_proba") else {}
    onnx.save(to_onnx(fitted, rows[:1], options={id(head): options}), path)
    return path


def runner(path, like, output=0):
    session = onnxruntime.InferenceSession(path)

    def run(rows):
        rows = rows[like.columns].astype(like.dtypes)
        pairs = zip(session.get_inputs(), rows, strict=True)
        return session.run(None, {own.name: rows[[name]].to_numpy() for own, name in pairs})[output]

    return run


@pytest.fixture(scope="module")
def logistic(tmp_path_factory):
    path = tmp_path_factory.mktemp("onnx") / "m.onnx"
    return exported(path, [mixed()], lm.LogisticRegression(), X, Y)


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline(name, tmp_path):
    steps, head, labels = PIPELINES[name]
    path = exported(tmp_path / "m.onnx", [steps()], head(), X, labels)
    assert_accepted(xv.from_file(path, X), X, runner(path, X), tmp_path / "bundle", 6)


def test_float64_rows_are_rounded_as_they_are_for_the_runtime(tmp_path):
    path = exported(tmp_path / "m.onnx", [binned("onehot-dense")], lm.LogisticRegression(), X, Y)
    model = xv.from_file(path, WIDE)
    edges = np.array([float(edge) for edge in model.features[0].edges])
    near = (edges[:, None] * (1 + np.linspace(-2e-7, 2e-7, 41))).ravel()
    rows = pd.concat([WIDE[:12].assign(pay=pay) for pay in near], ignore_index=True)
    assert classes(model, rows) == runner(path, X)(rows).tolist()


@pytest.mark.parametrize("head", [lm.LogisticRegression, nb.GaussianNB])
@pytest.mark.parametrize("width", ["float32", "float64"])
def test_one_tensor_of_unnamed_columns_and_a_threshold(head, width, tmp_path):
    rows, path = WIDE[["pay", "cards"]], tmp_path / "m.onnx"
    exported(path, [pp.StandardScaler()], head(), rows.to_numpy(width), Y)
    chances = onnxruntime.InferenceSession(path).run(None, {"X": rows.to_numpy(width)})[1]
    model = xv.from_file(path, rows, threshold=0.3)
    assert model.feature_names == ("pay", "cards")
    assert classes(model, rows) == np.where(chances[:, 1] >= 0.3, "good", "bad").tolist()
    assert xv.from_file(path, rows.to_numpy()).feature_names == ("x0", "x1")


def test_columns_keep_the_names_that_the_converter_changed(tmp_path):
    rows = X[["pay", "cards"]].set_axis(["net pay", "2nd-cards"], axis=1)
    steps = columns((pp.StandardScaler(), list(rows)))
    path = exported(tmp_path / "m.onnx", [steps], lm.LogisticRegression(), rows, Y)
    assert xv.from_file(path, rows.iloc[:, ::-1]).feature_names == tuple(rows)
    rows.to_csv(tmp_path / "x.csv", index=False)
    cli("import", path, "--data", tmp_path / "x.csv", "-o", tmp_path / "m.json")
    assert xv.load_model(tmp_path / "m.json").feature_names == tuple(rows)


def test_unseen_and_missing_values_are_taken_where_the_file_takes_them(logistic):
    model = xv.from_file(logistic, X)
    odd = X.assign(home="tent", pay=np.nan)
    assert classes(model, odd) == runner(logistic, X)(odd).tolist()
    with pytest.raises(xv.InputError, match="unknown category '7'"):
        xv.explain(model, X.iloc[0].to_dict() | {"cards": 7})
    narrow = xv.from_file(logistic, X, unseen=False)
    pay, debt, _, home = narrow.features
    assert (pay.missing, home.other) == (None, None)
    assert debt.missing is not None


@pytest.mark.parametrize(
    ("steps", "head", "message"),
    [
        ([], RandomForestClassifier(2), "TreeEnsembleClassifier node .* is not supported"),
        ([], SVC(), "'RBF' kernel is not additive"),
        ([], lm.LinearRegression(), "is not supported|export a classifier"),
        ([pp.Normalizer()], lm.LogisticRegression(), "divides each column by a norm"),
        ([pp.PolynomialFeatures(2)], lm.LogisticRegression(), "joins 'X_0' and 'X_1'"),
    ],
)
def test_what_is_not_additive_is_refused(steps, head, message, tmp_path):
    rows = X[["pay", "cards"]].to_numpy("float32")
    path = exported(tmp_path / "m.onnx", steps, head, rows, (Y == "good").astype(int))
    with pytest.raises(xv.InputError, match=rf"^ONNX file \S+m.onnx: .*({message})"):
        xv.from_file(path, rows)


def hand_made(path, *nodes, **constants):
    """The nodes turn X into Z, which a classifier then takes."""
    options = {"coefficients": [0.0, 0, 1, 1], "intercepts": [0.0, -1], "classlabels_ints": [0, 1]}
    head = helper.make_node(
        "LinearClassifier", ["Z"], ["label", "p"], domain="ai.onnx.ml", **options
    )
    graph = helper.make_graph(
        [*nodes, head],
        "made",
        [helper.make_tensor_value_info("X", onnx.TensorProto.FLOAT, [None, 2])],
        [helper.make_tensor_value_info("label", onnx.TensorProto.INT64, [None])],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def test_a_step_that_depends_on_the_batch_is_refused(tmp_path):
    total = helper.make_node("ReduceSum", ["X", "axes"], ["total"])
    centred = helper.make_node("Sub", ["X", "total"], ["Z"])
    path = hand_made(tmp_path / "m.onnx", total, centred, axes=np.array([0]))
    with pytest.raises(xv.InputError, match="depends on the other rows of the batch"):
        xv.from_file(path, np.eye(2))
    shape = helper.make_node("Shape", ["X"], ["shape"])
    lengths = helper.make_node("Cast", ["shape"], ["lengths"], to=onnx.TensorProto.FLOAT)
    hand_made(path, shape, lengths, helper.make_node("Div", ["X", "lengths"], ["Z"]))
    with pytest.raises(xv.InputError, match="depends on the other rows of the batch"):
        xv.from_file(path, np.eye(2))


def test_an_unknown_attribute_is_refused_and_an_unneeded_node_is_never_run(tmp_path):
    stray = helper.make_node("Anything", ["X"], ["unused"], domain="my.library")
    path = hand_made(tmp_path / "m.onnx", stray, helper.make_node("Identity", ["X"], ["Z"]))
    assert classes(xv.from_file(path, np.eye(2)), np.array([[0.0, 0], [1, 1]])) == ["0", "1"]
    hand_made(path, helper.make_node("Add", ["X", "X"], ["Z"], broadcast=1))
    with pytest.raises(xv.InputError, match="the attribute 'broadcast'"):
        xv.from_file(path, np.eye(2))


def test_external_data_is_read_only_from_the_files_own_folder(tmp_path):
    (folder := tmp_path / "model").mkdir()
    path = hand_made(
        folder / "m.onnx", helper.make_node("Mul", ["X", "w"], ["Z"]), w=np.float32([2, 3])
    )
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="w.bin", size_threshold=0)
    assert [f.weight for f in xv.from_file(path, np.eye(2)).features] == [2, 3]
    (folder / "w.bin").rename(tmp_path / "w.bin")
    (folder / "w.bin").symlink_to(tmp_path / "w.bin")
    saved = onnx.load(path, load_external_data=False)
    for location in ("w.bin", "../w.bin", str(tmp_path / "w.bin")):
        saved.graph.initializer[0].external_data[0].value = location
        path.write_bytes(saved.SerializeToString())
        with pytest.raises(xv.InputError, match=r"ONNX file .* outside its folder"):
            xv.from_file(path, np.eye(2))


def test_a_misread_operator_fails_the_check(tmp_path, monkeypatch):
    path = hand_made(
        tmp_path / "m.onnx", helper.make_node("Mul", ["X", "w"], ["Z"]), w=np.float32([1, 1.001])
    )
    monkeypatch.setitem(standard.OPERATORS, "Mul", Operator(lambda step: step.first))
    with pytest.raises(xv.InputError, match="ONNX Runtime gives"):
        xv.from_file(path, np.eye(2))


def test_a_damaged_file_gets_a_message(logistic, tmp_path):
    whole, draw, path = logistic.read_bytes(), np.random.default_rng(0), tmp_path / "m.onnx"
    refused = 0
    for place in draw.integers(0, len(whole), 60):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 5]) + whole[place + 1 :])
        try:
            xv.from_file(path, X[:20])
        except xv.InputError as error:
            assert str(error).startswith("ONNX file")
            refused += 1
    assert refused > 20


def test_it_says_when_the_runtime_is_absent(logistic, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "onnxruntime" else find(name)
    )
    with pytest.warns(UserWarning, match=r"^ONNX file \S+: no outside evaluator is installed"):
        xv.from_file(logistic, X)


def test_the_command(logistic, tmp_path):
    rows, model = tmp_path / "rows.csv", tmp_path / "m.json"
    WIDE.to_csv(rows, index=False)
    done = cli("import", logistic, "--data", rows, "-o", model)
    assert "agrees with ONNX Runtime on the ONNX file, on 240 rows" in done.output
    found = records("explain", model, rows, "--no-check")
    assert [record["prediction"] for record in found] == runner(logistic, X)(X).tolist()


@pytest.mark.long
@pytest.mark.parametrize("head", [lm.LogisticRegression, nb.BernoulliNB, nb.GaussianNB])
def test_german(data, head, tmp_path):
    rows, labels = german(data)
    numbers = list(rows.select_dtypes("number"))
    rows = rows.astype(dict.fromkeys(numbers, "float32"))
    steps = columns((pp.StandardScaler(), numbers), remainder=pp.OneHotEncoder(sparse_output=False))
    path = exported(tmp_path / "m.onnx", [steps], head(), rows, labels)
    assert_accepted(xv.from_file(path, rows), rows, runner(path, rows), tmp_path / "bundle")
