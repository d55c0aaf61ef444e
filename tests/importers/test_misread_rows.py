"""Rows that would get another class than their estimator's if they were read carelessly."""

import numpy as np
import pandas as pd
import pytest
import skops.io
import xlsxwriter
from scipy import sparse
from sklearn import preprocessing as pp
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import cli, document, real, records, refusal
from xgboost import XGBClassifier

import xlcverify as xv
from xlcverify.formats.models.writer import model_document
from xlcverify.formats.tables import containers, row_files

pytestmark = pytest.mark.filterwarnings("ignore")

HOME = {"name": "home", "kind": "categorical", "weights": {"own": "1"}, "other": "-1"}
DAYS = pd.DataFrame({"opened": pd.date_range("2020-01-01", periods=3, unit="ns").repeat(4)})
FIRST_DAY = [True] * 4 + [False] * 8


def classes(model, rows):
    return [getattr(result, "prediction", "error") for result in xv.explain(model, rows)]


def one_hot(*steps):
    encoder = pp.OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(*steps, encoder, LogisticRegression(C=100))


@pytest.mark.long
def test_xgboost_takes_an_unstored_cell_for_missing_and_a_stored_0_for_0():
    dense = np.random.default_rng(0).integers(0, 4, (60, 2)).astype(float)
    rows = sparse.csr_matrix(dense)
    fitted = XGBClassifier(n_estimators=5, max_depth=2, n_jobs=1).fit(rows, dense[:, 0] % 3 == 0)
    assert (fitted.predict(rows) != fitted.predict(dense)).any()
    for data in (None, rows, dense):
        model = xv.from_xgboost(fitted, data)
        for table in (rows, dense, list(sparse.csr_array(rows))):
            own = fitted.predict(dense if table is dense else rows)
            assert classes(model, table) == [str(label) for label in own]
    older = model_document(model) | {"version": 2}
    del older["reading"]
    found = xv.explain(xv.load_model(older), sparse.csr_matrix([[0.0, 1], [3, 1]]))
    assert "import the estimator again" in found[0].error
    assert found[1].prediction == "1"


def test_dates_in_any_iso_spelling_and_no_other(tmp_path):
    model = xv.from_sklearn(one_hot().fit(DAYS, FIRST_DAY), DAYS)
    assert classes(model, DAYS) == [str(label) for label in FIRST_DAY]
    assert xv.explain(model, DAYS.iloc[0]).conditions == {"opened": "opened = 2020-01-01"}
    lines = ["opened", "2020-01-01", "2020-01-01T00:00:00", "2020-01-02 00:00", "01/01/2020"]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    assert classes(model, tmp_path / "rows.csv") == ["True", "True", "False", "error"]


def test_integer_column_labels_go_by_position_as_they_do_for_the_estimator():
    frame = pd.DataFrame({2: [0.0, 1, 2, 3], 1: [9.0, 5, 2, 0]})
    fitted = LogisticRegression().fit(frame, [0, 0, 1, 1])
    assert classes(xv.from_sklearn(fitted, frame), frame) == ["0", "0", "1", "1"]
    with pytest.raises(xv.InputError, match="would be misread"):
        xv.from_sklearn(fitted, frame.set_axis(["a", "b"], axis=1), feature_names=["b", "a"])


def test_a_parquet_file_is_read_as_its_frame_is(tmp_path):
    ratio = {"name": "ratio", "kind": "binned", "edges": ["0.7"], "weights": ["-1", "1"]}
    model = xv.load_model(document([ratio]))
    frame = pd.DataFrame({"ratio": np.float32([0.7, np.nan, 0.6])})
    frame.to_parquet(tmp_path / "rows.parquet")
    for rows in (frame, frame.astype("float[pyarrow]"), tmp_path / "rows.parquet"):
        assert classes(model, rows) == ["yes", "error", "no"]


def test_a_formula_that_was_never_computed_is_not_0(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "home"])
        sheet.write_column(1, 1, ["own"] * 5 + ['=LOWER("OWN")'])
        sheet.write_column(1, 0, [0, "=2+3"])
        sheet.write_formula(3, 0, "=2+3", None, 5)
        sheet.write_array_formula(4, 0, 5, 0, "{=A3:A4}")
        sheet.write(6, 0, 1)
    model = xv.load_model(document([real("x", 1, 0, 9), HOME], "-2"))
    assert classes(model, tmp_path / "rows.xlsx") == [
        "no",
        "error",
        "yes",
        "error",
        "error",
        "error",
    ]
    assert "recalculate" in xv.explain(model, tmp_path / "rows.xlsx")[1].error


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_a_spreadsheets_error_is_no_unlisted_category(name, tmp_path):
    errors = ["#REF!", "#DIV/0!", "#NAME?", "#WERT!", "#¡VALOR!", "#ССЫЛКА!", "Err:502", "####"]
    frame = pd.DataFrame({"home": ["own", "#1 choice", *errors]})
    (frame.to_csv if name == "rows.csv" else frame.to_excel)(tmp_path / name, index=False)
    found = classes(xv.load_model(document([HOME])), tmp_path / name)
    assert found == ["yes", "no"] + ["error"] * len(errors)


