"""A bundle of properties: its models, and then every property that the manifest lists.

A bundle cannot show what else might have been asked. So each property is written out in full, with
its outcome, for you to hold against those that you wanted.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path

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
    typed_list,
)
from xlcverify.checker.log import Log
from xlcverify.checker.model_file import ModelFile, read_model_file
from xlcverify.checker.page import Page
from xlcverify.checker.page_data import record_for_page
from xlcverify.checker.property_records import rule_on_property
from xlcverify.checker.whole_models import WholeModel

PROPERTY_FILES = ("results.jsonl", "certificates.jsonl")
OTHER_MODEL_FILE = re.compile(r"other-([0-9a-f]{64})\.json")
PROPERTY_MANIFEST_KEYS = {
    "format",
    "version",
    "properties",
    "files",
    "versions",
    "names",
    "report_version",
}
FIRST_VERSION_WITH_PROPERTIES = 3


def is_the_same_model(own: ModelFile, stored: ModelFile) -> bool:
    has_same_error = own.model.rounding_error == stored.model.rounding_error
    return own.fingerprint == stored.fingerprint and has_same_error


def read_other_models(folder: Path, manifest: Record, log: Log) -> dict[str, WholeModel]:
    others = {}
    for name in manifest["files"]:
        if match := OTHER_MODEL_FILE.fullmatch(name):
            log.place = name
            data = (folder / name).read_bytes()
            need(
                hashlib.sha256(data).hexdigest() == match[1], "its name is not its hash", MALFORMED
            )
            others[match[1]] = WholeModel(read_model_file(data))
    return others


def compare_other_models(
    others: Mapping[str, WholeModel], readers: Sequence[Callable[[], bytes]], log: Log
) -> None:
    """If you give any, yours and the bundle's must be the same set."""
    log.place = "--same-as"
    yours = [read_model_file(read()) for read in readers]
    stored = [other.stored for other in others.values()]
    for number, own in enumerate(yours, 1):
        is_found = any(is_the_same_model(own, other) for other in stored)
        need(is_found, f"your model {number} differs from each that the bundle compares with")
    for other in stored if yours else ():
        if not any(is_the_same_model(own, other) for own in yours):
            log.add(Finding(UNCONFIRMED, f"none of yours has the fingerprint {other.fingerprint}"))


def read_properties(folder: Path, manifest: Record, log: Log) -> Iterator[tuple[Record, Record]]:
    """Each record with its evidence. They are just those that the manifest lists, in its order."""
    sentences = typed_list(manifest["properties"], str)
    with ExitStack() as stack:
        streams = [stack.enter_context((folder / name).open("rb")) for name in PROPERTY_FILES]
        for number, (sentence, lines) in enumerate(
            zip_longest(sentences, zip_longest(*streams)), 1
        ):
            log.place = f"property {number}"
            is_whole = lines and all(line and line.endswith(b"\n") for line in lines)
            need(is_whole, "its record or its evidence is absent or cut short", MALFORMED)
            record, evidence = (typed(parse_json(line), dict) for line in lines)
            need(record["property"] == sentence, "it is not the one that the manifest lists")
            need(typed(evidence["property"], int) == number, "the evidence is another's")
            yield record, evidence


def check_property(
    record: Record, evidence: Record, model: WholeModel, others: Mapping[str, WholeModel], log: Log
) -> None:
    outcome, notes = "is not confirmed", []
    with log.catching():
        ruling = rule_on_property(record, evidence, model, others)
        outcome, notes = "holds" if ruling.holds else "fails", ruling.notes
        if record["asked"]["kind"] == "same":
            fingerprint = others[record["asked"]["other"]].stored.fingerprint
            notes.append(f"the other model's fingerprint: {fingerprint}")
    log.note_in_full(f"{log.place} {outcome}: {record['property']}")
    for note in notes:
        log.note_in_full(f"  {note}")
    if outcome == "fails":
        log.add(Finding(FALSE, "the model does not have it"))


def check_properties(
    folder: Path,
    manifest: Record,
    read_model: Callable[[], bytes] | None,
    read_others: Sequence[Callable[[], bytes]],
    log: Log,
) -> None:
    log.place = "model.json"
    model_json = (folder / "model.json").read_bytes()
    model = WholeModel(read_model_file(model_json))
    page = Page(folder, manifest, model_json, model.stored.fingerprint)
    log.note(f"model fingerprint: {model.stored.fingerprint}")
    if read_model is not None:
        log.place = "--model"
        need(is_the_same_model(read_model_file(read_model()), model.stored), "differs")
    others = read_other_models(folder, manifest, log)
    compare_other_models(others, read_others, log)

    compared = set()
    for record, evidence in read_properties(folder, manifest, log):
        page.data.add(record_for_page(record))
        check_property(record, evidence, model, others, log)
        compared.add(typed(record["asked"], dict).get("other"))
    log.note(f"properties checked: {len(manifest['properties'])}")

    log.place = "manifest.json"
    need(others.keys() <= compared, "no property is about one of the other models", MALFORMED)
    page.check(log)
    log.place = "manifest.json"
    only_keys(manifest, PROPERTY_MANIFEST_KEYS, UNCONFIRMED)
