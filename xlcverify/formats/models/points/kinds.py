"""Whether a feature's bins are intervals of a number, or labels that the rows hold as text.

``< 200`` can be either. Read as a label by mistake, it matches no row, and a catch-all bin then
scores them all. So text that looks like an interval is a label only if the table or the rows say
so, or else with a note, where the feature can hardly be a number.
"""

import difflib
import re

from xlcverify.formats.models.points.card import Bin
from xlcverify.formats.models.points.context import Context
from xlcverify.formats.models.points.exporters import Exporter
from xlcverify.formats.models.points.intervals import looks_like_date, looks_like_interval
from xlcverify.formats.models.points.labels import categorical, listed_in, split
from xlcverify.formats.models.points.numeric import binned, reach_everywhere
from xlcverify.formats.models.points.parts import Parts, Unread
from xlcverify.formats.models.points.tiling import HOW_TO_LABEL, lone_bin
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_NEAR_KEYWORDS = ("missing", "other", "otherwise", "rest", "special", "unknown", "no value")
_PLACEHOLDER = re.compile(r"(?:\.\.\.|\bx) ?[<>]")
_WORD = re.compile(r"[^\W\d_]{3}")
_FREE_NUMBER = re.compile(r"(?<![a-z0-9])[0-9]")


def _is_listed(bins: list[Bin], parts: Parts, context: Context) -> bool:
    """Do the bins list their categories? ``[1, 3]`` alone is an interval, but not beside ``[2]``."""
    lists = {entry: members for entry in bins if (members := listed_in(entry)) is not None}
    if any(isinstance(member, str | bool) for members in lists.values() for member in members):
        return True
    intervals = {part.bin for part in parts.intervals}
    if not lists or not intervals <= lists.keys():
        return False
    if intervals and any(map(context.is_catch_all, bins)):
        return False
    return len(lists) > len(intervals) or bool(parts.bare_specials)


def _rows_hold_the_text(suspects: list[Bin], context: Context) -> bool:
    labels = (label for entry in suspects for label in split(entry.text, context))
    return any(context.evidence.holds(label) and looks_like_interval(label) for label in labels)


def _is_hardly_a_number(parts: Parts, suspects: list[Bin], context: Context) -> bool:
    if context.evidence.is_numeric or any(part.span.is_bracketed for part in parts.intervals):
        return False
    if any(entry.text.startswith(("[", "(")) for entry in suspects):
        return False
    others = [unread.text for unread in parts.unread if not looks_like_interval(unread.text)]
    words = [
        text
        for text in others
        if not any(map(str.isdigit, text))
        and not difflib.get_close_matches(text[:20].lower(), _NEAR_KEYWORDS, 1, 0.8)
    ]
    if len(words) > len(suspects):
        return True
    if any(context.is_catch_all(entry) for entry in parts.catch_alls):
        return False
    if context.exporter in (Exporter.SCORECARDPY, Exporter.TOAD):
        # These write every interval of their own in brackets.
        return bool(parts.unread) or any(_WORD.search(entry.text) for entry in suspects)
    if not words:
        return False
    if any(_PLACEHOLDER.search(entry.word) for entry in suspects):
        return True
    return len(words) == len(parts.unread) and reach_everywhere(parts)


def _turned_into_date(entry: Bin) -> InputError:
    return entry.error(
        f"{quoted(entry.text)} is a date, which is what a spreadsheet makes of a range such as "
        f"1-2; type the range again as '1 to 2'; {HOW_TO_LABEL}"
    )


def _not_understood(unread: Unread, context: Context) -> InputError:
    if context.exporter is Exporter.OPTBINNING and not any(map(str.isdigit, unread.text)):
        return unread.bin.error(
            f"the bin {quoted(unread.text)} names no codes; write them, as in 'special -999', "
            "or import the Scorecard itself"
        )
    return unread.bin.error(
        f"cannot read the bin {quoted(unread.text)} as numbers; write it like '[0, 5)', '>= 5', "
        f"'special -999' or 'missing'; {HOW_TO_LABEL}"
    )


def _check_dates(dates: list[Bin], parts: Parts, context: Context) -> None:
    if any(context.evidence.holds(entry.text) for entry in dates):
        return
    if parts.spans or parts.catch_alls or context.evidence.is_numeric:
        raise _turned_into_date(dates[0])
    context.notes.append(
        f"{dates[0].place}: the date {quoted(dates[0].text)} was read as a category; "
        "if a spreadsheet made it of a range, type that again as '1 to 2'"
    )


def _check_catch_all(feature: Categorical, parts: Parts, context: Context) -> None:
    """Intervals in words that are not known here must not send every number to the catch-all."""
    if feature.other is None or not parts.unread:
        return
    if any(map(context.evidence.holds, feature.weights)):
        return
    first = parts.unread[0]
    if context.evidence.is_numeric:
        raise _not_understood(first, context)
    if all(_FREE_NUMBER.search(unread.text.lower()) for unread in parts.unread):
        context.notes.append(_read_as_label(first.bin))


def _read_as_label(entry: Bin) -> str:
    return (
        f"{entry.place}: {quoted(entry.text)} was read as a category, which the rows must hold as "
        "text; if they hold numbers, write every bin like '[0, 5)'; to confirm it, give the data "
        "or write the bin as ['text']"
    )


def _labelled(bins: list[Bin], context: Context) -> Categorical:
    feature = categorical(bins, context)
    is_merged_export = context.exporter is not None and len(feature.weights) > 1
    if len(bins) == 1 and not is_merged_export:
        raise lone_bin(bins[0])
    return feature


def feature_of(bins: list[Bin], parts: Parts, context: Context) -> Feature:
    if _is_listed(bins, parts, context):
        return _labelled(bins, context)

    dates = [entry for entry in bins if looks_like_date(entry.text)]
    if dates:
        _check_dates(dates, parts, context)
    doubted = {part.bin for part in parts.intervals}
    doubted |= {unread.bin for unread in parts.unread if looks_like_interval(unread.text)}
    doubted -= set(dates)
    suspects = [entry for entry in bins if entry in doubted]

    if not suspects:
        feature = _labelled(bins, context)
        _check_catch_all(feature, parts, context)
        return feature
    if _rows_hold_the_text(suspects, context):
        return _labelled(bins, context)
    if _is_hardly_a_number(parts, suspects, context):
        context.notes.append(_read_as_label(suspects[0]))
        return _labelled(bins, context)
    if parts.unread:
        raise _not_understood(parts.unread[0], context)
    return binned(parts, context)
