"""What a tree gives, and which values no tree can tell apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.binned import Binned
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import UP
from xlcverify.oracles.meaning.intervals import Interval, just
from xlcverify.oracles.meaning.joints import Test
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_ZERO = Fraction(0)


class Split(NamedTuple):
    """``yes`` and ``no`` are the places of its children among the tree's nodes."""

    feature: int
    below: Fraction | None
    among: frozenset[str]
    missing: bool
    yes: int
    no: int

    def says_yes(self, seen: Value) -> bool:
        """Of a value as the trees see it."""
        if isinstance(seen, Fraction):
            return self.below is not None and self.below > seen
        return self.missing if seen is None else seen in self.among


Tree = Sequence[Split | Fraction]
"""Its nodes. The first is the root, and a leaf is its value."""


def splits_in(trees: Iterable[Tree]) -> Iterator[Split]:
    return (node for tree in trees for node in tree if isinstance(node, Split))


def as_trees_see(feature: Feature, value: Value) -> Value:
    """They take a special code for a missing value."""
    return None if isinstance(feature, Numeric) and feature.is_code(value) else value


def leaf_at(tree: Tree, seen: Sequence[Value]) -> Fraction:
    place = 0
    while isinstance(node := tree[place], Split):
        place = node.yes if node.says_yes(seen[node.feature]) else node.no
    return node


def negated(tree: Tree) -> Tree:
    return [node if isinstance(node, Split) else -node for node in tree]


def require_no_term(feature: Feature) -> None:
    """The encoding of trees knows only their leaves, so it would leave a term out of the score."""
    if isinstance(feature, Categorical):
        has_term = any([*feature.weights.values(), feature.other, feature.missing])
    elif isinstance(feature, Binned):
        has_term = any([*feature.weights, *feature.special.values(), feature.missing])
    else:
        has_term = True
    if has_term:
        raise InputError(
            f"the model has trees and also a term for {quoted(feature.name)}, "
            "which the oracles cannot judge; write the term as a tree"
        )


def _ordinary_from(feature: Numeric, number: Fraction, *, strictly: bool) -> Fraction:
    number = feature.grid.first_from(number, UP, strictly=strictly)
    while feature.is_code(number):
        number = feature.grid.first_from(number, UP, strictly=True)
    return number


def _edges(feature: Numeric, thresholds: set[Fraction], tests: Sequence[Test]) -> list[Fraction]:
    """Two edges with only special codes between them are the same, and the threshold is kept."""
    by_first_number: dict[Fraction, Fraction] = {}
    for test in tests:
        if test.column == feature.name and test.interval is not None:
            for end, strictly in ((test.interval.lower, False), (test.interval.upper, True)):
                if end is not None:
                    first = _ordinary_from(feature, end, strictly=strictly)
                    by_first_number[first] = first
    for threshold in thresholds if by_first_number else ():
        by_first_number[_ordinary_from(feature, threshold, strictly=False)] = threshold
    return sorted(thresholds.union(by_first_number.values()))


def binned_by(
    trees: Iterable[Tree],
    features: Sequence[Feature],
    limits: Mapping[str, Interval],
    tests: Sequence[Test],
) -> list[Feature]:
    """The features, with each number binned just where a split or an exclusion's test changes its answer."""
    thresholds: defaultdict[int, set[Fraction]] = defaultdict(set)
    for split in splits_in(trees):
        if split.below is not None:
            thresholds[split.feature].add(split.below)
    binned = list(features)
    for index, feature in enumerate(features):
        if isinstance(feature, Numeric):
            edges = _edges(feature, thresholds[index], tests)
            weights = [_ZERO] * (len(edges) + 1)
            # A number on a threshold is not below it.
            own = limits.get(feature.name, Interval())
            binned[index] = Binned(feature.keys, edges, weights, closed_left=True, limits=own)
    return binned


def values_like(feature: Feature, value: Value) -> Rule:
    """The value's category, bin or code, all of which reaches the same leaves."""
    if isinstance(feature, Categorical):
        return Rule(listed=(feature.standing_for(value),))
    assert isinstance(feature, Binned)
    if not isinstance(value, Fraction):
        return Rule(listed=(None,))
    if feature.is_code(value):
        return Rule(interval=just(value))
    own_bin = feature.intervals[feature.bin_of(value)]
    return Rule(interval=own_bin, excluded=tuple(feature.special))
