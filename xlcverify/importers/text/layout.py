"""Where a pipeline's documents go: straight to a vectoriser, or to one within a ColumnTransformer."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from xlcverify.importers.scikit_learn.fitted import is_passthrough, kind_of, refusal
from xlcverify.importers.scikit_learn.wrappers import parts_of
from xlcverify.importers.text.vectorisers import VECTORISERS, Vectorised, after_step, vectorised_by

_DENSE_WIDTH = 1000


@dataclass(frozen=True)
class Branch:
    """The way of the input column ``source``: its ``counts``, then ``steps``, times ``weight``."""

    source: int
    counts: Vectorised
    steps: Sequence[Any]
    weight: float = 1.0
    start: int = 0  # Where its outputs begin among those of a ColumnTransformer.


@dataclass(frozen=True)
class Layout:
    """``later`` are the steps on all the outputs together.

    With a ColumnTransformer, ``names`` are its input columns and ``width`` counts its outputs.
    ``others`` is a copy of it without the documents, and ``other_places`` has where its outputs are.
    """

    branches: Sequence[Branch]
    later: Sequence[Any] = ()
    names: Sequence[str] | None = None
    width: int | None = None
    others: Any = None
    other_places: Sequence[int] = ()


def flattened(steps: Sequence[Any]) -> Iterator[Any]:
    for step in steps:
        if kind_of(step) == "Pipeline":
            yield from flattened([part for _, part in step.steps])
        elif kind_of(step) == "FrozenEstimator":
            yield from flattened([step.estimator])
        elif not is_passthrough(step):
            yield step


def _inner_steps(step: Any) -> list[Any]:
    if kind_of(step) == "FeatureUnion":
        return [part for _, part in step.transformer_list]
    if kind_of(step) == "ColumnTransformer":
        return [part for _, part, _ in getattr(step, "transformers_", step.transformers)]
    return []


def _has_vectoriser(steps: Sequence[Any]) -> bool:
    return any(
        kind_of(step) in VECTORISERS or _has_vectoriser(_inner_steps(step))
        for step in flattened(steps)
    )


def reads_text(estimator: Any) -> bool:
    return _has_vectoriser(parts_of(estimator).steps)


def _refusal_of_first(step: Any) -> Exception:
    if _has_vectoriser([step]):
        why = "it joins vectorisers or nests them, and a column has one set of rules for its terms"
        return refusal(step, why, "give each column of documents one vectoriser of its own")
    why = "it comes before the vectoriser, and a model file cannot hold what it does to a document"
    return refusal(step, why, "apply it before fitting, and to the documents that you explain")


def _counts_and_rest(steps: Sequence[Any]) -> tuple[Vectorised, list[Any]]:
    first, *rest = flattened(steps)
    if kind_of(first) not in VECTORISERS:
        raise _refusal_of_first(first)
    counts = vectorised_by(first)
    while rest and (further := after_step(counts, rest[0])) is not None:
        counts = further
        del rest[0]
    return counts, rest


def _without_documents(step: Any, width: int) -> Any:
    others = copy.copy(step)
    if width <= _DENSE_WIDTH:  # SciPy cannot stack parts as sparse if all that are left are dense.
        others.sparse_output_ = False
    others.transformers_ = [
        (name, "drop" if _has_vectoriser([part]) else part, columns)
        for name, part, columns in step.transformers_
    ]
    return others


def _of_columns(step: Any, later: Sequence[Any]) -> Layout:
    if not hasattr(step, "feature_names_in_"):
        raise refusal(step, "it does not know its columns' names", "fit it on a frame")
    branches, other_places, sources = [], list[int](), list[int]()
    for name, part, _ in step.transformers_:
        span, columns = step.output_indices_[name], step._transformer_to_input_indices[name]
        if span.start == span.stop:
            continue
        sources += columns
        if _has_vectoriser([part]):
            weight = float((step.transformer_weights or {}).get(name, 1))
            branches.append(Branch(columns[0], *_counts_and_rest([part]), weight, span.start))
        else:
            other_places += range(span.start, span.stop)
    names = [str(name) for name in step.feature_names_in_]
    for branch in branches:
        if sources.count(branch.source) > 1:
            why = f"it uses the documents in {names[branch.source]!r} twice, and a column has one set of rules"
            raise refusal(step, why, "give that column to one vectoriser alone")
    width = max(span.stop for span in step.output_indices_.values())
    others = _without_documents(step, len(other_places)) if other_places else None
    return Layout(branches, later, names, width, others, other_places)


def layout_of(steps: Sequence[Any]) -> Layout:
    first, *later = flattened(steps)
    if kind_of(first) == "ColumnTransformer" and _has_vectoriser([first]):
        return _of_columns(first, later)
    return Layout([Branch(0, *_counts_and_rest(steps))])
