"""A suggested change, or the statement that there is none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from xlcverify.claims.statements import ActionOutcome
from xlcverify.results.base import Printable, ReadOnly, shortened
from xlcverify.results.rules import MOST_LINES
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import literal, plural


@dataclass(frozen=True, kw_only=True, repr=False)
class Change(Printable):
    """``changes`` has each feature's new cell, ``before`` its old one, and ``steps`` a number's precision.

    They are empty unless the ``outcome`` is ``change``. It is ``borderline`` if allowed changes
    alter the exact decision, but none clears the float model's rounding error.
    """

    outcome: ActionOutcome
    changes: Mapping[str, str]
    before: Mapping[str, str | None]
    steps: Mapping[str, str]
    immutable: tuple[str, ...]
    rise_only: tuple[str, ...]
    fall_only: tuple[str, ...]
    _other: str

    def __post_init__(self) -> None:
        vars(self).update({k: ReadOnly(vars(self)[k]) for k in ("changes", "before", "steps")})

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"outcome": self.outcome}
        record |= {key: dict(getattr(self, key)) for key in ("changes", "before", "steps")}
        return record | {k: list(getattr(self, k)) for k in ("immutable", "rise_only", "fall_only")}

    def _move(self, name: str) -> str:
        old, new = self.before[name], self.changes[name]
        verb, was = "change", "missing" if old is None else literal(old)
        if name in self.steps and old is not None:
            verb = "raise" if parse_number(new) > parse_number(old) else "lower"
        return f"{verb} {literal(name)} from {was} to {literal(new)}"

    def _summary(self) -> str:
        if self.outcome == "change":
            return " and ".join(map(self._move, self.changes))
        if self.outcome == "impossible":
            return f"No allowed change gives {self._other}."
        return (
            f"No allowed change gives {self._other} by more than the float model's rounding error."
        )

    def _lines(self) -> Iterator[str]:
        if self.outcome == "change":
            yield f"To get {self._other}, {plural(len(self.changes), 'change')} at the least:"
            yield from (f"  {self._move(name)}" for name in [*self.changes][:MOST_LINES])
            if len(self.changes) > MOST_LINES:
                yield f"  and {len(self.changes) - MOST_LINES:,} more (the JSON record has them all)"
        else:
            yield self._summary()
        limits = {
            "kept": self.immutable,
            "may only rise": self.rise_only,
            "may only fall": self.fall_only,
        }
        if parts := [
            f"{k}: {shortened([*map(literal, v)], ', ', 6)}" for k, v in limits.items() if v
        ]:
            yield f"  ({'; '.join(parts)})"
