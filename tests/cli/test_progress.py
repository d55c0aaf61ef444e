"""Progress, by a clock that the tests move, and the totals that it goes by."""

import gzip
import os
import queue
import random
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from support import cli, on_disk, switches

from xlcverify.cli import progress as shown
from xlcverify.cli.output import Printer
from xlcverify.formats.tables.lengths import estimated_rows
from xlcverify.formats.tables.selection import Selection
from xlcverify.running import grouping


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(shown, "monotonic", lambda: clock.now)
    monkeypatch.setattr(shown, "_SECONDS_BETWEEN_LOOKS", 0.001)
    return clock


@pytest.fixture
def lines(monkeypatch):
    """Each line, once it has been written."""
    lines, complain = queue.Queue(), shown.complain
    monkeypatch.setattr(shown, "complain", lambda text: (complain(text), lines.put(text)))
    return lines


def test_a_log_gets_a_line_every_half_minute(clock, lines, capsys):
    with shown.progress("rows", lambda: 100_000) as meter:
        meter.advance(12_000)
        for quiet, due in [(29, 30), (59, 60)]:
            clock.now = quiet
            with pytest.raises(queue.Empty):
                lines.get(timeout=0.05)
            clock.now = due
            lines.get(timeout=20)
    assert capsys.readouterr() == (
        "",
        "xlcverify: 12,000 of 100,000 rows in 0:00:30, about 0:03:40 left\n"
        "xlcverify: 12,000 of 100,000 rows in 0:01:00, about 0:07:20 left\n",
    )


@pytest.mark.parametrize("total", [None, 6])
def test_no_end_is_told_without_a_total_or_past_it(clock, total):
    meter = shown.Meter("rows", lambda: total, lambda: 0)
    meter.advance(7)
    clock.now = 65
    assert meter.read().text == "7 rows in 0:01:05"


def test_a_fast_start_is_forgotten(clock):
    meter = shown.Meter("rows", lambda: 10_000, lambda: 0)
    meter.advance(9000)
    for clock.now in range(30, 301, 30):
        meter.advance(30)
        text = meter.read().text
    assert text == "9,300 of 10,000 rows in 0:05:00, about 0:11:40 left"


def test_a_terminal_gets_a_bar(clock, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    with shown.progress("rows", lambda: 40) as meter:
        meter.advance(10)
        clock.now = 5
    out, err = capsys.readouterr()
    assert out == ""
    assert "━" in err
    assert "10 of 40 rows in 0:00:05, about 0:00:15 left" in err


def test_a_command_counts_the_rows_that_it_leaves_out(tmp_path, clock, lines, monkeypatch):
    model, row = switches([1, 2], -1)
    files = on_disk(tmp_path, model, [["off", "off"], row, *[["off", "off"]] * 8])
    monkeypatch.setattr(
        grouping, "_MOST_ROWS", 1
    )  # Or all the rows are read before the first result.
    command = ["reasons", *files, "--class", "yes", "--rows", "1-8", "--json"]
    short, show = cli(*command), Printer._show_result

    def slowly(*given, **options):
        clock.now += 30
        lines.get(timeout=20)
        show(*given, **options)

    monkeypatch.setattr(Printer, "_show_result", slowly)
    long = cli(*command)
    assert long.stdout == short.stdout
    assert long.stderr == f"xlcverify: 2 of 8 rows in 0:00:30, about 0:01:30 left\n{short.stderr}"


def test_small_tables_are_counted(tmp_path):
    frame = pd.DataFrame({"a": range(70), "b": "two\nlines"})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv.gz", sep=";")
    frame.to_csv(tmp_path / "t.csv", encoding="utf-16")
    for table in [*tmp_path.iterdir(), frame, frame.to_dict("list"), frame.to_dict("records")]:
        assert estimated_rows(table, ["a", "b"], None) == 70


@pytest.mark.parametrize("packed", [bytes, lambda content: gzip.compress(content, 1)])
def test_a_large_file_is_estimated(tmp_path, packed):
    draw = random.Random(0).random
    text = "a,b\n" + "".join(f"{draw()},{draw()}\n" for _ in range(80_000))
    (tmp_path / "t").write_bytes(packed(text.encode()))
    assert estimated_rows(tmp_path / "t", ["a", "b"], None) == pytest.approx(80_000, rel=0.03)


def test_pipes_and_bad_files_have_no_total(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for place, content in enumerate([b"", b"PAR1\x15", b"\x1f\x8b..", b"PK\x03\x04\na\n", b"\0"]):
        (tmp_path / str(place)).write_bytes(content)
    for table in [*tmp_path.iterdir(), tmp_path / "absent", "-", iter([[1]])]:
        assert estimated_rows(table, ["a"], None) is None


@pytest.mark.parametrize("text", ["1-10,25", "5-,2-8,3", "20-90,1", "4-6,4-6,6-7"])
def test_a_selection_knows_how_many_it_takes(text):
    rows = [SimpleNamespace(number=number) for number in range(1, 31)]
    assert Selection(text).count_among(30) == len(list(Selection(text).apply(rows)))
