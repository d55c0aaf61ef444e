"""A bundle against the auditor's own model and rows, with check.py and with `recheck`."""

import gzip
import json
import shutil
import zipfile
from dataclasses import fields
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest
from forging import STREAMS, Bundle, run, write
from support import ROOT, case, cli, document, real, switch

import xlcverify as xv
from xlcverify.checker.options import READING_OPTIONS
from xlcverify.formats.tables.row_files import TableOptions

HOME = {"name": "home", "kind": "categorical", "weights": {"own": "2", "rent": "-2", "1": "-3"}}
MODEL = document([HOME | {"other": "3", "missing": "-3"}, real("pay", 1, -1, 1, missing="0.5")])
ROWS = "id,home,pay\nA,own,1\nB,rent,0\nC,,-1\nD,boat,0.5\nE,rent,1\n"


def both(bundle, rows, *options):
    """The exit codes of check.py and of `recheck`."""
    own = ["--rows", rows, *options]
    return run(bundle.folder, *own), cli("recheck", bundle.folder, *own).exit_code


def keep(bundle, *numbers):
    for name in STREAMS:
        setattr(bundle, name, [r for r in getattr(bundle, name) if r["row"] in numbers])
    bundle.manifest["rows"] = len(numbers)
    assert bundle.verdict() == 0


def test_the_checker_knows_every_option_for_reading_a_table():
    assert {field.name for field in fields(TableOptions)} <= set(READING_OPTIONS)


@pytest.mark.parametrize("cell", ["", " ", "\t", "Rent", " rent", "1.0", "+1", "1e0"])
def test_a_cell_that_no_table_is_read_as_is_false(tmp_path, cell):
    bundle = Bundle(tmp_path, MODEL, "home,pay\nboat,0\n")
    bundle.rows[0]["cells"][0] = cell
    bundle.results[0]["conditions"]["home"] = f"home = {json.dumps(cell)}"
    assert bundle.verdict() == 1
    assert run(bundle.folder, "--rows", write(tmp_path / "mine.csv", f"home,pay\n{cell},0\n")) == 1


def test_nor_may_a_change_or_a_table_hold_one(tmp_path, capsys):
    rows = write(tmp_path / "rows.csv", "home,pay\nrent,0\nboat,0\n")
    bundle = Bundle(tmp_path, MODEL, rows, "--delta", "0.5", "--distribution", rows)
    for cell, code in ("tent", 0), ("", 1), ("OWN", 1):
        bundle.results[0]["changes"]["home"] = cell
        assert bundle.verdict() == code
    table = bundle.folder / "distribution.json"
    write(table, table.read_text().replace('"boat"', '""'))
    bundle.rehash("distribution.json")
    assert run(bundle.folder) == 1
    assert "distribution.json: home: a blank cell" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("label", "kind", "cell", "code"),
    [
        ("True", "bool", "1", 1),
        ("7", "int", "007", 3),
        ("7", "int", "-7", 0),
        ("7", "str", "007", 0),
        ("2020-01-01", "str", "2020-01-01T00:00:00", 3),
        ("2020-01-01", "str", "2020-01-02", 0),
    ],
)
def test_other_spellings_of_a_listed_value(tmp_path, label, kind, cell, code):
    feature = {"name": "c", "kind": "categorical", "weights": {label: "-1"}, "other": "1"}
    bundle = Bundle(tmp_path, document([feature | {"types": {label: kind}}]), "c\n99\n")
    bundle.rows[0]["cells"] = [cell]
    bundle.results[0]["conditions"]["c"] = f"c = {cell}"
    assert bundle.verdict() == code


@pytest.mark.parametrize("names_its_column", [True, False], ids=["new", "released"])
def test_ids_are_the_files(tmp_path, capsys, names_its_column):
    bundle, rows = Bundle(tmp_path, MODEL, ROWS, "--id", "id"), tmp_path / "own.csv"
    if not names_its_column:
        del bundle.manifest["options"]["id_column"]
    assert bundle.verdict() == 0
    assert run(bundle.folder, "--rows", rows) == 0
    assert "the ids are those of the column id" in capsys.readouterr().out
    assert "the ids are those of the column id" in xv.recheck(bundle.folder, rows=rows).text

    renamed = write(tmp_path / "renamed.csv", ROWS.replace("id,", "key,"))
    assert run(bundle.folder, "--rows", renamed) == (3 if names_its_column else 0)
    assert run(bundle.folder, "--rows", renamed, "--id", "KEY") == 0

    for first, second, *_ in bundle.rows, bundle.results:
        first["id"], second["id"] = second["id"], first["id"]
    assert bundle.verdict() == 0
    finding = "false: row 1: --rows: the id differs" if names_its_column else "no column of the"
    assert run(bundle.folder, "--rows", rows) == (1 if names_its_column else 3)
    assert finding in capsys.readouterr().out
    assert finding in xv.recheck(bundle.folder, rows=rows).text
    assert run(bundle.folder, "--rows", rows, "--id", "id") == 1


