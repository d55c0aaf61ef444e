"""Bounds on a precision, from the sum of the free losses on a grid.

The sum's distribution is a polynomial, which is held as one integer with a field for each cell, so that
adding a loss is a product of integers. Low bits are dropped to keep the fields short. That only lowers
them, so a field over `certain` is at most the true probability of its cell.

The cells that keep the prediction even with every loss rounded up give a lower bound on the precision.
Those that lose it even with every loss rounded down give a lower bound on losing, and so an upper bound.

Narrower bounds follow since the remainders are independent. If each is from 0 to some c, their sum passes
its mean by t with a probability of at most exp(-2 t**2 / sum of c**2), and likewise falls short of it
(Hoeffding, 1963). That is at most 2**-b once t**2 is 0.35 b times that sum, since 0.7 is above ln 2.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import isqrt, lcm
from typing import NamedTuple

from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.free_losses import FreeLoss
from xlcverify.checker.grid_losses import CHANCE_BITS, GridLoss, on_grid

MOST_ENCLOSURE_WORK = 5 * 10**11  # For one row: bits, times the passes over them.
MOST_ENCLOSURE_BITS = 2**29  # In one integer. A few are held at once.
WORK_OF_A_PASS = 10**4  # However short the integer is.
TOO_LARGE_TO_ENCLOSE = "precision: too large to recount or enclose"
FINER_UNITS = 2**40  # A step may have to be far smaller than the unit of the model's own numbers.
FIRST_GRID_CELLS = 2**10
QUICK_GRID_WORK = 3 * 10**8  # Below this, every other grid is skipped.
RISK_BITS = (8, 12, 16, 20, 24, 32)


class PrecisionBounds(NamedTuple):
    lower: Fraction
    upper: Fraction


class GridSum(NamedTuple):
    """Field k of `packed`, which is `width` bits long, is for the cell `first` + k."""

    width: int
    losses: tuple[GridLoss, ...] = ()
    first: int = 0
    packed: int = 1
    certain: int = 1

    def cell_count(self) -> int:
        return self.packed.bit_length() // self.width + 1

    def product_with(self, loss: GridLoss) -> int:
        """A run of n cells from k is (x**(k + n) - x**k) / (x - 1), where x is 2**width."""
        width = self.width
        found = 0
        for weight, cells in loss.cells.items():
            share = self.packed * weight
            for cell in cells:
                found += share << cell * width
        edges = 0
        for first, length, weight in loss.runs:
            share = self.packed * weight
            edges += (share << (first + length) * width) - (share << first * width)
        return found + edges // ((1 << width) - 1)

    def plus(self, loss: GridLoss) -> GridSum:
        width = self.width
        certain = self.certain * loss.total
        assert certain < 2**width - 1  # So no field, and no sum of fields, overflows.
        packed = self.product_with(loss)
        dropped = certain.bit_length() - CHANCE_BITS
        if dropped > 0:
            field = (2 ** (width - dropped) - 1).to_bytes(width // 8, "little")
            fields = int.from_bytes(field * (packed.bit_length() // width + 1), "little")
            packed = (packed >> dropped) & fields
            certain = -(-certain >> dropped)
        empty = max(0, (packed & -packed).bit_length() - 1) // width
        losses = (*self.losses, loss)
        return GridSum(width, losses, self.first + empty, packed >> empty * width, certain)

    def chance_below(self, cell: int) -> Fraction:
        """At least. Modulo 2**width - 1, an integer is the sum of its fields."""
        cells = min(max(0, cell - self.first), self.cell_count())
        below = self.packed & ((1 << cells * self.width) - 1)
        return Fraction(below % (2**self.width - 1), self.certain)

    def bounds(self, step: int, least_lost: int) -> PrecisionBounds:
        """A total loss from `least_lost` changes the prediction, and one up to 1 less keeps it."""
        origin = sum(loss.origin for loss in self.losses)
        stray = sum(loss.stray for loss in self.losses)
        known = self.chance_below(self.first + self.cell_count())
        kept = lost = Fraction(0)
        for least, most, risk in remainder_bounds(self.losses):
            last_kept = (least_lost - 1 - origin - most - stray) // step
            first_lost = -((origin + least - stray - least_lost) // step)
            kept = max(kept, self.chance_below(last_kept + 1) - risk)
            lost = max(lost, known - self.chance_below(first_lost) - risk)
        return PrecisionBounds(kept, 1 - lost)


class RemainderBounds(NamedTuple):
    """The remainders' sum is beyond each of the two with a probability of at most `risk`."""

    least: int
    most: int
    risk: Fraction


