"""The checker's replay of properties: what is true is accepted, and what is only just false is not."""

import contextlib
import random
import re
import subprocess
import zipfile
from fractions import Fraction
from itertools import combinations, product

import pytest
from forged_properties import (
    BANDS,
    BURDEN,
    CARD,
    FOREST,
    HUMP,
    SPAM,
    TENS,
    Forged,
    bins,
    categories,
    changed,
    ratio,
)
from small_models import LINES, stump
from support import ROOT, document, real, switch
from test_checker_every_key import edits_of, replaced
from test_checker_source import python_3_9

import xlcverify as xv
from xlcverify.bundle.joined_checker import checker_source
from xlcverify.bundle.property_lines import checkers_finding
from xlcverify.checker import boxes
from xlcverify.checker.arithmetic import ROUNDINGS, End, Grid
from xlcverify.checker.joint_formulas import OF_ONE, OF_TWO, JointTerm, NoValue
from xlcverify.checker.raw_cells import before_rounding
from xlcverify.checker.trends import term_never_falls

STEP = document([bins("x", ["0.5"], ["-1", "1"], inputs="float64")])
SLOPE = document([real("x", 1, 0, 1, inputs="float64")], "2")
LINKED = document(
    [categories("a", {"p": "1"}, other="5"), switch("b", 1), switch("c", 0)],
    version=3,
    links=[{"columns": ["a", "b"], "combinations": [["p", "on"], ["unlisted", "off"]]}],
)
TRUTHS = document(
    [categories("a", {"True": "1", "False": "1"}, types={"True": "bool"}, other="-1")]
)


def with_tree(place, tree):
    return FOREST | {
        "trees": [tree if at == place else own for at, own in enumerate(FOREST["trees"])]
    }


def with_weights(model, place, *weights):
    return changed(model, place, weights=list(weights))


# A model, a property that it has, and a model beside it that does not have that property.
BOUNDARIES = {
    "a window that is hit": (TENS, {"independent_of": "sex"}, TENS | {"bias": "-23"}),
    "a window's edge": (
        TENS | {"bias": "-24"},
        {"independent_of": "sex"},
        TENS | {"bias": "-24", "tie": "positive"},
    ),
    "a bin": (CARD, {"increasing": "income"}, with_weights(CARD, 0, "-1", "2.000001", "2")),
    "a slope": (CARD, {"decreasing": "debt"}, changed(CARD, 2, weight="1e-30")),
    "an order": (
        CARD,
        {"increasing": {"grade": ["C", "B", "A"]}},
        changed(CARD, 1, weights={"A": "2", "B": "2.1", "C": "-3"}),
    ),
    "a tie": (CARD | {"tie": "positive"}, {"rules": "IF grade = A THEN yes"}, CARD),
    "the missing value": (
        CARD,
        {"rules": "IF grade = A and debt < 1 THEN yes"},
        changed(CARD, 0, missing="-1.1"),
    ),
    "a special code": (
        CARD,
        {"rules": "IF grade = A and debt < 1 THEN yes"},
        changed(CARD, 0, special={"-9": "-1.1"}),
    ),
    "an unused column": (CARD, {"independent_of": "sex"}, changed(CARD, 3, missing="0")),
    "an unlisted label": (
        CARD,
        {"rules": "IF grade != C and income >= 50 THEN yes"},
        changed(CARD, 1, other="-1"),
    ),
    "several classes": (
        LINES,
        {"increasing": "x", "label": "c"},
        changed(LINES, 0, weight=["0", "2.1", "2"]),
    ),
    "a rule among classes": (
        LINES,
        {"rules": "IF x <= 0 THEN a"},
        LINES | {"bias": ["0", "1e-9", "-2"]},
    ),
    "a curve's turn": (
        HUMP,
        {"increasing": "age", "where": "age <= 40"},
        changed(
            HUMP,
            0,
            pieces=[HUMP["features"][0]["pieces"][0] | {"weights": {"(x - 39.99)**2": "-0.01"}}],
        ),
    ),
    "trees": (FOREST, {"increasing": "age"}, with_tree(0, stump("age", 1, "0.99", below="30"))),
    "a rule of trees": (
        FOREST,
        {"rules": "IF age >= 30 THEN yes"},
        with_tree(0, stump("age", -1, 1, below="30.001")),
    ),
    "a joint term": (BURDEN, {"increasing": "pay"}, changed(BURDEN, 0, lower="-1")),
    "a joint term's edge": (
        BURDEN,
        {"decreasing": "debt"},
        BURDEN
        | {
            "joint": [
                ratio("debt", "pay", "")
                | {"edges": ["1"], "weights": ["-2", "-2"], "offsets": ["0", "1e-9"]}
            ]
        },
    ),
    "an exclusion": (
        BURDEN,
        {"rules": "IF pay >= 300 and debt <= 100 THEN yes"},
        BURDEN | {"exclude": [{"job": ["off"], "pay": {"lower": "300.001"}}]},
    ),
    "a link": (
        BANDS,
        {"rules": "IF low >= 700 THEN yes"},
        BANDS
        | {
            "links": [
                {"columns": ["low", "high"], "combinations": [["700", "640"], ["700", "790"]]}
            ]
        },
    ),
    "an unlisted label in a link": (
        LINKED,
        {"rules": "IF c = on THEN yes"},
        changed(LINKED, 0, other="0"),
    ),
    "text": (
        SPAM,
        {"rules": "IF text: free >= 1 and text: lunch <= 2 THEN yes"},
        changed(SPAM, 0, weights={"free": "2.69", "lunch": "-1"}),
    ),
}


