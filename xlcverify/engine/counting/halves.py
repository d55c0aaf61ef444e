"""Counting by meeting in the middle, for any gaps, in about the square root of the work of listing.

The large gaps form the head and the small ones the tail. A set that reaches the threshold is
minimal unless it still does without its last member. So, for a head that does not reach it
alone, the minimal completions are the tail sets C that suffice, less the sets C + j for each
sufficient C and each j after C's last member. That needs only to know, for each head, which
tail sums reach what it lacks, and one merge of the two sorted lists tells it for all of them.
A head that suffices alone cancels to nothing, so heads need not be pruned exactly.

Counts are kept by size and by each half of the head and of the tail, and are spread over
features at the end. They wrap modulo 2**64 on the way, harmlessly: the true ones are below 2**63.
"""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from xlcverify.engine.counting.forecast import Forecast
from xlcverify.engine.counting.merge import Ints, blocks
from xlcverify.engine.tally import Tally, tally_of
from xlcverify.engine.threshold.numpy_enumerator import to_words
from xlcverify.engine.threshold.plain_enumerator import walk
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget, OutOfBudgetError

_MOST_OUTER = 1 << 15
_MOST_INNER = 16
_MOST_TAIL = 30
_SECONDS_PER_SUM = 3e-7


def plan(problem: Threshold, outlook: Forecast) -> tuple[float, int, int]:
    """The predicted seconds, and where the head's inner part and the tail begin."""
    size, best = len(problem.gaps), (math.inf, 0, 0)
    for tail in range(max(0, size - _MOST_TAIL), size):
        for inner in range(max(0, tail - _MOST_INNER), tail + 1):
            outer = max(outlook.open[: inner + 1])
            if outer <= _MOST_OUTER:
                sums = outlook.open[tail] + 2 ** (size - tail)
                overhead = (outer + 2 ** (tail - inner)) * (15 + size / 4 + sums / 4e5)
                best = min(best, (0.003 + (sums + overhead) * _SECONDS_PER_SUM, inner, tail))
    return best


class _Subsets:
    """Every subset of a few features, indexed by its bits."""

    def __init__(self, gaps: Sequence[int], features: Sequence[int]) -> None:
        self.features = features
        self.sums = [0]
        for gap in gaps:
            self.sums += [total + gap for total in self.sums]
        self.bits = np.arange(len(self.sums))[:, None] >> np.arange(len(gaps)) & 1
        self.sizes = self.bits.sum(axis=1)
        self.after = np.array([len(gaps) - index.bit_length() for index in range(len(self.sums))])


def _spread(tally: Tally, features: Sequence[int], table: Ints, smallest: int) -> None:
    """``table[f, k]`` sets of size ``smallest + k`` hold the f-th of these features."""
    for place, size in zip(*np.nonzero(table), strict=True):
        tally.holding[smallest + int(size)][features[place]] += int(table[place, size])


def _running(values: Ints, start: int) -> Ints:
    totals = np.empty(len(values) + 1, np.int64)
    totals[0] = start
    totals[1:] = values
    return np.cumsum(totals, out=totals)


