"""The engine, MARCO and the oracles against trying every subset."""

from fractions import Fraction

import reference
from hypothesis import given
from strategies import models_and_rows
from support import as_sets, oracles_row, row_of

import xlcverify as xv
from xlcverify.engine.threshold import numpy_enumerator, plain_enumerator
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.formats.models.writer import model_document
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.solvers import marco
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget


@given(models_and_rows())
def test_certify_equals_the_definitions(drawn):
    document, row = drawn
    axps, cxps = reference.explanations(document, row)
    result = xv.certify(xv.load_model(document), row)
    assert (result.verdict, result.prediction) == ("certified", reference.predict(document, row))
    assert (as_sets(result.axps), as_sets(result.cxps)) == (axps, cxps)
    for name in row:
        assert result.ffa_exact[name] == Fraction(sum(name in s for s in axps), len(axps))
        assert result.wffa_exact[name] * len(axps) == sum(
            Fraction(1, len(s)) for s in axps if name in s
        )
    for cxp in result.cxps:
        changed = row | {name: result.changes[name] for name in cxp}
        changed = {
            name: "unlisted" if cell == "(other)" else cell for name, cell in changed.items()
        }
        assert reference.predict(document, changed) != result.prediction


@given(models_and_rows())
def test_engine_twin_and_marco_over_z3_agree(drawn):
    document, cells = drawn
    model = xv.load_model(document)
    row = row_of(model, cells)
    prover = Prover(Witnesses(oracles_row(model, cells)), Budget())
    found = list(
        marco.explanations(len(cells), lambda s: prover.first_insufficient([s]) is None, Budget())
    )
    for kind, expected in zip(("axp", "cxp"), reference.explanations(document, cells), strict=True):
        problem = reduce(row).problem(kind)
        for masks in (
            [mask for which, mask in found if which == kind],
            list(plain_enumerator.minimal_sets(problem)),
            [
                mask
                for words in numpy_enumerator.batches(problem)
                for mask in numpy_enumerator.to_masks(words)
            ],
        ):
            assert as_sets([list(select(model.feature_names, mask)) for mask in masks]) == expected


@given(models_and_rows())
def test_one_explanation_is_a_smallest(drawn):
    document, row = drawn
    for kind, expected in zip(("axp", "cxp"), reference.explanations(document, row), strict=True):
        result = xv.explain(xv.load_model(document), row, kind=kind)
        assert result.verdict == "certified"
        assert as_sets(result.explanations) <= expected
        assert result.smallest == min(map(len, expected), default=None)


@given(models_and_rows())
def test_saving_loses_nothing(drawn):
    model = xv.load_model(drawn[0])
    again = xv.load_model(model_document(model))
    assert (again.tie, again.classes, again.score.bias) == (
        model.tie,
        model.classes,
        model.score.bias,
    )
    for before, after, entry in zip(
        model.features, again.features, drawn[0]["features"], strict=True
    ):
        for cell in reference.cells(entry):
            assert (
                after.term(after.read(cell))
                == before.term(before.read(cell))
                == reference.term(entry, cell)
            )