@pytest.mark.parametrize("name", BOUNDARIES)
def test_the_evidence_convinces_of_its_own_model_and_not_of_one_beside_it(tmp_path, name):
    model, asked, beside = BOUNDARIES[name]
    bundle = Forged(tmp_path, model, **asked)
    assert bundle.verdict() == 0, bundle.said
    assert f"property 1 holds: {bundle.results[0]['property']}" in bundle.said

    bundle.replace_model(beside)
    assert bundle.verdict() == 1
    assert "it does not convince" in bundle.said
    bundle.certificates[0]["cuts"] = {}
    assert bundle.verdict() == 1
    assert "it does not convince" in bundle.said


@pytest.mark.parametrize("name", BOUNDARIES)
def test_a_counterexample_is_confirmed_and_exits_1(tmp_path, name):
    model, asked, beside = BOUNDARIES[name]
    bundle = Forged(tmp_path, beside, **asked)
    assert bundle.verdict() == 1
    assert "property 1 fails: " in bundle.said
    assert "its other figures are not checked" in bundle.said

    bundle.replace_model(model)
    assert bundle.verdict() == 1
    assert "property 1 is not confirmed: " in bundle.said


@pytest.mark.parametrize("model", [CARD, LINES, HUMP, FOREST, BURDEN, BANDS, SPAM])
def test_a_model_is_the_same_as_its_copy_and_not_as_one_with_another_bias(tmp_path, model):
    bundle = Forged(tmp_path, model, same_as=model)
    assert bundle.verdict() == 0, bundle.said
    first, second = re.findall(r"fingerprint: (\w{64})", bundle.said)
    assert first == second
    bundle.replace_other(model | {"bias": ["1", "0", "0"] if model is LINES else "0.9"})
    assert bundle.verdict() == 1
    assert "it does not convince" in bundle.said


def test_two_models_may_round_their_inputs_differently(tmp_path):
    narrow = changed(STEP, 0, inputs="float32")
    assert Forged(tmp_path, STEP, same_as=narrow).verdict() == 1
    assert (
        Forged(tmp_path, SLOPE, changed(SLOPE, 0, inputs="float32"), overwrite=True).verdict() == 0
    )

    # Halfway between 0.5 and the float32 below it, a number is rounded up to 0.5.
    halfway = changed(STEP, 0, edges=[f"{2**25 - 1}/{2**26}"])
    bundle = Forged(tmp_path, halfway, same_as=narrow, overwrite=True)
    assert bundle.verdict() == 0, bundle.said
    bundle.replace_model(changed(halfway, 0, closed="right"))
    assert bundle.verdict() == 1


@pytest.mark.parametrize("inputs", ["float64", "float32"])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("number", ["0", "0.5", "-0.5", "0.7", "-3", "1e-45", "16777217"])
def test_a_cut_lies_just_where_the_rounded_numbers_pass_an_end(inputs, side, number):
    rounding, end = Grid(ROUNDINGS[inputs], False), End(Fraction(number), side)
    cut = before_rounding(end, rounding)
    for nudge in (-1, 0, 1):
        raw = cut.at + Fraction(nudge, 2**2000)
        assert (End(raw) >= cut) == (End(rounding.rounded(raw)) >= end)


