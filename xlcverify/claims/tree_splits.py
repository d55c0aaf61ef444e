"""What the engine may tell the oracles about trees. None of it is believed until it is replayed.

A class's *lead* over a rival is its score less the rival's. The nodes of the trees that it sums are
numbered from 1: tree by tree, first the class's own and then the rival's. Two classes share their trees.
A *cut* is the number of a node that is a split. It divides a box of points by that split's test, and
its sign names one side: that which goes to ``yes`` if it is positive. After the nodes come the tests
of the exclusions that hold for the row, in order, whose ``yes`` side passes. ``encodings/`` has the argument.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from xlcverify.support.budget import Budget

CLOSED = 0


class Cases(NamedTuple):
    """That the class beats the rival all over a box.

    The steps are a binary tree in preorder. A cut is followed by the cases of the side that it names,
    and then of the other. ``CLOSED`` says that in this case the least leaves that can be reached sum to enough,
    or that it is all inside one exclusion.
    """

    steps: Sequence[int]


class Escape(NamedTuple):
    """That the class loses on the part of a box that is on the named side of all these cuts."""

    cuts: Sequence[int]


class TreeProver(Protocol):
    """For one row, whose class it knows."""

    def settle(
        self,
        rival: str,
        within: Mapping[int, Sequence[str | Fraction | None]],
        margin: Fraction | int,
        budget: Budget,
    ) -> Cases | Escape:
        """The box holds the features in ``within`` to the cells of those values, and frees the others.

        The ``margin`` is taken off the lead, so with one below 0 the class loses only if it is that far behind.
        """


class Guidance(NamedTuple):
    """For trees, the engine's ``prover``, and whether Z3 must confirm what it proves as well."""

    prover: TreeProver
    second_opinion: bool = False
