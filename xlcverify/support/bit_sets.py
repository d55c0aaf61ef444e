"""Sets of features as integers: bit i stands for feature i.

A row can have millions of explanations, and an integer is the smallest hashable set there is.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress, count
from typing import TypeVar

_T = TypeVar("_T")
_FEW_MEMBERS = 32
_BITS = bytes.maketrans(b"01", b"\0\1")
_NARROW = 1 << 14  # The rows of a narrow model have the same few sets again and again.


def _bits(mask: int) -> bytes:
    return bin(mask)[:1:-1].encode().translate(_BITS)


_narrow_bits = cache(_bits)


@cache
def _narrow_members(mask: int) -> tuple[int, ...]:
    return tuple(compress(count(), _bits(mask)))


def select(items: Iterable[_T], mask: int) -> Iterator[_T]:
    """The items whose positions are in the set."""
    return compress(items, _narrow_bits(mask) if mask < _NARROW else _bits(mask))


def members(mask: int) -> list[int]:
    return list(_narrow_members(mask) if mask < _NARROW else compress(count(), _bits(mask)))


def mask_of(indexes: Iterable[int]) -> int:
    """The set of the given indexes, in linear time however wide it is."""
    indexes = list(indexes)
    if len(indexes) <= _FEW_MEMBERS:
        mask = 0
        for index in indexes:
            mask |= 1 << index
        return mask
    bits = bytearray(max(indexes) // 8 + 1)
    for index in indexes:
        bits[index >> 3] |= 1 << (index & 7)
    return int.from_bytes(bits, "little")


def transposed(masks: Iterable[int], width: int) -> list[int]:
    """For each of ``width`` features, the places of the sets that hold it, as a set."""
    # Reversed, the digits run from the last set to the first, and within one from feature 0 up.
    digits = "".join([bin(mask | 1 << width)[3:] for mask in masks])[::-1]
    return [int(digits[feature::width] or "0", 2) for feature in range(width)]


def in_reading_order(masks: Iterable[int]) -> list[int]:
    """Small sets first, and sets of one size by their features' places in the model."""
    by_places = sorted(masks, key=lambda mask: bin(mask)[:1:-1], reverse=True)
    return sorted(by_places, key=int.bit_count)
