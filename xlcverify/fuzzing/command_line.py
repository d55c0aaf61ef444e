"""Between a command as it is typed and its words, by the custom of the system that this runs on."""

import os
import shlex
import subprocess
from collections.abc import Sequence

_IS_WINDOWS = os.name == "nt"


def split_command(text: str) -> list[str]:
    """Quotes group words. On Windows, backslashes and apostrophes are ordinary parts of a path.

    Raises ValueError if a quote is not closed.
    """
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if _IS_WINDOWS:
        words.escape = ""
        words.quotes = '"'
    return list(words)


def join_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if _IS_WINDOWS else shlex.join(words)
