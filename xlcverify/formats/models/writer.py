"""Writing the model file: exact, one feature or tree to a line, and the same bytes for the same model."""

import json
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from xlcverify.formats.models import tree_entries
from xlcverify.formats.models.block_entries import exclusion_entry, joint_entry
from xlcverify.formats.models.dependence_entries import dependence_entries
from xlcverify.formats.models.reader import FORMAT
from xlcverify.formats.models.reading_entry import rules_entry
from xlcverify.formats.models.text_entries import text_entry
from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import FIRST_TYPES
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.curves.feature import Curved
from xlcverify.model.forest import require_no_terms
from xlcverify.model.numeric import Binned, Numeric, Piecewise, Real
from xlcverify.model.text.feature import Text
from xlcverify.support.numbers import format_number


def _entry(feature: Feature, inputs: str) -> dict[str, Any]:
    """Weights stay fractions here, since they alone differ from class to class."""
    if isinstance(feature, Text):
        return text_entry(feature)
    entry: dict[str, Any] = {"name": feature.name, "kind": feature.kind}
    optional: dict[str, Any] = {}
    if isinstance(feature, Categorical):
        entry["weights"] = dict(feature.weights)
        optional = {
            "other": feature.other,
            "types": dict(feature.types),
            "columns": dict(feature.columns),
        }
    elif isinstance(feature, Real):
        entry |= {
            "weight": feature.weight,
            "lower": format_number(feature.lower),
            "upper": format_number(feature.upper),
        }
    elif isinstance(feature, Binned):
        edges = [format_number(edge) for edge in feature.edges]
        entry |= {"edges": edges, "closed": feature.closed, "weights": list(feature.weights)}
    elif isinstance(feature, Piecewise):
        entry["pieces"] = [
            {
                "lower": format_number(s.lower),
                "upper": format_number(s.upper),
                "weight": s.weight,
                "offset": s.offset,
            }
            for s in feature.segments
        ]
    elif isinstance(feature, Curved):
        entry["pieces"] = [
            {
                "lower": format_number(s.lower),
                "upper": format_number(s.upper),
                "offset": s.offset,
                "weights": dict(s.weights),
            }
            for s in feature.sections
        ]
    if isinstance(feature, Numeric):
        optional = {
            "special": {format_number(code): weight for code, weight in feature.special.items()},
            "inputs": None if feature.grid.inputs == inputs else feature.grid.inputs,
            "integer": feature.grid.integer or None,
        }
    optional["missing"] = feature.missing
    return entry | {key: value for key, value in optional.items() if value not in (None, {})}


def _merged(per_class: Sequence[Any]) -> Any:
    first = per_class[0]
    if isinstance(first, Fraction):
        return (
            format_number(first) if len(per_class) == 1 else [format_number(w) for w in per_class]
        )
    if isinstance(first, dict):
        return {key: _merged([entry[key] for entry in per_class]) for key in first}
    if isinstance(first, list):
        return [_merged(items) for items in zip(*per_class, strict=True)]
    return first


def file_version(model: Model) -> int:
    """The oldest version that holds the model."""
    types = {
        kind for f in model.features if isinstance(f, Categorical) for kind in f.types.values()
    }
    has_new_kinds = model.has_curves or model.has_text or model.has_blocks or model.dependence
    if rules_entry(model.reading) or types.difference(FIRST_TYPES) or has_new_kinds:
        return 3
    return 1 if model.is_additive else 2


def model_document(model: Model) -> dict[str, Any]:
    grids = Counter(f.grid.inputs for f in model.features if isinstance(f, Numeric))
    inputs = grids.most_common(1)[0][0] if grids else "decimal"
    version = file_version(model)
    head: dict[str, Any] = {"format": FORMAT, "version": version, "classes": model.classes}
    head["bias"] = _merged([score.bias for score in model.scores])
    if len(model.scores) == 1:
        head["tie"] = model.tie
    head["inputs"] = inputs
    if model.rounding_error is not None:
        head["rounding_error"] = format_number(model.rounding_error)
    if model.columns is not None:
        head["columns"] = model.columns
    if rules := rules_entry(model.reading):
        head["reading"] = rules
    head |= dependence_entries(model.dependence)
    if model.exclusions:
        head["exclude"] = [*map(exclusion_entry, model.exclusions)]
    if not model.is_additive:
        require_no_terms(dict.fromkeys(f for score in model.scores for f in score.features))
        domains = [tree_entries.domain_entry(_entry(f, inputs)) for f in model.features]
        return head | {"features": domains, "trees": tree_entries.tree_entries(model)}
    if model.scores[0].joints:
        per_joint = zip(*(score.joints for score in model.scores), strict=True)
        head["joint"] = [_merged([*map(joint_entry, same)]) for same in per_joint]
    per_feature = zip(*(score.features for score in model.scores), strict=True)
    return head | {"features": [_merged([_entry(f, inputs) for f in same]) for same in per_feature]}


def model_text(model: Model) -> str:
    document, dumps = model_document(model), partial(json.dumps, ensure_ascii=False)
    lists = [
        f'  "{key}": [\n    ' + ",\n    ".join(map(dumps, document.pop(key))) + "\n  ]"
        for key in ("features", "trees", "joint", "exclude")
        if key in document
    ]
    fields = "".join(f'  "{key}": {dumps(value)},\n' for key, value in document.items())
    return "{\n" + fields + ",\n".join(lists) + "\n}\n"
