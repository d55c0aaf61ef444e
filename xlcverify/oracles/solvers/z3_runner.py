"""Running SMT-LIB scripts in Z3, under a deadline and a Ctrl-C that both work.

Z3 gets text, not API calls: a thousand queries then cost one foreign call, and what is solved
here is exactly what ``encodings/`` specifies and any other solver can read.

Left alone, Z3 takes over SIGINT and reports it as ``unknown``. So its handler is switched off
(a process-wide Z3 setting), the script runs in a helper thread, and the calling thread waits,
interrupts Z3 when it must, and then drops the context with whatever it had printed.

Starting that thread costs more than a small row's queries do. So a short formula without
variables, in which there is nothing to search for, is decided in the calling thread.
"""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from xlcverify.oracles.solvers.closed_queries import Formula, asked
from xlcverify.oracles.solvers.constants import Constants
from xlcverify.support.budget import Budget, OutOfBudgetError

_POLL_SECONDS = 0.05
_SETUP_LINES = 5000
_SHORT_CHARACTERS = 20_000  # Without variables, Z3 decides so many within milliseconds.
_DEFINED_CHARACTERS = 1 << 20  # A context with more constants is dropped, to keep memory flat.
_local = threading.local()  # Z3 crashes when two threads use one context at once.


def _new_context() -> Any:
    import z3

    z3.set_param("ctrl_c", False)
    context = z3.Context()
    z3.Z3_eval_smtlib2_string(context.ref(), "(set-logic QF_LRA)")
    return context


def _evaluate(context: Any, script: str) -> str:
    import z3

    return str(z3.Z3_eval_smtlib2_string(context.ref(), script))


def _interrupt(context: Any) -> None:
    """The binding checks the context for an error afterwards, and may find the interrupt's own."""
    import z3

    with suppress(z3.Z3Exception):
        context.interrupt()


def _output(context: Any, script: str, budget: Budget) -> str:
    """If this raises, the context must not be used again."""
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
            _interrupt(context)
            finished.wait(0.0005)

    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def _first_sat(output: str, queries: int) -> int | None:
    answers = output.split()
    if len(answers) != queries or not {"sat", "unsat", "unknown"}.issuperset(answers):
        raise RuntimeError(f"Z3 answered {queries} queries with {output[:200]!r}")
    if "sat" in answers:
        return answers.index("sat")
    if "unknown" in answers:
        raise OutOfBudgetError("Z3 said unknown")
    return None


def _borrowed_context() -> Any:
    """This thread's. It is put back only after a script that ends well."""
    context, _local.context = getattr(_local, "context", None) or _new_context(), None
    return context


def first_satisfiable(script: str, queries: int, budget: Budget) -> int | None:
    """The place of the script's first ``sat`` answer, or None if all its queries are ``unsat``."""
    budget.check()
    context = _borrowed_context()
    place = _first_sat(_output(context, f"(push 1)\n{script}\n(pop 1)", budget), queries)
    _local.context = context
    return place


def is_any_true(formulas: Iterable[Formula], budget: Budget) -> bool:
    """For formulas without variables, in one query."""
    budget.check()
    kept, _local.closed = getattr(_local, "closed", None), None
    context, constants = kept or (_new_context(), Constants())
    query = asked(formula(constants.__getitem__) for formula in formulas)
    script = f"{constants.new_definitions()}(push 1)\n{query}(pop 1)"
    is_short = len(script) <= _SHORT_CHARACTERS
    output = _evaluate(context, script) if is_short else _output(context, script, budget)
    place = _first_sat(output, 1)
    if constants.characters < _DEFINED_CHARACTERS:
        _local.closed = context, constants
    return place is not None


class Session:
    """A solver of its own, which keeps its assertions, and what it learns, from query to query.

    Each line of the ``setup`` holds whole commands.
    """

    def __init__(self, setup: str, budget: Budget) -> None:
        self._setup, self._budget = setup, budget
        self._context: Any = None

    def _prepared_context(self) -> Any:
        """Z3 reads on through a script that it is told to stop, so a long one is given in parts."""
        context = _new_context()
        commands = self._setup.splitlines(keepends=True)
        for start in range(0, len(commands), _SETUP_LINES):
            self._budget.check()
            _output(context, "".join(commands[start : start + _SETUP_LINES]), self._budget)
        return context

    def _run(self, script: str) -> str:
        self._budget.check()
        context, self._context = self._context, None
        if context is None:
            context = self._prepared_context()
        output = _output(context, script, self._budget)
        self._context = context
        return output

    def is_satisfiable(self, query: str) -> bool:
        return _first_sat(self._run(query), 1) is not None

    def values(self, names: Sequence[str]) -> str:
        """Of the last query's solution."""
        return self._run(f"(get-value ({' '.join(names)}))")
