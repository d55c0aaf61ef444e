"""Random cases, aimed at where explainers break. A case depends on its seed, number and traits alone."""

import random
from collections.abc import Callable
from fractions import Fraction
from itertools import count, product

from xlcverify.fuzzing.block_cases import random_block_feature, random_exclusions, random_joints
from xlcverify.fuzzing.block_reference import BlockTruth
from xlcverify.fuzzing.curve_cases import random_curve
from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.reference import BinaryTruth, Term, terms_of
from xlcverify.fuzzing.specimen import Cell, Entry, Specimen, header
from xlcverify.fuzzing.traits import KINDS, traits_of
from xlcverify.fuzzing.tree_cases import random_feature, random_tree
from xlcverify.fuzzing.truths import has_blocks, truth_of
from xlcverify.support.numbers import format_number

_Palette = Callable[[random.Random], Fraction | int]
_PALETTES: list[tuple[set[str], _Palette]] = [
    (set(), lambda d: d.randint(-4, 4)),
    (set(), lambda d: d.choice([0, 0, 1, 1, -1, 2])),
    (set(), lambda d: Fraction(d.randint(-40, 40), 4)),
    (set(), lambda d: d.choice([1, -1]) * 2 ** d.randint(0, 6)),
    ({"decimals"}, lambda d: Fraction(d.randint(-9, 9), 10)),
    ({"ratios", "decimals"}, lambda d: Fraction(d.randint(-9, 9), d.randint(1, 7))),
    ({"extremes"}, lambda d: Fraction(d.gauss(0, 1))),
    ({"extremes"}, lambda d: d.randint(-2, 2) * 2 ** d.choice([53, 61, 62]) + d.randint(-2, 2)),
    ({"extremes", "decimals"}, lambda d: d.randint(-2, 2) + Fraction(d.randint(-2, 2), 10**25)),
    (
        {"extremes", "decimals"},
        lambda d: d.randint(-9, 9) * Fraction(10) ** d.choice([-330, -30, -12, 0, 0, 12, 30, 310]),
    ),
]
_ODD_NAMES = (
    "a b",
    "x<=1",
    "1e3",
    "p and q",
    'say "hi"',
    "é",
    "=1+1",
    "a,b",
    "is missing",
    "(not 5)",
)
_WORD_WIDTHS = (63, 64, 65, 66, 127, 128, 129, 130)


