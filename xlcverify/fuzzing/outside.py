"""Another explainer as a target. It answers with claims, which ``verify``'s oracles judge."""

import contextlib
import copy
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import KIND_NAMES
from xlcverify.formats.claims import Stated, read_claims
from xlcverify.formats.models.loading import load_model
from xlcverify.fuzzing.command_line import split_command
from xlcverify.fuzzing.findings import Fault, Report, crash
from xlcverify.fuzzing.sandbox import DeathError, HangError, Sandbox
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.traits import TRAITS
from xlcverify.fuzzing.trial import InapplicableError
from xlcverify.results.base import RowError
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify import DEFAULT_TOLERANCE, paired, verify_job

DECLINED = 77
_MOST_OUTPUT = 64 << 20
_ANSWER = "answer"
_PLACE = re.compile(r"\{model\}|\{rows\}")


def run_program(arguments: Sequence[str], folder: Path, seconds: float) -> Path:
    """The file with its standard output. Output goes to files, since a hung program may print for ever."""
    end, paths = time.monotonic() + seconds, (folder / "output", folder / "errors")
    with paths[0].open("wb") as output, paths[1].open("wb") as errors:
        process = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
    try:
        pause = 0.001
        while process.poll() is None:
            if time.monotonic() > end:
                raise HangError(f"no answer in {seconds:g} s")
            if sum(path.stat().st_size for path in paths) > _MOST_OUTPUT:
                raise HangError(f"still running after {_MOST_OUTPUT >> 20} MiB of output")
            time.sleep(pause := min(0.02, pause * 1.3))
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()
    if process.returncode == DECLINED:
        raise InapplicableError
    if process.returncode:
        last = paths[1].read_bytes()[-2000:].decode(errors="replace").strip().rpartition("\n")[2]
        raise DeathError(f"it exited with {process.returncode}: {last[:300]}".removesuffix(": "))
    return paths[0]


def _judged(specimen: Specimen, claims: list[Stated]) -> Report:
    job = verify_job(load_model(specimen.document), Settings(), DEFAULT_TOLERANCE, UNIFORM)
    held, doubt = set(), None
    try:
        pairs, unclaimed = paired(claims, specimen.raw_rows())
    except InputError as error:
        return Report(fault=Fault("wrong", _ANSWER, str(error)))
    if unclaimed:
        return Report(fault=Fault("wrong", _ANSWER, f"row {unclaimed[0]} has no claim"))
    for result in map(job, pairs):
        if isinstance(result, RowError):
            return Report(fault=Fault("wrong", _ANSWER, result.error))
        for found in result.obligations:
            if found.status == "refuted":
                return Report(
                    fault=Fault("wrong", found.claim, f"row {result.row}: {found.detail}")
                )
            held |= {found.claim} if found.status == "confirmed" else set()
            doubt = found.detail if found.status == "unknown" else doubt
    # The duals that verify adds to a complete list are not the target's claims.
    unsaid = tuple(k for k in KIND_NAMES if not any(k in claim.listings for claim in claims))
    held = {name for name in held if not name.startswith(unsaid)}
    return Report(frozenset(held | {_ANSWER}), doubt=doubt)


