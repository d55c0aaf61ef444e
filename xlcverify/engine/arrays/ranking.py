"""Each row's top reasons, as ``engine/threshold/ranking.py`` has them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xlcverify.engine.arrays.compiled import Compiled, Flags, Indices, as_floats, blurred
from xlcverify.engine.arrays.decisions import Decisions, in_order


class Top(NamedTuple):
    """By row, ``features`` in their order, of which those that are ``chosen`` are reasons."""

    features: Indices
    chosen: Flags

    def members(self, width: int) -> Flags:
        members = np.zeros((len(self.features), width), bool)
        np.put_along_axis(members, self.features, self.chosen, axis=1)
        return members


def _can_change(decisions: Decisions) -> Flags:
    return decisions.flips(decisions.totals[:, None])


def top_by_gap(decisions: Decisions, top: int) -> Top:
    has_gap = decisions.sorted_gaps[:, :top] > 0
    return Top(decisions.order[:, :top], has_gap & _can_change(decisions))


class Shortfalls:
    """``means`` are those of the terms. A row in which nothing falls short is left in doubt."""

    def __init__(self, compiled: Compiled, means: Sequence[Fraction]) -> None:
        above = [own.term - means[own.place] for own in compiled.stretches]
        self._above = as_floats(above, compiled.scale)
        self._means = as_floats(means, compiled.scale)
        self._blurred = blurred(above, compiled.scale) | compiled.is_sloped
        # A table may reach beyond the bounds, and so may its means.
        self._error = compiled.rounding + float(np.abs(self._means).max()) / 2**50

    def top(self, decisions: Decisions, top: int) -> Top:
        above = self._above[decisions.points.stretches]
        above = np.where(decisions.is_sloped, decisions.terms - self._means, above)
        scores = np.where(decisions.gaps > 0, decisions.signs[:, None] * above, -np.inf)
        with np.errstate(invalid="ignore"):
            order = decisions.descending(
                scores, self._blurred[decisions.points.stretches], self._error, decisions.order
            )[:, :top]
        falls_short, can_change = in_order(scores, order) > 0, _can_change(decisions)
        decisions.doubt |= can_change[:, 0] & ~falls_short[:, 0]
        return Top(order, falls_short & can_change)
