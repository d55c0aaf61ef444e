"""A precision, and a PAXp: a set whose precision is at least delta.

A set's precision is the probability that the prediction is kept when the other features are drawn
independently. That is the probability that their losses sum to less than the slack, or to the slack
itself if the prediction wins ties. It is computed exactly, as follows.

A loss's distribution function is a sum of *ramps* c * (t - a)**d / d!, each counted where t >= a.
A single value is a ramp of degree 0, and an even stretch is the difference of two of degree 1.
Adding independent losses multiplies their sums of ramps: degrees add, starts add, and coefficients
multiply. The features are multiplied out in two halves, which one sweep then joins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import comb, factorial, inf, lcm, nextafter, prod
from typing import NamedTuple

from xlcverify.checker.arithmetic import exact, in_whole_units, ratio_text
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Record,
    json_number,
    need,
    typed,
)
from xlcverify.checker.marginals import (
    MOST_SUMS,
    TOO_LARGE_TO_RECOUNT,
    Marginals,
    Stretch,
    uniform_stretches,
)

MOST_RECOUNT_STEPS = 2 * 10**7  # For one row.
PRECISION_KEYS = frozenset({"precision", "precision_exact", "distribution", "distribution_sha256"})
PAXP_KEYS = PRECISION_KEYS | {"explanation", "delta", "delta_exact", "minimal", "proved_minimal"}

Ramps = dict[tuple[int, int], int]  # The coefficient for each (degree, start).


class LossLaw(NamedTuple):
    """A distribution function: the sum of the ramps, divided by the total."""

    ramps: Ramps
    total: int


def loss_law(losses: Sequence[Stretch], scale: int) -> LossLaw:
    ramps: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for stretch in losses:
        start = int(stretch.start * scale)
        stop = int(stretch.stop * scale)
        if start == stop:
            ramps[0, start] += stretch.mass
        else:
            density = Fraction(stretch.mass, stop - start)
            ramps[1, start] += density
            ramps[1, stop] -= density
    mass = Fraction(sum(stretch.mass for stretch in losses))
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


class Recount:
    """The precisions of one row's sets. Only the features in `free` ever vary."""

    def __init__(self, row: BinaryRow, free: Iterable[str], table: Marginals | None) -> None:
        losses = {}
        for name in free:
            if table is None:
                stretches = uniform_stretches(row.readings[name].domain)
            else:
                stretches = table.stretches(row.model.features[name])
            losses[name] = [
                Stretch(row.loss_to_term(name, start), row.loss_to_term(name, stop), mass)
                for start, stop, mass in stretches
            ]
        scale = row.slack.denominator
        for stretches in losses.values():
            for stretch in stretches:
                scale = lcm(scale, stretch.start.denominator, stretch.stop.denominator)
        self.laws = {name: loss_law(stretches, scale) for name, stretches in losses.items()}
        self.slack = int(row.slack * scale)
        self.flip_goal = row.least_flipping_loss(scale)
        self.steps = 0

    def precision(self, fixed: Collection[str]) -> Fraction:
        laws = [law for name, law in self.laws.items() if name not in fixed]
        left, right = map(by_degree, self.halves(laws))
        kept = Fraction(0)
        for left_degree, right_degree in product(left, right):
            degree = left_degree + right_degree
            joined = self.sweep(left[left_degree], right[right_degree], degree)
            kept += Fraction(joined, factorial(degree))
        return kept / prod(law.total for law in laws)

    def halves(self, laws: Sequence[LossLaw]) -> list[Ramps]:
        highest_degree = sum(max(degree for degree, _ in law.ramps) for law in laws)
        steps_for_a_ramp = (2 + highest_degree) ** 2 // 4
        halves = [{(0, 0): 1}, {(0, 0): 1}]
        for law in sorted(laws, key=lambda law: -len(law.ramps)):
            smaller, larger = sorted(halves, key=len)
            size = len(smaller) * len(law.ramps)
            self.steps += 20 + steps_for_a_ramp * size
            is_in_reach = self.steps < MOST_RECOUNT_STEPS and size <= MOST_SUMS
            need(is_in_reach, TOO_LARGE_TO_RECOUNT, UNCONFIRMED)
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


def table_for(result: Record, distribution: Marginals | None) -> Marginals | None:
    """The table that a record's precision is over, or None for the uniform distribution."""
    if typed(result["distribution"], str) == "uniform":
        return None
    need(distribution is not None, "distribution.json is not in the manifest", MALFORMED)
    return distribution


def check_precision(result: Record, found: Fraction) -> None:
    lower, upper = map(json_number, typed(result["precision"], list))
    need(lower <= found <= upper, f"precision: it is about {float(found)}")
    stated = result["precision_exact"]
    need(stated in (None, ratio_text(found)), "precision_exact: a recount differs")
    if stated is not None:
        below = nextafter(nextafter(float(found), -inf), -inf)
        above = nextafter(nextafter(float(found), inf), inf)
        need(below <= lower and upper <= above, "precision: it is not the floats beside the value")


def check_paxp(row: BinaryRow, result: Record, distribution: Marginals | None) -> None:
    names = list(row.model.features)
    recount = Recount(row, names, table_for(result, distribution))
    fixed = result["explanation"]
    delta = exact(result["delta_exact"])
    need(0 < delta <= 1 and json_number(result["delta"]) == float(delta), "delta: wrong")
    found = recount.precision(fixed)
    need(found >= delta, "explanation: its precision is below delta")
    check_precision(result, found)
    for rival in paxp_rivals(result["minimal"], fixed, names):
        need(recount.precision(rival) < delta, f"minimal: {list(rival)} reaches delta too")


def paxp_rivals(
    minimal: str | None, fixed: Sequence[str], names: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """Every set that this kind of minimality says is below delta."""
    need(minimal in (None, "local", "subset", "smallest"), "minimal: unknown", MALFORMED)
    if minimal is None or not fixed:
        return
    sizes = [len(fixed) - 1] if minimal == "local" else range(len(fixed))
    for size in sizes:
        yield from combinations(names if minimal == "smallest" else fixed, size)
