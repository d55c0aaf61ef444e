"""A feature's domain, and the term that each of its values adds to a score.

What the later parts need of a feature is its least and its greatest term. Both are exact: a
categorical feature has finitely many terms, and a numeric one is monotone on each piece, so that a
piece's extremes lie at the first and the last value that the feature can take in it.
`check_domain`, in "feature_specs", refuses a model in which those values would not exist.

A new kind of term is a new subclass of Feature, which "model_file" builds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Union

from xlcverify.checker.arithmetic import BOTTOM, TOP, End, Grid, exact
from xlcverify.checker.findings import FALSE, MALFORMED, Finding, need, typed_or_null
from xlcverify.checker.labels import Labels

Cell = Union[str, None]  # As a bundle stores it. None is the missing value.
Value = Union[str, Fraction, None]  # What a cell means: a label, a number or the missing value.

MOST_REMEMBERED_CELLS = 128


class Reading(NamedTuple):
    """A row's cell. Its `domain` is the feature, widened if the value is beyond its bounds."""

    domain: Feature
    value: Value
    term: Fraction
    above_least: Fraction
    below_greatest: Fraction
    judged_conditions: dict[tuple[str, int], bool]


class Feature:
    """`missing` is the term of the missing value, or None if that is not in the domain."""

    def __init__(self, name: str, missing: Fraction | None) -> None:
        self.name = name
        self.missing = missing
        self._readings: dict[Cell, Reading] = {}

    def value_of(self, cell: object) -> Value:
        raise NotImplementedError

    def term_if_in_domain(self, value: str | Fraction) -> Fraction | None:
        raise NotImplementedError

    def extreme_terms(self) -> list[Fraction]:
        """Terms of the domain, among which are the least and the greatest."""
        raise NotImplementedError

    def widened_to(self, value: Value) -> Feature:
        return self

    def term(self, value: Value) -> Fraction:
        found = self.missing if value is None else self.term_if_in_domain(value)
        if found is None:
            raise Finding(FALSE, f"{self.name}: a cell or change is outside the domain")
        return found

    @cached_property
    def term_range(self) -> tuple[Fraction, Fraction]:
        terms = self.extreme_terms()
        return min(terms), max(terms)

    def read(self, cell: Cell) -> Reading:
        """Tables repeat themselves, so recent cells are remembered."""
        if cell not in self._readings:
            if len(self._readings) >= MOST_REMEMBERED_CELLS:
                self._readings.clear()
            value = self.value_of(cell)
            domain = self.widened_to(value)
            term = domain.term(value)
            least, greatest = domain.term_range
            self._readings[cell] = Reading(domain, value, term, term - least, greatest - term, {})
        return self._readings[cell]


def present(*terms: Fraction | None) -> list[Fraction]:
    return [term for term in terms if term is not None]


class CategoricalFeature(Feature):
    """`other` is the term of any unlisted label, or None if those are not in the domain."""

    def __init__(
        self,
        name: str,
        missing: Fraction | None,
        terms: Mapping[str, Fraction],
        other: Fraction | None,
        labels: Labels,
    ) -> None:
        super().__init__(name, missing)
        self.terms = terms
        self.other = other
        self.labels = labels

    def value_of(self, cell: object) -> Value:
        label = typed_or_null(cell, str)
        if label is not None and label not in self.terms and self.other is not None:
            self.labels.check_unlisted(self.name, label)
        return label

    def term_if_in_domain(self, value: str | Fraction) -> Fraction | None:
        return self.terms.get(str(value), self.other)

    def extreme_terms(self) -> list[Fraction]:
        return [*self.terms.values(), *present(self.missing, self.other)]


class Line:
    """The term weight * x + offset. A bin's has weight 0, and is also asked at an infinite end."""

    def __init__(self, weight: Fraction, offset: Fraction) -> None:
        self.weight = weight
        self.offset = offset

    def __call__(self, value: Fraction | float) -> Fraction:
        return self.weight * Fraction(value) + self.offset if self.weight else self.offset


class Piece(NamedTuple):
    """Between two ends the term is monotone. `term_at` is a Line, or a Curve of "curves"."""

    lower: End
    upper: End
    term_at: Callable[[Any], Fraction]

    def holds(self, value: Fraction) -> bool:
        return self.lower <= End(value) <= self.upper

    def cut_to(self, lower: End, upper: End) -> Piece:
        return Piece(max(self.lower, lower), min(self.upper, upper), self.term_at)


class NumericFeature(Feature):
    """Its pieces ascend, and share no value at which they differ. A special code's term wins over its piece's."""

    def __init__(
        self,
        name: str,
        missing: Fraction | None,
        grid: Grid,
        pieces: Sequence[Piece],
        codes: Mapping[Fraction, Fraction],
    ) -> None:
        super().__init__(name, missing)
        self.grid = grid
        self.pieces = pieces
        self.codes = codes

    def rounded(self, text: object) -> Fraction:
        return self.grid.rounded(exact(text))

    def value_of(self, cell: object) -> Value:
        if cell is None:
            return None
        value = self.rounded(cell)
        need(value.denominator == 1 or not self.grid.integer, f"{self.name}: not whole", MALFORMED)
        return value

    def ordinary(self, value: Value) -> Fraction | None:
        """The value, unless it is missing or a special code."""
        return value if isinstance(value, Fraction) and value not in self.codes else None

    def term_if_in_domain(self, value: str | Fraction) -> Fraction | None:
        assert isinstance(value, Fraction)
        if value in self.codes:
            return self.codes[value]
        return next((piece.term_at(value) for piece in self.pieces if piece.holds(value)), None)

    def narrowed(self, piece: Piece) -> Piece:
        """The piece from its first value to its last. With none, its ends are the wrong way round."""
        lower = self.grid.first_value(piece.lower, 1, self.codes)
        upper = self.grid.first_value(piece.upper, -1, self.codes)
        return Piece(lower, upper, piece.term_at)

    def terms_at_ends(
        self, pieces: Iterable[Piece], lower: End = BOTTOM, upper: End = TOP
    ) -> list[Fraction]:
        """The extreme terms of what each piece has between two ends."""
        terms = []
        for piece in pieces:
            part = self.narrowed(piece.cut_to(lower, upper))
            if part.lower <= part.upper:
                terms += [part.term_at(part.lower.at), part.term_at(part.upper.at)]
        return terms

    def extreme_terms(self) -> list[Fraction]:
        return [*self.codes.values(), *present(self.missing), *self.terms_at_ends(self.pieces)]

    def bounds(self) -> list[Fraction | float]:
        return [self.pieces[0].lower.at, self.pieces[-1].upper.at]

    def widened_to(self, value: Value) -> Feature:
        """A number beyond the bounds extends the outer piece to itself, for that row alone."""
        number = self.ordinary(value)
        if number is None or self.pieces[0].lower <= End(number) <= self.pieces[-1].upper:
            return self
        pieces = list(self.pieces)
        pieces[0] = pieces[0]._replace(lower=min(pieces[0].lower, End(number)))
        pieces[-1] = pieces[-1]._replace(upper=max(pieces[-1].upper, End(number)))
        return NumericFeature(self.name, self.missing, self.grid, pieces, self.codes)

    def growth_of_formulas(self, widened: NumericFeature) -> Fraction:
        """How many times as large its formulas get at a widened bound, if it has any."""
        return Fraction(1)


class BinnedFeature(NumericFeature):
    """Its pieces cover every number. Under the uniform distribution each bin counts alike."""
