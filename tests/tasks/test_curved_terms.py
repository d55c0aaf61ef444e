"""Every task on curved terms, against brute force, and with faults that are as small as can be."""

import json
import random
from fractions import Fraction
from itertools import product

import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, as_sets, cli, curve, curved_model, document, row_of, switch

import xlcverify as xv
from xlcverify.claims.subjects import RowSubject
from xlcverify.engine.threshold import reduction
from xlcverify.fuzzing.curve_cases import random_curve
from xlcverify.fuzzing.reference import Term
from xlcverify.fuzzing.truths import truth_of
from xlcverify.oracles.judges.entailment import Lemma, Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning import stored
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget

UNIT = Fraction(1, 10**20)
HUMP = curve("age", {"(x - 47.3)**2": "-0.002"}, 18, 90, "1", integer=True)
OPPOSED = curve("amount", {"log(x)": "0.7", "x": "-0.0003"}, 250, 18424, "-4")
ROWS = [[35, 1200], [60, 9000], [20, 300], [80, 17000], [40, 30000], [12, 100]]


def witnesses_of(model, cells):
    return Witnesses(stored.row_of(RowSubject(model, row_of(model, cells).values)))


def small_case(seed, classes=2):
    draw = random.Random(seed)

    def weight():
        numbers = [str(Fraction(draw.randint(-12, 12), 4)) for _ in range(classes)]
        return numbers if classes > 2 else numbers[0]

    columns = [random_curve(draw, weight, lambda _, p: draw.random() < p) for _ in range(3)]
    features = [{"name": f"f{i}", "kind": "curved"} | e for i, (e, _) in enumerate(columns)]
    content = document(features, weight(), "abc"[:classes], version=3)
    return content, [draw.choice(cells) for _, cells in columns]


@given(st.integers(0, 10**9))
def test_floors_and_witnesses_are_the_extremes_of_every_value(seed):
    content, cells = small_case(seed)
    model = xv.load_model(content)
    witnesses, row = witnesses_of(model, cells), row_of(model, cells)
    for place, entry in enumerate(content["features"]):
        true = Term(entry, "decimal", cells[place])
        assert reduction.term_range(row.model.features[place]) == (true.least, true.most)
        worst = witnesses.worst[place]
        assert (
            worst.term == true.at(worst.cell) == (true.least if witnesses.positive else true.most)
        )
    Prover(witnesses, Budget()).prove_floors()


@pytest.mark.long
@given(st.integers(0, 10**9), st.sampled_from([2, 3]))
def test_axps_and_cxps_are_those_of_brute_force(seed, classes):
    content, cells = small_case(seed, classes)
    model, truth = xv.load_model(content), truth_of(content, cells)
    for kind in ("axp", "cxp"):
        result = xv.explain(model, cells, kind=kind, all=True)
        assert result.certified
        assert result.prediction == truth.prediction
        expected = (list(select(model.feature_names, mask)) for mask in truth.sets[kind])
        assert as_sets(result.explanations) == as_sets(list(expected))


@pytest.mark.long
@given(st.lists(st.integers(-9, 9), min_size=4, max_size=4))
def test_z3_agrees_on_the_floor_of_a_polynomial(weights):
    powers = {f"x**{power}": f"{weight}/7" for power, weight in enumerate(weights, 1)}
    floor, _ = reduction.term_range(curved_model([curve("a", powers, -2, 3)]).features[0])
    x = z3.Real("x")
    value = z3.Sum([z3.Q(w, 7) * z3.Product([x] * power) for power, w in enumerate(weights, 1)])

    def goes_below(level):
        solver = z3.SolverFor("QF_NRA")
        solver.add(x >= -2, x <= 3, value < z3.RealVal(level))
        return solver.check()

    assert goes_below(floor - UNIT / 2) == z3.unsat
    assert goes_below(floor + UNIT / 2) == z3.sat


def on_the_edge(extra):
    """With `keep` on, the score at the bottom of the valley is `extra`. A score of 0 is no."""
    valley = curve("amount", {"log(x)": "-0.7", "x": "0.0003"}, 250, 18424)
    floor, _ = reduction.term_range(curved_model([valley]).features[0])
    return curved_model([valley, switch("keep", 5)], extra - floor - 5)


def test_the_last_place_of_a_floor_decides_an_axp():
    assert xv.explain(on_the_edge(UNIT), [300, "on"]).explanations == (("keep",),)
    result = xv.explain(on_the_edge(0), [300, "on"])
    assert result.certified
    assert result.explanations == (("amount", "keep"),)


def test_a_floor_that_is_too_high_by_the_least_amount_is_caught(monkeypatch, tmp_path):
    model, true_range = on_the_edge(0), reduction.term_range

    def too_high(feature):
        least, greatest = true_range(feature)
        return least + UNIT * (feature.kind == "curved"), greatest

    witnesses = witnesses_of(model, [300, "on"])
    lemma = Lemma(0, None, witnesses.worst[0].term + UNIT)
    assert Prover(witnesses, Budget()).first_false_lemma([lemma]) == 0
    monkeypatch.setattr(reduction, "term_range", too_high)
    result = xv.explain(model, [300, "on"])
    assert result.verdict == "refuted"
    (point,) = (
        o.counterexample["point"] for o in result.obligations if o.claim == "axp-sufficient"
    )
    assert float(point["amount"]) == pytest.approx(7000 / 3)


