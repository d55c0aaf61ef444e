"""What a count of paths will cost. This only decides whether to try it, and no claim rests on it.

The layers are cheap beside the counting, and their widths tell its cost. So a row that is too large
is given up while they are still being grown.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import ceil, gcd
from typing import NamedTuple

from xlcverify.checker.effort import BeyondLimit, raised_limit
from xlcverify.checker.layers import Layer

MOST_COUNTING_BYTES = 10**9
MOST_COUNTING_STEPS = 4 * 10**7  # A step is the work for one node whose numbers are short.
TOO_MANY_TO_RECOUNT = "count, ffa: too large to recount"

NUMBER_BYTES = 40  # What Python takes for a number in a list, beside its bits.
EDGE_BYTES = 8
BITS_ADDED_IN_A_STEP = 10**4
BIT_PAIRS_MULTIPLIED_IN_A_STEP = 5 * 10**6
RECENT_LAYERS = 3


class Cost(NamedTuple):
    memory: int
    steps: int

    def plus(self, other: Cost) -> Cost:
        return Cost(self.memory + other.memory, self.steps + other.steps)

    def effort(self) -> int:
        """The least that allows it."""
        return 1 + max(self.memory // MOST_COUNTING_BYTES, self.steps // MOST_COUNTING_STEPS)


class LayerCosts:
    """A count is a number with digits of `digit_bits`, up to `highest_power` ("path_counts")."""

    def __init__(self, gaps: Sequence[int], goal: int, digit_bits: int, highest_power: int) -> None:
        self.gaps = gaps
        self.goal = goal
        self.digit_bits = digit_bits
        self.highest_power = highest_power
        self.spent = Cost(0, 0)
        self.layers_from_top = 1

    def of_layer(self, depth: int, width: int) -> Cost:
        need_bits = self.goal.bit_length()
        # The features that raise the power are taken to be spread evenly over the depths.
        all_bits = self.digit_bits * self.highest_power
        arriving_bits = all_bits * depth // len(self.gaps)
        finishing_bits = all_bits - arriving_bits

        kept_bits = need_bits
        steps = width + width * (need_bits + all_bits) // BITS_ADDED_IN_A_STEP
        if self.gaps[depth] != self.gaps[depth - 1]:
            kept_bits = max(need_bits, arriving_bits)
            steps += width * arriving_bits * finishing_bits // BIT_PAIRS_MULTIPLIED_IN_A_STEP
        return Cost(width * (EDGE_BYTES + NUMBER_BYTES + kept_bits // 8), steps)

    def admit(self, from_top: list[Layer], from_bottom: list[Layer]) -> None:
        """Adds the cost of the newest layer."""
        if len(from_top) > self.layers_from_top:
            self.layers_from_top = len(from_top)
            newest = self.of_layer(len(from_top) - 1, len(from_top[-1]))
        else:
            newest = self.of_layer(len(self.gaps) + 1 - len(from_bottom), len(from_bottom[-1]))
        self.spent = self.spent.plus(newest)
        if self.spent.effort() > raised_limit(1):
            raise BeyondLimit(TOO_MANY_TO_RECOUNT, self.forecast(from_top, from_bottom).effort())

    def forecast(self, from_top: list[Layer], from_bottom: list[Layer]) -> Cost:
        """The whole cost, if each side goes on growing as fast as it lately has."""
        before = [0, *accumulate(self.gaps)]
        unit = gcd(*self.gaps)
        top, bottom = Frontier(from_top), Frontier(from_bottom)
        total = self.spent
        while top.layers + bottom.layers <= len(self.gaps):
            if top.width <= bottom.width:
                side, depth = top, top.layers
            else:
                side, depth = bottom, len(self.gaps) - bottom.layers
            span = min(self.goal, before[-1] - before[depth]) - max(0, self.goal - before[depth])
            side.grow(most=span // unit + 3)
            total = total.plus(self.of_layer(depth, side.width))
        return total


class Frontier:
    """One side's newest layer, in a forecast."""

    def __init__(self, layers: list[Layer]) -> None:
        widths = [len(layer) for layer in layers[-RECENT_LAYERS - 1 :]]
        growths = [Fraction(after, before) for before, after in zip(widths, widths[1:])]
        self.growth = max([Fraction(1), *growths])
        self.width = widths[-1]
        self.layers = len(layers)

    def grow(self, most: int) -> None:
        self.width = min(most, ceil(self.width * self.growth))
        self.layers += 1
