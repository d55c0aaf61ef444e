"""Reading the model file, which ``docs/model-file.md`` specifies."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar, get_args

from xlcverify.formats import strict_json as js
from xlcverify.formats.models import dependence_entries, tree_entries
from xlcverify.formats.models.block_entries import exclusions_from_entries, joints_from_entries
from xlcverify.formats.models.reading_entry import rules_from_entry
from xlcverify.formats.models.text_entries import require_valid_text, text_from_entry
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import CategoryType
from xlcverify.model.classifier import Feature, Model, Score, Tie, require_within_limits
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.forest import binned_for_exclusions
from xlcverify.model.grid import Grid, Inputs
from xlcverify.model.numeric import Binned, Piecewise, Real, Segment
from xlcverify.model.reading_rules import ReadingRules
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

FORMAT = "xlcverify-model"
_ADDED_KEYS = {
    1: (),
    2: ("trees",),
    3: ("trees", "reading", "joint", "exclude", *dependence_entries.KEYS),
}  # By version.
VERSIONS = tuple(_ADDED_KEYS)

_T = TypeVar("_T")
_Weight = Callable[[object], Fraction]
_NUMERIC_KEYS = ("missing", "special", "inputs", "integer")
_KEYS = {
    "categorical": (("weights",), ("other", "missing", "types", "columns")),
    "real": (("weight", "lower", "upper"), _NUMERIC_KEYS),
    "binned": (("edges", "weights"), ("closed", *_NUMERIC_KEYS)),
    "piecewise": (("pieces",), _NUMERIC_KEYS),
    "curved": (("pieces",), _NUMERIC_KEYS),
}
_KINDS = (*_KEYS, "text")


def _get(document: Mapping[str, Any], key: str, read: Callable[[Any], _T]) -> _T:
    try:
        return read(document[key])
    except InputError as error:
        raise InputError(f"{quoted(key)}: {error}") from None


def _optional(document: Mapping[str, Any], key: str, read: Callable[[Any], _T], default: _T) -> _T:
    return default if document.get(key) is None else _get(document, key, read)


def _table(read: Callable[[Any], _T]) -> Callable[[Any], dict[str, _T]]:
    return lambda value: {key: _get(value, key, read) for key in js.mapping(value)}


def _items(read: Callable[[Any], _T]) -> Callable[[Any], tuple[_T, ...]]:
    def items(value: object) -> tuple[_T, ...]:
        done: list[_T] = []
        for item in js.sequence(value):
            try:
                done.append(read(item))
            except InputError as error:
                raise InputError(f"item {len(done) + 1}: {error}") from None
        return tuple(done)

    return items


def _one_of(literal: Any) -> Callable[[Any], Any]:
    return partial(js.choice, choices=get_args(literal))


def _class_weight(value: object, index: int, classes: int) -> Fraction:
    if not isinstance(value, list | tuple) or len(value) != classes:
        raise InputError(f"with {classes} classes, give a list of {classes} numbers, one per class")
    return js.number(value[index])


def _special(value: object, weight: _Weight) -> dict[Fraction, Fraction]:
    by_text = _table(weight)(value)
    codes = {js.number(code): term for code, term in by_text.items()}
    if len(codes) < len(by_text):
        raise InputError("two codes are the same number; keep one of them")
    return codes


def _segment(value: object, weight: _Weight) -> Segment:
    piece = js.record(value, ("lower", "upper", "weight", "offset"))
    lower, upper = (_get(piece, key, js.number) for key in ("lower", "upper"))
    return Segment(lower, upper, _get(piece, "weight", weight), _get(piece, "offset", weight))


def _section(value: object, weight: _Weight) -> Section:
    piece = js.record(value, ("lower", "upper", "offset", "weights"))
    lower, upper = (_get(piece, key, js.number) for key in ("lower", "upper"))
    offset, weights = _get(piece, "offset", weight), _get(piece, "weights", _table(weight))
    return Section(lower, upper, offset, weights)


def _feature(value: object, inputs: Inputs, weight: _Weight) -> Feature:
    if "kind" not in js.mapping(value):
        raise InputError(f"'kind' is required; add one of {', '.join(_KINDS)}")
    kind = _get(js.mapping(value), "kind", partial(js.choice, choices=_KINDS))
    if kind == "text":
        return text_from_entry(value, weight)
    required, optional = _KEYS[kind]
    entry = js.record(value, ("name", "kind", *required), optional)
    common: dict[str, Any] = {
        "name": _get(entry, "name", js.text),
        "missing": _optional(entry, "missing", weight, None),
    }
    if kind == "categorical":
        return Categorical(
            weights=_get(entry, "weights", _table(weight)),
            other=_optional(entry, "other", weight, None),
            types=_optional(entry, "types", _table(_one_of(CategoryType)), {}),
            columns=_optional(entry, "columns", _table(js.text), {}),
            **common,
        )
    common["grid"] = Grid(
        _optional(entry, "inputs", _one_of(Inputs), inputs),
        _optional(entry, "integer", js.flag, False),
    )
    common["special"] = _optional(entry, "special", partial(_special, weight=weight), None) or {}
    if kind == "real":
        lower, upper = (_get(entry, key, js.number) for key in ("lower", "upper"))
        return Real(weight=_get(entry, "weight", weight), lower=lower, upper=upper, **common)
    if kind == "piecewise":
        return Piecewise(
            segments=_get(entry, "pieces", _items(partial(_segment, weight=weight))), **common
        )
    if kind == "curved":
        sections = _get(entry, "pieces", _items(partial(_section, weight=weight)))
        return Curved(sections=sections, **common)
    return Binned(
        edges=_get(entry, "edges", _items(js.number)),
        weights=_get(entry, "weights", _items(weight)),
        closed=_optional(entry, "closed", partial(js.choice, choices=["left", "right"]), "left"),  # type: ignore[arg-type]
        **common,
    )


def _located(place: int, entry: object, read: Callable[[object], _T]) -> _T:
    try:
        return read(entry)
    except InputError as error:
        named = isinstance(entry, Mapping) and entry.get("name")
        raise InputError(
            f"feature {place}{f' ({quoted(named)})' if named else ''}: {error}"
        ) from None


def _score(document: Mapping[str, Any], weight: _Weight) -> Score:
    inputs: Inputs = _optional(document, "inputs", _one_of(Inputs), "decimal")
    read = partial(_feature, inputs=inputs, weight=weight)
    features = [_located(place, e, read) for place, e in enumerate(document["features"], 1)]
    joints: tuple[Joint, ...] = _optional(
        document, "joint", partial(joints_from_entries, weight=weight), ()
    )
    return Score(_get(document, "bias", weight), tuple(features), joints=joints)


def _weight_count(entry: object) -> int:
    tables = (
        (entry.get(key) for key in ("weights", "special", "pieces"))
        if isinstance(entry, Mapping)
        else ()
    )
    return sum(len(table) for table in tables if isinstance(table, Mapping | list)) or 1


def model_from_document(value: object) -> Model:
    if not isinstance(value, Mapping) or value.get("format") != FORMAT:
        raise InputError(
            f'this is not a model file; one is a JSON object with "format": "{FORMAT}"'
        )
    if str(value.get("version")) not in (f"{n}{point}" for n in VERSIONS for point in ("", ".0")):
        raise InputError(
            f"'version' is {quoted(value.get('version'))}, and this release reads versions 1 to {VERSIONS[-1]}; "
            "correct it or upgrade xlcverify"
        )
    version = int(str(value["version"])[0])
    document = js.record(
        value,
        ("format", "version", "classes", "bias", "features"),
        (
            "tie",
            "inputs",
            "rounding_error",
            "columns",
            *_ADDED_KEYS[version],
        ),
    )
    classes = _get(document, "classes", _items(js.text))
    entries = _get(document, "features", js.sequence)
    weights: list[_Weight] = [js.number]
    if len(classes) > 2:
        weights = [
            partial(_class_weight, index=i, classes=len(classes)) for i in range(len(classes))
        ]
        with located("'tie'"):
            if "tie" in document:
                raise InputError("with several classes the first maximum wins; remove this key")
    require_within_limits(len(entries), len(weights) * sum(map(_weight_count, entries)))
    if "trees" in document:
        if "joint" in document:
            raise InputError("trees cannot have joint terms; leave them out")
        domains = [
            _located(place, entry, tree_entries.domain) for place, entry in enumerate(entries, 1)
        ]
        bare = _score({**document, "features": domains, "bias": "0"}, js.number).features
        biases = [_get(document, "bias", weight) for weight in weights]
        scores = _get(document, "trees", partial(tree_entries.scores_of, bare, biases))
    else:
        scores = tuple(_score(document, weight) for weight in weights)
    if version < 3 and any(isinstance(feature, Curved) for feature in scores[0].features):
        raise InputError('a curved feature needs version 3; write "version": 3')
    require_valid_text(scores[0].features, version)
    names = [feature.name for feature in scores[0].features]
    model = Model(
        classes,
        scores,
        _optional(document, "tie", _one_of(Tie), "negative"),
        _optional(document, "rounding_error", js.number, None),
        _optional(document, "columns", _items(js.text), None),
        _optional(
            document, "reading", partial(rules_from_entry, feature_names=names), ReadingRules()
        ),
        dependence=dependence_entries.dependence_from_document(document),
        exclusions=_optional(
            document, "exclude", partial(exclusions_from_entries, features=scores[0].features), ()
        ),
    )
    return binned_for_exclusions(model)
