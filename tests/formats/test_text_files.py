"""Bytes become the text that was saved, and reading changes nothing else in the process."""

import csv
import gzip
import subprocess
import sys

import pytest
from support import case, document, records, refusal

import xlcverify as xv
from xlcverify.formats.files import MAX_LINE
from xlcverify.formats.tables.opening import open_table

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
SAVED_AS = [
    *((encoding, mark) for encoding in UNICODE for mark in ("", "\ufeff")),
    ("cp1252", ""),
]
# Statistical detectors misread short tables of these, as another of the encodings.
LABELS = ["é", "Ñ", "½", "€5", "Zürich", "“q”", "7"]


@pytest.fixture
def model(tmp_path):
    """A garbled label would be scored as `other`, and get the other class."""
    weights = dict.fromkeys(LABELS, "1")
    feature = {"name": "debt", "kind": "categorical", "weights": weights, "other": "-1"}
    xv.save_model(xv.load_model(document([feature])), tmp_path / "model.json")
    return tmp_path / "model.json"


def cells_in(path):
    with open_table(path, ["debt"]) as table:
        return [cells for _, cells in table.records]


@pytest.mark.parametrize(("encoding", "mark"), SAVED_AS)
@pytest.mark.parametrize("label", LABELS)
def test_a_short_table_keeps_its_category(tmp_path, model, encoding, mark, label):
    saved = f"{mark}debt\n{label}\n".encode(encoding)
    for content in (saved, gzip.compress(saved)):
        (tmp_path / "rows").write_bytes(content)
        for source in (tmp_path / "rows", "-"):
            (record,) = records("explain", model, source, "--no-check", stdin=content)
            assert (record["prediction"], record["warnings"]) == ("yes", [])
            assert label in record["conditions"]["debt"]


@pytest.mark.parametrize(("encoding", "mark"), SAVED_AS)
def test_the_first_accent_may_come_very_late(tmp_path, encoding, mark):
    text = f"{mark}debt,note\n" + f"7,{'x' * 1000}\n" * 3000 + "é,€5\n"
    (tmp_path / "rows").write_bytes(text.encode(encoding))
    assert cells_in(tmp_path / "rows")[-1] == ["é", "€5"]


def test_a_named_encoding_is_used_strictly(tmp_path, model):
    (tmp_path / "rows").write_bytes("debt\né\n".encode("cp850"))
    (unnamed,) = records("explain", model, tmp_path / "rows")
    assert unnamed["warnings"]
    (named,) = records("explain", model, tmp_path / "rows", "--encoding", "cp850")
    assert (named["prediction"], named["warnings"]) == ("yes", [])
    assert "cannot decode" in refusal("explain", model, tmp_path / "rows", "--encoding", "utf-8")


def test_a_long_cell_is_read_whatever_limit_the_program_has_set(tmp_path):
    note = "x" * 1_000_000
    (tmp_path / "rows").write_text(f"debt,note\n7,{note}\n")
    before = csv.field_size_limit(10)
    try:
        assert cells_in(tmp_path / "rows") == [["7", note]]
        assert csv.field_size_limit() == 10
    finally:
        csv.field_size_limit(before)


def test_a_cell_past_the_limit_is_refused_with_the_limit(tmp_path):
    half = "x" * (MAX_LINE // 2)
    (tmp_path / "rows").write_text(f'debt,note\n7,"{half}\n{half}"\n')
    with pytest.raises(xv.InputError, match=f"line 2: .*limit.*{MAX_LINE}"):
        cells_in(tmp_path / "rows")


def test_certifying_and_rechecking_leave_the_csv_limit_alone(tmp_path):
    """In a new process, so that a change made on import shows too."""
    program = """
import csv, sys
before = csv.field_size_limit()
import xlcverify as xv
model, rows, bundle = sys.argv[1:]
xv.certify(xv.load_model(model), rows, output=bundle)
assert xv.recheck(bundle, rows=rows).certified
assert csv.field_size_limit() == before
"""
    subprocess.run([sys.executable, "-c", program, *case("mixed"), tmp_path / "b"], check=True)
