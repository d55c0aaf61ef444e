"""The report: a fixed page, with the bundle's data in it as JSON that the page shows as text.

``recheck`` builds it again and compares bytes. So a released report version must keep giving the
same bytes, and a change to a page, or to the data of a record that it shows, needs a new version
beside the old. Bundle 1 has report 1, and bundles 2 and 3 have report 2. For a model with text,
the script in ``report-text.html`` follows the page's own, and for one whose columns depend on each
other, that in ``report-dependence.html``. A bundle with a counted row has ``report-counted.html`` too,
and one with the policy no-flip, or a policy on an unused column, has ``report-policies.html``.
"""

import hashlib
import heapq
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from xlcverify.claims.policies import Gate
from xlcverify.claims.text_domains import TEXT_DOMAINS
from xlcverify.model.links import cells_of
from xlcverify.support.text import plural

VERSIONS = (1, 2)
_SETS, _MEMBERS, _BARS, _FEATURES = 3, 30, 12, 2000
_DEPENDENCE = ("links", "derived", "suspected", "joint", "exclude")


def _script(value: object) -> bytes:
    """No text can end the script element, because no < is left in it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()


def _reasons(record: Mapping[str, Any]) -> dict[str, Any]:
    action, added = record["action"], record["addition"]
    moves = [[name, action["before"][name], cell] for name, cell in action["changes"].items()]
    words = [word for listed in action.get("deleted", {}).values() for word in listed]
    return {
        "rank": record["rank"],
        "reasons": [
            [r["feature"], r["code"], r["text"], r["condition"]] for r in record["reasons"]
        ],
        "addition": [len(added), [record["conditions"][name] for name in added[:_MEMBERS]]],
        "outcome": action["outcome"],
        "moves": [len(moves), moves[:_MEMBERS]],
        **({"deleted": [len(words), words[:_MEMBERS]]} if words else {}),
        **({"derived": [*action["derived"].items()]} if "derived" in action else {}),
    }


def _settings(name: str, cells: Mapping[str, str | None]) -> list[list[str | None]]:
    """A link has one for each of its columns. A feature with no cell has just its name."""
    return [[column, cell] for column, cell in cells_of(name, cells).items()] or [[name]]


def _flip(record: Mapping[str, Any], gate: Gate) -> dict[str, Any]:
    """The change that breaches no-flip, which is the last policy, if that is the ruling."""
    if not gate.no_flip or gate.rulings(record)[-1]["status"] != "breached":
        return {}
    found = record["no_flip"]
    cells = {key: [*found.get(key, {}).items()] for key in ("changes", "derived")}
    return {"flip": {**cells, "prediction": found["prediction"]}}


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
        "counted",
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
        settings = [setting for name in names for setting in _settings(name, cells)]
        return [len(settings), settings[:_MEMBERS], *(witness["prediction"] for witness in own)]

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
        **_flip(record, gate),
    }


def _page(name: str) -> bytes:
    return Path(__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n")


def _shown_feature(feature: Mapping[str, Any]) -> Mapping[str, Any]:
    """The page lists a feature's categories, so a column of documents is described as its only one."""
    if feature["kind"] != "text":
        return feature
    described = f"documents, in which {plural(len(feature['weights']), 'term')} are known"
    return {"name": feature["name"], "kind": "category", "categories": [described]}


def _assumptions(folder: Path, gate: Gate) -> list[str]:
    from xlcverify.bundle.assumptions import assumptions
    from xlcverify.formats.models.loading import load_model

    return assumptions(load_model(folder / "model.json"), has_policies=bool(gate.names()))


def pieces(
    folder: Path, manifest: Mapping[str, Any], records: Iterable[Mapping[str, Any]]
) -> Iterator[bytes]:
    page = _page(f"report-{manifest['report_version']:d}.html")
    text_domain = None
    has_counted_row = False
    before, after = page.split(b"/*DATA*/")
    yield before + b'{"rows":['
    gate = Gate.from_options(manifest["options"])
    means: dict[str, list[Any]] = {}
    limits: dict[
        tuple[str, str], None
    ] = {}  # From the records, which are checked, and not the options.
    for place, record in enumerate(records):
        for key in ("immutable", "rise_only", "fall_only") if "action" in record else ():
            limits |= dict.fromkeys((key, name) for name in record["action"][key])
        has_counted_row = has_counted_row or "counted" in record
        text_domain = record.get("text_domain", text_domain)
        yield (b",\n" if place else b"\n") + _script(_row(record, gate))
        if record.get("ffa"):
            entry = means.setdefault(
                record["prediction"], [0, 0, dict.fromkeys(record["ffa"], 0.0)]
            )
            entry[0], entry[1] = entry[0] + 1, entry[1] + (not record["exact"])
            for name, value in record["ffa"].items():
                entry[2][name] = entry[2].get(name, 0.0) + value
    stored = (folder / "model.json").read_bytes()
    model = json.loads(stored)
    if "trees" in model:
        model["trees"] = len(model["trees"])
    dependence = [model.pop(key) for key in _DEPENDENCE if key in model]
    summary = {
        "model": model
        | {
            "features": [_shown_feature(f) for f in model["features"][:_FEATURES]],
            "width": len(model["features"]),
        },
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
    if any(dependence):
        summary["dependence"] = _assumptions(folder, gate)
        after = after.replace(b"</body>", _page("report-dependence.html") + b"</body>")
    if text_domain is not None:
        summary["text"] = {"domain": TEXT_DOMAINS[text_domain]}
        after = after.replace(b"</body>", _page("report-text.html") + b"</body>")
    if has_counted_row:
        after = after.replace(b"</body>", _page("report-counted.html") + b"</body>")
    if gate.no_flip or gate.unused:
        after = after.replace(b"</body>", _page("report-policies.html") + b"</body>")
    yield b'],\n"summary":' + _script(summary) + b"}" + after
