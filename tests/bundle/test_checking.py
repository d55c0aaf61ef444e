"""A bundle goes through the standalone checker as it is written, and faults past the oracles show."""

import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from support import case, cli, records

import xlcverify as xv
from xlcverify.bundle import folder as bundle_folder
from xlcverify.bundle import writer
from xlcverify.checker import precision
from xlcverify.checker.row_checker import RowChecker
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import PolicyWarning
from xlcverify.support.interruption import within
from xlcverify.tasks import certify, reasons

MIXED = case("mixed")
MODEL = xv.load_model(MIXED[0])
FAULTS = {
    "a wrong certificate": {"tree": "00"},
    "another row's cells": {"cells": ["20000", "0.5", "Some"]},
    "too few cells": {"cells": ["90000"]},
}


def plant(monkeypatch, fault):
    """In the evidence of row 1, which no oracle sees."""
    honest = certify.evidence_for

    def faulty(row_case, *arguments):
        evidence = honest(row_case, *arguments)
        return replace(evidence, **FAULTS[fault]) if row_case.head()["row"] == 1 else evidence

    monkeypatch.setattr(certify, "evidence_for", faulty)
    monkeypatch.setattr(reasons, "evidence_for", faulty)


def stored_verdicts(folder):
    return [record["verdict"] for record in bundle_folder.records(Path(folder))]


def cut_short(folder, *options):
    """All three rows are stored, and then the table turns out to be broken."""
    table = Path(MIXED[1]).read_text()
    assert cli("certify", MIXED[0], "-", "-o", folder, *options, stdin=table + '"').exit_code == 2
    return table


@pytest.mark.parametrize("fault", FAULTS)
def test_a_row_that_the_checker_rejects_is_certified_nowhere(tmp_path, monkeypatch, fault):
    plant(monkeypatch, fault)
    unchecked = cli("certify", *MIXED, "-o", tmp_path / "blind", "--no-recheck")
    assert (unchecked.exit_code, stored_verdicts(tmp_path / "blind")) == (0, ["certified"] * 3)

    junit, export, folder = tmp_path / "junit.xml", tmp_path / "out.csv", tmp_path / "b"
    done = cli("certify", *MIXED, "-o", folder, "-q", "--junit", junit, "--export", export)
    assert done.exit_code == 1
    assert "Row 1: approved  [refuted]" in done.stdout
    assert "the standalone checker finds the stored row" in done.stdout
    assert "Confirmed" not in done.stdout
    assert stored_verdicts(folder) == ["refuted", "certified", "certified"]
    assert 'failures="1"' in junit.read_text()
    assert '"refuted"' in export.read_text().splitlines()[1]
    assert '"refuted"' in (folder / "report.html").read_text().partition('id="data">')[2]
    assert xv.recheck(folder).exit_code in (1, 2)


def test_python_gets_a_refuted_row_on_which_no_policy_rests(tmp_path, monkeypatch):
    plant(monkeypatch, "a wrong certificate")
    with pytest.warns(PolicyWarning, match="undecided on 1 row"):
        results = xv.certify(MODEL, MIXED[1], delta=0.9, max_size=3, output=tmp_path)
    assert (results.exit_code, results.certified) == (1, False)
    assert (results[0].verdict, results[0].paxp.verdict) == ("refuted", "refuted")
    assert [(o.claim, o.oracle) for o in results[0].obligations] == [("bundle", "checker")]


def test_reasons_and_single_rows_are_checked_too(tmp_path, monkeypatch):
    plant(monkeypatch, "another row's cells")
    row = [90000, 0.2, "None"]
    assert xv.reasons(MODEL, row, output=tmp_path / "a").verdict == "refuted"
    assert xv.reasons(MODEL, row, output=tmp_path / "b", recheck=False).certified


def test_the_checker_reads_the_model_that_is_stored(tmp_path, monkeypatch):
    honest = writer.model_text
    monkeypatch.setattr(writer, "model_text", lambda model: honest(model).replace('"-3"', '"3"'))
    assert xv.certify(MODEL, MIXED[1], output=tmp_path).exit_code == 1


