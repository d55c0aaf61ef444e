"""About how many rows a table has, found cheaply. It serves to show progress, and decides nothing.

A text file's size is set against the bytes that its first rows take. The reader's own place in the
file would not do: it runs a thousand lines or more ahead of the results.
"""

import io
import os
import zlib
from collections.abc import Collection, Mapping, Sized
from contextlib import suppress
from typing import Any

from xlcverify.formats.files import STDIN, StrPath, decoded, real_path
from xlcverify.formats.tables.containers import is_one_row
from xlcverify.formats.tables.opening import delimited
from xlcverify.support.errors import InputError

_SAMPLE_BYTES = 1 << 20


def _unzipped(start: bytes) -> tuple[bytes, int]:
    """A sample of the content, and how many of the file's bytes it takes."""
    if not start.startswith(b"\x1f\x8b"):
        return start, len(start)
    unzip = zlib.decompressobj(zlib.MAX_WBITS | 16)
    sample = unzip.decompress(start, _SAMPLE_BYTES)
    return sample, len(start) - len(unzip.unused_data or unzip.unconsumed_tail)


def _records_in(sample: bytes, wanted: Collection[str], encoding: str | None) -> int:
    count = 0
    stream: io.BufferedReader = io.BufferedReader(io.BytesIO(sample))
    # The sample may end inside a character or a quoted cell.
    with suppress(InputError, UnicodeError), decoded(stream, encoding) as text:
        for _ in delimited(iter(text), "", wanted).records:
            count += 1
    return count


def _rows_in_file(path: StrPath, wanted: Collection[str], encoding: str | None) -> int | None:
    file = real_path(path)
    if path == STDIN or file.is_relative_to("/dev/fd") or not file.is_file():
        return None  # Reading from it would take rows from the run.
    with file.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES)
        if start.startswith(b"PAR1\x15"):
            from pyarrow import parquet

            return int(parquet.read_metadata(stream).num_rows)
    sample, taken = _unzipped(start)
    if not sample or sample.startswith((b"PK\x03\x04", b"PAR1\x15")):
        return None
    return round(_records_in(sample, wanted, encoding) * file.stat().st_size / taken) or None


def estimated_rows(rows: Any, wanted: Collection[str], encoding: str | None) -> int | None:
    """None for a pipe, a workbook, an iterator, or a bad file, which is the reader's to report.

    ``wanted`` are the names that tell the header.
    """
    if isinstance(rows, str | os.PathLike):
        try:
            return _rows_in_file(rows, wanted, encoding)
        except (OSError, ValueError, zlib.error):
            return None
    if is_one_row(rows):
        return 1
    if hasattr(rows, "shape"):
        return int(rows.shape[0])
    if isinstance(rows, Mapping):
        rows = next(iter(rows.values()))
    return len(rows) if isinstance(rows, Sized) else None
