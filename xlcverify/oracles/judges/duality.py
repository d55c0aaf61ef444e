"""Minimality of CXps from sets that are already confirmed sufficient.

If a sufficient set meets a CXp in feature j alone, then the CXp less j leaves all of that set
fixed, and cannot flip the prediction. One such set for each member makes the CXp minimal.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.support.bit_sets import mask_of, members, transposed
from xlcverify.support.budget import Budget

_WIDEST = 2048  # Prefix masks are quadratic in the width. What is missed goes to Z3.
_FEW_BITS = 1 << 15  # Sets times features. Up to here, looking at all the sets is quicker.


def unsettled(
    witnesses: Witnesses, cxps: Sequence[int], sufficient: set[int], budget: Budget
) -> Iterator[tuple[int, int]]:
    """The pairs of a CXp and a member for which no such set was found.

    The swings only suggest where to look: j with the heaviest features outside the CXp, as
    many as it takes. What settles a pair is that this set is among the confirmed ones.
    """
    swings = witnesses.swings
    if len(sufficient) * len(swings) <= _FEW_BITS:
        yield from _not_met_alone(cxps, transposed(sufficient, len(swings)), budget)
        return
    need = (0 if witnesses.wins_ties else 1) - witnesses.all_worst
    useful = [i for i in witnesses.heaviest_first[:_WIDEST] if swings[i]]
    bits = [(1 << i, swings[i]) for i in useful]
    for cxp in cxps:
        budget.check()
        # The heaviest features outside the CXp, in growing sets, and the sums of their swings.
        prefix = total = 0
        prefixes, sums = [prefix], [total]
        for bit, swing in bits:
            if not bit & cxp:
                prefixes.append(prefix := prefix | bit)
                sums.append(total := total + swing)
        for member in members(cxp):
            length = bisect_left(sums, need - swings[member], 0, len(sums) - 1)
            if prefixes[length] | 1 << member not in sufficient:
                yield cxp, member


def unsettled_among(
    cxps: Sequence[int], sufficient: set[int], budget: Budget
) -> Iterator[tuple[int, int]]:
    """The same, for any classifier, by looking at every sufficient set at once: each is one bit."""
    places: defaultdict[int, list[int]] = defaultdict(list)
    for place, mask in enumerate(sufficient):
        budget.check()
        for member in members(mask):
            places[member].append(place)
    holding = defaultdict(int, {member: mask_of(found) for member, found in places.items()})
    return _not_met_alone(cxps, holding, budget)


def _not_met_alone(
    cxps: Sequence[int], holding: Mapping[int, int] | Sequence[int], budget: Budget
) -> Iterator[tuple[int, int]]:
    """``holding`` has the sufficient sets that hold each feature."""
    for cxp in cxps:
        budget.check()
        own = members(cxp)
        once = twice = 0
        for member in own:
            twice |= once & holding[member]
            once |= holding[member]
        alone = once ^ twice
        for member in own:
            if not holding[member] & alone:
                yield cxp, member
