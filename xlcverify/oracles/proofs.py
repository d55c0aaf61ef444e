"""One row's solver queries as files, for other solvers and proof checkers."""

from collections.abc import Iterable

from xlcverify.model.budget import Budget
from xlcverify.model.claims import Claims
from xlcverify.model.rows import Row
from xlcverify.oracles import marco, smtlib
from xlcverify.oracles.entailment import Prover
from xlcverify.oracles.rules import parse_rule
from xlcverify.oracles.witnesses import Witnesses


def _dimacs(clauses: Iterable[Iterable[int]]) -> list[str]:
    return [" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses]


def proof_files(row: Row, claims: Claims, budget: Budget) -> dict[str, str]:
    """By suffix: the lemmas and entailment queries; and for complete lists, the map formula and its refutation."""
    w = Witnesses(row)
    encoding, (axps, cxps) = (
        Prover(w, budget).encoding,
        (claims.listings["axp"], claims.listings["cxp"]),
    )
    script = ["; Every query is unsat.\n(set-logic QF_LRA)\n"]
    for index, feature in enumerate(w.features):
        script += [
            f"; feature {index}\n",
            *smtlib.lemma(feature, None, w.worst[index].term, positive=w.positive),
        ]
        if (text := (claims.conditions or {}).get(index)) is not None:
            script += smtlib.lemma(
                feature, parse_rule(feature, text), w.terms[index], positive=w.positive
            )
    files = {
        "smt2": "".join([*script, "; the AXps\n", encoding.setup, *map(encoding.query, axps.sets)])
    }
    if axps.complete:
        formula = list(marco.clauses(len(w.features), axps.sets, cxps.sets))
        files["cnf"] = "".join([f"p cnf {len(w.features)} {len(formula)}\n", *_dimacs(formula)])
        files["drup"] = "".join(f"{line}\n" for line in marco.refutation(formula, budget))
    return files
