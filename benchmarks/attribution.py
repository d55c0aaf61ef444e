"""FFA where enumeration cannot finish: speed, reach, the estimator's margin, and error against time."""

import json
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median

from common import Setup, main, model_of, table, timed, xlcverify

import xlcverify as xv

PLOT = Path(__file__).parents[1] / "docs" / "error-against-time.png"


def switches(weights: list[int], need: int) -> tuple[xv.Model, list[str]]:
    features = [
        {"name": f"f{i}", "kind": "categorical", "weights": {"off": 0, "on": w}}
        for i, w in enumerate(weights)
    ]
    return model_of(features, -need), ["on"] * len(weights)


def error(one: xv.Attribution, other: xv.Attribution) -> float:
    return max(abs(one.ffa[name] - other.ffa[name]) for name in one.ffa)


def count(setup: Setup) -> None:
    """spam_48 row 1, as a whole command, against xpxlc's rate over a million AXps"""
    run = xlcverify("ffa", *setup.nbc_files("spam_48"), "--rows", 1, "--no-check", "--json")
    total = int(json.loads(run.output)["count"])
    peer = setup.run_xpxlc("spam_48", "-x", "-s", "-n", 10**6)
    listing = peer.seconds * total / 10**6 if peer else math.nan
    table(
        [f"{total:,} AXps", "seconds", "times as fast", "peak MB"],
        [
            ["xpxlc -x -s, extrapolated", listing, 1, ""],
            ["xlcverify ffa", run.seconds, listing / run.seconds, run.megabytes],
        ],
    )


def reach(setup: Setup) -> None:
    """ffa with its defaults, unchecked"""
    sample = ",".join(map(str, random.Random(0).sample(range(1, 3681), 100)))
    mnist = setup.data / "mnist"
    lines = []
    for name, arguments in (
        ("spam_48, 100 seeded rows", (*setup.nbc_files("spam_48"), "--rows", sample)),
        ("promoters", setup.nbc_files("promoters")),
        ("mnist", (mnist / "model.json", mnist / "rows.csv")),
    ):
        run = xlcverify("ffa", *arguments, "--no-check", "--json")
        found = [json.loads(line) for line in run.output.splitlines()]
        exact, estimated = (
            sum(r["exact"] for r in found),
            sum(r.get("margin") == 0.01 for r in found),
        )
        lines.append([name, len(found), exact, estimated, run.seconds / len(found), run.megabytes])
    table(["", "rows", "exact", "within ±0.01", "seconds a row", "peak MB"], lines)


