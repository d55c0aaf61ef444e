"""A record's JSON in pieces, since a list of explanations can be far larger as text than as bit sets."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from xlcverify.results.base import Result, RowError
from xlcverify.results.explanation import Explanation
from xlcverify.support.bit_sets import select

_ITEMS_IN_A_PIECE = 1000


def _array_pieces(items: Iterator[str]) -> Iterator[str]:
    yield "["
    separator = ""
    while some := list(islice(items, _ITEMS_IN_A_PIECE)):
        yield separator + ", ".join(some)
        separator = ", "
    yield "]"


def _set_texts(names: Sequence[str], sets: Iterable[int]) -> Iterator[str]:
    texts = [json.dumps(name) for name in names]
    return (f"[{', '.join(select(texts, mask))}]" for mask in sets)


def json_pieces(result: Result | RowError) -> Iterator[str]:
    """Joined, they are ``json.dumps(result.to_dict())``."""
    if not isinstance(result, Explanation) or len(result._sets or ()) <= _ITEMS_IN_A_PIECE:
        yield json.dumps(result.to_dict())
        return
    separator = "{"
    for key, value in replace(result, _sets=()).to_dict().items():
        yield f"{separator}{json.dumps(key)}: "
        separator = ", "
        if key == "explanations":
            yield from _array_pieces(_set_texts(result._names, result._sets or ()))
        elif isinstance(value, list):  # Witnesses and inflated rules are as many.
            yield from _array_pieces(map(json.dumps, value))
        else:
            yield json.dumps(value)
    yield "}"
