import csv
import json
from dataclasses import replace
from fractions import Fraction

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
from support import case, cli, obligations_of, records, refusal, row_of, switches

import xlcverify as xv
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import Ranking

MIXED = case("mixed")


@given(
    models_and_rows(most=5, kinds=("categorical", "binned")),
    st.sampled_from(["gap", "ffa", "shortfall"]),
    st.integers(1, 3),
)
def test_reasons_against_brute_force(drawn, rank, top):
    model, row = drawn
    features = {f["name"]: f for f in model["features"]}
    table = [{n: (reference.cells(f) * 3)[k] for n, f in features.items()} for k in range(3)]
    given_table = table if rank == "shortfall" else None
    result = xv.reasons(xv.load_model(model), row, top=top, rank=rank, reference=given_table)
    assert result.certified, result
    axps, cxps = reference.explanations(model, row)
    sign, scores = 1 if result.prediction == "yes" else -1, {}
    for name, f in features.items():
        own = reference.term(f, row[name])
        gap = max(sign * (own - reference.term(f, cell)) for cell in reference.cells(f))
        mean = sum(reference.term(f, other[name]) for other in table) / 3
        ffa = Fraction(sum(name in axp for axp in axps), len(axps))
        scores[name] = {"gap": gap, "ffa": ffa, "shortfall": sign * (own - mean)}[result.rank]
    assert result.rank == rank or (rank == "shortfall" and result.warnings)
    best = sorted((s for s in scores.values() if s > 0), reverse=True)[:top] if cxps else []
    assert [r.score_exact for r in result.reasons] == best and bool(best) == bool(cxps)
    assert all(scores[r.feature] == r.score_exact for r in result.reasons)
    shown = {reason.feature for reason in result.reasons}
    assert len(result.addition) == min(len(axp - shown) for axp in axps)
    assert any(axp <= shown | set(result.addition) for axp in axps)
    assert result.sufficient == any(axp <= shown for axp in axps)
    assert result.precision[0] <= reference.precision(model, row, shown) <= result.precision[1]


@pytest.mark.parametrize(
    ("change", "refuted"),
    [
        ({}, []),
        ({"scores": {0: Fraction(5)}}, ["ranking"]),
        ({"scores": {1: Fraction(3)}, "addition": 0b001}, ["ranking"]),
        ({"scores": {1: Fraction(3), 0: Fraction(4)}, "top": 2, "addition": 0}, ["ranking"]),
        ({"top": 2}, ["ranking"]),
        ({"addition": 0}, ["reasons-sufficient"]),
        ({"addition": 0b100}, ["reasons-sufficient"]),
        ({"addition": 0b110}, ["addition-smallest"]),
        ({"conditions": {0: "f0 = off", 1: "f1 = on"}}, ["reason-rules"]),
    ],
)
def test_the_oracles_judge_a_ranking(change, refuted):
    model, row = switches([4, 3, 1], -5)
    conditions = {i: f"f{i} = on" for i in range(3)}
    claim = replace(Ranking("gap", 1, {0: Fraction(4)}, 0b010, conditions, UNIFORM, []), **change)
    found = obligations_of(row_of(model, row), "yes", claim)
    assert [o.claim for o in found if o.status != "confirmed"] == refuted


def test_wording_the_class_filter_and_the_spreadsheet(tmp_path):
    (rows := tmp_path / "rows.csv").write_text(
        "applicant,income,debt,arrears\nA,90000,0.2,None\n=B,20000,0.5,Some\nC,oops,0,Some\n"
    )
    (wording := tmp_path / "wording.csv").write_text(
        "Feature;Code;Text;Value;Class\nINCOME;007;=Low;;declined\nincome;X;High;;approved\n"
        "arrears;A;Any;;\narrears;A1;Some, lately;some;\n"
    )
    options = ("--wording", wording, "--class", "Declined", "--id", "applicant", "--top", 3)
    found = records("reasons", MIXED[0], rows, *options, "--export", tmp_path / "out.csv", code=2)
    assert [record["id"] for record in found] == ["=B", "C"]
    assert [(r["code"], r["text"]) for r in found[0]["reasons"]] == [
        ("007", "=Low"),
        ("A1", "Some, lately"),
        (None, None),
    ]
    first, second = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (first["applicant"], first["reason_1"], first["reason_3"]) == ("'=B", "'=Low", "debt")
    assert (first["sufficient"], first["change"]) == ("yes", "raise income from 20000 to 80100")
    assert second["verdict"] == "error" and "oops" in second["notes"]


