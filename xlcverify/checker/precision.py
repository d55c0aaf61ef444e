"""A precision, and a PAXp: a set whose precision is at least delta.

A set's precision is the probability that the prediction is kept when the other features are drawn
independently. That is the probability that their losses sum to less than the slack, or to the slack
itself if the prediction wins ties. It is counted exactly ("ramps") or enclosed ("grid_sums"), whichever
is likely to take less work. A claim holds once it is true of every number within the bounds, and is
false once it is true of none.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import inf, nextafter

from xlcverify.checker.arithmetic import exact, ratio_text
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.effort import BeyondLimit, need_within_limit, raised_limit
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Finding,
    Record,
    json_number,
    need,
    typed,
)
from xlcverify.checker.free_losses import FreeLoss
from xlcverify.checker.grid_sums import (
    TOO_LARGE_TO_ENCLOSE,
    GridEnclosure,
    PrecisionBounds,
    loss_scale,
)
from xlcverify.checker.marginals import Marginals
from xlcverify.checker.ramps import (
    MOST_RECOUNT_STEPS,
    ExactCount,
    can_be_listed,
    likely_recount_steps,
)

MOST_SET_MEMBERS = 2 * 10**6  # For one row: the sets that are looked at, times the features.
FEW_RECOUNT_STEPS = 20_000
WORK_TO_DOUBT = 10**10  # For a grid that can refute an exact value, but could never confirm it.
GRID_WORK_OF_A_STEP = 10**4  # So much work on a grid takes as long as one step of a recount.
PRECISION_KEYS = frozenset({"precision", "precision_exact", "distribution", "distribution_sha256"})
PAXP_KEYS = PRECISION_KEYS | {"explanation", "delta", "delta_exact", "minimal", "proved_minimal"}


class Recount:
    """The precisions of one row's sets. Only the features in `free` ever vary.

    Subsets of the `main` set share most of their work.
    """

    def __init__(
        self,
        row: BinaryRow,
        free: Iterable[str],
        table: Marginals | None,
        main: Collection[str] = (),
    ) -> None:
        self.row = row
        self.losses = {name: FreeLoss(row, name, table) for name in free}
        self.listable = {name: loss for name, loss in self.losses.items() if can_be_listed(loss)}
        self.scale = loss_scale(row, self.losses.values())
        shared = frozenset(self.losses).difference(main)
        self.enclosure = GridEnclosure(row, self.losses, self.scale, shared)
        self.set_members = 0

    @cached_property
    def exact_count(self) -> ExactCount:
        return ExactCount(self.row, self.listable)

    def precision(self, fixed: Collection[str]) -> SetPrecision:
        self.set_members += len(self.losses)
        need_within_limit(self.set_members, MOST_SET_MEMBERS, "minimal: too many smaller sets")
        return SetPrecision(self, frozenset(self.losses).difference(fixed))


class SetPrecision:
    """What is known of one set's precision, which is narrowed only as far as a claim needs."""

    def __init__(self, recount: Recount, free: frozenset[str]) -> None:
        self.recount = recount
        self.free = free
        self.bounds = PrecisionBounds(Fraction(0), Fraction(1))
        self.wants_exact = False
        self.limits: list[BeyondLimit] = []
        self.narrower = self.narrowing()

    def foregone(self) -> Fraction | None:
        """The precision, if even the extreme losses agree."""
        row = self.recount.row
        losses = [self.recount.losses[name] for name in self.free]
        least_lost = row.least_flipping_loss(self.recount.scale)
        if sum(loss.most for loss in losses) * self.recount.scale < least_lost:
            return Fraction(1)
        if sum(loss.least for loss in losses) * self.recount.scale >= least_lost:
            return Fraction(0)
        return None

    def can_lose(self) -> bool:
        """If the greatest loss is over the slack, so is its neighbourhood, which has some probability."""
        return sum(self.recount.losses[name].most for name in self.free) > self.recount.row.slack

    def likely_steps(self) -> int | None:
        """Those of an exact count, or None if there can be none."""
        listable = self.recount.listable
        if not self.free <= listable.keys():
            return None
        return likely_recount_steps([listable[name] for name in self.free], self.recount.scale)

    def counted(self) -> Iterator[PrecisionBounds]:
        """The exact value, or nothing if that passes the limit."""
        try:
            value = self.recount.exact_count.precision(self.free)
        except BeyondLimit as limit:
            self.limits.append(limit)
        else:
            yield PrecisionBounds(value, value)

    def narrowing(self) -> Iterator[PrecisionBounds]:
        """The likely work only orders the two methods. If one passes its limit, the other is tried."""
        value = self.foregone()
        if value is not None:
            yield PrecisionBounds(value, value)
            return

        steps = self.likely_steps()
        count_is_left = steps is not None
        work_of_count = inf
        if steps is not None and steps <= raised_limit(MOST_RECOUNT_STEPS):
            work_of_count = steps * GRID_WORK_OF_A_STEP
        if steps is not None and (self.wants_exact or steps <= FEW_RECOUNT_STEPS):
            count_is_left = False
            yield from self.counted()
        try:
            for plan in self.recount.enclosure.plans(self.free):
                if count_is_left and 2 * plan.work > work_of_count:
                    count_is_left = False
                    yield from self.counted()
                if self.wants_exact and plan.work > WORK_TO_DOUBT:
                    break
                yield self.recount.enclosure.bounds(plan)
        except BeyondLimit as limit:
            self.limits.append(limit)
        if count_is_left:
            yield from self.counted()

    def narrow_until(self, is_settled: Callable[[PrecisionBounds], bool]) -> PrecisionBounds:
        while not is_settled(self.bounds):
            found = next(self.narrower, None)
            if found is None:
                beyond_any = Finding(UNCONFIRMED, TOO_LARGE_TO_ENCLOSE)
                raise min(self.limits, key=lambda limit: limit.effort, default=beyond_any)
            lower = max(self.bounds.lower, found.lower)
            self.bounds = PrecisionBounds(lower, min(self.bounds.upper, found.upper))
        return self.bounds

    def reaches(self, delta: Fraction) -> bool:
        if delta == 1 and self.can_lose():
            return False
        found = self.narrow_until(lambda bounds: bounds.lower >= delta or bounds.upper < delta)
        return found.lower >= delta

    def within(self, lower: Fraction, upper: Fraction) -> PrecisionBounds:
        """Bounds that lie wholly inside the interval, or wholly outside it."""

        def is_settled(bounds: PrecisionBounds) -> bool:
            is_inside = lower <= bounds.lower and bounds.upper <= upper
            return is_inside or bounds.upper < lower or upper < bounds.lower

        self.wants_exact = lower == upper
        return self.narrow_until(is_settled)


