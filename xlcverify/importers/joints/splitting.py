"""Outputs of several columns, taken apart into a weighted sum of what cannot be added up any further.

A piece that reads one column becomes an output of that column, after the estimator's own outputs.
So a sum or a difference of columns leaves no joint term at all.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.formulas.graph import ONE, UNDEFINED, Node, X, nodes_of, substituted
from xlcverify.importers.joints.branches import is_exact, kink_of
from xlcverify.importers.joints.evaluation import EVALUATED, InputsOf, LeafValues, evaluated
from xlcverify.importers.joints.refusals import ADD_BEFORE, BIN_BEFORE, BIN_PLAINLY, refused
from xlcverify.importers.scikit_learn.outputs import Output, leaves_in, sources_in


class Addend(NamedTuple):
    """A constant is so many times the graph ``ONE``. ``depth`` counts the roundings on its way to the sum."""

    factor: Fraction
    graph: Node
    depth: int


def _constant(node: Node) -> Fraction | None:
    if node.varies or not np.isfinite(value := evaluated(node)):
        return None
    return Fraction(float(value))


def addends_of(
    node: Node, whole: Node | None = None, factor: Fraction = Fraction(1), depth: int = 0
) -> Iterator[Addend]:
    """``whole`` is a graph that is not to be taken apart."""
    if (constant := _constant(node)) is not None:
        yield Addend(factor * constant, ONE, depth)
        return
    operator = None if node is whole else node.operator
    weighted: list[tuple[Node, Fraction]] = []
    if operator in ("float32", "reordered"):
        weighted = [(node.operands[0], factor)]
    elif operator in ("+", "-"):
        left, right = node.operands
        weighted = [(left, factor), (right, factor if operator == "+" else -factor)]
    elif operator == "/" and (divisor := _constant(node.operands[1])):
        weighted = [(node.operands[0], factor / divisor)]
    elif operator == "*":
        for one, other in (node.operands, node.operands[::-1]):
            if (constant := _constant(other)) is not None:
                weighted = [(one, factor * constant)]
    if not weighted:
        yield Addend(factor, node, depth)
    for operand, own in weighted:
        yield from addends_of(operand, whole, own, depth + 1)


@dataclass
class Weight:
    """``size`` is that of the numbers which the estimator's sums pass through, for each unit of the graph."""

    value: Fraction = Fraction(0)
    size: float = 0.0


class Weights(NamedTuple):
    """Of one score: by the places of ``Split.outputs``, by joint piece, and for the bias."""

    values: list[Fraction]
    sizes: list[float]
    pieces: dict[Node, Weight]
    constant: Weight


def _require_operations(graph: Node) -> None:
    for node in nodes_of(graph):
        if node.operator == "level":
            why = "it is binned or encoded by a step whose values are known only for one column"
            raise refused(graph, why, BIN_PLAINLY)
        if node.operator in ("opaque", "unknown") and node is not UNDEFINED:
            raise refused(
                graph, node.detail, "write it with the operations that docs/transforms.md lists"
            )
        if node.operator not in EVALUATED and node is not UNDEFINED:
            why = "it goes through a spline or a normal quantile, which no joint term can hold"
            raise refused(graph, why, "bin it with KBinsDiscretizer instead, and fit again")


def _jumps_inexactly(node: Node) -> bool:
    if node.operator != "select" or is_exact(node.operands[0]) or kink_of(node):
        return False
    return len({branch for branch in node.operands[2:] if branch.operator == "number"}) > 1


def _carriers(graph: Node) -> Iterator[Output]:
    """Outputs that say what the columns' features must hold: categories, or bounds and a missing value."""
    texts = defaultdict(list)
    for node in nodes_of(graph):
        if node.operator == "is":
            texts[node.operands[0].detail].append(node.detail)
    for leaf in leaves_in(graph):
        given = replace(leaf.output, imputed=True)
        if given.form == "coded":
            yield given
        elif leaf in texts:
            yield replace(given, form="coded", categories=tuple(texts[leaf]), is_partial=True)
        else:
            plain = Output(given.source, imputed=True, codes=given.codes, name=given.name)
            yield replace(plain, lists_data=given.lists_data)


