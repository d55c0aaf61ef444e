"""One AXp of XGBoost on `adult`: the search, its checks, and Veritas if that is installed."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import pandas as pd
from common import Setup, main, table
from xgboost import XGBClassifier

import xlcverify as xv

ROWS = 50


def _fitted(setup: Setup, trees: int) -> tuple[XGBClassifier, pd.DataFrame]:
    """Categories are given as their codes, since Veritas has no splits on sets."""
    frame = pd.read_csv(setup.data / "tables" / "adult.csv.gz", keep_default_na=False)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name], sort=True)[0]
    rows, labels = frame.iloc[:, :-1].astype(float), frame.iloc[:, -1]
    return XGBClassifier(n_estimators=trees, n_jobs=1).fit(rows, labels), rows


def _veritas_axp(ensemble: Any, order: list[int], row: list[float]) -> list[int]:
    """By deletion. Each search stops at the first point, or bound, that settles its question."""
    import numpy as np
    import veritas

    is_positive = ensemble.eval(np.array([row]))[0, 0] > 0
    kinds = veritas.HeuristicType

    def suffices(fixed: list[int]) -> bool:
        config = veritas.Config(kinds.MIN_OUTPUT if is_positive else kinds.MAX_OUTPUT)
        config.ignore_state_when_worse_than = 0.0
        config.stop_when_num_solutions_exceeds = 1
        box = {place: veritas.Interval.constant(row[place]) for place in fixed}
        search = config.get_search(ensemble, box)
        while search.steps(1000) == veritas.StopReason.NONE:
            pass
        return not search.num_solutions()

    fixed = list(order)
    for place in reversed(order):
        if suffices(fewer := [own for own in fixed if own != place]):
            fixed = fewer
    return fixed


def _seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def _line(setup: Setup, trees: int, count: int) -> list[object]:
    fitted, rows = _fitted(setup, trees)
    model = xv.from_xgboost(fitted, rows[:2000], unseen=False)
    first, *chosen = rows.iloc[random.Random(0).sample(range(len(rows)), count + 1)].values.tolist()
    xv.explain(model, first)  # The engine and the oracles arrange the trees once.
    peer = None
    if find_spec("veritas"):
        import veritas

        peer = veritas.get_addtree(fitted, silent=True)
    searches, checks, peers, certified, same = [], [], [], 0, 0
    for row in chosen:
        unchecked, _ = _seconds(partial(xv.explain, model, row, check=False))
        checked, result = _seconds(partial(xv.explain, model, row))
        searches.append(unchecked)
        checks.append(checked - unchecked)
        certified += result.certified
        if peer is not None:
            seconds, axp = _seconds(partial(_veritas_axp, peer, _order_of(model, row), row))
            peers.append(seconds)
            same += {rows.columns[place] for place in axp} == set(result.explanations[0])
    ratio = statistics.median(
        check / search for check, search in zip(checks, searches, strict=True)
    )
    own = [
        statistics.median(searches),
        max(searches),
        statistics.median(checks),
        max(checks),
        ratio,
    ]
    return [
        trees,
        count,
        certified,
        *own,
        *([statistics.median(peers), max(peers), same] if peers else []),
    ]


def _order_of(model: xv.Model, row: list[float]) -> list[int]:
    """The engine's, so that both loops ask the same questions."""
    from xlcverify.engine.trees.forest import Forest
    from xlcverify.formats.tables.frames import rows_of
    from xlcverify.model.rows import read_row

    return list(Forest([read_row(model, next(rows_of(row, model)))]).order)


def _table(*lines: list[object]) -> None:
    header = [
        "trees",
        "rows",
        "certified",
        "search, median s",
        "slowest",
        "checks, median s",
        "slowest",
        "median ratio",
    ]
    table([*header, "Veritas, median s", "slowest", "the same AXp"][: len(lines[0])], lines)


def default(setup: Setup) -> None:
    """XGBoost's defaults: 100 trees of depth 6"""
    _table(_line(setup, 100, ROWS))


def large(setup: Setup) -> None:
    """500 such trees"""
    _table(_line(setup, 500, 10))


if __name__ == "__main__":
    main(default, large)
