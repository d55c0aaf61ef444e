"""The report of a bundle of properties: a page with no script, on which all users' text is escaped.

``recheck`` builds it again from the stored records and model, and compares bytes.
"""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xlcverify.bundle.assumptions import domain_assumptions
from xlcverify.bundle.folder import MODEL, other_model_name, records, sha256
from xlcverify.formats.models.loading import load_model
from xlcverify.support.numbers import approximate, parse_number
from xlcverify.support.text import escaped, plural

Record = Mapping[str, Any]

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Properties of a model</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
body { overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin-top: 2.5rem; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { border-bottom: 1px solid #ccc; padding: 0.2rem 1rem 0.2rem 0; text-align: left; }
td:first-child, th { overflow-wrap: normal; }
</style>
</head>
<body>
<h1>Properties of a model</h1>"""
_HOW_TO_CHECK = (
    "Run python -I check.py on this folder, with --model and your own model file. It confirms each "
    "property that holds, and each counterexample's rows, decisions and scores. It does not check the "
    "other figures, the warnings or the words on each domain. xlcverify recheck also confirms this page."
)
_OUTCOMES = {"certified": "Holds", "refuted": "Fails"}
_SWINGS = {
    "independent": "The largest swing in score",
    "increasing": "The largest fall in score",
    "decreasing": "The largest rise in score",
    "same": "The largest difference in score",
    "rule": "The furthest that the score is on the wrong side",
}


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(escaped(text))}</{tag}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield "<table>"
    yield f"<tr>{''.join(_element('th', heading) for heading in headings)}</tr>"
    for row in rows:
        yield f"<tr>{''.join(_element('td', cell) for cell in row)}</tr>"
    yield "</table>"


def _list(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield _element("p", heading)
        yield f"<ul>{''.join(_element('li', line) for line in lines)}</ul>"


def _figure(text: str) -> str:
    return approximate(parse_number(text))


def _cell(cell: str | None) -> str:
    return "(missing)" if cell is None else cell


def _outcome(record: Record) -> str:
    return _OUTCOMES.get(record["verdict"], "Open")


def _counterexample(example: Record, asked: Record) -> Iterator[str]:
    first, *others = example["rows"]
    source = "This row" if example["data_row"] is None else f"Row {example['data_row']} of the data"
    changed = ["With the change"] if others else []
    cells = [
        [name, _cell(cell), *("" if row[name] == cell else _cell(row[name]) for row in others)]
        for name, cell in first.items()
    ]
    yield from _table(["Column", source, *changed], cells)
    subjects = [source, *changed]
    if asked["kind"] == "same":
        subjects = ["This model", asked["other_name"]]
    scores = [", ".join(map(_figure, own)) for own in example["scores"]]
    outcomes = zip(subjects, example["predictions"], scores, strict=True)
    yield from _table(["", "Decision", "Score"], outcomes)


def _figures(record: Record) -> Iterator[str]:
    if "swing" in record:
        least, most = (_figure(record["swing"][key]) for key in ("least", "most"))
        size = least if least == most else f"between {least} and {most}"
        yield _element("p", f"{_SWINGS[record['asked']['kind']]} is {size}.")
    if "affected" in record:
        count, covered = (
            len(record["affected"]["rows"]),
            plural(record["affected"]["covered"], "row"),
        )
        yield _element("p", f"It fails at {count:,} of the {covered} of the data that it is about.")
    if "breaks" in record:
        breaks = ([own["before"], own["after"], _figure(own["by"])] for own in record["breaks"])
        yield from _table(["The order breaks from", "to", "by"], breaks)
    if "terms" in record:
        terms = (
            [own["column"], *map(_cell, own["between"]), _figure(own["by"])]
            for own in record["terms"]
        )
        yield from _table(["The terms differ in", "between", "and", "by"], terms)


def _section(number: int, record: Record) -> Iterator[str]:
    yield _element("h2", f"{number}. {_outcome(record)}: {record['property']}")
    if "name" in record:
        yield _element("p", f"Its name: {record['name']}")
    if record["asked"]["kind"] == "same":
        yield _element("p", f"The other model is in {other_model_name(record['asked']['other'])}.")
    if "counterexample" in record:
        yield from _counterexample(record["counterexample"], record["asked"])
    yield from _figures(record)
    unknown = [own for own in record["obligations"] if own["status"] == "unknown"]
    yield from _list("Not confirmed:", [f"{own['claim']}: {own['detail']}" for own in unknown])
    yield from _list("Domain:", record["domain"])
    yield from _list("Warnings:", record["warnings"])


def _model(folder: Path) -> Iterator[str]:
    model = load_model(folder / MODEL)
    yield _element("h2", "The model")
    yield _element(
        "p",
        f"It has {plural(len(model.features), 'column')} and the classes {', '.join(model.classes)}. "
        f"xlcverify show {MODEL} prints its categories and bounds, and nothing is claimed of a row "
        f"beyond them. The file's SHA-256 is {sha256(folder / MODEL)}.",
    )
    yield from _list(
        "It assumes this, unless a property's domain sets it aside:", domain_assumptions(model)
    )
    yield _element("h2", "How to check this")
    yield _element("p", _HOW_TO_CHECK)


def property_page(folder: Path) -> str:
    numbered = list(enumerate(records(folder), 1))
    summary = ([str(number), _outcome(own), own["property"]] for number, own in numbered)
    lines = [_HEAD, *_table(["", "Outcome", "Property"], summary)]
    for number, record in numbered:
        lines += _section(number, record)
    return "\n".join([*lines, *_model(folder), "</body>", "</html>", ""])
