"""Reports 1 and 2, which earlier releases wrote: a fixed page, with data that was computed for it.

``recheck`` builds such a page again and compares bytes, so what ``pieces`` gives must never change.
"""

import hashlib
import heapq
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from xlcverify.bundle.folder import records, sha256
from xlcverify.claims.policies import Gate
from xlcverify.claims.verdicts import EXIT_BAD_INPUT, EXIT_REFUTED

_SETS, _MEMBERS, _BARS, _FEATURES = 3, 30, 12, 2000
_LATER_KEYS = {
    "links",
    "derived",
    "suspected",
    "joint",
    "exclude",
    "no_flip",
    "unused",
    "counted",
    "text_domain",
}


def _script(value: object) -> bytes:
    """No text can end the script element, because no < is left in it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()


def _reasons(record: Mapping[str, Any]) -> dict[str, Any]:
    action, added = record["action"], record["addition"]
    moves = [[name, action["before"][name], cell] for name, cell in action["changes"].items()]
    return {
        "rank": record["rank"],
        "reasons": [
            [r["feature"], r["code"], r["text"], r["condition"]] for r in record["reasons"]
        ],
        "addition": [len(added), [record["conditions"][name] for name in added[:_MEMBERS]]],
        "outcome": action["outcome"],
        "moves": [len(moves), moves[:_MEMBERS]],
    }


def _row(record: Mapping[str, Any], gate: Gate) -> dict[str, Any]:
    keys = (
        "row",
        "id",
        "error",
        "prediction",
        "versus",
        "verdict",
        "complete",
        "exact",
        "count",
        "count_estimate",
        "margin",
    )
    row = {
        key: record[key]
        for key in (*keys, "warnings", "precision", "delta", "minimal")
        if key in record
    }
    if "error" in record:
        return row | {"verdict": "error"}
    unsettled = [o for o in record["obligations"] if o["status"] != "confirmed"]
    if "reasons" in record:
        return row | _reasons(record) | {"open": unsettled}
    conditions, changes = record["conditions"], record["changes"]

    def rule(names: list[str]) -> list[Any]:
        return [len(names), [conditions[name] for name in names[:_MEMBERS]]]

    def change(place: int, names: list[str]) -> list[Any]:
        own = record.get("witnesses", [])[place : place + 1]
        cells = own[0]["changes"] if own else changes
        settings = [[n, cells[n]] if n in cells else [n] for n in names[:_MEMBERS]]
        return [len(names), settings, *(witness["prediction"] for witness in own)]

    shares = heapq.nlargest(_BARS, (record["ffa"] or {}).items(), key=lambda item: item[1])
    return row | {
        "axps": [rule(axp) for axp in record["axps"][:_SETS]],
        "cxps": [change(place, cxp) for place, cxp in enumerate(record["cxps"][:_SETS])],
        "cxp_count": len(record["cxps"]),
        "paxp": rule(record["explanation"]) if "explanation" in record else None,
        "ffa": [[name, round(value, 4)] for name, value in shares if value],
        "policies": [
            [r["policy"], r["status"]] for r in gate.rulings(record) if r["status"] != "kept"
        ],
        "open": unsettled,
    }


def pieces(
    folder: Path, manifest: Mapping[str, Any], records: Iterable[Mapping[str, Any]]
) -> Iterator[bytes]:
    name = f"report-{manifest['report_version']:d}.html"
    page = Path(__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n")
    before, after = page.split(b"/*DATA*/")
    yield before + b'{"rows":['
    gate = Gate(tuple(manifest["options"]["forbid"]), manifest["options"]["max_size"])
    means: dict[str, list[Any]] = {}
    limits: dict[
        tuple[str, str], None
    ] = {}  # From the records, which are checked, and not the options.
    for place, record in enumerate(records):
        for key in ("immutable", "rise_only", "fall_only") if "action" in record else ():
            limits |= dict.fromkeys((key, name) for name in record["action"][key])
        yield (b",\n" if place else b"\n") + _script(_row(record, gate))
        if record.get("ffa"):
            entry = means.setdefault(
                record["prediction"], [0, 0, dict.fromkeys(record["ffa"], 0.0)]
            )
            entry[0], entry[1] = entry[0] + 1, entry[1] + (not record["exact"])
            for name, value in record["ffa"].items():
                entry[2][name] += value
    stored = (folder / "model.json").read_bytes()
    model = json.loads(stored)
    if "trees" in model:
        model["trees"] = len(model["trees"])
    summary = {
        "model": model
        | {"features": model["features"][:_FEATURES], "width": len(model["features"])},
        "model_sha256": hashlib.sha256(stored).hexdigest(),
        "policies": gate.names(),
        "options": manifest["options"],
        "versions": manifest["versions"],
        "means": [
            [
                label,
                rows,
                inexact,
                [
                    [n, round(v / rows, 4)]
                    for n, v in heapq.nlargest(20, sums.items(), key=lambda i: i[1])
                    if v
                ],
            ]
            for label, (rows, inexact, sums) in sorted(means.items())
        ],
    }
    summary |= {"limits": list(limits)} if limits else {}
    yield b'],\n"summary":' + _script(summary) + b"}" + after


def _hides_a_weight(folder: Path) -> bool:
    """A bundle's weights are text. The page would take the JSON number 0 for no weight at all."""
    features = json.loads((folder / "model.json").read_bytes())["features"]
    weights = (feature.get(key) for feature in features for key in ("missing", "other"))
    return any(type(weight) in (int, float) for weight in weights)


def _hides_a_later_key(folder: Path, manifest: Mapping[str, Any]) -> bool:
    model = json.loads((folder / "model.json").read_bytes())
    holders = chain([model, manifest["options"]], records(folder))
    return not all(map(_LATER_KEYS.isdisjoint, holders))


def old_report_finding(folder: Path) -> tuple[int, str] | None:
    """An exit code and a line. None unless the bundle has one of these reports."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["report_version"] not in (1, 2):
            return None
        if _hides_a_weight(folder):
            return EXIT_BAD_INPUT, "report.html may not show the model, which has been rewritten."
        if _hides_a_later_key(folder, manifest):
            return EXIT_REFUTED, "refuted: report.html is too old to show what this bundle holds."
        expected = hashlib.sha256()
        for piece in pieces(folder, manifest, records(folder)):
            expected.update(piece)
        if expected.hexdigest() != sha256(folder / "report.html"):
            return EXIT_REFUTED, "refuted: report.html is not what the results give."
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return (
            EXIT_BAD_INPUT,
            "report.html could not be rebuilt, because the bundle is damaged or unfinished.",
        )
    return 0, "report.html is what the results give."
