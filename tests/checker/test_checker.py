"""The standalone checker accepts true bundles, and rejects false ones whose hashes were mended."""

import copy
import random
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from false_claims import CONDITIONS, false_results, six_switches
from forging import (
    NAMES,
    STORED,
    STORED_ROWS,
    STREAMS,
    Bundle,
    false_certificates,
    run,
    write,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import examples, models_and_rows
from support import case, document, real, switch

from xlcverify.checker import grid_sums, ramps
from xlcverify.checker.row_checker import RowChecker


@pytest.fixture
def mixed(tmp_path):
    return Bundle(tmp_path, *case("mixed"), "--delta", "0.8")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", [None, "local", "subset", "smallest", "table"])
def test_every_case_is_accepted(tmp_path, name, kind):
    model, rows = case(name)
    extra = ["--distribution", rows] if kind == "table" else ["--minimal", kind]
    bundle = Bundle(tmp_path, model, rows, *(["--delta", "0.8", *extra] if kind else []))
    assert run(bundle.folder, "--model", model, "--rows", rows) == 0


def test_every_kind_of_feature_is_accepted(tmp_path):
    bundle = Bundle(tmp_path, STORED, STORED_ROWS, "--delta", "0.9")
    assert run(bundle.folder, "--model", STORED, "--rows", tmp_path / "own.csv") == 0


@pytest.mark.long
@settings(max_examples=examples(80))
@given(models_and_rows(), st.sampled_from(["decimal", "float64", "float32"]), st.booleans())
def test_drawn_models_are_accepted(drawn, inputs, paxp):
    model, row = drawn
    cells = ",".join(f'"{cell or ""}"' for cell in row.values())
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), ["--delta", "0.75", "--minimal", "smallest"] * paxp
        bundle = Bundle(folder, model | {"inputs": inputs}, f"{','.join(row)}\n{cells}\n", *options)
        assert run(bundle.folder, "--model", folder / "own.json", "--rows", folder / "own.csv") == 0


@pytest.mark.long
def test_a_thousand_false_claims_are_rejected(tmp_path, capsys):
    tried = Counter()
    for seed in range(6):
        draw = random.Random(seed)
        model, text = six_switches(draw)
        (folder := tmp_path / str(seed)).mkdir()
        bundle = Bundle(folder, model, text, "--delta", "0.8")
        assert bundle.verdict() == 0
        for i, (row, result) in enumerate(zip(bundle.rows, bundle.results, strict=True)):
            changes = [("results", *c) for c in false_results(model, row, result, draw)]
            changes += [
                ("certificates", *c) for c in false_certificates(bundle.certificates[i], draw)
            ]
            for name, key, value in changes:
                records = list(getattr(bundle, name))
                records[i] = records[i] | {key: value}
                assert bundle.verdict(**{name: records}) in (1, 2), (seed, i, key, value)
                assert "options:" not in capsys.readouterr().out, "the claim itself is refused"
                tried[key] += 1
            assert bundle.verdict(results=bundle.results[:i] + bundle.results[i + 1 :]) in (1, 2)
            tried["dropped"] += 1
    assert tried.total() >= 1000
    assert len(tried) == 29
    print(f"tamperings: {tried.total()}")


def test_a_consistent_record_without_an_axp_fails_on_its_certificate(mixed, capsys):
    result = mixed.results[0]
    result |= {"axps": [["income", "debt"]], "count": "1", "irrelevant": ["arrears"]}
    result |= {"necessary": ["income", "debt"], "ffa_exact": None, "wffa_exact": None}
    result["ffa"] = {"income": 1.0, "debt": 1.0, "arrears": 0.0}
    result["wffa"] = {"income": 0.5, "debt": 0.5, "arrears": 0.0}
    assert mixed.verdict() == 1
    assert "row 1: complete" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("kind", "code"), [(None, 3), ("local", 1), ("subset", 1), ("smallest", 1)]
)
def test_a_padded_paxp_is_not_minimal(mixed, kind, code):
    padded = {"explanation": ["income", "debt"], "precision": [1, 1], "precision_exact": "1/1"}
    mixed.keep_one_row()
    mixed.results[0] |= padded | {"minimal": kind, "proved_minimal": kind is not None}
    mixed.results[0]["verdict"] = "certified" if kind else "inconclusive"
    assert mixed.verdict() == code


def test_a_paxp_with_no_subset_to_spare_may_not_be_smallest(tmp_path):
    model = document([switch("a", 3), switch("b", 1), switch("c", 1)], "-1.5")
    bundle = Bundle(tmp_path, model, "a,b,c\non,on,on\n", "--delta", "1")
    for kind, code in ("subset", 0), ("smallest", 1):
        bundle.results[0] |= {"explanation": ["b", "c"], "minimal": kind}
        assert bundle.verdict() == code


@pytest.mark.parametrize(("feature", "condition", "code"), CONDITIONS)
def test_conditions(tmp_path, feature, condition, code):
    bundle = Bundle(tmp_path, document([feature]), "x\n5\n")
    bundle.results[0]["conditions"] = {"x": condition}
    assert bundle.verdict() == code


def test_bounds_and_changes_stay_in_the_widened_domain(tmp_path):
    bundle = Bundle(tmp_path, document([real("x", 1, -1, 1)]), "x\n5\n")
    (result,) = bundle.results
    assert bundle.verdict() == 0
    for wrong in {"bounds": {}}, {"bounds": {"x": ["-1", "6"]}}, {"changes": {"x": "-2"}}:
        assert bundle.verdict(results=[result | wrong]) == 1


