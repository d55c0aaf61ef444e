"""Rules with ranges, as anchor-exp and alibi give them. Each precision here is worked out by hand."""

import json
from fractions import Fraction
from types import SimpleNamespace

import pytest
from block_models import FAMILY, LOAN, labels
from documents import WORDS, text_model
from linked_models import ROW, loan_document
from support import case, curve, curved_model, document, real, records

import xlcverify as xv
from xlcverify.tasks.verify import anchors

MIXED = xv.load_model(case("mixed")[0])
APPROVED = {"income": 90000, "debt": 0.2, "arrears": "None"}
TREES = document(
    [
        {"name": "x", "kind": "number", "missing": True},
        {"name": "c", "kind": "category", "categories": ["a", "b"]},
    ],
    version=2,
    trees=[
        {"nodes": [{"feature": "x", "below": "1", "yes": 1, "no": 2}, "-2", "1.5"]},
        {"nodes": [{"feature": "x", "below": "5", "yes": 1, "no": 2}, "0", "-1"]},
        {"nodes": [{"feature": "c", "among": ["a"], "yes": 1, "no": 2}, "1", "-1"]},
    ],
)


def judged(model, row, anchor, *, options=None, **keys):
    model = xv.load_model(model) if isinstance(model, dict) else model
    record = {"row": 1, "anchor": anchor, **(keys or {"precision": 1})}
    (result,) = xv.verify(model, [row], record, **(options or {}))
    return result


def failure(result):
    return next(o for o in result.obligations if o.status == "refuted")


def has_precision(result, true):
    lower, upper = result.anchor_precision
    return lower <= true <= upper and upper - lower <= 0.001


def test_the_precision_is_over_the_range_and_not_at_the_rows_value():
    """Without arrears the score is income / 20000 - 3 debt, so a triangle of 2/9 loses."""
    rule = ["income > 20000.00", "income <= 80000.00", "arrears = None"]
    row = APPROVED | {"income": 70000}
    assert xv.precision(MIXED, row, ["income", "arrears"]).precision_exact == 1
    result = judged(MIXED, row, rule, precision=0.97)
    assert failure(result).counterexample == {"precision": "7/9"}
    assert judged(
        MIXED, row, "20000 < income <= 80000 AND arrears = None", precision=0.77
    ).certified


@pytest.mark.parametrize(
    ("keys", "verdict", "warns"),
    [
        ({"threshold": "5/6"}, "certified", False),
        ({"threshold": "0.8333334"}, "refuted", False),
        ({"precision": "0.8333334"}, "certified", False),
        ({"precision": 0.84}, "refuted", False),
        ({"precision": 0.9, "threshold": 0.8, "coverage": 0.1}, "certified", True),
        ({"precision": 0.81, "threshold": 0.8}, "certified", False),
        ({"precision": 1.0, "threshold": 0.8}, "refuted", False),
        ({"sufficient": True}, "refuted", False),
    ],
)
def test_what_each_number_claims(keys, verdict, warns):
    result = judged(MIXED, APPROVED, ["income = 90000"], **keys)
    assert (result.verdict, bool(result.warnings)) == (verdict, warns)
    assert has_precision(result, Fraction(5, 6))


def test_a_table_gives_only_the_values_that_meet_the_rule():
    options = {"distribution": case("mixed")[1]}
    result = judged(MIXED, APPROVED, ["income > 30000"], options=options, threshold=0.5)
    assert result.certified and has_precision(result, Fraction(2, 3))
    lonely = judged(MIXED, APPROVED | {"debt": 0.9}, ["debt > 0.8"], options=options, threshold=0.5)
    assert lonely.verdict == "inconclusive"
    assert "no row of the table meets the conditions on debt" in str(lonely)


def test_a_precision_of_1_must_hold_for_a_tables_values_beyond_the_bounds():
    model, table = document([real("x", 1, 0, 1), real("y", -1, 0, 1)], "1"), [[1, 0], [1, 9]]
    assert judged(model, [1, 0], ["x > 0.5"]).certified
    result = judged(model, [1, 0], ["x > 0.5"], options={"distribution": table})
    assert failure(result).counterexample == {"precision": "1/2"}


def test_the_row_must_meet_the_rule():
    result = judged(MIXED, APPROVED, ["income > 90000.00"], precision=0.1)
    assert failure(result).claim == "anchor-row"
    assert result.anchor_precision is None


@pytest.mark.parametrize("inputs", ["decimal", "float64", "float32"])
def test_an_open_end_that_only_ties_is_sufficient(inputs):
    model = document([real("age", 1, 18, 90)], "-37", inputs=inputs)
    assert judged(model, [50], ["age > 37.00"]).certified
    assert failure(judged(model, [50], ["age >= 37.00"])).counterexample["point"] == {"age": "37"}
    point = failure(judged(model, [50], ["age > 36.99"])).counterexample["point"]
    assert Fraction("36.99") < Fraction(point["age"]) <= 37


