"""A fitted ``optbinning.Scorecard`` and a cut-off as an exact model."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Original
from xlcverify.importers.sample import Sample, sample_of
from xlcverify.importers.steps import refusal
from xlcverify.importers.terms import categorical, unused
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import Binned


def _feature(name: str, binning: Any, points: Any, *, unseen: bool) -> Feature:
    def terms(values: Sequence[object]) -> list[Fraction]:
        cells = np.array(values, float if binning.dtype == "numerical" else object)
        places = binning.transform(
            cells, metric="indices", metric_special="empirical", metric_missing="empirical"
        )
        return [Fraction(float(points[place])) for place in places]

    given = binning.special_codes
    groups = given.values() if isinstance(given, dict) else [] if given is None else given
    codes = [
        code
        for group in groups
        for code in (group if isinstance(group, list | np.ndarray) else [group])
    ]
    (missing,) = terms([math.nan])
    if binning.dtype != "numerical":
        values = list(dict.fromkeys([value for group in binning.splits for value in group] + codes))
        return categorical(
            name,
            values,
            terms(values),
            terms(["\N{REPLACEMENT CHARACTER}"])[0] if unseen else None,
            missing,
        )
    return Binned(
        name=name,
        grid=Grid("float64"),
        edges=tuple(Fraction(float(split)) for split in binning.splits),
        weights=tuple(Fraction(float(value)) for value in points[: len(binning.splits) + 1]),
        special=dict(
            zip(
                (Fraction(float(code)) for code in codes),
                terms(codes) if codes else [],
                strict=True,
            )
        ),
        missing=missing,
    )


def from_card(
    card: Any, cutoff: Fraction, classes: tuple[str, ...], data: Any, *, unseen: bool
) -> tuple[Model, Original, Sample]:
    """Without data, the sample is a placeholder from which only probes are built."""
    if not hasattr(card, "binning_process_") or card.binning_process_ is None:
        raise refusal(card, "it is not fitted", "call fit first")
    process, table = card.binning_process_, card.table()
    names, selected = (
        [str(name) for name in process.variable_names],
        set(process.get_support(names=True)),
    )
    features, size = [], abs(float(card.intercept_)) + abs(float(cutoff))
    for name in names:
        points = table.Points[table.Variable == name].to_numpy(float)
        if not np.isfinite(points).all():
            raise refusal(card, f"the points of {name!r} are infinite or NaN", "fit it again")
        size += float(np.abs(points).max(initial=0))
        features.append(
            _feature(name, process.get_binned_variable(name), points, unseen=unseen)
            if name in selected
            else unused(name)
        )
    score = Score(Fraction(float(card.intercept_)) - cutoff, tuple(features))
    model = Model(
        classes, (score,), "positive", Fraction(f"{2.02 * (len(names) + 4) * size * 2.0**-53:.2e}")
    )
    if data is None:
        blank = [
            np.zeros(1, float if isinstance(feature, Binned) else object) for feature in features
        ]
        sample = Sample(tuple(names), blank, tuple(names))
    else:
        sample = sample_of(data, names, len(names), None)
    return (
        model,
        Original(lambda t: card.score(t) - float(cutoff), lambda t: card.score(t) >= float(cutoff)),
        sample,
    )
