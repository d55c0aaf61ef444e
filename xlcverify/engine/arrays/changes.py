"""Each row's least change, by the very steps of ``engine/threshold/actions.py``, taken for all rows at once."""

from typing import NamedTuple

import numpy as np

from xlcverify.claims.statements import ActionOutcome
from xlcverify.engine.arrays.compiled import Flags, Floats, Indices
from xlcverify.engine.arrays.decisions import Decisions, as_members, in_order
from xlcverify.engine.arrays.moves import Moves
from xlcverify.model.numeric import Real

OUTCOMES: tuple[ActionOutcome, ...] = ("change", "borderline", "impossible")
# A share of what is needed is a product and a quotient of three sums, none above the divisor.
_SHARES_ERROR = 4
_ULP = 2.0**-50
_ULP_OF_FLOAT32 = 2.0**-21
_MOST_PASSES = 12


class Changes(NamedTuple):
    """By row and feature. One that ``moves`` goes to its target in ``Moves``, or if that is 0, to its number."""

    outcomes: Indices
    moves: Flags
    targets: Indices
    numbers: Floats


class _Choices(NamedTuple):
    """For some pairs of a row and a feature."""

    targets: Indices
    numbers: Floats
    gains: Floats
    costs: Floats


class _Finder:
    def __init__(self, decisions: Decisions, moves: Moves) -> None:
        self._decisions, self._moves = decisions, moves
        compiled, points = decisions.compiled, decisions.points
        self._stretches, self._origins = points.stretches, points.numbers
        self._error = compiled.rounding if compiled.band else compiled.error
        self._is_strict = decisions.wins_ties | bool(compiled.band)
        lines = [own if isinstance(own, Real) else None for own in compiled.features]
        self._is_narrow = np.array(
            [own is not None and own.grid.inputs == "float32" for own in lines]
        )
        self._weights = np.array(
            [float(own.weight * compiled.scale) if own else 0 for own in lines]
        )
        self._needs = decisions.leads + compiled.band
        shape = points.stretches.shape
        self._chosen = _Choices(np.zeros(shape, np.intp), *(np.zeros(shape) for _ in range(3)))

    def _doubt(self, rows: Indices, flags: Flags) -> None:
        self._decisions.doubt[rows[flags]] = True

    def _reach(self) -> Floats:
        decisions, moves = self._decisions, self._moves
        key = decisions.sides[:, None], self._stretches
        gains: Floats = moves.gains[key]
        if decisions.is_sloped.any():
            sloped = decisions.signs[:, None] * (decisions.terms - moves.far_terms[key])
            is_open = decisions.is_sloped & moves.can_gain[key]
            decisions.doubt |= (is_open & (np.abs(sloped) <= self._error)).any(axis=1)
            gains = np.where(
                is_open & (sloped > 0), sloped, np.where(decisions.is_sloped, 0, gains)
            )
        return gains

    def _jump(self, rows: Indices, features: Indices, needed: Floats) -> _Choices:
        moves, stretches = self._moves, self._stretches[rows, features]
        origins = self._origins[rows, features]
        is_whole = ~(origins % 1 > 0)
        key = self._decisions.sides[rows], stretches, is_whole.astype(np.intp)
        targets, gains = moves.options[key], moves.option_gains[key]
        excess = gains - needed[:, None]
        reaches = np.where(self._is_strict[rows, None], excess > 0, excess >= 0)
        if self._error:
            self._doubt(rows, (np.abs(excess) <= _SHARES_ERROR * self._error).any(axis=1))

        numbers, has_origin = moves.target_numbers[targets], moves.has_origin[stretches, None]
        costs = np.where(has_origin, np.abs(numbers - origins[:, None]), gains)
        costs = np.where(reaches, costs, np.inf)
        best = np.arange(len(rows)), costs.argmin(axis=1)
        self._doubt(rows, ~reaches[best])
        self._doubt(rows, numbers[best] == origins)  # Floats cannot tell which way it moves.
        # Distances between whole numbers are exact, and the first of two equal ones wins.
        sizes = np.where(has_origin, np.abs(numbers) + np.abs(origins[:, None]), gains)
        is_near = reaches & (costs <= costs[best][:, None] + _ULP * (sizes + sizes[best][:, None]))
        is_inexact = ~(
            has_origin
            & moves.target_is_whole[targets]
            & (is_whole & (np.abs(origins) < 2**50))[:, None]
        )
        self._doubt(rows, (is_near.sum(axis=1) > 1) & (is_near & is_inexact).any(axis=1))
        return _Choices(targets[best], numbers[best], np.maximum(gains[best], 0), costs[best])

    def _slide(self, rows: Indices, features: Indices, needed: Floats) -> _Choices:
        moves, sides, stretches = (
            self._moves,
            self._decisions.sides[rows],
            self._stretches[rows, features],
        )
        can_slide = moves.slides[sides, stretches]
        self._doubt(rows, ~can_slide)
        origins = np.where(can_slide, self._origins[rows, features], 0)
        slopes = np.where(can_slide, -self._decisions.signs[rows] * self._weights[features], 1)
        ways, ends = np.sign(slopes), moves.ends[sides, stretches]
        key = stretches, (origins % 1 == 0).astype(np.intp)
        tops, bottoms = moves.step_tops[key], moves.step_bottoms[key]

        limits = origins + needed / slopes
        is_narrow = self._is_narrow[features]
        blur = np.where(is_narrow, _ULP_OF_FLOAT32, _ULP) * (np.abs(limits) + np.abs(origins))
        blur += _SHARES_ERROR * self._error / np.abs(slopes)
        counts = ways * limits * bottoms / tops
        self._doubt(rows, np.abs(counts - np.round(counts)) * tops / bottoms <= blur)
        self._doubt(rows, ways * (ends - limits) <= blur)
        numbers = ways * np.ceil(counts) * tops / bottoms + 0.0
        numbers = np.where(is_narrow, numbers.astype(np.float32), numbers)
        numbers = np.where(ways * (numbers - ends) > 0, ends, numbers)
        gains = slopes * (numbers - origins)
        return _Choices(np.zeros(len(rows), np.intp), numbers, gains, ways * numbers)

    def _least(self, rows: Indices, features: Indices, needed: Floats) -> _Choices:
        jumps = self._moves.is_jump[self._stretches[rows, features]]
        if jumps.all():
            return self._jump(rows, features, needed)
        found = _Choices._make(np.empty(len(rows), own.dtype) for own in self._chosen)
        for method, which in ((self._jump, jumps), (self._slide, ~jumps)):
            for whole, part in zip(
                found, method(rows[which], features[which], needed[which]), strict=True
            ):
                whole[which] = part
        return found

    def _choose(
        self, rows: Indices, features: Indices, choices: _Choices, which: Flags | slice
    ) -> None:
        for chosen, own in zip(self._chosen, choices, strict=True):
            chosen[rows[which], features[which]] = own[which]

    def _share_out(self, movers: Indices, counts: Indices, gains: Floats, need: Floats) -> None:
        """Each takes on the same share of its own reach."""
        own = np.where(np.arange(movers.shape[1]) < counts[:, None], in_order(gains, movers), 0)
        reach = np.cumsum(own[:, ::-1], axis=1)[:, ::-1]
        for turn in range(int(counts.max(initial=0))):
            rows = np.flatnonzero((counts > turn) & ~self._decisions.doubt)
            features = movers[rows, turn]
            choices = self._least(rows, features, need[rows] * own[rows, turn] / reach[rows, turn])
            self._choose(rows, features, choices, slice(None))
            need[rows] -= choices.gains

    def _pull_back(self, movers: Indices, counts: Indices, need: Floats) -> None:
        unsettled = counts > 1
        for _ in range(_MOST_PASSES):
            if not unsettled.any():
                break
            active, unsettled = unsettled, np.zeros(len(counts), bool)
            for turn in range(int(counts[active].max(initial=0))):
                rows = np.flatnonzero(active & (counts > turn) & ~self._decisions.doubt)
                features = movers[rows, turn]
                needed = need[rows] + self._chosen.gains[rows, features]
                choices = self._least(rows, features, needed)
                is_nearer = choices.costs < self._chosen.costs[rows, features]
                self._choose(rows, features, choices, is_nearer)
                need[rows[is_nearer]] = (needed - choices.gains)[is_nearer]
                unsettled[rows[is_nearer]] = True
            # The error of what is still needed grows with each move, so it is summed anew.
            need[active] = self._needs[active] - self._chosen.gains[active].sum(axis=1)
        self._decisions.doubt |= unsettled

    def changes(self) -> Changes:
        decisions, gains = self._decisions, self._reach()
        blurred = self._moves.blurred_gains[decisions.sides[:, None], self._stretches]
        order = decisions.descending(
            gains, blurred | (decisions.is_sloped & (gains > 0)), self._error
        )
        totals = np.cumsum(in_order(gains, order), axis=1)
        excess = totals - self._needs[:, None]
        if self._error:
            decisions.doubt |= (np.abs(excess) <= self._error).any(axis=1)
        is_enough = np.where(self._is_strict[:, None], excess > 0, excess >= 0)
        is_found = is_enough[:, -1]
        outcomes = np.where(is_found, 0, np.where(decisions.flips(totals[:, -1:])[:, 0], 1, 2))
        counts = np.where(is_found, 1 + (~is_enough).sum(axis=1), 0)
        taken = np.arange(order.shape[1]) < counts[:, None]

        # Categories and bins go first.
        is_slope = ~np.take_along_axis(self._moves.is_jump[self._stretches], order, axis=1)
        turns = np.argsort(np.where(taken, is_slope, 2).astype(np.int8), axis=1, kind="stable")
        movers = np.take_along_axis(order, turns, axis=1)[:, : max(1, counts.max(initial=0))]
        need = self._needs.copy()
        self._share_out(movers, counts, gains, need)
        self._pull_back(movers, counts, need)
        return Changes(outcomes, as_members(order, taken), *self._chosen[:2])


def least_changes(decisions: Decisions, moves: Moves) -> Changes:
    with np.errstate(invalid="ignore", over="ignore"):
        return _Finder(decisions, moves).changes()
