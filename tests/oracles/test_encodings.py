"""The examples in ``encodings/`` are what the oracles produce, and other solvers agree on them.

Set XLCVERIFY_REGENERATE=1 to write them again.
"""

import json
import os
from functools import partial

import cvc5
import pytest
import z3
from pysat.formula import CNF
from pysat.solvers import Cadical195
from support import CASES, ROOT, oracles_row

import xlcverify as xv
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.forest import ForestJudge
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.rules import parse_rule
from xlcverify.oracles.solvers import lemmas, marco
from xlcverify.oracles.solvers.closed_queries import asked
from xlcverify.oracles.solvers.constants import Constants
from xlcverify.support.budget import Budget

W = Witnesses(oracles_row(xv.load_model(CASES / "mixed" / "model.json"), ["90000", "0.2", "None"]))
PROVER = Prover(W, Budget())
ENTAILMENT = PROVER.encoding


def lemma(index, text=None):
    feature = W.features[index]
    bound = W.terms[index] if text else W.worst[index].term
    return "".join(lemmas.lemma(feature, text and parse_rule(feature, text), bound, positive=True))


def shape(*ends):
    return lemmas.outside_stretches(W.features[0], None, {0: ends})


def closed(*queries):
    constants, script = Constants(), ""
    for query in queries:
        text = asked([query(constants.__getitem__)])
        script += f"{constants.new_definitions()}(push 1)\n{text}(pop 1)\n"
    return script


def dimacs(axps, cxps):
    lines = [" ".join(map(str, [*clause, 0])) + "\n" for clause in marco.clauses(3, axps, cxps)]
    return f"p cnf 3 {len(lines)}\n" + "".join(lines)


def trees():
    page = (ROOT / "docs" / "model-file.md").read_text()
    model = xv.load_model(json.loads(page.split("trees.json -->\n```json")[1].split("```")[0]))
    return ForestJudge(oracles_row(model, [40, "own"]), Budget(), ()).script([0b01, 0b10, 0b00], {})


EXAMPLES = {
    "trees.smt2": (trees(), "unsat unsat sat"),
    "range.smt2": (lemma(0) + lemma(2), "unsat unsat"),
    "condition.smt2": (lemma(0, "income >= 90000") + lemma(0, "income >= 89999"), "unsat sat"),
    "entailment.smt2": (
        ENTAILMENT.setup + "".join(map(ENTAILMENT.query, (0b011, 0b101, 0b110))),
        "unsat unsat sat",
    ),
    "summed.smt2": (PROVER.summed_query(0b011) + PROVER.summed_query(0b110), "unsat sat"),
    "closed.smt2": (
        closed(
            partial(PROVER.closed_query, [0b011]),
            partial(PROVER.closed_query, [0b011, 0b101]),
            partial(PROVER.closed_query, [0b011, 0b110]),
            partial(PROVER.closed_smaller_query, "axp", 2),
            partial(PROVER.closed_smaller_query, "axp", 3),
        ),
        "unsat unsat sat unsat sat",
    ),
    "shape.smt2": (shape(0, 100000) + shape(0, 99999), "unsat sat"),
    "smallest.smt2": (PROVER.smaller_query("axp", 2), "unsat"),
    "threshold.smt2": ("".join(PROVER.threshold_queries("axp")), "unsat unsat"),
    "complete.cnf": (dimacs([0b011, 0b101], [0b001, 0b110]), "unsat"),
    "incomplete.cnf": (dimacs([0b011], [0b001, 0b110]), "sat"),
}


def cvc5_answers(script):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "script")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, parser.getSymbolManager())
    return output.split()


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    body, answers = EXAMPLES[name]
    smt = name.endswith(".smt2")
    text = (
        f"; expect: {answers}\n(set-logic QF_LRA)\n{body}"
        if smt
        else f"c expect: {answers}\n{body}"
    )
    path = ROOT / "encodings" / name
    if os.environ.get("XLCVERIFY_REGENERATE"):
        path.write_text(text)
    assert path.read_text() == text
    if smt:
        context = z3.Context()
        assert (
            z3.Z3_eval_smtlib2_string(context.ref(), text).split()
            == cvc5_answers(text)
            == answers.split()
        )
    else:
        with Cadical195(bootstrap_with=CNF(from_string=text).clauses) as solver:
            assert solver.solve() == (answers == "sat")


def test_the_folder_cannot_shadow_pythons_own_encodings():
    assert not list((ROOT / "encodings").rglob("*.py"))
