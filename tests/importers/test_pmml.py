"""PMML files. Where JPMML is installed, every import here is also checked against it."""

import gzip
import math

import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes, german
from pmml_files import (
    HAS_JPMML,
    apply,
    category,
    characteristic,
    classifier,
    derived,
    interval,
    needs_jpmml,
    number,
    numeric,
    pmml,
    ref,
    schema,
    scorecard,
    table,
    tag,
    when,
)  # fmt: skip
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import cli, records, refusal, row_of

import xlcverify as xv
from xlcverify.importers.graphs import checking
from xlcverify.importers.pmml import document, evaluators, reader

pytestmark = pytest.mark.filterwarnings("ignore:.*no outside evaluator")

X, Y, GRADES = applicants()
ENDS = pd.DataFrame({"a": [1.0, 2.0]})


@pytest.fixture
def load(tmp_path):
    def imported(text, rows=None, **options):
        (tmp_path / "m.pmml").write_text(text, encoding="utf-8")
        return xv.from_file(tmp_path / "m.pmml", rows, **options)

    return imported


def score_at(model, *cells):
    """None if the row is refused."""
    try:
        row = row_of(model, dict(zip(model.feature_names, cells, strict=True)))
    except xv.InputError:
        return None
    return float(row.model.scores[0].at(row.values))


def of_one_field(expression, field=None, **treatment):
    local = tag("LocalTransformations", derived("d", expression))
    parts = schema(a=treatment), local, table(0, numeric("d", 1))
    return pmml([field or number("a")], tag("RegressionModel", *parts, functionName="regression"))


def norm(outliers, **attributes):
    points = (tag("LinearNorm", orig=x, norm=y) for x, y in ((0, 0), (2, 10), (4, 11)))
    return tag("NormContinuous", *points, field="a", outliers=outliers, **attributes)


def discretize(**attributes):
    low = tag("DiscretizeBin", interval("openClosed", right=1), binValue=5)
    high = tag("DiscretizeBin", interval("openOpen", left=1, right=3), binValue=7)
    return tag("Discretize", low, high, field="a", dataType="double", **attributes)


