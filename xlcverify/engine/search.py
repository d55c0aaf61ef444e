"""What the tasks ask of the engine about one row, whatever the model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Protocol

from xlcverify.claims.statements import Kind, Listing
from xlcverify.engine.tally import Tally
from xlcverify.engine.threshold import enumeration
from xlcverify.engine.threshold.certificate import tree_of
from xlcverify.engine.threshold.reduction import Reduction, reduce
from xlcverify.model.rows import Row
from xlcverify.support.budget import Budget, OutOfBudgetError


class Search(Protocol):
    cost: int
    """How many times as long as for one threshold the oracles take over a set."""

    def one(self, kind: Kind, budget: Budget) -> Listing:
        """The explanation that is cheapest to find; if there is none, a complete, empty list."""

    def smallest(self, kind: Kind, budget: Budget) -> Listing: ...
    def cxp_within(self, released: int, budget: Budget) -> int | None:
        """A CXp among these features, or None if all the others are a sufficient set."""

    def every(self, kind: Kind) -> Iterator[int]: ...
    def listing(self, kind: Kind, limit: int, budget: Budget) -> Listing: ...
    def tally(self, kind: Kind, limit: int | None, budget: Budget) -> tuple[Tally, bool]:
        """Counts by size, and whether they are of all the explanations."""

    def sample(self, kind: Kind, wanted: int, seed: int, budget: Budget) -> list[int]: ...
    def roles(self, seen: Sequence[int]) -> tuple[int, int, int]:
        """The features in every AXp, those known to be in none, and those still open."""

    def is_close_call(self, band: Fraction) -> bool: ...
    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool: ...
    def tree(self, lists: Mapping[Kind, Listing]) -> tuple[Sequence[int], str] | None:
        """A feature order and a tree that prove the lists complete, unless it is too large."""


class ThresholdSearch:
    """A binary additive model, where everything is polynomial."""

    cost = 1

    def __init__(self, reduction: Reduction) -> None:
        self.reduction = reduction

    def one(self, kind: Kind, budget: Budget) -> Listing:
        smallest = self.reduction.problem(kind).smallest()
        return (
            Listing([], complete=True) if smallest is None else Listing([smallest], smallest=True)
        )

    smallest = one

    def cxp_within(self, released: int, budget: Budget) -> int | None:
        """The largest gaps come first, so it is a smallest one."""
        problem = self.reduction.cxp
        chosen, lacking = 0, problem.need
        for feature, gap in zip(problem.features, problem.gaps, strict=True):
            if released >> feature & 1:
                chosen |= 1 << feature
                lacking -= gap
                if lacking <= 0:
                    return chosen
        return None

    def every(self, kind: Kind) -> Iterator[int]:
        return enumeration.minimal_sets(self.reduction.problem(kind))

    def listing(self, kind: Kind, limit: int, budget: Budget) -> Listing:
        return enumeration.listing(self.reduction.problem(kind), limit, budget)

    def tally(self, kind: Kind, limit: int | None, budget: Budget) -> tuple[Tally, bool]:
        problem = self.reduction.problem(kind)
        if limit is None:
            from xlcverify.engine.counting.exact import Plan

            plan = Plan(problem)
            if plan.counting_seconds < min(plan.listing_seconds, budget.seconds):
                with suppress(OutOfBudgetError):
                    return plan.count(budget), True
        return enumeration.tally(problem, limit, budget, members=False)

    def sample(self, kind: Kind, wanted: int, seed: int, budget: Budget) -> list[int]:
        """Uniform; failing that, a smallest one."""
        from xlcverify.engine.counting.estimate import random_sets

        problem = self.reduction.problem(kind)
        return random_sets(problem, wanted, seed, budget) or [problem.smallest() or 0]

    def roles(self, seen: Sequence[int]) -> tuple[int, int, int]:
        return self.reduction.axp.roles(seen)

    def is_close_call(self, band: Fraction) -> bool:
        return abs(self.reduction.score) <= band

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        return self.reduction.slack(kind, mask) <= band

    def tree(self, lists: Mapping[Kind, Listing]) -> tuple[Sequence[int], str]:
        return self.reduction.axp.features, tree_of(self.reduction)


def search_for(versus_rows: Sequence[Row], seconds: float, *, has_blocks: bool = False) -> Search:
    """A row of a model that ``has_blocks`` may itself have none, if it breaks every exclusion."""
    model = versus_rows[0].model
    if model.is_additive and not has_blocks and len(versus_rows) == 1:
        return ThresholdSearch(reduce(versus_rows[0]))
    from xlcverify.engine.hitting_sets.search import general_search

    return general_search(versus_rows, seconds, has_blocks=has_blocks)
