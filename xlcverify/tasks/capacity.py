"""How many explanations a row may have before they are too many to hold, or to confirm."""

import math

SAMPLE = 100
"""How many are confirmed when there are too many to confirm them all."""

LIST_SHARE = 0.9
"""Of the time left, what a list's checks may take, where its count could be confirmed instead."""

_MOST_SETS = 2_000_000
_MOST_BITS = 1 << 26


def holdable_sets(features: int) -> int:
    """How many sets one record may hold, for memory's sake."""
    return min(_MOST_SETS, _MOST_BITS // features)


def checkable_sets(features: int, seconds: float, cost: int) -> int:
    """How many sets the oracles can be expected to confirm in this time, at the engine's ``cost`` each.

    This is a fixed rate and not a measured one, so that a row takes the same path on every
    run. The rate is about the slowest seen on a 2 GHz core.
    """
    sets = seconds / ((50 + 2 * features) * 1e-6 * cost)
    if math.isinf(sets):
        return holdable_sets(features)
    return min(holdable_sets(features), max(2 * SAMPLE, int(sets)))