def test_a_selection_accounts_for_the_rows_outside_it(tmp_path, capsys):
    bundle, rows = Bundle(tmp_path, MODEL, ROWS, "--rows", "1,3-4"), tmp_path / "own.csv"
    assert both(bundle, rows) == (0, 0)
    assert "left out: 2 rows (2,5), outside the selection 1,3-4" in capsys.readouterr().out
    assert both(bundle, rows, "--selection", "1-") == (3, 3)
    assert both(bundle, write(tmp_path / "open.csv", ROWS + '"never closed\n')) == (0, 0)

    keep(bundle, 1, 4)
    assert run(bundle.folder, "--rows", rows) == 3
    assert "left out: 1 row (3), which the bundle does not account for" in capsys.readouterr().out
    bundle.manifest["options"]["selection"] = "1"
    assert bundle.verdict() == 1
    del bundle.manifest["options"]["selection"]
    assert bundle.verdict() == 0
    assert run(bundle.folder, "--rows", rows) == 3
    assert run(bundle.folder, "--rows", rows, "--selection", "1,4") == 0


def test_a_bundle_of_declines_has_them_all(tmp_path, capsys):
    bundle = Bundle(tmp_path, MODEL, ROWS, "--class", "no", command="reasons")
    rows = tmp_path / "own.csv"
    assert both(bundle, rows) == (0, 0)
    assert "left out: 2 rows (1,4), not predicted no" in capsys.readouterr().out
    unreadable = write(tmp_path / "bad.csv", ROWS + "F,own,much\n")
    assert both(bundle, unreadable) == (3, 3)
    keep(bundle, 2)
    assert run(bundle.folder, "--rows", rows) == 3
    assert "left out: 2 rows (3,5), which the bundle does not" in capsys.readouterr().out
    assert "2 rows (3,5), which the bundle does not" in xv.recheck(bundle.folder, rows=rows).text


def test_a_good_row_that_is_stored_as_an_error_is_pointed_out(tmp_path, capsys):
    bundle = Bundle(tmp_path, MODEL, ROWS + "F,own,much\nG,own,9\n", "--strict-domain", code=2)
    assert run(bundle.folder, "--rows", tmp_path / "own.csv") == 2
    assert "can be explained" not in capsys.readouterr().out
    for name in STREAMS:
        getattr(bundle, name)[1] = {"row": 2, "error": "unreadable"}
    bundle.verdict()
    assert run(bundle.folder, "--rows", tmp_path / "own.csv") == 2
    assert "row 2: --rows: it is stored as an error" in capsys.readouterr().out


PLAIN = {
    "NA words": "home,pay\nown,NA\nown,n/a\nown, NaN \nown,?\nown,None\nown,<NA>\n",
    "truth words": "home,pay\nown,True\nrent,FALSE\n",
    "blank lines": "\nhome,pay\n\nown,1\n   \n\nrent,0\n\n",
    "rows of empty cells": "home,pay\nown,1\n,\n , \nrent,0\n",
    "padding": "home , pay\n own , 1 \nrent ,0\n boat,0\n  ,1\n",
    "padded quotes": 'home, pay\n "own", 1\n boat, "0"\n',
    "respelling": "HOME,Pay\nOwn,1/2\n1.0,1E-1\n",
    "byte order mark": "\ufeffhome,pay\r\nown,1\r\n",
    "loose ends": "home,pay,\nown,1\nrent,0,,\n",
}


@pytest.mark.parametrize("scores_empty_rows", [True, False])
@pytest.mark.parametrize("name", PLAIN)
def test_check_py_reads_what_plain_files_have(tmp_path, name, scores_empty_rows):
    model, text = MODEL, PLAIN[name]
    if not scores_empty_rows:
        model = MODEL | {"features": [HOME | {"other": "3"}, MODEL["features"][1]]}
        text = text.replace("  ,1\n", "")
    (rows := tmp_path / "rows.csv").write_bytes(text.encode())
    assert both(Bundle(tmp_path, model, rows), rows) == (0, 0)