def test_na_among_text_needs_the_users_word_where_it_matters(tmp_path):
    rows, model = tmp_path / "rows.csv", tmp_path / "model.json"
    rows.write_text("home\nNA\n")
    xv.save_model(xv.load_model(document([HOME | {"missing": "1"}])), model)
    assert "--missing-text NA" in records("explain", model, rows, code=2)[0]["error"]
    (record,) = records("explain", model, rows, "--missing-text", "NA,NULL")
    assert record["conditions"] == {"home": "home is missing"}
    assert classes(xv.load_model(document([HOME | {"missing": "-1"}])), rows) == ["no"]


def test_a_respelt_category_is_what_the_estimator_makes_of_it(tmp_path):
    frame = pd.DataFrame({"home": ["own", "rent", "rent", "rent"]})
    fitted = one_hot().fit(frame, ["yes", "no", "no", "no"])
    model, rows = xv.from_sklearn(fitted, frame), pd.DataFrame({"home": ["Own", "own"]})
    assert classes(model, rows) == fitted.predict(rows).tolist() == ["no", "yes"]
    assert "did you mean 'own'" in xv.explain(model, rows)[0].warnings[0]
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert classes(model, tmp_path / "rows.csv") == ["error", "yes"]
    assert (
        classes(xv.from_sklearn(fitted, frame, unseen=False), tmp_path / "rows.csv") == ["yes"] * 2
    )
    xv.certify(model, rows, output=tmp_path / "bundle")
    assert xv.recheck(tmp_path / "bundle").certified


def test_none_is_refused_where_only_nan_is_imputed():
    frame = pd.DataFrame({"home": ["own", "own", "rent", np.nan]})
    fitted = one_hot(SimpleImputer(strategy="most_frequent")).fit(frame, [1, 1, 0, 1])
    model = xv.from_sklearn(fitted, frame)
    nulls = pd.DataFrame({"home": pd.Series([np.nan, None], dtype=object)})
    assert classes(model, nulls) == ["1", "error"]
    assert xv.explain(model, {"home": None}).conditions == {"home": "home is missing"}


def test_a_narrow_float_at_the_boundary_is_refused():
    rows = np.array([[100.0], [101], [102], [103]])
    fitted = make_pipeline(pp.StandardScaler(), LogisticRegression()).fit(rows, [0, 0, 1, 1])
    model = xv.from_sklearn(fitted, rows)
    assert classes(model, np.float32([[101.50001], [102]])) == ["error", "1"]
    assert classes(model, np.float64([[101.50001]])) == ["1"]


def test_the_import_fails_if_the_row_reader_misreads_its_data(monkeypatch):
    frame = pd.DataFrame({"a": [0.0, 1, 2, 3]})
    fitted = LogisticRegression().fit(frame, [0, 0, 1, 1])
    monkeypatch.setattr(containers, "plain_cell", lambda cell: cell + (cell == 2))
    with pytest.raises(xv.InputError, match="failed its check on data row 3"):
        xv.from_sklearn(fitted, frame)


def test_the_command_reads_its_data_file_as_explain_will(tmp_path, monkeypatch):
    frame = pd.DataFrame({"home": ["own", "own", "rent", np.nan], "n": [1, 2, 1, 2]})
    fitted = one_hot(SimpleImputer(strategy="most_frequent")).fit(frame, [1, 1, 0, 1])
    skops.io.dump(fitted, tmp_path / "e.skops")
    frame.to_csv(tmp_path / "x.csv", index=False, na_rep="NA")
    command = (
        "import",
        tmp_path / "e.skops",
        "--data",
        tmp_path / "x.csv",
        "-o",
        tmp_path / "m.json",
    )
    assert "explain will refuse at least 1 row" in cli(*command).stderr
    assert not cli(*command, "--missing-text", "NA").stderr
    monkeypatch.setattr(
        row_files.CategoryColumn, "read", lambda _, cell: cell.replace("rent", "own")
    )
    assert "failed its check on data row 3" in refusal(*command)


def test_xgboost_takes_codes_where_a_table_shows_numbers():
    numbers = pd.DataFrame({"grade": [1, 2, 3] * 9})
    declared, labels = numbers.astype("category"), [0, 1, 0] * 9
    for fitted_on, misleading in ((declared, numbers.to_numpy()), (numbers, declared)):
        fitted = XGBClassifier(n_estimators=3, enable_categorical=True).fit(fitted_on, labels)
        assert fitted.predict(misleading).tolist() != labels
        model = xv.load_model(model_document(xv.from_xgboost(fitted, fitted_on)))
        assert classes(model, fitted_on[:3]) == ["0", "1", "0"]
        assert classes(model, misleading[:3]) == ["error"] * 3


def test_masks_and_sparse_columns_are_refused_and_any_sparse_matrix_is_read():
    frame = pd.DataFrame({"a": [0.0, 1, 2] * 9})
    fitted = make_pipeline(pp.MaxAbsScaler(), XGBClassifier(n_estimators=3)).fit(
        frame, [0, 1, 1] * 9
    )
    model = xv.from_sklearn(fitted, frame)
    assert classes(model, np.ma.masked_equal(frame.to_numpy()[:2], 0)) == ["error", "1"]
    assert classes(model, frame[:1].astype(pd.SparseDtype(float, 0))) == ["error"]
    linear = xv.from_sklearn(LogisticRegression().fit(frame, [0, 1, 1] * 9), frame)
    assert classes(linear, sparse.dok_matrix(frame.to_numpy()[:3])) == ["0", "1", "1"]
