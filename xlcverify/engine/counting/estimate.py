"""FFA from a uniform sample of AXps, with a margin that holds at any sample size.

Each FFA and WFFA is the mean of N independent values in [0, 1]. By Hoeffding's inequality and a
union bound over all 2n of them, every one is within sqrt(ln(4n / (1 - confidence)) / 2N) of its
true value, with the stated confidence.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import compress

import numpy as np

from xlcverify.engine.counting.sampler import Bits, Sampler
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget, OutOfBudgetError

_BATCH_BITS = 1 << 25
_FRUITLESS = 2_000_000
_FEW_STATES = 256


@dataclass(frozen=True)
class Estimate:
    """``examples`` are a few of the AXps behind it. Without a margin there is no error bound."""

    ffa: list[float]
    wffa: list[float]
    samples: int
    examples: list[int]
    count: int | None = None
    margin: float | None = None


def _batches(sampler: Sampler, problem: Threshold, wanted: int, patience: int) -> Iterator[Bits]:
    """Until there are enough, or ``patience`` attempts have all failed."""
    while sampler.accepted < wanted and (sampler.accepted or sampler.attempts < patience):
        lacking = wanted - sampler.accepted
        attempts = 64 + int(1.05 * lacking * (sampler.attempts + 1) / (sampler.accepted + 1))
        yield sampler.draw(min(attempts, 1 << 14, _BATCH_BITS // len(problem.gaps)))[:, :lacking]


def _masks(problem: Threshold, bits: Bits) -> list[int]:
    return [mask_of(compress(problem.features, column)) for column in bits.T.tolist()]


def random_sets(problem: Threshold, wanted: int, seed: int, budget: Budget) -> list[int]:
    """Up to ``wanted`` distinct minimal sets, drawn uniformly. A rough sampler is enough for most problems."""
    sets: list[int] = []
    if 0 < problem.need <= problem.rest[0]:
        with suppress(OutOfBudgetError):
            sets = _masks(problem, Sampler(problem, seed, budget, _FEW_STATES).draw(4 * wanted))
            if len(sets) < wanted:
                sampler = Sampler(problem, seed + 1, budget)
                for bits in _batches(sampler, problem, wanted - len(sets), 20_000):
                    sets += _masks(problem, bits)
                    budget.check()
    return list(dict.fromkeys(sets[:wanted]))


def estimate(
    problem: Threshold, margin: float, confidence: float, seed: int, examples: int, budget: Budget
) -> Estimate:
    """Stops at the margin or at the end of the budget. Raises OutOfBudgetError if it drew nothing."""
    width = problem.width
    if problem.need <= 0:
        return Estimate([0.0] * width, [0.0] * width, 1, [0], 1, 0.0)
    spread = math.log(4 * len(problem.gaps) / (1 - confidence)) / 2
    wanted = math.floor(spread / margin**2) + 1
    sampler = Sampler(problem, seed, budget)
    totals, samples, kept = np.zeros((len(problem.gaps), 2)), 0, list[int]()
    with suppress(OutOfBudgetError):
        for bits in _batches(sampler, problem, wanted, _FRUITLESS):
            samples += bits.shape[1]
            totals[:, 0] += bits.sum(axis=1)
            totals[:, 1] += np.einsum("ij,j->i", bits, 1 / bits.sum(axis=0))
            kept += _masks(problem, bits[:, : examples - len(kept)])
            budget.check()
    if not samples:
        raise OutOfBudgetError(f"the sampler found no AXp in {sampler.attempts:,} attempts")

    # Equal gaps have equal shares, and an average of such values obeys the same bound.
    sizes = np.array(list(Counter(problem.gaps).values()))
    shares = np.zeros((width, 2))
    means = np.add.reduceat(totals, np.cumsum(sizes) - sizes) / (samples * sizes[:, None])
    shares[problem.features] = np.repeat(means, sizes, axis=0)
    with localcontext(prec=3):
        count = int(Decimal(sampler.log_count()).exp().to_integral_value())
    reached = margin if samples >= wanted else min(1.0, math.sqrt(spread / samples))
    ffa, wffa = shares.T.tolist()
    return Estimate(ffa, wffa, samples, list(dict.fromkeys(kept)), count, reached)