A = ref("a")
JUST_ABOVE_1 = math.nextafter(1, 2)
EXPRESSIONS = {
    "scaled": (apply("/", apply("-", A, 1), 4), "real", {9: 2, -3: -1, None: None}),
    "imputed": (apply("if", apply("isMissing", A), 3, A), "real", {None: 3, 2: 2}),
    "mapped if missing": (apply("*", A, 2, mapMissingTo=7), "real", {None: 7, 2: 4}),
    "a missing branch": (
        apply("if", apply("isNotIn", A, 5), A, mapMissingTo=8),
        "piecewise",
        {4: 4, 5: None, None: None},
    ),
    "extrapolated": (
        norm("asIs", mapMissingTo=-1),
        "piecewise",
        {-1: -5, 3: 10.5, 6: 12, None: -1},
    ),
    "held": (norm("asExtremeValues"), "piecewise", {-1: 0, 1: 5, 6: 11}),
    "ended": (norm("asMissingValues"), "piecewise", {-1: None, 0: 0, 4: 11, 4.5: None}),
    "binned": (discretize(defaultValue=9), "binned", {1: 5, JUST_ABOVE_1: 7, 3: 9, None: None}),
    "binned in part": (discretize(), "piecewise", {-99: 5, 2.9: 7, 3: None}),
    "clipped": (apply("min", apply("max", A, 0), 3), "piecewise", {-1: 0, 2: 2, 9: 3, None: 0}),
    "absolute": (apply("abs", apply("-", A, 1)), "piecewise", {-1: 2, 4: 3}),
    "threshold": (apply("threshold", A, 1), "binned", {1: 0, JUST_ABOVE_1: 1}),
    "log": (apply("ln", A), "curved", {1: 0, 0.5: math.log(0.5), 0: None, -1: None}),
    "floored log": (
        apply("max", apply("ln1p", A), 0.5),
        "curved",
        {0: 0.5, 3: math.log(4), -1: None},
    ),
    "root": (apply("sqrt", A), "curved", {0: 0, 9: 3, -1: None}),
    "power": (apply("pow", apply("-", A, 1.5), 2), "curved", {-1: 6.25, 1.5: 0}),
    "reciprocal": (apply("/", 1, A), "curved", {4: 0.25, 0: None, -1: None}),
    "product": (apply("*", A, apply("exp", A)), "curved", {2: 2 * math.exp(2)}),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_a_derived_field(load, name):
    expression, kind, expected = EXPRESSIONS[name]
    model = load(of_one_field(expression), ENDS, cutoff=0)
    assert model.features[0].kind == kind
    assert {x: score_at(model, x) for x in expected} == pytest.approx(expected)


LIMITED = number(
    "a", interval("closedClosed", left=0, right=5), tag("Value", value=-9, property="missing")
)
OUTLIERS = {"lowValue": 1, "highValue": 4}


@pytest.mark.parametrize(
    ("treatment", "expected"),
    [
        ({}, [None, None, None, 0.5, 2]),
        ({"missingValueReplacement": 7}, [7, 7, None, 0.5, 2]),
        ({"missingValueReplacement": 7, "invalidValueTreatment": "asMissing"}, [7, 7, 7, 0.5, 2]),
        (
            {"invalidValueTreatment": "asValue", "invalidValueReplacement": 8},
            [None, None, 8, 0.5, 2],
        ),
        (
            {"invalidValueTreatment": "asIs", "outliers": "asExtremeValues", **OUTLIERS},
            [None, None, -1, 1, 2],
        ),
        (
            {"missingValueReplacement": 7, "outliers": "asMissingValues", **OUTLIERS},
            [7, 7, None, 7, 2],
        ),
    ],
)
def test_missing_invalid_and_outlying_values(load, treatment, expected):
    model = load(of_one_field(A, LIMITED, **treatment), ENDS, cutoff=0)
    assert [score_at(model, x) for x in (None, -9, -1, 0.5, 2)] == expected


def test_a_file_that_states_its_intervals_needs_no_data(load):
    (feature,) = load(of_one_field(A, LIMITED), cutoff=0).features
    assert (feature.lower, feature.upper) == (0, 5)
    with pytest.raises(xv.InputError, match="column 'a': it needs bounds"):
        load(of_one_field(A), cutoff=0)
    (feature,) = load(of_one_field(A), cutoff=0, bounds={"a": (3, 8)}).features
    assert (feature.lower, feature.upper) == (3, 8)


def test_an_edge_on_a_scaled_number_is_where_floats_put_it(load):
    model = load(of_one_field(apply("threshold", apply("*", A, 0.1), 0.3)), cutoff=0)
    for x in (
        math.nextafter(3, 0),
        3.0,
        math.nextafter(3, 4),
        math.nextafter(math.nextafter(3, 0), 0),
    ):
        assert score_at(model, x) == (x * 0.1 > 0.3)


def test_a_float_field_rounds_its_value_and_the_constant(load):
    text = of_one_field(
        apply("if", apply("greaterThan", A, 0.1), 1, 0), number("a", dataType="float")
    )
    model = load(text, cutoff=0)
    assert [score_at(model, x) for x in ("0.1", "0.100000002", "0.10000001")] == [0, 0, 1]


def map_values(**attributes):
    rows = (tag("row", tag("i", key), tag("o", value)) for key, value in (("x", 2), ("y", 3)))
    parts = tag("FieldColumnPair", field="a", column="i"), tag("InlineTable", *rows)
    return tag("MapValues", *parts, outputColumn="o", dataType="double", **attributes)


@pytest.mark.parametrize(
    ("expression", "invalid", "expected"),
    [
        (map_values(), "returnInvalid", [2, None, None, None, None]),
        (map_values(defaultValue=5, mapMissingTo=6), "returnInvalid", [2, 5, None, 6, 6]),
        (map_values(defaultValue=5, mapMissingTo=6), "asIs", [2, 5, 5, 6, 6]),
        (map_values(defaultValue=5, mapMissingTo=6), "asMissing", [2, 5, 6, 6, 6]),
        (map_values(defaultValue=5), "asIs", [2, 5, None, None, None]),
        (tag("NormDiscrete", field="a", value="z", mapMissingTo=6), "asIs", [0, 1, 0, 6, 6]),
    ],
)
def test_categories(load, expression, invalid, expected):
    field = category("a", "xyz", tag("Value", value="?", property="missing"))
    model = load(of_one_field(expression, field, invalidValueTreatment=invalid), cutoff=0)
    assert [score_at(model, x) for x in ("x", "z", "new", "?", None)] == expected


def test_text_that_is_normalised_as_sas_does_it(load):
    cut = apply("substring", ref("text"), tag("Constant", 1), tag("Constant", "FMTWIDTH"))
    parameters = tag("ParameterField", name="FMTWIDTH"), tag("ParameterField", name="text")
    body = apply("trimBlanks", apply("uppercase", cut))
    name = "SAS-EM-String-Normalize"
    function = tag(
        "DefineFunction", *parameters, body, name=name, optype="categorical", dataType="string"
    )
    is_self = apply("equal", apply(name, tag("Constant", 5), A), tag("Constant", "SELF"))
    text = of_one_field(apply("if", is_self, 1, 0), category("a", []))
    text = text.replace(
        "</DataDictionary>", "</DataDictionary>" + tag("TransformationDictionary", function)
    )
    model = load(text, pd.DataFrame({"a": ["Self employed", "Office"]}), cutoff=1)
    cells = "Self employed", "Office", "SELF", "Self made"
    assert [score_at(model, cell) for cell in cells] == [0, -1, 0, None]


def test_a_continuous_field_that_names_one_number_stays_a_number(load):
    (feature,) = load(
        of_one_field(tag("NormDiscrete", field="a", value=2)), cutoff=0, unseen=False
    ).features
    assert (feature.kind, feature.special) == ("binned", {2: 1})


def between(field, low, high):
    parts = when(field, "greaterOrEqual", low), when(field, "lessThan", high)
    return tag("CompoundPredicate", *parts, booleanOperator="and")


OWNS = tag(
    "SimpleSetPredicate",
    tag("Array", 'own "a boat"', type="string"),
    field="home",
    booleanOperator="isIn",
)
CARD = pmml(
    [number("pay"), number("debt"), number("cards", dataType="integer"), category("home", [])],
    scorecard(
        schema("pay", "debt", "cards", "home"),
        characteristic(
            "pay",
            (when("pay", "lessThan", 3), 0),
            (between("pay", 3, 7.5), 20),
            (when("pay", "greaterOrEqual", 7.5), 45),
        ),
        characteristic(
            "debt",
            (when("debt", "isMissing"), 5),
            (when("debt", "lessOrEqual", 0), 30),
            (tag("True"), 10),
        ),
        characteristic("cards", (when("cards", "equal", 0), 5), (when("cards", "notEqual", 0), 0)),
        characteristic("home", (OWNS, 25), (tag("True"), 0)),
        initialScore=100,
    ),
)


def card_decisions(rows):
    points = 100 + np.select([rows.pay < 3, rows.pay < 7.5], [0, 20], 45)
    points += np.select([rows.debt.isna(), rows.debt <= 0], [5, 30], 10)
    points += 5 * (rows.cards == 0) + 25 * rows.home.isin(["own", "a boat"])
    return np.where(points >= 155, "approved", "declined")


def test_a_scorecard(load, tmp_path):
    model = load(CARD, X, cutoff=155)
    assert model.rounding_error == 0  # So a total just on the cut-off gets no warning.
    assert score_at(model, 3, 0, 0, "a boat") == 25
    assert_accepted(model, X, card_decisions, tmp_path / "bundle", 20)


def test_points_from_a_formula_and_a_rescaled_total(load):
    low = tag("Attribute", when("a", "lessThan", 4), tag("ComplexPartialScore", apply("*", A, 3)))
    points = tag("Characteristic", low, tag("Attribute", tag("True"), partialScore=20))
    target = tag("Targets", tag("Target", field="y", rescaleFactor=2, rescaleConstant=1))
    model = load(pmml([number("a")], scorecard(schema("a") + target, points)), ENDS, cutoff=10)
    assert [score_at(model, x) for x in (2, 4, None)] == [3, 31, 31]


def test_a_scorecard_in_tenths_has_a_rounding_bound(load):
    assert load(CARD.replace('"45"', '"45.1"'), cutoff=155).rounding_error > 0


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("and", [0, 1, 0, 0]),
        ("or", [1, 1, 1, 1]),
        ("xor", [1, 0, 1, 0]),
        ("surrogate", [0, 1, 1, 1]),
    ],
)
def test_a_predicate_on_a_missing_value_is_unknown(load, operator, expected):
    low = tag(
        "CompoundPredicate", when("a", "lessThan", 5), when("a", "isMissing"), booleanOperator="or"
    )
    test = tag("CompoundPredicate", when("a", "greaterThan", 1), low, booleanOperator=operator)
    card = scorecard(schema("a"), characteristic("a", (test, 1), (tag("True"), 0)))
    model = load(pmml([number("a")], card), cutoff=0)
    assert [score_at(model, x) for x in (0, 3, 9, None)] == expected


