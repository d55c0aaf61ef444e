"""Plots of attributions."""

import matplotlib
import pytest
from support import document, switch

import xlcverify as xv

matplotlib.use("agg")
HOSTILE = '</script><img src=x onerror="document.title=1"> $\\oops$'


def test_plots_draw_the_values_and_keep_names_as_text():
    model = xv.load_model(
        document(
            [switch(n, w) for n, w in zip([HOSTILE, "b", "c", "d"], (3, 2, 2, 1), strict=True)],
            "-3",
        )
    )
    result = xv.ffa(model, ["on"] * 4)
    axes = xv.plot(result, top=3)
    axes.figure.canvas.draw()
    assert [bar.get_width() for bar in axes.patches] == [0.75, 0.5, 0.5]
    assert axes.get_yticklabels()[0].get_text() == HOSTILE
    assert xv.plot(result, shape=(2, 2)).images[0].get_array().tolist() == [
        [0.75, 0.5],
        [0.5, 0.25],
    ]
    with pytest.raises(xv.InputError, match="does not hold 4"):
        xv.plot(result, shape=(3, 3))
