"""The last check: a record that is to be ``certified`` says just what the oracles upheld.

The oracles confirm claims, and a record is put together from those afterwards. So the finished
record is read back here, key by key. A key is in one of two tables: either a rule compares it
with the upheld claims, or it claims nothing. Any other key is an objection, so a new key cannot
go unchecked.
"""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from operator import eq
from typing import Any, TypeVar

from xlcverify.claims.anchors import Anchor
from xlcverify.claims.statements import (
    Action,
    Claim,
    Count,
    Explanations,
    InflatedRules,
    Kind,
    Listing,
    NoFlip,
    Prediction,
    Probable,
    Ranking,
    Shares,
    UnlistedCount,
    UnlistedShares,
)
from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.verdicts import Obligation
from xlcverify.model.rows import RawRow
from xlcverify.oracles.columns import action_cells
from xlcverify.oracles.findings import Findings
from xlcverify.oracles.meaning.stored import model_of, values_of
from xlcverify.oracles.record_answers import answers_are_upheld
from xlcverify.oracles.wording import words_for
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.numbers import digits, format_ratio, parse_number

Record = Mapping[str, Any]
_C = TypeVar("_C", bound=Claim)

NO_CLAIM = frozenset({"verdict", "obligations", "warnings", "method", "claim"})
# Leaving one of these out would change what the others mean.
_EVEN_IF_ABSENT = ("row", "id", "prediction", "versus", "bounds", "text_domain", "counted")
_WITH_A_PRECISION = ("distribution", "distribution_sha256")


class _NotUpheldError(Exception):
    """The record has a key that no upheld claim speaks of."""


class _Upheld:
    """The upheld claims of one row, as the record's keys would have to show them."""

    def __init__(
        self, record: Record, raw: RawRow, subject: RowSubject, findings: Sequence[Findings]
    ) -> None:
        self.record, self.raw, self.subject, self.findings = record, raw, subject, findings
        self.names = model_of(subject).names
        self._claims = [claim for found in findings for claim in found.upheld]

    def claim(self, kind: type[_C]) -> _C:
        for claim in self._claims:
            if isinstance(claim, kind):
                return claim
        raise _NotUpheldError

    def has(self, kind: type[Claim]) -> bool:
        return any(isinstance(claim, kind) for claim in self._claims)

    def listing(self, kind: Kind) -> Listing:
        if (listing := self.claim(Explanations).listings.get(kind)) is None:
            raise _NotUpheldError
        return listing

    def findings_of(self, kind: type[Claim]) -> Findings:
        """Those that hold what the oracles found for a claim, such as the witnesses of its CXps."""
        claim = self.claim(kind)
        return next(found for found in self.findings if any(c is claim for c in found.upheld))

    def conditions(self) -> set[tuple[str, str]]:
        with_rules = (c for c in self._claims if isinstance(c, Explanations | Probable | Ranking))
        return {item for claim in with_rules for item in self.named(claim.conditions or {}).items()}

    def named(self, values: Mapping[int, Any]) -> dict[str, Any]:
        return {self.names[index]: value for index, value in values.items()}

    def members(self, mask: int) -> list[str]:
        return list(select(self.names, mask))

    def for_each_feature(self, values: Iterable[object]) -> dict[str, object]:
        return dict(zip(self.names, values, strict=True))

    def with_ffa(self, share: int) -> list[str]:
        shares = self.claim(Shares).ffa
        return [name for name, ffa in zip(self.names, shares, strict=True) if ffa == share]


def _is_the_list(upheld: _Upheld, kind: Kind, lists: Sequence[Sequence[str]]) -> bool:
    """A list that is complete starts with a smallest set."""
    listing = upheld.listing(kind)
    if len(lists) != len(listing.sets):
        return False
    if listing.complete and lists and len(lists[0]) > min(map(len, lists)):
        return False
    return all(map(eq, lists, map(upheld.members, listing.sets)))


def _explanations(upheld: _Upheld, lists: Sequence[Sequence[str]]) -> bool:
    if "action" not in upheld.record:
        return _is_the_list(upheld, upheld.record["kind"], lists)
    changed = mask_of(upheld.claim(Action).changes)
    return lists == ([upheld.members(changed)] if changed else [])


def _kind(upheld: _Upheld, kind: Kind) -> bool:
    if upheld.has(UnlistedCount):
        return kind == upheld.claim(UnlistedCount).kind
    return kind == "cxp" if "action" in upheld.record else upheld.listing(kind) is not None


def _complete(upheld: _Upheld, complete: bool) -> bool:
    if not complete or upheld.has(UnlistedCount):
        return True
    if "action" in upheld.record:
        return upheld.claim(Action).outcome in ("impossible", "borderline")
    kinds: list[Kind] = [upheld.record["kind"]] if "kind" in upheld.record else ["axp", "cxp"]
    return all(upheld.listing(kind).complete for kind in kinds)