def logistic_file(method="logit", order=("bad", "good")):
    good = table(-3, numeric("a", 2), targetCategory="good")
    model = classifier(schema("a"), good, table(0, targetCategory="bad"), method=method)
    return pmml([number("a")], model, order)


BOUNDARIES = {
    "logit": (0, math.log(0.25)),
    "softmax": (0, math.log(0.25)),
    "probit": (0, -0.8416212335729142),
    "cloglog": (math.log(math.log(2)), math.log(-math.log(0.8))),
    "loglog": (-math.log(math.log(2)), -math.log(math.log(5))),
    "cauchit": (0, math.tan(-0.3 * math.pi)),
    "none": (0.5, 0.2),
}


@pytest.mark.parametrize("method", BOUNDARIES)
def test_each_normalisation_decides_where_its_probability_does(load, method):
    for threshold, score in zip((None, 0.2), BOUNDARIES[method], strict=True):
        model = load(logistic_file(method), ENDS, threshold=threshold)
        astride = pd.DataFrame({"a": (score + 3) / 2 + np.array([-1e-9, 1e-9])})
        assert classes(model, astride) == ["bad", "good"]


@pytest.mark.parametrize("order", [("bad", "good"), ("good", "bad")])
def test_the_first_table_wins_a_tie_and_the_target_orders_the_classes(load, order):
    model = load(logistic_file(order=order), ENDS)
    assert model.classes == order
    assert classes(model, pd.DataFrame({"a": [1.4, 1.5]})) == ["bad", "good"]


