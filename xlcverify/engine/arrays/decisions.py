"""Each row's class and gaps, and its smallest sets. ``engine/threshold/reduction.py`` has the argument."""

import numpy as np

from xlcverify.engine.arrays.compiled import Compiled, Flags, Floats, Indices, Points


def in_order(matrix: Floats, order: Indices) -> Floats:
    return np.take_along_axis(matrix, order, axis=1)


def as_members(order: Indices, taken: Flags) -> Flags:
    """From flags in the order's places to flags by feature."""
    members = np.empty(order.shape, bool)
    np.put_along_axis(members, order, taken, axis=1)
    return members


class Decisions:
    """``doubt`` grows as more is asked. ``order`` has each row's features by descending gap."""

    def __init__(self, compiled: Compiled, points: Points) -> None:
        self.compiled, self.points = compiled, points
        stretches = points.stretches
        self.is_sloped: Flags = compiled.is_sloped[stretches]
        self.terms: Floats = compiled.intercepts[stretches]
        has_slopes = bool(self.is_sloped.any())
        if has_slopes:
            self.terms += np.where(self.is_sloped, compiled.slopes[stretches] * points.numbers, 0)
        scores = compiled.bias + self.terms.sum(axis=1)
        ties_are_positive = compiled.model.is_positive(0)
        self.positive: Flags = scores >= 0 if ties_are_positive else scores > 0
        self.wins_ties: Flags = self.positive == ties_are_positive
        self.sides: Indices = self.positive.astype(np.intp)
        self.signs: Floats = np.where(self.positive, 1.0, -1.0)
        self.leads: Floats = np.abs(scores)
        self.doubt: Flags = self.is_close(scores)

        self.gaps: Floats = compiled.gaps[self.sides[:, None], stretches]
        if has_slopes:
            above_worst = np.abs(self.terms - compiled.worst[self.sides])
            self.gaps = np.where(self.is_sloped, above_worst, self.gaps)
        blurred = compiled.blurred_gaps[self.sides[:, None], stretches]
        self.order = self.descending(self.gaps, blurred, compiled.error)
        self.sorted_gaps = in_order(self.gaps, self.order)
        self.totals: Floats = self.sorted_gaps.sum(axis=1)

    def is_close(self, differences: Floats) -> Flags:
        """To 0: within the floats' error, or within the estimator's, of which a record warns."""
        reach = self.compiled.error + self.compiled.band
        return np.abs(differences) <= reach if reach else np.zeros(differences.shape, bool)

    def descending(
        self, values: Floats, blurred: Flags, error: float, first: Indices | None = None
    ) -> Indices:
        """Equal values stay in the ``first`` order, or else in the model's.

        Those that are not ``blurred`` keep their order as floats. Another is in doubt if it is near
        its neighbour, or near 0.
        """
        if first is None:
            order = np.argsort(-values, axis=1, kind="stable")
        else:
            places = np.argsort(-in_order(values, first), axis=1, kind="stable")
            order = np.take_along_axis(first, places, axis=1)
        if blurred.any():
            ranked, rounded = in_order(values, order), np.take_along_axis(blurred, order, axis=1)
            near = (ranked[:, :-1] - ranked[:, 1:] <= error) & (rounded[:, :-1] | rounded[:, 1:])
            self.doubt |= near.any(axis=1) | (rounded & (np.abs(ranked) <= error)).any(axis=1)
        return order

    def flips(self, losses: Floats) -> Flags:
        """By row, for each of some losses of score."""
        excess = losses - self.leads[:, None]
        self.doubt |= self.is_close(excess).any(axis=1)
        return np.where(self.wins_ties[:, None], excess > 0, excess >= 0)

    def _completed(self, fixed: Flags | None) -> Flags:
        """The other features, from the largest gap, that make these sufficient."""
        gaps = self.sorted_gaps
        if fixed is not None:
            gaps = np.where(np.take_along_axis(fixed, self.order, axis=1), 0, gaps)
        free_from = np.cumsum(gaps[:, ::-1], axis=1)[:, ::-1]
        return as_members(self.order, self.flips(free_from) & (gaps > 0))

    def smallest_axps(self) -> Flags:
        return self._completed(None)

    def additions(self, fixed: Flags) -> Flags:
        added = self._completed(fixed)
        if (
            self.compiled.band
        ):  # The record also warns if the rule would nearly hold without one condition.
            kept = fixed | added
            free = np.where(kept, 0, self.gaps).sum(axis=1)
            least = np.where(kept, self.gaps, np.inf).min(axis=1)
            self.doubt |= self.is_close(free + least - self.leads)
        return added

    def smallest_cxps(self) -> Flags:
        """A row that has none has no members."""
        flips = self.flips(np.cumsum(self.sorted_gaps, axis=1))
        taken = np.column_stack([np.ones(len(flips), bool), ~flips[:, :-1]])
        return as_members(self.order, taken & flips[:, -1:])
