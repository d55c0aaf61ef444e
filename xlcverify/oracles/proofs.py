"""One row's solver queries as files, for other solvers and proof checkers."""

from collections.abc import Iterable

from xlcverify.claims.statements import Explanations
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.judges.choice import judge_for
from xlcverify.oracles.rules import parse_rule
from xlcverify.oracles.solvers import marco
from xlcverify.support.budget import Budget


def _dimacs(clauses: Iterable[Iterable[int]]) -> list[str]:
    return [" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses]


def proof_files(subject: RowSubject, claim: Explanations, budget: Budget) -> dict[str, str]:
    """By suffix: the lemmas and entailment queries; and for complete lists, the map formula and its refutation."""
    axps, cxps = claim.listings["axp"], claim.listings["cxp"]
    judge = judge_for(subject, budget, cxps.sets)
    features = judge.row.model.features
    rules = {i: parse_rule(features[i], text) for i, text in (claim.conditions or {}).items()}
    script = judge.script(axps.sets, rules)
    files = {"smt2": f"; Every query is unsat.\n(set-logic QF_LRA)\n{script}"}
    if axps.complete:
        formula = list(marco.clauses(len(features), axps.sets, cxps.sets))
        files["cnf"] = "".join([f"p cnf {len(features)} {len(formula)}\n", *_dimacs(formula)])
        files["drup"] = "".join(f"{line}\n" for line in marco.refutation(formula, budget))
    return files