@pytest.mark.parametrize("command", ["certify", "reasons"])
def test_a_checker_that_agrees_changes_no_byte(tmp_path, command):
    checked = cli(command, *MIXED, "--json", "-o", tmp_path / "a")
    blind = cli(command, *MIXED, "--json", "-o", tmp_path / "b", "--no-recheck")
    assert (checked.stdout, checked.stderr) == (blind.stdout, "")
    manifests = {(tmp_path / name / "manifest.json").read_bytes() for name in "ab"}
    assert len(manifests) == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_that_are_kept_on_resuming_are_checked(tmp_path, monkeypatch, jobs):
    with monkeypatch.context() as patch:
        plant(patch, "a wrong certificate")
        table = cut_short(tmp_path, "--no-recheck")
    assert stored_verdicts(tmp_path) == ["certified"] * 3
    options = ("-o", tmp_path, "--resume", "--jobs", jobs)
    shown = records("certify", MIXED[0], "-", *options, stdin=table, code=1)
    assert shown == list(bundle_folder.records(tmp_path))
    assert stored_verdicts(tmp_path) == ["refuted", "certified", "certified"]


def test_a_kept_result_that_is_damaged_stops_the_resuming(tmp_path):
    table = cut_short(tmp_path)
    path = tmp_path / "results.jsonl"
    path.write_text(path.read_text().replace('"obligations"', '"o"', 1))
    done = cli("certify", MIXED[0], "-", "-o", tmp_path, "--resume", stdin=table)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "result of row 1 is damaged" in done.stderr


def test_options_that_the_checker_rejects_leave_no_bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_stated_settings", lambda _: {"strict_domain": "perhaps"})
    done = cli("certify", *MIXED, "-o", tmp_path)
    assert (done.exit_code, "left unfinished" in done.stderr) == (1, True)
    assert not (tmp_path / "manifest.json").exists()


def test_a_row_that_is_lost_from_the_files_leaves_no_bundle(tmp_path):
    def rows():
        yield [90000, 0.2, "None"]
        for name in ("rows", "certificates", "results"):
            (tmp_path / "b" / f"{name}.jsonl").write_text("")
        yield [20000, 0.5, "Some"]

    with pytest.raises(RuntimeError, match="it says 2, and the files have 1"):
        xv.certify(MODEL, rows(), output=tmp_path / "b", junit=tmp_path / "junit.xml")
    assert not (tmp_path / "b" / "manifest.json").exists()
    assert not (tmp_path / "junit.xml").exists()


def test_what_is_beyond_the_checkers_limits_is_said_and_is_no_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(precision, "MOST_SET_MEMBERS", 1)
    done = cli("certify", *MIXED, "--delta", "0.9", "-o", tmp_path, "--json")
    assert done.exit_code == 0
    assert [json.loads(line)["verdict"] for line in done.stdout.splitlines()] == ["certified"] * 3
    assert "could not confirm 3 certified rows within its limits" in done.stderr


def spin(*_):
    while True:
        pass


def test_a_check_ends_with_the_timeout(tmp_path, monkeypatch):
    monkeypatch.setattr(RowChecker, "confirm", spin)
    done = cli("certify", *MIXED, "--rows", "1", "--timeout", "2", "-o", tmp_path)
    assert done.exit_code == 0
    assert "row 1 (the 2 s budget ran out)" in done.stderr


def test_an_interruption_works_in_any_thread_and_never_arrives_late():
    outcomes = []

    def race():
        for steps in range(0, 400_000, 2000):
            try:
                outcomes.append(within(0.001, lambda steps=steps: sum(1 for _ in range(steps))))
            except OutOfBudgetError:
                outcomes.append(None)
        with pytest.raises(OutOfBudgetError):
            within(0.01, spin)
        outcomes.append("ended")

    thread = threading.Thread(target=race)
    thread.start()
    thread.join()
    assert (len(outcomes), outcomes[-1]) == (201, "ended")
