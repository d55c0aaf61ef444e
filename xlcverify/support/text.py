"""Showing users' text so that it stays text: one line, no control codes, no ambiguity."""

import difflib
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice

_SYNTAX = frozenset('"<>={}')
_TYPOGRAPHY = frozenset("\u00a0\u202f\u2009\u3000\u200c\u200d")


def escaped(text: str) -> str:
    """Spell out line breaks, terminal escapes and other unprintable characters."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() else json.dumps(c)[1:-1].replace("\x7f", r"\u007f") for c in text
    )


def prose(text: str) -> str:
    """As ``escaped``, but it keeps the no-break spaces and joiners that written languages need."""
    if text.isprintable():
        return text
    return "".join(c if c in _TYPOGRAPHY else escaped(c) for c in text)


def literal(text: str) -> str:
    """A name or category inside a rule: bare if that is unambiguous, else a JSON string."""
    if (
        text
        and text == text.strip()
        and text.isprintable()
        and _SYNTAX.isdisjoint(text)
        and " and " not in text
    ):
        return text
    return escaped(json.dumps(text, ensure_ascii=False))


def quoted(value: object) -> str:
    """A value inside a message, cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(values: Sequence[object], most: int = 6) -> str:
    """The first few values, for a message."""
    shown = ", ".join(map(quoted, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """`` (did you mean 'x'?)`` for the nearest choice, or nothing."""
    by_spelling = {choice[:80].casefold(): choice for choice in islice(choices, 20_000)}
    nearest = difflib.get_close_matches(word[:80].casefold(), by_spelling, n=1)
    return f" (did you mean {quoted(by_spelling[nearest[0]])}?)" if nearest else ""


def plural(count: int, noun: str) -> str:
    """``1 AXp``, ``1,200 AXps``, and ``3.1e+90 AXps`` once the digits say nothing."""
    nouns = "properties" if noun == "property" else f"{noun}{'es' if noun == 'box' else 's'}"
    return f"{magnitude(count)} {noun if count == 1 else nouns}"


def magnitude(count: int) -> str:
    """A count for people, at any size."""
    return f"{count:,}" if count < 10**15 else f"{Decimal(count):.2e}"
