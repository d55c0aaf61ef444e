"""A node as a weighted sum of terms, and a decision as a sum that is compared with 0."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import LINKS, unit
from xlcverify.support.errors import InputError

_LINK_ROUNDINGS = 8
_MOST_BITS = 4096


@dataclass
class Share:
    """A term's part in a sum.

    ``size`` is its weight with no sign cancelling, and ``slack`` how far rounding can move the weight.
    """

    weight: Fraction = Fraction(0)
    size: float = 0.0
    slack: float = 0.0


class _Factor(NamedTuple):
    operand: Node
    value: Fraction
    error: float = 0.0


@dataclass(frozen=True)
class Sum:
    """``error`` bounds the rounding that the constants bring."""

    terms: dict[Node, Share]
    constant: Fraction
    size: float
    error: float

    @property
    def is_zero(self) -> bool:
        return not self.constant and not any(share.weight for share in self.terms.values())


def _number_in(constant: Node) -> float:
    if not isinstance(constant.value, float) or not math.isfinite(constant.value):
        raise InputError(
            f"{constant.origin} has a weight that is missing, infinite or NaN; fit the model again"
        )
    return constant.value


def _factors(node: Node) -> list[_Factor]:
    """The node as a weighted sum of its operands. It is empty if the node is no such sum."""
    if not node.operands:
        return []
    first, last = node.operands[0], node.operands[-1]
    match node.operation:
        case "+" | "round":
            return [_Factor(operand, Fraction(1)) for operand in node.operands]
        case "-":
            return [_Factor(first, Fraction(1)), _Factor(last, Fraction(-1))]
        case "*" if first.is_constant:
            return [_Factor(last, Fraction(_number_in(first)), first.error)]
        case "*" if last.is_constant:
            return [_Factor(first, Fraction(_number_in(last)), last.error)]
        case "/" if last.is_constant and (divisor := _number_in(last)):
            return [_Factor(first, 1 / Fraction(divisor), last.error / divisor / divisor)]
    return []


def _shares(result: Node) -> Iterator[tuple[Node, Share]]:
    """Weights flow from the result towards the columns. A node passes them on once it has them all."""
    shares = {result: Share(Fraction(1), 1.0)}
    pending = [(-result.order, result)]
    while pending:
        _, node = heapq.heappop(pending)
        share = shares.pop(node)
        if sum(map(int.bit_length, share.weight.as_integer_ratio())) > _MOST_BITS:
            raise InputError(f"{node.origin} is scaled too many times over; merge the factors")
        factors = _factors(node)
        if not factors:
            yield node, share
        slack = share.slack + max(1, len(factors) - 1) * unit(node.narrow) * share.size
        for operand, value, error in factors:
            if operand not in shares:
                shares[operand] = Share()
                heapq.heappush(pending, (-operand.order, operand))
            shares[operand].weight += share.weight * value
            shares[operand].size += share.size * abs(float(value))
            shares[operand].slack += slack * abs(float(value)) + share.size * error


def sum_of(result: Node) -> Sum:
    terms = {}
    constant, size, error = Fraction(0), 0.0, 0.0
    for node, share in _shares(result):
        if not node.is_constant:
            terms[node] = share
            continue
        value = _number_in(node)
        constant += share.weight * Fraction(value)
        size += share.size * abs(value)
        error += share.slack * abs(value) + share.size * node.error
    return Sum(terms, constant, size, error)


def are_opposite(graph: Graph, one: Node, other: Node) -> bool:
    return sum_of(graph.apply("+", one, other)).is_zero


class Unlinked(NamedTuple):
    """A score with the same sign as the one before. The link's rounding moves its 0 by up to ``blur``."""

    score: Node
    blur: float


def _through_link(graph: Graph, total: Sum, blur: float) -> Unlinked:
    """For a sum whose one term is a link."""
    ((link, share),) = total.terms.items()
    chance = float(-total.constant / share.weight) if share.weight else math.nan
    if not 0 < chance < 1:
        raise InputError(
            "it gives every row the same class; choose a threshold or cut-off that its probabilities pass"
        )
    doubt = (blur + total.error + share.slack) / abs(float(share.weight))
    doubt += _LINK_ROUNDINGS * unit(link.narrow)
    inverse = LINKS[link.operation].inverse
    cut, low, high = (float(inverse(p)) for p in (chance, chance - doubt, chance + doubt))
    if not math.isfinite(high - low):
        raise InputError(
            "it decides so near a probability of 0 or 1 that only rounding counts; choose another threshold"
        )
    (inner,) = link.operands
    score = graph.apply("-", inner, cut) if share.weight > 0 else graph.apply("-", cut, inner)
    return Unlinked(score, high - low + _LINK_ROUNDINGS * unit(False) * abs(cut))


def _mirrored(graph: Graph, total: Sum) -> Node | None:
    """The sum with one logistic function, if it has those of both z and -z."""
    if [node.operation for node in total.terms] != ["logistic", "logistic"]:
        return None
    (one, first), (other, second) = total.terms.items()
    if not are_opposite(graph, one.operands[0], other.operands[0]):
        return None
    scaled = graph.apply("*", float(first.weight - second.weight), one, narrow=one.narrow)
    return graph.apply("+", scaled, float(total.constant + second.weight), narrow=one.narrow)


def add_up_to_one(graph: Graph, one: Node, other: Node) -> bool:
    excess = sum_of(graph.apply("+", one, other, -1))
    mirrored = _mirrored(graph, excess)
    return excess.is_zero if mirrored is None else sum_of(mirrored).is_zero


def without_links(graph: Graph, score: Node) -> Unlinked:
    """A rising function of a sum passes a threshold just where the sum passes another."""
    unlinked = Unlinked(score, 0.0)
    while True:
        total = sum_of(unlinked.score)
        if (mirrored := _mirrored(graph, total)) is not None:
            total = sum_of(mirrored)
        if len(total.terms) != 1 or next(iter(total.terms)).operation not in LINKS:
            return unlinked
        unlinked = _through_link(graph, total, unlinked.blur)


def logistic_of_each(scores: Sequence[Node]) -> list[Node] | None:
    """The logistic function that each score is, if they all are one."""
    links: list[Node] = []
    for total in map(sum_of, scores):
        if total.constant or [share.weight for share in total.terms.values()] != [1]:
            return None
        links += total.terms
    return links if all(link.operation == "logistic" for link in links) else None
