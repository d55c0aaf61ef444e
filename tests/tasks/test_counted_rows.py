"""Rows whose AXps are too many to list, through every command that speaks of them all."""

import json
from fractions import Fraction

import pytest
from support import cli, crowded, on_disk, records, switches

import xlcverify as xv
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.solvers.layers import arrays
from xlcverify.support.budget import OutOfBudgetError


@pytest.fixture(scope="module")
def counted():
    """f26 has a gap, and is in no AXp. f27 has none."""
    model, _ = crowded(26)
    weights = [2 * int(feature.weights["on"]) for feature in model.features]
    return switches([*weights, 1, 0], -2 * (sum(weights) // 4) - 1)


def confirmed(result):
    return {o.claim: o.oracle for o in result.obligations if o.status == "confirmed"}


def test_the_record_says_that_the_count_was_confirmed_and_the_list_is_not_stored(counted):
    result = xv.certify(*counted)
    assert result.certified
    assert result.count > 10**6
    assert (result.counted, result.complete, len(result.axps)) == (True, False, 1)
    assert result.to_dict()["counted"] is True
    expected = {"axp-threshold": "z3", "ffa": "layers", "sample-axp-sufficient": "z3"}
    assert confirmed(result).items() >= expected.items()
    assert "too many to list, and are not stored" in str(result)


def test_a_list_that_fits_is_confirmed_one_by_one():
    result = xv.certify(*crowded(12))
    assert (result.certified, result.complete, result.counted) == (True, True, False)
    assert "counted" not in result.to_dict()
    assert confirmed(result)["complete"] == "pysat"


def test_a_list_that_takes_too_long_gives_way_to_the_count(monkeypatch):
    def too_slow(*_):
        raise OutOfBudgetError("the budget ran out")

    monkeypatch.setattr(SetChecks, "complete", too_slow)
    result = xv.certify(*crowded(12))
    assert (result.certified, result.complete, result.counted) == (True, False, True)


def test_a_count_that_the_oracle_cannot_finish_is_inconclusive(counted, monkeypatch):
    monkeypatch.setattr(arrays, "_SECONDS_PER_SUBSET", 1)
    result = xv.ffa(*counted)
    assert (result.verdict, result.exact, result.counted) == ("inconclusive", True, False)


def test_an_estimate_and_an_unchecked_count_are_not_counted(counted):
    for options, verdict in (
        ({"method": "estimate"}, "inconclusive"),
        ({"check": False}, "unchecked"),
    ):
        result = xv.ffa(*counted, **options)
        assert (result.verdict, result.counted) == (verdict, False)


def test_a_wide_scorecard():
    points = [1 + place % 9 for place in range(120)]
    result = xv.ffa(*switches(points, -sum(points) // 2))
    assert result.certified
    assert result.count > 10**30


def test_reasons_ranked_by_ffa(counted):
    result, shares = xv.reasons(*counted, rank="ffa", precision=False), xv.ffa(*counted).ffa_exact
    assert (result.certified, result.counted) == (True, True)
    assert [reason.score_exact for reason in result.reasons] == sorted(shares.values())[::-1][:4]


@pytest.mark.parametrize("kind", ["axp", "cxp"])
def test_a_summary_and_its_record(counted, kind):
    model, cells = counted
    result = xv.explain(model, cells, kind=kind, summary=True)
    assert result.certified
    assert confirmed(result)[f"{kind}-count"] == "layers"
    record = result.to_dict()
    claims = [record, record | {"count": result.count + 1}]
    assert [r.verdict for r in xv.verify(model, [cells], claims)] == ["certified", "refuted"]


def test_verify_holds_another_tools_ffa_to_the_count(counted):
    model, cells = counted
    own = xv.ffa(model, cells)
    one_more = own.ffa_exact["f0"] + Fraction(1, own.count)
    claims = {
        "certified": [own.to_dict(), {"row": 1, "ffa": dict(own.ffa)}],
        "refuted": [
            {
                "row": 1,
                "ffa_exact": {k: str(v) for k, v in (own.ffa_exact | {"f0": one_more}).items()},
            },
            {"row": 1, "irrelevant": ["f27"]},
        ],
    }
    for verdict, stated in claims.items():
        assert [result.verdict for result in xv.verify(model, [cells], stated)] == [verdict] * 2


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--forbid", "f26,f27"], "kept"),
        (["--forbid", "f25"], "breached"),
        (["--max-size", "20"], "kept"),
        (["--max-size", "5"], "breached"),
    ],
)
def test_policies_are_decided(counted, tmp_path, options, status):
    model, cells = counted
    files = on_disk(tmp_path, model, [cells])
    (record,) = records("certify", *files, *options, code=int(status == "breached"))
    assert {ruling["status"] for ruling in record["policies"]} == {status}
    assert cli("verify", *files, "-", stdin=json.dumps(record)).exit_code == 0


def test_a_feature_outside_the_one_stored_axp_still_breaches(counted, tmp_path):
    model, cells = counted
    result = xv.certify(model, cells)
    name = next(n for n, share in result.ffa.items() if share and n not in result.axps[0])
    (record,) = records("certify", *on_disk(tmp_path, model, [cells]), "--forbid", name, code=1)
    holding = int(result.ffa_exact[name] * result.count)
    assert f"is in {holding:,} AXps by a confirmed count" in record["policies"][0]["detail"]
