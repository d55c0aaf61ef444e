"""The checks on documents: the terms that a row has, and the edits of a suggested change."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from xlcverify.claims.statements import Action, Claim, Prediction
from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.meaning.documents import InWords
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.stored import columns_of, has_text, text_model_of, words_of
from xlcverify.support.text import literal, quoted


def misreading(subject: RowSubject, claims: Sequence[Claim]) -> Obligation | None:
    """Claims name features by their places, so none can be judged unless the terms are the same."""
    if not has_text(subject):
        return None
    stated = next((claim for claim in claims if isinstance(claim, Prediction)), None)
    if stated is None:  # Another tool's claims are put after a prediction that was confirmed.
        return None
    counts = words_of(subject).counts
    if list(stated.counts.items()) != list(counts.items()):
        differing = {name for name, _ in stated.counts.items() ^ counts.items()}
        name = min(differing or counts)
        detail = f"the document's terms were misread: {literal(name)} has the count {counts.get(name, 0)}"
        return Obligation("prediction", "refuted", "model", detail, {"feature": name})
    domain = text_model_of(subject).domain
    if stated.text_domain != domain:
        detail = f"the domain of this model's text is {quoted(domain)}"
        return Obligation("prediction", "refuted", "model", detail, {"text_domain": domain})
    return None


def _only_loses_characters(document: str, edited: str) -> bool:
    """Spaces aside, which may take a deleted word's place."""
    remaining = iter(document)
    return all(char in remaining for char in edited if char != " ")


class EditChecks:
    """Each returns what it confirmed, or raises."""

    def __init__(self, subject: RowSubject, row: Row, claim: Action) -> None:
        self._model, self._row, self._claim = text_model_of(subject), row, claim
        self._columns = columns_of(subject)
        self._counts = words_of(subject).counts

    def _edited(self, *, deletes_only: bool) -> InWords:
        for name, document in self._claim.edited.items():
            if name not in self._model.columns:
                raise RefutedError(f"{literal(name)} is no column of documents")
            if deletes_only and not _only_loses_characters(str(self._columns[name]), document):
                raise RefutedError(f"the edited {literal(name)} has text that the row's has not")
        return self._model.in_words({**self._columns, **self._claim.edited})

    def give_the_changes(self) -> str:
        names = self._row.model.names
        changes = {names[index]: cell for index, cell in self._claim.changes.items()}
        values = dict(zip(names, self._row.values_with(changes), strict=True))
        wanted = {name: values[name] for name in self._counts if values[name]}
        found = self._edited(deletes_only=self._model.domain != "any counts").counts
        if {name: count for name, count in found.items() if count} != wanted:
            raise RefutedError("the edited text does not have just the changed counts")
        return "the edited text has just the changed counts"

    def _require_just_the_words_gone(self) -> None:
        if self._claim.deleted.keys() != self._claim.edited.keys():
            raise RefutedError("the deleted words and the edited text are of other columns")
        for name, deleted in self._claim.deleted.items():
            words_in = self._model.columns[name].splitting.words
            words, gone = words_in(str(self._columns[name])), set(deleted)
            left = [word for word in words if word not in gone]
            if not gone.issubset(words) or words_in(self._claim.edited[name]) != left:
                raise RefutedError(f"the edited {literal(name)} does not lack just those words")

    def _require_allowed(self, counts: Mapping[str, int]) -> None:
        limits = self._claim.constraints
        for name in (*limits.immutable, *limits.rise_only, *limits.fall_only):
            rise = counts.get(name, 0) - self._counts.get(name, 0)
            is_allowed = name in (limits.rise_only if rise > 0 else limits.fall_only)
            if rise and not is_allowed:
                raise RefutedError(f"the deletion moves {literal(name)} as it may not")

    def _lead_after(self, edited: InWords) -> Fraction:
        """Of the row's class over the other."""
        scores = [score.at(edited.values) for score in edited.model.scores]
        if len(scores) == 1:
            scores.insert(0, Fraction(0))
        by_class = dict(zip(self._model.classes, scores, strict=True))
        (rival,) = self._row.rivals()
        return by_class[self._row.label] - by_class[rival]

    def claims_nothing(self) -> str:
        if self._claim.changes or self._claim.edited or self._claim.deleted:
            raise RefutedError("it states a change, and also that none was found")
        return "no change is suggested or ruled out"

    def deletion_flips(self) -> str:
        edited = self._edited(deletes_only=True)
        self._require_just_the_words_gone()
        self._require_allowed(edited.counts)
        if self._lead_after(edited) >= -self._row.model.rounding_error:
            raise RefutedError("the edited text does not clearly get the other class")
        return "the edited text lacks just those words, and it gets the other class"


def check_edits(inquiry: Inquiry, claim: Action) -> None:
    findings = inquiry.findings
    edits = EditChecks(inquiry.subject, inquiry.judge.row, claim)
    if claim.outcome == "deletion":
        findings.settle("action-flips", "witness", edits.deletion_flips)
    elif claim.outcome == "undecided":
        findings.settle("action-none", "model", edits.claims_nothing)
    else:
        findings.settle("action-edited", "witness", edits.give_the_changes, ("action-flips",))
