"""A property that fails: its counterexample, and how much it fails by. Every figure is the oracle's."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from xlcverify.claims.case_splits import CaseSplits, Cut, Variable
from xlcverify.claims.property_text import condition_text
from xlcverify.engine.properties import examples, measures
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cases import swings_of
from xlcverify.engine.properties.examples import Found
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System, Systems
from xlcverify.oracles.properties.parties import UnconvincedError
from xlcverify.oracles.properties.question import Inequality, Question
from xlcverify.oracles.properties.replay import rule_out
from xlcverify.oracles.properties.rows import Example, term_difference
from xlcverify.results.base import ReadOnly
from xlcverify.results.proof import Affected, Break, Counterexample, Swing, TermDifference
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.text import plural
from xlcverify.tasks.prove.cells import Cells, counts_for_examples, rows_at
from xlcverify.tasks.prove.domain_text import condition_for
from xlcverify.tasks.prove.ledger import Ledger
from xlcverify.tasks.prove.survey import Survey

_MOST_TERMS = 10
_MOST_BREAKS = 1000


def cuts_of(space: Space) -> dict[str, Sequence[Cut]]:
    return {name: column.cuts for name, column in space.columns.items() if column.cuts}


class Refutation:
    def __init__(self, space: Space, question: Question, ledger: Ledger, budget: Budget) -> None:
        self._space, self._question = space, question
        self._ledger, self._budget = ledger, budget

    def _failing(self, rows: Sequence[Cells]) -> Example:
        example = Example(self._question, rows)
        example.require_failure()
        return example

    def _counterexample(self, rows: Sequence[Cells], data_row: int | None = None) -> Counterexample:
        example = self._failing(rows)
        predictions = tuple(outcome.prediction for outcome in example.outcomes)
        scores = tuple(tuple(outcome.scores) for outcome in example.outcomes)
        cells = tuple(map(ReadOnly, rows))
        return Counterexample(cells, predictions, scores, example.is_clear(), data_row)

    def _from_data(self, survey: Survey) -> Counterexample | None:
        """A document is written anew from its counts, so it is no longer the data's own row."""
        for row, (system, point) in survey.failures:
            if examples.is_clear(system, system.at(point)):
                assert row.point is not None
                with suppress(OutOfBudgetError):
                    point = examples.simplified((system, point), row.point, self._budget)
                has_text = any(side.stored.has_text for side in self._space.sides)
                with suppress(UnconvincedError):
                    rows = rows_at(self._space, point, row.cells)
                    return self._counterexample(rows, None if has_text else row.number)
        return None

    def _made_up(
        self, found: Found, systems: Sequence[System], ordinary: Box, survey: Survey
    ) -> Counterexample:
        space, budget = self._space, self._budget.share(0.3)
        points = [row.point for row in survey.covered if row.point is not None]
        usual: Cells = {}
        system, point = found
        with suppress(OutOfBudgetError):
            system, point = examples.improved(found, systems, ordinary, budget)
            point = examples.with_one_long_number((system, point), budget)
            zeros = {
                name: space.columns[name].holding(Fraction(0))
                for name in counts_for_examples(space)
            }
            wanted: Point = {Variable(name): cell for name, cell in zeros.items() if cell}
            if (nearest := examples.nearest_row(point, points)) is not None:
                wanted, usual = points[nearest], survey.covered[nearest].cells
            point = examples.simplified((system, point), wanted, budget)
        return self._counterexample(rows_at(space, point, usual))

    def counterexample(
        self, found: Found, systems: Sequence[System], ordinary: Box, survey: Survey
    ) -> Counterexample | None:
        with self._ledger.attempting("property"):
            example = self._from_data(survey) or self._made_up(found, systems, ordinary, survey)
            self._ledger.enter("property", "witness", "it fails at the counterexample", "refuted")
            return example
        return None

    def affected(self, survey: Survey) -> Affected | None:
        with self._ledger.attempting("affected"):
            confirmed = set()
            for row, (_, point) in survey.failures:
                self._budget.check()
                if id(point) not in confirmed:  # Equal rows share their counterexample.
                    self._failing(rows_at(self._space, point, row.cells))
                    confirmed.add(id(point))
            numbers = tuple(row.number for row, _ in survey.failures)
            detail = f"it fails at {plural(len(numbers), 'row')} of the data"
            self._ledger.enter("affected", "witness", detail)
            return Affected(numbers, len(survey.covered), survey.examined)
        return None

    def swing(self, systems: Systems, start: Point) -> Swing | None:
        with self._ledger.attempting("swing"):
            budget = self._budget.share(0.4)
            own = [systems.of(case) for case in swings_of(self._space)]
            point, most, steps = measures.largest_swing(own, start, budget)
            least = Example(self._question, rows_at(self._space, point)).swing()
            higher = [[Inequality(addends, True, most)] for addends in self._question.swings()]
            rule_out(self._question, higher, CaseSplits(cuts_of(self._space), steps), self._budget)
            self._ledger.enter(
                "swing", "splits", "some rows reach its least, and none passes its most"
            )
            return Swing(least, most)
        return None

    def _confirmed_break(self, found: measures.Break) -> Break:
        assert self._space.ordered is not None
        column = self._space.columns[self._space.ordered]
        before, after = (condition_for(column, cell, cell) for cell in found[:2])
        example = self._failing(rows_at(self._space, found.point))
        if not (example.meets(0, before) and example.meets(1, after)):
            raise UnconvincedError("a break's rows are not in its bins")
        return Break(condition_text(before), condition_text(after), example.swing())

    def breaks(self, systems: Sequence[System]) -> tuple[Break, ...]:
        """If the budget ends, those that were found by then."""
        found: list[Break] = []
        with self._ledger.attempting("breaks"):
            for own in measures.breaks_in(systems, self._budget.share(0.9)):
                if len(found) == _MOST_BREAKS:
                    raise OutOfBudgetError(f"only the first {_MOST_BREAKS:,} are listed")
                found.append(self._confirmed_break(own))
            self._ledger.enter("breaks", "witness", f"it breaks in {plural(len(found), 'place')}")
        return tuple(found)

    def terms(self, found: Found) -> tuple[TermDifference, ...]:
        case, confirmed = found[0].case, []
        with self._ledger.attempting("terms"):
            for name, _, *values in measures.differing_terms(self._space, case)[:_MOST_TERMS]:
                low, high = map(self._space.columns[name].write, values)
                at_low, at_high = (
                    term_difference(self._question, name, cell, case.winner, case.rival)
                    for cell in (low, high)
                )
                confirmed.append(TermDifference(name, (low, high), at_high - at_low))
            if confirmed:
                self._ledger.enter("terms", "witness", "the terms differ by these amounts")
        return tuple(confirmed)
