"""Policies on ``certify`` records, and what in a record needs a person's attention.

A policy is kept or breached only on confirmed evidence. Anything less leaves it undecided.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.claims.verdicts import Verdict
from xlcverify.model.classifier import Model
from xlcverify.model.text.words import naming
from xlcverify.model.view import require_not_derived
from xlcverify.support.errors import whole_number
from xlcverify.support.text import escaped, literal, plural

Record = Mapping[str, Any]

WITHOUT_CONSTRAINTS = (
    "policies are judged without the model's links and exclusions, which could hide a feature; "
    "so in this row's claims those columns vary freely"
)


@dataclass(frozen=True)
class Gate:
    forbid: tuple[str, ...] = ()
    max_size: int | None = None

    def options(self) -> dict[str, Any]:
        return {"forbid": list(self.forbid), "max_size": self.max_size}

    def names(self) -> list[str]:
        sizes = [] if self.max_size is None else [f"max-size {self.max_size}"]
        return [*(f"forbid {name}" for name in self.forbid), *sizes]

    def rulings(self, record: Record) -> list[dict[str, str]]:
        """Each has a ``policy``, a ``status`` (kept, breached or undecided) and a ``detail``."""
        if "error" in record:
            return []
        found = [self._forbidden(record, name) for name in self.forbid]
        if self.max_size is not None:
            found.append(self._small_enough(record, self.max_size))
        return [
            {"policy": policy, "status": status, "detail": detail}
            for policy, (status, detail) in zip(self.names(), found, strict=True)
        ]

    @staticmethod
    def _forbidden(record: Record, name: str) -> tuple[str, str]:
        holding = next((axp for axp in record["axps"] if name in axp), None)
        if holding is not None and _confirmed(record, "axp-sufficient", "axp-minimal"):
            return "breached", f"{literal(name)} is in the AXp {_rule(record, holding)}"
        is_counted = record.get("counted") and _confirmed(record, "ffa")
        # A term that the row's document lacks is no feature of that row.
        if is_counted and (share := Fraction(record["ffa_exact"].get(name, 0))):
            count = int(record["count"])
            holders = plural(int(share * count), "AXp")
            return "breached", f"{literal(name)} is in {holders} by a confirmed count"
        if holding is None and (is_counted or _confirmed(record, "complete")):
            return "kept", f"{literal(name)} is in no AXp"
        return "undecided", f"not every AXp was confirmed, so {literal(name)} may be in one"

    @staticmethod
    def _small_enough(record: Record, most: int) -> tuple[str, str]:
        if not record["axps"]:
            return "undecided", "no AXp was found"
        axp = record["axps"][0]
        if len(axp) <= most and _confirmed(record, "axp-sufficient"):
            return "kept", f"an AXp has {plural(len(axp), 'feature')}"
        if len(axp) > most and (
            _confirmed(record, "complete") or _confirmed(record, "axp-smallest")
        ):
            return (
                "breached",
                f"the smallest AXp has {plural(len(axp), 'feature')}: {_rule(record, axp)}",
            )
        return "undecided", "the smallest AXp was not confirmed"


def gate_for(model: Model, forbid: Sequence[str], max_size: int | None) -> Gate:
    forbid = [forbid] if isinstance(forbid, str) else list(forbid)
    require_not_derived(model, forbid)
    naming(model, forbid).set_of(forbid)
    return Gate(
        tuple(forbid), None if max_size is None else whole_number("the largest size", max_size, 0)
    )


def _confirmed(record: Record, *claims: str) -> bool:
    return set(claims) <= {o["claim"] for o in record["obligations"] if o["status"] == "confirmed"}


def _rule(record: Record, axp: Sequence[str]) -> str:
    return " and ".join(record["conditions"][name] for name in axp)


def standing(record: Record) -> Verdict:
    """The verdict, where a breach counts as a refutation and an undecided policy as inconclusive."""
    statuses = {ruling["status"] for ruling in record.get("policies", ())}
    verdict: Verdict = record.get("verdict", "error")
    if "breached" in statuses:
        return "refuted"
    return "inconclusive" if "undecided" in statuses and verdict == "certified" else verdict


def policy_lines(record: Record) -> Iterator[str]:
    for ruling in record.get("policies", ()):
        if ruling["status"] != "kept":
            yield f"Policy {ruling['status']} ({escaped(ruling['policy'])}): {ruling['detail']}"


def problems(record: Record) -> list[str]:
    """The same lines for the terminal, for JUnit and for pytest."""
    if "error" in record:
        return [escaped(record["error"])]
    words = {"refuted": "Refuted", "unknown": "Not confirmed"}
    unsettled = (o for o in record["obligations"] if o["status"] in words)
    return [
        *(f"{words[o['status']]} ({o['claim']}): {o['detail']}" for o in unsettled),
        *policy_lines(record),
    ]
