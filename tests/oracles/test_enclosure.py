"""The enclosure oracle, on spaces that are too large to count."""

import math
import random
from bisect import bisect_right
from fractions import Fraction
from itertools import product

import pytest
from support import curve, curved_model, document, obligations_of, real, row_of, switches

import xlcverify as xv
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import Probable
from xlcverify.oracles.judges import precision_grids
from xlcverify.oracles.solvers import counting
from xlcverify.oracles.solvers.enclosure.rounding import Outline, Spread, rounded
from xlcverify.oracles.solvers.enclosure.sums import Sum
from xlcverify.support.budget import Budget

WEIGHTS = [10**9 + 7919, 1_414_213_562, 577_215_664]
EACH = 24
BIAS = -11 * sum(WEIGHTS) + 123_456_789
NEAR = Fraction(1, 500)
HAIR = Fraction(1, 10**30)


def binomial_precision(fixed=0):
    """Of the switches in three groups, with so many of the first group fixed."""
    sizes = [EACH - fixed, EACH, EACH]
    kept = sum(
        math.prod(map(math.comb, sizes, counts))
        for counts in product(*(range(size + 1) for size in sizes))
        if sum(k * w for k, w in zip(counts, WEIGHTS, strict=True)) + fixed * WEIGHTS[0] + BIAS > 0
    )
    return Fraction(kept, 2 ** sum(sizes))


@pytest.fixture(scope="module")
def groups():
    return row_of(*switches([weight for weight in WEIGHTS for _ in range(EACH)], BIAS))


def outcomes(row, claim, seconds=60):
    found = obligations_of(row, row.model.label_at(row.values), claim, seconds=seconds)
    return {o.claim: o for o in found}


def oracle_of(result, claim="precision"):
    (found,) = (o.oracle for o in result.obligations if o.claim == claim)
    return found


def test_a_true_interval_is_confirmed_and_a_false_one_refuted(groups):
    true = binomial_precision()
    found = outcomes(groups, Probable(0, true - NEAR, true + NEAR, UNIFORM))["precision"]
    assert (found.status, found.oracle) == ("confirmed", "enclosure")
    for false in (
        Probable(0, true + NEAR, Fraction(1), UNIFORM),
        Probable(0, Fraction(0), true - NEAR, UNIFORM),
        Probable(0, true + NEAR, true + NEAR, UNIFORM),
        Probable(0, Fraction(0), Fraction(1), UNIFORM, true + NEAR),
    ):
        found = outcomes(groups, false)["precision"]
        assert (found.status, found.oracle) == ("refuted", "enclosure")
        lower, upper = map(Fraction, found.counterexample["bounds"])
        assert lower <= true <= upper


def test_what_the_grids_cannot_tell_is_unknown(groups, monkeypatch):
    monkeypatch.setattr(precision_grids, "MOST_CELLS", 1 << 14)
    true = binomial_precision()
    for claim in (
        Probable(0, true, true, UNIFORM),
        Probable(0, true + HAIR, Fraction(1), UNIFORM),
        Probable(0, Fraction(0), Fraction(1), UNIFORM, true + HAIR),
    ):
        assert outcomes(groups, claim)["precision"].status == "unknown"


@pytest.mark.parametrize("minimal", ["local", "subset"])
def test_minimality_is_confirmed_and_refuted(groups, minimal):
    one, two = binomial_precision(1), binomial_precision(2)
    for delta, status in (((one + two) / 2, "confirmed"), (one - NEAR, "refuted")):
        found = outcomes(groups, Probable(0b11, Fraction(0), Fraction(1), UNIFORM, delta, minimal))
        assert found["precision"].status == "confirmed"
        assert (found["paxp-minimal"].status, found["paxp-minimal"].oracle) == (status, "enclosure")


def test_chances_are_never_rounded_up():
    """Thirds and sevenths of large totals, in cells and in runs, on a grid that loses nothing."""
    total = 21 * 10**9 + 21
    spreads = [
        Spread(0, 0, total // 3),
        Spread(8, 64, total // 7),
        Spread(80, 80, total * 11 // 21),
    ]
    found = Sum.of_nothing()
    exact = {0: Fraction(1)}
    chances = {0: Fraction(1, 3), 10: Fraction(11, 21)} | dict.fromkeys(
        range(1, 8), Fraction(1, 49)
    )
    for _ in range(3):
        found = found.plus(rounded(Outline(spreads, total), 8), Budget())
        exact = {
            cell: sum(exact.get(cell - step, 0) * chance for step, chance in chances.items())
            for cell in range(31)
        }
    assert (found.first, len(found.chances)) == (0, 31)
    for cell, chance in enumerate(found.chances):
        assert 0 <= exact[cell] * 2**62 - int(chance) < 50


def test_counting_comes_first_only_where_it_is_cheap(monkeypatch):
    draw = random.Random(0)
    weights = [draw.randrange(10**12) for _ in range(44)]
    assert oracle_of(xv.precision(*switches(weights[:20], -sum(weights[:10])), [])) == "counting"
    monkeypatch.setattr(counting, "precision", None)
    dear = xv.precision(*switches(weights, -sum(weights[:20])), [])
    assert (dear.verdict, oracle_of(dear)) == ("certified", "enclosure")
    unchecked = xv.precision(*switches(weights, -sum(weights[:20])), [], check=False)
    assert dear.precision == unchecked.precision


def test_an_exact_value_that_cannot_be_counted_is_stated_with_room():
    model = xv.load_model(document([real("n", 1, 1, 10**9, integer=True)], "-50000000.5"))
    assert xv.precision(model, [10**9], [], check=False).precision_exact == Fraction(19, 20)
    result = xv.precision(model, [10**9], [])
    assert (result.verdict, result.precision_exact) == ("certified", None)
    assert 0.9499 < result.precision[0] < 0.95 < result.precision[1] < 0.9501


def test_a_curve_over_many_whole_numbers():
    feature = curve("n", {"sqrt(x)": "1"}, 0, 99_999, integer=True, special={"7": "500"})
    result = xv.precision(curved_model([feature], "-100.001"), [90_000], [])
    losing = bisect_right(range(100_000), Fraction("100.001") ** 2) - 1
    assert (result.verdict, oracle_of(result)) == ("certified", "enclosure")
    assert result.precision[0] <= 1 - Fraction(losing, 99_999) <= result.precision[1]


def test_two_real_curves_give_the_area_of_a_disc():
    features = [curve(name, {"x**2": "1"}, -1, 1) for name in "ab"]
    result = xv.precision(curved_model(features, "-1"), [0, 0], [])
    assert result.verdict == "certified"
    assert result.precision[0] < math.pi / 4 < result.precision[1] < result.precision[0] + 0.001


def test_another_tools_precision_is_verified():
    model, cells = switches([weight for weight in WEIGHTS for _ in range(EACH)], BIAS)
    true = float(binomial_precision())
    for shift, verdict in ((0, "certified"), (0.01, "refuted")):
        claim = {"explanation": [], "precision": [true + shift - 0.002, true + shift + 0.002]}
        (result,) = xv.verify(model, [cells], [{"row": 1} | claim])
        assert (result.verdict, oracle_of(result)) == (verdict, "enclosure")
