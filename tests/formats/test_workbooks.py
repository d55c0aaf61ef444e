"""xlsx and Parquet in, and CSV and xlsx out."""

import csv

import openpyxl
import pandas as pd
import pytest
from support import case, cli, document, on_disk, real, records, refusal, switch

import xlcverify as xv

MODEL, ROWS = case("mixed")
FRAME = pd.read_csv(ROWS, keep_default_na=False)
LINES = [list(FRAME.columns), *FRAME.to_numpy().tolist()]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return path


def test_the_same_records_from_xlsx_and_parquet(tmp_path):
    FRAME.astype({"arrears": "category"}).to_parquet(tmp_path / "rows.parquet")
    book = workbook(
        tmp_path / "rows.xlsx",
        notes=[["Read me"]],
        loans=[["Loans, 2026"], [], *LINES[:2], [], *LINES[2:]],
    )
    for path in (book, tmp_path / "rows.parquet"):
        assert records("certify", MODEL, path) == records("certify", MODEL, ROWS)
        assert records("certify", MODEL, "-", stdin=path.read_bytes()) == records(
            "certify", MODEL, ROWS
        )
        path.write_bytes(path.read_bytes()[:-200])
        assert "cannot read it as" in refusal("certify", MODEL, path)


def test_two_sheets_that_fit_need_a_choice(tmp_path):
    book = workbook(tmp_path / "rows.xlsx", train=LINES, test=LINES[:2])
    assert "--sheet" in refusal("explain", MODEL, book)
    assert len(records("explain", MODEL, book, "--sheet", "test")) == 1


def test_a_stored_number_has_no_style_and_an_uncomputed_formula_is_not_missing(tmp_path):
    model = xv.load_model(document([real("x", 1, -9, 9, missing="1"), switch("s", 0)]))
    book = workbook(
        tmp_path / "rows.xlsx", s=[["s", "x"], ["on", 1.234], ["on", "0,5"], ["on"], ["on", "=1+1"]]
    )
    *good, formula = xv.explain(model, book)
    assert [result.conditions["x"] for result in good] == ["x >= 1.234", "x >= 0.5", "x is missing"]
    assert "FORMULA WITHOUT A VALUE" in formula.error


@pytest.mark.parametrize(
    "command", [("explain",), ("ffa",), ("paxp",), ("certify", "--delta", "0.9")]
)
def test_exported_text_never_becomes_a_formula(tmp_path, command):
    name = "=cmd|' /C calc'!A0"
    model = xv.load_model(
        document([switch(name, 1), switch("@id", 0)], classes=["-no", "+yes\x07"])
    )
    files = on_disk(tmp_path, model, [["on", "on"], ["off", "=1+1"]])
    for out in ("out.csv", "out.xlsx"):
        assert (
            cli(
                command[0], *files, *command[1:], "--id", "@id", "--export", tmp_path / out
            ).exit_code
            == 2
        )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        lines = list(csv.reader(stream))
    assert [line[:4] for line in lines[1:]] == [
        ["1", "on", "'+yes\\u0007", "certified"],
        ["2", "'=1+1", "", "error"],
    ]
    assert not any(cell.startswith(tuple("=+-@")) for line in lines for cell in line)
    cells = [cell for line in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in line]
    assert "=1+1" in [cell.value for cell in cells]
    assert {cell.data_type for cell in cells} <= {"s", "n", "inlineStr"}


def test_a_failed_run_leaves_an_earlier_export_alone(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    refusal("ffa", MODEL, ROWS, "--rows", 7, "--export", tmp_path / "out.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("out.csv", "earlier")
    ]
