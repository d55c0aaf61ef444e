"""Exact precision by exhaustive counting. Nothing is rounded.

The prediction stays when the free terms, one from each *axis*, sum to at least a goal. Three
methods give the probability of that:

- ``every_point`` visits the whole space.
- ``two_halves`` lists the sums of each half of the axes in order, and counts the pairs that
  reach the goal in one merge.
- ``volume`` handles intervals. The volume of the part of a box below a plane is an alternating
  sum over its corners, sum of ±(goal - corner)**k / k! for the corners below the plane. It is
  taken over two halves as well, by expanding the power and keeping running moments.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from xlcverify.support.budget import Budget

_EVERY_POINT = 500
_LARGEST_HALF = 1 << 23
_LARGEST_VOLUME_HALF = 1 << 18


@dataclass(frozen=True)
class Axis:
    """Terms with whole-number weights, and intervals of terms (low, high, weight), each uniform."""

    points: Sequence[tuple[int, int]]
    intervals: Sequence[tuple[int, int, int]] = ()

    @cached_property
    def ends(self) -> list[int]:
        return [term for term, _ in self.points] + [
            end for *ends, _ in self.intervals for end in ends
        ]

    @cached_property
    def weight(self) -> int:
        return sum(w for _, w in self.points) + sum(w for *_, w in self.intervals)


def every_point(axes: Sequence[Axis], goal: int, *, wins_ties: bool) -> Fraction:
    least = goal if wins_ties else goal + 1
    sums = map(sum, product(*([term for term, _ in axis.points] for axis in axes)))
    weights = map(math.prod, product(*([weight for _, weight in axis.points] for axis in axes)))
    kept = sum(weight for total, weight in zip(sums, weights, strict=True) if total >= least)
    return Fraction(kept, math.prod(axis.weight for axis in axes))


def _halves(axes: Sequence[Axis]) -> list[list[Axis]]:
    halves: list[list[Axis]] = [[], []]
    sizes = [1, 1]
    for axis in sorted(axes, key=lambda axis: len(axis.ends), reverse=True):
        smaller = sizes.index(min(sizes))
        halves[smaller].append(axis)
        sizes[smaller] *= len(axis.ends)
    return halves


def _sorted_sums(
    axes: Sequence[Axis], terms: type, weights: type, budget: Budget
) -> tuple[NDArray[np.int64], ...]:
    sums: NDArray[np.int64] = np.zeros(1, terms)
    counts: NDArray[np.int64] = np.ones(1, weights)
    for axis in axes:
        budget.check()
        sums = np.add.outer(np.array([term for term, _ in axis.points], terms), sums).ravel()
        counts = np.outer(np.array([weight for _, weight in axis.points], weights), counts).ravel()
        order = np.argsort(sums, kind="stable")
        sums, counts = sums[order], counts[order]
        firsts = np.flatnonzero(np.concatenate([[True], sums[1:] != sums[:-1]]))
        sums, counts = sums[firsts], np.add.reduceat(counts, firsts)
    return sums, counts


def _fits_int64(axes: Sequence[Axis], goal: int) -> bool:
    return abs(goal) + sum(max(map(abs, axis.ends)) for axis in axes) < 1 << 62


def two_halves(axes: Sequence[Axis], goal: int, budget: Budget, *, wins_ties: bool) -> Fraction:
    total = math.prod(axis.weight for axis in axes)
    terms, weights = (
        np.int64 if fits else object for fits in (_fits_int64(axes, goal), total < 1 << 62)
    )
    (left, left_counts), (right, right_counts) = (
        _sorted_sums(h, terms, weights, budget) for h in _halves(axes)
    )
    # Merge the left sums with what each right sum needs of them. A need sorts before an equal sum.
    needs = ((goal if wins_ties else goal + 1) - right)[::-1]
    budget.check()
    order = np.argsort(np.concatenate([needs, left]), kind="stable")
    too_small = np.flatnonzero(order < len(needs)) - np.arange(len(needs))
    at_least = np.concatenate([np.cumsum(left_counts[::-1])[::-1], np.zeros(1, weights)])
    return Fraction(int((at_least[too_small] * right_counts[::-1]).sum()), total)


def _corners(axes: Sequence[Axis], budget: Budget) -> tuple[dict[int, list[tuple[int, int]]], int]:
    """Each corner's sum and signed density, by how many intervals it is a corner of; and their scale."""
    corners, scale = [(0, 0, 1)], 1
    for axis in axes:
        budget.check()
        lengths = math.prod(high - low for low, high, _ in axis.intervals)
        steps = [(0, term, weight * lengths) for term, weight in axis.points]
        for low, high, weight in axis.intervals:
            steps += [
                (1, low, weight * lengths // (high - low)),
                (1, high, -weight * lengths // (high - low)),
            ]
        common = math.gcd(axis.weight * lengths, *(density for *_, density in steps))
        corners = [
            (k + j, at + term, c * (d // common)) for k, at, c in corners for j, term, d in steps
        ]
        scale *= axis.weight * lengths // common
    by_dimension = defaultdict(list)
    for dimension, at, density in sorted(corners):
        by_dimension[dimension].append((at, density))
    return by_dimension, scale


def volume(axes: Sequence[Axis], goal: int, budget: Budget, *, wins_ties: bool) -> Fraction:
    (left, left_scale), (right, right_scale) = (_corners(half, budget) for half in _halves(axes))
    below = Fraction(0)
    for (one, ascending), (other, corners) in product(left.items(), right.items()):
        k = one + other
        binomials = [math.comb(k, j) for j in range(k + 1)]
        moments, passed, total = [0] * (k + 1), 0, 0
        for at, density in reversed(corners):
            budget.check()
            room = goal - at
            while passed < len(ascending) and ascending[passed][0] < room + (not wins_ties):
                term, power = ascending[passed]
                for j in range(k + 1):
                    moments[j] += power
                    power *= -term
                passed += 1
            value = 0
            for binomial, moment in zip(binomials, moments, strict=True):
                value = value * room + binomial * moment
            total += density * value
        below += Fraction(total, math.factorial(k))
    return 1 - below / (left_scale * right_scale)


def _distinct_sums(axes: Sequence[Axis]) -> int:
    """A bound on the size of a half's list, just before equal sums are merged."""
    unit = math.gcd(*(end - axis.ends[0] for axis in axes for end in axis.ends[1:])) or 1
    sums = sum(max(axis.ends) - min(axis.ends) for axis in axes) // unit + 1
    return min(
        math.prod(len(axis.ends) for axis in axes),
        sums * max((len(axis.ends) for axis in axes), default=1),
    )


def seconds(axes: Sequence[Axis], goal: int) -> float:
    """What a count should take on a 2 GHz core, from sizes alone; infinite if it would not fit in memory."""
    halves = _halves(axes)
    if dimensions := sum(1 for axis in axes if axis.intervals):
        sizes = [math.prod(len(axis.ends) for axis in half) for half in halves]
        if max(sizes) > _LARGEST_VOLUME_HALF:
            return math.inf
        words = 1 + max(max(map(abs, axis.ends)) for axis in axes).bit_length() / 30
        mixed = 1 + sum(1 for axis in axes if axis.intervals and axis.points)
        return 1e-4 + sum(sizes) * mixed * (
            2e-6 + dimensions * (3e-7 + 1e-9 * dimensions * words**2)
        )
    sizes = [_distinct_sums(half) for half in halves]
    if max(sizes) > _LARGEST_HALF:
        return math.inf
    return 6e-5 * (1 + len(axes)) + sum(sizes) * (1.2e-7 if _fits_int64(axes, goal) else 6e-7)


def precision(axes: Sequence[Axis], goal: int, budget: Budget, *, wins_ties: bool) -> Fraction:
    budget.check()
    if any(axis.intervals for axis in axes):
        return volume(axes, goal, budget, wins_ties=wins_ties)
    if math.prod(len(axis.points) for axis in axes) <= _EVERY_POINT:
        return every_point(axes, goal, wins_ties=wins_ties)
    return two_halves(axes, goal, budget, wins_ties=wins_ties)
