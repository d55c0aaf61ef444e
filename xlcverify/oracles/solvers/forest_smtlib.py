"""The SMT-LIB encoding of trees, specified in ``encodings/``. It asserts that a class is not predicted.

A feature's cells are its ``candidates``: a value in each bin or category, its codes, and missing.
The Boolean ``c3_2`` says that feature 3 is in its cell 2 or a later one. The model's own splits say
which way each cell's value goes.

A tree's term is only bounded, on the side that the class's loss presses against, by the extreme
leaf under each node that is reached. Z3 then cuts a branch without descending to its leaves,
which was seven times as fast as nested ``ite``.
"""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby, pairwise

from xlcverify.model.classifier import Model, Value
from xlcverify.model.numeric import Numeric
from xlcverify.model.trees import Split, Tree, splits_of
from xlcverify.oracles.judges.witnesses import candidates
from xlcverify.oracles.solvers.smtlib import applied, numeral
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled


class ForestEncoding:
    def __init__(self, model: Model, winner: int, budget: Budget) -> None:
        self._features = model.features
        trees = [tree for score in model.scores for tree in score.trees]
        tested = sorted({split.feature for split in splits_of(trees)})
        self.cells: dict[int, list[Value]] = {
            i: list(polled(candidates(model.features[i]), budget)) for i in polled(tested, budget)
        }
        self.variables = {
            i: [f"c{i}_{k}" for k in range(1, len(values))] for i, values in self.cells.items()
        }
        leaves = (node for tree in trees for node in tree.nodes if not isinstance(node, Split))
        self._scale = common_integers([*(score.bias for score in model.scores), *leaves])[1]
        self._tests: dict[tuple[object, ...], str] = {}
        lines = []
        for names in self.variables.values():
            lines += [f"(declare-const {name} Bool)" for name in names]
            lines += [f"(assert (=> {b} {a}))" for a, b in pairwise(names)]
        for k, score in enumerate(model.scores):
            parts = [numeral(score.bias * self._scale)]
            for t, tree in polled(enumerate(score.trees), budget, 16):
                favours = winner == (k if len(model.scores) > 1 else 1)
                lines += self._tree(f"t{k}_{t}", tree, budget, at_least=favours)
                parts.append(f"t{k}_{t}")
            lines.append(f"(define-fun score{k} () Real {applied('+', parts, '0')})")
        self.setup = "".join(f"{line}\n" for line in lines) + _loses(model, winner)

    def within(self, index: int, first: int, last: int) -> list[str]:
        """The literals that put a feature in a run of its cells."""
        names = self.variables[index]
        return [*names[max(0, first - 1) : first], *(f"(not {n})" for n in names[last : last + 1])]

    def _passing_runs(self, split: Split) -> list[range]:
        """The runs of neighbouring cells that go the split's way."""
        feature, values = self._features[split.feature], self.cells[split.feature]
        if not isinstance(feature, Numeric):
            groups = groupby(range(len(values)), lambda place: split.passes(values[place]))
            runs = [[*run] for passes, run in groups if passes]
            return [range(run[0], run[-1] + 1) for run in runs]
        # The bins ascend, so those that pass come first. The cells after them count as missing.
        bins = len(feature.pieces)
        passing = bisect_left(values, True, hi=bins, key=lambda value: not split.passes(value))
        absent = range(bins, len(values)) if split.passes(None) else range(0)
        if passing == bins and absent:
            return [range(len(values))]
        return [run for run in (range(passing), absent) if run]

    def _test(self, split: Split) -> str:
        key = split.feature, split.below, split.among, split.missing
        if key not in self._tests:
            runs = self._passing_runs(split)
            spans = (applied("and", self.within(split.feature, r[0], r[-1]), "true") for r in runs)
            self._tests[key] = applied("or", spans, "false")
        return self._tests[key]

    def _tree(self, name: str, tree: Tree, budget: Budget, *, at_least: bool) -> list[str]:
        extreme, sign = (min, ">=") if at_least else (max, "<=")
        bounds: dict[int, Fraction] = {}
        for at, node in reversed(list(enumerate(tree.nodes))):
            bounds[at] = (
                extreme(bounds[node.yes], bounds[node.no]) if isinstance(node, Split) else node
            )
        lines = [f"(declare-const {name} Real)"]
        pending: list[tuple[int, list[str], Fraction | None]] = [(0, [], None)]
        for at, path, inherited in polled(pending, budget):
            if bounds[at] != inherited:
                bound = f"({sign} {name} {numeral(bounds[at] * self._scale)})"
                lines.append(f"(assert (=> {applied('and', path, 'true')} {bound}))")
            if isinstance(node := tree.nodes[at], Split):
                pending.append((node.yes, [*path, self._test(node)], bounds[at]))
                pending.append((node.no, [*path, f"(not {self._test(node)})"], bounds[at]))
        return lines


def _loses(model: Model, winner: int) -> str:
    if len(model.scores) == 1:
        positive = f"({'>=' if model.tie == 'positive' else '>'} score0 0)"
        return f"(assert {f'(not {positive})' if winner else positive})\n"
    rivals = (k for k in range(len(model.scores)) if k != winner)
    beaten = (f"({'>=' if k < winner else '>'} score{k} score{winner})" for k in rivals)
    return f"(assert {applied('or', beaten, 'false')})\n"


def query(literals: Iterable[str]) -> str:
    return f"(check-sat-assuming ({text}))\n" if (text := " ".join(literals)) else "(check-sat)\n"
