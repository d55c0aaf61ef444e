"""The counting programme without rounding, for small problems and for exact ties with delta.

A distribution function is kept as a sum of terms c * max(0, t - a)**k / k!. A point at a is a
step (k = 0), and an interval is a ramp (k = 1) that starts at one end and is cancelled at the
other. Adding independent variables adds the a's and the k's and multiplies the c's, and terms
that coincide collapse. Without intervals the features go into two tables that are matched by
binary search, so the work is the square root of the number of points.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from xlcverify.engine.precision.laws import Law
from xlcverify.support.budget import Budget

_Terms = dict[tuple[int, int], int]


def _size(laws: Sequence[Law]) -> int:
    """A bound on the number of terms: every combination, or every multiple of the common unit."""
    points = [p for law in laws for part in (*law.atoms, *law.segments) for p in part[:-1]]
    sums = sum(law.span for law in laws) // (math.gcd(*points) or 1) + 1
    degrees = 1 + sum(1 for law in laws if law.segments and law.atoms)
    return min(math.prod(len(law.atoms) + 2 * len(law.segments) for law in laws), sums * degrees)


def _tables(laws: Sequence[Law]) -> tuple[list[Law], list[Law]]:
    if any(law.segments for law in laws):
        return list(laws), []
    tables: tuple[list[Law], list[Law]] = [], []
    sizes = [1, 1]
    for law in sorted(laws, key=lambda law: -len(law.atoms)):
        side = sizes[1] < sizes[0]
        tables[side].append(law)
        sizes[side] *= len(law.atoms)
    return tables


def work(laws: Sequence[Law]) -> float:
    """About how many dictionary updates an exact answer takes."""
    if runs := [law for law in laws if law.blur]:
        rest = [law for law in laws if not law.blur]
        if len(runs) > 1 or runs[0].is_curved or any(law.segments for law in rest):
            return math.inf
        return min(_size(rest) * (4 + len(runs[0].segments) + len(runs[0].atoms)), 1 << 100)
    total = 0
    for table in filter(None, _tables(laws)):
        size, parts = _size(table), [len(law.atoms) + 2 * len(law.segments) for law in table]
        total += min(2 * math.prod(parts), size * sum(parts))
        power_bits = sum(law.span.bit_length() for law in table if law.segments)
        total += size * (power_bits // 600) ** 2
    return total if total < 1 << 100 else math.inf


def _distribution(laws: Sequence[Law], budget: Budget) -> tuple[_Terms, int]:
    """The terms, with whole coefficients, and the denominator that they share."""
    terms: _Terms = {(0, 0): 1}
    denominator = 1
    for law in laws:
        lengths = math.lcm(*(high - low for low, high, _ in law.segments))
        parts = [(value, 0, mass * lengths) for value, mass in law.atoms]
        for low, high, mass in law.segments:
            slope = mass * lengths // (high - low)
            parts += [(low, 1, slope), (high, 1, -slope)]
        grown: defaultdict[tuple[int, int], int] = defaultdict(int)
        for value, degree, factor in parts:
            budget.check()
            for (start, power), coefficient in terms.items():
                grown[start + value, power + degree] += coefficient * factor
        terms, denominator = grown, denominator * law.mass * lengths
    return terms, denominator


def _beside_integers(run: Law, rest: Sequence[Law], least: int, budget: Budget) -> Fraction:
    """One feature has too many whole values to list, and they are counted by division."""
    terms, total = _distribution(rest, budget)
    kept = 0
    for (start, _), ways in terms.items():
        budget.check()
        kept += ways * sum(mass for value, mass in run.atoms if start + value >= least)
        for low, high, count in run.segments:
            kept += ways * min(
                count, max(0, (start + high - least) * (count - 1) // (high - low) + 1)
            )
    return Fraction(kept, total * run.mass)


def precision(laws: Sequence[Law], threshold: int, budget: Budget, *, wins_ties: bool) -> Fraction:
    if run := next((law for law in laws if law.blur), None):
        return _beside_integers(
            run, [law for law in laws if law is not run], threshold + (not wins_ties), budget
        )
    (first, first_total), (second, second_total) = (_distribution(t, budget) for t in _tables(laws))
    ordered = sorted(second)
    starts = [start for start, _ in ordered]
    below = list(accumulate((second[key] for key in ordered), initial=0))
    losing: defaultdict[int, int] = defaultdict(int)
    for (start, power), coefficient in first.items():
        if not power:
            losing[0] += (
                coefficient * below[bisect_left(starts, threshold - start + (not wins_ties))]
            )
        elif start < threshold:
            budget.check()
            losing[power] += coefficient * (threshold - start) ** power
    lost = sum(
        (Fraction(total, math.factorial(power)) for power, total in losing.items()), Fraction(0)
    )
    return 1 - lost / (first_total * second_total)
