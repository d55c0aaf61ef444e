"""Exact precisions for a scorecard, in microseconds a row.

When every term is one of a few small integers, a term's distribution is a polynomial, and it fits
in one big integer with a field per coefficient. The free features' product depends only on which
they are, so rows share it. Modulo 2**width - 1 an integer is the sum of its fields, which is a tail.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from weakref import WeakKeyDictionary

from xlcverify.claims.distribution import Distribution
from xlcverify.engine.precision.laws import terms_of
from xlcverify.model.classifier import Model
from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import common_integers

_MOST_BITS = 1 << 20
_CACHE_BITS = 1 << 28
_MOST_FEATURES = 64


class _Card:
    """Each law maps a whole number of units above its least term to a whole mass."""

    def __init__(self, laws: list[dict[int, int]], least: list[Fraction], unit: Fraction) -> None:
        self._laws, self._least, self.unit = laws, least, unit
        self.width = math.prod(sum(law.values()) for law in laws).bit_length() + 1
        self.bits = self.width * (1 + sum(map(max, laws)))
        self.free = lru_cache(max(1, _CACHE_BITS // (self.bits + 4000)))(self._free)

    def _free(self, free: int) -> tuple[int, int, Fraction]:
        """The product, its total mass, and the least sum."""
        product = 1
        for law in select(self._laws, free):
            product = sum(product * mass << self.width * units for units, mass in law.items())
        total = math.prod(sum(law.values()) for law in select(self._laws, free))
        return product, total, sum(select(self._least, free), Fraction(0))


def _card(model: Model, distribution: Distribution) -> _Card | None:
    if len(model.features) > _MOST_FEATURES:
        return None
    terms = [terms_of(model, index, distribution) for index in range(len(model.features))]
    if any(term.segments or term.is_curved for term in terms):
        return None
    least = [min(term.atoms) for term in terms]
    above = [[atom - low for atom in term.atoms] for term, low in zip(terms, least, strict=True)]
    integers, scale = common_integers([step for steps in above for step in steps])
    unit = Fraction(math.gcd(*integers) or 1, scale)
    laws = [
        dict(zip((s // unit for s in steps), common_integers([*t.atoms.values()])[0], strict=True))
        for t, steps in zip(terms, above, strict=True)
    ]
    card = _Card(laws, least, unit)
    return card if card.bits <= _MOST_BITS else None


_cards: WeakKeyDictionary[Distribution, WeakKeyDictionary[Model, _Card | None]] = (
    WeakKeyDictionary()
)


def _card_for(model: Model, distribution: Distribution) -> _Card | None:
    if (known := _cards.get(distribution)) is None:
        known = _cards[distribution] = WeakKeyDictionary()
    if model not in known:
        known[model] = _card(model, distribution)
    return known[model]


def can_pack(model: Model, distribution: Distribution) -> bool:
    return _card_for(model, distribution) is not None


def packed_precision(
    model: Model, terms: Iterable[Fraction], positive: bool, fixed: int, distribution: Distribution
) -> Fraction | None:
    """``terms`` are those of the fixed features, or their sum. None if the model is not of that kind."""
    if (card := _card_for(model, distribution)) is None:
        return None
    product, total, least = card.free((1 << len(model.features)) - 1 ^ fixed)
    integers, scale = common_integers([model.score.bias, least, *terms])
    short, unit = -sum(integers) * card.unit.denominator, scale * card.unit.numerator
    first = max(0, -(-short // unit) if model.is_positive(0) else short // unit + 1)
    positives = (product >> card.width * min(first, card.bits)) % ((1 << card.width) - 1)
    return Fraction(positives if positive else total - positives, total)
