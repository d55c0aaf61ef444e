"""A feature whose bins are intervals.

``1,250`` and ``30%`` can each be two numbers. Every reading is tried, and one is taken only if the
table's other numbers, the fit of the bins or the user's rows rule out the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median_low

from xlcverify.formats.models.points.card import Bin
from xlcverify.formats.models.points.context import Context
from xlcverify.formats.models.points.intervals import Span
from xlcverify.formats.models.points.parts import Part, Parts
from xlcverify.formats.models.points.tiling import HOW_TO_LABEL, Code, Tile, tiled
from xlcverify.formats.tables.decimals import DecimalStyle, Mark
from xlcverify.model.numeric import Binned, Interval
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import format_number, parse_number
from xlcverify.support.text import quoted, some

_SAME_SCALE = 5
_MARKS: tuple[Mark, ...] = (".", ",")
_STYLES = {mark: DecimalStyle((), ",", mark) for mark in _MARKS}


def readings_of(number: str, style: DecimalStyle) -> dict[Mark, str]:
    """The number in plain notation under each decimal mark. They differ only if it is in doubt."""
    found = {}
    for mark in _MARKS:
        try:
            found[mark] = _STYLES[mark].plain(number)
        except InputError:
            continue
    if len(set(found.values())) == 1:
        return dict.fromkeys(_MARKS, next(iter(found.values())))
    try:
        return dict.fromkeys(_MARKS, style.plain(number))
    except InputError:
        return found


@dataclass(frozen=True)
class _Reading:
    style: DecimalStyle
    mark: Mark
    percent: Fraction

    def value(self, number: str, part: Part) -> Fraction:
        plain = number if part.span.is_plain else readings_of(number, self.style)[self.mark]
        with located(part.bin.place):
            value = parse_number(plain)
        is_percentage = "%" in part.span.units
        return value * self.percent if is_percentage else value

    def tile(self, part: Part) -> Tile:
        span = part.span
        lower = None if span.lower is None else self.value(span.lower, part)
        upper = None if span.upper is None else self.value(span.upper, part)
        return Tile(Interval(lower, upper, span.lower_open, span.upper_open), part.bin)

    def codes(self, parts: Sequence[Part]) -> list[Code]:
        return [Code(self.value(part.span.ends[0], part), part.bin) for part in parts]


@dataclass(frozen=True)
class _Doubt:
    bin: Bin
    question: str


def _mark_doubt(parts: Parts, style: DecimalStyle) -> _Doubt | None:
    for part in (*parts.intervals, *parts.numbers, *parts.codes):
        for end in () if part.span.is_plain else part.span.ends:
            found = readings_of(end, style)
            if found["."] != found[","]:
                return _Doubt(part.bin, f"{quoted(end)} could be {found['.']} or {found[',']}")
    return None


def _percent_doubt(parts: Parts) -> _Doubt | None:
    for part in (*parts.intervals, *parts.numbers, *parts.codes):
        if "%" in part.span.units:
            question = f"for {quoted(part.bin.text)}, the rows could hold 30% as 30 or as 0.3"
            return _Doubt(part.bin, question)
    return None


def _groups_money(span: Span) -> bool:
    """Nobody writes $20,000 for twenty dollars."""
    return bool(span.units & {"$", "\N{POUND SIGN}"}) and any("," in end for end in span.ends)


def reach_everywhere(parts: Parts) -> bool:
    """Are the outer bins written as unbounded?"""
    spans = [part.span for part in parts.intervals]
    return any(span.lower is None for span in spans) and any(span.upper is None for span in spans)


def _check_words(parts: Parts, context: Context) -> None:
    if len(parts.missing) > 1 and len({entry.points for entry in parts.missing}) > 1:
        first, *_, last = parts.missing
        raise last.error(
            f"{quoted(first.text)} and {quoted(last.text)} both mean a missing value; keep one"
        )
    if parts.catch_alls and not reach_everywhere(parts):
        entry = parts.catch_alls[0]
        raise entry.error(
            f"its bins are intervals, and {quoted(entry.text)} is for categories; "
            f"give that bin's interval; {HOW_TO_LABEL}"
        )
    for entry in parts.catch_alls:
        context.notes.append(
            f"{entry.place}: the intervals leave no number for {quoted(entry.text)}, so it was "
            "left out; call it 'missing' if it is for empty cells"
        )
    for entry in parts.bare_specials:
        if entry not in context.unused_specials:
            raise entry.error(
                "a bin called Special has points but no codes; write them, as in 'special -999', "
                "or delete the line if there are none"
            )
    units = sorted({unit for span in parts.spans for unit in span.units})
    if len(units) > 1:
        raise parts.intervals[0].bin.error(
            f"the bins mix the units {some(units)}; write them all in the unit of the rows; "
            f"{HOW_TO_LABEL}"
        )


def _feature(parts: Parts, context: Context, reading: _Reading) -> Binned:
    return tiled(
        context.name,
        [reading.tile(part) for part in parts.intervals],
        reading.codes(parts.numbers),
        reading.codes(parts.codes),
        parts.missing[0].points if parts.missing else None,
        has_fractions=any(value.denominator != 1 for value in context.evidence.numbers),
    )


def _fitting(parts: Parts, context: Context, readings: Sequence[_Reading]) -> list[Binned]:
    """The feature under each reading in which its bins fit together."""
    features, errors = [], []
    for reading in readings:
        try:
            features.append(_feature(parts, context, reading))
        except InputError as error:
            errors.append(error)
    if not features:
        raise errors[0]
    return features


def _is_on_scale(feature: Binned, values: Sequence[Fraction]) -> bool:
    """Are the edges about as large as the values? A wrong reading is off by 100 times or more."""
    edges = [abs(edge) for edge in feature.edges if edge]
    sizes = [abs(value) for value in values if value and value not in feature.special]
    if not (edges and sizes):
        return False
    return Fraction(1, _SAME_SCALE) < median_low(edges) / median_low(sizes) < _SAME_SCALE


def binned(parts: Parts, context: Context) -> Binned:
    _check_words(parts, context)
    mark_doubt = None if any(map(_groups_money, parts.spans)) else _mark_doubt(parts, context.style)
    percent_doubt = _percent_doubt(parts)
    marks = _MARKS if mark_doubt else _MARKS[:1]
    percents = (Fraction(1), Fraction(1, 100)) if percent_doubt else (Fraction(1),)
    readings = [_Reading(context.style, mark, percent) for mark in marks for percent in percents]
    features = _fitting(parts, context, readings)
    doubt = percent_doubt or mark_doubt
    if doubt is None:
        return features[0]

    # That 0-29% and 30-49% fit only as whole numbers says nothing of how the rows hold them.
    if percent_doubt or len(features) > 1:
        features = [f for f in features if _is_on_scale(f, context.evidence.numbers)]
    if len(features) != 1:
        option = "" if percent_doubt else ", or name the decimal mark with --decimal"
        raise doubt.bin.error(
            f"{doubt.question}; write the edges as the rows hold them, or give the data{option}"
        )
    edges = some([format_number(edge) for edge in features[0].edges])
    context.notes.append(
        f"{doubt.bin.place}: {doubt.question}; only the edges {edges} fit, so they were taken"
    )
    return features[0]
