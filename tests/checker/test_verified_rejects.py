"""The checker in Lean rejects the tamperings that check.py rejects."""

import json
import random
import sys
import unicodedata

import pytest
from false_claims import CONDITIONS, false_results, six_switches
from forging import STREAMS, Bundle, false_certificates, write
from key_edits import Forgery, edits_of, make, replaced
from support import case, document, real

from xlcverify.bundle.verified import run_verified
from xlcverify.checker.labels import spelling_key

pytestmark = pytest.mark.lean

# The page's layout and the hashes are left to check.py.
NOT_READ = ("manifest.files.", "manifest.report_version", "manifest.names", "manifest.versions")


def codes(bundle, **changed):
    """That of check.py, and that of the verified checker."""
    return bundle.verdict(**changed), run_verified(bundle.folder)[0]


@pytest.fixture
def mixed(tmp_path):
    return Bundle(tmp_path, *case("mixed"))


@pytest.mark.parametrize("seed", range(3))
def test_false_claims_and_certificates(tmp_path, seed):
    draw = random.Random(seed)
    model, text = six_switches(draw)
    bundle = Bundle(tmp_path, model, text)
    assert codes(bundle) == (0, 0)
    for i, (row, result) in enumerate(zip(bundle.rows, bundle.results, strict=True)):
        changes = [("results", *c) for c in false_results(model, row, result, draw)]
        changes += [("certificates", *c) for c in false_certificates(bundle.certificates[i], draw)]
        for name, key, value in changes:
            records = list(getattr(bundle, name))
            records[i] = records[i] | {key: value}
            assert set(codes(bundle, **{name: records})) <= {1, 2}, (i, key, value)


@pytest.mark.parametrize("kind", ["ids", "counted"])
def test_every_edit_to_every_key(tmp_path, kind):
    make(tmp_path, kind)
    forgery = Forgery(tmp_path)
    forgery.own = {}  # Only check.py compares a bundle with the auditor's own files.
    assert forgery.recheck().certified
    assert run_verified(forgery.folder)[0] == 0
    rejected, missed = 0, set()
    for path, edit, holder, content in list(edits_of(forgery.documents())):
        with replaced(holder, content):
            if path.startswith(NOT_READ) or "\nACCEPTED" in forgery.recheck().text:
                continue
            rejected += 1
            if run_verified(forgery.folder)[0] == 0:
                missed.add((path, edit))
    assert sorted(missed) == []
    assert rejected > 300
    print(f"tamperings: {rejected}")


def test_every_edit_to_the_model(tmp_path):
    make(tmp_path, "ids")
    bundle = Bundle(tmp_path / "bundle", tmp_path / "own.json", tmp_path / "own.csv")
    rejected, missed = 0, set()
    for path, edit, holder, content in list(edits_of([("model", bundle.model)])):
        with replaced(holder, content):
            usual, verified = codes(bundle)
            rejected += usual != 0
            if usual != 0 and verified == 0:
                missed.add((path, edit))
    assert sorted(missed) == []
    assert rejected > 150
    print(f"tamperings: {rejected}")


@pytest.mark.parametrize(("feature", "condition", "code"), CONDITIONS)
def test_conditions(tmp_path, feature, condition, code):
    bundle = Bundle(tmp_path, document([feature]), "x\n5\n")
    bundle.results[0]["conditions"] = {"x": condition}
    assert codes(bundle) == (code, code)


def test_a_consistent_record_without_an_axp_fails_on_its_certificate(mixed):
    mixed.results[0] |= {
        "axps": [["income", "debt"]],
        "count": "1",
        "necessary": ["income", "debt"],
        "irrelevant": ["arrears"],
        "ffa": {"income": 1.0, "debt": 1.0, "arrears": 0.0},
        "wffa": {"income": 0.5, "debt": 0.5, "arrears": 0.0},
        "ffa_exact": {"income": "1/1", "debt": "1/1", "arrears": "0/1"},
        "wffa_exact": {"income": "1/2", "debt": "1/2", "arrears": "0/1"},
    }
    assert codes(mixed) == (1, 1)
    assert "row 1: complete" in run_verified(mixed.folder)[1][0]


