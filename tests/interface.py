"""The public interface as plain data, so that today's can be compared with a release's.

Only public names and the command line are used here, so this module also describes an older
release. ``python tests/interface.py`` prints the description of whichever xlcverify is installed.
"""

import inspect
import json
import re
import tempfile
from pathlib import Path

import click
from click.testing import CliRunner

import xlcverify as xv
from xlcverify import testing
from xlcverify.cli.main import group

MIXED = Path(__file__).parent / "cases" / "mixed"
STORED = Path(__file__).parent / "stored"

FILES = {
    "CLASS_ROWS": "size,colour\n4,red\n",
    "TREE_ROWS": "housing,age,income\nown,30,7\n",
    "ODD_ROWS": "who,income,debt,arrears\nAnn,200000,0.2,None\nBob,lots,0.2,None\n",
    "FALSE_CLAIMS": '{"row": 1, "kind": "axp", "explanations": [["income"]]}\n',
    "SCORES": "income,debt,arrears\n3,2,1\n1,2,3\n2,1,3\n",
}

# Between them, these write every key that docs/commands.md lists.
COMMAND_LINES = [
    "show MODEL",
    "explain MODEL ROWS",
    "explain MODEL ODD_ROWS --id who",
    "explain MODEL ROWS --kind cxp",
    "explain MODEL ROWS --summary",
    "explain MODEL ROWS --inflate",
    "explain MODEL ROWS --actionable",
    "explain CLASSES CLASS_ROWS --versus low",
    "explain TREES TREE_ROWS --kind cxp --all",
    "ffa MODEL ROWS",
    "ffa MODEL ROWS --mean",
    "ffa MODEL ROWS --method estimate --margin 0.2",
    "paxp MODEL ROWS --distribution ROWS",
    "precision MODEL ROWS --features income",
    "reasons MODEL ROWS",
    "reasons MODEL ROWS --reference ROWS",
    "certify MODEL ROWS --delta 0.8",
    "certify MODEL ROWS --max-size 1 --forbid debt",
    "certify CLASSES CLASS_ROWS",
    "verify MODEL ROWS CLAIMS",
    "verify MODEL ROWS FALSE_CLAIMS",
    "compare FFA SCORES",
    "fuzz --cases 1",
]

NAMES_IN_THE_MODELS = {"income", "debt", "arrears", "size", "colour", "housing", "age"}
NAMES_IN_THE_MODELS |= {"None", "Some", "approved", "declined"}
KEYED_BY_DATA = {"properties", "coverage"}


def public_functions():
    found = {name: getattr(xv, name) for name in xv.__all__}
    found |= {f"testing.{name}": getattr(testing, name) for name in testing.__all__}
    found["Results.mean_ffa"] = xv.Results.mean_ffa
    return {name: value for name, value in found.items() if inspect.isfunction(value)}


def arguments_of(function):
    arguments = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name.startswith("_"):
            continue
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            text = f"position {position}"
        else:
            text = parameter.kind.description
        if parameter.default is not parameter.empty:
            text += f", default {parameter.default!r}"
        arguments[parameter.name] = text
    return arguments


def commands():
    context = click.Context(group)
    named = {name: group.get_command(context, name) for name in group.list_commands(context)}
    return {"xlcverify": group} | named


def what_it_takes(parameter):
    if getattr(parameter, "is_flag", False):
        return "flag"
    text = "required" if parameter.required else "optional"
    if parameter.multiple or parameter.nargs == -1:
        text += ", repeatable"
    default = parameter.to_info_dict()["default"]
    if default is not None and default != ():
        text += f", default {default!r}"
    return text


def parameters_of(command):
    """Each spelling of a flag has an entry, and so has each of its choices."""
    context = click.Context(command, **group.context_settings)
    parameters = {}
    position = 0
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Argument):
            parameters[f"argument {position}"] = what_it_takes(parameter)
            position += 1
            continue
        long_form = max(parameter.opts, key=len)
        for spelling in [*parameter.opts, *parameter.secondary_opts]:
            is_short = not spelling.startswith("--")
            parameters[spelling] = (
                f"short for {long_form}" if is_short else what_it_takes(parameter)
            )
        for choice in getattr(parameter.type, "choices", ()):
            parameters[f"{long_form} {choice}"] = "choice"
    return parameters