@pytest.mark.parametrize("rounding_error", ["0", "1e-9"])
def test_respelt_text_is_not_a_label_of_an_imported_model(tmp_path, rounding_error):
    """The estimator would take "Own" for a category that it has not seen."""
    model = MODEL | {"rounding_error": rounding_error}
    (rows := tmp_path / "rows.csv").write_text("home,pay\nown,1\n")
    bundle = Bundle(tmp_path, model, rows)
    assert both(bundle, rows) == (0, 0)
    rows.write_text("home,pay\nOwn,1\n")
    assert 0 not in both(bundle, rows)


def test_an_na_word_among_categories(tmp_path):
    numbers = {"name": "c", "kind": "categorical", "weights": {"1": "1"}, "types": {"1": "int"}}
    words = switch("c", 1)
    for name, feature, code in ("numbers", numbers, 0), ("words", words, 3):
        (folder := tmp_path / name).mkdir()
        model = document([feature | {"other": "2", "missing": "-2"}])
        assert both(Bundle(folder, model, "c\nNone\n"), folder / "own.csv") == (code, 0)
    bundle = Bundle(tmp_path, model, "c\nNA\n", "--missing-text", "NA")
    assert both(bundle, tmp_path / "own.csv") == (3, 0)


def saved_as(form, path):
    frame = pd.DataFrame({"id": [7, 8], "home": ["château", "rent"], "pay": [0.25, None]})
    text = frame.to_csv(index=False)
    if form == "xlsx":
        frame.to_excel(path, index=False, engine="openpyxl")
    elif form == "parquet":
        frame.to_parquet(path)
    else:
        contents = {
            "gzip": gzip.compress(text.encode()),
            "semicolons": frame.to_csv(index=False, sep=";", decimal=",").encode(),
            "decimal commas": frame.to_csv(index=False, decimal=",").encode(),
            "title": f"Applications\n\n{text}".encode(),
            "cp1252": text.encode("cp1252"),
            "utf-16": text.encode("utf-16"),
        }
        path.write_bytes(contents[form])
    return path


@pytest.mark.parametrize(
    "form",
    ["xlsx", "parquet", "gzip", "semicolons", "decimal commas", "title", "cp1252", "utf-16"],
)
def test_other_files_are_unconfirmed_by_check_py_and_read_by_recheck(tmp_path, capsys, form):
    rows = saved_as(form, tmp_path / "rows.xlsx")
    bundle = Bundle(tmp_path, MODEL, rows, "--id", "id")
    assert both(bundle, rows) == (3, 0)
    assert "use `xlcverify recheck`" in capsys.readouterr().out
    piped = cli("recheck", bundle.folder, "--rows", "-", stdin=rows.read_bytes())
    assert piped.exit_code == 0, piped.output
    bundle.rows[0]["cells"][1] = "0.26"
    bundle.verdict()
    assert "row 1: --rows: pay differs" in xv.recheck(bundle.folder, rows=rows).text


def test_the_options_for_reading_are_the_bundles_or_the_auditors(tmp_path):
    model = document([real("pay", 1, -5000, 5000)], "-2")
    rows = write(tmp_path / "rows.csv", 'pay\n1.250\n"1,250"\n')
    bundle = Bundle(tmp_path, model, rows, "--decimal", ",")
    assert both(bundle, rows) == (3, 3)  # Without the bundle's word, 1.250 is plainly not 1250.
    assert xv.recheck(bundle.folder, rows=rows, decimal=",").certified
    assert "read with the decimal ','" in xv.recheck(bundle.folder, rows=rows).text
    assert xv.recheck(bundle.folder, rows=rows, decimal=".").exit_code == 1
    with pytest.raises(TypeError, match="decimals"):
        xv.recheck(bundle.folder, rows=rows, decimals=".")
    with pytest.raises(xv.InputError, match="your own rows"):
        xv.recheck(bundle.folder, decimal=".")


def test_one_hot_columns_are_read_by_the_auditors_model(tmp_path):
    feature = switch("s", 2) | {"columns": {"off": "s_off", "on": "s_on"}}
    rows = write(tmp_path / "rows.csv", "s,s_off,s_on\noff,0,1\n")
    model = write(tmp_path / "model.json", json.dumps(document([feature], "-1")))
    assert both(Bundle(tmp_path, model, rows), rows, "--model", model) == (3, 0)

    (tmp_path / "swapped").mkdir()
    swapped = document([feature | {"columns": {"off": "s_on", "on": "s_off"}}], "-1")
    assert both(Bundle(tmp_path / "swapped", swapped, rows), rows, "--model", model) == (3, 1)


