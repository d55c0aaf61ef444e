"""Bundles of properties that a test can edit as a forger would, and the models that they are of."""

import hashlib
import json

from forging import write
from pages import rebuild_page
from small_models import AGE, HOME, stump, trees
from support import curve, document, real, switch

import xlcverify as xv
from xlcverify.checker.bundle import Yours, check_bundle


def categories(name, weights, **keys):
    return {"name": name, "kind": "categorical", "weights": weights, **keys}


def bins(name, edges, weights, **keys):
    return {"name": name, "kind": "binned", "edges": edges, "weights": weights, **keys}


def ratio(top, bottom, weight):
    return {"formula": ["/", {"column": top}, {"column": bottom}], "weights": [weight]}


# The other points are multiples of 10, so those of `sex` never decide.
TENS = document([switch("sex", 4), real("cards", 10, 0, 5, integer=True), switch("job", 20)], "-25")
CARD = document(
    [
        bins("income", ["20", "50"], ["-1", "0", "2"], special={"-9": "5"}, missing="3"),
        categories("grade", {"A": "2", "B": "1", "C": "-3"}, other="0"),
        real("debt", -1, 0, 1),
        categories("sex", {"f": "0.5"}, other="0.5", missing="0.5"),
    ],
    "-0.5",
)
HUMP = document([curve("age", {"(x - 40)**2": "-0.01"}, 18, 90, "1"), switch("job", 1)], version=3)
FOREST = trees(
    [AGE, HOME],
    [
        stump("age", -1, 1, below="30", missing="yes"),
        stump("home", 1, 0, among=["own"]),
        {
            "nodes": [
                {"feature": "home", "among": ["own", "rent"], "yes": 1, "no": 2},
                "0",
                {"feature": "age", "below": "50", "yes": 3, "no": 4},
                "0",
                "0.5",
            ]
        },
    ],
    "-0.25",
)
BURDEN = document(
    [real("debt", 0, 0, 900), real("pay", 0, 100, 900), switch("job", 0, -1)],
    "1",
    version=3,
    inputs="float64",
    joint=[ratio("debt", "pay", "-2")],
    exclude=[{"job": ["off"], "pay": {"lower": "300"}}],
)
BANDS = document(
    [
        real("low", "0.01", 600, 700),
        real("high", "0.01", 640, 790),
        categories("width", {"0": "0.5"}, other="0.5", missing="0.5"),
        real("debt", "-0.05", 0, 20),
    ],
    "-14",
    version=3,
    links=[{"columns": ["low", "high"], "combinations": [["600", "640"], ["700", "790"]]}],
    derived={"width": ["-", {"column": "high"}, {"column": "low"}]},
)
SPAM = document(
    [
        {
            "name": "text",
            "kind": "text",
            "counting": "log",
            "weights": {"free": "3", "lunch": "-1"},
        },
        switch("known", 0),
    ],
    "-1",
    version=3,
)


def changed(model, place, **keys):
    """With other keys in one feature."""
    features = [own | keys if at == place else own for at, own in enumerate(model["features"])]
    return model | {"features": features}


class Forged:
    """`verdict` writes what is in memory with fresh hashes, and keeps what the checker says in `said`."""

    def __init__(self, folder, model, same_as=None, **asked):
        self.folder = folder / "bundle"
        other = same_as and xv.load_model(same_as)
        self.proofs = xv.prove(xv.load_model(model), same_as=other, output=self.folder, **asked)
        self.manifest = json.loads((self.folder / "manifest.json").read_bytes())
        self.hashes = dict(self.manifest["files"])
        self.results, self.certificates = (
            [*map(json.loads, (self.folder / f"{name}.jsonl").read_bytes().splitlines())]
            for name in ("results", "certificates")
        )
        self.said = ""

    @property
    def cases(self):
        return self.certificates[0]["cases"]

    def replace_model(self, model):
        write(self.folder / "model.json", json.dumps(model))

    def replace_other(self, model):
        text, asked = json.dumps(model), self.results[0]["asked"]
        del self.manifest["files"][f"other-{asked['other']}.json"]
        asked["other"] = hashlib.sha256(text.encode()).hexdigest()
        write(self.folder / f"other-{asked['other']}.json", text)
        self.manifest["files"][f"other-{asked['other']}.json"] = asked["other"]

    def restate(self, old, new):
        """In the first property's sentence, wherever that is."""
        assert old in self.results[0]["property"]
        self.results[0]["property"] = self.results[0]["property"].replace(old, new)
        self.manifest["properties"][0] = self.results[0]["property"]

    def verdict(self, effort=1):
        for name in ("results", "certificates"):
            lines = (json.dumps(record) + "\n" for record in getattr(self, name))
            write(self.folder / f"{name}.jsonl", "".join(lines))
        manifest = json.loads(json.dumps(self.manifest))
        rebuild_page(self.folder, manifest)
        files = manifest["files"] if isinstance(manifest.get("files"), dict) else {}
        for name, digest in self.hashes.items():
            if files.get(name) == digest:  # Unless the hash is what was edited.
                files[name] = hashlib.sha256((self.folder / name).read_bytes()).hexdigest()
        write(self.folder / "manifest.json", json.dumps(manifest))
        said = []
        code = check_bundle(self.folder, Yours(None, None, {}), said.append, effort)
        self.said = "\n".join(said)
        return code
