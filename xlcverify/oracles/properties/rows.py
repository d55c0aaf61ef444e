"""Confirming rows: that they are in the question's domain, and what the models make of them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.properties import Condition, Independent, Monotone, Rule
from xlcverify.oracles.checks.derived import stands_for, value_at
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.oracles.properties.parties import Party, UnconvincedError
from xlcverify.oracles.properties.question import Addend, Inequality, Question
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted

Cells = Mapping[str, Cell]


class Scored(NamedTuple):
    """One row, to one party. ``error`` bounds how far the float model is from each score."""

    party: Party
    values: Mapping[str, Value]
    scores: Sequence[Fraction]
    prediction: str
    error: Fraction

    def lead(self, addend: Addend) -> Fraction:
        model = self.party.model
        if len(self.scores) == 1:
            return addend.sign * self.scores[0]
        if model.has_curves:  # They are subtracted before they are rounded.
            return addend.sign * addend.lead.model.scores[0].at(
                [*map(self.values.get, model.names)]
            )
        return addend.sign * (self.scores[addend.lead.later] - self.scores[addend.lead.earlier])

    @property
    def band(self) -> Fraction:
        """The same for a lead."""
        return self.error if len(self.scores) == 1 else 2 * self.error


def _values_in(party: Party, cells: Cells) -> dict[str, Value]:
    counts: dict[str, Value] = {}
    if party.whole.text is not None:
        for name, column in party.whole.text.columns.items():
            found = column.splitting.terms(str(cells[name]))
            counts |= {column.name(term): Fraction(found[term]) for term in column.every_term()}
    return counts | {n: party.read(n, cells[n]) for n in party.places if n not in counts}


def _require_in_domain(party: Party, values: Mapping[str, Value]) -> None:
    for name, value in values.items():
        if not party.takes(name, value):
            raise UnconvincedError(f"a row's {quoted(name)} is outside the domain")
    for columns, combinations in party.links.items():
        if tuple(values[name] for name in columns) not in combinations:
            raise UnconvincedError("a row has a combination that a link does not list")
    if any(all(party.passes(test, values) for test in tests) for tests in party.exclusions):
        raise UnconvincedError("a row is one that the model excludes")


def _require_derived_cells(outcomes: Sequence[Scored], cells: Cells) -> None:
    """Two models may round a formula's columns differently, and then either's value will do."""
    matches: dict[str, bool] = {}
    for party, values, *_ in outcomes:
        for name, formula in party.whole.derived.items():
            known = {**cells, **values}
            matches[name] = matches.get(name) or stands_for(cells[name], value_at(formula, known))
    for name in (name for name, is_right in matches.items() if not is_right):
        raise UnconvincedError(f"a row's {quoted(name)} is not what its formula gives")


def scored(question: Question, cells: Cells) -> list[Scored]:
    """By each party. The row must be in the domain, and meet the conditions."""
    found = []
    for party in question.parties:
        values, model, text = _values_in(party, cells), party.model, party.whole.text
        _require_in_domain(party, values)
        for name, conditions in question.conditions.items():
            if question.users[name][0] is party and not all(
                any(party.passes(test, values) for test in tests) for tests in conditions
            ):
                raise UnconvincedError(f"a row does not meet a condition on {quoted(name)}")
        point = [values.get(name) for name in model.names]
        scores = [score.at(point) for score in model.scores]
        error = model.rounding_error if text is None else text.error_for(cells)
        prediction = model.classes[model.winner_at(point, scores)]
        found.append(Scored(party, values, scores, prediction, error))
    _require_derived_cells(found, cells)
    return found


class Example:
    """One row, or two that differ only in the moving columns. ``outcomes`` are by row, and then by party."""

    def __init__(self, question: Question, rows: Sequence[Cells]) -> None:
        self._question = question
        if len(rows) != (2 if question.moving else 1):
            raise UnconvincedError("the example has the wrong number of rows")
        self._by_row = [scored(question, cells) for cells in rows]
        self.outcomes = [outcome for row in self._by_row for outcome in row]
        if question.moving:
            before, after = (outcome.values for outcome in self.outcomes)
            if any(before[name] != after[name] for name in before if name not in question.moving):
                raise UnconvincedError("the two rows differ in another column")
            if question.rising is not None and not self._rises(question.rising, before, after):
                raise UnconvincedError("the column does not rise from one row to the other")

    def _rises(self, name: str, *rows: Mapping[str, Value]) -> bool:
        before, after = (row[name] for row in rows)
        if (order := self._question.order()) is not None:
            return before in order and after in order[order.index(before) + 1 :]
        if any(self._question.parties[0].is_code(name, own) for own in (before, after)):
            return False
        return isinstance(before, Fraction) and isinstance(after, Fraction) and before < after

    def _outcome_for(self, addend: Addend) -> Scored:
        return self._by_row[addend.point][self._question.parties.index(addend.lead.party)]

    def _total(self, addends: Sequence[Addend]) -> Fraction:
        return sum((self._outcome_for(addend).lead(addend) for addend in addends), Fraction(0))

    def swing(self) -> Fraction:
        sums = [self._total(addends) for addends in self._question.swings()]
        return max(map(abs, sums) if isinstance(self._question.claim, Independent) else sums)

    def require_failure(self) -> None:
        claim, predictions = self._question.claim, [own.prediction for own in self.outcomes]
        if isinstance(claim, Monotone):
            fails = self.swing() > parse_number(claim.tolerance or "0")
        else:
            fails = predictions[0] != (claim.label if isinstance(claim, Rule) else predictions[1])
        if not fails:
            raise UnconvincedError("the property holds at the example")

    def is_clear(self) -> bool:
        """Whether no rounding in the float models can undo the failure."""
        return any(all(map(self._is_surely_met, case)) for case in self._question.cases())

    def _is_surely_met(self, inequality: Inequality) -> bool:
        band = sum(self._outcome_for(addend).band for addend in inequality.addends)
        least = self._total(inequality.addends) - inequality.threshold - band
        return least > 0 or (least == 0 and not inequality.is_strict)

    def meets(self, row: int, condition: Condition) -> bool:
        (outcome,) = self._by_row[row]
        tests = self._question.tests_of(condition)
        return any(outcome.party.passes(test, outcome.values) for test in tests)


def term_difference(question: Question, name: str, cell: Cell, winner: str, rival: str) -> Fraction:
    """The first party's term for the winner's lead, less the second's."""
    total = Fraction(0)
    for way, party in zip((1, -1), question.parties, strict=True):
        if name in party.places:
            (lead, sign), value = party.lead(winner, rival), party.read(name, cell)
            if not party.takes(name, value):
                raise UnconvincedError(f"a value of {quoted(name)} is outside the domain")
            total += way * sign * lead.model.features[party.places[name]].term(value)
    return total
