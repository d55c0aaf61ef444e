"""What ``verify`` answers about reasons, and which answers refute them."""

import csv
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import block_models
import documents
import linked_models
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from strategies import models_and_rows
from support import case, cli, crowded, document, records, refusal, switch, switches

import xlcverify as xv
from xlcverify.tasks.verify import reasons as task

MIXED = case("mixed")
CODES = {"income": ("01", "Low income"), "debt": ("04", "High debt"), "arrears": ("07", "Arrears")}


def verified(model, row, *sent, ranks=None, **options):
    table = pd.DataFrame({"row": 1, "reason": sent} | ({"rank": ranks} if ranks else {}))
    (result,) = xv.verify(model, [row], table, **options)
    return result


def refuted(result):
    return {o.claim for o in result.obligations if o.status == "refuted"}


def shared(*codes):
    return {f"f{index}": (code, f"Text {index}") for index, code in enumerate(codes)}


@given(
    models_and_rows(most=4, kinds=("categorical", "binned")),
    st.sampled_from(["gap", "ffa", "shortfall"]),
    st.data(),
)
def test_the_answers_against_brute_force(drawn, rank, data):
    model, row = drawn
    features = {f["name"]: f for f in model["features"]}
    sent = data.draw(st.lists(st.sampled_from(sorted(features)), min_size=1, unique=True))
    table = [{n: (reference.cells(f) * 3)[k] for n, f in features.items()} for k in range(3)]
    options = {"reference": table} if rank == "shortfall" else {"rank": rank}
    result = verified(xv.load_model(model), row, *sent, **options)

    axps, cxps = reference.explanations(model, row)
    sign, gaps, scores = 1 if result.prediction == "yes" else -1, {}, {}
    for name, f in features.items():
        own = reference.term(f, row[name])
        gaps[name] = max(sign * (own - reference.term(f, cell)) for cell in reference.cells(f))
        scores[name] = sign * (own - sum(reference.term(f, other[name]) for other in table) / 3)
    if rank == "ffa":
        scores = {name: Fraction(sum(name in axp for axp in axps), len(axps)) for name in features}
    elif rank == "gap" or (cxps and max(scores.values()) <= 0):
        scores = gaps
    real = [name for name in features if scores[name] > 0 and cxps]
    rankings = [
        order
        for order in permutations(real)
        if [scores[name] for name in order] == sorted(map(scores.get, real), reverse=True)
    ]

    answers = result.answers
    assert [reason.score_exact for reason in answers.reasons] == [scores[name] for name in sent]
    assert answers.are_top == any(set(order[: len(sent)]) == set(sent) for order in rankings)
    assert answers.in_favour == tuple(n for n in sent if scores[n] < 0 or not gaps[n])
    assert answers.sufficient == any(set(axp) <= set(sent) for axp in axps)
    assert (answers.precision_exact == 1) == answers.sufficient
    assert result.verdict == ("certified" if answers.are_top else "refuted")


@pytest.mark.parametrize(
    ("sent", "options", "faults"),
    [
        (["f0", "f1"], {}, set()),
        (["f0", "f2"], {}, set()),
        (["f2", "f0"], {}, set()),
        (["f2", "f0"], {"ranks": [2, 1]}, set()),
        (["f2", "f0"], {"ranks": [1, 1]}, set()),
        (["f2", "f0"], {"ranks": [1, 2]}, {"sent-order"}),
        (["f0", "f2", "f1"], {"ranks": [1, 2, 3]}, set()),
        (["f0", "f3"], {}, {"sent-top"}),
        (["f0", "f0"], {}, {"sent-top"}),
        (["f0"], {"top": 2}, {"sent-top"}),
        (["f0", "f1", "f2", "f3"], {"top": 5}, set()),
        (["f0", "f1", "f2", "f3", "f4"], {}, {"sent-top", "sent-adverse"}),
        (["f0"], {"label": "yes"}, set()),
        (["f0"], {"label": "no"}, {"prediction"}),
    ],
)
def test_what_refutes(sent, options, faults):
    model, row = switches([9, 5, 5, "4.999999999999999999", -3], -15)
    result = verified(model, row, *sent, **options)
    assert refuted(result) == faults
    assert result.certified == (not faults)
    assert (result.answers is None) == ("prediction" in faults)