def test_a_range_has_its_codes_and_never_the_missing_value():
    model = document([real("x", 1, 0, 10, missing="-9", special={"999": "-9"})], "-1")
    assert failure(judged(model, [5], ["x > 2"])).counterexample["point"] == {"x": "999"}
    assert judged(model, [5], ["2 < x <= 998"]).certified
    assert judged(model, [None], ["x = nan"]).certified


def test_each_bin_that_a_range_reaches_counts_alike():
    binned = {
        "name": "x",
        "kind": "binned",
        "edges": ["1", "2", "3"],
        "weights": ["1", "-1", "1", "1"],
    }
    result = judged(document([binned]), [5], ["x > 1.9"], threshold=0.6)
    assert result.certified and has_precision(result, Fraction(2, 3))
    point = failure(judged(document([binned]), [5], ["x > 1.9"])).counterexample["point"]
    assert Fraction("1.9") < Fraction(point["x"]) < 2


def test_a_curve_is_cut_to_the_range():
    model = curved_model([curve("x", {"log(x)": "1"}, "0.25", 9)])
    result = judged(model, [2], ["0.5 < x <= 2.5"], threshold=0.7)
    assert result.certified and has_precision(result, Fraction(3, 4))
    assert judged(model, [2], ["x > 1.01"]).certified


def test_trees():
    assert judged(TREES, [2, "b"], ["1 <= x < 5"]).certified
    assert judged(TREES, [2, "a"], ["x > 1.00", "c = a"]).certified
    result = judged(TREES, [2, "b"], ["1 <= x <= 5"])
    assert failure(result).counterexample["point"] == {"x": "5", "c": "b"}
    assert has_precision(result, Fraction(3, 4))
    assert judged(TREES, [2, "b"], ["x > 1"], threshold=0.75).certified
    assert judged(TREES, [2, "b"], ["x > 1"], threshold=0.76).verdict == "refuted"


def test_several_classes_give_bounds_or_with_versus_the_value():
    x = real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]}
    model = document([x], ["0", "1", "0"], ["low", "middle", "high"])
    assert judged(model, [0], ["-1 < x <= 1"]).certified
    assert judged(model, [0], ["-1 <= x <= 1"]).verdict == "refuted"
    assert judged(model, [0], ["-2 < x <= 2"], threshold=0.5).anchor_precision == (0.5, 0.75)
    assert judged(model, [0], ["-2 < x <= 2"], threshold=0.6).verdict == "inconclusive"
    assert judged(model, [0], ["-2 < x <= 2"], threshold=0.75, versus="low").certified


def test_blocks_have_sufficiency_and_no_precision():
    assert judged(FAMILY, ["F", "wife"], ["role = wife"]).certified
    row = [1200, 12, 50, "M", "husband"]
    assert judged(
        LOAN, row, ["900 < amount <= 1500", "months > 10", "role = husband", "months <= 20"]
    ).certified
    point = failure(judged(LOAN, row, ["amount > 900", "role = husband"])).counterexample["point"]
    assert float(point["amount"]) > 900 and point["sex"] == "M"
    assert "is not offered" in judged(FAMILY, ["F", "wife"], [], precision=0.9).error


def test_a_condition_on_a_linked_column_chooses_combinations():
    assert judged(loan_document(), ROW, ["low <= 650.00", "role = Single"]).certified
    point = failure(judged(loan_document(), ROW, ["low <= 700.00", "sex = F"])).counterexample[
        "point"
    ]
    assert (point["low"], point["high"], point["sex"]) == ("700", "740", "F")
    assert "'burden' is derived" in judged(loan_document(), ROW, ["burden > 0"]).error


def test_a_column_that_the_model_never_uses_may_have_a_range():
    idle = labels("w", any="0") | {"other": "0", "missing": "0"}
    model, table = document([real("x", 1, -1, 1), idle]), [[1, 3.5], [-1, 0.5]]
    assert judged(model, [1, 3.5], ["x > 0", "w > 1.00"]).certified
    assert judged(
        model, [1, 3.5], ["w > 1"], options={"distribution": table}, threshold=0.5
    ).certified
    assert failure(judged(model, [1, 3.5], ["w > 4.00"])).claim == "anchor-row"


def test_a_word_alone_says_that_the_document_has_it():
    model = text_model(WORDS)
    assert judged(model, {"text": "free prize lunch"}, ["free", "prize"]).certified
    assert judged(model, {"text": "free prize lunch"}, ["free"]).verdict == "refuted"


