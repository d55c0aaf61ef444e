"""A model as a claim about all its rows sees it: the columns that it uses, and each lead as a sum.

The *lead* of one class over another is the difference of their scores, and a class is predicted if it
*beats* every other: its lead is above 0, or is 0 and it wins the tie. No bound is widened here. Each
term of a text is a column of whole numbers. A column that cannot matter, such as a derived one, only
adds its one weight to the bias.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from xlcverify.checker.arithmetic import End, exact
from xlcverify.checker.documents import TextModel, first_weight
from xlcverify.checker.feature_specs import Pick, build_feature
from xlcverify.checker.features import (
    CategoricalFeature,
    Cell,
    Feature,
    NumericFeature,
    Piece,
    Value,
)
from xlcverify.checker.findings import UNCONFIRMED, Json, Record, need, without_repeats
from xlcverify.checker.joint_formulas import JointTerm, columns_read_by, operand_of
from xlcverify.checker.labels import spelling_key
from xlcverify.checker.model_file import ModelFile
from xlcverify.checker.trees import goes_to_yes
from xlcverify.checker.views import ColumnModel

MOST_TIMES = {"count": 1000, "binary": 1000, "log": 20}  # For a term that has no `most`.
TRUTH_NUMBERS = {"True": "1", "False": "0"}

Values = Mapping[str, Value]


class ScoreTerms(NamedTuple):
    """A score, or a lead. Each tree's nodes come with the number that its leaves are multiplied by."""

    bias: Fraction
    features: Mapping[str, Feature]
    joints: Sequence[JointTerm]
    trees: Sequence[tuple[Fraction, Sequence[Json]]]


@lru_cache(maxsize=64)
def lower_ends_of(feature: NumericFeature) -> list[End]:
    return [piece.lower for piece in feature.pieces]


def piece_holding(feature: NumericFeature, number: Fraction) -> Piece | None:
    piece = feature.pieces[max(0, bisect_right(lower_ends_of(feature), End(number)) - 1)]
    return piece if piece.holds(number) else None


def is_numeral(label: str) -> bool:
    return isinstance(spelling_key(label), Decimal)


def treats_all_alike(form: Record) -> bool:
    """Whether a column takes any cell at all, and has the same term for each."""
    if form["kind"] == "category":
        return bool(form["other"] and form["missing"])
    if form["kind"] != "categorical" or form["missing"] is None:
        return False
    return all(weight == form["missing"] for weight in (form["other"], *form["weights"].values()))


