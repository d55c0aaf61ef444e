"""The counting programme on a grid, which gives a sound interval.

Rounding each term down to a multiple of a step makes the sum's distribution a short array, one
convolution per feature. The true sum is at least the rounded one, and at most that plus the
largest amounts that were rounded off. So the same array, read at two thresholds, bounds the
precision from both sides, and a finer step narrows the bounds. With many features the amounts
rounded off nearly average out, and a proven tail bound on them narrows the interval further.

The array holds floats. Every entry is a sum of non-negative products, so a convolution with m
products per entry adds less than (m + 8) / 2**52 to the total error. Running sums would cancel,
so they are taken in int64, in units of 2**-61. Negligible cells at either end are trimmed. The
bounds are widened by all of that.

Source: the dynamic programme of Izza and Marques-Silva, "On Computing Relevant Features for
Explaining NBCs", which assumes that the weights are integers already.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlcverify.engine.precision.laws import Law, Problem
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget

Masses = NDArray[np.float64]
Bounds = tuple[Fraction, Fraction]

_UNIT = 2.0**61
_BLOCK = 1 << 15
_TRIMMED = Fraction(1, 1 << 32)
_REMEMBERED_CELLS = 1 << 23


@dataclass(frozen=True)
class Kernel:
    """A law on the grid: cells with a probability, and runs of cells that each have one.

    Of the amount rounded off it keeps the most, the mean (rounded down) and the variance (up).
    """

    cells: list[tuple[int, float]]
    runs: list[tuple[int, int, float]]
    length: int
    rounded_off: int
    mean_off: int
    variance_off: int

    @property
    def roundings(self) -> int:
        return len(self.cells) + len(self.runs) + 8

    @cached_property
    def _by_probability(self) -> dict[float, list[int]]:
        groups: dict[float, list[int]] = {}
        for cell, probability in sorted(self.cells):
            groups.setdefault(probability, []).append(cell)
        return groups

    def convolve(self, masses: Masses) -> Masses:
        if not self.runs and 8 * len(self.cells) > self.length > 8:
            dense = np.zeros(self.length)
            for cell, probability in self.cells:
                dense[cell] = probability
            return np.convolve(masses, dense)
        size = len(masses)
        result = np.zeros(size + self.length - 1)
        # A block stays in the cache, and equally likely cells share one multiplication.
        for start in range(0, size, _BLOCK):
            block = masses[start : start + _BLOCK]
            for probability, cells in self._by_probability.items():
                scaled = probability * block
                for cell in cells:
                    target = result[start + cell : start + cell + len(block)]
                    np.add(target, scaled, out=target)
        if self.runs:
            running = np.cumsum((masses * _UNIT).astype(np.int64))
            for first, count, probability in self.runs:
                window = np.concatenate([running, np.full(count - 1, running[-1])])
                window[count:] -= running[: size - 1]
                result[first : first + len(window)] += window * (probability / _UNIT)
        return result


def _moment(law: Law, step: int, power: int) -> Fraction:
    """The mean of this power of the amount that is rounded off."""
    total = Fraction(sum(mass * (value % step) ** power for value, mass in law.atoms))
    for low, high, mass in law.segments:
        start, end = (
            x // step * step ** (power + 1) + (x % step) ** (power + 1) for x in (low, high)
        )
        total += Fraction(mass * (end - start), (power + 1) * (high - low))
    return total / law.mass


def _likely_rounded_off(kernels: list[Kernel], cells: int) -> tuple[int, int, Fraction]:
    """Bounds on the total rounded off, and the most probability with which each can fail.

    The amounts are independent, so Bernstein's inequality holds: their sum strays from its mean
    by sqrt(2 V L) + 2 b L / 3 with probability at most exp(-L), where V is its variance and b
    the most that one amount strays. Here L is 0.7 bits, and 0.7 is above ln 2.
    """
    bits = cells.bit_length()
    mean, variance = sum(k.mean_off for k in kernels), sum(k.variance_off for k in kernels)
    strays = max((max(k.mean_off + 1, k.rounded_off - k.mean_off) for k in kernels), default=0)
    reach = math.isqrt(14 * variance * bits // 10) + 14 * strays * bits // 30 + 2
    return mean - reach, mean + len(kernels) + reach, Fraction(1, 1 << bits)


def kernel_of(law: Law, shift: int) -> Kernel:
    """The step is 2**shift."""
    step = 1 << shift
    whole: Counter[int] = Counter()
    for value, mass in law.atoms:
        whole[value >> shift] += mass
    cells: dict[int, Fraction | int] = dict(whole)
    runs = []
    for low, high, mass in law.segments:
        first, last = low >> shift, high >> shift
        for cell in {first, last}:
            covered = min(high, cell + 1 << shift) - max(low, cell << shift)
            cells[cell] = cells.get(cell, 0) + Fraction(mass * covered, high - low)
        if last - first > 1:
            runs.append((first + 1, last - first - 1, mass * step / (law.mass * (high - low))))
    rounded_off = step if law.segments else max(value % step for value, _ in law.atoms)
    mean, square = (_moment(law, step, power) for power in (1, 2))
    probabilities = [(cell, float(mass / law.mass)) for cell, mass in cells.items()]
    return Kernel(
        probabilities,
        runs,
        (law.span >> shift) + 1,
        rounded_off,
        math.floor(mean),
        math.ceil(square - mean**2),
    )


def shift_for(span: int, cells: int) -> int:
    """The finest step that fits the span into that many cells."""
    return (span // cells).bit_length()


def first_keeping(threshold: int, shift: int, *, wins_ties: bool) -> int:
    """The first cell that keeps the prediction."""
    return (threshold - wins_ties >> shift) + 1


def float_error(kernels: list[Kernel], cells: int) -> Fraction:
    """Covers the convolutions, their running sums, and one sum over the result."""
    runs = sum(1 for kernel in kernels if kernel.runs)
    return Fraction(
        sum(kernel.roundings for kernel in kernels) + cells * (2 + runs // 256), 1 << 52
    )


@dataclass(frozen=True, eq=False)
class _Sum:
    """The distribution of the free features' rounded sum, from cell ``offset`` on."""

    shift: int
    free: int
    offset: int
    masses: Masses


