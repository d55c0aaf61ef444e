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

    def _error_for(self, row: Mapping[str, Value]) -> Fraction:
        terms = 0
        for name, column in self.columns.items():
            terms += column.splitting.terms(str(row[name])).total() + sum(column.most.values())
        hundreds = max(1, -(-terms // _TERMS_PER_ERROR))
        return self.rounding_error * hundreds * hundreds

    def in_words(self, row: Mapping[str, Value]) -> InWords:
        """``row`` has each column's value, by name."""
        per_score = [list(score.features) for score in self.others]
        values = [row[feature.name] for feature in per_score[0]]
        counts = {}
        for name, column in self.columns.items():
            for term, count in column.known_terms(str(row[name])).items():
                for features, feature in zip(per_score, column.features(term, count), strict=True):
                    features.append(feature)
                values.append(Fraction(count))
                counts[column.name(term)] = count
        scores = [
            Score(score.bias, features or [NO_WORDS], ())
            for score, features in zip(self.others, per_score, strict=True)
        ]

        def read(index: int, cell: Cell) -> Value:
            return scores[0].features[index].read(cell)

        model = Model(self.classes, scores, self.tie_winner, self._error_for(row), read)
        return InWords(model, values or [Fraction(0)], counts)
