"""A property of the counting oracle, which a campaign's small rows would otherwise never reach."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.claims.statements import (
    KIND_NAMES,
    Claim,
    Sizes,
    UnlistedCount,
    UnlistedShares,
)
from xlcverify.claims.verdicts import verdict_of
from xlcverify.engine.tally import tally_of
from xlcverify.engine.threshold import plain_enumerator
from xlcverify.fuzzing.trial import Trial, require_equal
from xlcverify.oracles.confirm import confirm
from xlcverify.oracles.solvers.layers import choice, plain
from xlcverify.support.budget import Budget

_MOST_ENUMERATED = 19


def _verdict(trial: Trial, claim: Claim) -> str:
    findings = confirm(trial.case.subject, [trial.case.prediction_claim, claim], Budget())
    return verdict_of(findings.obligations, checked=True)


def _with(shares: Sequence[Fraction], place: int, more: Fraction) -> list[Fraction]:
    return [share + more * (at == place) for at, share in enumerate(shares)]


def _off_by_one_axp(true: UnlistedShares) -> Iterator[tuple[str, UnlistedShares]]:
    one, width = Fraction(1, true.count), len(true.ffa)
    yield "count", replace(true, count=true.count + 1)
    for place in {0, width - 1}:
        yield "FFA", replace(true, ffa=_with(true.ffa, place, one))
        yield "WFFA", replace(true, wffa=_with(true.wffa, place, -one / width))


def _compare_with_enumeration(trial: Trial) -> None:
    """Both forms of the graph, whichever the oracle would choose."""
    problem = trial.case.reduction.axp
    if not problem.gaps or len(problem.gaps) > _MOST_ENUMERATED or problem.need <= 0:
        return
    listed = tally_of(plain_enumerator.minimal_sets(problem), problem.width).shares()
    expected = (
        listed.count,
        *([own[i] for i in problem.features] for own in (listed.ffa, listed.wffa)),
    )
    for name, count in (("integers", plain.census_of), ("arrays", choice.in_arrays)):
        found = count(problem.gaps, problem.need, Budget()).shares()
        require_equal(f"the recount in {name}", (found.count, found.ffa, found.wffa), expected)


def recount(trial: Trial) -> None:
    """With no list, the oracle confirms the true count, FFA and WFFA, and none that is off by one AXp."""
    attribution = trial.binary().attribution
    _compare_with_enumeration(trial)
    if attribution is None:
        return
    true = UnlistedShares(*attribution)
    require_equal("the verdict on the true shares", _verdict(trial, true), "certified")
    for what, false in trial.some(_off_by_one_axp(true), 1):
        require_equal(f"the verdict on a false {what}", _verdict(trial, false), "refuted")
    for kind in trial.some(KIND_NAMES if trial.truth.listable else (), 1):
        sizes = [mask.bit_count() for mask in trial.true_sets(kind)]
        claim = UnlistedCount(
            kind, Sizes(len(sizes), min(sizes, default=None), max(sizes, default=None))
        )
        require_equal(
            f"the verdict on the {KIND_NAMES[kind]}s' count", _verdict(trial, claim), "certified"
        )
