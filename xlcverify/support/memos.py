"""What is remembered about an object for as long as it lives."""

from typing import TypeVar
from weakref import WeakKeyDictionary

_Owner = TypeVar("_Owner")
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def memo_of(
    memos: WeakKeyDictionary[_Owner, dict[_Key, _Value]], owner: _Owner
) -> dict[_Key, _Value]:
    """As ``setdefault``, which is several times as slow because it makes a new weak reference."""
    try:
        return memos[owner]
    except KeyError:
        return memos.setdefault(owner, {})
