"""A user's program, for mypy. Each ``type: ignore`` marks a mistake that mypy must see."""

from pathlib import Path
from typing import assert_type

import numpy as np

import xlcverify as xv


def program(model: xv.Model) -> None:
    row = {"income": 90000, "debt": 0.2, "arrears": "None"}
    assert_type(xv.explain(model, row), xv.Explanation)
    assert_type(xv.explain(model, [90000, 0.2, "None"], all=True), xv.Explanation)
    assert_type(xv.explain(model, "rows.csv", decimal=","), xv.Results[xv.Explanation])
    assert_type(xv.ffa(model=model, rows=[row, row]), xv.Results[xv.Attribution])
    assert_type(xv.ffa(model, {"income": [1, 2]}), xv.Results[xv.Attribution])
    assert_type(xv.paxp(model, row, 0.9), xv.Paxp)
    assert_type(xv.precision(model, [[1, 2]], ["debt"]), xv.Results[xv.Precision])
    assert_type(xv.certify(model, Path("rows.csv"), forbid=["debt"]), xv.Results[xv.Certificate])
    assert_type(xv.certify(model, np.zeros(3)), xv.Certificate | xv.Results[xv.Certificate])
    assert_type(xv.reasons(model, row, label="declined"), xv.Reasons | None)
    assert_type(xv.reasons(model, "rows.csv"), xv.Results[xv.Reasons])
    assert_type(xv.verify(model, row, "claims.jsonl"), xv.Verifications)

    xv.explain(model, row, timeuot=1)  # type: ignore[call-overload]
    xv.explain(model, row, jobs="2")  # type: ignore[call-overload]
    xv.certify(model, row, check=False)  # type: ignore[call-overload]
