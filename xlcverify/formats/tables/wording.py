"""The user's own codes and texts for reasons, from a table."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.opening import open_table
from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.links import Linked
from xlcverify.model.text.words import naming
from xlcverify.model.view import require_not_derived, view_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted, some, suggestion

_COLUMNS = ("feature", "code", "text", "value", "class")
_MISSING = "missing"
_ANY = ...

_Words = tuple[str | None, str | None]


@dataclass(frozen=True)
class Wording:
    """A code and a text by feature, value and class. The last two may be any."""

    lines: Mapping[tuple[str, object, object], _Words] = field(default_factory=dict)

    def of(self, name: str, value: Value, prediction: str) -> _Words:
        for narrow in (value, _ANY) if self.lines else ():
            for label in (prediction, _ANY):
                if (words := self.lines.get((name, narrow, label))) is not None:
                    return words
        return None, None

    def fingerprint(self) -> str | None:
        text = json.dumps([*self.lines.items()], default=str)
        return hashlib.sha256(text.encode()).hexdigest() if self.lines else None


def _value(feature: Feature, cell: str) -> object:
    if not cell:
        return _ANY
    if isinstance(feature, Categorical):
        if (label := feature.read(cell)) in feature.weights:
            return label
        if cell.lower() != _MISSING:
            raise InputError(
                f"unknown category {quoted(cell)}{suggestion(cell, feature.weights)}; "
                f"use one of {some(list(feature.weights))}"
            )
        return None
    value = None if cell.lower() == _MISSING else feature.read(cell)
    if value is not None and value not in feature.special:
        raise InputError(
            f"{quoted(cell)} is not a special code; for a number give a code, 'missing' or nothing"
        )
    return value


def _add(lines: dict[Any, _Words], model: Model, cells: Mapping[str, str]) -> None:
    name = cells["feature"]
    require_not_derived(model, [name])
    is_link = name not in model.feature_names and name in view_of(model).feature_names
    model = view_of(model) if is_link else naming(model, name)
    alike = [known for known in model.feature_names if spelling_key(known) == spelling_key(name)]
    feature = model.features[model.set_of(alike[0] if len(alike) == 1 else name).bit_length() - 1]
    label = model.class_named(cells["class"]) if cells.get("class") else _ANY
    if (key := (feature.name, _value(feature, cells.get("value", "")), label)) in lines:
        raise InputError(
            f"{quoted(name)} has this wording twice; keep one, or add a value or class"
        )
    if not (cells.get("code") or cells.get("text")):
        raise InputError(f"{quoted(name)} has no code and no text; give one, or remove the line")
    lines[key] = cells.get("code") or None, cells.get("text") or None


def _lines_for_link(link: Linked, lines: Mapping[Any, _Words]) -> dict[Any, _Words]:
    """A link with no wording of its own takes that of the first of its columns that has any."""
    worded = {name for name, _, _ in lines}
    places = [place for place, part in enumerate(link.parts) if part.name in worded]
    if link.name in worded or not places:
        return {}
    found = {}
    for (name, value, label), words in lines.items():
        if name != link.parts[places[0]].name:
            continue
        having = [own for own, values in link.combinations.items() if values[places[0]] == value]
        for combination in [_ANY] if value is _ANY else having:
            found[link.name, combination, label] = words
    return found


def wording_from(source: StrPath | Mapping[str, Any] | None, model: Model) -> Wording:
    """From a table's path, or from a dict of each feature's text or (code, text)."""
    lines: dict[Any, _Words] = {}
    if isinstance(source, Mapping):
        for name, words in source.items():
            pair = words if isinstance(words, tuple | list) else ("", words)
            with located("the wording"):
                if len(pair) != 2 or not isinstance(pair[1], str):
                    raise InputError(f"give {quoted(name)} a text, or a code and a text")
                _add(lines, model, {"feature": str(name), "code": str(pair[0]), "text": pair[1]})
    elif source is not None:
        with open_table(source, _COLUMNS) as table:
            with located(table.name):
                header = Header(table.header, _COLUMNS)
                header.require("feature")
                places = {c: place for c in _COLUMNS if (place := header.find(c)) is not None}
                if not places.keys() & {"code", "text"}:
                    raise header.lacking(["text"])
                for column in set(_COLUMNS) - places.keys():
                    spare = (n for at, n in enumerate(table.header) if at not in places.values())
                    if hint := suggestion(column, spare):  # It would be passed over in silence.
                        raise InputError(
                            f"there is no column {quoted(column)}{hint}; rename that one"
                        )
            for line, cells in table.records:
                if any(map(str.strip, cells)):
                    with located(f"{table.name}, line {line}"):
                        table.require_width(cells)
                        _add(lines, model, {c: cells[at].strip() for c, at in places.items()})
            if not lines:
                raise InputError(f"{table.name}: there is no wording under the header; add a line")
    for feature in view_of(model).features:
        if isinstance(feature, Linked):
            lines |= _lines_for_link(feature, lines)
    return Wording(lines)
