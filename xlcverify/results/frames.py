"""Results as a pandas frame, which is what their Parquet export reads as."""

from collections.abc import Iterable
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from xlcverify.results.batch import Batch
from xlcverify.results.flat import Layout, plain_layout
from xlcverify.support.typed_columns import (
    arrow_schema,
    column_batch,
    record_batch,
    rows_in_a_batch,
)

if TYPE_CHECKING:
    import pandas as pd


def results_frame(results: Iterable[Any], layout: Layout | None) -> "pd.DataFrame":
    """Results that no run gathered have no layout, and get the columns of ``explain``."""
    layout = layout or plain_layout(None, None)
    schema = arrow_schema(layout.columns)
    batches = []
    for are_batches, parts in groupby(results, lambda part: isinstance(part, Batch)):
        if are_batches:
            batches += [column_batch(schema, batch.columns()) for batch in parts]
            continue
        lines = map(layout.line, parts)
        while rows := list(islice(lines, rows_in_a_batch(schema))):
            batches.append(record_batch(schema, rows))
    return pa.Table.from_batches(batches, schema).to_pandas()
