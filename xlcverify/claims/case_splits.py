"""The evidence that a property holds: for each way of failing, boxes that cover the domain and rule it out.

``encodings/properties.md`` specifies it. Nothing in it is trusted.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple


class Cut(NamedTuple):
    """A place on the number line: just before the number, or just ``after`` it. Cuts sort as they lie."""

    number: Fraction
    after: bool = False


class Variable(NamedTuple):
    """A column of one of the two points. One that they share belongs to point 0."""

    column: str
    point: int = 0


class Division(NamedTuple):
    """The first part has the numbers ``below`` the cut, and the labels or None that are ``among`` these."""

    variable: Variable
    below: Cut | None = None
    among: tuple[str | None, ...] = ()


class Leaf(NamedTuple):
    """With these ``weights``, the inequalities add up to one that no point of the box meets.

    With a ``window``, they only leave that inequality a narrow range, which no sum of its terms reaches.
    With no weights, the box has no point at all.
    """

    weights: tuple[Fraction, ...] = ()
    window: int | None = None


Steps = Sequence[Division | Leaf]
"""A division is followed by the steps of its first part, and then by those of its second."""


class CaseSplits(NamedTuple):
    cuts: Mapping[str, Sequence[Cut]]
    cases: Sequence[Steps]
