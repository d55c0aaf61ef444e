"""The greatest value of a tree at one point, or of a weighted sum of it at two."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Variable
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.trees import Split, Tree, as_trees_see
from xlcverify.oracles.properties.boxes import variable_of
from xlcverify.oracles.properties.cells import Cell, is_inside
from xlcverify.oracles.properties.parties import Lead, Party
from xlcverify.oracles.properties.question import Question
from xlcverify.support.numbers import common_integers

Places = Mapping[Variable, int]
"""For each variable, the places of its cells as bits."""


class Branch(NamedTuple):
    column: str
    going_to_yes: int
    yes: int
    no: int


class CellTree:
    """A tree whose splits are sets of cells. Two with equal ``nodes`` are one function."""

    def __init__(self, nodes: tuple[Branch | Fraction, ...]) -> None:
        self.nodes = nodes
        self.columns = {node.column for node in nodes if isinstance(node, Branch)}
        leaves = [Fraction(0) if isinstance(node, Branch) else node for node in nodes]
        self.units, self.scale = common_integers(leaves)


def _goes_to_yes(party: Party, split: Split, cell: Cell) -> bool:
    seen = cell.seen_by(party)
    if not isinstance(seen, Interval):
        return split.says_yes(as_trees_see(party.feature(cell.column), seen))
    return split.below is not None and is_inside(seen, Interval(None, split.below, False, True))


class Forests:
    def __init__(self, question: Question, columns: Mapping[str, Sequence[Cell]]) -> None:
        self._question, self._columns = question, columns
        self._splits: dict[tuple[Party, Split], int] = {}
        self._distinct: dict[tuple[Branch | Fraction, ...], CellTree] = {}
        self._by_lead: dict[Lead, list[CellTree]] = {}

    def _branch(self, party: Party, split: Split) -> Branch:
        name, key = party.model.names[split.feature], (party, split._replace(yes=0, no=0))
        if key not in self._splits:
            going = (cell for cell in self._columns[name] if _goes_to_yes(party, split, cell))
            self._splits[key] = sum(1 << cell.place for cell in going)
        return Branch(name, self._splits[key], split.yes, split.no)

    def _cell_tree(self, party: Party, tree: Tree) -> CellTree:
        nodes = tuple(self._branch(party, n) if isinstance(n, Split) else n for n in tree)
        return self._distinct.setdefault(nodes, CellTree(nodes))

    def trees_of(self, lead: Lead) -> list[CellTree]:
        if lead not in self._by_lead:
            trees = lead.model.scores[0].trees
            self._by_lead[lead] = [self._cell_tree(lead.party, tree) for tree in trees]
        return self._by_lead[lead]

    def _leaves(self, tree: CellTree, places: Places, point: int) -> Iterator[tuple[int, Places]]:
        """Each that the point can reach, with the cells that take it there."""
        visits = [(0, places)]
        for at, left in visits:
            node = tree.nodes[at]
            if not isinstance(node, Branch):
                yield tree.units[at], left
                continue
            variable = variable_of(self._question, node.column, point)
            if yes := left[variable] & node.going_to_yes:
                visits.append((node.yes, {**left, variable: yes}))
            if no := left[variable] & ~node.going_to_yes:
                visits.append((node.no, {**left, variable: no}))

    def _is_in_order(self, places: Places) -> bool:
        name = self._question.rising
        if name is None:
            return True
        last_after = places[Variable(name, 1)].bit_length()
        return bool(places[Variable(name, 0)] % (1 << last_after))

    def greatest(self, tree: CellTree, factors: Mapping[int, Fraction], box: Places) -> Fraction:
        """``factors`` are by point. The second point goes down with what the first left of their shared cells."""
        places = {v: cells for v, cells in box.items() if v.column in tree.columns}
        whole, scale = common_integers(list(factors.values()))
        sums: list[tuple[int, Places]] = [(0, places)]
        for point, factor in zip(factors, whole, strict=True):
            sums = [
                (total + factor * leaf, narrower)
                for total, left in sums
                for leaf, narrower in self._leaves(tree, left, point)
            ]
        reads_rising = self._question.rising in tree.columns
        most = max(total for total, left in sums if not reads_rising or self._is_in_order(left))
        return Fraction(most, scale * tree.scale)
