"""Names and labels within a declaration: bare or in quotes, and in any case."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from xlcverify.model.categorical import spelling_key
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some, suggestion

MAX_CHARACTERS = 2000
QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|\u201c[^\u201d]*\u201d|\u2018[^\u2019]*\u2019)"""
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_MEMBER = re.compile(rf"\s*({QUOTED}\s*|[^,]*),")


def require_short(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"it has over {MAX_CHARACTERS:,} characters; split it into parts")


def unquoted(text: str) -> str:
    text = text.strip()
    if not re.fullmatch(QUOTED, text):
        return text
    if text.startswith("`"):
        return unquoted(text[1:-1])
    with suppress(ValueError):
        return str(json.loads(text))
    return text[1:-1]


def between_commas(text: str) -> list[str]:
    """The members keep their quotes, within which a comma is no separator."""
    return [member.strip() for member in _MEMBER.findall(text + ",")]


class Names:
    """The columns that a declaration may name."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = dict.fromkeys(names)
        self._loose: dict[object, list[str]] = {}
        for name in self.all:
            self._loose.setdefault(spelling_key(name), []).append(name)

    def find(self, text: str) -> str | None:
        for spelling in (text, text.strip(), unquoted(text)):
            if spelling in self.all:
                return spelling
        matches = self._loose.get(spelling_key(unquoted(text)), [])
        return matches[0] if len(matches) == 1 else None

    def unknown(self, text: str) -> InputError:
        name = unquoted(text)
        return InputError(
            f"unknown column {quoted(name)}{suggestion(name, self.all)}; "
            f"use one of {some(list(self.all))}"
        )

    def require(self, text: str) -> str:
        if (name := self.find(text)) is None:
            raise self.unknown(text)
        return name
