"""The suggested change of each row of a batch, as text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.steps import steps_for
from xlcverify.engine.arrays.changes import OUTCOMES, Changes
from xlcverify.engine.arrays.compiled import Compiled
from xlcverify.engine.arrays.moves import Moves
from xlcverify.model.numeric import Numeric
from xlcverify.results.action import Change, move_text
from xlcverify.support.numbers import format_number
from xlcverify.support.text import literal
from xlcverify.tasks.batches.settled import ByRow, Settled, other_class
from xlcverify.tasks.batches.texts import as_texts, by_stretch, number_texts


class MoveTexts:
    """Tables that are the same for every batch."""

    def __init__(self, compiled: Compiled, constraints: Constraints) -> None:
        features = compiled.features
        self.constraints, self.moves = constraints, Moves(compiled, constraints)
        self.cells = by_stretch(compiled, lambda own: features[own.place].write(own.value))
        self.targets = as_texts(
            [features[place].write(value) for place, value in self.moves.targets]
        )
        self.names = as_texts([literal(feature.name) for feature in features])


def _literals(texts: Sequence[str | None]) -> list[str]:
    known = {text: "missing" if text is None else literal(text) for text in set(texts)}
    return [known[text] for text in texts]


class SuggestedChanges:
    def __init__(self, settled: Settled, changes: Changes, tables: MoveTexts) -> None:
        self._settled, self._tables, self._model = settled, tables, settled.model
        self.moves = changes.moves[settled.rows]
        self._outcomes = changes.outcomes[settled.rows].tolist()
        self._sets = ByRow(self.moves, self._model.feature_names)
        key = self._sets.rows, self._sets.features
        self._stretches, self._origins = settled.points.stretches[key], settled.points.numbers[key]
        self._targets = changes.targets[settled.rows][key]
        self._numbers = changes.numbers[settled.rows][key]

    @cached_property
    def _cells(self) -> tuple[list[str | None], list[str]]:
        """Of each move, the old and the new."""
        old, new = self._tables.cells[self._stretches], self._tables.targets[self._targets]
        for place, feature in enumerate(self._model.features):
            if isinstance(feature, Numeric):
                own = self._sets.features == place
                has_number, slides = own & ~np.isnan(self._origins), own & (self._targets == 0)
                old[has_number] = number_texts(self._origins[has_number], feature.grid)
                new[slides] = number_texts(self._numbers[slides], feature.grid)
        return old.tolist(), new.tolist()

    def _steps(self, place: int) -> dict[str, str]:
        compiled, points, steps = self._settled.compiled, self._settled.points, {}
        for index in np.flatnonzero(self.moves[place]).tolist():
            if isinstance(feature := compiled.features[index], Numeric):
                value = compiled.exact_value(points, place, index)
                steps[feature.name] = format_number(
                    steps_for(feature, value, self._tables.constraints.steps).size
                )
        return steps

    def at(self, place: int) -> Change:
        constraints, (old, new) = self._tables.constraints, self._cells
        changes = self._sets.named(place, new)
        return Change(
            outcome=OUTCOMES[self._outcomes[place]],
            changes=changes,
            before=self._sets.named(place, old),
            steps=self._steps(place),
            immutable=constraints.immutable,
            rise_only=constraints.rise_only,
            fall_only=constraints.fall_only,
            _other=other_class(self._model, self._settled.sides[place]),
            _features=len(changes),
        )

    def summaries(self) -> list[str]:
        ways = np.where(self._numbers > self._origins, 1, 2)
        verbs = as_texts(["change", "raise", "lower"])[np.where(np.isnan(self._origins), 0, ways)]
        names = self._tables.names[self._sets.features]
        old, new = self._cells
        texts = map(move_text, verbs.tolist(), names.tolist(), _literals(old), _literals(new))
        summaries = self._sets.joined(list(texts))
        without_moves: dict[tuple[int, int], str] = {}
        for place in np.flatnonzero(self._outcomes).tolist():
            if (key := (self._outcomes[place], self._settled.sides[place])) not in without_moves:
                without_moves[key] = self.at(place)._summary()
            summaries[place] = without_moves[key]
        return summaries
