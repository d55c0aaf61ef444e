"""Finding words whose deletion changes a decision, where terms are phrases or characters.

Deleting a word there destroys some terms and forms others, so the score is no sum over words.
Each trial is therefore scored on the edited document itself. The search is greedy: it deletes the
words that help most, and then puts back each one that was not needed. What it finds need not be
the fewest, and it may miss a deletion that exists.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.edits import Editable
from xlcverify.model.classifier import Model, Value
from xlcverify.model.text.feature import Text, frequency
from xlcverify.model.text.words import name_of, text_columns
from xlcverify.support.budget import Budget


class Word(NamedTuple):
    """Every occurrence of a word in the feature at ``place``."""

    place: int
    text: str


class Goal(NamedTuple):
    """The ``rival`` must get ahead of the ``winner`` by more than the ``margin``."""

    winner: int
    rival: int
    margin: Fraction


def _signs(model: Model, goal: Goal) -> dict[int, int]:
    """How each score counts towards the winner's lead."""
    if len(model.scores) == 1:
        return {0: 1 if goal.winner else -1}
    return {goal.winner: 1, goal.rival: -1}


class _Column:
    """One document's part of the winner's lead, in floats."""

    def __init__(self, model: Model, place: int, document: str, goal: Goal) -> None:
        self._model, self._place, self._signs = model, place, _signs(model, goal)
        self._text = text_columns(model)[place]
        self._counts = self._text.counts(document)
        self._weights: dict[str, float] = {}
        self.editable = Editable(self._text.rules, document)

    def _weight(self, term: str) -> float:
        if term not in self._weights:
            total = Fraction(0)
            for index, sign in self._signs.items():
                column = self._model.scores[index].features[self._place]
                assert isinstance(column, Text)
                total += sign * column.weights[term]
            self._weights[term] = float(total)
        return self._weights[term]

    def _is_allowed(self, counts: Counter[str], constraints: Constraints) -> bool:
        may_not_fall = {*constraints.immutable, *constraints.rise_only}
        may_not_rise = {*constraints.immutable, *constraints.fall_only}
        for moved, barred in (
            (self._counts - counts, may_not_fall),
            (counts - self._counts, may_not_rise),
        ):
            if any(name_of(self._model, self._text, term) in barred for term in moved):
                return False
        return True

    def gain(self, words: Collection[str], constraints: Constraints) -> float:
        """How much of the lead goes with these words."""
        counts = self._text.counts(self.editable.without(words))
        if constraints != Constraints() and not self._is_allowed(counts, constraints):
            return -math.inf
        counting, gains = self._text.counting, []
        for term in {term for term, _ in counts.items() ^ self._counts.items()}:
            lost = frequency(counting, self._counts[term]) - frequency(counting, counts[term])
            gains.append(self._weight(term) * float(lost))
        return math.fsum(gains)


class _Search:
    def __init__(
        self,
        model: Model,
        values: Sequence[Value],
        goal: Goal,
        constraints: Constraints,
        budget: Budget,
    ) -> None:
        self._model, self._values, self._goal = model, values, goal
        self._constraints, self._budget = constraints, budget
        self._columns = {
            place: _Column(model, place, str(values[place]), goal) for place in text_columns(model)
        }
        self._need = float(self._lead(values) + goal.margin)
        self.words = [
            Word(place, text)
            for place, column in self._columns.items()
            for text in dict.fromkeys(column.editable.words)
        ]

    def _lead(self, values: Sequence[Value]) -> Fraction:
        signs = _signs(self._model, self._goal).items()
        return Fraction(sum(sign * self._model.scores[index].at(values) for index, sign in signs))

    def _gain(self, words: Collection[Word]) -> float:
        self._budget.check()
        return sum(
            column.gain({word.text for word in words if word.place == place}, self._constraints)
            for place, column in self._columns.items()
        )

    def edited(self, words: Collection[Word]) -> dict[int, str]:
        places = sorted({word.place for word in words})
        return {
            place: self._columns[place].editable.without(
                {word.text for word in words if word.place == place}
            )
            for place in places
        }

    def is_enough(self, words: Collection[Word]) -> bool:
        """Exactly, and only if the edited documents have just the other words."""
        values = list(self._values)
        for place, document in self.edited(words).items():
            values[place] = document
            left = [w for w in self._columns[place].editable.words if Word(place, w) not in words]
            if text_columns(self._model)[place].rules.words(document) != left:
                return False
        return self._lead(values) < -self._goal.margin

    def greedy(self) -> list[Word] | None:
        chosen: list[Word] = []
        gained = 0.0
        while gained <= self._need:
            gains = {w: self._gain([*chosen, w]) for w in self.words if w not in chosen}
            helping = [word for word in gains if gains[word] > gained]
            if not helping:
                return None
            for word in sorted(helping, key=gains.__getitem__, reverse=True):
                if gained <= self._need and (gain := self._gain([*chosen, word])) > gained:
                    chosen.append(word)
                    gained = gain
        return chosen

    def without_spare(self, words: list[Word]) -> list[Word] | None:
        """None if even all of them are not enough."""
        if self._gain(words) <= self._need:
            return None
        for word in words[::-1]:
            fewer = [other for other in words if other != word]
            if self._gain(fewer) > self._need:
                words = fewer
        return words


def find_deletion(
    model: Model, values: Sequence[Value], goal: Goal, constraints: Constraints, budget: Budget
) -> Action:
    """``model`` and ``values`` have the documents themselves. Raises OutOfBudgetError."""
    search = _Search(model, values, goal, constraints, budget)
    words = search.without_spare(search.greedy() or search.words)
    if not words or not search.is_enough(set(words)):
        return Action(constraints, "undecided")
    edited = search.edited(words)
    names = model.feature_names
    return Action(
        constraints,
        "deletion",
        deleted={names[p]: tuple(word.text for word in words if word.place == p) for p in edited},
        edited={names[place]: document for place, document in edited.items()},
    )
