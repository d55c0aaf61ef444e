"""Damage valid files, and require a result or a clear error from every reader, in bounded time and memory."""

import argparse
import contextlib
import gzip
import io
import json
import re
import resource
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from click.testing import CliRunner
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import xlcverify as xv
from xlcverify.bundle.old_reports import old_report_finding
from xlcverify.checker import command as check
from xlcverify.cli.main import group
from xlcverify.support.text import prose

STORED = Path(__file__).resolve().parents[1] / "tests" / "stored"
MOST_SECONDS, MOST_BYTES = 20, 4 << 30
WORDS = [
    "", " ", "0", "-0", "-1", "1", "2", "3", "0.5", "1/0", "1/3", "1e400", "1e-400", "1e5000", "1e39",
    "9" * 30, "9" * 5000, "1e999999999", "nan", "inf", "-Infinity", "null", "true", "1,5", "1_0", "٣", "²",
    '"', "'", "\\", "\0", "\n", "\r", "\t", ",", ";", "|", "[", "]", "{", "}", "(", "=", "<=", "é", "\ufeff",
    "\x1b[2J", "\\ud800", "=1+1", "c", "Expl:", "axp", "cxp", "real", "binned", "missing", "float32",
]  # fmt: skip
TEXTS = {
    "rows.csv": "id,housing,age,income\nA,own,41.5,30000\nB,rent,,-999\nC,boat,95,1e5\n",
    "m.xlc": "3\n-0.5\n1\n2\n2\n2 0 1\n3 -1 0 1e-3\n",
    "m.cnbc": "2\n0.4\n0.6\n2\n2\n0.1 0.9\n0 1\n2\n0.5 0.5\n0.3 0.7\n",
    "m.xmap": "2\n0 yes\n1 no\n3\n1\n0 x\n2\n1 a\n2\n0 off\n1 on\n2 b\n3\n0 p\n1 q\n2 r\n",
    "m.inst": "3\n0.5\n1\n2\n0\n",
    "n.xmap": "2\n0 yes\n1 no\n2\n0\n2\n0 a\n2\n0 off\n1 on\n1 b\n2\n0 p\n1 q\n",
    "n.inst": "2\n1\n0\n1\n",
    "lines.txt": "Expl: housing=own 'age'=41.5\nExpl_(#2/2): v0=0 v2=1\n",
    "others.jsonl": '{"row": 1, "anchor": ["20.00 < age <= 70.00", "owns > 0.00", "income > 5"], '
    '"precision": 0.9}\n'
    '{"row": 2, "changes": {"age": 80, "income": 60000}, "minimal": "local", "new_prediction": "yes"}\n',
    "changed.csv": "row,housing,age,income,y\n1,rent,20,100,no\n2,own,80,60000,yes\n",
    "dice.json": '{"test_data": [[["own", 41.5, 30000, "yes"]]], "cfs_list": [[["rent", 20, 100, "no"]]], '
    '"feature_names_including_target": ["housing", "age", "income", "y"], '
    '"data_interface": {"outcome_name": "y"}}',
    "points.csv": 'feature,bin,points\nbase,,600\nage,"[18, 30)",-5\nage,>= 30,9\nage,< 18,-9\nage,missing,0\n'
    "home,own,7\nhome,other,0\n",
    "wording.csv": "feature,code,text,value,class\nage,1,Young,missing,no\nhousing,2,Rents,rent,\n",
    "sent.csv": "id,reason_1,reason_2\nA,02,income\nB,1;2,\nC,,\n",
    "ranked.csv": "id,code,rank\nB,2,2\nB,Young,1\nA,age,1\n",
    "shares.csv": "housing,age,income\n0.1,-0.5,2\n0,0,1\n1,2,3\n",
    "campaign.toml": 'seed = 1\nreplay = "absent"\nwithout = ["wide"]\nkeep-going = true\n',
}
MODEL = {
    "format": "xlcverify-model", "version": 1, "classes": ["no", "yes"], "bias": "-2.19", "tie": "positive",
    "rounding_error": "1e-9",
    "features": [
        {"name": "housing", "kind": "categorical", "weights": {"own": "0.8", "rent": "-1/3"}, "other": "0",
         "types": {"own": "str"}, "columns": {"own": "owns"}},
        {"name": "age", "kind": "piecewise", "missing": "1.5", "inputs": "float32", "pieces": [
            {"lower": "18", "upper": "60", "weight": "0.04", "offset": "0"},
            {"lower": "61", "upper": "90", "weight": "0", "offset": "2"}]},
        {"name": "income", "kind": "binned", "edges": ["20000", "50000"], "weights": ["-1", "0", "1.2"],
         "closed": "right", "integer": True, "special": {"-999": "-2"}},
    ],
}  # fmt: skip
TREES = {
    "format": "xlcverify-model", "version": 2, "classes": ["a", "b", "c"], "bias": ["0", "0.5", "0"],
    "features": [
        {"name": "housing", "kind": "category", "categories": ["own", "rent"], "other": True},
        {"name": "age", "kind": "number", "inputs": "float32", "missing": True},
        {"name": "income", "kind": "number", "integer": True, "missing_codes": ["-999"]},
    ],
    "trees": [
        {"class": 0, "nodes": [{"feature": "age", "below": "50", "missing": "yes", "yes": 1, "no": 2}, "1", "-1"]},
        {"class": 2, "nodes": [{"feature": "housing", "among": ["own"], "yes": 1, "no": 2}, "2",
                               {"feature": "income", "below": "5", "yes": 3, "no": 4}, "0", "1"]},
    ],
}  # fmt: skip
TEXT = {
    "format": "xlcverify-model", "version": 3, "classes": ["no", "yes"], "bias": "-1",
    "features": [
        {"name": "housing", "kind": "text", "analyzer": "word", "pattern": "\\w+(?:-\\w+)*", "lowercase": True,
         "strip_accents": "ascii", "stop_words": ["boat"], "ngrams": [1, 1], "counting": "log",
         "weights": {"own": "2", "rent": "-1/3"}, "most": {"own": 2, "rent": 1}},
    ],
}  # fmt: skip
_XLC = "explain m.xlc m.inst --bounds x=0:1"
COMMANDS = {
    "model.json": "certify model.json rows.csv --delta 0.9",
    "trees.json": "certify trees.json rows.csv",
    "text.json": "reasons text.json rows.csv",
    "edits.jsonl": "verify text.json rows.csv edits.jsonl",
    "wording.csv": "reasons model.json rows.csv --wording wording.csv",
    "advice.jsonl": "verify model.json rows.csv advice.jsonl",
    **{
        name: f"verify model.json rows.csv {name} --id id --wording wording.csv"
        for name in ("sent.csv", "ranked.csv", "letters.csv", "reasons.jsonl")
    },
    "stored.json": "show stored.json",
    "m.xlc": _XLC,
    "m.xmap": _XLC,
    "m.inst": _XLC,
    "m.cnbc": "explain m.cnbc n.inst --xmap n.xmap",
    **{
        name: f"explain model.json {name} --id id"
        for name in ("rows.csv", "rows.csv.gz", "rows.xlsx", "rows.parquet")
    },
    "claims.jsonl": "verify model.json rows.csv claims.jsonl",
    **{
        name: f"verify model.json rows.csv {name}"
        for name in ("others.jsonl", "changed.csv", "dice.json")
    },
    "lines.txt": "verify model.json rows.csv lines.txt --rows 1",
    "points.csv": "import points.csv --cutoff 600 -o out.json",
    "shares.csv": "compare ffa.jsonl shares.csv",
    "ffa.jsonl": "compare ffa.jsonl shares.csv",
    "campaign.toml": "fuzz --campaign campaign.toml --replay absent",
    **{
        f"bundle/{name}": None
        for name in (
            "manifest.json", "model.json", "rows.jsonl", "results.jsonl", "certificates.jsonl",
            "distribution.json",
        )
    },
}  # fmt: skip


