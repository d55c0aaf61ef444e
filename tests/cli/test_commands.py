import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import case, cli, crowded, document, on_disk, records, switch

import xlcverify as xv

MIXED = case("mixed")


def test_ffa_record():
    record = records("ffa", *MIXED)[0]
    assert (record["exact"], record["count"], record["verdict"]) == (True, "2", "certified")
    assert record["ffa"] == {"income": 1.0, "debt": 0.5, "arrears": 0.5}
    assert record["wffa_exact"] == {"income": "1/2", "debt": "1/4", "arrears": "1/4"}
    unchecked = records("ffa", *MIXED, "--no-check")[0]
    assert (unchecked["verdict"], unchecked["ffa_exact"]) == ("unchecked", record["ffa_exact"])


def test_rows_and_id():
    found = records("explain", *MIXED, "--rows", "3-9,1", "--id", "income")
    assert [(record["row"], record["id"]) for record in found] == [(1, "90000"), (3, "40000")]


@pytest.mark.long
def test_jobs_change_nothing(tmp_path):
    model, _ = crowded(8)
    rows = [["on" if n >> bit & 1 else "off" for bit in range(8)] for n in range(256)]
    files = on_disk(tmp_path, model, [*rows, ["?"] * 8])
    assert records("certify", *files, "--jobs", 2, code=2) == records("certify", *files, code=2)


def test_threads_can_share_a_model():
    model, row = crowded(10)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: xv.certify(model, row).verdict, range(24))) == {"certified"}


def test_users_text_stays_text(tmp_path):
    name = "[bold]<script>\x1b[2J) (assert false"
    model = xv.load_model(document([switch(name, 1)], classes=["no", "y\nes"]))
    result = xv.certify(model, ["on"])
    assert result.verdict == "certified"
    for shown in (result, xv.show(model)):
        assert "\x1b" not in str(shown)
        assert "y\nes" not in str(shown)
        assert "<script>" not in shown._repr_html_()
    assert "[bold]<script>" in cli("certify", *on_disk(tmp_path, model, [["on"]])).stdout


def test_an_ascii_terminal_gets_plain_bars():
    command = [sys.executable, "-m", "xlcverify", "ffa", *MIXED]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert b"1.000  ####" in done.stdout


def test_a_plain_explanation_loads_only_what_it_runs():
    command = [sys.executable, "-X", "importtime", "-m", "xlcverify", "explain", *MIXED]
    done = subprocess.run([*command, "--no-check"], capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "xlcverify.engine.threshold.reduction" in loaded
    idle = {f"xlcverify.engine.{name}" for name in ("actions", "counting", "general", "inflation")}
    assert not loaded & (idle | {"z3", "pysat", "scipy", "sklearn", "pandas"})


def test_demo(tmp_path):
    result = cli("demo", "-o", tmp_path)
    assert xv.recheck(tmp_path).certified
    assert result.exit_code == 0
    assert "3 rows: 3 certified" in result.stdout
    for shown in (
        "A smallest AXp, 2 of 6 features",
        "0.667  █",
        "0.333  █",
        "the pipeline itself says: granted",
        "Row 3: declined  [refuted]",
        "Holds: the score for granted never falls as income rises",
        "Fails: changing only age never changes the decision",
    ):
        assert shown in result.stdout
    assert len(result.stdout.splitlines()) < 70
    assert xv.demo().to_dicts() == [
        *map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
    ]


def test_results_are_frozen_and_summarise_themselves():
    results = xv.certify(xv.load_model(MIXED[0]), MIXED[1])
    assert (results.certified, results.exit_code, len(results[1:])) == (True, 0, 2)
    assert not xv.ffa(xv.load_model(MIXED[0]), MIXED[1], check=False).certified
    with pytest.raises(TypeError, match="read-only"):
        results[0].ffa["debt"] = 7
    with pytest.raises(AttributeError):
        results[0].verdict = "refuted"
    with pytest.raises(xv.InputError, match="no rows"):
        xv.certify(xv.load_model(MIXED[0]), [])


def test_means_do_not_hide_warnings():
    table = "income,debt,arrears\n1,7,None\n"
    assert (
        "warning: row 1: debt = 7 is outside"
        in cli("ffa", MIXED[0], "-", "--mean", stdin=table).stderr
    )


def test_a_large_domain_is_proved_in_parts():
    feature = {
        "name": "c",
        "kind": "categorical",
        "weights": {f"c{i}": -abs(i - 700) for i in range(1000)},
    }
    result = xv.certify(xv.load_model(document([feature], "1")), ["c700"])
    assert (result.certified, result.changes) == (True, {"c": "c0"})
