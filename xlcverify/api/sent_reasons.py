"""The part of ``verify``'s plan that is about reasons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xlcverify.claims.sent_reasons import SharedCodes
from xlcverify.claims.statements import Rank
from xlcverify.formats.claims import Stated
from xlcverify.formats.claims.sent import SentTables
from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.wording import wording_from
from xlcverify.model.classifier import Model, listed_names
from xlcverify.model.kinds import Ability
from xlcverify.model.rows import RawRow
from xlcverify.results.flat import Layout, answers_layout
from xlcverify.running.sources import marginals_of
from xlcverify.support.errors import InputError, located
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify.applicants import with_rows
from xlcverify.tasks.verify.reason_options import ReasonOptions


class SentReasonsPlan:
    def __init__(
        self,
        model: Model,
        settings: Settings,
        *,
        wording: StrPath | Mapping[str, Any] | None,
        rank: Rank | None,
        reference: Any,
        top: int | None,
        label: object,
        shared_codes: SharedCodes,
        reason_columns: Iterable[str],
        precision: bool,
    ) -> None:
        self._model, self._settings = model, settings
        with located("--class (label in Python)"):
            self._of_class = ClassFilter(model, label)
        self.options = ReasonOptions(
            rank=rank,
            reference=marginals_of(reference, model, settings, "reference"),
            wording=wording_from(wording, model),
            top=top,
            label=self._of_class.label,
            shared_codes=shared_codes,
            precision=precision,
        )
        columns = listed_names(reason_columns)
        self.has_options = self.options.are_given or bool(columns)
        self.tables = SentTables(
            model,
            self.options.wording,
            settings.id_column,
            columns,
            settings.encoding,
            is_expected=self.has_options or settings.id_column is not None,
        )

    def matched(
        self, claims: list[Stated], raws: Iterable[RawRow]
    ) -> tuple[list[Stated], Iterable[RawRow]]:
        """The claims with their rows' numbers, and the rows that have a claim or should have one."""
        if self.has_options and not any(claim.reasons or claim.error for claim in claims):
            raise InputError("no claim has reasons; leave out the options that are about reasons")
        if any(claim.reasons and claim.versus is None for claim in claims):
            self._model.require(Ability.REASONS, versus=self._settings.versus is not None)
        if self._of_class.label is None and not any(claim.is_from_table for claim in claims):
            return claims, raws
        rows = list(raws)
        claims = with_rows(claims, rows, selected=self._settings.selection is not None)
        claimed = {claim.row for claim in claims}
        due = {raw.number for raw in self._of_class(r for r in rows if r.number not in claimed)}
        return claims, [raw for raw in rows if raw.number in claimed or raw.number in due]

    def layout(self, claims: Sequence[Stated]) -> Layout | None:
        """For an export, if there are answers to put in it."""
        has_reasons = any(claim.reasons for claim in claims)
        return answers_layout(self._settings.id_column) if has_reasons else None
