"""The programme and the counting oracle, against brute force and against each other."""

import math
from fractions import Fraction
from itertools import combinations, product

import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import models_and_rows
from support import (
    case,
    crowded,
    document,
    obligations_of,
    oracles_row,
    real,
    records,
    refusal,
    row_of,
    switch,
    switches,
)

import xlcverify as xv
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import Probable
from xlcverify.engine.precision import exact, meter
from xlcverify.engine.precision.laws import problem_of
from xlcverify.engine.precision.rounded import Programme
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.solvers import counting
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget

discrete = models_and_rows(most=6, kinds=("categorical", "binned"))
deltas = st.sampled_from(["1/2", "2/3", "3/4", "0.9", "1"]).map(Fraction)


def assert_the_programme_holds(model, cells, fixed, true):
    row = row_of(model, cells)
    problem = problem_of(row, reduce(row).positive, UNIFORM)
    mask = model.set_of(fixed)
    free, threshold = problem.varying & ~mask, problem.threshold_with(mask)
    programme = Programme(problem, Budget())
    for size in (4, 64, 4096):
        lower, upper = programme.bounds(free, threshold, size)
        assert lower <= true <= upper
    laws = list(select(problem.laws, free))
    assert exact.precision(laws, threshold, Budget(), wins_ties=problem.wins_ties) == true


@given(discrete, st.data())
def test_every_method_agrees_with_brute_force(drawn, data):
    model, cells = xv.load_model(drawn[0]), drawn[1]
    fixed = data.draw(st.sets(st.sampled_from(model.feature_names)))
    true = reference.precision(*drawn, fixed)
    assert_the_programme_holds(model, cells, fixed, true)
    witnesses = Witnesses(oracles_row(model, cells))
    question = Space(witnesses, UNIFORM, Budget()).question(model.set_of(fixed))
    assert counting.every_point(*question, wins_ties=witnesses.wins_ties) == true
    for method in (counting.two_halves, counting.volume):
        assert method(*question, Budget(), wins_ties=witnesses.wins_ties) == true
    result = xv.precision(model, cells, fixed)
    assert (result.verdict, result.precision_exact) == ("certified", true)
    assert Fraction(str(result.precision[0])) <= true <= Fraction(str(result.precision[1]))
    assert Fraction(result.precision[0]) <= true <= Fraction(result.precision[1])


@given(models_and_rows(most=5), st.data())
def test_mixed_features_agree_with_the_exact_volume(drawn, data):
    model, cells = xv.load_model(drawn[0]), drawn[1]
    fixed = data.draw(st.sets(st.sampled_from(model.feature_names), max_size=2))
    true = Space(Witnesses(oracles_row(model, cells)), UNIFORM, Budget()).precision(
        model.set_of(fixed)
    )
    assert_the_programme_holds(model, cells, fixed, true)
    assert xv.precision(model, cells, fixed).verdict == "certified"


@given(discrete, deltas, st.sampled_from(["local", "subset", "smallest"]))
def test_paxps_meet_their_definitions(drawn, delta, minimal):
    result = xv.paxp(xv.load_model(drawn[0]), drawn[1], delta, minimal=minimal)
    found = set(result.explanation)
    assert (result.verdict, result.minimal, result.proved_minimal) == ("certified", minimal, True)
    assert reference.precision(*drawn, found) == result.precision_exact >= delta
    among = drawn[1] if minimal == "smallest" else found
    sizes = range(len(found))[-1:] if minimal == "local" else range(len(found))
    assert all(
        reference.precision(*drawn, set(s)) < delta for n in sizes for s in combinations(among, n)
    )
    if delta == 1:
        assert found in reference.explanations(*drawn)[0]


@given(models_and_rows(most=5), deltas, st.sampled_from(["local", "subset", "smallest"]))
def test_mixed_paxps_are_certified(drawn, delta, minimal):
    assert xv.paxp(xv.load_model(drawn[0]), drawn[1], delta, minimal=minimal).verdict == "certified"


def test_a_dozen_real_features_give_the_volume_of_a_simplex():
    model = xv.load_model(
        document([real(f"x{i}", i + 1, 0, Fraction(1, i + 1)) for i in range(12)], "-1")
    )
    result = xv.precision(model, [0] * 12, [])
    assert (result.verdict, result.precision_exact) == (
        "certified",
        Fraction(1, math.factorial(12)),
    )


def test_a_precision_equal_to_delta_passes():
    model = xv.load_model(document([switch("s", 1), real("x", 1, 0, 1)], "-1.05"))
    assert xv.paxp(model, ["on", 1], 0.95).explanation == ("s",)
    assert xv.paxp(model, ["on", 1], "0.95000000000000000000001").explanation == ("s", "x")


