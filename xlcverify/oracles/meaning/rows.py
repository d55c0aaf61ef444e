"""A row's values in a model: the bounds that they widen, their terms and scores, and their class."""

from collections.abc import Mapping, Sequence

from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Cells = dict[str, Cell]
"""By feature name."""


class Row:
    """``model`` is widened to take in the values, and ``beyond`` has those that were out of bounds.

    ``terms`` are those of the first score. For a versus row, ``whole`` is the row among all the
    classes, and otherwise it is None.
    """

    def __init__(self, model: Model, values: Sequence[Value], whole: "Row | None" = None) -> None:
        self._unwidened, self.values, self.whole = model, values, whole
        self.beyond: Mapping[int, Value] = whole.beyond if whole else _beyond_bounds(model, values)
        self.model = model.widened(self.beyond)

        first, *others = self.model.scores
        self.terms = first.terms(values)
        self.scores = [first.total(values, self.terms), *(score.at(values) for score in others)]
        self.winner = self.model.winner_of(self.scores)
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
