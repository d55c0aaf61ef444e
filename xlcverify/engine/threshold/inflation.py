"""Widening an AXp's conditions until none can take in another value.

With the free features at their worst, an AXp leaves the score some slack. A condition may admit
every value whose term is above a floor, and lowering floors spends the slack. A first pass gives
each feature an equal share, so that one does not take it all. A second offers each what is left.
A later feature only leaves an earlier one less room, so after that pass none can grow.

Source: Izza, Ignatiev, Stuckey and Marques-Silva's inflated explanations, for one threshold.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from xlcverify.claims.condition_text import any_of, equality, inequality, membership
from xlcverify.claims.constraints import origin_of
from xlcverify.claims.statements import Inflated
from xlcverify.claims.steps import Steps, rounded_up, steps_for
from xlcverify.engine.crossings import first_passing
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Interval, Monotone, Numeric, Piece
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled


@dataclass(frozen=True)
class _Room:
    """A term may lose up to ``slack`` against the row's own: all of it, unless ``strict``."""

    own: Fraction
    sign: int
    slack: Fraction
    strict: bool

    def loss(self, term: Fraction) -> Fraction:
        return self.sign * (self.own - term)

    def admits(self, term: Fraction) -> bool:
        loss = self.loss(term)
        return loss <= 0 or loss < self.slack or (loss == self.slack and not self.strict)

    def limit(self, piece: Monotone, grid: Grid) -> Fraction:
        """Where a line reaches the floor, or the last value at which a curve is admitted."""
        if isinstance(piece, Piece):
            return (self.own - self.sign * self.slack - piece.offset) / piece.weight
        last = first_passing(piece, grid, self.sign * piece.trend, self.admits)
        assert last is not None
        return last


@dataclass
class _Widened:
    """``cuts`` are the computed bounds: a piece, the bound, and the way from it into the range."""

    text: str = ""
    terms: list[Fraction] = field(default_factory=list)
    cuts: list[tuple[Monotone, Fraction, int]] = field(default_factory=list)


def _categories(feature: Categorical, room: _Room, budget: Budget) -> _Widened:
    weights: dict[str | None, Fraction | None] = dict(feature.weights.items())
    weights |= {feature.unlisted_label: feature.other, None: feature.missing}
    kept = {
        value: w for value, w in polled(weights.items(), budget) if w is not None and room.admits(w)
    }
    barred = [value for value, w in weights.items() if w is not None and value not in kept]
    return _Widened(membership(feature, [*kept], barred), [*kept.values()])


def _part(
    piece: Monotone, origin: Fraction | None, room: _Room, steps: Steps, found: _Widened
) -> Interval | None:
    """What is admitted of a piece."""
    whole, way = piece.interval, 1 if room.sign * piece.trend > 0 else -1
    worst, best = [whole.lower or ZERO, whole.upper or ZERO][::way]
    if not room.admits(piece.at(best)):
        return None
    if room.admits(piece.at(worst)):
        found.terms.append(piece.at(worst))
        return whole
    limit = room.limit(piece, steps.feature.grid)
    bound = steps.beside(limit, way, strictly=not room.admits(piece.at(limit)))
    anchor = origin if origin is not None and origin in whole else best
    bound = min(bound, anchor) if way > 0 else max(bound, anchor)
    found.terms.append(piece.at(bound))
    found.cuts.append((piece, bound, way))
    return replace(whole, lower=bound) if way > 0 else replace(whole, upper=bound)


def _codes_in(run: Interval, ascending: list[Fraction]) -> list[Fraction]:
    first = 0 if run.lower is None else bisect_left(ascending, run.lower)
    past = len(ascending) if run.upper is None else bisect_right(ascending, run.upper)
    return [code for code in ascending[first:past] if code in run]


def _ranges(feature: Numeric, value: Value, room: _Room, steps: Steps, budget: Budget) -> _Widened:
    found, runs, joins = _Widened(), list[Interval](), False
    for piece in polled(feature.pieces, budget):
        if (part := _part(piece, origin_of(feature, value), room, steps, found)) is None:
            joins = False
            continue
        from_start, to_end = part.lower == piece.interval.lower, part.upper == piece.interval.upper
        if joins and from_start:
            before = runs.pop()
            part = replace(part, lower=before.lower, lower_open=before.lower_open)
        elif from_start and piece is feature.pieces[0]:
            part = replace(part, lower=None)
        runs.append(replace(part, upper=None) if to_end and piece is feature.pieces[-1] else part)
        joins = to_end
    extras = dict([*feature.special.items(), (None, feature.missing)])
    kept = {code: w for code, w in extras.items() if w is not None and room.admits(w)}
    codes, texts, covered = sorted(feature.special), [], set[Fraction | None]()
    for run in polled(runs, budget):
        inside = _codes_in(run, codes)
        covered.update(inside)
        texts.append(inequality(feature, run, [code for code in inside if code not in kept]))
    apart = (code for code in kept if code not in covered)
    found.text = any_of([*texts, *(equality(feature.name, feature.write(c)) for c in apart)])
    found.terms += kept.values()
    return found


def _narrowing(feature: Feature, widened: _Widened, room: _Room) -> Fraction:
    """How far beyond a printed bound there are still values that could have been admitted."""
    most = ZERO
    for piece, bound, way in widened.cuts:
        assert isinstance(feature, Numeric)
        if feature.grid.discrete:
            beyond = feature.grid.beside(bound, -way, strictly=True)
            if not room.admits(piece.at(beyond)):
                continue
        most = max(most, abs(bound - room.limit(piece, feature.grid)))
    return rounded_up(most) if most else most


def inflate(
    row: Row, reduction: Reduction, axp: int, sizes: Mapping[str, Fraction], budget: Budget
) -> tuple[Inflated, Fraction]:
    """The rule, and how far from the boundary its worst point is."""
    model, sign = row.model, 1 if reduction.positive else -1
    strict = model.is_positive(0) != reduction.positive
    freed = sum(gap for i, gap in enumerate(reduction.axp.by_feature) if not axp >> i & 1)
    slack = abs(reduction.score) - Fraction(freed, reduction.scale)

    def has_slope(index: int) -> bool:
        feature = model.features[index]
        return isinstance(feature, Numeric) and any(piece.trend for piece in feature.pieces)

    order = sorted(members(axp), key=has_slope)  # Slopes can use whatever the others leave.
    spent, widened = dict.fromkeys(order, ZERO), dict[int, _Widened]()
    for sharing in (True, False):
        for place, index in polled(enumerate(order), budget):
            feature, value = model.features[index], row.values[index]
            slack += spent[index]
            share = slack / (len(order) - place) if sharing else slack
            room = _Room(row.terms[index], sign, share, strict)
            if isinstance(feature, Categorical):
                widened[index] = _categories(feature, room, budget)
            else:
                steps = steps_for(feature, value, sizes)
                widened[index] = _ranges(feature, value, room, steps, budget)
            spent[index] = max(map(room.loss, polled(widened[index].terms, budget)))
            slack -= spent[index]
    narrowed = {
        i: _narrowing(model.features[i], found, _Room(row.terms[i], sign, slack + spent[i], strict))
        for i, found in polled(sorted(widened.items()), budget)
    }
    conditions = {index: widened[index].text for index in members(axp)}
    return Inflated(conditions, {i: amount for i, amount in narrowed.items() if amount}), slack
