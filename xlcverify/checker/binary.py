"""Sufficiency in a binary additive model is a sum of gaps that reaches a goal.

The score is a bias plus one term for each feature, and its sign gives the class. The row's *slack*
is the score's distance from 0. A feature's *gap* is how much worse for the prediction its term can
become anywhere in its domain.

Features vary independently, so all the features outside a set can be at their worst at once, and
no point is worse than that. The set is therefore sufficient exactly if the gaps outside it do not
use up the slack. In whole units, let `flip_goal` be the least loss that gives the other class: the
slack, or one more if the prediction wins ties. Then

    releasing a set allows the other class   exactly if   its gaps sum to flip_goal or more;
    fixing a set is sufficient               exactly if   its gaps sum to keep_goal or more,

where keep_goal is the sum of all the gaps, less flip_goal, plus one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from math import lcm

from xlcverify.checker.arithmetic import in_whole_units
from xlcverify.checker.conditions import holds_for_sign
from xlcverify.checker.features import Feature, Value
from xlcverify.checker.model import Cells, Model, Outcomes, Row


def additive_score(bias: Fraction, features: Mapping[str, Feature], cells: Cells) -> Fraction:
    return sum((feature.read(cells[name]).term for name, feature in features.items()), bias)


class BinaryModel(Model):
    """The second class has the score, and the first has 0."""

    def __init__(self, outcomes: Outcomes, features: Mapping[str, Feature], bias: Fraction) -> None:
        super().__init__(outcomes, features)
        self.bias = bias

    def score(self, label: str, cells: Cells) -> Fraction | int:
        return additive_score(self.bias, self.features, cells) if label == self.classes[1] else 0

    def versus_row(self, cells: Cells, own: str, rival: str) -> Row:
        return BinaryRow(self, cells)


class BinaryRow(Row):
    """A *loss* is how much worse for the prediction some terms become."""

    def __init__(self, model: BinaryModel, cells: Cells) -> None:
        super().__init__(model, cells)
        negative, positive = model.classes
        score = additive_score(model.bias, model.features, cells)
        if score > 0 or (score == 0 and model.wins_ties(positive, negative)):
            self.prediction = positive
            self.sign = 1
            self.gaps = {name: reading.above_least for name, reading in self.readings.items()}
        else:
            self.prediction = negative
            self.sign = -1
            self.gaps = {name: reading.below_greatest for name, reading in self.readings.items()}
        self.slack = abs(score)
        self.keeps_ties = self.prediction == model.precedence[0]

        self.scale = lcm(self.slack.denominator, *(gap.denominator for gap in self.gaps.values()))
        self.whole_gaps = in_whole_units(self.gaps, self.scale)
        self.flip_goal = self.least_flipping_loss(self.scale)
        self.keep_goal = sum(self.whole_gaps.values()) - self.flip_goal + 1

    def least_flipping_loss(self, scale: int) -> int:
        """In units of 1 / scale, of which the slack and every loss must be whole numbers."""
        whole_slack = self.slack.numerator * (scale // self.slack.denominator)
        return whole_slack + 1 if self.keeps_ties else whole_slack

    def is_sufficient(self, fixed: Collection[str]) -> bool:
        return sum(map(self.whole_gaps.__getitem__, fixed)) >= self.keep_goal

    def loss_to_value(self, name: str, value: Value) -> Fraction:
        """Refuses a value that is outside the domain."""
        return self.loss_to_term(name, self.readings[name].domain.term(value))

    def condition_holds(self, name: str, condition: str) -> bool:
        return holds_for_sign(self.readings[name], condition, self.sign)