def tables_of(fitted, index):
    """The predictors of one score of a pipeline of a scaler, a one-hot encoder and a linear model."""
    steps, head = fitted[0].named_transformers_, fitted[-1]
    weights, encoder = iter(head.coef_[index].tolist()), steps["remainder"]
    found = [
        numeric(f"z({name})", next(weights)) for name in steps["standardscaler"].feature_names_in_
    ]
    for name, values in zip(encoder.feature_names_in_, encoder.categories_, strict=True):
        found += [
            tag("CategoricalPredictor", name=name, value=v, coefficient=next(weights))
            for v in values
        ]
    return float(head.intercept_[index]), *found


def written(rows, labels, model_of):
    """A fitted pipeline, and its file. ``model_of`` gets the pipeline and the model's first parts."""
    numbers = list(rows.select_dtypes("number"))
    steps = make_column_transformer((StandardScaler(), numbers), remainder=OneHotEncoder())
    fitted = make_pipeline(steps, LogisticRegression()).fit(rows, labels)
    scaler = fitted[0].named_transformers_["standardscaler"]
    scaled = (
        derived(f"z({name})", apply("/", apply("-", ref(name), mean), scale))
        for name, mean, scale in zip(
            numbers, scaler.mean_.tolist(), scaler.scale_.tolist(), strict=True
        )
    )
    fields = [number(n) if n in numbers else category(n, sorted(set(rows[n]))) for n in rows]
    model = model_of(fitted, schema(*rows), tag("LocalTransformations", *scaled))
    return fitted, pmml(fields, model, fitted.classes_)


