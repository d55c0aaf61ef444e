"""A precision counted exactly: the probability that the free losses together keep the prediction.

A loss's distribution function is a sum of *ramps* c * (t - a)**d / d!, each counted where t >= a.
A single value is a ramp of degree 0, and an even stretch is the difference of two of degree 1.
Adding independent losses multiplies their sums of ramps: degrees add, starts add, and coefficients
multiply. The features are multiplied out in two halves, which one sweep then joins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import comb, factorial, gcd, isqrt, lcm, prod
from typing import NamedTuple

from xlcverify.checker.arithmetic import in_whole_units
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.effort import need_within_limit, raised_limit
from xlcverify.checker.free_losses import FreeLoss
from xlcverify.checker.spreads import Spread

MOST_RECOUNT_STEPS = 2 * 10**7  # For one row.
MOST_SUMS = 2**19  # In one half of a recount.
STEPS_TO_LIST_A_VALUE = 20
TOO_LARGE_TO_RECOUNT = "precision: too large to recount"

Ramps = dict[tuple[int, int], int]  # The coefficient for each (degree, start).


class LossLaw(NamedTuple):
    """A distribution function: the sum of the ramps, divided by the total."""

    ramps: Ramps
    total: int


def loss_law(losses: Sequence[Spread], scale: int) -> LossLaw:
    ramps: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for spread in losses:
        start = int(spread.start * scale)
        stop = int(spread.stop * scale)
        if start == stop:
            ramps[0, start] += spread.mass
        else:
            density = Fraction(spread.mass, stop - start)
            ramps[1, start] += density
            ramps[1, stop] -= density
    mass = Fraction(sum(spread.mass for spread in losses))
    unit = lcm(mass.denominator, *(coefficient.denominator for coefficient in ramps.values()))
    return LossLaw(in_whole_units(ramps, unit), int(mass * unit))


def ramps_of_sum(first: Ramps, second: Ramps) -> Ramps:
    found: Ramps = {}
    for (degree, start), coefficient in first.items():
        for (other_degree, other_start), other_coefficient in second.items():
            key = degree + other_degree, start + other_start
            found[key] = found.get(key, 0) + coefficient * other_coefficient
    return found


def by_degree(ramps: Ramps) -> dict[int, list[tuple[int, int]]]:
    """For each degree, its (start, coefficient) pairs with the greatest start first."""
    groups = defaultdict(list)
    for (degree, start), coefficient in sorted(ramps.items(), reverse=True):
        groups[degree].append((start, coefficient))
    return groups


def steps_for_a_ramp(highest_degree: int) -> int:
    return (2 + highest_degree) ** 2 // 4


def can_be_listed(loss: FreeLoss) -> bool:
    return loss.ramp_count is not None and loss.ramp_count <= raised_limit(MOST_SUMS)


def likely_recount_steps(losses: Collection[FreeLoss], scale: int) -> int:
    """A guess from sizes, for losses that can be listed. The scale makes their spreads' ends whole."""
    counts = [loss.ramp_count or 0 for loss in losses]
    sums_made = 4 * isqrt(prod(counts))
    is_curved = any(loss.is_curved for loss in losses)
    if (
        sums_made > sum(counts) ** 2 and not is_curved
    ):  # Small whole weights have few distinct sums.
        unit = 0
        for loss in losses:
            for start, stop, mass, whole in loss.rough.spreads:
                length = int((stop - start) * scale)
                spacing = length // (int(mass) - 1) if whole and length else length
                unit = gcd(unit, int((start - loss.least) * scale), spacing)
        span = int(sum(loss.most - loss.least for loss in losses) * scale)
        sums_made = min(sums_made, (span // (unit or 1) + 1) * sum(counts) // 4)
    degree = sum(loss.is_continuous for loss in losses)
    return STEPS_TO_LIST_A_VALUE * sum(counts) + steps_for_a_ramp(degree) * sums_made


class ExactCount:
    """For one row. Each of the losses must be one that can be listed."""

    def __init__(self, row: BinaryRow, losses: Mapping[str, FreeLoss]) -> None:
        spreads = {name: loss.exact_spreads() for name, loss in losses.items()}
        scale = row.slack.denominator
        for own in spreads.values():
            for spread in own:
                scale = lcm(scale, spread.start.denominator, spread.stop.denominator)
        self.laws = {name: loss_law(own, scale) for name, own in spreads.items()}
        self.slack = int(row.slack * scale)
        self.flip_goal = row.least_flipping_loss(scale)
        self.steps = 0

    def precision(self, free: Collection[str]) -> Fraction:
        laws = [law for name, law in self.laws.items() if name in free]
        left, right = map(by_degree, self.halves(laws))
        kept = Fraction(0)
        for left_degree, right_degree in product(left, right):
            degree = left_degree + right_degree
            joined = self.sweep(left[left_degree], right[right_degree], degree)
            kept += Fraction(joined, factorial(degree))
        return kept / prod(law.total for law in laws)

    def halves(self, laws: Sequence[LossLaw]) -> list[Ramps]:
        highest_degree = sum(max(degree for degree, _ in law.ramps) for law in laws)
        halves = [{(0, 0): 1}, {(0, 0): 1}]
        for law in sorted(laws, key=lambda law: -len(law.ramps)):
            smaller, larger = sorted(halves, key=len)
            size = len(smaller) * len(law.ramps)
            self.steps += 20 + steps_for_a_ramp(highest_degree) * size
            need_within_limit(self.steps, MOST_RECOUNT_STEPS, TOO_LARGE_TO_RECOUNT)
            need_within_limit(size, MOST_SUMS, TOO_LARGE_TO_RECOUNT)
            halves = [ramps_of_sum(smaller, law.ramps), larger]
        return halves

    def sweep(self, left: list[tuple[int, int]], right: list[tuple[int, int]], degree: int) -> int:
        """The sum of c * k * (slack - a - b)**degree, over the (a, c) on the left and the (b, k) on
        the right whose loss a + b keeps the prediction.

        As a falls, more of the right is counted. The binomial theorem needs only its moments.
        """
        waiting = list(right)
        binomials = [comb(degree, power) for power in range(degree + 1)]
        moments = [0] * (degree + 1)
        found = 0
        for start, coefficient in left:
            while waiting and start + waiting[-1][0] < self.flip_goal:
                other_start, other_coefficient = waiting.pop()
                for power in range(degree + 1):
                    moments[power] += other_coefficient * (-other_start) ** power
            room = self.slack - start
            for power, moment in enumerate(moments):
                found += coefficient * binomials[power] * moment * room ** (degree - power)
        return found
