"""Scores, the class that they give, and the model of one class versus a rival."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.curves.function import TERM_UNIT
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.joints import Joint, Test, known_of
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.trees import Tree, as_trees_see, leaf_at, negated
from xlcverify.oracles.meaning.values import Cell, OutsideDomainError, Value
from xlcverify.support.numbers import common_integers

NEGATIVE, POSITIVE = 0, 1
"""The places of a binary model's classes."""


class Score(NamedTuple):
    """A bias, plus one term of each feature, plus one leaf of each tree, plus the joint terms."""

    bias: Fraction
    features: Sequence[Feature]
    trees: Sequence[Tree]
    joints: Sequence[Joint] = ()

    def terms(self, point: Sequence[Value]) -> list[Fraction]:
        return [feature.term(value) for feature, value in zip(self.features, point, strict=True)]

    def total(self, point: Sequence[Value], terms: Sequence[Fraction]) -> Fraction:
        """The score of a point whose terms are known."""
        seen = list(map(as_trees_see, self.features, point)) if self.trees else []
        leaves = [leaf_at(tree, seen) for tree in self.trees]
        if self.joints:
            known = {f.name: known_of(value) for f, value in zip(self.features, point, strict=True)}
            leaves += [joint.extremes(known)[0] for joint in self.joints]
        numerators, denominator = common_integers([self.bias, *terms, *leaves])
        return Fraction(sum(numerators), denominator)

    def at(self, point: Sequence[Value]) -> Fraction:
        return self.total(point, self.terms(point))


def _growth(before: Feature, after: Feature) -> Fraction:
    """How many times as far from 0 a widened feature reaches, or one of its formulas."""
    old_reach = max(map(abs, before.bounds() or ()))
    new_reach = max(map(abs, after.bounds() or ()))
    growth = new_reach / old_reach if old_reach else new_reach + 1
    return max(growth, before.growth_of_formulas(after))


class Model:
    """Two classes share one score, and ``tie_winner`` gets a score of 0. More have a score each.

    ``rounding_error`` is 0 if the model file has none. ``read_respelt`` gives the value of a
    feature's cell that another tool spelt in its own way, such as ``OWN`` or ``TRUE``.
    """

    def __init__(
        self,
        classes: Sequence[str],
        scores: Sequence[Score],
        tie_winner: int,
        rounding_error: Fraction,
        read_respelt: Callable[[int, Cell], Value],
        exclusions: Sequence[Sequence[Test]] = (),
    ) -> None:
        self.classes, self.scores = classes, scores
        self.tie_winner, self.rounding_error = tie_winner, rounding_error
        self.read_respelt = read_respelt
        self.features = scores[0].features  # Every score has the same names and domains.
        self.names = [feature.name for feature in self.features]
        self.has_trees = any(score.trees for score in scores)
        self.has_curves = any(isinstance(feature, Curved) for feature in self.features)
        self.exclusions = exclusions
        self.has_blocks = bool(exclusions or scores[0].joints)
        self._versus: dict[tuple[int, int], Model] = {}

    def side_of(self, score: Fraction | int) -> int:
        """The class that a binary model gives to a score, or to any positive multiple of it."""
        if score == 0:
            return self.tie_winner
        return POSITIVE if score > 0 else NEGATIVE

    def winner_at(self, point: Sequence[Value], scores: Sequence[Fraction]) -> int:
        if len(scores) == 1:
            return self.side_of(scores[0])
        if self.has_curves:
            second, best = sorted(scores)[-2:]
            if best - second <= 2 * len(point) * TERM_UNIT:
                return self._winner_of_every_versus(point)
        winner = 0
        for place, score in enumerate(scores):
            if score > scores[winner]:  # Among equal scores, the first stays ahead.
                winner = place
        return winner

    def _winner_of_every_versus(self, point: Sequence[Value]) -> int:
        """Two curves are subtracted before they are rounded, which can decide a near tie."""
        places = range(len(self.scores))
        for winner in places:
            models = (self.versus(winner, rival) for rival in places if rival != winner)
            if all(model.side_of(model.scores[0].at(point)) == POSITIVE for model in models):
                return winner
        raise OutsideDomainError("no class beats all the others at this point; leave the row out")

    def meets(self, exclusion: Sequence[Test], point: Sequence[Value]) -> bool:
        for test in exclusion:
            place = self.names.index(test.column)
            feature, value = self.features[place], point[place]
            if not test.passes(
                value, is_code=isinstance(feature, Numeric) and feature.is_code(value)
            ):
                return False
        return True

    def label_at(self, point: Sequence[Value]) -> str:
        return self.classes[self.winner_at(point, [score.at(point) for score in self.scores])]

    def versus(self, winner: int, rival: int) -> "Model":
        """The binary model whose score is the winner's less the rival's. The winner is positive."""
        if (winner, rival) not in self._versus:
            own, other = self.scores[winner], self.scores[rival]
            features = self.features  # Beside trees they have no terms to subtract.
            if not self.has_trees:
                features = [a.less(b) for a, b in zip(own.features, other.features, strict=True)]
            trees = [*own.trees, *map(negated, other.trees)]
            joints = [a.less(b) for a, b in zip(own.joints, other.joints, strict=True)]
            self._versus[winner, rival] = Model(
                classes=[self.classes[rival], self.classes[winner]],
                scores=[Score(own.bias - other.bias, features, trees, joints)],
                tie_winner=NEGATIVE if rival < winner else POSITIVE,
                rounding_error=2 * self.rounding_error,  # Each of the two scores may be off.
                read_respelt=self.read_respelt,
                exclusions=self.exclusions,
            )
        return self._versus[winner, rival]

    def widened(self, beyond: Mapping[int, Value]) -> "Model":
        """The model whose bounds reach these features' values. Its rounding error grows with them."""
        if not beyond:
            return self
        scores = []
        for score in self.scores:
            features = list(score.features)
            for index, value in beyond.items():
                features[index] = features[index].covering(value)
            scores.append(score._replace(features=features))
        growth = max(_growth(self.features[index], scores[0].features[index]) for index in beyond)
        rounding_error = self.rounding_error * math.ceil(growth)
        return Model(
            self.classes,
            scores,
            self.tie_winner,
            rounding_error,
            self.read_respelt,
            self.exclusions,
        )
