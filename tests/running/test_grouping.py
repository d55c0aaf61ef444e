"""Rows share one call of Z3, and none is certified on the strength of the others."""

from itertools import product

import pytest
from support import cli, switches

import xlcverify as xv
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.oracles.solvers import holding, z3_runner
from xlcverify.running import grouping

MODEL, _ = switches([5, 3, 3, 2], -6)
ROWS = [list(cells) for cells in product(["on", "off"], repeat=4)]


@pytest.fixture(autouse=True)
def groups_of_six(monkeypatch):
    monkeypatch.setattr(grouping, "_SECONDS", 3600)
    monkeypatch.setattr(grouping, "_MOST_ROWS", 6)


def records(results):
    return [result.to_dict() | {"row": None} for result in results]


@pytest.mark.parametrize("ask", [xv.explain, xv.certify])
def test_a_group_takes_one_call_and_gives_the_same_records(monkeypatch, ask):
    alone = [ask(MODEL, row) for row in ROWS]
    calls = []
    monkeypatch.setattr(
        holding, "is_any_true", lambda *given: calls.append(1) or z3_runner.is_any_true(*given)
    )
    assert records(ask(MODEL, ROWS)) == records(alone)
    assert len(calls) == 3


@pytest.mark.parametrize("place", [0, 5, 6, 15])
@pytest.mark.parametrize(("lie", "claim"), [(0b0001, "axp-sufficient"), (0b1110, "axp-smallest")])
def test_one_false_claim_in_a_group_is_refuted_alone(monkeypatch, place, lie, claim):
    smallest = Threshold.smallest
    monkeypatch.setattr(
        Threshold,
        "smallest",
        lambda own: lie if own.gaps == [5, 3, 3, 2] and own.need == 7 else smallest(own),
    )
    rows = [["on", "on", "on", "off"]] * 16
    rows[place] = ["on"] * 4
    results = xv.explain(MODEL, rows)
    assert [own.verdict for own in results] == [
        "refuted" if i == place else "certified" for i in range(16)
    ]
    assert claim in {o.claim for o in results[place].obligations if o.status == "refuted"}


def test_no_row_is_certified_if_z3_does_not_know(monkeypatch):
    assert xv.explain(MODEL, ROWS).certified
    monkeypatch.setattr(z3_runner, "_evaluate", lambda *_: "unknown")
    assert {own.verdict for own in xv.explain(MODEL, ROWS)} == {"inconclusive"}


def test_the_rows_before_a_break_in_the_table_come_first(tmp_path):
    xv.save_model(MODEL, tmp_path / "model.json")
    lines = [",".join(cells) for cells in [MODEL.feature_names, *ROWS[:8], ['"on']]]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    run = cli("explain", tmp_path / "model.json", tmp_path / "rows.csv", "--json")
    assert (run.exit_code, run.stdout.count('"certified"')) == (2, 8)
    assert "never closed" in run.stderr


def test_a_call_made_while_rows_are_read_is_not_a_draft(monkeypatch):
    assert xv.explain(MODEL, ROWS).certified
    monkeypatch.setattr(z3_runner, "_evaluate", lambda *_: "unknown")
    verdicts = []

    def rows():
        for row in ROWS[:3]:
            verdicts.append(xv.explain(MODEL, row).verdict)
            yield row
        raise RuntimeError("the user's own")

    with pytest.raises(RuntimeError, match="the user's own"):
        xv.explain(MODEL, rows())
    assert verdicts == ["inconclusive"] * 3
