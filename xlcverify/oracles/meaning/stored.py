"""From a loaded model to its meaning. This is the oracles' only door to ``xlcverify.model``.

It copies the fields that a model file holds, and calls none of the model's code but for
``_read_respelt``. The edges of a tree model's features are not in its file, and are not used.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from xlcverify.claims.subjects import RowSubject, Subject
from xlcverify.model import categorical as stored_categorical
from xlcverify.model import classifier as stored_classifier
from xlcverify.model import numeric as stored_numeric
from xlcverify.model import trees as stored_trees
from xlcverify.model.curves import feature as stored_curves
from xlcverify.oracles.meaning.binned import Binned
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.classifier import NEGATIVE, POSITIVE, Model, Score
from xlcverify.oracles.meaning.curves.feature import Curved, Section
from xlcverify.oracles.meaning.curves.function import Function
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import grid_of
from xlcverify.oracles.meaning.linear import Linear, Piece
from xlcverify.oracles.meaning.numeric import Line, NumericKeys
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.trees import Split, Tree, binned_by, require_no_term
from xlcverify.oracles.meaning.values import Cell, Value

_ZERO = Fraction(0)

# What the oracles prove of a feature is kept with its meaning, so every row must get the same one.
_features: WeakKeyDictionary[stored_classifier.Feature, Feature] = WeakKeyDictionary()
_models: WeakKeyDictionary[stored_classifier.Model, Model] = WeakKeyDictionary()


def _categorical(stored: stored_categorical.Categorical) -> Feature:
    return Categorical(stored.name, stored.missing, stored.weights, stored.other)


def _keys(stored: stored_numeric.Numeric) -> NumericKeys:
    grid = grid_of(stored.grid.inputs, stored.grid.integer)
    return NumericKeys(stored.name, grid, stored.missing, stored.special)


def _real(stored: stored_numeric.Real) -> Feature:
    return Linear(_keys(stored), [Piece(stored.lower, stored.upper, Line(stored.weight, _ZERO))])


def _piecewise(stored: stored_numeric.Piecewise) -> Feature:
    pieces = [
        Piece(segment.lower, segment.upper, Line(segment.weight, segment.offset))
        for segment in stored.segments
    ]
    return Linear(_keys(stored), pieces)


def _binned(stored: stored_numeric.Binned) -> Feature:
    return Binned(_keys(stored), stored.edges, stored.weights, closed_left=stored.closed == "left")


def _curved(stored: stored_curves.Curved) -> Feature:
    sections = [
        Section(section.lower, section.upper, Function(section.offset, section.weights))
        for section in stored.sections
    ]
    return Curved(_keys(stored), sections)


_KINDS: dict[type, Callable[[Any], Feature]] = {
    stored_categorical.Categorical: _categorical,
    stored_numeric.Real: _real,
    stored_numeric.Piecewise: _piecewise,
    stored_numeric.Binned: _binned,
    stored_curves.Curved: _curved,
}


def _feature(stored: stored_classifier.Feature) -> Feature:
    if (feature := _features.get(stored)) is None:
        feature = _features[stored] = _KINDS[type(stored)](stored)
    return feature


def _tree(stored: stored_trees.Tree) -> Tree:
    return [
        Split(node.feature, node.below, node.among, node.missing, node.yes, node.no)
        if isinstance(node, stored_trees.Split)
        else node
        for node in stored.nodes
    ]


def _scores(stored: Sequence[stored_classifier.Score]) -> list[Score]:
    scores = [
        Score(score.bias, [*map(_feature, score.features)], [*map(_tree, score.trees)])
        for score in stored
    ]
    trees = [tree for score in scores for tree in score.trees]
    if not trees:
        return scores
    for feature in dict.fromkeys(feature for score in scores for feature in score.features):
        require_no_term(feature)
    features = binned_by(trees, scores[0].features)
    return [Score(score.bias, features, score.trees) for score in scores]


def _read_respelt(stored: stored_classifier.Score, index: int, cell: Cell) -> Value:
    """What a respelt cell means is for the reader of rows to say, which is trusted in any case."""
    return stored.features[index].read(cell)


def model_of(subject: Subject) -> Model:
    stored = subject.model
    if (model := _models.get(stored)) is None:
        model = _models[stored] = Model(
            classes=stored.classes,
            scores=_scores(stored.scores),
            tie_winner=POSITIVE if stored.tie == "positive" else NEGATIVE,
            rounding_error=stored.rounding_error or _ZERO,
            read_respelt=partial(_read_respelt, stored.scores[0]),
        )
    return model


def row_of(subject: RowSubject) -> Row:
    row = Row(model_of(subject), subject.values)
    return row if subject.versus is None else row.versus(subject.versus)
