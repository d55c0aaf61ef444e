"""Which feature an encoded column comes from, by its name.

scikit-learn writes ``cat__Sex_Male`` and ``num__Age``, pandas ``Sex_Male``, and LIME and
``DictVectorizer`` ``Sex=Male``. A feature that has a column of its own name was not one-hot encoded,
so no other column is taken for one of its categories.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from xlcverify.model.categorical import spelling_key
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

MAX_CHARACTERS = 300
"""A column's feature is looked for in so much of the start of its name."""

_AFTER_STEP = re.compile(r"(?<=__)")
_MISSING_FLAG = "missingindicator_"  # scikit-learn's imputers put this before a feature's name.


def _without_steps(column: str) -> Iterator[str]:
    """The name, and what is left of it after each prefix that a step may have put on it."""
    yield column
    prefixes = _AFTER_STEP.finditer(column, 0, MAX_CHARACTERS)
    yield from (column[found.start() :] for found in prefixes)


def _encoded_from(column: str, separator: str, features: Collection[str]) -> list[str]:
    """The features of which it could be a category."""
    names = _without_steps(column[:MAX_CHARACTERS])
    heads = (name[:place] for name in names for place, c in enumerate(name) if c == separator)
    return [head for head in dict.fromkeys(heads) if head in features]


def _own_columns(columns: Sequence[str], features: Collection[str]) -> dict[str, str]:
    """The feature of each column that has just its name, apart from steps' prefixes."""
    spellings = set(map(spelling_key, features))
    owners: dict[str, str] = {}
    column_of: dict[str, str] = {}
    for column in columns:
        names = (name for name in _without_steps(column) if name in features)
        name = column if spelling_key(column) in spellings else next(names, None)
        if name is None:
            continue
        if column_of.setdefault(name, column) != column:
            raise InputError(
                f"{quoted(column_of[name])} and {quoted(column)} could both be the feature "
                f"{quoted(name)}; if one is a category, name it FEATURE=CATEGORY"
            )
        owners[column] = name
    return owners


def _candidates(column: str, features: Collection[str], encoded: Collection[str]) -> list[str]:
    """The features that a column may come from, if it is not one's own."""
    for name in _without_steps(column):
        if name.startswith(_MISSING_FLAG) and name.removeprefix(_MISSING_FLAG) in features:
            return [name.removeprefix(_MISSING_FLAG)]
    if found := _encoded_from(column, "=", encoded):
        return found
    if not (found := _encoded_from(column, "_", encoded)):
        return []
    # loan_amount_log need be no category of loan, even if loan_amount has a column of its own.
    heads = _encoded_from(column, "_", features)
    return [head for head in heads if head in found or len(head) > len(found[0])]


@lru_cache(maxsize=8)  # Every row of a table has the same columns.
def features_of(columns: tuple[str, ...], features: tuple[str, ...]) -> list[str]:
    """For each column, its feature. A column that comes from none keeps its name."""
    every = set(features)
    owners = _own_columns(columns, every)
    encoded = every.difference(owners.values())
    for column in columns:
        if column in owners:
            continue
        found = _candidates(column, every, encoded)
        if len(found) > 1:
            raise InputError(
                f"the column {quoted(column)} could be a category of any of {some(found)}; "
                "name such columns FEATURE=CATEGORY, or sum them yourself"
            )
        owners[column] = found[0] if found else column
    return [owners[column] for column in columns]
