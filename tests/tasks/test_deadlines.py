"""Large models under a budget. Work is counted in calls and clock readings, never in seconds."""

import cProfile
import pstats
import random
from fractions import Fraction
from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import document, oracles_row, real, row_of

import xlcverify as xv
from xlcverify.engine.hitting_sets.search import general_search
from xlcverify.oracles.meaning.intervals import Cover, Interval
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.solvers.lemmas import lemma
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support import budget
from xlcverify.support.budget import Budget


def jagged(size):
    """Neighbours differ in sign, so that a widened rule has a range for every other one."""
    return [str((100 + place) * (1 if place % 2 else -1)) for place in range(size)]


def bins(size, **keys):
    edges = [str(edge) for edge in range(1, size)]
    feature = {"name": "a", "kind": "binned", "edges": edges, "weights": jagged(size), **keys}
    return xv.load_model(document([feature])), [f"{size - 1}.5"]


def codes(size):
    return bins(size, special={f"{place}.25": w for place, w in enumerate(jagged(size + 1)[1:])})


def pieces(size):
    ranges = [
        {"lower": str(2 * place), "upper": str(2 * place + 1), "weight": "0.01", "offset": offset}
        for place, offset in enumerate(jagged(size))
    ]
    feature = {"name": "a", "kind": "piecewise", "pieces": ranges}
    return xv.load_model(document([feature])), ["2.5"]


def categories(size):
    weights = {f"c{place}": weight for place, weight in enumerate(jagged(size))}
    feature = {"name": "a", "kind": "categorical", "weights": weights}
    return xv.load_model(document([feature])), ["c1"]


def far_bins(size):
    """The nearest bin of the other class is the last."""
    return bins(size, weights=["1"] * (size - 1) + ["-1"])[0], ["0.5"]


def stumps(size):
    trees = [
        {"nodes": [{"feature": "a", "below": str(place), "yes": 1, "no": 2}, "-1", "1"]}
        for place in range(size)
    ]
    features = [{"name": "a", "kind": "number"}]
    return xv.load_model(document(features, version=2, trees=trees)), [size]


def wide(size):
    features = [real(f"f{place}", place + 1, -1, 1) for place in range(size)]
    return xv.load_model(document(features)), ["0.5"] * size


def calls(shape, size, options):
    model, row = shape(size)
    with cProfile.Profile() as profile:
        assert xv.explain(model, row, timeout=None, **options).certified
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (bins, {"inflate": True}),
        (pieces, {"inflate": True}),
        (codes, {}),
        (far_bins, {"actionable": True}),
        (stumps, {}),
    ],
)
def test_four_times_the_model_is_far_from_sixteen_times_the_work(shape, options):
    calls(shape, 10, options)  # Imports are not the model's work.
    assert calls(shape, 200, options) < 7 * calls(shape, 50, options)


def test_a_lemma_on_many_categories_does_not_repeat_them_in_every_part():
    def length(size):
        (feature,) = oracles_row(*categories(size)).model.features
        rule = Rule(listed=tuple(feature.weights))
        return sum(map(len, lemma(feature, rule, Fraction(0), positive=True)))

    assert length(4000) < 5 * length(1000)


@pytest.mark.parametrize("place", [0, 198, 200, 398, 400, 448])
@pytest.mark.parametrize("shape", [bins, categories])
def test_a_lemma_in_parts_still_finds_the_one_bad_value(shape, place):
    (feature,) = oracles_row(*shape(450)).model.features

    def holds(places):
        rules = [
            Rule(interval=feature.intervals[at]) if shape is bins else Rule((f"c{at}",))
            for at in places
        ]
        queries = list(lemma(feature, tuple(rules), Fraction(0), positive=True))
        return first_satisfiable("".join(queries), len(queries), Budget()) is None

    good = list(range(1, 450, 10))
    assert holds(good)
    assert not holds([*good, place])


ends = st.none() | st.integers(0, 6).map(Fraction)


@given(st.lists(st.builds(Interval, ends, ends, st.booleans(), st.booleans()), max_size=5))
def test_a_cover_holds_what_one_of_its_intervals_holds(intervals):
    cover = Cover(intervals)
    for value in (Fraction(halves, 2) for halves in range(-1, 14)):
        assert cover.holds(value) == any(interval.holds(value) for interval in intervals)


@pytest.mark.parametrize(
    ("shape", "function", "options"),
    [
        (bins, xv.explain, {"inflate": True}),
        (bins, xv.explain, {"inflate": True, "check": False}),
        (categories, xv.explain, {"inflate": True}),
        (pieces, xv.reasons, {}),
        (bins, xv.paxp, {}),
        (wide, xv.explain, {"actionable": True}),
        (wide, xv.explain, {"actionable": True, "check": False}),
        (stumps, xv.certify, {}),
    ],
)
def test_wherever_the_budget_ends_the_row_is_inconclusive(monkeypatch, shape, function, options):
    """The clock stands still, and jumps past the deadline at one reading."""

    def run(last_in_time):
        readings = count(1)
        clock = SimpleNamespace(monotonic=lambda: 0 if next(readings) <= last_in_time else 1000)
        monkeypatch.setattr(budget, "time", clock)
        result = function(*shape(260), timeout=100, **options)
        return result, next(readings) - 1

    whole, readings = run(10**9)
    assert whole.verdict in ("certified", "unchecked")
    places = {1, 2, *random.Random(0).sample(range(1, readings // 2 + 1), min(4, readings // 2))}
    for place in sorted(places):
        result, _ = run(place)
        assert result.verdict == "inconclusive", (place, str(result), result.to_dict())


def test_a_bundle_of_a_row_whose_checks_never_started_is_inconclusive(tmp_path):
    for function in (xv.certify, xv.reasons):
        folder = tmp_path / function.__name__
        result = function(*bins(300), timeout=1e-9, output=folder)
        assert "checks" in {obligation.claim for obligation in result.obligations}
        assert xv.recheck(folder).exit_code == 3


def test_the_search_for_necessary_features_of_trees_has_a_limit():
    versus = [row_of(*stumps(5))]
    assert general_search(versus, 60).roles([0]) == (1, 0, 0)
    assert general_search(versus, 0).roles([0]) == (0, 0, 0)
