"""The graph in Python's integers, for any number of gaps and paths, where the states are few.

Layers grow from the top as distinct needs and from the bottom as distinct sums, always on the narrower side.
A number of paths for each size is one integer, with a field of bits for each size. Adding two adds all sizes at
once, a shift takes one more gap, and a product joins the paths to a state with those from it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from xlcverify.oracles.solvers.layers.census import BySize, Census
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled

_MOST_STATES = 6_000_000
_MOST_BYTES = 1 << 30
_NOWHERE = -1


class _Layer(NamedTuple):
    """Where each state leads in the next layer, which has ``width`` states. The last of those is dead."""

    skip: list[int]
    take: list[int]
    width: int


def _require_room(states: int, need: int) -> None:
    if states > _MOST_STATES or states * need.bit_length() > 4 * _MOST_BYTES:
        raise OutOfBudgetError(f"the recount needs over {states // 2:,} states")


def _lower_sums(gaps: Sequence[int], need: int, budget: Budget) -> dict[int, list[int]]:
    """For the layers from the meeting point down, the ascending sums that a need can round up to."""
    before = list(accumulate(gaps, initial=0))
    top, bottom, needs = 0, len(gaps), {need}
    sums, states = {bottom: [0]}, 0
    while top < bottom:
        budget.check()
        if len(needs) < len(sums[bottom]):
            top += 1
            moved = {left - gaps[top - 1] for left in needs}
            needs = {left for left in needs | moved if 0 < left <= before[-1] - before[top]}
            states += len(needs)
        else:
            below, bottom = sums[bottom], bottom - 1
            merged = sorted({*below, *(total + gaps[bottom] for total in below)})
            first, last = (bisect_left(merged, end) for end in (need - before[bottom], need))
            sums[bottom] = merged[first : last + 1]
            states += len(sums[bottom])
        _require_room(states, need)
    return sums


def _layers(gaps: Sequence[int], need: int, budget: Budget) -> list[_Layer]:
    """Only the states that a path reaches, and from which one ends with nothing needed."""
    sums, rest, needs, layers = _lower_sums(gaps, need, budget), sum(gaps), [need], []
    for depth, gap in enumerate(gaps, 1):
        rest -= gap
        targets, places = sums.get(depth), dict[int, int]()
        skip, take = list[int](), list[int]()
        for left in polled(needs, budget, 4096):
            for edges, after in ((skip, left), (take, left - gap if left else rest + 1)):
                if after > rest:
                    edges.append(_NOWHERE)
                    continue
                state = max(after, 0)
                if targets and state:
                    state = targets[bisect_left(targets, state)]
                edges.append(places.setdefault(state, len(places)))
        needs = list(places)
        layers.append(_Layer(skip, take, len(needs) + 1))
    return layers


def _by_size(packed: int, field: int) -> BySize:
    octets, step = packed.to_bytes(packed.bit_length() // 8 + 1, "little"), field // 8
    return [int.from_bytes(octets[at : at + step], "little") for at in range(0, len(octets), step)]


def _paths_to(
    layers: Sequence[_Layer], wanted: set[int], field: int, budget: Budget
) -> dict[int, list[int]]:
    """To each state of the wanted layers."""
    kept, paths, size = {}, [1], 0
    for depth, layer in enumerate(layers):
        held = sum(map(int.bit_length, paths)) // 8
        if size + 4 * held > _MOST_BYTES:
            raise OutOfBudgetError(f"the recount needs over {_MOST_BYTES >> 20:,} MB")
        if depth in wanted:
            kept[depth], size = paths, size + held
        following = [0] * layer.width
        for ways, skip, take in polled(
            zip(paths, layer.skip, layer.take, strict=True), budget, 256
        ):
            following[skip] += ways
            following[take] += ways << field
        paths = following[:_NOWHERE]
    return kept


def census_of(gaps: Sequence[int], need: int, budget: Budget) -> Census:
    """The gaps are above 0 and descend, and the need is above 0 and at most their sum.

    Equal gaps are in equally many sets, so only the first of each is worked out.
    """
    layers, field = _layers(gaps, need, budget), 8 * (len(gaps) // 8 + 1)
    firsts = {depth for depth, gap in enumerate(gaps) if not depth or gaps[depth - 1] != gap}
    paths_to, holding = _paths_to(layers, firsts, field, budget), {}
    onward = [1, 0]  # After the last gap, only a need of 0 is alive.
    for depth, (skip, take, _) in reversed(list(enumerate(layers))):
        budget.check()
        if depth in firsts:
            pairs = polled(zip(paths_to.pop(depth), take, strict=True), budget, 16)
            through = sum(ways * onward[state] for ways, state in pairs)
            holding[gaps[depth]] = _by_size(through << field, field)
        edges = zip(skip, take, strict=True)
        onward = [*(onward[skipped] + (onward[taken] << field) for skipped, taken in edges), 0]
    return Census(_by_size(onward[0], field), [holding[gap] for gap in gaps])
