"""A model with text, and the additive model that it is in one row."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import Model, Score
from xlcverify.oracles.meaning.text import NO_WORDS, Column
from xlcverify.oracles.meaning.values import Cell, Value

_TERMS_PER_ERROR = 100


class InWords(NamedTuple):
    """``counts`` has those of the ``values`` that are counts of terms, by name."""

    model: Model
    values: list[Value]
    counts: dict[str, int]


class TextModel(NamedTuple):
    """``others`` has the scores of the other columns alone, and ``columns`` the text by its name."""

    classes: Sequence[str]
    tie_winner: int
    rounding_error: Fraction
    others: Sequence[Score]
    columns: Mapping[str, Column]

    @property
    def domain(self) -> str:
        """What a record must call it."""
        splittings = [column.splitting for column in self.columns.values()]
        if all(column.most for column in self.columns.values()):
            return "any counts"
        if any(each.analyzer != "word" or max(each.sizes) > 1 for each in splittings):
            return "lower counts"
        if any(each.may_take_white_space for each in splittings):
            return "lower counts"
        return "deletions"

    def error_for(self, row: Mapping[str, Value]) -> Fraction:
        terms = 0
        for name, column in self.columns.items():
            terms += column.splitting.terms(str(row[name])).total() + sum(column.most.values())
        hundreds = max(1, -(-terms // _TERMS_PER_ERROR))
        return self.rounding_error * hundreds * hundreds

    def in_words(self, row: Mapping[str, Value]) -> InWords:
        """``row`` has each column's value, by name."""
        terms = {name: own.known_terms(str(row[name])) for name, own in self.columns.items()}
        counts = {
            self.columns[name].name(term): count
            for name, found in terms.items()
            for term, count in found.items()
        }
        values = [row[feature.name] for feature in self.others[0].features]
        values += map(Fraction, counts.values())
        return InWords(self._over(terms, self.error_for(row)), values or [Fraction(0)], counts)

    def in_all_words(self) -> Model:
        terms = {name: column.every_term() for name, column in self.columns.items()}
        return self._over(terms, self.rounding_error)

    def _over(self, terms: Mapping[str, Mapping[str, int]], rounding_error: Fraction) -> Model:
        """By column, ``terms`` has those that are features, each with a count that it must reach."""
        per_score = [list(score.features) for score in self.others]
        for name, column in self.columns.items():
            for term, count in terms[name].items():
                for features, feature in zip(per_score, column.features(term, count), strict=True):
                    features.append(feature)
        scores = [
            Score(score.bias, features or [NO_WORDS], ())
            for score, features in zip(self.others, per_score, strict=True)
        ]

        def read(index: int, cell: Cell) -> Value:
            return scores[0].features[index].read(cell)

        return Model(self.classes, scores, self.tie_winner, rounding_error, read)
