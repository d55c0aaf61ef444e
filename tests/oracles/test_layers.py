"""The counting oracle, against enumeration and against the engine's counters."""

import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from support import crowded, obligations_of, row_of

import xlcverify as xv
from xlcverify.claims.statements import UnlistedShares
from xlcverify.engine.counting.exact import Plan
from xlcverify.engine.tally import tally_of
from xlcverify.engine.threshold.plain_enumerator import minimal_sets
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.oracles.solvers.layers import arrays, choice, plain
from xlcverify.support.budget import Budget, OutOfBudgetError

GAPS = {
    "equal": lambda draw: draw.choice([7, 7, 7, 3]),
    "one digit": lambda draw: draw.randint(1, 9),
    "unrelated": lambda draw: draw.randint(1, 10**17),
    "at the edge of a limb": lambda draw: draw.randint(2**56, 2**59),
    "differing past the 30th digit": lambda draw: draw.randint(1, 3) * 10**40 + draw.randint(0, 3),
    "of any size": lambda draw: 2 ** draw.randint(0, 200),
}


def problem(draw, kind, width):
    """The threshold is the sum of some of the gaps, or one more or less."""
    gaps = sorted((GAPS[kind](draw) for _ in range(width)), reverse=True)
    need = sum(gap for gap in gaps if draw.random() < 0.5) + draw.choice([0, 0, 1, -1])
    return Threshold(gaps, list(range(width)), max(1, min(need, sum(gaps))), width)


@pytest.mark.parametrize("count", [plain.census_of, choice.in_arrays, choice.census_of])
@pytest.mark.parametrize("kind", GAPS)
def test_it_agrees_with_enumeration(kind, count):
    draw = random.Random(kind)
    for width in [*range(1, 15)] * 2:
        given = problem(draw, kind, width)
        listed = tally_of(minimal_sets(given), width)
        census = count(given.gaps, given.need, Budget())
        assert (census.sizes(), census.shares()) == (listed.sizes(), listed.shares())


@pytest.mark.parametrize(
    ("kind", "width"),
    [
        ("unrelated", 32),
        ("at the edge of a limb", 30),
        ("differing past the 30th digit", 28),
        ("one digit", 50),
        ("one digit", 120),
        ("equal", 200),
    ],
)
def test_it_agrees_with_the_engine_beyond_enumeration(kind, width):
    given = problem(random.Random(width), kind, width)
    counted = Plan(given).count(Budget()).shares()
    assert counted.count > 10**5
    assert choice.census_of(given.gaps, given.need, Budget()).shares() == counted


@pytest.mark.parametrize("heavy", [10**4, 10**6, 10**7 + 1])
@pytest.mark.parametrize("knocked_out", range(1, 6))
def test_light_gaps_beside_heavy_ones_are_folded_and_not_streamed(monkeypatch, heavy, knocked_out):
    light = list(range(97, 13, -3))
    gaps = [heavy] * 6 + light
    given = Threshold(gaps, list(range(34)), knocked_out * heavy + sum(light) // 2, 34)
    monkeypatch.setattr(arrays, "_MOST_OUTER", 2000)
    found = choice.census_of(gaps, given.need, Budget()).shares()
    assert found == Plan(given).count(Budget()).shares()


def test_a_smaller_memory_changes_nothing(monkeypatch):
    given = problem(random.Random(0), "unrelated", 26)
    roomy = choice.census_of(given.gaps, given.need, Budget()).shares()
    monkeypatch.setattr(arrays, "_MOST_STATES", 16)
    assert choice.census_of(given.gaps, given.need, Budget()).shares() == roomy


def test_counts_that_floats_cannot_hold_are_left_to_integers(monkeypatch):
    assert choice.census_of([1] * 58, 29, Budget()).sizes().count == math.comb(58, 29)
    given = problem(random.Random(0), "unrelated", 24)
    true = choice.census_of(given.gaps, given.need, Budget())
    monkeypatch.setattr(arrays, "_EXACT", true.sizes().count // 2)
    with pytest.raises(arrays.TooManyPathsError):
        choice.in_arrays(given.gaps, given.need, Budget())
    assert choice.census_of(given.gaps, given.need, Budget()).shares() == true.shares()


@pytest.mark.long
def test_a_hopeless_count_is_refused_and_says_why():
    given = problem(random.Random(0), "unrelated", 66)
    with pytest.raises(OutOfBudgetError, match="the recount"):
        choice.census_of(given.gaps, given.need, Budget(10))


@pytest.mark.parametrize("key", [None, "count", "ffa", "wffa"])
def test_a_value_that_is_off_by_one_axp_is_refuted(key):
    model, cells = crowded(28)
    found = xv.ffa(model, cells, check=False)
    claim = UnlistedShares(found.count, [*found.ffa_exact.values()], [*found.wffa_exact.values()])
    wrong = {
        None: {},
        "count": {"count": claim.count + 1},
        "ffa": {"ffa": [claim.ffa[0] + Fraction(1, claim.count), *claim.ffa[1:]]},
        "wffa": {"wffa": [claim.wffa[0] + Fraction(1, 14 * claim.count), *claim.wffa[1:]]},
    }
    *_, last = obligations_of(row_of(model, cells), "yes", replace(claim, **wrong[key]))
    assert (last.claim, last.oracle) == ("ffa", "layers")
    assert last.status == ("refuted" if key else "confirmed")
    assert key is None or key in last.counterexample