def test_a_numeral_that_one_model_reads_as_a_truth_value_is_compared_so(tmp_path):
    bundle = Forged(tmp_path, TRUTHS, same_as=TRUTHS)
    bundle.replace_other(
        document([categories("a", {"True": "1", "False": "1", "1": "-1"}, other="-1")])
    )
    assert bundle.verdict() == 1
    bundle.replace_other(
        document([categories("a", {"True": "1", "False": "1", "": "-1"}, other="-1")])
    )
    assert bundle.verdict() == 3
    assert "a model may read '' as another value" in bundle.said


def test_the_columns_on_which_two_domains_differ_are_named(tmp_path):
    wider = changed(changed(CARD, 2, upper="2"), 0, integer=True)
    bundle = Forged(tmp_path, CARD, same_as=wider)
    assert bundle.verdict() == 0
    assert "their domains differ on ['income', 'debt']" in bundle.said

    listed = document([categories("x", {"0": "-1", "1": "1"}, other="1")])
    bundle = Forged(tmp_path, listed, same_as=STEP, overwrite=True)
    assert bundle.verdict() == 0
    assert "only the other's categories are covered" in bundle.said


def test_evidence_with_a_part_missing_or_a_false_weight_is_rejected(tmp_path):
    bundle = Forged(tmp_path, TENS, independent_of="sex")
    honest = list(bundle.cases)
    leaf = {"weights": ["1", "1"]}
    division = {"column": "sex", "point": 0, "among": ["on"]}
    forgeries = {
        "cases: there should be 2": honest[:1],
        "case 2 leaves a part of the domain out": [honest[0], honest[1][:-1]],
        "case 1 leaves a part of the domain out": [[division, *honest[0]], honest[1]],
        "case 2 has steps left over": [honest[0], [*honest[1], leaf]],
        "a negative weight": [[{"weights": ["-1", "1"]}], honest[1]],
        "not one weight for each": [[{"weights": ["1"]}], honest[1]],
        "a window is of no inequality": [[leaf | {"window": -1}], honest[1]],
        "a division is of no variable": [[division | {"column": "job", "point": 1}], honest[1]],
    }
    for complaint, cases in forgeries.items():
        bundle.certificates[0]["cases"] = cases
        assert bundle.verdict() == 1
        assert complaint in bundle.said


@pytest.mark.parametrize("window", [0, 1])
@pytest.mark.parametrize("weights", [[], ["0", "0"], ["0", "1"], ["1", "0"], ["1", "1"]])
def test_no_window_rules_out_a_true_counterexample(tmp_path, weights, window):
    bundle = Forged(tmp_path, TENS, independent_of="sex")
    bundle.replace_model(TENS | {"bias": "-23"})
    bundle.certificates[0]["cases"] = [[{"weights": weights, "window": window}]] * 2
    assert bundle.verdict() == 1
    assert "case 1, step 1: it does not convince" in bundle.said


def test_the_checker_makes_the_cuts_that_the_evidence_lacks(tmp_path):
    bundle = Forged(tmp_path, CARD, increasing="income")
    assert bundle.certificates[0]["cuts"].pop("income")
    assert bundle.verdict() == 0


def test_the_sentence_must_say_what_was_asked(tmp_path):
    bundle = Forged(tmp_path, CARD, rules="IF grade = A and debt < 1 THEN yes")
    bundle.restate("debt < 1", "debt <= 1")
    assert bundle.verdict() == 1
    assert "it does not say what was asked" in bundle.said
    bundle.results[0]["asked"]["conditions"][1]["any"] = [{"upper": "1"}]
    assert bundle.verdict() == 1
    assert "it does not convince" in bundle.said


def test_a_range_must_name_the_codes_that_it_leaves_out(tmp_path):
    bundle = Forged(tmp_path, CARD, rules="IF grade = C and income < 50 THEN no")
    assert bundle.verdict() == 0
    bundle.restate(" (not -9)", "")
    del bundle.results[0]["asked"]["conditions"][1]["any"][0]["except"]
    assert bundle.verdict() == 1
    assert "does not name just the codes" in bundle.said