def binary(fitted, *parts):
    second = table(*tables_of(fitted, 0), targetCategory=fitted.classes_[1])
    return classifier(*parts, second, table(0, targetCategory=fitted.classes_[0]))


def multinomial(fitted, *parts):
    tables = (table(*tables_of(fitted, i), targetCategory=c) for i, c in enumerate(fitted.classes_))
    return classifier(*parts, *tables, method="softmax")


def chained(fitted, *parts):
    """Each class has a logistic regression of its own, and a last model compares them."""
    inputs = [tag("MiningField", name=name) for name in ("z(pay)", "z(cards)", "home")]
    models = [
        tag(
            "RegressionModel",
            tag("MiningSchema", *inputs),
            tag("Output", tag("OutputField", name=label, optype="continuous", dataType="double")),
            table(*tables_of(fitted, index)),
            functionName="regression",
            normalizationMethod="logit",
        )
        for index, label in enumerate(fitted.classes_)
    ]
    tables = (table(0, numeric(label, 1), targetCategory=label) for label in fitted.classes_)
    models.append(classifier(schema(*fitted.classes_), *tables, method="simplemax"))
    segments = (tag("Segment", tag("True"), model) for model in models)
    chain = tag("Segmentation", *segments, multipleModelMethod="modelChain")
    return tag("MiningModel", *parts, chain, functionName="classification")


@pytest.mark.parametrize(
    ("model_of", "labels"), [(binary, Y), (multinomial, GRADES), (chained, GRADES)]
)
def test_a_regression_decides_as_the_pipeline_that_it_came_from(load, tmp_path, model_of, labels):
    rows = X.drop(columns="debt")
    fitted, text = written(rows, labels, model_of)
    assert_accepted(load(text, rows), rows, fitted.predict, tmp_path / "bundle", 10)


def test_probabilities_that_round_to_the_same_are_refused(load):
    rows = X.drop(columns="debt")
    _, text = written(rows, GRADES, chained)
    with pytest.raises(xv.InputError, match="two classes can both round to 0 or 1"):
        load(text, rows, bounds={"pay": (-1e4, 1e4)})


def test_a_binomial_glm_as_r_writes_it(load):
    cells = [("p1", "a", 2), ("p2", "b", "y")]
    parts = [
        tag("ParameterList", *(tag("Parameter", name=f"p{place}") for place in range(3))),
        tag("FactorList", tag("Predictor", name="b")),
        tag("CovariateList", tag("Predictor", name="a")),
        tag(
            "PPMatrix",
            *(tag("PPCell", parameterName=p, predictorName=n, value=v) for p, n, v in cells),
        ),
        tag(
            "ParamMatrix",
            *(
                tag("PCell", targetCategory="1", parameterName=f"p{place}", beta=beta)
                for place, beta in enumerate([-4, 1, 3])
            ),
        ),
    ]
    options = {
        "modelType": "generalizedLinear",
        "linkFunction": "logit",
        "distribution": "binomial",
    }
    glm = tag(
        "GeneralRegressionModel", schema("a", "b"), *parts, functionName="classification", **options
    )
    model = load(pmml([number("a"), category("b", "xy")], glm, "01"), bounds={"a": (-3, 3)})
    rows = pd.DataFrame({"a": [-2.1, 1.9, 0.9, 1.1], "b": list("xxyy")})
    assert classes(model, rows) == ["1", "0", "0", "1"]


@pytest.mark.long
def test_german(data, load, tmp_path):
    rows, labels = german(data)
    fitted, text = written(rows, labels, binary)
    assert_accepted(load(text, rows), rows, fitted.predict, tmp_path / "bundle")


