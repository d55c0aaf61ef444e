"""The first live leaf of every tree at once.

The leaves of all the trees are the bits of one integer, in which each tree has a field of whole bytes.
Taking 1 from every field clears its lowest bit and no other field's, since none is ever empty. So two
operations leave one bit in each field, and a table for each tree says what that leaf is worth.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import getitem

_INTEGER_FORMATS = {1: "B", 2: "H", 4: "I", 8: "Q"}
_MOST_REMEMBERED = 256

Field = int | bytes


def place_in(field: Field) -> int:
    """Of the one bit that is set."""
    return (field if isinstance(field, int) else int.from_bytes(field, "little")).bit_length() - 1


class _WideTable(dict[Field, int]):
    """A key for each leaf of a large tree would take space that grows with their square."""

    def __init__(self, values: Sequence[int]) -> None:
        super().__init__()
        self._values = values

    def __missing__(self, field: Field) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[field] = value = self._values[place_in(field)]
        return value


def _bytes_for(leaves: int) -> int:
    return next((size for size in _INTEGER_FORMATS if leaves <= 8 * size), (leaves + 7) // 8)


class Fields:
    """``values`` has each tree's leaves, in the order of their bits. ``starts`` has each field's first byte."""

    def __init__(self, values: Sequence[Sequence[int]]) -> None:
        sizes = [_bytes_for(len(own)) for own in values]
        *self.starts, self.size = accumulate(sizes, initial=0)
        self._ones = int.from_bytes(b"".join(b"\1".ljust(size, b"\0") for size in sizes), "little")
        formats = (_INTEGER_FORMATS.get(size, f"{size}s") for size in sizes)
        self._unpack = struct.Struct(f"<{''.join(formats)}").unpack
        self._tables: list[dict[Field, int]] = [
            {1 << place: value for place, value in enumerate(own)}
            if size in _INTEGER_FORMATS
            else _WideTable(own)
            for own, size in zip(values, sizes, strict=True)
        ]

    def firsts(self, alive: int) -> tuple[Field, ...]:
        lowest = alive ^ (alive & (alive - self._ones))
        return self._unpack(lowest.to_bytes(self.size, "little"))

    def values(self, firsts: Sequence[Field]) -> Iterator[int]:
        return map(getitem, self._tables, firsts)
