"""Parts of one feature's domain, on each of which every exclusion says one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.blocks.formulas import Operand, Range
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, Interval, Monotone, Numeric


def width_of(interval: Interval | None) -> float:
    """Rounded, and above 0 exactly if it is bounded and has several values."""
    if interval is None or interval.lower is None or interval.upper is None:
        return 0.0
    return float(interval.upper - interval.lower)


@dataclass(frozen=True, eq=False)
class Part:
    """One value, or the ordinary numbers of a closed ``interval``.

    ``value`` is where in it the feature's own term is worst, and ``lead`` is that term, signed so
    that more favours the prediction.
    """

    value: Value
    lead: Fraction
    interval: Interval | None = None

    @cached_property
    def operand(self) -> Operand:
        if self.interval is None or self.interval.lower is None or self.interval.upper is None:
            return as_operand(self.value)  # A feature without bounds is in no formula.
        return Range(float(self.interval.lower), float(self.interval.upper))

    @cached_property
    def width(self) -> float:
        return width_of(self.interval)

    @cached_property
    def worst(self) -> "Part":
        return self if self.interval is None else Part(self.value, self.lead)


def single(feature: Feature, value: Value, sign: int) -> Part:
    return Part(value, sign * feature.term(value))


def _closed(grid: Grid, interval: Interval) -> Interval:
    lower, upper = interval.lower, interval.upper
    if lower is not None and interval.lower_open:
        lower = grid.beside(lower, 1, strictly=True)
    if upper is not None and interval.upper_open:
        upper = grid.beside(upper, -1, strictly=True)
    return Interval(lower, upper)


def overlap(one: Interval, other: Interval) -> Interval | None:
    """Of two closed intervals."""
    lower = max((end for end in (one.lower, other.lower) if end is not None), default=None)
    upper = min((end for end in (one.upper, other.upper) if end is not None), default=None)
    is_empty = lower is not None and upper is not None and lower > upper
    return None if is_empty else Interval(lower, upper)


def _worst_values(
    feature: Numeric, piece: Monotone, within: Interval, sign: int
) -> Iterator[Fraction]:
    shared = overlap(_closed(feature.grid, piece.interval), within)
    if shared is None:
        return
    if isinstance(feature, Binned):
        yield feature.point_in(shared)
    elif (end := shared.upper if sign * piece.trend < 0 else shared.lower) is not None:
        yield end


def stretch(feature: Numeric, within: Interval, sign: int) -> Part | None:
    """The interval must hold no special code. None if it holds no value of the domain."""
    values = (x for piece in feature.pieces for x in _worst_values(feature, piece, within, sign))
    found = min(((sign * feature.term(value), value) for value in values), default=None)
    return None if found is None else Part(found[1], found[0], within)


def _stretches(feature: Numeric, tests: Sequence[Test], sign: int) -> Iterator[Part]:
    grid = feature.grid
    starts = {*feature.special, *(grid.beside(code, 1, strictly=True) for code in feature.special)}
    for interval in (test.interval for test in tests if test.interval is not None):
        if interval.lower is not None:
            starts.add(interval.lower)
        if interval.upper is not None:
            starts.add(grid.beside(interval.upper, 1, strictly=True))
    for start, following in pairwise([None, *sorted(starts), None]):
        end = None if following is None else grid.beside(following, -1, strictly=True)
        within = None if start in feature.special else overlap(Interval(start, end), feature.bounds)
        if within is not None and (part := stretch(feature, within, sign)) is not None:
            yield part


def parts_of(feature: Feature, tests: Sequence[Test], sign: int) -> list[Part]:
    """The whole domain, with ordinary values first. ``tests`` are what exclusions say of this feature."""
    singles: list[Value]
    if isinstance(feature, Categorical):
        parts, singles = [], list(feature.weights)
        singles += [] if feature.other is None else [feature.unlisted_label]
    else:
        parts, singles = list(_stretches(feature, tests, sign)), list(feature.special)
    singles += [] if feature.missing is None else [None]
    return parts + [single(feature, value, sign) for value in singles]


def _short_middle(lower: Fraction, upper: Fraction, grid: Grid) -> Fraction:
    """A value with few figures in the middle half, so that a witness is easy to read."""
    low, high = float(lower), float(upper)
    middle, leeway = (low + high) / 2, (high - low) / 4
    drafts = (0.0, *(float(f"{middle:.{figures}g}") for figures in range(1, 18)))
    short = next((draft for draft in drafts if abs(draft - middle) <= leeway), middle)
    return grid.beside(grid.rounded(Fraction(short)), -1, strictly=False)


def halves(feature: Numeric, part: Part, sign: int) -> list[Part]:
    """Of a part with bounds and several values. Halves of floats share their middle, which keeps ends short."""
    assert part.interval is not None
    lower, upper, grid = part.interval.lower, part.interval.upper, feature.grid
    assert lower is not None and upper is not None
    middle = start = _short_middle(lower, upper, grid)
    if not lower < middle < upper:
        middle = lower
    if grid.integer or middle == lower:
        start = grid.beside(middle, 1, strictly=True)
    found = (
        stretch(feature, half, sign) for half in (Interval(lower, middle), Interval(start, upper))
    )
    return [half for half in found if half is not None]
