"""One row, as every task starts from it: read, predicted, and with the engine and oracles at hand."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from xlcverify.claims.statements import Claim, Kind, Prediction
from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.tree_splits import Guidance
from xlcverify.claims.verdicts import Obligation
from xlcverify.engine.conditions import condition_in
from xlcverify.engine.search import ThresholdSearch, search_for
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.text.words import counts_in, in_words, stated_domain
from xlcverify.model.versus import versus_each, versus_row
from xlcverify.model.view import in_view, view_of
from xlcverify.oracles.findings import Findings
from xlcverify.results.base import Head
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.support.errors import located
from xlcverify.support.text import literal
from xlcverify.tasks.capacity import LIST_SHARE, SAMPLE, checkable_sets, holdable_sets
from xlcverify.tasks.ledger import Ledger
from xlcverify.tasks.rounding import RoundingBand
from xlcverify.tasks.settings import Settings

if TYPE_CHECKING:
    from xlcverify.engine.blocks.versus import BlockRow
    from xlcverify.engine.hitting_sets.sufficiency import Sufficiency
    from xlcverify.engine.trees.forest import Forest


class Case:
    """``row`` and ``search`` are the engine's view. The oracles get only the ``subject``.

    With ``versus``, the row is in the versus model, so the engine and the tasks need not know of it.
    With text, it is likewise in the model of its own terms, and only ``as_read`` has the documents.
    With links or derived columns, it is in the model's view, and only ``as_read`` is by column.
    """

    def __init__(self, model: Model, raw: RawRow, settings: Settings) -> None:
        self.budget, self.check = Budget(settings.timeout), settings.check
        self.has_blocks = model.has_blocks
        self.place, self._raw = raw.place, raw
        self.as_read = read_row(model, raw, strict_domain=settings.strict_domain)
        self.subject = RowSubject(model, self.as_read.values, settings.versus)
        self.ledger = Ledger(self.subject, self.budget, check=self.check)
        with located(raw.place):
            self.row = in_view(model, in_words(self.as_read), strict_domain=settings.strict_domain)
            self.names = (self.row.model if model.has_text else view_of(model)).feature_names
            if settings.versus is not None:
                self.row = versus_row(self.row, settings.versus)
            # The first speaks for the kind of model, and two classes of a forest may have no trees.
            self._versus_rows = sorted(versus_each(self.row), key=lambda row: row.model.is_additive)
            self.search = search_for(
                self._versus_rows, settings.timeout, has_blocks=self.has_blocks
            )
        if self.forest is not None:
            self.ledger.guidance = Guidance(self.forest, settings.second_opinion)
        self.prediction = self._predicted()
        self.prediction_claim = Prediction(
            self.prediction, self.row.bounds(), counts_in(model, self.row), stated_domain(model)
        )
        self.warnings = list(self.row.warnings)
        error = self._versus_rows[0].model.rounding_error
        self.rounding = RoundingBand(error, self.search, self.budget, self.warnings)
        self.rounding.warn_of_prediction(len(model.classes))
        if raw.stated_class not in (None, self.prediction):
            self.warnings.append(
                f"the instance file gives the class {literal(str(raw.stated_class))}, but the model "
                f"predicts {literal(self.prediction)}; the prediction is what is explained"
            )

    def _predicted(self) -> str:
        if isinstance(self.search, ThresholdSearch):  # It has summed the score already.
            return self.row.model.classes[self.search.reduction.positive]
        return self.forest.label if self.forest else self.row.model.label_at(self.row.values)

    @property
    def forest(self) -> "Forest | None":
        """The engine's view of a row in a model with trees."""
        if self.row.model.is_additive:
            return None
        from xlcverify.engine.hitting_sets.search import GeneralSearch
        from xlcverify.engine.trees.forest import Forest

        test = self.search.test if isinstance(self.search, GeneralSearch) else None
        return test if isinstance(test, Forest) else None

    @property
    def other(self) -> str:
        """What a change gives, in words. Against one rival, a third class may be the one that wins."""
        classes = self.row.model.classes
        if len(classes) > 2:
            return "another class"
        other = literal(classes[classes[0] == self.prediction])
        return f"{other} ahead of {literal(self.prediction)}" if self.row.whole else other

    @property
    def reduction(self) -> Reduction:
        """For the tasks that take only a binary additive model."""
        assert isinstance(self.search, ThresholdSearch)
        return self.search.reduction

    @property
    def block_row(self) -> "BlockRow":
        """For the tasks that take only a binary model with blocks."""
        from xlcverify.engine.blocks.sufficiency import Blocks
        from xlcverify.engine.hitting_sets.search import GeneralSearch

        assert isinstance(self.search, GeneralSearch) and isinstance(self.search.test, Blocks)
        (row,) = self.search.test.rows
        return row

    @property
    def has_trees_or_rivals(self) -> bool:
        """Whether no one sum of terms decides the prediction."""
        return len(self._versus_rows) > 1 or not self.row.model.is_additive

    @cached_property
    def block_rows(self) -> "list[BlockRow]":
        """For an additive model, one against each rival, the nearest first. It need have no blocks."""
        from xlcverify.engine.blocks.versus import BlockRow

        return sorted(map(BlockRow, self._versus_rows), key=lambda row: row.lead)

    @property
    def sufficiency(self) -> "Sufficiency":
        """For any model but a binary additive one without blocks."""
        from xlcverify.engine.hitting_sets.search import GeneralSearch

        assert isinstance(self.search, GeneralSearch)
        return self.search.test

    def engine_budget(self) -> Budget:
        return self.budget.share(0.8) if self.check else self.budget

    @property
    def holdable(self) -> int:
        return holdable_sets(len(self.names))

    @property
    def checkable(self) -> int:
        return checkable_sets(len(self.names), self.budget.seconds, self.search.cost)

    @property
    def is_countable(self) -> bool:
        """Can the oracles recount its explanations without a list?"""
        return isinstance(self.search, ThresholdSearch)

    def conditions(self, axps: Sequence[int]) -> dict[int, str]:
        positive, used = self.prediction == self.row.model.classes[1], members(reduce(or_, axps, 0))
        return {index: condition_in(self._versus_rows, index, positive=positive) for index in used}

    def by_name(self, texts: Mapping[int, str]) -> dict[str, str]:
        return {self.names[index]: text for index, text in texts.items()}

    def warn_of_suspicions(self, what: str, moved: Sequence[int]) -> None:
        """``moved`` has the features of each witness, or of the change, that will be shown."""
        model = self.subject.model
        if model.dependence.suspected:
            from xlcverify.tasks.dependence import suspicion_warnings

            self.warnings += suspicion_warnings(model, self.row.model, moved, what)

    def random_sets(self, kind: Kind, seed: int = 0) -> list[int]:
        return self.search.sample(kind, SAMPLE, seed, self.budget.share(0.5))

    def confirm(self, *claims: Claim) -> Findings:
        """Put claims to the oracles, with the prediction that they rest on."""
        return self.ledger.confirm([self.prediction_claim, *claims])

    def confirm_sample(self, *claims: Claim) -> Findings:
        return self.ledger.confirm_sample([self.prediction_claim, *claims])

    def confirm_lists(self, *claims: Claim) -> Findings | None:
        """None if they could not be confirmed in time, and there is a count to fall back on."""
        if not self.is_countable:
            return self.confirm(*claims)
        return self.ledger.confirm_or_withdraw([self.prediction_claim, *claims], LIST_SHARE)

    def establishes(self, *claims: Claim, share: float = 1) -> bool:
        return self.ledger.establishes([self.prediction_claim, *claims], share)

    def head(self) -> Head:
        return Head(
            row=self._raw.number,
            id=self._raw.id,
            prediction=self.prediction_claim.label,
            versus=self.subject.versus,
            obligations=tuple(self.ledger.obligations),
            warnings=tuple(self.warnings),
            bounds=dict(self.prediction_claim.bounds),
            checked=self.check,
            text_domain=self.prediction_claim.text_domain,
        )

    def objection_to(self, record: Mapping[str, Any]) -> Obligation | None:
        """A refuted obligation if the record states anything that the oracles did not uphold."""
        from xlcverify.oracles.record import objection_to

        return objection_to(record, self._raw, self.subject, self.ledger.findings)
