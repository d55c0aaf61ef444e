"""Put random models to both checkers, check.py and the one that is proved in Lean, and compare them."""

import argparse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count

from xlcverify.bundle.verified import find_program
from xlcverify.fuzzing.findings import Report
from xlcverify.fuzzing.generators import generate, truths_of
from xlcverify.fuzzing.own import examine
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.traits import TRAITS, chosen_traits, traits_of

IN_SCOPE = chosen_traits(TRAITS, ["multi-class", "trees", "curved", "blocks"])
MOST_AT_A_TIME = 200


def compare(seed: int, number: int) -> tuple[Specimen, Report]:
    specimen = generate(seed, number, IN_SCOPE)
    return specimen, examine(specimen, ["verified"], f"{seed} {number}")


def comparisons(seed: int, models: int, jobs: int) -> Iterator[tuple[Specimen, Report]]:
    """A model with too many AXps for the reference to list is passed over, and another is drawn."""
    numbers = count()
    with ProcessPoolExecutor(jobs) as pool:
        while models:
            batch = [next(numbers) for _ in range(min(models, MOST_AT_A_TIME))]
            for specimen, report in pool.map(partial(compare, seed), batch):
                if report.held or report.fault:
                    models -= 1
                    yield specimen, report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    if find_program() is None:
        parser.error("the verified checker is not built; run make proofs")

    covered = Counter[str]()
    for specimen, report in comparisons(given.seed, given.models, given.jobs):
        if report.fault:
            print(report.fault, *specimen.files().values(), sep="\n")
            return 1
        covered.update(traits_of(specimen, truths_of(specimen)))
    print(", ".join(f"{trait} {times:,}" for trait, times in covered.most_common()))
    print(f"The checkers agree on {given.models:,} models from seed {given.seed}.")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
