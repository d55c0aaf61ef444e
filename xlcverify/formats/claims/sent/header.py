"""Which columns of a lender's table hold the reasons, told from their names."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from xlcverify.formats.tables.columns import Header
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

_NAME_THEM = "name the columns of reasons with --reason-columns (reason_columns in Python)"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]{1,9}")
_ORDINALS = {
    **dict.fromkeys(("first", "primary", "principal", "main"), 1),
    **dict.fromkeys(("second", "secondary"), 2),
    **dict.fromkeys(("third", "tertiary"), 3),
    "fourth": 4,
    "fifth": 5,
}
_REASON = {"reason", "factor", "rsn", "rc", "aarc", "reasoncode"}
_CODE = {"code", "cd", "rc", "aarc", "reasoncode"}
_TEXT = {"text", "description", "desc", "wording", "statement"}
_FEATURE = {"feature", "characteristic", "variable"}
# With these alone, "code" is a reason's. With any other word it may be a post code.
_OF_A_DECISION = {"adverse", "action", "aa", "decline", "denial", "sent", "top", "key", "name"}
_RANK = {"rank", "order", "position", "priority", "seq", "sequence"}
_ABOUT_A_REASON = {"point", "value", "count", "weight", "impact", "date", "condition", "type"}

USUAL_NAMES = [
    f"{stem}{ending}"
    for stem in ("reason", "code", "reason_code", "reason code", "reasoncode", "feature", "factor")
    for ending in ("", "s", "1", "_1", " 1", "2", "_2", " 2")
]
"""These help to find the header under a title, and the table among the sheets."""


@dataclass(frozen=True)
class ReasonColumns:
    """Each of the ``slots`` holds a reason, in the first of its columns that is not blank."""

    slots: Sequence[Sequence[int]]
    rank: int | None


@dataclass(frozen=True)
class _Name:
    words: frozenset[str]
    number: int | None

    @classmethod
    def of(cls, name: str) -> "_Name":
        words = [word.lower().removesuffix("s") for word in _WORD.findall(name)]
        numbers = [int(word) if word.isdigit() else _ORDINALS.get(word) for word in words]
        others = (word for word, number in zip(words, numbers, strict=True) if number is None)
        return cls(frozenset(others), next((n for n in reversed(numbers) if n is not None), None))

    @property
    def is_of_ranks(self) -> bool:
        own = self.words - _REASON - _CODE
        is_numbering = bool(self.words & _REASON) and own in ({"no"}, {"num"}, {"number"})
        return self.number is None and (is_numbering or (bool(own) and own <= _RANK))

    @property
    def is_of_reasons(self) -> bool:
        words = self.words
        if words & (_RANK | _ABOUT_A_REASON) or self.is_of_ranks:
            return False
        if words & _REASON:  # "Score factor 1" is a reason, and "reason 1 score" is not.
            return "score" not in words or bool(words & (_CODE | {"factor"}))
        return bool(words & (_CODE | _FEATURE)) and words <= _CODE | _FEATURE | _OF_A_DECISION

    @property
    def preference(self) -> int:
        """Of a code and its text, the code is read."""
        if self.words & _TEXT:
            return 3
        return 0 if self.words & _CODE else 1 if self.words & _FEATURE else 2


def _slots(header: Sequence[str], names: dict[int, _Name]) -> list[list[int]]:
    by_number: dict[int | None, dict[int, int]] = {}
    for place, name in names.items():
        rival = by_number.setdefault(name.number, {}).setdefault(name.preference, place)
        if rival != place or (None in by_number and len(by_number) > 1):
            other = next(iter(names)) if rival == place else rival
            raise InputError(
                f"cannot tell whether to read {quoted(header[other])} or {quoted(header[place])}; "
                f"{_NAME_THEM}"
            )
    in_order = sorted(by_number, key=lambda number: number or 0)
    return [[place for _, place in sorted(by_number[number].items())] for number in in_order]


def named_as_reasons(names: Iterable[str]) -> list[str]:
    return [name for name in names if _Name.of(name).is_of_reasons]


def _no_reasons(header: Sequence[str]) -> InputError:
    return InputError(
        f"no column of {some(header)} is called reason or code. If it has reasons that were sent, "
        f"{_NAME_THEM}. If it has counterfactuals, give whole rows, with the unchanged columns too, "
        "and leave out the options about reasons, such as --class (label in Python)"
    )


def require_some_reasons(header: Sequence[str], of_the_model: Collection[str]) -> None:
    if not named_as_reasons(name for name in header if name not in of_the_model):
        raise _no_reasons(header)


def reason_columns(
    header: Sequence[str], named: Sequence[str], key: int, of_the_model: Collection[str]
) -> ReasonColumns:
    """``key`` is the column that names the applicant. The user may have ``named`` the reasons' own."""
    names = {place: _Name.of(name) for place, name in enumerate(header) if place != key}
    own = {place: name for place, name in names.items() if header[place] not in of_the_model}
    if named:
        finder = Header(header, named)
        slots = [[finder.require(name)] for name in named]
    else:
        found = {place: name for place, name in own.items() if name.is_of_reasons}
        if not found:
            raise _no_reasons(header)
        slots = _slots(header, found)

    ranks = [place for place, name in own.items() if name.is_of_ranks and [place] not in slots]
    if len(slots) > 1:
        return ReasonColumns(slots, None)
    if len(ranks) > 1:
        either = " or ".join(quoted(header[place]) for place in ranks[:2])
        raise InputError(f"the rank could be {either}; rename one")
    return ReasonColumns(slots, ranks[0] if ranks else None)
