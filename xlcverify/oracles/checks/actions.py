"""The checks on a suggested change, as printed. Each returns what it confirmed, or raises."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import product

from xlcverify.claims.condition_text import equality
from xlcverify.claims.statements import Action
from xlcverify.oracles.checks.documents import check_edits
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.entailment import Lemma, Prover
from xlcverify.oracles.judges.witnesses import Extreme, Witnesses, worst_allowed
from xlcverify.oracles.meaning.changes import NO_CHANGE, Multiples, allowed_changes, origin_of
from xlcverify.oracles.meaning.classifier import POSITIVE
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.stored import limits_of
from xlcverify.oracles.meaning.values import Cell, Rule, Value
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.polling import polled
from xlcverify.support.text import plural

_NO_MARGIN = Fraction(0)


class ChangeChecks:
    """What is the same for every kind of model.

    A score *clears* a margin if it gives the other class, and is further than that from 0.
    """

    def __init__(self, row: Row, budget: Budget, claim: Action) -> None:
        self._row, self._features, self._claim = row, row.model.features, claim
        self._budget = budget
        self._margin = self._row.model.rounding_error

    def _allowed(self, index: int) -> Rule:
        value = self._row.values[index]
        return allowed_changes(self._features[index], value, self._claim.constraints)

    def _clears(self, score: Fraction, margin: Fraction) -> bool:
        if self._row.model.side_of(score) == self._row.winner:
            return False
        return not margin or abs(score) > margin

    def _point(self, changes: Mapping[int, Cell]) -> Cells:
        named = {self._features[index].name: cell for index, cell in changes.items()}
        return self._row.cells() | named

    def _readings(self, index: int, cell: Cell) -> Iterator[Value]:
        """The cell as a record spells it, and failing that, as another tool may have."""
        with suppress(InputError):
            yield self._features[index].read(cell)
        with suppress(InputError):
            yield self._row.model.read_respelt(index, cell)

    def _new_value(self, index: int, cell: str) -> Value:
        feature, allowed = self._features[index], self._allowed(index)
        for value in self._readings(index, cell):
            if feature.holds(value) and allowed.allows(value):
                return value
        raise RefutedError(f"{equality(feature.name, cell)} is not an allowed change")

    @cached_property
    def _changed_values(self) -> list[Value]:
        """The row with the printed changes read into it."""
        values = list(self._row.values)
        for index, cell in self._claim.before.items():
            if values[index] not in self._readings(index, cell):
                name = self._features[index].name
                raise RefutedError(f"the row does not have {equality(name, cell)}")
        for index, cell in polled(self._claim.changes.items(), self._budget):
            values[index] = self._new_value(index, cell)
        return values

    @cached_property
    def _changed_score(self) -> Fraction:
        return self._row.model.scores[0].at(self._changed_values)

    def _nearer_numbers(self, index: int, feature: Numeric) -> Iterator[Fraction]:
        """Of the allowed multiples that are nearer the row's value, those where the term can be extreme.

        The term is monotone on each interval, so they are beside an end of one, or of the stretch
        that is nearer, or beside the row's value, where a constraint cuts that stretch short.
        """
        origin, new = origin_of(feature, self._row.values[index]), self._changed_values[index]
        if origin is None or not isinstance(new, Fraction):
            return
        distance, allowed = abs(new - origin), self._allowed(index)
        multiples = Multiples(feature, self._claim.steps[index])
        ends = [end for interval in feature.intervals for end in interval.ends()]
        for mark in polled([origin - distance, origin, origin + distance, *ends], self._budget):
            if abs(mark - origin) > distance:
                continue
            for direction, strictly in product((UP, DOWN), (True, False)):
                number = multiples.first_from(mark, direction, strictly=strictly)
                is_nearer = abs(number - origin) < distance
                if is_nearer and allowed.allows(number) and feature.place_of(number) is not None:
                    yield number

    @property
    def claims_least(self) -> bool:
        """It does if every number that changes has a step."""
        numbers = (i for i in self._claim.changes if isinstance(self._features[i], Numeric))
        return all(index in self._claim.steps for index in numbers)

    def lead_at(self, values: Sequence[Value]) -> Fraction:
        """The score, signed so that more favours the prediction."""
        score = self._row.model.scores[0].at(values)
        return score if self._row.winner == POSITIVE else -score

    def clears_at(self, values: Sequence[Value]) -> bool:
        return self._clears(self._row.model.scores[0].at(values), self._margin)

    def flips(self) -> str:
        raise NotImplementedError

    def flips_within(self, limits: Mapping[str, Interval]) -> str:
        """An outer bin has no end, but beyond its limits the estimator may differ, or fail."""
        confirmed = self.flips()
        for index, cell in self._claim.changes.items():
            feature, value = self._features[index], self._changed_values[index]
            if isinstance(value, Fraction) and not limits.get(feature.name, Interval()).holds(
                value
            ):
                raise OutOfBudgetError(
                    f"{equality(feature.name, cell)} is beyond the numbers for which the import knows "
                    "the estimator; give a smaller step, or keep that feature immutable"
                )
        return confirmed

    def least(self) -> str:
        raise NotImplementedError

    def smaller_numbers(self, index: int) -> Iterator[Value]:
        """Allowed multiples that are nearer the row's value and clear, if there are any."""
        raise NotImplementedError

    def _enough(self, most: int, margin: Fraction) -> Cells | None:
        """A point with at most so many allowed changes that clears; None if it is proved that there is none."""
        raise NotImplementedError

    def enough(self, most: int, *, clearing: bool) -> Cells | None:
        return self._enough(most, self._margin if clearing else _NO_MARGIN)

    def smallest(self) -> str:
        size = len(self._claim.changes)
        if size > 1 and (point := self._enough(size - 1, self._margin)):
            raise RefutedError("fewer allowed changes are enough", point=point)
        return f"fewer than {plural(size, 'allowed change')} cannot do it"

    def impossible(self) -> str:
        width, borderline = len(self._features), self._claim.outcome == "borderline"
        if point := self._enough(width, self._margin if borderline else _NO_MARGIN):
            raise RefutedError("allowed changes do alter the decision", point=point)
        if not borderline:
            return "no allowed change alters the decision"
        if not self._enough(width, _NO_MARGIN):
            raise RefutedError("no allowed change even reaches the rounding band")
        return "no allowed change clears the rounding band"