def _own_output(graph: Node, whole: Node) -> Output:
    """For a piece of the ``whole`` that reads one column."""
    if graph.operator == "leaf":
        given: Output = graph.detail.output
        return replace(given, imputed=True)
    carriers = list(_carriers(graph))
    if coded := [carrier for carrier in carriers if carrier.form == "coded"]:
        categories = tuple(value for carrier in coded for value in carrier.categories)
        is_partial = len(coded) < len(carriers) or any(carrier.is_partial for carrier in coded)
        return replace(coded[0], categories=categories, is_partial=is_partial)
    if any(map(_jumps_inexactly, nodes_of(graph))):
        raise refused(whole, "it adds up jumps that come after a log or a power", BIN_BEFORE)
    if any(leaf.output.form == "tabled" for leaf in leaves_in(graph)):
        raise refused(
            whole, "one of its columns comes from a step that cannot be traced", ADD_BEFORE
        )
    inner = {node: node.detail.output.graph for node in nodes_of(graph) if node.operator == "leaf"}
    codes = tuple(dict.fromkeys(code for carrier in carriers for code in carrier.codes))
    return replace(carriers[0], form="formula", graph=substituted(graph, inner), codes=codes)


class Split:
    """``outputs`` each read one column, and ``pieces`` are the graphs that read several."""

    def __init__(self, outputs: Sequence[Output], inputs_of: InputsOf) -> None:
        self.inputs_of = inputs_of
        self.joined = {place: o for place, o in enumerate(outputs) if o.form == "joint"}
        self._kept = [place for place in range(len(outputs)) if place not in self.joined]
        self._addends: dict[int, list[Addend]] = {}
        self._parts: dict[Node, Output] = {}
        pieces: dict[Node, None] = {}
        for place, output in self.joined.items():
            _require_operations(output.graph)
            self._addends[place] = list(addends_of(output.graph))
            for _, graph, _ in self._addends[place]:
                if len(sources_in(graph)) == 1:
                    self._parts[graph] = _own_output(graph, output.graph)
                elif graph is not ONE:
                    pieces[graph] = None
        self.pieces = list(pieces)
        self._carriers = list(dict.fromkeys(own for piece in pieces for own in _carriers(piece)))
        self.outputs = [outputs[place] for place in self._kept]
        self.outputs += [*self._parts.values(), *self._carriers]
        graphs = [output.graph for output in self.joined.values()]
        self.leaves = leaves_in(*graphs)
        by_users = (output.graph for output in self.joined.values() if output.is_users)
        self.by_users_code = {leaf.output.source for leaf in leaves_in(*by_users)}
        inner = [leaf.output.graph for leaf in self.leaves if leaf.output.graph is not X]
        self.is_narrow = any(node.operator == "float32" for node in nodes_of(*graphs, *inner))
        # A sum in another order may take any addend through as many roundings as there are addends.
        self.roundings = len(self.joined) + max(
            len(addends) + max(addend.depth for addend in addends)
            for addends in self._addends.values()
        )

    def values(self, table: Any, given: Any) -> Any:
        """Of ``outputs``. ``given`` are the estimator's own for the table."""
        given = np.asarray(given.toarray() if hasattr(given, "toarray") else given, float)
        if given.shape[1] != len(self._kept) + len(self.joined) or not np.isfinite(given).all():
            raise ValueError("the steps give NaN, or other outputs than were traced")
        leaves = LeafValues(self.inputs_of, table)
        parts = [evaluated(graph, leaves) for graph in self._parts]
        nothing = np.zeros((len(given), len(self._carriers)))
        return np.column_stack([given[:, self._kept], *parts, nothing])

    def weights(self, values: Sequence[Fraction], sizes: Sequence[float]) -> Weights:
        """From those of the estimator's own outputs."""
        totals: defaultdict[Node, Weight] = defaultdict(Weight)
        for place, addends in self._addends.items():
            for factor, graph, _ in addends:
                totals[graph].value += values[place] * factor
                totals[graph].size += sizes[place] * abs(float(factor))
        own = [Weight(values[place], sizes[place]) for place in self._kept]
        own += [totals[graph] for graph in self._parts]
        own += [Weight() for _ in self._carriers]
        return Weights(
            [weight.value for weight in own],
            [weight.size for weight in own],
            {piece: totals[piece] for piece in self.pieces},
            totals[ONE],
        )