def _cross(
    problem: Threshold,
    heads: list[tuple[int, int]],
    inner: slice,
    tail: slice,
    tally: Tally,
    budget: Budget,
) -> None:
    """Add the minimal sets whose last member is in ``tail``."""
    cut = (tail.start + tail.stop) // 2
    middle, upper, lower = (
        _Subsets(problem.gaps[part], problem.features[part])
        for part in (inner, slice(tail.start, cut), slice(cut, tail.stop))
    )
    outer_sizes = np.array([mask.bit_count() for mask, _ in heads])
    smallest = int(outer_sizes.min())
    outer_sizes -= smallest
    head_sizes = int(outer_sizes.max()) + len(middle.features) + 1
    tail_sizes = tail.stop - tail.start + 1
    columns = head_sizes + tail_sizes
    # With the lower part empty, what can follow depends on the upper part; it gets extra rows.
    after = np.concatenate([lower.after, len(lower.features) + np.arange(len(upper.features) + 1)])
    by_outer, by_middle, by_upper, by_lower = (
        np.zeros(rows * columns, np.int64)
        for rows in (len(heads), len(middle.sums), len(upper.sums), len(after))
    )
    heads_below, tails_below = [0] * (head_sizes + 1), [0] * (tail_sizes + 1)

    lacking = [need for _, need in heads], [-total for total in middle.sums]
    for head, rest in blocks(lacking, (upper.sums, lower.sums), budget):
        head_size = outer_sizes.take(head.outer) + middle.sizes.take(head.inner)
        rest_size = upper.sizes.take(rest.outer) + lower.sizes.take(rest.inner)
        rest_row = np.where(rest.inner, rest.inner, len(lower.sums) + upper.after.take(rest.outer))
        follow = after.take(rest_row)

        # Over all tail sets the signed terms cancel, so a head gets minus those that fall short.
        outer_at, middle_at = head.outer * columns + head_size, head.inner * columns + head_size
        present = np.bincount(rest_size, minlength=tail_sizes)
        small = rest_size.astype(np.int8)
        for size in range(1, tail_sizes):
            if present[size] or present[size - 1] or tails_below[size]:
                running = _running(
                    follow * (small == size - 1) - (small == size), tails_below[size]
                )
                tails_below[size], completions = int(running[-1]), running.take(head.others)
                np.add.at(by_outer[size:], outer_at, completions)
                np.add.at(by_middle[size:], middle_at, completions)

        upper_at, lower_at = rest.outer * columns + rest_size, rest_row * columns + rest_size
        present = np.bincount(head_size, minlength=head_sizes + 1)
        previous: Ints | int = 0
        for size in range(head_sizes + 1):
            served: Ints | int = heads_below[size]
            if present[size]:
                running = _running(head_size == size, heads_below[size])
                heads_below[size], served = int(running[-1]), running.take(rest.others)
            if heads_below[size]:
                np.add.at(by_lower[size:], lower_at, served)
            if heads_below[size] or heads_below[size - 1]:
                np.add.at(by_upper[size:], upper_at, served - follow * previous)
            previous = served

    by_outer, by_middle, by_upper, by_lower = (
        t.reshape(-1, columns) for t in (by_outer, by_middle, by_upper, by_lower)
    )
    tally.sets.update({smallest + k: n for k, n in enumerate(by_middle.sum(axis=0).tolist()) if n})
    words = to_words([mask for mask, _ in heads], problem.width)
    for feature in problem.features[: inner.start]:
        holds = (words[:, feature // 64] >> np.uint64(feature % 64) & np.uint64(1)).astype(bool)
        _spread(tally, [feature], by_outer[holds].sum(axis=0)[None], smallest)
    _spread(tally, middle.features, middle.bits.T @ by_middle, smallest)
    extended = np.roll(by_lower, 1, axis=1)
    table = np.vstack(
        [
            upper.bits.T @ by_upper,
            lower.bits.T @ (by_lower - after[:, None] * extended)[: len(lower.sums)],
        ]
    )
    table -= (after >= np.arange(tail_sizes - 1, 0, -1)[:, None]) @ extended
    _spread(tally, problem.features[tail], table, smallest)


def count(problem: Threshold, inner: int, tail: int, budget: Budget) -> Tally:
    heads: list[tuple[int, int]] = []
    tally, source = Tally(problem.width), walk(problem, inner)
    while chunk := list(islice(source, 4096)):
        budget.check()
        heads += [head for head in chunk if head[1] > 0]
        tally_of((mask for mask, need in chunk if need <= 0), problem.width, tally)
        if len(heads) > 8 * _MOST_OUTER:
            raise OutOfBudgetError("the count needs more memory than was predicted")
    if heads and inner < tail:
        _cross(problem, heads, slice(inner, inner), slice(inner, tail), tally, budget)
    if heads:
        _cross(problem, heads, slice(inner, tail), slice(tail, len(problem.gaps)), tally, budget)
    return tally