def test_insufficient_reasons_in_another_order_are_certified_and_said_to_be_so():
    result = verified(*switches([9, 5, 4, 3], -15), "f1", "f0")
    assert result.certified
    assert (result.answers.sufficient, result.answers.in_order) == (False, False)
    assert result.answers.precision_exact == Fraction(3, 4)
    assert "The top ones: yes, but in another order" in str(result)


@pytest.mark.parametrize(
    ("sent", "if_best", "if_summed"),
    [
        (["A"], True, False),
        (["B"], False, True),
        (["A", "B"], True, True),
        (["A", "B", "B"], True, False),
        (["A", "B", "C"], True, True),
        (["A", "A"], False, False),
    ],
)
def test_a_code_that_covers_several_features(sent, if_best, if_summed):
    model, row = switches([9, 6, 5, 2], -12)
    for how, are_top in (("best", if_best), ("sum", if_summed)):
        result = verified(model, row, *sent, wording=shared(*"ABBC"), shared_codes=how)
        assert result.answers.are_top == result.certified == are_top
        assert result.answers.sufficient == ({"A", "B"} <= set(sent))


def test_a_shared_code_is_in_favour_only_if_it_counts_for_nothing_against():
    model, row = switches([9, 6, -5, -2], -2)
    result = verified(model, row, "A", "B", "C", wording=shared(*"ABBC"))
    assert result.answers.in_favour == ("C",)


def test_a_feature_without_a_code_still_competes():
    result = verified(*switches([5, 9], -7), "A", wording=shared("A"))
    (fault,) = (o for o in result.obligations if o.status == "refuted")
    assert fault.counterexample == {"reason": "f1", "score": "9/1", "repaired": ["f1"]}


def test_a_code_for_another_value_or_class_is_refuted(tmp_path):
    wording = tmp_path / "wording.csv"
    lines = ["feature,code,value,class", "f0,ANY,,", "f0,ON,on,", "f0,OFF,off,", "f0,NO,on,no"]
    wording.write_text("\n".join(lines))
    model, row = switches([9, 5], -7)
    assert verified(model, row, "ON", wording=wording).certified
    for code in ("ANY", "OFF", "NO"):
        result = verified(model, row, code, wording=wording)
        assert refuted(result) == {"sent-wording"}
        assert "it has ON" in str(result)


def test_a_reason_that_is_better_than_the_mean_is_in_favour():
    levels = {"name": "g", "kind": "categorical", "weights": {"a": "0", "b": "1", "c": "9"}}
    model = xv.load_model(document([switch("f", 4), levels], "-3"))
    table = [["off", "c"], ["on", "c"]]
    assert verified(model, ["on", "b"], "f", "g").certified
    assert verified(model, ["on", "b"], "f", "g", reference=table).answers.in_favour == ("g",)
    by_gap = verified(model, ["on", "b"], "f", "g", reference=table[1:])
    assert by_gap.certified and by_gap.answers.rank == "gap"
    assert "no feature falls short of its mean" in str(by_gap)


def test_an_ffa_that_cannot_be_confirmed_gives_no_answers():
    result = verified(*crowded(90), "f0", rank="ffa", timeout=0.3)
    assert (result.verdict, result.answers) == ("inconclusive", None)


@pytest.mark.parametrize(
    "lie",
    [{"sufficient": True}, {"in_order": False}, {"precision": (0.9, 1.0)}, {"reasons": ()}],
    ids=str,
)
def test_answers_that_the_oracles_did_not_give_are_not_certified(monkeypatch, lie):
    honest = task.Answers
    monkeypatch.setattr(task, "Answers", lambda **fields: replace(honest(**fields), **lie))
    assert refuted(verified(*switches([9, 5, 4, 3], -15), "f0")) == {"record"}


