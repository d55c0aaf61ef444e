"""A feature whose bins are categories."""

import re
from collections.abc import Sequence
from fractions import Fraction

from xlcverify.formats.models.points.arrays import Member, members_in
from xlcverify.formats.models.points.card import TOTAL_WORDS, Bin
from xlcverify.formats.models.points.context import Context
from xlcverify.formats.models.points.evidence import Evidence
from xlcverify.formats.models.points.exporters import Exporter
from xlcverify.formats.models.points.intervals import PLAIN_NUMBER, number_in
from xlcverify.formats.models.points.numeric import readings_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import CategoryType
from xlcverify.model.numeric import MISSING_WORDS
from xlcverify.support.errors import located
from xlcverify.support.text import quoted

_CODES = re.compile(rf"special:? ?({PLAIN_NUMBER}(?: ?[|;] ?{PLAIN_NUMBER})*)")
_TYPES: dict[type, CategoryType] = {bool: "bool", int: "int", float: "float"}
_MOST_COMMAS_IN_A_LABEL = 8


def listed_in(entry: Bin) -> list[Member] | None:
    with located(entry.place):
        return members_in(entry.text)


def _split_at_commas(text: str, evidence: Evidence) -> list[str]:
    """The longest runs that the rows hold. Failing those, a comma before a space is punctuation."""
    pieces = text.split(",")
    runs: list[list[str]] = []
    is_settled = True
    start = 0
    while start < len(pieces):
        stops = range(min(len(pieces), start + _MOST_COMMAS_IN_A_LABEL + 1), start, -1)
        held = [stop for stop in stops if evidence.holds(",".join(pieces[start:stop]))]
        stop = held[0] if held else start + 1
        if held or is_settled or not pieces[start].startswith(" "):
            runs.append([])
        runs[-1] += pieces[start:stop]
        is_settled = bool(held)
        start = stop
    return [",".join(run) for run in runs]


def split(text: str, context: Context) -> list[str]:
    """The categories of a bin that is no list."""
    evidence = context.evidence
    if evidence.holds(text):
        labels = [text]
    elif context.exporter is Exporter.SCORECARDPY and ("%,%" in text or "|" not in text):
        labels = text.split("%,%")
    elif "|" in text and context.exporter is not Exporter.TOAD:
        labels = text.split("|")
    elif context.joins_with_commas or (
        number_in(text) is None and any(map(evidence.holds, text.split(",")))
    ):
        labels = _split_at_commas(text, evidence)
    else:
        labels = [text]
    return [label.strip() for label in labels]


def _check_commas(entry: Bin, labels: Sequence[str], context: Context, *, is_open: bool) -> None:
    """``is_open`` says that a catch-all would score a category that was misread."""
    if "," not in entry.text or "%,%" in entry.text or all(map(context.evidence.holds, labels)):
        return
    mend = "give the data, or write the bin as ['one', 'another']"
    if context.joins_with_commas and is_open and any("," in label for label in labels):
        raise entry.error(
            f"cannot tell which commas of {quoted(entry.text)} join categories; {mend}"
        )
    if len(labels) > 1 and "|" not in entry.text:
        context.notes.append(
            f"its bins were split at commas, as toad joins them; if a category has a comma, {mend}"
        )
    elif is_open and any("," in label and number_in(label) is None for label in labels):
        context.notes.append(
            f"{entry.place}: {quoted(entry.text)} was read as one category; if it is several, {mend}"
        )


def _plain_number(label: str, entry: Bin, context: Context) -> str:
    """``1.5`` for ``1,5``, which a row's number would not match."""
    span = number_in(label)
    if span is None or span.lower != label or context.evidence.holds(label):
        return label
    found = readings_of(label, context.style)
    if found["."] != found[","]:
        raise entry.error(
            f"{quoted(label)} could be {found['.']} or {found[',']}; write it as the rows hold it, "
            "or name the decimal mark with --decimal"
        )
    return found["."]


class _Categories:
    def __init__(self, bins: list[Bin], context: Context) -> None:
        self._context = context
        self._has_lists = any(listed_in(entry) is not None for entry in bins)
        self._is_open = any(map(context.is_catch_all, bins))
        self._names_missing = any(entry.word == "missing" for entry in bins)
        self._is_numerals = all(
            number_in(entry.text) or entry.word in MISSING_WORDS
            for entry in bins
            if entry.word != "missing" and not context.is_catch_all(entry)
        )
        self.weights: dict[str, Fraction] = {}
        self.types: dict[str, CategoryType] = {}
        self.other: Fraction | None = None
        self.missing: Fraction | None = None

    def add(self, entry: Bin) -> None:
        codes = _CODES.fullmatch(entry.word)
        if self._context.is_catch_all(entry):
            if self.other is not None:
                raise entry.error(f"duplicate bin {quoted(entry.text)} for the rest; keep one")
            self.other = entry.points
        elif (members := listed_in(entry)) is not None:
            for member in members:
                self._add_member(member, entry)
        elif entry.word == "special" and self._has_lists:
            self._skip_special(entry)
        elif codes and (self._has_lists or self._is_open):
            for code in re.split("[|;]", codes[1]):
                self._add_member(code.strip(), entry)
            if not self._has_lists:
                self._add_member(entry.text, entry)  # It may be a category's own name.
        else:
            labels = split(entry.text, self._context)
            _check_commas(entry, labels, self._context, is_open=self._is_open)
            for label in labels:
                self._add_word(label, entry)

    def _skip_special(self, entry: Bin) -> None:
        """Its codes are then unknown categories, which is safe unless a catch-all takes them."""
        if self._is_open and entry not in self._context.unused_specials:
            raise entry.error(
                "a bin called Special has points but no codes; list them, as in ['refused']"
            )

    def _add_word(self, label: str, entry: Bin) -> None:
        word = label.lower()
        if word == "missing":
            self._add_member(None, entry)
            if "|" in entry.text or self._context.evidence.holds(label):
                self._add_member(label, entry)
            return
        means_missing = word == "nan" or (self._is_numerals and word in MISSING_WORDS)
        if means_missing and not self._names_missing and self.missing is None:
            self._add_member(None, entry)
        if label in ("True", "False"):
            self._add_member(label == "True", entry)
        elif self._is_numerals and self._is_open:
            self._add_member(_plain_number(label, entry, self._context), entry)
        else:
            self._add_member(label, entry)

    def _add_member(self, member: Member, entry: Bin) -> None:
        if member is None:
            if self.missing is not None:
                raise entry.error("duplicate bin 'missing'; keep one")
            self.missing = entry.points
            return
        label = str(member)
        if label in self.weights:
            raise entry.error(f"duplicate category {quoted(label)}; keep it in one bin")
        self.weights[label] = entry.points
        if type(member) in _TYPES:
            self.types[label] = _TYPES[type(member)]


def categorical(bins: list[Bin], context: Context) -> Categorical:
    *rest, last = bins
    if last.word in TOTAL_WORDS and last.points == sum(entry.points for entry in rest):
        context.notes.append(
            f"{last.place}: {quoted(last.text)} was read as a category; "
            "delete the line if it adds up the others"
        )
    found = _Categories(bins, context)
    for entry in bins:
        found.add(entry)
    return Categorical(context.name, found.weights, found.other, found.missing, found.types)
