"""Putting trees and the domains of their features together as scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.model.blocks.exclusions import Exclusion
from xlcverify.model.blocks.limits import first_ordinary
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score, require_within_limits
from xlcverify.model.numeric import ZERO, Binned, Interval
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


def _edges_for(
    feature: Binned, intervals: Iterable[Interval], known: set[Fraction]
) -> set[Fraction]:
    """The further edges that keep each bin inside or outside every interval. No bin is left with only codes."""
    starts = set()
    for interval in intervals:
        if interval.lower is not None:
            starts.add(first_ordinary(feature, interval.lower, 1))
        if interval.upper is not None:
            starts.add(first_ordinary(feature, interval.upper, 1, strictly=True))
    return starts - {first_ordinary(feature, edge, 1) for edge in known} if starts else starts


def forest_scores(
    domains: Sequence[Feature],
    biases: Sequence[Fraction],
    trees: Sequence[Sequence[Tree]],
    exclusions: Sequence[Exclusion] = (),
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
    intervals: defaultdict[str, list[Interval]] = defaultdict(list)
    for test in (test for tests in exclusions for test in tests):
        if test.interval is not None:
            intervals[test.name].append(test.interval)
    features = list(domains)
    for index, domain in enumerate(domains):
        if not (found := edges[index]) and domain.name not in intervals:
            continue
        assert isinstance(domain, Binned)
        with located(f"the thresholds of {quoted(domain.name)}"):
            for edge in found:
                domain._require_on_grid("the threshold", edge)
            found |= _edges_for(domain, intervals[domain.name], found)
            weights = (ZERO,) * (len(found) + 1)
            features[index] = replace(domain, edges=tuple(sorted(found)), weights=weights)
    return tuple(
        Score(b, tuple(features), tuple(own)) for b, own in zip(biases, trees, strict=True)
    )


def binned_for_exclusions(model: Model) -> Model:
    """With trees, no bin may lie partly in an exclusion. Any other model is returned as it is."""
    if model.is_additive or not model.exclusions:
        return model
    biases, trees = zip(*((score.bias, score.trees) for score in model.scores), strict=True)
    return replace(model, scores=forest_scores(model.features, biases, trees, model.exclusions))
