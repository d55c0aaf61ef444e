"""Ties, windows, edges and spellings, where a proof about the whole model could go wrong."""

import pytest
from support import document, real, switch, switches

import xlcverify as xv
from xlcverify.engine.properties import bounding
from xlcverify.tasks.prove import task


def load(features, bias="0", **keys):
    return xv.load_model(document(features, str(bias), version=3, **keys))


def categories(name, weights, **keys):
    return {"name": name, "kind": "categorical", "weights": weights, **keys}


def verdict(model, **asked):
    (proof,) = xv.prove(model, **asked)
    return proof.verdict


@pytest.mark.parametrize(
    ("points", "tie", "expected"),
    [(4, "positive", "certified"), (5, "negative", "certified"), (5, "positive", "refuted")],
)
def test_a_feature_with_weight_never_decides_among_multiples_of_ten(points, tie, expected):
    model, _ = switches([points, *(10 * (1 + place % 7) for place in range(60))], -1205, tie=tie)
    assert verdict(model, independent_of="f0") == expected


def test_whole_numbers_leave_gaps_that_other_numbers_fill():
    for is_whole, expected in ((True, "certified"), (False, "refuted")):
        model = load([switch("sex", 4), real("cards", 10, 0, 500, integer=is_whole)], -2505)
        assert verdict(model, independent_of="sex") == expected


@pytest.mark.parametrize("inputs", ["decimal", "float64", "float32"])
def test_an_open_end_is_not_reached(inputs):
    model = load([real("x", 1, -1, 1)], inputs=inputs)
    assert verdict(model, rules="IF x > 0 THEN yes") == "certified"
    (proof,) = xv.prove(model, rules="IF x >= 0 THEN yes")
    assert proof.counterexample.rows == ({"x": "0"},)


def test_a_range_leaves_out_codes_and_says_so():
    model = load([real("age", 1, 18, 90, special={"40": "-99"}, missing="-99")], -20)
    (proof,) = xv.prove(model, rules="IF age >= 30 THEN yes")
    assert (proof.verdict, proof.property) == ("certified", "IF age >= 30 (not 40) THEN yes")
    assert verdict(model, rules="IF age != 18 THEN yes", where="age not in {19, 20}") == "refuted"
    assert verdict(model, increasing="age") == "certified"


def test_an_edge_that_float32_moves_is_found():
    step = {"name": "x", "kind": "binned", "edges": ["0.7"], "weights": ["-1", "1"]}
    (proof,) = xv.prove(load([step], inputs="float64"), same_as=load([step], inputs="float32"))
    assert proof.counterexample.predictions == ("yes", "no")
    assert float(proof.counterexample.rows[0]["x"]) == pytest.approx(0.7)


def test_a_failure_within_rounding_is_marked_and_a_rule_within_it_warns():
    one, other = (load([real("x", 1, 0, 2)], bias, rounding_error="0.01") for bias in (-1, -1.001))
    (proof,) = xv.prove(one, same_as=other)
    assert not proof.counterexample.clear
    assert "within the float model's rounding" in proof.warnings[0]
    near, far = xv.prove(one, rules=["IF x >= 1.005 THEN yes", "IF x >= 1.02 THEN yes"])
    assert (near.certified, len(near.warnings), far.warnings) == (True, 1, ())


LINK = {"columns": ["a", "b"], "combinations": [["p", "on"], ["not listed", "off"]]}
LINKED = load([categories("a", {"p": 1}, other=-5), switch("b", 1), switch("c", 0)], links=[LINK])


def test_a_link_may_have_a_label_that_its_column_does_not_list():
    (proof,) = xv.prove(LINKED, rules="IF c = on THEN yes")
    assert proof.counterexample.rows == ({"a": "not listed", "b": "off", "c": "on"},)
    assert verdict(LINKED, rules="IF b = on THEN yes") == "certified"


def test_a_link_hides_nothing():
    link = {"columns": ["low", "high"], "combinations": [["0", "0"], ["1", "1"]]}
    model = load([real("low", -1, 0, 1), real("high", 3, 0, 1)], "0.5", links=[link])
    for proof in xv.prove(model, independent_of="low", increasing="low"):
        assert proof.verdict == "refuted"
        assert "set aside" in proof.domain[-1]


