"""Reading your rows from a plain CSV file: UTF-8, with commas, and the header on its first line.

Rows are numbered, and cells are read, as xlcverify itself does. Where it has a rule that is not
repeated here, as for decimal commas or one-hot columns, nothing is guessed: the row or the file is
unconfirmed, and `xlcverify recheck` can read it.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from xlcverify.checker.derived import DerivedColumn
from xlcverify.checker.documents import DocumentFeature, TextModel
from xlcverify.checker.features import CategoricalFeature, Cell, Feature
from xlcverify.checker.findings import UNCONFIRMED, Finding
from xlcverify.checker.labels import NUMERAL, TRUTH_WORDS, figures_in, spelling_key
from xlcverify.checker.model import Model
from xlcverify.checker.own_rows import OwnRow
from xlcverify.checker.text import LONGEST_DOCUMENT

MISSING_WORDS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?"}
NA_WORDS = {"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"}  # Among categories.
NOT_PLAINLY_A_LABEL = re.compile(r"#.*|err:.*|.*[0-9],[0-9].*")
SPACE_BEFORE_A_QUOTE = re.compile(r'(?:^|[,;\t|]) +"')
LINES_SAMPLED = 1000


def unreadable(what: str) -> Finding:
    return Finding(UNCONFIRMED, f"{what}; use `xlcverify recheck`, which reads more")


def csv_records(path: Path, *, has_documents: bool) -> Iterator[list[str]]:
    """Without blank lines. A document's own quotation marks tell nothing of the layout."""
    if has_documents:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
    with path.open(encoding="utf-8-sig", newline="") as text:
        try:
            head = list(islice(text, 1 if has_documents else LINES_SAMPLED))
            is_padded = any(map(SPACE_BEFORE_A_QUOTE.search, head))
            for record in csv.reader(chain(head, text), skipinitialspace=is_padded, strict=True):
                if len(record) > 1 or (record and not record[0].isspace()):
                    yield record
        except (UnicodeDecodeError, csv.Error) as error:
            raise unreadable(f"this is not plain CSV in UTF-8 ({error})") from None


def columns_called(name: str, header: Sequence[str]) -> list[int]:
    """An exact match wins. Otherwise case and spacing are ignored."""
    if name in header:
        return [place for place, title in enumerate(header) if title == name]
    key = spelling_key(name)
    return [place for place, title in enumerate(header) if spelling_key(title) == key]


def feature_columns(model: Model, header: Sequence[str]) -> dict[str, int]:
    """A derived column may be left out."""
    places = {}
    for name, feature in model.features.items():
        one_hot = feature.labels.one_hot if isinstance(feature, CategoricalFeature) else ()
        if any(columns_called(column, header) for column in one_hot):
            raise unreadable(f"{name} has one-hot columns")
        found = columns_called(name, header)
        if not found and isinstance(feature, DerivedColumn):
            continue
        if len(found) != 1:
            raise unreadable(f"the first line does not have one column {name}")
        places[name] = found[0]
    if len(set(places.values())) < len(places):
        raise unreadable("two features have the same column")
    return places


def id_columns(id_column: str | None, header: Sequence[str]) -> dict[str, int]:
    if id_column is None:
        return {title: place for place, title in enumerate(header)}
    found = columns_called(id_column, header)
    return {id_column: found[0]} if len(found) == 1 else {}


def number_cell(feature: Feature, text: str) -> Cell:
    word = text.strip().lower()
    if word in MISSING_WORDS:
        return None
    cell = TRUTH_WORDS.get(word, word)
    try:
        feature.value_of(cell)
    except Finding:
        raise unreadable(f"{feature.name}: {text!r} is not plainly one of its numbers") from None
    return cell


def category_cell(feature: CategoricalFeature, text: str, *, is_imported: bool) -> Cell:
    if text in feature.terms:
        return text
    if not text.strip():
        return empty_category_cell(feature)
    matches = feature.labels.spelt_like(text)
    if not matches:
        return unlisted_category_cell(feature, text)
    if text.strip() in matches:
        matches = [text.strip()]

    # The estimator that a model came from would take respelt text for an unseen category.
    is_text = not figures_in(text) and matches[0] not in feature.labels.not_text
    if len(matches) > 1 or (is_text and is_imported and feature.other is not None):
        raise unreadable(f"{feature.name}: {text!r} is not plainly one category")
    return matches[0]


def empty_category_cell(feature: CategoricalFeature) -> Cell:
    return "" if "" in feature.terms else None


def unlisted_category_cell(feature: CategoricalFeature, text: str) -> Cell:
    word = text.strip().lower()
    has_text_labels = len(feature.labels.not_text) < len(feature.terms)
    if word in NA_WORDS and not has_text_labels:
        return empty_category_cell(feature)
    is_plain = word not in NA_WORDS and not NOT_PLAINLY_A_LABEL.fullmatch(word)
    is_of_their_kind = has_text_labels or NUMERAL.fullmatch(word)
    if is_plain and is_of_their_kind and not feature.labels.may_be_a_listed_value(text):
        return text
    raise unreadable(f"{feature.name}: {text!r} is not plainly one category")


def cell_in_file(model: Model, feature: Feature, text: str) -> Cell:
    if isinstance(feature, DocumentFeature):
        return text
    if isinstance(feature, CategoricalFeature):
        return category_cell(feature, text, is_imported=model.is_imported)
    return number_cell(feature, text)


def plain_csv_rows(path: Path, model: Model, reading: Mapping[str, str]) -> Iterator[OwnRow]:
    """`reading` has the options with which the bundle says that its rows were read."""
    for key, value in reading.items():
        if key != "id_column" and (key, value) != ("decimal", "."):
            raise unreadable(f"the rows were read with the option {key}")
    records = csv_records(path, has_documents=isinstance(model, TextModel))
    header = next(records, [])
    places = feature_columns(model, header)
    id_places = id_columns(reading.get("id_column"), header)
    scores_empty_rows = all(
        isinstance(feature, DocumentFeature) or feature.missing is not None
        for feature in model.features.values()
    )
    kept = (record for record in records if scores_empty_rows or any(map(str.strip, record)))

    for number, record in enumerate(kept, 1):
        ids = {name: record[at].strip() for name, at in id_places.items() if at < len(record)}
        try:
            # Only cells under no name may be left off, and only empty ones added.
            if any(map(str.strip, record[len(header) :] + header[len(record) :])):
                raise unreadable("the row and the header differ in length")
            cells = [
                cell_in_file(model, feature, record[places[name]]) if name in places else None
                for name, feature in model.features.items()
            ]
            by_name = dict(zip(model.features, cells))
            cells = list(model.with_derived_cells(by_name, places).values())
        except Finding as finding:
            yield OwnRow(number, ids, problem=finding.reason)
        else:
            yield OwnRow(number, ids, cells)
