"""Seeded rows that take each feature through its bounds, categories, codes and edges."""

import math
from collections.abc import Callable, Hashable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.sample import Column, Sample, column_of, is_absent, values_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import CategoryType, type_of
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.curves.feature import Curved
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, Interval, Numeric

_PROBES = 64
_CURVE_PROBES = 48
_TREE_PROBES = 2048  # A leaf is reached only by a combination of values.


def unseen_value(categories: Sequence[Any]) -> object:
    """A value like the categories that is none of them."""
    import pandas as pd

    if all(isinstance(value, int | float | Decimal) for value in categories):
        return 3 * max(map(abs, categories), default=0) + 2
    if all(isinstance(value, date | timedelta) for value in categories):
        return max(categories) + timedelta(days=1)
    if all(isinstance(value, pd.Interval) for value in categories):
        last = max(categories, key=lambda interval: interval.left)
        return pd.Interval(last.left, last.right, "both" if last.closed != "both" else "neither")
    if all(type_of(value) == "object" for value in categories):
        return frozenset(["unseen"])
    return "\N{REPLACEMENT CHARACTER}unseen"


def _parser(kind: CategoryType) -> Callable[[str], object] | None:
    import pandas as pd

    parsers: dict[CategoryType, Callable[[str], object]] = {
        "str": str,
        "int": int,
        "float": float,
        "bool": lambda text: text == "True",
        "date": date.fromisoformat,
        "datetime": pd.Timestamp,
        "duration": pd.Timedelta,
    }
    return parsers.get(kind)


def original_values(feature: Categorical, data: Column) -> dict[str, object]:
    """Each label's value as the estimator knows it. An object is known only if the data has it."""
    values: dict[str, object] = {}
    for label in feature.weights:
        if (parse := _parser(feature.types.get(label, "str"))) is not None:
            values[label] = parse(label)
    if feature.types and data.dtype == object:
        for value in dict.fromkeys(values_of(data[~is_absent(data)])):
            if not isinstance(value, str) and (found := feature.read(value)) in feature.types:
                values[str(found)] = value
    return values


def _along_sections(feature: Curved) -> set[Fraction]:
    """Each section's ends, and points inside it. A term of few sections gets more of those."""
    count = max(2, _CURVE_PROBES // len(feature.sections))
    points = set()
    for section in feature.sections:
        step = (section.upper - section.lower) / count
        inside = (section.lower + k * step for k in range(count + 1))
        points |= {feature.grid.beside(point, 1, strictly=False) for point in inside}
    return points


def _numbers(feature: Numeric, limits: Interval) -> list[object]:
    if isinstance(feature, Curved):
        return [float(value) for value in (*sorted(_along_sections(feature)), *feature.special)]
    intervals = [piece.interval for piece in feature.pieces]
    ends = {end for i in intervals for end in (i.lower, i.upper) if end is not None}
    if isinstance(feature, Binned):
        grid = feature.grid if feature.grid.discrete else Grid("float64")
        ends |= {grid.beside(end, way, strictly=True) for end in ends for way in (-1, 1)}
    inside = [end for end in sorted(ends or {Fraction(0)}) if end in limits]
    return [float(value) for value in (*inside, *feature.special)]


def probe_values(model: Model, feature: Feature, data: Column) -> list[object]:
    if feature.name in model.unused:
        return values_of(data[:1])
    if isinstance(feature, Categorical):
        values = list(original_values(feature, data).values())
        if feature.other is not None:
            values.append(unseen_value(values))
    else:
        limits = Interval(*model.reading.limits.get(feature.name, (None, None)))
        values = _numbers(feature, limits) or values_of(data[~is_absent(data)][:1])
        if feature.grid.integer and data.dtype.kind in "iu" and not isinstance(feature, Binned):
            values = [int(value) for value in values if isinstance(value, int | float)]
    if feature.missing is not None:
        takes_nan = "nan" not in model.reading.other_nulls.get(feature.name, ())
        has_none = data.dtype == object and any(value is None for value in data)
        values.append(math.nan if takes_nan and not has_none else None)
    return values


def _case_of(model: Model, feature: Feature) -> Hashable:
    """Binned features that agree in this get the same values, in a table of one type."""
    if not isinstance(feature, Binned) or feature.special or feature.name in model.reading.limits:
        return feature.name
    edges = tuple(edge.as_integer_ratio() for edge in feature.edges)
    return edges, feature.closed, feature.grid, feature.missing is None


def _sparse_columns(model: Model, sample: Sample) -> list[Column]:
    data, known = np.zeros(1, sample.source.dtype), dict[Hashable, Column]()
    cases = [_case_of(model, feature) for feature in model.features]
    for case, feature in zip(cases, model.features, strict=True):
        if case not in known:
            known[case] = column_of(probe_values(model, feature, data), data)
    return [known[case] for case in cases]


def _dense_columns(model: Model, sample: Sample) -> list[Column]:
    pairs = zip(model.features, map(sample.column, range(len(model.features))), strict=True)
    return [column_of(probe_values(model, feature, data), data) for feature, data in pairs]


def _with_joint_probes(model: Model, columns: Sequence[Column], rows: int) -> list[Column]:
    """After so many ordinary probes come those of the joint terms, with any values in the other columns."""
    from xlcverify.importers.joints.probes import joint_probes

    by_name = dict(zip(model.feature_names, columns, strict=True))
    chosen = joint_probes(model, by_name)
    draw, longer = np.random.default_rng(0), []
    for name, column in by_name.items():
        places = np.append(draw.permutation(rows), draw.permutation(len(chosen))) % len(column)
        values = values_of(column[places])
        for row, cells in enumerate(chosen, rows):
            values[row] = cells.get(name, values[row])
        longer.append(column_of(values, column))
    return longer


def probes(model: Model, sample: Sample) -> Sample:
    columns = (_sparse_columns if sample.sparse else _dense_columns)(model, sample)
    rows = max(_PROBES if model.is_additive else _TREE_PROBES, *map(len, columns))
    draw = np.random.default_rng(0)
    if model.scores[0].joints:
        return sample.with_columns(_with_joint_probes(model, columns, rows))
    return sample.with_columns([column[draw.permutation(rows) % len(column)] for column in columns])
