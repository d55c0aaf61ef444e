"""The checker's count without a list, against the definition and against binomials."""

import random
from collections import Counter
from itertools import combinations
from math import comb

import pytest

from xlcverify.checker import layer_costs
from xlcverify.checker.effort import BeyondLimit, effort_of
from xlcverify.checker.path_counts import count_paths

GAPS = {
    "equal": lambda draw: draw.randint(1, 2),
    "one digit": lambda draw: draw.randint(1, 9),
    "distinct": lambda draw: draw.randint(1, 10**6),
    "equal to 35 digits": lambda draw: draw.randint(1, 2) * 10**35 + draw.randint(0, 3),
    "of every scale": lambda draw: 2 ** draw.randint(0, 12),
}


def minimal_sets(gaps, goal):
    for size in range(1, len(gaps) + 1):
        for members in combinations(range(len(gaps)), size):
            total = sum(gaps[i] for i in members)
            if total >= goal and all(total - gaps[i] < goal for i in members):
                yield members


@pytest.mark.parametrize("kind", GAPS)
def test_the_counts_by_feature_and_size_are_those_of_every_subset(kind):
    draw = random.Random(kind)
    for _ in range(60):
        gaps = sorted((GAPS[kind](draw) for _ in range(draw.randint(1, 9))), reverse=True)
        tie = sum(draw.sample(gaps, draw.randint(1, len(gaps))))
        for goal in {max(tie - 1, 1), tie, min(tie + 1, sum(gaps))}:
            axps = list(minimal_sets(gaps, goal))
            count, holding = count_paths(gaps, goal)
            assert count == len(axps)
            for index, gap in enumerate(gaps):
                assert +holding[gap] == Counter(len(axp) for axp in axps if index in axp)


@pytest.mark.parametrize("size", [2, 150, 298])
def test_300_equal_gaps_give_binomials(size):
    count, holding = count_paths([7] * 300, 7 * size - 3)
    assert count == comb(300, size)
    assert holding == {7: {size: comb(299, size - 1)}}


@pytest.mark.parametrize("limit", ["MOST_COUNTING_BYTES", "MOST_COUNTING_STEPS"])
@pytest.mark.parametrize(("width", "most"), [(22, 10**12), (60, 9)])
def test_the_effort_that_is_named_is_enough_and_not_far_more(monkeypatch, limit, width, most):
    draw = random.Random(0)
    gaps = sorted((draw.randint(1, most) for _ in range(width)), reverse=True)
    goal = sum(gaps) // 2
    expected = count_paths(gaps, goal)
    monkeypatch.setattr(layer_costs, limit, 40_000 if "BYTES" in limit else 800)
    with pytest.raises(BeyondLimit) as beyond:
        count_paths(gaps, goal)
    with effort_of(beyond.value.effort):
        assert count_paths(gaps, goal) == expected
    with effort_of(max(1, beyond.value.effort // 4)), pytest.raises(BeyondLimit):
        count_paths(gaps, goal)
