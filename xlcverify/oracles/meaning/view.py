"""From a model over columns to the model over features: links are joined, and derived columns go."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import Model, Score
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.links import Linked
from xlcverify.oracles.meaning.trees import Split, Tree, as_trees_see
from xlcverify.oracles.meaning.values import Cell, Value


class Link(NamedTuple):
    columns: Sequence[str]
    combinations: Sequence[Sequence[Cell]]


class View:
    """``groups`` has the columns of each feature of ``model``. A link is where its earliest column was."""

    def __init__(self, columns: Model, links: Sequence[Link], derived: Collection[str]) -> None:
        self.columns, self._links, self._derived = columns, links, derived
        self._link_of = {name: link for link in links for name in link.columns}
        groups = (
            tuple(self._link_of[name].columns) if name in self._link_of else (name,)
            for name in columns.names
            if name not in derived
        )
        self.groups = list(dict.fromkeys(groups))
        self._places = {name: place for place, group in enumerate(self.groups) for name in group}

    @cached_property
    def model(self) -> Model:
        columns = self.columns
        return Model(
            classes=columns.classes,
            scores=[self._score(score) for score in columns.scores],
            tie_winner=columns.tie_winner,
            rounding_error=columns.rounding_error,
            read_respelt=self._read_respelt,
            exclusions=columns.exclusions,
        )

    def _read_respelt(self, index: int, cell: Cell) -> Value:
        name, *others = self.groups[index]
        return cell if others else self.columns.read_respelt(self.columns.names.index(name), cell)

    def _score(self, score: Score) -> Score:
        by_name = {column.name: column for column in score.features}
        features: list[Feature] = []
        for group in self.groups:
            own = [by_name[name] for name in group]
            link = self._link_of.get(group[0])
            features.append(own[0] if link is None else Linked(own, link.combinations))
        constant = sum(by_name[name].term(None) for name in self._derived)
        trees = [self._tree(tree, features) for tree in score.trees]
        return score._replace(bias=score.bias + constant, features=features, trees=trees)

    def _tree(self, tree: Tree, features: Sequence[Feature]) -> Tree:
        return [
            node if isinstance(node, Fraction) else self._split(node, features) for node in tree
        ]

    def _split(self, split: Split, features: Sequence[Feature]) -> Split:
        column = self.columns.features[split.feature]
        place = self._places[column.name]
        feature = features[place]
        if not isinstance(feature, Linked):
            return split._replace(feature=place)
        at = self.groups[place].index(column.name)
        among = frozenset(
            label
            for label, values in feature.values.items()
            if split.says_yes(as_trees_see(column, values[at]))
        )
        return Split(place, None, among, False, split.yes, split.no)

    def values(self, row: Mapping[str, Value]) -> list[Value]:
        """From the values by column. A link's is None if it does not list the combination."""
        return [
            feature.label_of(row) if isinstance(feature, Linked) else row[feature.name]
            for feature in self.model.features
        ]

    def covering(self, row: Mapping[str, Value]) -> "View":
        """Itself, or else the view that also lists the row's combinations, within wider bounds."""
        unlisted = [
            feature
            for feature in self.model.features
            if isinstance(feature, Linked) and feature.label_of(row) is None
        ]
        if not unlisted:
            return self
        cells = {c.name: c.write(row[c.name]) for feature in unlisted for c in feature.columns}
        links = [
            Link(link.columns, [*link.combinations, [cells[name] for name in link.columns]])
            if link.columns[0] in cells
            else link
            for link in self._links
        ]
        beyond = {
            index: row[column.name]
            for index, column in enumerate(self.columns.features)
            if column.name in cells and column.covering(row[column.name]) is not column
        }
        return View(self.columns.widened(beyond), links, self._derived)
