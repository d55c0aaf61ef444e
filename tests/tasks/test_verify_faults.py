"""Statements that ``verify`` must not pass over, each with the reason that it is stopped."""

import json

import pytest
from support import case, cli, crowded, records, refusal, switches

import xlcverify as xv
from xlcverify.fuzzing import own
from xlcverify.fuzzing.false_records import verification
from xlcverify.fuzzing.generators import generate
from xlcverify.fuzzing.traits import TRAITS
from xlcverify.oracles.solvers.layers import arrays

MIXED = case("mixed")
MODEL = xv.load_model(MIXED[0])
AXP = {"explanations": [["income", "debt"]]}
CXP = {"cxps": [["income"]]}
FFA = {"ffa": {"income": 1, "debt": 0.5, "arrears": 0.5}}
NEAR = {"ffa": {"income": 1, "debt": 0.52, "arrears": 0.48}}
PAXP = {"explanation": ["income"], "delta": 0.8}
ACTION = {"row": 2, "action": {"changes": {"income": "80100"}}}
RULE = {"conditions": {"income": "income <= 50000", "arrears": "arrears = Some"}}


def judged(claim, **options):
    (result,) = xv.verify(MODEL, MIXED[1], {"row": 1} | claim, **options)
    return result


def ruling(policy, status):
    return {"policies": [{"policy": policy, "status": status}]}


@pytest.mark.parametrize(
    ("true", "false", "obligation"),
    [
        ({"smallest": 2}, {"smallest": 1}, "count"),
        ({"largest": 2}, {"largest": 3}, "count"),
        ({"necessary": ["income"]}, {"necessary": ["income", "debt"]}, "necessary"),
        ({"necessary": ["income"]}, {"necessary": []}, "necessary"),
        ({"irrelevant": []}, {"irrelevant": ["debt"]}, "irrelevant"),
        ({"bounds": {"debt": [0, 1]}}, {"bounds": {"debt": [0, 2]}}, "bounds"),
        ({"bounds": {}}, {"bounds": {"arrears": [0, 1]}}, "bounds"),
        (ruling("forbid debt", "breached"), ruling("forbid debt", "kept"), "policies"),
        (ruling("max-size 2", "kept"), ruling("max-size 1", "kept"), "policies"),
        (ruling("max-size 1", "undecided"), ruling("max-size 2", "breached"), "policies"),
    ],
)
def test_a_statement_beside_a_true_explanation_is_checked(true, false, obligation):
    assert judged(AXP | true).certified
    assert [o.claim for o in judged(AXP | false).obligations if o.status != "confirmed"] == [
        obligation
    ]
    assert judged(AXP | false).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (PAXP | {"delta": 0.99, "delta_exact": "4/5"}, "'delta' is 0.99, but 'delta_exact' is 0.8"),
        ({"explanation": [], "precision": [0, 1], "minimal": "local"}, "only for a 'delta'"),
        (PAXP | {"proved_minimal": True}, "needs 'minimal'"),
        (PAXP | {"precision": [0.8333334, 0.8333333]}, "swap them"),
        (PAXP | {"kind": "axp"}, "'kind' is not the kind of any list"),
        (PAXP | {"distribution": "uniform", "distribution_sha256": "00"}, "is a table's"),
        (AXP | {"delta": 1}, "'delta' needs an 'explanation'"),
        (AXP | {"precision": 0.1}, "'precision' needs an 'explanation'"),
        (AXP | {"proved_minimal": True}, "'proved_minimal' needs"),
        (AXP | {"distribution": "marginals of x"}, "'distribution' is for the precision"),
        (AXP | {"exact": True}, "no attribution or count"),
        (AXP | {"margin": 0.1}, "'margin' needs an 'ffa'"),
        (AXP | {"undecided": ["debt"]}, "needs 'irrelevant'"),
        (AXP | {"cxps": []}, "an empty list of CXps"),
        (AXP | {"immutable": ["debt"]}, "belongs inside 'action'"),
        (AXP | {"sufficient": False}, "belongs to reasons"),
        (CXP | {"kind": "axp"}, "'kind' is not the kind of any list"),
        (CXP | {"changes": {"income": 0, "debt": 7}}, "'debt', which is in no listed CXp"),
        (FFA | {"complete": True}, "'complete' has no list"),
        (FFA | {"minimal": "smallest"}, "'minimal' has no list"),
        (FFA | {"exact": True, "margin": 0.1}, "is for an estimate"),
        (FFA | {"exact": False, "count": 2}, "'count' is an exact value"),
        (FFA | {"exact": True, "irrelevant": [], "undecided": ["debt"]}, "are 'undecided'"),
        ({"count": 2, "complete": True, "minimal": "smallest"}, "'minimal' has no list"),
        ({"row": 2, "inflated": [RULE | {"narrowed": {"debt": 1}}]}, "sets no bound"),
        ({"row": 2, "inflated": [RULE | {"narrowed": {"arrears": 1}}]}, "sets no bound"),
        (AXP | {"row": 2, "inflated": [RULE]}, "a rule on just its features"),
        (ACTION | {"explanations": []}, "disagree"),
        (ACTION | {"smallest": 3}, "a claim of its own"),
        (ACTION | {"minimal": "local"}, "expected one of 'subset', 'smallest'"),
        ({"row": 3, "action": {"changes": {"arrears": None}}}, "never makes a value missing"),
        (
            {"action": {"changes": {"income": 0, "debt": 1}, "steps": {"income": 1}}},
            "'steps' lacks 'debt'",
        ),
    ],
)
def test_a_statement_that_cannot_be_checked_is_refused_with_its_mend(claim, message):
    with pytest.raises(xv.InputError, match=r"^claim 1: ") as error:
        judged(claim)
    assert message in str(error.value)