def write_valid_files() -> None:
    for name, text in (
        TEXTS | {"model.json": json.dumps(MODEL), "trees.json": json.dumps(TREES)}
    ).items():
        Path(name).write_text(text)
    Path("text.json").write_text(json.dumps(TEXT))
    edits = xv.explain(xv.load_model(TEXT), "rows.csv", actionable=True).to_dicts()
    Path("edits.jsonl").write_text("".join(json.dumps(record) + "\n" for record in edits))
    shutil.copy(STORED / "model-v1.json", "stored.json")
    Path("rows.csv.gz").write_bytes(gzip.compress(TEXTS["rows.csv"].encode(), mtime=0))
    (frame := pd.read_csv("rows.csv")).to_parquet("rows.parquet")
    book = openpyxl.Workbook()
    for line in (list(frame), *frame.astype(object).fillna("").to_numpy().tolist()):
        book.active.append(line)
    book.save("rows.xlsx")
    model = xv.load_model(MODEL)
    xv.certify(model, "rows.csv", delta=0.9, distribution="rows.csv", output="bundle")
    tasks = (xv.ffa, xv.explain, xv.paxp, xv.certify)
    lines = [json.dumps(r) + "\n" for task in tasks for r in task(model, "rows.csv").to_dicts()]
    Path("ffa.jsonl").write_text("".join(lines[:3]))
    advice = (xv.explain(model, "rows.csv", **{key: True})[0] for key in ("inflate", "actionable"))
    Path("advice.jsonl").write_text("".join(json.dumps(found.to_dict()) + "\n" for found in advice))
    reasons = xv.reasons(model, "rows.csv", wording="wording.csv", export="letters.csv").to_dicts()
    Path("reasons.jsonl").write_text("".join(json.dumps(record) + "\n" for record in reasons))
    Path("claims.jsonl").write_text("".join(lines[::3]))


