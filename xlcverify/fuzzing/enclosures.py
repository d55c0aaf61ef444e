"""The property that the oracle's and the checker's enclosures hold a precision, on every grid.

A small case would always be counted, so the grids are asked directly.
"""

import json
import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.marginals import Count, Marginals
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.precision import Recount
from xlcverify.claims.distribution import UNIFORM, Distribution, marginals
from xlcverify.claims.statements import Probable
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.fuzzing.enclosure_cases import WideCase, wide_case
from xlcverify.fuzzing.trial import Trial, require
from xlcverify.model.rows import RawRow
from xlcverify.oracles.checks.precision import PrecisionChecks
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import Findings
from xlcverify.oracles.judges.additive import BinaryJudge
from xlcverify.oracles.judges.choice import judge_for
from xlcverify.oracles.judges.precision_grids import Grids
from xlcverify.oracles.judges.precision_methods import Methods
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget
from xlcverify.tasks.case import Case
from xlcverify.tasks.settings import Settings

_COARSER_BY = (9, 6, 3, 0)  # Halvings, from the first grid that would really be used.
_HAIR = Fraction(1, 10**30)


class _Question(NamedTuple):
    """A set of one row, and bounds on its precision that are at most a hair apart."""

    case: Case
    fixed: int
    true: Bounds
    what: str
    distribution: Distribution = UNIFORM
    table: Marginals | None = None

    def judge(self) -> BinaryJudge:
        judge = judge_for(self.case.subject, Budget())
        assert isinstance(judge, BinaryJudge)
        return judge


class _OnlyGrids(Methods):
    """It never counts, and soon gives up."""

    def can_count(self, fixed: int, seconds: float = math.inf) -> bool:
        return False

    def narrowing(
        self, fixed: int, cheap_seconds: float, grid_seconds: float = math.inf
    ) -> Iterator[Bounds]:
        return islice(super().narrowing(fixed, cheap_seconds), 2)


def _oracles_bounds(question: _Question) -> Iterator[Bounds]:
    space = Space(question.judge().witnesses, question.distribution, Budget())
    grids = Grids(space, space.everything, Budget())
    first = next(grids.ever_finer(question.fixed))
    for halvings in _COARSER_BY:
        yield grids.bounds(first._replace(shift=first.shift + halvings))


def _checkers_bounds(question: _Question, cells: Sequence[str | None]) -> Iterator[Bounds]:
    names = question.case.names
    model = read_model_file(model_text(question.case.row.model).encode()).model
    row = model.versus_row(dict(zip(names, cells, strict=True)), *model.classes)
    assert isinstance(row, BinaryRow)
    free = frozenset(names).difference(select(names, question.fixed))
    enclosure = Recount(row, free, question.table).enclosure
    first = next(enclosure.plans(free))
    for halvings in _COARSER_BY:
        yield Bounds(*enclosure.bounds(enclosure.plan(free, first.shift + halvings)))


def _require_enclosed(question: _Question) -> None:
    true = question.true
    for who, found in (
        ("the oracle", _oracles_bounds(question)),
        ("the checker", _checkers_bounds(question, question.case.row.cells())),
    ):
        for lower, upper, _ in found:
            require(
                lower <= true.upper and true.lower <= upper,
                f"{question.what} is {float(true.lower)}, "
                f"but {who} encloses it in [{float(lower)}, {float(upper)}]",
            )


def _status(question: _Question, claim: Probable) -> str:
    judge = question.judge()
    checks = PrecisionChecks(judge.witnesses, SetChecks(judge), claim)
    checks.methods = _OnlyGrids(checks.space, claim.fixed, Budget())
    findings = Findings()
    findings.settle("precision", "enclosure", checks.precision)
    return findings.obligations[0].status


def _require_fair_verdicts(question: _Question) -> None:
    """A delta that ties with the precision is never refuted, and one a hair above is never confirmed."""
    true = question.true
    for delta, wrong in ((true.lower, "refuted"), (true.upper + _HAIR, "confirmed")):
        claim = Probable(question.fixed, Fraction(0), Fraction(1), question.distribution, delta)
        complaint = f"{question.what} is {true.lower}, and that it reaches {delta} is {wrong}"
        require(_status(question, claim) != wrong, complaint)


def _wide_question(wide: WideCase) -> _Question:
    model = load_model(wide.document)
    case = Case(model, RawRow(1, wide.cells, "the row"), Settings(check=False))
    what = f"the precision of {{}} in {wide.document}, over {wide.table or 'uniform'},"
    question = _Question(case, 0, Bounds(wide.lower, wide.upper), what)
    if wide.table is None:
        return question
    rows = zip(*(column.elements() for column in wide.table), strict=True)
    distribution = marginals(model, (RawRow(1, list(row), "the table") for row in rows), "a table")
    counts = {
        name: [Count(cell, times) for cell, times in column.items()]
        for name, column in zip(model.feature_names, wide.table, strict=True)
    }
    return question._replace(distribution=distribution, table=Marginals(counts, ""))


def enclosure(trial: Trial) -> None:
    """For a set of the case itself, and for a wider model that the case seeds."""
    truth = trial.countable()
    questions = []
    for fixed in trial.some(range(truth.everything), 1):
        true = truth.precision(fixed)
        what = f"the precision of {trial.shown(fixed)}"
        questions.append(_Question(trial.case, fixed, Bounds(true, true), what))
    seed = json.dumps([trial.specimen.names, trial.specimen.weights()], default=str)
    questions.append(_wide_question(wide_case(random.Random(seed))))
    for question in questions:
        _require_enclosed(question)
        _require_fair_verdicts(question)
