"""What is true of all of a row's explanations. The engine finds it, and the oracles confirm it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from xlcverify.claims.statements import (
    KIND_NAMES,
    Count,
    Explanations,
    Kind,
    Listing,
    Shares,
    Sizes,
    UnlistedCount,
    UnlistedShares,
)
from xlcverify.engine.tally import Tally, tally_of
from xlcverify.tasks.capacity import LIST_SHARE
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa_methods import exact_tally

_TOO_MANY = "the row has too many explanations to confirm what is said of them all"
_UNCONFIRMED = "the true values could not be confirmed in the budget"


@dataclass(frozen=True)
class Confirmed:
    """``oracle`` names what confirmed that these are all. ``smallest`` is such an AXp.

    Without lists, ``sets`` is empty and ``sizes`` has only the AXps'.
    """

    oracle: str
    sets: Mapping[Kind, Sequence[int]]
    sizes: Mapping[Kind, Sizes]
    shares: Shares
    smallest: int


class Truth:
    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def engine_lists(self) -> dict[Kind, Listing] | None:
        """Every AXp and CXp, not yet confirmed; None if they are too many for that."""
        case = self._case
        lists = {
            kind: case.search.listing(kind, case.checkable // 2, case.budget.share(0.5))
            for kind in KIND_NAMES
        }
        return lists if all(listing.complete for listing in lists.values()) else None

    @cached_property
    def _listed(self) -> Confirmed | None:
        case, lists = self._case, self.engine_lists
        if lists is None:
            return None
        tallies = {kind: tally_of(lists[kind].sets, len(case.names)) for kind in KIND_NAMES}
        sizes = {kind: tally.sizes() for kind, tally in tallies.items()}
        shares = tallies["axp"].shares()
        counts = (Count(kind, found) for kind, found in sizes.items())
        share = LIST_SHARE if case.is_countable else 1
        if not case.establishes(Explanations(lists), *counts, shares, share=share):
            return None
        sets = {kind: listing.sets for kind, listing in lists.items()}
        return Confirmed("pysat", sets, sizes, shares, min(sets["axp"], key=int.bit_count))

    def _leave_open(self, *, was_found: bool) -> None:
        is_in_reach = was_found or self.engine_lists is not None
        self._case.ledger.leave_open("values", _UNCONFIRMED if is_in_reach else _TOO_MANY)

    def _tally(self, kind: Kind) -> Tally | None:
        return exact_tally(self._case, kind) if self._case.is_countable else None

    @cached_property
    def confirmed(self) -> Confirmed | None:
        """None if it is out of reach, and then the case has an open obligation that says why."""
        if self._listed is not None:
            return self._listed
        case, tally = self._case, self._tally("axp")
        if tally is not None:
            sizes, shares = tally.sizes(), UnlistedShares(**vars(tally.shares()))
            smallest = case.search.smallest("axp", case.budget)
            claims = Explanations({"axp": smallest}), UnlistedCount("axp", sizes), shares
            if smallest.smallest and case.establishes(*claims):
                return Confirmed("layers", {}, {"axp": sizes}, shares, smallest.sets[0])
        self._leave_open(was_found=tally is not None)
        return None

    def sizes(self, kind: Kind) -> tuple[str, Sizes] | None:
        """With the oracle that confirmed them. None is as for ``confirmed``."""
        if kind == "axp" or self._listed is not None:
            true = self.confirmed
            return None if true is None else (true.oracle, true.sizes[kind])
        tally = self._tally(kind)
        if tally is not None and self._case.establishes(UnlistedCount(kind, tally.sizes())):
            return "layers", tally.sizes()
        self._leave_open(was_found=tally is not None)
        return None

    def sets(self, kind: Kind) -> Sequence[int] | None:
        """None is as for ``confirmed``."""
        if self._listed is None:
            self._leave_open(was_found=False)
            return None
        return self._listed.sets[kind]
