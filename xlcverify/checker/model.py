"""What every kind of model, and a row in it, offers to the checks.

The prediction is the class with the highest exact score, and ties go by the model's own rule. Each
kind of row decides sufficiency in its own way, and every claim about explanations rests on that.

A new kind of model is a subclass of Model and one of Row, which "model_file" chooses.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.features import Cell, Feature, NumericFeature, Value
from xlcverify.checker.findings import need, typed

Cells = Mapping[str, Cell]
FeatureSet = frozenset[str]


class Outcomes(NamedTuple):
    """The classes, the same in the order in which they win ties, and the float model's error."""

    classes: Sequence[str]
    precedence: Sequence[str]
    rounding_error: Fraction


class Model:
    """`features` gives the domains, by name and in the order of a row's cells.

    `limits` has the least and the greatest number that a row may have, for some features.
    `suspected` has the columns of each dependence that the import found, and that nobody declared.
    `column_names` has every name under which a table may give it a cell, one-hot columns included.
    It `is_imported` if its file states a rounding error, even one of 0.
    """

    def __init__(self, outcomes: Outcomes, features: Mapping[str, Feature]) -> None:
        self.classes = outcomes.classes
        self.precedence = outcomes.precedence
        self.rounding_error = outcomes.rounding_error
        self.features = features
        self.positions = {name: position for position, name in enumerate(features)}
        self.limits: Mapping[str, Sequence[Fraction | None]] = {}
        self.is_imported = False
        self.suspected: Sequence[Sequence[str]] = ()
        self.column_names: Sequence[str] = list(features)

    def of_features(self) -> Model:
        """Itself, unless its features are not its columns; see "views"."""
        return self

    def feature_with(self, column: str) -> str | None:
        """The name of the feature that has this column, if any has."""
        return column

    def has_new_combination(self, cells: Cells) -> bool:
        """Whether a link does not list the cells' combination."""
        return False

    def with_derived_cells(self, cells: Cells, in_file: Collection[str]) -> Cells:
        """A row of your own file, with its formula's value in each derived column."""
        return cells

    def lead_at(self, cells: Cells, own: str, rival: str) -> Fraction:
        return Fraction(self.score(own, cells) - self.score(rival, cells))

    def score(self, label: str, cells: Cells) -> Fraction | int:
        raise NotImplementedError

    def versus_row(self, cells: Cells, own: str, rival: str) -> Row:
        """The row, whose class is `own`, in the model that has only these two classes."""
        raise NotImplementedError

    def predict(self, cells: Cells, among: Collection[str]) -> str:
        candidates = [label for label in self.precedence if label in among]
        return max(candidates, key=lambda label: self.score(label, cells))  # The first maximum.

    def has_feature(self, name: str) -> bool:
        """Whether any row has it."""
        return name in self.features

    def is_whole_number(self, name: str) -> bool | None:
        """None unless it is a feature of numbers."""
        feature = self.features.get(name)
        return feature.grid.integer if isinstance(feature, NumericFeature) else None

    def is_within_limits(self, name: str, value: Value) -> bool:
        feature, (least, greatest) = self.features[name], self.limits[name]
        assert isinstance(feature, NumericFeature)
        number = feature.ordinary(value)
        if number is None:
            return True
        return (least is None or least <= number) and (greatest is None or number <= greatest)

    def is_excluded(self, cells: Cells, row: Cells | None = None) -> bool:
        """Whether the cells meet an exclusion, leaving out those that the row meets."""
        return False

    def wins_ties(self, own: str, rival: str) -> bool:
        return self.precedence.index(own) < self.precedence.index(rival)

    def feature_set(self, key: str, names: object) -> FeatureSet:
        listed = typed(names, list)
        found = frozenset(name for name in listed if name in self.features)
        need(len(found) == len(listed), f"{key}: a feature is unknown or repeated")
        return found

    def mask_of(self, names: Iterable[str]) -> int:
        """Distinct names as a bit mask, in which bit i stands for the model's feature i."""
        positions = self.positions
        return sum([1 << positions[name] for name in names])

    def names_in(self, mask: int) -> list[str]:
        return [name for name, position in self.positions.items() if mask >> position & 1]


class Row:
    """A row's cells in a model. Every claim about it is over the domains in its `readings`."""

    prediction: str
    sign: int  # With two classes, 1 if a greater score favours the prediction, and otherwise -1.

    def __init__(self, model: Model, cells: Cells) -> None:
        self.model = model
        self.cells = cells
        self.readings = {name: f.read(cells[name]) for name, f in model.features.items()}
        for name in model.limits:
            is_within = model.is_within_limits(name, self.readings[name].value)
            need(is_within, f"{name}: the row is beyond the model's limits")

    def is_sufficient(self, fixed: Collection[str]) -> bool:
        raise NotImplementedError

    def condition_holds(self, name: str, condition: str) -> bool:
        raise NotImplementedError

    def loss_to_term(self, name: str, term: Fraction) -> Fraction:
        """In a row of two classes: how much worse this term is for the prediction than the row's own."""
        own = self.readings[name].term
        return own - term if self.sign > 0 else term - own

    def widened_domains(self) -> dict[str, NumericFeature]:
        return {
            name: reading.domain
            for name, reading in self.readings.items()
            if reading.domain is not self.model.features[name]
            and isinstance(reading.domain, NumericFeature)
        }