def test_a_null_delta_exact_does_not_hide_the_delta():
    claim = PAXP | {"precision": [0, 1], "delta_exact": None}
    assert judged(claim).certified
    assert judged(claim | {"delta": 0.9}).verdict == "refuted"


def test_a_delta_may_be_the_float_of_the_exact_one():
    assert judged(PAXP | {"delta": 5 / 6, "delta_exact": "5/6"}).certified
    assert judged(PAXP | {"delta": 5 / 6}).verdict == "refuted"


def test_only_an_undecided_feature_may_be_left_out_of_the_irrelevant():
    model, row = switches([4, 1], -2)
    for roles, verdict in (
        ({"irrelevant": ["f1"]}, "certified"),
        ({"irrelevant": [], "undecided": ["f1"]}, "certified"),
        ({"irrelevant": [], "undecided": ["f0"]}, "refuted"),
    ):
        assert xv.verify(model, [row], {"row": 1} | roles)[0].verdict == verdict


@pytest.mark.parametrize(
    ("claim", "tolerance", "verdict"),
    [
        (NEAR | {"margin": 0.05}, "1e-6", "inconclusive"),
        (NEAR | {"exact": False}, "1e-6", "inconclusive"),
        (NEAR | {"margin": 0.05}, "0.05", "certified"),
        (NEAR | {"margin": 0.01}, "0.05", "refuted"),
        (NEAR | {"exact": True}, "1e-6", "refuted"),
    ],
)
def test_an_estimate_is_held_to_its_margin_and_to_the_tolerance(claim, tolerance, verdict):
    assert judged(claim, tolerance=tolerance).verdict == verdict


@pytest.mark.parametrize(
    ("count", "smallest", "largest", "verdict"),
    [
        (1, 1, 1, "certified"),
        (1, 2, 2, "certified"),
        (2, 1, 2, "certified"),
        (1, 1, 2, "refuted"),
        (2, 2, 2, "refuted"),
        (2, 2, 1, "refuted"),
        (3, 1, 2, "refuted"),
    ],
)
def test_a_summary_that_was_cut_short(count, smallest, largest, verdict):
    sizes = {"count": count, "smallest": smallest, "largest": largest}
    assert judged(sizes | {"kind": "cxp", "complete": False}).verdict == verdict


def test_a_short_summary_of_a_crowded_row_is_certified_and_its_roles_need_a_count(monkeypatch):
    model, row = crowded(30)
    summary = xv.explain(model, row, summary=True, limit=5)
    assert xv.verify(model, row, summary).certified
    roles = {"row": 1, "necessary": []}
    assert xv.verify(model, row, roles).certified
    monkeypatch.setattr(arrays, "_SECONDS_PER_SUBSET", 1)
    assert xv.verify(model, row, roles, timeout=1).exit_code == 3


def test_an_id_is_checked_against_its_column(tmp_path):
    claims = tmp_path / "claims.jsonl"
    claims.write_text(json.dumps({"row": 1, "id": 7} | AXP))
    for cell, code in (("7", 0), ("8", 2), ("", 2)):
        table = f"income,debt,arrears,ref\n90000,0.2,None,{cell}\n"
        (found,) = records("verify", MIXED[0], "-", claims, "--id", "ref", stdin=table, code=code)
        assert not code or f"has the id '{cell}', not '7'" in found["error"]


def test_an_error_record_is_an_error_for_its_claim_alone():
    claims = [{"row": 1, "error": "no luck"} | AXP, {"row": 1, "error": False} | AXP]
    failed, fine = xv.verify(MODEL, MIXED[1], claims)
    assert "has the error 'no luck'" in failed.error
    assert fine.certified


def test_foreign_keys_are_named_in_every_record_and_printed_once():
    claim = {"row": 1, "time": 3, "Complete": True, "FFA": {}, "complet": True} | AXP
    warning = (
        "skipped the unknown keys 'Complete' (did you mean 'complete'?), "
        "'FFA' (did you mean 'ffa'?), 'complet' (did you mean 'complete'?), 'time'"
    )
    assert judged(claim).warnings == (warning,)
    lines = f"{json.dumps(claim)}\n" * 3
    assert [r["warnings"] for r in records("verify", *MIXED, "-", stdin=lines)] == [[warning]] * 3
    assert cli("verify", *MIXED, "-", stdin=lines).stdout.count(warning) == 1
    assert cli("verify", *MIXED, "-", "--quiet", stdin=lines).stdout.count("Row 1") == 1


