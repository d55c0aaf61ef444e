"""The precision of a rule with ranges in an additive model.

Features are independent, and a condition is on one feature. So they are still independent among the
points that meet the rule, and its precision is that of the empty set over narrowed features.

With several classes the prediction must beat every rival. That is no likelier than beating any one,
and it fails no more often than the failures against each rival add up to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from xlcverify.claims.anchors import Anchor
from xlcverify.oracles.judges.anchors.additive import for_versus
from xlcverify.oracles.judges.precision_methods import CHEAP_SECONDS, Methods
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.curves.chords import Section
from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.linear import Linear, Piece
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.ranges import Admitted, is_empty, overlap
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.budget import Budget

_Span = TypeVar("_Span", Piece, Section)


def _cut(admitted: Admitted, spans: Sequence[_Span]) -> list[_Span]:
    """What is admitted of each. An open end has no length, so it is left in, except among whole numbers."""
    feature, ordinary = admitted.feature, admitted.ordinary
    assert isinstance(feature, Numeric) and ordinary is not None
    within, kept = ordinary if feature.grid.integer else admitted.range, []
    for span in spans:
        whole = Interval(span.lower, span.upper)
        if not is_empty(overlap(whole, ordinary)):
            lower, upper = overlap(whole, within).ends()
            kept.append(span._replace(lower=lower, upper=upper))
    return kept


def _narrowed(admitted: Admitted, budget: Budget) -> Feature:
    """A feature whose uniform distribution is this one's among the admitted values."""
    feature = admitted.feature
    if not admitted.conditions:
        return feature
    if admitted.parts and isinstance(feature, Linear):
        return Linear(feature.keys, _cut(admitted, feature.pieces))
    if admitted.parts and isinstance(feature, Curved):
        curve = Curved(feature.keys, _cut(admitted, feature.sections))
        curve.prove_shape(budget)
        return curve
    terms = {str(place): feature.term(value) for place, value in enumerate(admitted.cases())}
    return Categorical(feature.name, None, terms, None)


def _against(
    row: Row, admitted: Sequence[Admitted], claim: Anchor, budget: Budget
) -> Iterator[Bounds]:
    features = None
    if claim.distribution.counts is None:
        features = [_narrowed(each, budget) for each in for_versus(admitted, row)]
    space = Space(Witnesses(row, budget), claim.distribution, budget, features)
    yield from Methods(space, 0, budget).narrowing(0, CHEAP_SECONDS)


def _against_all(each: Sequence[Bounds]) -> Bounds:
    lower = max(Fraction(0), 1 - sum((1 - bounds.lower for bounds in each), Fraction(0)))
    upper = min(bounds.upper for bounds in each)
    return Bounds(lower, upper, all(bounds.is_counted for bounds in each))


def with_admitted_counts(claim: Anchor, admitted: Sequence[Admitted]) -> Anchor:
    """Its table, if it has one, keeps only the values that meet the rule."""
    if claim.distribution.counts is None:
        return claim
    counts = tuple(
        {value: times for value, times in seen.items() if each.admits(value)}
        for each, seen in zip(admitted, claim.distribution.counts, strict=True)
    )
    return replace(claim, distribution=replace(claim.distribution, counts=counts))


def narrowing_in_additive(
    row: Row, admitted: Sequence[Admitted], claim: Anchor, budget: Budget
) -> Iterator[Bounds]:
    """Ever narrower bounds. The claim's table must have just admitted values."""
    narrowings = [_against(row.versus(rival), admitted, claim, budget) for rival in row.rivals()]
    latest = [Bounds(Fraction(0), Fraction(1))] * len(narrowings)
    while True:
        found = [next(narrowing, None) for narrowing in narrowings]
        if not any(found):
            return
        latest = [new or old for new, old in zip(found, latest, strict=True)]
        yield _against_all(latest)