class WholeModel:
    """`domains` has the columns that it uses, and `counted` the column and the term of those of a text."""

    def __init__(self, stored: ModelFile) -> None:
        model = stored.model
        self.stored = stored
        self.classes = model.classes
        self.has_trees = "trees" in stored.form
        self.links = model.links if isinstance(model, ColumnModel) else []
        self.derived = model.derived if isinstance(model, ColumnModel) else {}
        self.texts = model.columns if isinstance(model, TextModel) else {}
        self.known_leads: dict[tuple[int, int], ScoreTerms] = {}

        tied = self.tied_columns()
        self.idle: dict[str, Record] = {}
        self.forms: list[Record] = []
        for form in stored.form["features"]:
            name = form["name"]
            if name in self.derived or (name not in tied and treats_all_alike(form)):
                self.idle[name] = form
            elif name not in self.texts:
                self.forms.append(form)
        domains = [(form["name"], model.features[form["name"]]) for form in self.forms]

        self.counted: dict[str, tuple[str, str]] = {}
        for name, text in self.texts.items():
            times = 0 if text.most else MOST_TIMES[text.form["counting"]]
            for term in text.weights:
                form = text.feature_form(term, times)
                self.forms.append(form)
                self.counted[form["name"]] = name, term
                domains.append((form["name"], build_feature(form, first_weight)))
        self.domains = without_repeats(domains)

    def tied_columns(self) -> set[str]:
        """Those in a split, a joint term, an exclusion or a link."""
        form = self.stored.form
        tied = {name for link in self.links for name in link.names}
        for tree in form.get("trees", []):
            tied.update(node["feature"] for node in tree["nodes"] if isinstance(node, dict))
        for joint in form.get("joint", []):
            tied.update(leaf["column"] for leaf in columns_read_by(joint["formula"]))
        return tied.union(*self.stored.exclusions)

    def reading_of(self, name: str, cell: Cell) -> Value:
        """What a cell is to this model, even if it is spelt for another, or is outside the domain."""
        feature = self.domains[name]
        if cell is None:
            return None
        if isinstance(feature, NumericFeature):
            return feature.grid.rounded(exact(TRUTH_NUMBERS.get(cell, cell)), may_overflow=True)
        assert isinstance(feature, CategoricalFeature)
        if cell in feature.terms:
            return cell
        alike = feature.labels.spelt_like(cell)
        if len(alike) == 1 and is_numeral(cell):
            return alike[0]
        is_unlike = cell.strip() and not alike and not feature.labels.may_be_a_listed_value(cell)
        need(is_unlike, f"{name}: a model may read {cell!r} as another value", UNCONFIRMED)
        return cell

    def takes(self, name: str, value: Value) -> bool:
        feature = self.domains[name]
        if value is None:
            return feature.missing is not None
        if not isinstance(feature, NumericFeature):
            return feature.term_if_in_domain(value) is not None
        assert isinstance(value, Fraction)
        if value in feature.codes:
            return True
        least, greatest = self.stored.model.limits.get(name, (None, None))
        return (
            piece_holding(feature, value) is not None
            and (value.denominator == 1 or not feature.grid.integer)
            and (least is None or least <= value)
            and (greatest is None or value <= greatest)
        )

    def terms_by(self, pick: Pick) -> ScoreTerms:
        form = self.stored.form
        is_binary = len(self.classes) == 2
        bias = pick(form["bias"])
        if self.has_trees:
            trees = []
            for tree in form["trees"]:
                shares = [Fraction(index == tree["class"]) for index in range(len(self.classes))]
                trees.append((Fraction(1) if is_binary else pick(shares), tree["nodes"]))
            return ScoreTerms(bias, {}, [], [tree for tree in trees if tree[0]])

        bias += sum(pick(idle["missing"]) for idle in self.idle.values())
        features = self.domains
        if not is_binary:
            features = {column["name"]: build_feature(column, pick) for column in self.forms}
        joints = [
            JointTerm(
                joint["formula"],
                [float(edge) for edge in joint["edges"]],
                [pick(weight) for weight in joint["weights"]],
                [pick(offset) for offset in joint["offsets"]],
                None if joint["missing"] is None else pick(joint["missing"]),
            )
            for joint in form.get("joint", [])
        ]
        return ScoreTerms(bias, features, joints, [])

    def lead_terms(self, earlier: int, later: int) -> ScoreTerms:
        """The lead of the class that is listed later. The other's lead is its negative."""
        if (earlier, later) not in self.known_leads:
            self.known_leads[earlier, later] = self.terms_by(
                lambda weight: weight if len(self.classes) == 2 else weight[later] - weight[earlier]
            )
        return self.known_leads[earlier, later]

    def split_says_yes(self, split: Record, value: Value) -> bool:
        feature = self.domains[split["feature"]]
        is_a_code = isinstance(feature, NumericFeature) and value in feature.codes
        return goes_to_yes(split, None if is_a_code else value)

    def total_at(self, terms: ScoreTerms, values: Values) -> Fraction:
        """Raises NoValue if a joint term has none."""
        total = terms.bias
        total += sum(feature.term(values[name]) for name, feature in terms.features.items())
        if terms.joints:
            operands = {name: operand_of(value) for name, value in values.items()}
            total += sum(joint.least(operands) for joint in terms.joints)
        for multiple, nodes in terms.trees:
            node = nodes[0]
            while isinstance(node, dict):
                side = "yes" if self.split_says_yes(node, values[node["feature"]]) else "no"
                node = nodes[int(node[side])]
            total += multiple * node
        return total

    def scores_at(self, values: Values) -> list[Fraction]:
        """One for two classes, and otherwise one for each."""
        if len(self.classes) == 2:
            return [self.total_at(self.lead_terms(0, 1), values)]
        picks = map(itemgetter, range(len(self.classes)))
        return [self.total_at(self.terms_by(pick), values) for pick in picks]
