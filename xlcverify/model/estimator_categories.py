"""Reading a category as an imported model's estimator does.

To an estimator ``Own`` is not ``own``, the text ``1`` is not the number 1, and None may not be
NaN. A frame or an array is *typed*: its cells are just what the estimator would be given, so they
are read as it reads them. A cell of a text file or a dict only spells a value. Any spelling of a
listed category is taken there, unless the estimator would score that spelling as an unseen one.
"""

import numbers
from collections.abc import Collection

from xlcverify.model.categorical import Categorical, label_of, spelling_key
from xlcverify.model.category_types import Day, Family, family_of, has_time_zone, key_of, type_of
from xlcverify.model.reading_rules import Null
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import nearest_float32
from xlcverify.support.text import quoted, some, suggestion

_NOUNS: dict[Family, str] = {
    "text": "text",
    "number": "numbers",
    "date": "dates",
    "datetime": "dates with times",
    "duration": "durations",
    "interval": "intervals",
    "object": "objects",
}
_NULL_NAMES: dict[Null, str] = {"none": "None", "nan": "NaN", "na": "pd.NA"}


def null_of(cell: object) -> Null | None:
    if cell is None:
        return "none"
    if type(cell).__name__ == "NAType":
        return "na"
    return "nan" if isinstance(cell, numbers.Real) and cell != cell else None


def read_category(
    feature: Categorical, cell: object, other_nulls: Collection[Null], *, typed: bool
) -> str | None:
    null = null_of(cell)
    if null is None:
        return _typed_value(feature, cell) if typed else _spelt_value(feature, cell)
    if typed and "" in feature.weights and feature.missing is None:
        raise InputError(
            "it is missing, and the estimator tells that from the empty text, which a table cannot; "
            "give the empty category a name and fit again"
        )
    if typed and null in other_nulls:
        usual = "NaN" if "nan" not in other_nulls else "None"
        raise InputError(
            f"it is {_NULL_NAMES[null]}, and the estimator takes only {usual} for missing here; "
            f"write {usual}, also in the rows that the estimator is given"
        )
    if hasattr(cell, "itemsize") and not all(map(_survives_float32, feature.types)):
        raise InputError(
            "it is missing in a float32 column, where an imputer's category would be rounded to "
            "an unseen one; give the column as float64, to the estimator too"
        )
    return feature.read(None)


def require_exact_text(feature: Categorical, cell: object, label: str | None) -> None:
    is_listed_text = label in feature.weights and feature.family_of(str(label)) == "text"
    if is_listed_text and isinstance(cell, str) and cell != label:
        raise InputError(
            f"{quoted(cell)} may mean the category {quoted(label)}, but the estimator may score that "
            "spelling differently; correct it, or import again with data that has it"
        )


def _survives_float32(label: str) -> bool:
    number = key_of(label, "number")
    return not isinstance(number, float) or nearest_float32(number) == number


def _text_of(cell: object) -> str:
    """An estimator widens a float32 before comparing it, so its short text would mislead."""
    is_float = isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Rational)
    return repr(float(cell)) if is_float else str(label_of(cell))  # type: ignore[arg-type]


def _typed_value(feature: Categorical, cell: object) -> str:
    text, family = _text_of(cell), family_of(type_of(cell))
    if isinstance(cell, Day) and "date" in feature.families:
        family = "date"  # Beside columns of other types it stays a date.
    if text in feature.weights:
        listed = feature.family_of(text)
        # Model files 1 and 2 could not say that a category was a date or an interval.
        if listed == family or (listed == "text" and family != "number"):
            return text
    if (label := feature.with_value(text, family)) is not None:
        return label
    if family not in feature.families:
        raise _wrong_type(feature, text, f"the cell holds {_NOUNS[family]}")
    _require_same_clock(feature, text)
    if feature.other is None:
        raise InputError(
            f"unknown category {quoted(text)}{suggestion(text, feature.weights)}; "
            f"use one of {some(list(feature.weights))}"
        )
    # A label that would be read back as a listed one, or as missing, cannot stand for the cell.
    is_its_own = text not in feature.weights and _reads_as_itself(feature, text)
    return text if is_its_own else feature.unlisted_label


def _reads_as_itself(feature: Categorical, text: str) -> bool:
    try:
        return feature.read(text) == text
    except InputError:
        return False


def _spelt_value(feature: Categorical, cell: object) -> str | None:
    label = feature.read(cell)
    text = str(label_of(cell))
    if label not in feature.weights and label is not None:
        label = _as_float32(feature, text) or label
    if label is None or feature.other is None or label == feature.unlisted_label:
        return label
    if label not in feature.weights:
        _require_type(feature, text)
    elif _differs_in_case_or_spacing(feature, text, label):
        raise InputError(
            f"{quoted(text)} may mean the category {quoted(label)}, but the estimator would score it as "
            "an unseen one; correct the spelling, or import the model without unseen categories"
        )
    return label


def _differs_in_case_or_spacing(feature: Categorical, text: str, label: str) -> bool:
    """Spreadsheets respell numbers, truth values and dates unasked, so those do not count."""
    if text == label or feature.family_of(label) != "text":
        return False
    return spelling_key(text) == spelling_key(label) and key_of(label, "number") is None


def _as_float32(feature: Categorical, text: str) -> str | None:
    """A float32 category has the label 0.699999988079071, and a file spells it 0.7."""
    number = key_of(text, "number")
    if not isinstance(number, float) or "number" not in feature.families:
        return None
    return feature.with_value(repr(nearest_float32(number)), "number")


def _require_type(feature: Categorical, text: str) -> None:
    """An unlisted cell must at least be a value like the categories; ``1/2/20`` may be a listed date."""
    if "text" in feature.families:
        return
    if all(key_of(text, family) is None for family in feature.families):
        raise _wrong_type(feature, text, "it cannot be read as one")
    _require_same_clock(feature, text)


def _require_same_clock(feature: Categorical, text: str) -> None:
    first = next(iter(feature.weights))
    if feature.family_of(first) == "datetime" and has_time_zone(first) != has_time_zone(text):
        raise _wrong_type(feature, text, "only one of the two has a time zone")


def _wrong_type(feature: Categorical, text: str, why: str) -> InputError:
    first = next(iter(feature.weights))
    return InputError(
        f"cannot match {quoted(text)}: the estimator's categories are "
        f"{_NOUNS[feature.family_of(first)]} such as {quoted(first)}, and {why}; "
        "give the column as it was when the estimator was fitted"
    )
