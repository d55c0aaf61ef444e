"""The result of ``certify``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from xlcverify.claims.verdicts import Obligation
from xlcverify.results.attribution import Attribution
from xlcverify.results.explanation import Named, named
from xlcverify.results.no_flip import NoFlipFinding
from xlcverify.results.precision import Paxp
from xlcverify.results.rules import Witness, change_lines, rule_lines, witness_at, witness_fields
from xlcverify.support.bit_sets import select
from xlcverify.support.text import plural


@dataclass(frozen=True)
class Evidence:
    """What a bundle stores beside the record. ``proofs`` is text by file suffix.

    For trees, ``splits`` has sufficient sets with their case splits, as the certificate's entries.
    With reasons, ``escapes`` are changes that give another class, and ``no_change`` has by rival the
    case splits of an action that is none.
    """

    cells: Sequence[str | None]
    order: Sequence[int] | None
    tree: str | None
    proofs: Mapping[str, str]
    splits: Sequence[Mapping[str, Any]] = ()
    escapes: Sequence[Mapping[str, str | None]] = ()
    no_change: Mapping[str, Sequence[int]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, repr=False)
class Certificate(Attribution):
    """An attribution with the AXps and CXps behind it, smallest first.

    If the row has too many to confirm one by one, ``complete`` is false and the lists hold one of each.
    ``paxp`` is there if a delta was given, and ``no_flip`` if that policy was given and settled.
    """

    complete: bool
    conditions: Mapping[str, str]
    changes: Mapping[str, str | None]
    paxp: Paxp | None
    witnesses: tuple[Witness, ...]
    no_flip: NoFlipFinding | None = None
    _smallest: bool
    _other: str
    _names: Sequence[str]
    _axps: Sequence[int]
    _cxps: Sequence[int]
    _evidence: Evidence | None

    @cached_property
    def axps(self) -> Named:
        return named(self._names, self._axps)

    @cached_property
    def cxps(self) -> Named:
        return named(self._names, self._cxps)

    def _with_objection(self, objection: Obligation) -> Self:
        paxp = self.paxp and self.paxp._with_objection(objection)
        return replace(super()._with_objection(objection), paxp=paxp)

    def _fields(self) -> dict[str, Any]:
        probable = self.paxp._fields() if self.paxp else {}
        return (
            super()._fields()
            | probable
            | {
                "complete": self.complete,
                "axps": [list(select(self._names, mask)) for mask in self._axps],
                "cxps": [list(select(self._names, mask)) for mask in self._cxps],
                "conditions": dict(self.conditions) | probable.get("conditions", {}),
                "changes": dict(self.changes),
                **witness_fields(self.witnesses),
                **({"no_flip": self.no_flip.to_dict()} if self.no_flip else {}),
            }
        )

    def _which(self, sets: Sequence[int], kind: str) -> str:
        if not self.complete:
            return f"a {'smallest' if self._smallest else 'subset-minimal'} {kind}"
        return f"the only {kind}" if len(sets) == 1 else f"a smallest of {plural(len(sets), kind)}"

    def _body(self) -> Iterator[str]:
        for axp in named(self._names, self._axps[:1]):
            yield f"Why ({self._which(self._axps, 'AXp')}):"
            yield from rule_lines(axp, self.conditions, self._outcome)
        for cxp in named(self._names, self._cxps[:1]):
            yield f"What would change it ({self._which(self._cxps, 'CXp')}):"
            yield from change_lines(cxp, *witness_at(self, 0))
        if self.paxp:
            yield from self.paxp._body()
        yield from super()._body()
