"""A column's feature in each score, from what its part of the graph gives for every value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from xlcverify.importers.graphs.columns import (
    ColumnProgram,
    Stretch,
    Terms,
    far_end,
    grid_of,
)
from xlcverify.importers.graphs.forms import ZERO_FORM, Form, weighted_sum
from xlcverify.importers.graphs.operations import UNLISTED, Undefined, Value
from xlcverify.importers.graphs.sums import Share
from xlcverify.importers.terms import categorical
from xlcverify.model.categorical import spelling_key
from xlcverify.model.classifier import Feature
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.numeric import Binned, Piecewise, Real, Segment
from xlcverify.model.reading_rules import Limits
from xlcverify.support.errors import InputError

_POINTS_ON_A_CURVE = 17
_SHORT_DENOMINATOR = 1 << 20


@dataclass(frozen=True)
class Domain:
    """What the user says of a column: the numbers or texts that it has, and whether to allow the unforeseen."""

    numbers: Any
    texts: Sequence[str]
    missing: bool
    unseen: bool


@dataclass
class ColumnFeatures:
    """``features`` and ``shifts``, which go to the bias, have an entry for each score.

    ``points`` are values of the column among which rounding does its worst. It ``is_level`` if
    every term is constant between its edges. It ``is_exact`` if the file scores texts that the features leave out.
    """

    features: list[Feature] = field(default_factory=list)
    shifts: list[Fraction] = field(default_factory=list)
    points: list[Value] = field(default_factory=list)
    limits: Limits = (None, None)
    is_level: bool = True
    is_exact: bool = False


def shortened(number: Fraction) -> Fraction:
    """The nearest float, if a quotient would lengthen every sum that it goes into."""
    odd_part = number.denominator // (number.denominator & -number.denominator)
    return number if odd_part < _SHORT_DENOMINATOR else Fraction(float(number))


def _merged(stretches: Sequence[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for stretch in stretches:
        if merged and merged[-1].terms == stretch.terms:
            merged[-1] = merged[-1]._replace(upper=stretch.upper)
        else:
            merged.append(stretch)
    return merged


def _forms(stretch: Stretch) -> tuple[Form, ...]:
    assert not isinstance(stretch.terms, Undefined)
    return stretch.terms


def _is_defined(stretch: Stretch) -> bool:
    return not isinstance(stretch.terms, Undefined)


def _is_level(stretch: Stretch) -> bool:
    return isinstance(stretch.terms, Undefined) or all(f.is_constant for f in stretch.terms)


def _is_curved(stretch: Stretch) -> bool:
    return _is_defined(stretch) and not all(form.is_straight for form in _forms(stretch))


class FeatureFinder:
    """``shares`` has, for each score, the share of each of the program's results."""

    def __init__(
        self, name: str, program: ColumnProgram, shares: Sequence[Sequence[Share]], domain: Domain
    ) -> None:
        self._name, self._program, self._shares, self._domain = name, program, shares, domain
        self._column = program.column
        self._scores = range(len(shares))
        self._found = ColumnFeatures(shifts=[Fraction(0)] * len(shares))
        self._missing: Terms = Undefined.INVALID
        if self._column.takes_blank and domain.missing:
            self._missing = self._at(self._column.blank)

    def _weighted(self, terms: Terms) -> Terms:
        """From the form of each result to that of each score."""
        if isinstance(terms, Undefined):
            return terms
        present = [(place, form) for place, form in enumerate(terms) if form is not ZERO_FORM]
        totals = [
            weighted_sum((own[place].weight, form) for place, form in present if own[place].size)
            for own in self._shares
        ]
        formulas = dict.fromkeys((f for total in totals for f in total.weights), Fraction(0))
        return tuple(
            Form(
                shortened(total.offset),
                formulas | {formula: shortened(w) for formula, w in total.weights.items()},
            )
            for total in totals
        )

    def _at(self, value: Value) -> Terms:
        terms = self._weighted(self._program.terms_at(value))
        if not isinstance(terms, Undefined):
            self._found.points.append(value)
        return terms

    def _constant(self, terms: Terms, score: int) -> Fraction | None:
        if isinstance(terms, Undefined):
            return None
        return terms[score].offset - self._found.shifts[score]

    def _categories(self, listed: dict[Any, Terms], other: Terms) -> None:
        valid = {key: terms for key, terms in listed.items() if not isinstance(terms, Undefined)}
        if not valid and not isinstance(other, Undefined):
            valid = {"(any)": other}
        elif len(valid) < len(listed) or not self._domain.unseen:
            self._found.is_exact |= self._domain.unseen and not isinstance(other, Undefined)
            other = Undefined.INVALID  # Or else a value that is ruled out would get this weight.
        if not valid:
            raise InputError("the file gives no result for any of its values; export it again")
        for score in self._scores:
            weights = [terms[score].offset for terms in valid.values()]
            unlisted, missing = (self._constant(terms, score) for terms in (other, self._missing))
            feature = categorical(self._name, list(valid), weights, unlisted, missing)
            self._found.features.append(feature)

    def _common(self, codes: Sequence[Stretch], score: int) -> dict[str, Any]:
        return {
            "name": self._name,
            "grid": grid_of(self._column),
            "missing": self._constant(self._missing, score),
            "special": {Fraction(code.lower): self._constant(code.terms, score) for code in codes},
        }

    def _bins(self, bins: Sequence[Stretch], codes: Sequence[Stretch]) -> None:
        # Either side of a change describes it; the shorter number is the one that people meant.
        lasts, firsts = [b.upper for b in bins[:-1]], [b.lower for b in bins[1:]]
        grid = grid_of(self._column)
        lengths = [sum(len(grid.text(Fraction(e))) for e in ends) for ends in (lasts, firsts)]
        is_right = lengths[0] < lengths[1] and not grid.integer
        for score in self._scores:
            feature = Binned(
                edges=tuple(map(Fraction, lasts if is_right else firsts)),
                weights=tuple(_forms(each)[score].offset for each in bins),
                closed="right" if is_right else "left",
                **self._common(codes, score),
            )
            self._found.features.append(feature)

    def _reach(self, codes: Sequence[Stretch]) -> tuple[float, float] | None:
        numbers = self._domain.numbers
        numbers = numbers[~np.isin(numbers, [code.lower for code in codes])]
        return (float(numbers.min()), float(numbers.max())) if len(numbers) else None

    def _between_poles(self, stretches: list[Stretch], reach: tuple[float, float]) -> list[Stretch]:
        """Those around the user's numbers, as far as the first that a formula has no value on."""
        start, stop = 0, len(stretches)
        for place, stretch in enumerate(stretches):
            if stretch.terms is not Undefined.OUTSIDE_FORMULA:
                continue
            if stretch.upper < reach[0]:
                start = place
            elif stretch.lower > reach[1]:
                stop = min(stop, place + 1)
            else:
                raise InputError(
                    f"its formula has no value at {max(stretch.lower, reach[0]):g}, which is within "
                    "its bounds; correct the data or the bounds"
                )
        return stretches[start:stop]

    def _limit(self, end: float, valid: Stretch, outer: Stretch) -> Fraction | None:
        """At the ``end`` of the outermost ``valid`` stretch. Past a formula's domain it refuses a row itself."""
        reaches_the_end = far_end(self._column) in (-outer.lower, outer.upper)
        is_left_to_formula = outer.terms is Undefined.OUTSIDE_FORMULA and _is_curved(valid)
        if outer is valid or (is_left_to_formula and reaches_the_end):
            return None
        return Fraction(end)

    def _reach_of_bins(
        self, first: Stretch, last: Stretch, numbers: tuple[float, float] | None
    ) -> tuple[float, float]:
        """A bin without a limit ends at a power of 2 past the edges and the user's numbers.

        A change is printed to a few figures of that span, so it must not be vast.
        """
        limits = [float(limit) for limit in self._found.limits if limit is not None]
        edges = [] if first is last else [first.upper, last.lower]
        far = 2.0 ** math.ceil(
            math.log2(2 * max([1, *map(abs, (*limits, *edges, *(numbers or ())))]))
        )
        return -far, far

    def _bounded(self, stretches: list[Stretch], codes: Sequence[Stretch]) -> list[Stretch]:
        """The valid ones. The outer two end where the user's numbers do, or else where the file says."""
        reach = self._reach(codes)
        if reach is not None:
            stretches = self._between_poles(stretches, reach)
        pieces = [stretch for stretch in stretches if _is_defined(stretch)]
        if not pieces:
            raise InputError("the file gives no result for any of its values; export it again")
        first, last = pieces[0], pieces[-1]
        self._found.limits = (
            self._limit(first.lower, first, stretches[0]),
            self._limit(last.upper, last, stretches[-1]),
        )
        if all(map(_is_level, pieces)):
            reach = self._reach_of_bins(first, last, reach)
        if reach is None and None in self._found.limits:
            raise InputError("it needs bounds, which the file lacks; give data, or its bounds")
        if reach is not None:
            pieces[0] = first._replace(lower=min(max(reach[0], first.lower), first.upper))
            pieces[-1] = pieces[-1]._replace(upper=max(min(reach[1], last.upper), last.lower))
        return pieces

    def _piecewise(
        self, pieces: Sequence[Stretch], codes: Sequence[Stretch], score: int
    ) -> Feature:
        ends = [(Fraction(piece.lower), Fraction(piece.upper)) for piece in pieces]
        forms = [_forms(piece)[score] for piece in pieces]
        if any(map(_is_curved, pieces)):
            sections = (Section(*e, f.offset, f.weights) for e, f in zip(ends, forms, strict=True))
            return Curved(sections=tuple(sections), **self._common(codes, score))
        if len(pieces) > 1:
            segments = (Segment(*e, f.slope, f.offset) for e, f in zip(ends, forms, strict=True))
            return Piecewise(segments=tuple(segments), **self._common(codes, score))
        self._found.shifts[score] = forms[0].offset
        lower, upper = ends[0]
        return Real(weight=forms[0].slope, lower=lower, upper=upper, **self._common(codes, score))

    def _note_points(self, stretches: Sequence[Stretch], lower: float, upper: float) -> None:
        """Along a straight piece the error is convex, so it is greatest at an end."""
        width = np.float32 if self._column.narrow else np.float64
        for stretch in filter(_is_defined, stretches):
            low, high = max(stretch.lower, lower), min(stretch.upper, upper)
            if _is_level(stretch):
                self._found.points.append(min(max(stretch.lower, 0.0), stretch.upper))
            elif low <= high:
                count = _POINTS_ON_A_CURVE if _is_curved(stretch) else 2
                self._found.points += np.linspace(low, high, count).astype(width).tolist()

    def _are_categories(self, codes: Sequence[Stretch], rest: Sequence[Stretch]) -> bool:
        """A float32 column rounds its numbers before it compares them, which no category does."""
        if self._column.narrow and not self._column.whole:
            return False
        if self._column.is_continuous and any(map(_is_defined, rest)):
            return False
        has_one_other = all(a.terms == b.terms for a, b in pairwise(rest)) and _is_level(rest[0])
        return has_one_other and any(map(_is_defined, codes))

    def _numbers(self) -> None:
        stretches = [s._replace(terms=self._weighted(s.terms)) for s in self._program.stretches()]
        named = [stretch for stretch in stretches if stretch.is_code]
        rest = [stretch for stretch in stretches if not stretch.is_code]
        lower, upper = -math.inf, math.inf
        codes = [code for code in named if _is_defined(code)]
        pieces = _merged([s for s in stretches if not (s.is_code and _is_defined(s))])
        if self._are_categories(named, rest):
            listed = {
                code.lower if code.lower % 1 else int(code.lower): code.terms for code in named
            }
            self._categories(listed, rest[0].terms)
        elif all(_is_level(piece) and _is_defined(piece) for piece in pieces):
            self._bins(pieces, codes)
        else:
            pieces = self._bounded(pieces, named)
            lower, upper = pieces[0].lower, pieces[-1].upper
            self._found.is_level = all(map(_is_level, pieces))
            self._found.features = [self._piecewise(pieces, codes, s) for s in self._scores]
        self._note_points(stretches, lower, upper)

    def _texts(self) -> None:
        texts = self._program.texts()
        if self._program.rewrites_unlisted():
            spelt = set(map(spelling_key, self._domain.texts))
            texts = [*self._domain.texts, *(t for t in texts if spelling_key(t) not in spelt)]
            other: Terms = Undefined.INVALID
            self._found.is_exact = True
        else:
            other = self._at(UNLISTED)
            if not isinstance(other, Undefined):  # A change can only name a listed category.
                spelt = set(map(spelling_key, texts))
                texts = [*texts, *(t for t in self._domain.texts if spelling_key(t) not in spelt)]
        self._categories({text: self._at(text) for text in texts}, other)

    def find(self) -> ColumnFeatures:
        if self._column.kind == "number":
            self._numbers()
        elif self._column.kind == "boolean":
            self._categories({False: self._at(0.0), True: self._at(1.0)}, Undefined.INVALID)
        else:
            self._texts()
        return self._found
