"""Case splits on trees: true ones are accepted, and none proves a set that is not sufficient."""

import json
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from xlcverify.checker.findings import Finding
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.rivals import RowWithRivals
from xlcverify.checker.tree_splits import take_in_splits
from xlcverify.claims.tree_splits import CLOSED, Cases, Escape, Guidance
from xlcverify.engine.trees.forest import Forest
from xlcverify.formats.models.writer import model_text
from xlcverify.fuzzing import reference
from xlcverify.fuzzing.trial import InapplicableError, Trial, require, require_equal
from xlcverify.oracles.judges.choice import judge_for
from xlcverify.oracles.judges.guided_forest import GuidedForest
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget, OutOfBudgetError

_HAIR = Fraction(1, 10**6000)
_Steps = Mapping[str, Sequence[int]]


class _Liar:
    """It offers the same steps for any box."""

    def __init__(self, cases: _Steps) -> None:
        self._cases = cases

    def settle(
        self, rival: str, within: Mapping[int, object], margin: Fraction | int, budget: Budget
    ) -> Cases | Escape:
        return Cases(self._cases[rival])


def _oracle_accepts(trial: Trial, fixed: int, cases: _Steps) -> bool:
    """By the replay alone, without Z3's second opinion."""
    judge = judge_for(trial.case.subject, Budget(), guidance=Guidance(_Liar(cases)))
    assert isinstance(judge, GuidedForest)
    within = {index: [judge.row.values[index]] for index in members(fixed)}
    try:
        return all(judge.escape_from(within, rival) is None for rival in cases)
    except OutOfBudgetError:
        return False


def _checker_accepts(trial: Trial, fixed: int, cases: _Steps) -> bool:
    model = read_model_file(model_text(trial.model).encode()).model
    cells = dict(zip(model.features, trial.case.as_read.cells(), strict=True))
    entries = json.loads(json.dumps([{"fixed": trial.names(fixed), "cases": cases}]))
    try:
        take_in_splits(RowWithRivals(model, cells, model.classes), entries)
    except Finding:
        return False
    return True


def _with_a_case_dropped(cases: _Steps) -> Iterator[_Steps]:
    for rival, steps in cases.items():
        yield {**cases, rival: steps[:-1]}
        yield {**cases, rival: [*steps, CLOSED]}


def _require_verdict(trial: Trial, fixed: int, cases: _Steps, *, accepted: bool) -> None:
    for who, accepts in (("the oracle", _oracle_accepts), ("the checker", _checker_accepts)):
        what = f"{who} accepting {dict(cases)} for {trial.shown(fixed)}"
        require_equal(what, accepts(trial, fixed, cases), accepted)


def _steps_to_a_tie(trial: Trial, forest: Forest, fixed: int) -> _Steps | None:
    """Those that prove the lead to be no less than 0, which is one unit short where a tie is lost."""
    within = {index: [trial.case.row.values[index]] for index in members(fixed)}
    found = {rival: forest.settle(rival, within, -_HAIR, Budget()) for rival in forest.rivals}
    cases = {rival: own.steps for rival, own in found.items() if isinstance(own, Cases)}
    return cases if len(cases) == len(found) else None


def tree_splits(trial: Trial) -> None:
    """The steps of an AXp prove it. Cut short, or for a set that is not sufficient, they do not."""
    forest = None if trial.model.has_view else trial.case.forest
    if forest is None:
        raise InapplicableError
    for axp in trial.some(trial.true_sets("axp")[:8], 1):
        cases = forest.cases_for(axp, Budget())
        require(cases is not None, f"the engine has no case splits for {trial.shown(axp)}")
        assert cases is not None
        _require_verdict(trial, axp, cases, accepted=True)
        for short in trial.some(_with_a_case_dropped(cases), 1):
            _require_verdict(trial, axp, short, accepted=False)
        for index in trial.some(members(axp), 2):
            _require_verdict(trial, axp ^ 1 << index, cases, accepted=False)
    for fixed in islice(reference.subsets(trial.truth.active), 64):
        if not trial.truth.suffices(fixed) and (tied := _steps_to_a_tie(trial, forest, fixed)):
            _require_verdict(trial, fixed, tied, accepted=False)