class _Builder:
    def __init__(self, draw: random.Random, traits: frozenset[str], *, curves: bool) -> None:
        self.draw, self.traits = draw, traits
        self._palette = draw.choice([make for needs, make in _PALETTES if needs <= traits])
        kinds = [kind for kind in KINDS if kind in traits]
        self.kinds = kinds if draw.random() < 0.6 else [draw.choice([kinds[0], *kinds])]
        self._odd = self.sometimes("odd-names", 0.1)
        several = self.sometimes("multi-class", 0.15) or "binary" not in traits
        self._classes = draw.choice([3, 3, 4]) if several else 2
        self._trees = self.sometimes("trees", 0.12) or "additive" not in traits
        self._curves = curves and not self._trees

    def sometimes(self, trait: str, chance: float) -> bool:
        return self.draw.random() < chance and trait in self.traits

    def number(self) -> str:
        return format_number(Fraction(self._palette(self.draw)))

    def weight(self) -> str | list[str]:
        return (
            self.number() if self._classes == 2 else [self.number() for _ in range(self._classes)]
        )

    def _modest_weight(self) -> str | list[str]:
        """A curved term must stay below 1e100."""
        while True:
            weight = self.weight()
            numbers = weight if isinstance(weight, list) else [weight]
            if all(abs(Fraction(number)) < 10**40 for number in numbers):
                return weight

    def _words(self, plain: list[str]) -> list[str]:
        odd = self.draw.sample(_ODD_NAMES, min(len(plain), 4)) if self._odd else []
        return odd + plain[len(odd) :]

    def _categorical(self) -> tuple[Entry, list[Cell]]:
        labels = self._words(list("abcd"[: self.draw.choice([1, 2, 2, 2, 3, 3, 4])]))
        entry: Entry = {"weights": {label: self.weight() for label in labels}}
        if self.sometimes("other", 0.2):
            return entry | {"other": self.weight()}, [*labels, "unlisted"]
        return entry, [*labels]

    def _numeric(self, kind: str) -> tuple[Entry, list[Cell]]:
        draw, entry = self.draw, Entry()
        marks = [Fraction(2 * x) for x in sorted(draw.sample(range(-3, 4), 4))]
        if self.sometimes("float-inputs", 0.25):
            entry["inputs"] = draw.choice(["float64", "float32"])
        steps = [Fraction(0), Fraction(0), Fraction(1)]
        if self.sometimes("integer", 0.25):
            entry["integer"] = True
        else:
            steps += [Fraction(1, 10)] * ("decimals" in self.traits)
            steps += [Fraction(1, 10**12)] * ({"decimals", "extremes"} <= self.traits)
        if kind == "binned":
            edges = [mark + draw.choice(steps[::3]) for mark in marks[: draw.randint(0, 3)]]
            weights = [self.weight() for _ in range(len(edges) + 1)]
            closed = draw.choice(["left", "right"])
            entry |= {"edges": [*map(format_number, edges)], "weights": weights, "closed": closed}
            values = [e + way * step for e in edges or marks for way in (1, -1) for step in steps]
        else:
            spans = [marks[:2], marks[2:]] if kind == "piecewise" else [[marks[0], marks[2]]]
            spans = [[low, low if draw.random() < 0.1 else high] for low, high in spans]
            pieces = [
                {"lower": str(low), "upper": str(high), "weight": self.weight()}
                for low, high in spans
            ]
            if kind == "piecewise":
                entry["pieces"] = [piece | {"offset": self.weight()} for piece in pieces]
            else:
                entry |= pieces[0]
            values = [x for a, b in spans for s in steps for x in (a + s, b - s) if a <= x <= b]
            if self.sometimes("out-of-bounds", 0.15):
                values += [spans[0][0] - 3, spans[-1][1] + 3]
        if self.sometimes("special", 0.25):
            # An odd number is on no bound, and leaves each bin its even one.
            code = draw.choice([Fraction(-999), marks[0] + 1, marks[2] + 1])
            if kind != "binned" or not entry.get("integer") or code < -100:
                entry["special"] = {str(code): self.weight()}
                values += [code] * 2
        return entry, [*map(format_number, values)]

    def feature(self) -> tuple[Entry, list[Cell]]:
        """A feature without its name, and cells that are worth trying on it."""
        kind = self.draw.choice(self.kinds)
        if self._curves and self.draw.random() < 0.6:
            kind, (entry, cells) = (
                "curved",
                random_curve(self.draw, self._modest_weight, self.sometimes),
            )
        else:
            entry, cells = self._categorical() if kind == "categorical" else self._numeric(kind)
        if self.sometimes("missing", 0.15):
            entry, cells = entry | {"missing": self.weight()}, [*cells, None]
        return {"kind": kind} | entry, cells

    def pinned(self, *, best: bool, positive: bool) -> tuple[Entry, list[Cell]]:
        """A feature with one cell: its worst for the class, or its best, or the next to worst."""
        for _ in range(3):
            entry, cells = self.feature()
            terms = {cell: Term(entry, "decimal", cell).own for cell in dict.fromkeys(cells)}
            if len(set(terms.values())) > 1:
                break
        by_term = {term: cell for cell, term in terms.items()}
        ranked = [by_term[term] for term in sorted(by_term, reverse=not positive)]
        return entry, self.draw.choice([ranked[-1:], ranked[:2][-1:]]) if best else ranked[:1]

    def columns(self, most: int | None) -> list[tuple[Entry, list[Cell]]]:
        draw, positive = self.draw, self.draw.random() < 0.5
        if most is None and self.sometimes("wide", 0.03):
            idle = [self.pinned(best=False, positive=positive) for _ in range(3)]
            columns = [draw.choice(idle) for _ in range(draw.choice(_WORD_WIDTHS))]
            for place in (0, 31, 32, 62, 63, 64, 127, 128, -1):
                if draw.random() < 0.7 and place < len(columns):
                    columns[place] = self.pinned(best=True, positive=positive)
            return columns
        if most is None and self.sometimes("crowded", 0.02):  # Too many for the plain twin's path.
            return [self.pinned(best=True, positive=positive) for _ in range(draw.randint(15, 19))]
        if most is None and self.sometimes("crowded", 0.02):  # Binomials give the answer.
            width = draw.choice(_WORD_WIDTHS if "wide" in self.traits else (16, 20, 24))
            first, *others = (self.pinned(best=True, positive=positive) for _ in range(3))
            columns = [draw.choice(others) for _ in range(draw.randint(0, 7))]
            return draw.sample(columns + [first] * (width - len(columns)), width)
        width = draw.randint(1, most) if most else draw.choice([1, 2, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8])
        if draw.random() < 0.5:  # Every feature counts, which makes for many explanations.
            return [self.pinned(best=True, positive=positive) for _ in range(most or max(3, width))]
        return [self.feature() for _ in range(width)]

    def _bias(self, specimen: Specimen) -> Fraction:
        """Puts a worst case of the first row exactly on the boundary, or a little way off it."""
        draw, terms = self.draw, terms_of(specimen.document, specimen.rows[0])
        room = {
            end: sum(getattr(term, end) != term.own for term in terms) for end in ("least", "most")
        }
        end = draw.choice([max(room, key=room.__getitem__)] * 4 + [*room])
        freed = draw.choice([0, 0.2, 0.3, 0.4, 0.5, 0.5, 0.5, 0.6, 0.7, 0.8, 1])
        chosen = draw.sample(terms, round(freed * len(terms)))
        total = sum((getattr(t, end) if t in chosen else t.own for t in terms), Fraction(0))
        nudges = [Fraction(0)] * 3 + [Fraction(1, 2), Fraction(self.number())]
        nudges += [Fraction(1, 2**130)] * ("extremes" in self.traits)
        return draw.choice([1, -1]) * draw.choice(nudges) - total

    def _general_columns(self, most: int | None) -> list[tuple[Entry, list[Cell]]]:
        width = min(most or 5, self.draw.choice([1, 2, 3, 3, 4, 4, 5]))
        if not self._trees:
            return [self.feature() for _ in range(width)]
        kinds = self.draw.choices(self.kinds, k=width)
        return [random_feature(self.draw, kind, self.sometimes) for kind in kinds]

    def _general(self, specimen: Specimen) -> Specimen:
        """With biases that make classes tie at the first row, or at some other point."""
        draw, several = self.draw, self._classes > 2
        if several:
            document = {k: v for k, v in specimen.document.items() if k != "tie"}
            labels = [f"c{k}" for k in range(self._classes)]
            specimen = Specimen(
                document | {"classes": labels, "bias": self.weight()}, specimen.rows
            )
        if self._trees:
            owners = [{"class": k} for k in range(self._classes)] if several else [{}] * 2
            trees = [
                owner | {"nodes": random_tree(draw, specimen.features, self.number)}
                for owner in owners * draw.randint(1, 2)
            ]
            specimen = specimen.having(version=2, trees=trees)
        truth, moved = GeneralTruth(specimen.document, specimen.rows[0]), draw.choice([0, 0.5, 0.8])
        point = [draw.choice(own) if draw.random() < moved else own[0] for own in truth.options]
        before = specimen.document["bias"] if several else [specimen.document["bias"]]
        biases = [
            format_number(
                Fraction(bias) - score - draw.choice([0, 0, 1]) * abs(Fraction(self.number()))
            )
            for bias, score in zip(before, truth.scores(point), strict=True)
        ]
        return specimen.having(bias=biases if several else biases[0])

    def specimen(self, most: int | None) -> Specimen:
        is_general = self._trees or self._classes > 2
        columns = self._general_columns(most) if is_general else self.columns(most)
        names = self._words([f"f{place}" for place in range(len(columns))])
        features = [{"name": name} | entry for name, (entry, _) in zip(names, columns, strict=True)]
        rows = [
            [self.draw.choice(cells) for _, cells in columns]
            for _ in range(self.draw.choice([1, 1, 2]))
        ]
        ties = {"tie": "positive"} if self.sometimes("tie-positive", 0.5) else {}
        distinct = [row for place, row in enumerate(rows) if row not in rows[:place]]
        specimen = Specimen(header(bias="0", **ties, features=features), distinct)
        if any(entry["kind"] == "curved" for entry in features):
            specimen = specimen.having(version=3)
        if is_general:
            return self._general(specimen)
        return specimen.having(bias=format_number(self._bias(specimen)))