class Outside:
    """By default it gets binary additive models whose explanations are few enough to list."""

    supports: Sequence[str] = tuple(
        trait
        for trait in TRAITS
        if trait not in ("crowded", "multi-class", "trees", "curved", "blocks")
    )
    watches_itself = True

    def prepare(self) -> None:
        """Raises InputError if the target cannot be run at all."""

    def answer(self, specimen: Specimen, folder: Path, seconds: float) -> Path | Iterable[Any]:
        """A claims file, or records."""
        raise NotImplementedError

    def _claims(self, specimen: Specimen, folder: str, seconds: float) -> list[Stated] | Report:
        try:
            answer = self.answer(specimen, Path(folder), seconds)
        except InapplicableError:
            return Report()
        except (HangError, DeathError):
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001 - any exception is a finding
            return Report(fault=crash(_ANSWER, error))
        try:
            return read_claims(answer, load_model(specimen.document))
        except InputError as error:
            return Report(fault=Fault("wrong", _ANSWER, str(error).replace(folder + os.sep, "")))

    def examine(
        self, box: Sandbox, specimen: Specimen, seconds: float, sample: str | None, only: str | None
    ) -> Report:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                limit = None if self.watches_itself else seconds
                claims = box.call(limit, self._claims, specimen, folder, seconds)
            except HangError as error:
                return Report(fault=Fault("hang", _ANSWER, str(error)))
            except DeathError as error:
                return Report(fault=Fault("crash", _ANSWER, str(error)))
        if isinstance(claims, Report):
            return claims
        report = box.call(None, _judged, specimen, claims)
        if report.fault:
            detail = report.fault.detail.replace(folder + os.sep, "")
            return Report(fault=Fault(report.fault.kind, report.fault.property, detail))
        return report


@dataclass(frozen=True)
class Command(Outside):
    """Split as a shell would split it, and run without one."""

    name: str

    @property
    def arguments(self) -> tuple[str, ...]:
        return "--target", self.name

    def prepare(self) -> None:
        try:
            program = split_command(self.name)[0]
        except ValueError as error:
            raise InputError(f"the target {quoted(self.name)}: {error}; mend its quotes") from None
        if shutil.which(program) is None:
            raise InputError(f"the target's program {quoted(program)} was not found; give its path")

    def answer(self, specimen: Specimen, folder: Path, seconds: float) -> Path:
        for name, text in specimen.files().items():
            (folder / name).write_bytes(text.encode())
        paths = {"{model}": str(folder / "model.json"), "{rows}": str(folder / "rows.csv")}
        # After the split and in one pass, so that nothing in a path is read as syntax.
        words = [_PLACE.sub(lambda found: paths[found[0]], w) for w in split_command(self.name)]
        return run_program(words, folder, seconds)


@dataclass(frozen=True)
class Function(Outside):
    """``name`` is ``module:function``, and is imported unless the ``function`` itself is given."""

    name: str
    function: Callable[..., Any] | None = None
    watches_itself = False

    @property
    def arguments(self) -> tuple[str, ...]:
        return "--target", self.name

    def _loaded(self) -> Callable[..., Any]:
        if self.function is not None:
            return self.function
        module, _, attribute = self.name.partition(":")
        if "" not in sys.path:
            sys.path.append(
                ""
            )  # The working folder, as under `python -m`. This is a worker's path.
        try:
            function: Callable[..., Any] = attrgetter(attribute)(import_module(module))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - an import can raise anything
            raise InputError(
                f"cannot import the target {quoted(self.name)} ({type(error).__name__}: {error}); "
                "give module:function, from the folder that holds the module"
            ) from None
        if not callable(function):
            raise InputError(f"the target {quoted(self.name)} is not a function; name one")
        return function

    def prepare(self) -> None:
        self._loaded()

    def answer(self, specimen: Specimen, folder: Path, seconds: float) -> list[Any]:
        rows = [dict(zip(specimen.names, row, strict=True)) for row in specimen.rows]
        records = self._loaded()(copy.deepcopy(specimen.document), rows)
        if records is NotImplemented:
            raise InapplicableError
        is_one = isinstance(records, Mapping | str) or not isinstance(records, Iterable)
        return [records] if is_one else list(records)


def outside_target(target: str | Callable[..., Any]) -> Command | Function:
    if callable(target):
        name = getattr(target, "__qualname__", type(target).__qualname__)
        return Function(f"{target.__module__}:{name}", target)
    if isinstance(target, str) and "{model}" in target and "{rows}" in target:
        return Command(target)
    parts = str(target).split(":")
    if len(parts) == 2 and all(word.isidentifier() for part in parts for word in part.split(".")):
        return Function(target)
    raise InputError(
        f"cannot use the target {quoted(target)}; give module:function, or 'COMMAND {{model}} {{rows}}'"
    )
