"""Every oracle refutes a wrong claim, and doubt never ends as ``certified``."""

from dataclasses import replace
from fractions import Fraction

import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import models_and_rows
from support import (
    as_sets,
    crowded,
    document,
    obligations_of,
    oracles_row,
    real,
    row_of,
    switch,
    switches,
)

import xlcverify as xv
from xlcverify.claims.statements import Count, Explanations, Listing, Shares, Sizes
from xlcverify.claims.verdicts import Obligation, exit_code, verdict_of
from xlcverify.engine.threshold import enumeration
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.oracles.judges import witnesses
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.solvers import marco, z3_runner
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget

# Gaps 3, 2, 2, 1 against a need of 4. {f0} and {f1, f3} miss it by an exact tie.
ROW = row_of(*switches([3, 2, 2, 1], -3))
AXPS, CXPS = [0b0011, 0b0101, 0b1001, 0b0110], [0b0011, 0b0101, 0b1110]
SHARES = Shares(4, [Fraction(n, 4) for n in (3, 2, 2, 1)], [Fraction(n, 8) for n in (3, 2, 2, 1)])


def claims(axps=AXPS, cxps=CXPS, sizes=(), shares=None):
    listings = {
        k: Listing(sets, complete=True)
        for k, sets in (("axp", axps), ("cxp", cxps))
        if sets is not None
    }
    counts = [Count(kind, found) for kind, found in dict(sizes).items()]
    return "yes", Explanations(listings), *counts, *([shares] if shares else [])


def refutations(claimed, row=ROW):
    obligations = obligations_of(row, *claimed)
    refuted = {o.claim: o.counterexample for o in obligations if o.status == "refuted"}
    assert verdict_of(obligations, checked=True) == ("refuted" if refuted else "certified")
    return refuted


def test_true_claims_stand_with_or_without_their_duals():
    assert refutations(claims(shares=SHARES, sizes={"axp": Sizes(4, 2, 2)})) == {}
    assert refutations(claims(cxps=None, shares=SHARES)) == {}
    assert refutations(claims(axps=None)) == {}


def test_z3_refutes_a_set_that_is_short_by_a_tie():
    evidence = refutations(claims([*AXPS, 0b1010]))["axp-sufficient"]
    assert evidence["point"] == {"f0": "off", "f1": "on", "f2": "off", "f3": "on"}
    assert evidence["repaired"] == ["f0", "f1"]


def test_witnesses_refute_a_redundant_feature():
    evidence = refutations(claims([*AXPS[1:], 0b1011]))["axp-minimal"]
    assert (evidence["redundant"], evidence["repaired"]) == ("f3", ["f0", "f1"])


@pytest.mark.parametrize("duals", [CXPS, None])
def test_pysat_finds_the_missing_axp(duals):
    assert refutations(claims(AXPS[:3], duals))["complete"]["missing"] == ["f1", "f2"]


def test_pysat_finds_the_missing_cxp():
    assert refutations(claims(cxps=CXPS[:2]))["complete"]["missing"] == ["f1", "f2", "f3"]


@pytest.mark.parametrize(
    ("claimed", "obligation"),
    [
        (claims([*AXPS, AXPS[0]]), "axp-distinct"),
        (claims(cxps=[*CXPS, CXPS[0]]), "cxp-distinct"),
        (claims(cxps=[*CXPS, 0b1001]), "cxp-flips"),
        (claims(cxps=[*CXPS, 0b1011]), "cxp-minimal"),
        (claims(axps=None, cxps=[*CXPS, 0b1011]), "cxp-minimal"),
        (claims([], []), "complete"),
        (claims(sizes={"axp": Sizes(5, 2, 2)}), "axp-count"),
        (claims(sizes={"cxp": Sizes(3, 2, 2)}), "cxp-count"),
        (claims(shares=replace(SHARES, count=5)), "ffa"),
        (claims(shares=replace(SHARES, ffa=SHARES.ffa[::-1])), "ffa"),
        (claims(shares=replace(SHARES, wffa=SHARES.ffa)), "ffa"),
        (("yes", Explanations({"cxp": Listing([0b1110], smallest=True)})), "cxp-smallest"),
        (("no",), "prediction"),
    ],
)
def test_a_wrong_claim_is_refuted_by_its_own_obligation(claimed, obligation):
    assert list(refutations(claimed)) == [obligation]


