"""The weights in one of LIME's explanations, of a row of a table or of a document."""

from collections import defaultdict
from typing import Any

from xlcverify.support.errors import InputError

Weights = tuple[list[str] | None, list[float]]
"""The names, unless LIME was given none, and a weight for each."""


def is_lime_explanation(item: object) -> bool:
    return hasattr(item, "local_exp") and hasattr(item, "domain_mapper")


def is_of_text(explanation: Any) -> bool:
    return hasattr(explanation.domain_mapper, "indexed_string")


def _label(explanation: Any) -> object:
    """The predicted class. Of two classes either will do, since only the signs differ."""
    explained, chances = explanation.local_exp, getattr(explanation, "predict_proba", None)
    if not explained:
        raise InputError("LIME explained no class; give it labels, or top_labels=1")
    if chances is None:
        return next(iter(explained))
    predicted = max(range(len(chances)), key=chances.__getitem__)
    if predicted in explained:
        return predicted
    if len(chances) > 2:
        raise InputError(
            f"LIME did not explain the predicted class, number {predicted}; give it top_labels=1"
        )
    return next(iter(explained))


def _are_stand_ins(names: list[str]) -> bool:
    """Without names, LIME numbers the columns. It adds ``=VALUE`` to a categorical one."""
    return all(name.partition("=")[0] == str(place) for place, name in enumerate(names))


def lime_weights(explanation: Any) -> Weights:
    """A feature that LIME left out of its ``num_features`` has the weight 0."""
    mapper, pairs = explanation.domain_mapper, explanation.local_exp[_label(explanation)]
    if is_of_text(explanation):
        by_word: defaultdict[str, float] = defaultdict(float)
        for word, weight in mapper.map_exp_ids(pairs):
            by_word[str(word)] += weight
        return list(by_word), list(by_word.values())
    if not hasattr(mapper, "feature_names"):
        raise InputError("this explanation is of neither a row nor a document; give one that is")
    names, by_place = [str(name) for name in mapper.feature_names], dict(pairs)
    weights = [by_place.get(place, 0.0) for place in range(len(names))]
    return None if _are_stand_ins(names) else names, weights
