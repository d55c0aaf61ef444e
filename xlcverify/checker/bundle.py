"""A whole bundle: its manifest, its files, and then every row.

The hashes catch accidents only, and no claim rests on them. The rows must be as many as the
manifest says, in ascending order and the same in all three files, so none is dropped or repeated.
Claims about the whole model, which belong to no row, would be checked in `check_contents`.
"""

from __future__ import annotations

import csv
import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from xlcverify.checker.arithmetic import NUMBER, canonical_json
from xlcverify.checker.features import NumericFeature, Value
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Finding,
    Record,
    need,
    only_keys,
    parse_json,
    typed,
)
from xlcverify.checker.log import Log
from xlcverify.checker.marginals import read_marginals
from xlcverify.checker.model_file import LATEST_VERSION, ModelFile, read_model_file
from xlcverify.checker.records import Entry
from xlcverify.checker.row_checker import TABLE_FILES, RowChecker, check_lines_agree

LINE_FILES = ("rows.jsonl", "results.jsonl", "certificates.jsonl")
MANIFEST_KEYS = {"format", "version", "rows", "files", "versions", "options", "report_version"}


class Yours(NamedTuple):
    """What the auditor has of their own, to compare with the bundle."""

    model: Path | None = None
    rows: Path | None = None


def check_bundle(folder: Path, yours: Yours, write: Callable[[str], object]) -> int:
    """Writes each line of the outcome, and returns the exit code."""
    log = Log(write)
    try:
        check_contents(folder.resolve(), yours, log)
    except Exception as error:  # noqa: BLE001
        log.add(error)
    return log.conclude()


def check_contents(folder: Path, yours: Yours, log: Log) -> None:
    manifest = read_manifest(folder)
    version = manifest["version"]
    check_hashes(folder, manifest["files"], log)

    log.place = "model.json"
    stored = read_model_file((folder / "model.json").read_bytes(), version)
    need(version < 3 or stored.version == 3, "not a model of this version", MALFORMED)
    log.note(f"model fingerprint: {stored.fingerprint}")
    tables = {}
    for name in TABLE_FILES:
        if name in manifest["files"]:
            log.place = name
            tables[name] = read_marginals((folder / name).read_bytes(), stored.model)
    checker = RowChecker(stored.model, tables, manifest["options"], version)

    if yours.model is not None:
        log.place = "--model"
        check_same_model(stored, read_model_file(yours.model.read_bytes()), version)
    count = check_rows(folder, checker, yours.rows, log)

    log.place = "manifest.json"
    total = manifest["rows"]
    need(count == total, f"rows: it says {total}, and the files have {count}", MALFORMED)
    only_keys(manifest, MANIFEST_KEYS, UNCONFIRMED)


def read_manifest(folder: Path) -> Record:
    path = folder / "manifest.json"
    need(path.is_file(), "absent", MALFORMED)
    manifest: Record = typed(parse_json(path.read_bytes()), dict)
    version = typed(manifest["version"], int)
    is_known = manifest["format"] == "xlcverify-bundle" and 1 <= version <= LATEST_VERSION
    need(is_known and typed(manifest["rows"], int) > 0, "not a known bundle with rows", MALFORMED)
    listed = typed(manifest["files"], dict).keys()
    need(listed >= {"model.json", *LINE_FILES}, "a file is not listed", MALFORMED)
    return manifest


def check_hashes(folder: Path, files: Record, log: Log) -> None:
    for name, expected in files.items():
        log.place = name
        path = (folder / name).resolve()
        need(folder in path.parents and not Path(name).anchor, "outside the bundle", MALFORMED)
        need(path.is_file() and path.stat().st_size, "absent or empty", MALFORMED)
        digest = hashlib.sha256()
        with path.open("rb") as stream:
            while block := stream.read(1 << 16):
                digest.update(block)
        if digest.hexdigest() != expected:
            log.add(Finding(MALFORMED, "its hash differs from the manifest's"))


def check_same_model(stored: ModelFile, own: ModelFile, version: int) -> None:
    need(own.fingerprint == stored.fingerprint, "differs")
    if version > 1:  # Actions depend on it, and the fingerprint leaves it out.
        need(own.model.rounding_error == stored.model.rounding_error, "rounding_error differs")


def read_entries(folder: Path, log: Log) -> Iterator[Entry]:
    with ExitStack() as stack:
        streams = [stack.enter_context((folder / name).open("rb")) for name in LINE_FILES]
        previous = 0
        for count, lines in enumerate(zip_longest(*streams), 1):
            records = []
            for name, line in zip(LINE_FILES, lines):
                log.place = f"{name}, line {count}"
                need(line and line.endswith(b"\n"), "cut short", MALFORMED)
                records.append(typed(parse_json(line), dict))
            entry = Entry(*records)
            log.place = f"row {entry.row['row']}"
            check_lines_agree(entry)
            need(previous < entry.row["row"], "the row numbers do not ascend", MALFORMED)
            previous = entry.row["row"]
            yield entry


def check_rows(folder: Path, checker: RowChecker, own_rows: Path | None, log: Log) -> int:
    """Returns the number of rows."""
    log.place = "--rows"
    features = checker.model.features
    table = [list(features)]
    if own_rows is not None:
        with own_rows.open(encoding="utf-8-sig", newline="") as text:
            table = [line for line in csv.reader(text) if line] or [[""]]
    header = table[0]
    has_columns = all(header.count(name) == 1 for name in features)
    need(has_columns, "each feature needs one column", MALFORMED)

    digest = hashlib.sha256()
    count = 0
    for entry in read_entries(folder, log):
        count += 1
        number = entry.row["row"]
        try:
            cells = checker.cells_of(entry.row)
            values = {name: features[name].read(cell).value for name, cell in cells.items()}
            digest.update(canonical_json([f"{number}/1", [*values.values()]]) + b"\n")
            if own_rows is not None:
                line = table[number] if number < len(table) else []
                need(len(line) == len(header), "--rows: the file has no such row, or a ragged one")
                check_same_row(checker, values, dict(zip(header, line)))
            checker.confirm(entry)
        except Exception as error:  # noqa: BLE001
            log.add(error)
    log.note(f"rows fingerprint: {digest.hexdigest()}")
    log.note(f"rows checked: {count}")
    if own_rows is not None:
        log.note(f"the bundle has {count} rows, of {len(table) - 1} in the file")
    return count


def check_same_row(checker: RowChecker, values: dict[str, Value], line: dict[str, str]) -> None:
    for name, feature in checker.model.features.items():
        own: Value = line[name] or None
        if isinstance(feature, NumericFeature):
            text = line[name].strip()
            own = feature.rounded(text) if NUMBER.fullmatch(text) else text or None
        need(own == (None if values[name] == "" else values[name]), f"--rows: {name} differs")
