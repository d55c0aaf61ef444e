"""The result of a question about a whole model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, overload

from xlcverify.claims.case_splits import CaseSplits
from xlcverify.claims.condition_text import equality
from xlcverify.claims.properties import Cell, Independent, Monotone, Property, Rule, SameAs
from xlcverify.claims.property_text import asked_entry, statement
from xlcverify.claims.subjects import WholeSubject
from xlcverify.results.base import Judged, shortened
from xlcverify.results.collection import Results, Tally
from xlcverify.support.numbers import approximate
from xlcverify.support.text import escaped, literal, plural

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = 17
_MOST_CELLS = 40
_MOST_LINES = 10


class Counterexample(NamedTuple):
    """One row, or two that differ only in the named columns.

    ``predictions`` and ``scores`` are by row, or by model if two are compared. The failure is
    ``clear`` if no rounding in the float models can undo it. The first row is ``data_row``, if it is one.
    """

    rows: tuple[Mapping[str, Cell], ...]
    predictions: tuple[str, ...]
    scores: tuple[tuple[Fraction, ...], ...]
    clear: bool
    data_row: int | None


class Swing(NamedTuple):
    """The largest swing in score lies from ``least``, which some rows reach, to ``most``."""

    least: Fraction
    most: Fraction


class Break(NamedTuple):
    """From a value like ``before`` to a higher one like ``after``, the score goes the wrong way ``by`` this."""

    before: str
    after: str
    by: Fraction


class TermDifference(NamedTuple):
    """From one value of a column to another, the two models' terms part ``by`` this much."""

    column: str
    between: tuple[Cell, Cell]
    by: Fraction


class Affected(NamedTuple):
    """Of the rows of the data that were ``examined``, ``covered`` are in the domain, and it fails at ``rows``."""

    rows: tuple[int, ...]
    covered: int
    examined: int


class Evidence(NamedTuple):
    """That a property holds, and a ``row`` to show that it is about something."""

    row: Mapping[str, Cell]
    splits: CaseSplits


def _figure(number: Fraction) -> str:
    return approximate(number, _FIGURES)


def _cells_text(cells: Mapping[str, Cell]) -> str:
    return shortened([equality(name, cell) for name, cell in cells.items()], ", ", _MOST_CELLS)


