"""A row's values in a model: the bounds that they widen, their terms and scores, and their class."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.joints import UndefinedError
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Cells = dict[str, Cell]
"""By feature name."""


class _ReadCell(NamedTuple):
    """A cell's value, and its term in each score."""

    value: Value
    terms: list[Fraction]


class Row:
    """``model`` is widened to take in the values, and ``beyond`` has those that were out of bounds.

    ``terms`` are those of the first score. For a versus row, ``whole`` is the row among all the
    classes, and otherwise it is None. ``exclusions`` are those that hold for it, since it does not meet them.
    """

    def __init__(self, model: Model, values: Sequence[Value], whole: "Row | None" = None) -> None:
        self._unwidened, self.values, self.whole = model, values, whole
        self.beyond: Mapping[int, Value] = whole.beyond if whole else _beyond_bounds(model, values)
        self.model = model.widened(self.beyond)

        self.exclusions = [tests for tests in model.exclusions if not model.meets(tests, values)]
        self._terms_by_score = [score.terms(values) for score in self.model.scores]
        self._known_cells: dict[tuple[int, Cell], _ReadCell] = {}
        self.terms = self._terms_by_score[0]
        self.scores = self._scores(values, self._terms_by_score)
        self.winner = self.model.winner_at(values, self.scores)
        self.label = self.model.classes[self.winner]

    def cells(self) -> Cells:
        features = zip(self.model.features, self.values, strict=True)
        return {feature.name: feature.write(value) for feature, value in features}

    def values_with(self, cells: Mapping[str, Cell]) -> list[Value]:
        """The row's values, with these cells read into it."""
        return [
            feature.read(cells[feature.name]) if feature.name in cells else value
            for feature, value in zip(self.model.features, self.values, strict=True)
        ]

    def is_possible(self, point: Sequence[Value]) -> bool:
        """Of a point whose values are each in their domains."""
        try:
            self.model.scores[0].at(point)
        except UndefinedError:
            return False
        return not any(self.model.meets(tests, point) for tests in self.exclusions)

    def _scores(self, point: Sequence[Value], terms: list[list[Fraction]]) -> list[Fraction]:
        return [
            score.total(point, own) for score, own in zip(self.model.scores, terms, strict=True)
        ]

    def _read(self, index: int, cell: Cell) -> _ReadCell:
        """Witnesses use the same few cells again and again."""
        if (index, cell) not in self._known_cells:
            value = self.model.features[index].read(cell)
            terms = [score.features[index].term(value) for score in self.model.scores]
            self._known_cells[index, cell] = _ReadCell(value, terms)
        return self._known_cells[index, cell]

    def label_with(self, cells: Mapping[str, Cell]) -> str:
        """The class of the row with these cells read into it."""
        point, terms = list(self.values), [list(own) for own in self._terms_by_score]
        for index, name in enumerate(self.model.names):
            if name in cells:
                point[index], changed = self._read(index, cells[name])
                for own, term in zip(terms, changed, strict=True):
                    own[index] = term
        return self.model.classes[self.model.winner_at(point, self._scores(point, terms))]

    def versus(self, rival: str) -> "Row":
        """The row in the model of its own class versus the rival. A binary model is that already."""
        if rival == self.label:
            raise InputError(f"the oracles find {quoted(rival)} predicted; name another for versus")
        if len(self.scores) == 1:
            return self
        model = self._unwidened.versus(self.winner, self.model.classes.index(rival))
        return Row(model, self.values, whole=self)

    def rivals(self) -> list[str]:
        return [label for label in self.model.classes if label != self.label]


def _beyond_bounds(model: Model, values: Sequence[Value]) -> dict[int, Value]:
    return {
        index: value
        for index, (feature, value) in enumerate(zip(model.features, values, strict=True))
        if feature.covering(value) is not feature
    }
