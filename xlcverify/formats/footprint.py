"""The files that a run reads and writes, and the check that it writes over none that it needs.

Two paths are compared by the file that they lead to, so links and ``..`` hide nothing.
"""

import os
import stat
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from xlcverify.formats.files import STDIN, StrPath, display_name, real_path
from xlcverify.formats.models.loading import format_suffix
from xlcverify.support.errors import InputError


@dataclass(frozen=True)
class _Inode:
    device: int
    number: int


# A file that exists is known by its inode, and one that does not by the path that it would have.
_Identity = _Inode | Path


@dataclass(frozen=True)
class _File:
    """A pipe or a device has no ``identity``, since writing to it replaces nothing."""

    name: str
    identity: _Identity | None
    path: Path | None = None

    def is_same(self, other: "_File") -> bool:
        return self.identity is not None and self.identity == other.identity

    def is_under(self, folder: "_File") -> bool:
        parents = self.path.parents if self.path else ()
        return any(_named(parent).is_same(folder) for parent in parents)


def _inode(status: os.stat_result) -> _Inode | None:
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return _Inode(status.st_dev, status.st_ino)
    return None


def _named(path: StrPath) -> _File:
    real = real_path(path)
    for spelling in (Path(path), real):  # Only the second gets through "absent/../rows.csv".
        try:
            return _File(display_name(path), _inode(spelling.stat()), real)
        except OSError:
            continue
    return _File(display_name(path), real, real)


def _redirected(name: str, stream: TextIO | None) -> _File:
    try:
        return _File(name, _inode(os.fstat(stream.fileno())) if stream else None)
    except (OSError, ValueError):  # The stream is closed, or lives in memory.
        return _File(name, None)


def _input(path: StrPath) -> _File:
    return _redirected("standard input", sys.stdin) if path == STDIN else _named(path)


def paths_among(*sources: object) -> list[StrPath]:
    """Of arguments that may be frames, dicts or None, those that name a file."""
    return [source for source in sources if isinstance(source, str | os.PathLike)]


def model_files(path: StrPath) -> list[StrPath]:
    """The model's file, and the map that is read with an xpxlc model if it is there."""
    if format_suffix(path) not in (".xlc", ".cnbc"):
        return [path]
    return [path, Path(str(path).removesuffix(".gz")).with_suffix(".xmap")]


@dataclass
class Footprint:
    """``outputs`` are files. A ``bundle`` is a folder that the run takes over whole.

    Other ``folders`` are only added to. With ``prints``, standard output is an output too.
    """

    inputs: list[StrPath] = field(default_factory=list)
    outputs: list[StrPath] = field(default_factory=list)
    bundle: StrPath | None = None
    folders: list[StrPath] = field(default_factory=list)
    prints: bool = False

    def require_safe(self) -> None:
        """Refuse a run that would lose an input or an output. Nothing is touched."""
        inputs = [_input(path) for path in self.inputs]
        outputs = [_named(path) for path in self.outputs]
        folders = [_named(path) for path in paths_among(self.bundle, *self.folders)]
        printed = [_redirected("standard output", sys.stdout)] if self.prints else []
        _require_distinct(inputs, [*printed, *outputs, *folders])
        if self.bundle is not None:
            _require_outside(self.bundle, inputs, outputs)
        for output in outputs:
            _require_place(output, folders)

    def require_clear_of(self, replaceable: Iterable[StrPath]) -> None:
        """For files that the run may or may not write, as it turns out."""
        needed = [*map(_input, self.inputs), *map(_named, self.outputs)]
        for file in map(_named, replaceable):
            for other in filter(file.is_same, needed):
                raise InputError(f"{other.name} is a file that this run may write; use another")


def _require_distinct(inputs: list[_File], outputs: list[_File]) -> None:
    for place, output in enumerate(outputs):
        for other in filter(output.is_same, inputs):
            alias = "" if other.name == output.name else f" ({other.name})"
            raise InputError(f"{output.name} is also an input{alias}; write to another file")
        for other in filter(output.is_same, outputs[:place]):
            alias = "" if other.name == output.name else f" ({other.name})"
            raise InputError(f"{output.name} is also another output{alias}; give each its own file")


def _require_outside(bundle: StrPath, inputs: list[_File], outputs: list[_File]) -> None:
    folder, place = _named(bundle), real_path(bundle)
    # A hard link or a redirection leads into the folder by no path that could be compared.
    held = {_named(path).identity for path in (*place.glob("*"), *place.glob("proofs/*"))}
    held.discard(None)
    for file in inputs:
        if file.is_under(folder) or file.identity in held:
            raise InputError(
                f"{file.name} is an input, and lies in the bundle's folder {folder.name}; "
                "copy it out, or give another folder"
            )
    for file in outputs:
        if file.is_under(folder) or file.identity in held:
            raise InputError(
                f"{file.name} lies in the bundle's folder {folder.name}, which holds only the bundle; "
                "write it elsewhere"
            )


def _require_place(output: _File, folders: list[_File]) -> None:
    """A path that cannot be written is refused now, and not when the work is done."""
    if output.identity is None or output.path is None:
        return
    if output.path.is_dir() or any(folder.is_under(output) for folder in folders):
        raise InputError(f"{output.name}: cannot write it, since it is a folder; name a file")
    parent = _named(output.path.parent)
    will_be_made = any(folder.is_same(parent) or folder.is_under(parent) for folder in folders)
    if not (output.path.parent.is_dir() or will_be_made):
        raise InputError(
            f"{output.name}: cannot write it, since its folder does not exist; make the folder"
        )
