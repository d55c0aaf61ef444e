"""Every key of our records, and the account of which ones a claim has taken.

A key's value can be had only by taking it. A key of ours that is left over was part of no
claim, so the record is refused. A key that is added to the tables here and to no reader is
therefore refused, and not passed over.
"""

import difflib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_T = TypeVar("_T")

_MOST_NAMED = 20
_NEAR = 0.8

# The writer's account of its own work, which says nothing about the model or the row.
CLAIM_NOTHING = frozenset(
    {
        "verdict",
        "obligations",
        "warnings",
        "claim",
        "method",
        "counted",
        "samples",
        "seed",
        "confidence",
        "count_estimate",
    }
)

# Each group of keys, with why one of them would be left over, and the mend.
_GROUPS = {
    ("row", "id", "error", "bounds", "prediction", "versus", "conditions", "changes"): "",
    ("witnesses", "inflated", "action", "explanations", "explanation", "policies"): "",
    ("no_flip",): "",
    ("text_domain",): "is not this model's domain; correct it, or import the model with that one",
    ("ffa", "wffa", "ffa_exact", "wffa_exact", "exact", "necessary", "irrelevant"): "",
    ("axps", "cxps", "count", "smallest", "largest"): (
        "stands beside an action, which is a claim of its own; give it another line"
    ),
    ("kind",): "is not the kind of any list or count here; correct it, or remove it",
    ("complete",): "has no list or count to speak of; add one, or remove it",
    ("minimal",): "has no list, and no 'explanation' with a 'delta'; add one, or remove it",
    ("proved_minimal",): "needs an 'explanation' with a 'delta'; add them, or remove it",
    ("precision", "precision_exact", "delta", "delta_exact"): (
        "needs an 'explanation', the set that it speaks of; add one, or remove it"
    ),
    ("distribution", "distribution_sha256"): (
        "is for the precision of an 'explanation'; add one, or remove it"
    ),
    ("anchor",): "",
    (
        "threshold",
        "coverage",
    ): "needs an 'anchor', the rule that it speaks of; add one, or remove it",
    ("new_prediction",): "is for 'changes' that stand alone; remove it",
    ("anchor_precision",): "is what verify found of a rule; give the rule, and its 'precision'",
    ("margin",): "needs an 'ffa' or a 'wffa'; add one, or remove it",
    ("undecided",): "needs 'irrelevant', the list that it qualifies; add that, or remove it",
    ("outcome", "before", "steps", "edited", "deleted", "immutable", "rise_only", "fall_only"): (
        "belongs inside 'action'; move it there"
    ),
    ("derived",): "belongs inside 'action'; move it there",
    ("narrowed",): "belongs inside a rule of 'inflated'; move it there",
    ("reasons", "rank", "top", "sufficient", "addition", "reference"): (
        "belongs to reasons; add 'reasons', or remove it"
    ),
    ("rows", "inexact"): "belongs to a mean over rows; give each row's own record",
}
_LEFT_OVER = {key: reason for group, reason in _GROUPS.items() for key in group}

OURS = CLAIM_NOTHING.union(_LEFT_OVER)


@lru_cache(maxsize=1024)
def _meant(key: str) -> str | None:
    """The key of ours that a foreign one may be a slip for."""
    nearest = difflib.get_close_matches(key[:80].strip().casefold(), OURS, n=1, cutoff=_NEAR)
    return nearest[0] if nearest else None


def _named(key: str) -> str:
    meant = _meant(key)
    return quoted(key) if meant is None else f"{quoted(key)} (did you mean {quoted(meant)}?)"


class Keys:
    """One record. A key whose value is null states nothing, and counts as absent."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._record = {key: value for key, value in record.items() if value is not None}
        self._taken: set[str] = set()

    def has(self, *keys: str) -> bool:
        """Is any of these stated?"""
        return any(key in self._record for key in keys)

    def take(self, key: str, read: Callable[[Any], _T]) -> _T | None:
        """The key's value, read. The caller must make it part of the claim, or refuse it."""
        if key not in self._record:
            return None
        self._taken.add(key)
        with located(quoted(key)):
            return read(self._record[key])

    def says(self, key: str, read: Callable[[Any], _T], value: _T) -> bool:
        """Take the key if it has this value, which the caller's claim must imply. Otherwise leave it."""
        if key not in self._record:
            return False
        with located(quoted(key)):
            if read(self._record[key]) != value:
                return False
        self._taken.add(key)
        return True

    def require_all_taken(self) -> None:
        for key in self._record:
            if key in _LEFT_OVER and key not in self._taken:
                reason = _LEFT_OVER[key] or "is part of no claim here; remove it"
                raise InputError(f"{quoted(key)} {reason}")

    def skipped(self) -> str | None:
        """A sentence that names the foreign keys, near misses first."""
        foreign = [key for key in self._record if key not in OURS]
        if not foreign:
            return None
        foreign.sort(key=lambda key: (_meant(key) is None, key))
        names = ", ".join(map(_named, foreign[:_MOST_NAMED]))
        if len(foreign) > _MOST_NAMED:
            names += f" and {len(foreign) - _MOST_NAMED:,} more"
        return f"skipped the unknown {'key' if len(foreign) == 1 else 'keys'} {names}"
