"""A sum or a product of integer columns wraps around without a word, so it is its formula only so far."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.joints.ranges import Box, Guard
from xlcverify.importers.joints.refusals import refused
from xlcverify.importers.joints.translation import NoJointError, Translator
from xlcverify.importers.scikit_learn.outputs import sources_in
from xlcverify.importers.terms import Term
from xlcverify.model.blocks.formulas import Formula, Range
from xlcverify.model.classifier import Model
from xlcverify.model.reading_rules import NUMBER_TYPES, Limits

_EXACT_INTEGERS = 2**53  # Beyond this, integers and floats round differently.


def _fits(formula: Formula, dtype: Any, box: Box, translator: Translator) -> bool:
    least = max(np.iinfo(dtype).min, -_EXACT_INTEGERS)
    greatest = min(np.iinfo(dtype).max, _EXACT_INTEGERS)
    held = {name: Range(max(low, least), max(high, least)) for name, (low, high) in box.items()}
    return translator.ranges.holds(Guard(formula, least, greatest), held)


def _within_both(one: Limits | None, other: Limits | None) -> Limits | None:
    if one is None or other is None:
        return None
    lower = max((end for end in (one[0], other[0]) if end is not None), default=None)
    upper = min((end for end in (one[1], other[1]) if end is not None), default=None)
    return lower, upper


def with_integer_types(
    model: Model,
    nodes: Iterable[Node],
    translator: Translator,
    terms: Mapping[int, Term],
    wide: Box,
) -> Model:
    """``nodes`` are integers wherever their columns are, and ``terms`` are those of the numeric columns."""
    types = {name: dict(kinds) for name, kinds in model.reading.types.items()}
    for node in nodes:
        own = [terms[source] for source in sources_in(node) if source in terms]
        try:
            formula = translator.formula(node) if own else None
        except NoJointError:
            continue  # It is part of one column's term, which has been tried in each type.
        if formula is None:
            continue
        usual = np.result_type(*(term.data.dtype for term in own))
        if usual.kind in "iu" and not _fits(formula, usual, translator.box, translator):
            why = f"as {usual.name}, its arithmetic may wrap around between the bounds"
            raise refused(node, why, "give it floats, and fit again")
        for term in own:
            for kind in NUMBER_TYPES:
                dtype = usual if kind == term.data.dtype.name else np.dtype(kind)
                if dtype.kind not in "iu":
                    continue
                boxes = (b for b in (wide, translator.box) if _fits(formula, dtype, b, translator))
                box = next(boxes, None)
                if box is wide and (kind == "int64" or term.name in model.reading.limits):
                    continue
                ends = box and (Fraction(box[term.name].low), Fraction(box[term.name].high))
                kinds = types.setdefault(term.name, {})
                kinds[kind] = _within_both(kinds.get(kind, (None, None)), ends or None)
    ordered = {
        name: {kind: types[name][kind] for kind in NUMBER_TYPES if kind in types[name]}
        for name in model.feature_names
        if name in types
    }
    return replace(model, reading=replace(model.reading, types=ordered))
