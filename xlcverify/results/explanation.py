"""The result of ``explain``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from xlcverify.claims.statements import KIND_NAMES, Kind
from xlcverify.results.action import Change
from xlcverify.results.base import Result, shortened
from xlcverify.results.rules import (
    Witness,
    change_lines,
    change_text,
    rule_lines,
    witness_at,
    witness_fields,
)
from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import digits
from xlcverify.support.text import literal, plural

Named = tuple[tuple[str, ...], ...]


def named(names: Sequence[str], sets: Sequence[int]) -> Named:
    return tuple(tuple(select(names, mask)) for mask in sets)


@dataclass(frozen=True)
class InflatedRule:
    """An AXp's widened conditions. A bound in ``narrowed`` was rounded inward by at most that."""

    conditions: Mapping[str, str]
    narrowed: Mapping[str, str]

    def _note(self) -> str:
        amounts = [f"{literal(name)} by at most {amount}" for name, amount in self.narrowed.items()]
        return f"(rounded inward: {shortened(amounts, ', ', 6)})" if amounts else ""


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Result):
    """AXps or CXps of one row.

    ``conditions`` gives each AXp feature's condition as printed, and ``changes`` each CXp
    feature's value in a confirmed witness; with several classes or trees each CXp has its own, in
    ``witnesses``. ``smallest`` and ``largest`` are sizes. ``inflated``
    has a rule for each AXp, and ``action`` the constrained change, if they were asked for.
    """

    kind: Kind
    minimal: Literal["subset", "smallest"]
    complete: bool
    count: int
    smallest: int | None
    largest: int | None
    conditions: Mapping[str, str]
    changes: Mapping[str, str | None]
    inflated: tuple[InflatedRule, ...] | None = None
    action: Change | None = None
    witnesses: tuple[Witness, ...] = ()
    _single: bool = True
    _other: str
    _names: Sequence[str]
    _sets: Sequence[int] | None

    @cached_property
    def explanations(self) -> Named | None:
        """Each explanation's feature names, in the model's order; None for a summary."""
        return None if self._sets is None else named(self._names, self._sets)

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "kind": self.kind,
            "minimal": self.minimal,
            "complete": self.complete,
        }
        if self._sets is None:
            return fields | {
                "count": digits(self.count),
                "smallest": self.smallest,
                "largest": self.largest,
            }
        fields["explanations"] = [list(select(self._names, mask)) for mask in self._sets]
        if self.kind == "cxp":
            fields |= {"changes": dict(self.changes), **witness_fields(self.witnesses)}
            return fields | ({"action": self.action.to_dict()} if self.action else {})
        fields["conditions"] = dict(self.conditions)
        if self.inflated:
            fields["inflated"] = [{k: dict(v) for k, v in vars(r).items()} for r in self.inflated]
        return fields

    def _body(self) -> Iterator[str]:
        kind = KIND_NAMES[self.kind]
        heading = f"{plural(self.count, kind)}{', and no others' if self.complete else ', not all of them'}"
        if self.action:
            yield from self.action._lines()
        elif not self.count and self.complete:
            yield "No CXp: nothing can change this prediction."
        elif self._sets is None:
            yield f"{heading}; sizes {self.smallest} to {self.largest}."
        elif not self.count:
            yield f"No {kind} was found."
        elif self._single:
            features = tuple(select(self._names, self._sets[0]))
            which = "A smallest" if self.minimal == "smallest" else "A subset-minimal"
            yield f"{which} {kind}, {len(features):,} of {plural(len(self._names), 'feature')}:"
            if self.inflated:
                yield from rule_lines(features, self.inflated[0].conditions, self._outcome)
                yield f"  No condition can be wider {self.inflated[0]._note()}".rstrip() + "."
            elif self.kind == "axp":
                yield from rule_lines(features, self.conditions, self._outcome)
            else:
                yield from change_lines(features, *witness_at(self, 0))
        else:
            yield f"{heading}:"
            texts = [
                self.conditions.get(name) or change_text(name, self.changes) for name in self._names
            ]
            for place, mask in enumerate(self._sets, 1):
                parts, note = list(select(texts, mask)), ""
                for witness in self.witnesses[place - 1 : place]:
                    parts = [change_text(name, witness.changes) for name in witness.changes]
                    note = f"(gets {witness_at(self, place - 1)[1]})"
                for rule in (self.inflated or ())[place - 1 : place]:
                    parts, note = list(rule.conditions.values()), rule._note()
                yield f"{place:>4}. {' and '.join(parts) or '(always)'}  {note}".rstrip()