def test_every_form_of_sentence_is_read_back():
    odd = 'a "b" and\x7f\u2028é'
    model = xv.load_model(changed(CARD, 1, weights={odd: "1", "B": "1", "C": "1"}, missing="0"))
    conditions = ["grade is missing", "grade is not missing", "grade in {B, C}", "grade != B"]
    conditions += ["grade not in {B, (missing)}", "debt = 0.5", "0 < debt <= 0.5", "debt > 0.1"]
    conditions += ["income != 20", "income is a number", "income = -9", "0 <= income < 9"]
    for where in conditions:
        (proof,) = xv.prove(model, independent_of="sex", where=where)
        assert checkers_finding(proof) is None, proof.property
    (proof,) = xv.prove(model, increasing={"grade": [odd, "B"]})
    assert (proof.verdict, checkers_finding(proof)) == ("certified", None)


def test_a_long_sentence_is_written_to_its_end(tmp_path):
    model = document([switch("x" * 500, 1), switch("y", 0)])
    bundle = Forged(tmp_path, model, rules=f"IF {'x' * 500} = on THEN yes", where="y = off")
    assert bundle.verdict() == 0
    assert "THEN yes, where y = off" in bundle.said


def test_a_claim_about_nothing_is_rejected(tmp_path):
    bundle = Forged(tmp_path, CARD, decreasing="debt", where="debt <= 0.5")
    bundle.restate("0.5", "0")
    bundle.results[0]["asked"]["where"][0]["any"] = [{"upper": "0"}]
    bundle.certificates[0]["row"]["debt"] = "0"
    assert bundle.verdict() == 1
    assert "the column cannot rise" in bundle.said
    bundle.restate("<= 0", "< 0")
    bundle.results[0]["asked"]["where"][0]["any"] = [{"below": "0"}]
    assert bundle.verdict() == 1
    assert "a row does not meet the condition" in bundle.said


ONE_HOT = changed(CARD, 1, columns={"A": "grade_A"})


@pytest.mark.parametrize(
    ("model", "name", "code"),
    [
        (ONE_HOT, "postcode", 0),
        (ONE_HOT, " Grade", 1),
        (ONE_HOT, "grade_A", 1),
        (ONE_HOT, "grade, debt", 3),
        (BANDS, "width", 1),
        (BANDS, "(low, high)", 1),
        (SPAM, "text", 1),
        (SPAM, "text: FREE", 1),
    ],
)
def test_only_a_name_that_is_read_in_no_form_is_unused(tmp_path, model, name, code):
    model = model | {
        "features": [*model["features"], categories("id", {"0": "0"}, other="0", missing="0")]
    }
    bundle = Forged(tmp_path, model, independent_of="id")
    bundle.restate("only id", f'only "{name}"' if name != name.strip() else f"only {name}")
    bundle.results[0]["asked"]["columns"] = [name]
    assert bundle.verdict() == code
    assert (f"the model never uses {name!r}" in bundle.said) == (code == 0)
    assert ("in another form" in bundle.said) == (code == 1)


def test_no_property_is_dropped_unnoticed(tmp_path):
    bundle = Forged(tmp_path, CARD, increasing=["income", "debt"], same_as=CARD)
    assert bundle.verdict() == 1
    del bundle.results[1], bundle.certificates[1]
    assert bundle.verdict() == 1
    assert "property 2: it is not the one that the manifest lists" in bundle.said
    del bundle.results[1], bundle.certificates[1]
    assert bundle.verdict() == 2
    del bundle.manifest["properties"][1:]
    assert bundle.verdict() == 2
    assert "no property is about one of the other models" in bundle.said


def test_each_part_of_a_counterexample_is_checked(tmp_path):
    bundle = Forged(tmp_path, BANDS, independent_of="debt")
    example = bundle.results[0]["counterexample"]
    first, second = example["rows"]
    forgeries = {
        "it is not its formula's value": {"rows": [first | {"width": "1"}, second]},
        "outside the domain": {"rows": [first | {"debt": "21"}, second]},
        "a column that is not named": {
            "rows": [first | {"low": "601", "high": "641", "width": "40"}, second]
        },
        "one is another class": {"predictions": example["predictions"][::-1]},
        "one is not the model's": {"scores": [example["scores"][0], ["7"]]},
        "the property holds there": {
            key: example[key][:1] * 2 for key in ("rows", "predictions", "scores")
        },
    }
    for complaint, keys in forgeries.items():
        bundle.results[0]["counterexample"] = example | keys
        assert bundle.verdict() == 1
        assert complaint in bundle.said
        assert "property 1 fails" not in bundle.said


