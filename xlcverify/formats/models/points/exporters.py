"""Which library wrote a table, and what its export may have lost."""

import re
from collections import Counter
from enum import Enum
from fractions import Fraction

from xlcverify.formats.models.points.card import Bin, Card
from xlcverify.formats.models.points.sources import TOAD_TITLES, Sheet
from xlcverify.support.numbers import format_number
from xlcverify.support.text import some

_OPTBINNING_FIRST_BIN = re.compile(r"\(-inf, -?[0-9]+(?:\.([0-9]+))?\)")
_SCORECARDPY_FIRST_BIN = re.compile(r"[\[(]-inf,\S")
_JOINED_WORDS = re.compile(r"^[^\[(]*[^\W\d],[^\W\d]")
_FLOAT_DECIMALS = 12


class Exporter(Enum):
    """R's scorecard package writes what scorecardpy does."""

    SCORECARDPY = "scorecardpy"
    TOAD = "toad"
    OPTBINNING = "optbinning"


def _ends_like_optbinning(bins: list[Bin]) -> bool:
    return bins[-1].text == "Missing" and any(entry.word.startswith("special") for entry in bins)


def exporter_of(sheet: Sheet, card: Card) -> Exporter | None:
    """A header alone shows nothing, as people copy headers. The library's own spelling must be there."""
    words = [entry.word for bins in card.features.values() for entry in bins]
    if any(word.startswith("[-inf ~ ") for word in words):
        return Exporter.TOAD
    if sheet.titles == TOAD_TITLES and any(map(_JOINED_WORDS.search, words)):
        return Exporter.TOAD
    if any("%,%" in word for word in words):
        return Exporter.SCORECARDPY
    if "basepoints" in card.base and any(map(_SCORECARDPY_FIRST_BIN.match, words)):
        return Exporter.SCORECARDPY
    if any(map(_ends_like_optbinning, card.features.values())):
        return Exporter.OPTBINNING
    is_titled_so = sheet.titles == ("variable", "bin", "points")
    if is_titled_so and all(bins[-1].text == "Missing" for bins in card.features.values()):
        return Exporter.OPTBINNING if any(map(_OPTBINNING_FIRST_BIN.match, words)) else None
    return None


def unused_specials(card: Card) -> set[Bin]:
    """The lines called just Special that show no sign of ever having held a row.

    optbinning prints one for every feature, with or without codes. If no row fell in it, it has
    neutral points, which the like lines of other features and an empty Missing bin have too.
    """
    specials = [
        entry for bins in card.features.values() for entry in bins if entry.word == "special"
    ]
    times = Counter(entry.points for entry in specials)
    unused = set()
    for bins in card.features.values():
        missing = {entry.points for entry in bins if entry.word == "missing"}
        for entry in bins:
            if entry.word != "special":
                continue
            if entry.count.strip():
                is_unused = re.fullmatch(r"0([.,]0*)?", entry.count.strip()) is not None
            else:
                is_usual = times[entry.points] > max(1, len(specials) / 2)
                is_unused = not entry.points or entry.points in missing or is_usual
            if is_unused:
                unused.add(entry)
    return unused


def _optbinning_losses(card: Card) -> list[str]:
    losses = []
    rounded = [
        name
        for name, bins in card.features.items()
        if (match := _OPTBINNING_FIRST_BIN.fullmatch(bins[0].text))
        and len(match[1] or "") < _FLOAT_DECIMALS
    ]
    if rounded:
        losses.append(
            f"optbinning rounds the edges that it prints, so a value of {some(rounded)} that is "
            "next to an edge can get another bin than score() gives it; import the Scorecard "
            "itself to have its exact edges"
        )
    least = {min(entry.points for entry in bins) for bins in card.features.values()}
    if least == {0} and not card.base:
        losses.append(
            "each feature's lowest points are 0, as with optbinning's intercept_based, whose "
            "table leaves out intercept_; if the card has one, add it as a line called 'base'"
        )
    return losses


def _toad_losses(card: Card) -> list[str]:
    points = [entry.points for bins in card.features.values() for entry in bins]
    if any((100 * value).denominator != 1 for value in points):
        return []
    reach = format_number(Fraction(len(card.features), 200))
    return [
        f"toad rounds the points that it exports, so a total within {reach} of the cut-off can "
        "be decided otherwise than by predict(); export with decimal=12 to keep them"
    ]


def losses(exporter: Exporter | None, card: Card) -> list[str]:
    """The ways in which the table may decide a row otherwise than the library's own card."""
    if exporter is Exporter.OPTBINNING:
        return _optbinning_losses(card)
    return _toad_losses(card) if exporter is Exporter.TOAD else []