@needs_jpmml
@pytest.mark.long
def test_german_from_sklearn2pmml(data, tmp_path):
    from jpmml_evaluator import make_evaluator

    converter = pytest.importorskip("sklearn2pmml")
    rows, labels = german(data)
    fitted, _ = written(rows, labels, binary)
    converter.sklearn2pmml(fitted, path := str(tmp_path / "m.pmml"))
    evaluator = make_evaluator(path, backend="py4j")
    model = xv.from_file(path, rows)
    assert_accepted(model, rows, lambda t: evaluator.evaluateAll(t).iloc[:, 0], tmp_path / "bundle")


@needs_jpmml
def test_a_file_that_jpmml_fails_on_is_refused_with_its_reason(load):
    text = of_one_field(apply("/", A, 3)).replace(number("y"), number("y", dataType="integer"))
    with pytest.raises(xv.InputError, match=r"JPMML fails on the row '1.0' .*Expected integer"):
        load(text, ENDS, cutoff=0)


def with_b(text):
    return text.replace("</DataDictionary>", number("b") + "</DataDictionary>").replace(
        "</MiningSchema>", tag("MiningField", name="b") + "</MiningSchema>"
    )


RULE = tag("OutputField", tag("Decisions"), name="verdict", feature="decision")
LOOP = tag("DefineFunction", tag("ParameterField", name="x"), apply("f", ref("x")), name="f")
REFUSED = {
    r"DerivedField 'd' on line \d+ joins 'a' and 'b'": with_b(
        of_one_field(apply("*", A, ref("b")))
    ),
    "calls the function 'java.lang.Runtime'": of_one_field(apply("java.lang.Runtime", A)),
    "calls the function 'f'": of_one_field(apply("f", A)).replace(
        "<LocalTransformations>", "<LocalTransformations>" + LOOP
    ),
    r"the Lag on line \d+ is not supported": of_one_field(tag("Lag", field="a")),
    "depends on itself": of_one_field(ref("d")),
    "uses 'c', which is no active": of_one_field(ref("c")),
    "may both rise and fall with 'a'": of_one_field(apply("threshold", apply("*", A, A), 2)),
    "evaluators round differently": of_one_field(apply("threshold", apply("ln", A), 2)),
    "divides two integers": of_one_field(
        apply("/", A, tag("Constant", 2)), number("a", dataType="integer")
    ),
    "no value at 1.5": of_one_field(apply("/", 1, apply("-", A, 1.5))),
    "no result for a row in which 'a' is '1.0'": of_one_field(A, number("a", interval(left=2))),
    "the attribute 'x-mathContext'": of_one_field(A).replace(
        "functionName", 'x-mathContext="float" functionName'
    ),
    "the attribute 'castInteger'": of_one_field(A).replace(
        "<Local", tag("Targets", tag("Target", castInteger="round")) + "<Local"
    ),
    r"the TreeModel on line \d+ is not supported": of_one_field(A).replace(
        "RegressionModel", "TreeModel"
    ),
    "'1,5' for a number": of_one_field(A).replace('coefficient="1"', 'coefficient="1,5"'),
    "too large for floats": of_one_field(apply("/", A, 1e-320)),
    "not well-formed XML": of_one_field(A)[:-20],
    "root element is 'html'": "<html/>",
    "over the limit": of_one_field("<Apply>" * 200 + "</Apply>" * 200),
    "has a DOCTYPE": of_one_field(A).replace(
        "<PMML", '<!DOCTYPE PMML [<!ENTITY e SYSTEM "other.xml">]><PMML'
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_understood_is_refused_by_name(load, message):
    with pytest.raises(xv.InputError, match=rf"^PMML file \S+m.pmml: .*{message}"):
        load(REFUSED[message], ENDS.assign(b=1.0), cutoff=0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CARD, {}, "gives a number, and no class; give a cutoff"),
        (CARD, {"threshold": 0.5}, "not a threshold"),
        (logistic_file(), {"cutoff": 1}, "names its own classes"),
        (logistic_file("simplemax"), {}, "divides each score by their sum"),
        (logistic_file().replace('intercept="0"', 'intercept="1"'), {}, "is not empty"),
        (
            logistic_file().replace("</MiningSchema>", "</MiningSchema>" + tag("Output", RULE)),
            {},
            "'verdict'.*rule of its own",
        ),
    ],
)
def test_how_it_decides_must_be_clear(load, text, options, message):
    with pytest.raises(xv.InputError, match=message):
        load(text, ENDS, **options)