def test_the_smallest_step_over_the_boundary(tmp_path):
    bundle = Bundle(tmp_path, *case("tie"))
    assert codes(bundle, model=bundle.model | {"bias": f"-1.{'9' * 40}"}) == (1, 1)
    assert codes(bundle, model=bundle.model | {"tie": "positive"}) == (1, 1)
    assert codes(bundle) == (0, 0)


HALFWAY_ABOVE_ONE = "1.00000000000000011102230246251565404236316680908203125"


@pytest.mark.parametrize(
    ("inputs", "cell", "code"),
    [
        ("decimal", "1.00000000000000000001", 1),
        ("float64", HALFWAY_ABOVE_ONE, 0),
        ("float64", HALFWAY_ABOVE_ONE + "1", 1),
        ("float32", "1.000000059604644775390625", 0),
        ("float32", "1.000000059604644775390626", 0),  # As a float64 it is halfway again.
        ("float32", "1.00000006", 1),
        ("float32", "4e38", 2),
        ("float64", "1e-400", 0),
    ],
)
def test_a_cell_is_rounded_as_check_py_rounds_it(tmp_path, inputs, cell, code):
    step = {"name": "x", "kind": "binned", "edges": ["1"], "weights": ["0", "1"], "closed": "right"}
    bundle = Bundle(tmp_path, document([step], inputs=inputs), "x\n1\n")
    bundle.rows[0]["cells"] = [cell]
    assert codes(bundle) == (code, code)


def with_unlisted(folder, listed, kind="str"):
    """Gives the two codes for a row whose cell is some unlisted label."""
    feature = {"name": "c", "kind": "categorical", "weights": {listed: "-2"}, "other": "1"}
    model = document([feature | {"types": {listed: kind}}], version=3)
    bundle = Bundle(folder, model, "c\nsomething else\n")

    def codes_for(label):
        bundle.rows[0]["cells"] = [label]
        bundle.results[0]["conditions"] = {"c": f"c = {json.dumps(label)}"}
        return codes(bundle)

    return codes_for


@pytest.mark.parametrize(
    ("listed", "kind", "label", "expected"),
    [
        ("own home", "str", " Own\u00a0 home", (1, 1)),
        ("own", "str", "\u3000", (1, 1)),
        ("7", "int", "7.0", (1, 1)),
        ("7", "int", "007", (3, 3)),
        ("7", "int", "-7", (0, 0)),
        ("1", "int", "1e", (3, 3)),
        ("0.1", "float", "0.1000001", (3, 3)),
        ("0.1", "float", "0.10001", (0, 0)),
        ("100001.5", "float", "100003.5", (0, 0)),
        ("\u6771\u4eac", "str", "S\u00e3o Paulo", (0, 0)),
        ("\u6771\u4eac", "str", "\u5317\u4eac", (0, 0)),
        ("\u041c\u043e\u0441\u043a\u0432\u0430", "str", "\u041e\u043c\u0441\u043a", (0, 3)),
        ("True", "bool", "1", (1, 1)),
        ("2024-01-05", "date", "2024-01-05 00:00:00", (3, 3)),
        ("2024-01-05", "date", "2024-01-06", (0, 0)),
        ("caf\u00e9", "str", "cafe\u0301", (1, 3)),
        ("caf\u00e9", "str", "CAF\u00c9", (1, 3)),
        ("caf\u00e9", "str", "th\u00e9", (0, 0)),
        ("\u5317\u4eac", "str", "(other)", (0, 0)),
    ],
)
def test_a_listed_category_cannot_be_stored_respelt(tmp_path, listed, kind, label, expected):
    assert with_unlisted(tmp_path, listed, kind)(label) == expected


def unicode_respellings():
    """Pairs of texts that check.py takes for one. Of the Hangul syllables, a few stand for all."""
    for number in range(0x80, sys.maxunicode + 1):
        char = chr(number)
        if 0xAC80 <= number < 0xE000:
            continue
        forms = [unicodedata.normalize(form, char) for form in ("NFC", "NFD")]
        for other in sorted({*forms, char.casefold(), char.upper(), " "} - {char}):
            if spelling_key(f"-{other}-") == spelling_key(f"-{char}-"):
                yield from [(char, other), (other, char)]