values = st.recursive(
    st.sampled_from([*WORDS, None, True, False, 0, 1, -1, 2, 0.5, 1e308, 10**30, "age", "housing"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*WORDS[:8], "age", "own"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def _places(value: Any) -> list[tuple[Any, Any]]:
    """Every container in a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    return [place for key in keys for place in ((value, key), *_places(value[key]))]


@st.composite
def damaged_json(draw: st.DrawFn, data: bytes, lines: bool) -> bytes:
    records = [json.loads(text) for text in (data.splitlines() if lines else [data])]
    for _ in range(draw(st.integers(1, 2))):
        if places := _places(records):
            holder, key = draw(st.sampled_from(places))
            donor, its = draw(st.sampled_from(places))
            if (how := draw(st.integers(0, 5))) == 0:
                del holder[key]
            else:
                holder[key] = json.loads(json.dumps(donor[its])) if how == 1 else draw(values)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@st.composite
def damaged_bytes(draw: st.DrawFn, data: bytes) -> bytes:
    parts = re.findall(rb"[\w.+-]+|.", data, re.DOTALL)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(parts)))
        end = start + draw(st.sampled_from([0, 1, 1, 1, 1, 4, len(parts)]))
        new = st.sampled_from(WORDS).map(str.encode) | st.binary(max_size=3)
        repeated = b"".join(parts[start:end])[:20_000] * draw(st.sampled_from([2, 300]))
        parts[start:end] = [draw(new | st.just(repeated))]
    return b"".join(parts)[
        :110_000
    ]  # Past the longest number, and short of a table that is just long.


class TooSlowError(BaseException):
    """Not an Exception, so that no reader takes it for bad input."""


def _alarm(*_: object) -> None:
    raise TooSlowError(f"no answer in {MOST_SECONDS} s")


def read(name: str) -> int:
    """The exit code of the command that reads this file. Raises unless it is a result or a clear error."""
    signal.alarm(MOST_SECONDS)
    try:
        if (command := COMMANDS[name]) is None:
            with contextlib.redirect_stdout(io.StringIO()) as text:
                code, output = check.main(["bundle"]), text.getvalue()
            old_report_finding(Path("bundle"))
        else:
            words = command.split()
            words += ["--timeout", "2"] if words[0] in ("certify", "explain", "verify") else []
            result = CliRunner().invoke(group, words, catch_exceptions=False)
            code, output = result.exit_code, result.output
    except TooSlowError as error:
        raise AssertionError(error) from None
    finally:
        signal.alarm(0)
    assert code in (0, 1, 2, 3) and output.strip() and "MemoryError" not in output, output
    assert all(prose(line) == line for line in output.split("\n")), (
        f"control characters in {output!r}"
    )
    return code


def campaign(name: str, examples: int, number: int) -> dict[int, int]:
    path, codes = Path(name), dict.fromkeys(range(4), 0)
    valid, undamaged = path.read_bytes(), read(name)
    assert undamaged != 2 or name == "campaign.toml", f"the undamaged {name} is refused"
    inputs = damaged_bytes(valid)
    if ".json" in name:
        inputs |= damaged_json(valid, name.endswith("l"))

    @seed(number)
    @settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(inputs)
    def survives(data: bytes) -> None:
        path.write_bytes(data)
        codes[read(name)] += 1

    try:
        survives()
    finally:
        path.write_bytes(valid)
    return codes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FILE", help=f"of {', '.join(COMMANDS)}")
    parser.add_argument("--examples", type=int, default=1000, help="for each file")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, _alarm)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_valid_files()
        for name in options.names or COMMANDS:
            codes = campaign(name, options.examples, options.seed)
            print(f"{name}: {codes.pop(2)} clear errors, {sum(codes.values())} results", flush=True)


if __name__ == "__main__":
    main()