def _cpu_seconds(work: Callable[[], xv.Attribution]) -> tuple[float, xv.Attribution]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def recount(setup: Setup) -> None:
    """checked against unchecked ffa at the default budget, in CPU seconds"""
    model, rows = setup.nbc("spam_48")
    sample = [(model, rows[number - 1]) for number in random.Random(0).sample(range(1, 3681), 100)]
    groups = {"spam_48, 100 seeded rows": sample}
    for width in (100, 300, 500):
        points = [1 + place % 9 for place in range(width)]
        groups[f"{width} features with 1 to 9 points"] = [switches(points, sum(points) // 2)]
    xv.ffa(model, rows[0])
    lines = []
    for name, cases in groups.items():
        certified, engine, checks = 0, [], []
        for case in cases:
            unchecked, _ = _cpu_seconds(partial(xv.ffa, *case, check=False))
            checked, result = _cpu_seconds(partial(xv.ffa, *case))
            certified += result.certified
            if result.counted:
                engine.append(unchecked)
                checks.append(checked - unchecked)
        ratio = median(
            [check / own for check, own in zip(checks, engine, strict=True)] or [math.nan]
        )
        medians = (median(times or [math.nan]) for times in (engine, checks))
        lines.append([name, certified, len(engine), *medians, ratio])
    table(["", "certified", "counted", "median engine", "median check", "median ratio"], lines)


def _known_rows(draw: random.Random) -> Iterator[tuple[str, list[int]]]:
    for _ in range(10):
        narrow, wide = draw.randint(24, 36), draw.randint(200, 260)
        yield "narrow, unrelated", [draw.randint(1, 10**18) for _ in range(narrow)]
        yield "narrow, lopsided", [int(10 ** draw.uniform(3, 7)) for _ in range(narrow)]
        yield (
            "narrow, near ties",
            [draw.randint(1, 3) * 10**25 + draw.randint(0, 10**6) for _ in range(narrow)],
        )
        yield "narrow, heavy-tailed", [int(10**9 * draw.paretovariate(1)) for _ in range(narrow)]
        yield (
            "narrow, half equal",
            [draw.choice([10**9, draw.randint(1, 10**10)]) for _ in range(narrow)],
        )
        yield "wide, points 1 to 9", [draw.randint(1, 9) for _ in range(wide)]
        yield "wide, points 1 to 60", [draw.randint(1, 60) for _ in range(wide)]
        yield "wide, lopsided points", [min(300, int(draw.paretovariate(1))) for _ in range(wide)]
        yield (
            "wide, three unrelated weights",
            draw.choices([draw.randint(10**17, 10**18) for _ in range(3)], k=wide),
        )
        yield "wide, three scales", draw.choices([10**30, 10**15 + 1, 7], k=wide)


def margin(setup: Setup) -> None:
    """1,000 seeded estimates at ±0.01 and 99%: 100 rows with known answers, ten seeds each"""
    draw, seed = random.Random(0), 0
    runs, misses, short, worst = Counter(), Counter(), Counter(), Counter()
    for family, weights in _known_rows(draw):
        # The threshold is the sum of a random subset, so there are exact ties.
        share = draw.uniform(0.15, 0.85)
        model, row = switches(
            weights, min(sum(w for w in weights if draw.random() < share), sum(weights) - 1)
        )
        true = xv.ffa(model, row, method="count", check=False, timeout=None)
        for _ in range(10):
            found = xv.ffa(model, row, method="estimate", seed=(seed := seed + 1), check=False)
            runs[family] += 1
            short[family] += found.margin != 0.01
            if found.ffa is not None:
                misses[family] += error(found, true) > found.margin
                worst[family] = max(worst[family], error(found, true))
    lines = [[name, runs[name], misses[name], short[name], float(worst[name])] for name in runs]
    table(["weights", "runs", "missed the margin", "did not reach ±0.01", "worst error"], lines)


def methods(setup: Setup) -> None:
    """the worst feature's error against time, as a mean over the first three spam_48 rows; writes the plot"""
    from matplotlib.figure import Figure

    model, rows = setup.nbc("spam_48")
    ffa = partial(xv.ffa, model, rows[:3], check=False, timeout=600)
    true = ffa(method="count")
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, lines = figure.subplots(), []
    for method, option, settings in (
        ("enumerate", "limit", (10**4, 10**5, 10**6, 10**7, 3 * 10**7)),
        ("marco", "limit", (30, 300, 3000, 20000)),
        ("estimate", "margin", (0.1, 0.03, 0.01, 0.003, 0.001)),
        ("count", "limit", (None,)),
    ):
        points = []
        for setting in settings:
            found: list[xv.Attribution] = []
            seconds = (
                timed(lambda f=found, o={option: setting}, m=method: f.extend(ffa(method=m, **o)))
                / 3
            )
            points.append((seconds, mean(map(error, found, true))))
        label = {
            "enumerate": "truncated enumeration",
            "marco": "MARCO",
            "count": "exact count",
        }.get(method, method)
        axes.plot(*zip(*points, strict=True), "o-", label=label, clip_on=False)
        lines.append([label, *map(float, points[-1])])
    axes.set(xscale="log", xlabel="seconds a row", ylabel="largest error in any feature's FFA")
    axes.set_yscale("symlog", linthresh=1e-4, linscale=0.4)
    axes.set_ylim(0, 1)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    figure.savefig(PLOT, dpi=110)
    table(["longest run", "seconds", "error"], lines)


if __name__ == "__main__":
    main(count, reach, recount, margin, methods)
