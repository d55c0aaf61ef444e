"""A suggested change, or the statement that there is none."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from xlcverify.claims.statements import ActionOutcome
from xlcverify.results.base import Printable, ReadOnly, shortened
from xlcverify.results.rules import MOST_LINES
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import escaped, literal, plural

_SHOWN = 200  # Characters of an edited document.


def _word(text: str) -> str:
    return escaped(json.dumps(text, ensure_ascii=False))


def _edit(term: str, old: int, new: int) -> str:
    if new > old:
        return f"add {_word(term)} {plural(new - old, 'time')}"
    return (
        f"delete {old - new} of the {old} {_word(term)}" if new else f"delete every {_word(term)}"
    )


def move_text(verb: str, name: str, old: str, new: str) -> str:
    return f"{verb} {name} from {old} to {new}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Change(Printable):
    """``changes`` has each feature's new cell, ``before`` its old one, and ``steps`` a number's precision.

    They are empty unless the ``outcome`` is ``change``. It is ``borderline`` if allowed changes
    alter the exact decision, but none clears the float model's rounding error.

    Both are by column, and linked columns count as one change. ``derived`` has the new cell of each
    derived column that the changes move.

    ``edited`` has, by column, each document that changes. Where terms are phrases or characters, the
    outcome is ``deletion``, with the words that are ``deleted``, or ``undecided`` if none was found.
    """

    outcome: ActionOutcome
    changes: Mapping[str, str]
    before: Mapping[str, str | None]
    steps: Mapping[str, str]
    immutable: tuple[str, ...]
    rise_only: tuple[str, ...]
    fall_only: tuple[str, ...]
    edited: Mapping[str, str] = field(default_factory=dict)
    deleted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    derived: Mapping[str, str | None] = field(default_factory=dict)
    _other: str
    _features: int = 0
    _is_of_text: bool = False
    _terms: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        tables = ("changes", "before", "steps", "edited", "deleted", "derived")
        vars(self).update({key: ReadOnly(vars(self)[key]) for key in tables})

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"outcome": self.outcome}
        record |= {key: dict(getattr(self, key)) for key in ("changes", "before", "steps")}
        if self.derived:
            record["derived"] = dict(self.derived)
        if self.deleted:
            record["deleted"] = {name: list(words) for name, words in self.deleted.items()}
        if self.edited:
            record["edited"] = dict(self.edited)
        return record | {k: list(getattr(self, k)) for k in ("immutable", "rise_only", "fall_only")}

    def _move(self, name: str) -> str:
        old, new = self.before[name], self.changes[name]
        if name in self._terms:
            return _edit(name, int(old or 0), int(new))
        verb, was = "change", "missing" if old is None else literal(old)
        if name in self.steps and old is not None:
            verb = "raise" if parse_number(new) > parse_number(old) else "lower"
        return move_text(verb, literal(name), was, literal(new))

    def _deletions(self) -> list[str]:
        return [f"delete every {_word(w)}" for words in self.deleted.values() for w in words]

    def _summary(self) -> str:
        if self.outcome == "deletion":
            return " and ".join(self._deletions())
        if self.outcome == "undecided" and not self._is_of_text:
            return f"No change that gives {self._other} was found in time, though there may be one."
        if self.outcome == "undecided":
            return (
                f"No words were found whose deletion gives {self._other}, though there may be some."
            )
        if self.outcome == "change":
            return " and ".join(map(self._move, self.changes))
        if self.outcome == "impossible":
            return f"No allowed change gives {self._other}."
        return (
            f"No allowed change gives {self._other} by more than the float model's rounding error."
        )

    def _lines(self) -> Iterator[str]:
        if self.outcome == "change":
            count = self._features or len(self.changes)
            note = " (linked columns count as one)" if count < len(self.changes) else ""
            yield f"To get {self._other}, {plural(count, 'change')} at the least{note}:"
            yield from (f"  {self._move(name)}" for name in [*self.changes][:MOST_LINES])
            if len(self.changes) > MOST_LINES:
                yield f"  and {len(self.changes) - MOST_LINES:,} more (the JSON record has them all)"
        elif self.outcome == "deletion":
            yield f"To get {self._other}, one way:"
            deletions = self._deletions()
            yield from (f"  {deletion}" for deletion in deletions[:MOST_LINES])
            if len(deletions) > MOST_LINES:
                yield f"  and {len(deletions) - MOST_LINES:,} more (the JSON record has them all)"
        else:
            yield self._summary()
        for name, cell in self.derived.items():
            yield f"  {literal(name)} then becomes {cell or 'missing'}"
        for name, document in self.edited.items():
            shown = document if len(document) <= _SHOWN else f"{document[:_SHOWN]}..."
            yield f"  {literal(name)} then reads {_word(shown)}"
        limits = {
            "kept": self.immutable,
            "may only rise": self.rise_only,
            "may only fall": self.fall_only,
        }
        if parts := [
            f"{k}: {shortened([*map(literal, v)], ', ', 6)}" for k, v in limits.items() if v
        ]:
            yield f"  ({'; '.join(parts)})"
