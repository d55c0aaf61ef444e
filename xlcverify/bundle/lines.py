"""What a bundle stores of one row: a line in each of three files, and perhaps proofs."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from xlcverify.bundle.folder import LINE_FILES
from xlcverify.results.base import RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.reasons import Reasons

Storable = Certificate | Reasons | RowError


class Lines(NamedTuple):
    """The very bytes, in the order of ``LINE_FILES``."""

    row: bytes
    certificate: bytes
    result: bytes


def line_of(record: Mapping[str, Any]) -> bytes:
    return (json.dumps(record) + "\n").encode()


def row_record(number: int, row_id: str | None, cells: object) -> dict[str, Any]:
    """A row as ``rows.jsonl`` holds it."""
    identity = {} if row_id is None else {"id": row_id}
    return {"row": number, **identity, "cells": cells}


def lines_of(result: Storable) -> Lines:
    record = line_of(result.to_dict())
    if isinstance(result, RowError):
        return Lines(record, record, record)
    evidence = result._evidence
    assert evidence is not None
    row = row_record(result.row, result.id, evidence.cells)
    certificate: dict[str, Any] = {
        "row": result.row,
        "order": evidence.order,
        "tree": evidence.tree,
    }
    certificate |= {"splits": evidence.splits} if evidence.splits else {}
    certificate |= {"escapes": evidence.escapes} if evidence.escapes else {}
    certificate |= {"no_change": evidence.no_change} if evidence.no_change else {}
    return Lines(line_of(row), line_of(certificate), record)


def proofs_of(result: Storable) -> Mapping[str, str]:
    """The text of each proof, by its file's suffix."""
    if isinstance(result, RowError) or result._evidence is None:
        return {}
    return result._evidence.proofs


def stored_lines(folder: Path) -> Iterator[Lines]:
    with ExitStack() as stack:
        streams = [stack.enter_context((folder / name).open("rb")) for name in LINE_FILES]
        yield from map(Lines, *streams)
