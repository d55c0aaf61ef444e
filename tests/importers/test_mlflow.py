"""MLflow's model folders. Those that MLflow itself saves are tried where it is installed."""

import pickle

import numpy as np
import onnx
import pytest
import skops.io
import statsmodels.formula.api as smf
import yaml
from acceptance import applicants, assert_accepted, classes, german
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from support import cli, records, refusal
from xgboost import XGBClassifier

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y, _ = applicants()
X, GOOD = X[["pay", "cards"]].astype(float), (Y == "good").astype(int)
LINEAR = LogisticRegression().fit(X, GOOD)
TREES = XGBClassifier(n_estimators=3, max_depth=2, n_jobs=1).fit(X, GOOD)
LOGIT = smf.logit("good ~ pay + cards", X.assign(good=GOOD)).fit(disp=0)
GRAPH = to_onnx(LINEAR, X.to_numpy("float32"))


def saved(folder, flavour, key, name, write, **entry):
    folder.mkdir(exist_ok=True)
    write(folder / name)
    flavours = {
        "python_function": {"loader_module": f"mlflow.{flavour}"},
        flavour: {key: name, **entry},
    }
    (folder / "MLmodel").write_text(yaml.safe_dump({"flavors": flavours}))
    return folder


def pickled(thing):
    return lambda path: path.write_bytes(pickle.dumps(thing))


def as_skops(thing):
    return "sklearn", "pickled_model", "model.skops", lambda path: skops.io.dump(thing, path)


FOLDERS = {
    "skops": (as_skops(LINEAR), LINEAR.predict(X)),
    "pickle": (("sklearn", "pickled_model", "model.pkl", pickled(LINEAR)), LINEAR.predict(X)),
    "statsmodels": (
        ("statsmodels", "data", "model.statsmodels", pickled(LOGIT)),
        LOGIT.predict(X) > 0.5,
    ),
    "xgboost": (("xgboost", "data", "model.json", TREES.save_model), TREES.predict(X)),
    "onnx": (
        ("onnx", "data", "model.onnx", lambda path: onnx.save(GRAPH, path)),
        LINEAR.predict(X),
    ),
}


@pytest.mark.parametrize("name", FOLDERS)
def test_each_flavour_from_python_and_from_the_command(name, tmp_path):
    parts, decisions = FOLDERS[name]
    folder, rows, model = saved(tmp_path / "model", *parts), tmp_path / "x.csv", tmp_path / "m.json"
    X.to_csv(rows, index=False)
    command = ["import", folder, "--data", rows, "-o", model]
    is_pickle = name in ("pickle", "statsmodels")
    if is_pickle:
        with pytest.raises(xv.InputError, match=r"^MLflow folder .*allow-pickle"):
            xv.from_file(folder, X)
        assert "MLflow folder" in refusal(*command)
        command.append("--allow-pickle")
    expected = [str(int(label)) for label in decisions]
    assert classes(xv.from_file(folder / "MLmodel", X, allow_pickle=is_pickle), X) == expected
    assert cli(*command).exit_code == 0
    assert [
        record["prediction"] for record in records("explain", model, rows, "--no-check")
    ] == expected


class Writes:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("flavour", ["sklearn", "statsmodels", "xgboost", "onnx"])
def test_nothing_is_unpickled_whatever_the_folder_calls_it(flavour, tmp_path):
    key, write = (
        "pickled_model" if flavour == "sklearn" else "data",
        pickled(Writes(tmp_path / "ran")),
    )
    folder = saved(
        tmp_path / "model", flavour, key, "model.skops", write, serialization_format="skops"
    )
    with pytest.raises(xv.InputError, match=r"^MLflow folder"):
        xv.from_file(folder, X)
    assert "MLflow folder" in refusal("import", folder, "-o", tmp_path / "m.json")
    assert not (tmp_path / "ran").exists()


def same(table):
    return table


def test_a_folder_cannot_vouch_for_its_own_types(tmp_path):
    fitted = make_pipeline(FunctionTransformer(same), LogisticRegression()).fit(X, GOOD)
    folder = saved(tmp_path, *as_skops(fitted), skops_trusted_types=["test_mlflow.same"])
    with pytest.raises(xv.InputError, match=r"--trust test_mlflow\.same"):
        xv.from_file(folder, X)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (None, "lacks the file 'MLmodel'"),
        ("flavors: [", "not well-formed YAML"),
        ("!!python/object/apply:os.getcwd []", "lists no flavors"),
        ("flavors: {pytorch: {}}", "only the flavors 'pytorch'"),
        ("flavors: {sklearn: {}}", "names no file"),
        ("flavors: {sklearn: {pickled_model: ../outside.skops}}", "outside its folder"),
        ("flavors: {sklearn: {pickled_model: link.skops}}", "outside its folder"),
        ("#" * (1 << 20) + "\n", "over the limit of 1 MiB"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_bad_folder(index, message, tmp_path):
    (folder := tmp_path / "model").mkdir()
    skops.io.dump(LINEAR, tmp_path / "outside.skops")
    (folder / "link.skops").symlink_to(tmp_path / "outside.skops")
    if index is not None:
        (folder / "MLmodel").write_text(index)
    with pytest.raises(xv.InputError, match=f"^MLflow folder .*{message}"):
        xv.from_file(folder, X)


def test_the_output_cannot_replace_a_file_of_the_folder(tmp_path):
    folder = saved(tmp_path, "xgboost", "data", "model.json", TREES.save_model)
    assert "also an input" in refusal("import", folder, "-o", folder / "model.json")


@pytest.mark.long
def test_german(data, tmp_path):
    rows, labels = german(data)
    numbers = list(rows.select_dtypes("number"))
    steps = make_column_transformer((StandardScaler(), numbers), remainder=OneHotEncoder())
    fitted = make_pipeline(steps, LogisticRegression()).fit(rows, labels)
    model = xv.from_file(saved(tmp_path / "model", *as_skops(fitted)), rows)
    assert_accepted(model, rows, fitted.predict, tmp_path / "bundle")


@pytest.mark.long
@pytest.mark.parametrize(
    ("flavour", "thing", "options"),
    [
        ("sklearn", LINEAR, {"serialization_format": "skops"}),
        ("sklearn", LINEAR, {"serialization_format": "pickle"}),
        ("sklearn", LINEAR, {"serialization_format": "cloudpickle"}),
        ("statsmodels", LOGIT, {}),
        ("xgboost", TREES, {}),
        ("xgboost", TREES, {"model_format": "json"}),
        ("onnx", GRAPH, {}),
    ],
)
def test_folders_that_mlflow_saves(flavour, thing, options, tmp_path):
    library = pytest.importorskip(f"mlflow.{flavour}")
    library.save_model(thing, tmp_path / "model", pip_requirements=[], **options)
    expected = np.round((LINEAR if flavour == "onnx" else thing).predict(X))
    model = xv.from_file(tmp_path / "model", X, allow_pickle=True)
    assert classes(model, X) == [str(int(label)) for label in expected]