def key_paths(value, path=""):
    """The keys at every depth, as in ``obligations[].claim``. A name from a model is a star."""
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict) and path not in KEYED_BY_DATA:
        for key, item in value.items():
            shown = "*" if path and key in NAMES_IN_THE_MODELS else key
            inner = f"{path}.{shown}" if path else shown
            yield inner
            yield from key_paths(item, inner)


def json_output(line, paths):
    arguments = [str(paths.get(word, word)) for word in line.split()]
    return CliRunner().invoke(group, [*arguments, "--json"], catch_exceptions=False).stdout


def input_files(folder):
    paths = {
        "MODEL": MIXED / "model.json",
        "ROWS": MIXED / "rows.csv",
        "CLAIMS": MIXED / "claims.jsonl",
        "CLASSES": STORED / "model-v1-classes.json",
        "TREES": STORED / "model-v2.json",
    }
    texts = FILES | {"FFA": json_output("ffa MODEL ROWS", paths)}
    for name, text in texts.items():
        paths[name] = folder / name
        paths[name].write_text(text)
    return paths


def record_keys(line, paths):
    output = json_output(line, paths)
    # Only `show` writes one record on several lines.
    records = re.split(r"\n(?=\{)", output)
    return sorted({path for record in records for path in key_paths(json.loads(record))})


def examples(paths, folder):
    """An object of each public class."""
    model = xv.load_model(paths["MODEL"])
    rows = paths["ROWS"]
    row = {"income": 90000, "debt": 0.2, "arrears": "None"}
    explanation = xv.explain(model, row, inflate=True)
    reasons = xv.reasons(model, row)
    several = xv.load_model(paths["CLASSES"])
    verifications = xv.verify(model, rows, paths["FALSE_CLAIMS"])
    results = xv.certify(model, rows, output=folder / "bundle")
    campaign = xv.fuzz(lambda model, row: {"kind": "axp", "explanations": [[]]}, cases=5)
    return {
        "Model": model,
        "Explanation": explanation,
        "Explanation, of CXps": xv.explain(model, row, kind="cxp"),
        "Explanation, a summary": xv.explain(model, row, summary=True),
        "Explanation, actionable": xv.explain(model, row, actionable=True),
        "InflatedRule": explanation.inflated[0],
        "Obligation": explanation.obligations[0],
        "Witness": xv.explain(several, [4, "red"], kind="cxp").witnesses[0],
        "Attribution": xv.ffa(model, row),
        "Attribution, an estimate": xv.ffa(model, row, method="estimate", margin=0.2),
        "Precision": xv.precision(model, row, ["income"]),
        "Paxp": xv.paxp(model, row),
        "Certificate": xv.certify(model, row, delta=0.8),
        "Reasons": reasons,
        "Reason": reasons.reasons[0],
        "Change": reasons.action,
        "Results": results,
        "RowError": xv.explain(model, paths["ODD_ROWS"])[1],
        "Verifications": verifications,
        "Verification": verifications[0],
        "Recheck": xv.recheck(folder / "bundle"),
        "Comparison": xv.compare(results, paths["SCORES"]),
        "Campaign": campaign,
        "Failure": campaign.failures[0],
    }


def kind_of(value):
    """The nearest class that a user can name, since a private subclass may come and go."""
    if callable(value):
        return "method"
    return next(
        kind.__name__
        for kind in type(value).__mro__
        if kind.__name__ in xv.__all__ or not kind.__module__.startswith("xlcverify")
    )


def attributes_of(example):
    names = [name for name in dir(example) if not name.startswith("_")]
    return {name: kind_of(getattr(example, name)) for name in names}


def public_bases(kind):
    names = [base.__name__ for base in kind.__mro__[1:]]
    return [name for name in names if name in {*xv.__all__, "Sequence", "ValueError"}]


def described(folder):
    paths = input_files(folder)
    values = {name: getattr(xv, name) for name in xv.__all__}
    return {
        "names": [*xv.__all__, *(f"testing.{name}" for name in testing.__all__)],
        "bases": {
            name: public_bases(value) for name, value in values.items() if inspect.isclass(value)
        },
        "arguments": {name: arguments_of(found) for name, found in public_functions().items()},
        "attributes": {name: attributes_of(made) for name, made in examples(paths, folder).items()},
        "flags": {name: parameters_of(command) for name, command in commands().items()},
        "record keys": {line: record_keys(line, paths) for line in COMMAND_LINES},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(described(Path(scratch)), indent=2))
