"""Putting a number of a model with trees on a coarser grid, together with its thresholds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import feature_named
from xlcverify.importers.dependence.whole_numbers import is_whole_in
from xlcverify.model.blocks.limits import span_within
from xlcverify.model.classifier import Model
from xlcverify.model.forest import forest_scores
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned
from xlcverify.model.trees import Split, Tree
from xlcverify.support.errors import InputError


def _on_grid(
    model: Model, feature: Binned, grid: Grid, onto: Callable[[Fraction], Fraction]
) -> Model:
    index = model.feature_names.index(feature.name)

    def moved(node: Split | Fraction) -> Split | Fraction:
        if isinstance(node, Split) and node.feature == index and node.below is not None:
            return replace(node, below=onto(node.below))
        return node

    codes = dict.fromkeys(map(grid.rounded, feature.special), ZERO)
    domains = list(model.features)
    domains[index] = replace(feature, grid=grid, special=codes, edges=(), weights=(ZERO,))
    trees = [[Tree(tuple(map(moved, tree.nodes))) for tree in own.trees] for own in model.scores]
    biases = [score.bias for score in model.scores]
    return replace(model, scores=forest_scores(domains, biases, trees, model.exclusions))


def _keeps_its_outer_bins(model: Model, name: str) -> bool:
    """Whether each still has a value within the limits."""
    feature = feature_named(model, name)
    assert isinstance(feature, Binned)
    span = span_within(feature, model.reading.limits)
    return all(edge in span and edge != span.lower for edge in feature.edges)


def with_discrete_number(model: Model, name: str, data: Data | None) -> Model:
    """A number that takes any rational then takes floats, or whole numbers if its data has no others."""
    feature = feature_named(model, name)
    if not isinstance(feature, Binned) or feature.grid.integer:
        return model
    if is_whole_in(data, name):
        whole = replace(feature.grid, integer=True)
        with suppress(InputError):  # A bin would be left with only a special code.
            coarser = _on_grid(model, feature, whole, lambda t: whole.beside(t, 1, strictly=False))
            if _keeps_its_outer_bins(coarser, name):
                return coarser
    floats = Grid("float64")
    return model if feature.grid.discrete else _on_grid(model, feature, floats, floats.rounded)
