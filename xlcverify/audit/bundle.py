"""Writing a bundle so that a run which dies loses no finished row, and never looks finished.

Each row is appended to the three line files as it arrives. ``unfinished.json`` says what the run
was, so that it can be resumed, and the manifest is written last.
"""

import hashlib
import json
import os
import platform
import shutil
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from xlcverify._version import __version__
from xlcverify.audit import report
from xlcverify.audit.certify import Certify
from xlcverify.audit.gate import Gate
from xlcverify.audit.reasons import FindReasons
from xlcverify.audit.runner import Job
from xlcverify.formats.files import StrPath, display_name, file_errors, replacing
from xlcverify.formats.model_writer import model_text
from xlcverify.model.errors import InputError
from xlcverify.model.rows import RawRow, read_row
from xlcverify.results.base import RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.reasons import Reasons

_R = TypeVar("_R", Certificate, Reasons)

CHECKER = Path(__file__).with_name("check.py")
_LINE_FILES = ("rows.jsonl", "certificates.jsonl", "results.jsonl")
_OWN = frozenset(
    {
        *_LINE_FILES,
        "manifest.json",
        "unfinished.json",
        "model.json",
        "distribution.json",
        "reference.json",
        "report.html",
        "check.py",
        "proofs",
    }
)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def records(folder: Path) -> Iterator[dict[str, Any]]:
    with (folder / "results.jsonl").open("rb") as stream:
        yield from map(json.loads, stream)


def _write(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def _row_line(number: int, row_id: str | None, cells: object) -> dict[str, Any]:
    return {"row": number} | ({} if row_id is None else {"id": row_id}) | {"cells": cells}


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
        self.folder, self._name = Path(folder), display_name(folder)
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

    def start(self, rows: Iterator[RawRow], *, overwrite: bool, resume: bool) -> Iterator[RawRow]:
        """Prepare the folder, and return the rows that are still to do."""
        if overwrite and resume:
            raise InputError("--overwrite and --resume were both given; keep one")
        if (first := next(rows, None)) is None:  # Unreadable rows must not cost an existing bundle.
            raise InputError("there are no rows; give at least one")
        rows = chain([first], rows)
        with file_errors(self.folder, "write"):
            self.folder.mkdir(parents=True, exist_ok=True)
            drafts = [p for p in self.folder.glob(".*.tmp") if p.name[1:].rsplit(".", 2)[0] in _OWN]
            present = {path.name for path in self.folder.iterdir() if path not in drafts}
            if present and (present - _OWN or not present & {"manifest.json", "unfinished.json"}):
                raise InputError(
                    f"{self._name} holds files that are not a bundle's; give a new or empty folder"
                )
            if resume and "unfinished.json" in present:
                self._resume(rows)
            elif present and not overwrite:
                state = (
                    "a finished bundle"
                    if "unfinished.json" not in present
                    else "an unfinished bundle, which --resume completes"
                )
                raise InputError(
                    f"{self._name} holds {state}; give --overwrite to replace it, or another folder"
                )
            else:
                self._begin()
            for path in drafts:
                path.unlink()
        return rows

    def _begin(self) -> None:
        for name in _LINE_FILES if (self.folder / "unfinished.json").exists() else ():
            (self.folder / name).unlink(missing_ok=True)
        # Old lines are never under a new run's marker without the manifest that disowns them.
        _write(self.folder / "unfinished.json", json.dumps(self._run))
        for name in (
            *sorted(_OWN - {"unfinished.json", "proofs", "manifest.json"}),
            "manifest.json",
        ):
            (self.folder / name).unlink(missing_ok=True)
        shutil.rmtree(self.folder / "proofs", ignore_errors=True)

    def _resume(self, rows: Iterator[RawRow]) -> None:
        try:
            earlier = json.loads((self.folder / "unfinished.json").read_bytes())
            changed = [key for key, value in self._run.items() if earlier.get(key) != value]
        except (ValueError, AttributeError):
            changed = ["file unfinished.json"]
        if changed:
            raise InputError(
                f"{self._name}: cannot resume, since the {changed[0]} changed; restore that, or give --overwrite"
            )
        if (self.folder / "manifest.json").exists():
            self._begin()
        with ExitStack() as stack:
            streams = [
                stack.enter_context((self.folder / name).open("a+b")) for name in _LINE_FILES
            ]
            ends = [stream.seek(0) for stream in streams]
            for lines in zip(*streams, strict=False):
                try:
                    stored = [json.loads(line) for line in lines if line.endswith(b"\n")]
                except ValueError:
                    break
                if len(stored) < len(streams):
                    break
                if not self._is_same_row(stored[0], next(rows, None)):
                    raise InputError(
                        f"{self._name}: cannot resume, since row {stored[0]['row']} changed; "
                        "restore it, or give --overwrite"
                    )
                ends, self.kept = (
                    [end + len(line) for end, line in zip(ends, lines, strict=True)],
                    self.kept + 1,
                )
            for stream, end in zip(streams, ends, strict=True):
                stream.truncate(end)

    def _is_same_row(self, stored: Mapping[str, Any], raw: RawRow | None) -> bool:
        if raw is None or "error" in stored:
            return (
                raw is not None
                and raw.number == stored["row"]
                and isinstance(self._job(raw), RowError)
            )
        try:
            return stored == _row_line(raw.number, raw.id, read_row(self._job.model, raw).cells())
        except InputError:
            return False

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
                    for name in _LINE_FILES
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
            (self.folder / "proofs").mkdir(exist_ok=True)
            (self.folder / "proofs" / f"row-{result.row}.{suffix}").write_bytes(text.encode())
        certificate = {"row": result.row, "order": evidence.order, "tree": evidence.tree}
        return [_row_line(result.row, result.id, evidence.cells), certificate, result.to_dict()]

    def _finish(self, count: int) -> None:
        model = self._job.model
        _write(self.folder / "model.json", self._model_text)
        _write(self.folder / "check.py", CHECKER.read_bytes().decode())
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
        manifest = {
            "format": "xlcverify-bundle",
            "version": version,
            "rows": count,
            "versions": versions,
        }
        manifest |= {"options": self._options, "report_version": version}
        with replacing(self.folder / "report.html") as stream:
            stream.writelines(report.pieces(self.folder, manifest, records(self.folder)))
        paths = sorted(
            p
            for p in self.folder.rglob("*")
            if p.is_file() and p.name not in ("unfinished.json", "manifest.json")
        )
        manifest["files"] = {
            path.relative_to(self.folder).as_posix(): sha256(path) for path in paths
        }
        _write(self.folder / "manifest.json", json.dumps(manifest, indent=1) + "\n")
        (self.folder / "unfinished.json").unlink()
