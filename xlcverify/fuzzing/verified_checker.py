"""A property of the checker that is proved in Lean: it and ``check.py`` give a row the same code.

Its theorem says that it accepts nothing false of the model as it read it. So this tests what the
theorem leaves open: the reading and the rounding, and that it accepts what is true.
"""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from xlcverify.bundle.verified import find_program, run_verified
from xlcverify.checker.binary import BinaryModel
from xlcverify.checker.bundle import LINE_FILES
from xlcverify.checker.findings import FINDING_NAMES
from xlcverify.checker.model_file import LATEST_VERSION
from xlcverify.fuzzing.forgeries import (
    Stored,
    as_counted,
    checkers_model,
    false_bundles,
    miscounts,
    true_bundle,
)
from xlcverify.fuzzing.specimen import Entry
from xlcverify.fuzzing.trial import InapplicableError, Trial, require
from xlcverify.support.text import literal

_MOST_FINDINGS_SHOWN = 20
_FINDING = re.compile(r"(?P<kind>\w+): row (?P<row>\d+): (?P<reason>.*)")
_CODES = {name: code for code, name in FINDING_NAMES.items()}


def _numbers_of(entry: Entry) -> list[str]:
    """Those at which a numeric feature's term starts, ends or jumps."""
    lines = [line for line in (entry, *entry.get("pieces", ())) if "lower" in line]
    bounds = [line[end] for line in lines for end in ("lower", "upper")]
    return [*bounds, *entry.get("edges", ()), *entry.get("special", ())]


def _at_the_edges(trial: Trial, true: Stored) -> Iterator[tuple[str, Stored]]:
    """Conditions and changes on the model's own numbers. Some are true, and some only just false."""
    for entry in trial.specimen.features:
        name = entry["name"]
        for number in _numbers_of(entry):
            for relation in ("<", "<=", ">", ">="):
                condition = f"{literal(name)} {relation} {number}"
                conditions = true.record["conditions"] | {name: condition}
                yield condition, replace(true, record=true.record | {"conditions": conditions})
            changes = true.record["changes"] | {name: number}
            changed = replace(true, record=true.record | {"changes": changes})
            yield f"{literal(name)} changes to {number}", changed


def _candidates(trial: Trial, true: Stored) -> Iterator[tuple[str, Stored]]:
    yield "the true record", true
    yield "the true record, counted", as_counted(trial, true, trial.true_sets("axp"))
    yield "the cells as they were typed", replace(true, cells=trial.cells)
    yield from trial.some(_at_the_edges(trial, true), 6)
    yield from trial.some(miscounts(trial, true), 4)
    for what, stored in false_bundles(trial, true):
        if stored.options == true.options:
            yield what, stored


def _verified_findings(document: Entry, rows: Sequence[Stored]) -> list[tuple[int, str]]:
    """The rows go into one bundle. That has no report and no true hashes, since neither is read."""
    manifest = {
        "format": "xlcverify-bundle",
        "version": LATEST_VERSION,
        "rows": len(rows),
        "options": rows[0].options,
        "files": dict.fromkeys(["model.json", *LINE_FILES], ""),
    }
    by_file = zip(*(stored.lines(number) for number, stored in enumerate(rows, 1)), strict=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "manifest.json").write_text(json.dumps(manifest))
        (folder / "model.json").write_text(json.dumps(document | {"version": LATEST_VERSION}))
        for file, records in zip(LINE_FILES, by_file, strict=True):
            (folder / file).write_text("".join(json.dumps(record) + "\n" for record in records))
        code, lines = run_verified(folder)

    has_seen_all = any(line.endswith(f" of {len(rows)}") for line in lines)
    require(has_seen_all, f"the verified checker stops early: {lines[0]}")
    findings = [(0, "accepted")] * len(rows)
    for found in filter(None, map(_FINDING.fullmatch, lines)):
        findings[int(found["row"]) - 1] = _CODES[found["kind"]], found["reason"]
    gravest = min((of_row for of_row, _ in findings if of_row), default=0)
    require(code == gravest, f"the verified checker exits with {code}: {lines[0]}")
    return findings


def verified(trial: Trial) -> None:
    is_curved = any(entry["kind"] == "curved" for entry in trial.specimen.features)
    if is_curved or find_program() is None:
        raise InapplicableError
    model = checkers_model(trial)
    if not isinstance(model, BinaryModel):
        raise InapplicableError

    candidates = list(_candidates(trial, true_bundle(trial)))
    for start in range(0, len(candidates), _MOST_FINDINGS_SHOWN):
        batch = candidates[start : start + _MOST_FINDINGS_SHOWN]
        findings = _verified_findings(trial.specimen.document, [stored for _, stored in batch])
        for (what, stored), (code, reason) in zip(batch, findings, strict=True):
            usual_code, usual_reason = stored.finding(model)
            require(
                code == usual_code,
                f"for '{what}', the verified checker gives {code} ({reason}), "
                f"and check.py gives {usual_code} ({usual_reason})",
            )
