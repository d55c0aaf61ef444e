"""Probes of joint terms: combinations of their columns' ends and categories, and both sides of each edge."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from xlcverify.importers.float_joints import formula_values
from xlcverify.importers.sample import Column, is_absent, values_of
from xlcverify.model.blocks.formulas import names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Numeric

_MOST_COMBINATIONS = 2048
_INNER_POINTS = 8
_MOST_EDGES = 256
_HALVINGS = 200

Cells = dict[str, object]
"""A probe's values in some of the columns."""


def _ends(feature: Feature, values: Column) -> list[object]:
    """All of a category's, and of a number its least, its greatest, its codes and the missing one."""
    if isinstance(feature, Categorical):
        return values_of(values)
    absent = is_absent(values)
    numbers = [x for x in values_of(values[~absent]) if x not in feature.special]
    codes = map(float, feature.special)
    return [*dict.fromkeys([min(numbers), max(numbers), *codes]), *values_of(values[absent])]


def _combinations(choices: Mapping[str, Sequence[object]], draw: Any) -> Iterator[Cells]:
    if math.prod(map(len, choices.values())) <= _MOST_COMBINATIONS:
        for values in product(*choices.values()):
            yield dict(zip(choices, values, strict=True))
        return
    for _ in range(_MOST_COMBINATIONS):
        yield {name: own[draw.integers(len(own))] for name, own in choices.items()}


def _is_continuous(feature: Feature) -> bool:
    return isinstance(feature, Numeric) and not feature.grid.integer


def _span(feature: Feature) -> tuple[float, float]:
    assert isinstance(feature, Numeric)
    return float(feature.bounds.lower or 0), float(feature.bounds.upper or 0)


def _inside(features: Sequence[Feature], ends: Mapping[str, Sequence[object]], draw: Any) -> Cells:
    cells: Cells = {}
    for feature in features:
        own = ends[feature.name]
        cells[feature.name] = own[draw.integers(len(own))]
        if _is_continuous(feature):
            number = float(draw.uniform(*_span(feature)))
            assert isinstance(feature, Numeric)
            if feature.has_place_for(value := feature.read(number)):
                cells[feature.name] = float(value or 0)
    return cells


def _as_read(feature: Feature, rows: Sequence[Cells]) -> Column:
    values = [feature.read(row[feature.name]) for row in rows]
    return np.array(values, object if isinstance(feature, Categorical) else float)


def _beside_edges(
    joint: Joint, features: Sequence[Feature], moved: Feature, rows: Sequence[Cells]
) -> Iterator[Cells]:
    """Each row with one column moved, by bisection, to the two floats between which it passes an edge."""
    chosen = joint.edges[:: len(joint.edges) // _MOST_EDGES + 1]
    edges = np.tile(chosen, len(rows))
    columns = {feature.name: _as_read(feature, rows).repeat(len(chosen)) for feature in features}

    def has_passed(numbers: Column) -> Any:
        return formula_values(joint.formula, columns | {moved.name: numbers}) >= edges

    low, high = (np.full(len(edges), end) for end in _span(moved))
    at_low = has_passed(low)
    crosses = at_low != has_passed(high)
    for _ in range(_HALVINGS):
        middle = low / 2 + high / 2
        is_as_low = has_passed(middle) == at_low
        low, high = np.where(is_as_low, middle, low), np.where(is_as_low, high, middle)
    for place in np.flatnonzero(crosses).tolist():
        for side in (low, high):
            yield rows[place // len(chosen)] | {moved.name: float(side[place])}


def joint_probes(model: Model, values: Mapping[str, Column]) -> list[Cells]:
    """``values`` has the probes of each feature alone."""
    by_name = dict(zip(model.feature_names, model.features, strict=True))
    draw, probes = np.random.default_rng(0), list[Cells]()
    by_columns: dict[tuple[str, ...], list[Joint]] = {}
    for joint in model.scores[0].joints:
        by_columns.setdefault(tuple(sorted(names_in(joint.formula))), []).append(joint)
    for names, joints in by_columns.items():
        features = [by_name[name] for name in names]
        ends = {feature.name: _ends(feature, values[feature.name]) for feature in features}
        probes += _combinations(ends, draw)
        inside = [_inside(features, ends, draw) for _ in range(_INNER_POINTS)]
        probes += inside
        for joint, moved in product(joints, filter(_is_continuous, features)):
            if joint.edges:
                probes += _beside_edges(joint, features, moved, inside)
    return probes
