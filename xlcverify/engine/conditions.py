"""Choosing the condition that a rule asks of each feature.

A number's condition is its bin, or else the widest interval on which the term supports the
prediction at least as well as the row's value does. The model's own bounds are left unsaid.
Where a curve comes back down to the row's term, the interval ends at a number of a few figures.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.claims.condition_text import equality, inequality
from xlcverify.claims.steps import steps_for
from xlcverify.engine.crossings import first_passing
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.curves.feature import Curved
from xlcverify.model.numeric import Binned, Interval, Monotone, Numeric, Piecewise
from xlcverify.model.rows import Row
from xlcverify.support.memos import memo_of


def _no_worse(piece: Monotone, own: Fraction, sign: int) -> bool:
    return all(
        sign * piece.at(end or Fraction(0)) >= sign * own
        for end in (piece.interval.lower, piece.interval.upper)
    )


def _end_of_span(feature: Numeric, value: Fraction, sign: int, way: int) -> Fraction | None:
    """How far up (way 1) or down (-1) from the value the term stays no worse. None is all the way."""
    piece = feature.piece_at(value)
    if sign * way * piece.trend < 0:
        return value
    last, own = piece, piece.at(value)
    if isinstance(feature, Piecewise | Curved):
        pieces: Sequence[Monotone] = feature.pieces[::way]
        for following in pieces[pieces.index(piece) + 1 :]:
            if _no_worse(following, own, sign):
                last = following
                continue
            if isinstance(feature, Curved) and sign * way * following.trend < 0:
                steps = steps_for(feature, value, {})
                end = first_passing(following, steps, -way, lambda term: sign * (term - own) >= 0)
                if end is not None:
                    return end
            break
    if last is feature.pieces[-1 if way > 0 else 0]:
        return None
    return last.interval.upper if way > 0 else last.interval.lower


def _span(feature: Numeric, value: Fraction, sign: int) -> tuple[Interval, list[Fraction]]:
    """The interval around the value in which the term is no worse, and the codes that are worse."""
    piece = feature.piece_at(value)
    interval = replace(
        piece.interval,
        lower=_end_of_span(feature, value, sign, -1),
        upper=_end_of_span(feature, value, sign, 1),
    )
    own = piece.at(value)
    return interval, [c for c, weight in feature.special.items() if sign * weight < sign * own]


_of_bins: WeakKeyDictionary[Binned, dict[tuple[int, bool], str]] = WeakKeyDictionary()
_of_categories: WeakKeyDictionary[Categorical, dict[str, str]] = WeakKeyDictionary()


def _of_listed_category(feature: Categorical, label: str) -> str:
    known = memo_of(_of_categories, feature)
    if label not in known:
        known[label] = equality(feature.name, feature.write(label))
    return known[label]


def condition(feature: Feature, value: Value, *, positive: bool) -> str:
    """What a rule for the positive, or the negative, class asks of this feature."""
    if isinstance(feature, Categorical) and isinstance(value, str) and value in feature.weights:
        return _of_listed_category(feature, value)
    if (
        isinstance(feature, Categorical)
        or not isinstance(value, Fraction)
        or (feature.special and value in feature.special)
    ):
        return equality(feature.name, feature.write(value))
    if not isinstance(feature, Binned):
        return inequality(feature, *_span(feature, value, 1 if positive else -1))
    known, key = memo_of(_of_bins, feature), (feature.bin_of(value), positive)
    if key not in known:
        known[key] = inequality(feature, *_span(feature, value, 1 if positive else -1))
    return known[key]


def _common(intervals: Sequence[Interval]) -> Interval:
    """All are a bin of one feature, or else all their ends are closed."""
    lowers = [interval.lower for interval in intervals if interval.lower is not None]
    uppers = [interval.upper for interval in intervals if interval.upper is not None]
    return replace(intervals[0], lower=max(lowers, default=None), upper=min(uppers, default=None))


def condition_in(versus_rows: Sequence[Row], index: int, *, positive: bool) -> str:
    """What is no worse against any rival: an equality, where they pull opposite ways. For trees, the bin.

    In a block of terms, what is no worse depends on the other features, so that is an equality too.
    """
    model, value = versus_rows[0].model, versus_rows[0].values[index]
    feature = model.features[index]
    if model.is_additive and any(index in block.features for block in model.blocks):
        return equality(feature.name, feature.write(value))
    if len(versus_rows) == 1 and model.is_additive:
        return condition(feature, value, positive=positive)
    if (
        isinstance(feature, Categorical)
        or not isinstance(value, Fraction)
        or value in feature.special
    ):
        return equality(feature.name, feature.write(value))
    if not model.is_additive:
        return inequality(feature, feature.piece_at(value).interval, feature.special)
    terms = (row.model.features[index] for row in versus_rows)
    spans = [_span(term, value, 1) for term in terms if isinstance(term, Numeric)]
    worse = {code for _, codes in spans for code in codes}
    return inequality(feature, _common([interval for interval, _ in spans]), worse)
