"""Rows: the cells as a table gave them, and the point of the model's domain that they mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from xlcverify.model.blocks.wording import exclusion_text
from xlcverify.model.bounds import with_scores
from xlcverify.model.categorical import Categorical, label_of, spelling_key
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.coded_columns import require_whole_code
from xlcverify.model.derived import derived_cell, require_needed_cells, rounding_warnings
from xlcverify.model.estimator_categories import null_of, read_category, require_exact_text
from xlcverify.model.float_widths import is_width_plain, require_width_not_to_matter
from xlcverify.model.numeric import Numeric
from xlcverify.model.reading_rules import require_numeral
from xlcverify.model.text.feature import Text
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import literal, quoted, suggestion


@dataclass(frozen=True)
class RawRow:
    """One cell per feature, in the model's order, or the reason that there are none.

    It is ``typed`` if its cells come from a frame, an array or a Parquet file.
    ``derived_in_table`` are the derived columns that its table has. The others are left out.
    ``other_columns`` names the columns of its table from which the model takes no cell.
    """

    number: int
    cells: Sequence[object]
    place: str
    id: str | None = None
    error: str | None = None
    stated_class: str | None = None
    typed: bool = False
    derived_in_table: tuple[str, ...] = ()
    other_columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Row:
    """A point, and the model whose domain holds it: the user's own, widened where needed.

    If that is of one class against another, ``whole`` is the model of all the classes.
    """

    model: Model
    values: tuple[Value, ...]
    terms: tuple[Fraction, ...]
    warnings: tuple[str, ...] = ()
    widened: tuple[int, ...] = ()
    whole: Model | None = None

    def cells(self) -> list[str | None]:
        """The row as text that reads back as the same point."""
        return [
            feature.write(value)
            for feature, value in zip(self.model.features, self.values, strict=True)
        ]

    def bounds(self) -> dict[str, tuple[str, str]]:
        """The bounds that differ from the model's, by feature name."""
        features = (self.model.features[index] for index in self.widened)
        return {f.name: bounds_text(f) for f in features if isinstance(f, Numeric)}


def bounds_text(feature: Numeric) -> tuple[str, str]:
    bounds = feature.bounds
    return feature.write(bounds.lower) or "-inf", feature.write(bounds.upper) or "inf"


def read_cell(model: Model, feature: Feature, cell: object, *, typed: bool) -> Value:
    if type(cell) is str and isinstance(feature, Categorical):
        is_plain_label = cell in feature.weights and cell not in feature.types
        if is_plain_label:
            return cell
    if isinstance(feature, Text):
        return feature.read(cell)
    if (
        model.has_estimator
        and isinstance(feature, Categorical)
        and feature.name not in model.unused
    ):
        other_nulls = model.reading.other_nulls.get(feature.name, ())
        label = read_category(feature, cell, other_nulls, typed=typed)
        if feature.name in model.reading.exact:
            require_exact_text(feature, cell, label)
        require_whole_code(model, feature, label)
        return label
    if (
        isinstance(cell, str)
        and feature.name in model.reading.exact
        and isinstance(feature, Numeric)
    ):
        require_numeral(cell, typed=typed)
    return feature.read(None if type(cell).__name__ == "NAType" else cell)


def read_row(model: Model, raw: RawRow, *, strict_domain: bool = False, what: str = "row") -> Row:
    """Read each cell as its feature does. Raises InputError if the model cannot score one.

    ``what`` is the word for these cells, if they break an exclusion.
    """
    if raw.error is not None:
        raise InputError(f"{raw.place}: {raw.error}")
    values: list[Value] = []
    terms: list[Fraction] = []
    warnings: list[str] = []
    widened: list[int] = []
    limits, types = model.reading.limits, model.reading.types
    derived = model.dependence.derived
    for index, (feature, cell) in enumerate(zip(model.features, raw.cells, strict=True)):
        if derived and feature.name in derived:  # Its value follows once the others are known.
            values.append(None)
            terms.append(feature.term(None))
            continue
        try:
            if types and raw.typed:
                model.reading.require_fit_type(feature.name, _type_name(cell), cell)
            value = read_cell(model, feature, cell, typed=raw.typed)
            if isinstance(feature, Categorical):
                respelt = cell is not value or value not in feature.weights
                if respelt and feature.name not in model.unused:
                    warnings.extend(_category_warnings(model, feature, cell, value))
            elif isinstance(value, Fraction) and feature.covering(value) is not feature:
                if feature.name not in model.dependence.linked_columns:  # The link gives its own.
                    warnings.append(_widening_warning(feature, value, strict_domain))
                widened.append(index)
            if (
                feature.name in limits
                and isinstance(feature, Numeric)
                and isinstance(value, Fraction)
            ):
                model.reading.require_within_limits(feature, value)
            terms.append(feature.term(value))
        except InputError as error:
            raise InputError(f"{raw.place}, column {quoted(feature.name)}: {error}") from None
        values.append(value)
    if derived:
        _fill_in_derived(model, values)
    if widened:
        scores = [replace(s, features=covering(s.features, values)) for s in model.scores]
        model = with_scores(model, tuple(scores))
    if model.has_blocks:
        with located(raw.place):
            model.scores[0].joint_terms(values)
            model = _without_exclusions_of(
                model, values, warnings, what, strict_domain=strict_domain
            )
    if derived:
        try:
            require_needed_cells(model, raw.cells, values, raw.derived_in_table)
            warnings += rounding_warnings(model, raw.cells, values)
        except InputError as error:
            raise InputError(f"{raw.place}, {error}") from None
    if model.has_estimator:
        with located(raw.place):
            require_width_not_to_matter(model, raw.cells, values, typed=raw.typed)
    return Row(model, tuple(values), tuple(terms), tuple(warnings), tuple(widened))


