"""A file's cell in a column of categories, where text does not always mean itself."""

import re
from collections.abc import Collection
from functools import cached_property

from xlcverify.formats.tables.decimals import DecimalStyle
from xlcverify.formats.tables.workbooks import UNCOMPUTED
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

NA_WORDS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"})
"""What R, pandas and databases write for a missing value, and what pandas reads as one."""

# #REF! and #NAME? in any language, a column too narrow to print, and LibreOffice's own errors.
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\da-z][^a-z]{1,20}[!?]|#{3,}|Err:[0-9]{3}")


def require_computed(cell: str) -> None:
    if cell == UNCOMPUTED:
        raise InputError(
            f"{UNCOMPUTED}: the workbook was saved without computing it; "
            "open it in a spreadsheet, recalculate and save it, or write values"
        )


def spelt_category(feature: Categorical, cell: str, style: DecimalStyle) -> str:
    """``1,5`` for the category ``1.5``, and never a spreadsheet's error as an unlisted category."""
    if cell in feature.weights:
        return cell
    require_computed(cell)
    if _SPREADSHEET_ERROR.fullmatch(cell.strip()):
        raise InputError(f"{quoted(cell)} is a spreadsheet's error; mend the formula behind it")
    if feature.families == ("number",):
        return style.plain(cell)
    if "," not in cell:
        return cell
    try:
        label = feature.read(style.plain(cell))
    except InputError:
        return cell
    return label if label is not None and label in feature.weights else cell


class CategoryColumn:
    """``missing_texts`` are the texts that the user says stand for a missing value."""

    def __init__(
        self, model: Model, index: int, style: DecimalStyle, missing_texts: Collection[str]
    ) -> None:
        feature = model.features[index]
        assert isinstance(feature, Categorical)
        self._model, self._index, self._feature = model, index, feature
        self._style, self._missing_texts = style, missing_texts

    def read(self, cell: str) -> str:
        """The cell, or the empty text if it means missing."""
        if cell.strip() in self._missing_texts:
            return ""
        if cell in self._feature.weights:
            return cell
        word = cell.strip().lower()
        if word in NA_WORDS and self._feature.read(cell) not in self._feature.weights:
            if "text" not in self._feature.families:
                return ""
            # People also write None for "has none", so it is in doubt only where pandas read it.
            if (word != "none" or self._model.has_estimator) and self._is_missing_not_unlisted:
                raise InputError(
                    f"{quoted(cell)} could be a missing value or an unlisted category, which the model "
                    f"scores differently; give --missing-text {cell.strip()} (missing_text in Python), "
                    "or empty or rename the cell"
                )
        return spelt_category(self._feature, cell, self._style)

    @cached_property
    def _is_missing_not_unlisted(self) -> bool:
        feature = self._feature
        if feature.missing is None or feature.other is None:
            return False
        return self._model.tells_apart(self._index, None, feature.unlisted_label)
