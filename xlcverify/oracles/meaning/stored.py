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
from xlcverify.model.blocks import formulas as stored_formulas
from xlcverify.model.curves import feature as stored_curves
from xlcverify.model.text import feature as stored_text
from xlcverify.oracles.meaning.binned import Binned
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.classifier import NEGATIVE, POSITIVE, Model, Score
from xlcverify.oracles.meaning.curves.chords import Section
from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.curves.function import Function
from xlcverify.oracles.meaning.documents import InWords, TextModel
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import grid_of
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Joint, Node, Test
from xlcverify.oracles.meaning.linear import Linear, Piece
from xlcverify.oracles.meaning.numeric import Line, NumericKeys
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.text import Column, Splitting
from xlcverify.oracles.meaning.trees import Split, Tree, binned_by, require_no_term
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.oracles.meaning.view import Link, View
from xlcverify.oracles.meaning.whole import Whole

_ZERO = Fraction(0)

# What the oracles prove of a feature is kept with its meaning, so every row must get the same one.
_features: WeakKeyDictionary[stored_classifier.Feature, Feature] = WeakKeyDictionary()
_models: WeakKeyDictionary[stored_classifier.Model, Model] = WeakKeyDictionary()
_text_models: WeakKeyDictionary[stored_classifier.Model, TextModel] = WeakKeyDictionary()
_words: WeakKeyDictionary[RowSubject, InWords] = WeakKeyDictionary()
_views: WeakKeyDictionary[stored_classifier.Model, View] = WeakKeyDictionary()
_views_of_rows: WeakKeyDictionary[RowSubject, View] = WeakKeyDictionary()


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


def formula_of(stored: stored_formulas.Formula) -> Node:
    if isinstance(stored, stored_formulas.Call):
        return Node(stored.operator, [*map(formula_of, stored.operands)])
    if isinstance(stored, stored_formulas.Is):
        return Node("is", column=stored.name, label=stored.label)
    if isinstance(stored, stored_formulas.Column):
        return Node("column", column=stored.name)
    return Node("number", number=stored)


def _joints(stored: stored_classifier.Score) -> list[Joint]:
    return [
        Joint(formula_of(j.formula), j.edges, [*zip(j.weights, j.offsets, strict=True)], j.missing)
        for j in stored.joints
    ]


def _test(stored: Any) -> Test:
    interval = stored.interval and Interval(stored.interval.lower, stored.interval.upper)
    return Test(stored.name, stored.listed, stored.negated, interval)


def limits_of(stored: stored_classifier.Model) -> dict[str, Interval]:
    """By column, the numbers at which the model is known to be the estimator."""
    return {name: Interval(*ends) for name, ends in stored.reading.limits.items()}


def _scores(stored: stored_classifier.Model) -> list[Score]:
    scores = [
        Score(
            score.bias, [*map(_feature, score.features)], [*map(_tree, score.trees)], _joints(score)
        )
        for score in stored.scores
    ]
    trees = [tree for score in scores for tree in score.trees]
    if not trees:
        return scores
    for feature in dict.fromkeys(feature for score in scores for feature in score.features):
        require_no_term(feature)
    tests = [_test(test) for exclusion in stored.exclusions for test in exclusion]
    features = binned_by(trees, scores[0].features, limits_of(stored), tests)
    return [Score(score.bias, features, score.trees) for score in scores]


def _read_respelt(stored: stored_classifier.Score, index: int, cell: Cell) -> Value:
    """What a respelt cell means is for the reader of rows to say, which is trusted in any case."""
    return stored.features[index].read(cell)


def _column(per_score: Sequence[Any], *, is_alone: bool) -> Column:
    stored, rules = per_score[0], per_score[0].rules
    splitting = Splitting(
        rules.analyzer,
        rules.pattern,
        rules.lowercase,
        rules.strip_accents,
        rules.stop_words,
        range(rules.shortest, rules.longest + 1),
    )
    weights = [feature.weights for feature in per_score]
    prefix = "" if is_alone else f"{stored.name}: "
    return Column(prefix, splitting, stored.counting, weights, stored.most or {})


