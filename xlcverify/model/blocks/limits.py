"""Exclusions of a binned number that has limits.

Its outer bins reach past the limits, which is harmless while each also has a value within them. An
exclusion that ended at a limit, or beyond it, would set apart values that no row can have.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from xlcverify.model.blocks.exclusions import Exclusion
from xlcverify.model.numeric import Binned, Interval
from xlcverify.model.reading_rules import Limits
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted


def first_ordinary(
    feature: Binned, start: Fraction, way: int, *, strictly: bool = False
) -> Fraction:
    """On a discrete grid, going up (1) or down (-1)."""
    value = feature.grid.beside(start, way, strictly=strictly)
    while value in feature.special:
        value = feature.grid.beside(value, way, strictly=True)
    return value


def span_within(feature: Binned, limits: Mapping[str, Limits]) -> Interval:
    """From the least to the greatest ordinary value that a row can have."""
    least, greatest = limits.get(feature.name, (None, None))
    return Interval(
        None if least is None else first_ordinary(feature, least, 1),
        None if greatest is None else first_ordinary(feature, greatest, -1),
    )


def without_outer_ends(interval: Interval, span: Interval) -> Interval | None:
    """It has the same values of the span, and no end that is not needed for that. None if it has none."""
    lower, upper = interval.lower, interval.upper
    if span.lower is not None:
        if upper is not None and upper < span.lower:
            return None
        lower = None if lower is None or lower <= span.lower else lower
    if span.upper is not None:
        if lower is not None and lower > span.upper:
            return None
        upper = None if upper is None or upper >= span.upper else upper
    return Interval(lower, upper)


def require_ends_within_limits(
    features: Iterable[object], exclusions: Sequence[Exclusion], limits: Mapping[str, Limits]
) -> None:
    limited = {f.name: f for f in features if isinstance(f, Binned) and f.name in limits}
    for test in (test for tests in exclusions for test in tests):
        if test.interval is not None and test.name in limited:
            span = span_within(limited[test.name], limits)
            if without_outer_ends(test.interval, span) != test.interval:
                raise InputError(
                    f"an exclusion ends at or beyond the limits of {quoted(test.name)}, "
                    "past which no row can lie; leave that end out"
                )
