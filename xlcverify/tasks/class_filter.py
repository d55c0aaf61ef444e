"""Leaving out the rows of other classes."""

from collections.abc import Iterable, Iterator

from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.support.errors import InputError


class ClassFilter:
    """Keeps the rows that the model itself gives a class, and those that it cannot read."""

    def __init__(self, model: Model, label: object) -> None:
        self._model, self.skipped = model, 0
        self.label = None if label is None else model.class_named(label)

    def _keeps(self, raw: RawRow) -> bool:
        try:
            return self._model.label_at(read_row(self._model, raw).values) == self.label
        except InputError:
            return True

    def __call__(self, rows: Iterable[RawRow]) -> Iterator[RawRow]:
        for raw in rows:
            if self.label is None or self._keeps(raw):
                yield raw
            else:
                self.skipped += 1