def test_calls_that_multiply_meet_the_limit(load, monkeypatch):
    monkeypatch.setattr("xlcverify.importers.graphs.nodes.MAX_NODES", 5000)
    x, previous, functions = ref("x"), "abs", ""
    for name in (f"f{place}" for place in range(40)):
        body = apply(previous, apply(previous, x))
        functions += tag("DefineFunction", tag("ParameterField", name="x"), body, name=name)
        previous = name
    text = of_one_field(apply(previous, A)).replace(
        "<LocalTransformations>", f"<LocalTransformations>{functions}"
    )
    with pytest.raises(xv.InputError, match="over the limit of 5,000 operations"):
        load(text, ENDS, cutoff=0)


def test_an_evaluator_never_gets_what_was_not_read(load, monkeypatch):
    given = []
    monkeypatch.setattr(reader, "installed_evaluator", lambda *parts: given.append(parts))
    unused = derived("spare", apply("java.lang.Runtime", A))
    load(
        of_one_field(A).replace("<LocalTransformations>", f"<LocalTransformations>{unused}"),
        ENDS,
        cutoff=0,
    )
    ((root, model, _, labels),) = given
    copy = evaluators._with_results(root, model, labels)
    assert b"Runtime" not in copy
    assert (
        document.parse(copy).one("RegressionModel").within("LocalTransformations", "DerivedField")
    )


def test_an_evaluator_that_disagrees_fails_the_import(load, monkeypatch):
    def run(cells, rows):
        return checking.Answers(np.zeros(rows), np.array(cells).T + 1e-6)

    monkeypatch.setattr(reader, "installed_evaluator", lambda *_: checking.Evaluator("Other", run))
    with pytest.raises(
        xv.InputError, match=r"Other gives 1\.000001 where the file was read to give 1,"
    ):
        load(of_one_field(A), ENDS, cutoff=0)


def test_it_says_when_no_evaluator_is_installed(load, monkeypatch):
    monkeypatch.setattr(evaluators, "_LOADERS", {})
    with pytest.warns(UserWarning, match=r"^PMML file \S+: no outside evaluator is installed"):
        load(CARD, cutoff=155)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("card.pmml", CARD.encode()),
        ("card.pmml.gz", gzip.compress(CARD.encode())),
        ("card", CARD.replace("\n", "\r\n").encode("utf-8-sig")),
        ("CARD.XML", CARD.replace("UTF-8", "UTF-16").encode("utf-16")),
    ],
    ids=["plain", "gzip", "Windows", "UTF-16"],
)
def test_the_command(tmp_path, name, saved):
    card, rows, model = (tmp_path / each for each in (name, "rows.csv", "m.json"))
    card.write_bytes(saved)
    X.to_csv(rows, index=False, sep=";", decimal=",")
    done = cli("import", card, "--cutoff", 155, "--data", rows, "-o", model)
    assert done.exit_code == 0, done.output
    assert ("JPMML on the PMML file, on 240 rows" in done.output) == HAS_JPMML
    found = records("explain", model, rows, "--no-check")
    assert [record["prediction"] for record in found] == card_decisions(X).tolist()


def test_the_other_commands_say_to_import_it(tmp_path):
    (tmp_path / "card.pmml").write_text(CARD)
    assert "PMML file" in (message := refusal("show", tmp_path / "card.pmml"))
    assert "xlcverify import" in message
    assert "PMML file" in refusal("import", tmp_path / "absent.pmml", "-o", tmp_path / "m.json")
