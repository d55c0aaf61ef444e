"""The engine's test of sufficiency, which is all that its searches know of a model."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from xlcverify.claims.statements import Kind
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget

Leaf = tuple[int, Kind | None, int]
"""How many branches come just before a leaf in preorder, and the explanation that it is, if any."""


class Sufficiency:
    """``order`` has the features that can matter, the most influential first.

    ``cost`` is how many times as long as for one threshold the oracles take over a set.
    """

    order: Sequence[int]
    cost: int

    def suffices(self, fixed: int, budget: Budget) -> bool:
        raise NotImplementedError

    def is_close_call(self, band: Fraction) -> bool:
        raise NotImplementedError

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        """Might the explanation not hold if a score difference were off by the band?"""
        raise NotImplementedError

    def flips(self, released: int, budget: Budget) -> bool:
        return not self.suffices(mask_of(self.order) & ~released, budget)

    def shrunk(self, kind: Kind, mask: int, budget: Budget) -> int:
        """An explanation inside a set that suffices, or flips; the least influential go first."""
        holds = self.suffices if kind == "axp" else self.flips
        mask &= mask_of(self.order)
        for index in reversed(self.order):
            if mask >> index & 1 and holds(mask ^ 1 << index, budget):
                mask ^= 1 << index
        return mask

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        """A smallest explanation, if that has fewer features than the first one's ``size``."""
        raise NotImplementedError

    def smallest_addition(self, fixed: int, budget: Budget) -> int:
        """The fewest other features with which the set suffices."""
        raise NotImplementedError

    def first(self, kind: Kind, budget: Budget) -> int | None:
        if kind == "cxp" and self.suffices(0, budget):
            return None
        return self.shrunk(kind, mask_of(self.order), budget)

    def leaves(self) -> Iterator[Leaf] | None:
        """The tree that branches on ``order``, if walking it is the fastest way to list."""
        return None