def test_categories_as_the_libraries_print_them():
    status = labels("status", **{"<0": "-1", "0<=X<200": "1"})
    rooms = labels("rooms", **{"1": "-3", "2": "0", "3": "0.5"})
    sex = labels("sex", F="0", M="-2") | {"columns": {"F": "sex_F", "M": "sex_M"}}
    model, row = document([status, rooms, sex]), {"status": "0<=X<200", "rooms": "2", "sex": "F"}
    assert judged(model, row, ["0<=X<200", "rooms > 1.00", "sex_M <= 0.00"]).certified
    assert judged(model, row, ["status = 0<=X<200", "Rooms > 1", "sex_F > 0.00"]).certified
    assert judged(model, row, ["0<=X<200", "rooms <= 2.00", "sex = F"]).verdict == "refuted"
    twice = document([status, status | {"name": "savings"}])
    assert "could be about any of 'status', 'savings'" in judged(twice, ["<0"] * 2, ["<0"]).error


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("incme > 1", "did you mean 'income'"),
        ("1 < incme <= 2", "did you mean 'income'"),
        ("income > 1,5", "is not a finite number"),
        ("arrears = 1.00", "unknown category"),
        ("arrears > 0.00", "categorical_names"),
        ("income", "it is no condition"),
        ("income != 3", "unknown feature"),
        ("<" * 2001, "over 2,000 characters"),
    ],
)
def test_a_condition_that_cannot_be_read_is_an_error_for_its_claim(condition, cause):
    assert cause in judged(MIXED, APPROVED, [condition]).error


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"coverage": 0.5}, "claims nothing alone"),
        ({"precision": 97}, "not from 0 to 1"),
        ({"precision": 0.9, "delta": 0.1}, "'threshold'"),
        ({"sufficient": False}, "no claim about a rule"),
        ({"precision": 0.9, "minimal": "subset"}, "'minimal'"),
        ({"precision": 0.9, "explanation": ["debt"]}, "another line"),
    ],
)
def test_keys_that_cannot_be_checked_are_refused(keys, cause):
    with pytest.raises(xv.InputError, match=cause):
        judged(MIXED, APPROVED, ["income > 1"], **keys)


def alibi(precision):
    data = {"anchor": ["income = 90000"], "precision": precision, "coverage": 0.3, "raw": {}}
    return {
        "meta": {"name": "AnchorTabular", "params": {"threshold": 0.8, "delta": 0.1}},
        "data": data,
    }


def test_the_libraries_objects_are_about_the_rows_in_turn():
    of_anchor = SimpleNamespace(exp_map={}, names=lambda: ["income = 90000"], precision=lambda: 0.9)
    of_alibi = SimpleNamespace(**alibi(0.9), **alibi(0.9)["data"])
    results = xv.verify(MIXED, [APPROVED] * 2, [of_anchor, of_alibi])
    assert [(r.row, r.verdict) for r in results] == [(1, "refuted"), (2, "certified")]
    assert xv.verify(MIXED, APPROVED, of_alibi).certified


def test_alibis_json_from_the_command_line():
    (record,) = records("verify", *case("mixed"), "-", stdin=json.dumps(alibi(0.7)))
    assert record["anchor_precision"] == pytest.approx([5 / 6] * 2)
    assert "at least 0.699999" in record["obligations"][-1]["detail"]  # It missed its threshold.


def test_an_export_has_the_true_precision(tmp_path):
    judged(MIXED, APPROVED, ["income = 90000"], options={"export": tmp_path / "out.csv"})
    assert ",0.8333333333333333,0.8333333333333334," in (tmp_path / "out.csv").read_text()


def test_a_reported_precision_is_read_back(monkeypatch):
    monkeypatch.setattr(anchors, "outward", lambda *_: 0.9)
    assert failure(judged(MIXED, APPROVED, ["income = 90000"], threshold=0.5)).claim == "record"


def test_a_rule_that_suffices_by_less_than_the_rounding_error_has_a_warning():
    two = document([real("x", 1, -4, 4)], rounding_error="1e-6")
    x = real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]}
    three = document([x], ["0", "1", "0"], ["low", "middle", "high"], rounding_error="1e-6")
    for model, row, barely, clearly in (
        (two, [3], "x > 0", "x > 0.000002"),
        (two, [-3], "x < 0", "x < -0.000002"),
        (three, [3], "x > 1.0000015", "x > 1.000003"),
        (TREES | {"rounding_error": "1.6"}, [2, "a"], "x >= 1 AND c = a", "1 <= x < 5 AND c = a"),
    ):
        near, far = judged(model, row, barely), judged(model, row, clearly)
        assert near.certified and "slack of the rule" in near.warnings[0]
        assert far.certified and not far.warnings


def test_objects_are_not_guessed_to_be_of_the_selected_rows_or_of_the_first():
    rule = SimpleNamespace(exp_map={}, names=lambda: ["arrears = None"], precision=lambda: 0.1)
    rows = [APPROVED] * 3
    with pytest.raises(xv.InputError, match="from row 1 or from the selected"):
        xv.verify(MIXED, rows, [rule] * 2, selection="2-3")
    assert [result.row for result in xv.verify(MIXED, rows, [rule] * 3, selection="2-3")] == [2, 3]
