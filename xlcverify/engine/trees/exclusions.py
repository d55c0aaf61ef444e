"""A model's exclusions, as boxes of cells that hold no point of the domain."""

from collections.abc import Mapping, Sequence
from itertools import count

from xlcverify.engine.trees.cells import Cells, Turn
from xlcverify.model.classifier import Model


class Exclusions:
    """Their tests are cuts too, and are numbered from ``first_number``. ``tested`` has their features."""

    def __init__(self, model: Model, cells: Sequence[Cells], first_number: int) -> None:
        places = {name: place for place, name in enumerate(model.feature_names)}
        numbers = count(first_number)
        self._cells = cells
        self._each = [
            [
                Turn(places[test.name], cells[places[test.name]].meeting(test), next(numbers))
                for test in tests
            ]
            for tests in model.exclusions
        ]
        self.tested = {turn.feature for turns in self._each for turn in turns}

    def _inside(self, box: Mapping[int, int], turn: Turn) -> int:
        return box.get(turn.feature, self._cells[turn.feature].all) & turn.cells

    def _outside(self, box: Mapping[int, int], turn: Turn) -> int:
        return box.get(turn.feature, self._cells[turn.feature].all) & ~turn.cells

    def cover(self, box: Mapping[int, int]) -> bool:
        """Whether one of them holds the whole box."""
        return any(not any(self._outside(box, turn) for turn in turns) for turns in self._each)

    def way_out(self, box: Mapping[int, int]) -> Turn | None:
        """A turn away from one that holds a part of the box, if any does. None may hold all of it."""
        for turns in self._each:
            if all(self._inside(box, turn) for turn in turns):
                feature, cells, cut = next(turn for turn in turns if self._outside(box, turn))
                return Turn(feature, self._cells[feature].all ^ cells, -cut)
        return None