def test_the_smallest_step_over_the_boundary_is_rejected(tmp_path):
    bundle = Bundle(tmp_path, *case("tie"))
    hair = Fraction(1, 10**40)
    assert bundle.verdict(model=bundle.model | {"bias": str(-2 + hair)}) == 1
    assert bundle.verdict(model=bundle.model | {"tie": "positive"}) == 1
    heavier = copy.deepcopy(bundle.model)
    heavier["features"][1]["weights"]["on"] = str(2 + hair)
    assert bundle.verdict(model=heavier) == 1
    assert bundle.verdict() == 0


def test_empty_truncated_and_absent_files_are_rejected(tmp_path):
    model, rows = case("mixed")
    bundle = Bundle(tmp_path, model, rows, "--delta", "0.8", "--distribution", rows)
    for name in [*bundle.manifest["files"], "manifest.json"]:
        path = bundle.folder / name
        data = path.read_bytes()
        first = data[: data.find(b"\n") + 1] if name.endswith("jsonl") else data[:1]
        for cut in b"", first, data[: len(data) // 2], data.rstrip()[:-1]:
            path.write_bytes(cut)
            assert run(bundle.folder) == 2, name
            if name != "manifest.json" and (not cut or ".json" in name):
                bundle.rehash(name)
                assert run(bundle.folder) == 2, name
        path.unlink()
        assert run(bundle.folder) == 2, name
        path.write_bytes(data)
        bundle.rehash(*bundle.manifest["files"])
        assert run(bundle.folder) == 0


def test_the_manifest_lists_the_required_files_and_no_outside_one(mixed, capsys):
    write(mixed.folder.parent / "beside", "text")
    mixed.rehash("../beside")
    assert run(mixed.folder) == 2
    assert "outside the bundle" in capsys.readouterr().out
    del mixed.manifest["files"]["../beside"], mixed.manifest["files"]["results.jsonl"]
    mixed.rehash()
    assert run(mixed.folder) == 2


@pytest.mark.parametrize("bias", ["1e999999999", "1/0", "nan", "", None, [], "1e-5001"])
def test_a_bad_number_gets_one_line(mixed, capsys, bias):
    assert mixed.verdict(model=mixed.model | {"bias": bias}) == 2
    assert len(capsys.readouterr().out.splitlines()) == 2  # The reason, and the verdict.


def test_numbers_may_have_more_digits_than_int_reads(mixed):
    assert mixed.verdict(model=mixed.model | {"bias": f"-{'7' * 5000}/{'7' * 5000}"}) == 0


def test_own_model_and_rows(mixed, tmp_path, capsys):
    model, rows = (Path(path).read_text() for path in case("mixed"))
    own = tmp_path / "own"
    assert run(mixed.folder, "--model", write(own, model.replace('"0.00005"', "5e-5"))) == 0
    assert run(mixed.folder, "--model", write(own, model.replace("0.00005", "0.00006"))) == 1
    longer = write(own, rows.replace("0.2", "0.20") + "\n1,0,None\n")
    assert run(mixed.folder, "--rows", longer, "--selection", "1-3") == 0
    assert "3 rows, of 4" in capsys.readouterr().out
    for old, new in ("0.2", "0.21"), ("0.2", ""), ("None", "Some"), ("40000,0,Some", ""):
        assert run(mixed.folder, "--rows", write(own, rows.replace(old, new))) == 1
    assert run(mixed.folder, "--rows", tmp_path / "absent") == 2


def test_a_paxp_too_large_to_recount_is_unconfirmed(tmp_path, capsys, monkeypatch):
    draw = random.Random(0)
    features = [
        switch("big", 10**15),
        *(switch(f"f{i}", draw.randrange(10**12)) for i in range(60)),
    ]
    text = ",".join(f["name"] for f in features) + "\n" + ",".join(["on"] * 61) + "\n"
    bundle = Bundle(tmp_path, document(features, str(-(10**14))), text)
    bundle.results[0] |= {"explanation": ["big"], "delta": 0.75, "delta_exact": "3/4"}
    bundle.results[0] |= {"precision": [1, 1], "precision_exact": None, "minimal": "smallest"}
    bundle.results[0] |= {"distribution": "uniform", "proved_minimal": True}
    assert bundle.verdict() == 0
    monkeypatch.setattr(grid_sums, "MOST_ENCLOSURE_WORK", 10**3)
    monkeypatch.setattr(ramps, "MOST_SUMS", 2**10)
    assert bundle.verdict() == 3
    assert "row 1: precision: too large to recount" in capsys.readouterr().out


def test_exit_codes_rank_and_text_is_escaped(mixed, capsys):
    mixed.results[0]["verdict"] = "unchecked\x1b[2J"
    mixed.results[1]["new"] = 1
    assert mixed.verdict() == 3
    out = capsys.readouterr().out
    assert "\x1b" not in out
    assert "2 unconfirmed" in out
    for name in STREAMS:
        getattr(mixed, name)[1] = {"row": 2, "error": "unreadable"}
    assert mixed.verdict() == 2
    mixed.results[2]["count"] = "99"
    assert mixed.verdict() == 1


def test_ctrl_c(mixed, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(RowChecker, "confirm", interrupt)
    assert run(mixed.folder) == 130
