"""Putting trees and the domains of their features together as scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Score, require_within_limits
from xlcverify.model.numeric import ZERO, Binned
from xlcverify.model.trees import Tree, splits_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def _has_term(feature: Feature) -> bool:
    if isinstance(feature, Categorical):
        return any([*feature.weights.values(), feature.other, feature.missing])
    if isinstance(feature, Binned):
        return any([*feature.weights, *feature.special.values(), feature.missing])
    return True


def require_no_terms(features: Iterable[Feature]) -> None:
    """Beside trees a feature is only a domain, so its term would be lost."""
    for feature in filter(_has_term, features):
        raise InputError(
            f"the model has trees and also a term for {quoted(feature.name)}; write the term as a tree"
        )


def forest_scores(
    domains: Sequence[Feature], biases: Sequence[Fraction], trees: Sequence[Sequence[Tree]]
) -> tuple[Score, ...]:
    """One score per bias. A numeric domain is ``Binned``, and gets its edges here."""
    every = [tree for own in trees for tree in own]
    if not every:
        raise InputError("there are no trees; give at least one")
    require_no_terms(domains)
    require_within_limits(len(domains), sum(len(tree.nodes) for tree in every))
    edges: defaultdict[int, set[Fraction]] = defaultdict(set)
    for split in splits_of(every):
        if split.below is not None:
            edges[split.feature].add(split.below)
    features = list(domains)
    for index, found in edges.items():
        domain = features[index]
        assert isinstance(domain, Binned)
        with located(f"the thresholds of {quoted(domain.name)}"):
            for edge in found:
                domain._require_on_grid("the threshold", edge)
            weights = (ZERO,) * (len(found) + 1)
            features[index] = replace(domain, edges=tuple(sorted(found)), weights=weights)
    return tuple(
        Score(b, tuple(features), tuple(own)) for b, own in zip(biases, trees, strict=True)
    )
