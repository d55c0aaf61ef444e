"""A scorecard's points table: one line per bin, with a feature, a bin and its points."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from xlcverify.formats.columns import Header
from xlcverify.formats.decimals import DecimalStyle
from xlcverify.formats.files import StrPath
from xlcverify.formats.row_files import TableOptions
from xlcverify.formats.tables import open_table
from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model, Score, require_distinct
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid, parse_number
from xlcverify.model.numeric import Binned, Interval
from xlcverify.model.text import quoted

_COLUMNS = (
    ("feature", "variable", "characteristic"),
    ("bin", "attribute", "value"),
    ("points", "score"),
)
_BASE = frozenset({"base", "base points", "basepoints", "intercept", "constant"})
_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_END = rf"[+-]?inf|{_NUMBER}"
_BRACKETS = re.compile(rf"([\[(]) *({_END}) *[,;] *({_END}) *([\])])")
_ONE_SIDED = re.compile(rf"([<>]=?) *({_NUMBER})|({_NUMBER}) *\+")
_RANGE = re.compile(rf"({_NUMBER}) *(?:-|\u2013|to) *({_NUMBER})")
_CODES = re.compile(rf"(?:special:? *)?({_NUMBER}(?: *[|;] *{_NUMBER})*)")
_LISTED = re.compile(r"'([^']*)'")


@dataclass(frozen=True)
class _Bin:
    line: int
    text: str
    points: Fraction

    @property
    def word(self) -> str:
        return self.text.lower().replace("≤", "<=").replace("≥", ">=")

    def interval(self) -> Interval | None:
        def end(text: str) -> Fraction | None:
            return None if text.endswith("inf") else parse_number(text)

        if match := _BRACKETS.fullmatch(self.word):
            return Interval(end(match[2]), end(match[3]), match[1] == "(", match[4] == ")")
        if match := _ONE_SIDED.fullmatch(self.word):
            sign, bound = match[1] or ">=", end(match[2] or match[3])
            return (
                Interval(bound, None, sign == ">")
                if ">" in sign
                else Interval(None, bound, False, sign == "<")
            )
        return (
            Interval(end(match[1]), end(match[2]))
            if (match := _RANGE.fullmatch(self.word))
            else None
        )


def _is_keyword(entry: _Bin) -> bool:
    return entry.word in ("missing", "other", "special")


def _lone(entry: _Bin) -> InputError:
    """A misspelt name would otherwise split one feature in two."""
    return InputError(
        f"line {entry.line}: it has only one bin; add the rest, or correct the feature's name"
    )


def _edges(spans: Sequence[tuple[Interval, _Bin]]) -> tuple[list[Fraction], bool, bool]:
    """The edges, whether they are closed on the left, and whether only integers fit the bins."""
    pairs = list(pairwise(spans))
    joined = all(
        a.upper is not None and a.upper == b.lower and a.upper_open != b.lower_open
        for (a, _), (b, _) in pairs
    )
    if joined and len(sides := {a.upper_open for (a, _), _ in pairs}) < 2:
        return [a.upper or Fraction(0) for (a, _), _ in pairs], sides != {False}, False
    whole, edges = Grid(integer=True), []
    for (a, before), (b, after) in pairs:
        if (
            a.upper is None
            or b.lower is None
            or not (whole.holds(a.upper) and whole.holds(b.lower))
            or a.upper - a.upper_open + 1 != b.lower + b.lower_open
        ):
            raise InputError(
                f"line {after.line}: {quoted(before.text)} and {quoted(after.text)} overlap, "
                "leave a gap, or are closed "
                "on another side than the rest; write bins such as [0, 5) and [5, 9)"
            )
        edges.append(b.lower + b.lower_open)
    return edges, True, True


def _binned(name: str, bins: list[_Bin], missing: Fraction | None) -> Binned:
    spans = [(interval, entry) for entry in bins if (interval := entry.interval())]
    ends = [
        end for interval, _ in spans for end in (interval.lower, interval.upper) if end is not None
    ]
    special: list[tuple[Fraction, Fraction]] = []
    singles = []
    for entry in bins:
        if entry.interval() is None and (match := _CODES.fullmatch(entry.word)):
            for code in (parse_number(part.strip()) for part in re.split("[|;]", match[1])):
                if entry.word.startswith("special"):
                    special.append((code, entry.points))
                else:
                    singles.append((code, entry))
    # A bare number that adjoins the bins, as in 0, 1, 2-3, 4+, is a bin; any other is a code.
    for code, entry in sorted(
        singles, key=lambda single: min((abs(single[0] - e) for e in ends), default=0)
    ):
        if (
            not any(code in interval for interval, _ in spans)
            and any(abs(code - end) <= 1 for end in ends)
            and code >= 0
        ):
            spans.append((Interval(code, code), entry))
            ends.append(code)
        else:
            special.append((code, entry.points))
    require_distinct("code", (str(code) for code, _ in special))
    spans.sort(key=lambda span: (span[0].lower is not None, span[0].lower or 0, span[0].lower_open))
    if len(spans) == 1 and ends:
        raise _lone(spans[0][1])
    edges, left, integer = _edges(spans)
    return Binned(
        name=name,
        grid=Grid(integer=integer),
        edges=tuple(edges),
        weights=tuple(entry.points for _, entry in spans),
        closed="left" if left else "right",
        special=dict(special),
        missing=missing,
    )


def _feature(name: str, bins: list[_Bin]) -> Feature:
    require_distinct("bin", (entry.word if _is_keyword(entry) else entry.text for entry in bins))
    if len(bins) < 2:
        raise _lone(bins[0])
    extra = {entry.word: entry.points for entry in bins if _is_keyword(entry)}
    if extra.get("special"):
        raise InputError(
            "a bin called Special has points but no codes; write them, as in 'special -999'"
        )
    plain = [entry for entry in bins if not _is_keyword(entry)]
    if any(e.interval() for e in plain) and all(
        e.interval() or _CODES.fullmatch(e.word) for e in plain
    ):
        if "other" in extra:
            raise InputError(
                "its bins are intervals, and 'other' is for categories; give that bin's interval"
            )
        return _binned(name, plain, extra.get("missing"))
    labels = [
        (label.strip(), entry.points)
        for entry in plain
        for label in (
            _LISTED.findall(entry.text) if entry.text.startswith("['") else entry.text.split("|")
        )
    ]
    require_distinct("category", (label for label, _ in labels))
    return Categorical(name, dict(labels), extra.get("other"), extra.get("missing"))


def read_points(
    path: StrPath, cutoff: Fraction, classes: tuple[str, ...], options: TableOptions
) -> Model:
    bins: defaultdict[str, list[_Bin]] = defaultdict(list)
    bias, name = -cutoff, ""
    spellings: dict[object, str] = {}
    with open_table(
        path,
        [word for words in _COLUMNS for word in words],
        encoding=options.encoding,
        sheet=options.sheet,
    ) as table:
        header, places = Header(table.header, ()), []
        for words in _COLUMNS:
            with located(table.name):
                found = [place for word in words if (place := header.find(word)) is not None]
                places.append(found[0] if found else header.require(words[0]))
        sample = (cells[places[2]] for cells in table.sample if len(cells) > places[2])
        style = DecimalStyle(sample, table.delimiter, options.decimal)
        for line, cells in table.records:
            if any(map(str.strip, cells)):
                with located(f"{table.name}, line {line}"):
                    table.require_width(cells)
                    name = cells[places[0]].strip() or name  # Merged cells name a feature once.
                    name = spellings.setdefault(spelling_key(name), name)
                    text, points = (
                        cells[places[1]].strip(),
                        parse_number(style.plain(cells[places[2]]).strip()),
                    )
                    if not text and name.lower().strip("()") not in _BASE:
                        raise InputError("the bin is empty; write one, or 'missing'")
                if text and not (text.lower() in ("-", "na") and name.lower().strip("()") in _BASE):
                    bins[name].append(_Bin(line, text, points))
                else:
                    bias += points
    features = []
    for name, own in bins.items():
        with located(f"{table.name}, feature {quoted(name)}"):
            features.append(_feature(name, own))
    with located(table.name):
        return Model(classes, (Score(bias, tuple(features)),), "positive")
