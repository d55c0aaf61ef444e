"""The bundle's rows are those of your file, with their ids, and none is left out without a reason.

The file and the bundle are read side by side, by row number. A row of the file that the bundle
lacks is *accounted for* if it is outside the stated selection, or if the bundle is of one class and
the model, as computed here, gives the row another. Whatever cannot be read is unconfirmed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xlcverify.checker.features import Cell, Feature
from xlcverify.checker.findings import FALSE, UNCONFIRMED, Finding, Record, need
from xlcverify.checker.log import Log
from xlcverify.checker.model import Cells, Model, Row
from xlcverify.checker.options import Options
from xlcverify.checker.selection import RowNumbers, Selection


class OwnRow(NamedTuple):
    """Its cells as a bundle would store them, or else the `problem` that there was in reading them.

    `ids` has its text in the column of ids or, if none is named, in each column that could be it.
    """

    number: int
    ids: Mapping[str, str | None]
    cells: Sequence[Cell] = ()
    problem: str | None = None


def is_same_cell(feature: Feature, own: Cell, stored: Cell) -> bool:
    return own == stored or feature.value_of(own) == feature.value_of(stored)


class Ids:
    """Older bundles do not name their column of ids. Then one column must have every one of them."""

    def __init__(self, named_column: str | None, bundle_names_one: bool) -> None:
        self.named_column = named_column
        self.bundle_names_one = bundle_names_one
        self.agreeing_columns: list[str] | None = None

    def compare(self, row: Record, own: OwnRow) -> None:
        if "id" not in row and not self.bundle_names_one:
            return
        if own.problem is not None and not own.ids:
            return  # That row is unconfirmed in any case.
        agreeing = [column for column, text in own.ids.items() if text == row.get("id")]
        if self.named_column is not None and own.ids:
            need(agreeing, f"--rows: the id differs: the file has {own.ids[self.named_column]}")
        if self.agreeing_columns is not None:
            agreeing = [column for column in agreeing if column in self.agreeing_columns]
        self.agreeing_columns = agreeing

    def conclude(self, log: Log) -> None:
        if self.agreeing_columns:
            log.note(f"the ids are those of the column {self.agreeing_columns[0]}")
        elif self.agreeing_columns is not None:
            reason = "no column of the file has the bundle's ids; name theirs with --id"
            if self.named_column is not None:
                reason = f"the file has no column {self.named_column}; name the ids' with --id"
            log.add(Finding(UNCONFIRMED, reason))


class Comparison:
    """`overrides` are the options that the auditor states in place of the bundle's."""

    def __init__(
        self,
        own_rows: Iterator[OwnRow],
        model: Model,
        options: Options,
        overrides: Mapping[str, str],
    ) -> None:
        self.own_rows = own_rows
        self.model = model
        self.options = options
        self.selection = options.selection
        if "selection" in overrides:
            self.selection = Selection(overrides["selection"])
        id_column = overrides.get("id_column", options.reading.get("id_column"))
        self.ids = Ids(id_column, bundle_names_one="id_column" in options.reading)
        self.last_read = 0
        self.failure: Exception | None = None
        self.not_selected = RowNumbers()
        self.of_another_class = RowNumbers()
        self.unaccounted = RowNumbers()

    def read_up_to(self, number: int | None) -> OwnRow | None:
        """The file's row with this number. Those before it are not in the bundle."""
        try:
            for own in self.own_rows:
                self.last_read = own.number
                if own.number == number:
                    return own
                self.leave_out(own)
        except Exception as error:  # noqa: BLE001
            self.failure = error
        return None

    def leave_out(self, own: OwnRow) -> None:
        only_class = self.options.only_class
        if self.selection is not None and own.number not in self.selection:
            self.not_selected.add(own.number)
        elif only_class is not None and self.prediction_of(own) not in (None, only_class):
            self.of_another_class.add(own.number)
        else:
            self.unaccounted.add(own.number)

    def cells_of(self, own: OwnRow) -> Cells:
        return dict(zip(self.model.features, own.cells))

    def prediction_of(self, own: OwnRow) -> str | None:
        """None if the row cannot be read, or is outside the domain."""
        if own.problem is not None:
            return None
        try:
            return self.model.predict(self.cells_of(own), self.model.classes)
        except Finding:
            return None

    def compare(self, row: Record) -> None:
        """Raises what is wrong with this line of rows.jsonl."""
        own = self.read_up_to(row["row"])
        if own is None:
            need(self.failure is not None, "--rows: the file has no such row")
            return
        self.ids.compare(row, own)
        if "error" in row:
            reason = "--rows: it is stored as an error, and the file's row can be explained"
            need(not self.can_be_explained(own), reason, UNCONFIRMED)
            return
        need(own.problem is None, f"--rows: {own.problem}", UNCONFIRMED)
        for feature, stored, cell in zip(self.model.features.values(), row["cells"], own.cells):
            if not is_same_cell(feature, cell, stored):
                shown = "no value" if cell is None else f"{cell!r:.200}"
                raise Finding(FALSE, f"--rows: {feature.name} differs: the file has {shown}")

    def can_be_explained(self, own: OwnRow) -> bool:
        if self.prediction_of(own) in (None, self.options.versus):
            return False
        cells = self.cells_of(own)
        is_beyond = bool(Row(self.model, cells).widened_domains())
        is_widened = is_beyond or self.model.has_new_combination(cells)
        return not (self.options.strict_domain and is_widened)

    def conclude(self, count: int, log: Log) -> None:
        self.read_up_to(None)
        if self.failure is None:
            log.note(f"the bundle has {count} rows, of {self.last_read} in the file")
        elif self.selection is not None and self.last_read >= self.selection.end:
            log.note(f"the file could not be read past row {self.last_read}, which is not needed")
        else:
            log.add(self.failure)
        self.ids.conclude(log)

        if self.selection is not None and self.not_selected.count:
            log.note(f"left out: {self.not_selected}, outside the selection {self.selection.text}")
        if self.of_another_class.count:
            log.note(f"left out: {self.of_another_class}, not predicted {self.options.only_class}")
        if self.unaccounted.count:
            reason = f"left out: {self.unaccounted}, which the bundle does not account for"
            if self.selection is None:
                reason += "; if only some rows were to be audited, give them with --selection"
            log.add(Finding(UNCONFIRMED, reason))
