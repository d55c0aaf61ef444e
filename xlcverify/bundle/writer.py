"""Writing a bundle so that a run which dies loses no finished row, and never looks finished.

Each row is appended to the three line files as it arrives. ``unfinished.json`` says what the run
was, so that it can be resumed, and the manifest is written last.
"""

import hashlib
import json
import os
import platform
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xlcverify._version import __version__
from xlcverify.bundle.checking import BundleChecker
from xlcverify.bundle.folder import (
    FORMAT,
    LINE_FILES,
    MANIFEST,
    MODEL,
    PROOFS,
    BundleFolder,
    sha256,
    write_text,
)
from xlcverify.bundle.identity import require_same_run, run_identity
from xlcverify.bundle.joined_checker import checker_source
from xlcverify.bundle.kept_results import result_from
from xlcverify.bundle.lines import Lines, Storable, proofs_of, stored_lines
from xlcverify.bundle.report import names_of, write_report
from xlcverify.bundle.resume import keep_finished_rows
from xlcverify.checker.counted_rows import FIRST_VERSION_WITH_COUNTS
from xlcverify.checker.options import FIRST_VERSION_WITH_LATER_POLICIES, has_later_policies
from xlcverify.checker.page import REPORT_VERSION
from xlcverify.checker.rival_reasons import FIRST_VERSION_WITH_RIVAL_REASONS
from xlcverify.checker.tree_splits import FIRST_VERSION_WITH_SPLITS
from xlcverify.claims.policies import Gate
from xlcverify.formats.files import STDIN, StrPath, file_errors, replacing
from xlcverify.formats.models.writer import file_version, model_text
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.model.view import view_of
from xlcverify.results.base import RowError
from xlcverify.support.errors import InputError
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons
from xlcverify.tasks.settings import Settings

# A setting enters the manifest only if an auditor's conclusions depend on it. It is then a claim,
# which checker/options.py must know. These are stated if they were given.
_STATED = ("versus", "selection", "id_column", "decimal", "encoding", "sheet", "missing_text")


def software_versions() -> dict[str, str]:
    versions = {"xlcverify": __version__, "python": platform.python_version()}
    return versions | {
        name: metadata.version(name) for name in ("z3-solver", "python-sat", "numpy")
    }


def _stated_settings(settings: Settings) -> dict[str, Any]:
    stated = {"timeout": f"{settings.timeout:g}", "strict_domain": bool(settings.strict_domain)}
    given = {name: getattr(settings, name) for name in _STATED}
    return stated | {name: str(value) for name, value in given.items() if value is not None}


def _table_sha256(table: StrPath | None) -> str | None:
    if table is None or table == STDIN or not Path(table).is_file():
        return None
    with file_errors(table):
        return sha256(Path(table))


