"""Which label a piece of text spells, in a categorical feature.

An unlisted label is scored as `other`. So a bundle could change a prediction by storing a listed
category in another spelling, or blank text for the missing value. No table is ever read as such a
label, and one that is stored is refused, wherever in the bundle it is.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from decimal import Decimal

from xlcverify.checker.findings import UNCONFIRMED, need

# Without leading zeros: 007 is a code, and not the number 7.
NUMERAL = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]{1,40})?(?:e[+-]?[0-9]{1,3})?")
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
ONLY_FIGURES = re.compile(r"(?:[0-9\s.,:+\-\[\]()etz]|days?)+")
FIGURE = re.compile(r"(?:(?<![0-9])-)?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?")
TRUTH_WORDS = {"true": "1", "false": "0"}


def spelling_key(text: str) -> Hashable:
    """What is left when case, spacing and the form of a number are ignored."""
    key = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return Decimal(key) if NUMERAL.fullmatch(key) else key


def may_be_read_as(name: str, spellings: Collection[Hashable]) -> bool:
    """Whether a person could take it for one of these: between commas, or with what cannot be seen left out."""
    visible = "".join(c for c in name if c.isprintable() or c.isspace())
    return any(spelling_key(part) in spellings for part in [visible, *visible.split(",")])


def figures_in(text: str) -> tuple[float, ...]:
    """The numbers in a number, a date, a duration or an interval, less any zeros at the end."""
    word = text.strip().lower()
    word = TRUTH_WORDS.get(word, word)
    if not ONLY_FIGURES.fullmatch(word):
        return ()
    figures = [float(found) for found in FIGURE.findall(word)]
    figures = [x if x.is_integer() else float(f"{x:.6g}") for x in figures]  # As a float32 prints.
    while len(figures) > 1 and figures[-1] == 0:
        figures.pop()
    return tuple(figures)


class Labels:
    """`types` has the labels that were not text, and `one_hot` the columns that may stand for them."""

    def __init__(
        self, listed: Collection[str], types: Mapping[str, str], one_hot: Collection[str]
    ) -> None:
        self.one_hot = one_hot
        self.not_text = {label for label in listed if types.get(label, "str") != "str"}
        self.by_spelling: dict[Hashable, list[str]] = defaultdict(list)
        for label in listed:
            self.by_spelling[spelling_key(label)].append(label)
        for label in listed:
            if types.get(label) == "bool":
                self.by_spelling.setdefault(Decimal(label == "True"), [label])
        values = self.not_text.union(filter(ISO_DATE.match, listed))
        self.figures = set(map(figures_in, values)) - {()}

    def spelt_like(self, text: str) -> list[str]:
        return self.by_spelling.get(spelling_key(text), [])

    def may_be_a_listed_value(self, text: str) -> bool:
        return figures_in(text) in self.figures

    def check_unlisted(self, name: str, label: str) -> None:
        """Dates and the like have too many spellings to decide here, so a likeness is unconfirmed."""
        need(label.strip(), f"{name}: a blank cell is stored as an unlisted category")
        need(not self.spelt_like(label), f"{name}: {label} is a listed category, respelt")
        is_unlike = not self.may_be_a_listed_value(label)
        need(is_unlike, f"{name}: {label} may be a listed category, respelt", UNCONFIRMED)
