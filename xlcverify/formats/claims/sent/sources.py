"""Telling a table of reasons from other claims, and opening it from a file or a frame."""

import io
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from xlcverify.formats.claims.sent.exports import SIGNATURE, Export, is_export
from xlcverify.formats.claims.sent.header import USUAL_NAMES
from xlcverify.formats.claims.sent.labels import Labels
from xlcverify.formats.claims.sent.letters import Letters
from xlcverify.formats.claims.stated import Stated
from xlcverify.formats.files import StrPath
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.tables.containers import given_rows
from xlcverify.formats.tables.decimals import Plain
from xlcverify.formats.tables.opening import Table, table_in
from xlcverify.formats.tables.wording import Wording
from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Model
from xlcverify.model.estimator_categories import null_of
from xlcverify.support.errors import InputError

_BINARY_TABLES = (b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0")
_MARKS_AND_PADDING = b"\xef\xbb\xbf\xff\xfe\0 \t"
_FRAME = "the table of reasons"


def _text(cell: Any) -> str:
    """A frame's cell as a file would hold it."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return "\n".join(map(_text, cell))
    if isinstance(cell, str):
        return cell
    return "" if null_of(cell) else Plain(label_of(cell))


def _frame_as_table(frame: Any) -> Table:
    if any(getattr(getattr(frame, "index", None), "names", ())):
        frame = frame.reset_index(allow_duplicates=True)  # The ids may be pandas' index.
    rows = given_rows(frame)
    if (first := next(rows, None)) is None:
        raise InputError(f"{_FRAME} is empty; give at least one line")
    records = (
        (number, [_text(cell) for cell in row.cells])
        for number, row in enumerate(chain([first], rows), 1)
    )
    return Table(_FRAME, ",", [str(name) for name in first.names or ()], [], records)


@dataclass(frozen=True)
class SentTables:
    """``columns`` hold the reasons, if the user named them.

    A table ``is_expected`` if an option was given that other claims seldom need.
    """

    model: Model
    wording: Wording
    id_column: str | None
    columns: Sequence[str]
    encoding: str | None
    is_expected: bool

    def is_in(self, stream: io.BufferedReader, path: StrPath) -> bool:
        """Judged from the first bytes, which stay unread."""
        start = stream.peek(1 << 16)
        if start.startswith(_BINARY_TABLES):
            return True
        lines = start.translate(None, _MARKS_AND_PADDING).splitlines()
        said = [line for line in lines if line and not line.startswith((b"#", b"//"))]
        is_json = bool(said) and said[0].startswith((b"{", b"["))
        if is_json or any(line.startswith((b"Expl:", b"Expl_")) for line in said):
            return False
        return self.is_expected or format_suffix(path) in (".csv", ".tsv")

    @staticmethod
    def is_frame(source: object) -> bool:
        return hasattr(source, "columns")

    def _claims(self, table: Table) -> list[Stated]:
        labels = Labels(self.model, self.wording)
        if is_export(table.header) and not self.columns:
            claims = Export(table, self.model, labels, self.id_column).claims()
        else:
            claims = Letters(table, self.model, labels, self.id_column, self.columns).claims()
        if not claims:
            raise InputError(f"{table.name}: there are no reasons under the header; add some")
        return [replace(claim, is_from_table=True) for claim in claims]

    def from_file(self, stream: io.BufferedReader, path: StrPath) -> list[Stated]:
        wanted = [self.id_column or "row", *(self.columns or [*USUAL_NAMES, *SIGNATURE, "rank"])]
        with ExitStack() as stack:
            return self._claims(table_in(stream, path, wanted, self.encoding, None, stack))

    def from_frame(self, frame: Any) -> list[Stated]:
        return self._claims(_frame_as_table(frame))
