"""Models with joint terms and exclusions, against brute force."""

import copy
import itertools
import math
import random

import pytest
from block_models import FAMILY, LOAN, ratio
from support import as_sets, document, real, switch

import xlcverify as xv
from xlcverify.fuzzing.generators import generate, truths_of
from xlcverify.fuzzing.own import PROPERTIES, examine
from xlcverify.fuzzing.traits import TRAITS, corners_of

CORNERS = [
    "exclusions that chain",
    "row breaks an exclusion",
    "divisor that can be 0",
    "tie between classes",
]
ABOUT_BLOCKS = [name for name in PROPERTIES if name not in ("containers", "documents")]


def block_cases(seed):
    for number in itertools.count(1):
        if random.Random(f"{seed} {number}").random() > 0.9:
            yield generate(seed, number, frozenset(TRAITS))


@pytest.mark.long
@pytest.mark.parametrize("cases", [3, pytest.param(20, marks=pytest.mark.long)])
@pytest.mark.parametrize("corner", CORNERS)
def test_every_property_holds_in_each_corner(corner, cases):
    found = (case for case in block_cases(cases) if corner in corners_of(truths_of(case)[0]))
    held = set()
    for case in itertools.islice(found, cases):
        report = examine(case, ABOUT_BLOCKS, None)
        assert report.fault is None, case.files()
        held |= report.held
    assert held >= {"subsets", "certification", "refutation", "checker", "advice"}


def test_exclusions_that_chain_make_one_feature_enough():
    """a forces b, and b forces c, which alone has a weight."""
    features = [switch("a", 0), switch("b", 0), switch("c", 2)]
    chain = [{"a": ["on"], "b": ["off"]}, {"b": ["on"], "c": ["off"]}]
    model = xv.load_model(document(features, "-1", version=3, exclude=chain))
    result = xv.certify(model, ["on"] * 3)
    assert result.certified
    assert as_sets(result.axps) == as_sets([["a"], ["b"], ["c"]])
    assert as_sets(result.cxps) == as_sets([["a", "b", "c"]])


def test_an_exclusion_that_the_row_breaks_is_void_with_a_warning():
    result = xv.certify(xv.load_model(FAMILY), ["F", "husband"])
    assert result.certified
    assert any("exclu" in warning for warning in result.warnings)


def divided_by_any_sign():
    features = [real("debt", 0, 1, 2), real("pay", 0, -1, 1)]
    joint = [ratio("debt", "pay", 1)]
    return xv.load_model(document(features, "100", version=3, inputs="float64", joint=joint))


def test_a_divisor_whose_range_holds_zero_can_outweigh_anything():
    """At the corners of the bounds the ratio is never below -2."""
    result = xv.certify(divided_by_any_sign(), [1, 0.5])
    assert result.certified
    assert result.axps == (("pay",),)
    assert -0.01 <= float(result.witnesses[0].changes["pay"]) < 0


def test_a_row_that_divides_by_zero_is_refused():
    with pytest.raises(xv.InputError, match="debt / pay"):
        xv.certify(divided_by_any_sign(), [1, 0])


def loan_score(amount, months, age, sex, role):
    own = 0.7 * math.log(amount) - 0.0003 * amount - 4 - 0.05 * months + 0.02 * age
    roles = {"husband": 1, "wife": 0.8, "single": -1}
    return 2 + own + 0.1 * (sex == "M") + roles[role] - 0.004 * amount / months


def possible_applicant(draw):
    sex, age = draw.choice("FM"), draw.choice([18, 80, draw.uniform(18, 80)])
    spouse = {"F": "wife", "M": "husband"}[sex]
    return {
        "amount": draw.choice([250, 18424, draw.uniform(250, 18424), draw.uniform(250, 4000)]),
        "months": draw.choice([4, 72, draw.uniform(4, 72)]),
        "age": age,
        "sex": sex,
        "role": draw.choice(["single", spouse]) if age > 20 else "single",
    }


def test_real_numbers_in_a_block_against_sampled_applicants():
    draw, model = random.Random(0), xv.load_model(LOAN)
    others = [possible_applicant(draw) for _ in range(400)]
    for row in others[:15]:
        result, approved = xv.certify(model, row), loan_score(**row) > 0
        assert result.certified
        for witness in result.witnesses:
            changes = {
                k: v if k in ("sex", "role") else float(v) for k, v in witness.changes.items()
            }
            assert (loan_score(**row | changes) > 0) != approved
        for axp, other in itertools.product(result.axps, others):
            point = other | {name: row[name] for name in axp}
            is_spouse = point["role"] == {"F": "wife", "M": "husband"}[point["sex"]]
            if point["role"] == "single" or (is_spouse and point["age"] > 20):
                assert (loan_score(**point) > 0) == approved


def test_verify_rejects_a_witness_that_breaks_an_exclusion():
    model, row = xv.load_model(FAMILY), ["F", "single"]
    record = xv.certify(model, row).to_dict()
    assert xv.verify(model, [row], [record]).certified
    forged = copy.deepcopy(record)
    forged["witnesses"][0]["changes"]["role"] = "husband"
    (result,) = xv.verify(model, [row], [forged])
    assert result.verdict == "error"
    assert "excludes sex = F and role = husband" in str(result)


def test_a_block_past_the_limit_is_refused():
    features = [switch(f"f{i}", 1) for i in range(13)]
    chain = [{f"f{i}": ["on"], f"f{i + 1}": ["off"]} for i in range(12)]
    with pytest.raises(xv.InputError, match="limit of 12 features"):
        xv.load_model(document(features, version=3, exclude=chain))
