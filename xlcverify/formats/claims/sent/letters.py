"""A lender's table as claims, one for each *letter*: the reasons that one applicant was sent.

A wide table has a letter on each line, in several columns or in one cell. A long table has one
reason on each line, and all the lines of an applicant make a letter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from xlcverify.claims.sent_reasons import SentReason
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.sent.header import reason_columns, require_some_reasons
from xlcverify.formats.claims.sent.labels import Labels
from xlcverify.formats.claims.sent.lines import Line, counting_number, lines_of, skipped_note
from xlcverify.formats.claims.stated import Stated
from xlcverify.formats.claims.stated_reasons import MOST_REASONS, StatedReason, StatedReasons
from xlcverify.formats.tables.columns import Header, column_names
from xlcverify.formats.tables.opening import Table
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def _key_column(table: Table, id_column: str | None) -> tuple[int, bool]:
    """The column that says whom a line is about, and whether it has ids or the rows' numbers."""
    header = Header(table.header, ())
    if id_column is not None:
        return header.require(id_column), True
    if (place := header.find("row")) is None:
        raise InputError(
            "name the column of ids that it shares with the rows, with --id (id_column in Python)"
        )
    return place, False


class Letters:
    def __init__(
        self,
        table: Table,
        model: Model,
        labels: Labels,
        id_column: str | None,
        named: Sequence[str],
    ) -> None:
        self._table, self._labels = table, labels
        features = set(column_names(model))
        with located(table.name):
            if not named and not features.isdisjoint(table.header):
                require_some_reasons(table.header, features)  # It may be of counterfactuals.
            self._key, self._has_ids = _key_column(table, id_column)
            self._columns = reason_columns(table.header, named, self._key, features)
        read = {self._key, *(slot[0] for slot in self._columns.slots)}
        if self._columns.rank is not None:
            read.add(self._columns.rank)
        self._notes = skipped_note(table, read, features)
        first = min(slot[0] for slot in self._columns.slots)
        later = () if named else range(first, len(table.header))
        self._unnamed = [place for place in later if not table.header[place].strip()]
        # Looked up by type as well, since the number 1 and the text 1 may be different codes.
        self._reasons_in = lru_cache(1 << 16, typed=True)(labels.reasons_in)

    def _reasons_on(self, line: Line) -> Iterator[SentReason]:
        for place in self._unnamed:
            if line.cells[place].strip():
                raise InputError(
                    f"column {place + 1} has no name, and {quoted(line.cells[place])} in it may be "
                    "a reason; give each column a name of its own"
                )
        for slot in self._columns.slots:
            for column in slot:
                with located(f"column {quoted(self._table.header[column])}"):
                    reasons = self._reasons_in(line.cells[column])
                if reasons:
                    yield from reasons
                    break

    def _rank_on(self, line: Line, column: int) -> int:
        with located(f"column {quoted(self._table.header[column])}"):
            rank = js.number(line.cells[column]) if line.cells[column].strip() else None
            if rank is None or rank < 0 or rank.denominator != 1:
                raise InputError("give each reason's rank as a whole number, the lowest first")
        return int(rank)

    def _add(self, sent: list[SentReason], line: Line, rank: int | None, *, is_alone: bool) -> None:
        """Add the line's reasons to those of its letter. It ``is_alone`` if the letter has no other line."""
        reasons = list(self._reasons_on(line))
        if len(reasons) > 1 and rank is None and not is_alone:
            raise InputError(
                "it has several reasons, and its applicant has several lines, which may be one letter "
                "or more; keep one line, or give each reason its own"
            )
        for reason in reasons:
            is_link = reason.feature in self._labels.links  # Its columns make one reason.
            if not (is_link and any(other.feature == reason.feature for other in sent)):
                place = len(sent) if rank is None else self._rank_on(line, rank)
                sent.append(replace(reason, place=place))
        if len(sent) > MOST_REASONS:
            raise InputError(
                f"one applicant's reasons are over the limit of {MOST_REASONS:,}; check the ids"
            )

    def _claim(self, lines: Sequence[Line]) -> Stated | None:
        """None if the letter has no reasons. A reason that cannot be read is an error for it alone."""
        first, rank = lines[0], self._columns.rank
        if rank is not None and not any(line.cells[rank].strip() for line in lines):
            rank = None
        claim = Stated(
            number=0,
            place=first.place,
            row=None if self._has_ids else counting_number(self._table, first, self._key),
            id=first.cells[self._key].strip() if self._has_ids else None,
            notes=self._notes,
            is_gathered_by_id=self._has_ids and len(self._columns.slots) == 1,
        )
        sent: list[SentReason] = []
        for line in lines:
            try:
                self._add(sent, line, rank, is_alone=len(lines) == 1)
            except InputError as error:
                return replace(claim, place=line.place, error=str(error))
        reasons = [StatedReason(reason) for reason in sorted(sent, key=lambda one: one.place)]
        stated = StatedReasons(reasons=reasons, is_ordered=rank is not None, is_by_feature=False)
        return replace(claim, reasons=stated) if reasons else None

    def _applicant_on(self, line: Line) -> str | int:
        """Only the rows can tell whether the ids 7 and 07 are one applicant's, so ids stay as spelt."""
        if self._has_ids:
            return line.cells[self._key].strip()
        return counting_number(self._table, line, self._key)

    def _grouped(self) -> list[list[Line]]:
        if len(self._columns.slots) > 1:
            return [[line] for line in lines_of(self._table)]
        by_applicant: dict[str | int, list[Line]] = {}
        for line in lines_of(self._table):
            by_applicant.setdefault(self._applicant_on(line), []).append(line)
        return list(by_applicant.values())

    def claims(self) -> list[Stated]:
        found = filter(None, map(self._claim, self._grouped()))
        claims = [replace(claim, number=number) for number, claim in enumerate(found, 1)]
        for claim in claims:
            if claim.id == "":
                name = quoted(self._table.header[self._key])
                raise InputError(f"{claim.place}: column {name} is empty; give every line its id")
        return claims
