"""Counterfactuals as changes alone, and as the whole rows that DiCE gives."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from block_models import FAMILY
from documents import WORDS, text_model
from linked_models import ROW, loan_document, suspicion
from support import case, document, real, records, refusal

import xlcverify as xv

FILES = case("mixed")
MIXED = xv.load_model(FILES[0])
ROWS = pd.read_csv(FILES[1], keep_default_na=False)
DECLINED = {"income": 20000, "debt": 0.5, "arrears": "Some"}
HEADER = ["income", "debt", "arrears", "loan"]
# For row 2, one that flips and one that does not. Then one for row 1.
FOUND = [
    [90000, 0.5, "Some", "approved"],
    [30000, 0.5, "Some", "approved"],
    [0, 0.2, "None", "declined"],
]
VERDICTS = [(2, "certified"), (2, "refuted"), (1, "certified")]


def judged(model, row, changes, **keys):
    model = xv.load_model(model) if isinstance(model, dict) else model
    (result,) = xv.verify(model, [row], {"row": 1, "changes": changes, **keys})
    return result


def refuted(result):
    return [o.claim for o in result.obligations if o.status == "refuted"]


def verdicts(results):
    return [(result.row, result.verdict) for result in results]


@pytest.mark.parametrize(
    ("changes", "keys", "failures"),
    [
        ({"income": 90000, "debt": 0}, {}, []),
        ({"income": 80000}, {}, ["changes"]),
        ({"income": 20000}, {}, ["changes"]),
        ({"income": 90000}, {"new_prediction": "approved"}, []),
        ({"income": 90000}, {"new_prediction": "declined"}, ["changes"]),
        ({"income": 100001}, {}, ["changes-possible"]),
        ({"income": 90000, "debt": 0}, {"minimal": "local"}, ["changes-minimal"]),
        ({"income": 60000, "debt": 0}, {"minimal": "local"}, []),
        ({"income": 60000, "debt": 0}, {"minimal": "subset"}, ["cxp-minimal"]),
        ({"arrears": "None", "debt": 0}, {"minimal": "subset"}, []),
        ({"arrears": "None", "debt": 0}, {"minimal": "smallest"}, ["cxp-smallest"]),
        ({"income": 90000, "debt": "0.50"}, {"minimal": "smallest"}, []),
    ],
)
def test_changes_are_judged_on_flipping_and_on_minimality_only_if_claimed(changes, keys, failures):
    result = judged(MIXED, DECLINED, changes, **keys)
    assert (refuted(result), result.certified) == (failures, not failures)


def test_against_one_rival_a_third_class_is_no_flip():
    x = real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]}
    model = document([x], ["0", "1", "0"], ["low", "middle", "high"])
    assert judged(model, [0], {"x": 3}, new_prediction="high").certified
    assert judged(model, [0], {"x": 3}, versus="high").certified
    assert refuted(judged(model, [0], {"x": 3}, versus="low")) == ["changes"]


def test_a_change_that_flips_and_is_no_possible_row_is_refuted():
    broken_link = judged(loan_document(), ROW, {"role": "Husband"})
    assert refuted(broken_link) == ["changes-possible"]
    assert "(sex, role) = (F, Husband) is not a listed combination" in str(broken_link)
    assert judged(
        loan_document(), ROW, {"role": "Husband", "sex": "M"}, minimal="smallest"
    ).certified
    assert refuted(judged(FAMILY, ["F", "single"], {"role": "husband"})) == ["changes-possible"]
    assert judged(FAMILY, ["F", "single"], {"role": "wife"}).certified


def test_a_derived_column_follows_its_formula():
    changes = {"low": 750, "high": 790, "debt": 7.5}
    left_out = judged(loan_document(), ROW, changes)
    assert left_out.certified and "computed again: burden = 0.01" in left_out.warnings[0]
    assert judged(loan_document(), ROW, changes | {"burden": 0.01}).certified
    stale = pd.DataFrame([ROW | changes | {"burden": 0.02}])
    (result,) = xv.verify(xv.load_model(loan_document()), ROW, stale)
    assert refuted(result) == ["changes-derived"]


def test_a_change_that_may_fail_in_practice_has_a_warning():
    features = [real("x", 1, -1, 1), real("y", 1, -1, 1)]
    near = judged(document(features, rounding_error="1e-6"), [-1, 0], {"x": "1e-7"})
    assert near.certified and "rounding error" in near.warnings[0]
    suspected = document(features, version=3, suspected=[suspicion("x", "y")])
    assert "may not be possible" in judged(suspected, [-1, 0], {"x": 1}).warnings[0]


def test_a_float32_is_not_the_number_that_it_prints_as():
    model = document([real("x", 1, 0, 1)], "-0.100000001", inputs="float64")
    assert judged(model, [0], {"x": np.float32(0.1)}).certified
    assert not judged(model, [0], {"x": 0.1}).certified


def test_with_text_a_change_is_an_edited_document():
    model, row = text_model(WORDS), {"text": "free prize"}
    assert judged(model, row, {"text": "free lunch"}).certified
    assert refuted(judged(model, row, {"text": "free now"})) == ["changes"]
    with pytest.raises(xv.InputError, match="edited document"):
        judged(model, row, {"free": 0})


def test_changes_that_cannot_be_read():
    assert "unknown category 'Few'" in judged(MIXED, DECLINED, {"arrears": "Few"}).error
    for changes, cause in (({}, "claims nothing"), ({"incme": 1}, "did you mean 'income'")):
        with pytest.raises(xv.InputError, match=cause):
            judged(MIXED, DECLINED, changes)


def frame(rows):
    return pd.DataFrame(rows, columns=HEADER)


def test_frames():
    numbered = frame(FOUND).assign(row=[2, 2, 1])
    assert verdicts(xv.verify(MIXED, ROWS, numbered)) == VERDICTS
    in_turn = xv.verify(MIXED, ROWS, [frame(FOUND[2:]), frame(FOUND[:2]), None])
    assert (verdicts(in_turn), in_turn.unclaimed) == ([VERDICTS[2], *VERDICTS[:2]], (3,))
    assert verdicts(xv.verify(MIXED, ROWS, frame(FOUND[:2]), selection="2")) == VERDICTS[:2]
    with pytest.raises(xv.InputError, match="add a column 'row'"):
        xv.verify(MIXED, ROWS, frame(FOUND))


def test_the_outcome_column_is_a_claim_and_any_other_is_named():
    (wrong,) = xv.verify(MIXED, DECLINED, frame(FOUND[:1]).assign(loan="declined", note="a"))
    assert "give approved, not declined" in str(wrong)
    (result,) = xv.verify(MIXED, DECLINED, frame(FOUND[:1]).assign(loan=0.93))
    assert result.certified and result.warnings == ("skipped the other columns, 'loan'",)


def test_a_file_by_id_as_a_spreadsheet_saves_it(tmp_path):
    rows, found = tmp_path / "rows.csv", tmp_path / "found.csv"
    ROWS.assign(ref=["A", "B", "C"]).to_csv(rows, index=False)
    frame(FOUND).assign(ref=["B", "B", "A"]).to_csv(found, sep=";", decimal=",")
    results = records("verify", FILES[0], rows, found, "--id", "ref", code=1)
    assert [(record["row"], record["verdict"]) for record in results] == VERDICTS
    frame(FOUND).assign(ref="Z").to_csv(found)
    assert "the id 'Z' is that of 0 rows" in refusal("verify", FILES[0], rows, found, "--id", "ref")
    frame(FOUND).drop(columns="debt").to_csv(found)
    assert "missing column 'debt'" in refusal("verify", *FILES, found)


def query(row):
    return [[*ROWS.iloc[row - 1].tolist(), "any"]]


def test_dices_objects_find_their_rows_by_their_queries():
    def examples(row, found):
        return SimpleNamespace(
            test_instance_df=frame(query(row)),
            final_cfs_df=found and frame(found),
            final_cfs_df_sparse=None,
            data_interface=SimpleNamespace(outcome_name="loan"),
        )

    every = [examples(2, FOUND[:2]), examples(3, None), examples(1, FOUND[2:])]
    results = xv.verify(MIXED, ROWS, SimpleNamespace(cf_examples_list=every))
    assert (verdicts(results), results.unclaimed) == (VERDICTS, (3,))
    assert verdicts(xv.verify(MIXED, ROWS, every[0])) == VERDICTS[:2]
    assert verdicts(xv.verify(MIXED, ROWS, every, selection="1")) == VERDICTS[2:]
    with pytest.raises(xv.InputError, match="none of the rows is its query"):
        xv.verify(MIXED, ROWS[:1], every)


@pytest.mark.parametrize("layout", [{}, {"indent": 2, "sort_keys": True}])
def test_dices_json(tmp_path, layout):
    saved = {
        "test_data": [query(2), query(3), query(1)],
        "cfs_list": [FOUND[:2], None, FOUND[2:]],
        "data_interface": {"outcome_name": "loan", "data_df": "dummy_data"},
        "feature_names_including_target": HEADER,
    }
    (tmp_path / "dice.json").write_text(json.dumps(saved, default=int, **layout))
    results = records("verify", *FILES, tmp_path / "dice.json", code=1)
    assert [(record["row"], record["verdict"]) for record in results] == VERDICTS
    assert verdicts(xv.verify(MIXED, ROWS, saved)) == VERDICTS


@pytest.mark.parametrize(
    "claim", [{"changes": {"role": "Husband"}}, {"anchor": ["sex = F"], "threshold": 0.1}]
)
def test_no_flip_does_not_set_the_links_aside_for_another_claim(claim):
    record = {"row": 1, "no_flip": {"features": ["role"], "flips": True}, **claim}
    with pytest.raises(xv.InputError, match="another line"):
        xv.verify(xv.load_model(loan_document()), [ROW], record)


def test_frames_in_turn_are_not_guessed_to_be_of_the_selected_rows_or_of_the_first():
    with pytest.raises(xv.InputError, match="from row 1 or from the selected"):
        xv.verify(MIXED, ROWS, [frame(FOUND[1:2]), frame(FOUND[:1])], selection="2-3")
    every = [frame(FOUND[2:]), frame(FOUND[:2]), None]
    assert verdicts(xv.verify(MIXED, ROWS, every, selection="2-3")) == VERDICTS[:2]
    assert verdicts(xv.verify(MIXED, ROWS, every[:2], selection="1-3"))[1:] == VERDICTS[:2]


def test_all_that_names_a_counterfactuals_row_is_read():
    rows, found = ROWS.assign(ref=["A", "B", "C"]), frame(FOUND).assign(ref=["B", "B", "A"])
    for table in (found.set_index("ref"), found.assign(row=[2, 2, 1])):
        assert verdicts(xv.verify(MIXED, rows, table, id_column="ref")) == VERDICTS
    selected = xv.verify(MIXED, rows, found.assign(row=[2, 2, 1]).set_index("row"), selection="2")
    assert verdicts(selected) == VERDICTS[:2]
    with pytest.raises(xv.InputError, match="'ref' names row 1, and 'row' names row 3"):
        xv.verify(MIXED, rows, found.assign(row=[2, 2, 3]), id_column="ref")


def test_the_warning_of_rounding_is_about_the_rival():
    x = real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]}
    model = document([x], ["0", "1", "0"], ["low", "middle", "high"], rounding_error="1e-6")
    barely = judged(model, [-3], {"x": "1e-7"}, versus="high")
    assert barely.certified and "rounding error" in barely.warnings[0]
    assert not judged(model, [-3], {"x": 1}, versus="high").warnings


@pytest.mark.parametrize("minimal", ["local", "subset", "smallest"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("start", "is_close"), [("-1", True), ("-1.25", False)])
def test_minimality_by_a_hair_has_a_warning(minimal, classes, start, is_close):
    model = summed(classes, x=1, y=1)
    result = judged(model, [start, start], {"x": 1, "y": 1}, minimal=minimal)
    assert result.certified
    assert ["are minimal is within" in w for w in result.warnings] == [True] * is_close
    assert not judged(model, [start, start], {"x": 1, "y": 1}).warnings


def summed(classes, **uppers):
    features = [real(name, 1, -2, upper) for name, upper in uppers.items()]
    if classes == 2:
        return document(features, rounding_error="1e-6")
    features = [feature | {"weight": ["0", "1", "0"]} for feature in features]
    return document(features, ["0", "0", "-99"], ["a", "b", "c"], rounding_error="1e-6")


@pytest.mark.parametrize("classes", [2, 3])
def test_a_smallest_change_is_close_if_any_smaller_set_is(classes):
    model, row, changes = summed(classes, x=0.5, y=0.5, z=2), [-1, -1, 0], {"x": 0.5, "y": 0.5}
    smallest = judged(model, row, changes, minimal="smallest")
    assert smallest.certified and "are minimal is within" in smallest.warnings[0]
    assert not judged(model, row, changes, minimal="local").warnings


def test_what_a_selection_skips_is_counted(caplog):
    rows, found = ROWS.assign(ref=["A", "B", "C"]), frame(FOUND).assign(ref=["Z", "Z", "A"])
    assert verdicts(xv.verify(MIXED, rows, found, id_column="ref", selection="1-")) == VERDICTS[2:]
    assert "skipped 2 counterfactuals whose id is not among the selected rows: 'Z'" in caplog.text
    assert len(xv.verify(MIXED, ROWS, frame(FOUND).assign(row=[2, 9, 1]), selection="1-")) == 2
    assert "skipped 1 claim whose row is not among the selected rows: '9'" in caplog.text
    sent = pd.DataFrame({"ref": ["B", "Y"], "reason": "income"})
    assert len(xv.verify(MIXED, rows, sent, id_column="ref", selection="1-")) == 1
    assert "skipped 1 claim whose id is not among the selected rows: 'Y'" in caplog.text


def test_rows_with_reasons_beside_them_are_not_taken_for_counterfactuals(tmp_path):
    both = pd.DataFrame([DECLINED] * 2).assign(ref=["A", "B"], reason_1=["income", ""])
    both.to_csv(tmp_path / "both.csv", index=False)
    for table in (both, tmp_path / "both.csv"):
        with pytest.raises(xv.InputError, match=r"'reason_1'.*--reason-columns.*remove or rename"):
            xv.verify(MIXED, table, table, id_column="ref")
        (result,) = xv.verify(MIXED, table, table, id_column="ref", reason_columns="reason_1")
        assert result.certified and result.answers.are_top


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (pd.DataFrame({"income": [90000]}), {}),
        (pd.DataFrame({"row": [1], "income": [90000]}), {}),
        (frame(FOUND), {"label": "approved"}),
    ],
)
def test_a_table_that_fits_neither_reading_is_told_of_both(table, options):
    with pytest.raises(xv.InputError, match=r"--reason-columns.*counterfactuals, give whole rows"):
        xv.verify(MIXED, DECLINED, table, **options)


def test_dices_result_takes_no_options_about_reasons():
    with pytest.raises(xv.InputError, match="these are counterfactuals; leave out"):
        xv.verify(MIXED, DECLINED, SimpleNamespace(cf_examples_list=[]), label="approved")


@pytest.mark.parametrize(
    "text", [json.dumps({"test_data": [[1]] * 200}), '{"row": 1}', "row,reason\n1,income"]
)
def test_text_in_place_of_a_path_is_not_echoed(text):
    with pytest.raises(xv.InputError, match="save the text and give that file") as caught:
        xv.verify(MIXED, DECLINED, text)
    assert text[:8] not in str(caught.value)


def test_a_claim_from_python_is_not_said_to_come_from_itself():
    assert "\n  Claim 1\n" in str(judged(MIXED, DECLINED, {"income": 90000}))
