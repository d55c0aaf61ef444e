"""Which way LightGBM's splits send a value.

A number goes left if it is at most the threshold, in float64. Each split says what is missing to it:
NaN; or nothing, and then NaN is 0; or NaN and every number that is as near to 0 as ``NEARLY_ZERO``.
From dense rows LightGBM takes all those numbers as 0 to begin with.

A listed category goes left. Any other goes right, and so does a missing one.
"""

from collections.abc import Sequence
from fractions import Fraction

from xlcverify.importers.lightgbm.model_text import TreeArrays, damage
from xlcverify.importers.trees.nodes import (
    Nodes,
    Test,
    TooManyNodesError,
    codes_in,
    first_above,
    grown,
)
from xlcverify.importers.trees.zeros import Zone
from xlcverify.model.coded_columns import NEARLY_ZERO
from xlcverify.support.errors import InputError

# The low bits of a split's kind. The next two say what is missing.
_CATEGORIES, _DEFAULT_LEFT = 1, 2
_NOTHING, _ZERO = 0, 1
_ZEROS = Zone(-NEARLY_ZERO, first_above(NEARLY_ZERO))


def _codes(tree: TreeArrays, at: int) -> frozenset[int]:
    which = tree.thresholds[at]
    if not (which.is_integer() and 0 <= which < len(tree.code_starts) - 1):
        raise damage(tree.line, f"split {at} of this tree names no set of categories")
    words = tree.code_words[tree.code_starts[int(which)] : tree.code_starts[int(which) + 1]]
    return codes_in(words)


def _numeric_test(tree: TreeArrays, at: int, *, is_sparse: bool) -> Test:
    kind, most = tree.kinds[at], tree.thresholds[at]
    zero_is_left = most >= 0
    threshold = first_above(most)
    if abs(most) <= NEARLY_ZERO and not is_sparse:
        threshold = _ZEROS.upper if zero_is_left else _ZEROS.lower
    missing_left = zero_is_left if kind >> 2 == _NOTHING else bool(kind & _DEFAULT_LEFT)
    return Test(tree.inputs[at], threshold, missing_left)


def nodes_of(tree: TreeArrays, *, is_sparse: bool) -> Nodes:
    def describe(at: int) -> Fraction | tuple[Test, int, int]:
        if at < 0:
            return Fraction(tree.leaves[~at])
        if tree.kinds[at] & _CATEGORIES:  # Our listed codes go right, so the sides change places.
            return (
                Test(tree.inputs[at], 0.0, True, _codes(tree, at)),
                tree.rights[at],
                tree.lefts[at],
            )
        return _numeric_test(tree, at, is_sparse=is_sparse), tree.lefts[at], tree.rights[at]

    count = 2 * len(tree.leaves) - 1
    try:
        nodes = grown(0 if tree.inputs else ~0, describe, count)
    except TooManyNodesError:
        nodes = []
    if len(nodes) != count or len({*tree.lefts, *tree.rights}) != count - 1:
        raise damage(tree.line, "the children in this block do not make a tree")
    return nodes


def zones_of(trees: Sequence[TreeArrays]) -> dict[int, Zone]:
    """For the inputs whose zeros are missing."""
    with_zeros, without = set[int](), set[int]()
    for tree in trees:
        for index, kind in zip(tree.inputs, tree.kinds, strict=True):
            is_missing = kind >> 2 == _ZERO and not kind & _CATEGORIES
            (with_zeros if is_missing else without).add(index)
    if both := with_zeros & without:
        raise InputError(
            f"only some of the splits on column {min(both) + 1} take a zero for missing; "
            "fit all the trees with the same zero_as_missing"
        )
    return dict.fromkeys(with_zeros, _ZEROS)
