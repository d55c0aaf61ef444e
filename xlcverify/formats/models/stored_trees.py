"""Making sure of the types that scikit-learn's trees need, once a skops file that has them is loaded.

A tree's compiled code follows its indexes unchecked, and a partial function could wrap any other.
Neither runs on loading, so the whole estimator is searched for them before it is used.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from xlcverify.support.errors import InputError

TREE, PARTIAL = "sklearn.tree._tree.Tree", "functools.partial"


def _parts(value: Any) -> list[Any]:
    parts = [vars(value)] if hasattr(value, "__dict__") and not isinstance(value, type) else []
    if isinstance(value, Mapping):
        return [*parts, *value.keys(), *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return [*parts, *value]
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return [*parts, *value.ravel().tolist()]
    if isinstance(value, partial):
        return [*parts, value.args, value.keywords]
    return [*parts, value.__self__] if hasattr(value, "__func__") else parts


def _objects(root: Any) -> Iterator[Any]:
    seen, pending = {}, [root]
    while pending:
        value = pending.pop()
        if id(value) not in seen:
            seen[id(value)] = value  # Kept, so that its id is not used again.
            pending += _parts(value)
            yield value


def _is_sound(tree: Any) -> bool:
    if not 0 < tree.node_count <= tree.capacity:
        return False
    splits = np.flatnonzero(tree.children_left != -1)
    children = np.stack([tree.children_left[splits], tree.children_right[splits]])
    inputs = tree.feature[splits]
    leads_on = ((children > splits) & (children < tree.node_count)).all()
    return bool(leads_on and ((inputs >= 0) & (inputs < tree.n_features)).all())


def require_sound_trees(estimator: Any, *, trusts_partial: bool) -> None:
    from sklearn.tree._tree import Tree
    from sklearn.utils.validation import check_array

    for value in _objects(estimator):
        if isinstance(value, Tree) and not _is_sound(value):
            raise InputError("the nodes of a tree in it are inconsistent; fit and save it again")
        if isinstance(value, partial) and value.func is not check_array and not trusts_partial:
            raise InputError(
                "it holds a partial function that no supported estimator needs; "
                f"if you know it to be safe, give --trust {PARTIAL}"
            )
