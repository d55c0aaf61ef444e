"""The standalone checker on curved terms: a claim that is off by the least amount is false."""

import copy
from fractions import Fraction

import pytest
from forging import Bundle, reasons
from support import curve, document, switch

from xlcverify.checker.findings import FALSE, MALFORMED
from xlcverify.support.numbers import format_number

HUMP = curve("age", {"(x - 47.3)**2": "-0.002"}, 18, 90, "1", integer=True)
OPPOSED = curve("amount", {"log(x)": "0.7", "x": "-0.0003"}, 250, 18424, "-4")
MODEL = document([HUMP, OPPOSED], "-0.5", version=3, rounding_error="1e-13")


def edited(bundle, change):
    results = copy.deepcopy(bundle.results)
    change(results[0])
    return bundle.verdict(results=results)


@pytest.mark.parametrize(
    ("name", "condition", "code"),
    [
        ("age", "35 <= age <= 59", 0),
        ("age", "35 <= age <= 60", FALSE),
        ("age", "age >= 35", FALSE),
        ("amount", "1200 <= amount <= 4030", FALSE),
        ("amount", "1199.9999999999998 <= amount <= 4020", FALSE),
    ],
)
def test_an_interval_may_not_be_wider(tmp_path, name, condition, code):
    bundle = Bundle(tmp_path, MODEL, "age,amount\n35,1200\n")
    assert edited(bundle, lambda result: result["conditions"].update({name: condition})) == code


def test_an_axp_that_needs_a_floor_one_unit_higher_is_false(tmp_path):
    """The valley's floor is 0, at 1/3, which is no float."""
    features = [curve("a", {"(3 * x - 1)**2": "1"}, 0, 1), switch("keep", 5)]
    bias = format_number(Fraction(1, 10**20) - 5)
    bundle = Bundle(tmp_path, document(features, bias, version=3), "a,keep\n1,on\n")
    assert bundle.results[0]["axps"] == [["keep"]]
    assert bundle.verdict() == 0
    assert bundle.verdict(model=bundle.model | {"bias": "-5"}) == FALSE


@pytest.mark.parametrize(("step", "code"), [(0, 0), (1, FALSE), (-1, FALSE)])
def test_a_change_one_step_off_is_false(tmp_path, step, code):
    options = "--no-precision", "--immutable", "age", "--step", "1"
    bundle = reasons(tmp_path, MODEL, "age,amount\n47,9000\n", *options)

    def move(result):
        changes = result["action"]["changes"]
        changes["amount"] = str(int(changes["amount"]) + step)

    assert edited(bundle, move) == code


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "x.real", "2**x", "sin(x)", "log(x - 300)", "x % 2", "1j", "("]
)
def test_a_formula_is_never_run(tmp_path, formula):
    bundle = Bundle(tmp_path, MODEL, "age,amount\n35,1200\n")
    bundle.model["features"][1]["pieces"][0]["weights"][formula] = "0"
    assert bundle.verdict() == MALFORMED


def test_a_row_beyond_the_limits_is_not_accepted(tmp_path):
    bundle = Bundle(tmp_path, MODEL, "age,amount\n12,1200\n")
    for least, code in (("12", 0), ("13", FALSE)):
        limits = {"reading": {"limits": {"age": [least, None]}}}
        assert bundle.verdict(model=bundle.model | limits) == code
