"""Links, exclusions and derived columns, as the user wrote them, and as options to paste."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Links = Sequence[Sequence[str]]
Exclude = Sequence[str]
Derived = Mapping[str, str]


@dataclass(frozen=True)
class Declarations:
    links: tuple[tuple[str, ...], ...] = ()
    exclude: tuple[str, ...] = ()
    derived: Derived = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.links or self.exclude or self.derived)

    def __or__(self, other: Self) -> "Declarations":
        return Declarations(
            self.links + other.links,
            self.exclude + other.exclude,
            {**self.derived, **other.derived},
        )

    def as_keywords(self) -> str:
        given = {"links": self.links, "exclude": self.exclude, "derived": self.derived}
        return ", ".join(
            f"{keyword}={json.dumps(value, ensure_ascii=False)}"
            for keyword, value in given.items()
            if value
        )

    def as_flags(self) -> str:
        words = []
        for columns in self.links:
            words += ["--link", ",".join(_guarded(name, ",") for name in columns)]
        for text in self.exclude:
            words += ["--exclude", text]
        for name, formula in self.derived.items():
            words += ["--derive", f"{_guarded(name, '=')} = {formula}"]
        return shlex.join(words)


def _guarded(name: str, separator: str) -> str:
    is_whole = separator not in name and name == name.strip() and name.isprintable()
    is_plain = is_whole and name[:1] not in "\"'`\u201c\u2018"
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _texts(given: object, mend: str) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        texts = tuple(given)
        if all(isinstance(text, str) for text in texts):
            return texts
    raise InputError(f"cannot use {quoted(given)}; {mend}")


def declarations_of(
    links: Links | None, exclude: Exclude | None, derived: Derived | None
) -> Declarations:
    """From an importer's keywords. One link or one exclusion may stand alone."""
    as_lists = 'give lists of columns, as in links=[["low", "high"]]'
    if isinstance(links, str | Mapping) or not isinstance(links, Iterable | None):
        raise InputError(f"cannot use {quoted(links)}; {as_lists}")
    listed: list[object] = [] if links is None else list(links)
    if listed and all(isinstance(name, str) for name in listed):
        listed = [listed]
    if isinstance(exclude, str):
        exclude = [exclude]
    as_text = 'give formulas as text, as in derived={"burden": "debt / pay"}'
    if not isinstance(derived, Mapping | None):
        raise InputError(f"cannot use {quoted(derived)}; {as_text}")
    formulas = dict(derived or {})
    _texts([*formulas, *formulas.values()], as_text)
    return Declarations(
        tuple(_texts(columns, as_lists) for columns in listed),
        _texts(() if exclude is None else exclude, 'give text, as in exclude=["a = x and b > 3"]'),
        formulas,
    )