def _minimal(upheld: _Upheld, minimal: str | None) -> bool:
    if "kind" not in upheld.record:
        return minimal == upheld.claim(Probable).minimal
    if "action" in upheld.record:  # An action has the fewest changes.
        return minimal == "smallest"
    if upheld.has(UnlistedCount):
        return minimal == "subset"
    listing = upheld.listing(upheld.record["kind"])
    is_smallest = listing.smallest or (listing.complete and len(listing.sets) < 2)
    return minimal == "subset" or (minimal == "smallest" and is_smallest)


def _count_claim(upheld: _Upheld) -> Count:
    if (claim := upheld.claim(Count)).kind != upheld.record["kind"]:
        raise _NotUpheldError
    return claim


def _count(upheld: _Upheld, count: str) -> bool:
    if "kind" in upheld.record:
        return count == digits(_count_claim(upheld).sizes.count)
    return count == digits(upheld.claim(Shares).count)


def _changes(upheld: _Upheld, changes: Mapping[str, str | None]) -> bool:
    if "action" in upheld.record:
        claim = upheld.claim(Action)
        return changes == action_cells(upheld.subject, claim, claim.changes)
    return changes == upheld.findings_of(Explanations).changes


def _witnesses(upheld: _Upheld) -> list[Record]:
    found = upheld.findings_of(Explanations).witnesses
    return [{"changes": changes, "prediction": label} for changes, label in found]


def _no_flip(upheld: _Upheld) -> Record:
    claim, breach = upheld.claim(NoFlip), upheld.findings_of(NoFlip).breach
    found: dict[str, object] = {"features": list(claim.names), "flips": claim.flipping is not None}
    if breach is not None:
        found |= {"changes": breach.changes, "prediction": breach.label}
        found |= {"derived": breach.derived} if breach.derived else {}
    return found


def _numbers(texts: Mapping[str, str]) -> dict[str, Fraction]:
    return {name: parse_number(text) for name, text in texts.items()}


def _inflated(upheld: _Upheld, rules: Sequence[Record]) -> bool:
    """Each rule stands for the AXp at its place."""
    claimed, axps = upheld.claim(InflatedRules).rules, upheld.listing("axp").sets
    if not len(rules) == len(claimed) == len(axps):
        return False
    return all(
        rule.keys() == {"conditions", "narrowed"}
        and rule["conditions"] == upheld.named(claim.conditions)
        and _numbers(rule["narrowed"]) == upheld.named(claim.narrowed)
        and mask_of(claim.conditions) == axp
        for rule, claim, axp in zip(rules, claimed, axps, strict=True)
    )


def _action(upheld: _Upheld, action: Record) -> bool:
    claim = upheld.claim(Action)
    deleted = {name: list(words) for name, words in claim.deleted.items()}
    if_absent: Record = {"edited": {}, "deleted": {}, "derived": {}}
    return {**if_absent, **action, "steps": _numbers(action["steps"])} == {
        "derived": claim.derived or {},
        "edited": claim.edited,
        "deleted": deleted,
        "outcome": claim.outcome,
        "changes": action_cells(upheld.subject, claim, claim.changes),
        "before": action_cells(upheld.subject, claim, claim.before),
        "steps": upheld.named(claim.steps),
        "immutable": list(claim.constraints.immutable),
        "rise_only": list(claim.constraints.rise_only),
        "fall_only": list(claim.constraints.fall_only),
    }


def _precision(upheld: _Upheld, ends: Sequence[float]) -> bool:
    claim = upheld.claim(Probable)
    if "reasons" in upheld.record and claim.fixed != mask_of(upheld.claim(Ranking).scores):
        return False
    lower, upper = ends
    return lower <= claim.lower and claim.upper <= upper


def _precision_exact(upheld: _Upheld, exact: str | None) -> bool:
    claim = upheld.claim(Probable)
    return exact is None or exact == format_ratio(claim.lower) == format_ratio(claim.upper)


def _anchor_precision(upheld: _Upheld, ends: Sequence[float]) -> bool:
    found = upheld.findings_of(Anchor).precision
    return found is not None and ends[0] <= found[0] and found[1] <= ends[1]


def _delta(upheld: _Upheld) -> Fraction:
    if (delta := upheld.claim(Probable).delta) is None:
        raise _NotUpheldError
    return delta


def _rank(upheld: _Upheld, rank: str) -> bool:
    """A ranking by FFA takes the FFA as given, so that must be an upheld claim too."""
    claim = upheld.claim(Ranking)
    return rank == claim.rank and (rank != "ffa" or [*claim.ffa] == [*upheld.claim(Shares).ffa])


