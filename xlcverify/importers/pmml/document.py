"""A PMML file as a tree of elements, in which nothing that is read may hold anything unknown."""

import math
import re
from collections.abc import Collection
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

MAX_ELEMENTS = 500_000
MAX_DEPTH = 150

_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|INF|Infinity)")
_REMARKS = ("Extension", "ModelStats", "ModelExplanation", "ModelVerification")


class Tag(Element):
    """An element that knows its line, and whether a reader has looked at it."""

    line = 0
    is_read = False

    @property
    def kind(self) -> str:
        return str(self.tag).rpartition(":")[2]

    @property
    def place(self) -> str:
        name = self.get("name")
        return f"the {self.kind}{f' {quoted(name)}' if name else ''} on line {self.line}"

    def refusal(self, why: str, mend: str = "export the model without it") -> InputError:
        return InputError(f"{self.place} {why}; {mend}")

    @property
    def parts(self) -> list["Tag"]:
        return [part for part in self if isinstance(part, Tag) and part.kind not in _REMARKS]

    def all(self, kind: str) -> list["Tag"]:
        return [part for part in self.parts if part.kind == kind]

    def optional(self, kind: str) -> "Tag | None":
        found = self.all(kind)
        if len(found) > 1:
            raise self.refusal(f"has more than one {kind}", "export the model again")
        return found[0] if found else None

    def one(self, kind: str) -> "Tag":
        if (found := self.optional(kind)) is None:
            raise self.refusal(f"has no {kind}", "export the model again")
        return found

    def within(self, outer: str, inner: str) -> list["Tag"]:
        """The items of a list that may be absent."""
        holder = self.optional(outer)
        return [] if holder is None else holder.all(inner)

    def understood(self, attributes: str, parts: Collection[str] = ()) -> None:
        """Refuse any other attribute or part, since it might change a decision."""
        self.is_read = True
        for name in self.attrib:
            if name not in attributes.split() and not name.startswith(("xmlns", "xsi:")):
                raise self.refusal(f"has the attribute {quoted(name)}, which is not supported")
        for part in self.parts:
            if part.kind not in parts:
                raise part.refusal("is not supported")

    def required(self, attribute: str) -> str:
        if (text := self.get(attribute)) is None:
            raise self.refusal(f"has no {attribute}", "export the model again")
        return text

    def choice(self, attribute: str, choices: Collection[str], default: str | None = None) -> str:
        text = self.required(attribute) if default is None else self.get(attribute, default)
        if text not in choices:
            why = f"has the {attribute} {quoted(text)}, which is not supported"
            raise self.refusal(why, f"use {some(list(choices), 8)}")
        return text

    def as_number(self, text: str) -> float:
        if not _NUMBER.fullmatch(text.strip()):
            raise self.refusal(f"has {quoted(text)} for a number", "write one such as 2.5 or 1e-3")
        return float(text)

    def number(self, attribute: str, default: float | None = None) -> float:
        if default is not None and attribute not in self.attrib:
            return default
        return self.as_number(self.required(attribute))

    def finite(self, attribute: str, default: float | None = None) -> float:
        if not math.isfinite(number := self.number(attribute, default)):
            raise self.refusal(f"has an infinite {attribute}", "fit the model again")
        return number


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text.strip()) is not None


class _Builder:
    def __init__(self) -> None:
        self._tree = TreeBuilder(element_factory=Tag)
        self._depth = self._elements = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._tree.data

    def _doctype(self, *_: object) -> NoReturn:
        raise InputError(
            f"line {self._parser.CurrentLineNumber} has a DOCTYPE, which can define entities and "
            "name other files; delete it"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH or self._elements > MAX_ELEMENTS:
            raise InputError(
                f"it is over the limit of {MAX_ELEMENTS:,} elements, or of {MAX_DEPTH} levels; "
                "give a smaller model"
            )
        element = self._tree.start(name, attributes)
        assert isinstance(element, Tag)
        element.line = self._parser.CurrentLineNumber

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._tree.end(name)

    def root_of(self, data: bytes) -> Tag:
        try:
            self._parser.Parse(data, True)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(
                f"it is not well-formed XML ({error}); export it again, as UTF-8"
            ) from None
        root = self._tree.close()
        assert isinstance(root, Tag)
        return root


def parse(data: bytes) -> Tag:
    root = _Builder().root_of(data)
    if root.kind != "PMML":
        raise InputError(f"its root element is {quoted(root.kind)}, and not PMML; check the path")
    return root
