"""Parquet exports and frames have the CSV export's columns, with types that no row can change."""

import csv
import pickle

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import case, cli, on_disk, switches

import xlcverify as xv
from xlcverify.formats.tables import parquet_export
from xlcverify.formats.tables.export import table_writer
from xlcverify.support.typed_columns import Column

MODEL, ROW = switches([1, 2, 3], -2.5)
GOOD = dict(zip(MODEL.feature_names, ROW, strict=True))
IDS = ["bad", "=1+1", "'=2", "two\nlines", "007"]
ROWS = [GOOD | {"key": key} | ({"f0": "neither"} if key == "bad" else {}) for key in IDS]
CALLS = {
    "explain": xv.explain,
    "ffa": xv.ffa,
    "certify": lambda *given, **options: xv.certify(*given, delta=0.9, **options),
    "reasons": xv.reasons,
    "verify": lambda model, rows, **options: xv.verify(
        model, rows, xv.explain(model, rows, id_column="key")[1:], **options
    ),
    "verify reasons": lambda model, rows, **options: xv.verify(
        model, rows, xv.reasons(model, rows, id_column="key")[1:], **options
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_three_tables_agree(tmp_path, name):
    results = CALLS[name](MODEL, ROWS, id_column="key", export=tmp_path / "out.parquet")
    CALLS[name](MODEL, ROWS[:2], id_column="key", export=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as text:
        header, *_, last = csv.reader(text)
    table = parquet.read_table(tmp_path / "out.parquet")
    assert table.column_names == header
    assert table.column(1).to_pylist() == IDS[-len(results) :]
    cells = ["" if cell is None else str(cell) for cell in table.to_pylist()[-4].values()]
    assert cells[2:] == last[2:]

    frame = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(CALLS[name](MODEL, ROWS, id_column="key").to_frame(), frame)
    pd.testing.assert_frame_equal(results[::-1].to_frame(), frame[::-1].reset_index(drop=True))
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(results)).to_frame(), frame)
    assert list(results[:0].to_frame()) == header


def test_types_do_not_depend_on_the_rows(tmp_path):
    xv.ffa(MODEL, ROWS[:1], export=tmp_path / "bad.parquet")
    xv.ffa(MODEL, ROWS[1:], export=tmp_path / "good.parquet")
    schema = parquet.read_schema(tmp_path / "bad.parquet")
    assert schema == parquet.read_schema(tmp_path / "good.parquet")
    types = [schema.field(name).type for name in ("row", "id", "count", "ffa: f2")]
    assert types == [pa.int64(), pa.string(), pa.string(), pa.float64()]


def test_a_count_beyond_any_integer_keeps_its_digits(tmp_path):
    model, row = switches([1] * 80, -39.5)
    files, out = on_disk(tmp_path, model, [row]), tmp_path / "out.parquet"
    assert cli("explain", *files, "--summary", "--no-check", "--export", out).exit_code == 0
    assert pd.read_parquet(out)["count"].tolist() == ["107507208733336176461620"]  # 80 choose 40.


def test_verify_reads_reasons_back(tmp_path):
    out = tmp_path / "letters.parquet"
    xv.reasons(MODEL, ROWS[1:], id_column="key", export=out)
    assert xv.verify(MODEL, ROWS[1:], out, id_column="key", rank="gap").verdicts == {"certified": 4}


def test_a_run_that_keeps_no_row_keeps_its_columns(tmp_path):
    results = xv.reasons(MODEL, ROWS[1:], label="no", export=tmp_path / "none.parquet")
    assert "reason_3" in results.to_frame()
    pd.testing.assert_frame_equal(results.to_frame(), pd.read_parquet(tmp_path / "none.parquet"))


def test_a_repeated_name_and_text_that_is_not_unicode(tmp_path):
    xv.reasons(MODEL, [GOOD | {"row": "a\udcff"}], id_column="row", export=tmp_path / "o.parquet")
    frame = pd.read_parquet(tmp_path / "o.parquet")
    assert frame[["row", "row.1"]].to_numpy().tolist() == [[1, "a\\udcff"]]


def test_a_frame_of_proofs():
    proofs = xv.prove(xv.load_model(case("mixed")[0]), increasing="debt", decreasing="debt")
    frame = proofs.to_frame().set_index("verdict")
    assert frame["property"].tolist() == [proof.property for proof in proofs]
    assert "With debt = " in frame["counterexample"]["refuted"]
    assert pd.isna(frame["counterexample"]["certified"])
    assert proofs[1:].to_frame()["property"].tolist() == [proofs[1].property]


def test_rows_and_batches_keep_their_order_across_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_export, "_BYTES_IN_A_GROUP", 1000)
    path, columns = tmp_path / "out.parquet", [Column("n", "int64")]
    with path.open("wb") as stream, parquet_export.parquet_writer(stream, path, columns) as groups:
        for n in range(0, 1000, 100):
            groups.write_row([n])
            groups.write_columns([range(n + 1, n + 100)])
        groups.write_row([1000])
    assert parquet.read_metadata(path).num_row_groups == 6
    assert parquet.read_table(path)["n"].to_pylist() == list(range(1001))


def test_an_interrupted_export_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.parquet"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), table_writer(path, [Column("n")]) as write:
        write.row(["1"])
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
