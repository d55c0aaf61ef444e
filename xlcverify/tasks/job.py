"""A task with its model and settings, which turns a row into a result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic

from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, RowError
from xlcverify.support.errors import InputError, located
from xlcverify.tasks.case import Case
from xlcverify.tasks.settings import Settings


@dataclass(frozen=True)
class Job(Generic[R]):
    """Everything that a worker needs to turn a row into a result.

    A task that not every kind of model supports has the attribute ``needs``, an ``Ability``.
    One that ``tasks/batches`` can do has a true ``suits_arrays``.
    """

    model: Model
    task: Callable[[Case], R]
    settings: Settings

    def __post_init__(self) -> None:
        """What a model is not offered is refused once, and not on every row."""
        if (rival := self.settings.versus) is not None:
            with located("versus"):
                named = replace(self.settings, versus=self.model.class_named(rival))
            object.__setattr__(self, "settings", named)
        if ability := getattr(self.task, "needs", None):
            self.model.require(ability, versus=rival is not None)

    def strictly(self, raw: RawRow) -> R:
        """Raises InputError for a bad row."""
        case = Case(self.model, raw, self.settings)
        result = self.task(case)
        if result.certified and (objection := case.objection_to(result.to_dict())):
            return result._with_objection(objection)
        return result

    def __call__(self, raw: RawRow) -> R | RowError:
        try:
            return self.strictly(raw)
        except InputError as error:
            return RowError(row=raw.number, id=raw.id, error=str(error))
