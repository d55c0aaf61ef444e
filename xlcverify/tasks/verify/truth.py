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
)
from xlcverify.engine.tally import tally_of
from xlcverify.tasks.case import Case


@dataclass(frozen=True)
class Confirmed:
    sets: Mapping[Kind, Sequence[int]]
    sizes: Mapping[Kind, Sizes]
    shares: Shares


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
    def confirmed(self) -> Confirmed | None:
        """None if it is out of reach, and then the case has an open obligation that says why."""
        case, lists = self._case, self.engine_lists
        if lists is None:
            case.ledger.leave_open(
                "values", "the row has too many explanations to confirm what is said of them all"
            )
            return None
        tallies = {kind: tally_of(lists[kind].sets, len(case.names)) for kind in KIND_NAMES}
        sizes = {kind: tally.sizes() for kind, tally in tallies.items()}
        shares = tallies["axp"].shares()
        counts = (Count(kind, found) for kind, found in sizes.items())
        if not case.establishes(Explanations(lists), *counts, shares):
            case.ledger.leave_open("values", "the true values could not be confirmed in the budget")
            return None
        return Confirmed({kind: listing.sets for kind, listing in lists.items()}, sizes, shares)
