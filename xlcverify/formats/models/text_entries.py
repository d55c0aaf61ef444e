"""A feature of the kind ``text`` in a model file, to and from JSON."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, get_args

from xlcverify.formats import strict_json as js
from xlcverify.model.classifier import Feature
from xlcverify.model.text.feature import Counting, Text
from xlcverify.model.text.tokenising import USUAL_PATTERN, Accents, Analyzer, Tokenising
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_FOR_WORDS = ("pattern", "stop_words")
_OPTIONAL = ("analyzer", "lowercase", "strip_accents", "ngrams", "counting", "most", *_FOR_WORDS)


def _whole(value: object) -> int:
    number = js.number(value)
    if number.denominator != 1:
        raise InputError(f"{quoted(value)} is not a whole number; round it")
    return int(number)


def _sizes(value: object) -> list[int]:
    sizes = [_whole(size) for size in js.sequence(value)]
    if len(sizes) != 2:
        raise InputError("give two sizes, the smallest and the largest")
    return sizes


def _by_term(value: object, read: Callable[[object], Any]) -> dict[str, Any]:
    found = {}
    for term, number in js.mapping(value).items():
        try:
            found[term] = read(number)
        except InputError as error:
            raise InputError(f"{quoted(term)}: {error}") from None
    return found


def _key(entry: Mapping[str, Any], key: str, read: Callable[[Any], Any], default: Any) -> Any:
    if entry.get(key) is None:
        return default
    with located(quoted(key)):
        return read(entry[key])


def _choice(entry: Mapping[str, Any], key: str, choices: Any, default: str | None) -> Any:
    return _key(entry, key, lambda value: js.choice(value, get_args(choices)), default)


def _rules(entry: Mapping[str, Any]) -> Tokenising:
    analyzer = _choice(entry, "analyzer", Analyzer, "word")
    for key in _FOR_WORDS:
        if key in entry and analyzer != "word":
            raise InputError(f"{quoted(key)} is only for the analyzer 'word'; remove it")
    shortest, longest = _key(entry, "ngrams", _sizes, (1, 1))
    stop_words = _key(entry, "stop_words", lambda words: list(map(js.text, js.sequence(words))), ())
    return Tokenising(
        analyzer=analyzer,
        pattern=_key(entry, "pattern", js.text, USUAL_PATTERN),
        lowercase=_key(entry, "lowercase", js.flag, True),
        strip_accents=_choice(entry, "strip_accents", Accents, None),
        stop_words=frozenset(stop_words),
        shortest=shortest,
        longest=longest,
    )


def text_from_entry(value: object, weight: Callable[[object], Fraction]) -> Text:
    entry = js.record(value, ("name", "kind", "weights"), _OPTIONAL)
    return Text(
        name=_key(entry, "name", js.text, ""),
        weights=_key(entry, "weights", lambda table: _by_term(table, weight), {}),
        rules=_rules(entry),
        counting=_choice(entry, "counting", Counting, "count"),
        most=_key(entry, "most", lambda table: _by_term(table, _whole), None),
    )


def require_valid_text(features: Iterable[Feature], version: int) -> None:
    columns = [feature for feature in features if isinstance(feature, Text)]
    if columns and version < 3:
        raise InputError('a feature of the kind text needs "version": 3; correct it')
    if len({column.most is None for column in columns}) > 1:
        raise InputError("only some features of the kind text have 'most'; give it to all or none")


def text_entry(feature: Text) -> dict[str, Any]:
    """Weights stay fractions here, since they alone differ from class to class."""
    rules = feature.rules
    entry: dict[str, Any] = {"name": feature.name, "kind": feature.kind, "analyzer": rules.analyzer}
    if rules.analyzer == "word":
        entry |= {"pattern": rules.pattern, "stop_words": sorted(rules.stop_words)}
    entry["lowercase"] = rules.lowercase
    if rules.strip_accents is not None:
        entry["strip_accents"] = rules.strip_accents
    entry["ngrams"] = [rules.shortest, rules.longest]
    entry["counting"] = feature.counting
    entry["weights"] = dict(feature.weights)
    return entry if feature.most is None else entry | {"most": dict(feature.most)}
