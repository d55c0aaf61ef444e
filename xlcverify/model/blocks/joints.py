"""A term of several features: a function of one formula's value, linear between some edges."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Self

from xlcverify.model.blocks.formulas import Formula, NoValueError, Operand, Range, range_of
from xlcverify.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Joint:
    """After k of the ``edges``, the term is ``weights[k] * value + offsets[k]``. A value on an edge has passed it.

    ``missing`` is the term where the formula's value is missing, or None if that is outside the domain.
    """

    formula: Formula
    weights: tuple[Fraction, ...]
    offsets: tuple[Fraction, ...] = (Fraction(0),)
    edges: tuple[float, ...] = ()
    missing: Fraction | None = None

    def __post_init__(self) -> None:
        if not len(self.weights) == len(self.offsets) == len(self.edges) + 1:
            raise InputError("give one weight and one offset more than there are edges")
        if any(left >= right for left, right in pairwise(self.edges)):
            raise InputError("the edges do not ascend; sort them and drop repeats")

    def _terms_at_ends(self, values: Range) -> Iterator[Fraction]:
        first, last = (bisect_right(self.edges, end) for end in values)
        for place in range(first, last + 1):
            weight, offset = self.weights[place], self.offsets[place]
            low = values.low if place == first else self.edges[place - 1]
            high = values.high if place == last else math.nextafter(self.edges[place], -math.inf)
            for end in {low, high} if weight else (0,):
                yield weight * Fraction(end) + offset

    def extreme(self, columns: Mapping[str, Operand], sign: int) -> Fraction:
        """A floor (sign 1) or a ceiling (-1) of the term in these ranges. At a point, it is the term.

        Raises NoValueError if it has none there.
        """
        values = range_of(self.formula, columns)
        if values is not None:
            return (min if sign > 0 else max)(self._terms_at_ends(values))
        if self.missing is None:
            raise NoValueError
        return self.missing

    def less(self, rival: Self) -> Self:
        return replace(
            self,
            weights=tuple(a - b for a, b in zip(self.weights, rival.weights, strict=True)),
            offsets=tuple(a - b for a, b in zip(self.offsets, rival.offsets, strict=True)),
            missing=None if self.missing is None else self.missing - (rival.missing or 0),
        )


def as_operand(value: str | Fraction | None) -> Operand:
    return Range(float(value), float(value)) if isinstance(value, Fraction) else value