@pytest.mark.parametrize(
    ("row", "conditions"),
    [
        ([35, 1200], {"age": "35 <= age <= 59", "amount": "1200 <= amount <= 4020"}),
        ([60, 9000], {"age": "age >= 60", "amount": "amount >= 9000"}),
    ],
)
def test_a_condition_around_a_peak_is_an_interval(row, conditions):
    result = xv.explain(curved_model([HUMP, OPPOSED], "-0.5"), row)
    assert result.certified
    assert dict(result.conditions).items() <= conditions.items()
    assert result.conditions


def test_every_task_is_certified_and_the_checker_accepts(tmp_path):
    model = curved_model([HUMP, OPPOSED], "-0.5", rounding_error="1e-13")
    for results in (
        xv.explain(model, ROWS, inflate=True),
        xv.explain(model, ROWS, actionable=True),
        xv.explain(model, ROWS, rise_only=["age"], step="0.5"),
        xv.ffa(model, ROWS),
        xv.verify(model, ROWS, [result.to_dict() for result in xv.certify(model, ROWS)]),
        xv.certify(model, ROWS, output=tmp_path / "certify"),
        xv.reasons(model, ROWS, precision=False, output=tmp_path / "reasons"),
    ):
        assert results.certified
        for result in results:
            assert ("curve-shapes", "intervals") in {
                (o.claim, o.oracle) for o in result.obligations
            }
    for name in ("certify", "reasons"):
        assert xv.recheck(tmp_path / name, model=model, rows=ROWS).certified


def test_a_free_real_curve_has_a_true_precision_that_is_certified():
    model = curved_model([curve("a", {"x**2": "1"}, -1, 3)], "-1")  # Yes on half of the length.
    result = xv.precision(model, [2], [])
    assert result.verdict == "certified"
    lower, upper = result.precision
    assert 0.499 < lower <= 0.5 <= upper < 0.501
    assert xv.precision(model, [2], ["a"]).certified
    assert xv.precision(model, [2], [], distribution=[[0], [2], [3]]).precision_exact == Fraction(
        2, 3
    )


def test_the_precision_over_many_whole_numbers_is_counted():
    model = curved_model([curve("a", {"sqrt(x)": "1"}, 1, 10_000, integer=True)], "-50")
    result = xv.precision(model, [9000], [])
    assert result.certified
    assert result.precision[0] <= 0.75 <= result.precision[1]


def test_curves_are_subtracted_before_they_are_rounded():
    """At 1 the classes' terms round to 0, 0 and far less, but b leads a by 0.8 units."""
    weights = {"x": ["-0.4e-20", "0.4e-20", "-1"]}
    feature = curve("a", weights, 1, 2, ["0"] * 3, integer=True)
    model = xv.load_model(document([feature], ["0"] * 3, "abc", version=3))
    result = xv.certify(model, [1])
    assert (result.prediction, result.verdict) == ("b", "certified")


def test_a_row_where_no_class_beats_both_others_is_an_error():
    feature = curve("a", {"x": ["0", "0.4e-20", "0.8e-20"]}, 1, 2, ["0"] * 3, integer=True)
    model = xv.load_model(document([feature], ["0"] * 3, "abc", version=3))
    with pytest.raises(xv.InputError, match="none beats both others"):
        xv.explain(model, [1])


def test_a_row_where_the_term_is_undefined_is_an_error():
    with pytest.raises(xv.InputError, match=r"column 'amount'.*no value at -3.*log"):
        xv.explain(curved_model([HUMP, OPPOSED]), [30, -3])


@pytest.mark.parametrize(
    ("formula", "value", "growth"), [("x**4", 10, 8334), ("log(x + 1)", "-0.999999999", 10**9)]
)
def test_the_rounding_band_grows_with_a_formula_and_its_slope(formula, value, growth):
    model = curved_model([curve("a", {formula: "1"}, 0, 1)], rounding_error="1e-15")
    band = row_of(model, [value]).model.rounding_error
    assert band == witnesses_of(model, [value]).row.model.rounding_error
    assert band * 10**15 == pytest.approx(growth, rel=1e-3)


def test_a_number_beyond_the_limits_is_an_error_unless_it_is_a_code():
    feature = HUMP | {"special": {"-1": "0"}}
    model = curved_model([feature], reading={"limits": {"age": ["0", None]}})
    assert xv.explain(model, [[0], [-1], [200]]).certified
    with pytest.raises(xv.InputError, match="-2 is below 0"):
        xv.explain(model, [-2])
    with pytest.raises(xv.InputError, match="-2 is below 0"):
        xv.load_model(
            json.loads(xv.formats.models.writer.model_text(model)), bounds={"age": (-2, 9)}
        )


def test_no_time_for_the_shapes_is_inconclusive():
    result = xv.explain(curved_model([OPPOSED]), [300], timeout=1e-9)
    assert result.verdict == "inconclusive"
    assert ("curve-shapes", "unknown") in {(o.claim, o.status) for o in result.obligations}


def test_the_stored_sample_opens_and_is_saved_as_it_was(tmp_path):
    path = ROOT / "tests" / "stored" / "model-v3-curved.json"
    xv.save_model(xv.load_model(path), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()
    assert "0.7 * log(x) - 0.0003 * x - 4" in cli("show", path).output
    assert xv.certify(xv.load_model(path), list(product([20, 47], [300, 9000]))).certified
