"""A points table and a cut-off as a model."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.formats.models.points.card import Card, card_of
from xlcverify.formats.models.points.context import Context
from xlcverify.formats.models.points.evidence import evidence_in
from xlcverify.formats.models.points.exporters import Exporter, exporter_of, losses, unused_specials
from xlcverify.formats.models.points.kinds import feature_of
from xlcverify.formats.models.points.parts import Parts, parts_of
from xlcverify.formats.models.points.sources import TOAD_TITLES, Sheet, sheet_of
from xlcverify.formats.tables.decimals import DecimalStyle, Mark
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.numeric import Binned
from xlcverify.support.errors import located
from xlcverify.support.text import quoted, some


@dataclass(frozen=True)
class PointsModel:
    """``notes`` say where the table could mean something else than was read."""

    model: Model
    notes: list[str]


def _style_of_bins(sheet: Sheet, parts: dict[str, Parts], decimal: Mark | None) -> DecimalStyle:
    """The points and the intervals' ends together show which mark is the decimal one."""
    sample = [line.points for line in sheet.lines]
    for own in parts.values():
        sample.extend(end for part in own.intervals for end in part.span.ends)
    return DecimalStyle(sample, sheet.delimiter, decimal)


def _dropped_specials(features: list[Feature], parts: dict[str, Parts]) -> list[str]:
    names = [f.name for f in features if isinstance(f, Binned) and parts[f.name].bare_specials]
    if not names:
        return []
    return [
        f"the Special line of {some(names)} names no codes, and was left out; if the card has "
        "codes, they now get an interval's points, so write them, as in 'special -999'"
    ]


def _features(
    sheet: Sheet, card: Card, data: Any, options: TableOptions
) -> tuple[list[Feature], list[str]]:
    exporter = exporter_of(sheet, card)
    joins_with_commas = exporter is Exporter.TOAD or (not exporter and sheet.titles == TOAD_TITLES)
    parts = {name: parts_of(name, bins) for name, bins in card.features.items()}
    style = _style_of_bins(sheet, parts, options.decimal)
    unused = unused_specials(card)
    with located("the data"):
        evidence = evidence_in(data, card.features, options)

    features = []
    notes = []
    for name, bins in card.features.items():
        place = f"{sheet.name}, feature {quoted(name)}"
        context = Context(name, evidence[name], style, exporter, joins_with_commas, unused)
        with located(place):
            features.append(feature_of(bins, parts[name], context))
        notes += [f"{place}: {note}" for note in dict.fromkeys(context.notes)]
    general = losses(exporter, card) + _dropped_specials(features, parts)
    return features, notes + [f"{sheet.name}: {note}" for note in general]


def read_points(
    source: Any, cutoff: Fraction, classes: tuple[str, ...], options: TableOptions, data: Any = None
) -> PointsModel:
    """``source`` is a path, a frame or a dict. ``data`` are rows like those to be explained."""
    sheet = sheet_of(source, options)
    card = card_of(sheet, options.decimal)
    features, notes = _features(sheet, card, data, options)
    with located(sheet.name):
        score = Score(sum(card.base.values(), -cutoff), tuple(features))
        return PointsModel(Model(classes, (score,), "positive"), notes)
