"""From a checked model, its data and the user's declarations to a new model."""

from collections.abc import Sequence
from dataclasses import replace

from xlcverify.formats.conditions.names import Names
from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.dependence.derived import with_derived
from xlcverify.importers.dependence.exclusions import with_exclusion
from xlcverify.importers.dependence.features import with_new_feature
from xlcverify.importers.dependence.formula_text import read_formula
from xlcverify.importers.dependence.links import link_of, with_link
from xlcverify.importers.dependence.sources import bound, in_order
from xlcverify.importers.terms import unused
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def is_declared(model: Model, columns: Sequence[str]) -> bool:
    """Whether the model already says how these columns go together."""
    if any(name in model.dependence.derived for name in columns):
        return True
    ties = [set(link.columns) for link in model.dependence.links]
    ties += [{test.name for test in tests} for tests in model.exclusions]
    return any(tie.issuperset(columns) for tie in ties)


def _names(model: Model, data: Data | None) -> Names:
    """The one-hot columns of a group are no longer columns of their own."""
    grouped = {c for f in model.features if isinstance(f, Categorical) for c in f.columns.values()}
    others = () if data is None else (name for name in data.getters if name not in grouped)
    return Names([*model.feature_names, *others])


def _with_derived_columns(
    model: Model, declarations: Declarations, names: Names, data: Data | None
) -> Model:
    formulas = {}
    for spelling, text in declarations.derived.items():
        with located(f"the derived column {quoted(spelling)}"):
            name = names.require(spelling)
            if name in formulas:
                raise InputError("it has two formulas; keep one")
            formulas[name] = read_formula(text, names, name)
    for name in in_order(formulas):
        with located(f"the derived column {quoted(name)}"):
            model, formula = bound(model, name, formulas[name], data)
            if name not in model.feature_names:
                model = with_new_feature(model, unused(name))
            model = with_derived(model, name, formula, data)
    return model


def declared(model: Model, declarations: Declarations, data: Data | None) -> Model:
    if model.has_text:
        raise InputError(
            "a model with text can have no links, exclusions or derived columns; leave them out"
        )
    names = _names(model, data)
    model = _with_derived_columns(model, declarations, names, data)
    for text in declarations.exclude:
        with located(f"the exclusion {quoted(text)}"):
            model = with_exclusion(model, text, names, data)
    for columns in declarations.links:
        with located(f"the link {quoted(','.join(columns))}"):
            model, link = link_of(model, [names.require(name) for name in columns], data)
        model = with_link(model, link)
    suspected = (own for own in model.dependence.suspected if not is_declared(model, own.columns))
    return replace(model, dependence=replace(model.dependence, suspected=tuple(suspected)))
