"""The columns of a question about a whole model, and when two models can be matched by their names."""

from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Numeric
from xlcverify.model.text.words import in_all_words, terms_by_name
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some


def used_features(model: Model) -> dict[str, Feature]:
    """Each term of a text is one."""
    model = in_all_words(model)
    idle = model.unused - model.dependence.linked_columns
    return {feature.name: feature for feature in model.features if feature.name not in idle}


def _is_numeral(label: str) -> bool:
    return not isinstance(spelling_key(label), str)


def _require_same_spelling(one: Categorical, other: Categorical) -> None:
    """A reader of rows would take one text for another, but an estimator would not."""
    for label in one.weights:
        if (read := other.read(label)) not in other.weights:
            continue
        is_text = "text" in (one.family_of(label), other.family_of(str(read)))
        if is_text and read != label and not _is_numeral(label):
            raise InputError(
                f"{quoted(one.name)} has the category {quoted(label)} in one model, and "
                f"{quoted(read)} in the other; spell it alike in both"
            )
        if (
            one.types.get(label) == "bool"
            and other.family_of(str(read)) == "text"
            and other.other is not None
        ):
            raise InputError(
                f"{quoted(one.name)} has truth values in one model, and text in the other; "
                "fit or import both with the same type"
            )


def _require_same_meaning(one: Feature, other: Feature) -> None:
    if isinstance(one, Categorical) and isinstance(other, Categorical):
        _require_same_spelling(one, other)
    elif isinstance(one, Categorical) and isinstance(other, Numeric):
        words = [x for x in one.weights if not _is_numeral(x) and x not in ("True", "False")]
        if words:
            raise InputError(
                f"{quoted(one.name)} is a number in one model, and has the categories {some(words)} "
                "in the other; import each with the steps that encode it"
            )


def _sources_of_terms(model: Model) -> dict[str, object]:
    terms = terms_by_name(model) if model.has_text else {}
    columns = {counted.place: model.features[counted.place] for counted in terms.values()}
    sources = {place: (own.name, getattr(own, "rules", None)) for place, own in columns.items()}
    return {name: sources[counted.place] for name, counted in terms.items()}


def _require_same_derived(one: Model, other: Model) -> None:
    used = used_features(other)
    for name, formula in one.dependence.derived.items():
        if name in used or other.dependence.derived.get(name, formula) != formula:
            raise InputError(
                f"{quoted(name)} is derived in one model, and not in that way in the other; "
                "declare it alike in both"
            )


def _require_same_groups(one: Model, other: Model) -> None:
    """A one-hot column would else vary on its own, beside the feature that it is a part of."""
    used = used_features(other)
    for feature in one.features:
        columns = feature.columns.values() if isinstance(feature, Categorical) else ()
        if loose := [name for name in columns if name in used and name != feature.name]:
            raise InputError(
                f"one model has {some(loose)} as part of {quoted(feature.name)}, and the other "
                "does not; import both with the same groups"
            )


def _require_same_text(one: Model, other: Model) -> None:
    sources, others = _sources_of_terms(one), _sources_of_terms(other)
    texts = {own.name for own in one.features if own.kind == "text"}
    others_texts = {own.name for own in other.features if own.kind == "text"}
    is_named_alike = (len(one.features) == 1) == (len(other.features) == 1)
    if (
        any(sources.get(name) != others.get(name) for name in sources.keys() & used_features(other))
        or not texts.isdisjoint(used_features(other))
        or (texts & others_texts and not is_named_alike)
    ):
        raise InputError(
            "the two models do not split the same columns of text into terms in the same way; "
            "compare their predictions on your own documents instead"
        )


def require_comparable(first: Model, second: Model) -> None:
    if set(first.classes) != set(second.classes):
        raise InputError(
            f"one model has the classes {some(first.classes)}, and the other {some(second.classes)}; "
            "give both the same names"
        )
    for one, other in ((first, second), (second, first)):
        _require_same_derived(one, other)
        _require_same_groups(one, other)
        _require_same_text(one, other)
        others = used_features(other)
        for name, feature in used_features(one).items():
            if name in others:
                _require_same_meaning(feature, others[name])
