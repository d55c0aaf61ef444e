"""The classifier: ``score(x) = bias + sum of one term per feature``."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from xlcverify.model.categorical import Categorical, label_of, spelling_key
from xlcverify.model.errors import InputError
from xlcverify.model.numbers import common_integers
from xlcverify.model.numeric import Numeric
from xlcverify.model.sets import mask_of
from xlcverify.model.text import plural, quoted, some, suggestion

MAX_FEATURES = 100_000
MAX_WEIGHTS = 5_000_000

Feature = Categorical | Numeric
Value = str | Fraction | None
Tie = Literal["negative", "positive"]


def require_distinct(what: str, names: Iterable[str]) -> None:
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"duplicate {what} {some(repeated)}; give each its own name")


def require_within_limits(features: int, weights: int = 0) -> None:
    if features > MAX_FEATURES:
        raise InputError(f"{features:,} features is over the limit of {MAX_FEATURES:,}; drop some")
    if weights > MAX_WEIGHTS:
        raise InputError(
            f"the model has over the limit of {MAX_WEIGHTS:,} weights; merge categories"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A bias and one term per feature."""

    bias: Fraction
    features: tuple[Feature, ...]

    def __post_init__(self) -> None:
        require_within_limits(len(self.features))
        if not self.features:
            raise InputError("the model has no features; give at least one")
        if any(not feature.name.strip() for feature in self.features):
            raise InputError("a feature has an empty name; name it as its column is named")
        require_distinct("feature name", (feature.name for feature in self.features))
        require_distinct(
            "one-hot column",
            (c for f in self.features if isinstance(f, Categorical) for c in f.columns.values()),
        )

    def at(self, point: Sequence[Value]) -> Fraction:
        terms = (feature.term(value) for feature, value in zip(self.features, point, strict=True))
        integers, denominator = common_integers([self.bias, *terms])
        return Fraction(sum(integers), denominator)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An exact classifier. Get one from ``load_model`` or ``from_sklearn``.

    Two classes, (negative, positive), share one score: above 0 is positive, below is negative,
    and ``tie`` decides at 0. More classes have one score each, and the first maximum wins.
    ``rounding_error`` bounds how far the float model that this came from can be from a score.
    ``columns`` names an array's columns, where they are not one per feature in order.

    Public: ``classes``, ``feature_names`` and ``tie``.
    """

    classes: tuple[str, ...]
    scores: tuple[Score, ...]
    tie: Tie = "negative"
    rounding_error: Fraction | None = None
    columns: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if len(self.classes) < 2:
            raise InputError("'classes' needs at least two labels: [negative, positive]")
        require_distinct("class", self.classes)
        require_distinct("column", self.columns or ())
        if self.rounding_error is not None and self.rounding_error < 0:
            raise InputError("'rounding_error' is negative; give a bound of 0 or more")

    @property
    def features(self) -> tuple[Feature, ...]:
        """The features of the first score. Any other score has the same names and domains."""
        return self.scores[0].features

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.feature_names)}

    def set_of(self, names: Iterable[str]) -> int:
        """The named features as a bit set."""
        names = (
            list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        )
        for name in names:
            if name not in self._places:
                hint = suggestion(str(name), self.feature_names)
                raise InputError(
                    f"unknown feature {quoted(name)}{hint}; use one of {some(self.feature_names)}"
                )
        return mask_of(self._places[name] for name in names)

    def class_named(self, value: object) -> str:
        """The class that this spells, in any case or as any numeral."""
        text = str(label_of(value))
        matches = [label for label in self.classes if label == text] or [
            label for label in self.classes if spelling_key(label) == spelling_key(text)
        ]
        if len(matches) != 1:
            raise InputError(
                f"{quoted(text)} is not a class{suggestion(text, self.classes)}; "
                f"use one of {some(self.classes)}"
            )
        return matches[0]

    @property
    def score(self) -> Score:
        """The one score of a binary model."""
        if len(self.scores) > 1:
            raise InputError(
                f"the model has {len(self.classes)} classes, and only two can be explained; "
                "give a model of one class against another"
            )
        return self.scores[0]

    def is_positive(self, score: Fraction | int) -> bool:
        """The decision of a binary model on a score, or on any positive multiple of it."""
        return score > 0 or (score == 0 and self.tie == "positive")

    def label_at(self, point: Sequence[Value]) -> str:
        scores = [score.at(point) for score in self.scores]
        if len(scores) == 1:
            return self.classes[self.is_positive(scores[0])]
        return self.classes[scores.index(max(scores))]

    def __repr__(self) -> str:
        classes = " / ".join(map(quoted, self.classes))
        return f"<xlcverify.Model: {classes}, {plural(len(self.features), 'feature')}>"
