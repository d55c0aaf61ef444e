"""With several classes: is any set of a given size sufficient?

The sets are split into cases by the features that they hold. A sufficient set leaves no rival's
witness ahead, so it leaves no weighted sum of their shortfalls above 0. That is one threshold, and
a case is closed only when Z3 shows that it is out of reach. The weights come from a linear
programme in floats, but any that are not negative are sound, so a poor choice only costs time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.solvers import smtlib
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget


class _Shortfall(NamedTuple):
    """What a rival's witness must still lose, and how much of that fixing each undecided feature takes."""

    amount: int
    lifts: list[int]


def _shortfalls(rivals: Sequence[Witnesses], fixed: int, undecided: int) -> list[_Shortfall]:
    found = []
    for rival in rivals:
        if rival.flipped(score := rival.score_with(fixed)):
            amount = (0 if rival.wins_ties else 1) - score
            lifts = [min(rival.swings[index], amount) for index in members(undecided)]
            found.append(_Shortfall(amount, lifts))
    return found


def _hints(shortfalls: Sequence[_Shortfall], most: int, budget: Budget) -> tuple[list[int], int]:
    """A weight for each shortfall, and the place of a feature that is worth splitting on."""
    from scipy.optimize import linprog

    width, unit = len(shortfalls[0].lifts), max(s.amount for s in shortfalls) << 40
    rows = [[1, *(-lift / s.amount for lift in s.lifts)] for s in shortfalls]
    answer = linprog(
        [-1, *[0] * width],
        [[0, *[1] * width], *rows],
        [most, *[0] * len(rows)],
        bounds=[(None, None), *[(0, 1)] * width],
        options={"time_limit": max(0, budget.remaining())},
    )
    if not answer.success:
        return [unit // s.amount for s in shortfalls], 0
    duals = answer.ineqlin.marginals[1:]
    weights = [
        round(abs(dual) * 2**40) * (unit // s.amount)
        for dual, s in zip(duals, shortfalls, strict=True)
    ]
    doubts = [min(part, 1 - part) for part in answer.x[1:]]
    return weights, doubts.index(max(doubts))


def _out_of_reach(
    shortfalls: Sequence[_Shortfall], weights: Sequence[int], most: int, budget: Budget
) -> bool:
    pairs = list(zip(weights, shortfalls, strict=True))
    amount = sum(weight * s.amount for weight, s in pairs)
    lifts = [
        sum(weight * s.lifts[place] for weight, s in pairs)
        for place in range(len(shortfalls[0].lifts))
    ]
    if sum(sorted(lifts, reverse=True)[:most]) >= amount:
        return False
    query = smtlib.too_few(-amount, lifts, most, strictly=False)
    if first_satisfiable(query, 1, budget) is not None:
        raise RuntimeError("Z3 and the witnesses disagree on the smallest size")
    return True


def sufficient_within(
    rivals: Sequence[Witnesses], most: int, budget: Budget, given: int = 0
) -> int | None:
    """A set of at most so many features, with the given ones, at which no rival's witness flips, if any."""
    cases = [(given, rivals[0].everything ^ given)]
    while cases:
        budget.check()
        fixed, undecided = cases.pop()
        if not (shortfalls := _shortfalls(rivals, fixed, undecided)):
            return fixed
        if not undecided or not (left := most - fixed.bit_count()):
            continue
        weights, place = _hints(shortfalls, left, budget)
        if not _out_of_reach(shortfalls, weights, left, budget):
            indices = members(undecided)
            # A set with one of these, and without the feature, does no worse if it swaps them.
            outdone = mask_of(
                index
                for other, index in enumerate(indices)
                if all(s.lifts[other] <= s.lifts[place] for s in shortfalls)
            )
            bit = 1 << indices[place]
            cases += [(fixed, undecided & ~outdone), (fixed | bit, undecided ^ bit)]
    return None
