"""The ordinary additive model that a model with text comes down to in one row.

Each column of documents gives way to a feature for each of its terms, in the order of their code
points. Where words can only be deleted, a term that the document lacks stays at 0 and adds
nothing, so it is left out. A row then costs in proportion to its own words.
"""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from xlcverify.model.classifier import Feature, Model, Score, Value
from xlcverify.model.numeric import ZERO, Real
from xlcverify.model.rows import Row
from xlcverify.model.text.feature import WHOLE_NUMBERS, Text
from xlcverify.support.text import literal

StatedDomain = Literal["deletions", "lower counts", "any counts"]

ROUNDING_TERMS = 100
"""A model's rounding error is for a row of this many terms, and grows as their number squared."""

MOST_TIMES = 1000
MOST_TIMES_WITH_LOGS = 20  # Each count is then a piece of its own.

_NO_WORDS = Real(name="(no known words)", grid=WHOLE_NUMBERS, weight=ZERO, lower=ZERO, upper=ZERO)


class Counted(NamedTuple):
    """A term of the feature at ``place``, which the row has so many ``times``, of at most ``upper``."""

    place: int
    term: str
    name: str
    times: int
    upper: int


_named_terms: WeakKeyDictionary[Model, dict[str, Counted]] = WeakKeyDictionary()
_all_words: WeakKeyDictionary[Model, Model] = WeakKeyDictionary()


def text_columns(model: Model) -> dict[int, Text]:
    return {place: f for place, f in enumerate(model.features) if isinstance(f, Text)}


def stated_domain(model: Model) -> StatedDomain | None:
    """What a record calls the domain. Deleting a word may form a phrase, so there it claims less."""
    if not model.has_text:
        return None
    columns = text_columns(model).values()
    if any(column.most is not None for column in columns):
        return "any counts"
    return "deletions" if all(c.rules.terms_are_words for c in columns) else "lower counts"


def name_of(model: Model, column: Text, term: str) -> str:
    """Brackets show where characters begin and end. Beside other columns, a term names its own."""
    is_plain = column.rules.analyzer == "word" and bool(term.strip())
    shown = term if is_plain else f"[{term}]"
    return shown if len(model.features) == 1 else f"{column.name}: {shown}"


def counted_terms(model: Model, values: Sequence[Value]) -> list[Counted]:
    found = []
    for place, column in text_columns(model).items():
        counts = column.counts(str(values[place]))
        most: Mapping[str, int] = column.most or {}
        for term in sorted(most or counts):
            times = counts.get(term, 0)
            upper = max(times, most.get(term, 0))
            found.append(Counted(place, term, name_of(model, column, term), times, upper))
    return found


def _score_over(score: Score, terms: Sequence[Counted]) -> Score:
    features: list[Feature] = [f for f in score.features if not isinstance(f, Text)]
    for counted in terms:
        column = score.features[counted.place]
        assert isinstance(column, Text)
        features.append(column.count_feature(counted.term, counted.name, counted.upper))
    return Score(score.bias, tuple(features) or (_NO_WORDS,))


def _model_over(model: Model, terms: Sequence[Counted]) -> Model:
    """The other columns come first."""
    scores = tuple(_score_over(score, terms) for score in model.scores)
    return replace(model, scores=scores, columns=None)


def rounding_growth(model: Model, values: Sequence[Value]) -> int:
    size = 0
    for place, column in text_columns(model).items():
        size += len(column.rules.terms(str(values[place])))
        size += sum((column.most or {}).values())
    return max(1, math.ceil(Fraction(size, ROUNDING_TERMS))) ** 2


def _warnings(model: Model, values: Sequence[Value], terms: Sequence[Counted]) -> Iterator[str]:
    """Such a row is scored as the estimator scores it, which may not be what its writer meant."""
    if len(model.features) == 1 and not any(counted.times for counted in terms):
        yield "the document has no term that the model knows"
    for place, column in text_columns(model).items():
        document = str(values[place])
        composed = unicodedata.normalize("NFC", document)
        if composed != document and column.counts(composed) != column.counts(document):
            yield (
                f"{literal(column.name)} has accents as characters of their own, so some of its words "
                "are not the model's; it is scored as it stands, and Unicode's form NFC would join them"
            )