def plain_value(model: Model, feature: Feature, cell: object, *, typed: bool) -> Value:
    """Raises InputError if ``read_row`` may have something to say of the cell's type or spelling."""
    if isinstance(feature, Numeric) and not is_width_plain(model, feature, cell, typed=typed):
        raise InputError("the number has another width than the model's")
    if typed and feature.name in model.reading.types:
        model.reading.require_fit_type(feature.name, _type_name(cell), cell)
    value = read_cell(model, feature, cell, typed=typed)
    if isinstance(feature, Categorical) and feature.name not in model.unused:
        for warning in _category_warnings(model, feature, cell, value):
            raise InputError(warning)
    return value


def _type_name(cell: object) -> str:
    return "float64" if isinstance(cell, float) else "int64"


def _fill_in_derived(model: Model, values: list[Value]) -> None:
    """Gives each derived column the value of its formula."""
    columns = dict(zip(model.feature_names, values, strict=True))
    for index, name in enumerate(model.feature_names):
        if (formula := model.dependence.derived.get(name)) is not None:
            values[index] = derived_cell(formula, columns)


def _without_exclusions_of(
    model: Model, values: Sequence[Value], warnings: list[str], what: str, *, strict_domain: bool
) -> Model:
    """A row that is excluded shows that the exclusion does not hold of it."""
    met = model.excludes(values)
    for tests in met:
        excluded = f"the model excludes {exclusion_text(tests)}, and the {what} is like that"
        if strict_domain:
            raise InputError(f"{excluded}; correct the {what} or the exclusion")
        warnings.append(f"{excluded}; this row's claims hold without that exclusion")
    if not met:
        return model
    return replace(model, exclusions=tuple(own for own in model.exclusions if own not in met))


def covering(features: Sequence[Feature], values: Sequence[Value]) -> tuple[Feature, ...]:
    return tuple(
        f.covering(value) if isinstance(f, Numeric) and isinstance(value, Fraction) else f
        for f, value in zip(features, values, strict=True)
    )


def _widening_warning(feature: Numeric, value: Fraction, strict_domain: bool) -> str:
    outside = "{} is outside the bounds [{}, {}]".format(
        feature.write(value), *bounds_text(feature)
    )
    if strict_domain:
        raise InputError(f"{outside}; correct the value or widen the bounds")
    lower, upper = bounds_text(feature.covering(value))
    return f"{literal(feature.name)} = {outside}; this row's claims hold within [{lower}, {upper}]"


def _category_warnings(model: Model, feature: Categorical, cell: object, value: Value) -> list[str]:
    """Where unlisted labels have a weight, a misspelling would change the score silently."""
    label = label_of(cell)
    if feature.other is None or not value or label is None or null_of(cell):
        return []
    name = literal(feature.name)
    if value not in feature.weights:
        hint = suggestion(label, feature.weights)
        return [
            f"{name} = {literal(label)} is not a listed category{hint}; it gets the 'other' weight"
        ]
    # To an estimator, 250 and 250.0 are different texts, though a spreadsheet may have made one of the other.
    may_differ = isinstance(spelling_key(label), str) or (
        model.has_estimator and isinstance(cell, str)
    )
    if label != value and may_differ and value not in feature.types:
        return [f"{name} = {literal(label)} was read as the category {literal(str(value))}"]
    return []
