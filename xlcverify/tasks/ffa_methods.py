"""Choosing a method for FFA, and having the engine run it. Nothing here is confirmed yet."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast, get_args

from xlcverify.claims.statements import KIND_NAMES, Kind, Shares
from xlcverify.engine.counting.estimate import Estimate, estimate
from xlcverify.engine.counting.exact import Plan
from xlcverify.engine.search import ThresholdSearch
from xlcverify.engine.tally import Tally, tally_of
from xlcverify.engine.threshold import enumeration
from xlcverify.model.kinds import Ability
from xlcverify.results.attribution import Method
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import InputError, whole_number
from xlcverify.support.text import plural
from xlcverify.tasks.capacity import SAMPLE
from xlcverify.tasks.case import Case

if TYPE_CHECKING:
    from xlcverify.engine.hitting_sets.search import GeneralSearch

_ALWAYS_LISTED = 14
_ALWAYS_COUNTED = 50


@dataclass(frozen=True)
class Outcome:
    """``listed`` is every AXp, if the method happened to list them."""

    method: Method
    shares: Shares | Estimate | None
    listed: list[int] | None = None


def exact_tally(case: Case, kind: Kind) -> Tally | None:
    """Of a countable row, by the faster exact method. None if that does not fit in half the time left."""
    problem, budget = case.reduction.problem(kind), case.budget.share(0.5)
    plan = Plan(problem)
    if min(plan.counting_seconds, plan.listing_seconds) > budget.seconds:
        return None
    with suppress(OutOfBudgetError):
        if plan.counting_seconds <= plan.listing_seconds:
            return plan.count(budget)
        tally, complete = enumeration.tally(problem, None, budget, members=True)
        return tally if complete else None
    return None


def _biased(tally: Tally, examples: list[int]) -> Estimate:
    shares = tally.shares()
    return Estimate(
        [float(v) for v in shares.ffa], [float(v) for v in shares.wffa], shares.count, examples
    )


@dataclass(frozen=True)
class MethodChoice:
    """What the user asked of the computation."""

    method: Method | str = "auto"
    seed: int = 0
    margin: float = 0.01
    confidence: float = 0.99
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.method not in ("auto", *get_args(Method)):
            raise InputError(
                f"the method is {self.method!r}; give auto, {', '.join(get_args(Method))}"
            )
        for name, value in (("margin", self.margin), ("confidence", self.confidence)):
            if not (isinstance(value, float) and 1e-9 < value < 1):
                raise InputError(f"the {name} is {value!r}; give a number between 0 and 1")
        object.__setattr__(self, "seed", whole_number("the seed", self.seed, 0))
        if self.limit is not None and self.method not in ("enumerate", "marco"):
            raise InputError(
                "a limit gives a biased FFA; if that is wanted, choose the method enumerate or marco"
            )
        if self.limit is not None:
            object.__setattr__(self, "limit", whole_number("the limit", self.limit, 1))

    @property
    def needs(self) -> Ability | None:
        return {"count": Ability.COUNTED_FFA, "estimate": Ability.ESTIMATED_FFA}.get(self.method)

    def _enumerate(self, case: Case, budget: Budget) -> Outcome:
        tally, complete = enumeration.tally(case.reduction.axp, self.limit, budget, members=True)
        if complete:
            return Outcome("enumerate", tally.shares())
        if self.limit is None:
            raise OutOfBudgetError(f"the budget ran out after {plural(tally.sets.total(), 'AXp')}")
        first = enumeration.listing(case.reduction.axp, min(SAMPLE, self.limit), case.budget)
        return Outcome("enumerate", _biased(tally, list(first.sets)))

    def _listed(self, case: Case, search: "GeneralSearch", budget: Budget) -> Outcome:
        """Exact if the list ends; if not, the anytime approximation from the AXps so far."""
        if self.method == "marco":
            search.use_marco()
        listing = search.listing("axp", self.limit or case.holdable, budget)
        if not (axps := list(listing.sets)):
            raise OutOfBudgetError("no AXp was found within the budget")
        tally = tally_of(axps, len(case.names))
        if listing.complete:
            return Outcome(search.method, tally.shares(), axps)
        return Outcome(search.method, _biased(tally, axps[: max(5, SAMPLE // search.cost)]))

    def _marco(self, case: Case, budget: Budget) -> Outcome:
        from xlcverify.engine.hitting_sets.search import general_search

        return self._listed(case, general_search([case.row]), budget)

    def _general(self, case: Case) -> Outcome:
        search = cast("GeneralSearch", case.search)
        for kind in KIND_NAMES:  # What a record falls back on comes before the budget is spent.
            search.one(kind, case.budget.share(0.3))
        try:
            return self._listed(case, search, case.budget.share(0.6) if case.check else case.budget)
        except OutOfBudgetError as error:
            case.ledger.leave_open("ffa", f"there is no FFA: {error}")
            return Outcome(search.method, None)

    def _estimate(self, case: Case, budget: Budget) -> Outcome:
        return Outcome(
            "estimate",
            estimate(case.reduction.axp, self.margin, self.confidence, self.seed, SAMPLE, budget),
        )

    def _choose(self, case: Case, plan: Plan) -> str:
        """From predicted times alone. A forced method that would not fit is refused."""
        allowed = case.budget.seconds
        if self.method == "auto":
            seconds = min(plan.listing_seconds, plan.counting_seconds)
            # An estimate takes seconds, so a long exact run must earn its place.
            allowed *= 0.7 if len(plan.core.problem.gaps) <= _ALWAYS_COUNTED else 1 / 6
            if math.isinf(seconds) or seconds > min(allowed, 3600):
                return "estimate"
            return "count" if seconds == plan.counting_seconds else "enumerate"
        if self.method == "count" or (self.method == "enumerate" and self.limit is None):
            seconds = plan.counting_seconds if self.method == "count" else plan.listing_seconds
            if math.isinf(seconds) or seconds > allowed:
                cost = (
                    "not fit in memory or time"
                    if math.isinf(seconds)
                    else f"take about {seconds:.2g} s"
                )
                raise InputError(
                    f"{case.place}: the method {self.method} would {cost}; use auto, or a longer timeout"
                )
        return self.method

    def compute(self, case: Case) -> Outcome:
        if not isinstance(case.search, ThresholdSearch):
            return self._general(case)
        problem = case.reduction.axp
        if self.method == "auto" and len(problem.gaps) <= _ALWAYS_LISTED:
            axps = list(enumeration.minimal_sets(problem))
            return Outcome("enumerate", tally_of(axps, problem.width).shares(), axps)
        plan, budget = Plan(problem), case.engine_budget()
        method = cast(Method, self._choose(case, plan))
        others = {"enumerate": self._enumerate, "marco": self._marco, "estimate": self._estimate}
        try:
            if method == "count":
                return Outcome("count", plan.count(budget).shares())
            return others[method](case, budget)
        except OutOfBudgetError as error:
            if self.method == "auto" and method != "estimate":
                with suppress(OutOfBudgetError):
                    return self._estimate(case, case.engine_budget())
            case.ledger.leave_open("ffa", f"there is no FFA: {error}")
            return Outcome(method, None)
