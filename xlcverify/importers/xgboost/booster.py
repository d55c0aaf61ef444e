"""What XGBoost's JSON says of a classifier: its trees over its own inputs, and how it decides."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.heads import logit
from xlcverify.importers.scikit_learn.wrappers import Threshold
from xlcverify.importers.trees.nodes import Nodes, Test, first_rounded_to, grown, leaves_of
from xlcverify.model.classifier import Tie
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_LOGISTIC = ("binary:logistic", "reg:logistic")
_SOFTMAX = ("multi:softprob", "multi:softmax")
# The least margin that gets class 1, or the greatest that does not. A float32 sigmoid passes 0.5 late.
_CUTS: dict[str, tuple[float, Tie]] = {
    **dict.fromkeys(_LOGISTIC, (8.9406974e-8, "positive")),
    "binary:logitraw": (0.5, "negative"),
    "binary:hinge": (0.0, "negative"),
}
_UNIT = 2.0**-24


def _single(value: Any) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(value))


def _nodes(tree: Mapping[str, Any], weight: float, width: int) -> Nodes:
    """Renumbered from the root down, which leaves out the nodes that pruning deleted."""
    spans = zip(tree["categories_segments"], tree["categories_sizes"], strict=True)
    listed = (frozenset(tree["categories"][start : start + size]) for start, size in spans)
    codes = dict(zip(tree["categories_nodes"], listed, strict=True))

    def describe(at: int) -> Fraction | tuple[Test, int, int]:
        value = _single(tree["split_conditions"][at])
        left, right = tree["left_children"][at], tree["right_children"][at]
        if left < 0:
            return Fraction(value) * Fraction(weight)
        index, missing_left = tree["split_indices"][at], bool(tree["default_left"][at])
        if min(left, right) < 1 or not 0 <= index < width:
            raise ValueError("a tree's nodes are inconsistent")
        if tree["split_type"][at]:
            return Test(index, 0.0, missing_left, codes[at]), left, right
        return Test(index, first_rounded_to(value), missing_left), left, right

    return grown(0, describe, len(tree["left_children"]))


def _stored_as(names: Sequence[str]) -> tuple[list[int], bytes]:
    """XGBoost 3 counts a name's characters and stores that many bytes, which garbles all but ASCII."""
    offsets = list(accumulate(map(len, names), initial=0))
    return offsets, "".join(names).encode()[: offsets[-1]]


class Booster:
    """``cut`` is the part of a binary model's bias that is its threshold, and ``error`` its rounding bound."""

    def __init__(
        self, document: Any, *, stop_early: bool | None, threshold: Threshold | None
    ) -> None:
        try:
            self._read(document["learner"], stop_early)
            # Fitted on a frame, an older one has categories that only the frame's own type can name.
            self.lost_categories = bool(self.names) and [*map(int, document["version"][:2])] < [
                3,
                1,
            ]
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise InputError(
                f"this is not an XGBoost model that can be read ({type(error).__name__}: {error}); "
                "save it again with save_model, from XGBoost 2 or later"
            ) from None
        self.cut, self.tie = _CUTS.get(self.objective, (0.0, "negative"))
        self.cut, fuzz = _single(self.cut), 8 * _UNIT * (self.objective in _SOFTMAX)
        if threshold is not None:
            if self.objective not in _LOGISTIC:
                raise InputError(
                    f"a threshold needs a logistic objective, not {self.objective}; leave it out"
                )
            chance = threshold.value
            self.cut = logit(chance) if threshold.positive else -logit(chance)
            self.tie = "positive" if threshold.positive else "negative"
            fuzz = 8 * _UNIT * (1 + abs(self.cut)) / (chance * (1 - chance))
        sums = (
            self._summing_error(base, own) for base, own in zip(self.bases, self.trees, strict=True)
        )
        self.error = Fraction(f"{1.02 * (max(sums) + fuzz):.2e}")

    def _summing_error(self, base: float, trees: Sequence[Nodes]) -> float:
        """Each float32 addition is off by at most 2**-24 of its result, in whichever order it is done."""
        sizes = [max(map(abs, leaves_of(nodes))) for nodes in trees]
        partial = sum(accumulate(sorted([abs(base), *sizes], reverse=True)))
        weighting = 4 * len(sizes) * abs(base) + 4 * sum(sizes) if self._is_dart else 0
        return _UNIT * (partial + weighting + 4 * abs(base)) * (1 + len(sizes) * 4 * _UNIT)

    def _read(self, learner: Mapping[str, Any], stop_early: bool | None) -> None:
        sizes, booster = learner["learner_model_param"], learner["gradient_booster"]
        self.objective: str = learner["objective"]["name"]
        if self.objective not in (*_CUTS, *_SOFTMAX) or int(sizes.get("num_target", 1)) > 1:
            raise InputError(
                f"the objective {quoted(self.objective)} does not choose one class; fit a classifier with one label"
            )
        if booster["name"] == "gblinear":
            raise InputError("gblinear has no trees; fit a LogisticRegression instead")
        self._is_dart = "weight_drop" in booster
        model, attributes = booster.get("gbtree", booster)["model"], learner.get("attributes", {})
        self.width, groups = int(sizes["num_feature"]), max(1, int(sizes["num_class"]))
        if not (0 < self.width <= 100_000 and groups <= max(2, len(model["trees"]))):
            raise ValueError("its sizes are inconsistent")
        self.names: list[str] | None = [*map(str, learner.get("feature_names", ()))] or None
        self.types: list[str] = list(learner.get("feature_types") or ["float"] * self.width)
        self._encodings = model.get("cats", {}).get("enc") or [{}] * self.width
        if {len(self.names or self.types), len(self.types), len(self._encodings)} != {self.width}:
            raise ValueError("its features are inconsistent")
        self.is_classifier = "scikit_learn" in attributes
        self.rounds = len(model["iteration_indptr"]) - 1
        if "best_iteration" in attributes and (
            self.is_classifier if stop_early is None else stop_early
        ):
            self.rounds = int(attributes["best_iteration"]) + 1
        self.trees: list[list[Nodes]] = [[] for _ in range(groups)]
        for at, tree in enumerate(model["trees"][: model["iteration_indptr"][self.rounds]]):
            if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
                raise InputError(
                    "its trees have a value per class; fit with multi_strategy='one_output_per_tree'"
                )
            weight = _single(booster["weight_drop"][at]) if self._is_dart else 1.0
            self.trees[range(groups).index(model["tree_info"][at])].append(
                _nodes(tree, weight, self.width)
            )
        bases = [_single(text) for text in sizes["base_score"].strip("[]").split(",")]
        if self.objective in _LOGISTIC:
            bases = [_single(-math.log(_single(_single(1 / p) - 1))) for p in bases]
        self.bases = bases * groups if len(bases) == 1 else bases
        if len(self.bases) != groups or not all(map(math.isfinite, self.bases)):
            raise ValueError("its base score is inconsistent")

    def categories(self, index: int, *candidates: Sequence[Any]) -> list[Any] | None:
        """In the order of their codes; empty if only codes were stored, and None if the names are garbled."""
        stored = self._encodings[index]
        if "offsets" not in stored:
            return list(stored.get("values", ()))
        data = bytes(byte & 255 for byte in stored["values"])
        for names in candidates:
            if all(isinstance(n, str) for n in names) and _stored_as(names) == (
                stored["offsets"],
                data,
            ):
                return list(names)
        if not data.isascii():
            return None
        return [data[start:end].decode() for start, end in pairwise(stored["offsets"])]
