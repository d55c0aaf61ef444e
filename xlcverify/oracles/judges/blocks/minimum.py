"""The least lead of one block over some regions, held between a proved floor and a concrete point."""

import heapq
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.judges.blocks.regions import Block, Patch, Region
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled

_MOST_REGIONS = 400_000


class _Pending(NamedTuple):
    floor: Fraction
    order: int
    region: Region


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

    def _enter(self, region: Region) -> None:
        floor = self.block.floor(region)
        if floor is None or floor >= self.found:
            return
        lead: Fraction | None = floor
        if self.block.widest(region) is not None:
            self._entered += 1
            heapq.heappush(self._pending, _Pending(floor, self._entered, region))
            lead = self.block.floor([Patch(patch.worst, patch.lead) for patch in region])
        if lead is not None and lead < self.found:
            self.found, self.point = lead, [patch.worst for patch in region]

    def tighten(self) -> None:
        """Only while the floor is below what was found."""
        if self._entered > _MOST_REGIONS:
            raise OutOfBudgetError(
                f"a block's worst case was not settled in {_MOST_REGIONS:,} regions"
            )
        region = heapq.heappop(self._pending).region
        at = self.block.widest(region)
        assert at is not None
        for half in self.block.halves(at, region[at]):
            self._enter([*region[:at], half, *region[at + 1 :]])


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
