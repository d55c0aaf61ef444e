"""The same rows, saved in other ways, give the same records."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from support import ROOT, case, document, real, records, switch

import xlcverify as xv

MODEL, ROWS = case("mixed")
CLEAN = "income,debt,arrears\n90000,0.2,None\n20000,0.5,Some\n40000,0,Some\n"
SEMICOLONS = CLEAN.replace(",", ";")

VARIANTS = {
    "semicolons and decimal commas": SEMICOLONS.replace(".", ",").encode(),
    "thousands points": SEMICOLONS.replace(".", ",").replace("0000", "0.000").encode(),
    "thousands commas": SEMICOLONS.replace("0000", "0,000").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "Windows title": f"Prêts, décembre,\n,,\n{CLEAN},,\n".encode("cp1252"),
    "title that names a column": f"income\n{CLEAN}".encode(),
    "blank lines": CLEAN.replace("\n", "\n\n").encode(),
    "spaces and case": CLEAN.replace(",", " , ").upper().encode(),
    "padded quotes": CLEAN.replace(",None", ', "None"').encode(),
    "extra columns": CLEAN.replace("\n", ',"a,\nb",\n').encode(),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant(tmp_path, name):
    (tmp_path / "rows").write_bytes(VARIANTS[name])
    expected = records("certify", MODEL, ROWS)
    assert records("certify", MODEL, tmp_path / "rows") == expected
    assert records("certify", MODEL, "-", stdin=VARIANTS[name]) == expected


@pytest.mark.parametrize("cell", ["90,000", "90.000"])
def test_an_ambiguous_number_is_refused_until_the_user_says(cell):
    table = f"income;debt;arrears\n{cell};0;None\n"
    assert "--decimal" in records("explain", MODEL, "-", stdin=table, code=2)[0]["error"]
    mark = "." if "," in cell else ","
    (record,) = records("explain", MODEL, "-", "--decimal", mark, stdin=table)
    assert record["conditions"]["income"] == "income >= 90000"


def test_categories_keep_their_spelling():
    labels = ["None", "NA", "007", "7", "1.5", "True", "a", "A", "xy", "XY"]
    feature = {
        "name": "c",
        "kind": "categorical",
        "weights": dict.fromkeys(labels, "1"),
        "missing": "-1",
    }
    model = xv.load_model(document([feature]))
    given = [*labels, "7.0", 7, "1.50", "TRUE", True, " a"]
    read = [r.conditions["c"] for r in xv.explain(model, [[cell] for cell in given])]
    assert read == [f"c = {label}" for label in (*labels, "7", "7", "1.5", "True", "True", "a")]
    assert [r.verdict for r in xv.explain(model, [["07"], ["Xy"]])] == ["error", "error"]


def test_python_containers():
    model, expected = xv.load_model(MODEL), records("certify", MODEL, ROWS)
    frame = pd.read_csv(ROWS, keep_default_na=False)
    dicts = frame.to_dict("records")
    for table in (
        frame[["debt", "arrears", "income"]],
        pl.read_csv(ROWS),
        dicts,
        frame.to_dict("list"),
        frame.to_numpy(),
        ROWS,
    ):
        assert xv.certify(model, table).to_dicts() == expected
    for row in (frame.iloc[0], dicts[0], (90000, 0.2, "None"), frame.to_numpy()[0]):
        assert xv.certify(model, row).to_dict() == expected[0]


def test_sparse_rows_and_every_kind_of_missing():
    model = xv.load_model(document([real("a", 1, -2, 2, missing="1"), real("b", 1, -2, 2)]))
    dense = np.array([[0, 1.5], [-2, 0]])
    assert (
        xv.certify(model, scipy.sparse.coo_matrix(dense)).to_dicts()
        == xv.certify(model, dense).to_dicts()
    )
    for absent in (None, np.nan, pd.NA, "", "NA"):
        assert xv.explain(model, {"a": absent, "b": -0.5}).conditions["a"] == "a is missing"


def test_one_hot_columns_stand_for_their_feature():
    model = xv.load_model(ROOT / "tests" / "stored" / "model-v1.json")
    rest = {"cards": 1, "age": 30, "income": 60000, "debt": 0}
    for own, rent, label in ((1, 0, "own"), (0, 1, "rent"), (False, False, "(other)")):
        spread = xv.certify(model, rest | {"housing_own": own, "housing_rent": rent})
        assert spread.to_dict() == xv.certify(model, rest | {"housing": label}).to_dict()
    with pytest.raises(xv.InputError, match="2 of the one-hot columns"):
        xv.certify(model, rest | {"housing_own": 1, "housing_rent": 1})


@pytest.mark.parametrize("delimiter", ",;\t")
def test_one_stray_comma_does_not_turn_points_into_thousands(delimiter):
    table = 'income|debt|arrears\n1.250|0|None\n4|"0,5"|None\n'.replace("|", delimiter)
    assert "--decimal" in records("explain", MODEL, "-", stdin=table, code=2)[0]["error"]


def test_float32_cells_mean_what_they_print_as_in_every_container():
    model, cells = xv.load_model(document([real("a", 1, 0, 1)], "-0.1")), np.array([[0.1]], "f4")
    for table in (
        cells,
        pd.DataFrame(cells, columns=["a"]),
        pl.DataFrame(cells, ["a"]),
        [pd.Series(cells[0], ["a"])],
    ):
        assert xv.explain(model, table)[0].prediction == "no"


def test_an_unnamed_cell_of_a_one_column_group_may_be_a_label_or_a_bit():
    model = xv.load_model(document([switch("s", 1) | {"columns": {"on": "s_on"}}]))
    assert [r.prediction for r in xv.explain(model, [["on"], [1], ["off"], [0]])] == [
        "yes",
        "yes",
        "no",
        "no",
    ]
