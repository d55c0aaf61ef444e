"""A test case as plain data: a model file's content and rows of cells. Saved, it is two ordinary files."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from xlcverify.formats.files import display_name, read_text, replacing
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.reader import FORMAT
from xlcverify.model.rows import RawRow, read_row
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number, parse_number

Entry = dict[str, Any]
Cell = str | None
Change = Callable[[Fraction], Fraction]

_WEIGHT_KEYS = ("weights", "weight", "offset", "offsets", "other", "missing", "special")
_LISTS = ("features", "trees", "joint", "exclude")


def changed(value: Any, change: Change) -> Any:
    """A number's text, or a list or table of them, with each number changed."""
    if isinstance(value, dict):
        return {key: changed(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [changed(item, change) for item in value]
    return format_number(change(parse_number(value)))


def reweighted(entry: Entry, change: Change) -> Entry:
    """A feature or a joint term with every weight changed, and its domain as it was."""
    pieces = [reweighted(piece, change) for piece in entry.get("pieces", ())]
    weights = {key: changed(entry[key], change) for key in _WEIGHT_KEYS if key in entry}
    return entry | weights | ({"pieces": pieces} if pieces else {})


def header(**keys: Any) -> Entry:
    return {"format": FORMAT, "version": 1, "classes": ["no", "yes"], **keys}


@dataclass(frozen=True)
class Specimen:
    """Every number but an index is text, and a missing cell is None."""

    document: Entry
    rows: Sequence[Sequence[Cell]]

    @property
    def features(self) -> list[Entry]:
        return list(self.document["features"])

    @property
    def names(self) -> list[str]:
        return [entry["name"] for entry in self.document["features"]]

    def having(self, **keys: Any) -> "Specimen":
        return replace(self, document=self.document | keys)

    def keeping(self, places: Sequence[int]) -> "Specimen":
        """With only these features, in this order."""
        features = self.features
        return Specimen(
            self.document | {"features": [features[place] for place in places]},
            [[row[place] for place in places] for row in self.rows],
        )

    def reweighted(self, change: Change) -> "Specimen":
        biased = self.having(bias=changed(self.document["bias"], change))
        if "joint" in self.document:
            biased = biased.having(joint=[reweighted(j, change) for j in self.document["joint"]])
        if "trees" not in self.document:
            return biased.having(features=[reweighted(entry, change) for entry in self.features])
        return biased.having(
            trees=[
                tree
                | {
                    "nodes": [
                        n if isinstance(n, dict) else changed(n, change) for n in tree["nodes"]
                    ]
                }
                for tree in self.document["trees"]
            ]
        )

    def weights(self) -> list[Fraction]:
        found: list[Fraction] = []

        def note(number: Fraction) -> Fraction:
            found.append(number)
            return Fraction(0)

        self.reweighted(note)
        return found

    def raw_rows(self) -> list[RawRow]:
        return [RawRow(n, cells, f"row {n}") for n, cells in enumerate(self.rows, 1)]

    def require_valid(self) -> None:
        model = load_model(self.document)
        for raw in self.raw_rows():
            read_row(model, raw)

    def files(self) -> dict[str, str]:
        head = json.dumps({k: v for k, v in self.document.items() if k not in _LISTS})[:-1]
        for key in filter(self.document.__contains__, _LISTS):
            head += f', "{key}": [\n  ' + ",\n  ".join(map(json.dumps, self.document[key])) + "\n]"
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows([self.names, *self.rows])
        return {
            "model.json": head + "}\n",
            "rows.csv": table.getvalue(),
        }

    def save(self, folder: Path) -> None:
        for name, text in self.files().items():
            with replacing(folder / name) as stream:
                stream.write(text.encode())


def load_specimen(folder: Path) -> Specimen:
    """As it was written, and not as the product understands it, since the readers are under test too."""
    model = load_model(folder / "model.json")
    if model.has_text:
        raise InputError(
            f"{display_name(folder / 'model.json')}: a case has no text, since the fuzzer makes its "
            "own documents; use certify on this model"
        )
    names = list(model.feature_names)
    document = json.loads(read_text(folder / "model.json"), parse_float=str, parse_int=str)
    document["version"] = int(document["version"][0])
    for tree in document.get("trees", ()):
        for entry in (tree, *(node for node in tree["nodes"] if isinstance(node, dict))):
            entry.update(
                {
                    key: int(parse_number(entry[key]))
                    for key in ("class", "yes", "no")
                    if key in entry
                }
            )
    text = io.StringIO(read_text(folder / "rows.csv"), newline="")
    try:
        lines = [line for line in csv.reader(text) if line]
    except csv.Error:
        lines = []
    if len(lines) < 2 or lines[0] != names or any(len(line) != len(names) for line in lines):
        raise InputError(
            f"{display_name(folder / 'rows.csv')}: a case has the model's features as its header, "
            "in order, and then whole rows; write it as plain CSV"
        )
    rows = [[cell or None for cell in line] for line in lines[1:]]
    return Specimen(document, rows)
