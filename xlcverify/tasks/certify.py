"""The ``certify`` task."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from xlcverify.claims.distribution import UNIFORM, Distribution, exact_delta
from xlcverify.claims.policies import WITHOUT_CONSTRAINTS
from xlcverify.claims.statements import (
    Explanations,
    Minimality,
)
from xlcverify.model.kinds import Ability
from xlcverify.results.certificate import Certificate, Evidence
from xlcverify.results.rules import witnesses_of
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.no_flip import settle_no_flip
from xlcverify.tasks.precision import FindPaxp

_FFA = Ffa()


def _splits_for(case: Case, sufficient: Sequence[int]) -> list[dict[str, Any]]:
    """Most were kept from the search. A set that there is no time for is left to the checker's own."""
    entries: list[dict[str, Any]] = []
    if (forest := case.forest) is None:
        return entries
    with suppress(OutOfBudgetError):
        for fixed in dict.fromkeys(sufficient):
            if (cases := forest.cases_for(fixed, case.budget)) is not None:
                entries.append({"fixed": list(select(case.names, fixed)), "cases": cases})
    return entries


def evidence_for(
    case: Case, lists: Explanations | None, proofs: dict[str, str], sufficient: Sequence[int] = ()
) -> Evidence:
    """With the tree that proves the lists complete, if they are.

    For trees, it has the case splits of the listed AXps, and of these other ``sufficient`` sets.
    """
    tree = case.search.tree(lists.listings) if lists and lists.listings["axp"].complete else None
    order, bits = tree or (None, None)
    axps = lists.listings["axp"].sets if lists else ()
    splits = _splits_for(case, [*sufficient, *axps])
    return Evidence(case.as_read.cells(), order, bits, proofs, splits)


@dataclass(frozen=True)
class Certify:
    paxp: FindPaxp | None = None
    for_bundle: bool = False
    export_proofs: bool = False
    drops_constraints: bool = False
    no_flip: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.export_proofs and not self.for_bundle:
            raise InputError("proofs are written into a bundle; give its folder as well")

    @property
    def needs(self) -> Ability | None:
        return self.paxp.needs if self.paxp else None

    def tables(self) -> dict[str, Distribution]:
        return {"distribution": self.paxp.distribution} if self.paxp else {}

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"export_proofs": self.export_proofs}
        if paxp := self.paxp:
            options |= {"delta": format_number(paxp.delta), "minimal": paxp.minimal}
            options |= {
                "distribution": paxp.distribution.name,
                "distribution_sha256": paxp.distribution.fingerprint,
            }
        return options

    def _evidence(self, case: Case, lists: Explanations) -> Evidence:
        proofs = {}
        if self.export_proofs:
            from xlcverify.oracles.proofs import proof_files

            try:
                proofs = proof_files(case.subject, lists, case.budget)
            except OutOfBudgetError as error:
                case.ledger.leave_open("proofs", f"no proof was exported: {error}")
        kept = mask_of(place for place, name in enumerate(case.names) if name not in self.no_flip)
        is_implied = lists.listings["axp"].complete or not self.no_flip
        return evidence_for(case, lists, proofs, [] if is_implied else [kept])

    def __call__(self, case: Case) -> Certificate:
        # This comes first, so that lists which use up the budget do not leave it undecided.
        no_flip = settle_no_flip(case, self.no_flip) if self.no_flip else None
        attributed = _FFA.attribute(case, rules=True)
        lists, fields = attributed.lists, _FFA.fields(case, attributed)
        case.warn_of_suspicions("a CXp's change", lists.listings["cxp"].sets)
        if self.drops_constraints:
            case.warnings.append(WITHOUT_CONSTRAINTS)
        paxp = self.paxp(case) if self.paxp else None
        evidence = self._evidence(case, lists) if self.for_bundle else None
        return Certificate(
            **case.head(),
            **fields,
            complete=lists.listings["axp"].complete,
            conditions=case.by_name(dict(lists.conditions or {})),
            changes=dict(attributed.findings.changes),
            witnesses=witnesses_of(attributed.findings.witnesses),
            paxp=paxp,
            no_flip=no_flip,
            _smallest=lists.listings["axp"].smallest,
            _other=case.other,
            _names=case.names,
            _axps=lists.listings["axp"].sets,
            _cxps=lists.listings["cxp"].sets,
            _evidence=evidence,
        )


def paxp_task(delta: object, minimal: Minimality, distribution: Distribution) -> FindPaxp | None:
    if delta is not None:
        return FindPaxp(exact_delta(delta), minimal, distribution)
    if minimal != "local" or distribution is not UNIFORM:
        raise InputError("'minimal' and 'distribution' are for a PAXp; give a delta as well")
    return None
