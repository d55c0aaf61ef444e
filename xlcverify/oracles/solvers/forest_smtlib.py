"""The SMT-LIB encoding of trees, specified in ``encodings/``. It asserts that a class is not predicted.

A feature's cells are its ``candidates``: a value in each bin or category, its codes, and missing.
The Boolean ``c3_2`` says that feature 3 is in its cell 2 or a later one. The splits say which way
each cell's value goes.

A tree's term is only bounded, on the side that the class's loss presses against, by the extreme
leaf under each node that is reached. Z3 then cuts a branch without descending to its leaves,
which was seven times as fast as nested ``ite``.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import POSITIVE, Model
from xlcverify.oracles.meaning.tree_cells import CellTest, TreeCells
from xlcverify.oracles.meaning.trees import Split, Tree
from xlcverify.oracles.solvers.smtlib import applied, numeral
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled


class _Visit(NamedTuple):
    """A node, the tests on the way to it, and the bound that its parent has asserted already."""

    place: int
    path: list[str]
    inherited: Fraction | None


class ForestEncoding:
    """``variables`` are by index, for the features that a split or an exclusion tests."""

    def __init__(self, model: Model, winner: int, cells: TreeCells, budget: Budget) -> None:
        self._cells, self._budget = cells, budget
        trees = [tree for score in model.scores for tree in score.trees]
        self.variables = {
            index: [f"c{index}_{place}" for place in range(1, len(values))]
            for index, values in cells.values.items()
        }

        biases = [score.bias for score in model.scores]
        leaves = [node for tree in trees for node in tree if not isinstance(node, Split)]
        _, self._scale = common_integers([*biases, *leaves])
        self._tests: dict[tuple[object, ...], str] = {}
        lines = [*self._declarations(), *self._scores(model, winner)]
        self.setup = "".join(f"{line}\n" for line in lines) + _loses(model, winner)

    def _declarations(self) -> list[str]:
        lines = []
        for names in self.variables.values():
            lines += [f"(declare-const {name} Bool)" for name in names]
            lines += [f"(assert (=> {later} {earlier}))" for earlier, later in pairwise(names)]
        return lines

    def _scores(self, model: Model, winner: int) -> list[str]:
        lines = []
        for place, score in enumerate(model.scores):
            its_class = POSITIVE if len(model.scores) == 1 else place
            parts = [numeral(score.bias * self._scale)]
            for number, tree in polled(enumerate(score.trees), self._budget, 16):
                name = f"t{place}_{number}"
                lines += self._tree(name, tree, at_least=its_class == winner)
                parts.append(name)
            lines.append(f"(define-fun score{place} () Real {applied('+', parts, '0')})")
        return lines

    def within(self, index: int, first: int, last: int) -> list[str]:
        """The literals that put a feature in a run of its cells."""
        names, literals = self.variables[index], []
        if first > 0:
            literals.append(names[first - 1])
        if last < len(names):
            literals.append(f"(not {names[last]})")
        return literals

    def _among(self, index: int, cells: int) -> str:
        """That a feature is in one of these cells, by runs of neighbours."""
        groups = groupby(enumerate(members(cells)), lambda pair: pair[1] - pair[0])
        runs = [[place for _, place in run] for _, run in groups]
        spans = (applied("and", self.within(index, run[0], run[-1]), "true") for run in runs)
        return applied("or", spans, "false")

    def excluding(self, tests: Iterable[CellTest]) -> str:
        met = applied("and", (self._among(*test) for test in tests), "true")
        return f"(assert (not {met}))\n"

    def _test(self, split: Split) -> str:
        key = split.feature, split.below, split.among, split.missing
        if key not in self._tests:
            self._tests[key] = self._among(split.feature, self._cells.passing(split))
        return self._tests[key]

    def _tree(self, name: str, tree: Tree, *, at_least: bool) -> list[str]:
        extreme, sign = (min, ">=") if at_least else (max, "<=")
        bounds: dict[int, Fraction] = {}
        for place in reversed(range(len(tree))):  # A node's children come after it.
            node = tree[place]
            if isinstance(node, Split):
                bounds[place] = extreme(bounds[node.yes], bounds[node.no])
            else:
                bounds[place] = node

        lines = [f"(declare-const {name} Real)"]
        visits = [_Visit(0, [], None)]
        for place, path, inherited in polled(visits, self._budget):
            node, bound = tree[place], bounds[place]
            if bound != inherited:
                bounded = f"({sign} {name} {numeral(bound * self._scale)})"
                lines.append(f"(assert (=> {applied('and', path, 'true')} {bounded}))")
            if isinstance(node, Split):
                test = self._test(node)
                visits.append(_Visit(node.yes, [*path, test], bound))
                visits.append(_Visit(node.no, [*path, f"(not {test})"], bound))
        return lines


def _loses(model: Model, winner: int) -> str:
    if len(model.scores) == 1:
        positive = f"({'>=' if model.tie_winner == POSITIVE else '>'} score0 0)"
        return f"(assert (not {positive}))\n" if winner == POSITIVE else f"(assert {positive})\n"
    rivals = (k for k in range(len(model.scores)) if k != winner)
    beaten = (f"({'>=' if k < winner else '>'} score{k} score{winner})" for k in rivals)
    return f"(assert {applied('or', beaten, 'false')})\n"


def query(literals: Iterable[str]) -> str:
    return f"(check-sat-assuming ({text}))\n" if (text := " ".join(literals)) else "(check-sat)\n"
