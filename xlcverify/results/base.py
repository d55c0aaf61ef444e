"""What every result has: the row, its prediction, its obligations, and so its verdict."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar, overload

from xlcverify.model.conditions import equality
from xlcverify.model.text import escaped, literal, plural
from xlcverify.model.verdicts import Obligation, Verdict, exit_code, verdict_of

_ORACLE_NAMES = {
    "z3": "Z3",
    "pysat": "PySAT",
    "witness": "witnesses",
    "recount": "a recount",
    "counting": "counting",
}


class Printable:
    """Shows as its text in a terminal and in a notebook."""

    def _lines(self) -> Iterator[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def _title(row: int, row_id: str | None) -> str:
    return f"Row {row}" if row_id is None else f"Row {row} (id {literal(row_id)})"


class Head(TypedDict):
    """The arguments of :class:`Result`."""

    row: int
    id: str | None
    prediction: str
    obligations: tuple[Obligation, ...]
    warnings: tuple[str, ...]
    bounds: Mapping[str, tuple[str, str]]
    checked: bool


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Printable):
    """``bounds`` holds the intervals that were widened to take in this row."""

    row: int
    id: str | None
    prediction: str
    obligations: tuple[Obligation, ...]
    warnings: tuple[str, ...]
    bounds: Mapping[str, tuple[str, str]]
    checked: bool

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.obligations, checked=self.checked)

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def _body(self) -> Iterator[str]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The record that ``--json`` writes."""
        record: dict[str, Any] = {"row": self.row} | ({} if self.id is None else {"id": self.id})
        record |= {"prediction": self.prediction, "verdict": self.verdict, **self._fields()}
        record["warnings"] = list(self.warnings)
        if self.bounds:
            record["bounds"] = {name: list(ends) for name, ends in self.bounds.items()}
        record["obligations"] = [
            {key: value for key, value in vars(obligation).items() if value is not None}
            for obligation in self.obligations
        ]
        return record

    def _lines(self) -> Iterator[str]:
        yield f"{_title(self.row, self.id)}: {literal(self.prediction)}  [{self.verdict}]"
        yield from (f"  {line}" for line in self._body())
        yield from (f"  {line}" for line in self._findings())
        yield from (f"  Warning: {warning}" for warning in self.warnings)

    def _findings(self) -> Iterator[str]:
        confirmed = [o for o in self.obligations if o.status == "confirmed"]
        if self.verdict == "certified":
            oracles = [
                name
                for key, name in _ORACLE_NAMES.items()
                if any(o.oracle == key for o in confirmed)
            ]
            *others, last = oracles or ["the model"]
            yield f"Confirmed by {', '.join(others)}{' and ' if others else ''}{last}."
            return
        for obligation in self.obligations:
            if obligation.status != "confirmed":
                word = "Refuted" if obligation.status == "refuted" else "Not confirmed"
                yield f"{word} ({obligation.claim}): {obligation.detail}"
                yield from _counterexample(obligation.counterexample or {})
        if details := [o.detail for o in confirmed if not o.claim.endswith("-distinct")]:
            yield "Confirmed:"
            yield from (f"  - {detail}" for detail in details)


def _counterexample(evidence: Mapping[str, Any]) -> Iterator[str]:
    if point := evidence.get("point"):
        yield "  Point: " + shortened(
            [equality(name, cell) for name, cell in point.items()], ", ", 20
        )
    if (repaired := evidence.get("repaired")) is not None:
        yield "  Repaired: {" + ", ".join(map(literal, repaired)) + "}"


def shortened(parts: Sequence[str], joint: str, most: int) -> str:
    more = [f"... ({len(parts) - most:,} more)"] if len(parts) > most else []
    return joint.join([*parts[:most], *more])


@dataclass(frozen=True, kw_only=True, repr=False)
class RowError(Printable):
    """A row of a table that could not be read or scored. The other rows go on."""

    row: int
    id: str | None
    error: str

    @property
    def verdict(self) -> Verdict:
        return "error"

    def to_dict(self) -> dict[str, Any]:
        return (
            {"row": self.row} | ({} if self.id is None else {"id": self.id}) | {"error": self.error}
        )

    def _lines(self) -> Iterator[str]:
        yield f"{_title(self.row, self.id)}: {escaped(self.error)}  [error]"


def totals(verdicts: Mapping[Verdict, int], noun: str = "row") -> str:
    order: Iterable[Verdict] = ("certified", "unchecked", "inconclusive", "refuted", "error")
    parts = [f"{verdicts[verdict]:,} {verdict}" for verdict in order if verdicts.get(verdict)]
    return f"{plural(sum(verdicts.values()), noun)}: {', '.join(parts)}"


R = TypeVar("R", bound=Result)


class Results(Printable, Sequence[R | RowError], Generic[R]):
    """One result per row of a table, in its order."""

    def __init__(self, results: Iterable[R | RowError]) -> None:
        self._results = tuple(results)

    @overload
    def __getitem__(self, index: int) -> R | RowError: ...
    @overload
    def __getitem__(self, index: slice) -> "Results[R]": ...
    def __getitem__(self, index: int | slice) -> "R | RowError | Results[R]":
        return Results(self._results[index]) if isinstance(index, slice) else self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    @property
    def verdicts(self) -> Counter[Verdict]:
        """How many rows have each verdict."""
        return Counter(result.verdict for result in self._results)

    @property
    def certified(self) -> bool:
        """True only if there are rows, and every one is certified."""
        return set(self.verdicts) == {"certified"}

    @property
    def exit_code(self) -> int:
        """What the command would exit with."""
        return exit_code(self.verdicts)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [result.to_dict() for result in self._results]

    def _lines(self) -> Iterator[str]:
        for result in self._results[:5]:
            yield f"{result}\n"
        if len(self) > 5:
            yield f"... ({len(self) - 5:,} more)\n"
        yield totals(self.verdicts)