def test_a_misspelt_key_is_named_in_a_refusal_and_among_many():
    with pytest.raises(xv.InputError, match="did you mean 'explanations'"):
        judged({"explanatoins": [["debt"]]})
    (warning,) = judged(AXP | {f"k{n}": n for n in range(99)} | {"smalest": 1}).warnings
    assert "did you mean 'smallest'" in warning
    assert warning.endswith("and 80 more")


FINGERPRINT = xv.precision(MODEL, MIXED[1], [], distribution=MIXED[1])[0].distribution_sha256
OVER_TABLE = {"explanation": ["debt"], "precision_exact": "5/9"}
OVER_UNIFORM = {"explanation": ["income"], "precision_exact": "5/6"}
NAMED = {"distribution": "marginals of rows.csv"}
RENAMED = {"distribution": "marginals of old.csv"}
HASHED = {"distribution_sha256": FINGERPRINT}


@pytest.mark.parametrize(
    ("claim", "table", "verdict", "words"),
    [
        (OVER_UNIFORM, False, "certified", ""),
        (OVER_TABLE, False, "refuted", ""),
        (OVER_TABLE, True, "certified", ""),
        (OVER_UNIFORM, True, "refuted", ""),
        (OVER_UNIFORM | {"distribution": "uniform"}, True, "certified", "table was not used"),
        (OVER_TABLE | {"distribution": "uniform"}, True, "refuted", "table was not used"),
        (OVER_TABLE | NAMED, False, "error", "give that table with --distribution"),
        (OVER_UNIFORM | HASHED, False, "error", "give that table with --distribution"),
        (OVER_TABLE | NAMED, True, "certified", ""),
        (OVER_TABLE | HASHED, True, "certified", ""),
        (OVER_TABLE | RENAMED, True, "error", "not 'marginals of rows.csv'"),
        (OVER_TABLE | RENAMED | HASHED, True, "certified", "the SHA-256 is the same"),
        (OVER_TABLE | NAMED | {"distribution_sha256": "00"}, True, "error", "is not that of"),
        (OVER_TABLE | {"distribution": "normal"}, True, "error", "cannot check"),
    ],
)
def test_each_stated_distribution_with_and_without_a_table(claim, table, verdict, words):
    result = judged(claim, distribution=MIXED[1] if table else None)
    assert result.verdict == verdict
    assert words in str(result)


def test_the_numbers_in_an_xpxlc_line_must_be_the_rows():
    lines = "Expl: income=9e4 debt=0.20\nExpl: income=5 debt=0.2\nExpl: v0=90000 v1=0.3\n"
    right, *wrong = records("verify", *MIXED, "-", "--rows", 1, stdin=lines, code=2)
    assert right["verdict"] == "certified"
    assert "another value, '90000', for 'income'" in wrong[0]["error"]
    assert "another value, '0.2', for 'debt'" in wrong[1]["error"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Expl: income=high debt=0.2", "the value of 'income'"),
        ("Expl_(#1/3): income=90000 debt=0.2", "it says 1 feature, but has 2"),
        ("Expl_(#1/3: debt=0.2", "cannot read"),
        ("Expl debt=0.2", "cannot read"),
        ("expl: debt=0.2", "cannot read"),
        ("Explanation: debt=0.2", "cannot read"),
        ("12:00 Expl: debt=0.2", "cannot read"),
        ("arrears=None", "on one line"),
        ('{"row": 1, "axps": [["debt"]]}', "a file of records alone"),
    ],
)
def test_a_damaged_line_is_not_skipped(tmp_path, line, message):
    (tmp_path / "claims").write_text(f"Expl: income=90000 debt=0.2\n{line}\n")
    found = refusal("verify", *MIXED, tmp_path / "claims", "--rows", 1)
    assert "line 2" in found
    assert message in found


def test_a_line_about_a_model_of_another_width_is_an_error():
    line = "Expl_(#2/9): income=90000 debt=0.2"
    (found,) = records("verify", *MIXED, "-", "--rows", 1, stdin=line, code=2)
    assert "a model of 9 features, not 3" in found["error"]


def test_xpxlcs_other_output_is_named_as_skipped():
    lines = (
        "# Expl: debt=0.2\nExpl_(#2/3;W:1.50): income=90000 debt=0.2\n\n"
        "Number of explanations:   2\nSmallest explanation:     2\nv0=1: 2\n"
    )
    (found,) = records("verify", *MIXED, "-", "--rows", 1, stdin=lines)
    assert found["warnings"] == [
        "skipped xpxlc's weight 'W'",
        "skipped 3 lines without 'Expl:', first line 4",
    ]


def test_true_and_false_records_of_random_models(monkeypatch):
    monkeypatch.setitem(own.PROPERTIES, "verification", verification)
    held = 0
    for number in range(40):
        specimen = generate(3, number, frozenset(TRAITS))
        report = own.examine(specimen, ["verification"], str(number))
        assert report.fault is None, specimen.files()
        held += len(report.held)
    assert held > 30
