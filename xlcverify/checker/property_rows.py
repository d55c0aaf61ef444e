"""The rows that go with a property: one that shows it to be about something, or a counterexample."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction

from xlcverify.checker.arithmetic import exact
from xlcverify.checker.features import Cell, NumericFeature, Value
from xlcverify.checker.findings import (
    FALSE,
    Finding,
    Json,
    Record,
    need,
    typed,
    typed_list,
    typed_or_null,
)
from xlcverify.checker.joint_formulas import NoValue, formula_value, stored_float
from xlcverify.checker.questions import Inequality, Question, beating
from xlcverify.checker.whole_models import Values, WholeModel

STATED_FIGURES = Context(prec=17)

Readings = Mapping[WholeModel, Values]


def values_in_row(model: WholeModel, cells: Mapping[str, Cell]) -> Values:
    counts = {name: text.counts(cells[name]) for name, text in model.texts.items()}
    values: dict[str, Value] = {}
    for name in model.domains:
        if name in model.counted:
            column, term = model.counted[name]
            values[name] = Fraction(counts[column].get(term, 0))
        else:
            values[name] = model.reading_of(name, cells[name])
        need(model.takes(name, values[name]), f"{name}: a row is outside the domain")
    return values


def check_derived_cells(readings: Readings, cells: Mapping[str, Cell]) -> None:
    """No score depends on one. Two models may round its sources differently, and either's value will do."""
    computed: dict[str, list[float | None]] = defaultdict(list)
    for model, values in readings.items():
        for name, derived in model.derived.items():
            sources = {source: values.get(source, cells[source]) for source in derived.sources}
            try:
                computed[name].append(formula_value(derived.formula, sources))
            except (NoValue, OverflowError):
                computed[name].append(None)
    for name, choices in computed.items():
        stated = None if cells[name] is None else stored_float(cells[name])
        need(stated in choices, f"{name}: it is not its formula's value")


def readings_in_domain(question: Question, row: Json) -> Readings:
    """Each model's reading of a row, which must be a point of the question's domain."""
    cells = {name: typed_or_null(cell, str) for name, cell in typed(row, dict).items()}
    columns = {name for model in question.models for name in model.stored.model.features}
    need(cells.keys() == columns, "a row has other columns than the models")
    readings = {model: values_in_row(model, cells) for model in question.models}
    check_derived_cells(readings, cells)
    for model, condition in question.conditions:
        is_met = condition.is_met_by(readings[model][condition.column])
        need(is_met, f"{condition.column}: a row does not meet the condition")
    for model, link in question.links:
        combination = tuple(readings[model][name] for name in link.names)
        need(combination in link.label_by_values, f"{link.name}: a row is outside the link")
    for model, tests in question.exclusions:
        is_excluded = all(test.is_passed_by(readings[model][name]) for name, test in tests.items())
        need(not is_excluded, "a row meets an exclusion")
    for model, values in readings.items():
        try:
            model.total_at(model.lead_terms(0, 1), values)
        except NoValue:
            raise Finding(FALSE, "a joint term has no value at a row") from None
    if question.rising is not None:
        place_in_order(question, readings)
    return readings


def place_in_order(question: Question, readings: Readings) -> Fraction:
    """That of the rising column's value."""
    assert question.rising is not None
    feature = question.first.domains[question.rising]
    value = readings[question.first][question.rising]
    if isinstance(value, str) and value in question.order:
        return Fraction(question.order.index(value))
    number = feature.ordinary(value) if isinstance(feature, NumericFeature) else None
    if number is None:
        raise Finding(FALSE, f"{feature.name}: a row's value has no place in the order")
    return number


def is_met_at(inequality: Inequality, points: Sequence[Readings]) -> bool:
    total = -inequality.threshold
    for sign, (model, point, earlier, later) in inequality.addends:
        total += sign * model.total_at(model.lead_terms(earlier, later), points[point][model])
    return total > 0 if inequality.is_strict else total >= 0


def check_outcome(
    model: WholeModel, point: int, points: Sequence[Readings], prediction: str, scores: Json
) -> None:
    need(prediction in model.classes, "predictions: one is no class")
    wins = (beating(model, point, prediction, b) for b in model.classes if b != prediction)
    need(all(is_met_at(win, points) for win in wins), "predictions: one is another class")
    figures = [
        Fraction(STATED_FIGURES.divide(Decimal(score.numerator), Decimal(score.denominator)))
        for score in model.scores_at(points[point][model])
    ]
    need([*map(exact, typed(scores, list))] == figures, "scores: one is not the model's")


def check_counterexample(question: Question, example: Record) -> None:
    """If it returns, the property is false."""
    rows = typed(example["rows"], list)
    need(len(rows) == len(question.points), f"rows: there should be {len(question.points)}")
    points = [readings_in_domain(question, row) for row in rows]
    first, last = (readings[question.first] for readings in (points[0], points[-1]))
    moved = {name for name in first if first[name] != last[name]}
    need(moved <= question.changed, "rows: they differ in a column that is not named")
    if question.rising is not None:
        before, after = (place_in_order(question, readings) for readings in points)
        need(before < after, "rows: the column does not rise")

    scored = [(model, point) for point in question.points for model in question.models]
    predictions, scores = typed_list(example["predictions"], str), typed(example["scores"], list)
    need(len(predictions) == len(scores) == len(scored), "a prediction or a score is absent")
    for (model, point), prediction, own_scores in zip(scored, predictions, scores):
        check_outcome(model, point, points, prediction, own_scores)
    fails = any(all(is_met_at(own, points) for own in case) for case in question.cases())
    need(fails, "counterexample: the property holds there")
