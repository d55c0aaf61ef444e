"""False claims that are as near to true as can be. The oracles and the checker must reject each."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import (
    KIND_NAMES,
    Claim,
    Explanations,
    Kind,
    Listing,
    Probable,
)
from xlcverify.engine.tally import tally_of
from xlcverify.fuzzing.differential import rivals
from xlcverify.fuzzing.trial import InapplicableError, Trial
from xlcverify.support.bit_sets import members
from xlcverify.support.text import literal

_HAIR = Fraction(1, 10**400)


class Lie(NamedTuple):
    """``claims`` hold one false claim, after any true ones that it rests on."""

    what: str
    claims: Sequence[Claim]


def _ends(sets: list[int]) -> list[int]:
    return list(dict.fromkeys(sets[:2] + sets[-2:]))


def near_misses(trial: Trial, kind: Kind) -> Iterator[Lie]:
    """An explanation with one feature more, or one fewer."""
    truth, true = trial.truth, trial.true_sets(kind)
    idle = [place for place in range(len(trial.cells)) if place not in truth.active][:1]
    for mask in _ends(true) or [0]:
        for wrong in (mask ^ 1 << place for place in (*truth.active, *idle)):
            claims = [Explanations({kind: Listing([wrong])})]
            yield Lie(f"{trial.shown(wrong)} is among the {KIND_NAMES[kind]}s", claims)


def _long_cxps(trial: Trial) -> Iterator[Lie]:
    """A CXp with a feature to spare, beside the AXps from which minimality is shown."""
    axps = Listing(trial.true_sets("axp"))
    for cxp in _ends(trial.true_sets("cxp")):
        for wrong in sorted({cxp | 1 << place for place in trial.truth.active} - {cxp}):
            claims = [Explanations({"axp": axps, "cxp": Listing([wrong])})]
            yield Lie(f"{trial.shown(wrong)} is among the CXps, beside the AXps", claims)


def _bad_lists(trial: Trial, kind: Kind) -> Iterator[Lie]:
    true, name = trial.true_sets(kind), KIND_NAMES[kind]
    whole = {k: Listing(trial.true_sets(k), complete=True) for k in KIND_NAMES}
    for mask in _ends(true):
        short = {kind: Listing([s for s in true if s != mask], complete=True)}
        what = f"the {name}s are complete without {trial.shown(mask)}"
        yield from (Lie(what, [Explanations(lists)]) for lists in (short, whole | short))
        yield Lie(f"two {name}s are distinct", [Explanations({kind: Listing([mask, mask])})])
        if mask.bit_count() > true[0].bit_count():
            claims = [Explanations({kind: Listing([mask], smallest=True)})]
            yield Lie(f"{trial.shown(mask)} is a smallest {name}", claims)


def _bad_shares(trial: Trial) -> Iterator[Lie]:
    whole = {kind: Listing(trial.true_sets(kind), complete=True) for kind in KIND_NAMES}
    true = tally_of(whole["axp"].sets, len(trial.cells)).shares()
    for what, shares in (
        ("count", replace(true, count=true.count + 1)),
        ("FFA", replace(true, ffa=[*true.ffa[:-1], true.ffa[-1] + _HAIR])),
        ("WFFA", replace(true, wffa=[true.wffa[0] + _HAIR, *true.wffa[1:]])),
    ):
        yield Lie(f"the {what} is a little more", [Explanations(whole), shares])


def _loose_rules(trial: Trial) -> Iterator[Lie]:
    """Conditions that admit a value which is worse than the row's."""
    for axp in _ends(trial.true_sets("axp")):
        conditions = trial.case.conditions([axp])
        for place in members(axp):
            entry, text = trial.specimen.features[place], conditions[place]
            looser = set()
            if entry["kind"] not in ("categorical", "category") and trial.cells[place] is not None:
                if trial.model.is_additive:  # No split need tell a code from the bin around it.
                    looser = {re.sub(r" \(not [^()]*\)$", "", text)} - {text}
                if "missing" not in entry:
                    looser.add(f"{literal(entry['name'])} is a number")
            for loose in sorted(looser):
                listings: dict[Kind, Listing] = {"axp": Listing([axp])}
                claims = [Explanations(listings, conditions | {place: loose})]
                yield Lie(f"'{loose}' may stand for '{text}'", claims)


def _bad_precisions(trial: Trial) -> Iterator[Lie]:
    truth = trial.countable()
    for fixed in trial.some(range(truth.everything + 1), 1):
        true, shown = truth.precision(fixed), trial.shown(fixed)
        claim = Probable(fixed, true, true, UNIFORM, true or None)
        wrong = {}
        if 0 < true < 1:
            wrong[f"{shown} is a little more precise"] = replace(
                claim, lower=true + _HAIR, upper=true + _HAIR
            )
            wrong[f"{shown} reaches a delta just above it"] = replace(claim, delta=true + _HAIR)
        for minimal in ("local", "subset", "smallest"):
            beaten = (truth.precision(s) >= true for s in rivals(fixed, truth.everything, minimal))
            if true and any(beaten):
                wrong[f"{shown} is a {minimal} PAXp"] = replace(claim, minimal=minimal)
                break
        yield from (Lie(w, [p]) for w, p in wrong.items())


def lies(trial: Trial, few: int) -> Iterator[Lie]:
    """In a campaign, one lie of each of a ``few`` sorts."""
    others = [label for label in trial.model.classes if label != trial.truth.prediction]
    sorts = [
        *(make(trial, kind) for make in (near_misses, _bad_lists) for kind in KIND_NAMES),
        (
            Lie(f"the prediction is {label}", [replace(trial.case.prediction_claim, label=label)])
            for label in others
        ),
        _bad_shares(trial),
        _long_cxps(trial),
        _loose_rules(trial),
        _bad_precisions(trial),
    ]
    trial.true_sets("axp")
    for sort in trial.some(sorts, few):
        with suppress(InapplicableError):
            yield from trial.some(sort, 1)
