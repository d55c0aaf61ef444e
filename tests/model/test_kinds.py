"""What each kind of model supports, as it declares it and as the manual's table says."""

import pytest
from support import ROOT, document, real

import xlcverify as xv
from xlcverify.model.kinds import Ability

LINE = real("x", 1, 0, 4)
BINARY = xv.load_model(document([LINE], "-1"))
SEVERAL = xv.load_model(document([LINE | {"weight": [0, 1, 2]}], [0, 0, 0], "abc"))
STUMP = {"nodes": [{"feature": "x", "below": "2", "yes": 1, "no": 2}, "-1", "1"]}
TREES = xv.load_model(document([{"name": "x", "kind": "number"}], version=2, trees=[STUMP]))
BLOCKS = xv.load_model(
    document([LINE], "-1", version=3, inputs="float64", exclude=[{"x": {"lower": "3.5"}}])
)
COLUMNS = [(BINARY, None), (SEVERAL, None), (SEVERAL, "a"), (TREES, None), (BLOCKS, None)]

# How to ask for each ability, and the words that start its line of the table.
ABILITIES = {
    Ability.COUNTED_FFA: (xv.ffa, {"method": "count"}, "`--method count`"),
    Ability.ESTIMATED_FFA: (xv.ffa, {"method": "estimate"}, "`--method count`"),
    Ability.PRECISION: (xv.precision, {"features": ["x"]}, "`paxp`"),
    Ability.PAXP: (xv.paxp, {}, "`paxp`"),
    Ability.REASONS: (xv.reasons, {}, "`reasons`"),
    Ability.INFLATION: (xv.explain, {"inflate": True}, "`--inflate`"),
    Ability.SHORTFALL: (xv.reasons, {"rank": "shortfall", "reference": [[1], [2]]}, "`--inflate`"),
    Ability.ACTION: (xv.explain, {"actionable": True}, "`reasons`"),
}


@pytest.mark.parametrize("ability", Ability)
def test_the_manual_the_declaration_and_the_functions_agree(ability):
    function, options, start = ABILITIES[ability]
    lines = (ROOT / "docs" / "models.md").read_text().splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {start}"))
    for (model, rival), cell in zip(COLUMNS, line.split("|")[2:-1], strict=True):
        is_supported = ability in model.kind(versus=rival is not None).abilities
        assert cell.strip() == ("yes" if is_supported else "no")
        if is_supported:
            assert function(model, [3], versus=rival, **options).prediction
        else:
            with pytest.raises(xv.InputError, match=f"{ability.value}|{Ability.REASONS.value}"):
                function(model, [3], versus=rival, **options)
