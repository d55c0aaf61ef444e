"""The file that ``reasons --export`` writes, as claims: one for each line."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count, takewhile

from xlcverify.claims.sent_reasons import SentReason
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.sent.labels import Labels
from xlcverify.formats.claims.sent.lines import Line, counting_number, lines_of, skipped_note
from xlcverify.formats.claims.stated import Stated
from xlcverify.formats.claims.stated_reasons import StatedReason, StatedReasons
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.decimals import DecimalStyle
from xlcverify.formats.tables.export import as_written
from xlcverify.formats.tables.opening import Table
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError, located

_PARTS = ("code", "reason", "condition")
_PRECISION = ("precision_lower", "precision_upper")
_CLAIM_NOTHING = ("verdict", "notes")

SIGNATURE = ("row", "prediction", *(f"{part}_1" for part in _PARTS))


def _plain(name: str) -> str:
    return name.strip().casefold()


def is_export(header: Sequence[str]) -> bool:
    return set(SIGNATURE) <= set(map(_plain, header))


class Export:
    def __init__(self, table: Table, model: Model, labels: Labels, id_column: str | None) -> None:
        self._table, self._model, self._labels = table, model, labels
        names = set(map(_plain, table.header))
        self._numbers = list(takewhile(lambda n: f"condition_{n}" in names, count(1)))
        wanted = ["row", "prediction", "sufficient", *_PRECISION]
        wanted += [f"{part}_{number}" for number in self._numbers for part in _PARTS]
        with located(table.name):
            header = Header(table.header, wanted)
            self._places = {name: at for name in wanted if (at := header.find(name)) is not None}
            self._id = None if id_column is None else Header(table.header, ()).find(id_column)
        read = [*self._places.values(), *([] if self._id is None else [self._id])]
        self._notes = skipped_note(table, read, _CLAIM_NOTHING)
        self._style = DecimalStyle((), table.delimiter)

    def _cell(self, line: Line, name: str) -> str:
        return self._text(line, self._places[name]) if name in self._places else ""

    def _text(self, line: Line, place: int) -> str:
        """A Parquet file's apostrophes are the user's own."""
        text = line.cells[place].strip()
        return text if self._table.typed else as_written(text)

    def _reason(self, line: Line, number: int) -> StatedReason | None:
        """Where the wording has no text, the cell has the feature's name."""
        code, text, condition = (self._cell(line, f"{part}_{number}") for part in _PARTS)
        if not condition:
            if code or text:
                raise InputError(
                    f"'condition_{number}' is empty; fill it in, or remove such columns"
                )
            return None
        known_code, known_text = self._labels.codes.find(code), self._labels.texts.find(text)
        sent = SentReason(
            number,
            code=known_code.code if known_code else code or None,
            text=known_text.text if known_text and not known_text.code else text or None,
        )
        return StatedReason(sent, condition)

    def _precision(self, line: Line) -> tuple[Fraction, Fraction] | None:
        cells = [self._cell(line, name) for name in _PRECISION]
        if not any(cells):
            return None
        with located("the precision"):
            lower, upper = (js.number(self._style.plain(cell)) for cell in cells)
            if lower > upper:
                raise InputError("the lower end is above the upper; swap them")
        return lower, upper

    def _stated(self, line: Line) -> StatedReasons:
        reasons = (self._reason(line, number) for number in self._numbers)
        with located("column 'sufficient'"):
            said = self._cell(line, "sufficient")
            sufficient = js.choice(said, ["yes", "no"]) == "yes" if said else None
        return StatedReasons(
            reasons=list(filter(None, reasons)),
            is_ordered=True,
            is_by_feature=True,
            top=len(self._numbers),
            sufficient=sufficient,
            precision=self._precision(line),
        )

    def _claim(self, number: int, line: Line) -> Stated:
        claim = Stated(
            number=number,
            place=line.place,
            row=counting_number(self._table, line, self._places["row"]),
            id=None if self._id is None else self._text(line, self._id),
            notes=self._notes,
        )
        try:
            if not (label := self._cell(line, "prediction")):
                raise InputError("it has no prediction; explain the row again, or remove the line")
            prediction = self._model.class_named(label)
            return replace(claim, prediction=prediction, reasons=self._stated(line))
        except InputError as error:
            return replace(claim, error=str(error))

    def claims(self) -> list[Stated]:
        return [self._claim(number, line) for number, line in enumerate(lines_of(self._table), 1)]
