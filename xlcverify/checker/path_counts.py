"""How many AXps there are, and how many hold each feature, by counting the paths of "layers".

One pass from the top counts the paths that *arrive* at each node. One from the bottom counts those
that *finish* from it, with the need met. An AXp holds a feature if its path takes a fixing edge out
of that feature's layer, so the number of those is the sum, over such edges, of the paths that arrive
at the start times the paths that finish from the end. Two features with equal gaps can be swapped
in any set, so they have equal counts, and the sum is taken for only the first of them.

WFFA needs these counts for each size of AXp. So a path does not count as 1, but as B to the power of
the number of features that it fixes. Joining two paths multiplies these values, so the passes are
unchanged, and a result is then the sum over k of (the AXps of size k) times B to the k. B is a power
of 2, and more than the number of sets of any size that an AXp can have. So the counts are just the
result's digits in base B. Where AXps hold most of the features, the power is the number that a path
releases instead, which keeps the numbers short.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import comb

from xlcverify.checker.attribution import Tally
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.layer_costs import LayerCosts
from xlcverify.checker.layers import Edges, edges_between, grow_layers


class SizeDigits:
    """How counts by size are the digits of one number, for gaps that descend."""

    def __init__(self, gaps: Sequence[int], goal: int) -> None:
        # No fewer features reach the goal than the largest gaps take. And an AXp falls short without
        # one of its features, so it has no more than the smallest gaps take.
        smallest = bisect_left([0, *accumulate(gaps)], goal)
        largest = bisect_left([0, *accumulate(reversed(gaps))], goal)
        self.sizes = range(smallest, largest + 1)
        self.features = len(gaps)

        commonest = min(max(smallest, self.features // 2), largest)  # The size with the most sets.
        self.bits = comb(self.features, commonest).bit_length()

        most_released = self.features - smallest
        self.counts_fixed = largest <= most_released
        self.highest_power = min(largest, most_released)
        self.fixing_shift = self.bits if self.counts_fixed else 0
        self.releasing_shift = 0 if self.counts_fixed else self.bits

    def by_size(self, number: int) -> Counter[int]:
        counts: Counter[int] = Counter()
        for size in self.sizes:
            power = size if self.counts_fixed else self.features - size
            counts[size] = (number >> (power * self.bits)) & ((1 << self.bits) - 1)
        return counts


def count_axps(row: BinaryRow) -> Tally:
    gaps = sorted(filter(None, row.whole_gaps.values()), reverse=True)
    in_none: Counter[int] = Counter()
    if row.keep_goal <= 0:  # The only AXp is the empty set.
        return Tally(1, dict.fromkeys(row.whole_gaps, in_none))

    count, holding = count_paths(gaps, row.keep_goal)
    holding[0] = in_none  # A feature with no gap is always one to spare.
    return Tally(count, {name: holding[gap] for name, gap in row.whole_gaps.items()})


def count_paths(gaps: Sequence[int], goal: int) -> tuple[int, dict[int, Counter[int]]]:
    """The number of AXps, and for each gap, how many of each size hold one given feature with it."""
    digits = SizeDigits(gaps, goal)
    costs = LayerCosts(gaps, goal, digits.bits, digits.highest_power)
    graph = list(layered_graph(gaps, goal, costs))
    arrivals = arrivals_at_first_of_each_gap(gaps, graph, digits)

    holding = {}
    finishing = [1, 0]  # After the last feature, a path has met its need or is dead.
    for depth in reversed(range(len(gaps))):
        edges = graph.pop()
        if depth in arrivals:
            starts = zip(arrivals.pop(depth), edges.fixing)
            through = sum(paths * finishing[end] for paths, end in starts)
            holding[gaps[depth]] = digits.by_size(through << digits.fixing_shift)
        finishing = finishing_above(edges, finishing, digits)

    _, from_the_goal, _ = finishing
    return sum(digits.by_size(from_the_goal).values()), holding


def layered_graph(gaps: Sequence[int], goal: int, costs: LayerCosts) -> Iterator[Edges]:
    layers = grow_layers(gaps, goal, costs.admit)
    for gap in gaps:
        layer = layers.pop(0)  # Its memory is wanted for the counts.
        yield edges_between(layer, gap, layers[0])


def arrivals_at_first_of_each_gap(
    gaps: Sequence[int], graph: Sequence[Edges], digits: SizeDigits
) -> dict[int, list[int]]:
    """By depth, the paths that arrive at each node."""
    arrivals = {}
    arriving = [0, 1]  # Every path starts from the goal.
    for depth, edges in enumerate(graph):
        if depth == 0 or gaps[depth] != gaps[depth - 1]:
            arrivals[depth] = arriving
        arriving = arriving_below(edges, arriving, digits)
    return arrivals


def arriving_below(edges: Edges, arriving: Sequence[int], digits: SizeDigits) -> list[int]:
    fixing_shift, releasing_shift = digits.fixing_shift, digits.releasing_shift
    below = [0] * (edges.dead + 1)
    for paths, if_fixed, if_released in zip(arriving, edges.fixing, edges.releasing):
        if paths:
            below[if_fixed] += paths << fixing_shift
            below[if_released] += paths << releasing_shift
    return below


def finishing_above(edges: Edges, finishing: Sequence[int], digits: SizeDigits) -> list[int]:
    fixing_shift, releasing_shift = digits.fixing_shift, digits.releasing_shift
    above = [
        (finishing[if_fixed] << fixing_shift) + (finishing[if_released] << releasing_shift)
        for if_fixed, if_released in zip(edges.fixing, edges.releasing)
    ]
    above.append(0)  # No dead path finishes.
    return above
