"""The blocks of a model: the sets of features that its joint terms and exclusions tie together."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.blocks.formulas import Column, Is, leaves_of, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import ZERO, Binned, Interval, Numeric
from xlcverify.model.text.feature import Text
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some, suggestion

MAX_FEATURES = 12
MAX_CASES = 50_000
_LARGEST_BOUND = 10**300

_Feature = Categorical | Numeric


class Block(NamedTuple):
    """The places of its features, of its joint terms and of its exclusions."""

    features: tuple[int, ...]
    joints: tuple[int, ...] = ()
    exclusions: tuple[int, ...] = ()


def blocks_of(
    names: Sequence[str], joints: Sequence[Joint], exclusions: Sequence[Exclusion]
) -> list[Block]:
    """A feature that nothing names is in none."""
    places = {name: place for place, name in enumerate(names)}
    ties = [
        Block(tuple(places[name] for name in names_in(joint.formula)), joints=(place,))
        for place, joint in enumerate(joints)
    ]
    ties += [
        Block(tuple(places[test.name] for test in tests), exclusions=(place,))
        for place, tests in enumerate(exclusions)
    ]
    blocks: list[Block] = []
    for tie in ties:
        touched = [block for block in blocks if not set(block.features).isdisjoint(tie.features)]
        merged = (
            sorted({i for part in parts for i in part}) for parts in zip(tie, *touched, strict=True)
        )
        blocks = [block for block in blocks if block not in touched]
        blocks.append(Block(*map(tuple, merged)))
    return sorted(blocks)


def _require_label(feature: _Feature, label: object) -> None:
    assert isinstance(feature, Categorical)
    if label is not None and label not in feature.weights:
        hint = suggestion(str(label), feature.weights)
        known = some(list(feature.weights))
        raise InputError(
            f"{quoted(feature.name)} has no category {quoted(label)}{hint}; use one of {known}"
        )


def _reach(bounds: Interval) -> Fraction:
    return max(-(bounds.lower or ZERO), bounds.upper or ZERO)


def _require_valid_leaf(leaf: Column | Is, feature: _Feature) -> None:
    if isinstance(leaf, Is) != isinstance(feature, Categorical):
        use = "compare it with a category" if isinstance(leaf, Column) else "use it as a number"
        raise InputError(f"{quoted(leaf.name)} is a {feature.kind} feature; {use}")
    if isinstance(leaf, Is):
        _require_label(feature, leaf.label)
    elif isinstance(feature, Binned):
        raise InputError(
            f"a formula needs bounds, and {quoted(leaf.name)} is binned; make it piecewise"
        )
    elif isinstance(feature, Numeric) and _reach(feature.bounds) > _LARGEST_BOUND:
        raise InputError(
            f"the bounds of {quoted(leaf.name)} are too large for a formula; narrow them"
        )


def _require_valid_test(test: Test, feature: _Feature) -> None:
    if isinstance(feature, Categorical):
        if test.interval is not None:
            raise InputError(f"the categories of {quoted(test.name)} have no order; list them")
        for label in test.listed:
            _require_label(feature, label)
        return
    if any(value is not None and value not in feature.special for value in test.listed):
        raise InputError(
            f"only special codes of {quoted(test.name)} can be listed; give an interval"
        )
    ends = () if test.interval is None else (test.interval.lower, test.interval.upper)
    if not all(end is None or feature.grid.holds(end) for end in ends):
        raise InputError(f"an end of the interval is no value of {quoted(test.name)}; round it")


def _cases(feature: _Feature, exclusions: Sequence[Exclusion]) -> int:
    """At most how many parts a search has to tell apart before it halves any interval."""
    if isinstance(feature, Categorical):
        return len(feature.weights) + (feature.other is not None) + (feature.missing is not None)
    tests = (test for own in exclusions for test in own if test.name == feature.name)
    intervals = {test.interval for test in tests if test.interval is not None}
    cuts = sum((own.lower is not None) + (own.upper is not None) for own in intervals)
    return 1 + cuts + 2 * len(feature.special) + (feature.missing is not None)


def require_valid_blocks(
    features: Sequence[_Feature], joints: Sequence[Joint], exclusions: Sequence[Exclusion]
) -> None:
    by_name = {feature.name: feature for feature in features}

    def named(name: str) -> _Feature:
        if name not in by_name:
            raise InputError(
                f"unknown feature {quoted(name)}{suggestion(name, by_name)}; correct it"
            )
        feature = by_name[name]
        if isinstance(feature, Numeric) and not feature.grid.discrete:
            raise InputError(
                f'{quoted(name)} depends on others, so it needs "inputs": "float64" or "integer": true; add one'
            )
        return feature

    if any(isinstance(feature, Text) for feature in features):
        raise InputError("a model with text can have no joint terms or exclusions; leave them out")
    if not all(names_in(joint.formula) for joint in joints) or not all(exclusions):
        raise InputError("a joint term or an exclusion names no feature; leave it out")
    for joint in joints:
        for leaf in leaves_of(joint.formula):
            _require_valid_leaf(leaf, named(leaf.name))
    for tests in exclusions:
        for test in tests:
            _require_valid_test(test, named(test.name))
    for block in blocks_of(list(by_name), joints, exclusions):
        own = [features[place] for place in block.features]
        cases = math.prod(_cases(feature, exclusions) for feature in own)
        if len(own) > MAX_FEATURES or cases > MAX_CASES:
            raise InputError(
                f"{some([feature.name for feature in own])} all depend on each other, which is over the limit "
                f"of {MAX_FEATURES} features or {MAX_CASES:,} combinations of categories in a block; "
                "drop a term or an exclusion that joins them, or use a link"
            )
