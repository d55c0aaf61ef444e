"""The ``certify`` task."""

from dataclasses import dataclass
from typing import Any

from xlcverify.claims.distribution import UNIFORM, Distribution, exact_delta
from xlcverify.claims.statements import Claims, Minimality
from xlcverify.results.certificate import Certificate, Evidence
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.precision import FindPaxp


def evidence_for(case: Case, claims: Claims | None, proofs: dict[str, str]) -> Evidence:
    """With the tree that proves the claims' lists complete, if they are."""
    tree = case.search.tree(claims.listings) if claims and claims.listings["axp"].complete else None
    order, bits = tree or (None, None)
    return Evidence(case.row.cells(), order, bits, proofs)


@dataclass(frozen=True)
class Certify:
    paxp: FindPaxp | None = None
    for_bundle: bool = False
    export_proofs: bool = False

    def __post_init__(self) -> None:
        if self.export_proofs and not self.for_bundle:
            raise InputError("proofs are written into a bundle; give its folder as well")

    @property
    def binary_only(self) -> str | None:
        return self.paxp.binary_only if self.paxp else None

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

    def _evidence(self, case: Case, claims: Claims) -> Evidence:
        proofs = {}
        if self.export_proofs:
            from xlcverify.oracles.proofs import proof_files

            try:
                proofs = proof_files(case.row, claims, case.budget)
            except OutOfBudgetError as error:
                case.leave_open("proofs", f"no proof was exported: {error}")
        return evidence_for(case, claims, proofs)

    def __call__(self, case: Case) -> Certificate:
        claims, fields = Ffa().settle(case, rules=True)
        paxp = self.paxp(case) if self.paxp else None
        evidence = self._evidence(case, claims) if self.for_bundle else None
        return Certificate(
            **case.head(),
            **fields,
            complete=claims.listings["axp"].complete,
            conditions=case.by_name(dict(claims.conditions or {})),
            changes=case.changes,
            witnesses=case.witnesses,
            paxp=paxp,
            _smallest=claims.listings["axp"].smallest,
            _other=case.other,
            _names=case.names,
            _axps=claims.listings["axp"].sets,
            _cxps=claims.listings["cxp"].sets,
            _evidence=evidence,
        )


def paxp_task(delta: object, minimal: Minimality, distribution: Distribution) -> FindPaxp | None:
    if delta is not None:
        return FindPaxp(exact_delta(delta), minimal, distribution)
    if minimal != "local" or distribution is not UNIFORM:
        raise InputError("'minimal' and 'distribution' are for a PAXp; give a delta as well")
    return None
