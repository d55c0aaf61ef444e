"""A fitted ``optbinning.Scorecard`` and a cut-off as an exact model."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Original
from xlcverify.importers.sample import Sample, sample_of
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.terms import categorical, unused
from xlcverify.importers.third_party.binning_process import special_codes
from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned
from xlcverify.support.errors import located
from xlcverify.support.text import quoted


def is_card(source: object) -> bool:
    return any(
        kind.__name__ == "Scorecard" and kind.__module__.startswith("optbinning.")
        for kind in type(source).__mro__
    )


@dataclass(frozen=True)
class _Variable:
    """``points`` has an entry for each bin, then for each group of codes, and last for missing."""

    name: str
    binning: Any
    points: list[Fraction]

    @property
    def is_numeric(self) -> bool:
        return bool(self.binning.dtype == "numerical")

    @property
    def codes(self) -> list[Any]:
        """The special codes that a value can equal. One list of them may serve every variable."""
        codes = special_codes(self.binning)
        if self.is_numeric:
            return [c for c in codes if isinstance(c, numbers.Real) and math.isfinite(c)]
        return [code for code in codes if label_of(code) is not None]

    def terms(self, values: Sequence[object]) -> list[Fraction]:
        if not values:
            return []
        cells = np.array(values, float if self.is_numeric else object)
        places = self.binning.transform(
            cells, metric="indices", metric_special="empirical", metric_missing="empirical"
        )
        return [self.points[place] for place in places]

    def is_place(self, value: object) -> bool:
        return isinstance(value, int) and -len(self.points) <= value < len(self.points)


def _require_score_follows_table(card: Any, variable: _Variable) -> None:
    """score() asks for each bin's place, and takes whatever these settings make of that as one."""
    name = quoted(variable.name)
    unknown = getattr(variable.binning, "cat_unknown", None)
    if unknown is not None and not (
        isinstance(unknown, int) if variable.is_numeric else variable.is_place(unknown)
    ):
        raise refusal(
            card,
            f"its score() takes the cat_unknown of {name}, {unknown!r}, for the number of a bin, and fails",
            "fit it without cat_unknown, or import card.table()",
        )
    settings = (card.binning_process_.binning_transform_params or {}).get(variable.name, {})
    mend = "fit it without that setting, or import card.table() to follow the table"
    if settings.get("metric", "indices") != "indices":
        raise refusal(
            card,
            f"binning_transform_params sets the metric of {name}, so its score() does not look up "
            "the points that its table shows",
            mend,
        )
    by_table = {
        "metric_missing": [variable.points[-1]],
        "metric_special": variable.terms(variable.codes),
    }
    for key, points in by_table.items():
        place = settings.get(key)
        if not points or not isinstance(place, int):
            continue
        if not variable.is_place(place) or set(points) != {variable.points[place]}:
            raise refusal(
                card,
                f"binning_transform_params sets {key} of {name} to {place}, which its score() "
                "takes for the number of a bin, against its own table",
                f"write {float(place)} in place of {place}, and fit it again",
            )


def _feature(variable: _Variable, *, unseen: bool) -> Feature:
    splits, codes = variable.binning.splits, variable.codes
    missing = variable.points[-1]
    if variable.is_numeric:
        exact_codes = [Fraction(float(code)) for code in codes]
        return Binned(
            name=variable.name,
            grid=Grid("float64"),
            edges=tuple(Fraction(float(split)) for split in splits),
            weights=tuple(variable.points[: len(splits) + 1]),
            special=dict(zip(exact_codes, variable.terms(codes), strict=True)),
            missing=missing,
        )
    values = list(dict.fromkeys([value for group in splits for value in group] + codes))
    other = variable.terms(["\N{REPLACEMENT CHARACTER}"])[0] if unseen else None
    return categorical(variable.name, values, variable.terms(values), other, missing)


def _variable(card: Any, table: Any, name: str) -> _Variable:
    points = table.Points[table.Variable == name].to_numpy(float)
    if not np.isfinite(points).all():
        raise refusal(card, f"the points of {name!r} are infinite or NaN", "fit it again")
    binning = card.binning_process_.get_binned_variable(name)
    return _Variable(name, binning, [Fraction(float(value)) for value in points])


def _sample(features: Sequence[Feature], data: Any) -> Sample:
    """Without data, the sample is a placeholder from which only probes are built."""
    names = tuple(feature.name for feature in features)
    if data is not None:
        return sample_of(data, names, len(names), None)
    blank = [np.zeros(1, float if isinstance(feature, Binned) else object) for feature in features]
    return Sample(names, blank, names)


def from_card(
    card: Any, cutoff: Fraction, classes: tuple[str, ...], data: Any, *, unseen: bool
) -> tuple[Model, Original, Sample]:
    from sklearn.exceptions import NotFittedError

    try:
        table = card.table()
    except NotFittedError:
        raise refusal(card, "it is not fitted", "call fit first") from None
    with located("the cut-off"):
        float_cutoff = float(Grid("float64").rounded(cutoff))
    process = card.binning_process_
    selected = set(process.get_support(names=True))

    features: list[Feature] = []
    size = abs(float(card.intercept_)) + abs(float_cutoff)
    for name in map(str, process.variable_names):
        if name not in selected:
            features.append(unused(name))
            continue
        variable = _variable(card, table, name)
        _require_score_follows_table(card, variable)
        size += float(max(map(abs, variable.points)))
        with located(f"variable {quoted(name)}"):
            features.append(_feature(variable, unseen=unseen))

    score = Score(Fraction(float(card.intercept_)) - cutoff, tuple(features))
    rounding_error = Fraction(f"{2.02 * (len(features) + 4) * size * 2.0**-53:.2e}")
    original = Original(
        lambda rows: card.score(rows) - float_cutoff, lambda rows: card.score(rows) >= float_cutoff
    )
    return Model(classes, (score,), "positive", rounding_error), original, _sample(features, data)