def remainder_bounds(losses: Sequence[GridLoss]) -> Iterator[RemainderBounds]:
    greatest = sum(loss.most_remainder for loss in losses)
    yield RemainderBounds(0, greatest, Fraction(0))
    mean = sum(loss.mean_remainder for loss in losses)
    squares = sum(loss.most_remainder**2 for loss in losses)
    for bits in RISK_BITS:
        reach = isqrt(35 * bits * squares // 100) + 1
        if 2 * reach < greatest:
            yield RemainderBounds(mean - reach, mean + len(losses) + reach, Fraction(1, 2**bits))


class GridPlan(NamedTuple):
    """Adding these losses to a sum, with what that should take."""

    shift: int
    start: GridSum
    shared: list[GridLoss]
    others: list[GridLoss]
    work: int
    bits: int


def loss_scale(row: BinaryRow, losses: Iterable[FreeLoss]) -> int:
    """It makes the slack whole, and the ends of the losses' spreads."""
    scale = row.slack.denominator
    for loss in losses:
        for spread in loss.rough.spreads:
            scale = lcm(scale, spread.start.denominator, spread.stop.denominator)
    return scale


class GridEnclosure:
    """For one row. The sum of the `shared` losses is kept, for the sets that free them all and more."""

    def __init__(
        self, row: BinaryRow, losses: Mapping[str, FreeLoss], scale: int, shared: frozenset[str]
    ) -> None:
        self.losses = losses
        self.shared = shared
        self.scale = scale * FINER_UNITS
        self.least_lost = row.least_flipping_loss(self.scale)
        self.known_losses: dict[tuple[str, int], GridLoss] = {}
        self.shared_sums: dict[tuple[int, int], GridSum] = {}  # By shift and width.
        self.work = 0

    def grid(self, free: frozenset[str], shift: int) -> dict[str, GridLoss]:
        """With a step of 2**shift units, in the model's order."""
        step = 2**shift
        names = [name for name in self.losses if name in free]
        for name in names:
            if (name, shift) not in self.known_losses:
                outline = self.losses[name].outline(Fraction(step, self.scale))
                self.known_losses[name, shift] = on_grid(outline, self.scale, step)
        return {name: self.known_losses[name, shift] for name in names}

    def plan(self, free: frozenset[str], shift: int) -> GridPlan:
        grid = self.grid(free, shift)

        def in_cheapest_order(names: Collection[str]) -> list[GridLoss]:
            chosen = [loss for name, loss in grid.items() if name in names]
            return sorted(chosen, key=lambda loss: loss.length / loss.passes())

        width = CHANCE_BITS + max(loss.total for loss in grid.values()).bit_length() + 1
        start = GridSum(8 * -(-width // 8))
        shared, others = [], in_cheapest_order(free)
        if free >= self.shared:
            others = in_cheapest_order(free - self.shared)
            if (shift, start.width) in self.shared_sums:
                start = self.shared_sums[shift, start.width]
            else:
                shared = in_cheapest_order(self.shared)

        cells = most_cells = start.cell_count()
        squares = sum(loss.length**2 for loss in start.losses)
        work = 100 * WORK_OF_A_PASS + 40 * cells * start.width
        for loss in (*shared, *others):
            cells += loss.length
            most_cells = max(most_cells, cells)
            work += loss.passes() * (WORK_OF_A_PASS + cells * start.width)
            squares += loss.length**2
            cells = min(cells, 9 * isqrt(squares))  # Further out, every field drops to 0.
        return GridPlan(shift, start, shared, others, work, most_cells * start.width)

    def plans(self, free: frozenset[str]) -> Iterator[GridPlan]:
        """Ever finer, up to a grid on which nothing is rounded."""
        span = sum(self.losses[name].most - self.losses[name].least for name in free)
        shift = (int(span * self.scale) // FIRST_GRID_CELLS).bit_length()
        shift -= shift % 2  # So that sets of about the same span have the same grids.
        while shift >= 0:
            plan = self.plan(free, shift)
            yield plan
            if not any(
                loss.most_remainder or loss.stray for loss in self.grid(free, shift).values()
            ):
                return
            shift -= 2 if plan.work < QUICK_GRID_WORK and shift % 2 == 0 else 1

    def bounds(self, plan: GridPlan) -> PrecisionBounds:
        work = self.work + plan.work
        need_within_limit(work, MOST_ENCLOSURE_WORK, TOO_LARGE_TO_ENCLOSE, 4 * work)
        need_within_limit(plan.bits, MOST_ENCLOSURE_BITS, TOO_LARGE_TO_ENCLOSE, 4 * plan.bits)
        self.work = work
        total = plan.start
        for loss in plan.shared:
            total = total.plus(loss)
        if plan.shared:
            self.shared_sums[plan.shift, total.width] = total
        for loss in plan.others:
            total = total.plus(loss)
        return total.bounds(2**plan.shift, self.least_lost)
