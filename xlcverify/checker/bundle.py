"""A whole bundle: its manifest, its files, and then every row.

The hashes catch accidents only, and no claim rests on them. The rows must be as many as the
manifest says, in ascending order and the same in all three files, so none is dropped or repeated.
A bundle may instead hold claims about the whole model, and then has no rows ("property_bundle").
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from xlcverify.checker.arithmetic import canonical_json
from xlcverify.checker.effort import effort_of
from xlcverify.checker.findings import (
    FALSE,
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
from xlcverify.checker.model import Model
from xlcverify.checker.model_file import LATEST_VERSION, ModelFile, read_model_file
from xlcverify.checker.options import Options, has_later_policies, has_policies, read_options
from xlcverify.checker.own_rows import Comparison, OwnRow
from xlcverify.checker.page import Page
from xlcverify.checker.page_data import row_for_page
from xlcverify.checker.policies import Policies
from xlcverify.checker.property_bundle import (
    FIRST_VERSION_WITH_PROPERTIES,
    PROPERTY_FILES,
    check_properties,
)
from xlcverify.checker.records import Entry
from xlcverify.checker.row_checker import TABLE_FILES, RowChecker, check_lines_agree

LINE_FILES = ("rows.jsonl", "results.jsonl", "certificates.jsonl")
MANIFEST_KEYS = {
    "format",
    "version",
    "rows",
    "files",
    "versions",
    "names",
    "options",
    "report_version",
}


class Yours(NamedTuple):
    """What the auditor has of their own, to compare with the bundle.

    `read_rows` is given the model and the options by which to read. `overrides` are options that
    the auditor states in place of the bundle's: the selection, and those for reading.
    `read_others` gives the models that a bundle of properties is meant to compare the model with.
    """

    read_model: Callable[[], bytes] | None
    read_rows: Callable[[Model, Mapping[str, str]], Iterator[OwnRow]] | None
    overrides: Mapping[str, str]
    read_others: Sequence[Callable[[], bytes]] = ()


def check_bundle(
    folder: Path, yours: Yours, write: Callable[[str], object], effort: int = 1
) -> int:
    """Writes each line of the outcome, and returns the exit code."""
    log = Log(write)
    with log.catching(), effort_of(effort):
        check_contents(folder.resolve(), yours, log)
    return log.conclude()


def check_contents(folder: Path, yours: Yours, log: Log) -> None:
    manifest = read_manifest(folder)
    check_hashes(folder, manifest["files"], log)
    if "properties" in manifest:
        if yours.read_rows is not None:
            log.place = "--rows"
            log.add(Finding(UNCONFIRMED, "a bundle of properties has no rows to compare"))
        check_properties(folder, manifest, yours.read_model, yours.read_others, log)
    else:
        if yours.read_others:
            log.place = "--same-as"
            log.add(Finding(UNCONFIRMED, "a bundle of rows has no other model to compare"))
        check_bundle_of_rows(folder, manifest, yours, log)


def check_bundle_of_rows(folder: Path, manifest: Record, yours: Yours, log: Log) -> None:
    version = manifest["version"]
    log.place = "manifest.json"
    for_policies = has_policies(manifest["options"])
    log.place = "model.json"
    model_json = (folder / "model.json").read_bytes()
    stored = read_model_file(model_json, version, for_policies=for_policies)
    log.note(f"model fingerprint: {stored.fingerprint}")
    tables = {}
    for name in TABLE_FILES:
        if name in manifest["files"]:
            log.place = name
            tables[name] = read_marginals((folder / name).read_bytes(), stored.model)
    log.place = "manifest.json"
    options = read_options(manifest["options"], stored.model, version, tables)
    comparison = compare_with_yours(stored, options, yours, version, log)

    checker = RowChecker(stored.model, tables, options, version)
    page = Page(folder, manifest, model_json, stored.fingerprint)
    entries = put_on_page(read_entries(folder, log), page, options.forbid, log)
    count = check_rows(entries, checker, Policies(options), comparison, log)
    is_later = stored.version == 3 or "trees" in stored.form or has_later_policies(options.stated)
    has_rivals = len(stored.model.classes) > 2 and options.versus is None
    is_later = is_later or (has_rivals and "rank" in options.stated)
    if version == 3 and not is_later:
        has_counts = any("counted" in entry.result for entry in read_entries(folder, log))
        log.place = "model.json"
        need(has_counts, "not a model of this version, and no row is counted", MALFORMED)
    if comparison is not None:
        log.place = "--rows"
        comparison.conclude(count, log)
    log.place = "manifest.json"
    with log.catching():
        check_manifest(manifest, options, count)
    page.check(log)


def put_on_page(
    entries: Iterator[Entry], page: Page, forbid: Sequence[str], log: Log
) -> Iterator[Entry]:
    for entry in entries:
        with log.catching():
            page.data.add(row_for_page(entry.row, entry.result, forbid))
        yield entry


def read_manifest(folder: Path) -> Record:
    path = folder / "manifest.json"
    need(path.is_file(), "absent", MALFORMED)
    manifest: Record = typed(parse_json(path.read_bytes()), dict)
    version = typed(manifest["version"], int)
    is_known = manifest["format"] == "xlcverify-bundle" and 1 <= version <= LATEST_VERSION
    if "properties" in manifest:
        is_known = is_known and version >= FIRST_VERSION_WITH_PROPERTIES
        need(is_known and manifest["properties"], "not a known bundle with properties", MALFORMED)
        needed = {"model.json", *PROPERTY_FILES}
    else:
        has_rows = is_known and typed(manifest["rows"], int) > 0
        need(has_rows, "not a known bundle with rows", MALFORMED)
        needed = {"model.json", *LINE_FILES}
    need(typed(manifest["files"], dict).keys() >= needed, "a file is not listed", MALFORMED)
    return manifest


def check_manifest(manifest: Record, options: Options, count: int) -> None:
    total = manifest["rows"]
    need(count == total, f"rows: it says {total}, and the files have {count}", MALFORMED)
    has_proofs = any(name.startswith("proofs/") for name in manifest["files"])
    need(options.exports_proofs or not has_proofs, "options: no proofs were asked for")

    # Exporting can run out of time, which leaves a row uncertified.
    need(has_proofs or not options.exports_proofs, "proofs/ is not listed", UNCONFIRMED)
    options.check_no_key_is_unknown()
    only_keys(manifest, MANIFEST_KEYS, UNCONFIRMED)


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


def compare_with_yours(
    stored: ModelFile, options: Options, yours: Yours, version: int, log: Log
) -> Comparison | None:
    """Compares the models, and returns what will compare the rows."""
    own = stored
    if yours.read_model is not None:
        log.place = "--model"
        own = read_model_file(yours.read_model())
        need(own.fingerprint == stored.fingerprint, "differs")
        if own.model.rounding_error != stored.model.rounding_error:
            # The report states it. From version 2, actions also depend on it.
            log.add(Finding(FALSE if version > 1 else UNCONFIRMED, "rounding_error differs"))
    if yours.read_rows is None:
        return None

    log.place = "--rows"
    reading = {**options.reading, **yours.overrides}
    reading.pop("selection", None)
    for key in sorted(reading.keys() - {"id_column"}):
        log.note(f"the rows are read with the {key} {reading[key]!r}")
    return Comparison(yours.read_rows(own.model, reading), stored.model, options, yours.overrides)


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


def check_rows(
    entries: Iterator[Entry],
    checker: RowChecker,
    policies: Policies,
    comparison: Comparison | None,
    log: Log,
) -> int:
    """Returns the number of rows."""
    digest = hashlib.sha256()
    count = 0
    for entry in entries:
        count += 1
        number = entry.row["row"]
        if comparison is not None:
            with log.catching():
                comparison.compare(entry.row)
        is_accepted = False
        flips: list[bool] = []
        with log.catching():
            digest.update(fingerprint_line(checker, entry.row))
            checker.confirm(entry, flips.append)
            is_accepted = True
        if is_accepted:
            policies.rule_on(number, entry.result)
        else:
            policies.undecided.add(number)
        policies.rule_on_no_flip(number, flips[0] if flips else None)

    log.note(f"rows fingerprint: {digest.hexdigest()}")
    log.note(f"rows checked: {count}")
    for outcome in policies.outcomes():
        log.note(outcome)
    return count


def fingerprint_line(checker: RowChecker, row: Record) -> bytes:
    features = checker.model.features
    values = [features[name].read(cell).value for name, cell in checker.cells_of(row).items()]
    return canonical_json([f"{row['row']}/1", values]) + b"\n"
