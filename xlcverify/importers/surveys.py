"""The shapes of the columns that have formulas, and the rules for reading rows that follow from them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from xlcverify.importers.formulas.refusals import of_column, steps_fail
from xlcverify.importers.formulas.shapes import Shape, Survey
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.probing import Prober, climb
from xlcverify.importers.terms import Term
from xlcverify.model.classifier import Model
from xlcverify.model.reading_rules import Limits

Bounds = Mapping[str, tuple[Fraction, Fraction]]


def _finish(prober: Prober, index: int, survey: Survey) -> Shape:
    try:
        climb(prober, {index: survey})
    except (ValueError, TypeError) as error:
        raise steps_fail(error) from None
    return survey.shape()


def shapes_of(terms: Mapping[int, Term], prober: Prober, bounds: Bounds) -> dict[int, Shape]:
    shapes = {}
    for index, term in terms.items():
        if term.has_formula and not term.is_categorical:
            with of_column(index, term.name):
                shape = _finish(prober, index, term.survey(bounds.get(term.name, ())))
            least, greatest = term.unwrapped()
            shapes[index] = replace(
                shape, least=max(least, shape.least), greatest=min(greatest, shape.greatest)
            )
    return shapes


def limits_of(least: float, greatest: float) -> Limits:
    lower, upper = (None if math.isinf(end) else Fraction(end) for end in (least, greatest))
    return lower, upper


def short_margin(margin: float) -> Fraction:
    return Fraction(f"{1.1 * margin:.1e}")


def with_shapes(model: Model, shapes: Mapping[int, Shape], sample: Sample) -> Model:
    """A step may leave a sparse row's zeros as they are, so such rows need an import of their own."""
    if not shapes:
        return model
    margins, limits = dict(model.reading.margins), {}
    for index, shape in shapes.items():
        name = sample.names[index]
        if len(shape.parts) > 1:
            margins[name] = short_margin(shape.margin)
        if math.isfinite(shape.least) or math.isfinite(shape.greatest):
            limits[name] = limits_of(shape.least, shape.greatest)
    reading = replace(model.reading, margins=margins, limits=limits)
    return replace(model, reading=reading if sample.sparse else replace(reading, sparse="refused"))
