"""A bundle's folder: which of its files are provably ours, and the lock that admits one run.

A file is ours if it has a name that we write, and the manifest lists it or the marker of an
unfinished run is beside it. Nothing else is ever removed.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xlcverify.formats.files import StrPath, display_name, drafted_name, file_errors, replacing
from xlcverify.support.errors import InputError
from xlcverify.support.text import some

FORMAT = "xlcverify-bundle"
MANIFEST = "manifest.json"
MARKER = "unfinished.json"
MODEL = "model.json"
PROOFS = "proofs"
REPORT = "report.html"
LINE_FILES = ("rows.jsonl", "certificates.jsonl", "results.jsonl")

_CONTENT = frozenset(
    {*LINE_FILES, MODEL, "distribution.json", "reference.json", REPORT, "check.py"}
)
_PROOF = re.compile(rf"{PROOFS}/row-[0-9]+\.(smt2|cnf|drup)")
_OTHER_MODEL = re.compile(r"other-[0-9a-f]{64}\.json")
_MARKER_KEYS = frozenset({"model", "rows", "options", "release"})
_LOCK = ".xlcverify.lock"
_CLUTTER = frozenset({".ds_store", "thumbs.db", "desktop.ini"})
_LARGEST_MANIFEST = 1 << 30


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def records(folder: Path) -> Iterator[dict[str, Any]]:
    with (folder / "results.jsonl").open("rb") as stream:
        yield from map(json.loads, stream)


def other_model_name(digest: str) -> str:
    """The file of a model that a property compares with, by that file's SHA-256."""
    return f"other-{digest}.json"


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def _is_content(name: str) -> bool:
    return name in _CONTENT or any(own.fullmatch(name) for own in (_PROOF, _OTHER_MODEL))


def _is_draft(name: str) -> bool:
    drafted = drafted_name(name) or ""
    return drafted in {*_CONTENT, MANIFEST, MARKER} or _OTHER_MODEL.fullmatch(drafted) is not None


def _is_clutter(path: Path) -> bool:
    """File managers leave these in any folder that is opened."""
    return path.name.lower() in _CLUTTER or path.name.startswith("._")


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _object_in(path: Path) -> dict[str, Any]:
    """Empty unless the file holds a JSON object."""
    if not _is_plain_file(path) or path.stat().st_size > _LARGEST_MANIFEST:
        return {}
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


@dataclass(frozen=True)
class Contents:
    """Our files in a folder, by name. ``marker`` describes the run that did not finish, if any."""

    files: frozenset[str]
    drafts: frozenset[str]
    marker: dict[str, Any] | None


class BundleFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.name = display_name(path)

    def _entries(self) -> Iterator[str]:
        """Everything in the folder, and in its folder of proofs, but for clutter and the lock."""
        for path in self.path.iterdir():
            is_proofs = path.name == PROOFS and path.is_dir() and not path.is_symlink()
            for entry in path.iterdir() if is_proofs else [path]:
                name = entry.relative_to(self.path).as_posix()
                if not ((name == _LOCK or _is_clutter(entry)) and _is_plain_file(entry)):
                    yield name

    def hashes(self) -> dict[str, str]:
        """What the manifest lists, in its order."""
        names = sorted(filter(_is_content, self._entries()), key=lambda name: name.split("/"))
        return {name: sha256(self.path / name) for name in names}

    def survey(self) -> Contents:
        """Raises InputError if the folder holds anything that is not provably ours."""
        marker = _object_in(self.path / MARKER)
        is_marked = marker.keys() >= _MARKER_KEYS
        manifest = _object_in(self.path / MANIFEST)
        has_manifest = manifest.get("format") == FORMAT and isinstance(manifest.get("files"), dict)
        listed = manifest["files"] if has_manifest else {}

        def is_ours(name: str) -> bool:
            if name == MARKER:
                return is_marked
            if name == MANIFEST:
                return has_manifest
            return _is_content(name) and (is_marked or name in listed)

        entries = set(self._entries())
        plain = {name for name in entries if _is_plain_file(self.path / name)}
        files = frozenset(filter(is_ours, plain))
        drafts = frozenset(filter(_is_draft, plain))
        if foreign := sorted(entries - files - drafts):
            raise InputError(
                f"{self.name} holds files that are not a bundle's ({some(foreign)}); "
                "give a new or empty folder"
            )
        return Contents(files, drafts, marker if is_marked else None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder, and keep other runs out. The system frees the lock of a killed run."""
        from filelock import FileLock, Timeout

        lock_file = self.path / _LOCK
        lock = FileLock(lock_file, timeout=0, thread_local=False)
        with file_errors(self.path, "write"):
            self.path.mkdir(parents=True, exist_ok=True)
            if not _is_plain_file(lock_file):
                self.survey()  # Not even a lock is put into somebody else's folder.
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"another run is writing to {self.name}; wait for it, or give another folder"
                ) from None
        try:
            yield
        finally:
            # Removed while it is held, or it could be the next run's. Windows removes it on release.
            with suppress(OSError):
                lock_file.unlink()
            lock.release()

    def begin(self, contents: Contents, run: Mapping[str, Any]) -> None:
        """Mark the folder as this run's, and remove all of an earlier bundle but its model."""
        # Old lines are never under a new run's marker without the manifest that disowns them.
        if contents.marker is not None:
            self.remove(frozenset(LINE_FILES))
        write_text(self.path / MARKER, json.dumps(run))
        self.remove(contents.files - {MARKER, MODEL})

    def finish(self, manifest: Mapping[str, Any]) -> None:
        write_text(self.path / MANIFEST, json.dumps(manifest, indent=1) + "\n")
        (self.path / MARKER).unlink()

    def remove(self, names: frozenset[str]) -> None:
        """The manifest goes last, since it is the proof that the others are ours."""
        for name in sorted(names, key=lambda name: name == MANIFEST):
            (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):  # It stays if there is clutter in it.
            (self.path / PROOFS).rmdir()
