"""The closed queries answer as enumeration does, and what is kept between rows serves only its own case."""

from functools import partial
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import document, oracles_row, switch, switches

import xlcverify as xv
from xlcverify.oracles.judges import entailment
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.rules import parse_rule
from xlcverify.oracles.solvers import closed_queries, z3_runner
from xlcverify.support.budget import Budget, OutOfBudgetError

small = st.integers(-4, 4)


def is_sat(query, *numbers, budget=None, **rule):
    return z3_runner.is_any_true([partial(query, *numbers, **rule)], budget or Budget())


def prover_of(model, cells):
    return Prover(Witnesses(oracles_row(model, cells)), Budget())


@given(
    small,
    st.lists(st.tuples(small, small), max_size=4),
    st.lists(st.integers(0, 15), max_size=4),
    st.booleans(),
)
def test_a_query_on_sets_is_sat_just_if_one_flips(bias, terms, sets, wins_ties):
    floors, own = [min(pair) for pair in terms], [max(pair) for pair in terms]
    flipping = []
    for mask in sets:
        bounds = [own[i] if mask >> i & 1 else floors[i] for i in range(len(terms))]
        lead = bias + sum(bounds)
        flipping.append(lead < 0 or (lead == 0 and not wins_ties))
        assert is_sat(closed_queries.flips_at, bias, bounds, wins_ties=wins_ties) == flipping[-1]
    answer = is_sat(closed_queries.any_flips, bias, floors, own, sets, wins_ties=wins_ties)
    assert answer == any(flipping)


@given(st.integers(-9, 1), st.lists(small, max_size=4), st.integers(0, 5), st.booleans())
def test_a_query_on_size_is_unsat_just_if_no_set_reaches(start, changes, most, strictly):
    best = max(start + sum(s) for size in range(most + 1) for s in combinations(changes, size))
    reaches = best > 0 or (best == 0 and not strictly)
    answer = is_sat(closed_queries.largest_reach, start, changes, most, strictly=strictly)
    assert answer == (reaches or min(changes, default=0) < 0)


@pytest.mark.parametrize("place", range(7))
def test_a_failure_is_found_in_any_batch(monkeypatch, place):
    monkeypatch.setattr(entailment, "_TERMS_AT_ONCE", 12)
    model = xv.load_model(document([switch(name, 2) for name in "abcd"], "-3"))
    prover, sets = prover_of(model, ["on"] * 4), [0b0011] * 7
    assert prover.first_insufficient(sets) is None
    assert prover.answered == 7
    sets[place] = 0b0100
    assert prover.first_insufficient(sets) == place


def test_a_short_query_heeds_the_budget_and_a_long_one_can_be_interrupted(monkeypatch):
    with pytest.raises(OutOfBudgetError):
        is_sat(closed_queries.flips_at, 1, [], wins_ties=True, budget=Budget(0))
    watched, output = [], z3_runner._output
    monkeypatch.setattr(z3_runner, "_output", lambda *given: watched.append(1) or output(*given))
    assert not is_sat(closed_queries.flips_at, 1, [1], wins_ties=True)
    assert not watched
    assert not is_sat(closed_queries.flips_at, 1, range(10**9, 10**9 + 3000), wins_ties=True)
    assert watched


def test_a_number_is_defined_once_for_each_context(monkeypatch):
    scripts, evaluate = [], z3_runner._evaluate
    monkeypatch.setattr(z3_runner, "_evaluate", lambda c, s: scripts.append(s) or evaluate(c, s))
    ask = partial(is_sat, closed_queries.flips_at, -987654321, [987654321], wins_ties=False)
    assert ask() and ask()
    assert ["987654321" in script for script in scripts] == [True, False]

    monkeypatch.setattr(z3_runner, "_DEFINED_CHARACTERS", 0)
    assert ask() and ask()
    assert ["987654321" in script for script in scripts[2:]] == [False, True]


def test_names_that_z3_never_got_are_forgotten():
    def broken(write):
        write(123456789)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        z3_runner.is_any_true([broken], Budget())
    assert not is_sat(closed_queries.flips_at, 123456789, [], wins_ties=False)


def test_z3_is_asked_again_for_a_row_that_repeats(monkeypatch):
    model, row = switches([3, 2, 2, 1], -3)
    assert xv.explain(model, row).verdict == "certified"
    monkeypatch.setattr(z3_runner, "_evaluate", lambda *_: "unknown")
    left_open = {o.claim for o in xv.explain(model, row).obligations if o.status == "unknown"}
    assert left_open == {"axp-sufficient", "rules", "axp-smallest"}


@pytest.mark.parametrize("cell", ["on", "off"])
def test_proved_floors_do_not_vouch_for_others(cell):
    model = xv.load_model(document([switch("a", 2)], "-1"))
    for proved in ("on", "off"):
        prover_of(model, [proved]).prove_floors()
    witnesses = Witnesses(oracles_row(model, [cell]))
    witnesses.worst[0] = witnesses.worst[0]._replace(term=witnesses.terms[0])
    with pytest.raises(RuntimeError, match="disagree on the range"):
        Prover(witnesses, Budget()).prove_floors()
    prover_of(model, [cell]).prove_floors()


def test_a_condition_that_was_read_for_one_feature_is_not_one_on_another():
    model = xv.load_model(document([switch("a", 2), switch("b", 2)], "-1"))
    first, second = oracles_row(model, ["on", "on"]).model.features
    assert parse_rule(first, "a = on").allows("on")
    assert not parse_rule(first, "a = off").allows("on")
    with pytest.raises(ValueError, match="a = on"):
        parse_rule(second, "a = on")
