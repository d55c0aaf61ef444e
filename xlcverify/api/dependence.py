"""The last step of every import: declare what the user said of the columns, and look for more."""

import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.importers.dependence.declarations import (
    Declarations,
    Derived,
    Exclude,
    Links,
    declarations_of,
)
from xlcverify.importers.fidelity import Imported
from xlcverify.model.classifier import Model
from xlcverify.support.errors import ImportNotice, InputError

if TYPE_CHECKING:
    from xlcverify.importers.dependence.data import Data


@dataclass(frozen=True)
class Declaring:
    """``by_command`` says how an option to paste is spelt, and ``options`` how a file is read."""

    declarations: Declarations
    by_command: bool = False
    options: TableOptions = field(default_factory=TableOptions)

    def _applied(self, model: Model, data: "Data | None") -> Model:
        from xlcverify.importers.dependence.declaring import declared
        from xlcverify.importers.dependence.detection.suspicions import with_suspicions

        if self.declarations:
            model = declared(model, self.declarations, data)
        if data is None:
            return model
        spell = Declarations.as_flags if self.by_command else Declarations.as_keywords
        return with_suspicions(model, data, self.declarations, spell)

    def without_data(self, model: Model) -> Model:
        return self._applied(model, None) if self.declarations else model

    def with_sample(self, imported: Imported, table: Any) -> Model:
        """``table`` is the frame or file that the sample came from, which may have more columns."""
        from xlcverify.importers.dependence.data import data_of_sample, own_columns

        model = imported.model
        others = own_columns(table, model, self.options) if self.declarations else {}
        return self._applied(model, data_of_sample(imported.sample, model, others))

    def after_import(self, imported: Imported, table: Any) -> Model:
        """With no ``table``, the sample is only a stand-in."""
        if table is None:
            return self.without_data(imported.model)
        return self.with_sample(imported, table)

    def with_table(self, model: Model, table: Any) -> Model:
        """For a model that has no estimator at hand."""
        from xlcverify.importers.dependence.data import data_of_table

        if table is None or model.has_text:
            return self.without_data(model)
        return self._applied(model, data_of_table(table, model, self.options))

    def after_scorecard(self, model: Model, table: Any) -> Model:
        """A scorecard does not need the table, so one that cannot be read only ends the search."""
        try:
            return self.with_table(model, table)
        except InputError as error:
            if self.declarations:
                raise
            notice = f"the data was not searched for columns that depend on each other: {error}"
            warnings.warn(notice, ImportNotice, stacklevel=3)
            return model


def declaring(links: Links | None, exclude: Exclude | None, derived: Derived | None) -> Declaring:
    return Declaring(declarations_of(links, exclude, derived))


def declare(
    model: Model,
    X: Any = None,
    *,
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """A new model that also has these links, exclusions and derived columns.

    They are as for ``from_sklearn``. ``X`` is a table of rows or its path. A link takes its
    combinations from it, formulas are held against it, and it is searched for more dependence.
    """
    if not isinstance(model, Model):
        raise InputError("give a model, as load_model and the importers return it")
    data = list(X) if hasattr(X, "__next__") else X  # It is read more than once.
    return declaring(links, exclude, derived).with_table(model, data)
