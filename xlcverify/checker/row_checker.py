"""Checking one row of a bundle, whatever its kind of model and of record.

A row's findings depend only on its three lines and on what the whole bundle shares, so rows can be
checked in any order and in any process. Nothing here opens a file or prints.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from xlcverify.checker.binary import BinaryModel, BinaryRow
from xlcverify.checker.block_models import BlockModel, BlockRow
from xlcverify.checker.block_reasons import check_block_reasons
from xlcverify.checker.certify_records import check_certify_record, check_counted_record
from xlcverify.checker.counted_rows import is_counted
from xlcverify.checker.documents import TextModel, check_text_action
from xlcverify.checker.effort import check_both, effort_of
from xlcverify.checker.findings import (
    MALFORMED,
    Finding,
    Record,
    finding_from,
    need,
    typed,
)
from xlcverify.checker.links import LinkedFeature
from xlcverify.checker.marginals import Marginals, read_marginals
from xlcverify.checker.model import Cells, Model, Row
from xlcverify.checker.model_file import LATEST_VERSION, read_model_file
from xlcverify.checker.no_flip import check_no_flip
from xlcverify.checker.options import Options, has_policies, read_options
from xlcverify.checker.reasons import CheckAction, Tables, check_plain_action, check_reasons_record
from xlcverify.checker.records import (
    Entry,
    check_change_is_within_limits,
    check_nothing_is_left,
    check_nothing_suspected_moves,
    check_prediction,
    check_warnings,
)
from xlcverify.checker.rival_reasons import (
    FIRST_VERSION_WITH_RIVAL_REASONS,
    TREE_EVIDENCE_KEYS,
    check_rival_reasons,
    has_trees,
)
from xlcverify.checker.rivals import RowWithRivals
from xlcverify.checker.tree_splits import FIRST_VERSION_WITH_SPLITS, take_in_splits
from xlcverify.checker.view_records import RowByColumn
from xlcverify.checker.views import ColumnModel

TABLE_FILES = ("distribution.json", "reference.json")


class RowChecker:
    """`tables` has the marginals of whichever of TABLE_FILES the bundle holds.

    Without `options`, a record is checked by itself, and not against what was asked.
    """

    def __init__(
        self, model: Model, tables: Mapping[str, Marginals], options: Options | None, version: int
    ) -> None:
        self.model = model
        self.distribution = tables.get("distribution.json")
        self.reference = tables.get("reference.json")
        self.options = options
        self.version = version

    @classmethod
    def from_stored(
        cls,
        model_json: bytes,
        tables: Mapping[str, bytes],
        options: Record | None,
        version: int = LATEST_VERSION,
    ) -> RowChecker:
        """From the bytes of model.json, those of each table by its file's name, and the manifest's
        `options` as JSON gives them. Raises a Finding if these are themselves at fault."""
        try:
            for_policies = options is not None and has_policies(options)
            model = read_model_file(model_json, version, for_policies=for_policies).model
            marginals = {name: read_marginals(data, model) for name, data in tables.items()}
            asked = None if options is None else read_options(options, model, version, marginals)
            return cls(model, marginals, asked, version)
        except Exception as error:
            raise finding_from(error) from error

    def check(
        self, row: Record, result: Record, certificate: Record, effort: int = 1
    ) -> list[Finding]:
        """The findings on one row's three lines, as JSON gives them. An empty list accepts it."""
        try:
            with effort_of(effort):
                self.confirm(Entry(row, result, certificate))
        except Exception as error:  # noqa: BLE001
            return [finding_from(error)]
        return []

    def cells_of(self, row: Record) -> Cells:
        need("error" not in row, f"error: {row.get('error')}", MALFORMED)
        cells = typed(row["cells"], list)
        need(len(cells) == len(self.model.features), "cells: not one a feature", MALFORMED)
        return dict(zip(self.model.features, cells))

    def confirm(self, entry: Entry, note_flip: Callable[[bool], None] = lambda _: None) -> None:
        """`note_flip` learns whether the row breaches no-flip, even if its lists then stay unconfirmed."""
        check_lines_agree(entry)
        by_column = entry.result
        model, cells = self.model, self.cells_of(entry.row)
        is_new = model.has_new_combination(cells)
        links = {}
        if isinstance(model, ColumnModel):
            links = {link.name: link for link in model.links_for(cells)}
            entry = entry._replace(result=RowByColumn(model, cells).record_in_view(entry.result))
            model, cells = model.in_view(cells)
        known_keys = set()
        if isinstance(model, TextModel):
            row = placed(*model.in_terms(cells)[:2])
            need(entry.result["text_domain"] == model.text_domain, "text_domain: it is another")
            need(self.distribution is self.reference is None, "text has no tables", MALFORMED)
            known_keys.add("text_domain")
            check_change: CheckAction = partial(check_text_action, model, cells)
        else:
            row = placed(model, cells)
            check_change = check_plain_action
        check_prediction(row, entry)
        if self.version > 1 and "versus" in entry.result:
            row = against_one_class(row, entry.result["versus"])
            known_keys.add("versus")
        if "splits" in entry.certificate and self.version >= FIRST_VERSION_WITH_SPLITS:
            certificate = dict(entry.certificate)
            take_in_splits(row, certificate.pop("splits"))
            entry = entry._replace(certificate=certificate)

        check_others = partial(
            check_both,
            partial(self.check_task, model, row, entry, check_change, links),
            partial(self.check_context, row, entry.result, is_new),
        )
        if "no_flip" in entry.result:
            known_keys.add("no_flip")
            check_both(
                partial(self.check_flip, row, entry.result, note_flip),
                lambda: known_keys.update(check_others()),
            )
        else:
            known_keys |= check_others()
        if "reasons" in entry.result and isinstance(row, RowWithRivals) and has_trees(row):
            others = {k: v for k, v in entry.certificate.items() if k not in TREE_EVIDENCE_KEYS}
            entry = entry._replace(certificate=others)
        check_nothing_is_left(entry, known_keys)
        check_change_is_within_limits(self.model, by_column)

    def check_flip(
        self, row: BinaryRow | RowWithRivals, result: Record, note_flip: Callable[[bool], None]
    ) -> None:
        if (
            self.options is not None
        ):  # A ruling needs the features and the rival that were asked for.
            self.options.check_question(result)
        note_flip(check_no_flip(row, result))

    def check_task(
        self,
        model: Model,
        row: BinaryRow | RowWithRivals,
        entry: Entry,
        check_change: CheckAction,
        links: Mapping[str, LinkedFeature],
    ) -> frozenset[str]:
        """The claims of `certify` or of `reasons`. Returns the keys that it has dealt with."""
        if "reasons" in entry.result and isinstance(row, RowWithRivals):
            if isinstance(model, BlockModel) and len(row.versus_rows) == 1:
                (versus,) = row.versus_rows.values()
                return check_block_reasons(typed(versus, BlockRow), entry)
            is_known = self.version >= FIRST_VERSION_WITH_RIVAL_REASONS
            if is_known and not isinstance(model, TextModel):
                return check_rival_reasons(row, entry, links)
        counted = is_counted(entry, self.version)
        if self.version > 1 and "reasons" in entry.result:
            if not isinstance(row, BinaryRow):
                raise Finding(MALFORMED, "reasons: they need a binary additive model")
            tables = Tables(self.distribution, self.reference)
            return check_reasons_record(row, entry, tables, check_change, counted=counted)
        if counted and isinstance(row, BinaryRow):
            return check_counted_record(row, entry, self.distribution)
        return check_certify_record(row, entry, self.distribution)

    def check_context(self, row: Row, result: Record, is_new: bool) -> None:
        """The warnings and the options. A row `is_new` if a link lacks its combination."""
        check_warnings(row, result)
        if not result["warnings"]:
            need(not is_new, "warnings: none, though a link lacks the row's combination")
            check_nothing_suspected_moves(self.model, result)
        if self.options is not None:
            is_allowed = not (is_new and self.options.strict_domain)
            need(is_allowed, "options: strict_domain, and a link lacks the row's combination")
            self.options.check_record(row, result)


def placed(model: Model, cells: Cells) -> BinaryRow | RowWithRivals:
    if isinstance(model, BinaryModel):
        return BinaryRow(model, cells)
    return RowWithRivals(model, cells, model.classes)


def check_lines_agree(entry: Entry) -> None:
    heads = {(typed(record["row"], int), "error" in record) for record in entry}
    need(len(heads) == 1, "files disagree")


def against_one_class(row: BinaryRow | RowWithRivals, rival: str) -> BinaryRow | RowWithRivals:
    """The row in the model that a record with `versus` is about."""
    need(rival in row.model.classes and rival != row.prediction, "versus: not another class")
    if isinstance(row, BinaryRow):
        return row
    versus = row.versus_rows[rival]
    if isinstance(versus, BinaryRow):
        return versus
    return RowWithRivals(row.model, row.cells, [row.prediction, rival])
