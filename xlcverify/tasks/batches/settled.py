"""The rows of a batch that arrays have settled, and what all their results share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np

from xlcverify.engine.arrays.compiled import Compiled, Flags, Indices
from xlcverify.engine.arrays.decisions import Decisions
from xlcverify.formats.tables.batches import RowBatch
from xlcverify.model.classifier import Model
from xlcverify.results.base import Head
from xlcverify.results.batch import Answers, Heads
from xlcverify.support.text import literal
from xlcverify.tasks.batches.texts import as_texts
from xlcverify.tasks.dependence import suspicion_warnings

_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)


def masks_of(members: Flags) -> list[int]:
    """Each row's set of features, as bits."""
    packed = np.packbits(members, axis=1, bitorder="little")
    data, width = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


def other_class(model: Model, side: int) -> str:
    return literal(model.classes[1 - side])


def warnings_of_changes(
    model: Model, what: str, moved: Flags, before: Iterable[str] = (), after: Iterable[str] = ()
) -> list[tuple[str, ...]]:
    """For each row. Those that come ``after`` are not repeated."""

    def of_mask(mask: int) -> tuple[str, ...]:
        own = [*before, *suspicion_warnings(model, model, [mask], what)]
        return (*own, *(text for text in after if text not in own))

    if not model.dependence.suspected:
        return [of_mask(0)] * len(moved)
    masks = masks_of(moved)
    known = {mask: of_mask(mask) for mask in set(masks)}
    return [known[mask] for mask in masks]


class Settled:
    """``rows`` are their places among the decisions, and ``places`` those in the batch."""

    def __init__(
        self, batch: RowBatch, places: Indices, decisions: Decisions, rows: Indices
    ) -> None:
        self.compiled: Compiled = decisions.compiled
        self.model = self.compiled.model
        self.rows, self.points, self.sides = (
            rows,
            decisions.points.of_rows(rows),
            decisions.sides[rows],
        )
        self._numbers = [batch.numbers[place] for place in places.tolist()]
        self._ids = [batch.ids[place] for place in places.tolist()]

    @cached_property
    def _predictions(self) -> list[str]:
        predictions: list[str] = as_texts(list(self.model.classes))[self.sides].tolist()
        return predictions

    def heads(self, warnings: Sequence[tuple[str, ...]]) -> Heads:
        return Heads(self._numbers, self._ids, self._predictions, warnings)


def head_at(heads: Heads, place: int) -> Head:
    return Head(
        row=heads.rows[place],
        id=heads.ids[place],
        prediction=heads.predictions[place],
        versus=None,
        obligations=(),
        warnings=heads.warnings[place],
        bounds={},
        checked=False,
        text_domain=None,
    )


class ArrayTask(Protocol[_T_co]):
    def __call__(self, decisions: Decisions) -> Callable[[Settled], Answers[_T_co]]:
        """First it works on every row, which may put some in doubt. Then it answers for the others."""


class ByRow:
    """Values of the members of each row's set, from those of all the rows, one after another."""

    def __init__(self, members: Flags, names: Sequence[str]) -> None:
        self.rows, self.features = np.nonzero(members)
        self._starts = [0, *np.cumsum(members.sum(axis=1)).tolist()]
        self._names = as_texts(list(names))[self.features].tolist()

    def names(self, row: int) -> list[str]:
        names: list[str] = self._names[self._starts[row] : self._starts[row + 1]]
        return names

    def named(self, row: int, values: Sequence[_T]) -> dict[str, _T]:
        own = values[self._starts[row] : self._starts[row + 1]]
        return dict(zip(self.names(row), own, strict=True))

    def joined(self, texts: Sequence[str]) -> list[str]:
        return [" and ".join(texts[start:end]) for start, end in pairwise(self._starts)]
