"""Rows whose AXps are counted and not listed: writing their bundles, checking them, and forging them."""

import json
import re
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest
from forging import Bundle, run
from small_models import COUNTED, COUNTED_ROWS
from support import ROOT, cli, document, switch

import xlcverify as xv
from xlcverify.bundle import writer
from xlcverify.checker import layer_costs

STORED_BUNDLE = ROOT / "tests" / "stored" / "bundle-v3-counted.zip"


def ratio(share):
    return f"{share.numerator}/{share.denominator}"


def one_row(folder, *options, **keys):
    return Bundle(folder, COUNTED, COUNTED_ROWS, "--rows", "1", *options, **keys)


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    return one_row(tmp_path_factory.mktemp("counted"))


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    options = ("--rank", "ffa", "--no-precision")
    return one_row(tmp_path_factory.mktemp("ranked"), *options, command="reasons")


def verdict_of(bundle, *, without=None, **keys):
    record = bundle.results[0] | keys
    record.pop(without, None)
    return bundle.verdict(results=[record])


def test_a_counted_row_makes_a_version_3_bundle_that_its_own_checker_accepts(tmp_path):
    bundle = Bundle(tmp_path, COUNTED, COUNTED_ROWS)
    assert [record.get("counted") for record in bundle.results] == [True, None]
    assert (bundle.manifest["version"], bundle.model["version"]) == (3, 1)
    command = [sys.executable, "-I", "-S", bundle.folder / "check.py", bundle.folder]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
    assert xv.recheck(bundle.folder, rows=tmp_path / "own.csv").certified


def test_a_bundle_without_one_keeps_its_version(tmp_path):
    assert Bundle(tmp_path, COUNTED, COUNTED_ROWS, "--rows", "2").manifest["version"] == 1


def test_the_stored_bundle_still_rechecks(tmp_path):
    shutil.unpack_archive(STORED_BUNDLE, tmp_path)
    assert b'"counted": true' in (tmp_path / "results.jsonl").read_bytes()
    assert xv.recheck(tmp_path).certified


@pytest.mark.parametrize("change", [-1, 1])
def test_a_count_or_a_share_that_is_off_by_one_axp_is_false(counted, change, capsys):
    record = counted.results[0]
    count, size = int(record["count"]), len(record["axps"][0])
    assert verdict_of(counted) == 0
    assert verdict_of(counted, count=str(count + change)) == 1
    assert f"count: there are {count} AXps" in capsys.readouterr().out
    for key, weight in [("ffa", Fraction(1)), ("wffa", Fraction(1, size))]:
        share = Fraction(record[f"{key}_exact"]["f5"]) + change * weight / count
        exact = record[f"{key}_exact"] | {"f5": ratio(share)}
        nearest = record[key] | {"f5": float(share)}
        assert verdict_of(counted, **{f"{key}_exact": exact, key: nearest}) == 1
        assert f"{key}_exact: a recount differs" in capsys.readouterr().out
        assert verdict_of(counted, **{key: nearest}) == 1


@pytest.mark.parametrize(("key", "name"), [("necessary", "key"), ("irrelevant", "idle")])
def test_wrong_necessary_or_irrelevant_features_are_false(counted, key, name):
    assert counted.results[0][key] == [name]
    assert verdict_of(counted, **{key: []}) == 1
    assert verdict_of(counted, **{key: [name, "f0"]}) == 1


def test_the_key_cannot_be_taken_off_or_changed(counted, ranked):
    assert verdict_of(counted, without="counted") == 1
    assert verdict_of(ranked, without="counted") == 2  # Nothing then calls for version 3.
    for bundle in (counted, ranked):
        assert [verdict_of(bundle, counted=value) for value in (False, 1, None)] == [1, 1, 1]
    assert verdict_of(counted, complete=True) == 1
    assert verdict_of(counted, exact=False) == 1


@pytest.mark.parametrize("options", [(), ("--rank", "ffa"), ("--rank", "gap")])
def test_the_key_cannot_be_put_on_another_record(tmp_path, options, capsys):
    command = "reasons" if options else "certify"
    bundle = Bundle(tmp_path, COUNTED, COUNTED_ROWS, "--rows", "2", *options, command=command)
    assert verdict_of(bundle, counted=True) == 3
    assert "unknown keys: ['counted']" in capsys.readouterr().out
    bundle.manifest |= {"version": 3}
    assert verdict_of(bundle, counted=True) == 1


def test_an_earlier_version_has_no_counted_rows(tmp_path):
    bundle = one_row(tmp_path)
    for version in (1, 2):
        bundle.manifest |= {"version": version}
        assert bundle.verdict() == 1


