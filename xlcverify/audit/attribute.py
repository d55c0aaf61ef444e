"""The ``ffa`` task, which ``certify`` builds on."""

from dataclasses import dataclass
from typing import Any

from xlcverify.audit.case import Case
from xlcverify.engine import enumeration
from xlcverify.engine.tally import tally_of
from xlcverify.model.claims import Claims, Listing, Shares
from xlcverify.model.sets import KIND_NAMES, Kind, in_reading_order
from xlcverify.model.text import plural
from xlcverify.results.attribution import Attribution


def _complete_lists(case: Case) -> dict[Kind, Listing] | None:
    """Every AXp and CXp, unless they are more than the oracles can confirm."""
    budget = case.engine_budget()
    axps = enumeration.listing(case.reduction.axp, case.checkable, budget)
    if not axps.complete:
        return None
    cxps = enumeration.listing(case.reduction.cxp, case.checkable - len(axps.sets), budget)
    if not cxps.complete:
        return None
    return {
        "axp": Listing(in_reading_order(axps.sets), True),
        "cxp": Listing(in_reading_order(cxps.sets), True),
    }


def _smallest_lists(case: Case) -> dict[Kind, Listing]:
    found = {kind: case.reduction.problem(kind).smallest() for kind in KIND_NAMES}
    return {
        kind: Listing([] if mask is None else [mask], smallest=True) for kind, mask in found.items()
    }


def _unlisted_shares(case: Case) -> Shares | None:
    tally, complete = enumeration.tally(
        case.reduction.axp, None, case.engine_budget(), members=True
    )
    if not complete:
        case.leave_open(
            "ffa",
            f"the budget ran out after {plural(tally.sets.total(), 'AXp')}, and FFA needs them all",
        )
        return None
    if case.check:
        case.leave_open(
            "ffa", f"{plural(tally.sets.total(), 'AXp')} and their CXps are too many to confirm"
        )
    return tally.shares()


def fields_of(case: Case, shares: Shares | None) -> dict[str, Any]:
    fields: dict[str, Any] = {"exact": shares is not None, "count": shares and shares.count}
    for key in ("ffa", "wffa"):
        exact = shares and dict(zip(case.names, getattr(shares, key), strict=True))
        fields |= {
            key: exact and {name: float(v) for name, v in exact.items()},
            f"{key}_exact": exact,
        }
    return fields


def attribute(case: Case, *, rules: bool) -> Claims:
    listings = _complete_lists(case) if case.check or rules else None
    if listings is None:
        shares, listings = _unlisted_shares(case), _smallest_lists(case)
    else:
        shares = tally_of(listings["axp"].sets, len(case.names)).shares()
    conditions = case.conditions(listings["axp"].sets) if rules else None
    case.confirm(
        Claims(
            case.prediction,
            listings,
            conditions,
            shares=shares if listings["axp"].complete else None,
        )
    )
    return Claims(case.prediction, listings, conditions, shares=shares)


@dataclass(frozen=True)
class Ffa:
    weighted: bool = False

    def __call__(self, case: Case) -> Attribution:
        claims = attribute(case, rules=False)
        return Attribution(**case.head(), **fields_of(case, claims.shares), _weighted=self.weighted)