def text_model_of(subject: Subject) -> TextModel:
    stored = subject.model
    if stored not in _text_models:
        per_feature = list(zip(*(score.features for score in stored.scores), strict=True))
        columns = {
            same[0].name: _column(same, is_alone=len(per_feature) == 1)
            for same in per_feature
            if isinstance(same[0], stored_text.Text)
        }
        others = [
            Score(score.bias, [_feature(f) for f in score.features if f.name not in columns], ())
            for score in stored.scores
        ]
        tie_winner = POSITIVE if stored.tie == "positive" else NEGATIVE
        error = stored.rounding_error or _ZERO
        _text_models[stored] = TextModel(stored.classes, tie_winner, error, others, columns)
    return _text_models[stored]


def has_text(subject: Subject) -> bool:
    stored = subject.model
    if stored in _models:
        return False
    return any(isinstance(feature, stored_text.Text) for feature in stored.scores[0].features)


def columns_of(subject: RowSubject) -> dict[str, Value]:
    """The row's values by name, with its documents whole."""
    names = (feature.name for feature in subject.model.scores[0].features)
    return dict(zip(names, subject.values, strict=True))


def words_of(subject: RowSubject) -> InWords:
    if subject not in _words:
        _words[subject] = text_model_of(subject).in_words(columns_of(subject))
    return _words[subject]


def has_view(subject: Subject) -> bool:
    dependence = subject.model.dependence
    return bool(dependence.links or dependence.derived)


def view_of(subject: Subject) -> View:
    """A row's view also has that row's own combinations."""
    stored = subject.model
    if stored not in _views:
        links = [Link(link.columns, link.combinations) for link in stored.dependence.links]
        _views[stored] = View(_model_of_columns(stored), links, list(stored.dependence.derived))
    if not isinstance(subject, RowSubject):
        return _views[stored]
    if subject not in _views_of_rows:
        _views_of_rows[subject] = _views[stored].covering(columns_of(subject))
    return _views_of_rows[subject]


def values_of(subject: RowSubject) -> Sequence[Value]:
    """One for each feature of ``model_of``."""
    if has_view(subject):
        return view_of(subject).values(columns_of(subject))
    return words_of(subject).values if has_text(subject) else subject.values


def model_of(subject: Subject) -> Model:
    """With text, it is the model of the row's own terms."""
    if isinstance(subject, RowSubject) and has_text(subject):
        return words_of(subject).model
    return view_of(subject).model if has_view(subject) else _model_of_columns(subject.model)


def _model_of_columns(stored: stored_classifier.Model) -> Model:
    if (model := _models.get(stored)) is None:
        model = _models[stored] = Model(
            classes=stored.classes,
            scores=_scores(stored),
            tie_winner=POSITIVE if stored.tie == "positive" else NEGATIVE,
            rounding_error=stored.rounding_error or _ZERO,
            read_respelt=partial(_read_respelt, stored.scores[0]),
            exclusions=[[*map(_test, tests)] for tests in stored.exclusions],
        )
    return model


def whole_of(stored: stored_classifier.Model) -> Whole:
    text = text_model_of(Subject(stored)) if has_text(Subject(stored)) else None
    places = {feature.name: place for place, feature in enumerate(stored.scores[0].features)}
    return Whole(
        read_label=lambda name, label: _read_respelt(stored.scores[0], places[name], label),
        model=_model_of_columns(stored) if text is None else text.in_all_words(),
        text=text,
        links=[Link(link.columns, link.combinations) for link in stored.dependence.links],
        derived={name: formula_of(own) for name, own in stored.dependence.derived.items()},
        limits=limits_of(stored),
    )


def row_of(subject: RowSubject) -> Row:
    row = Row(model_of(subject), values_of(subject))
    return row if subject.versus is None else row.versus(subject.versus)
