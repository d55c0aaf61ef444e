"""The result of ``explain``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from xlcverify.model.numbers import digits
from xlcverify.model.sets import KIND_NAMES, Kind, select
from xlcverify.model.text import plural
from xlcverify.results.base import Result
from xlcverify.results.rules import change_lines, change_text, rule_lines

Named = tuple[tuple[str, ...], ...]


def named(names: Sequence[str], sets: Sequence[int]) -> Named:
    return tuple(tuple(select(names, mask)) for mask in sets)


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Result):
    """AXps or CXps of one row.

    ``conditions`` gives each AXp feature's condition as printed, and ``changes`` each CXp
    feature's value in a confirmed witness. ``smallest`` and ``largest`` are sizes.
    """

    kind: Kind
    minimal: Literal["subset", "smallest"]
    complete: bool
    count: int
    smallest: int | None
    largest: int | None
    conditions: Mapping[str, str]
    changes: Mapping[str, str | None]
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
        if self.kind == "axp":
            return fields | {"conditions": dict(self.conditions)}
        return fields | {"changes": dict(self.changes)}

    def _body(self) -> Iterator[str]:
        kind = KIND_NAMES[self.kind]
        heading = f"{plural(self.count, kind)}{', and no others' if self.complete else ', not all of them'}"
        if not self.count and self.complete:
            yield "No CXp: nothing can change this prediction."
        elif self._sets is None:
            yield f"{heading}; sizes {self.smallest} to {self.largest}."
        elif self.minimal == "smallest":
            features = tuple(select(self._names, self._sets[0]))
            yield f"A smallest {kind}, {len(features):,} of {plural(len(self._names), 'feature')}:"
            if self.kind == "axp":
                yield from rule_lines(features, self.conditions, self.prediction)
            else:
                yield from change_lines(features, self.changes, self._other)
        else:
            yield f"{heading}:"
            texts = [
                self.conditions.get(name) or change_text(name, self.changes) for name in self._names
            ]
            for place, mask in enumerate(self._sets, 1):
                yield f"{place:>4}. {' and '.join(select(texts, mask)) or '(always)'}"
