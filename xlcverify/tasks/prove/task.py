"""One property, from its search to its result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from xlcverify.claims.case_splits import CaseSplits, Steps
from xlcverify.claims.properties import Independent, Property, Rule, changed_columns
from xlcverify.claims.subjects import WholeSubject
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cases import cases_of
from xlcverify.engine.properties.examples import Found, ordinary_box
from xlcverify.engine.properties.search import search, some_point
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System, Systems
from xlcverify.model.text.words import terms_holding
from xlcverify.model.unused_columns import named_after
from xlcverify.oracles.properties.question import Question
from xlcverify.oracles.properties.replay import rule_out
from xlcverify.oracles.properties.rows import scored
from xlcverify.results.proof import Evidence, Proof
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, plural, quoted, some
from xlcverify.tasks.prove.cells import counts_for_examples, rows_at
from xlcverify.tasks.prove.data import Data
from xlcverify.tasks.prove.domain_text import categories_left_out, domain_lines
from xlcverify.tasks.prove.ledger import Ledger
from xlcverify.tasks.prove.refutation import Refutation, cuts_of
from xlcverify.tasks.prove.survey import Survey, survey_of

_SHORT_SEARCH = 64
_WITHIN_ROUNDING = (
    "this failure is within the float model's rounding error, so the estimator itself may not "
    "show it; no clearer one was found"
)


def _require_a_point(space: Space, budget: Budget) -> Point:
    """Of nothing, anything would hold."""
    for name, column in space.columns.items():
        if not column.cells:
            raise InputError(
                f"no value of {quoted(name)} is left, so there is nothing to prove; "
                "correct the conditions, or widen the bounds"
            )
    for name in space.changed if isinstance(space.claim, Independent) else ():
        first, *others = space.columns[name].cells
        is_narrowed = any(condition.column == name for condition in space.claim.where)
        if is_narrowed and not others and not first.is_wide:
            raise InputError(f"the conditions leave {quoted(name)} one value; let it change")
    ordinary = ordinary_box(space, counts_for_examples(space))
    point = some_point(space, ordinary, budget) or some_point(space, space.whole, budget)
    if point is None:
        rising = "" if space.ordered is None else f" in which {quoted(space.ordered)} can rise"
        raise InputError(
            f"the domain has no row{rising}, so there is nothing to prove; correct the conditions"
        )
    return point


def _decided(systems: Sequence[System], budget: Budget) -> Found | list[Steps]:
    """Every case gets a short search first, so that a hard one hides no easy counterexample."""
    steps: dict[System, Steps] = {}
    for limit in (_SHORT_SEARCH, float("inf")):
        for system in systems:
            if system not in steps:
                outcome = search(system, system.space.whole, budget, limit)
                if outcome.point is not None:
                    return system, outcome.point
                if outcome.steps is not None:
                    steps[system] = outcome.steps
    return [steps[system] for system in systems]


def _rounding_warnings(space: Space, systems: Sequence[System], budget: Budget) -> Iterator[str]:
    """Of a rule that holds. A model's other properties are about differences, which have no such margin."""
    if not isinstance(space.claim, Rule):
        return
    for system in systems:
        outcome = None
        with suppress(OutOfBudgetError):
            lenient = system.demanding(-band for band in system.bands)
            outcome = search(lenient, space.whole, budget) if any(system.bands) else None
            if outcome is None or outcome.steps is not None:
                continue
        yield "some of these rows may be within the float model's rounding error of another class"
        return


def _uncovered_warnings(space: Space) -> Iterator[str]:
    """Of a property that holds. Unlike the domain's lines, a warning is shown with ``--quiet``."""
    if categories := categories_left_out(space):
        yield f"nothing is claimed of rows with {some(categories)}, which only one model takes"


def _dependence_warnings(space: Space) -> Iterator[str]:
    claim, model = space.claim, space.sides[0].model
    for name in changed_columns(claim):
        if name not in space.columns:
            alike = [feature.name for feature in named_after(model, name)]
            hint = f"; if {some(alike)} was made from it, name that too" if alike else ""
            yield f"the model never uses {literal(name)}{hint}"
        holding = terms_holding(space.sides[0].stored, name)
        if fixed := [own for own in holding if own not in space.changed]:
            yield (
                f"{literal(name)} is also part of {some(fixed)}, which stay as they are here, "
                "though a change to a real document could alter them"
            )
    changed = set(changed_columns(claim))
    for link in model.dependence.links:
        moving = [name for name in link.columns if name in changed]
        if moving and (fixed := [name for name in link.columns if name not in changed]):
            yield (
                f"the link of {some(moving)} to {some(fixed)} is set aside, so nothing is claimed "
                "of a change that alters those too"
            )
    for suspicion in model.dependence.suspected:
        if not changed.isdisjoint(suspicion.columns):
            yield f"the import found that {suspicion.finding}; here one of these changes on its own"


