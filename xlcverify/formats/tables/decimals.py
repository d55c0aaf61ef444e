"""Numbers as spreadsheets write them: decimal commas and thousands separators.

``0,25`` and ``1.234,5`` can mean only one thing. ``1,234`` can mean two, so it is read by what
the table's other numbers show, or by the user's word, and is otherwise refused.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Mark = Literal[".", ","]

_SPACES = " '\u00a0\u202f\u2009\u2019"
_PLAIN = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")


def _pattern(mark: str, separators: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}([{separators}])[0-9]{{3}}(?:\1[0-9]{{3}})*|[0-9]*"
    return re.compile(rf"[+-]?(?=[{mark}]?[0-9])(?:{whole})(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)?")


_FORMS: dict[Mark, re.Pattern[str]] = {
    ".": _pattern(".", "," + _SPACES),
    ",": _pattern(",", "." + _SPACES),
}


def _readings(cell: str) -> dict[Mark, str]:
    """What the cell is in plain notation, under each decimal mark that it fits."""
    text = cell.strip().replace("\u2212", "-")
    return {
        mark: text.replace(match[1] or "_", "").replace(mark, ".")
        for mark, form in _FORMS.items()
        if (match := form.fullmatch(text))
    }


class Plain(str):
    """The text of a cell that was stored as a number, and so has no style."""


class DecimalStyle:
    def __init__(self, sample: Iterable[str], delimiter: str, stated: Mark | None = None) -> None:
        sample = (cell for cell in sample if not isinstance(cell, Plain))
        shown = Counter(next(iter(found)) for found in map(_readings, sample) if len(found) == 1)
        self._stated = stated
        self._mark = stated or (next(iter(shown)) if len(shown) == 1 else None)
        # One stray comma must not turn 1.250 into 1250, nor may any number of them between commas.
        self._points_group = stated == "," or (delimiter != "," and shown[","] > 1)
        self._point_is_usual = delimiter != ";" and "," not in shown

    @property
    def keeps_points(self) -> bool:
        """Whether digits with a decimal point, or with none, always come back as they were."""
        return self._stated != "," and (self._mark == "." or self._point_is_usual)

    def plain(self, cell: str) -> str:
        """The cell in plain notation. What is no number comes back as it was."""
        if isinstance(cell, Plain) or (self._stated != "," and _PLAIN.fullmatch(cell)):
            return cell
        readings = _readings(cell)
        if self._mark in readings and (self._mark == "." or "," in cell or self._points_group):
            return readings[self._mark]
        if readings and self._stated:
            raise InputError(
                f"{quoted(cell)} does not have the decimal mark {self._stated!r}; correct it"
            )
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), cell)
        if self._point_is_usual and "," not in cell:
            return readings["."]
        raise InputError(
            f"{quoted(cell)} could be {readings['.']} or {readings[',']}; "
            "say which mark is the decimal one with --decimal . or --decimal , (decimal in Python)"
        )
