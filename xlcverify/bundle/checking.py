"""Putting a bundle to the standalone checker while it is written.

The checker gets the bytes that are stored, as an auditor's would. So it also covers what no oracle
sees: the certificates, the stored cells and model, and the writing of them.
"""

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from xlcverify.bundle.folder import MODEL
from xlcverify.bundle.lines import Lines
from xlcverify.checker.bundle import check_hashes, check_manifest, put_on_page, read_entries
from xlcverify.checker.counted_rows import FIRST_VERSION_WITH_COUNTS
from xlcverify.checker.effort import BeyondLimit
from xlcverify.checker.findings import (
    FINDING_NAMES,
    UNCONFIRMED,
    Finding,
    finding_from,
    parse_json,
    typed,
)
from xlcverify.checker.log import Log
from xlcverify.checker.page import Page
from xlcverify.checker.page_data import record_for_page
from xlcverify.checker.property_bundle import read_properties
from xlcverify.checker.row_checker import TABLE_FILES, RowChecker
from xlcverify.claims.verdicts import Obligation
from xlcverify.results.base import Result
from xlcverify.results.certificate import Certificate
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import RejectedBundleError
from xlcverify.support.interruption import within
from xlcverify.support.text import escaped

LEAST_SECONDS = 1.0  # For one row, however short the timeout is.

_R = TypeVar("_R", bound=Result)


class Opinion(NamedTuple):
    """The checker's, on one row or property. With neither an objection nor a doubt, it has nothing to add.

    A ``doubt`` says why the checker could not confirm one that is certified. ``effort`` is
    what an auditor is likely to need for it, if it is known that a limit was the cause.
    """

    objection: Obligation | None = None
    doubt: str | None = None
    effort: int | None = None


def overruled(result: _R, objection: Obligation) -> _R:
    """The result with the objection as its only obligation.

    What the oracles confirmed is evidently not what was stored, so no policy may rest on it.
    """
    if isinstance(result, Certificate) and result.paxp is not None:
        result = replace(result, paxp=overruled(result.paxp, objection))
    return replace(result, obligations=(objection,))


def _objection(finding: Finding, noun: str = "row") -> Obligation:
    kind = FINDING_NAMES[finding.code]
    detail = (
        f"the standalone checker finds the stored {noun} {kind} ({escaped(finding.reason)}), "
        "which is a bug in xlcverify or damage to the bundle"
    )
    return Obligation("bundle", "refuted", "checker", detail, {"finding": kind})


def opinion_from(findings: Sequence[Finding], verdict: object, noun: str) -> Opinion:
    for finding in findings:
        if finding.code != UNCONFIRMED:
            return Opinion(objection=_objection(finding, noun))
    if findings and verdict == "certified":
        first = findings[0]
        if isinstance(first, BeyondLimit):
            return Opinion(doubt=first.what, effort=first.effort)
        return Opinion(doubt=first.reason)
    return Opinion()


class _RaisingLog(Log):
    def __init__(self) -> None:
        super().__init__(lambda _: None)

    def add(self, error: Exception) -> None:
        raise error


@contextmanager
def _rejecting(log: Log, folder: Path) -> Iterator[list[str]]:
    """Yields a list that afterwards holds the reason, if something could not be confirmed."""
    doubts: list[str] = []
    try:
        yield doubts
    except (Finding, LookupError, TypeError, ValueError) as error:
        finding = finding_from(error)
        if finding.code == UNCONFIRMED:
            doubts.append(finding.reason)
            return
        raise RejectedBundleError(
            f"{escaped(str(folder))} is left unfinished, since the standalone checker finds "
            f"{log.place} {FINDING_NAMES[finding.code]} ({escaped(finding.reason)}), "
            "which is a bug in xlcverify or damage to the bundle"
        ) from None


@dataclass(frozen=True)
class BundleChecker:
    """It goes to the workers. Without ``rows``, ``doubt`` says why the checker cannot begin."""

    rows: RowChecker | None
    doubt: str | None
    seconds: float

    @classmethod
    def of(
        cls, folder: Path, options: Mapping[str, Any], version: int, timeout: float
    ) -> "BundleChecker":
        """For a folder that already holds the model and the tables."""
        model = (folder / MODEL).read_bytes()
        paths = (folder / name for name in TABLE_FILES)
        tables = {path.name: path.read_bytes() for path in paths if path.exists()}
        seconds = max(timeout, LEAST_SECONDS)
        log = _RaisingLog()
        log.place = "its model, tables or options"
        with _rejecting(log, folder) as doubts:
            rows = RowChecker.from_stored(model, tables, _as_stored(options), version)
            return cls(rows, None, seconds)
        return cls(None, doubts[0], seconds)

    def __call__(self, lines: Lines) -> Opinion:
        try:
            row, certificate, record = (typed(parse_json(line), dict) for line in lines)
        except Finding as error:
            return Opinion(objection=_objection(error))
        verdict = record.get("verdict")
        if "error" in record or verdict == "refuted":  # The run already fails for these.
            return Opinion()
        return opinion_from(self._findings(row, record, certificate), verdict, "row")

    def _findings(self, row: Any, record: Any, certificate: Any) -> list[Finding]:
        checker = self.rows
        if checker is None:
            return [Finding(UNCONFIRMED, str(self.doubt))]
        if "counted" in record:  # This row will raise the bundle's version.
            checker = copy.copy(checker)
            checker.version = max(checker.version, FIRST_VERSION_WITH_COUNTS)
        try:
            return within(self.seconds, partial(checker.check, row, record, certificate))
        except OutOfBudgetError as error:
            return [Finding(UNCONFIRMED, str(error))]

    def check_whole(self, folder: Path, manifest: Mapping[str, Any], fingerprint: str) -> None:
        """What no single row shows: that the files are whole, in step, and as the manifest and the page say.

        All that can stay unconfirmed here is absent proofs, and their rows say so themselves.
        """
        stated = _as_stored(manifest)
        log = _RaisingLog()
        with _rejecting(log, folder):
            check_hashes(folder.resolve(), stated["files"], log)
            page = Page(folder, stated, (folder / MODEL).read_bytes(), fingerprint)
            forbid = stated["options"]["forbid"]
            count = sum(1 for _ in put_on_page(read_entries(folder, log), page, forbid, log))
            page.check(log)
            log.place = "manifest.json"
            if self.rows is not None and self.rows.options is not None:
                check_manifest(stated, self.rows.options, count)


def check_property_files(folder: Path, manifest: Mapping[str, Any], fingerprint: str) -> None:
    """As ``check_whole``, for a bundle of properties."""
    stated = _as_stored(manifest)
    log = _RaisingLog()
    with _rejecting(log, folder):
        check_hashes(folder.resolve(), stated["files"], log)
        page = Page(folder, stated, (folder / MODEL).read_bytes(), fingerprint)
        for record, _ in read_properties(folder, stated, log):
            page.data.add(record_for_page(record))
        page.check(log)


def _as_stored(value: Mapping[str, Any]) -> Any:
    return parse_json(json.dumps(value).encode())