def test_more_effort_settles_what_is_beyond_the_limit(tmp_path, monkeypatch):
    bundle = Forged(tmp_path, TENS, independent_of="sex")
    monkeypatch.setattr(boxes, "MOST_REPLAY_STEPS", 100)
    assert bundle.verdict() == 3
    assert "too long to replay; try --effort" in bundle.said
    assert bundle.verdict(effort=1000) == 0


def random_formula(draw, depth):
    if not depth or draw.random() < 0.2:
        return draw.choice([{"column": "x"}, {"column": "x"}, {"column": "y"}, Fraction(-2)])
    operator = draw.choice([*OF_ONE, *OF_TWO, "*", "/", "**", "fill"])
    operands = [random_formula(draw, depth - 1) for _ in range(1 if operator in OF_ONE else 2)]
    if operator == "**":
        operands[1] = Fraction(draw.choice(["2", "3", "-1", "-2", "0.5", "-0.5"]))
    return [operator, *operands]


def test_a_joint_term_that_is_shown_never_to_fall_never_does():
    draw, shown = random.Random(0), 0
    for _ in range(1500):
        numbers = [Fraction(draw.randint(-1, 2)) for _ in range(4)]
        term = JointTerm(random_formula(draw, 2), [1.0], numbers[:2], numbers[2:], None)
        starts = draw.randint(-4, 2), draw.randint(-4, 2)
        xs, ys = ([float(start + step) for step in range(4)] for start in starts)
        heights = {}
        for x, y in product(xs, ys):
            with contextlib.suppress(NoValue):
                heights[y, x] = term.least({"x": (x, x), "y": (y, y)})
        spans = {"x": (xs[0], xs[-1]), "y": (ys[0], ys[-1])}
        if heights and term_never_falls(term, "x", [spans, spans]):
            pairs = [(a, b) for a, b in combinations(sorted(heights), 2) if a[0] == b[0]]
            assert all(heights[a] <= heights[b] for a, b in pairs), (term, spans)
            shown += any(heights[a] < heights[b] for a, b in pairs)
    assert shown > 100


def documented_edits():
    page = (ROOT / "docs" / "bundle-format.md").read_text("utf-8")
    section = page.split("### Edits that may pass")[1].split("\n## ")[0]
    return {
        key
        for keys in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
        for key in re.findall(r"`(.*?)`", keys)
    }


@pytest.mark.long
def test_an_edit_to_any_key_is_noticed_or_is_documented(tmp_path):
    asked = {"independent_of": "sex", "increasing": "cards", "same_as": TENS}
    bundle = Forged(
        tmp_path, TENS, **asked, rules="IF job = on and cards > 0 THEN yes", where="cards < 5"
    )
    bundle.results[0]["name"] = "fair"
    assert bundle.verdict() == 0
    documents = [("manifest", bundle.manifest)]
    documents += [(n, record) for n in ("results", "certificates") for record in getattr(bundle, n)]
    accepted, tried = set(), set()
    for path, _, holder, content in list(edits_of(documents)):
        if (edit := (path, repr(content))) not in tried:
            tried.add(edit)
            with replaced(holder, content):
                if bundle.verdict() == 0:
                    accepted.add(path)
    assert len(tried) > 500
    known = documented_edits()
    assert {
        path for path in accepted if not any(f"{path}.".startswith(f"{key}.") for key in known)
    } == set()
    assert {
        key for key in known if not any(f"{path}.".startswith(f"{key}.") for path in accepted)
    } == set()
    assert not any(
        path.endswith("unknown")
        for path in accepted - {"manifest.versions.unknown", "manifest.names.unknown"}
    )


def test_the_stored_sample_is_accepted_by_the_joined_checker_on_python_3_9(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "stored" / "bundle-v3-properties.zip").extractall(
        tmp_path / "stored"
    )
    (tmp_path / "check.py").write_text(checker_source(), encoding="utf-8")
    for name in ("points", "trees", "blocks"):
        folder = tmp_path / "stored" / name
        assert xv.recheck(folder).certified
        command = [python_3_9(), "-I", "-S", tmp_path / "check.py", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
