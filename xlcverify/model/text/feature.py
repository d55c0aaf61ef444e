"""A column of documents, which adds to the score a weight for each term that it counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from functools import cache, cached_property
from typing import ClassVar, Literal

from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Real, Segment
from xlcverify.model.text.tokenising import Tokenising
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import common_integers
from xlcverify.support.text import quoted

Counting = Literal["count", "binary", "log"]
"""What a term's weight is multiplied by if it occurs: its count, 1, or 1 + log(count)."""

TextDomain = Literal["deletions", "counts"]

MAX_COUNT = 10_000
WHOLE_NUMBERS = Grid(integer=True)
_LOG_DIGITS = 20
_REMEMBERED_FEATURES = 200_000


@cache
def frequency(counting: Counting, count: int) -> Fraction:
    if counting == "count" or count == 0:
        return Fraction(count)
    if counting == "binary":
        return Fraction(1)
    return 1 + Fraction(Context(prec=_LOG_DIGITS).ln(count))


@dataclass(frozen=True, eq=False)
class Text(Categorical):
    """To a table it is like a column of categories, with documents for labels.

    ``weights`` are by term. Nothing is explained by this feature itself: in each row it gives way
    to one feature for each term, whose value is that term's count. With ``most``, those are all
    the terms, and each count goes up to that. Without, they are the row's own, and can only fall.
    """

    kind: ClassVar[str] = "text"

    rules: Tokenising = field(default_factory=Tokenising)
    counting: Counting = "count"
    most: Mapping[str, int] | None = None

    def __post_init__(self) -> None:
        if not self.weights:
            raise InputError("there are no terms; give at least one weight")
        if self.most is None:
            return
        if self.most.keys() != self.weights.keys():
            raise InputError("'most' and 'weights' have other terms; list the same ones")
        if not all(1 <= count <= MAX_COUNT for count in self.most.values()):
            raise InputError(f"'most' needs counts from 1 to the limit of {MAX_COUNT:,}")

    def read(self, cell: object) -> str:
        if isinstance(cell, str):
            return str(cell)
        if label_of(cell) is None or type(cell).__name__ == "NAType":
            raise InputError(
                "the document is missing, which a vectoriser does not take; "
                "give the empty text instead, to the estimator too"
            )
        raise InputError(
            f"{quoted(cell)} is of the type {type(cell).__name__}, and a document is text; "
            "give it as a string"
        )

    def counts(self, document: str) -> Counter[str]:
        """Of the terms that have a weight."""
        return Counter(filter(self.weights.__contains__, self.rules.terms(document)))

    def term(self, value: str | Fraction | None) -> Fraction:
        counts = self.counts(self.read(value))
        parts = [
            self.weights[term] if n == 1 else self.weights[term] * frequency(self.counting, n)
            for term, n in counts.items()
        ]
        numerators, denominator = common_integers([ZERO, *parts])
        return Fraction(sum(numerators), denominator)

    @cached_property
    def _count_features(self) -> dict[tuple[str, int], Numeric]:
        return {}

    def count_feature(self, term: str, name: str, upper: int) -> Numeric:
        """The term's count, from 0 to ``upper``. Rows share it, and with it what is proved of it."""
        known = self._count_features
        if (name, upper) not in known:
            if len(known) >= _REMEMBERED_FEATURES:
                known.clear()
            known[name, upper] = self._new_count_feature(self.weights[term], name, upper)
        return known[name, upper]

    def _new_count_feature(self, weight: Fraction, name: str, upper: int) -> Numeric:
        end = Fraction(upper)
        if self.counting == "count" or upper == 1:
            return Real(name=name, grid=WHOLE_NUMBERS, weight=weight, lower=ZERO, upper=end)
        if self.counting == "binary":
            segments = [Segment(ZERO, ZERO, ZERO, ZERO), Segment(Fraction(1), end, ZERO, weight)]
        else:
            segments = [
                Segment(Fraction(count), Fraction(count), ZERO, weight * frequency("log", count))
                for count in range(upper + 1)
            ]
        return Piecewise(name=name, grid=WHOLE_NUMBERS, segments=tuple(segments))
