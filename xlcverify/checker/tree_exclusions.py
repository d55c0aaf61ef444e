"""The exclusions of a model with trees.

A feature's regions (see "trees") are also cut wherever a test of an exclusion changes its answer. So an
exclusion is a box of regions, and a box that lies inside it has no point of the domain.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.arithmetic import End
from xlcverify.checker.features import Feature, NumericFeature
from xlcverify.checker.findings import MALFORMED, Record, need, typed

RegionBox = Mapping[str, int]  # A bit mask of regions for each feature that is restricted.


def lies_inside(box: RegionBox, exclusions: Iterable[RegionBox]) -> bool:
    return any(not any(box[name] & ~own[name] for name in own) for own in exclusions)


def first_overlapping(box: RegionBox, exclusions: Iterable[RegionBox]) -> RegionBox | None:
    return next((own for own in exclusions if all(box[name] & own[name] for name in own)), None)


class FeatureTests:
    """The tests that exclusions make of one feature, whose domain is that of `feature`."""

    def __init__(self, feature: Feature, tests: Sequence[Record]) -> None:
        self.feature = feature
        self.tests = tests
        if isinstance(feature, NumericFeature):
            is_discrete = feature.grid.formats or feature.grid.integer
            need(is_discrete, f"{feature.name} takes any rational", MALFORMED)

    def first_number(self, end: End) -> Fraction:
        """From this end upwards, and no special code."""
        feature = self.feature
        assert isinstance(feature, NumericFeature)
        return typed(feature.grid.first_value(end, 1, feature.codes).at, Fraction)

    def bin_starts(self, thresholds: Collection[Fraction]) -> dict[Fraction, Fraction]:
        """Each edge, with the first number of the bin that it starts. No bin has only special codes."""
        starts = {edge: self.first_number(End(edge)) for edge in thresholds}
        taken = set(starts.values())
        for test in self.tests:
            for key, side in (("lower", 0), ("upper", 1)):
                if test.get(key) is not None:
                    first = self.first_number(End(test[key], side))
                    if first not in taken:
                        starts[first] = first
        return starts

    def answers(self, value: object, *, is_number: bool) -> tuple[bool, ...]:
        return tuple(answer(test, value, is_number=is_number) for test in self.tests)


def answer(test: Record, value: object, *, is_number: bool) -> bool:
    """A special code is not a number. Minus infinity stands for the lowest bin."""
    if "listed" in test:
        return bool((value in test["listed"]) != test["negated"])
    lower, upper = test["lower"], test["upper"]
    return is_number and (lower is None or lower <= value) and (upper is None or value <= upper)
