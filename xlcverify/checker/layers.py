"""A graph in layers, whose paths are the AXps of a row. It can be far smaller than their list.

By "binary", the AXps are the minimal sets whose gaps reach a goal. Take the features in descending
order of gap, and *fix* or *release* each in turn. The *need* is the goal less the gaps fixed so far.
Once the need is 0 or less it is *met*, and all the remaining features are released.

1. The ways to meet the need are exactly the AXps. The set that is fixed reaches the goal, and it
   did not before its last feature, which has its smallest gap. So it has none to spare. Conversely,
   an AXp falls short without its last feature, so its need is met there and no sooner.

2. Which choices are left depends only on the depth and the need. So all the paths that arrive at
   one depth with one need can share a node. The nodes at a depth are its *layer*.

3. A need can be rounded up to the next sum of some of the remaining gaps. All that is ever asked
   of a need is whether such a sum reaches it, and the rounding changes no answer. If no sum is that
   large, the need cannot be met, and the path is *dead*.

So a layer is an ascending list of numbers, which starts with 0 for the need that is met, and a need
belongs to the first of them that is at least as large. That is right for two kinds of list. One has
every need that can arise at its depth and be met, and is made from the layer above. The other has
the sums of the remaining gaps, and is made from the layer below. Either can double at each step, so
they are grown from both ends, always on the narrower side, until they join.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

Layer = list[int]
MET = 0  # The place, in every layer, of the need that is met.


class Edges(NamedTuple):
    """For each node of a layer, the place in the next one to which each choice leads.

    The place after the last node of that next layer is `dead`.
    """

    fixing: Sequence[int]
    releasing: Sequence[int]
    dead: int


def next_needs(above: Layer, gap: int, remaining: int) -> Layer:
    """The needs after one more choice. Those above the sum of the remaining gaps are dead."""
    merged = sorted(above + [need - gap for need in above if need > gap])
    return distinct(merged[: bisect_right(merged, remaining)])


def next_sums(below: Layer, gap: int, least_need: int, goal: int) -> Layer:
    """The sums with one more gap, as far as a need can be rounded to them.

    No need at this depth is less than `least_need`, or more than the goal. So the sums that matter
    run from there to the first that reaches the goal. Each is a sum that mattered in the layer
    below, with or without this gap, because the least need is lower there by just this gap.
    """
    merged = sorted(below + [total + gap for total in below])
    first = bisect_left(merged, max(least_need, 1))
    last = bisect_left(merged, goal)
    return [0, *distinct(merged[first : last + 1])]


def distinct(ascending: Layer) -> Layer:
    return [number for number, _ in groupby(ascending)]


def grow_layers(
    gaps: Sequence[int], goal: int, admit: Callable[[list[Layer], list[Layer]], None]
) -> list[Layer]:
    """A layer before each gap, and one after the last. The gaps descend, and the goal is above 0.

    `admit` sees the layers so far, from the top and from the bottom, and raises if they are too large.
    """
    before = [0, *accumulate(gaps)]  # The sum of the gaps above each depth.
    from_top = [[0, goal]]
    from_bottom = [[0]]
    while len(from_top) + len(from_bottom) <= len(gaps):
        if len(from_top[-1]) <= len(from_bottom[-1]):
            depth = len(from_top)
            remaining = before[-1] - before[depth]
            from_top.append(next_needs(from_top[-1], gaps[depth - 1], remaining))
        else:
            depth = len(gaps) - len(from_bottom)
            least_need = goal - before[depth]
            from_bottom.append(next_sums(from_bottom[-1], gaps[depth], least_need, goal))
        admit(from_top, from_bottom)
    return from_top + from_bottom[::-1]


def edges_between(layer: Layer, gap: int, below: Layer) -> Edges:
    fixing = array("I", (bisect_left(below, need - gap) for need in layer))
    releasing = array("I", (bisect_left(below, need) for need in layer))
    dead = len(below)
    fixing[MET] = dead  # Any further feature would be one to spare.
    return Edges(fixing, releasing, dead)