def test_recheck_takes_frames_and_models(tmp_path):
    model = xv.load_model(MODEL)
    frame = pd.read_csv(write(tmp_path / "rows.csv", ROWS))
    xv.certify(model, frame, output=tmp_path / "b", id_column="id")
    for rows in frame, frame.to_dict("list"), iter(frame.to_dict("records")):
        assert xv.recheck(tmp_path / "b", model=model, rows=rows).certified
    assert xv.recheck(tmp_path / "b", rows=frame.assign(pay=0.5)).exit_code == 1
    assert xv.recheck(tmp_path / "b", rows=frame.assign(id="Z")).exit_code == 1
    for column in "id", "pay":
        assert xv.recheck(tmp_path / "b", rows=frame.drop(columns=column)).exit_code == 3
    for absent in {"rows": tmp_path / "absent"}, {"model": tmp_path / "absent"}:
        assert xv.recheck(tmp_path / "b", **absent).exit_code == 2


def test_recheck_takes_xpxlc_files(tmp_path):
    model = write(tmp_path / "m.xlc", "2\n-0.5\n1\n2\n1\n2 0 1\n")
    names = write(tmp_path / "names.xmap", "2\n0 yes\n1 no\n2\n1\n0 x\n1\n1 a\n2\n0 off\n1 on\n")
    row = write(tmp_path / "m.inst", "2\n0.5\n1\n0\n")
    bundle = Bundle(tmp_path, model, row, "--xmap", names, "--bounds", "x=0:1")
    own = ["--model", model, "--xmap", names, "--rows", row]
    assert cli("recheck", bundle.folder, *own, "--bounds", "x=0:1").exit_code == 0
    assert cli("recheck", bundle.folder, *own, "--bounds", "x=0:2").exit_code == 1


def test_version_1_compares_the_rounding_error_that_its_report_states(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "stored" / "bundle-v1.zip").extractall(tmp_path / "b")
    own = shutil.copy(tmp_path / "b" / "model.json", tmp_path / "own.json")
    assert run(tmp_path / "b", "--model", own) == 0
    write(own, json.dumps(json.loads(own.read_bytes()) | {"rounding_error": "0.5"}))
    assert run(tmp_path / "b", "--model", own) == 3


def test_policies_are_ruled_from_the_confirmed_lists(tmp_path, capsys):
    options = "--forbid", "debt", "--max-size", "3"
    bundle = Bundle(tmp_path, *case("mixed"), *options, code=1)
    assert bundle.verdict() == 0
    printed = capsys.readouterr().out
    assert "policy forbid debt: breached on 2 rows" in printed
    assert "policy max-size 3: kept" in printed

    first, *rest = bundle.results
    fewer = [o for o in first["obligations"] if o["claim"] != "axp-minimal"]
    assert bundle.verdict(results=[first | {"obligations": fewer}, *rest]) == 1
    assert "policy max-size 3: undecided on 1 row (1)" in capsys.readouterr().out
    unfinished = {"complete": False, "verdict": "inconclusive"}
    assert bundle.verdict(results=[first | unfinished, *rest]) == 1
    bundle.manifest["options"]["forbid"] = ["debt "]
    assert bundle.verdict() == 1


def test_a_table_may_not_be_called_uniform_throughout(tmp_path):
    model, rows = case("mixed")
    bundle = Bundle(tmp_path, model, rows, "--delta", "0.8", "--distribution", rows)
    for name in "uniform", "uniform ":
        for record in bundle.manifest["options"], *bundle.results:
            record["distribution"] = name
        assert bundle.verdict() == 1


@pytest.mark.long
@pytest.mark.parametrize("selected", [True, False], ids=["selection", "whole file"])
def test_a_thousand_adult_rows(tmp_path, data, selected):
    model, rows = (data / "nbc" / "adult" / name for name in ("model.cnbc", "rows.csv"))
    if not selected:
        with Path(rows).open() as lines:
            rows = write(tmp_path / "rows.csv", "".join(islice(lines, 1001)))
    selection = ["--rows", "1-1000"] * selected
    assert cli("certify", model, rows, *selection, "-o", tmp_path / "b", "-q").exit_code == 0
    outcome = cli("recheck", tmp_path / "b", "--model", model, "--rows", rows)
    assert outcome.exit_code == 0, outcome.output
    assert "rows checked: 1000" in outcome.output
    assert run(tmp_path / "b", "--rows", rows) == 0
