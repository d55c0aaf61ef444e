"""What was asked of a model, before it is held against that model's columns."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Kind = Literal["independent_of", "increasing", "decreasing", "same_as", "rules"]
KINDS: tuple[Kind, ...] = ("independent_of", "increasing", "decreasing", "same_as", "rules")


class Order(NamedTuple):
    """A column, and its categories from the lowest to the highest."""

    column: str
    labels: tuple[str, ...] = ()


Subject = list[str] | Order | Model | str
"""Some columns, one column, another model or its path, or a rule."""


class Request(NamedTuple):
    """One property. ``place`` starts any message about it, and ``name`` is the team's own for it."""

    kind: Kind
    subject: Subject
    place: str
    where: tuple[str, ...] = ()
    label: str | None = None
    name: str | None = None
    tolerance: object = None


def texts_in(key: str, value: Any) -> tuple[str, ...]:
    """One text may stand alone."""
    if value is None:
        return ()
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    items = list(value) if is_many else [value]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{key} has {quoted(item)}; give text, or a list of texts")
        if not item.strip():  # An unset variable must not pass.
            raise InputError(f"{key} is empty; fill it in, or leave it out")
    return tuple(items)


def _sets_of_columns(value: Any) -> list[list[str]]:
    """A list of lists is several properties."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    is_nested = all(isinstance(item, list | tuple) for item in items)
    sets = [[*texts_in("independent_of", own)] for own in (items if is_nested else [items])]
    if not all(sets):
        raise InputError("independent_of has an empty list; name a column in each")
    return sets


def _orders(key: str, value: Any) -> Iterator[Order]:
    is_one = isinstance(value, str | Mapping | Order) or not isinstance(value, Iterable)
    for item in [value] if is_one else value:
        if isinstance(item, Order):
            yield item
        elif isinstance(item, Mapping):
            for column, labels in item.items():
                if isinstance(labels, str | set | frozenset | Mapping) or not isinstance(
                    labels, Iterable
                ):
                    raise InputError(
                        f"{key}: give {quoted(column)} a list of its categories, from the lowest"
                    )
                yield Order(str(column), tuple(str(label_of(label)) for label in labels))
        else:
            yield from map(Order, texts_in(key, [item]))


def _models(value: Any) -> Iterator[Model | str]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Model):
            yield item
        elif isinstance(item, str | os.PathLike):
            yield from texts_in("same_as", os.fspath(item))
        else:
            raise InputError(
                f"same_as is a {type(item).__name__}; give a model file, or call from_sklearn first"
            )


def subjects_of(kind: Kind, value: Any) -> list[Subject]:
    """One for each property that the value of this key stands for."""
    if value is None:
        return []
    if kind == "independent_of":
        return [*_sets_of_columns(value)]
    if kind == "same_as":
        return [*_models(value)]
    return [*texts_in(kind, value)] if kind == "rules" else [*_orders(kind, value)]
