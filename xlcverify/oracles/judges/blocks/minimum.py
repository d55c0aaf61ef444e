"""The least lead of one block over some regions, held between a proved floor and a concrete point."""

import heapq
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from xlcverify.oracles.judges.blocks.gradients import Gradient, total_of
from xlcverify.oracles.judges.blocks.regions import Block, Patch, Region
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled

_MOST_REGIONS = 400_000


class _Pending(NamedTuple):
    """``cut`` is the patch to halve, or None while the region's gradient has not been tried."""

    floor: Fraction
    order: int
    region: Region
    cut: int | None


class _Side(NamedTuple):
    """No point of a region is lower than some point of this part of it by more than the ``drop``.

    ``settled`` are the patches that were put at an end at no cost but rounding.
    """

    region: Region
    drop: Fraction
    settled: frozenset[int]


def _gradient_in(block: Block, region: Region) -> Gradient:
    """It has rates only for the features in which every term has some."""
    gradients, movable = [], set()
    for at in block.wide(region):
        ends = region[at].ends
        assert ends is not None
        if (own := block.own_gradient(block.features[at], *ends, block.sign)) is not None:
            gradients.append(own)
            movable.add(block.features[at].name)
    for term in block.terms:
        if movable.isdisjoint(term.columns):
            continue
        if (gradient := term.gradient(region)) is None:
            movable.difference_update(term.columns)
        else:
            gradients.append(gradient)
    total = total_of(gradients)
    return Gradient({name: total.rates[name] for name in movable}, total.error)


def _lowest_side(block: Block, region: Region) -> _Side:
    """Patches are put at their better end. Those whose rates have one sign go first, and narrow the others'."""
    side = _Side(region, Fraction(0), frozenset())
    while (gradient := _gradient_in(block, side.region)).rates:
        places = {at: f.name for at, f in enumerate(block.features) if f.name in gradient.rates}
        rates = {at: gradient.rates[name] for at, name in places.items()}
        one_way = {at for at, own in rates.items() if own.least >= 0 or own.most <= 0}
        patches, drop = list(side.region), side.drop + gradient.error
        for at in one_way or rates:
            ends = patches[at].ends
            assert ends is not None
            (lower, upper), (least, most) = ends, rates[at]
            patches[at] = block.single(at, lower if most >= -least else upper)
            if at not in one_way:
                drop += (upper - lower) * min(-least, most)
        side = _Side(patches, drop, side.settled | one_way)
    return side


class Minimum:
    """Every point of the regions is in a pending one, or else has a lead no lower than ``found``.

    ``point`` has the values at which that was found. The ``start`` must be a point of the regions.
    """

    def __init__(
        self, block: Block, regions: Iterable[Region], start: Region, budget: Budget
    ) -> None:
        self.block = block
        lead = block.floor(start)
        assert lead is not None
        self.found = lead
        self.point: list[Value] = [patch.worst for patch in start]
        self._pending: list[_Pending] = []
        self._entered = 0
        for region in polled(regions, budget, 16):
            self._enter(region)

    @property
    def floor(self) -> Fraction:
        return min([self.found, *(pending.floor for pending in self._pending[:1])])

    def _score_a_point_of(self, region: Region) -> None:
        lead = self.block.floor([Patch(patch.worst, patch.lead) for patch in region])
        if lead is not None and lead < self.found:
            self.found, self.point = lead, [patch.worst for patch in region]

    def _hold(self, floor: Fraction, region: Region, cut: int | None) -> None:
        if floor < self.found:
            self._entered += 1
            heapq.heappush(self._pending, _Pending(floor, self._entered, region, cut))

    def _enter(self, region: Region, inherited: Fraction | None = None) -> None:
        """``inherited`` is the floor of a region that holds it."""
        floor = self.block.floor(region)
        if floor is None or floor >= self.found:
            return
        if self.block.wide(region):
            self._hold(floor if inherited is None else max(floor, inherited), region, None)
        else:
            self.found, self.point = floor, [patch.worst for patch in region]

    def _raise_floor(self, floor: Fraction, region: Region) -> None:
        block, side = self.block, _lowest_side(self.block, region)
        self._score_a_point_of(side.region)
        if (there := block.floor(side.region)) is not None:
            floor = max(floor, there - side.drop)
        wide = block.wide(region)
        unsettled = [at for at in wide if at not in side.settled]
        self._hold(floor, region, max(unsettled or wide, key=partial(block.share, region)))

    def tighten(self) -> None:
        """Only while the floor is below what was found."""
        if self._entered > _MOST_REGIONS:
            raise OutOfBudgetError(
                f"a block's worst case was not settled in {_MOST_REGIONS:,} regions"
            )
        floor, _, region, cut = heapq.heappop(self._pending)
        if cut is None:
            self._raise_floor(floor, region)
            return
        for half in self.block.halves(cut, region[cut]):
            self._enter([*region[:cut], half, *region[cut + 1 :]], floor)


def can_fall(minima: Sequence[Minimum], below: Fraction, budget: Budget, *, or_equal: bool) -> bool:
    """Can the blocks' leads sum to less than that? If so, their points do."""

    def is_low(leads: Iterable[Fraction]) -> bool:
        total = sum(leads, Fraction(0))
        return total < below or (or_equal and total == below)

    while is_low(minimum.floor for minimum in minima):
        if is_low(minimum.found for minimum in minima):
            return True
        budget.check()
        min(minima, key=lambda minimum: minimum.floor - minimum.found).tighten()
    return False