class ActionChecks(ChangeChecks):
    """For a binary additive model."""

    def __init__(self, witnesses: Witnesses, prover: Prover, claim: Action) -> None:
        super().__init__(witnesses.row, prover.budget, claim)
        self._witnesses, self._prover = witnesses, prover

    def flips(self) -> str:
        if not self._clears(self._changed_score, self._margin):
            goal = "clear the rounding band" if self._margin else "alter the decision"
            raise RefutedError(f"the changes do not {goal}", point=self._point(self._claim.changes))
        return "the changes are allowed, and as printed they give the other class"

    def _nearer_categories(self, index: int) -> Iterator[Value]:
        """The allowed ones that move the term less than the suggested one does."""
        feature, own_term = self._features[index], self._row.terms[index]
        moved = abs(feature.term(self._changed_values[index]) - own_term)
        for label in polled(self._allowed(index).listed, self._budget):
            if abs(feature.term(label) - own_term) < moved:
                yield label

    def _nearer(self, index: int) -> Iterator[Value]:
        feature = self._features[index]
        if isinstance(feature, Numeric):
            return self._nearer_numbers(index, feature)
        return self._nearer_categories(index)

    def smaller_numbers(self, index: int) -> Iterator[Value]:
        feature = self._features[index]
        beside = self._changed_score - feature.term(self._changed_values[index])
        for number in self._nearer(index):
            if self._clears(beside + feature.term(number), self._margin):
                yield number

    def least(self) -> str:
        for index in self._claim.changes:
            self._budget.check()
            feature = self._features[index]
            rest = self._changed_score - feature.term(self._changed_values[index])
            for value in self._nearer(index):
                if self._clears(rest + feature.term(value), self._margin):
                    cell = feature.write(value)
                    raise RefutedError(
                        f"{equality(feature.name, cell)} is a smaller change that is enough",
                        point=self._point({**self._claim.changes, index: cell}),
                    )
        return "no change can be a step smaller"

    @cached_property
    def _farthest(self) -> list[Extreme]:
        """Each feature's worst allowed value, which Z3 proves to be so."""
        farthest, lemmas = [], []
        for index, feature in polled(enumerate(self._features), self._budget):
            allowed, own = self._allowed(index), self._row.values[index]
            worst = worst_allowed(
                feature, allowed, own, self._budget, positive=self._witnesses.positive
            )
            farthest.append(worst)
            if allowed != NO_CHANGE:
                lemmas.append(Lemma(index, allowed, worst.term))
        if self._prover.first_false_lemma(lemmas) is not None:
            raise RuntimeError("Z3 and the witnesses disagree on how far a feature can move")
        return farthest

    def _enough(self, most: int, margin: Fraction) -> Cells | None:
        """A point with at most so many allowed changes that clears; None if Z3 proves that there is none."""
        score = self._witnesses.score
        moves = [far.term - own for far, own in zip(self._farthest, self._row.terms, strict=True)]
        gains = [abs(move) for move in moves]
        strictly = self._witnesses.wins_ties or bool(margin)
        if not self._prover.can_reach(abs(score) + margin, gains, most, strictly=strictly):
            return None
        best = sorted(range(len(gains)), key=gains.__getitem__, reverse=True)[:most]
        if not self._clears(score + sum(moves[index] for index in best), margin):
            raise RuntimeError("Z3 and the witnesses disagree on what changes can do")
        return self._point({index: self._farthest[index].cell for index in best})


def check_action(inquiry: Inquiry, claim: Action) -> None:
    if claim.outcome in ("deletion", "undecided"):
        check_edits(inquiry, claim)
        return
    judge = inquiry.binary_judge
    settle_action(inquiry, claim, ActionChecks(judge.witnesses, judge.prover, claim))


def settle_action(inquiry: Inquiry, claim: Action, action: ChangeChecks) -> None:
    findings, oracle = inquiry.findings, inquiry.judge.oracle
    if claim.outcome != "change":
        findings.settle("action-impossible", oracle, action.impossible)
        return
    limits = limits_of(inquiry.subject.model)
    findings.settle("action-flips", "witness", partial(action.flips_within, limits))
    if claim.edited:
        check_edits(inquiry, claim)
    findings.settle("action-smallest", oracle, action.smallest, ("action-flips",))
    if action.claims_least:
        findings.settle("action-least", "witness", action.least, ("action-flips",))
