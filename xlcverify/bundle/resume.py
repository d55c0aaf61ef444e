"""Taking up a bundle whose run was cut short: the rows that it finished."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from xlcverify.bundle.folder import LINE_FILES, BundleFolder
from xlcverify.bundle.lines import row_record
from xlcverify.model.rows import RawRow, read_row
from xlcverify.results.base import RowError
from xlcverify.support.errors import InputError
from xlcverify.tasks.job import Job


def _is_whole(lines: Sequence[bytes]) -> bool:
    try:
        return all(line.endswith(b"\n") and "row" in json.loads(line) for line in lines)
    except (ValueError, TypeError):
        return False


def _is_same_row(job: Job[Any], stored: Mapping[str, Any], raw: RawRow | None) -> bool:
    if raw is None:
        return False
    if "error" in stored:
        return raw.number == stored["row"] and isinstance(job(raw), RowError)
    try:
        return stored == row_record(raw.number, raw.id, read_row(job.model, raw).cells())
    except InputError:
        return False


def keep_finished_rows(folder: BundleFolder, job: Job[Any], rows: Iterator[RawRow]) -> int:
    """Cut the line files back to the rows that all of them hold whole, and take those from ``rows``.

    Returns how many there are.
    """
    kept = 0
    with ExitStack() as stack:
        streams = [stack.enter_context((folder.path / name).open("a+b")) for name in LINE_FILES]
        ends = [stream.seek(0) for stream in streams]
        for lines in zip(*streams, strict=False):
            if not _is_whole(lines):
                break
            stored = json.loads(lines[0])
            if not _is_same_row(job, stored, next(rows, None)):
                raise InputError(
                    f"{folder.name}: cannot resume, since row {stored['row']} changed; "
                    "restore it, or give --overwrite (overwrite=True in Python)"
                )
            ends = [stream.tell() for stream in streams]
            kept += 1
        for stream, end in zip(streams, ends, strict=True):
            stream.truncate(end)
    return kept
