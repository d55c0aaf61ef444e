"""Enumeration in NumPy, tens of thousands of sets at a time.

The smallest gaps, at most 16, form the *tail*; the twin walks the rest, the *head*. A head that
still needs r is completed by the tail subsets whose last member j is the one that crosses the
threshold: those whose other members sum to a value in [r - gap j, r). With the subset sums of
the gaps before j in sorted order, that is one contiguous window. So a batch of heads becomes a
batch of windows by binary search, and the windows become sets by one gather.

The search runs on int64 keys, the top 62 bits of the exact sums. Keys are monotone, so they
can misplace a bound only among sums that share its key, and there big integers decide.

Every head has a completion, so the delay is polynomial, and memory is a table and one batch.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from xlcverify.engine.threshold.plain_enumerator import walk
from xlcverify.engine.threshold.reduction import Threshold

Words = NDArray[np.uint64]
"""One set per row: feature i is bit i % 64 of column i // 64."""

_TAIL = 16
_BATCH_WORDS = 1 << 16
_HEADS = 512


def to_words(masks: Sequence[int], width: int) -> Words:
    columns = (width + 63) // 64
    data = b"".join([mask.to_bytes(8 * columns, "little") for mask in masks])
    return np.frombuffer(data, "<u8").reshape(len(masks), columns)


def to_masks(words: Words) -> list[int]:
    if words.shape[1] == 1:
        return words[:, 0].tolist()  # type: ignore[no-any-return]
    return [int.from_bytes(row.tobytes(), "little") for row in words]


class _Tail:
    """For each tail member j, the subsets that end in j, sorted by the sum of their other members."""

    def __init__(self, gaps: list[int], features: list[int]) -> None:
        self.gaps = gaps
        self.shift = max(0, sum(gaps).bit_length() - 62)
        self.columns = sorted({feature // 64 for feature in features})
        self.sums: list[NDArray[np.generic]] = []
        self.keys: list[NDArray[np.int64]] = []
        sums = np.zeros(1, object if self.shift else np.int64)
        subsets = np.zeros((1, len(self.columns)), np.uint64)
        tables = [subsets]  # Entry 0 is the empty completion, so member j's table starts at 2**j.
        for gap, feature in zip(gaps, features, strict=True):
            self.sums.append(sums)
            self.keys.append((sums >> self.shift).astype(np.int64))
            with_member = subsets.copy()
            with_member[:, self.columns.index(feature // 64)] |= np.uint64(1 << feature % 64)
            tables.append(with_member)
            if len(self.sums) < len(gaps):
                sums = np.concatenate([sums, sums + gap])
                order = np.argsort(sums, kind="stable")  # Two sorted runs: one linear merge.
                sums, subsets = sums[order], np.concatenate([subsets, with_member])[order]
        self.table = np.concatenate(tables)

    def _count_below(self, member: int, bounds: NDArray[np.generic]) -> NDArray[np.intp]:
        """How many of the member's sums are below each bound, exactly."""
        keys = self.keys[member]
        if not self.shift:
            return np.searchsorted(keys, bounds)
        bound_keys = (bounds >> self.shift).astype(np.int64)  # type: ignore[operator]
        first, last = np.searchsorted(keys, bound_keys), np.searchsorted(keys, bound_keys, "right")
        for i in np.flatnonzero(first < last):
            first[i] = bisect_left(self.sums[member], bounds[i], first[i], last[i])
        return np.asarray(first)

    def windows(self, needs: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where in the table each need's completions start, and how many there are, by member."""
        need = np.array([max(0, value) for value in needs], object if self.shift else np.int64)
        starts = np.zeros((len(need), len(self.gaps) + 1), np.intp)
        lengths = np.zeros_like(starts)
        lengths[:, 0] = need == 0
        for member, gap in enumerate(self.gaps):
            first = self._count_below(member, need - gap)
            starts[:, member + 1] = first + (1 << member)
            lengths[:, member + 1] = self._count_below(member, need) - first
        return starts, lengths


def batches(problem: Threshold) -> Iterator[Words]:
    """Every minimal set, a smallest one first."""
    depth = len(problem.gaps) - min(_TAIL, (len(problem.gaps) + 1) // 2)
    tail = _Tail(problem.gaps[depth:], problem.features[depth:])
    heads = walk(problem, depth)
    most = max(1, _BATCH_WORDS // ((problem.width + 63) // 64))
    take = 8  # Start small, so that the first results come at once.
    while chunk := list(islice(heads, take)):
        take = min(4 * take, _HEADS, most)
        masks, needs = zip(*chunk, strict=True)
        head_words = to_words(masks, problem.width)
        starts, lengths = tail.windows(needs)
        owners = np.nonzero(lengths)[0]
        starts, lengths = starts[lengths > 0], lengths[lengths > 0]
        ends = np.cumsum(lengths)
        begins = ends - lengths
        for low in range(0, int(ends[-1]), most):
            high = min(low + most, int(ends[-1]))
            span = slice(np.searchsorted(ends, low, "right"), np.searchsorted(begins, high))
            repeats = np.minimum(ends[span], high) - np.maximum(begins[span], low)
            entries = np.repeat(starts[span] - begins[span], repeats) + np.arange(low, high)
            words = np.repeat(head_words[owners[span]], repeats, axis=0)
            for place, column in enumerate(tail.columns):
                words[:, column] |= tail.table[:, place].take(entries)
            yield words
