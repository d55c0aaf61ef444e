"""Reasons in a model with blocks.

A feature's gap is how far the lead falls when it alone moves to its worst possible value. A number
that a formula reads has no exact worst value, so it is tried at 33 evenly spaced ones.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.engine.blocks.parts import Part, single
from xlcverify.engine.blocks.terms import Terms
from xlcverify.engine.blocks.versus import BlockRow, fewest
from xlcverify.model.numeric import ZERO, Numeric
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget

_STEPS = 32


def _tried(terms: Terms, at: int) -> Iterator[Part]:
    if at not in terms.variables:
        yield from terms.domains[at]
        return
    yield from (part for part in terms.domains[at] if part.interval is None)
    feature = terms.features[at]
    assert isinstance(feature, Numeric)
    lower, upper = feature.bounds.lower or ZERO, feature.bounds.upper or ZERO
    for step in range(_STEPS + 1):
        value = feature.grid.beside(lower + (upper - lower) * step / _STEPS, -1, strictly=False)
        if feature.has_place_for(value):
            yield single(feature, value, terms.sign)


_tried_before: WeakKeyDictionary[Terms, list[list[Part]]] = WeakKeyDictionary()


def gaps_alone(row: BlockRow) -> list[Fraction]:
    gaps = list(row.gaps)
    for terms, point in zip(row.blocks, row.points, strict=True):
        if terms not in _tried_before:
            _tried_before[terms] = [list(_tried(terms, at)) for at in range(len(point))]
        for at, (place, tried) in enumerate(zip(terms.places, _tried_before[terms], strict=True)):
            own, *others = terms.leads_of_one(point, at, [point[at], *tried])
            gaps[place] = own - min([own, *others])
    return gaps


def top_features(scores: Sequence[Fraction], top: int) -> list[int]:
    """Those with the highest scores above 0."""
    helping = (place for place, score in enumerate(scores) if score > 0)
    return sorted(helping, key=scores.__getitem__, reverse=True)[:top]


def smallest_addition(row: BlockRow, fixed: int, budget: Budget) -> int:
    free = (1 << len(row.gaps)) - 1 ^ fixed
    alone = sorted(filter(row.gaps.__getitem__, members(free)), key=lambda place: -row.gaps[place])

    def suffices(added: int) -> bool:
        budget.check()
        return not row.can_reach(free ^ added, row.flip, budget)

    addition = fewest(members(row.joined & free), alone, suffices, len(row.gaps) + 1)
    assert addition is not None
    return addition
