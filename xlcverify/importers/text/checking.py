"""The check that ends an import of text: the model against the estimator's own answers.

Every document of the data must be split into the very terms that the vectoriser finds. So must
awkward ones, made of the model's own words. Then rows go through the reader that ``explain`` uses,
and their scores are compared: rows of the data, the awkward ones, and probes that hold every term.
"""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xlcverify.formats.tables.frames import rows_of
from xlcverify.importers.fidelity import DisagreementError, Original, asking
from xlcverify.importers.text.pipeline import TextPipeline
from xlcverify.importers.text.samples import Documents
from xlcverify.importers.text.vectorisers import Vectorised
from xlcverify.model.classifier import Model
from xlcverify.model.rows import read_row
from xlcverify.model.text.feature import Text
from xlcverify.model.text.words import rounding_growth, text_columns
from xlcverify.support.errors import ImportNotice, InputError
from xlcverify.support.text import plural, quoted

_SCORED_ROWS = 500
_TERMS_IN_A_PROBE = 200
_JOINTS = (
    *(" ", "  ", "\t", "\n", "\r\n", "\u00a0", "\u2028", "\x1f", "\u200b", ""),
    *("-", "'", "\u2019", "_", ".", ", ", "1", " a ", " the ", "\u0301 ", " \U0001f600 "),
)
_ODD_TEXT = (
    "",
    " \t\n",
    "\u0130stanbul STRA\u1e9eE \u039f\u0394\u039f\u03a3 \ufb01n \u00bd x\u00b2 \u2167",
    "caf\u00e9 cafe\u0301 \u00c5ngstr\u00f6m \u00f8re \u4f60\u597d \u0661\u0662\u0663 \uff21\uff22",
    "e-mail don't a_b a@b.c 3.14 1,000 #tag <b>x</b> NaN None",
)


def _awkward(column: Text) -> list[str]:
    heaviest = sorted(column.weights, key=lambda term: -abs(float(column.weights[term])))[:8]
    text = " ".join(heaviest)
    return [
        *_ODD_TEXT,
        *(joint.join(heaviest) for joint in _JOINTS),
        *(text.upper(), text.title(), text.replace("e", "\u00e9"), f" {text} " * 40),
    ]


def _with_every_term(column: Text) -> list[str]:
    terms = list(column.weights)
    starts = range(0, len(terms), _TERMS_IN_A_PROBE)
    return [" ".join(terms[start : start + _TERMS_IN_A_PROBE]) for start in starts]


def _require_same_terms(counts: Vectorised, documents: Sequence[str], what: str) -> list[str]:
    """Returns why any documents were refused."""
    with asking(f"the {what}s"):
        analyse = counts.vectoriser.build_analyzer()
    refusals = []
    for number, document in enumerate(documents, 1):
        try:
            ours = Counter(counts.rules.terms(document))
        except InputError as error:
            refusals.append(f"{what} {number}: {error}")
            continue
        theirs = Counter(analyse(document))
        for term, _ in ours.items() ^ theirs.items():
            raise DisagreementError(
                f"the import failed its check on {what} {number}: the vectoriser finds {quoted(term)} "
                f"{plural(theirs[term], 'time')}, and its stored rules {ours[term]}; "
                "use a vectoriser whose code was not changed"
            )
    return refusals


def _require_same_scores(model: Model, original: Original, rows: Documents, what: str) -> list[str]:
    """Returns why any rows were refused."""
    read, refusals = {}, []
    for place, raw in enumerate(rows_of(rows.frame, model)):
        try:
            read[place] = read_row(model, raw)
        except InputError as error:
            refusals.append(str(error))
    if not read:
        raise InputError(f"the model could read none of the {what}s: {refusals[0]}")
    with asking(f"the {what}s"):
        table = rows.rows(list(read)).table
        scores = np.asarray(original.scores(table), float).reshape(len(read), -1)
        decisions = np.asarray(original.decisions(table)).astype(int)
    for row, theirs, decision in zip(read.values(), scores, decisions, strict=True):
        ours = np.array([float(score.at(row.values)) for score in row.model.scores])
        allowed = float((row.model.rounding_error or 0) * rounding_growth(model, row.values))
        rivals = ours if len(ours) > 1 else np.array([0, ours[0]])
        if (
            not (np.abs(ours - theirs) <= allowed).all()
            or rivals.max() - rivals[decision] > 2 * allowed
        ):
            document = row.values[min(text_columns(model))]
            raise DisagreementError(
                f"the import failed its check on the {what} with {quoted(document)}: the exact model "
                f"scores {ours.tolist()}, and the estimator {theirs.tolist()} for "
                f"{quoted(model.classes[decision])}, where rounding allows {allowed:.2g}; "
                "check that the data has the types that it was fitted with"
            )
    return refusals


def check(model: Model, pipeline: TextPipeline, documents: Documents) -> None:
    columns = {column.name: column for column in text_columns(model).values()}
    if not columns:
        raise InputError(
            "a selector kept no term of the text; fit the pipeline without that column"
        )
    refusals = []
    for branch, name in zip(pipeline.layout.branches, documents.names, strict=True):
        if name in columns:
            refusals += _require_same_terms(branch.counts, documents.column(name), "data row")
            awkward = _awkward(columns[name])
            _require_same_terms(branch.counts, awkward, "probe")
            probes = documents.having(name, awkward + _with_every_term(columns[name]))
            _require_same_scores(model, pipeline.original, probes, "probe")
    chosen = np.random.default_rng(0).permutation(len(documents))[:_SCORED_ROWS]
    sample = documents.rows(sorted(chosen.tolist()))
    unscored = _require_same_scores(model, pipeline.original, sample, "data row")
    if refusals := refusals or unscored:
        warnings.warn(
            f"explain will refuse at least {plural(len(refusals), 'row')} of the data: {refusals[0]}",
            ImportNotice,
            stacklevel=2,
        )