def _some_lines(lines: Sequence[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield f"  ... ({len(lines) - _MOST_LINES:,} more in the record)"


@dataclass(frozen=True, kw_only=True, repr=False)
class Proof(Judged):
    """Whether one property holds everywhere in the ``domain``, and if it fails, where and by how much."""

    _basis: ClassVar[str] = "property"

    name: str | None
    domain: tuple[str, ...]
    counterexample: Counterexample | None = None
    swing: Swing | None = None
    breaks: tuple[Break, ...] = ()
    terms: tuple[TermDifference, ...] = ()
    affected: Affected | None = None
    _claim: Property
    _subject: WholeSubject = field(compare=False)
    _evidence: Evidence | None = field(default=None, compare=False)

    @property
    def asked(self) -> dict[str, Any]:
        return asked_entry(self._claim)

    @property
    def property(self) -> str:
        """In words."""
        return statement(self._claim)

    def frame(self) -> "pd.DataFrame":
        """The counterexample's rows, with numbers and categories in the types that the estimator had."""
        from xlcverify.results.typed_rows import frame_of

        rows = () if self.counterexample is None else self.counterexample.rows
        return frame_of(rows, self._subject.models)

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"property": self.property}
        record |= {} if self.name is None else {"name": self.name}
        record |= {"asked": self.asked, "verdict": self.verdict, "domain": list(self.domain)}
        if (example := self.counterexample) is not None:
            record["counterexample"] = example._asdict() | {
                "rows": [dict(row) for row in example.rows],
                "predictions": list(example.predictions),
                "scores": [[*map(_figure, scores)] for scores in example.scores],
            }
        if self.swing is not None:
            record["swing"] = {"least": _figure(self.swing.least), "most": _figure(self.swing.most)}
        if self.breaks:
            record["breaks"] = [own._asdict() | {"by": _figure(own.by)} for own in self.breaks]
        if self.terms:
            record["terms"] = [
                {"column": column, "between": list(between), "by": _figure(by)}
                for column, between, by in self.terms
            ]
        if self.affected is not None:
            record["affected"] = self.affected._asdict() | {"rows": list(self.affected.rows)}
        return record | {"warnings": list(self.warnings), "obligations": self._obligation_entries()}

    def _outcome(self, example: Counterexample, place: int) -> str:
        scores = ", ".join(map(approximate, example.scores[place]))
        word = "score" if len(example.scores[place]) == 1 else "scores"
        return f"{literal(example.predictions[place])} ({word} {scores})"

    def _example_lines(self, example: Counterexample) -> Iterator[str]:
        first, *others = example.rows
        source = "This row" if example.data_row is None else f"Row {example.data_row} of the data"
        yield f"{source} gets {self._outcome(example, 0)}:"
        yield f"  {_cells_text(first)}"
        for second in others:
            changes = {name: cell for name, cell in second.items() if cell != first[name]}
            yield f"With {_cells_text(changes)}, it gets {self._outcome(example, 1)}."
        if isinstance(self._claim, SameAs):
            yield f"From {literal(self._claim.other_name)}, it gets {self._outcome(example, 1)}."

    def _swing_line(self, swing: Swing) -> str:
        match self._claim:
            case Independent():
                what = "The largest swing in score"
            case Monotone():
                what = f"The largest {'fall' if self._claim.rising else 'rise'} in score"
            case SameAs():
                what = "The largest difference in score"
            case Rule():
                what = "The furthest that the score is on the wrong side"
        least, most = map(approximate, swing)
        return f"{what} is {least}." if least == most else f"{what} is between {least} and {most}."

    def _measures(self) -> Iterator[str]:
        if self.swing is not None:
            yield self._swing_line(self.swing)
        if self.breaks:
            yield f"The order breaks in {plural(len(self.breaks), 'place')}:"
            yield from _some_lines(
                [
                    f"by {approximate(by)} "
                    + (f"within {before}" if before == after else f"from {before} to {after}")
                    for before, after, by in self.breaks
                ]
            )
        if self.terms:
            yield "The terms that differ most:"
            yield from _some_lines(
                [
                    f"by {approximate(by)} between {equality(name, one)} and {equality(name, other)}"
                    for name, (one, other), by in self.terms
                ]
            )
        if (affected := self.affected) is not None:
            covered = plural(affected.covered, "row")
            yield f"It fails at {len(affected.rows):,} of the {covered} of the data that it is about."

    def _problems(self) -> Iterator[str]:
        """The same lines for the terminal, for JUnit and for pytest."""
        if self.counterexample is not None:
            yield from self._example_lines(self.counterexample)
        yield from self._measures()
        for obligation in self.obligations:
            if obligation.status == "unknown":
                yield f"Not confirmed ({obligation.claim}): {obligation.detail}"

    def _lines(self) -> Iterator[str]:
        heading = {"certified": "Holds", "refuted": "Fails"}.get(self.verdict, "Open")
        name = "" if self.name is None else f" ({escaped(self.name)})"
        yield f"{heading}{name}: {self.property}  [{self.verdict}]"
        yield from (f"  {line}" for line in self._problems())
        yield from (f"  Domain: {line}" for line in self.domain)
        if self.certified:
            yield from (f"  {line}" for line in self._findings())
        yield from (f"  Warning: {warning}" for warning in self.warnings)


class Proofs(Results[Proof]):
    """One result per property. No property is a ``RowError``."""

    _noun = "property"

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> Proof: ...
        @overload
        def __getitem__(self, index: slice) -> Results[Proof]: ...
        def __getitem__(self, index: int | slice) -> Proof | Results[Proof]: ...
        def __iter__(self) -> Iterator[Proof]: ...

    def _lines(self) -> Iterator[str]:
        yield from (f"{proof}\n" for proof in self)
        yield Tally.of(self).totals(self._noun)
