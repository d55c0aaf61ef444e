"""Writing a bundle of properties: its folder, the checker's first look, its page, and rechecking it."""

import json
import logging
import re
from dataclasses import replace

import pytest
from support import case, cli, document, real, refusal, switch

import xlcverify as xv
from xlcverify.bundle import property_writer
from xlcverify.bundle.folder import BundleFolder
from xlcverify.checker import boxes
from xlcverify.claims.properties import Monotone
from xlcverify.tasks.prove.task import Prove

MODEL = document([real("pay", 1, 0, 9), real("debt", -1, 0, 9), switch("job", 2)], "-1")
RETRAINED = MODEL | {"bias": "-2"}
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, model in {"model": MODEL, "copy": MODEL, "retrained": RETRAINED}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(model))
    return tmp_path / "audit"


def prove(*options):
    return cli("prove", "model.json", "-o", "audit", *options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_python_and_the_command_write_the_same_bytes_with_or_without_the_checker(folder):
    assert prove("--increasing", "pay", "--same-as", "copy.json").exit_code == 0
    written = contents(folder)
    assert sorted(re.sub("[0-9a-f]{64}", "HASH", name) for name in written) == [
        "certificates.jsonl",
        "check.py",
        "manifest.json",
        "model.json",
        "other-HASH.json",
        "report.html",
        "results.jsonl",
    ]
    asked = {"increasing": "pay", "same_as": "copy.json", "overwrite": True, "recheck": False}
    proofs = xv.prove(xv.load_model("model.json"), output=folder, **asked)
    assert contents(folder) == written
    stored = [*map(json.loads, written["results.jsonl"].splitlines())]
    assert stored == [proof.to_dict() for proof in proofs]


def test_your_own_models_are_compared(folder):
    prove("--same-as", "copy.json")
    assert xv.recheck(folder, model="model.json", same_as=xv.load_model(MODEL)).certified
    assert cli("recheck", folder, "--same-as", "copy.json").exit_code == 0
    assert cli("recheck", folder, "--same-as", "retrained.json").exit_code == 1
    assert cli("recheck", folder, "--model", "retrained.json").exit_code == 1
    assert cli("recheck", folder, "--rows", case("mixed")[1]).exit_code == 3

    prove(
        "--same-as",
        "copy.json",
        "--same-as",
        "retrained.json",
        "--where",
        "pay > 8 and debt < 1",
        "--overwrite",
    )
    assert xv.recheck(folder, same_as=["retrained.json", "copy.json"]).certified
    assert xv.recheck(folder, same_as="copy.json").exit_code == 3


def test_bundles_of_rows_and_of_properties_replace_each_other(folder):
    certify = ["certify", *case("mixed"), "-o", folder]
    assert cli(*certify).exit_code == 0
    of_rows = contents(folder)
    assert cli("recheck", folder, "--same-as", "copy.json").exit_code == 3
    assert "holds a finished bundle" in refusal(
        "prove", "model.json", "--increasing", "pay", "-o", folder
    )
    assert prove("--same-as", "copy.json", "--overwrite").exit_code == 0
    assert "rows.jsonl" not in contents(folder)
    assert xv.recheck(folder).certified
    assert "holds a finished bundle" in refusal(*certify)
    assert cli(*certify, "--overwrite").exit_code == 0
    assert contents(folder) == of_rows


def test_a_bundle_is_not_lost_to_bad_input_or_to_a_second_run(folder):
    prove("--increasing", "pay")
    before = contents(folder)
    assert prove("--increasing", "pya", "--overwrite").exit_code == 2
    assert prove("--same-as", "audit/model.json", "--overwrite").exit_code == 2
    assert prove("--increasing", "pay", "--where", "pay > 10", "--overwrite").exit_code == 2
    with BundleFolder(folder).locked():
        assert "another run" in prove("--increasing", "pay", "--overwrite").stderr
    assert contents(folder) == before

    (folder / "notes.txt").write_text("mine")
    assert "not a bundle's" in prove("--increasing", "pay", "--overwrite").stderr
    assert contents(folder) == before | {"notes.txt": b"mine"}


def test_a_run_that_dies_does_not_look_finished(folder, monkeypatch):
    prove("--increasing", "pay")
    model = xv.load_model(MODEL)
    with monkeypatch.context() as patch:
        patch.setattr(property_writer, "write_report", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            xv.prove(model, same_as=model, output=folder, overwrite=True)
    assert xv.recheck(folder).exit_code == 2
    assert "holds an unfinished bundle" in prove("--increasing", "pay").stderr
    certify = ["certify", *case("mixed"), "-o", folder]
    assert "an unfinished bundle of properties" in refusal(*certify)
    assert "cannot resume" in refusal(*certify, "--resume")
    assert prove("--increasing", "pay", "--overwrite").exit_code == 0
    assert xv.recheck(folder).certified


def test_what_the_checker_finds_false_is_never_stored_as_certified(folder, monkeypatch):
    honest = Prove.__call__
    false_claim = Monotone(column="debt", rising=True, label="yes")
    monkeypatch.setattr(Prove, "__call__", lambda *own: replace(honest(*own), _claim=false_claim))
    result = prove("--increasing", "pay", "--junit", "report.xml")
    assert result.exit_code == 1
    assert "the standalone checker finds the stored property false" in result.stdout
    record = json.loads((folder / "results.jsonl").read_bytes())
    assert (record["verdict"], [own["claim"] for own in record["obligations"]]) == (
        "refuted",
        ["bundle"],
    )
    assert "<failure" in (folder.parent / "report.xml").read_text()
    assert xv.recheck(folder).exit_code == 1

    assert prove("--increasing", "pay", "--overwrite", "--no-recheck").exit_code == 0
    assert xv.recheck(folder).exit_code == 1


def test_a_property_beyond_the_checkers_limit_stays_certified_with_a_warning(
    folder, monkeypatch, caplog
):
    monkeypatch.setattr(boxes, "MOST_REPLAY_STEPS", 10)
    with caplog.at_level(logging.WARNING):
        (proof,) = xv.prove(xv.load_model(MODEL), increasing="pay", output=folder)
    assert proof.certified
    assert re.search(r"could not confirm property 1 .* about --effort \d+", caplog.text)
    assert xv.recheck(folder).exit_code == 3
    assert xv.recheck(folder, effort=1000).certified


def test_an_open_property_exits_3(folder):
    assert prove("--independent-of", "job", "--timeout", "1e-9").exit_code == 3
    outcome = xv.recheck(folder)
    assert outcome.exit_code == 3
    assert "property 1 is not confirmed: changing only job" in outcome.text
