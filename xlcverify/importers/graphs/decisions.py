"""How a stored model chooses its class, in the terms of an exact model."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.sums import are_opposite, logistic_of_each, without_links
from xlcverify.model.classifier import Tie
from xlcverify.support.errors import InputError

MAX_CLASSES = 200


@dataclass(frozen=True)
class Decision:
    """Two classes share one score, and more have one each.

    ``shown`` are numbers that the file's evaluator gives too. With a ``cut``, the second class wins
    where the last of them reaches it. ``blur`` is the rounding of any link. ``squeezed`` is one of
    the logistic functions through which several scores pass before they are compared, if they do.
    """

    classes: tuple[str, ...]
    scores: tuple[Node, ...]
    shown: tuple[Node, ...]
    tie: Tie = "negative"
    cut: float | None = None
    blur: float = 0.0
    squeezed: Node | None = None


def require_few_classes(count: int) -> None:
    if not 2 <= count <= MAX_CLASSES:
        raise InputError(f"it has {count:,} classes; give a model with 2 to {MAX_CLASSES}")


def from_cut(graph: Graph, classes: Sequence[str], shown: Sequence[Node], cut: float) -> Decision:
    if len(classes) != 2:
        raise InputError(f"it has {len(classes)} classes; leave out the threshold")
    score, blur = without_links(graph, graph.apply("-", shown[-1], cut))
    return Decision(tuple(classes), (score,), tuple(shown), "positive", cut, blur)


def from_greatest(
    graph: Graph,
    classes: Sequence[str],
    rivals: Sequence[Node],
    shown: Sequence[Node],
    tie: Tie = "negative",
) -> Decision:
    """The class with the greatest of the rivals wins. Of several classes, the first wins a tie."""
    require_few_classes(len(classes))
    if len(classes) == 2:
        lead = graph.apply("-", rivals[1], rivals[0])
        if are_opposite(
            graph, *rivals
        ):  # An export writes the estimator's one score s as -s and s.
            lead = graph.apply("*", lead, 0.5)
        score, blur = without_links(graph, lead)
        return Decision(tuple(classes), (score,), tuple(shown), tie, blur=blur)
    links = logistic_of_each(rivals)
    if links is None:
        return Decision(tuple(classes), tuple(rivals), tuple(shown))
    scores = tuple(link.operands[0] for link in links)
    return Decision(tuple(classes), scores, tuple(shown), squeezed=links[0])
