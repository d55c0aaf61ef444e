"""A feature's bins taken apart on the supposition that its values are numbers."""

import re
from dataclasses import dataclass, field

from xlcverify.formats.models.points.card import TOTAL_WORDS, Bin
from xlcverify.formats.models.points.context import CATCH_ALL_WORDS
from xlcverify.formats.models.points.intervals import Span, interval_in, number_in
from xlcverify.model.numeric import MISSING_WORDS

# Beside intervals, 'none' is as likely to mean zero as it is to mean no value.
_MISSING = (MISSING_WORDS - {"", "none"}) | {"missing", "(missing)", "blank", "(blank)", "empty"}
_JOINS = re.compile(r"%,%|\||(?:,|;| or| and) ?(?=(?:missing|nan)$)|(?<=^missing)(?:,|;| or) ?")
_SPECIAL = re.compile(r"special:? ?(?=[^a-z ])")


@dataclass(frozen=True)
class Part:
    span: Span
    bin: Bin


@dataclass(frozen=True)
class Unread:
    text: str
    bin: Bin


@dataclass
class Parts:
    """``codes`` were called special. ``numbers`` were not, and may be codes or bins of one value."""

    intervals: list[Part] = field(default_factory=list)
    numbers: list[Part] = field(default_factory=list)
    codes: list[Part] = field(default_factory=list)
    missing: list[Bin] = field(default_factory=list)
    catch_alls: list[Bin] = field(default_factory=list)
    bare_specials: list[Bin] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        return [part.span for part in (*self.intervals, *self.numbers, *self.codes)]

    def add(self, entry: Bin, feature: str) -> None:
        if entry.word in CATCH_ALL_WORDS:
            self.catch_alls.append(entry)
        elif entry.word == "special":
            self.bare_specials.append(entry)
        elif entry.word not in TOTAL_WORDS:
            special = _SPECIAL.match(entry.word)
            pieces = _JOINS.split(entry.word[special.end() :] if special else entry.word)
            for piece in pieces:
                text = piece.strip()
                if not self._took(text, entry, feature, is_code=special is not None):
                    self.unread.append(Unread(entry.text if len(pieces) == 1 else text, entry))

    def _took(self, text: str, entry: Bin, feature: str, *, is_code: bool) -> bool:
        if text in _MISSING:
            self.missing.append(entry)
            return True
        if not is_code and (span := interval_in(text, feature)):
            self.intervals.append(Part(span, entry))
            return True
        spans = [number_in(number) for number in re.split(";|, ", text)]
        if not all(spans):
            return False
        numbers = self.codes if is_code else self.numbers
        numbers.extend(Part(span, entry) for span in spans if span)
        return True


def parts_of(feature: str, bins: list[Bin]) -> Parts:
    parts = Parts()
    for entry in bins:
        parts.add(entry, feature)
    return parts
