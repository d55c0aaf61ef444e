"""Opening users' files: whatever the compression or encoding, and with errors that name them."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

from xlcverify.support.errors import InputError
from xlcverify.support.text import escaped

StrPath = str | os.PathLike[str]
STDIN = "-"
MAX_LINE = 16 << 20

_MAX_WHOLE_FILE = 1 << 30
_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.tmp")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read bytes that are not UTF-8 as Windows text, wherever in a stream they first appear.

    A statistical detector is no substitute. It sees only a sample, and takes short tables of
    valid UTF-8 for Windows-1252, which would turn one category into another.
    """
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("xlcverify-cp1252", _as_windows_1252)


def display_name(path: StrPath) -> str:
    return "standard input" if path == STDIN else escaped(os.fspath(path))


@contextmanager
def file_errors(path: StrPath, verb: str = "read") -> Iterator[None]:
    """Turn the system's errors about this file into input errors."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(
            f"{display_name(path)}: the gzip data is damaged or cut short; copy it again"
        ) from None
    except UnicodeError as error:
        raise InputError(
            f"{display_name(path)}: cannot decode the text ({error}); save it as UTF-8"
        ) from None
    except OSError as error:
        mend = "check the path" if verb == "read" else "check the folder and its free space"
        raise InputError(
            f"{display_name(path)}: cannot {verb} it ({error.strerror or error}); {mend}"
        ) from None


@contextmanager
def open_binary(path: StrPath) -> Iterator[io.BufferedReader]:
    """The file's bytes, or standard input's, unzipped if they are gzip."""
    with ExitStack() as stack:
        with file_errors(path):
            raw: Any = (
                sys.stdin.buffer if path == STDIN else stack.enter_context(Path(path).open("rb"))
            )
            stream = io.BufferedReader(raw, 1 << 16)
            stack.callback(stream.detach)
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = io.BufferedReader(
                    stack.enter_context(gzip.GzipFile(fileobj=stream)), 1 << 16
                )
                stream.peek(1)
        yield stream


@contextmanager
def decoded(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[TextIO]:
    """The stream as text, in the encoding that the user names or that its first bytes show."""
    errors = "strict"
    if not encoding:
        # Tells UTF-8, -16 and -32 apart, with or without a byte order mark, in any kind of text.
        encoding = json.detect_encoding(stream.peek(4)[:4])
        if encoding.startswith("utf-8"):
            errors = "xlcverify-cp1252"
    try:
        text = io.TextIOWrapper(stream, encoding, errors, newline="")
    except LookupError:
        raise InputError(
            f"unknown encoding {encoding!r}; use a name such as utf-8 or cp1251"
        ) from None
    try:
        yield text
    finally:
        text.detach()


def lines(text: TextIO, path: StrPath) -> Iterator[str]:
    with file_errors(path):
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{display_name(path)}, line {number}: the line is over the limit of 16 MiB; is it a table?"
                )
            yield line


def read_text(path: StrPath) -> str:
    with open_binary(path) as stream, decoded(stream) as text, file_errors(path):
        chunks: list[str] = []
        while chunk := text.read(1 << 20):
            chunks.append(chunk)
            if "\0" in chunk:
                raise InputError(
                    f"{display_name(path)}: this is binary data, not text; check the path"
                )
            if len(chunks) << 20 > _MAX_WHOLE_FILE:
                raise InputError(
                    f"{display_name(path)}: the file is over the limit of 1 GiB; check the path"
                )
    return "".join(chunks)


def real_path(path: StrPath) -> Path:
    """Where the path leads. Unlike ``Path.resolve``, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def drafted_name(name: str) -> str | None:
    """The file that a draft of this name was to become, if it is a draft's name."""
    match = _DRAFT.fullmatch(name)
    return match[1] if match else None


@contextmanager
def temporary_file_errors(path: StrPath) -> Iterator[None]:
    """For a file in the system's temporary folder that holds part of this output."""
    try:
        yield
    except OSError as error:
        folder = escaped(tempfile.tempdir or "the temporary folder")
        raise InputError(
            f"{display_name(path)}: cannot write its temporary file in {folder} "
            f"({error.strerror or error}); check the free space there, or set TMPDIR"
        ) from None


@contextmanager
def discarding(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Close a file whose unflushed bytes do not matter, so that a full disk hides no earlier error."""
    try:
        yield stream
    finally:
        with suppress(OSError):
            stream.close()


@contextmanager
def drafting(path: StrPath) -> Iterator[IO[bytes]]:
    """A file that takes the path's place only once it is whole, so a failure loses nothing.

    Errors raised in the block pass through as they are, since they may be about another file.
    """
    target = real_path(path)
    draft = target.parent / f".{target.name}.{uuid.uuid4().hex[:8]}.tmp"
    with file_errors(path, "write"):
        is_device = Path(path).exists() and not Path(path).is_file()  # Or a pipe: written in place.
        stream = (Path(path) if is_device else draft).open("wb")
    try:
        with discarding(stream):
            yield stream
            with file_errors(path, "write"):
                stream.flush()
                if not is_device:
                    os.fsync(stream.fileno())
                    stream.close()
                    draft.replace(target)
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: StrPath) -> Iterator[IO[bytes]]:
    """As ``drafting``, for a block that does nothing but write this file."""
    with drafting(path) as stream, file_errors(path, "write"):
        yield stream
