"""Writing report.html: a layout that is the same for every bundle, with the bundle's data in it.

The layout is joined from the files in ``page/``, and does all the wording and arithmetic. The data is
defined by the checker, which also lists the hash of each layout. So a change to the page needs only
its new hash in ``checker/page.py``, and no earlier page has to be kept.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from xlcverify.bundle.folder import MODEL, REPORT, records
from xlcverify.checker.effort import effort_of
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.page_data import PageData, head_for_page, record_for_page, row_for_page
from xlcverify.formats.files import STDIN, StrPath, replacing
from xlcverify.model.classifier import Model

_SCRIPTS = (
    "data",
    "elements",
    "numbers",
    "rulings",
    "formulas",
    "domains",
    "plots",
    "model",
    "assumptions",
    "summary",
    "overview",
    "sentences",
    "explanations",
    "reasons",
    "notes",
    "filters",
    "list",
    "properties",
    "main",
)
_AMPLE_EFFORT = 1000  # The model has been loaded, so the checker's reading of it will end.


def _source(name: str) -> str:
    return resources.files("xlcverify.bundle").joinpath("page", name).read_text("utf-8")


@cache
def _layout() -> tuple[bytes, bytes]:
    """What stands before the data, and after it."""
    script = "\n".join(_source(f"{name}.js") for name in _SCRIPTS)
    page = _source("page.html").replace("/*STYLE*/", _source("page.css"))
    before, after = page.replace("/*SCRIPT*/", script).encode().split(b"/*DATA*/")
    return before, after


def layout_sha256() -> str:
    return hashlib.sha256(b"".join(_layout())).hexdigest()


def names_of(model: Model, table: StrPath | None = None) -> dict[str, str]:
    """The names of the files that were read, without their folders, for the title."""
    paths = {"model": next(iter(model.source_files), None), "rows": table}
    return {role: Path(path).name for role, path in paths.items() if path and path != STDIN}


def _records_for_page(folder: Path, manifest: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    if "properties" in manifest:
        yield from map(record_for_page, records(folder))
        return
    with (folder / "rows.jsonl").open("rb") as rows:
        for line, result in zip(rows, records(folder), strict=True):
            yield row_for_page(json.loads(line), result, manifest["options"]["forbid"])


def write_report(folder: Path, manifest: Mapping[str, Any]) -> str:
    """Of a folder that holds the model and the lines. Returns the model's fingerprint."""
    manifest = json.loads(json.dumps(manifest))  # As the checker will read it.
    model_json = (folder / MODEL).read_bytes()
    with effort_of(_AMPLE_EFFORT):
        fingerprint = read_model_file(model_json).fingerprint
    before, after = _layout()
    with replacing(folder / REPORT) as stream:
        stream.write(before)
        data = PageData(stream.write)
        data.add(head_for_page(manifest, model_json, fingerprint))
        for record in _records_for_page(folder, manifest):
            data.add(record)
        data.end()
        stream.write(after)
    return fingerprint
