"""Properties that compare one way to an answer with another, and with brute force."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product
from typing import get_args

from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import KIND_NAMES, Kind, Minimality
from xlcverify.engine.counting import grid, groups, halves
from xlcverify.engine.counting.estimate import random_sets
from xlcverify.engine.counting.exact import core_of
from xlcverify.engine.multiclass.covering import smaller_cover
from xlcverify.engine.precision.laws import problem_of
from xlcverify.engine.precision.rounded import Programme
from xlcverify.engine.tally import tally_of
from xlcverify.engine.threshold import numpy_enumerator, plain_enumerator
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.fuzzing import reference
from xlcverify.fuzzing.trial import (
    InapplicableError,
    Trial,
    require,
    require_certified,
    require_equal,
)
from xlcverify.model.versus import versus_each
from xlcverify.oracles.judges.choice import judge_for
from xlcverify.oracles.solvers import marco
from xlcverify.results.rules import witness_at
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.precision import FindPaxp, precision_task

_MOST_SETS = 100_000
_QUICK_SECONDS = 0.02


def _listed(trial: Trial, task: Explain) -> list[int]:
    return [trial.model.set_of(names) for names in trial.run(task).explanations or ()]


def subsets(trial: Trial) -> None:
    """The engine's prediction, lists and smallest explanations are those that every subset gives."""
    require_equal("the prediction", trial.case.prediction, trial.truth.prediction)
    row = trial.case.row  # Imports and ``--class`` score it without the engine.
    require_equal("the model's class", row.model.label_at(row.values), trial.truth.prediction)
    for kind, name in KIND_NAMES.items():
        true = trial.true_sets(kind)
        trial.require_sets(f"the list of {name}s", _listed(trial, Explain(kind, all=True)), true)
        one, found = (_listed(trial, Explain(kind, smallest=asked)) for asked in (False, True))
        sizes = [[mask.bit_count() for mask in sets[:1]] for sets in (found, true)]
        require_equal(f"the size of a smallest {name}", *sizes)
        require({*one, *found} <= set(true), f"the single {name} is not one")


def _few_sets(trial: Trial, kind: Kind) -> list[int]:
    trial.binary()
    if len((problem := trial.case.reduction.problem(kind)).gaps) > 19:
        raise InapplicableError
    return list(islice(plain_enumerator.minimal_sets(problem), _MOST_SETS))


def twins(trial: Trial) -> None:
    """The NumPy enumerator and its plain twin list the same sets."""
    for kind in trial.some(KIND_NAMES, 1):
        plain, problem = _few_sets(trial, kind), trial.case.reduction.problem(kind)
        fast = chain.from_iterable(
            map(numpy_enumerator.to_masks, numpy_enumerator.batches(problem))
        )
        trial.require_sets(f"NumPy's list of {KIND_NAMES[kind]}s", islice(fast, _MOST_SETS), plain)


def duality(trial: Trial) -> None:
    """The AXps and the CXps are each other's minimal hitting sets."""
    trial.true_sets("axp")
    axps, cxps = (list(trial.fresh_case().search.every(kind)) for kind in KIND_NAMES)
    for name, sets, duals in (("AXp", axps, cxps), ("CXp", cxps, axps)):
        hitting = {s for s in reference.subsets(trial.truth.active) if all(s & d for d in duals)}
        minimal = (s for s in hitting if all(s ^ 1 << i not in hitting for i in members(s)))
        trial.require_sets(f"against its duals, the list of {name}s", sets, minimal)


def certification(trial: Trial) -> None:
    """``certify`` gives the true lists, the oracles confirm them, and each change flips the prediction."""
    certificate = trial.certificate
    require_certified(certificate)
    for kind, sets in zip(KIND_NAMES, (certificate.axps, certificate.cxps), strict=True):
        found = map(trial.model.set_of, sets)
        trial.require_sets(f"the certified {KIND_NAMES[kind]}s", found, trial.true_sets(kind))
    row = dict(zip(trial.model.feature_names, trial.cells, strict=True))
    for place, cxp in trial.some(enumerate(certificate.cxps), 2):
        point = row | {name: witness_at(certificate, place)[0][name] for name in cxp}
        require(not trial.truth.keeps_at([*point.values()]), f"the changes to {cxp} do not flip")
    for kind in trial.some(KIND_NAMES, 1):
        require_certified(trial.run(Explain(kind, smallest=True), check=True))


def rivalry(trial: Trial) -> None:
    """The CXps are the minimal ones among those against each single rival, which are certified too."""
    if len(trial.model.classes) == 2:
        raise InapplicableError
    true, against = trial.true_sets("cxp"), set[int]()
    others = [label for label in trial.model.classes if label != trial.truth.prediction]
    for rival in others:
        result = trial.run(Explain("cxp", all=True), check=rival == others[-1], versus=rival)
        against.update(map(trial.model.set_of, result.explanations or ()))
        require(result.verdict in ("certified", "unchecked"), f"versus {rival} is {result.verdict}")
    minimal = (
        s for s in against if not any(other != s and other & s == other for other in against)
    )
    trial.require_sets("the union of the rivals' CXps", minimal, true)


def covers(trial: Trial) -> None:
    """With several classes, both searches find a smallest AXp from above, and nothing below it."""
    if len(trial.model.classes) == 2 or not trial.model.is_additive or trial.model.has_blocks:
        raise InapplicableError
    true, row = trial.true_sets("axp"), trial.case.row
    least, thresholds = true[0].bit_count(), [reduce(versus).axp for versus in versus_each(row)]
    judge = judge_for(trial.case.subject, Budget())
    for who, smaller in (
        ("the engine", partial(smaller_cover, thresholds, budget=Budget())),
        ("the oracle", partial(judge.smaller, "axp")),
    ):
        require(smaller(least + 1) in true, f"{who} finds no AXp of {least} features")
        require(smaller(least) is None, f"{who} finds an AXp of under {least} features")


