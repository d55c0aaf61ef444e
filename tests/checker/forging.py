"""Bundles that a test can edit as a forger would, and then put to the standalone checker."""

import hashlib
import json

from pages import rebuild_page
from support import CASES, ROOT, cli

from xlcverify.checker import command

NAMES = sorted(path.name for path in CASES.iterdir() if path.is_dir())
STREAMS = ("rows", "results", "certificates")
STORED = ROOT / "tests" / "stored" / "model-v1.json"
STORED_ROWS = """housing,cards,age,income,debt
own,1,41,60000,0.25
boat,0,,-999,3
,1,95,20000,0

rent,0,18,50000.5,12
own,1,90,1e9,0.1
"""


def run(folder, *options):
    return command.main([str(folder), *map(str, options)])


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def options_that_fit(options, result):
    """As a forger would mend them, so that only the check of the claim itself can object."""
    fitted = {key: result[key] for key in ("top", "versus") if key in result and key in options}
    if "delta_exact" in result:
        fitted |= {"delta": result["delta_exact"], "minimal": result["minimal"] or "local"}
        fitted |= {"distribution": "uniform", "distribution_sha256": None} | {
            key: options[key] for key in ("distribution", "distribution_sha256") if key in options
        }
    action = result.get("action", {})
    fitted |= {key: action[key] for key in ("immutable", "rise_only", "fall_only") if key in action}
    return options | fitted | ({"steps": {}} if action else {})


class Bundle:
    """A bundle in memory. `verdict` writes it with fresh hashes and options that fit, and checks it."""

    def __init__(self, folder, model, rows, *options, code=0, command="certify"):
        if isinstance(model, dict):
            model = write(folder / "own.json", json.dumps(model))
        if "\n" in str(rows):
            rows = write(folder / "own.csv", rows)
        self.folder = folder / "bundle"
        result = cli(command, model, rows, "-o", self.folder, *options)
        assert result.exit_code == code, result.output
        self.model = json.loads((self.folder / "model.json").read_bytes())
        self.manifest = json.loads((self.folder / "manifest.json").read_bytes())
        for name in STREAMS:
            lines = (self.folder / f"{name}.jsonl").read_bytes().splitlines()
            setattr(self, name, [json.loads(line) for line in lines])

    def keep_one_row(self):
        for name in STREAMS:
            del getattr(self, name)[1:]
        self.manifest["rows"] = 1

    def fit_options(self, results):
        if len(results) == 1:
            self.manifest["options"] = options_that_fit(self.manifest["options"], results[0])

    def rehash(self, *names):
        if "report.html" not in names:
            rebuild_page(self.folder, self.manifest)
        for name in (*names, "report.html"):
            digest = hashlib.sha256((self.folder / name).read_bytes()).hexdigest()
            self.manifest["files"][name] = digest
        write(self.folder / "manifest.json", json.dumps(self.manifest))

    def verdict(self, **changed):
        write(self.folder / "model.json", json.dumps(changed.get("model", self.model)))
        for name in STREAMS:
            records = changed.get(name, getattr(self, name))
            write(self.folder / f"{name}.jsonl", "".join(json.dumps(r) + "\n" for r in records))
        self.fit_options(changed.get("results", self.results))
        self.rehash("model.json", *(f"{name}.jsonl" for name in STREAMS))
        return run(self.folder)


def false_certificates(certificate, draw):
    tree, order = certificate["tree"], certificate["order"]
    for bit in draw.sample(range(4 * len(tree)), 4):
        yield "tree", f"{int(tree, 16) ^ 1 << bit:0{len(tree)}x}"
    yield from [("tree", tree[:-2]), ("tree", tree + "00"), ("tree", None), ("order", [*order, 99])]
    if order:
        yield from [("order", []), ("order", [order[0], *order])]


def reasons(folder, model, rows, *options):
    return Bundle(folder, model, rows, *options, command="reasons")


def ranking(rank, rows):
    return ["--reference", rows] if rank == "shortfall" else ["--rank", rank]


def verdict_with(bundle, name, record):
    """Quicker than `Bundle.verdict`, for one record of a bundle with one row."""
    write(bundle.folder / f"{name}.jsonl", json.dumps(record) + "\n")
    bundle.fit_options([record] if name == "results" else [])
    bundle.rehash(f"{name}.jsonl")
    return run(bundle.folder)
