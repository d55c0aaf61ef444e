import json
import os
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
import reference
from hypothesis import given
from strategies import models_and_rows
from support import CASES, ROOT, cli, document, records, refusal, switch

import xlcverify as xv
from xlcverify.bundle.verified import find_program
from xlcverify.fuzzing.generators import generate, truths_of
from xlcverify.fuzzing.own import PROPERTIES
from xlcverify.fuzzing.reference import BinaryTruth
from xlcverify.fuzzing.shrinking import shrink
from xlcverify.fuzzing.specimen import Specimen, load_specimen
from xlcverify.fuzzing.traits import TRAITS, chosen_traits, corners_of, traits_of
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget

EVERYTHING = frozenset(TRAITS)
TARGETS = """
import json, os, sys, time
import xlcverify as xv

def honest(model, rows):
    print("chatter")
    return xv.explain(xv.load_model(model), rows, all=True, check=False)

def strict(model, rows):
    return honest(model | {"tie": "negative"}, rows)

def raises(model, rows):
    return 1 / (len(model["features"]) < 2) and honest(model, rows)

def dies(model, rows):
    return os._exit(3) if len(model["features"]) > 1 else honest(model, rows)

def sleeps(model, rows):
    time.sleep(600)

def declines(model, rows):
    return NotImplemented

def forgets(model, rows):
    return honest(model, rows)[:1]

def mumbles(model, rows):
    return None
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "targets.py").write_text(TARGETS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.long
def test_the_short_campaign_is_clean_and_exercises_every_property(scratch):
    campaign = ROOT / "fuzz" / "campaigns" / "short.toml"
    (found,) = records("fuzz", "--campaign", campaign, "--junit", "junit.xml")
    assert found["clean"] and found["cases"] == 150 and not found["declined"]
    applicable = set(PROPERTIES) - (set() if find_program() else {"verified"})
    assert set(found["properties"]) == applicable
    suite = ElementTree.parse("junit.xml").find("testsuite").attrib
    assert (suite["tests"], suite["failures"]) == (str(len(applicable)), "0")
    assert not Path("fuzz-failures").exists()


@pytest.mark.long
def test_cases_depend_on_the_seed_alone_and_reach_every_trait_and_corner(tmp_path):
    cases = [generate(3, number, EVERYTHING) for number in range(300)]
    program = (
        "import json; from xlcverify.fuzzing import generators as g, traits as t;"
        "print(json.dumps([g.generate(3, n, frozenset(t.TRAITS)).files() for n in range(40)]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "77"}
    elsewhere = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert json.loads(elsewhere) == [case.files() for case in cases[:40]]
    assert generate(4, 0, EVERYTHING) != cases[0]
    assert set().union(*(traits_of(case, truths_of(case)) for case in cases)) == EVERYTHING
    assert len(set().union(*(corners_of(t) for case in cases for t in truths_of(case)))) >= 12
    for case in cases[:60]:
        case.save(tmp_path)
        assert load_specimen(tmp_path) == case


@pytest.mark.parametrize("traits", [{"real"}, {"binned", "integer"}, {"categorical", "ratios"}])
def test_cases_keep_to_the_supported_traits(traits):
    for number in range(30):
        case = generate(0, number, chosen_traits(traits, ()))
        assert {f["kind"] for f in case.features} <= traits and "tie" not in case.document
        assert not any(f.keys() & {"missing", "special", "other", "inputs"} for f in case.features)


@given(models_and_rows(most=5))
def test_the_fuzzers_reference_agrees_with_that_of_the_tests(drawn):
    model, row = drawn
    truth = BinaryTruth(model, list(row.values()))
    found = [{frozenset(select(row, s)) for s in truth.sets[kind]} for kind in ("axp", "cxp")]
    assert tuple(found) == reference.explanations(model, row)
    assert truth.attribution[0] == len(found[0])


def test_shrinking_keeps_a_tie_while_it_drops_features():
    weights = [Fraction(n * n + 1, 7) for n in range(70)]
    features = [switch(f"f{i}", weight) for i, weight in enumerate(weights)]
    case = Specimen(document(features, str(-sum(weights))), [["on"] * 70, ["off"] * 70])

    def tied_on_two(candidate):
        return any(not t.score and len(t.active) > 1 for t in truths_of(candidate))

    small = shrink(case, tied_on_two, EVERYTHING, Budget())
    assert tied_on_two(small) and small.names == ["a", "b"] and len(small.rows) == 1
    assert all(abs(weight) <= 2 and weight.denominator == 1 for weight in small.weights())


@pytest.mark.long
def test_jobs_change_nothing(scratch):
    one, two = (xv.fuzz("targets:honest", cases=25, jobs=jobs, timeout=60) for jobs in (1, 2))
    assert one.clean and one.properties["complete"] == 25
    assert (one.properties, one.coverage) == (two.properties, two.coverage)


@pytest.mark.long
def test_a_wrong_function_is_shrunk_saved_and_replayed(scratch):
    result = cli("fuzz", "--target", "targets:strict", "--junit", "junit.xml", "--timeout", 60)
    assert result.exit_code == 1 and "chatter" not in result.output
    (folder,) = Path("fuzz-failures").iterdir()
    assert len(xv.load_model(folder / "model.json").feature_names) == 1
    assert xv.certify(xv.load_model(folder / "model.json"), folder / "rows.csv").certified
    command = result.output.partition("Replay: ")[2].splitlines()[0]
    assert cli(*shlex.split(command)[1:]).exit_code == 1
    assert ElementTree.parse("junit.xml").find("testsuite").attrib["failures"] == "1"
    assert xv.fuzz("targets:strict", cases=30, without="tie-positive", timeout=60).clean


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("raises", "crash", "ZeroDivisionError"),
        ("dies", "crash", "died"),
        ("sleeps", "hang", "no answer in 1 s"),
        ("forgets", "wrong", "row 2 has no claim"),
        ("mumbles", "wrong", "expected an object"),
    ],
)
def test_each_way_that_a_function_fails(scratch, name, kind, words):
    timeout = 1 if kind == "hang" else 60
    (failure,) = xv.fuzz(f"targets:{name}", replay=CASES / "tie", timeout=timeout).failures
    assert failure.kind == kind and words in failure.detail


def test_a_target_that_declines_everything_is_not_clean(scratch):
    assert xv.fuzz("targets:declines", cases=3).exit_code == 3
    assert xv.fuzz("sh -c 'exit 77' {model} {rows}", cases=3).exit_code == 3


def test_a_function_that_cannot_be_imported_by_name():
    def nothing_matters(model, rows):
        return [{"row": n, "explanations": [[]]} for n in range(1, len(rows) + 1)]

    (failure,) = xv.fuzz(nothing_matters, supports="real").failures
    assert (failure.property, failure.features, failure.folder) == ("axp-sufficient", 1, None)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo oh no >&2; exit 4", "exited with 4: oh no"),
        ("sleep 600 & sleep 600", "no answer"),
        ("yes", "of output"),
        ("echo {", "output, line 1"),
        ("true", "there are no claims"),
    ],
)
def test_each_way_that_a_command_fails(script, words):
    target, timeout = f"sh -c '{script}' {{model}} {{rows}}", 1 if "sleep" in script else 60
    (failure,) = xv.fuzz(target, replay=CASES / "tie", timeout=timeout).failures
    assert words in failure.detail


def test_this_tools_own_command_as_a_target():
    target = f"{shlex.quote(sys.executable)} -m xlcverify ffa {{model}} {{rows}} --json --no-check"
    campaign = xv.fuzz(target, cases=2, timeout=120)
    assert campaign.clean and campaign.properties["ffa_exact"] == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target", "absent:f"], "cannot import"),
        (["--target", "targets:os"], "not a function"),
        (["--target", "absent {model} {rows}"], "was not found"),
        (["--target", "a '{model} {rows}"], "quotes"),
        (["--target", "prog {model}"], "module:function"),
        (["--xpxlc", "."], "checkout"),
        (["--supports", "categorial"], "did you mean 'categorical'"),
        (["--supports", "missing"], "no kind of feature"),
        (["--cases", "0"], "above 0"),
        (["--seconds", "nan"], "above 0"),
        (["--cases", "1", "--seconds", "1"], "keep one"),
        (["--replay", "."], "holds no case"),
        (["--campaign", "targets.py"], "TOML"),
    ],
)
def test_bad_options(scratch, arguments, words):
    assert words in refusal("fuzz", *arguments)


def test_xpxlc_is_caught_on_a_tie():
    if not (checkout := os.environ.get("XLCVERIFY_XPXLC")) or not shutil.which("perl"):
        pytest.skip("set XLCVERIFY_XPXLC to a checkout of expxlc")
    campaign = xv.fuzz(xpxlc=checkout, cases=60, keep_going=True, timeout=2)
    assert {f.property for f in campaign.failures} == {"complete", "axp-minimal", "answer"}
