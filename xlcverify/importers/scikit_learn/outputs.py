"""An output of the steps so far: which input column it depends on, and in what way."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import (
    UNDEFINED,
    Node,
    X,
    leaf,
    level,
    matched,
    nodes_of,
    number,
    select,
)
from xlcverify.importers.scikit_learn.fitted import refusal

_NO_ONE_SOURCE = -1


@dataclass(frozen=True)
class Output:
    """A ``linear`` output is ``slope * x + offset``, clipped to [``low``, ``high``].

    A ``stepped`` one is constant between points near ``edges``, and a ``coded`` one is a function
    of ``categories``. ``codes`` are numbers that an imputer treats as missing. Intermediate values
    stay within ``abs(slope * x) + size``, over ``roundings`` float operations.

    Any other function of a number is a ``formula``, and only its ``graph`` describes it. The linear and
    stepped outputs have a graph too, for when their column has such an output beside them.
    ``wrapping`` are the parts of it that are computed in the column's own type, if that is an integer's.

    A ``joint`` one reads several columns. It has no ``source``, and its graph is over ``Leaf``s.
    Its graph holds only where none of the ``skipped`` parts is missing.

    One that ``is_users`` went through a user's own code.
    Nothing is known of a ``tabled`` one but its column, and ``untraced`` says why.

    A coded output that ``is_partial`` may tell apart values that are not among its categories.
    One that ``lists_data`` does not, but the data's values are to be listed beside them.
    ``name`` is its column's, if the estimator knows it.
    """

    source: int
    form: Literal["linear", "stepped", "coded", "formula", "tabled", "joint"] = "linear"
    slope: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    low: Fraction | None = None
    high: Fraction | None = None
    edges: tuple[float, ...] = ()
    categories: tuple[object, ...] = ()
    imputed: bool = False
    codes: tuple[object, ...] = ()
    size: float = 0.0
    roundings: int = 0
    graph: Node = X
    wrapping: frozenset[Node] = frozenset()
    skipped: frozenset[Node] = frozenset()
    is_partial: bool = False
    lists_data: bool = False
    untraced: str = ""
    is_users: bool = False
    name: str = ""

    @property
    def column_name(self) -> str:
        return self.name or f"x{self.source}"

    @property
    def is_raw(self) -> bool:
        is_unclipped = self.low is None and self.high is None
        return (
            self.form not in ("formula", "tabled", "joint")
            and self.slope == 1
            and not self.offset
            and is_unclipped
        )

    def through(self, function: Callable[[Node], Node]) -> "Output":
        """A function of a stepped or a coded output is another such, whose values probing finds."""
        if self.form in ("stepped", "coded", "tabled"):
            return self
        form: Literal["joint", "formula"] = "joint" if self.form == "joint" else "formula"
        return replace(self, form=form, graph=function(self.graph))

    def stepping(self, edges: Sequence[float], values: Sequence[float], *, right: bool) -> "Output":
        """As ``cut``, by a step whose ``values`` in the bins are known. With ``right`` a bin has its upper edge."""
        if self.form != "joint":
            return self.cut(edges)
        knots = sorted(set(map(float, edges)))
        branches = [number(values[0])]
        for knot in knots:
            before, after = bisect_left(edges, knot), bisect_right(edges, knot)
            branches += [number(values[before if right else after]), number(values[after])]
        return self.through(lambda value: select(value, knots, branches, if_nan=UNDEFINED))

    def standardised(self, centre: Fraction, scale: Fraction) -> "Output":
        def function(value: Node) -> Node:
            return functions.standardised(value, float(centre), float(scale))

        return self._on_line(1 / scale, -centre / scale, function)

    def scaled(self, factor: Fraction, shift: Fraction = Fraction(0)) -> "Output":
        def function(value: Node) -> Node:
            product = functions.multiply(value, number(float(factor)))
            return functions.add(product, number(float(shift))) if shift else product

        return self._on_line(factor, shift, function)

    def _on_line(
        self, factor: Fraction, shift: Fraction, function: Callable[[Node], Node]
    ) -> "Output":
        if self.form != "linear":
            return self.through(function)
        low, high = (None if end is None else end * factor + shift for end in (self.low, self.high))
        return replace(
            self,
            slope=self.slope * factor,
            offset=self.offset * factor + shift,
            low=low if factor >= 0 else high,
            high=high if factor >= 0 else low,
            size=self.size * abs(float(factor)) + abs(float(shift)),
            roundings=self.roundings + 2,
            graph=function(self.graph),
        )

    def clipped(self, low: Fraction, high: Fraction) -> "Output":
        """Clipping twice is clipping once, to the first range as the second one clips it."""

        def function(value: Node) -> Node:
            return functions.clipped(value, float(low), float(high))

        if self.form != "linear":
            return self.through(function)
        return replace(
            self,
            graph=function(self.graph),
            low=low if self.low is None else min(max(self.low, low), high),
            high=high if self.high is None else max(min(self.high, high), low),
        )

    def cut(self, levels: Sequence[float]) -> "Output":
        if self.form != "linear":
            return self.through(lambda value: matched(value, levels))
        edges = [float(edge) for edge in levels if math.isfinite(edge) and self.slope]
        if self.offset or self.slope != 1:
            edges = [float((Fraction(edge) - self.offset) / self.slope) for edge in edges]
        return replace(self, form="stepped", edges=tuple(edges), graph=matched(self.graph, levels))

    def coded(self, step: Any, categories: Sequence[object]) -> "Output":
        if self.form != "linear":
            numbers = [float(value) for value in categories if isinstance(value, int | float)]
            if_nan = level("nan") if any(map(math.isnan, numbers)) else UNDEFINED
            return self.through(lambda value: matched(value, numbers, if_nan=if_nan))
        if not self.is_raw:
            raise refusal(
                step,
                "it takes scaled numbers as categories",
                "encode the column before it is scaled",
            )
        return replace(self, form="coded", categories=tuple(categories))


@dataclass(frozen=True, eq=False)
class Leaf:
    """An output of one column, which is the input at this ``place`` of a step that joins it with others."""

    owner: Any
    place: int
    output: Output


def operands_of(owner: Any, inputs: Sequence[Output]) -> list[Node]:
    """What stands for each of a step's inputs in a graph of several columns."""
    return [
        given.graph if given.form == "joint" else leaf(Leaf(owner, place, given))
        for place, given in enumerate(inputs)
    ]


