"""Small models with joint terms and exclusions."""

from support import curve, document, real


def labels(name, **weights):
    return {"name": name, "kind": "categorical", "weights": weights}


def ratio(top, bottom, weight):
    return {"formula": ["/", {"column": top}, {"column": bottom}], "weights": [str(weight)]}


SEX = labels("sex", F="0", M="0.1")
ROLE = labels("role", husband="1", wife="0.8", single="-1")
SPOUSES = [{"sex": ["F"], "role": ["husband"]}, {"sex": ["M"], "role": ["wife"]}]
FAMILY = document([labels("sex", F="0", M="-0.9"), ROLE], version=3, exclude=SPOUSES)

LOAN = document(
    [
        curve("amount", {"log(x)": "0.7", "x": "-0.0003"}, 250, 18424, "-4"),
        real("months", "-0.05", 4, 72),
        real("age", "0.02", 18, 80),
        SEX,
        ROLE,
    ],
    "2",
    version=3,
    inputs="float64",
    rounding_error="1e-13",
    joint=[ratio("amount", "months", "-0.004")],
    exclude=[*SPOUSES, {"role": {"not": ["single"]}, "age": {"upper": "20"}}],
)
LOAN_ROWS = """amount,months,age,sex,role
9000,24,30,F,single
1200,12,50,M,husband
15000,60,19,M,single
9000,24,30,F,husband
"""
