"""Counts without listing, and the uniform sampler, against enumeration."""

import random
from collections import Counter
from fractions import Fraction
from math import comb

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import models_and_rows, thresholds
from support import case, cli, crowded, on_disk, records, refusal, row_of, switches

import xlcverify as xv
from xlcverify.engine.counting import estimate, grid, groups, halves, merge, sampler
from xlcverify.engine.counting.exact import Plan
from xlcverify.engine.threshold import enumeration, plain_enumerator
from xlcverify.engine.threshold.reduction import Threshold, reduce
from xlcverify.oracles.checks import recount
from xlcverify.support.budget import Budget


def listed(problem):
    return recount.shares(list(plain_enumerator.minimal_sets(problem)), problem.width, Budget())


def problem_of(weights, need):
    return Threshold(sorted(weights, reverse=True), list(range(len(weights))), need, len(weights))


@given(thresholds(), st.data())
def test_every_way_of_counting_equals_listing(problem, data):
    assume(problem.need <= problem.rest[0])
    expected = listed(problem)
    assert Plan(problem).count(Budget()).shares() == expected
    if problem.need > 0:
        tail = data.draw(st.integers(0, len(problem.gaps) - 1))
        assert (
            halves.count(problem, data.draw(st.integers(0, tail)), tail, Budget()).shares()
            == expected
        )
        assert groups.count(problem, Budget()).shares() == expected
        if problem.gaps[0] < 100:
            assert grid.count(problem, Budget()).shares() == expected


@pytest.mark.parametrize("unit", [0, 2**57, 2**61, 10**40, 10**90])
@pytest.mark.parametrize("noise", [3, 10**15])
def test_near_ties_across_many_blocks(monkeypatch, unit, noise):
    monkeypatch.setattr(merge, "_BLOCK", 16)
    draw = random.Random(noise)
    weights = [draw.randint(1, 4) * unit + draw.randint(1, noise) for _ in range(19)]
    problem = problem_of(weights, sum(weights[::2]))
    expected = enumeration.tally(problem, None, Budget(), members=True)[0].shares()
    assert halves.count(problem, 4, 10, Budget()).shares() == expected


def test_wide_scorecards_agree_between_methods_and_with_binomials():
    problem = problem_of([7] * 60 + [3] * 90 + [2] * 100, 400)
    assert grid.count(problem, Budget()).shares() == groups.count(problem, Budget()).shares()
    votes = xv.ffa(*switches([Fraction(1, 3)] * 3001, -500), check=False)
    assert (votes.count, set(votes.wffa_exact.values())) == (comb(3001, 1501), {Fraction(1, 3001)})


@given(models_and_rows(), st.sampled_from(["enumerate", "count", "marco"]))
def test_every_exact_method_is_certified(drawn, method):
    model = xv.load_model(drawn[0])
    result, plain = xv.ffa(model, drawn[1], method=method), xv.certify(model, drawn[1])
    assert (result.verdict, result.method, result.wffa_exact) == (
        "certified",
        method,
        plain.wffa_exact,
    )
    assert set(result.necessary) == set.intersection(*map(set, plain.axps))
    assert set(result.irrelevant) == set(drawn[1]).difference(*plain.axps)


@pytest.mark.long
@pytest.mark.parametrize("exact_states", [0, 4, 1 << 14])
@given(problem=thresholds(most=9))
def test_the_sampler_is_uniform(exact_states, problem):
    assume(0 < problem.need <= problem.rest[0])
    expected = set(plain_enumerator.minimal_sets(problem))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampler, "_EXACT_STATES", exact_states)
        source = sampler.Sampler(problem, 0, Budget())
    drawn = Counter(estimate._masks(problem, source.draw(4000)))
    assert set(drawn) <= expected
    mean = drawn.total() / len(expected)
    assert all(abs(drawn[mask] - mean) <= 6 * mean**0.5 + 3 for mask in expected)
    assume(drawn.total() > 100 or exact_states == 1 << 14)  # Lopsided ties need the exact states.
    assert drawn.total() > 100


