"""The checker's count without a list, where gaps are equal or differ only past the 30th digit.

Random weights seldom do that in a way that changes a share. So a case's gaps only seed a model of
switches, in which each occurs three times: twice alike, and once larger by 1 in 10**35.
"""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from xlcverify.checker.binary import BinaryModel, BinaryRow
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.path_counts import count_axps
from xlcverify.fuzzing.trial import require_equal

_MAGNIFIED = 10**35


def _switches(gaps: dict[str, int], goal: int) -> BinaryRow:
    """A row in which a set is sufficient exactly if its gaps reach the goal."""
    features = [
        {"name": name, "kind": "categorical", "weights": {"off": "0", "on": str(gap)}}
        for name, gap in gaps.items()
    ]
    head = {"format": "xlcverify-model", "version": 1, "classes": ["no", "yes"]}
    document = head | {"bias": str(1 - goal), "features": features}
    model = read_model_file(json.dumps(document).encode()).model
    assert isinstance(model, BinaryModel)
    return BinaryRow(model, dict.fromkeys(gaps, "on"))


def _minimal_sets(gaps: dict[str, int], goal: int) -> list[tuple[str, ...]]:
    found = []
    for size in range(1, len(gaps) + 1):
        for names in combinations(gaps, size):
            spare = sum(gaps[name] for name in names) - goal
            if spare >= 0 and all(gaps[name] > spare for name in names):
                found.append(names)
    return found


def require_close_gaps_are_told_apart(seeds: Sequence[int]) -> None:
    sizes = [seed % 1000 + 1 for seed in seeds[:2]]
    values = [size * _MAGNIFIED + extra for size in sizes for extra in (1, 0, 0)]
    gaps = {f"f{index}": gap for index, gap in enumerate(values)}
    for tied in range(1, len(values)):
        goal = sum(values[:tied])
        axps = _minimal_sets(gaps, goal)
        tally = count_axps(_switches(gaps, goal))
        what = f"check.py's count with the gaps {values} and the goal {goal}"
        require_equal(what, tally.axps, len(axps))
        for name in gaps:
            true = Counter(len(axp) for axp in axps if name in axp)
            require_equal(f"{what}, for {name}", +tally.holding[name], true)
