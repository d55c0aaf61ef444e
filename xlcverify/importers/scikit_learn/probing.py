"""Asking the fitted transformers what they do with chosen values.

Each output depends on one column, so one probe row can ask about every column at once.
"""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from xlcverify.importers.sample import Column, Sample, column_of
from xlcverify.model.grid import Grid, Inputs

Reading = dict[int, float]
"""A column's outputs that are not 0, by their place."""

_ROWS = 512


class Prober:
    def __init__(
        self, sample: Sample, transform: Callable[[Any], Any], sources: Sequence[int]
    ) -> None:
        self._sample, self._transform, self._sources = sample, transform, np.array(sources, int)
        first = sample.rows([0])
        self._first = list(first.source.toarray().T if sample.sparse else first.source)

    def _columns(
        self, asked: Mapping[int, Sequence[object]], start: int, rows: int
    ) -> list[Column]:
        """A column that has run out of values repeats its last, and one with none the data's first."""
        columns: list[Column] = []
        before: Sequence[object] | None = None
        for index, first in enumerate(self._first):
            values = asked.get(index, ())
            part = list(values[start : start + rows])
            if not part:
                columns.append(first.repeat(rows))
            elif self._sample.sparse and part == before:  # Its columns all have one type.
                columns.append(columns[-1])
            else:
                columns.append(column_of(part + part[-1:] * (rows - len(part)), first))
            before = part
        return columns

    def _outputs(self, table: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._transform(table)
        except (ValueError, TypeError, MemoryError):
            raise
        except Exception as error:  # A user's own step may refuse a value in any way.
            raise ValueError(f"{type(error).__name__}: {error}") from error

    def read(self, asked: Mapping[int, Sequence[object]]) -> dict[int, list[Reading]]:
        """Raises ValueError or TypeError if the steps refuse a value, or give a NaN for it."""
        from scipy import sparse

        readings: dict[int, list[Reading]] = {
            index: [{} for _ in values] for index, values in asked.items()
        }
        longest = max(map(len, asked.values()), default=0)
        for start in range(0, longest, _ROWS):
            rows = min(_ROWS, longest - start)
            columns = self._columns(asked, start, rows)
            outputs = self._outputs(self._sample.with_columns(columns).table())
            found = sparse.coo_matrix(
                outputs if sparse.issparse(outputs) else np.asarray(outputs, float)
            )
            if found.shape[1] != len(self._sources):
                raise ValueError(
                    f"the steps give {found.shape[1]} outputs, and {len(self._sources)} were traced"
                )
            if not np.isfinite(found.data).all():
                raise ValueError("the steps give NaN")
            cells = (found.row + start, found.col, self._sources[found.col], found.data)
            for row, place, source, value in zip(*(array.tolist() for array in cells), strict=True):
                if value and row < len(readings.get(source, ())):
                    readings[source][row][place] = value
        return readings

    def accepted(self, asked: Mapping[int, object]) -> dict[int, Reading]:
        """The readings of those values that the steps accept."""
        try:
            return {
                index: found[0]
                for index, found in self.read({i: [v] for i, v in asked.items()}).items()
            }
        except (ValueError, TypeError):
            items, half = list(asked.items()), len(asked) // 2
            return (
                self.accepted(dict(items[:half])) | self.accepted(dict(items[half:]))
                if half
                else {}
            )


def halfway(low: float, high: float, grid: Grid) -> float:
    """The middle one of the floats between two, so that bisection takes at most 64 steps."""
    real, whole = (np.float32, np.int32) if grid.inputs == "float32" else (np.float64, np.int64)
    ranks = [int(math.copysign(1, x)) * int(real(abs(x)).view(whole)) for x in (low, high)]
    middle = sum(ranks) // 2
    return math.copysign(float(whole(abs(middle)).view(real)), middle)


@lru_cache(maxsize=64)  # The columns of a wide table often share their edges.
def _first_points(edges: tuple[float, ...], inputs: Inputs) -> list[float]:
    real = np.float32 if inputs == "float32" else np.float64
    near: list[Any] = [real(edge) for edge in edges or [0]]
    reach = 1 + max(map(abs, near))
    points = {
        min(near) - reach,
        max(near) + reach,
        *near,
        *((a + b) / 2 for a, b in pairwise(sorted(near))),
    }
    points |= {np.nextafter(edge, real(end)) for edge in near for end in (-np.inf, np.inf)}
    return sorted({float(real(point)) for point in points})


class Staircase:
    """Finds exactly where a column's stepped outputs change, by bisection over floats.

    The edges that algebra gives are off by a rounding, so they serve only as starting points.
    """

    def __init__(
        self, edges: Sequence[float], places: set[int], codes: set[float], grid: Grid
    ) -> None:
        self._places, self._codes, self._grid = places, codes, grid
        self.levels: dict[float, Reading] = {}
        self.pending = [x for x in _first_points(tuple(edges), grid.inputs) if x not in codes]

    def _changes(self) -> list[tuple[float, float]]:
        return [
            (a, b) for a, b in pairwise(sorted(self.levels)) if self.levels[a] != self.levels[b]
        ]

    def learn(self, readings: Sequence[Reading]) -> None:
        for point, reading in zip(self.pending, readings, strict=True):
            self.levels[point] = {
                place: value for place, value in reading.items() if place in self._places
            }
        self.pending = []
        for low, high in self._changes():
            if math.nextafter(low, high) == high:
                continue
            middle = halfway(low, high, self._grid)
            if middle in self._codes:  # A code says nothing of its bin, so try its neighbours.
                beside = (
                    self._grid.beside(Fraction(middle), way, strictly=True) for way in (-1, 1)
                )
                self.pending += [float(point) for point in beside if low < point < high]
            elif low < middle < high:
                self.pending.append(middle)

    def bins(self) -> tuple[list[tuple[float, float]], list[Reading]]:
        """The last float before and the first after each change, and the outputs in each bin."""
        changes = self._changes()
        return changes, [self.levels[min(self.levels)], *(self.levels[high] for _, high in changes)]


class Search(Protocol):
    """Learns about one column from its readings at the ``pending`` values, until there are none."""

    @property
    def pending(self) -> Sequence[float]: ...

    def learn(self, readings: Sequence[Reading]) -> None: ...


def climb(prober: Prober, searches: Mapping[int, Search]) -> None:
    while asked := {i: pending for i, search in searches.items() if (pending := search.pending)}:
        for index, readings in prober.read(asked).items():
            searches[index].learn(readings)