OTHER_MODELS = {
    "links": (linked_models.loan_document(), [linked_models.ROW], {"low": ("=1", "-Band")}),
    "blocks": (block_models.FAMILY, [["F", "wife"], ["M", "single"]], shared()),
    "text": (documents.text_document(documents.WORDS), [["free prize now"]], {"free": ("1", "F")}),
    "shared": (document([switch("f0", 9), switch("f1", 8)], "-12"), [["on"] * 2], shared(*"AA")),
    "constant": (document([switch("f0", 9)], "5"), [["on"]], shared()),
}


@pytest.mark.parametrize("kind", OTHER_MODELS)
@pytest.mark.parametrize(("top", "suffix"), [(1, "csv"), (3, "xlsx")])
def test_our_own_records_and_exports_verify(tmp_path, kind, top, suffix):
    stored, rows, wording = OTHER_MODELS[kind]
    model, export = xv.load_model(stored), tmp_path / f"letters.{suffix}"
    written = xv.reasons(model, rows, top=top, wording=wording, export=export)
    for claims in (written, export):
        results = xv.verify(model, rows, claims, wording=wording)
        assert results.certified, results
        for own, result in zip(written, results, strict=True):
            assert result.answers.sufficient == own.sufficient
            assert result.answers.precision == own.precision


def test_the_columns_of_a_link_make_one_reason():
    model, row = xv.load_model(linked_models.loan_document()), linked_models.ROW
    result = verified(model, row, "role", "low", "high")
    assert result.certified
    assert [reason.reason for reason in result.answers.reasons] == ["(sex, role)", "(low, high)"]
    assert "is derived" in verified(model, row, "burden").error
    wording = {"low": ("L", "Low"), "high": ("H", "High")}
    assert "link has other wording" in verified(model, row, "H", wording=wording).error


def test_terms_of_a_document_are_reasons():
    model = documents.text_model(documents.WORDS)
    assert verified(model, ["free prize now"], "free", "prize").certified
    assert "sent-top" in refuted(verified(model, ["free prize now"], "now"))
    assert not verified(model, ["prize now"], "prize", "free").certified


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ({"prediction": "approved"}, "prediction"),
        ({"code_1": "07"}, "sent-wording"),
        ({"reason_1": "Arrears"}, "sent-wording"),
        ({"condition_1": "income <= 10"}, "rules"),
        ({"code_1": "", "reason_1": "", "condition_1": ""}, "sent-top"),
        ({"sufficient": "yes"}, "sufficient"),
        ({"precision_lower": "0.9", "precision_upper": "1"}, "precision"),
    ],
    ids=str,
)
def test_a_false_cell_of_an_export_is_refuted(tmp_path, edit, fault):
    model, export = xv.load_model(MIXED[0]), tmp_path / "letters.csv"
    xv.reasons(model, MIXED[1], top=1, wording=CODES, selection="2", export=export)
    table = pd.read_csv(export).assign(**edit)
    (result,) = xv.verify(model, MIXED[1], table, wording=CODES)
    assert fault in refuted(result)


def test_a_record_needs_the_tables_that_it_was_made_with():
    model = xv.load_model(MIXED[0])
    worded = xv.reasons(model, MIXED[1], wording=CODES, selection="2")
    assert "--wording" in xv.verify(model, MIXED[1], worded)[0].error
    measured = xv.reasons(model, MIXED[1], reference=MIXED[1], selection="2")
    assert "--reference" in xv.verify(model, MIXED[1], measured)[0].error


