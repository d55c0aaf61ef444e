"""What every result has: the row, its prediction, its obligations, and so its verdict."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NoReturn, Self, TypedDict, TypeVar

from xlcverify.claims.condition_text import equality
from xlcverify.claims.policies import policy_lines, standing
from xlcverify.claims.text_domains import TEXT_DOMAINS
from xlcverify.claims.verdicts import Obligation, Verdict, verdict_of
from xlcverify.support.text import escaped, literal

_ORACLE_NAMES = {
    "z3": "Z3",
    "pysat": "PySAT",
    "witness": "witnesses",
    "recount": "a recount",
    "layers": "a count without a list",
    "counting": "counting",
    "enclosure": "enclosure",
    "intervals": "interval arithmetic",
    "splits": "a replay of case splits",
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


class ReadOnly(dict[str, Any]):
    """A dict that cannot be changed, so that a result keeps saying what was confirmed."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("results are read-only; copy this with dict(...) to change it")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnly, (dict(self),)


class Head(TypedDict):
    """The arguments of :class:`Result`."""

    row: int
    id: str | None
    prediction: str
    versus: str | None
    obligations: tuple[Obligation, ...]
    warnings: tuple[str, ...]
    bounds: Mapping[str, tuple[str, str]]
    checked: bool
    text_domain: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Judged(Printable):
    """Anything that has obligations, and so a verdict: a row's result, or one about a whole model.

    ``_basis`` is the obligation without which it is never certified.
    """

    obligations: tuple[Obligation, ...]
    warnings: tuple[str, ...]
    checked: bool
    _basis: ClassVar[str] = "prediction"

    def __post_init__(self) -> None:
        vars(self).update(
            {key: ReadOnly(value) for key, value in vars(self).items() if type(value) is dict}
        )

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_of(self.obligations, checked=self.checked, basis=self._basis)

    @property
    def certified(self) -> bool:
        return self.verdict == "certified"

    @property
    def _standing(self) -> Verdict:
        """What it counts as in the exit code."""
        return self.verdict

    def to_dict(self) -> dict[str, Any]:
        """The record that ``--json`` writes."""
        raise NotImplementedError

    def _obligation_entries(self) -> list[dict[str, Any]]:
        return [
            {key: value for key, value in vars(obligation).items() if value is not None}
            for obligation in self.obligations
        ]

    def _with_objection(self, objection: Obligation) -> Self:
        return replace(self, obligations=(*self.obligations, objection))

    def _what_is_confirmed(self) -> str:
        """For a result in which a reader could mistake what ``certified`` is said of."""
        return ""

    def _findings(self) -> Iterator[str]:
        confirmed = [o for o in self.obligations if o.status == "confirmed"]
        if self.verdict == "certified":
            oracles = [
                name
                for key, name in _ORACLE_NAMES.items()
                if any(o.oracle == key for o in confirmed)
            ]
            *others, last = oracles or ["the model"]
            whom = f"{', '.join(others)}{' and ' if others else ''}{last}"
            yield f"Confirmed by {whom}{self._what_is_confirmed()}."
            return
        for obligation in self.obligations:
            if obligation.status != "confirmed":
                word = "Refuted" if obligation.status == "refuted" else "Not confirmed"
                yield f"{word} ({obligation.claim}): {obligation.detail}"
                yield from _counterexample(obligation.counterexample or {})
        if details := [o.detail for o in confirmed if not o.claim.endswith("-distinct")]:
            yield "Confirmed:"
            yield from (f"  - {detail}" for detail in details)


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Judged):
    """``bounds`` holds the intervals that were widened to take in this row.

    With ``versus`` the claims are about beating that class, and say nothing of the others.
    ``policies`` has a ruling on each policy that was given. They do not change the verdict.
    ``text_domain`` says how the counts of a document's terms may vary, if the model has text.
    """

    row: int
    id: str | None
    prediction: str
    bounds: Mapping[str, tuple[str, str]]
    versus: str | None = None
    policies: tuple[Mapping[str, str], ...] = ()
    text_domain: str | None = None

    @property
    def _standing(self) -> Verdict:
        """What the row counts as in the exit code."""
        return standing({"verdict": self.verdict, "policies": self.policies})

    @property
    def _outcome(self) -> str:
        """The prediction, as the end of a rule."""
        return literal(self.prediction) + (
            "" if self.versus is None else f" rather than {literal(self.versus)}"
        )

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def _body(self) -> Iterator[str]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The record that ``--json`` writes."""
        record: dict[str, Any] = {"row": self.row} | ({} if self.id is None else {"id": self.id})
        record["prediction"] = self.prediction
        record |= {} if self.versus is None else {"versus": self.versus}
        record |= {} if self.text_domain is None else {"text_domain": self.text_domain}
        record |= {"verdict": self.verdict, **self._fields()}
        record["warnings"] = list(self.warnings)
        if self.bounds:
            record["bounds"] = {name: list(ends) for name, ends in self.bounds.items()}
        record["obligations"] = self._obligation_entries()
        if self.policies:
            record["policies"] = [dict(ruling) for ruling in self.policies]
        return record

    def _lines(self) -> Iterator[str]:
        yield f"{_title(self.row, self.id)}: {self._outcome}  [{self.verdict}]"
        yield from (f"  {line}" for line in self._body())
        if self.text_domain is not None:
            yield f"  Domain: {TEXT_DOMAINS[self.text_domain]}."
        yield from (f"  {line}" for line in self._findings())
        yield from (f"  Warning: {warning}" for warning in self.warnings)
        yield from (f"  {line}" for line in policy_lines({"policies": self.policies}))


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
    policies: ClassVar[tuple[Mapping[str, str], ...]] = ()
    _standing: ClassVar[Verdict] = "error"

    @property
    def verdict(self) -> Verdict:
        return "error"

    @property
    def certified(self) -> bool:
        return False

    def to_dict(self) -> dict[str, Any]:
        return (
            {"row": self.row} | ({} if self.id is None else {"id": self.id}) | {"error": self.error}
        )

    def _lines(self) -> Iterator[str]:
        yield f"{_title(self.row, self.id)}: {escaped(self.error)}  [error]"


R = TypeVar("R", bound=Result)
J = TypeVar("J", bound=Judged)
