"""Standard output and standard error."""

import codecs
import io
import logging
import os
import sys
from collections.abc import Iterable

from xlcverify.support.errors import InputError
from xlcverify.support.text import escaped


def _plain_bars(error: UnicodeError) -> tuple[str | bytes, int]:
    if isinstance(error, UnicodeEncodeError) and set(error.object[error.start : error.end]) == {
        "█"
    }:
        return "#" * (error.end - error.start), error.end
    return codecs.backslashreplace_errors(error)


class _Notices(logging.Handler):
    """What the library says while it waits."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def prepare_streams() -> None:
    """A terminal that lacks a character shows a stand-in, and the run goes on."""
    codecs.register_error("xlcverify-plain", _plain_bars)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="xlcverify-plain")
    logging.getLogger("xlcverify").handlers = [_Notices()]
    # Dask logs tracebacks for a lost scheduler and for waits that it gave up. The run names the cause in one line.
    for name in ("distributed.client", "asyncio"):
        logging.getLogger(name).disabled = True


def drop_output() -> None:
    """Keep Python from failing again on the same stream as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(text: object = "") -> None:
    say_in_pieces([f"{text}"])


def say_in_pieces(pieces: Iterable[str]) -> None:
    """One line, which is never held whole."""
    try:
        rest = ""
        for piece in pieces:
            if rest:
                sys.stdout.write(rest)
            rest = piece
        sys.stdout.write(f"{rest}\n")  # A short line is one write, so nothing gets into it.
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        drop_output()
        raise InputError(
            f"standard output: cannot write it ({error.strerror or error}); "
            "check where it goes, and the free space there"
        ) from None


def complain(text: str) -> None:
    sys.stderr.write(f"xlcverify: {escaped(text)}\n")