@pytest.mark.parametrize(
    ("one", "other", "cell"),
    [
        (
            categories("a", {"True": 1, "False": -1}, types={"True": "bool"}, other=-1),
            categories("a", {"True": 1, "False": -1, "1": -1}, types={"True": "bool"}, other=-1),
            "1",
        ),
        (
            categories("a", {"x": 1, "": -1}, other=-1),
            categories("a", {"x": 1}, other=-1, missing=1),
            "",
        ),
    ],
)
def test_a_label_that_one_model_lists_is_read_by_the_other_as_in_a_table(one, other, cell):
    first, second = load([one]), load([other])
    assert xv.explain(first, [cell]).prediction != xv.explain(second, [cell]).prediction
    assert verdict(first, same_as=second) == "refuted"


def test_classes_are_matched_by_name_and_scores_may_be_scaled():
    one = load([real("x", 1, 0, 2), switch("y", 1)], -1.5)
    other = load([real("x", -3, 0, 2), switch("y", -3)], 4.5, classes=["yes", "no"], tie="positive")
    assert verdict(one, same_as=other) == "certified"


def test_a_ratio_rises_with_its_top_and_falls_with_its_bottom():
    ratio = {"formula": ["/", {"column": "debt"}, {"column": "pay"}], "weights": ["-2"]}
    features = [real("debt", 0, 0, 900), real("pay", 0, 100, 900)]
    model = load(features, 1, inputs="float64", joint=[ratio])
    found = xv.prove(model, increasing=["pay", "debt"], rules="IF debt < 50 THEN yes")
    assert [proof.verdict for proof in found] == ["certified", "refuted", "certified"]


def test_a_name_with_a_comma_cannot_pass_for_two():
    model = load([switch("a", 1), switch("b", 1)], "-0.5")
    (proof,) = xv.prove(model, independent_of=["a, b"], data=[{"a": "on", "b": "on", "a, b": 0}])
    assert proof.property == 'changing only "a, b" never changes the decision'
    assert proof.warnings == ("the model never uses a, b",)


def test_rows_beyond_the_bounds_are_named_also_when_it_holds():
    model = load([real("x", 1, 0, 2)])
    (proof,) = xv.prove(model, increasing="x", data=[[1], [3], ["many"]])
    assert proof.certified
    assert "1 row of the data could not be read" in proof.warnings[0]
    assert "does not hold 1 row of the data, first row 2" in proof.warnings[1]


def test_a_search_that_cannot_end_is_inconclusive():
    weights = [2 * (10**15 + 7**place % 10**14) for place in range(30, 100)]
    model, _ = switches(["0.5", *weights], -(sum(weights) // 2 | 1))
    found = xv.prove(model, independent_of="f0", timeout=0.5)
    assert (found[0].verdict, found.exit_code) == ("inconclusive", 3)


def test_an_engine_that_rules_out_too_much_proves_nothing(monkeypatch):
    model = load([switch("a", 2), switch("b", 1)], "-1.5")
    monkeypatch.setattr(bounding, "misses_window", lambda *_: True)
    assert verdict(model, independent_of="a") == "inconclusive"


def test_a_false_counterexample_refutes_nothing(monkeypatch):
    def any_point(systems, _):
        return systems[0], {v: cells[0] for v, cells in systems[0].space.whole.items()}

    monkeypatch.setattr(task, "_decided", any_point)
    assert verdict(load([switch("a", 1)], 5), independent_of="a") == "inconclusive"


@pytest.mark.parametrize(("tolerance", "expected"), [("0.19", "refuted"), ("0.2", "certified")])
def test_a_tolerance_is_for_the_whole_fall_and_not_for_each_step(tolerance, expected, tmp_path):
    steps = {"name": "x", "kind": "binned", "edges": [1, 2, 3], "weights": [0, "-0.1", "-0.2", 5]}
    (proof,) = xv.prove(load([steps]), increasing="x", tolerance=tolerance, output=tmp_path / "b")
    assert proof.verdict == expected
    assert f"never falls by more than {tolerance} as x rises" in proof.property
    assert xv.recheck(tmp_path / "b").exit_code == (expected == "refuted")


def test_the_bounds_of_a_named_column_are_stated():
    (proof,) = xv.prove(load([real("x", 1, -1, 7)]), rules="IF x > 5 THEN yes")
    assert proof.domain[1] == "the bounds have x from -1 to 7"