def leaves_in(*graphs: Node) -> list[Leaf]:
    return [node.detail for node in nodes_of(*graphs) if node.operator == "leaf"]


def sources_in(graph: Node) -> list[int]:
    return sorted({own.output.source for own in leaves_in(graph)})


def are_of_one_column(outputs: Sequence[Output]) -> bool:
    return all(output.source == outputs[0].source != _NO_ONE_SOURCE for output in outputs)


def joint_output(
    graph: Node,
    read: Sequence[Output],
    wrapping: frozenset[Node] = frozenset(),
    skipped: frozenset[Node] = frozenset(),
) -> Output:
    """``read`` are the inputs that went into it."""
    earlier = (own.wrapping for own in read if own.form == "joint")
    is_users = any(own.is_users for own in read)
    return Output(
        _NO_ONE_SOURCE,
        "joint",
        graph=graph,
        wrapping=wrapping.union(*earlier),
        skipped=skipped.union(*(own.skipped for own in read)),
        is_users=is_users,
    )


def product_of(factors: Sequence[Output]) -> Output:
    """Of outputs of one column."""
    first, *others = factors
    coded = [factor for factor in factors if factor.form == "coded"]
    if coded or not others:
        return (coded or factors)[0]
    return replace(
        first,
        form="formula",
        graph=reduce(functions.multiply, (factor.graph for factor in factors)),
        wrapping=frozenset().union(*(factor.wrapping for factor in factors)),
        imputed=any(factor.imputed for factor in factors),
        codes=tuple(dict.fromkeys(code for factor in factors for code in factor.codes)),
    )


def raw_outputs(width: int, names: Sequence[str] | None) -> list[Output]:
    """The columns as the first step gets them."""
    return [Output(index, name=names[index] if names else "") for index in range(width)]


def tabled(outputs: Sequence[Output], reasons: Mapping[int, str]) -> list[Output]:
    """With all the outputs of these columns tabled, but for those that have categories."""
    return [
        replace(output, form="tabled", is_partial=True, untraced=reasons[output.source])
        if output.source in reasons and output.form != "coded"
        else output
        for output in outputs
    ]


def guarded(table: Any, outputs: Sequence[Output], *, always: bool = False) -> Any:
    """A copy, if a user's function may write into the table that it gets."""
    if not always and not any(output.form == "formula" or output.is_partial for output in outputs):
        return table
    return table.clone() if hasattr(table, "iter_rows") else table.copy()
