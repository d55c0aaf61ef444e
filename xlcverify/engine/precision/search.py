"""Branch and bound over the sets that might be smaller PAXps.

Precision is not monotone, so no set can be ruled out by its supersets. The bound imagines a
player who sees the sum so far before choosing whether to fix the next feature. No fixed choice
does better, and the player's best odds are one array per feature and number of choices left.
A branch is cut when even those odds, rounded in its favour, are below delta.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from xlcverify.engine.precision.meter import Meter
from xlcverify.engine.precision.rounded import Kernel, Masses, first_keeping, float_error, shift_for
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import OutOfBudgetError

_TABLE_CELLS = 1 << 23


def _odds_if_free(kernel: Kernel, odds: Masses) -> Masses:
    """``odds[t]`` is the chance of making up t more cells; below 0 it is 1.

    Scaling by a power of two keeps the convolution's running sums inside int64.
    """
    padded = np.concatenate([np.ones(kernel.length - 1), odds])
    scale = 2.0 ** len(padded).bit_length()
    return kernel.convolve(padded / scale)[kernel.length - 1 : len(padded)] * scale


def _odds_if_fixed(cells: int, odds: Masses) -> Masses:
    return np.concatenate([np.ones(min(cells, len(odds))), odds])[: len(odds)]


def candidates(meter: Meter, among: int, most: int, delta: Fraction) -> Iterator[int]:
    """Subsets of ``among``, of at most ``most`` features, that the bound cannot rule out.

    A feature whose own value is its least is never offered: freeing it cannot lower a precision.
    """
    problem, laws = meter.problem, meter.problem.laws
    helpful = (i for i in members(among) if laws[i].own > 0)
    if (
        delta == 1
    ):  # Certainty depends on the least sum alone, so the largest values are the best try.
        yield mask_of(sorted(helpful, key=lambda i: (-laws[i].own, not laws[i].can_be_zero))[:most])
        return
    choices = sorted(helpful, key=lambda i: -max(laws[i].span, laws[i].own))
    others = sorted(set(members(problem.varying)) - set(choices))
    most = min(most, len(choices))
    cells = min(1 << 14, _TABLE_CELLS // ((len(choices) + 1) * (most + 1)))
    if cells < 64:
        raise OutOfBudgetError("there are too many features to search")
    shift = shift_for(sum(max(laws[i].span, laws[i].own) for i in (*choices, *others)), cells)
    kernels = {i: meter.programme.kernel(i, shift) for i in (*choices, *others)}
    gains = {i: laws[i].own >> shift for i in choices}
    slack = sum(k.rounded_off + laws[i].blur for i, k in kernels.items())
    slack += sum(max(0, laws[i].own % (1 << shift) - kernels[i].rounded_off) for i in choices)
    need = first_keeping(problem.threshold - slack, shift, wins_ties=problem.wins_ties)
    need = min(max(need, 0), cells + 1)
    # The odds are scaled down by at most 4 * cells, which magnifies the error of running sums.
    enough = delta - 8 * cells * float_error(list(kernels.values()), cells)

    last = np.zeros(need + 1)
    last[0] = 1
    for index in others:
        meter.budget.check()
        last = _odds_if_free(kernels[index], last)
    odds = [[last] * (most + 1)]
    for index in reversed(choices):
        meter.budget.check()
        after = odds[-1]
        free = [_odds_if_free(kernels[index], table) for table in after]
        fixed = [_odds_if_fixed(gains[index], table) for table in after[:-1]]
        odds.append([free[0], *map(np.maximum, free[1:], fixed)])
    odds.reverse()

    branches: list[tuple[int, int, int, Masses]] = [(0, 0, need, np.ones(1))]
    while branches:
        meter.budget.check()
        place, chosen, lacking, masses = branches.pop()
        left, lacking = most - chosen.bit_count(), max(0, lacking)
        short = masses[:lacking]
        bound = (
            short @ odds[place][left][lacking - len(short) + 1 : lacking + 1][::-1]
            + masses[lacking:].sum()
        )
        if float(bound) < enough:
            continue
        if not left or place == len(choices):
            yield chosen
            continue
        index = choices[place]
        branches.append((place + 1, chosen, lacking, kernels[index].convolve(masses)))
        branches.append((place + 1, chosen | 1 << index, lacking - gains[index], masses))
