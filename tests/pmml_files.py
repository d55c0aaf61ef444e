"""Small PMML files, put together from their parts."""

import importlib.util
import shutil
from xml.sax.saxutils import quoteattr

import pytest

HAS_JPMML = bool(shutil.which("java") and importlib.util.find_spec("jpmml_evaluator"))
needs_jpmml = pytest.mark.skipif(not HAS_JPMML, reason="jpmml-evaluator or Java is absent")


def tag(kind, *parts, **attributes):
    listed = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items())
    return f"<{kind}{listed}>{''.join(map(str, parts))}</{kind}>\n"


def number(name, *parts, dataType="double"):
    return tag("DataField", *parts, name=name, optype="continuous", dataType=dataType)


def category(name, values, *parts, dataType="string"):
    listed = [tag("Value", value=value) for value in values]
    return tag("DataField", *listed, *parts, name=name, optype="categorical", dataType=dataType)


def schema(*names, **treated):
    fields = [tag("MiningField", name=name) for name in names]
    fields += [tag("MiningField", name=name, **options) for name, options in treated.items()]
    return tag("MiningSchema", tag("MiningField", name="y", usageType="target"), *fields)


def pmml(fields, model, classes=None):
    target = number("y") if classes is None else category("y", classes)
    dictionary = tag("DataDictionary", target, *fields)
    body = tag(
        "PMML", tag("Header"), dictionary, model, xmlns="http://www.dmg.org/PMML-4_4", version=4.4
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def ref(name, **attributes):
    return tag("FieldRef", field=name, **attributes)


def apply(function, *arguments, **attributes):
    parts = (a if isinstance(a, str) else tag("Constant", a, dataType="double") for a in arguments)
    return tag("Apply", *parts, function=function, **attributes)


def derived(name, expression):
    return tag("DerivedField", expression, name=name, optype="continuous", dataType="double")


def interval(closure="closedOpen", **margins):
    return tag("Interval", closure=closure, **{f"{side}Margin": x for side, x in margins.items()})


def numeric(name, coefficient, **attributes):
    return tag("NumericPredictor", name=name, coefficient=coefficient, **attributes)


def table(intercept, *predictors, **attributes):
    return tag("RegressionTable", *predictors, intercept=intercept, **attributes)


def classifier(*parts, method="logit"):
    return tag("RegressionModel", *parts, functionName="classification", normalizationMethod=method)


def when(field, operator, value=None):
    stated = {} if value is None else {"value": value}
    return tag("SimplePredicate", field=field, operator=operator, **stated)


def characteristic(name, *attributes):
    listed = (tag("Attribute", test, partialScore=points) for test, points in attributes)
    return tag("Characteristic", *listed, name=name)


def scorecard(mining_schema, *characteristics, initialScore=0):
    options = {
        "functionName": "regression",
        "useReasonCodes": "false",
        "initialScore": initialScore,
    }
    return tag("Scorecard", mining_schema, tag("Characteristics", *characteristics), **options)
