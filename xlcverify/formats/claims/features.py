"""Sets of features, and values by feature, as records write them."""

from collections.abc import Callable
from typing import Any, TypeVar

from xlcverify.formats import strict_json as js
from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Model, require_distinct
from xlcverify.support.bit_sets import members
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_T = TypeVar("_T")


def index_of(model: Model, name: str) -> int:
    return model.set_of(name).bit_length() - 1


def first_name(model: Model, mask: int) -> str:
    """One of a set's features, for a message."""
    return quoted(model.feature_names[members(mask)[0]])


def feature_set(model: Model, names: object) -> int:
    listed = [js.text(name) for name in js.sequence(names)]
    require_distinct("feature", listed)
    return model.set_of(listed)


def feature_sets(model: Model, sets: object) -> list[int]:
    return [feature_set(model, names) for names in js.sequence(sets)]


def by_feature(model: Model, read: Callable[[Any], _T], values: object) -> dict[int, _T]:
    return {index_of(model, name): read(value) for name, value in js.mapping(values).items()}


def cell(value: object) -> str | None:
    if isinstance(value, dict | list | tuple):
        raise InputError(f"{quoted(value)} is not a cell; give text, a number or null")
    return label_of(value)


def cells(model: Model, values: object) -> dict[int, str | None]:
    return by_feature(model, cell, values)
