"""Policies on ``certify`` records, and what in a record needs a person's attention.

A policy is kept or breached only on confirmed evidence. Anything less leaves it undecided.
"""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from xlcverify.claims.condition_text import equality
from xlcverify.claims.verdicts import Verdict
from xlcverify.support.text import escaped, literal, plural

Record = Mapping[str, Any]

WITHOUT_CONSTRAINTS = (
    "policies are judged without the model's links and exclusions, which could hide a feature; "
    "so in this row's claims those columns vary freely"
)


def unused_note(name: str) -> str:
    return f"the model never uses the column {literal(name)}"


def _no_flip_policy(names: Sequence[str]) -> str:
    """The names are a line of CSV, so that one with a comma can be read back."""
    line = io.StringIO()
    csv.writer(line).writerow(names)
    return "no-flip " + line.getvalue().removesuffix("\r\n")


@dataclass(frozen=True)
class Gate:
    """``unused`` are the names in ``forbid`` and ``no_flip`` of columns that the model never uses."""

    forbid: tuple[str, ...] = ()
    max_size: int | None = None
    no_flip: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()

    @classmethod
    def from_options(cls, options: Record) -> Self:
        no_flip, unused = (tuple(options.get(key, ())) for key in ("no_flip", "unused"))
        return cls(tuple(options["forbid"]), options["max_size"], no_flip, unused)

    def options(self) -> dict[str, Any]:
        """Older checkers do not know the last two, so they are there only if they are needed."""
        options: dict[str, Any] = {"forbid": list(self.forbid), "max_size": self.max_size}
        later = {"no_flip": self.no_flip, "unused": self.unused}
        return options | {key: list(names) for key, names in later.items() if names}

    def names(self) -> list[str]:
        sizes = [] if self.max_size is None else [f"max-size {self.max_size}"]
        no_flip = [_no_flip_policy(self.no_flip)] if self.no_flip else []
        return [*(f"forbid {name}" for name in self.forbid), *sizes, *no_flip]

    def rulings(self, record: Record) -> list[dict[str, str]]:
        """Each has a ``policy``, a ``status`` (kept, breached or undecided) and a ``detail``."""
        if "error" in record:
            return []
        found = [self._forbidden(record, name) for name in self.forbid]
        if self.max_size is not None:
            found.append(self._small_enough(record, self.max_size))
        if self.no_flip:
            found.append(self._never_flips(record))
        return [
            {"policy": policy, "status": status, "detail": detail}
            for policy, (status, detail) in zip(self.names(), found, strict=True)
        ]

    def _forbidden(self, record: Record, name: str) -> tuple[str, str]:
        if name in self.unused:
            return "kept", unused_note(name)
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

    def _never_flips(self, record: Record) -> tuple[str, str]:
        names = ", ".join(map(literal, self.no_flip))
        if "no_flip" not in record or not _confirmed(record, "no-flip"):
            return "undecided", f"it was not confirmed what changing only {names} can do"
        if record["no_flip"]["flips"]:
            return "breached", _change(record)
        effect = "alters the decision"
        if "versus" in record:
            effect = f"puts {literal(record['versus'])} ahead of {literal(record['prediction'])}"
        notes = [unused_note(name) for name in self.no_flip if name in self.unused]
        if record.get("text_domain") in ("deletions", "lower counts"):
            notes.append("in this model's domain no word is added")
        return "kept", "; ".join([f"changing only {names} never {effect}", *notes])


def _settings(cells: Mapping[str, str | None]) -> str:
    return " and ".join(equality(name, cell) for name, cell in cells.items())


def _change(record: Record) -> str:
    found = record["no_flip"]
    change = _settings(found["changes"])
    if "derived" in found:
        change += f", and so {_settings(found['derived'])},"
    relation = "ahead of" if "versus" in record else "in place of"
    classes = f"{literal(found['prediction'])} {relation} {literal(record['prediction'])}"
    return f"changing to {change} gives {classes}"


def _confirmed(record: Record, *claims: str) -> bool:
    """Nothing is, if the record is not what the oracles upheld."""
    if any(o["claim"] == "record" for o in record["obligations"]):
        return False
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
