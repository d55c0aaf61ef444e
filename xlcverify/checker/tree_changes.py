"""What changes to a row can do against one rival, in a model with trees.

The points that differ from the row only by allowed values of some features make a box of regions, and
a smaller set's box lies inside a larger one's. So no k changes clear if nothing does in the box of any
k features. Those boxes are small, and are searched ("tree_search"). The box of all the features may
be large, so the certificate's `no_change` has case splits for it ("tree_splits").
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from math import ceil

from xlcverify.checker.actions import AllowedLabels, AllowedNumbers, allowed_values
from xlcverify.checker.arithmetic import End
from xlcverify.checker.features import Value
from xlcverify.checker.findings import Record, typed, typed_list
from xlcverify.checker.links import LinkedFeature
from xlcverify.checker.model import Model, Outcomes, Row
from xlcverify.checker.rival_actions import Changes, Contest
from xlcverify.checker.tree_exclusions import RegionBox, lies_inside
from xlcverify.checker.tree_search import ANY_REGION, Leaf, TreeRow, VersusTrees
from xlcverify.checker.tree_splits import replay_splits
from xlcverify.checker.trees import TreeModel


class RowWithLinks(Row):
    """To the trees a link is a plain category, but constraints name its columns."""

    sign = 1

    def __init__(self, row: TreeRow, links: Mapping[str, LinkedFeature]) -> None:
        model = row.model
        outcomes = Outcomes(model.classes, model.precedence, model.rounding_error)
        super().__init__(Model(outcomes, {**model.features, **links}), row.cells)


def features_missed(leaf: Leaf, point: RegionBox) -> list[str]:
    """Those that must move for the point to reach the leaf."""
    return [name for name, regions in leaf.path.items() if not point[name] & regions]


class TreeContest(Contest):
    """`steps` are the certificate's, if it has any, for the outcome that the action states."""

    def __init__(
        self, row: TreeRow, links: Mapping[str, LinkedFeature], action: Record, steps: object
    ) -> None:
        model = typed(row.model, TreeModel)
        self.row = row
        self.scale = model.scale
        self.keeps_ties = row.versus.goal == 0
        self.band = max(model.rounding_error, Fraction(0)) * (1 if len(model.classes) == 2 else 2)
        self.allowed = allowed_values(RowWithLinks(row, links), action)
        self.reach = {name: own | self.allowed_regions(name) for name, own in row.point.items()}
        self.lead = self.lead_at(row.point)
        self.steps = steps
        self.band_of_steps = self.band if action["outcome"] == "borderline" else Fraction(0)

    def region_of(self, name: str, value: Value) -> int:
        return 1 << int(self.row.model.features[name].term(value))

    def allowed_regions(self, name: str) -> int:
        allowed = self.allowed[name]
        if isinstance(allowed, AllowedLabels):
            return sum({self.region_of(name, label) for label in allowed.loss_of})
        return sum({1 << int(term) for term in allowed.feature.terms_at_ends(allowed.pieces)})

    def lead_at(self, point: RegionBox) -> Fraction:
        total = 0
        for tree in self.row.versus.trees:
            for leaf in tree:
                for name, regions in leaf.path.items():
                    if not point[name] & regions:
                        break
                else:
                    total += leaf.value
                    break
        return Fraction(total, self.scale)

    def point_with(self, changes: Changes) -> RegionBox:
        moved = {name: self.region_of(name, value) for name, value in changes.items()}
        return {**self.row.point, **moved}

    def lead_with(self, changes: Changes) -> Fraction | None:
        point = self.point_with(changes)
        return None if lies_inside(point, self.row.versus.exclusions) else self.lead_at(point)

    def least_leads_alone(self) -> Mapping[str, Fraction]:
        """A tree's leaf changes only to one that the row misses by just the feature that moves."""
        point = self.row.point
        rises: dict[str, Counter[int]] = {name: Counter() for name in point}
        for tree in self.row.versus.trees:
            missed = [features_missed(leaf, point) for leaf in tree]
            own = tree[missed.index([])]
            for leaf, names in zip(tree, missed):
                if len(names) == 1:
                    rises[names[0]][leaf.path.get(names[0], ANY_REGION)] += leaf.value - own.value
        least = {}
        for name, by_regions in rises.items():
            totals = (
                sum(rise for regions, rise in by_regions.items() if regions >> region & 1)
                for region in range(self.row.versus.whole_domain[name].bit_length())
                if not lies_inside({**point, name: 1 << region}, self.row.versus.exclusions)
            )
            least[name] = self.lead + Fraction(min(totals), self.scale)
        return least

    def within_band(self, band: Fraction) -> VersusTrees:
        """The trees, with the goal that the rival is not ahead by more than the band."""
        versus = self.row.versus
        return versus._replace(goal=ceil(-band * self.scale)) if band else versus

    def any_can_pass(self, band: Fraction) -> bool:
        if self.steps is not None and band == self.band_of_steps:
            replay_splits(self.within_band(band), self.reach, typed_list(self.steps, int))
            return False
        return not self.row.wins_all_over(self.reach, self.within_band(band))

    def fewer_can_clear(self, size: int) -> bool:
        point, versus = self.row.point, self.within_band(self.band)
        near = [
            [leaf for leaf in tree if len(features_missed(leaf, point)) < size]
            for tree in versus.trees
        ]
        movable = [name for name in point if self.reach[name] != point[name]]
        for moved in combinations(movable, min(size - 1, len(movable))):
            box = {**point, **{name: self.reach[name] for name in moved}}
            self.row.leaves_seen += sum(map(len, near))
            if not self.row.wins_all_over(box, versus._replace(trees=near)):
                return True
        return False

    def a_nearer_number_clears(self, name: str, changes: Changes, step: Fraction) -> bool:
        allowed = typed(self.allowed[name], AllowedNumbers)
        if allowed.origin is None:
            return False
        distance = abs(typed(changes[name], Fraction) - allowed.origin)
        lower, upper = End(allowed.origin - distance, 1), End(allowed.origin + distance, -1)
        for piece in allowed.pieces:
            part = piece.cut_to(lower, upper)
            number = allowed.first_multiple(part, step, 1) if part.lower <= part.upper else None
            lead = None if number is None else self.lead_with({**changes, name: number})
            if lead is not None and self.is_cleared_at(lead):
                return True
        return False
