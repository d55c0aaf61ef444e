"""Tests of one column's value, as a property's conditions and a model's exclusions have them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Union

from xlcverify.checker.arithmetic import BOTTOM, TOP, End
from xlcverify.checker.blocks import Exclusion
from xlcverify.checker.features import CategoricalFeature, Feature, NumericFeature, Value
from xlcverify.checker.findings import (
    FALSE,
    MALFORMED,
    UNCONFIRMED,
    Finding,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
)


class ListTest(NamedTuple):
    """Of a number, only special codes and the missing value are listed."""

    listed: frozenset[Value]
    is_negated: bool

    def is_passed_by(self, value: Value) -> bool:
        return (value in self.listed) != self.is_negated


class RangeTest(NamedTuple):
    """No special code passes it."""

    lower: End
    upper: End
    codes: frozenset[Fraction]

    def is_passed_by(self, value: Value) -> bool:
        if not isinstance(value, Fraction) or value in self.codes:
            return False
        return self.lower <= End(value) <= self.upper


ValueTest = Union[ListTest, RangeTest]


class ColumnCondition(NamedTuple):
    column: str
    tests: Sequence[ValueTest]

    def is_met_by(self, value: Value) -> bool:
        return any(test.is_passed_by(value) for test in self.tests)


def asked_list(spec: Record, feature: Feature) -> ListTest:
    """An unlisted label would stand for itself here, and for all such labels elsewhere."""
    only_keys(spec, {"among", "not"}, UNCONFIRMED)
    need(len(spec) == 1, "a test has two lists", MALFORMED)
    (cells,) = spec.values()
    listed = frozenset(map(feature.value_of, typed(cells, list)))
    known: set[Value] = {None}
    if isinstance(feature, CategoricalFeature):
        known.update(feature.terms)
    if isinstance(feature, NumericFeature):
        known.update(feature.codes)
    need(listed <= known, f"{feature.name}: a test lists what is no category or code")
    return ListTest(listed, "not" in spec)


def asked_range(spec: Record, feature: Feature) -> RangeTest:
    """It must name the codes that it passes over, or it would seem to cover them."""
    only_keys(spec, {"lower", "above", "upper", "below", "except"}, UNCONFIRMED)
    if not isinstance(feature, NumericFeature):
        raise Finding(FALSE, f"{feature.name}: categories have no order")
    ends = []
    for closed, opened, side, absent in (
        ("lower", "above", 1, BOTTOM),
        ("upper", "below", -1, TOP),
    ):
        need(closed not in spec or opened not in spec, "a test has an end twice", MALFORMED)
        if closed in spec:
            ends.append(End(feature.rounded(spec[closed])))
        else:
            ends.append(End(feature.rounded(spec[opened]), side) if opened in spec else absent)
    lower, upper = ends
    codes = frozenset(code for code in feature.codes if lower <= End(code) <= upper)
    named = set(map(feature.rounded, typed(spec.get("except", []), list)))
    need(named == codes, f"{feature.name}: a test does not name just the codes that it leaves out")
    return RangeTest(lower, upper, codes)


def asked_tests(specs: Json, feature: Feature) -> list[ValueTest]:
    return [
        asked_list(spec, feature)
        if "among" in spec or "not" in spec
        else asked_range(spec, feature)
        for spec in typed_list(specs, dict)
    ]


def exclusion_as_tests(
    exclusion: Exclusion, domains: Mapping[str, Feature]
) -> dict[str, ValueTest]:
    tests: dict[str, ValueTest] = {}
    for name, test in exclusion.items():
        feature = domains[name]
        if "listed" in test:
            tests[name] = ListTest(frozenset(test["listed"]), test["negated"])
            continue
        assert isinstance(feature, NumericFeature)
        lower = BOTTOM if test["lower"] is None else End(test["lower"])
        upper = TOP if test["upper"] is None else End(test["upper"])
        tests[name] = RangeTest(lower, upper, frozenset(feature.codes))
    return tests
