"""What a suggested change may touch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeVar

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value, listed_names
from xlcverify.model.links import Linked
from xlcverify.model.text.words import naming
from xlcverify.model.view import require_not_derived
from xlcverify.support.bit_sets import select
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_F = TypeVar("_F", bound=Feature)


def origin_of(feature: Feature, value: Value) -> Fraction | None:
    """The row's value, if it is an ordinary number that a distance can be measured from."""
    if isinstance(feature, Categorical) or not isinstance(value, Fraction):
        return None
    return None if feature.special and value in feature.special else value


@dataclass(frozen=True)
class Constraints:
    """Column names, in the model's order, and the sizes of steps that the user chose."""

    immutable: tuple[str, ...] = ()
    rise_only: tuple[str, ...] = ()
    fall_only: tuple[str, ...] = ()
    steps: Mapping[str, Fraction] = field(default_factory=dict)

    def way(self, feature: Feature, value: Value) -> int | None:
        """1 to rise, -1 to fall, 0 for either, None to stay. A missing value or code cannot rise or fall."""
        way = (feature.name in self.rise_only) - (feature.name in self.fall_only)
        if feature.name in self.immutable or (way and origin_of(feature, value) is None):
            return None
        return way

    def _allows_move(self, column: Feature, old: Value, new: Value) -> bool:
        """A column never moves to the missing value, a code, or a category that is unlisted or blank."""
        if old == new:
            return True
        way = self.way(column, old)
        if isinstance(column, Categorical):
            return way == 0 and new in column.weights and bool(str(new).strip())
        start, end = origin_of(column, old), origin_of(column, new)
        if way is None or end is None:
            return False
        return start is None or way * (end - start) >= 0

    def narrowed(self, feature: _F, value: Value) -> _F | Categorical:
        """A link with only the combinations that its columns may move to. Others stay as they are."""
        if not isinstance(feature, Linked):
            return feature
        own = feature.values_in(str(value))
        weights = {
            label: feature.weights[label]
            for label, values in feature.combinations.items()
            if all(map(self._allows_move, feature.parts, own, values))
        }
        return Categorical(feature.name, weights)


def constraints_for(
    model: Model,
    immutable: Iterable[str],
    rise_only: Iterable[str],
    fall_only: Iterable[str],
    steps: Mapping[str, Fraction],
) -> Constraints:
    if model.has_text:
        immutable, rise_only, fall_only = map(listed_names, (immutable, rise_only, fall_only))
        model = naming(model, [*immutable, *rise_only, *fall_only])
    masks = []
    for what, names in (
        ("immutable", immutable),
        ("rise-only", rise_only),
        ("fall-only", fall_only),
    ):
        with located(f"the {what} features"):
            names = listed_names(names)
            require_not_derived(model, names)
            masks.append(model.set_of(names))
    fixed, rising, falling = masks
    for feature in select(model.features, rising | falling):
        if isinstance(feature, Categorical):
            raise InputError(
                f"the categories of {quoted(feature.name)} have no order, so it cannot rise or fall; "
                "make it immutable, or leave it free"
            )
    for name in select(model.feature_names, rising & falling | fixed & (rising | falling)):
        raise InputError(f"{quoted(name)} has two constraints; keep one")
    one, two, three = (tuple(select(model.feature_names, mask)) for mask in masks)
    return Constraints(one, two, three, steps)