def test_the_command_with_workers_an_export_and_a_declined_row_that_was_sent_nothing(tmp_path):
    sent, export = tmp_path / "sent.csv", tmp_path / "answers.csv"
    sent.write_text("row,reason_1,reason_2\n1,,\n2,income,\n3,,\n")
    options = ["--class", "declined", "--export", export, "--require-all", "--jobs", 2]
    done = cli("verify", *MIXED, sent, *options)
    assert done.exit_code == 3
    assert "No claim for 1 row: 3" in done.stdout
    (line,) = csv.DictReader(export.read_text("utf-8-sig").splitlines())
    assert [line[key] for key in ("row", "are_top", "sufficient")] == ["2", "yes", "no"]
    (record,) = records("verify", *MIXED, "-", "--no-precision", stdin=sent.read_text())
    assert "precision" not in record["answers"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"reasons": []}, "claims nothing without 'top'"),
        ({"reasons": [{"feature": "debt"}] * 2}, "'debt'"),
        ({"reasons": [{"feature": "debt", "weight": 1}]}, "reason 1: unknown key 'weight'"),
        ({"addition": ["income"]}, "'addition' has the reason 'income'"),
        ({"rank": "ffa", "reference": "rows.csv"}, "'reference' is for a shortfall"),
        ({"explanation": ["debt"], "precision": 1}, "stands beside 'reasons'"),
    ],
)
def test_a_record_that_contradicts_itself_is_refused(keys, message):
    record = {"row": 2, "reasons": [{"feature": "income"}]} | keys
    with pytest.raises(xv.InputError, match=message):
        xv.verify(xv.load_model(MIXED[0]), MIXED[1], record)


def test_options_that_would_do_nothing_are_refused(tmp_path):
    claims = tmp_path / "claims.jsonl"
    claims.write_text('{"row": 1, "axps": [["income", "debt"]]}')
    assert "no claim has reasons" in refusal("verify", *MIXED, claims, "--top", 4)
    assert "needs a reference" in refusal("verify", *MIXED, claims, "--rank", "shortfall")


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:some columns seem to depend")
def test_a_lenders_codes_on_german_are_certified_unless_one_was_swapped(data):
    """The lender ranks by points lost, which it measures on the pipeline itself."""
    frame = pd.read_csv(data / "tables" / "german.csv.gz", keep_default_na=False)
    rows, text = frame.iloc[:, :-1], make_column_selector(dtype_exclude="number")
    steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(rows, frame["class"])
    declined = rows[pipeline.predict(rows) == "bad"]
    wording = {name: (f"{place:03}", name) for place, name in enumerate(rows, 1)}
    lost = pd.DataFrame(index=declined.index)
    for name, (code, _) in wording.items():
        values = sorted(set(rows[name]))
        tried = values if isinstance(values[0], str) else [values[0], values[-1]]
        moved = [pipeline.decision_function(declined.assign(**{name: value})) for value in tried]
        lost[code] = pd.DataFrame(moved).max().to_numpy() - pipeline.decision_function(declined)
    ranked = [lost.loc[index].sort_values(ascending=False).index for index in lost.index]
    swapped = [place % 10 == 0 for place in range(len(ranked))]
    letters = [[*codes[:3], codes[3 + wrong]] for codes, wrong in zip(ranked, swapped, strict=True)]
    sent = pd.DataFrame({"row": declined.index + 1, "codes": letters})

    options = {"wording": wording, "label": "bad", "top": 4, "precision": False}
    results = xv.verify(xv.from_sklearn(pipeline, rows), rows, sent, **options)
    assert len(results) > 100 and not results.unclaimed
    assert [r.verdict for r in results] == ["refuted" if s else "certified" for s in swapped]


def test_the_class_and_the_number_due_hold_for_records_and_exports_too(tmp_path):
    model, export = xv.load_model(MIXED[0]), tmp_path / "reasons.csv"
    for claims in (xv.reasons(model, MIXED[1], top=1, export=export), export):
        assert xv.verify(model, MIXED[1], claims, top=1).certified
        assert all(refuted(r) == {"sent-top"} for r in xv.verify(model, MIXED[1], claims, top=2))
        approved, *declined = xv.verify(model, MIXED[1], claims, label="declined")
        assert "are for 'approved', not 'declined'" in approved.error
        assert [result.verdict for result in declined] == ["certified", "certified"]
