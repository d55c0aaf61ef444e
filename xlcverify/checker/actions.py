"""A suggested action: the fewest allowed changes that give the other class, each as small as can be.

Some changes *clear* if they give the other class by more than the float model's rounding error.
Losses add, so the most that k changes can do is the sum of the k features' greatest allowed losses.
That decides whether any action clears, and whether a shorter one does. Whether one change could be
smaller is a question about one feature, which is monotone on each piece.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from xlcverify.checker.arithmetic import BOTTOM, TOP, End, exact
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.features import CategoricalFeature, Feature, NumericFeature, Piece, Value
from xlcverify.checker.findings import MALFORMED, Record, need, typed, typed_list
from xlcverify.checker.links import LinkedFeature, columns_of
from xlcverify.checker.model import Row

CONSTRAINT_KEYS = ("immutable", "rise_only", "fall_only")
ACTION_KEYS = {"outcome", "changes", "before", "steps", *CONSTRAINT_KEYS}


class Constraint(NamedTuple):
    immutable: bool
    rise_only: bool
    fall_only: bool


UNCONSTRAINED = Constraint(immutable=False, rise_only=False, fall_only=False)


class Hurdle(NamedTuple):
    """A loss clears it by being greater, or by being equal if it is not `strict`."""

    loss: Fraction
    strict: bool

    def is_cleared_by(self, loss: Fraction | int) -> bool:
        return loss > self.loss or (loss == self.loss and not self.strict)

    def after(self, loss: Fraction) -> Hurdle:
        """What is left once other changes have given this loss."""
        return Hurdle(self.loss - loss, self.strict)


def reach_of(feature: NumericFeature) -> Fraction:
    return max(abs(Fraction(bound)) for bound in feature.bounds())


def largest_growth(originals: Mapping[str, Feature], domains: Iterable[Feature]) -> int:
    growth = 1
    for widened in domains:
        original = originals[widened.name]
        if widened is original:
            continue
        assert isinstance(original, NumericFeature) and isinstance(widened, NumericFeature)
        old_reach = reach_of(original)
        new_reach = reach_of(widened)
        growth = max(growth, ceil(new_reach / old_reach if old_reach else new_reach + 1))
        growth = max(growth, ceil(original.growth_of_formulas(widened)))
    return growth


def rounding_band(row: Row) -> Fraction:
    """The rounding error, times the largest growth of a widened feature and that of a linked column."""
    originals = {own.name: own for f in row.model.features.values() for own in columns_of(f)}
    links = [r.domain for r in row.readings.values() if isinstance(r.domain, LinkedFeature)]
    growth = largest_growth(originals, row.widened_domains().values())
    growth *= largest_growth(originals, (column for link in links for column in link.columns))
    return max(row.model.rounding_error, Fraction(0)) * growth


def may_move(column: Feature, constraint: Constraint, old: Value, new: Value) -> bool:
    """Whether a linked column keeps its value, or makes a change that it could make alone."""
    is_ordered = constraint.rise_only or constraint.fall_only
    if isinstance(column, CategoricalFeature):
        need(not is_ordered, f"{column.name}: a category cannot rise or fall", MALFORMED)
        is_listed = isinstance(new, str) and new in column.terms and bool(new.strip())
        return old == new or (is_listed and not constraint.immutable)
    assert isinstance(column, NumericFeature)
    start, end = column.ordinary(old), column.ordinary(new)
    if old == new:
        return True
    if constraint.immutable or end is None:
        return False
    if start is None:
        return not is_ordered
    return not (constraint.fall_only if end > start else constraint.rise_only)


def allowed_combinations(
    link: LinkedFeature, own: Value, constraints: Mapping[str, Constraint]
) -> CategoricalFeature:
    """The link with only the combinations that the row may move to."""
    before = link.combinations[typed(own, str)]
    limits = [constraints[name] for name in link.names]
    terms = {
        label: link.terms[label]
        for label, after in link.combinations.items()
        if all(map(may_move, link.columns, limits, before, after))
    }
    return CategoricalFeature(link.name, None, terms, None, link.labels)


class AllowedLabels:
    """The listed categories that are not blank."""

    def __init__(self, row: Row, feature: CategoricalFeature, constraint: Constraint) -> None:
        is_ordered = constraint.rise_only or constraint.fall_only
        need(not is_ordered, f"{feature.name}: a category cannot rise or fall", MALFORMED)
        self.loss_of: dict[Value, Fraction] = {
            label: row.loss_to_term(feature.name, term)
            for label, term in feature.terms.items()
            if label.strip() and not constraint.immutable
        }
        self.greatest_loss = max([Fraction(0), *self.loss_of.values()])

    def allows(self, value: Value) -> bool:
        return value in self.loss_of

    def a_lesser_change_clears(self, value: Value, hurdle: Hurdle, step: Fraction) -> bool:
        size = abs(self.loss_of[value])
        return any(hurdle.is_cleared_by(loss) for loss in self.loss_of.values() if abs(loss) < size)


class AllowedNumbers:
    """The numbers that are no codes, on the side of the row's value that the constraint leaves."""

    def __init__(self, row: Row, feature: NumericFeature, constraint: Constraint) -> None:
        self.row = row
        self.feature = feature
        self.origin = feature.ordinary(row.readings[feature.name].value)
        self.pieces = self.allowed_pieces(constraint)
        terms = feature.terms_at_ends(self.pieces)
        losses = [row.loss_to_term(feature.name, term) for term in terms]
        self.greatest_loss = max([Fraction(0), *losses])

    def allowed_pieces(self, constraint: Constraint) -> list[Piece]:
        if constraint.immutable:
            return []
        if self.origin is None:  # The missing value and a code can neither rise nor fall.
            return [] if constraint.rise_only or constraint.fall_only else [*self.feature.pieces]
        lower = End(self.origin) if constraint.rise_only else BOTTOM
        upper = End(self.origin) if constraint.fall_only else TOP
        return [piece.cut_to(lower, upper) for piece in self.feature.pieces]

    def allows(self, value: Value) -> bool:
        number = self.feature.ordinary(value)
        return number is not None and any(piece.holds(number) for piece in self.pieces)

    def a_lesser_change_clears(self, value: Value, hurdle: Hurdle, step: Fraction) -> bool:
        """Whether an allowed multiple of the step, nearer to the row's value, clears."""
        if self.origin is None:
            return False
        assert isinstance(value, Fraction)
        distance = abs(value - self.origin)
        lower = End(self.origin - distance, 1)
        upper = End(self.origin + distance, -1)
        for piece in self.pieces:
            part = piece.cut_to(lower, upper)
            for way in (1, -1) if part.lower <= part.upper else ():
                # The loss is greatest at the first or the last multiple.
                number = self.first_multiple(part, step, way)
                if number is not None and hurdle.is_cleared_by(self.loss_at(part, number)):
                    return True
        return False

    def loss_at(self, piece: Piece, number: Fraction) -> Fraction:
        return self.row.loss_to_term(self.feature.name, piece.term_at(number))

    def first_multiple(self, part: Piece, step: Fraction, way: int) -> Fraction | None:
        """Going up (1) or down (-1) the part: of the step, rounded as a cell is, and no code."""
        grid = self.feature.grid
        start = part.lower if way > 0 else part.upper
        while True:
            start = grid.first_value(start, way, self.feature.codes)
            below = Fraction(start.at) // step * step
            # Rounding keeps the multiples in order, so the first one is among these.
            beside = [grid.rounded(below + k * step, may_overflow=True) for k in (-1, 0, 1)]
            if way > 0:
                number = min(x for x in beside if End(x) >= start)
            else:
                number = max(x for x in beside if End(x) <= start)
            if not part.holds(number):
                return None
            if number not in self.feature.codes:
                return number
            start = End(number)


