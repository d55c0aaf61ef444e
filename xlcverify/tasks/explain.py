"""The ``explain`` task: one explanation, a list of them, or a summary."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from xlcverify.claims.statements import (
    KIND_NAMES,
    Count,
    Explanations,
    Kind,
    Listing,
    UnlistedCount,
)
from xlcverify.model.kinds import Ability
from xlcverify.oracles.findings import Findings
from xlcverify.results.explanation import Explanation, InflatedRule
from xlcverify.results.rules import witnesses_of
from xlcverify.support.bit_sets import in_reading_order
from xlcverify.support.errors import InputError, whole_number
from xlcverify.support.text import plural
from xlcverify.tasks.capacity import SAMPLE
from xlcverify.tasks.case import Case

_SORTED_UP_TO = 100_000


def require_kind(kind: object) -> None:
    if kind not in ("axp", "cxp"):
        raise InputError(f"the kind is {kind!r}; give 'axp' or 'cxp'")


def _confirm_a_sample(case: Case, lists: Explanations, claim: str, why: str) -> Findings:
    """Confirm a few of the listed sets, where confirming everything would only burn the budget."""
    draw = random.Random(0).sample
    sample = {
        kind: Listing(draw(listing.sets, min(SAMPLE, len(listing.sets))))
        for kind, listing in lists.listings.items()
    }
    found = case.confirm_sample(Explanations(sample, lists.conditions))
    case.ledger.leave_open(
        claim, f"{why} to confirm in {case.budget.seconds:g} s, so a sample was checked"
    )
    return Findings(changes=found.changes)  # The sample's witnesses match no place in the list.


@dataclass(frozen=True)
class Explain:
    kind: Kind = "axp"
    all: bool = False
    limit: int | None = None
    summary: bool = False
    inflate: bool = False
    smallest: bool = False
    steps: Mapping[str, Fraction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_kind(self.kind)
        if self.all and self.limit is not None:
            raise InputError("'all' and 'limit' were both given; keep one")
        if self.smallest and (self.all or self.limit is not None or self.summary):
            raise InputError("'smallest' is for one explanation; leave it out of a list or summary")
        if self.inflate and (self.summary or self.kind != "axp"):
            raise InputError("only listed AXps can be inflated; leave out the kind and the summary")
        if self.limit is not None:
            object.__setattr__(self, "limit", whole_number("the limit", self.limit, 1))

    @property
    def needs(self) -> Ability | None:
        return Ability.INFLATION if self.inflate else None

    @property
    def _is_single(self) -> bool:
        return not (self.all or self.limit or self.summary)

    @property
    def suits_arrays(self) -> bool:
        return self._is_single and not self.inflate

    def __call__(self, case: Case) -> Explanation:
        if self.summary:
            return self._summary(case)
        listing = self._one(case) if self._is_single else self._list(case)
        conditions = case.conditions(listing.sets) if self.kind == "axp" else {}
        claim = Explanations({self.kind: listing}, conditions or None)
        found = self._confirm(case, claim)
        case.rounding.warn_of_lists(claim.listings)
        if self.kind == "cxp":
            case.warn_of_suspicions("a CXp's change", listing.sets)
        inflated = None
        if self.inflate:
            from xlcverify.tasks.inflation import inflated_rules

            inflated = inflated_rules(case, listing.sets, self.steps)
        return self._listed_result(case, claim, found, inflated)

    def _one(self, case: Case) -> Listing:
        find = case.search.smallest if self.smallest else case.search.one
        listing = find(self.kind, case.budget.share(0.5) if case.check else case.budget)
        name = KIND_NAMES[self.kind]
        if not listing.sets and not listing.complete:
            case.ledger.leave_open("search", f"the budget ran out before one {name} was found")
        elif self.smallest and listing.sets and not listing.smallest:
            case.ledger.leave_open("search", f"the budget ran out, so a smaller {name} may exist")
        return listing

    def _list(self, case: Case) -> Listing:
        most = min(self.limit or case.holdable, case.holdable)
        listing = case.search.listing(self.kind, most, case.engine_budget())
        if listing.complete and (len(listing.sets) <= _SORTED_UP_TO or case.search.cost > 1):
            listing = replace(listing, sets=in_reading_order(listing.sets))
        count = len(listing.sets)
        self._note_shortfall(case, count, listing.complete, full=count == most)
        return listing

    def _note_shortfall(self, case: Case, count: int, complete: bool, *, full: bool) -> None:
        if not complete and count != self.limit:
            cause = "one record holds no more (try --summary)" if full else "the budget ran out"
            case.ledger.leave_open(
                "enumeration", f"stopped after {plural(count, KIND_NAMES[self.kind])}: {cause}"
            )

    def _with_duals(self, case: Case, claim: Explanations) -> Explanations | None:
        """A complete list goes with its duals, which spare MARCO from finding them one by one.

        None if there are more sets than can be confirmed.
        """
        listing = claim.listings[self.kind]
        room = case.checkable - len(listing.sets)
        if room < 0:
            return None
        if not listing.complete:
            return claim
        other: Kind = "cxp" if self.kind == "axp" else "axp"
        duals = case.search.listing(other, room, case.budget)
        return replace(claim, listings={**claim.listings, other: duals}) if duals.complete else None

    def _confirm(self, case: Case, claim: Explanations, *counts: Count) -> Findings:
        if not case.check:
            return Findings()
        if (whole := self._with_duals(case, claim)) is not None:
            return case.confirm(whole, *counts)
        return _confirm_a_sample(
            case, claim, "list", "the explanations and their duals are too many"
        )

    def _summary(self, case: Case) -> Explanation:
        tally, complete = case.search.tally(self.kind, self.limit, case.engine_budget())
        count = Count(self.kind, tally.sizes())
        self._note_shortfall(case, count.sizes.count, complete, full=False)
        if case.check:
            self._confirm_count(case, count, complete=complete)
        return Explanation(
            **case.head(),
            **vars(count.sizes),
            kind=count.kind,
            minimal="subset",
            complete=complete,
            conditions={},
            changes={},
            _single=False,
            _other=case.other,
            _names=case.names,
            _sets=None,
        )

    def _confirm_count(self, case: Case, claim: Count, *, complete: bool) -> None:
        total, is_countable = claim.sizes.count, complete and case.is_countable
        sets: Sequence[int] = ()
        if total <= case.checkable:
            sets = case.search.listing(self.kind, total, case.budget).sets
        if len(sets) == total:
            lists = Explanations({self.kind: Listing(sets, complete)})
            if not is_countable:
                self._confirm(case, lists, claim)
                return
            if (whole := self._with_duals(case, lists)) and case.confirm_lists(whole, claim):
                return
        sample = Explanations({self.kind: Listing(case.random_sets(self.kind) if total else [])})
        if is_countable:
            case.confirm_sample(sample)
            case.confirm(UnlistedCount(claim.kind, claim.sizes))
        else:
            why = f"{plural(total, KIND_NAMES[self.kind])} are too many"
            _confirm_a_sample(case, sample, f"{self.kind}-count", why)

    def _listed_result(
        self,
        case: Case,
        claim: Explanations,
        found: Findings,
        inflated: tuple[InflatedRule, ...] | None,
    ) -> Explanation:
        listing = claim.listings[self.kind]
        sizes = {mask.bit_count() for mask in listing.sets}
        is_smallest = listing.smallest or (self._is_single and listing.complete)
        has_witnesses = self.kind == "cxp" and bool(listing.sets)
        return Explanation(
            **case.head(),
            kind=self.kind,
            minimal="smallest" if is_smallest else "subset",
            complete=listing.complete,
            count=len(listing.sets),
            smallest=min(sizes, default=None),
            largest=max(sizes, default=None),
            conditions=case.by_name(claim.conditions or {}),
            changes=dict(found.changes) if has_witnesses else {},
            witnesses=witnesses_of(found.witnesses) if has_witnesses else (),
            inflated=inflated,
            _single=self._is_single,
            _other=case.other,
            _names=case.names,
            _sets=listing.sets,
        )