def test_no_respelling_in_unicode_passes_for_an_unlisted_category(tmp_path):
    pairs = [(f"{n}-{a}-", f"{n}-{b}-") for n, (a, b) in enumerate(unicode_respellings())]
    weights = {listed: "0" for listed, _ in pairs}
    feature = {"name": "c", "kind": "categorical", "weights": weights, "other": "0"}
    bundle = Bundle(tmp_path, document([feature]), "c\nsomething else\n")
    labels = ["something else", *(label for _, label in pairs)]
    for name in STREAMS:
        (record,) = getattr(bundle, name)
        lines = [record | {"row": n} for n in range(1, len(labels) + 1)]
        if name == "rows":
            lines = [line | {"cells": [label]} for line, label in zip(lines, labels, strict=True)]
        write(bundle.folder / f"{name}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    assert len(labels) > 5000
    assert any(
        line.endswith(f"proved: 1 of {len(labels)}") for line in run_verified(bundle.folder)[1]
    )


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (b'"prediction": ', b'"prediction": "no", "predictio\\u006e": ', "a key is repeated"),
        (b'"enumerate"', b'"\\ud800"', "half of a surrogate pair"),
        (b'"enumerate"', b'"\xff"', "not UTF-8"),
        (b'"enumerate"', b"1e999999999", "an exponent is beyond"),
        (b'"enumerate"', b"1" * 100_001, "a number has over"),
        (b'"enumerate"', b"[" * 100_000, "nested over 64 deep"),
        (b'"enumerate"', b"NaN", "not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_json_that_readers_could_take_differently_is_refused(mixed, old, new, reason):
    path = mixed.folder / "results.jsonl"
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    code, lines = run_verified(mixed.folder)
    assert code == 2
    assert lines[0].startswith("malformed: results.jsonl, line 1")
    assert reason in lines[0]


def test_empty_truncated_and_absent_files(mixed):
    for name in ["manifest.json", "model.json", *(f"{name}.jsonl" for name in STREAMS)]:
        path = mixed.folder / name
        data = path.read_bytes()
        for cut in b"", data[: data.find(b"\n") + 1], data[: len(data) // 2], data.rstrip()[:-1]:
            path.write_bytes(cut)
            assert run_verified(mixed.folder)[0] == 2, name
        path.unlink()
        assert run_verified(mixed.folder)[0] == 2, name
        path.write_bytes(data)
    assert run_verified(mixed.folder)[0] == 0


def test_rows_cannot_be_dropped_repeated_or_swapped(mixed):
    for order in [0, 1], [0, 1, 1], [0, 2, 1], []:
        changed = {name: [getattr(mixed, name)[i] for i in order] for name in STREAMS}
        assert codes(mixed, **changed) == (2, 2)


def test_a_row_beyond_the_limits_or_without_its_warning(tmp_path):
    bundle = Bundle(tmp_path, document([real("x", 1, -1, 1)]), "x\n5\n")
    assert codes(bundle) == (0, 0)
    assert codes(bundle, results=[bundle.results[0] | {"warnings": []}]) == (1, 1)
    bundle.manifest["version"] = 3
    limited = bundle.model | {"version": 3, "reading": {"limits": {"x": [None, "4"]}}}
    assert codes(bundle, model=limited) == (1, 1)


def test_exit_codes_rank_and_text_is_escaped(mixed):
    mixed.results[0]["verdict"] = "unchecked\x1b[2J\nACCEPTED"
    assert codes(mixed) == (3, 3)
    assert run_verified(mixed.folder)[1][0].endswith(r"unchecked\u{1b}[2J\u{a}ACCEPTED")
    for name in STREAMS:
        getattr(mixed, name)[1] = {"row": 2, "error": "unreadable"}
    assert codes(mixed) == (2, 2)
    mixed.results[2]["count"] = "99"
    assert codes(mixed) == (1, 1)


def test_lines_as_windows_saves_them_read_the_same(mixed):
    for name in STREAMS:
        path = mixed.folder / f"{name}.jsonl"
        write(path, "\ufeff" + path.read_text().replace("\n", "\r\n"))
    assert run_verified(mixed.folder)[0] == 0
