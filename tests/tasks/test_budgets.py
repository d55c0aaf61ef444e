"""Timeouts and Ctrl-C, inside the solvers too. A failure here shows as a hang."""

import signal
import subprocess
import sys
import time
from itertools import combinations

import pytest
import z3
from support import ROOT, crowded, obligations_of, on_disk, records, row_of

import xlcverify as xv
from xlcverify.claims.statements import Explanations, Listing
from xlcverify.engine.threshold import enumeration
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.oracles.solvers import marco
from xlcverify.oracles.solvers.layers import arrays
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support.budget import Budget, OutOfBudgetError

HOLES = 14
PIGEONS = [[p * HOLES + h + 1 for h in range(HOLES)] for p in range(HOLES + 1)]
HARD = PIGEONS + [[-a[h], -b[h]] for h in range(HOLES) for a, b in combinations(PIGEONS, 2)]


def stuck_in_z3(budget):
    script = "".join(f"(declare-const p{v} Bool)" for pigeon in PIGEONS for v in pigeon)
    for clause in HARD:
        script += f"(assert (or {' '.join(f'p{v}' if v > 0 else f'(not p{-v})' for v in clause)}))"
    first_satisfiable(script + "(check-sat)" * 20, 20, budget)


def stuck_in_pysat(budget):
    marco._satisfiable(marco._solver(HARD, budget), budget)


@pytest.mark.parametrize("stuck", [stuck_in_z3, stuck_in_pysat])
def test_the_deadline_reaches_into_a_solver_and_the_next_row_is_fine(stuck):
    with pytest.raises(OutOfBudgetError):
        stuck(Budget(0.3))
    assert xv.certify(*crowded(6)).verdict == "certified"


def test_an_error_that_the_interrupt_itself_causes_is_only_a_timeout(monkeypatch):
    """Z3's binding reads the context's error code, which the cancelled script has just set."""
    interrupt = z3.Context.interrupt

    def racing(context):
        interrupt(context)
        raise z3.Z3Exception("canceled")

    monkeypatch.setattr(z3.Context, "interrupt", racing)
    with pytest.raises(OutOfBudgetError):
        stuck_in_z3(Budget(0.3))
    assert xv.certify(*crowded(6)).verdict == "certified"


def interrupted(*arguments):
    """Ctrl-C a process half a second after its first line."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=ROOT / "tests",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        first = process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode, first + out, err


@pytest.mark.parametrize("name", ["stuck_in_z3", "stuck_in_pysat"])
def test_ctrl_c_inside_a_solver_is_a_keyboard_interrupt(name):
    program = f"import z3, tasks.test_budgets as t\nprint(flush=True)\ntry: t.{name}(t.Budget())\n"
    assert interrupted("-c", program + "except KeyboardInterrupt: exit(77)")[0] == 77


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_exits_130_and_keeps_finished_rows(tmp_path, jobs):
    model, row = crowded(18)
    files = on_disk(tmp_path, model, [["off"] * 18, *[row] * 500])
    code, out, err = interrupted("-m", "xlcverify", "certify", *files, "--json", "--jobs", jobs)
    assert (code, err) == (130, "xlcverify: interrupted\n")
    assert out.startswith('{"row": 1,')


def test_a_row_too_large_says_what_was_confirmed(tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "_SECONDS_PER_SUBSET", 1)  # So it is too large to recount, too.
    model, row = crowded(26)
    (record,) = records("certify", *on_disk(tmp_path, model, [row]), "--timeout", 10, code=3)
    statuses = {o["claim"]: o["status"] for o in record["obligations"]}
    assert (record["verdict"], record["complete"], record["exact"]) == ("inconclusive", False, True)
    assert (statuses["sample-axp-sufficient"], statuses["ffa"]) == ("confirmed", "unknown")


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("summary", [True, False])
def test_an_unfinished_list_is_inconclusive_even_unchecked(check, summary):
    result = xv.explain(*crowded(90), all=True, summary=summary, check=check, timeout=0.3)
    assert (result.verdict, result.complete) == ("inconclusive", False)


def test_running_out_while_checking_reports_progress():
    row = row_of(*crowded(40))
    listing = Listing(enumeration.listing(reduce(row).axp, 50_000, Budget()).sets)
    found = obligations_of(row, "yes", Explanations({"axp": listing}), seconds=0.05)
    (outcome,) = (o for o in found if o.claim == "axp-sufficient")
    assert outcome.status == "unknown"
    assert "of 50,000 AXps had been confirmed" in outcome.detail
