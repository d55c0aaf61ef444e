"""Checking another tool's explanations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.api.sent_reasons import SentReasonsPlan
from xlcverify.claims.sent_reasons import SharedCodes
from xlcverify.claims.statements import Rank
from xlcverify.formats.claims import read_claims
from xlcverify.formats.claims.changed_rows import (
    ChangedRows,
    has_changed_rows,
    require_not_from_dice,
)
from xlcverify.formats.claims.in_turn import require_clear_turns
from xlcverify.formats.claims.sources import require_not_content
from xlcverify.formats.files import StrPath
from xlcverify.formats.footprint import paths_among
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, Row, read_row
from xlcverify.model.text.words import in_words
from xlcverify.model.view import in_view
from xlcverify.results.verification import Verification, Verifications
from xlcverify.running.pipeline import Run
from xlcverify.running.sources import marginals_of, require_file_for_options, selected_rows
from xlcverify.support.errors import InputError
from xlcverify.tasks.settings import JUnitKeywords, Settings
from xlcverify.tasks.verify import DEFAULT_TOLERANCE, paired, verify_job
from xlcverify.tasks.verify.no_flip import require_known_columns


@dataclass(frozen=True)
class VerifyPlan:
    """The run has a result for each claim, so even one row gives a table."""

    run: Run[Verification]
    unclaimed: list[int]
    is_one_row = False
    has_policies = False

    def requiring_all(self) -> Self:
        """With each row that has no claim as an error in the JUnit report."""
        lacking = [{"row": row, "error": "the row has no claim"} for row in self.unclaimed]
        return replace(self, run=replace(self.run, omissions=lacking))

    def table(self) -> Verifications:
        results = self.run.table()
        return Verifications(results, self.unclaimed, _layout=results._layout)

    one = table


def _in_features(model: Model, raw: RawRow | None) -> Row | None:
    """None if there is no row, or it cannot be read."""
    try:
        return None if raw is None else in_view(model, in_words(read_row(model, raw)))
    except InputError:
        return None


def plan_verify(
    model: Model,
    rows: Any,
    claims: Any,
    *,
    tolerance: float | str | Fraction = DEFAULT_TOLERANCE,
    distribution: Any = None,
    wording: StrPath | Mapping[str, Any] | None = None,
    rank: Rank | None = None,
    reference: Any = None,
    top: int | None = None,
    label: object = None,
    shared_codes: SharedCodes = "best",
    reason_columns: Iterable[str] = (),
    precision: bool = True,
    **shared: Unpack[JUnitKeywords],
) -> VerifyPlan:
    """Put claims to the oracles: a file's path, records as dicts, or this library's own results.

    They may also be anchor-exp's or alibi's explanations, DiCE's, frames of counterfactuals, or a
    table of the reasons that were sent. The options from ``wording`` on say how those were chosen.
    """
    settings = Settings.of(shared, JUnitKeywords)
    require_model(model)
    require_not_content(claims)
    require_file_for_options(settings, rows, distribution, reference)
    sent = SentReasonsPlan(
        model,
        settings,
        wording=wording,
        rank=rank,
        reference=reference,
        top=top,
        label=label,
        shared_codes=shared_codes,
        reason_columns=reason_columns,
        precision=precision,
    )
    if sent.has_options:
        require_not_from_dice(claims)
    job = verify_job(
        model,
        settings,
        tolerance,
        marginals_of(distribution, model, settings),
        has_ids=settings.id_column is not None,
        reasons=sent.options,
    )
    raws: Iterable[RawRow] = selected_rows(rows, model, settings)
    options = TableOptions(
        settings.id_column, settings.decimal, settings.encoding, None, settings.missing_text
    )
    is_selection = settings.selection is not None
    if not sent.has_options and has_changed_rows(claims, model, options):
        raws = list(raws)
        stated = ChangedRows(model, raws, options, selected=is_selection).read(claims)
    # A claim names the terms of its row, or only some columns of a link, so the rows come first.
    elif model.has_text or model.dependence.links:
        by_number = {raw.number: raw for raw in raws}
        raws = by_number.values()
        stated = read_claims(
            claims, model, lambda row: _in_features(model, by_number.get(row)), sent.tables
        )
    else:
        stated = read_claims(claims, model, tables=sent.tables)
    if is_selection and any(claim.is_in_turn for claim in stated):
        raws = list(raws)
        require_clear_turns(len(stated), raws)
    stated, raws = sent.matched(stated, raws)
    pairs, unclaimed = paired(stated, raws, selected=is_selection)
    require_known_columns(model, pairs)
    inputs = paths_among(rows, claims, distribution, reference, wording)
    run = Run(model=model, settings=settings, work=job, items=iter(pairs), inputs=inputs)
    return VerifyPlan(replace(run, layout=sent.layout(stated), total=lambda: len(pairs)), unclaimed)


verify = public_function(plan_verify, Verifications)