def test_no_row_of_the_class_is_no_error_and_certifies_nothing(tmp_path):
    arguments = ("reasons", *MIXED, "--rows", 1, "--class", "declined")
    result = cli(*arguments)
    assert result.exit_code == 0 and "Left out 1 row" in result.output
    assert "a bundle needs one" in refusal(*arguments, "-o", tmp_path / "bundle")
    model, row = xv.load_model(MIXED[0]), [90000, 0.2, "None"]
    assert xv.reasons(model, row, label="declined") is None
    none = xv.reasons(model, [row], label="declined")
    assert (len(none), none.certified, none.exit_code) == (0, False, 0)


def test_wording_keeps_its_typography_and_loses_its_control_codes(tmp_path):
    text = "Revenu\u00a0: \u0645\u06cc\u200c\u0634"
    (path := tmp_path / "wording.csv").write_text(f"feature,text\nincome,{text}\x1b!\n", "utf-8")
    result = cli("reasons", *MIXED, "--wording", path, "--export", tmp_path / "out.csv")
    assert f"{text}\\u001b!" in result.output
    assert f"{text}\\u001b!" in (tmp_path / "out.csv").read_text("utf-8")


def test_wording_as_a_dict_and_jobs():
    model, words = xv.load_model(MIXED[0]), {"income": ("R1", "Low"), "debt": "High"}
    one, two = (xv.reasons(model, MIXED[1], wording=words, jobs=jobs) for jobs in (1, 2))
    assert one.to_dicts() == two.to_dicts() and json.dumps(one.to_dicts())
    assert [str(r) for r in one[1].reasons][::2] == [
        "R1 Low  (income <= 20000)",
        "High  (debt >= 0.5)",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "feature,code,text\nincme,1,Low\n",
            "line 2: unknown feature 'incme' (did you mean 'income'?)",
        ),
        ("feature,text\nincome,a\nincome,b\n", "line 3: 'income' has this wording twice"),
        ("feature,text,value\narrears,a,Sum\n", "unknown category"),
        ("feature,text,value\nincome,a,5\n", "not a special code"),
        ("feature,text,class\nincome,a,decline\n", "did you mean 'declined'"),
        ("feature,text,clas\nincome,a,declined\n", "did you mean 'clas'"),
        ("feature,words\nincome,a\n", "missing column 'text'"),
        ("feature,code,text\nincome,,\n", "no code and no text"),
        ("feature,code,text\n", "no wording"),
    ],
)
def test_bad_wording(tmp_path, text, words):
    (path := tmp_path / "wording.csv").write_text(text)
    assert words in refusal("reasons", *MIXED, "--wording", path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--top", "0"], "above 0"),
        (["--rank", "shortfall"], "needs a reference"),
        (["--rank", "ffa", "--reference", MIXED[1]], "no other takes one"),
        (["--class", "aproved"], "did you mean 'approved'"),
        (["-o", "out.csv"], "--export"),
        (["-o", "out", "--no-check"], "confirmed results"),
    ],
)
def test_bad_options(options, words):
    assert words in refusal("reasons", *MIXED, *options)


def test_every_decline_on_german_gets_reasons_and_a_change_that_the_pipeline_accepts(data):
    frame = pd.read_csv(data / "tables" / "german.csv.gz", keep_default_na=False)
    rows, text = frame.iloc[:, :-1], make_column_selector(dtype_exclude="number")
    steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(rows, frame["class"])
    limits = {"immutable": ["age", "personal_status"], "fall_only": ["credit_amount"]}
    found = xv.reasons(
        xv.from_sklearn(pipeline, rows), rows, label="bad", precision=False, **limits
    )
    assert found.certified and len(found) == sum(pipeline.predict(rows) == "bad") > 100
    assert all(len(result.reasons) == 4 for result in found)
    changed = pd.DataFrame([rows.iloc[r.row - 1].to_dict() | r.action.changes for r in found])
    assert set(pipeline.predict(changed.astype(rows.dtypes))) == {"good"}
