"""Predicting the size of the search tree from a thinned copy of it. Used only to choose a method."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlcverify.engine.threshold.reduction import Threshold

_PARTICLES = 2048
_HOPELESS = 1e15
_FLOAT_RANGE = 40


@dataclass(frozen=True)
class Forecast:
    """About how many minimal sets there are, and how many branches are open after each gap."""

    sets: float
    open: list[float]


def forecast(problem: Threshold) -> Forecast:
    shift = max(0, problem.rest[0].bit_length() - 900)
    # Floats would lose gaps that are far below the sum, and those can hold nearly all the sets.
    exact = bool(problem.gaps) and problem.rest[0] > problem.gaps[-1] << _FLOAT_RANGE

    def number(value: int) -> Any:
        return value if exact else float(value >> shift)

    need = min(max(0, problem.need), 2 * problem.rest[0] + 1)  # The bias can dwarf every gap.
    needs, weight, sets = np.array([number(need)], object if exact else float), 1.0, 0.0
    branches = [1.0]
    for gap, rest in zip(problem.gaps, problem.rest[1:], strict=True):
        taken = needs - np.array(number(gap), needs.dtype)
        sets += weight * np.count_nonzero(taken <= 0)
        needs = np.concatenate(
            [taken[taken > 0], needs[needs <= np.array(number(rest), needs.dtype)]]
        )
        if len(needs) > _PARTICLES:
            needs, weight = np.sort(needs)[len(branches) % 2 :: 2], 2 * weight
        branches.append(weight * len(needs))
        if branches[-1] > _HOPELESS:
            return Forecast(math.inf, branches + [math.inf] * (len(problem.rest) - len(branches)))
    return Forecast(sets, branches)
