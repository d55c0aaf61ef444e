"""Joining columns that the user one-hot encoded into one feature each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from xlcverify.importers.sample import Sample
from xlcverify.model.blocks.formulas import names_in
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score, require_distinct
from xlcverify.model.numeric import Numeric
from xlcverify.model.reading_rules import ReadingRules
from xlcverify.model.trees import Split, Tree
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

Groups = Mapping[str, Sequence[str] | Mapping[str, str]]
_NONE = "(none)"


def _labels(name: str, columns: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    """``housing_own`` is the category ``own`` of the group ``housing``."""
    if isinstance(columns, Mapping):
        return {str(label): column for label, column in columns.items()}
    if isinstance(columns, str) or not columns:
        raise InputError("give a list of its columns")
    require_distinct("column", columns)
    cut = len(name) + 1 if all(c.startswith((f"{name}_", f"{name}=")) for c in columns) else 0
    return {column[cut:] or column: column for column in columns}


def _joined(
    name: str, columns: dict[str, str], model: Model, score: Score, sample: Sample
) -> Categorical:
    places = [model.set_of([column]).bit_length() - 1 for column in columns.values()]
    cells = np.column_stack([sample.column(place) for place in places])
    if sample.sparse:
        cells = np.nan_to_num(cells)
    hot = (cells == 1).sum(axis=1)
    if (wrong := (hot > 1) | (hot + (cells == 0).sum(axis=1) != len(places))).any():
        raise InputError(
            f"row {wrong.argmax() + 1} of the data is not one-hot; leave these columns ungrouped"
        )
    features = [score.features[place] for place in places]
    bits = sample.unstored, 1
    off, on = ([feature.term(feature.read(bit)) for feature in features] for bit in bits)
    none = sum(off, Fraction(0))
    weights = {
        label: none - before + after for label, before, after in zip(columns, off, on, strict=True)
    }
    return Categorical(name, weights | ({_NONE: none} if (hot == 0).any() else {}), columns=columns)


def _regrouped(
    node: Split | Fraction, before: Score, after: list[Feature], off: float
) -> Split | Fraction:
    """A split on a one-hot column becomes one on its group's categories. ``off`` is a cell that is not 1."""
    if not isinstance(node, Split):
        return node
    old = before.features[node.feature]
    for index, new in enumerate(after):
        if isinstance(new, Categorical) and old.name in new.columns.values():
            bits = {
                label: old.read(1 if new.columns.get(label) == old.name else off)
                for label in new.weights
            }
            codes = old.special if isinstance(old, Numeric) else ()
            among = (
                label for label, bit in bits.items() if node.passes(None if bit in codes else bit)
            )
            return replace(node, feature=index, below=None, among=frozenset(among), missing=False)
    return replace(node, feature=after.index(old))


def _grouped_score(model: Model, score: Score, groups: Groups, sample: Sample) -> Score:
    joined: dict[str, Categorical] = {}
    for name, given in groups.items():
        with located(f"the group {quoted(name)}"):
            columns = _labels(name, given)
            require_distinct("grouped column", [*joined, *columns.values()])
            joined |= dict.fromkeys(columns.values(), _joined(name, columns, model, score, sample))
    in_joints = {name for joint in score.joints for name in names_in(joint.formula)}
    if tied := sorted(in_joints & joined.keys()):
        raise InputError(
            f"{quoted(tied[0])} is in a term of several columns, so it cannot be grouped; "
            "one-hot encode it inside the pipeline, and fit again"
        )
    features = list(dict.fromkeys(joined.get(f.name, f) for f in score.features))
    trees = (
        Tree(tuple(_regrouped(n, score, features, sample.unstored) for n in t.nodes))
        for t in score.trees
    )
    return replace(score, features=tuple(features), trees=tuple(trees))


def grouped(model: Model, groups: Groups, sample: Sample) -> Model:
    """All zeros is one more category, ``(none)``, if the data has such a row."""
    if not groups:
        return model
    scores = tuple(_grouped_score(model, score, groups, sample) for score in model.scores)
    reading = _grouped_rules(model.reading, {f.name for f in scores[0].features}, sample)
    return replace(model, scores=scores, columns=model.feature_names, reading=reading)


def _grouped_rules(rules: ReadingRules, names: set[str], sample: Sample) -> ReadingRules:
    """Where an unstored cell is not a 0, the groups hold only for rows in the data's own form."""
    sparse = rules.sparse
    if sparse == "missing":
        sparse = "required" if sample.sparse else "refused"
    return ReadingRules(
        sparse,
        {name: nulls for name, nulls in rules.other_nulls.items() if name in names},
        {name: margin for name, margin in rules.margins.items() if name in names},
        rules.by_code,
        {name: limits for name, limits in rules.limits.items() if name in names},
        {name: kinds for name, kinds in rules.types.items() if name in names},
        tuple(name for name in rules.exact if name in names),
        {name: rule for name, rule in rules.derived.items() if name in names},
    )