class Bundle:
    """The bundle in the folder that the job's settings name. ``table`` is the rows' file, if any.

    ``stored`` is the model to hold, if that is not the job's.
    """

    def __init__(
        self, job: Job[Any], gate: Gate, table: StrPath | None, stored: Model | None = None
    ) -> None:
        assert isinstance(job.task, Certify | FindReasons) and job.settings.output is not None
        self.folder = Path(job.settings.output)
        self.kept = 0  # How many rows an earlier run finished.
        self._folder = BundleFolder(job.settings.output)
        self._job = job
        self._task: Certify | FindReasons = job.task
        self._model = stored or job.model
        self._model_text = model_text(self._model)
        self._names = names_of(self._model, table)
        self._options = job.task.options() | gate.options() | _stated_settings(job.settings)
        model_sha256 = hashlib.sha256(self._model_text.encode()).hexdigest()
        self._run = run_identity(job, model_sha256, _table_sha256(table))
        self._added = 0
        self._has_counted_row = False

    @property
    def _version(self) -> int:
        """The oldest that can hold its model and records."""
        model = self._model
        is_plain = model.is_additive and len(model.scores) == 1 and "versus" not in self._options
        version = 1 if is_plain and isinstance(self._task, Certify) else 2
        if self._has_counted_row:
            version = FIRST_VERSION_WITH_COUNTS
        if not model.is_additive:
            version = max(version, FIRST_VERSION_WITH_SPLITS)
        has_rivals = len(model.scores) > 1 and "versus" not in self._options
        if has_rivals and not isinstance(self._task, Certify):
            version = max(version, FIRST_VERSION_WITH_RIVAL_REASONS)
        if has_later_policies(self._options):
            version = max(version, FIRST_VERSION_WITH_LATER_POLICIES)
        return max(version, file_version(model))

    @contextmanager
    def opened(self, rows: Iterator[RawRow]) -> Iterator[Iterator[RawRow]]:
        """Hold the folder for this run. Yields the rows that are still to do."""
        first = next(rows)  # Unreadable rows must not cost an existing bundle.
        rows = chain([first], rows)
        with self._folder.locked():
            with file_errors(self.folder, "write"):
                self._prepare(rows)
            yield rows

    def _prepare(self, rows: Iterator[RawRow]) -> None:
        contents, settings = self._folder.survey(), self._job.settings
        if settings.resume and contents.marker is not None:
            require_same_run(self._folder.name, contents.marker, self._run)
            if MANIFEST in contents.files:  # The lines may be those of the bundle being replaced.
                self._folder.begin(contents, self._run)
            self.kept = keep_finished_rows(self._folder, self._job, rows)
        elif settings.overwrite or not contents.files:
            self._folder.begin(contents, self._run)
        else:
            state = "a finished bundle"
            if contents.marker is not None and contents.marker["rows"] is None:
                state = "an unfinished bundle of properties"
            elif contents.marker is not None:
                state = "an unfinished bundle, which --resume completes (resume=True in Python)"
            raise InputError(
                f"{self._folder.name} holds {state}; "
                "give --overwrite (overwrite=True in Python) to replace it, or another folder"
            )
        self._folder.remove(contents.drafts)
        self._store_model()
        self._store_tables()

    def _store_model(self) -> None:
        """The old file is never absent, since a caller may have loaded the model from it."""
        path = self.folder / MODEL
        if not (path.exists() and sha256(path) == self._run["model"]):
            write_text(path, self._model_text)

    def _store_tables(self) -> None:
        for name, table in self._task.tables().items():
            if not table.counts:
                continue
            pairs = zip(view_of(self._job.model).features, table.counts, strict=True)
            counts = [
                [[feature.write(value), times] for value, times in seen.items()]
                for feature, seen in pairs
            ]
            write_text(self.folder / f"{name}.json", json.dumps({"counts": counts}) + "\n")

    def checker(self) -> BundleChecker:
        """The standalone checker, on what the opened bundle holds."""
        timeout = self._job.settings.timeout
        with file_errors(self.folder):
            return BundleChecker.of(self.folder, self._options, self._version, timeout)

    def kept_lines(self) -> Iterator[Lines]:
        """Those of the rows that an earlier run finished."""
        return islice(stored_lines(self.folder), self.kept)

    def kept_result(self, lines: Lines) -> Storable:
        result = result_from(lines, self._job.model)
        if result is None:
            raise InputError(
                f"{self._folder.name}: cannot resume, since the stored result of row "
                f"{json.loads(lines.row)['row']} is damaged; "
                "give --overwrite (overwrite=True in Python) to start again"
            )
        self._note(result)
        return result

    def _note(self, result: Storable) -> None:
        """Every row comes through here, whether it is kept or new."""
        if not isinstance(result, RowError) and result.counted:
            self._has_counted_row = True

    def amend(self, results: Mapping[int, bytes]) -> None:
        """Replace these lines of the kept results, by their places from 0."""
        with replacing(self.folder / "results.jsonl") as stream:
            for place, lines in enumerate(self.kept_lines()):
                stream.write(results.get(place, lines.result))

    @contextmanager
    def appending(self) -> Iterator[Callable[[Storable, Lines], None]]:
        """Yields the function that stores a row. When it returns, the row outlives this process."""
        with ExitStack() as stack:
            with file_errors(self.folder, "write"):
                paths = (self.folder / name for name in LINE_FILES)
                streams = [stack.enter_context(path.open("ab", buffering=0)) for path in paths]

            def append(result: Storable, lines: Lines) -> None:
                with file_errors(self.folder, "write"):
                    self._store_proofs(result)
                    for stream, data in zip(streams, lines, strict=True):
                        while data:
                            data = data[stream.write(data) :]
                self._added += 1
                self._note(result)

            yield append
            with file_errors(self.folder, "write"):
                for stream in streams:
                    os.fsync(stream.fileno())

    def _store_proofs(self, result: Storable) -> None:
        for suffix, text in proofs_of(result).items():
            (self.folder / PROOFS).mkdir(exist_ok=True)
            (self.folder / PROOFS / f"row-{result.row}.{suffix}").write_bytes(text.encode())

    def finish(self, checker: BundleChecker | None) -> None:
        """The manifest is written only if the checker has nothing against it."""
        manifest = {
            "format": FORMAT,
            "version": self._version,
            "rows": self.kept + self._added,
            "versions": software_versions(),
            "names": self._names,
            "options": self._options,
            "report_version": REPORT_VERSION,
        }
        with file_errors(self.folder, "write"):
            write_text(self.folder / "check.py", checker_source())
            fingerprint = write_report(self.folder, manifest)
            manifest["files"] = self._folder.hashes()
            if checker is not None:
                checker.check_whole(self.folder, manifest, fingerprint)
            self._folder.finish(manifest)
