"""Where claims come from: a file of either form, or Python's records and results."""

import os
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

from xlcverify.formats import files, json_lines
from xlcverify.formats.claims.anchors import is_anchor_object
from xlcverify.formats.claims.records import InRow, from_record
from xlcverify.formats.claims.sent import SentTables
from xlcverify.formats.claims.stated import Stated
from xlcverify.formats.claims.xpxlc_lines import from_lines
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError

_CONTENT = re.compile(r'\s*(?:\{\s*"|\[\s*\{|Expl[:_]|.*\n.)')


def require_not_content(source: object) -> None:
    """A string is a path, but may be what should have been in the file."""
    if isinstance(source, str) and _CONTENT.match(source[:1000]) and not os.path.exists(source):  # noqa: PTH110
        raise InputError(
            "the claims are given as text, where a file's path is expected; save the text and give "
            "that file, or in Python give the object that it was made from, such as DiCE's result"
        )


def _from_file(
    model: Model, in_row: InRow, path: files.StrPath, tables: SentTables | None
) -> list[Stated]:
    """The first line that is neither empty nor a comment tells the two forms apart."""
    with files.open_binary(path) as stream, files.decoded(stream) as text, files.file_errors(path):
        if tables is not None and tables.is_in(stream, path):
            return tables.from_file(stream, path)
        head: list[str] = []
        for line in text:
            head.append(line)
            if line.strip() and not line.lstrip().startswith(("#", "//")):
                break
        lines = chain(head, text)
        if not head or not head[-1].lstrip().startswith(("{", "[")):
            if model.has_text:
                raise InputError(
                    f"{files.display_name(path)}: claims about text are JSON Lines of records; give those"
                )
            if model.has_view:
                raise InputError(
                    f"{files.display_name(path)}: xpxlc knows no links or derived columns; "
                    "give JSON Lines of records, or the model without them"
                )
            return from_lines(model, files.display_name(path), lines)
        return [
            from_record(model, in_row, number, place, record)
            for number, (place, record) in enumerate(json_lines.records(lines, path), 1)
        ]


def _is_result(item: object) -> bool:
    return hasattr(item, "verdict")


def _from_objects(model: Model, in_row: InRow, source: Any) -> list[Stated]:
    is_one = isinstance(source, Mapping) or _is_result(source) or is_anchor_object(source)
    items: Any = [source] if is_one else source
    claims = []
    for number, item in enumerate(items, 1):
        record = item.to_dict() if _is_result(item) else item
        claims.append(from_record(model, in_row, number, f"claim {number}", record))
    return claims


def read_claims(
    source: Any, model: Model, in_row: InRow = lambda _: None, tables: SentTables | None = None
) -> list[Stated]:
    """From a file's path, or from records and results. With ``tables``, also from a table of reasons."""
    if tables is not None and tables.is_frame(source):
        return tables.from_frame(source)
    if isinstance(source, str | os.PathLike):
        claims, name = _from_file(model, in_row, source, tables), files.display_name(source)
    else:
        claims, name = _from_objects(model, in_row, source), "the claims"
    if not claims:
        raise InputError(
            f"{name}: there are no claims; give JSON Lines of records, xpxlc's Expl: lines, "
            "or a table of reasons with --id"
        )
    return claims