def table_for(result: Record, distribution: Marginals | None) -> Marginals | None:
    """The table that a record's precision is over, or None for the uniform distribution."""
    if typed(result["distribution"], str) == "uniform":
        return None
    need(distribution is not None, "distribution.json is not in the manifest", MALFORMED)
    return distribution


def check_precision(result: Record, found: SetPrecision | Fraction) -> None:
    lower, upper = (Fraction(json_number(end)) for end in typed(result["precision"], list))
    stated = result["precision_exact"]
    if isinstance(found, Fraction):
        bounds = PrecisionBounds(found, found)
    elif stated is None:
        bounds = found.within(lower, upper)
    else:
        bounds = found.within(exact(stated), exact(stated))

    about = float((bounds.lower + bounds.upper) / 2)
    if stated is not None:
        is_as_stated = bounds.lower == bounds.upper and stated == ratio_text(bounds.lower)
        need(is_as_stated, "precision_exact: a recount differs")
    need(lower <= bounds.lower and bounds.upper <= upper, f"precision: it is about {about}")
    if stated is not None:
        below = nextafter(nextafter(about, -inf), -inf)
        above = nextafter(nextafter(about, inf), inf)
        need(below <= lower and upper <= above, "precision: it is not the floats beside the value")


def check_paxp(row: BinaryRow, result: Record, distribution: Marginals | None) -> None:
    names = list(row.model.features)
    fixed = result["explanation"]
    recount = Recount(row, names, table_for(result, distribution), fixed)
    delta = exact(result["delta_exact"])
    need(0 < delta <= 1 and json_number(result["delta"]) == float(delta), "delta: wrong")
    found = recount.precision(fixed)
    found.wants_exact = result["precision_exact"] is not None
    need(found.reaches(delta), "explanation: its precision is below delta")
    check_precision(result, found)
    for rival in paxp_rivals(result["minimal"], fixed, names):
        need(
            not recount.precision(rival).reaches(delta), f"minimal: {list(rival)} reaches delta too"
        )


def paxp_rivals(
    minimal: str | None, fixed: Sequence[str], names: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """Every set that this kind of minimality says is below delta."""
    need(minimal in (None, "local", "subset", "smallest"), "minimal: unknown", MALFORMED)
    if minimal is None or not fixed:
        return
    sizes = [len(fixed) - 1] if minimal == "local" else range(len(fixed))
    for size in sizes:
        yield from combinations(names if minimal == "smallest" else fixed, size)
