"""Unchecked results of consecutive rows, held as arrays. A result is built only when it is asked for."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from xlcverify.support.typed_columns import Cell

_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)

Columns = Sequence[Sequence[Cell]]


class Heads(NamedTuple):
    """What every result has, by row."""

    rows: Sequence[int]
    ids: Sequence[str | None]
    predictions: Sequence[str]
    warnings: Sequence[tuple[str, ...]]


class Answers(Protocol[_T_co]):
    """Those for all the rows of a batch that arrays could settle."""

    @property
    def heads(self) -> Heads: ...

    @property
    def columns(self) -> Columns:
        """Of the export."""

    def result_at(self, place: int) -> _T_co: ...


@dataclass(frozen=True)
class Batch(Generic[_T_co]):
    """Some of the answers, between two rows that took the exact path."""

    answers: Answers[_T_co]
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, place: int) -> _T_co:
        return self.answers.result_at(self.start + place)

    def __iter__(self) -> Iterator[_T_co]:
        return map(self.answers.result_at, range(self.start, self.stop))

    def with_warnings(self) -> Iterator[_T_co]:
        warnings = self.answers.heads.warnings[self.start : self.stop]
        return map(self.answers.result_at, compress(range(self.start, self.stop), warnings))

    def columns(self) -> Columns:
        return [column[self.start : self.stop] for column in self.answers.columns]


def one_by_one(parts: Iterable[_T | Batch[_T]]) -> Iterator[_T]:
    for part in parts:
        if isinstance(part, Batch):
            yield from part
        else:
            yield part


class Joined(Generic[_T]):
    """Results and batches as one sequence. What is taken from a batch is kept, and so stays the same object."""

    def __init__(self, parts: Iterable[_T | Batch[_T]]) -> None:
        self.parts = tuple(parts)
        sizes = (len(part) if isinstance(part, Batch) else 1 for part in self.parts)
        self._starts = list(accumulate(sizes, initial=0))
        self._built: dict[int, _T] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> _T:
        index = range(len(self))[index]
        place = bisect_right(self._starts, index) - 1
        if not isinstance(part := self.parts[place], Batch):
            return part
        if index not in self._built:
            self._built[index] = part[index - self._starts[place]]
        return self._built[index]

    def fresh(self) -> Iterator[_T]:
        """Each result, without keeping it."""
        return one_by_one(self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Joined, (tuple(self.fresh()),)
