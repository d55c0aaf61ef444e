"""Enumeration in plain big integers: the reference for the vectorised path, and its upper half.

Take the gaps in descending order until the threshold is reached. The last one taken is the
smallest, and it was needed, so the set is minimal. Then give back the latest gap that can be
spared, meaning that the gaps after it can still make up the need, and descend again. No descent
fails, so two results are at most 2n steps apart, and the only state is the current path.

Source: Proposition 2 of Marques-Silva et al., NeurIPS 2020.
"""

from collections.abc import Iterator

from xlcverify.engine.threshold.reduction import Threshold


def walk(problem: Threshold, depth: int) -> Iterator[tuple[int, int]]:
    """Each way to begin a minimal set among the first ``depth`` gaps, and what it still needs."""
    gaps, features, rest, need = problem.gaps, problem.features, problem.rest, problem.need
    if rest[0] < need:
        return
    path: list[int] = []
    mask = place = 0
    while True:
        while need > 0 and place < depth:
            path.append(place)
            mask ^= 1 << features[place]
            need -= gaps[place]
            place += 1
        yield mask, need
        while True:
            if not path:
                return
            place = path.pop()
            mask ^= 1 << features[place]
            need += gaps[place]
            place += 1
            if rest[place] >= need:
                break


def minimal_sets(problem: Threshold) -> Iterator[int]:
    """Every minimal set, a smallest one first."""
    return (mask for mask, _ in walk(problem, len(problem.gaps)))
