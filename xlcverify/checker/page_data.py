"""The data that report.html holds: the manifest, the model and the records, less what is bulky.

Nothing in it is computed for the page, which works out its own totals and rulings from the records.
So once those are confirmed, there is no further figure that could be false.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.arithmetic import exact
from xlcverify.checker.findings import Json, Record, parse_json, typed

MOST_SETS_ON_PAGE = 6
MOST_FEATURES_ON_PAGE = 2000
MOST_WEIGHTS_ON_PAGE = 1000
LONGEST_CELL_ON_PAGE = 2000
MOST_NUMBERED_TEXTS = 20_000
NOT_ON_PAGE = {"wffa", "wffa_exact", "necessary", "irrelevant", "undecided", "method"}
NOT_OF_FEATURE_ON_PAGE = {"types", "columns", "most", "stop_words"}


class PageData:
    """Writes a JSON list with an item on each line. It has no `<`, so no text can end its element.

    Texts are numbered from 0 in the order in which they are written out, and a later copy of one
    is its number. So a real number is {"number": N}, and an object is {"pairs": [key, value, ...]}.
    """

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write = write
        self.separator = "[\n"
        self.numbers: dict[str, int] = {}
        self.texts_written = 0

    def add(self, item: Record) -> None:
        line = json.dumps(self.packed(item), separators=(",", ":")).replace("<", "\\u003c")
        self.write((self.separator + line).encode())
        self.separator = ",\n"

    def end(self) -> None:
        self.write(b"\n]")

    def packed(self, value: Json) -> Json:
        if isinstance(value, str):
            if value in self.numbers:
                return self.numbers[value]
            if len(self.numbers) < MOST_NUMBERED_TEXTS:
                self.numbers[value] = self.texts_written
            self.texts_written += 1
            return value
        if isinstance(value, list):
            return [*map(self.packed, value)]
        if isinstance(value, dict):
            return {"pairs": [self.packed(part) for pair in value.items() for part in pair]}
        return value if value is None or isinstance(value, bool) else {"number": value}


def without(record: Record, keys: set[str]) -> Record:
    return {key: value for key, value in typed(record, dict).items() if key not in keys}


def feature_for_page(feature: Record) -> Record:
    """`size` is its number of categories or terms. Of very many, the heaviest are kept."""
    shown = without(feature, NOT_OF_FEATURE_ON_PAGE)
    weights = feature.get("weights")
    if not isinstance(weights, dict):
        return shown

    def lightness(label: str) -> Fraction:
        each = weights[label] if isinstance(weights[label], list) else [weights[label]]
        return -max(abs(exact(weight)) for weight in each)

    shown["size"] = len(weights)
    if len(weights) > MOST_WEIGHTS_ON_PAGE:
        heaviest = sorted(weights, key=lightness)[:MOST_WEIGHTS_ON_PAGE]
        shown["weights"] = {label: weights[label] for label in heaviest}
    return shown


def head_for_page(manifest: Mapping[str, Json], model_json: bytes, fingerprint: str) -> Record:
    """The model's numbers are all text, and its trees are only counted."""
    model = without(parse_json(model_json, read_number=str), {"reading", "columns"})
    columns = [feature["name"] for feature in model["features"]]
    model["features"] = [*map(feature_for_page, model["features"][:MOST_FEATURES_ON_PAGE])]
    if "trees" in model:
        model["trees"] = len(model["trees"])
    head = {key: manifest.get(key, {}) for key in ("names", "versions")}
    head["options"] = manifest.get("options")
    return {**head, "fingerprint": fingerprint, "columns": columns, "model": model}


def record_for_page(record: Record) -> Record:
    """A certified record's obligations are all confirmed, and their words are not checked."""
    return without(record, {"obligations"} if record.get("verdict") == "certified" else set())


def cell_for_page(cell: Json) -> Json:
    is_long = isinstance(cell, str) and len(cell) > LONGEST_CELL_ON_PAGE
    return cell[:LONGEST_CELL_ON_PAGE] + " [cut]" if is_long else cell


def lists_for_page(result: Record, forbid: Sequence[str]) -> Record:
    """The shortest sets, and for each forbidden feature a shortest AXp that holds it."""
    shown: Record = {"axp_count": len(result["axps"]), "cxp_count": len(result["cxps"])}
    axps = sorted(result["axps"], key=len)
    shown["axps"] = axps[:MOST_SETS_ON_PAGE]
    places = sorted(range(len(result["cxps"])), key=lambda place: len(result["cxps"][place]))
    for key in sorted({"cxps", "witnesses"} & result.keys()):
        listed = result[key]
        shown[key] = [listed[place] for place in places[:MOST_SETS_ON_PAGE] if place < len(listed)]
    shown["forbidden"] = {name: next((axp for axp in axps if name in axp), None) for name in forbid}
    return shown


def shares_for_page(result: Record) -> Record:
    """Only those above 0, and as floats only if there are no exact ones."""
    key, zero = ("ffa", 0) if result["ffa_exact"] is None else ("ffa_exact", "0/1")
    shares = {name: share for name, share in (result[key] or {}).items() if share != zero}
    return {"ffa": None, key: shares}


def row_for_page(row: Record, result: Record, forbid: Sequence[str]) -> Record:
    shown = without(record_for_page(result), NOT_ON_PAGE)
    if "error" in result:
        return shown
    shown["cells"] = [*map(cell_for_page, row["cells"])]
    if "reasons" not in result:
        shown.update(lists_for_page(result, forbid))
        shown.update(shares_for_page(result))
    return shown
