"""The distribution of a sum of rounded terms, and the bounds that it gives on a precision.

Chances are whole numbers of 2**-62. They are only ever rounded down or dropped, so the chance that is
kept for a cell is at most its true one. The cells that keep the prediction even with every term
rounded down thus give a lower bound. The cells that lose it even with every term rounded up give a
lower bound on losing, and so an upper bound. Whatever was dropped only widens the gap between them.

The remainders of many terms are seldom all small or all large. Hoeffding's inequality says how seldom,
which gives a second pair of bounds that are as certain as the first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlcverify.oracles.solvers.enclosure.rounding import Rounded
from xlcverify.support.budget import Budget

Chances = NDArray[np.int64]

_LIMB = 31
_LOW_LIMB = (1 << _LIMB) - 1
_CERTAIN = 1 << 2 * _LIMB
_NEGLIGIBLE = _CERTAIN >> 36  # What each term may drop at either end of the array.
_SMALL_DENOMINATOR = 1 << 10
_BLOCK = 1 << 15  # So many cells stay in the processor's cache.
_RISK_BITS = range(6, 38, 2)


class Bounds(NamedTuple):
    lower: Fraction
    upper: Fraction
    is_counted: bool = False


def _times(chances: Chances, factor: Fraction) -> Chances:
    """Rounded down. The factor is at most 1, and nothing here reaches 2**63."""
    if factor.denominator <= _SMALL_DENOMINATOR:
        return chances // factor.denominator * factor.numerator
    upper, lower = divmod(factor.numerator * _CERTAIN // factor.denominator, 1 << _LIMB)
    high, low = chances >> _LIMB, chances & _LOW_LIMB
    product: Chances = high * upper + (high * lower >> _LIMB) + (low * upper >> _LIMB)
    return product


def _blocks(chances: Chances, budget: Budget) -> Iterator[tuple[int, Chances]]:
    for start in range(0, len(chances), _BLOCK):
        budget.check()
        yield start, chances[start : start + _BLOCK]


def _moving_totals(totals: Chances, length: int) -> Chances:
    """From the running totals of some chances: those of each so many neighbours."""
    moving = np.concatenate([totals, np.full(length - 1, totals[-1])])
    moving[length:] -= totals[:-1]
    return moving


def _convolved(chances: Chances, term: Rounded, budget: Budget) -> Chances:
    result = np.zeros(len(chances) + term.length - 1, np.int64)
    for start, block in _blocks(chances, budget):
        for chance, cells in term.cells.items():
            share = _times(block, chance)
            for cell in cells:
                target = result[start + cell : start + cell + len(share)]
                target += share
    if term.runs:
        totals = np.cumsum(chances)
        for first, length, chance in term.runs:
            for start, block in _blocks(_moving_totals(totals, length), budget):
                target = result[first + start : first + start + len(block)]
                target += _times(block, chance)
    return result


@dataclass(frozen=True)
class Sum:
    """``chances[k]`` is at most the chance that the terms' cells add up to ``first`` + k."""

    terms: tuple[Rounded, ...]
    first: int
    chances: Chances

    @classmethod
    def of_nothing(cls) -> "Sum":
        return cls((), 0, np.array([_CERTAIN], np.int64))

    def plus(self, term: Rounded, budget: Budget) -> "Sum":
        chances = _convolved(self.chances, term, budget)
        matters = chances > _NEGLIGIBLE // len(chances)
        start = int(matters.argmax())
        stop = len(chances) - int(matters[::-1].argmax())
        return Sum((*self.terms, term), self.first + start, chances[start:stop])

    def bounds(self, step: int, need: int) -> Bounds:
        """On the chance of keeping. A sum of ``need`` or more keeps, and one of 1 less or below loses."""
        totals = np.cumsum(self.chances)
        origin = sum(term.origin for term in self.terms)
        stray = sum(term.stray for term in self.terms)

        def short_with(added: int) -> int:
            """The chance of the cells that do not reach the need when this is added."""
            first_enough = -((origin + added - need) // step)
            cells = min(first_enough - self.first, len(totals))
            return int(totals[cells - 1]) if cells > 0 else 0

        kept = lost = 0
        for least, most, risk in _remainders(self.terms):
            kept = max(kept, int(totals[-1]) - short_with(least - stray) - risk)
            lost = max(lost, short_with(most + stray) - risk)
        return Bounds(Fraction(kept, _CERTAIN), 1 - Fraction(lost, _CERTAIN))


class _Remainders(NamedTuple):
    """Their sum is below ``least`` with a chance of at most ``risk``, and likewise above ``most``."""

    least: int
    most: int
    risk: int


def _remainders(terms: Sequence[Rounded]) -> Iterator[_Remainders]:
    """Independent amounts, each from 0 to some c, sum to t over their mean with a chance of at most
    exp(-2 t**2 / sum of c**2), and likewise under it (Hoeffding, 1963).

    That is at most 2**-bits once t**2 is 0.35 bits times that sum, since 0.7 is above ln 2.
    """
    yield _Remainders(0, sum(term.most_remainder for term in terms), 0)
    mean = sum(term.mean_remainder for term in terms)
    squares = sum(term.most_remainder**2 for term in terms)
    for bits in _RISK_BITS:
        reach = math.isqrt(35 * bits * squares // 100) + 1
        yield _Remainders(mean - reach, mean + len(terms) + reach, _CERTAIN >> bits)


class Size(NamedTuple):
    """The most cells in an array, and the time on a 2 GHz core. Both come from sizes alone."""

    cells: int
    seconds: float


def size_of(start: Sum, terms: Sequence[Rounded]) -> Size:
    """Of adding these terms in order. The ends that are dropped keep an array within Hoeffding's reach."""
    cells = most = len(start.chances)
    squares = sum(term.length**2 for term in start.terms)
    seconds = 1e-4
    for term in terms:
        grown = cells + term.length - 1
        work = term.passes * cells + (4 * grown) + 12 * sum(run.length for run in term.runs)
        seconds += 2e-5 + 1.5e-6 * term.passes + 7e-10 * min(work, 1 << 100)
        squares += term.length**2
        most = max(most, grown)
        cells = min(grown, 8 * math.isqrt(squares))
    return Size(most, seconds)
