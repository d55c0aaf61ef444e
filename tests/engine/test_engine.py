from itertools import combinations, islice
from math import comb

import pytest
from hypothesis import given
from strategies import thresholds
from support import crowded, row_of, switches

import xlcverify as xv
from xlcverify.engine.threshold import enumeration, numpy_enumerator, plain_enumerator
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.oracles.checks import recount
from xlcverify.support.budget import Budget


def every_subset(problem):
    pairs = list(zip(problem.gaps, problem.features, strict=True))
    return sorted(
        sum(1 << feature for _, feature in chosen)
        for size in range(len(pairs) + 1)
        for chosen in combinations(pairs, size)
        if (total := sum(gap for gap, _ in chosen)) >= problem.need
        and all(total - gap < problem.need for gap, _ in chosen)
    )


def fast(problem):
    return [
        mask
        for words in numpy_enumerator.batches(problem)
        for mask in numpy_enumerator.to_masks(words)
    ]


@given(thresholds())
def test_both_paths_list_exactly_the_minimal_sets(problem):
    expected = every_subset(problem)
    for listed in (fast(problem), list(plain_enumerator.minimal_sets(problem))):
        assert sorted(listed) == expected
        assert listed[:1] == ([problem.smallest()] if expected else [])
    if expected:
        assert problem.smallest().bit_count() == min(mask.bit_count() for mask in expected)


@pytest.mark.parametrize("unit", [1, 10**40])
def test_many_batches_of_near_ties_match_the_twin(unit):
    model, row = switches([unit + i % 7 for i in range(20)], -(10 * unit + 29))
    problem = reduce(row_of(model, row)).axp
    listed = list(plain_enumerator.minimal_sets(problem))
    assert len(listed) > 10_000
    assert sorted(fast(problem)) == sorted(listed)
    tally, complete = enumeration.tally(problem, None, Budget(), members=True)
    assert complete
    assert tally.shares() == recount.shares(listed, 20, Budget())


@pytest.mark.parametrize("width", [63, 64, 65, 128, 129, 200])
def test_any_two_of_many_equal_features(width):
    result = xv.ffa(*switches([1] * width, -1), check=False)
    assert result.count == comb(width, 2)
    assert {value * width for value in result.ffa_exact.values()} == {2}


def test_enumeration_is_lazy():
    first = list(islice(xv.iter_explanations(*crowded(300)), 1000))
    assert len(set(first)) == 1000
    assert len(first[0]) == min(map(len, first))


@pytest.mark.parametrize(("limit", "complete"), [(5, False), (6, True), (7, True)])
@pytest.mark.parametrize("summary", [False, True])
def test_a_limit_says_whether_it_cut_the_list(limit, complete, summary):
    result = xv.explain(*switches([1] * 4, -1), limit=limit, summary=summary)
    assert (result.count, result.complete, result.verdict) == (min(limit, 6), complete, "certified")
