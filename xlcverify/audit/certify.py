"""The ``certify`` task."""

from dataclasses import dataclass

from xlcverify.audit.attribute import Ffa
from xlcverify.audit.case import Case
from xlcverify.audit.probable import FindPaxp
from xlcverify.model.claims import Minimality
from xlcverify.model.distribution import UNIFORM, Distribution, exact_delta
from xlcverify.model.errors import InputError
from xlcverify.results.certificate import Certificate


@dataclass(frozen=True)
class Certify:
    paxp: FindPaxp | None = None

    def __call__(self, case: Case) -> Certificate:
        claims, fields = Ffa().settle(case, rules=True)
        paxp = self.paxp(case) if self.paxp else None
        return Certificate(
            **case.head(),
            **fields,
            complete=claims.listings["axp"].complete,
            conditions=case.by_name(dict(claims.conditions or {})),
            changes=case.changes,
            paxp=paxp,
            _other=case.other,
            _names=case.names,
            _axps=claims.listings["axp"].sets,
            _cxps=claims.listings["cxp"].sets,
        )


def certify_task(delta: object, minimal: Minimality, distribution: Distribution) -> Certify:
    if delta is not None:
        return Certify(FindPaxp(exact_delta(delta), minimal, distribution))
    if minimal != "local" or distribution is not UNIFORM:
        raise InputError("'minimal' and 'distribution' are for a PAXp; give a delta as well")
    return Certify()