@given(models_and_rows(most=5), st.data())
def test_any_set_is_judged_as_the_definitions_judge_it(drawn, data):
    model, cells = xv.load_model(drawn[0]), drawn[1]
    chosen = data.draw(st.sets(st.sampled_from(model.feature_names)))
    mask = mask_of(map(model.feature_names.index, chosen))
    label = reference.predict(*drawn)
    for kind, true in zip(("axp", "cxp"), reference.explanations(*drawn), strict=True):
        refuted = refutations((label, Explanations({kind: Listing([mask])})), row_of(model, cells))
        assert bool(refuted) == (chosen not in true)
        repairs = [e["repaired"] for e in refuted.values() if e.get("repaired") is not None]
        assert as_sets(repairs[:1]) <= true
        for candidate in true:
            listing = Listing([mask_of(map(model.feature_names.index, candidate))], smallest=True)
            refuted = refutations((label, Explanations({kind: listing})), row_of(model, cells))
            assert bool(refuted) == (len(candidate) > min(map(len, true)))


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("x >= 6 (not 999)", "confirmed"),
        ("x = 6", "confirmed"),
        ("x >= 6", "refuted"),
        ("x >= 5 (not 999)", "refuted"),
        ("x <= 6", "refuted"),
        ("x > 6 (not 999)", "refuted"),
        ("x is missing", "refuted"),
        ("x >= 5.5 (not 999)", "unknown"),
    ],
)
def test_the_rule_is_confirmed_as_printed(text, status):
    model = xv.load_model(document([real("x", 1, 0, 10, special={"999": "0"}, missing="0")], "-5"))
    found = obligations_of(
        row_of(model, [6]), "yes", Explanations({"axp": Listing([1])}, {0: text})
    )
    assert {o.claim: o.status for o in found}["rules"] == status


def test_splitting_into_cases_notices_any_missing_set():
    row = row_of(*crowded(17))
    axps, cxps = (list(enumeration.minimal_sets(reduce(row).problem(k))) for k in ("axp", "cxp"))
    order = witnesses.Witnesses(oracles_row(*crowded(17))).heaviest_first
    assert len(axps) + len(cxps) > 3 * marco._CUBE_CLAUSES
    assert marco.covers(order, axps, cxps, Budget())
    for place in (0, len(axps) // 2, len(axps) - 1):
        fewer = axps[:place] + axps[place + 1 :]
        missing = refutations(claims(fewer, cxps), row)["complete"]["missing"]
        assert mask_of(map(row.model.feature_names.index, missing)) == axps[place]


def test_z3_catches_a_wrong_worst_case(monkeypatch):
    monkeypatch.setattr(Categorical, "candidates", lambda feature: ["on"])
    row = row_of(xv.load_model(document([switch("a", 2)], "-1")), ["on"])
    with pytest.raises(RuntimeError, match="disagree on the range"):
        obligations_of(row, "yes", Explanations({"axp": Listing([0])}))


def test_unknown_is_inconclusive_and_nonsense_is_a_fault(monkeypatch):
    def answering(word):
        monkeypatch.setattr(
            z3_runner, "_evaluate", lambda _, script: f"{word}\n" * script.count("check-sat")
        )
        return xv.certify(*switches([3, 2, 2, 1], -3))

    assert answering("unknown").verdict == "inconclusive"
    for nonsense in ("", "(error x) unsat"):
        with pytest.raises(RuntimeError, match="Z3 answered"):
            answering(nonsense)


def test_verdicts_and_exit_codes():
    def verdict(*statuses, checked=True):
        return verdict_of(
            [Obligation("prediction", s, None, "") for s in statuses], checked=checked
        )

    assert (
        verdict()
        == verdict("confirmed", "unknown")
        == verdict("unknown", checked=False)
        == "inconclusive"
    )
    assert (verdict("unknown", "refuted"), verdict(checked=False)) == ("refuted", "unchecked")
    ladder = ["certified", "unchecked", "inconclusive", "error", "refuted"]
    assert [exit_code(ladder[:end]) for end in range(6)] == [2, 0, 0, 3, 2, 1]
