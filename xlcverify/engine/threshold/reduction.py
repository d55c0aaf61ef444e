"""From a row to a threshold problem over integers.

Let a feature's *gap* be how far its term is from the worst it could be for the prediction.
With a set of features fixed and the rest at their worst, the score is the all-worst score plus
the gaps of the set. So a set is sufficient exactly when its gaps reach one threshold, and its
release can flip the prediction exactly when they reach another. AXps and CXps are the minimal
sets that reach them.

Source: Marques-Silva, Gerspacher, Cooper, Ignatiev and Narodytska, "Explaining Naive Bayes and
Other Linear Classifiers with Polynomial Time and Delay", NeurIPS 2020, which treats the strict
case. Over integers "above" is "at least one more", so both tie rules are the same problem.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Binned
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.memos import memo_of
from xlcverify.support.numbers import common_integers


@dataclass(frozen=True)
class Threshold:
    """Which minimal sets of ``gaps`` sum to at least ``need``?

    The gaps are positive and descend. ``features`` gives each one's place among the model's
    ``width`` features; a feature whose gap is 0 is in no minimal set and is left out.
    """

    gaps: list[int]
    features: list[int]
    need: int
    width: int

    @cached_property
    def rest(self) -> list[int]:
        """``rest[i]`` is the sum of ``gaps[i:]``."""
        return list(accumulate(reversed(self.gaps), initial=0))[::-1]

    @cached_property
    def by_feature(self) -> list[int]:
        gaps = dict(zip(self.features, self.gaps, strict=True))
        return [gaps.get(feature, 0) for feature in range(self.width)]

    def first_features(self) -> dict[int, int]:
        """The first feature with each gap."""
        return dict(zip(reversed(self.gaps), reversed(self.features), strict=True))

    def alike(self) -> dict[int, int]:
        """Each feature's first feature with the same gap, whose counts it shares."""
        firsts = self.first_features()
        return {feature: firsts[gap] for gap, feature in zip(self.gaps, self.features, strict=True)}

    def roles(self, seen: Iterable[int]) -> tuple[int, int, int]:
        """The features in every minimal set, those known to be in none, and those still open.

        Whether a feature is in some set is as hard as subset sum. But ``seen`` are, and so is any
        with a gap at least as large as one of theirs.
        """
        if self.need <= 0:
            return 0, (1 << self.width) - 1, 0
        pairs = list(zip(self.gaps, self.features, strict=True))
        least = min(self.by_feature[i] for i in (*seen, *members(self.smallest() or 0)))
        return (
            mask_of(feature for gap, feature in pairs if self.rest[0] - gap < self.need),
            (1 << self.width) - 1 ^ mask_of(self.features),
            mask_of(feature for gap, feature in pairs if gap < least),
        )

    def smallest_size(self) -> int | None:
        """The shortest prefix that reaches the threshold, since no set of its size sums to more."""
        size = bisect_left(list(accumulate(self.gaps, initial=0)), self.need)
        return size if size <= len(self.gaps) else None

    def smallest(self) -> int | None:
        """A smallest set, or None if no set reaches the threshold."""
        size = self.smallest_size()
        return None if size is None else mask_of(self.features[:size])


@dataclass(frozen=True)
class Reduction:
    """A row's decision, and its two threshold problems, in units of 1/``scale`` of the score."""

    positive: bool
    score: Fraction
    scale: int
    axp: Threshold
    cxp: Threshold

    def slack(self, kind: Kind, mask: int) -> Fraction:
        """How far from 0 the nearest of the scores is that make this set an AXp or a CXp."""
        gaps = list(select(self.axp.by_feature, mask))
        lead = abs(self.score) * self.scale
        boundary = int(lead if kind == "cxp" else self.axp.rest[0] - lead)
        totals = (sum(gaps), sum(gaps) - min(gaps, default=0))
        return Fraction(min(abs(total - boundary) for total in totals), self.scale)

    def problem(self, kind: Kind) -> Threshold:
        return self.axp if kind == "axp" else self.cxp


_ranges: WeakKeyDictionary[Feature, tuple[Fraction, Fraction]] = WeakKeyDictionary()
_worst: WeakKeyDictionary[Model, dict[bool, tuple[list[int], int]]] = WeakKeyDictionary()


def term_range(feature: Feature) -> tuple[Fraction, Fraction]:
    """The least and the greatest value of the feature's term."""
    if (known := _ranges.get(feature)) is not None:
        return known
    if isinstance(feature, Categorical):
        values = [*feature.weights.values(), feature.other]
    elif isinstance(feature, Binned):
        values = [*feature.weights, *feature.special.values()]
    else:
        values = [*feature.special.values()]
        for piece in feature.pieces:
            values += [
                piece.at(end or Fraction(0)) for end in (piece.interval.lower, piece.interval.upper)
            ]
    terms = [value for value in (*values, feature.missing) if value is not None]
    _ranges[feature] = known = min(terms), max(terms)
    return known


def _worst_terms(model: Model, *, positive: bool) -> tuple[list[int], int]:
    """As integers, and their denominator."""
    known = memo_of(_worst, model)
    if positive not in known:
        ranges = map(term_range, model.score.features)
        known[positive] = common_integers([low if positive else high for low, high in ranges])
    return known[positive]


def reduce(row: Row) -> Reduction:
    model, score = row.model, row.model.score
    width = len(score.features)
    terms = row.terms
    integers, scale = common_integers([*terms, score.bias])
    exact_score = Fraction(sum(integers), scale)
    positive = model.is_positive(exact_score)

    worst, worst_scale = _worst_terms(model, positive=positive)
    own_scale, scale = scale, math.lcm(scale, worst_scale)
    own_factor, worst_factor = scale // own_scale, scale // worst_scale
    pairs = zip(integers[:width], worst, strict=True)
    gaps = [abs(own * own_factor - bad * worst_factor) for own, bad in pairs]
    order = sorted((i for i in range(width) if gaps[i]), key=gaps.__getitem__, reverse=True)
    descending = [gaps[i] for i in order]

    # The score can lose all of its lead if the prediction wins ties, and one unit less if not.
    lead = abs(exact_score.numerator) * scale // exact_score.denominator
    can_lose = lead - (0 if positive == (model.tie == "positive") else 1)
    return Reduction(
        positive,
        exact_score,
        scale,
        axp=Threshold(descending, order, sum(descending) - can_lose, width),
        cxp=Threshold(descending, order, can_lose + 1, width),
    )