def in_words(row: Row) -> Row:
    """The row in the model of its own terms. A row without text is that already."""
    if not row.model.has_text:
        return row
    terms = counted_terms(row.model, row.values)
    model = _model_over(row.model, terms)
    if model.rounding_error:
        growth = rounding_growth(row.model, row.values)
        model = replace(model, rounding_error=model.rounding_error * growth)

    others = [place for place, f in enumerate(row.model.features) if not isinstance(f, Text)]
    values = [row.values[place] for place in others]
    values += [Fraction(counted.times) for counted in terms]
    values = values or [ZERO]
    own_terms = (f.term(value) for f, value in zip(model.features, values, strict=True))
    widened = tuple(others.index(place) for place in row.widened)
    warnings = (*row.warnings, *_warnings(row.model, row.values, terms))
    return Row(model, tuple(values), tuple(own_terms), warnings, widened)


def terms_by_name(model: Model) -> dict[str, Counted]:
    if model not in _named_terms:
        terms = (
            Counted(place, term, name_of(model, column, term), 0, 1)
            for place, column in text_columns(model).items()
            for term in column.weights
        )
        _named_terms[model] = {counted.name: counted for counted in terms}
    return _named_terms[model]


def terms_holding(model: Model, name: str) -> list[str]:
    """The names of the longer phrases, or runs of characters, that have this term in them."""
    terms = terms_by_name(model) if model.has_text else {}
    if (own := terms.get(name)) is None:
        return []
    edge = " " if text_columns(model)[own.place].rules.analyzer == "word" else ""
    return [
        other.name
        for other in terms.values()
        if other != own
        and other.place == own.place
        and f"{edge}{own.term}{edge}" in f"{edge}{other.term}{edge}"
    ]


def in_all_words(model: Model) -> Model:
    """For a question about the whole model: every term is a feature, with any count up to a limit."""
    if not model.has_text:
        return model
    if model not in _all_words:
        columns = text_columns(model)
        terms = [
            counted._replace(upper=most_times(columns[counted.place], counted.term))
            for counted in terms_by_name(model).values()
        ]
        _all_words[model] = _model_over(model, terms)
    return _all_words[model]


def most_times(column: Text, term: str) -> int:
    if column.most is not None:
        return column.most[term]
    return MOST_TIMES_WITH_LOGS if column.counting == "log" else MOST_TIMES


def naming(model: Model, names: Iterable[object]) -> Model:
    """A model in which an option's names can be looked up, before any row is read.

    It has the other columns, and those of the names that are terms. If one is neither, it also has
    some terms to suggest.
    """
    if not model.has_text:
        return model
    wanted = {names} if isinstance(names, str) else set(map(str, names))
    if not wanted:
        return _model_over(model, [])
    terms = terms_by_name(model)
    chosen = {name for name in wanted if name in terms}
    if unknown := wanted - chosen - set(other_columns(model)):
        beginnings = tuple(name[:-2] or name for name in unknown)
        alike = [name for name in terms if name.startswith(beginnings)]
        chosen.update((alike or list(terms))[:100])
    return _model_over(model, [terms[name] for name in sorted(chosen)])


def other_columns(model: Model) -> list[str]:
    return [feature.name for feature in model.features if not isinstance(feature, Text)]


def counts_in(model: Model, row: Row) -> dict[str, int]:
    """Of a row that is ``in_words``, the features that are terms of the model's text."""
    if not model.has_text or row.model.features[0].name == _NO_WORDS.name:
        return {}
    start = len(other_columns(model))
    pairs = zip(row.model.feature_names[start:], row.values[start:], strict=True)
    return {name: int(count or 0) for name, count in pairs}


def terms_among(model: Model, names: Iterable[str]) -> frozenset[str]:
    """Those of a row's features that are counts of terms."""
    if not model.has_text:
        return frozenset()
    return frozenset(names).difference(other_columns(model))
