"""The ``explain`` task: one explanation, a list of them, or a summary."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from xlcverify.claims.statements import KIND_NAMES, Claims, Inflated, Kind, Listing, Sizes
from xlcverify.results.base import ReadOnly
from xlcverify.results.explanation import Explanation, InflatedRule
from xlcverify.support.bit_sets import in_reading_order
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import InputError, whole_number
from xlcverify.support.numbers import format_number
from xlcverify.support.text import plural
from xlcverify.tasks.case import Case

_SORTED_UP_TO = 100_000
_RULE_COST = 100  # Inflating and confirming a rule costs about as much as confirming so many sets.


def require_kind(kind: object) -> None:
    if kind not in ("axp", "cxp"):
        raise InputError(f"the kind is {kind!r}; give 'axp' or 'cxp'")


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
    def binary_only(self) -> str | None:
        return "an inflated rule" if self.inflate else None

    def _one(self, case: Case) -> Listing:
        find, name = (
            case.search.smallest if self.smallest else case.search.one,
            KIND_NAMES[self.kind],
        )
        listing = find(self.kind, case.budget.share(0.5) if case.check else case.budget)
        if not listing.sets and not listing.complete:
            case.leave_open("search", f"the budget ran out before one {name} was found")
        elif self.smallest and listing.sets and not listing.smallest:
            case.leave_open("search", f"the budget ran out, so a smaller {name} may exist")
        return listing

    def __call__(self, case: Case) -> Explanation:
        if self.summary:
            return self._summarise(case)
        if self.all or self.limit:
            most = min(self.limit or case.holdable, case.holdable)
            listing = case.search.listing(self.kind, most, case.engine_budget())
            if listing.complete and (len(listing.sets) <= _SORTED_UP_TO or case.search.cost > 1):
                listing = replace(listing, sets=in_reading_order(listing.sets))
            self._note_shortfall(
                case, len(listing.sets), listing.complete, full=len(listing.sets) == most
            )
        else:
            listing = self._one(case)
        conditions = case.conditions(listing.sets) if self.kind == "axp" else {}
        self._confirm(case, Claims(case.prediction, {self.kind: listing}, conditions or None))
        case.warn_of_rounding({self.kind: listing})
        sizes = {mask.bit_count() for mask in listing.sets}
        found = Sizes(len(listing.sets), min(sizes, default=None), max(sizes, default=None))
        inflated = self._inflated(case, listing.sets) if self.inflate else None
        return self._result(case, found, listing, conditions, inflated)

    def _inflated(self, case: Case, axps: Sequence[int]) -> tuple[InflatedRule, ...]:
        from xlcverify.engine.threshold.inflation import inflate

        share = case.budget.share(0.3 if case.check else 1)
        most = max(1, case.checkable // _RULE_COST)
        found: list[tuple[Inflated, Fraction]] = []
        budget = case.budget  # The first rule may take all the time that is left.
        with suppress(OutOfBudgetError):
            for axp in axps[:most]:
                found.append(inflate(case.row, case.reduction, axp, self.steps, budget))
                budget = share
                budget.check()
        if not found:
            case.leave_open("inflation", "the budget ran out before a rule was widened")
            return ()
        if len(found) < len(axps):
            case.leave_open(
                "inflation", f"the budget allows only the first {plural(len(found), 'AXp')}"
            )
        case.confirm(Claims(case.prediction, inflated=[rule for rule, _ in found]))
        case.warn_of_slack("a widened rule", min(slack for _, slack in found))
        return tuple(
            InflatedRule(
                ReadOnly(case.by_name(rule.conditions)),
                ReadOnly(case.by_name({i: format_number(n) for i, n in rule.narrowed.items()})),
            )
            for rule, _ in found
        )

    def _summarise(self, case: Case) -> Explanation:
        tally, complete = case.search.tally(self.kind, self.limit, case.engine_budget())
        sizes = tally.sizes()
        self._note_shortfall(case, sizes.count, complete, full=False)
        if case.check:
            sets: Sequence[int] = ()
            if sizes.count <= case.checkable:
                sets = case.search.listing(self.kind, sizes.count, case.budget).sets
            if len(sets) == sizes.count:
                self._confirm(
                    case,
                    Claims(
                        case.prediction,
                        {self.kind: Listing(sets, complete)},
                        sizes={self.kind: sizes},
                    ),
                )
            else:
                sample = Claims(case.prediction, {self.kind: Listing(case.random_sets(self.kind))})
                case.confirm_sample(
                    sample,
                    f"{self.kind}-count",
                    f"{plural(sizes.count, KIND_NAMES[self.kind])} are too many",
                )
        return self._result(case, sizes, Listing((), complete), {})

    def _note_shortfall(self, case: Case, count: int, complete: bool, *, full: bool) -> None:
        if not complete and count != self.limit:
            cause = "one record holds no more (try --summary)" if full else "the budget ran out"
            case.leave_open(
                "enumeration", f"stopped after {plural(count, KIND_NAMES[self.kind])}: {cause}"
            )

    def _confirm(self, case: Case, claims: Claims) -> None:
        """A complete list goes with its duals, which spare MARCO from finding them one by one."""
        if not case.check:
            return
        listing = claims.listings[self.kind]
        room = case.checkable - len(listing.sets)
        if room >= 0 and listing.complete:
            other: Kind = "cxp" if self.kind == "axp" else "axp"
            duals = case.search.listing(other, room, case.budget)
            if duals.complete:
                claims = replace(claims, listings={**claims.listings, other: duals})
            else:
                room = -1
        if room < 0:
            case.confirm_sample(claims, "list", "the explanations and their duals are too many")
        else:
            case.confirm(claims)

    def _result(
        self,
        case: Case,
        sizes: Sizes,
        listing: Listing,
        conditions: dict[int, str],
        inflated: tuple[InflatedRule, ...] | None = None,
    ) -> Explanation:
        single = not (self.all or self.limit or self.summary)
        sets = None if self.summary else listing.sets
        return Explanation(
            **case.head(),
            kind=self.kind,
            minimal="smallest" if listing.smallest or (single and listing.complete) else "subset",
            complete=listing.complete,
            count=sizes.count,
            smallest=sizes.smallest,
            largest=sizes.largest,
            conditions=case.by_name(conditions),
            changes=case.changes if self.kind == "cxp" and sets else {},
            witnesses=case.witnesses if self.kind == "cxp" and sets else (),
            inflated=inflated,
            _single=single,
            _other=case.other,
            _names=case.names,
            _sets=sets,
        )
