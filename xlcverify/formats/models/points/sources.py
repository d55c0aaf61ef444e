"""The lines of a points table as text, from a file, a frame, or a library's dict."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from xlcverify.formats import files, strict_json
from xlcverify.formats.files import StrPath
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.decimals import Plain
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

MAX_LINES = 100_000
MAX_BIN_CHARACTERS = 100_000

_FEATURE_TITLES = ("feature", "variable", "characteristic", "name", "predictor")
_BIN_TITLES = ("bin", "attribute", "value", "range", "band", "category")
_POINTS_TITLES = ("points", "score")
TOAD_TITLES = ("name", "value", "score")


@dataclass(frozen=True)
class Line:
    """``count`` is how many training rows the bin held, where the table says."""

    place: str
    feature: str
    bin: str
    points: str
    count: str = ""


@dataclass(frozen=True)
class Sheet:
    """``titles`` are those of the feature, bin and points columns, in lower case."""

    name: str
    titles: tuple[str, ...]
    lines: list[Line]
    delimiter: str = ","


class _Columns:
    def __init__(self, names: Sequence[str]) -> None:
        header = Header(names, ())
        choices = (_FEATURE_TITLES, _BIN_TITLES, _POINTS_TITLES)
        self._places = [self._first(header, titles) for titles in choices]
        self._count = names.index("Count") if "Count" in names else None
        self.titles = tuple(names[place].strip().lower() for place in self._places)

    @staticmethod
    def _first(header: Header, titles: Sequence[str]) -> int:
        for title in titles:
            if (place := header.find(title)) is not None:
                return place
        raise header.lacking(titles[:1])

    def line(self, place: str, cells: Sequence[str]) -> Line:
        feature, text, points = (cells[column] for column in self._places)
        count = "" if self._count is None else cells[self._count]
        return Line(place, feature, text, points, count)


def _within_limits(lines: Iterable[Line], name: str) -> list[Line]:
    kept = list(islice(lines, MAX_LINES + 1))
    if len(kept) > MAX_LINES:
        raise InputError(f"{name}: it has over the limit of {MAX_LINES:,} lines; merge some bins")
    for line in kept:
        if len(line.bin) > MAX_BIN_CHARACTERS:
            raise InputError(
                f"{name}, {line.place}: the bin has over the limit of {MAX_BIN_CHARACTERS:,} "
                "characters; spread its categories over several lines"
            )
    return kept


def _file_sheet(path: StrPath, options: TableOptions) -> Sheet:
    wanted = [*_FEATURE_TITLES, *_BIN_TITLES, *_POINTS_TITLES]
    with open_table(path, wanted, encoding=options.encoding, sheet=options.sheet) as table:
        with located(table.name):
            columns = _Columns(table.header)

        def lines() -> Iterator[Line]:
            for number, cells in table.records:
                if any(map(str.strip, cells)):
                    with located(f"{table.name}, line {number}"):
                        table.require_width(cells)
                    yield columns.line(f"line {number}", cells)

        kept = _within_limits(lines(), table.name)
        return Sheet(table.name, columns.titles, kept, table.delimiter)


def _member_text(member: object) -> str:
    is_bare = isinstance(member, int | float) or member is None
    return str(member) if is_bare else repr(str(member))


def _cell_text(cell: Any) -> str:
    """A Python cell as a file would hold it. A list of categories is written as NumPy prints one."""
    if isinstance(cell, str) and not isinstance(cell, strict_json.NumberText):
        return cell
    if isinstance(cell, list | set) or getattr(cell, "ndim", 0) > 0:
        members = cell.tolist() if hasattr(cell, "tolist") else cell
        return "[" + " ".join(map(_member_text, members)) + "]"
    text = str(cell)
    return "" if text in ("None", "nan", "<NA>", "NaT") else Plain(text)


def _is_frame(source: object) -> bool:
    has_rows = hasattr(source, "itertuples") or hasattr(source, "iter_rows")
    return has_rows and not isinstance(source, type) and hasattr(source, "columns")


def _frame_sheet(frame: Any, name: str) -> Sheet:
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        levels = [level for level in frame.index.names if level not in (None, *frame.columns)]
        frame = frame.reset_index(levels) if levels else frame
        rows = frame.itertuples(index=False, name=None)
    with located(name):
        columns = _Columns([str(title) for title in frame.columns])
    lines = (
        columns.line(f"row {number}", [_cell_text(cell) for cell in cells])
        for number, cells in enumerate(rows, 1)
    )
    return Sheet(name, columns.titles, _within_limits(lines, name))


def _entry_lines(feature: str, entry: object, name: str) -> Iterator[Line]:
    """One entry of a dict: scorecardpy's frame, toad's points by bin, or the base points."""
    if _is_frame(entry):
        yield from _frame_sheet(entry, f"{name}, entry {quoted(feature)}").lines
    elif isinstance(entry, Mapping) and entry:
        for number, (text, points) in enumerate(entry.items(), 1):
            yield Line(f"bin {number}", feature, _cell_text(text), _cell_text(points))
    elif isinstance(entry, Iterable) and not isinstance(entry, str):
        raise InputError(
            f"{name}: {quoted(feature)} has no points by bin; give each feature a frame, "
            "or a dict such as {'< 5': 10, '>= 5': 20}"
        )
    else:
        yield Line(f"entry {quoted(feature)}", feature, "", _cell_text(entry))


def _dict_sheet(card: Mapping[Any, Any], name: str) -> Sheet:
    lines = (line for key, entry in card.items() for line in _entry_lines(str(key), entry, name))
    has_frames = any(map(_is_frame, card.values()))
    titles = ("variable", "bin", "points") if has_frames else TOAD_TITLES
    return Sheet(name, titles, _within_limits(lines, name))


def _json_sheet(path: StrPath) -> Sheet:
    name = files.display_name(path)
    text = files.read_text(path)
    with located(name):
        card = strict_json.mapping(strict_json.loads(text))
    return _dict_sheet(card, name)


def is_table(source: object) -> bool:
    return isinstance(source, str | os.PathLike | Mapping) or _is_frame(source)


def sheet_of(source: Any, options: TableOptions) -> Sheet:
    if isinstance(source, Mapping):
        return _dict_sheet(source, "the table")
    if _is_frame(source):
        return _frame_sheet(source, "the table")
    if format_suffix(source) == ".json":
        return _json_sheet(source)
    return _file_sheet(source, options)
