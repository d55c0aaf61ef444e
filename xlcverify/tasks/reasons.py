"""The ``reasons`` task."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, get_args

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.claims.statements import (
    Explanations,
    Rank,
    Ranking,
)
from xlcverify.engine.threshold import ranking
from xlcverify.formats.tables.wording import Wording
from xlcverify.model.kinds import Ability
from xlcverify.results.certificate import Evidence
from xlcverify.results.reasons import Reason, Reasons
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import InputError, whole_number
from xlcverify.tasks.actions import suggest_change
from xlcverify.tasks.case import Case
from xlcverify.tasks.certify import evidence_for
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.precision import precision_of


def _nearest_float(score: Fraction | float) -> float:
    try:
        return float(score)
    except OverflowError:
        return sys.float_info.max


@dataclass(frozen=True)
class _Scores:
    """Each feature's is its value over ``scale``. They are floats only if FFA was estimated."""

    rank: Rank
    values: Sequence[Fraction | float]
    scale: int = 1
    lists: Explanations | None = None
    counted: bool = False


@dataclass(frozen=True)
class FindReasons:
    """Without a ``distribution`` no precision is taken. ``label`` is the class that rows were kept for."""

    top: int
    rank: Rank
    reference: Distribution
    wording: Wording
    distribution: Distribution | None
    constraints: Constraints
    for_bundle: bool = False
    label: str | None = None
    needs = Ability.REASONS

    def __post_init__(self) -> None:
        object.__setattr__(self, "top", whole_number("top", self.top, 1, 1000))
        if self.rank not in get_args(Rank):
            raise InputError(f"the rank is {self.rank!r}; give {', '.join(get_args(Rank))}")
        if (self.rank == "shortfall") == (self.reference is UNIFORM):
            raise InputError("ranking by shortfall needs a reference table, and no other takes one")

    @property
    def suits_arrays(self) -> bool:
        return self.rank != "ffa"

    @property
    def reference_name(self) -> str | None:
        return self.reference.name.removeprefix("marginals of ") if self.reference.counts else None

    def tables(self) -> dict[str, Distribution]:
        return {"distribution": self.distribution or UNIFORM, "reference": self.reference}

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"top": self.top, "rank": self.rank, "class": self.label}
        options |= {f"{key}_sha256": table.fingerprint for key, table in self.tables().items()}
        options |= {"distribution": self.distribution and self.distribution.name}
        options |= vars(self.constraints) | {
            "steps": {n: str(s) for n, s in self.constraints.steps.items()}
        }
        return options | {"wording": self.wording.fingerprint()}

    def _scores_by_ffa(self, case: Case) -> _Scores | None:
        if self.rank != "ffa":
            return None
        attributed = Ffa().attribute(case, rules=False)
        if attributed.shares is None:
            case.warnings.append("there is no FFA, so the reasons are ranked by gap")
            return None
        lists, counted = attributed.lists, attributed.counted
        return _Scores("ffa", attributed.shares.ffa, lists=lists, counted=counted)

    def _scores(self, case: Case) -> _Scores:
        reduction = case.reduction
        if self.rank == "shortfall":
            case.warnings += self.reference.warnings
            values, scale = ranking.shortfalls(case.row, reduction.positive, self.reference)
            if reduction.axp.need <= 0 or any(values[i] > 0 for i in reduction.axp.features):
                return _Scores("shortfall", values, scale)
            case.warnings.append(
                "no feature falls short of its mean, so the reasons are ranked by gap"
            )
        return _Scores("gap", reduction.axp.by_feature, reduction.scale)

    def _ranking(self, case: Case, scores: _Scores, chosen: list[int], addition: int) -> Ranking:
        conditions = case.conditions([mask_of(chosen) | addition])
        exact = {index: Fraction(scores.values[index]) / scores.scale for index in chosen}
        ffa = [Fraction(value) for value in scores.values] if scores.rank == "ffa" else []
        return Ranking(
            scores.rank,
            self.top,
            exact,
            addition,
            conditions,
            self.reference,
            ffa,
            self.wording.lines,
        )

    def _reason(self, case: Case, claim: Ranking, index: int, *, is_estimate: bool) -> Reason:
        name, score = case.names[index], claim.scores[index]
        code, text = self.wording.of(name, case.row.values[index], case.prediction)
        exact = None if is_estimate else score
        return Reason(name, claim.conditions[index], _nearest_float(score), exact, code, text)

    def _gaps_alone(self, case: Case) -> _Scores:
        from xlcverify.engine.blocks.ranking import gaps_alone
        from xlcverify.tasks.rival_advice import gaps_against_rivals

        if case.has_trees_or_rivals:
            return _Scores("gap", gaps_against_rivals(case))
        return _Scores("gap", gaps_alone(case.block_row))

    def _confirmed_by_search(self, case: Case, scores: _Scores) -> Ranking:
        from xlcverify.engine.blocks import ranking

        budget = case.budget.share(0.5)
        chosen = ranking.top_features([Fraction(value) for value in scores.values], self.top)
        try:
            if case.sufficiency.suffices(0, budget):
                chosen = []
            if case.has_trees_or_rivals:
                addition = case.sufficiency.smallest_addition(mask_of(chosen), budget)
            else:
                addition = ranking.smallest_addition(case.block_row, mask_of(chosen), budget)
        except OutOfBudgetError as error:
            case.ledger.leave_open("reasons-search", f"{error}, so every other feature is added")
            return self._ranking(case, scores, chosen, (1 << len(case.names)) - 1 ^ mask_of(chosen))
        claim = self._ranking(case, scores, chosen, addition)
        case.confirm(claim)
        case.rounding.warn_of_rule("the reasons' rule", mask_of(chosen) | addition)
        return claim

    def _confirmed(self, case: Case, scores: _Scores) -> Ranking:
        chosen = ranking.top_features(case.reduction, scores.values, self.top)
        addition = ranking.smallest_addition(case.reduction, mask_of(chosen))
        claim = self._ranking(case, scores, chosen, addition)
        case.confirm(claim)
        if case.rounding.error:
            slack = case.reduction.slack("axp", mask_of(chosen) | addition)
            case.rounding.warn_of_slack("the reasons' rule", slack)
        return claim

    def _evidence(self, case: Case, scores: _Scores, claim: Ranking, outcome: str) -> Evidence:
        evidence = evidence_for(case, scores.lists, {}, [mask_of(claim.scores) | claim.addition])
        if case.forest is None:
            return evidence
        from xlcverify.tasks.rival_advice import cases_against_change

        return replace(
            evidence,
            escapes=[cells for findings in case.ledger.findings for cells in findings.escapes],
            no_change=cases_against_change(case, self.constraints, outcome),
        )

    def __call__(self, case: Case) -> Reasons:
        if case.has_blocks or case.has_trees_or_rivals:
            scores = self._scores_by_ffa(case) or self._gaps_alone(case)
            claim = self._confirmed_by_search(case, scores)
        else:
            scores = self._scores_by_ffa(case) or self._scores(case)
            claim = self._confirmed(case, scores)
        fixed = mask_of(claim.scores)
        action = suggest_change(case, self.constraints)
        fields = precision_of(case, fixed, self.distribution) if self.distribution else {}
        reasons = (
            self._reason(case, claim, index, is_estimate=isinstance(scores.values[index], float))
            for index in claim.scores
        )
        return Reasons(
            **case.head(),
            **fields,
            rank=claim.rank,
            top=claim.top,
            reasons=tuple(reasons),
            addition=tuple(select(case.names, claim.addition)),
            conditions=case.by_name(claim.conditions),
            action=action,
            counted=scores.counted,
            reference=self.reference_name,
            _evidence=self._evidence(case, scores, claim, action.outcome)
            if self.for_bundle
            else None,
        )


def require_checked(bundle: object, *, check: bool) -> None:
    if bundle is not None and not check:
        raise InputError("a bundle holds confirmed results; leave the checks on, or write none")
