"""A table's lines sorted into base points and each feature's bins."""

from dataclasses import dataclass, field
from fractions import Fraction

from xlcverify.formats.models.points.sources import Line, Sheet
from xlcverify.formats.tables.decimals import DecimalStyle, Mark
from xlcverify.model.categorical import spelling_key
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted

TOTAL_WORDS = frozenset({"total", "totals", "subtotal", "grand total", "sum"})
_BASE_PHRASES = frozenset({"base points", "basepoints", "base score", "basescore", "intercept"})
_BASE_NAMES = _BASE_PHRASES | {"base", "constant", "const", "offset"}
_NO_BIN = frozenset({"", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "nan", "all"})


@dataclass(frozen=True, eq=False)
class Bin:
    place: str
    text: str
    points: Fraction
    count: str

    @property
    def word(self) -> str:
        return " ".join(self.text.lower().split())

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")


@dataclass
class Card:
    """``base`` holds the points that every row gets, by the name of their line."""

    base: dict[str, Fraction] = field(default_factory=dict)
    features: dict[str, list[Bin]] = field(default_factory=dict)


def _word(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").split()).strip("():")


def _base_name(line: Line) -> str | None:
    name, text = _word(line.feature), _word(line.bin)
    if name in _BASE_NAMES and (text in _NO_BIN or text == name or text in _BASE_PHRASES):
        return name
    if not name and text in _BASE_PHRASES:
        return text
    return None


def _scores_nothing(line: Line, titles: tuple[str, ...]) -> bool:
    """Is it empty, a line of totals, or the header over again?"""
    name, text, points = (cell.strip().lower() for cell in (line.feature, line.bin, line.points))
    if not (name or text or points) or (name, text, points) == titles:
        return True
    if _word(name) in TOTAL_WORDS and text in _NO_BIN:
        return bool(points)  # Without points, it heads the bins of a feature with that name.
    return _word(text) in TOTAL_WORDS and not points


def _points(line: Line, style: DecimalStyle) -> Fraction:
    if not line.points.strip():
        raise InputError("the points are empty; write them, even if 0")
    return parse_number(style.plain(line.points).strip())


def card_of(sheet: Sheet, decimal: Mark | None) -> Card:
    style = DecimalStyle((line.points for line in sheet.lines), sheet.delimiter, decimal)
    card = Card()
    spellings: dict[object, str] = {}
    name = ""
    for line in sheet.lines:
        if _scores_nothing(line, sheet.titles):
            continue
        with located(f"{sheet.name}, {line.place}"):
            if (base := _base_name(line)) is not None:
                if base in card.base:
                    raise InputError("the base points are given twice; keep one line")
                card.base[base] = _points(line, style)
                name = ""
                continue
            name = line.feature.strip() or name  # Merged cells name a feature once.
            if not name:
                raise InputError("the bin belongs to no feature; write the feature's name")
            name = spellings.setdefault(spelling_key(name), name)
            bins = card.features.setdefault(name, [])
            if line.bin.strip():
                bins.append(Bin(line.place, line.bin.strip(), _points(line, style), line.count))
            elif line.points.strip():
                raise InputError(
                    "the bin is empty; write one, or 'missing', or call the line 'base' "
                    "if every row gets its points"
                )
    for name, bins in card.features.items():
        if not bins:
            raise InputError(
                f"{sheet.name}: {quoted(name)} has no bins; add them, or delete its line"
            )
    return card