class _BlockBuilder(_Builder):
    def _tied(self, specimen: Specimen) -> Specimen:
        """With biases that make classes tie, or nearly, where some features do their most or their least."""
        draw, truth = self.draw, truth_of(specimen.document, specimen.rows[0])
        assert isinstance(truth, BlockTruth)
        moved = draw.choice([0, 0.6, 0.8, 1, 1])
        points = list(
            product(*(own if draw.random() < moved else own[:1] for own in truth.options))
        )
        tried = draw.sample(points, min(len(points), draw.choice([1, 300, 300, 300])))
        if not (found := [truth.scores(point) for point in tried if truth.is_possible(point)]):
            return specimen
        # Mostly the tie goes against all the other points, so that a search must find that very one.
        is_highest = (specimen.document.get("tie") == "positive") == (draw.random() < 0.8)
        scores = max(found) if is_highest else min(found)
        nudges = (draw.choice([0, 0, 0, 0, 1]) * Fraction(self.number()) for _ in scores)
        biases = [format_number(nudge - score) for nudge, score in zip(nudges, scores, strict=True)]
        return specimen.having(bias=biases if len(biases) > 1 else biases[0])

    def specimen(self, most: int | None) -> Specimen:
        draw = self.draw
        kinds = draw.choices(self.kinds, k=min(most or 4, draw.choice([2, 3, 3, 4, 4])))
        columns = [random_block_feature(draw, kind, self.weight, self.sometimes) for kind in kinds]
        names = self._words([f"f{place}" for place in range(len(columns))])
        features = [{"name": name} | entry for name, (entry, _) in zip(names, columns, strict=True)]
        document = header(version=3, bias="0", features=features)
        if self._classes > 2:
            labels = [f"c{k}" for k in range(self._classes)]
            document |= {"classes": labels, "bias": ["0"] * len(labels)}
        elif self.sometimes("tie-positive", 0.5):
            document["tie"] = "positive"
        ties = {
            "joint": random_joints(draw, features, self.weight),
            "exclude": random_exclusions(draw, features),
        }
        document |= {key: entries for key, entries in ties.items() if entries}
        specimen = Specimen(document, [[draw.choice(cells) for _, cells in columns]])
        return self._tied(specimen) if has_blocks(document) else self.specimen(most)


def truths_of(specimen: Specimen) -> list[BinaryTruth | GeneralTruth]:
    return [truth_of(specimen.document, row) for row in specimen.rows]


def generate(seed: int, number: int, traits: frozenset[str], most: int | None = None) -> Specimen:
    """A case with at most ``most`` features. One that strays outside the traits is drawn again."""
    draws = (random.Random(f"{seed} {number} {attempt}") for attempt in count())
    sort = random.Random(f"{seed} {number}").random()
    curves = {"curved", "integer"} <= traits and sort < 0.12
    blocks = {"blocks", "integer", "additive"} <= traits and sort > 0.9
    for draw in draws:
        specimen = (_BlockBuilder if blocks else _Builder)(draw, traits, curves=curves).specimen(
            most
        )
        truths = truths_of(specimen)
        if traits_of(specimen, truths) <= traits and all(truth.prediction for truth in truths):
            return specimen
    raise AssertionError("the draws are endless")