def _words(upheld: _Upheld, index: int) -> Record:
    """The user's code and text for a feature: those of the most specific line that fits the row."""
    lines, name = upheld.claim(Ranking).wording, upheld.names[index]
    value, label = values_of(upheld.subject)[index], upheld.claim(Prediction).label
    code, text = words_for(lines, name, value, label)
    return {"code": code, "text": text}


def _reasons(upheld: _Upheld) -> list[Record]:
    claim = upheld.claim(Ranking)
    return [
        {
            "feature": upheld.names[index],
            "condition": claim.conditions[index],
            "score": float(min(score, Fraction(sys.float_info.max))),
            "score_exact": format_ratio(score),
            **_words(upheld, index),
        }
        for index, score in claim.scores.items()
    ]


def _bounds(upheld: _Upheld) -> Record | None:
    return {name: list(ends) for name, ends in upheld.claim(Prediction).bounds.items()} or None


_VALUES: dict[str, Callable[[_Upheld], object]] = {
    "row": lambda u: u.raw.number,
    "id": lambda u: u.raw.id,
    "prediction": lambda u: u.claim(Prediction).label,
    "versus": lambda u: u.subject.versus,
    "bounds": _bounds,
    "text_domain": lambda u: u.claim(Prediction).text_domain,
    "smallest": lambda u: _count_claim(u).sizes.smallest,
    "largest": lambda u: _count_claim(u).sizes.largest,
    "witnesses": _witnesses,
    "no_flip": _no_flip,
    "counted": lambda u: u.has(UnlistedShares) or None,
    "exact": lambda u: u.claim(Shares) is not None,
    "ffa": lambda u: u.for_each_feature(map(float, u.claim(Shares).ffa)),
    "wffa": lambda u: u.for_each_feature(map(float, u.claim(Shares).wffa)),
    "ffa_exact": lambda u: u.for_each_feature(map(format_ratio, u.claim(Shares).ffa)),
    "wffa_exact": lambda u: u.for_each_feature(map(format_ratio, u.claim(Shares).wffa)),
    "necessary": lambda u: u.with_ffa(1),
    "irrelevant": lambda u: u.with_ffa(0),
    "undecided": lambda _: [],
    "explanation": lambda u: u.members(u.claim(Probable).fixed),
    "distribution": lambda u: u.claim(Probable).distribution.name,
    "distribution_sha256": lambda u: u.claim(Probable).distribution.fingerprint,
    "delta": lambda u: float(_delta(u)),
    "delta_exact": lambda u: format_ratio(_delta(u)),
    "proved_minimal": lambda u: u.claim(Probable).minimal is not None,
    "reasons": _reasons,
    "top": lambda u: u.claim(Ranking).top,
    "addition": lambda u: u.members(u.claim(Ranking).addition),
    "sufficient": lambda u: not u.claim(Ranking).addition,
    "reference": lambda u: u.claim(Ranking).reference.name.removeprefix("marginals of "),
}
"""The keys that have one right value."""

_RULES: dict[str, Callable[[_Upheld, Any], bool]] = {
    "kind": _kind,
    "explanations": _explanations,
    "axps": lambda u, lists: _is_the_list(u, "axp", lists),
    "cxps": lambda u, lists: _is_the_list(u, "cxp", lists),
    "complete": _complete,
    "minimal": _minimal,
    "count": _count,
    "conditions": lambda u, conditions: conditions.items() <= u.conditions(),
    "changes": _changes,
    "inflated": _inflated,
    "action": _action,
    "precision": _precision,
    "anchor_precision": _anchor_precision,
    "precision_exact": _precision_exact,
    "rank": _rank,
    "answers": lambda u, answers: answers_are_upheld(answers, u.names, u.findings),
}
"""The keys that may say less than was upheld, or whose meaning depends on the record."""


def _is_upheld(upheld: _Upheld, key: str) -> bool:
    value = upheld.record.get(key)
    try:
        if key in _VALUES:
            return bool(value == _VALUES[key](upheld))
        return key in _RULES and _RULES[key](upheld, value)
    except _NotUpheldError:
        return False


def objection_to(
    record: Record, raw: RawRow, subject: RowSubject, findings: Sequence[Findings]
) -> Obligation | None:
    upheld = _Upheld(record, raw, subject, findings)
    implied = _EVEN_IF_ABSENT + (_WITH_A_PRECISION if "precision" in record else ())
    for key in dict.fromkeys([*implied, *record]):
        if key not in NO_CLAIM and not _is_upheld(upheld, key):
            detail = f"'{key}' is not what the oracles confirmed, which is a bug in xlcverify"
            return Obligation("record", "refuted", "recount", detail, {"key": key})
    return None
