"""Settling whether a change to only some features can alter one row's decision."""

from collections.abc import Sequence
from contextlib import suppress

from xlcverify.claims.statements import Breach, NoFlip
from xlcverify.results.base import ReadOnly
from xlcverify.results.no_flip import NoFlipFinding
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.text import literal
from xlcverify.tasks.case import Case
from xlcverify.tasks.dependence import derived_at_edges


def released_by(case: Case, names: Sequence[str]) -> int:
    """An unused column is no feature, and nor is a term that cannot occur in the row's document."""
    return mask_of(place for place, name in enumerate(case.names) if name in names)


def _warn_of_change(case: Case, flipping: int, breach: Breach) -> None:
    what = "the change that breaches no-flip"
    case.warn_of_suspicions(what, [flipping])
    error = case.rounding.error
    with suppress(OutOfBudgetError):
        if error and case.search.is_tight("cxp", flipping, error, case.budget.share(0.2)):
            case.rounding.warn_of_slack(what, error)
    if breach.derived:
        for name in derived_at_edges(case.subject.model, case.as_read, breach.changes):
            case.warnings.append(
                f"{what} puts {literal(name)} at an edge of its term, where the last digits decide, "
                "so the original estimator may differ there"
            )


def settle_no_flip(case: Case, names: tuple[str, ...]) -> NoFlipFinding | None:
    """None unless the oracles confirm the engine's answer. The case's obligations then say why."""
    released = released_by(case, names)
    try:
        flipping = case.search.cxp_within(released, case.budget.share(0.5))
    except OutOfBudgetError as error:
        case.ledger.leave_open("no-flip", f"{error} before the search for a change had ended")
        return None

    findings = case.confirm(NoFlip(names, flipping))
    if not findings.confirmed("prediction", "no-flip"):
        return None
    if flipping is None:
        if released:
            everything = (1 << len(case.names)) - 1
            case.rounding.warn_of_rule("the no-flip policy", everything ^ released)
        return NoFlipFinding(names, flips=False)

    breach = findings.breach
    assert breach is not None
    _warn_of_change(case, flipping, breach)
    return NoFlipFinding(
        names, True, ReadOnly(breach.changes), breach.label, ReadOnly(breach.derived)
    )
