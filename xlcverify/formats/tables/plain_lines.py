"""Lines in which every delimiter ends a cell, split into columns by Arrow.

Arrow and Python's parser differ on quotation marks, padding, byte order marks and empty lines.
Lines with any of those are not plain, so no file can be read in two ways.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from xlcverify.formats.tables.delimited_text import DelimitedText

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_CHARACTERS = 1 << 26  # Arrow takes the lines as one block.


class TextColumn(NamedTuple):
    """The distinct texts, and the place of each row's among them."""

    texts: list[str]
    places: "NDArray[np.int32]"


def has_quotes(lines: Sequence[str]) -> bool:
    return '"' in "".join(lines)


def plain_columns(lines: Sequence[str], text: DelimitedText, width: int) -> list[TextColumn] | None:
    """Of lines without quotation marks. None unless each is a row of ``width`` cells, not all blank."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    whole = "".join(lines)
    is_blank = re.compile(rf"[\s{re.escape(text.delimiter)}]*").fullmatch
    if text.padded or len(whole) > _MOST_CHARACTERS or whole.startswith("\ufeff"):
        return None
    if any(map(is_blank, lines)):
        return None
    data, names = whole.encode(errors="surrogatepass"), list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(delimiter=text.delimiter, quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = (column.combine_chunks() for column in table.columns)
    return [
        TextColumn(own.dictionary.to_pylist(), np.from_dlpack(own.indices).astype(np.int32))
        for own in columns
    ]