class Prove:
    """Making it checks that the property is about something, before any is searched."""

    def __init__(
        self, subject: WholeSubject, claim: Property, name: str | None, timeout: float
    ) -> None:
        self.subject, self.claim, self._name, self._timeout = subject, claim, name, timeout
        self._start: tuple[Space, Point] | None = None
        budget = Budget(timeout)
        with suppress(OutOfBudgetError):
            space = Space(subject.models, claim, budget)
            self._start = space, _require_a_point(space, budget)
        self._spent = timeout - budget.remaining() if timeout < float("inf") else 0

    def _blank(self, domain: Sequence[str] = ()) -> Proof:
        return Proof(
            obligations=(),
            warnings=(),
            checked=True,
            name=self._name,
            domain=tuple(domain),
            _claim=self.claim,
            _subject=self.subject,
        )

    def __call__(self, data: Data | None) -> Proof:
        ledger, proof = Ledger(), self._blank()
        with ledger.attempting("property"):
            budget = Budget(self._timeout)
            if self._start is None:
                raise OutOfBudgetError(f"the {self._timeout:g} s budget ran out")
            budget = budget.share(1 - self._spent / self._timeout)
            space, point = self._start
            proof = self._blank(list(domain_lines(space)))
            question = Question(self.subject, self.claim)
            proof = _Attempt(space, question, ledger, budget, data).settled(proof, point)
        return replace(proof, obligations=tuple(ledger.obligations))


class _Attempt:
    def __init__(
        self, space: Space, question: Question, ledger: Ledger, budget: Budget, data: Data | None
    ) -> None:
        self._space, self._question, self._data = space, question, data
        self._ledger, self._budget = ledger, budget
        self._maker = Systems(space, budget)
        self._systems = [self._maker.of(case) for case in cases_of(space)]
        self._ordinary: Box = ordinary_box(space, counts_for_examples(space))

    def _survey(self, systems: Sequence[System], share: float) -> Survey:
        if self._data is None:
            return Survey()
        budget = self._budget.share(share)
        return survey_of(self._space, self._data, systems, self._ordinary, budget)

    def _upheld(self, proof: Proof, point: Point, steps: Sequence[Steps]) -> Proof:
        row, splits = rows_at(self._space, point)[0], CaseSplits(cuts_of(self._space), steps)
        with self._ledger.attempting("property"):
            scored(self._question, row)
            self._ledger.enter("domain", "witness", "some row is in the domain")
            boxes = rule_out(self._question, self._question.cases(), splits, self._budget)
            detail = f"no row breaks it, as {plural(boxes, 'box')} show"
            self._ledger.enter("property", "splits", detail)
            proof = replace(proof, _evidence=Evidence(row, splits))
        rounding = _rounding_warnings(self._space, self._systems, self._budget.share(0.5))
        warnings = (*rounding, *_uncovered_warnings(self._space), *self._survey([], 1).warnings())
        return replace(proof, warnings=warnings)

    def _refuted(self, proof: Proof, found: Found, survey: Survey) -> Proof:
        refutation = Refutation(self._space, self._question, self._ledger, self._budget)
        example = refutation.counterexample(found, self._systems, self._ordinary, survey)
        if example is None:
            return proof
        hint = "" if self._space.ordered is None else ". --tolerance allows so small a move"
        return replace(
            proof,
            counterexample=example,
            affected=None if self._data is None else refutation.affected(survey),
            terms=refutation.terms(found) if len(self._space.sides) > 1 else (),
            swing=refutation.swing(self._maker, found[1]),
            breaks=() if self._space.ordered is None else refutation.breaks(self._systems),
            warnings=(*([] if example.clear else [_WITHIN_ROUNDING + hint]), *survey.warnings()),
        )

    def settled(self, proof: Proof, point: Point) -> Proof:
        try:
            outcome = _decided(self._systems, self._budget.share(0.6))
        except OutOfBudgetError:
            survey = self._survey(self._systems, 0.6)
            if not survey.failures:
                raise
            proof = self._refuted(proof, survey.failures[0].found, survey)
        else:
            if isinstance(outcome, list):
                proof = self._upheld(proof, point, outcome)
            else:
                proof = self._refuted(proof, outcome, self._survey(self._systems, 0.5))
        return replace(proof, warnings=(*_dependence_warnings(self._space), *proof.warnings))
