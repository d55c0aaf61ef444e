"""Running SMT-LIB scripts in Z3, under a deadline and a Ctrl-C that both work.

Z3 gets text, not API calls: a thousand queries then cost one foreign call, and what is solved
here is exactly what ``encodings/`` specifies and any other solver can read.

Left alone, Z3 takes over SIGINT and reports it as ``unknown``. So its handler is switched off
(a process-wide Z3 setting), the script runs in a helper thread, and the calling thread waits,
interrupts Z3 when it must, and then drops the context with whatever it had printed.
"""

import threading
from typing import Any

from xlcverify.model.budget import Budget, OutOfBudgetError

_POLL_SECONDS = 0.05
_local = threading.local()  # Z3 crashes when two threads use one context at once.


def _context() -> Any:
    if getattr(_local, "context", None) is None:
        import z3

        z3.set_param("ctrl_c", False)
        context = z3.Context()
        z3.Z3_eval_smtlib2_string(context.ref(), "(set-logic QF_LRA)")
        _local.context = context
    return _local.context


def _evaluate(context: Any, script: str) -> str:
    import z3

    return str(z3.Z3_eval_smtlib2_string(context.ref(), f"(push 1)\n{script}\n(pop 1)"))


def first_satisfiable(script: str, queries: int, budget: Budget) -> int | None:
    """The place of the script's first ``sat`` answer, or None if all its queries are ``unsat``."""
    budget.check()
    context, _local.context = _context(), None
    outcome: list[str | Exception] = []
    finished = threading.Event()

    def run() -> None:
        try:
            outcome.append(_evaluate(context, script))
        except Exception as error:  # noqa: BLE001 - raised again in the calling thread
            outcome.append(error)
        finally:
            finished.set()

    thread = threading.Thread(target=run, daemon=True)
    try:
        thread.start()
        while not finished.wait(_POLL_SECONDS):
            budget.check()
    finally:
        # An interrupt stops one command, and the script goes on to the next.
        while thread.is_alive() and not finished.is_set():
            context.interrupt()
            finished.wait(0.0005)

    if isinstance(outcome[0], Exception):
        raise outcome[0]
    answers = outcome[0].split()
    if len(answers) != queries or not {"sat", "unsat", "unknown"}.issuperset(answers):
        raise RuntimeError(f"Z3 answered {queries} queries with {outcome[0][:200]!r}")
    _local.context = context
    if "sat" in answers:
        return answers.index("sat")
    if "unknown" in answers:
        raise OutOfBudgetError("Z3 said unknown")
    return None
