"""Exit 0 proves, in exact arithmetic, every claim in an xlcverify bundle's results.jsonl. What stays
trusted is this file, Python, and that the bundle's model and rows are yours (see --model, --rows).
"""

# ruff: noqa: T201, B905
from __future__ import annotations

import argparse
import csv
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction as Q
from functools import cache, lru_cache, partial, reduce
from itertools import chain, combinations, product, zip_longest
from math import ceil, comb, factorial, gcd, inf, lcm, nextafter, prod
from pathlib import Path
from typing import Any

FALSE, BAD, UNSURE, LABELS = 1, 2, 3, {1: "false", 2: "malformed", 3: "unconfirmed"}
HALF, WORK = 2**19, 2 * 10**7  # Limits on a recount: the sums in a half, and the steps for a row.
SEARCH = 5 * 10**7  # The limit on searching trees: the leaves that are looked at for a row.
FORMAT, STREAMS = "xlcverify-bundle", ["rows.jsonl", "results.jsonl", "certificates.jsonl"]
PRECISION = "precision precision_exact distribution"
PAXP = f"explanation delta delta_exact minimal proved_minimal {PRECISION}"
COMMON = "row id prediction bounds conditions verdict warnings obligations distribution_sha256"
CERTIFY = f"""{COMMON} axps cxps complete changes count ffa_exact wffa_exact ffa wffa exact necessary
    irrelevant undecided method count_estimate margin confidence samples seed"""
REASONS = f"{COMMON} versus rank top reasons sufficient addition action reference {PRECISION}"
KINDS = {"real": "weight lower upper", "binned": "edges weights closed", "piecewise": "pieces"}
FLOATS = {"decimal": [], "float64": [(53, 1024)], "float32": [(53, 1024), (24, 128)]}
NUMBER = re.compile(r"([+-]?\d+)/(\d+)|[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))?", re.ASCII)
WORD = r'("(?:[^"\\]|\\.)*"|[^"<>={}]+)'
RANGE = rf"(?:(\S+) (<=?) (?=.*<))?{WORD} (?:(=|[<>]=?) (\S+)|is a number)(?: \(not (.+)\))?"
Box = dict[str, int]  # For each feature that is restricted, a bit mask of its regions.
Tree = list[tuple[int, Box]]  # Each leaf's value, and the box of the points that reach it.


class Finding(Exception):
    """An exit code and its reason. Any other exception means that the input is malformed."""


def need(holds: object, reason: str, code: int = FALSE) -> None:
    if not holds:
        raise Finding(code, reason)


def typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise Finding(BAD, f"{value!r:.40} should be of type {kinds[0].__name__}")
    return value


def only(value: Any, keys: str, code: int = BAD) -> None:
    need(not (unknown := value.keys() - keys.split()), f"unknown keys: {sorted(unknown)}", code)


def unique(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    need(len(found := dict(pairs)) == len(pairs), "a key or name is repeated", BAD)
    return found


def parse(data: bytes, **hooks: Any) -> Any:
    return json.loads(data.decode("utf-8-sig"), object_pairs_hook=unique, parse_constant=Q, **hooks)


def number(text: str) -> Q:
    match: Any = len(typed(text, str)) <= 100_000 and NUMBER.fullmatch(text)
    need(match and abs(Decimal(match[3] or 0)) <= 5000, f"{text[:40]} is no usable number", BAD)
    return Q(int(Decimal(match[1])), int(Decimal(match[2]))) if match[2] else Q(Decimal(text))


def ratio(x: Q) -> str:
    return f"{Decimal(x.numerator)}/{Decimal(x.denominator)}"  # Decimal has no limit on digits.


def canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=ratio).encode()