def test_a_reason_whose_score_is_off_by_one_axp_is_false(counted, ranked):
    assert verdict_of(ranked) == 0
    *others, last = ranked.results[0]["reasons"]
    score = Fraction(last["score_exact"]) - Fraction(1, int(counted.results[0]["count"]))
    forged = last | {"score_exact": ratio(score), "score": float(score)}
    assert verdict_of(ranked, reasons=[*others, forged]) == 1


def test_the_checker_rules_on_policies(tmp_path, capsys):
    bundle = one_row(tmp_path, "--forbid", "idle,f0", "--max-size", "3", code=1)
    assert "f0" not in bundle.results[0]["axps"][0]
    assert bundle.verdict() == 0
    assert re.findall("policy (.*): (kept|breached)", capsys.readouterr().out) == [
        ("forbid idle", "kept"),
        ("forbid f0", "breached"),
        ("max-size 3", "breached"),
    ]


def test_the_run_names_the_effort_that_the_auditor_then_needs(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(layer_costs, "MOST_COUNTING_STEPS", 300)
    (tmp_path / "model.json").write_text(json.dumps(COUNTED))
    (tmp_path / "rows.csv").write_text(COUNTED_ROWS)
    folder = tmp_path / "bundle"
    done = cli("certify", tmp_path / "model.json", tmp_path / "rows.csv", "-o", folder)
    assert done.exit_code == 0
    assert "could not confirm 1 certified row" in done.stderr
    effort = re.search(r"--effort (\d+)", done.stderr)[1]
    assert run(folder) == 3
    assert f"too large to recount; try --effort {effort}" in capsys.readouterr().out
    assert run(folder, "--effort", effort) == 0


def test_a_count_beyond_the_limit_hides_no_other_false_claim(tmp_path, monkeypatch):
    bundle = one_row(tmp_path)
    monkeypatch.setattr(layer_costs, "MOST_COUNTING_STEPS", 300)
    assert bundle.verdict() == 3
    assert verdict_of(bundle, axps=[["key"]]) == 1
    bundle.manifest["options"]["selection"] = "2"
    assert bundle.verdict() == 1


@pytest.mark.parametrize("task", ["certify", "reasons"])
def test_a_resumed_run_gives_the_same_bundle(tmp_path, monkeypatch, task):
    (tmp_path / "rows.csv").write_text(COUNTED_ROWS)
    options = {"rank": "ffa", "precision": False} if task == "reasons" else {}

    def write(name, **more):
        model = xv.load_model(COUNTED)
        getattr(xv, task)(model, tmp_path / "rows.csv", output=tmp_path / name, **options, **more)
        return (tmp_path / name / "manifest.json").read_bytes()

    with monkeypatch.context() as patch:
        patch.setattr(writer.Bundle, "finish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            write("resumed")
    assert write("resumed", resume=True) == write("whole")
    assert xv.recheck(tmp_path / "resumed").certified


def test_proofs_of_a_counted_row_claim_no_complete_list(tmp_path):
    bundle = one_row(tmp_path, "--export-proofs")
    assert [path.name for path in (bundle.folder / "proofs").iterdir()] == ["row-1.smt2"]
    assert xv.recheck(bundle.folder).certified


def three_classes():
    def feature(index):
        weights = {"off": ["0", "0", "0"], "on": [str(1 + index % 3), "0", "1"]}
        return {"name": f"f{index}", "kind": "categorical", "weights": weights}

    model = document([*map(feature, range(40))], ["0", "40", "-1"], ("a", "b", "c"))
    return model, ["on"] * 40, {"versus": "b"}


def linked():
    features = [switch(f"f{index}", 1 + index % 3) for index in range(40)]
    link = {"columns": ["f0", "f1"], "combinations": [["on", "on"], ["off", "on"], ["off", "off"]]}
    return document(features, "-40", version=3, links=[link]), ["on"] * 40, {}


def text():
    words = {f"word{index}": str(1 + index % 3) for index in range(40)}
    column = {"name": "note", "kind": "text", "weights": words}
    return document([column], "-40", version=3), [" ".join(words)], {}


@pytest.mark.parametrize("make", [three_classes, linked, text])
@pytest.mark.parametrize("task", ["certify", "reasons"])
def test_other_kinds_of_model_have_counted_rows_too(tmp_path, make, task):
    model, row, options = make()
    if task == "reasons":
        options |= {"rank": "ffa", "precision": False}
    (result,) = getattr(xv, task)(xv.load_model(model), [row], output=tmp_path, **options)
    assert result.counted
    assert xv.recheck(tmp_path).certified
