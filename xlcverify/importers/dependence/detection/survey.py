"""A bounded part of the data, in the forms that the searches need."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlcverify.importers.dependence.data import UNREADABLE, Data
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.sample import Column
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.support.errors import InputError

LEAST_ROWS = 30
MAX_COLUMNS = 300
MAX_ROWS = 20_000
_MAX_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Surveyed:
    """``codes`` has each row's place among the ``values``, which ascend if they are numbers.

    ``numbers`` is None unless every value is a number, and is NaN where a cell is empty.
    """

    feature: Feature
    values: list[Value] | list[float]
    codes: Column
    numbers: Column | None

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def shares(self) -> Column:
        return np.asarray(np.bincount(self.codes) / len(self.codes))

    @property
    def is_flag(self) -> bool:
        return self.numbers is not None and bool(np.isin(self.numbers, (0, 1)).all())


class Finding(NamedTuple):
    """``formula`` declares it as derived, and ``exclusions`` as that. A link always can.

    It is ``noisy`` if some rows go against it, which a link would let in.
    """

    columns: tuple[str, ...]
    words: str
    formula: Declarations | None = None
    exclusions: tuple[str, ...] = ()
    noisy: bool = False


def _surveyed(model: Model, feature: Feature, data: Data) -> Surveyed:
    if not isinstance(feature, Categorical):
        numbers = data.numbers(feature.name)
        numbers[np.isinf(numbers)] = np.nan
        values, codes = np.unique(numbers, return_inverse=True)
        return Surveyed(feature, values.tolist(), codes, numbers)
    labels, codes = data.read(model, feature)
    if (codes == UNREADABLE).any():
        raise InputError("the model cannot read it")
    with suppress(InputError):
        return Surveyed(feature, labels, codes, data.numbers(feature.name))
    return Surveyed(feature, labels, codes, None)


def survey_of(model: Model, data: Data) -> list[Surveyed]:
    """The first columns that have an effect and vary, over a seeded choice of rows in no order."""
    features = [f for f in model.features if f.name not in model.unused][:MAX_COLUMNS]
    if data.length < LEAST_ROWS or len(features) < 2:
        return []
    count = min(data.length, MAX_ROWS, _MAX_CELLS // len(features))
    part = data.rows(np.random.default_rng(0).choice(data.length, count, replace=False))
    columns = []
    for feature in features:
        with suppress(InputError):
            columns.append(_surveyed(model, feature, part))
    return [column for column in columns if len(column.values) > 1]
