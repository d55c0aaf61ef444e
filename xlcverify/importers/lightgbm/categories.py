"""Which columns have the pandas categories that LightGBM stored.

It stores a list for each column that declared categories, in order, and hands the trees their codes.
It does not say which columns those were. Most are the ones that it splits as categories. But an ordered
one is split as a number, and a column of bare codes is split as categories and has no list.
"""

import re
from collections.abc import Sequence
from typing import Any

from xlcverify.importers.lightgbm.model_text import ModelText
from xlcverify.support.errors import InputError

_CODES = re.compile(r"-?[0-9]{1,10}(?::-?[0-9]{1,10})*")
_WHOLE_RANGE = re.compile(r"\[([0-9]{1,10}):([0-9]{1,10})\]")


def fitted_codes(text: ModelText, index: int) -> list[int] | None:
    """Those that it saw, if it splits the column as categories."""
    if not _CODES.fullmatch(text.ranges[index]):
        return None
    return sorted(code for code in map(int, text.ranges[index].split(":")) if code >= 0)


def _could_have(text: ModelText, index: int, categories: Sequence[Any]) -> bool:
    if (codes := fitted_codes(text, index)) is not None:
        return all(code < len(categories) for code in codes)
    if found := _WHOLE_RANGE.fullmatch(text.ranges[index]):
        return int(found[2]) < len(categories)
    return text.ranges[index] == "none"  # It never varied.


def _first_fit(text: ModelText, columns: Sequence[int], lists: Sequence[list[Any]]) -> list[int]:
    """Each list takes the next column that could have it. The result is short if none is left."""
    left, found = iter(columns), []
    for categories in lists:
        index = next((index for index in left if _could_have(text, index, categories)), None)
        if index is not None:
            found.append(index)
    return found


def _plainly_has(text: ModelText, index: int, categories: Sequence[Any]) -> bool:
    """Text on the wrong column would show at once. Numbers would not, so each must have its code there."""
    is_text = all(isinstance(value, str) for value in categories)
    has_all = fitted_codes(text, index) == list(range(len(categories)))
    return _could_have(text, index, categories) and (is_text or has_all)


def _from_text(text: ModelText) -> list[int]:
    lists, columns = text.category_lists, range(text.width)
    earliest = _first_fit(text, columns, lists)
    latest = _first_fit(text, columns[::-1], lists[::-1])[::-1]
    if earliest == latest and len(earliest) == len(lists):
        return earliest
    split = [i for i in columns if i in text.category_columns or fitted_codes(text, i) is not None]
    if len(split) == len(lists) and all(
        _plainly_has(text, index, own) for index, own in zip(split, lists, strict=True)
    ):
        return split
    raise InputError(
        "LightGBM does not say which columns its pandas categories belong to, and here that is not plain; "
        "import it in Python with the frame that it was fitted on, and with no steps before it"
    )


def categories_by_column(text: ModelText, declared: Sequence[int]) -> dict[int, list[Any]]:
    """``declared`` are the columns that declare categories in the user's frame, if there is one."""
    lists = text.category_lists
    fits = len(declared) == len(lists) and all(
        _could_have(text, index, own) for index, own in zip(declared, lists, strict=True)
    )
    return dict(zip(declared if fits else _from_text(text), lists, strict=True))
