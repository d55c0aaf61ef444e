"""Results as a pandas frame, which is what their Parquet export reads as."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from xlcverify.results.flat import Layout, plain_layout
from xlcverify.support.typed_columns import arrow_schema, record_batch, rows_in_a_batch

if TYPE_CHECKING:
    import pandas as pd


def results_frame(results: Iterable[Any], layout: Layout | None) -> "pd.DataFrame":
    """Results that no run gathered have no layout, and get the columns of ``explain``."""
    layout = layout or plain_layout(None, None)
    schema = arrow_schema(layout.columns)
    lines = map(layout.line, results)
    batches = []
    while rows := list(islice(lines, rows_in_a_batch(schema))):
        batches.append(record_batch(schema, rows))
    return pa.Table.from_batches(batches, schema).to_pandas()
