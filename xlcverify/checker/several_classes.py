"""An additive model with three or more classes.

Each class has an additive score. So one class beats another exactly when the difference of their
scores is positive, or is 0 and it is listed first. That difference is a binary additive model over
the same domains, to which "binary" applies. Curved terms are subtracted before they are rounded, so
where there are any, the prediction is defined by these differences and not by the scores.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from operator import itemgetter

from xlcverify.checker.binary import BinaryModel, BinaryRow, additive_score
from xlcverify.checker.feature_specs import Pick, build_feature
from xlcverify.checker.features import Feature
from xlcverify.checker.findings import MALFORMED, Finding, Record
from xlcverify.checker.model import Cells, Model, Outcomes, Row


class SeveralClassModel(Model):
    def __init__(self, outcomes: Outcomes, form: Record) -> None:
        self.form = form
        self.biases: dict[str, Fraction] = dict(zip(outcomes.classes, form["bias"]))
        self.terms = {
            label: self.features_by(itemgetter(index))
            for index, label in enumerate(outcomes.classes)
        }
        self.differences: dict[tuple[str, str], BinaryModel] = {}
        self.has_curves = any(feature["kind"] == "curved" for feature in form["features"])
        super().__init__(outcomes, self.terms[outcomes.classes[0]])  # All have the same domains.

    def features_by(self, pick: Pick) -> dict[str, Feature]:
        return {feature["name"]: build_feature(feature, pick) for feature in self.form["features"]}

    def score(self, label: str, cells: Cells) -> Fraction | int:
        return additive_score(self.biases[label], self.terms[label], cells)

    def predict(self, cells: Cells, among: Collection[str]) -> str:
        likely = super().predict(cells, among)
        if not self.has_curves:
            return likely
        for own in (likely, *among):
            rivals = [label for label in among if label != own]
            if all(
                self.against(own, rival).predict(cells, (own, rival)) == own for rival in rivals
            ):
                return own
        raise Finding(MALFORMED, "no class beats all the others")

    def versus_row(self, cells: Cells, own: str, rival: str) -> Row:
        return BinaryRow(self.against(own, rival), cells)

    def against(self, own: str, rival: str) -> BinaryModel:
        if (own, rival) not in self.differences:
            self.differences[own, rival] = self.difference(own, rival)
        return self.differences[own, rival]

    def difference(self, own: str, rival: str) -> BinaryModel:
        own_index = self.classes.index(own)
        rival_index = self.classes.index(rival)

        def own_less_rivals(weights: Sequence[Fraction]) -> Fraction:
            return weights[own_index] - weights[rival_index]

        precedence = [own, rival] if self.wins_ties(own, rival) else [rival, own]
        outcomes = Outcomes([rival, own], precedence, 2 * self.rounding_error)
        bias = own_less_rivals(self.form["bias"])
        return BinaryModel(outcomes, self.features_by(own_less_rivals), bias)