def solvers(trial: Trial) -> None:
    """MARCO finds the true lists from nothing, and Z3 agrees on whether a set is sufficient."""
    true, truth = {kind: trial.true_sets(kind) for kind in KIND_NAMES}, trial.truth
    judge = judge_for(trial.case.subject, Budget())
    found = list(marco.explanations(len(trial.cells), partial(judge.holds, "axp"), Budget()))
    for kind, sets in true.items():
        own = (mask for which, mask in found if which == kind)
        trial.require_sets(f"MARCO's list of {KIND_NAMES[kind]}s", own, sets)
    for fixed in trial.some(islice(reference.subsets(truth.active), 64), 1):
        suffices = judge.first_insufficient([fixed]) is None
        require_equal(f"Z3 on {trial.shown(fixed)} sufficing", suffices, truth.suffices(fixed))


def attribution(trial: Trial) -> None:
    """The count, FFA and WFFA are those that binomial coefficients give, at any width."""
    if (true := trial.truth.attribution) is None:
        raise InapplicableError
    for method in trial.some(["auto", "auto", "marco"] if trial.truth.listable else ["auto"], 1):
        result = trial.run(Ffa(method=method))
        require_equal(f"the number of AXps by {method}", result.count, true[0])
        require_equal("FFA", [*(result.ffa_exact or {}).values()], true[1])
        require_equal("WFFA", [*(result.wffa_exact or {}).values()], true[2])


def counting(trial: Trial) -> None:
    """Each way of counting agrees with enumeration, and the sampler draws only AXps."""
    axps, problem = _few_sets(trial, "axp"), trial.case.reduction.axp
    core, true = core_of(problem), tally_of(axps, problem.width).shares()
    if not (size := len(core.problem.gaps)):
        raise InapplicableError
    methods = {
        module.__name__.rpartition(".")[2]: partial(module.count, core.problem)
        for module in (groups, grid)
        if module.seconds(core.problem) < _QUICK_SECONDS
    }
    splits = [(i, t) for t in range(max(0, size - 10), size) for i in range(max(0, t - 5), t + 1)]
    for split in trial.some(splits, 1):
        methods[f"halves at {split}"] = partial(halves.count, core.problem, *split)
    for name, method in methods.items():
        require_equal(f"counting by {name}", core.restored(method(Budget())).shares(), true)
    if any(trial.some([True, False, False, False], 1)):
        drawn = set(random_sets(problem, 4, 0, Budget())) - set(axps)
        require(not drawn, f"the sampler drew {trial.shown(min(drawn, default=0))}, not an AXp")


def precision(trial: Trial) -> None:
    """The precision's interval, on any grid, holds the brute-force value, and counting confirms it."""
    truth = trial.countable()
    problem = problem_of(trial.case.row, truth.positive, UNIFORM)
    for fixed in trial.some(range(trial.truth.everything), 1):
        true, what = truth.precision(fixed), f"the precision of {trial.shown(fixed)}"
        result = trial.run(precision_task(trial.model, trial.names(fixed), UNIFORM), check=True)
        intervals = [tuple(map(Fraction, result.precision))]
        require(result.precision_exact in (None, true), f"{what} is {true}, not as stated")
        if free := problem.varying & ~fixed:
            programme, threshold = Programme(problem, Budget()), problem.threshold_with(fixed)
            intervals += [programme.bounds(free, threshold, cells) for cells in (16, 256)]
        for lower, upper in intervals:
            require(
                lower <= true <= upper,
                f"{what} is {float(true)}, outside [{float(lower)}, {float(upper)}]",
            )
        require_certified(result)


def rivals(fixed: int, everything: int, minimal: Minimality) -> Iterator[int]:
    """The sets that must fall short of delta."""
    if minimal == "local":
        return (fixed ^ 1 << place for place in members(fixed))
    among = members(fixed if minimal == "subset" else everything)
    return (s for s in reference.subsets(among) if s.bit_count() < fixed.bit_count())


def _require_paxp(trial: Trial, anchor: int, minimal: Minimality, *, check: bool) -> None:
    truth = trial.binary()
    delta = truth.precision(anchor) or Fraction(1, 2)
    result = trial.run(FindPaxp(delta, minimal), check=check)
    fixed = trial.model.set_of(result.explanation)
    what = f"at delta {delta}, the {minimal} PAXp {trial.shown(fixed)}"
    require(truth.precision(fixed) >= delta, f"{what} falls short")
    for rival in rivals(fixed, truth.everything, minimal):
        require(truth.precision(rival) < delta, f"{what} loses to {trial.shown(rival)}")
    if check:
        require_certified(result)


def paxp(trial: Trial) -> None:
    """A PAXp reaches delta and is minimal as it says, where delta is exactly some set's precision."""
    truth, kinds = trial.countable(), get_args(Minimality)
    for anchor, minimal in trial.some(product(range(truth.everything), kinds), 1):
        _require_paxp(trial, anchor, minimal, check=True)
    # Deletion goes wrong where fixing one more feature lowers a precision.
    axp = members(trial.true_sets("axp")[0])
    peaks = (
        fixed
        for fixed in reference.subsets(axp)
        if any(truth.precision(fixed | 1 << place) < truth.precision(fixed) for place in axp)
    )
    for anchor in trial.some(peaks, 4):
        _require_paxp(trial, anchor, "local", check=False)