class Programme:
    """A deletion pass frees one more feature at a time, so recent arrays are kept and extended."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._kernels: dict[tuple[int, int], Kernel] = {}
        self._recent: list[_Sum] = []

    def kernel(self, index: int, shift: int) -> Kernel:
        if (index, shift) not in self._kernels:
            self._kernels[index, shift] = kernel_of(self._problem.laws[index], shift)
        return self._kernels[index, shift]

    def _sum_of(self, free: int, shift: int) -> _Sum:
        usable = [
            known for known in self._recent if known.shift == shift and not known.free & ~free
        ]
        start = max(
            usable, key=lambda known: known.free.bit_count(), default=_Sum(shift, 0, 0, np.ones(1))
        )
        offset, masses = start.offset, start.masses
        for index in sorted(members(free ^ start.free), key=lambda i: self._problem.laws[i].span):
            self._budget.check()
            masses = self.kernel(index, shift).convolve(masses)
            matters = masses > float(_TRIMMED / 2) / len(masses)
            first = int(matters.argmax())
            offset, masses = (
                offset + first,
                masses[first : len(masses) - int(matters[::-1].argmax())],
            )
        self._recent = [known for known in self._recent if known is not start][-14:]
        self._recent += [start, found := _Sum(shift, free, offset, masses)]
        while (
            len(self._recent) > 2
            and sum(len(known.masses) for known in self._recent) > _REMEMBERED_CELLS
        ):
            del self._recent[0]
        return found

    def bounds(self, free: int, threshold: int, cells: int) -> Bounds:
        indexes = members(free)
        laws = [self._problem.laws[index] for index in indexes]
        shift = shift_for(sum(law.span for law in laws), cells)
        found = self._sum_of(free, shift)
        masses = found.masses
        kernels = [self.kernel(index, shift) for index in indexes]
        blur, error = (
            sum(law.blur for law in laws),
            float_error(kernels, cells) + len(laws) * _TRIMMED,
        )

        def beyond(threshold: int) -> Fraction:
            first = (
                first_keeping(threshold, shift, wins_ties=self._problem.wins_ties) - found.offset
            )
            return Fraction(float(masses[min(max(0, first), len(masses)) :].sum()))

        lower, upper = (
            beyond(threshold + blur),
            beyond(threshold - blur - sum(k.rounded_off for k in kernels)),
        )
        least, most, risk = _likely_rounded_off(kernels, cells)
        lower = max(lower, beyond(threshold + blur - least) - risk)
        upper = min(upper, beyond(threshold - blur - most) + risk)
        return lower - error, upper + error
