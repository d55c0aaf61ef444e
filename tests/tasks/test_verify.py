"""Other tools' claims, policies, JUnit and the pytest assertions."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from support import CASES, case, cli, crowded, document, on_disk, records, refusal, switch

import xlcverify as xv
from xlcverify.testing import assert_certified, assert_verified

MIXED = case("mixed")
MODEL = xv.load_model(MIXED[0])
BOTH = [["income", "debt"], ["income", "arrears"]]


def judged(claim, **options):
    (result,) = xv.verify(MODEL, MIXED[1], {"row": 1} | claim, **options)
    return result


@pytest.mark.parametrize("name", [p.name for p in sorted(CASES.iterdir()) if p.is_dir()])
def test_the_right_answers_are_certified(name):
    found = records("verify", *case(name), CASES / name / "claims.jsonl")
    assert [(r["claim"], r["verdict"]) for r in found] == [
        (n + 1, "certified") for n in range(len(found))
    ]


@pytest.mark.parametrize(
    "command",
    [
        "explain",
        "explain --kind cxp --all",
        "explain --summary",
        "ffa",
        "paxp --minimal smallest --delta 0.8",
        "certify --delta 0.8",
    ],
)
def test_one_commands_output_is_the_others_input(command):
    name, *options = command.split()
    claims = cli(name, *MIXED, *options, "--json").stdout
    assert [r["verdict"] for r in records("verify", *MIXED, "-", "--jobs", 1, stdin=claims)] == [
        "certified"
    ] * 3


@pytest.mark.parametrize(
    ("claim", "obligation", "evidence"),
    [
        ({"explanations": [["income"]]}, "axp-sufficient", {"repaired": ["income", "arrears"]}),
        ({"explanations": [["income", "debt", "arrears"]]}, "axp-minimal", {"redundant": "debt"}),
        ({"explanations": BOTH[:1], "complete": True}, "complete", {"missing": BOTH[1]}),
        (
            {"explanations": BOTH, "prediction": "declined"},
            "prediction",
            {"prediction": "approved"},
        ),
        (
            {"explanations": BOTH, "conditions": {"debt": "debt <= 1"}},
            "rules",
            {"condition": "debt <= 1"},
        ),
        ({"kind": "cxp", "explanations": [], "complete": True}, "complete", {"kind": "cxp"}),
        (
            {"kind": "cxp", "explanations": [["income"]], "changes": {"income": "80000"}},
            "changes",
            {},
        ),
        ({"count": "3", "complete": True}, "count", {"count": 2}),
        ({"ffa": {"income": 1, "debt": 0.5, "arrears": 0.501}}, "ffa", {"ffa": "1/2"}),
        ({"ffa": {"income": 1, "debt": 0.5}}, "ffa", {"feature": "arrears"}),
        ({"explanation": ["income"], "delta": 0.84}, "precision", {"precision": "5/6"}),
        ({"explanation": ["income"], "precision": [0.84, 0.9]}, "precision", {"precision": "5/6"}),
        (
            {"explanation": BOTH[0], "delta": 0.8, "minimal": "local"},
            "paxp-minimal",
            {"repaired": ["income"]},
        ),
    ],
)
def test_a_refutation_carries_its_evidence(claim, obligation, evidence):
    result = judged(claim)
    (refuted,) = (o for o in result.obligations if o.status == "refuted")
    assert (result.verdict, refuted.claim) == ("refuted", obligation)
    assert refuted.counterexample.items() >= evidence.items()


def test_the_tolerance_is_the_users_and_an_unconfirmable_value_is_inconclusive():
    assert judged({"ffa": {"income": 1, "debt": 0.5, "arrears": 0.501}}, tolerance=0.001).certified
    model, row = crowded(70)
    assert xv.verify(model, row, xv.ffa(model, row, check=False)).exit_code == 3


def test_rows_without_a_claim_are_listed():
    claim = json.dumps({"row": 1, "explanations": BOTH})
    result = cli("verify", *MIXED, "-", stdin=claim)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "No claim for 2 rows: 2-3")
    assert cli("verify", *MIXED, "-", "--require-all", stdin=claim).exit_code == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "there are no claims"),
        (
            '{"row": 1, "explanations": [["dept"]]}',
            "line 1: 'explanations': unknown feature 'dept' (did you mean 'debt'?)",
        ),
        ('{"row": 1, "explanations": []}', "claims nothing"),
        ('{"row": 1, "explanatoins": [["debt"]]}', "claims nothing"),
        ('{"row": 9, "explanations": [["debt"]]}', "row 9 is not among the 3 rows"),
        ('{"row": 1, "explanations": ["debt"]}', "expected a list"),
        ('{"row": 1, "explanations": [["debt"]]}\n{"row": 2, "expl', "line 2"),
        ('// exported\n{"row": 1, "explanations": [["debt"]]}', "no comments"),
        ("Expl: arrears=None", "choose one row"),
    ],
)
def test_bad_claims(tmp_path, text, message):
    (tmp_path / "claims").write_text(text)
    assert message in refusal("verify", *MIXED, tmp_path / "claims")


def test_xpxlcs_lines(tmp_path):
    age = {"name": "Age", "kind": "categorical", "weights": {"Age <= 48": 0, "Age > 48": 2}}
    model = xv.load_model(document([age, switch("Capital Gain", 2), switch("c", 1)], "-2.5"))
    files = on_disk(tmp_path, model, [["Age > 48", "on", "on"]])
    lines = (
        "Expl: 'Capital Gain'=on Age=??>48\nExpl_(#2/3): v0=1 v2=1\n\nXPXLC stats:\nExpl: c=on\n"
    )
    assert [r["verdict"] for r in records("verify", *files, "-", stdin=lines, code=1)] == [
        "certified",
        "certified",
        "refuted",
    ]
    assert (
        "another value" in records("verify", *files, "-", stdin="Expl: c=off", code=2)[0]["error"]
    )


@pytest.mark.long
def test_the_published_qt_claims_and_every_one_feature_change(data):
    model, rows, path = (
        data / "defects" / f"qt.{name}" for name in ("model.json", "rows.csv", "claims.jsonl")
    )
    model = xv.load_model(model)
    assert xv.verify(model, rows, path).certified
    wrong = []
    for claim in map(json.loads, path.read_text().splitlines()):
        first, *rest = claim["explanations"] or [[]]
        spare = [name for name in model.feature_names if name not in first]
        for changed in [first[1:]] * bool(first) + [[*first, name] for name in spare[:1]]:
            wrong.append(claim | {"explanations": [changed, *rest]})
    assert len(wrong) > 1900
    assert set(xv.verify(model, rows, wrong).verdicts) == {"refuted"}


@pytest.mark.parametrize(
    ("policy", "code", "rows"),
    [
        ("--forbid debt", 1, [1, 2]),
        ("--max-size 1", 1, [1, 2, 3]),
        ("--max-size 2", 0, []),
        ("--forbid debt --rows 3", 0, []),
    ],
)
def test_policies(policy, code, rows):
    found = records("certify", *MIXED, *policy.split(), code=code)
    assert [r["row"] for r in found if r["policies"][0]["status"] == "breached"] == rows


def test_an_undecided_policy_exits_3(tmp_path):
    model, row = crowded(70)
    spare = min(set(model.feature_names) - set(xv.explain(model, row).explanations[0]))
    (record,) = records("certify", *on_disk(tmp_path, model, [row]), "--forbid", spare, code=3)
    assert record["policies"][0]["status"] == "undecided"
    assert "names no feature" in refusal("certify", *MIXED, "--forbid", "")
    assert "did you mean 'debt'" in refusal("certify", *MIXED, "--forbid", "dept")


def test_junit_pytest_and_the_terminal_say_the_same(tmp_path):
    message = "Policy breached (forbid debt): debt is in the AXp income >= 90000 and debt <= 0.2"
    table = "income,debt,arrears,id\n90000,0.2,None,<a>&\x01\n40000,0,Some,b\n1,0,?,c\n"
    result = cli(
        "certify",
        MIXED[0],
        "-",
        "--forbid",
        "debt",
        "--id",
        "id",
        "--junit",
        tmp_path / "j.xml",
        stdin=table,
    )
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (result.exit_code, suite.attrib) == (
        1,
        {"name": "xlcverify", "tests": "3", "failures": "1", "errors": "1"},
    )
    assert (suite[0].get("name"), suite[0][0].get("message")) == ("row 1, id <a>&\\u0001", message)
    with pytest.raises(AssertionError) as failure:
        assert_certified(MODEL, MIXED[1], forbid=["debt"])
    assert message in result.stdout
    assert message in str(failure.value)


def test_the_assertions_pass_only_what_is_certified():
    assert len(assert_certified(MODEL, MIXED[1], max_size=2)) == 3
    assert (
        assert_verified(
            MODEL, MIXED[1], CASES / "mixed" / "claims.jsonl", require_all=True
        ).unclaimed
        == ()
    )
    with pytest.raises(AssertionError, match="Not confirmed"):
        assert_certified(*crowded(70))
    with pytest.raises(AssertionError, match="Repaired"):
        assert_verified(MODEL, MIXED[1], [{"row": 1, "explanations": [["debt"]]}])
    with pytest.raises(AssertionError, match="No claim for 2 rows"):
        assert_verified(MODEL, MIXED[1], [{"row": 1, "explanations": BOTH}], require_all=True)


def test_a_row_without_a_claim_is_a_junit_error_if_all_are_required(tmp_path):
    claim, path = '{"row": 1, "explanations": [["income", "debt"]]}', tmp_path / "junit.xml"
    records("verify", *case("mixed"), "-", "--require-all", "--junit", path, stdin=claim, code=3)
    assert 'tests="3" failures="0" errors="2"' in path.read_text()


CHANGE = {"changes": {"income": "80100"}}


@pytest.mark.parametrize(
    ("record", "outcome"),
    [
        ({"action": CHANGE, "axps": [["debt"]]}, "a claim of its own"),
        ({"action": CHANGE, "complete": True}, "remove 'complete'"),
        ({"action": CHANGE | {"fall-only": ["income"]}}, "did you mean 'fall_only'"),
        ({"action": CHANGE | {"before": {"income": "80000"}}}, "refuted"),
        ({"axps": [["debt"]], "explanations": [["income", "debt"]]}, "the same list"),
        ({"cxps": [["debt", "arrears"]], "minimal": "smallest"}, "refuted"),
        (
            {"cxps": [["income"]], "witnesses": [{"changes": {"income": 1e5, "debt": 1}}]},
            "just its features",
        ),
        ({"axps": [["income", "debt"]], **CHANGE}, "without a CXp"),
        ({"axps": [["income", "debt"]], "conditions": {"arrears": "arrears = None"}}, "refuted"),
        ({"cxps": [["income"]], "conditions": {"debt": "debt >= 0.9"}}, "refuted"),
        (
            {
                "inflated": [
                    {
                        "conditions": {
                            "income": "income <= 50000 (not 7)",
                            "arrears": "arrears = Some",
                        }
                    }
                ]
            },
            "refuted",
        ),
    ],
)
def test_no_stated_claim_is_passed_over(record, outcome):
    model, rows = case("mixed")
    try:
        found = xv.verify(xv.load_model(model), rows, [{"row": 2} | record])[0].verdict
    except xv.InputError as error:
        found = str(error)
    assert outcome in found


def test_a_change_without_a_step_is_not_called_the_least_and_numpy_numbers_are_numbers():
    model, rows = case("mixed")
    claim = {"row": np.int64(2), "action": {"changes": {"income": "99000"}}}
    (found,) = xv.verify(xv.load_model(model), rows, [claim])
    assert found.certified and "action-least" not in {o.claim for o in found.obligations}


def test_an_empty_name_in_an_xpxlc_line():
    result = cli("verify", *case("mixed"), "-", "--rows", 1, stdin="Expl: ''=1")
    assert result.exit_code == 2 and "unknown feature ''" in result.stderr
