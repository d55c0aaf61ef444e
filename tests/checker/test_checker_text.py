"""Bundles of documents: the checker splits them itself, and rejects what is false of them."""

import copy
import json
import subprocess
import sys

import pytest
from documents import PHRASES, WORDS, text_document
from forging import Bundle, reasons, run, write
from support import cli

ROWS = 'text\n"FREE prize, free lunch now"\n'


def edited(records, path, value):
    records = copy.deepcopy(records)
    *keys, last = path
    target = records[0]
    for key in keys:
        target = target[key]
    if value is None:
        del target[last]
    else:
        target[last] = value
    return records


@pytest.mark.parametrize("command", ["certify", "reasons"])
@pytest.mark.parametrize(
    "keys", [{}, {"counting": "log", "ngrams": [1, 2]}, {"counting": "binary"}]
)
def test_the_shipped_checker_accepts_with_your_own_files(command, keys, tmp_path):
    rows = ROWS + '""\n"lunch,\nnow"\n' + "now " * 40_000 * (not keys) + "free\n"
    options = ["--no-precision"] if command == "reasons" else []
    bundle = Bundle(tmp_path, text_document(WORDS, **keys), rows, *options, command=command)
    own = ["--model", tmp_path / "own.json", "--rows", tmp_path / "own.csv"]
    check = [sys.executable, "-I", bundle.folder / "check.py", bundle.folder, *own]
    assert subprocess.run(check, capture_output=True, check=False).returncode == 0
    assert cli("recheck", bundle.folder, *own).exit_code == 0
    assert bundle.rows[0]["cells"] == ["FREE prize, free lunch now"]

    other = write(tmp_path / "other.csv", rows.replace("FREE", "FREE absent"))
    assert run(bundle.folder, "--rows", other) == 1
    assert cli("recheck", bundle.folder, "--rows", other).exit_code == 1


@pytest.mark.parametrize(
    "keys",
    [
        {"lowercase": False},
        {"pattern": r"\S+"},
        {"stop_words": ["now"]},
        {"counting": "binary"},
        {"ngrams": [1, 2]},
        {"most": dict.fromkeys(WORDS, 2)},
    ],
)
def test_other_rules_make_another_model(keys, tmp_path):
    bundle = reasons(tmp_path, text_document(WORDS), ROWS)
    other = text_document(WORDS, **keys)
    assert bundle.verdict(model=other) in (1, 2)
    assert bundle.verdict() == 0
    write(tmp_path / "own.json", json.dumps(other))
    assert run(bundle.folder, "--model", tmp_path / "own.json") == 1


def test_claims_about_another_document_are_false(tmp_path):
    bundle = Bundle(tmp_path, text_document(WORDS), ROWS)
    for document in (
        "prize, free lunch now",
        "FREE prize, free now",
        "free prize free lunch now absent",
    ):
        assert bundle.verdict(rows=edited(bundle.rows, ["cells"], [document])) in (1, 2)


@pytest.mark.parametrize(
    ("path", "value", "code"),
    [
        (["text_domain"], "any counts", 1),
        (["text_domain"], None, 2),
        (["conditions", "free"], "free >= 1", 1),
        (["action", "edited", "text"], "FREE prize, lunch now", 1),
        (["action", "edited", "text"], "prize, lunch now, please", 1),
        (["action", "edited"], None, 1),
        (["action", "deleted"], {"text": ["free"]}, 3),
        (["action", "outcome"], "undecided", 1),
        (["action", "immutable"], ["nonsense"], 1),
    ],
)
def test_a_tampered_change_is_rejected(path, value, code, tmp_path):
    bundle = reasons(tmp_path, text_document(WORDS), ROWS)
    assert bundle.results[0]["action"]["edited"] == {"text": "prize, lunch now"}
    assert bundle.verdict(results=edited(bundle.results, path, value)) == code


@pytest.mark.parametrize(
    "keys",
    [
        {"deleted": {"text": ["film"]}, "edited": {"text": "not good"}},
        {"deleted": {"text": ["film"]}},
        {"deleted": {"text": ["not", "bad"]}},
        {"edited": {"text": "good film!"}},
        {"edited": {"text": "good"}},
        {"immutable": ["not good"]},
        {"outcome": "impossible"},
        {"changes": {"not good": "0"}},
    ],
)
def test_a_tampered_deletion_is_rejected(keys, tmp_path):
    bundle = reasons(tmp_path, text_document(PHRASES, ngrams=[1, 2]), "text\nnot good film\n")
    action = bundle.results[0]["action"]
    assert action["deleted"] == {"text": ["not"]}
    assert bundle.verdict() == 0
    assert bundle.verdict(results=edited(bundle.results, ["action"], action | keys)) == 1


def test_a_deletion_within_the_rounding_error_does_not_clear(tmp_path):
    model = text_document(PHRASES, ngrams=[1, 2]) | {"rounding_error": "1"}
    bundle = reasons(tmp_path, model, "text\nnot good film\n")
    assert bundle.verdict() == 0
    assert bundle.verdict(model=bundle.model | {"rounding_error": "1.5"}) == 1
