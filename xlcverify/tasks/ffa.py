"""The ``ffa`` task, which ``certify`` builds on: choose a method, then confirm what can be confirmed."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast, get_args

from xlcverify.claims.statements import KIND_NAMES, Claims, Kind, Listing, Shares
from xlcverify.engine.counting.estimate import Estimate, estimate
from xlcverify.engine.counting.exact import Plan
from xlcverify.engine.search import ThresholdSearch
from xlcverify.engine.tally import Tally, tally_of
from xlcverify.engine.threshold import enumeration
from xlcverify.results.attribution import Attribution, Method
from xlcverify.support.bit_sets import in_reading_order, select
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import InputError, whole_number
from xlcverify.support.text import plural
from xlcverify.tasks.case import SAMPLE, Case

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


def _biased(tally: Tally, examples: list[int]) -> Estimate:
    shares = tally.shares()
    return Estimate(
        [float(v) for v in shares.ffa], [float(v) for v in shares.wffa], shares.count, examples
    )


def _complete_lists(case: Case, axps: list[int] | None) -> dict[Kind, Listing] | None:
    """Every AXp and CXp, unless they are more than the oracles can confirm."""
    lists: dict[Kind, Listing] = {}
    room = case.checkable
    for kind in KIND_NAMES:
        if kind == "axp" and axps is not None:
            listing = Listing(axps, complete=True)
        else:
            listing = case.search.listing(kind, room, case.budget)
        if not listing.complete:
            return None
        room -= len(listing.sets)
        lists[kind] = Listing(in_reading_order(listing.sets), complete=True)
    return lists


@dataclass(frozen=True)
class Ffa:
    weighted: bool = False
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
    def binary_only(self) -> str | None:
        return f"the method {self.method}" if self.method in ("count", "estimate") else None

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
            case.leave_open("ffa", f"there is no FFA: {error}")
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

    def _compute(self, case: Case) -> Outcome:
        if not isinstance(case.search, ThresholdSearch):
            return self._general(case)
        problem = case.reduction.axp
        if self.method == "auto" and len(problem.gaps) <= _ALWAYS_LISTED:
            axps = list(enumeration.minimal_sets(problem))
            return Outcome("enumerate", tally_of(axps, problem.width).shares(), axps)
        plan, budget = Plan(problem), case.engine_budget()
        method: Any = self._choose(case, plan)
        try:
            if method == "count":
                return Outcome("count", plan.count(budget).shares())
            return {"enumerate": self._enumerate, "marco": self._marco, "estimate": self._estimate}[
                method
            ](case, budget)
        except OutOfBudgetError as error:
            if self.method == "auto" and method != "estimate":
                with suppress(OutOfBudgetError):
                    return self._estimate(case, case.engine_budget())
            case.leave_open("ffa", f"there is no FFA: {error}")
            return Outcome(method, None)

    def _why_open(self, case: Case, shares: Shares | Estimate) -> str:
        if isinstance(shares, Shares):
            many = f"{plural(shares.count, 'AXp')} and their CXps are too many"
            return f"the count is exact, but {many} to confirm in {case.budget.seconds:g} s"
        if shares.margin is None:
            return f"an approximation from {plural(shares.samples, 'AXp')}, with no error bound"
        short = (
            f"; the budget ended short of ±{self.margin:g}" if shares.margin > self.margin else ""
        )
        return f"an estimate, which no oracle can confirm{short}"

    def settle(self, case: Case, *, rules: bool) -> tuple[Claims, dict[str, Any]]:
        """Compute and confirm. Returns what was claimed, and the fields of an ``Attribution``."""
        outcome = self._compute(case)
        shares, listings = outcome.shares, None
        if case.check and isinstance(shares, Shares) and shares.count <= case.checkable:
            listings = _complete_lists(case, outcome.listed)
        if listings is not None and isinstance(shares, Shares):
            conditions = case.conditions(listings["axp"].sets) if rules else None
            claims = Claims(case.prediction, listings, conditions, shares=shares)
            case.confirm(claims)
            case.warn_of_rounding(listings)
            return claims, self._fields(case, outcome)

        listings = {kind: case.search.one(kind, case.budget) for kind in KIND_NAMES}
        if listings["cxp"].complete:  # There is none, which the empty AXp shows.
            listings["cxp"] = Listing([], smallest=listings["axp"].smallest)
        claims = Claims(case.prediction, listings, case.conditions(listings["axp"].sets))
        if rules:
            case.confirm(claims)
            case.warn_of_rounding(listings)
        if case.check:
            examples = (
                shares.examples
                if isinstance(shares, Estimate)
                else case.random_sets("axp", self.seed)
            )
            case.confirm(
                replace(
                    claims,
                    listings={"axp": Listing(examples or listings["axp"].sets)},
                    conditions=None,
                ),
                sample=True,
            )
        if shares is not None and (case.check or isinstance(shares, Estimate)):
            case.leave_open("ffa", self._why_open(case, shares))
        return claims, self._fields(case, outcome)

    def _fields(self, case: Case, outcome: Outcome) -> dict[str, Any]:
        shares = outcome.shares
        fields: dict[str, Any] = {"method": outcome.method, "exact": isinstance(shares, Shares)}
        for key in ("ffa", "wffa") if shares else ():
            values = dict(zip(case.names, getattr(shares, key), strict=True))
            fields[key] = {name: float(value) for name, value in values.items()}
            fields[f"{key}_exact"] = values if isinstance(shares, Shares) else None
        if isinstance(shares, Shares):
            return fields | {
                "count": shares.count,
                "necessary": tuple(
                    name for name, v in zip(case.names, shares.ffa, strict=True) if v == 1
                ),
                "irrelevant": tuple(
                    name for name, v in zip(case.names, shares.ffa, strict=True) if not v
                ),
            }
        if shares is not None:
            fields |= {
                "count_estimate": shares.count,
                "margin": shares.margin,
                "samples": shares.samples,
            }
            fields |= (
                {} if shares.margin is None else {"confidence": self.confidence, "seed": self.seed}
            )
        seen = [index for index, value in enumerate(shares.ffa) if value] if shares else []
        roles = zip(("necessary", "irrelevant", "undecided"), case.search.roles(seen), strict=True)
        return fields | {role: tuple(select(case.names, mask)) for role, mask in roles}

    def __call__(self, case: Case) -> Attribution:
        _, fields = self.settle(case, rules=False)
        return Attribution(**case.head(), **fields, _weighted=self.weighted)