def whole(values: Any, scale: int) -> dict[Any, int]:
    return {key: x.numerator * (scale // x.denominator) for key, x in values.items()}


def float_spacing(x: Q, bits: int, top: int) -> Q:
    power = x.numerator.bit_length() - x.denominator.bit_length()
    return Q(2) ** (max(power + (abs(x) >= Q(2) ** power) if x else -top, 3 - top) - bits)


class Feature:
    """A piece is [lower, upper, weight, offset]. An end is (x, 0), or (x, ±1) for just beside x."""

    def __init__(self, spec: Any, inputs: str, weigh: Callable[[Any], Any] = number) -> None:
        self.name, self.kind, self.pieces = typed(spec["name"], str), spec["kind"], list[Any]()
        extras = ["missing", "other"] if self.kind == "categorical" else ["missing"]
        form: Any = {key: weigh(spec[key]) if key in spec else None for key in extras}
        form |= {"name": self.name, "kind": self.kind}
        self.form, self.extras = form, [form[key] for key in extras if key in spec]
        if self.kind == "categorical":
            only(spec, "name kind weights missing other types columns")
            self.table = form["weights"] = {k: weigh(w) for k, w in spec["weights"].items()}
            return
        only(spec, "name kind missing special inputs integer " + KINDS[self.kind])
        self.table = unique([(number(k), weigh(w)) for k, w in spec.get("special", {}).items()])
        form["special"] = {ratio(code): w for code, w in self.table.items()}
        form |= {"inputs": spec.get("inputs", inputs), "integer": spec.get("integer", False)}
        self.floats, self.integer, ends = FLOATS[form["inputs"]], typed(form["integer"], bool), []
        if self.kind == "binned":
            form["edges"] = [number(x) for x in typed(spec["edges"], list)]
            form["weights"] = [weigh(w) for w in typed(spec["weights"], list)]
            side = {"left": 0, "right": 1}[form.setdefault("closed", spec.get("closed", "left"))]
            need(len(form["weights"]) == len(form["edges"]) + 1, "a bin needs one weight", BAD)
            top = min((Q(2**t - 2 ** (t - bits)) for bits, t in self.floats), default=inf)
            lows, highs = ([(x, beside) for x in form["edges"]] for beside in (side, side - 1))
            bins = zip([(-top, 0), *lows], [*highs, (top, 0)], form["weights"])
            self.pieces = [[low, high, 0, weight] for low, high, weight in bins]
        else:
            keys = {"lower": number, "upper": number, "weight": weigh}
            keys |= {"offset": weigh} if self.kind == "piecewise" else {}
            parts = [{k: f(p[k]) for k, f in keys.items()} for p in spec.get("pieces", [spec])]
            need(all(len(p) == 4 for p in spec.get("pieces", [])), "unknown keys in a piece", BAD)
            form |= parts[0] if self.kind == "real" else {"pieces": parts}
            for p in parts:
                ends += [a := p["lower"], b := p["upper"]]
                self.pieces.append([(a, 0), (b, 0), p["weight"], p.get("offset", 0)])
        valid = all(self.inward(a, 1) <= self.inward(b, -1) for a, b, *_ in self.pieces)
        apart = self.pieces and all(a[1] < b[0] for a, b in zip(self.pieces, self.pieces[1:]))
        taken = all(self.read(ratio(x)) == x for x in [*ends, *self.table])
        need(valid and apart and taken and not self.table.keys() & ends, "a bad bound or code", BAD)

    def rounded(self, text: str, finite: bool = True) -> Q:
        x = number(text)
        for bits, top in self.floats:
            x = round(x / (step := float_spacing(x, bits, top))) * step
            need(abs(x) < 2**top or not finite, f"{self.name}: a number overflows its float", BAD)
        return x

    def read(self, cell: Any) -> Any:
        if cell is None or self.kind == "categorical":
            return typed(cell, str, type(None))
        need((x := self.rounded(cell)) % 1 == 0 or not self.integer, f"{self.name}: not whole", BAD)
        return x

    def inward(self, end: Any, way: int) -> Any:
        """The first value from an end, up (1) or down (-1), that is no code and can be taken."""
        if abs(x := end[0]) == inf or not (self.floats or self.integer):
            return (x, way) if x in self.table else end
        while True:
            step = max(float_spacing(x, *self.floats[-1]) if self.floats else 0, Q(self.integer))
            if (x := way * ceil(way * x / step) * step) not in self.table and (x, way) != end:
                return x, 0
            x += Q(way, 2**1100)  # Less than the space between any two floats.

    def terms(self, pieces: list[Any], lo: Any, hi: Any) -> list[Q]:
        """Each piece's extreme terms between the ends lo and hi."""
        cut = [(self.inward(max(a, lo), 1), self.inward(min(b, hi), -1), *t) for a, b, *t in pieces]
        return [w * x + c if w else Q(c) for a, b, w, c in cut if a <= b for x, _ in (a, b)]

    def has_multiple(self, step: Q, lo: Any, hi: Any) -> bool:
        """Whether a rounded multiple that is no code lies between two finite ends."""
        while True:
            lo = self.inward(lo, 1)
            beside = [(self.rounded(ratio((lo[0] // step + k) * step), False), 0) for k in (0, 1)]
            lo = min(end for end in beside if end >= lo)  # Rounding keeps the multiples in order.
            if lo > hi or lo[0] not in self.table:
                return bool(lo <= hi)

    def term(self, x: Any, pieces: list[Any]) -> Any:
        found = self.form["missing"] if x is None else self.table.get(x, self.form.get("other"))
        if found is None and isinstance(x, Q):
            found = next((w * x + c for a, b, w, c in pieces if a <= (x, 0) <= b), None)
        need(found is not None, f"{self.name}: a cell or change is outside the domain")
        return found


@lru_cache(maxsize=2**14)
def place(f: Feature, cell: str | None) -> tuple[Any, list[Any], Q, dict[int, Q]]:
    """A cell's value, the pieces widened to it, its term, and its gap for each sign of the score."""
    x, pieces = f.read(cell), f.pieces
    if isinstance(x, Q) and x not in f.table and not pieces[0][0] <= (x, 0) <= pieces[-1][1]:
        pieces = [list(piece) for piece in pieces]
        pieces[0][0], pieces[-1][1] = min(pieces[0][0], (x, 0)), max(pieces[-1][1], (x, 0))
    terms = [*f.table.values(), *f.extras, *f.terms(pieces, (-inf, 0), (inf, 0))]
    return x, pieces, (own := f.term(x, pieces)), {1: own - min(terms), -1: max(terms) - own}


@lru_cache(maxsize=2**14)
def holds(f: Feature, cell: str | None, sign: int, condition: str) -> bool:
    x, pieces, own, _ = place(f, cell)
    form = f"{WORD} is missing" if x is None else RANGE if f.pieces else f"{WORD} = {WORD}"
    match = re.fullmatch(form, condition, re.DOTALL)
    words = [json.loads(w) if w and w[0] == '"' else w for w in (match.groups() if match else [])]
    if not match or not isinstance(x, Q):
        return words == ([f.name] if x is None else [f.name, x])
    first, before, _, after, last, codes = match.groups()
    low: Any = (f.rounded(first), int(before == "<")) if first else (-inf, 0)
    high: Any = (f.rounded(last), -(after == "<")) if after in ("=", "<", "<=") else (inf, 0)
    low = max(low, (f.rounded(last), int(after == ">"))) if after in ("=", ">", ">=") else low
    barred = [f.rounded(code) for code in codes.split(", ")] if codes else []
    terms = [w for code, w in f.table.items() if low <= (code, 0) <= high and code not in barred]
    met = words[2] == f.name and low <= (x, 0) <= high and x not in barred
    return met and all(sign * t >= sign * own for t in terms + f.terms(pieces, low, high))


def read_node(node: Any, specs: Any) -> Any:
    """A leaf's number, or a split with all its keys."""
    if type(node) is not dict:
        return number(node)
    spec, side = specs[node["feature"]], node.get("missing", "no")
    only(node, "feature missing yes no " + ("below" if spec["kind"] == "number" else "among"))
    among = set(typed(node.get("among", []), list))
    need(side in ("yes", "no") and among <= set(spec.get("categories", [])), "a bad split", BAD)
    numbers = {key: number(node[key]) for key in ("below", "yes", "no") if key in node}
    return {"below": None} | node | numbers | {"missing": side, "among": sorted(among)}


def goes_yes(split: Any, x: Any) -> Any:
    if x is None:
        return split["missing"] == "yes"
    return x in split["among"] if split["below"] is None else x < split["below"]


class TreeFeature(Feature):
    """A region holds the values that no split tells apart. It is read as a binned or categorical
    feature whose weights are sample values, so that a value's term is its region's number."""

    def __init__(self, spec: Any, inputs: str, splits: list[Any]) -> None:
        self.splits, self.regions, self.samples = splits, dict[Any, int](), dict[int, Any]()
        flags = ["missing", {"category": "other", "number": "integer"}[spec["kind"]]]
        form = {k: spec[k] for k in ("name", "kind")} | {k: spec.get(k, False) for k in flags}
        plain: Any = {"missing": None} if typed(form["missing"], bool) else {}
        edges = sorted({split["below"] for split in splits} - {None})
        if spec["kind"] == "number":  # A bin's lower edge stands for all of it.
            only(spec, "name kind missing inputs integer missing_codes")
            codes = sorted(map(number, typed(spec.get("missing_codes", []), list)))
            form |= {"inputs": (inputs := spec.get("inputs", inputs)), "missing_codes": codes}
            plain |= {"kind": "binned", "edges": [*map(ratio, edges)], "weights": [-inf, *edges]}
            plain |= {"special": dict.fromkeys(map(ratio, codes)), "integer": form["integer"]}
        else:
            only(spec, "name kind missing categories other types columns")
            form["categories"] = labels = [typed(x, str) for x in typed(spec["categories"], list)]
            plain |= {"kind": "categorical", "weights": unique([(x, x) for x in labels])}
            plain |= {"other": object()} if typed(form["other"], bool) else {}
        super().__init__(plain | {"name": spec["name"]}, inputs, self.region)
        need(all(self.read(ratio(x)) == x for x in edges), "a threshold cannot be taken", BAD)
        self.own_form, self.everywhere = form, (1 << len(self.regions)) - 1

    def region(self, x: Any) -> int:
        ways = tuple(goes_yes(split, x) for split in self.splits)
        self.samples[self.regions.setdefault(ways, len(self.regions))] = x
        return self.regions[ways]


def leaf_boxes(nodes: list[Any], features: Any, scale: int) -> Tree:
    boxes: dict[int, Box] = {0: {}}
    for i, split in [(i, node) for i, node in enumerate(nodes) if type(node) is dict]:
        f = features[split["feature"]]
        yes = sum(1 << region for region, x in f.samples.items() if goes_yes(split, x))
        for child, mask in (split["yes"], yes), (split["no"], ~yes):
            need(child > i and child not in boxes, "the nodes are not a tree", BAD)
            boxes[child] = boxes[i] | {f.name: boxes[i].get(f.name, -1) & mask}
    need(boxes.keys() == set(range(len(nodes))), "the nodes are not a tree", BAD)
    return [(int(x * scale), boxes[i]) for i, x in enumerate(nodes) if type(x) is not dict]


def load_trees(spec: Any, form: Any, inputs: str) -> dict[str, Any]:
    """Completes the form. Gives each class a forest in whole units, whose first tree is its bias."""
    specs, several = unique([(f["name"], f) for f in spec["features"]]), len(form["classes"]) > 2
    form["trees"] = trees = list[Any]()
    for tree in sorted(typed(spec["trees"], list), key=lambda t: number(t.get("class", "0"))):
        only(tree, "nodes class" if several else "nodes")
        nodes = [read_node(node, specs) for node in typed(tree["nodes"], list)]
        trees.append({"class": number(tree["class"] if several else "0"), "nodes": nodes})
    nodes = [node for tree in trees for node in tree["nodes"]]
    splits = {n: [s for s in nodes if type(s) is dict and s["feature"] == n] for n in specs}
    features = {n: TreeFeature(f, inputs, splits[n]) for n, f in specs.items()}
    form["features"] = [f.own_form for f in features.values()]
    biases = form["bias"] if several else [0, form["bias"]]
    scale = lcm(*(x.denominator for x in [*biases, *nodes] if type(x) is not dict))
    forests = {i: [leaf_boxes([bias], features, scale)] for i, bias in enumerate(biases)}
    for tree in trees:
        forests[tree["class"] if several else 1].append(leaf_boxes(tree["nodes"], features, scale))
    return {"features": features, "forests": dict(zip(form["classes"], forests.values()))}


def load_model(path: Path, version: int = 2) -> dict[str, Any]:
    """Reads a model that a bundle of this version may hold. `precedence` is who wins ties."""
    spec = parse(path.read_bytes(), parse_int=str, parse_float=str)
    classes, inputs = typed(spec["classes"], list), spec.get("inputs", "decimal")
    several, known = len(classes) > 2, "format version classes bias inputs columns rounding_error"
    only(spec, f"{known} features" + " tie" * (not several) + " trees" * (spec["version"] == "2"))
    tie, specs = spec.get("tie", "negative"), typed(spec["features"], list)
    valid = len(classes) == len(set(classes)) > 1 and tie in ("negative", "positive")
    valid &= spec["version"] in (["1", "2"] if version == 2 else [] if several else ["1"])
    need(valid and spec["format"] == "xlcverify-model", "not a model of this version", BAD)

    def weigh(value: Any) -> Any:
        need(not several or len(typed(value, list)) == len(classes), "not a number a class", BAD)
        return [number(text) for text in value] if several else number(value)

    form: Any = {"classes": classes, "tie": None if several else tie, "bias": weigh(spec["bias"])}
    model: dict[str, Any] = form | {"version": version, "band": spec.get("rounding_error", "0")}
    model |= {"precedence": classes[::-1] if tie == "positive" else classes, "reference": {}}
    if "trees" in spec:
        model |= load_trees(spec, form, inputs)
    else:
        features = [Feature(f, inputs, weigh) for f in specs]
        form["features"] = [f.form for f in features]
        model["features"] = unique([(f.name, f) for f in features])
        if several:  # Every pair of classes has the same domain, so any one can read the cells.
            model["pair"] = cache(partial(pair, model, specs, inputs))
            model["features"] = model["pair"](*classes[:2])["features"]
    return model | {"fingerprint": hashlib.sha256(canonical(form)).hexdigest()}


def pair(model: Any, specs: Any, inputs: str, rival: str, own: str) -> Any:
    """The binary model whose score is own's less the rival's, in an additive one with several."""
    i, j = model["classes"].index(own), model["classes"].index(rival)
    features = [Feature(f, inputs, lambda w: number(w[i]) - number(w[j])) for f in specs]
    new: Any = {"classes": [rival, own], "tie": "positive" if i < j else "negative"}
    new |= {"bias": model["bias"][i] - model["bias"][j], "band": ratio(2 * number(model["band"]))}
    return new | {"features": {f.name: f for f in features}}


class Row:
    """A row in a model. Each subclass adds its `prediction`, and `sufficient(fixed)`."""

    def __init__(self, model: Any, cells: list[Any]) -> None:
        self.model, self.features = model, model["features"]
        self.cells = dict(zip(self.features, cells))
        found: Any = {n: place(f, self.cells[n]) for n, f in self.features.items()}
        self.values, self.pieces, self.terms = ({n: found[n][i] for n in found} for i in range(3))
        self.widened = {n: p for n, p in self.pieces.items() if p != self.features[n].pieces}

    def holds(self, name: str, condition: str) -> bool:
        """With trees, no value that meets it may be in a lower region than the row's, or a higher."""
        signs = [self.sign] if isinstance(self, Placed) else [1, -1]
        return all(holds(self.features[name], self.cells[name], sign, condition) for sign in signs)


class Placed(Row):
    """In a binary additive model. A loss is how much worse for the prediction some terms become."""

    def __init__(self, model: Any, cells: list[Any]) -> None:
        super().__init__(model, cells)
        score: Q = sum(self.terms.values(), model["bias"])
        positive = score > 0 or (score == 0 and model["tie"] == "positive")
        self.prediction, self.sign = model["classes"][positive], 1 if positive else -1
        self.slack, self.ties = abs(score), positive == (model["tie"] == "positive")
        self.gaps = {n: place(f, self.cells[n])[3][self.sign] for n, f in self.features.items()}

    def loss(self, name: str, term: Any) -> Any:
        return self.sign * (self.terms[name] - term)

    def loss_at(self, name: str, x: Any) -> Any:
        return self.loss(name, self.features[name].term(x, self.pieces[name]))

    def band(self) -> Q:
        """The model's rounding error, times the largest growth of a widened feature."""
        domains = [(pieces, self.features[n].pieces) for n, pieces in self.widened.items()]
        reaches = [[max(abs(p[0][0][0]), abs(p[-1][1][0])) for p in both] for both in domains]
        growth: int = max([1, *(ceil(new / old if old else new + 1) for new, old in reaches)])
        return max(number(self.model["band"]), Q(0)) * growth

    def flips(self, loss: Q | int, band: Q | int = 0) -> bool:
        """Whether a loss gives the other class, with a score beyond `band` if that is above 0."""
        return loss > self.slack + band or (loss == self.slack and not (self.ties or band))

    def sufficient(self, fixed: set[str]) -> bool:
        return not self.flips(sum(gap for n, gap in self.gaps.items() if n not in fixed))


def reached(tree: Tree, box: Box) -> Tree:
    """The leaves that the points of a box reach, the least first."""
    found = [(x, path) for x, path in tree if all(box[n] & mask for n, mask in path.items())]
    return sorted(found, key=lambda leaf: leaf[0])


class Forest(Row):
    """In a model with trees, of two classes alone. `own` wins if the leaves sum to `goal` or more."""

    def __init__(self, model: Any, cells: list[Any], rival: str, own: str) -> None:
        super().__init__(model, cells)
        negated = [[(-x, path) for x, path in tree] for tree in model["forests"][rival]]
        self.trees = model["forests"][own] + negated
        self.goal = int(model["precedence"].index(rival) < model["precedence"].index(own))
        self.point = {n: 1 << int(region) for n, region in self.terms.items()}
        score = sum(reached(tree, self.point)[0][0] for tree in self.trees)
        self.prediction = own if score >= self.goal else rival
        self.budget = SEARCH // (len(model["classes"]) - 1)

    def sufficient(self, fixed: set[str]) -> bool:
        """Whether `own` always wins. In a box the sum lies between that of the least leaves and that
        of the greatest. If this settles nothing, the box is cut by the widest tree's least leaf."""
        box = {n: self.point[n] if n in fixed else f.everywhere for n, f in self.features.items()}
        stack = [(box, [reached(tree, box) for tree in self.trees])]
        while stack:
            box, trees = stack.pop()
            self.budget -= sum(map(len, trees))
            need(self.budget >= 0, "axps, cxps: the trees are too large to search", UNSURE)
            if sum(tree[-1][0] for tree in trees) < self.goal:
                return False
            if sum(tree[0][0] for tree in trees) < self.goal:
                _, path = max(trees, key=lambda tree: tree[-1][0] - tree[0][0])[0]
                name = next(n for n, mask in path.items() if box[n] & ~mask)
                for half in box[name] & ~path[name], box[name] & path[name]:
                    kept = [[leaf for leaf in t if leaf[1].get(name, -1) & half] for t in trees]
                    stack.append((box | {name: half}, kept))
        return True


class Contest(Row):
    """In a model with several classes or trees. The prediction wins a duel with each other class."""

    def __init__(self, model: Any, cells: list[Any]) -> None:
        super().__init__(model, cells)
        self.prediction = own = self.class_with({}, model["classes"])
        self.rivals = {c: self.duel(cells, c, own) for c in model["classes"] if c != own}

    def duel(self, cells: list[Any], rival: str, own: str) -> Placed | Forest:
        if "forests" in self.model:
            return Forest(self.model, cells, rival, own)
        return Placed(self.model["pair"](rival, own), cells)

    def class_with(self, changes: Any, classes: Any) -> Any:
        for n, cell in changes.items():  # This refuses a cell that is outside the domain.
            self.features[n].term(self.features[n].read(cell), self.pieces[n])
        cells = [*(self.cells | changes).values()]
        return reduce(lambda best, rival: self.duel(cells, rival, best).prediction, classes)

    def holds(self, name: str, condition: str) -> bool:
        return all(at.holds(name, condition) for at in self.rivals.values())

    def sufficient(self, fixed: set[str]) -> bool:
        return all(at.sufficient(fixed) for at in self.rivals.values())


@lru_cache(maxsize=2**12)
def marginal(f: Feature, counts: tuple[Any, ...]) -> tuple[list[Any], Q]:
    """A term's distribution over a table's (cell, times) pairs, as in `uniform`, and its mean."""
    parts = [(t := place(f, cell)[2], t, times) for cell, times in counts]
    need(min(k for _, k in counts) >= 0 < (total := sum(k for _, k in counts)), "bad counts", BAD)
    return parts, Q(sum(t * k for t, _, k in parts), total)


def uniform(f: Feature, pieces: list[Any]) -> list[tuple[Any, Any, Any]]:
    """The distribution of a term, as (one end, the other end, relative probability)."""
    if f.kind in ("categorical", "binned"):
        return [(t, t, 1) for t in [*f.table.values(), *f.extras, *(p[3] for p in pieces)]]
    spans = [(a, b, w, c) for (a, _), (b, _), w, c in pieces]
    if not f.integer and any(a < b for a, b, _, _ in spans):
        return [(w * a + c, w * b + c, b - a) for a, b, w, c in spans if a < b]
    need(sum(b - a for a, b, _, _ in spans) < HALF, "precision: too large to recount", UNSURE)
    points = [(a + k, w, c) for a, b, w, c in spans for k in range(int(b - a) + 1)]
    return [(t := w * x + c, t, 1) for x, w, c in points if x not in f.table]


def share(axes: list[Any], limit: int, ties: bool, work: list[int]) -> Q:
    """The probability that independent losses sum to under `limit`, or to it if `ties`.

    An axis is ({(d, a): c}, total), whose distribution function is the sum of c (t - a)^d / d! over
    a <= t, divided by total. Adding two losses adds their d and their a, and multiplies their c.
    """
    halves: list[Any] = [{(0, 0): 1}, {(0, 0): 1}]
    cost = (2 + sum(max(axis)[0] for axis, _ in axes)) ** 2 // 4
    for axis, _ in sorted(axes, key=lambda pair: -len(pair[0])):
        small, large = sorted(halves, key=len)
        work[0] += 20 + cost * (size := len(small) * len(axis))
        need(work[0] < WORK and size <= HALF, "precision: too large to recount", UNSURE)
        halves = [new := dict[Any, int](), large]
        for ((d, a), c), ((e, b), k) in product(small.items(), axis.items()):
            new[d + e, a + b] = new.get((d + e, a + b), 0) + c * k
    total, (left, right) = Q(0), [sorted(half.items(), reverse=True) for half in halves]
    for d, e in product(*({degree for degree, _ in half} for half in halves)):
        rest, moments, found = [(b, c) for (k, b), c in right if k == e], [0] * (d + e + 1), 0
        for t, weight in [(limit - a, c) for (k, a), c in left if k == d]:
            while rest and rest[-1][0] < t + ties:
                b, c = rest.pop()
                moments = [m + c * (-b) ** k for k, m in enumerate(moments)]
            found += weight * sum(comb(d + e, k) * t**k * m for k, m in enumerate(moments[::-1]))
        total += Q(found, factorial(d + e))
    return Q(total, prod(size for _, size in axes))


def counter(at: Placed, table: Any, result: Any, free: Any) -> Callable[[Any], Q]:
    """A function from a set to its precision. Only the features in `free` ever vary."""
    even, slack, losses = typed(result["distribution"], str) == "uniform", at.slack, {}
    need(even or table, "distribution.json is not in the manifest", BAD)
    for n, f in [(n, at.features[n]) for n in free]:
        parts = uniform(f, at.pieces[n]) if even else marginal(f, table[n])[0]
        losses[n] = [(at.loss(n, a), at.loss(n, b), p) for a, b, p in parts]
    scale = lcm(slack.denominator, *(x.denominator for v in losses.values() for p in v for x in p))
    limit, axes, work = int(slack * scale), {}, [0]
    for name, parts in losses.items():
        axis: Any = Counter()
        for a, b, p in [(int(a * scale), int(b * scale), p) for a, b, p in parts]:
            axis.update({(0, a): p} if a == b else {(1, a): Q(p, b - a), (1, b): Q(p, a - b)})
        unit = lcm(*(c.denominator for c in axis.values()))
        axes[name] = whole(axis, unit), unit * sum(p for _, _, p in parts)
    return lambda fixed: share([axes[n] for n in axes if n not in fixed], limit, at.ties, work)


def check_precision(result: Any, found: Q) -> None:
    low, high = (typed(x, float, int) for x in result["precision"])
    need(low <= found <= high, f"precision: it is about {float(found)}")
    need(result["precision_exact"] in (None, ratio(found)), "precision_exact: a recount differs")


def check_paxp(at: Placed, table: Any, result: Any) -> None:
    precision = counter(at, table, result, names := at.features)
    fixed, delta = result["explanation"], number(result["delta_exact"])
    need(0 < delta <= 1 and typed(result["delta"], float, int) == float(delta), "delta: wrong")
    need((found := precision(fixed)) >= delta, "explanation: its precision is below delta")
    check_precision(result, found)
    pool = {None: [], "local": fixed, "subset": fixed, "smallest": names}[result["minimal"]]
    sizes = range(len(fixed) if pool else 0)[-1 if result["minimal"] == "local" else 0 :]
    for rival in chain.from_iterable(combinations(pool, size) for size in sizes):
        need(precision(rival) < delta, f"minimal: {list(rival)} reaches delta too")


def leaves(proof: Any, width: int) -> Iterator[tuple[int, int]]:
    """The fixed and the released features at each leaf of a certificate, as bit masks."""
    order = [typed(i, int) for i in proof["order"]]
    need(len(set(order)) == len(order) and all(0 <= i < width for i in order), "order: not valid")
    stack, bits = [(0, 0, 0)], iter("".join(map("{:08b}".format, bytes.fromhex(proof["tree"]))))
    while stack:
        (depth, fixed, released), bit = stack.pop(), next(bits, None)
        if bit == "1" and depth < len(order):
            mask = 1 << order[depth]
            stack += (depth + 1, fixed, released | mask), (depth + 1, fixed | mask, released)
        else:
            need(bit == "0", "complete: the certificate does not prove it")
            yield fixed, released
    need("".join(bits) in "0000000", "tree: bits are left over")


def check_ffa(result: Any, names: Any, axps: list[list[str]]) -> None:
    need(result["count"] in (None, str(len(axps))), f"count: there are {len(axps)} AXps")
    unit, weighted = lcm(*{len(axp) or 1 for axp in axps}), dict.fromkeys(names, 0)
    plain = Counter(chain.from_iterable(axps))
    for axp in axps:
        for name in axp:
            weighted[name] += unit // len(axp)
    for key, sums, total in ("ffa", plain, len(axps)), ("wffa", weighted, len(axps) * unit):
        true = {n: f"{sums[n] // (g := gcd(sums[n], total))}/{total // g}" for n in names}
        need(result[key + "_exact"] in (None, true), f"{key}_exact: a recount differs")
        given = result["exact"] and {n: typed(x, float, int) for n, x in result[key].items()}
        need(given in (False, {n: sums[n] / total for n in names}), f"{key}: a recount differs")
    for key, times in ("necessary", len(axps)), ("irrelevant", 0), ("undecided", -1):
        listed = sorted(n for n in names if plain[n] == times)
        need(not result["exact"] or sorted(typed(result[key], list)) == listed, f"{key}: wrong")


def check_sets(key: str, sets: Any, gaps: dict[str, int], goal: int) -> set[int]:
    """AXps and CXps are each the minimal sets whose gaps reach a goal. Returns their bit masks."""
    index, ranked = {name: i for i, name in enumerate(gaps)}, sorted(gaps.values(), reverse=True)
    for names in typed(sets, list):
        spare = sum(own := [*map(gaps.__getitem__, typed(names, list))]) - goal
        if len(set(names)) < len(own) or spare < 0 or (own and spare >= min(own)):
            raise Finding(FALSE, f"{key}: {names} is not one")
    masks = {sum([1 << index[name] for name in names]) for names in sets}
    need(len(masks) == len(sets), f"{key}: a set is repeated")
    shorter = sum(ranked[: len(sets[0]) - 1] if sets else ranked)
    need(shorter < goal or sets == [[]], f"{key}: it does not start with a smallest")
    return masks


def check_lists(at: Placed, lists: Any, moves: dict[str, Any]) -> tuple[set[int], set[int]]:
    """Checks AXps, CXps and the losses of their changes. Returns the sets' bit masks."""
    scale = lcm(*(x.denominator for x in [at.slack, *at.gaps.values(), *moves.values()]))
    gaps, moves, ties = whole(at.gaps, scale), whole(moves, scale), at.ties
    flip = int(at.slack * scale) + ties  # The least loss that changes the prediction.
    axps = check_sets("axps", lists["axps"], gaps, sum(gaps.values()) - flip + 1)
    cxps = check_sets("cxps", lists["cxps"], gaps, flip)
    need(not moves or moves.keys() >= set().union(*lists["cxps"]), "changes: one is absent")
    flips = (sum(map(moves.__getitem__, names)) >= flip for names in lists["cxps"])
    need(not moves or all(flips), "changes: a CXp's do not change the prediction")
    return axps, cxps


def check_placing(model: Any, row: Any, result: Any) -> Placed | Contest:
    """Checks what every record says of its row. Returns it in the model that the rest is about."""
    binary = len(model["classes"]) == 2 and "forests" not in model
    at = Placed(model, row["cells"]) if binary else Contest(model, row["cells"])
    need(canonical(result.get("id")) == canonical(row.get("id")), "id: it is not the row's")
    need(result["prediction"] == at.prediction, "prediction: it is another class")
    given = {n: [*map(at.features[n].rounded, v)] for n, v in result.get("bounds", {}).items()}
    need(given == {n: [p[0][0][0], p[-1][1][0]] for n, p in at.widened.items()}, "bounds: wrong")
    if "versus" in result and model["version"] == 2:
        rival = result["versus"]
        need(rival in model["classes"] and rival != at.prediction, "versus: not another class")
        if isinstance(at, Contest):
            at.rivals = {rival: (against := at.rivals[rival])}
            at = against if isinstance(against, Placed) else at
    return at


def check_conditions_and_verdict(at: Row, result: Any, names: set[str], *flags: str) -> None:
    need(result["conditions"].keys() >= names, "conditions: one is absent")
    for n, text in result["conditions"].items():
        need(at.holds(n, text), f"conditions: {text} does not hold")
    done = False not in [typed(result[flag], bool) for flag in flags]
    done &= all(o["status"] == "confirmed" for o in typed(result["obligations"], list))
    need(done or result["verdict"] != "certified", "verdict: certified, with work undone")


def check_nothing_is_left(row: Any, result: Any, certificate: Any, known: str) -> None:
    need(result["verdict"] == "certified", f"verdict: {result['verdict']}", UNSURE)
    for record, keys in (row, "row id cells"), (result, known), (certificate, "row id order tree"):
        only(record, keys, UNSURE)


def check_row(model: Any, table: Any, row: Any, result: Any, certificate: Any) -> None:
    """Checks a `certify` record. What is unconfirmed comes last, so that it hides nothing false."""
    if isinstance(at := check_placing(model, row, result), Placed):
        check_binary(at, table, result, certificate)
    else:
        check_contest(at, result, certificate)
    known = f"{CERTIFY} {PAXP if isinstance(at, Placed) else 'witnesses'}"
    need(result["complete"], "complete: false, so count and FFA were not recounted", UNSURE)
    check_nothing_is_left(row, result, certificate, known + " versus" * (model["version"] == 2))


def check_binary(at: Placed, table: Any, result: Any, certificate: Any) -> None:
    values = {n: at.features[n].read(cell) for n, cell in result["changes"].items()}
    axps, cxps = check_lists(at, result, {n: at.loss_at(n, x) for n, x in values.items()})
    fixed, proved = typed(result.get("explanation", []), list), result.get("proved_minimal", True)
    need(len(set(fixed)) == len(fixed), "explanation: a feature is repeated")
    check_conditions_and_verdict(at, result, set(fixed).union(*result["axps"]), "complete", "exact")
    need(proved is True or result["verdict"] != "certified", "verdict: certified, with work undone")
    if result["complete"]:
        listed = (a in axps or c in cxps for a, c in leaves(certificate, len(at.gaps)))
        need(all(listed), "complete: the certificate does not prove it")
        check_ffa(result, at.features, result["axps"])
    if result.keys() & PAXP.split():
        check_paxp(at, table, result)


def check_contest(at: Contest, result: Any, proof: Any) -> None:
    axps, cxps = ([feature_set(at, k, s) for s in typed(result[k], list)] for k in ("axps", "cxps"))
    check_conditions_and_verdict(at, result, set().union(*axps), "complete", "exact")
    check_changes(at, result, cxps)
    if result["complete"]:
        need(axps and (cxps or axps == [set()]), "complete: a list is empty")
        smallest = all(len(sets[0]) <= len(s) for sets in (axps, cxps) for s in sets)
        need(smallest, "axps, cxps: one does not start with a smallest")
        for masks in [] if proof["tree"] is None else leaves(proof, len(at.features)):
            fixed, freed = ({n for i, n in enumerate(at.features) if m >> i & 1} for m in masks)
            covered = any(map(fixed.issuperset, axps)) or any(map(freed.issuperset, cxps))
            need(covered, "complete: the certificate does not prove it")
        check_ffa(result, at.features, result["axps"])
    check_minimal("axps", axps, at.sufficient)
    check_minimal("cxps", cxps, lambda released: not at.sufficient(at.features.keys() - released))
    need(not result["complete"] or proof["tree"], "complete: there is no certificate", UNSURE)
    for witness in result.get("witnesses", []):
        only(witness, "changes prediction", UNSURE)


def check_minimal(key: str, sets: list[set[str]], enough: Callable[[set[str]], bool]) -> None:
    need(len(set(map(frozenset, sets))) == len(sets), f"{key}: a set is repeated")
    for names in sets:
        minimal = enough(names) and not any(enough(names - {n}) for n in sorted(names))
        need(minimal, f"{key}: {sorted(names)} is not one")


def check_changes(at: Contest, result: Any, cxps: list[set[str]]) -> None:
    classes, changes = [at.prediction, *at.rivals], result["changes"]
    if changes != {}:
        at.class_with(changes, classes)
        need(changes.keys() >= set().union(*cxps), "changes: one is absent")
        after = (at.class_with({n: changes[n] for n in cxp}, classes) for cxp in cxps)
        need(at.prediction not in after, "changes: a CXp's do not change the prediction")
    if "witnesses" in result:
        changed = [set(witness["changes"]) for witness in typed(result["witnesses"], list)]
        need(changed == cxps, "witnesses: not one for each CXp, with its features")
        for witness in result["witnesses"]:
            found = at.class_with(witness["changes"], classes)
            need(witness["prediction"] == found != at.prediction, f"witnesses: one gets {found}")


def feature_set(at: Row, key: str, names: Any) -> set[str]:
    found = {n for n in typed(names, list) if n in at.features}
    need(len(found) == len(names), f"{key}: a feature is unknown or repeated")
    return found


def certified_ffa(at: Placed, certificate: Any) -> dict[str, Q]:
    """Each feature's FFA. A leaf must give an AXp if its fixed features suffice, or else a CXp."""
    lists: Any = {"axps": [], "cxps": []}
    for masks in leaves(certificate, len(at.features)):
        fixed, released = ([n for i, n in enumerate(at.features) if m >> i & 1] for m in masks)
        key, names = ("axps", fixed) if at.sufficient(set(fixed)) else ("cxps", released)
        lists[key].append(names)
    check_lists(at, {key: sorted(sets, key=len) for key, sets in lists.items()}, {})
    times = Counter(chain.from_iterable(lists["axps"]))
    return {n: Q(times[n], len(lists["axps"])) for n in at.features}


def check_ranking(at: Placed, result: Any, scores: dict[str, Q] | None) -> None:
    """With no `scores` to compare, the record's own must still agree with each other."""
    top, ranked = typed(result["top"], int), []
    able = set() if at.sufficient(set()) else {n for n, gap in at.gaps.items() if gap > 0}
    for reason in result["reasons"]:
        n, exact, x = reason["feature"], reason["score_exact"], typed(reason["score"], float, int)
        need(reason["condition"] == result["conditions"][n], f"condition: {n} has two")
        ranked.append(value := Q(x) if exact is None else number(exact))
        need(n in able and value > 0, f"reasons: {n} cannot be one")
        need(scores is None or exact == ratio(scores[n]), f"score_exact: wrong for {n}")
        need(x == float(min(value, Q(nextafter(inf, 0)))), f"score: wrong for {n}")
    rivals = ranked if scores is None else [scores[n] for n in able if scores[n] > 0]
    need(top >= 0 and ranked == sorted(rivals, reverse=True)[:top], "reasons: not the top ones")


class Allowed:
    """The labels, or the pieces less their codes, that an action allows a feature to move to."""

    def __init__(self, at: Placed, name: str, kept: bool, rise: bool, fall: bool) -> None:
        self.at, self.name, self.f, own = at, name, at.features[name], at.values[name]
        need(self.f.pieces or not (rise or fall), f"{name}: a category cannot rise or fall", BAD)
        self.plain = isinstance(own, Q) and own not in self.f.table
        kept |= (rise or fall) and not self.plain
        lo, hi = (own if rise else -inf, 0), (own if fall else inf, 0)
        pieces, table = ([], {}) if kept else (at.pieces[name], self.f.table)
        self.pieces: list[Any] = [(max(a, lo), min(b, hi), *line) for a, b, *line in pieces]
        self.labels = {x: term for x, term in table.items() if not pieces and x.strip()}
        terms = [*self.labels.values(), *self.f.terms(self.pieces, (-inf, 0), (inf, 0))]
        self.losses = [at.loss(name, term) for term in terms]  # For a piece, the extreme ones.

    def __contains__(self, x: Any) -> bool:
        plain = isinstance(x, Q) and x not in self.f.table
        return any(a <= (x, 0) <= b for a, b, *_ in self.pieces) if plain else x in self.labels

    def lesser(self, x: Any, others: Q, band: Q, steps: dict[str, Q]) -> Iterator[bool]:
        """Yields True if a lesser change than x clears after the others' loss."""
        at, name, own = self.at, self.name, self.at.values[self.name]
        if self.labels:
            size = abs(at.loss_at(name, x))
            yield any(at.flips(others + loss, band) for loss in self.losses if abs(loss) < size)
        for a, b, weight, offset in self.pieces if self.plain else []:
            lo, hi = max(a, (own - abs(x - own), 1)), min(b, (own + abs(x - own), -1))
            slope, base = -at.sign * weight, others + at.loss(name, offset)
            if slope:  # The numbers on one side of a root clear, and perhaps the root does.
                root, beside = (at.slack + band - base) / slope, int(at.ties or band > 0)
                lo = max(lo, (root, beside)) if slope > 0 else lo
                hi = min(hi, (root, -beside)) if slope < 0 else hi
            if lo <= hi and (slope or at.flips(base, band)):
                yield self.f.has_multiple(steps[name], lo, hi)


def check_action(at: Placed, action: Any, band: Q) -> None:
    limits = [feature_set(at, key, action[key]) for key in ("immutable", "rise_only", "fall_only")]
    allowed = {n: Allowed(at, n, *(n in names for names in limits)) for n in at.features}
    reach = sorted((max([0, *a.losses]) for a in allowed.values()), reverse=True)
    short = "borderline" if at.flips(sum(reach)) else "impossible"
    outcome = "change" if at.flips(sum(reach), band) else short
    need(action["outcome"] == outcome, f"outcome: it is {outcome}")
    new = {n: at.features[n].read(cell) for n, cell in action["changes"].items()}
    old = {n: at.features[n].read(cell) for n, cell in action["before"].items()}
    need(old == {n: at.values[n] for n in new}, "before: not the row's cells")
    steps = {n: number(size) for n, size in action["steps"].items()}
    need(all(n in new and at.pieces[n] and steps[n] > 0 for n in steps), "steps: one is not valid")
    need(not any(steps[n] % 1 for n in steps if at.features[n].integer), "steps: one is not whole")
    need(all(n in steps for n in new if allowed[n].plain), "steps: one is absent")
    need(all(x in allowed[n] for n, x in new.items()), "changes: one is not allowed")
    total = sum((losses := {n: at.loss_at(n, x) for n, x in new.items()}).values())
    need(at.flips(total, band) if outcome == "change" else not new, "changes: they do not clear")
    need(not at.flips(sum(reach[: len(new) - 1]), band), "changes: fewer will do")
    found = [b for n in new for b in allowed[n].lesser(new[n], total - losses[n], band, steps)]
    need(not any(found), "changes: a lesser one clears")


def check_reasons(model: Any, table: Any, row: Any, result: Any, proof: Any) -> None:
    """Checks a `reasons` record. What is unconfirmed comes last, so that it hides nothing false."""
    if not isinstance(at := check_placing(model, row, result), Placed):
        raise Finding(BAD, "reasons: they need a binary additive model")
    reasons = feature_set(at, "reasons", [r["feature"] for r in typed(result["reasons"], list)])
    addition = feature_set(at, "addition", result["addition"])
    means = {n: marginal(at.features[n], counts)[1] for n, counts in model["reference"].items()}
    check_conditions_and_verdict(at, result, reasons | addition)
    need(means or result["rank"] != "shortfall", "reference.json is not in the manifest", BAD)
    ffa = None if proof["tree"] is None else certified_ffa(at, proof)
    ranks = {"gap": at.gaps, "ffa": ffa, "shortfall": {n: at.loss(n, means[n]) for n in means}}
    check_ranking(at, result, scores := ranks[result["rank"]])
    need(at.sufficient(reasons | addition), "addition: the reasons are not sufficient with it")
    others = sorted(at.gaps.keys() - reasons, key=at.gaps.__getitem__, reverse=True)
    shorter = reasons.union(others[: len(addition) - 1])
    need(not addition or not at.sufficient(shorter), "addition: a smaller one will do")
    need(typed(result["sufficient"], bool) == (not addition), "sufficient: wrong")
    check_action(at, action := result["action"], at.band())
    if result.keys() & PRECISION.split():
        certain = not addition and result["distribution"] == "uniform"
        free = sorted(at.features.keys() - reasons)
        check_precision(result, Q(1) if certain else counter(at, table, result, free)(reasons))
    need(scores is not None, "tree: null, so the FFA scores were not recounted", UNSURE)
    check_nothing_is_left(row, result, proof, REASONS)
    only(action, "outcome changes before steps immutable rise_only fall_only", UNSURE)
    for reason in result["reasons"]:
        only(reason, "feature score score_exact condition code text", UNSURE)


def lines(path: Path, mode: str = "rb", **options: str) -> Any:
    with path.open(mode, **options) as file:  # type: ignore[call-overload]
        yield from file


def audit(args: argparse.Namespace, say: Any, at: list[str]) -> None:
    """Reports through `say`, and keeps in `at` the place that is being checked."""
    need(((folder := args.folder.resolve()) / "manifest.json").is_file(), "absent", BAD)
    manifest = parse((folder / "manifest.json").read_bytes())
    kind, version, total = manifest["format"], manifest["version"], typed(manifest["rows"], int)
    need(kind == FORMAT and version in (1, 2) and total > 0, "not a known bundle with rows", BAD)
    need({"model.json", *STREAMS} <= set(files := manifest["files"]), "a file is not listed", BAD)
    for at[0], expected in files.items():
        path, digest = (folder / at[0]).resolve(), hashlib.sha256()
        need(folder in path.parents and not Path(at[0]).anchor, "outside the bundle", BAD)
        need(path.is_file() and path.stat().st_size, "absent or empty", BAD)
        for block in lines(path):
            digest.update(block)
        if digest.hexdigest() != expected:
            say(Finding(BAD, "its hash differs from the manifest's"))
    at[0] = "model.json"
    print("model fingerprint:", (model := load_model(folder / at[0], version))["fingerprint"])
    features, table = model["features"], dict[str, Any]()
    for at[0], into in ("distribution.json", table), ("reference.json", model["reference"]):
        if at[0] in files and (version == 2 or into is table):
            for n, pairs in zip_longest(features, parse((folder / at[0]).read_bytes())["counts"]):
                into[n] = tuple((cell, typed(k, int)) for cell, k in pairs)
                marginal(features[n], into[n])  # This refuses bad cells and counts.
    at[0] = "--model"
    yours = load_model(args.model, version) if args.model else model
    need(yours["fingerprint"] == model["fingerprint"], "differs")
    if args.model and version == 2:  # Actions depend on it, and the fingerprint leaves it out.
        need(number(yours["band"]) == number(model["band"]), "rounding_error differs")
    at[0], text = "--rows", lines(args.rows, "r", encoding="utf-8-sig", newline="")
    own: Any = enumerate(filter(None, csv.reader(text)) if args.rows else [list(features)])
    header, last, count, digest = next(own, (0, [""]))[1], 0, 0, hashlib.sha256()
    need(all(header.count(n) == 1 for n in features), "each feature needs one column", BAD)
    for count, three in enumerate(zip_longest(*(lines(folder / name) for name in STREAMS)), 1):
        records = []
        for at[0], line in zip((f"{name}, line {count}" for name in STREAMS), three):
            need(line and line.endswith(b"\n"), "cut short", BAD)
            records.append(parse(line))
        row, at[0] = records[0], f"row {records[0]['row']}"
        need(len({(typed(r["row"], int), "error" in r) for r in records}) == 1, "files disagree")
        need(last < (last := row["row"]), "the row numbers do not ascend", BAD)
        try:
            need("error" not in row, f"error: {row.get('error')}", BAD)
            need(len(typed(row["cells"], list)) == len(features), "cells: not one a feature", BAD)
            values = [place(f, cell)[0] for f, cell in zip(features.values(), row["cells"])]
            digest.update(canonical([f"{last}/1", values]) + b"\n")
            if args.rows:
                mine: Any = next((line for k, line in own if k == last), [])
                need(len(mine) == len(header), "--rows: the file has no such row, or a ragged one")
                for f, x in zip(features.values(), values):
                    cell = mine[header.index(f.name)].strip(None if f.pieces else "") or None
                    read = f.rounded(cell) if f.pieces and cell and NUMBER.fullmatch(cell) else cell
                    need(read == (None if x == "" else x), f"--rows: {f.name} differs")
            check = check_reasons if version == 2 and "reasons" in records[1] else check_row
            check(model, table, *records)
        except Exception as error:  # noqa: BLE001
            say(error)
    print(f"rows fingerprint: {digest.hexdigest()}\nrows checked: {count}")
    if args.rows:
        at[0], text = "--rows", lines(args.rows, "r", encoding="utf-8-sig", newline="")
        print(f"the bundle has {count} rows, of {sum(map(bool, csv.reader(text))) - 1} in the file")
    at[0] = "manifest.json"
    need(count == total, f"rows: it says {total}, and the files have {count}", BAD)
    only(manifest, "format version rows files versions options report_version", UNSURE)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--model", metavar="FILE", type=Path, help="your own JSON model")
    parser.add_argument("--rows", metavar="FILE", type=Path, help="your own CSV of rows")
    args, at, found = parser.parse_args(argv), ["manifest.json"], Counter[int]()

    def say(error: Exception) -> None:
        hint = " is absent or unknown" if isinstance(error, KeyError) else ""
        code, reason = error.args if isinstance(error, Finding) else (BAD, f"{error}{hint}")
        found[code] += 1
        if found[code] <= 20:
            print(ascii(f"{LABELS[code]}: {at[0]}: {reason}"[:400])[1:-1])

    try:
        audit(args, say, at)
    except Exception as error:  # noqa: BLE001
        say(error)
    except KeyboardInterrupt:
        return 130
    tally = ", ".join(f"{found[code]} {LABELS[code]}" for code in sorted(found))
    print(f"NOT ACCEPTED: {tally}" if found else "ACCEPTED: every claim is confirmed")
    return min(found, default=0)


if __name__ == "__main__":
    raise SystemExit(main())
