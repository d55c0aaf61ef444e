"""The records in the lines of a CSV file, or of one with another delimiter."""

from collections.abc import Iterable, Iterator
from itertools import chain

from xlcverify.formats.tables.csv_parser import csv
from xlcverify.formats.tables.workbooks import Record
from xlcverify.support.errors import InputError


class DelimitedText:
    """``lines`` are those not yet read, and ``next_line`` is the number of the next to be parsed.

    If it is ``padded``, spaces after a delimiter are no part of a cell.
    """

    def __init__(self, lines: Iterable[str], name: str, delimiter: str, *, padded: bool) -> None:
        self.lines, self.next_line = iter(lines), 1
        self.name, self.delimiter, self.padded = name, delimiter, padded

    def records(self) -> Iterator[Record]:
        """No line is read beyond the last one of the record that is yielded."""
        return self.records_in(self.lines)

    def records_in(self, lines: Iterable[str]) -> Iterator[Record]:
        """Of lines that were taken from this text, and are the next to be parsed."""
        exhausted = False

        def source() -> Iterator[str]:
            nonlocal exhausted
            yield from chain(lines)  # Closing this generator must not close the file's.
            exhausted = True

        reader = csv.reader(source(), delimiter=self.delimiter, skipinitialspace=self.padded)
        first = self.next_line
        try:
            for cells in reader:
                if exhausted:  # The reader looks past a record's last line only inside quotes.
                    raise csv.Error("a quotation mark is never closed")
                start, self.next_line = self.next_line, first + reader.line_num
                if cells and (len(cells) > 1 or not cells[0].isspace()):
                    yield start, cells
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {self.next_line}: {error}; "
                "close the quote, or double it inside quotes"
            ) from None
