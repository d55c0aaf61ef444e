"""From a cell to the reasons in it: codes or texts of the wording, or the names of features."""

import re
from collections.abc import Hashable, Iterable, Iterator

from xlcverify.claims.sent_reasons import SentReason
from xlcverify.formats.claims.stated_reasons import MOST_REASONS
from xlcverify.formats.tables.decimals import Plain
from xlcverify.formats.tables.wording import Wording
from xlcverify.model.categorical import spelling_key
from xlcverify.model.classifier import Model
from xlcverify.model.links import joined
from xlcverify.model.text.words import naming
from xlcverify.model.view import columns_in, require_not_derived, view_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, suggestion

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:\.0+)?")
_NO_REASON = frozenset(
    {"", "0", "-", "--", "\u2013", "\u2014", ".", "n/a", "na", "nan", "none", "null"}
)
# A text may hold a later one of these, so the earlier ones are tried first.
_SEPARATORS = [re.compile(one) for one in (r"[\r\n]", r"[;|\r\n]", r"[,;|\r\n]")]
# These part only codes, since "debt / income" is not two features.
_BETWEEN_CODES = re.compile(r"[,;|/+\s]")
_LIST = re.compile(r"\[(.*)\]|\{(.*)\}", re.DOTALL)


def without_zeros(text: str) -> str:
    """What stays of 007 when a spreadsheet or a frame takes it for a number, and writes 7 or 7.0."""
    number = _WHOLE_NUMBER.fullmatch(text)
    return text if number is None else number[1].lstrip("0") or "0"


def _key(text: str) -> Hashable:
    return spelling_key(without_zeros(text.strip()))


class _Spellings:
    """Finds a reason by its exact spelling, or else in another case, spacing or number format."""

    def __init__(self, spelt: Iterable[tuple[str, SentReason]]) -> None:
        self.exact = dict(spelt)
        self._loose: dict[Hashable, dict[SentReason, str]] = {}
        for spelling, reason in self.exact.items():
            self._loose.setdefault(_key(spelling), {})[reason] = spelling

    def find(self, cell: str) -> SentReason | None:
        # A cell that was stored as a number has no spelling of its own.
        if cell in self.exact and not isinstance(cell, Plain):
            return self.exact[cell]
        alike = self._loose.get(_key(cell), {})
        if len(alike) > 1:
            one, other, *_ = map(quoted, alike.values())
            raise InputError(f"{quoted(cell)} could be {one} or {other}; spell it exactly, as text")
        return next(iter(alike), None)


def _texts(words: Iterable[tuple[str | None, str | None]]) -> Iterator[tuple[str, SentReason]]:
    """A text alone, or after its code."""
    for code, text in words:
        if text:
            yield text, SentReason(0, text=text)
        if code and text:
            for joint in (" ", " - ", "-", ": "):
                yield f"{code}{joint}{text}", SentReason(0, code=code, text=text)


def _stripped(cell: str) -> str:
    return cell if isinstance(cell, Plain) else cell.strip()


class Labels:
    """A cell is looked up among the codes, then the features, and then the texts."""

    def __init__(self, model: Model, wording: Wording) -> None:
        self._model, self._has_wording = model, bool(wording.lines)
        words = wording.lines.values()
        self.codes = _Spellings((code, SentReason(0, code=code)) for code, _ in words if code)
        self.texts = _Spellings(_texts(words))
        self._features = _Spellings(
            (name, SentReason(0, feature=feature.name))
            for feature in view_of(naming(model, ())).features
            for name in (feature.name, *columns_in(feature))
        )
        self.links = {joined(link.columns) for link in model.dependence.links}
        # A link has the wording of only one of its columns, so the others' words stand for nothing.
        linked = model.dependence.linked_columns
        in_use = [pair for (name, _, _), pair in wording.lines.items() if name not in linked]
        self._unused_words = {w for pair in words for w in pair if w} - {
            word for pair in in_use for word in pair
        }

    def _term(self, cell: str) -> SentReason | None:
        is_term = self._model.has_text and cell in naming(self._model, [cell]).feature_names
        return SentReason(0, feature=cell) if is_term else None

    def _one(self, cell: str) -> list[SentReason] | None:
        """None if it is unknown, and an empty list if it stands for no reason."""
        found = (
            self.codes.find(cell)
            or self._features.find(cell)
            or self.texts.find(cell)
            or self._term(cell)
        )
        if found is None:
            return [] if without_zeros(cell).casefold() in _NO_REASON else None
        if found.feature is None and found.label in self._unused_words:
            raise InputError(
                f"{quoted(cell)} is for a linked column whose link has other wording; "
                "give a link's columns the same code, or use the model without the link"
            )
        return [found]

    def _unknown(self, cell: str) -> InputError:
        require_not_derived(self._model, [cell])
        hint = suggestion(cell, [*self.codes.exact, *self._features.exact, *self.texts.exact])
        if self._has_wording:
            return InputError(
                f"{quoted(cell)} is no feature, and no code or text of the wording{hint}; "
                "correct it, or add it to the wording"
            )
        return InputError(
            f"{quoted(cell)} is no feature{hint}; "
            "for codes or texts, give their table with --wording (wording in Python)"
        )

    def reasons_in(self, cell: str) -> list[SentReason]:
        """None, one, or several between separators. Their places are not yet set."""
        if (whole := self._one(_stripped(cell))) is not None:
            return whole
        inside = cell.strip()
        if is_list := _LIST.fullmatch(inside):
            inside = is_list[1] or is_list[2] or ""
        most_known, culprit = 0, inside
        for separator in (*_SEPARATORS, _BETWEEN_CODES):
            pieces = [piece.strip() for piece in separator.split(inside)]
            pieces = [piece.strip("'\"") if is_list else piece for piece in pieces if piece]
            if len(pieces) > MOST_REASONS:
                raise InputError(f"it is over the limit of {MOST_REASONS:,} reasons; is it a code?")
            found = [self._one(piece) for piece in pieces]
            if separator is _BETWEEN_CODES and any(one and not one[0].code for one in found):
                break
            if None not in found:
                return [reason for reasons in found for reason in reasons or ()]
            if (known := sum(map(bool, found))) > most_known:
                most_known, culprit = known, pieces[found.index(None)]
        raise self._unknown(culprit)
