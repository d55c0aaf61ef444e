"""A column that XGBoost takes as categories of its own: by name, or as bare codes."""

import math
from collections.abc import Sequence
from typing import Any

from xlcverify.importers.sample import Sample, is_absent
from xlcverify.importers.terms import categorical
from xlcverify.importers.trees.nodes import Test
from xlcverify.importers.trees.routes import Route
from xlcverify.importers.xgboost.booster import Booster
from xlcverify.model.numeric import ZERO
from xlcverify.support.errors import InputError


def _declared_order(sample: Sample, index: int) -> list[Any]:
    """The categories that a pandas column or a Polars Enum declares, if any."""
    labels = list(getattr(sample.given, "columns", ()))
    declared = getattr(sample.given[labels[index]].dtype, "categories", None) if labels else None
    return list(declared.to_list()) if hasattr(declared, "to_list") else []  # type: ignore[union-attr]


def category_names(booster: Booster, sample: Sample, index: int) -> list[Any]:
    """In the order of their codes. There are none if it was fitted on bare codes."""
    data, order = sample.column(index), _declared_order(sample, index)
    present = data[~is_absent(data)].tolist()
    values = booster.categories(index, order, sorted(set(map(str, present))))
    if values is None:
        raise InputError(
            "XGBoost stored its non-ASCII categories garbled; give the data that it was fitted on"
        )
    if booster.lost_categories and not (values := values or order):
        raise InputError(
            "XGBoost before 3.1 did not store its categories; "
            "import it in Python with the frame that it was fitted on, or fit it again"
        )
    if "" in values and len(present) < len(data):
        raise InputError(
            "it has empty and missing cells, which a table cannot tell apart; name the empty one"
        )
    if not values and not all(isinstance(v, int | float) and v == int(v) for v in present):
        raise InputError(
            "it was fitted on whole-number codes, and the data has others; give the codes"
        )
    return values


def native_route(
    sample: Sample,
    index: int,
    values: Sequence[Any],
    tests: Sequence[Test],
    *,
    missing_code: float,
    unseen: bool,
) -> Route:
    """``values`` are the names of its categories."""
    data = sample.column(index)
    absent = is_absent(data)
    codes: Sequence[int] = range(len(values))
    other = None
    if not values:  # It was fitted on bare codes, and takes any.
        listed = {code for test in tests for code in test.codes or ()}
        listed.update(map(int, data[~absent].tolist()))
        values = codes = sorted(listed or {0})
        other = {index: codes[-1] + 1.0} if unseen else None
    missing = {index: math.nan} if unseen or absent.any() else None
    zeros = (None if found is None else ZERO for found in (other, missing))
    domain = categorical(sample.names[index], values, [ZERO] * len(values), *zeros)
    inputs = {
        label: {index: math.nan if code == missing_code else float(code)}
        for label, code in zip(domain.weights, codes, strict=True)
    }
    return Route(domain, missing, inputs, other)
