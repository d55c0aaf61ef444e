"""One form for the trees of every library, over the numbers that the library is given."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from xlcverify.importers.formulas.floats import FLOAT32
from xlcverify.support.bit_sets import members

_Key = TypeVar("_Key")


class Test(NamedTuple):
    """Left if the input, as a float64, is below the threshold or, with ``codes``, is not among them."""

    input: int
    threshold: float
    missing_left: bool
    codes: frozenset[int] | None = None

    def goes_left(self, value: float) -> bool:
        if math.isnan(value):
            return self.missing_left
        if self.codes is not None:
            return not 0 <= value < math.inf or int(value) not in self.codes
        return value < self.threshold


class Node(NamedTuple):
    """``left`` and ``right`` are the places of its children."""

    test: Test
    left: int
    right: int


Nodes = Sequence[Node | Fraction]
"""A tree. The root is first, a child comes after its parent, and a leaf is its value."""


class TooManyNodesError(ValueError):
    """Where the limit is the number of stored nodes, their links go round in a circle."""


def grown(
    root: _Key, describe: Callable[[_Key], Fraction | tuple[Test, _Key, _Key]], most: int
) -> Nodes:
    """``describe`` gives a leaf's value, or a test with the keys of its left and right children."""
    keys, nodes = [root], list[Node | Fraction]()
    for key in keys:
        found = describe(key)
        if not isinstance(found, tuple):
            nodes.append(found)
            continue
        test, left, right = found
        nodes.append(Node(test, len(keys), len(keys) + 1))
        keys += left, right
        if len(keys) > most:
            raise TooManyNodesError("a tree's nodes are inconsistent")
    return nodes


def collapsed(nodes: Nodes) -> Nodes:
    """Without the tests below which every leaf has the same value."""
    merged = list(nodes)
    for place in reversed(range(len(merged))):
        node = merged[place]
        if isinstance(node, Node):
            left, right = merged[node.left], merged[node.right]
            if not isinstance(left, Node) and not isinstance(right, Node) and left == right:
                merged[place] = left
    return grown(0, merged.__getitem__, len(merged))


def codes_in(words: Sequence[int]) -> frozenset[int]:
    """A set of categories that is stored as words of 32 bits, the lowest first."""
    return frozenset(32 * place + bit for place, word in enumerate(words) for bit in members(word))


def tests_of(trees: Iterable[Nodes]) -> Iterator[Test]:
    return (node.test for nodes in trees for node in nodes if isinstance(node, Node))


def leaves_of(nodes: Nodes) -> list[float]:
    return [float(node) for node in nodes if not isinstance(node, Node)]


def first_above(number: float) -> float:
    """The threshold of a library that goes left for a float64 of at most this."""
    return math.nextafter(number, math.inf)


def first_rounded_to(single: float) -> float:
    """The threshold of a library that rounds its input to float32, and goes left below this float32."""
    if not abs(single) < FLOAT32.largest:
        return single
    middle = single / 2 + FLOAT32.beside(single, -1) / 2
    return middle if float(np.float32(middle)) == single else first_above(middle)


def first_rounded_above(number: float) -> float:
    """The threshold of a library that rounds its input to float32, and goes left for at most this."""
    if not abs(number) < FLOAT32.largest:
        return number
    single = float(np.float32(number))
    return first_rounded_to(single if single > number else FLOAT32.beside(single, 1))
