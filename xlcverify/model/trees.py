"""Decision trees whose leaves add to a score.

Their features carry no weight, and only say what a row may hold. A numeric one is binned at
every threshold that a tree tests, so that all the values of a bin reach the same leaves, and at the
ends of any exclusion.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from xlcverify.support.errors import InputError

_Value = str | Fraction | None


@dataclass(frozen=True)
class Split:
    """Goes to the node ``yes`` for a number ``below`` the threshold, or a category ``among`` these.

    An empty cell goes there if ``missing``. With neither test, only that does.
    """

    feature: int
    below: Fraction | None
    among: frozenset[str]
    missing: bool
    yes: int
    no: int

    def passes(self, value: _Value) -> bool:
        if value is None:
            return self.missing
        if isinstance(value, str):
            return value in self.among
        return self.below is not None and value < self.below


@dataclass(frozen=True, eq=False)
class Tree:
    """The first node is the root, and a leaf is its value."""

    nodes: tuple[Split | Fraction, ...]

    def __post_init__(self) -> None:
        splits = [(at, node) for at, node in enumerate(self.nodes) if isinstance(node, Split)]
        children = sorted(child for at, s in splits for child in (s.yes, s.no) if child > at)
        if children != list(range(1, 2 * len(splits) + 1)) or len(self.nodes) != len(children) + 1:
            raise InputError(
                "the nodes are not a tree; list the root first, and every other node once, after its parent"
            )

    def at(self, point: Sequence[_Value]) -> Fraction:
        node = self.nodes[0]
        while isinstance(node, Split):
            node = self.nodes[node.yes if node.passes(point[node.feature]) else node.no]
        return node

    @cached_property
    def negated(self) -> "Tree":
        return Tree(tuple(node if isinstance(node, Split) else -node for node in self.nodes))


def splits_of(trees: Iterable[Tree]) -> Iterable[Split]:
    return (node for tree in trees for node in tree.nodes if isinstance(node, Split))