@pytest.mark.parametrize("upper", [99, 199_999])
def test_integer_features_count_whole_numbers(upper):
    feature = real("n", 1, 0, upper + 1, integer=True, special={"7": "0"})
    result = xv.precision(xv.load_model(document([feature], "-10")), [50], [])
    assert result.verdict == "certified"
    assert result.precision[0] <= 1 - Fraction(10, upper + 1) <= result.precision[1]


def tables(rows, bias):
    """Categorical features f0, f1, ... with these weights, and the row of each one's first category."""
    features = [
        {
            "name": f"f{i}",
            "kind": "categorical",
            "weights": {str(k): str(w) for k, w in enumerate(weights)},
        }
        for i, weights in enumerate(rows)
    ]
    return document(features, str(bias)), {f["name"]: "0" for f in features}


# Weights, bias and delta.
NOT_SUBSET = ([[3, 4, 4, 4, 0], [4, 7, 7, 0], [7, 10, 8, 0], [1, 10, 10, 10, 10, 0]], -14, "0.85")
ONE_PASS = ([[3, 8, 8, 6, 8, 0], [1, 10, 8, 0], [2, 2, 5, 1, 6, 0]], -4, "0.9")


def test_one_deletion_pass_is_not_enough():
    drawn, delta = tables(*ONE_PASS[:2]), Fraction(ONE_PASS[2])
    model = xv.load_model(drawn[0])
    kept = set(xv.explain(model, drawn[1]).explanations[0])
    gaps = {f"f{i}": weights[0] - min(weights) for i, weights in enumerate(ONE_PASS[0])}
    for name in sorted(sorted(kept), key=gaps.get):
        kept -= {name} if reference.precision(*drawn, kept - {name}) >= delta else set()
    result = xv.paxp(model, drawn[1], delta)
    assert result.verdict == "certified"
    assert set(result.explanation) < kept


def test_a_local_paxp_need_not_be_subset_minimal():
    (model, row), delta = tables(*NOT_SUBSET[:2]), NOT_SUBSET[2]
    local, subset = (
        xv.paxp(xv.load_model(model), row, delta, minimal=m) for m in ("local", "subset")
    )
    assert local.verdict == subset.verdict == "certified"
    assert set(subset.explanation) < set(local.explanation)
    fixed = xv.load_model(model).set_of(local.explanation)
    for minimal in ("subset", "smallest"):
        claim = Probable(fixed, Fraction(0), Fraction(1), UNIFORM, Fraction(delta), minimal)
        assert refuted(row_of(xv.load_model(model), row), claim) == ["paxp-minimal"]


@pytest.mark.parametrize("places", [4, 12, 40])
def test_rounding_the_weights_would_cross_delta(places):
    hair = Fraction(1, 10**places)
    true, rounded = (
        tables([[2, 0], [1, 1, 1 - hair, 0]], -3),
        tables([[2, 0], [1, 1, round(1 - hair, 3), 0]], -3),
    )
    true[0]["tie"] = rounded[0]["tie"] = "positive"
    assert (
        reference.precision(*true, {"f0"}) < Fraction(3, 4) <= reference.precision(*rounded, {"f0"})
    )
    result = xv.paxp(xv.load_model(true[0]), true[1], 0.75)
    assert (result.verdict, result.explanation) == ("certified", ("f0", "f1"))


def refuted(row, claim):
    found = obligations_of(row, row.model.label_at(row.values), claim)
    return [o.claim for o in found if o.status == "refuted"]


def test_counting_refutes_wrong_claims():
    row, true, hair = row_of(*switches([4, 1, 1], -4)), Fraction(3, 4), Fraction(1, 10**30)
    assert refuted(row, Probable(1, true, true, UNIFORM, true, "smallest")) == []
    assert refuted(row, Probable(1, true + hair, Fraction(1), UNIFORM)) == ["precision"]
    assert refuted(row, Probable(1, Fraction(0), true - hair, UNIFORM)) == ["precision"]
    assert refuted(row, Probable(1, true, true, UNIFORM, true + hair)) == ["precision"]
    assert refuted(row, Probable(3, Fraction(1), Fraction(1), UNIFORM, true, "local")) == [
        "paxp-minimal"
    ]


def test_counting_reaches_a_trillion_points_and_enclosure_goes_further():
    model, cells = crowded(40)
    counted = Space(Witnesses(oracles_row(model, cells)), UNIFORM, Budget()).precision(0)
    result = xv.precision(model, cells, [])
    assert result.verdict == "certified"
    assert result.precision[0] <= counted <= result.precision[1]
    beyond = xv.paxp(*crowded(70))
    assert beyond.verdict == "certified"
    assert 0.95 <= beyond.precision[0] < beyond.precision[1] < beyond.precision[0] + 0.001


