"""A bundle of each kind, and every small edit to each of its keys."""

import contextlib
import csv
import hashlib
import json
import shutil
import zipfile
from fractions import Fraction

import pytest
from documents import WORDS, text_document
from forging import STORED, write
from pages import rebuild_page
from small_models import LINES, LOAN
from support import ROOT, cli

import xlcverify as xv
from xlcverify.tasks.case import Case

STREAMS = ("rows", "results", "certificates")
LOANS = "id,housing,cards,age,income,debt\nA,own,1,41,60000,0.25\nB,rent,0,95,-999,3\nC,,1,30,2,9\n"
ONE_LOAN = "".join(LOANS.splitlines(keepends=True)[:2])
POINTS, PEOPLE = "x,y\n1,0\n7,0\n", "age,home\n30,own\n20,boat\n"
KINDS = {
    "plain": (STORED, LOANS, "certify"),
    "paxp": (STORED, LOANS, "certify --delta 0.7 --distribution own.csv --export-proofs"),
    "policies": (STORED, LOANS, "certify --forbid debt,cards --max-size 2 --delta 0.9"),
    "no flip": (STORED, LOANS, "certify --no-flip debt,cards,id --forbid id"),
    "ids": (
        STORED,
        LOANS,
        "certify --id id --rows 1,3 --strict-domain --decimal . --encoding utf-8",
    ),
    "gap": (STORED, LOANS, "reasons --top 1 --class declined --wording words.csv --no-precision"),
    "ffa": (STORED, LOANS, "reasons --rank ffa --immutable cards --rise-only age --step 0.5"),
    "shortfall": (STORED, LOANS, "reasons --reference own.csv --distribution own.csv --top 2"),
    "classes": (LINES, POINTS, "certify"),
    "versus": (LINES, "x,y\n1,0\n2,1\n", "certify --versus c"),
    "trees": (LOAN, PEOPLE, "certify"),
    "reasons of classes": (LINES, POINTS, "reasons --top 1"),
    "reasons of trees": (LOAN, PEOPLE, "reasons --top 1 --immutable home"),
    # The word that is deleted ends in x, so the edited text with an x added is still an edit.
    "text": (
        text_document(WORDS | {"tax": "3"}),
        "text\nnow and lunch for all tax\n",
        "reasons --top 1 --no-precision",
    ),
    "counted": (STORED, ONE_LOAN, "certify --forbid debt --max-size 2"),
    "counted ffa": (STORED, ONE_LOAN, "reasons --rank ffa --top 1 --no-precision"),
}
RELEASED = {
    "released 1": ("bundle-v1.zip", ""),
    "released reasons": ("bundles-v2.zip", "reasons"),
    "released trees": ("bundles-v2.zip", "trees"),
}
# Objects whose keys are the names of features or files.
BY_NAME = {"changes", "before", "steps", "edited", "conditions", "bounds", "files"}
BY_NAME |= {"ffa", "wffa", "ffa_exact", "wffa_exact"}
ANYTHING, ANOTHER, LEFT_OUT = "anything", "another value", "left out"


def make(folder, kind):
    """Leaves bundle/, own.json and own.csv in the folder."""
    if kind in KINDS:
        model, rows, command = KINDS[kind]
        write(folder / "own.json", model.read_text() if model is STORED else json.dumps(model))
        write(folder / "own.csv", rows)
        write(folder / "words.csv", "feature,code,text\nincome,R1,Income is too low\n")
        name, *options = command.split()
        with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
            if kind.startswith("counted"):
                patch.setattr(Case, "checkable", 0)  # No list is then short enough.
            assert cli(name, "own.json", "own.csv", "-o", "bundle", *options).exit_code in (0, 1)
        results = (folder / "bundle" / "results.jsonl").read_bytes()
        assert (b'"counted": true' in results) == kind.startswith("counted")
        return
    archive, inner = RELEASED[kind]
    zipfile.ZipFile(ROOT / "tests" / "stored" / archive).extractall(folder / "stored")
    shutil.copytree(folder / "stored" / inner, folder / "bundle")
    model = shutil.copy(folder / "bundle" / "model.json", folder / "own.json")
    with (folder / "own.csv").open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", *xv.load_model(model).feature_names])
        for row in map(json.loads, (folder / "bundle" / "rows.jsonl").read_bytes().splitlines()):
            table.writerow([row.get("id"), *row["cells"]])


def places(holder, path):
    """(path, holder, key) for everything inside. In a path, * is any index or name."""
    is_by_name = isinstance(holder, list) or path.rpartition(".")[2] in BY_NAME
    for key in range(len(holder)) if isinstance(holder, list) else list(holder):
        inner = f"{path}.{'*' if is_by_name else key}"
        yield inner, holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key], inner)


def other_values(value):
    """Nonsense, and values that look right."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value - 1]
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return [f"{value} ", str(Fraction(value) + 1)]
        return [f"{value}x"]
    return [1, "1"] if value is None else ["x"]


def edits_of(documents):
    """(path, kind of edit, holder, its edited content)."""
    for name, document in documents:
        yield f"{name}.unknown", ANOTHER, document, document | {"unknown": 1}
        for path, holder, key in places(document, name):
            value = holder[key]
            for new in [*other_values(value), *([] if value is None else [None])]:
                edited = holder.copy()
                edited[key] = new
                is_left_out = new is None and not path.endswith("changes.*")  # A missing cell.
                yield path, LEFT_OUT if is_left_out else ANOTHER, holder, edited
            without = holder.copy()
            del without[key]
            yield path, LEFT_OUT, holder, without
            if isinstance(value, dict):
                yield f"{path}.unknown", ANOTHER, value, value | {"unknown": "1"}
            elif isinstance(value, list):
                yield f"{path}.*", ANOTHER, value, [*value, "unknown"]


@contextlib.contextmanager
def replaced(holder, content):
    def fill(source):
        holder.clear()
        (holder.update if isinstance(holder, dict) else holder.extend)(source)

    original = holder.copy()
    fill(content)
    yield
    fill(original)


class Forgery:
    def __init__(self, folder):
        self.own = {"model": folder / "own.json", "rows": folder / "own.csv"}
        self.folder = folder / "bundle"
        self.manifest = json.loads((self.folder / "manifest.json").read_bytes())
        self.hashes = dict(self.manifest["files"])
        self.lines = {
            name: [*map(json.loads, (self.folder / f"{name}.jsonl").read_bytes().splitlines())]
            for name in STREAMS
        }

    def documents(self):
        records = [(name, record) for name in STREAMS for record in self.lines[name]]
        return [("manifest", self.manifest), *records]

    def recheck(self):
        contents = {
            f"{name}.jsonl": "".join(json.dumps(record) + "\n" for record in records).encode()
            for name, records in self.lines.items()
        }
        manifest = json.loads(json.dumps(self.manifest))
        files = manifest["files"] if isinstance(manifest.get("files"), dict) else {}
        for name, data in contents.items():
            (self.folder / name).write_bytes(data)
        rebuild_page(self.folder, manifest)
        for name in (*contents, "report.html"):
            if files.get(name) == self.hashes[name]:  # Unless the hash is what was edited.
                files[name] = hashlib.sha256((self.folder / name).read_bytes()).hexdigest()
        write(self.folder / "manifest.json", json.dumps(manifest))
        return xv.recheck(self.folder, **self.own)
