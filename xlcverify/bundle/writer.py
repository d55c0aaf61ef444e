"""Writing a bundle so that a run which dies loses no finished row, and never looks finished.

Each row is appended to the three line files as it arrives. ``unfinished.json`` says what the run
was, so that it can be resumed, and the manifest is written last.
"""

import hashlib
import json
import os
import platform
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from xlcverify._version import __version__
from xlcverify.bundle import report
from xlcverify.bundle.folder import (
    FORMAT,
    LINE_FILES,
    MANIFEST,
    MARKER,
    MODEL,
    PROOFS,
    BundleFolder,
    Contents,
)
from xlcverify.bundle.joined_checker import checker_source
from xlcverify.bundle.resume import keep_finished_rows, require_same_run, row_line
from xlcverify.claims.policies import Gate
from xlcverify.formats.files import StrPath, file_errors, replacing
from xlcverify.formats.footprint import Footprint
from xlcverify.formats.models.writer import file_version, model_text
from xlcverify.model.rows import RawRow
from xlcverify.results.base import RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.reasons import Reasons
from xlcverify.support.errors import InputError
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons

_R = TypeVar("_R", Certificate, Reasons)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def records(folder: Path) -> Iterator[dict[str, Any]]:
    with (folder / "results.jsonl").open("rb") as stream:
        yield from map(json.loads, stream)


def _write(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


class Bundle(Generic[_R]):
    """``inputs`` identifies the rows' file. ``reading`` has the options that chose and read the rows."""

    def __init__(
        self,
        folder: StrPath,
        job: Job[_R],
        gate: Gate,
        inputs: Mapping[str, Any],
        reading: Mapping[str, str | None],
    ) -> None:
        assert isinstance(job.task, Certify | FindReasons)
        self.folder = Path(folder)
        self._folder = BundleFolder(folder)
        self._job: Job[_R] = job
        self._task: Certify | FindReasons = job.task
        self._model_text = model_text(job.model)
        self._options = job.task.options() | gate.options()
        self._options |= {
            "timeout": f"{job.settings.timeout:g}",
            "strict_domain": job.settings.strict_domain,
        }
        self._options |= {} if job.settings.versus is None else {"versus": job.settings.versus}
        self._options |= {key: value for key, value in reading.items() if value is not None}
        model = hashlib.sha256(self._model_text.encode()).hexdigest()
        self._run = json.loads(
            json.dumps(
                {"model": model, "rows": inputs, "options": self._options, "release": __version__}
            )
        )
        self.kept = 0

    @contextmanager
    def opened(
        self,
        rows: Iterator[RawRow],
        sources: Sequence[StrPath],
        *,
        overwrite: bool,
        resume: bool = False,
    ) -> Iterator[Iterator[RawRow]]:
        """Hold the folder for this run, which reads ``sources``. Yields the rows that are still to do."""
        if overwrite and resume:
            raise InputError("--overwrite and --resume were both given; keep one")
        model_files: list[str] = [p for p in self._job.model.source_files if Path(p).exists()]
        Footprint([*sources, *model_files], bundle=self.folder).require_safe()
        if (first := next(rows, None)) is None:  # Unreadable rows must not cost an existing bundle.
            raise InputError("there are no rows; give at least one")
        rows = chain([first], rows)
        with self._folder.locked():
            with file_errors(self.folder, "write"):
                self._prepare(rows, overwrite=overwrite, resume=resume)
            yield rows

    def _prepare(self, rows: Iterator[RawRow], *, overwrite: bool, resume: bool) -> None:
        contents = self._folder.survey()
        if resume and contents.marker is not None:
            require_same_run(self._folder, contents.marker, self._run)
            if MANIFEST in contents.files:  # The lines may be those of the bundle being replaced.
                self._begin(contents)
            self.kept = keep_finished_rows(self._folder, self._job, rows)
        elif overwrite or not contents.files:
            self._begin(contents)
        else:
            state = "a finished bundle"
            if contents.marker is not None:
                state = "an unfinished bundle, which --resume completes"
            raise InputError(
                f"{self._folder.name} holds {state}; give --overwrite to replace it, or another folder"
            )
        self._folder.remove(contents.drafts)
        self._store_model()

    def _begin(self, contents: Contents) -> None:
        # Old lines are never under a new run's marker without the manifest that disowns them.
        if contents.marker is not None:
            self._folder.remove(frozenset(LINE_FILES))
        _write(self.folder / MARKER, json.dumps(self._run))
        self._folder.remove(contents.files - {MARKER, MODEL})

    def _store_model(self) -> None:
        """The old file is never absent, since a caller may have loaded the model from it."""
        path = self.folder / MODEL
        if not (path.exists() and sha256(path) == self._run["model"]):
            _write(path, self._model_text)

    def earlier(self) -> Iterator[dict[str, Any]]:
        """The records of the rows that an earlier run finished."""
        return islice(records(self.folder), self.kept)

    def recording(self, results: Iterable[_R | RowError]) -> Generator[_R | RowError, None, None]:
        """Pass the results on, each once it is on disk, and finish the bundle after the last."""
        count = self.kept
        with ExitStack() as stack:
            with file_errors(self.folder, "write"):
                streams = [
                    stack.enter_context((self.folder / name).open("ab", buffering=0))
                    for name in LINE_FILES
                ]
            for result in results:
                with file_errors(self.folder, "write"):
                    for stream, line in zip(streams, self._lines(result), strict=True):
                        data = (json.dumps(line) + "\n").encode()
                        while data:
                            data = data[stream.write(data) :]
                count += 1
                yield result
            with file_errors(self.folder, "write"):
                for stream in streams:
                    os.fsync(stream.fileno())
                self._finish(count)

    def _lines(self, result: _R | RowError) -> list[dict[str, Any]]:
        if isinstance(result, RowError):
            return [result.to_dict()] * 3
        evidence = result._evidence
        assert evidence is not None
        for suffix, text in evidence.proofs.items():
            (self.folder / PROOFS).mkdir(exist_ok=True)
            (self.folder / PROOFS / f"row-{result.row}.{suffix}").write_bytes(text.encode())
        certificate = {"row": result.row, "order": evidence.order, "tree": evidence.tree}
        return [row_line(result.row, result.id, evidence.cells), certificate, result.to_dict()]

    def _finish(self, count: int) -> None:
        model = self._job.model
        _write(self.folder / "check.py", checker_source())
        for name, table in self._task.tables().items():
            if not table.counts:
                continue
            pairs = zip(model.features, table.counts, strict=True)
            counts = [
                [[feature.write(value), times] for value, times in seen.items()]
                for feature, seen in pairs
            ]
            _write(self.folder / f"{name}.json", json.dumps({"counts": counts}) + "\n")
        versions = {"xlcverify": __version__, "python": platform.python_version()}
        versions |= {name: metadata.version(name) for name in ("z3-solver", "python-sat", "numpy")}
        # The oldest version that can hold it, so that a checker which knows no later one still reads it.
        is_plain = model.is_additive and len(model.scores) == 1 and "versus" not in self._options
        version = 1 if is_plain and isinstance(self._task, Certify) else 2
        version = max(version, file_version(model))
        manifest = {
            "format": FORMAT,
            "version": version,
            "rows": count,
            "versions": versions,
        }
        manifest |= {"options": self._options, "report_version": min(version, max(report.VERSIONS))}
        with replacing(self.folder / "report.html") as stream:
            stream.writelines(report.pieces(self.folder, manifest, records(self.folder)))
        names = self._folder.content_files()
        manifest["files"] = {name: sha256(self.folder / name) for name in names}
        _write(self.folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
        (self.folder / MARKER).unlink()