def test_what_cannot_be_decided_is_not_guessed(monkeypatch):
    monkeypatch.setattr(meter.exact, "work", lambda laws: math.inf)
    result = xv.paxp(*switches([4, 1, 1], -4), 0.75, check=False)
    assert (result.verdict, result.minimal, result.proved_minimal) == ("inconclusive", None, False)
    assert result.explanation == ("f0", "f1")


def test_a_search_that_runs_out_reports_its_best():
    result = xv.paxp(*crowded(400), minimal="smallest", timeout=0.02, check=False)
    assert (result.verdict, result.proved_minimal) == ("inconclusive", False)
    assert result.precision[0] >= 0.95


def test_marginals_come_from_the_table_even_beyond_the_bounds():
    model = xv.load_model(document([switch("s", 2), real("x", 1, 0, 1)], "-1.5"))
    table = [["on", 1], ["on", 0], ["on", 0], ["off", -9]]
    assert xv.precision(model, ["on", 1], [], distribution=table).precision_exact == Fraction(9, 16)
    result = xv.paxp(model, ["on", 1], 0.8, distribution=table)
    assert (result.verdict, result.explanation) == ("certified", ("s", "x"))
    assert xv.paxp(model, ["on", 1], 0.8).explanation == ("s",)


def test_records_and_errors(tmp_path):
    files = case("mixed")
    options = ("--delta", "0.8", "--distribution", files[1], "--minimal", "smallest")
    alone, within = (
        records(command, *files, *options, "--jobs", 2)[0] for command in ("paxp", "certify")
    )
    assert (alone["distribution"], alone["delta"], within["verdict"]) == (
        "marginals of rows.csv",
        0.8,
        "certified",
    )
    assert all(within[key] == alone[key] for key in ("explanation", "precision", "minimal"))
    assert records("precision", *files, "--features", "income, debt")[0]["precision"] == [1, 1]
    for delta in ("0", "1.01", "-1", "nan", "95%"):
        assert "above 0 and at most 1" in refusal("paxp", *files, "--delta", delta)
    (tmp_path / "few.csv").write_text("income,debt\n1,0\n")
    assert "missing column 'arrears'" in refusal(
        "paxp", *files, "--distribution", tmp_path / "few.csv"
    )
    assert "give a delta" in refusal("certify", *files, "--minimal", "subset")
    assert "did you mean 'debt'" in refusal("precision", *files, "--features", "dept")


def test_the_first_200_adult_rows(data):
    files = data / "nbc" / "adult" / "model.xlc", data / "nbc" / "adult" / "rows.csv"
    found = records("certify", *files, "--rows", "1-200", "--delta", "0.95")
    assert [record["verdict"] for record in found] == ["certified"] * 200


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_holds_where_rounding_errors_average_out(seed):
    """Sixty equal-weight features in three groups: too many for brute force, but binomial."""
    weights = [10**9 + 7919 * seed, 1_414_213_562, 577_215_664 + seed]
    model, cells = switches(weights * 20, -10 * sum(weights) + seed * 10**9)
    true = Fraction(
        sum(
            math.prod(math.comb(20, k) for k in counts)
            for counts in product(range(21), repeat=3)
            if sum(k * w for k, w in zip(counts, weights, strict=True)) + model.score.bias > 0
        ),
        2**60,
    )
    assert_the_programme_holds(model, cells, [], true)


def test_a_wide_integer_feature_is_counted_by_division_and_costs_nothing_while_fixed():
    model = xv.load_model(document([real("a", 1, 1, 100_000, integer=True)], "-5000.5"))
    result = xv.paxp(model, [9000], 0.95)
    assert (result.verdict, result.explanation, result.precision_exact) == (
        "certified",
        (),
        Fraction(19, 20),
    )
    wide = [
        real("a", 1, 0, 10**9, integer=True),
        real("idle", 0, 0, 10**9, integer=True),
        switch("s", 2),
    ]
    result = xv.precision(xv.load_model(document(wide, "-6")), [5, 5, "on"], ["a"])
    assert (result.verdict, result.precision_exact) == ("certified", Fraction(1, 2))


def test_a_misspelt_category_in_the_distribution_is_reported():
    model = xv.load_model(document([switch("s", 1) | {"other": "0"}]))
    assert (
        "first in row 2"
        in xv.precision(model, ["on"], [], distribution=[["on"], ["no"]]).warnings[0]
    )
