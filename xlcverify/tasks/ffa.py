"""The ``ffa`` task, which ``certify`` and ``reasons`` build on: confirm what can be confirmed of an FFA."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from xlcverify.claims.statements import (
    KIND_NAMES,
    Explanations,
    Kind,
    Listing,
    Shares,
    UnlistedShares,
)
from xlcverify.engine.counting.estimate import Estimate
from xlcverify.model.kinds import Ability
from xlcverify.oracles.findings import Findings
from xlcverify.results.attribution import Attribution, Method
from xlcverify.support.bit_sets import in_reading_order, select
from xlcverify.support.text import plural
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa_methods import MethodChoice, Outcome


@dataclass(frozen=True)
class Attributed:
    """The claims behind an attribution, and what the oracles found of the ``lists``.

    ``shares`` is a claim only if it is exact, and is None if the budget ended with nothing.
    It was ``counted`` if the oracles confirmed it without complete lists.
    """

    method: Method
    shares: Shares | Estimate | None
    lists: Explanations
    findings: Findings
    counted: bool = False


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


def _confirmed_by_lists(case: Case, outcome: Outcome, *, rules: bool) -> Attributed | None:
    """None if the explanations are too many for that."""
    shares = outcome.shares
    if not isinstance(shares, Shares) or shares.count > case.checkable:
        return None
    if (listings := _complete_lists(case, outcome.listed)) is None:
        return None
    lists = Explanations(listings, case.conditions(listings["axp"].sets) if rules else None)
    if (findings := case.confirm_lists(lists, shares)) is None:
        return None
    case.rounding.warn_of_lists(listings)
    return Attributed(outcome.method, shares, lists, findings)


def _confirm_examples(
    case: Case, shares: Shares | Estimate | None, seed: int, *, rules: bool
) -> tuple[Explanations, Findings]:
    """In place of whole lists: one explanation of each kind, and a sample of AXps."""
    listings = {kind: case.search.one(kind, case.budget) for kind in KIND_NAMES}
    if listings["cxp"].complete:  # There is none, which the empty AXp shows.
        listings["cxp"] = Listing([], smallest=listings["axp"].smallest)
    lists, findings = Explanations(listings, case.conditions(listings["axp"].sets)), Findings()
    if rules:
        findings = case.confirm(lists)
        case.rounding.warn_of_lists(listings)
    if case.check:
        sample = shares.examples if isinstance(shares, Estimate) else case.random_sets("axp", seed)
        case.confirm_sample(Explanations({"axp": Listing(sample or listings["axp"].sets)}))
    return lists, findings


def _exact_fields(names: Sequence[str], claim: Shares) -> dict[str, Any]:
    ffa, wffa = (dict(zip(names, values, strict=True)) for values in (claim.ffa, claim.wffa))
    return {
        "count": claim.count,
        "ffa": {name: float(value) for name, value in ffa.items()},
        "wffa": {name: float(value) for name, value in wffa.items()},
        "ffa_exact": ffa,
        "wffa_exact": wffa,
        "necessary": tuple(name for name, value in ffa.items() if value == 1),
        "irrelevant": tuple(name for name, value in ffa.items() if not value),
    }


@dataclass(frozen=True)
class Ffa:
    weighted: bool = False
    method: Method | str = "auto"
    seed: int = 0
    margin: float = 0.01
    confidence: float = 0.99
    limit: int | None = None
    _choice: MethodChoice = field(init=False, repr=False)

    def __post_init__(self) -> None:
        choice = MethodChoice(self.method, self.seed, self.margin, self.confidence, self.limit)
        object.__setattr__(self, "_choice", choice)

    @property
    def needs(self) -> Ability | None:
        return self._choice.needs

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

    def attribute(self, case: Case, *, rules: bool) -> Attributed:
        """Compute and confirm. With ``rules``, the AXps' conditions are claimed as well."""
        outcome = self._choice.compute(case)
        shares = outcome.shares
        if case.check and (listed := _confirmed_by_lists(case, outcome, rules=rules)):
            return listed
        lists, findings = _confirm_examples(case, shares, self._choice.seed, rules=rules)
        if case.check and isinstance(shares, Shares) and case.is_countable:
            claim = UnlistedShares(shares.count, shares.ffa, shares.wffa)
            counted = case.confirm(claim).confirmed("ffa")
            return Attributed(outcome.method, shares, lists, findings, counted)
        if shares is not None and (case.check or isinstance(shares, Estimate)):
            case.ledger.leave_open("ffa", self._why_open(case, shares))
        return Attributed(outcome.method, shares, lists, findings)

    def _estimated_fields(self, case: Case, estimate: Estimate | None) -> dict[str, Any]:
        seen = [index for index, value in enumerate(estimate.ffa) if value] if estimate else []
        roles = zip(("necessary", "irrelevant", "undecided"), case.search.roles(seen), strict=True)
        fields: dict[str, Any] = {role: tuple(select(case.names, mask)) for role, mask in roles}
        if estimate is None:
            return fields
        for key, values in (("ffa", estimate.ffa), ("wffa", estimate.wffa)):
            fields[key] = dict(zip(case.names, map(float, values), strict=True))
        if estimate.margin is not None:
            fields |= {
                "margin": estimate.margin,
                "confidence": self.confidence,
                "seed": self._choice.seed,
            }
        return fields | {"count_estimate": estimate.count, "samples": estimate.samples}

    def fields(self, case: Case, attributed: Attributed) -> dict[str, Any]:
        """The arguments of an ``Attribution``."""
        shares = attributed.shares
        if isinstance(shares, Shares):
            exact = _exact_fields(case.names, shares)
            return {
                "method": attributed.method,
                "exact": True,
                "counted": attributed.counted,
                **exact,
            }
        return {"method": attributed.method, "exact": False, **self._estimated_fields(case, shares)}

    def __call__(self, case: Case) -> Attribution:
        fields = self.fields(case, self.attribute(case, rules=False))
        return Attribution(**case.head(), **fields, _weighted=self.weighted)
