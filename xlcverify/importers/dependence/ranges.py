"""How far a derived column ranges once its sources vary freely, and what that does to the rounding bound."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from xlcverify.importers.dependence.arithmetic import (
    FLOAT32_UNIT,
    FLOAT64_UNIT,
    Estimate,
    divisors_of,
    estimate,
)
from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import changed, feature_named, without_gap
from xlcverify.importers.dependence.folding import sections_of
from xlcverify.importers.dependence.stretches import Stretch, X
from xlcverify.model.blocks.formulas import Column, Formula, NoValueError, Range, names_in
from xlcverify.model.blocks.partition import MAX_CASES
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.classifier import Model
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError


def _sides(feature: Numeric) -> list[Range]:
    """Its numbers below 0, at 0 and above 0, each as one range."""
    spans = [(section.lower, section.upper) for section in sections_of(feature)]
    spans += [(code, code) for code in feature.special]
    below, above = (feature.grid.beside(Fraction(0), way, strictly=True) for way in (-1, 1))
    negative = [end for low, high in spans if low < 0 for end in (low, min(high, below))]
    positive = [end for low, high in spans if high > 0 for end in (max(low, above), high)]
    zero = [Fraction(0) for low, high in spans if low <= 0 <= high]
    return [Range(float(min(own)), float(max(own))) for own in (negative, zero, positive) if own]


def _boxes(model: Model, formula: Formula) -> Iterator[dict[str, Estimate | str]]:
    """They cover the domain, and keep categories and the signs of a divisor apart."""
    divisors = set(divisors_of(formula))
    parts: dict[str, Sequence[Estimate | str]] = {}
    for name in names_in(formula):
        feature = feature_named(model, name)
        if isinstance(feature, Numeric):
            sides = [Estimate(side) for side in _sides(feature)]
            parts[name] = sides if Column(name) in divisors else [hull(sides)]
        else:
            has_more = feature.other is not None or feature.missing is not None
            parts[name] = [*feature.weights, *[feature.unlisted_label] * has_more]
    if math.prod(map(len, parts.values())) > MAX_CASES:
        raise InputError(f"its columns have over {MAX_CASES:,} combinations; use a link instead")
    for choice in product(*parts.values()):
        yield dict(zip(parts, choice, strict=True))


def unit_of(model: Model, names: Sequence[str]) -> float:
    features = (feature_named(model, name) for name in names)
    is_narrow = any(isinstance(f, Numeric) and f.grid.inputs == "float32" for f in features)
    return FLOAT32_UNIT if is_narrow else FLOAT64_UNIT


def over_domain(
    model: Model, formula: Formula, unit: float, *, shares_floats: bool = False
) -> list[Estimate]:
    found = []
    for box in _boxes(model, formula):
        try:
            found.append(estimate(formula, box, unit, shares_floats=shares_floats))
        except NoValueError:
            continue
    if not found:
        raise InputError(f"{formula_text(formula)} has no value within the bounds; correct it")
    return found


def hull(estimates: Sequence[Estimate]) -> Estimate:
    low, high = min(own.range.low for own in estimates), max(own.range.high for own in estimates)
    return Estimate(Range(low, high), max(own.error for own in estimates))


def _without_near_zero(model: Model, name: str, data: Data) -> Model:
    numbers = data.numbers(name)
    divisor = feature_named(model, name)
    assert isinstance(divisor, Numeric)
    far = 2 * max(abs(end) for side in _sides(divisor) for end in side) + 1
    below = Fraction(numbers[numbers < 0].max(initial=-far))
    above = Fraction(numbers[numbers > 0].min(initial=far))
    ends = divisor.grid.rounded(below), divisor.grid.rounded(above)
    return changed(model, name, lambda feature: without_gap(feature, *ends))


def with_divisors_off_zero(model: Model, formula: Formula, data: Data | None) -> Model:
    """Near a divisor's 0 the estimator's rounding has no bound. Whole numbers keep their distance."""
    for divisor in divisors_of(formula):
        values = over_domain(model, divisor, FLOAT64_UNIT)
        if not any(own.range.low <= 0 <= own.range.high for own in values):
            continue
        if isinstance(divisor, Column) and data is not None:
            feature = feature_named(model, divisor.name)
            assert isinstance(feature, Numeric)
            if not feature.grid.integer:
                model = _without_near_zero(model, divisor.name, data)
            continue
        text = formula_text(divisor)
        raise InputError(
            f"the divisor {text} can be 0 within the bounds, and near there the estimator's rounding "
            f"has no bound; narrow the bounds, or compute the column with max({text}, 0.001) "
            "or the like in its place"
        )
    return model


def term_error(stretches: Sequence[Stretch], value: Estimate) -> float:
    """How far the term moves when the value is off by its error, and its formulas are computed in floats."""
    ends = [*(stretch.start for stretch in stretches[1:]), math.inf]
    worst = 0.0
    for stretch, end in zip(stretches, ends, strict=True):
        within = Range(max(stretch.start, value.range.low), min(end, value.range.high))
        if within.low <= within.high:
            own = {X.name: Estimate(within, value.error)}
            errors = (
                abs(float(weight)) * estimate(formula, own, FLOAT64_UNIT).error
                for formula, weight in stretch.weights.items()
                if weight
            )
            try:
                worst = max(worst, sum(errors))
            except NoValueError:
                return math.inf
    return worst
