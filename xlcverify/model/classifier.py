"""The classifier: ``score(x) = bias + sum of one term per feature``, or of one leaf per tree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from xlcverify.model.blocks.exclusions import Exclusion
from xlcverify.model.blocks.formulas import NoValueError
from xlcverify.model.blocks.joints import Joint, as_operand
from xlcverify.model.blocks.limits import require_ends_within_limits
from xlcverify.model.blocks.partition import Block, blocks_of, require_valid_blocks
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.categorical import Categorical, label_of, spelling_key
from xlcverify.model.curves.curve import QUANTUM
from xlcverify.model.curves.feature import Curved
from xlcverify.model.dependence import Dependence
from xlcverify.model.kinds import (
    BINARY,
    BLOCKS,
    MULTICLASS,
    MULTICLASS_TEXT,
    TREES,
    Ability,
    ModelKind,
)
from xlcverify.model.numeric import Numeric
from xlcverify.model.reading_rules import ReadingRules
from xlcverify.model.text.feature import Text
from xlcverify.model.trees import Tree, splits_of
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import common_integers
from xlcverify.support.text import plural, quoted, some, suggestion

MAX_FEATURES = 100_000
MAX_WEIGHTS = 5_000_000

Feature = Categorical | Numeric
Value = str | Fraction | None
Tie = Literal["negative", "positive"]


def require_distinct(what: str, names: Iterable[str]) -> None:
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"duplicate {what} {some(repeated)}; give each its own name")


def listed_names(names: Iterable[str]) -> list[str]:
    """One name may stand alone."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def require_within_limits(features: int, weights: int = 0) -> None:
    if features > MAX_FEATURES:
        raise InputError(f"{features:,} features is over the limit of {MAX_FEATURES:,}; drop some")
    if weights > MAX_WEIGHTS:
        raise InputError(
            f"the model has over the limit of {MAX_WEIGHTS:,} weights; merge categories"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A bias, one term per feature, and any trees or joint terms. Trees read a special code as a missing value."""

    bias: Fraction
    features: tuple[Feature, ...]
    trees: tuple[Tree, ...] = ()
    joints: tuple[Joint, ...] = ()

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

    def _leaves(self, point: Sequence[Value]) -> list[Fraction]:
        if not self.trees:
            return []
        seen = [
            None if isinstance(f, Numeric) and f.special and value in f.special else value
            for f, value in zip(self.features, point, strict=True)
        ]
        return [tree.at(seen) for tree in self.trees]

    def joint_terms(self, point: Sequence[Value]) -> list[Fraction]:
        if not self.joints:
            return []
        columns = {f.name: as_operand(value) for f, value in zip(self.features, point, strict=True)}
        terms = []
        for joint in self.joints:
            try:
                terms.append(joint.extreme(columns, 1))
            except NoValueError:
                raise InputError(
                    f"{formula_text(joint.formula)} has no finite value in this row; correct its columns"
                ) from None
        return terms

    def at(self, point: Sequence[Value]) -> Fraction:
        terms = (feature.term(value) for feature, value in zip(self.features, point, strict=True))
        others = [*self._leaves(point), *self.joint_terms(point)]
        integers, denominator = common_integers([self.bias, *terms, *others])
        return Fraction(sum(integers), denominator)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An exact classifier. Get one from ``load_model`` or ``from_sklearn``.

    Two classes, (negative, positive), share one score: above 0 is positive, below is negative,
    and ``tie`` decides at 0. More classes have one score each, and the first maximum wins.
    ``rounding_error`` bounds how far the float model that this came from can be from any one score.
    ``columns`` names an array's columns, where they are not one per feature in order.
    ``source_files`` are where it was loaded from, which no output may replace.
    ``exclusions`` are combinations of values that are not in the domain.

    Public: ``classes``, ``feature_names`` and ``tie``.
    """

    classes: tuple[str, ...]
    scores: tuple[Score, ...]
    tie: Tie = "negative"
    rounding_error: Fraction | None = None
    columns: tuple[str, ...] | None = None
    reading: ReadingRules = field(default_factory=ReadingRules)
    source_files: tuple[str, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    dependence: Dependence = field(default_factory=Dependence)

    def __post_init__(self) -> None:
        if len(self.classes) < 2:
            raise InputError("'classes' needs at least two labels: [negative, positive]")
        require_distinct("class", self.classes)
        require_distinct("column", self.columns or ())
        if self.rounding_error is not None and self.rounding_error < 0:
            raise InputError("'rounding_error' is negative; give a bound of 0 or more")
        if self.has_blocks:
            if self.scores[0].joints and not self.is_additive:
                raise InputError("trees cannot have joint terms; leave them out")
            require_valid_blocks(self.features, self.scores[0].joints, self.exclusions)
            require_ends_within_limits(self.features, self.exclusions, self.reading.limits)
        if self.dependence:
            self._require_valid_dependence()

    def _require_valid_dependence(self) -> None:
        from xlcverify.model.dependence_rules import require_valid_dependence

        require_valid_dependence(
            self.dependence,
            self.features,
            scores=len(self.scores),
            in_blocks=[self.feature_names[i] for block in self.blocks for i in block.features],
            unused=self.unused if self.dependence.derived else (),
        )

    @property
    def has_view(self) -> bool:
        """Whether its features are not just its columns; see ``view.py``."""
        return bool(self.dependence.links or self.dependence.derived)

    @property
    def is_constrained(self) -> bool:
        """Whether some combinations of its columns' values are outside the domain."""
        return bool(self.dependence.links or self.exclusions)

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
        names = listed_names(names)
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
    def has_estimator(self) -> bool:
        """Whether it stands for a float model, whose way of reading a row is then the right one."""
        return self.rounding_error is not None

    def tells_apart(self, index: int, one: Value, other: Value) -> bool:
        """Whether any term or split treats two values of a feature differently."""
        if one != other and any(index in block.features for block in self.blocks):
            return True
        for score in self.scores:
            feature = score.features[index]
            if feature.term(one) != feature.term(other):
                return True
            splits = (split for split in splits_of(score.trees) if split.feature == index)
            if any(split.passes(one) != split.passes(other) for split in splits):
                return True
        return False

    @cached_property
    def is_additive(self) -> bool:
        return not any(score.trees for score in self.scores)

    @property
    def has_blocks(self) -> bool:
        return bool(self.exclusions or self.scores[0].joints)

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.feature_names, self.scores[0].joints, self.exclusions)

    def excludes(self, point: Sequence[Value]) -> list[Exclusion]:
        """The exclusions that the point meets."""
        return [
            tests
            for tests in self.exclusions
            if all(
                test.holds(self.features[self._places[test.name]], point[self._places[test.name]])
                for test in tests
            )
        ]

    @cached_property
    def has_curves(self) -> bool:
        return any(isinstance(feature, Curved) for feature in self.features)

    @cached_property
    def has_text(self) -> bool:
        return any(isinstance(feature, Text) for feature in self.features)

    @cached_property
    def unused(self) -> frozenset[str]:
        """The features that take any value at all, and never change a score."""
        tested = {split.feature for score in self.scores for split in splits_of(score.trees)}
        tested.update(place for block in self.blocks for place in block.features)
        return frozenset(
            same[0].name
            for index, same in enumerate(zip(*(s.features for s in self.scores), strict=True))
            if index not in tested
            and all(isinstance(f, Categorical) and f.is_constant for f in same)
        )

    def kind(self, *, versus: bool = False) -> ModelKind:
        """With ``versus``, several classes come down to two."""
        if not self.is_additive:
            return TREES
        if len(self.scores) == 1 or versus:
            return BLOCKS if self.has_blocks else BINARY
        return MULTICLASS_TEXT if self.has_text else MULTICLASS

    def require(self, ability: Ability, *, versus: bool = False) -> None:
        kind = self.kind(versus=versus)
        if ability not in kind.abilities:
            raise InputError(f"{ability.value} {kind.refusal.format(classes=len(self.classes))}")

    @cached_property
    def score(self) -> Score:
        """The one score of a binary additive model."""
        assert self.kind() is BINARY
        return self.scores[0]

    def is_positive(self, score: Fraction | int) -> bool:
        """The decision of a binary model on a score, or on any positive multiple of it."""
        return score > 0 or (score == 0 and self.tie == "positive")

    def label_at(self, point: Sequence[Value]) -> str:
        scores = [score.at(point) for score in self.scores]
        if len(scores) == 1:
            return self.classes[self.is_positive(scores[0])]
        if self.has_curves:
            return self.classes[self._winner_with_curves(point, scores)]
        return self.classes[scores.index(max(scores))]

    def _lead(self, point: Sequence[Value], winner: int, rival: int) -> Fraction:
        """One score less another, with the difference of two curves taken before it is rounded."""
        own, other = self.scores[winner], self.scores[rival]
        lead = own.bias - other.bias + sum(own.joint_terms(point)) - sum(other.joint_terms(point))
        for one, two, value in zip(own.features, other.features, point, strict=True):
            if isinstance(one, Curved) and isinstance(value, Fraction) and value not in one.special:
                assert isinstance(two, Curved)
                lead += one.section_at(value).less(two.section_at(value)).curve.at(value)
            else:
                lead += one.term(value) - two.term(value)
        return lead

    def _winner_with_curves(self, point: Sequence[Value], scores: Sequence[Fraction]) -> int:
        """The class that beats each rival. Only those within the terms' rounding of the best can."""
        least = max(scores) - 2 * len(point) * QUANTUM
        close = [place for place, score in enumerate(scores) if score >= least]
        for winner in close:
            beats_earlier = all(self._lead(point, winner, r) > 0 for r in close if r < winner)
            if beats_earlier and all(
                self._lead(point, winner, r) >= 0 for r in close if r > winner
            ):
                return winner
        raise InputError(
            "three classes are within the curved terms' rounding of a tie, and none beats both others; "
            "leave the row out"
        )

    def __repr__(self) -> str:
        classes = " / ".join(map(quoted, self.classes))
        return f"<xlcverify.Model: {classes}, {plural(len(self.features), 'feature')}>"