@pytest.mark.parametrize(
    "weights",
    [
        random.Random(1).sample(range(1, 10**9), 34),
        [int(1.9**k) + 1 for k in range(34)],
        [10**30] * 60 + [3] * 70 + [1] * 70,
        [1 + k % 9 for k in range(220)],
    ],
    ids=["generic", "geometric", "lopsided", "scorecard"],
)
@pytest.mark.parametrize("share", [2, 5])
def test_estimates_are_within_their_margin(weights, share):
    model, row = switches(weights, -(sum(weights) // share))
    true, found = (
        xv.ffa(model, row, method=method, check=False) for method in ("count", "estimate")
    )
    assert (found.verdict, found.exact, found.count, found.margin) == (
        "inconclusive",
        False,
        None,
        0.01,
    )
    for key in ("ffa", "wffa"):
        assert getattr(found, key) == pytest.approx(getattr(true, key), abs=0.01)
    assert found.count_estimate / true.count == pytest.approx(1, abs=0.05)
    assert found.necessary == true.necessary
    assert set(found.irrelevant) <= set(true.irrelevant) <= {*found.irrelevant, *found.undecided}


def test_a_seed_fixes_the_estimate():
    first, again, other = (xv.ffa(*crowded(70), seed=s, margin=0.05).to_dict() for s in (1, 1, 2))
    assert first == again
    assert first["ffa"] != other["ffa"]
    assert (first["method"], first["confidence"], first["ffa_exact"]) == ("estimate", 0.99, None)
    assert {o["claim"]: o["status"] for o in first["obligations"]}[
        "sample-axp-sufficient"
    ] == "confirmed"


def test_an_estimate_of_zero_is_not_irrelevance():
    result = xv.ffa(*switches([2] * 40 + [0] + [Fraction(1, 10**9)], -41), method="estimate")
    assert (result.ffa["f41"], result.irrelevant, result.undecided) == (0, ("f40",), ("f41",))


def test_a_short_budget_widens_the_margin():
    result = xv.ffa(*crowded(100), margin=0.00001, timeout=3, check=False)
    assert result.margin > 0.00001
    assert "the budget ended short" in result.obligations[-1].detail


@pytest.mark.parametrize("method", ["enumerate", "marco"])
def test_a_truncated_list_is_labelled_as_having_no_bound(method):
    result = xv.ffa(*crowded(40), method=method, limit=50)
    assert (result.verdict, result.exact, result.margin, result.samples) == (
        "inconclusive",
        False,
        None,
        50,
    )
    assert "no error bound" in str(result)


def test_a_forced_method_that_cannot_fit_is_refused(tmp_path):
    model, row = crowded(90)
    files = on_disk(tmp_path, model, [row])
    for method in ("count", "enumerate"):
        assert f"row 1 (line 2): the method {method} would" in refusal(
            "ffa", *files, "--method", method
        )
    assert "biased" in refusal("ffa", *files, "--limit", 5)
    assert "between 0 and 1" in refusal("ffa", *files, "--margin", 0)


def test_a_summary_counts_what_it_cannot_list():
    model, row = crowded(36)
    expected = Plan(reduce(row_of(model, row)).cxp).count(Budget()).sizes()
    result = xv.explain(model, row, kind="cxp", summary=True)
    assert (result.count, result.complete, result.verdict) == (expected.count, True, "certified")


def test_means_by_class():
    declined = {"income": 1, "debt": 0.25, "arrears": 0.75}
    assert records("ffa", *case("mixed"), "--mean")[1] == {
        "prediction": "declined",
        "rows": 2,
        "inexact": 0,
        "ffa": declined,
    }
    assert "Mean FFA over 2 rows predicted declined" in cli("ffa", *case("mixed"), "--mean").stdout
    assert (
        xv.ffa(xv.load_model(case("mixed")[0]), case("mixed")[1]).mean_ffa()["declined"] == declined
    )


def test_the_published_count_of_spam_row_1(data):
    folder = data / "nbc" / "spam_48"
    assert (
        records("ffa", folder / "model.xlc", folder / "row1.inst", "--no-check")[0]["count"]
        == "83193448"
    )