def stated_constraints(row: Row, action: Record) -> dict[str, Constraint]:
    """They are by column, also where columns are linked."""
    columns = {own.name for feature in row.model.features.values() for own in columns_of(feature)}
    constrained = []
    for key in CONSTRAINT_KEYS:
        names = columns.intersection(typed_list(action[key], str))
        need(len(names) == len(action[key]), f"{key}: a feature is unknown or repeated")
        constrained.append(names)
    return {name: Constraint(*(name in names for names in constrained)) for name in columns}


def allowed_values(row: Row, action: Record) -> dict[str, AllowedLabels | AllowedNumbers]:
    constraints = stated_constraints(row, action)
    allowed: dict[str, AllowedLabels | AllowedNumbers] = {}
    for name, reading in row.readings.items():
        if isinstance(reading.domain, LinkedFeature):
            narrowed = allowed_combinations(reading.domain, reading.value, constraints)
            allowed[name] = AllowedLabels(row, narrowed, UNCONSTRAINED)
        elif isinstance(reading.domain, CategoricalFeature):
            allowed[name] = AllowedLabels(row, reading.domain, constraints[name])
        else:
            assert isinstance(reading.domain, NumericFeature)
            allowed[name] = AllowedNumbers(row, reading.domain, constraints[name])
    return allowed


def stated_values(row: Row, cells: object) -> dict[str, Value]:
    features = row.model.features
    return {name: features[name].value_of(cell) for name, cell in typed(cells, dict).items()}


def stated_steps(row: Row, action: Record, changes: Mapping[str, Value]) -> dict[str, Fraction]:
    steps = {name: exact(size) for name, size in typed(action["steps"], dict).items()}
    for name, step in steps.items():
        feature = row.model.features.get(name)
        is_numeric = isinstance(feature, NumericFeature)
        need(is_numeric and name in changes and step > 0, "steps: one is not valid")
        if isinstance(feature, NumericFeature) and feature.grid.integer:
            need(step.denominator == 1, "steps: one is not whole")
    return steps


def check_action(row: BinaryRow, action: Record) -> None:
    band = rounding_band(row)
    hurdle = Hurdle(row.slack + band, strict=row.keeps_ties or band > 0)
    allowed = allowed_values(row, action)
    best_losses = sorted((values.greatest_loss for values in allowed.values()), reverse=True)
    if hurdle.is_cleared_by(sum(best_losses)):
        outcome = "change"
    elif Hurdle(row.slack, strict=row.keeps_ties).is_cleared_by(sum(best_losses)):
        outcome = "borderline"
    else:
        outcome = "impossible"
    need(action["outcome"] == outcome, f"outcome: it is {outcome}")

    changes = stated_values(row, action["changes"])
    before = {name: row.readings[name].value for name in changes}
    need(stated_values(row, action["before"]) == before, "before: not the row's cells")
    steps = stated_steps(row, action, changes)
    for name, value in changes.items():
        need(name in steps or isinstance(allowed[name], AllowedLabels), "steps: one is absent")
        need(allowed[name].allows(value), "changes: one is not allowed")
    if outcome != "change":
        need(not changes, "changes: they do not clear")
        return

    losses = {name: row.loss_to_value(name, value) for name, value in changes.items()}
    total = sum(losses.values())
    need(hurdle.is_cleared_by(total), "changes: they do not clear")
    need(not hurdle.is_cleared_by(sum(best_losses[: len(changes) - 1])), "changes: fewer will do")
    for name, value in changes.items():
        left = hurdle.after(total - losses[name])
        lesser = allowed[name].a_lesser_change_clears(value, left, steps.get(name, Fraction(0)))
        need(not lesser, "changes: a lesser one clears")
