"""A model over its features, where those are not its columns.

A stored model has one entry for each column. In its *view*, the columns of a link are one
categorical feature, in the place of the earliest of them, and derived columns are gone. The view
gives every possible row the same scores, and has no dependence left, so all that applies to a
plain model applies to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.model.bounds import with_scores
from xlcverify.model.classifier import Feature, Model, Score, Value, listed_names
from xlcverify.model.dependence import Dependence, Link
from xlcverify.model.links import Linked, is_beyond_bounds, joined, linked_feature
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import Row, covering
from xlcverify.model.trees import Split, Tree
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, quoted, some

_views: WeakKeyDictionary[Model, Model] = WeakKeyDictionary()


def columns_in(feature: Feature) -> list[str]:
    return [part.name for part in feature.parts] if isinstance(feature, Linked) else [feature.name]


def places_of_columns(view: Model) -> dict[str, int]:
    """The place of each column's feature."""
    return {name: place for place, f in enumerate(view.features) for name in columns_in(f)}


def _features(score: Score, dependence: Dependence) -> tuple[Feature, ...]:
    columns = {feature.name: feature for feature in score.features}
    feature_of: dict[str, Feature] = dict(columns)
    for link in dependence.links:
        linked = linked_feature(link, tuple(columns[name] for name in link.columns))
        feature_of |= dict.fromkeys(link.columns, linked)
    kept = (feature for name, feature in feature_of.items() if name not in dependence.derived)
    return tuple(dict.fromkeys(kept))


def _split_on_link(split: Split, column: Feature, link: Linked) -> Split:
    place = columns_in(link).index(column.name)
    codes = column.special if isinstance(column, Numeric) else {}
    among = frozenset(
        label
        for label, values in link.combinations.items()
        if split.passes(None if values[place] in codes else values[place])
    )
    return replace(split, below=None, among=among, missing=False)


def _trees(score: Score, features: Sequence[Feature]) -> tuple[Tree, ...]:
    places = {name: place for place, f in enumerate(features) for name in columns_in(f)}

    def moved(node: Split | Fraction) -> Split | Fraction:
        if not isinstance(node, Split):
            return node
        column = score.features[node.feature]
        place = places[column.name]
        if isinstance(feature := features[place], Linked):
            node = _split_on_link(node, column, feature)
        return replace(node, feature=place)

    return tuple(Tree(tuple(map(moved, tree.nodes))) for tree in score.trees)


def _score(score: Score, dependence: Dependence) -> Score:
    features = _features(score, dependence)
    constants = (f.term(None) for f in score.features if f.name in dependence.derived)
    return Score(sum(constants, score.bias), features, _trees(score, features), score.joints)


def view_of(model: Model) -> Model:
    """A model without links or derived columns is its own view."""
    if not model.has_view:
        return model
    if model not in _views:
        scores = tuple(_score(score, model.dependence) for score in model.scores)
        _views[model] = replace(model, scores=scores, columns=None, dependence=Dependence())
    return _views[model]


def values_in_view(model: Model, values: Sequence[Value]) -> tuple[Value, ...]:
    """From a value for each column, one for each feature."""
    if not model.has_view:
        return tuple(values)
    columns = dict(zip(model.feature_names, values, strict=True))
    return tuple(
        feature.label_for([columns[part.name] for part in feature.parts])
        if isinstance(feature, Linked)
        else columns[feature.name]
        for feature in view_of(model).features
    )


def _with_combinations_of(model: Model, row: Row, unlisted: Sequence[str]) -> Model:
    """The model whose links of these names also list the row's combination, and whose bounds hold it."""
    cells = dict(zip(model.feature_names, row.cells(), strict=True))
    links = []
    for link in model.dependence.links:
        own = [tuple(cells[name] for name in link.columns)]
        added = own if joined(link.columns) in unlisted else []
        links.append(Link(link.columns, (*link.combinations, *added)))
    linked = model.dependence.linked_columns
    reached = [v if name in linked else None for name, v in zip(cells, row.values, strict=True)]
    return replace(
        _widened(model, reached), dependence=replace(model.dependence, links=tuple(links))
    )


def _widened(model: Model, values: Sequence[Value]) -> Model:
    if not any(map(is_beyond_bounds, model.features, values)):
        return model
    scores = (replace(score, features=covering(score.features, values)) for score in model.scores)
    return with_scores(model, tuple(scores))


def _new_combination_warning(name: str, label: str, strict_domain: bool) -> str:
    unlisted = f"{literal(name)} = {literal(label)} is not a listed combination"
    if strict_domain:
        raise InputError(f"{unlisted}; correct the row, or add the combination to the link")
    return f"{unlisted}; this row's claims hold over the listed ones and this one"


def in_view(model: Model, row: Row, *, strict_domain: bool = False) -> Row:
    """A row that was read with this model, in its view. A new combination is added for that row."""
    if not model.has_view:
        return row
    view, values = view_of(model), values_in_view(model, row.values)
    unlisted = {
        feature.name: str(value)
        for feature, value in zip(view.features, values, strict=True)
        if isinstance(feature, Linked) and value not in feature.weights
    }
    warnings = [_new_combination_warning(*pair, strict_domain) for pair in unlisted.items()]
    if unlisted:
        view = view_of(_with_combinations_of(model, row, list(unlisted)))
    beyond = map(is_beyond_bounds, view.features, values)
    widened = tuple(place for place, is_beyond in enumerate(beyond) if is_beyond)
    view = _widened(view, values)
    if row.model.exclusions != view.exclusions:
        view = replace(view, exclusions=row.model.exclusions)
    terms = tuple(f.term(value) for f, value in zip(view.features, values, strict=True))
    return Row(view, values, terms, (*row.warnings, *warnings), widened)


def require_not_derived(model: Model, names: Iterable[str]) -> None:
    for name in names:
        if name in model.dependence.derived:
            raise InputError(
                f"{quoted(name)} is derived, and is no feature; name the columns of its formula"
            )


def features_named(model: Model, names: Iterable[str]) -> list[str]:
    """The names in the view, where a link is given by its own name or by all its columns."""
    names = listed_names(names)
    require_not_derived(model, names)
    for link in model.dependence.links:
        lacking = [name for name in link.columns if name not in names]
        if not lacking:
            names = [*(name for name in names if name not in link.columns), joined(link.columns)]
        elif len(lacking) < len(link.columns):
            raise InputError(
                f"{literal(joined(link.columns))} is one feature; name {some(lacking)} as well"
            )
    return names


def without_constraints(model: Model) -> Model:
    """The model in which every column varies freely, but for those that are derived."""
    if not model.is_constrained:
        return model
    return replace(model, exclusions=(), dependence=replace(model.dependence, links=()))
