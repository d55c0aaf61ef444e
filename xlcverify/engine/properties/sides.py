"""One of the models in a question: how it sees a raw value, and its leads of one class over another."""

from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.properties import Among, Between, Independent, Property, changed_columns
from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.links import value_in
from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.model.text.words import in_all_words
from xlcverify.model.trees import Tree
from xlcverify.model.versus import versus_model
from xlcverify.model.whole import used_features
from xlcverify.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Lead:
    """How far one class's score is ahead of another's. ``band`` bounds the float model's error in it."""

    side: "Side"
    bias: Fraction
    terms: dict[str, Feature]
    trees: tuple[Tree, ...]
    joints: tuple[Joint, ...]
    band: Fraction


class Side:
    """A *raw* value is one of the question's domain, which may be finer than this model's.

    ``links`` and ``exclusions`` are those in force. They could hide a feature behind another, so
    independence has none. A column that is to rise alone is freed of its own link.
    """

    def __init__(self, model: Model, claim: Property) -> None:
        self.stored, self.model = model, in_all_words(model)
        self.features = used_features(self.model)
        is_free = isinstance(claim, Independent)
        self.exclusions = () if is_free else model.exclusions
        self.links = [
            link
            for link in model.dependence.links
            if not is_free and set(link.columns).isdisjoint(changed_columns(claim))
        ]
        self._leads: dict[tuple[int, int], Lead] = {}

    def seen(self, name: str, raw: Value) -> Value:
        feature = self.features[name]
        if raw is None:
            return None
        if isinstance(feature, Numeric):
            return feature.read(raw) if isinstance(raw, str) else feature.grid.rounded(raw)
        return raw if raw in feature.weights else feature.read(raw)

    def takes(self, name: str, raw: Value) -> bool:
        """Is it in this model's domain, as that stands?"""
        feature = self.features[name]
        try:
            value = self.seen(name, raw)
            if isinstance(feature, Numeric) and isinstance(value, Fraction):
                self.model.reading.require_within_limits(feature, value)
                if feature.covering(value) is not feature:
                    return False
            feature.term(value)
        except InputError:
            return False
        return True

    def test_of(self, name: str, test: Among | Between) -> Test:
        feature = self.features[name]
        if isinstance(test, Among):
            return Test(name, tuple(value_in(feature, cell) for cell in test.cells), test.negated)
        assert not isinstance(feature, Categorical)
        lower, upper = feature.read(test.lower), feature.read(test.upper)
        return Test(name, interval=Interval(lower, upper, test.lower_open, test.upper_open))

    def passes(self, test: Test, raw: Value) -> bool:
        return test.holds(self.features[test.name], self.seen(test.name, raw))

    def wins_ties(self, winner: str, rival: str) -> bool:
        classes = self.model.classes
        is_earlier = classes.index(winner) < classes.index(rival)
        return is_earlier != (len(classes) == 2 and self.model.tie == "positive")

    def lead(self, winner: str, rival: str) -> tuple[int, Lead]:
        """A sign and a lead whose product is the winner's. Both orders of a pair share the lead."""
        one, other = self.model.classes.index(winner), self.model.classes.index(rival)
        pair = max(one, other), min(one, other)
        if pair not in self._leads:
            self._leads[pair] = self._later_over_earlier(*pair)
        return 1 if one > other else -1, self._leads[pair]

    def _later_over_earlier(self, later: int, earlier: int) -> Lead:
        model = self.model
        if len(model.scores) > 1:
            model = versus_model(model, later, earlier)
        (score,) = model.scores
        terms = {f.name: f for f in score.features if f.name in self.features}
        idle = (f.term(None) for f in score.features if f.name not in terms)
        band = model.rounding_error or ZERO
        return Lead(self, sum(idle, score.bias), terms, score.trees, score.joints, band)
