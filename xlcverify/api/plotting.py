"""Drawing an attribution with Matplotlib."""

import math
from typing import Any

from xlcverify.results.attribution import Attribution
from xlcverify.support.errors import InputError, whole_number
from xlcverify.support.text import escaped


def plot(
    result: Attribution,
    *,
    weighted: bool = False,
    top: int = 20,
    shape: tuple[int, int] | None = None,
    ax: Any = None,
) -> Any:
    """Bars for the ``top`` features; or with ``shape``, a heat map of all of them, row by row.

    Returns the Matplotlib axes, new ones unless ``ax`` is given.
    """
    import numpy as np
    from matplotlib import pyplot

    values = getattr(result, "wffa" if weighted else "ffa", None)
    if values is None:
        raise InputError("there is no attribution to plot; give one row's result of ffa or certify")
    if shape is not None and (len(shape) != 2 or math.prod(shape) != len(values)):
        raise InputError(
            f"the shape {shape} does not hold {len(values)} features; give (height, width)"
        )
    ranked = sorted(values.items(), key=lambda item: -item[1])[: whole_number("top", top, 1)]
    if ax is None:
        ax = pyplot.subplots(
            figsize=(5.5, 4.8) if shape else (7, 1.3 + 0.26 * len(ranked)), layout="constrained"
        )[1]
    label = "WFFA" if weighted else "FFA"
    if not result.exact:
        label += (
            ", no error bound" if result.margin is None else f", estimated to ±{result.margin:.2g}"
        )
    if shape is not None:
        image = ax.imshow(
            np.reshape(list(values.values()), shape), vmin=0, vmax=None if weighted else 1
        )
        ax.figure.colorbar(image, ax=ax, label=label)
    else:
        ax.barh(
            range(len(ranked)), [value for _, value in ranked], xerr=result.margin, color="#2f66b3"
        )
        ax.set_yticks(range(len(ranked)), [escaped(name) for name, _ in ranked], parse_math=False)
        ax.set(xlabel=label, xlim=(0, None if weighted else 1), ylim=(len(ranked) - 0.4, -0.6))
    ax.set_title(
        f"Row {result.row}: {escaped(result.prediction)} ({result.verdict})", parse_math=False
    )
    return ax
