"""The one ``check.py`` that a bundle ships, joined from the modules of ``xlcverify.checker``.

The modules import each other's names directly, and no two define the same one. So the joined file
is their bodies in reading order, under one merged block of imports from the standard library.
"""

import ast
import hashlib
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources

_PACKAGE = "xlcverify.checker"
_WIDTH = 100

# A base class or a constant must come before the module whose top level uses it.
CONTENTS = {
    "A plain binary bundle needs only these parts. First the proof:": (
        "findings",
        "effort",
        "arithmetic",
        "features",
        "model",
        "binary",
        "explanations",
        "completeness",
        "attribution",
        "conditions",
        "records",
        "certify_records",
    ),
    "Then the reading of the bundle, and of your own files:": (
        "labels",
        "feature_specs",
        "model_file",
        "selection",
        "options",
        "policies",
        "row_checker",
        "log",
        "page_data",
        "page",
        "bundle",
        "own_rows",
        "plain_csv",
        "command",
    ),
    "Only for counted rows:": ("counted_rows", "layers", "path_counts", "layer_costs"),
    "Only for the policy no-flip:": ("no_flip",),
    "Only for a precision or a PAXp, and for reasons:": (
        "spreads",
        "marginals",
        "free_losses",
        "ramps",
        "grid_losses",
        "grid_sums",
        "precision",
    ),
    "Only for reasons:": ("reasons", "actions"),
    "Only for curved terms:": ("enclosures", "formulas", "curves"),
    "Only for several classes or trees:": (
        "rivals",
        "several_classes",
        "tree_exclusions",
        "tree_search",
        "tree_splits",
        "trees",
    ),
    "Only for text:": ("text", "patterns", "documents"),
    "Only for joint terms and exclusions:": (
        "joint_formulas",
        "slopes",
        "blocks",
        "block_models",
        "block_reasons",
    ),
    "Only for reasons with several classes or trees:": (
        "rival_actions",
        "tree_changes",
        "rival_reasons",
    ),
    "Only for links and derived columns:": (
        "links",
        "derived_edges",
        "derived",
        "views",
        "view_records",
    ),
    "Only for properties of the whole model. First the proof:": (
        "whole_models",
        "value_tests",
        "questions",
        "raw_cells",
        "boxes",
        "term_bounds",
        "tree_bounds",
        "trends",
        "joint_bounds",
        "windows",
        "case_splits",
    ),
    "Then their records, and their bundle:": (
        "sentences",
        "property_rows",
        "property_records",
        "property_bundle",
    ),
}


@dataclass(frozen=True)
class _Module:
    docstring: str
    imports: list[ast.Import | ast.ImportFrom]
    body: str


def _read_module(name: str) -> _Module:
    source = resources.files(_PACKAGE).joinpath(f"{name}.py").read_text("utf-8")
    tree = ast.parse(source)
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    head = imports[-1] if imports else tree.body[0]
    body = "\n".join(source.splitlines()[head.end_lineno :])
    return _Module(ast.get_docstring(tree) or "", imports, body.strip())


def _merged_imports(modules: Iterable[_Module]) -> str:
    plain: set[str] = set()
    taken: dict[str, set[str]] = defaultdict(set)
    for module in modules:
        for node in module.imports:
            names = {ast.unparse(alias) for alias in node.names}
            if isinstance(node, ast.Import):
                plain |= names
            elif node.module and not node.module.startswith(_PACKAGE):
                taken[node.module] |= names

    def from_line(source: str) -> str:
        return f"from {source} import {', '.join(sorted(taken[source]))}"

    lines = [from_line("__future__"), ""]
    lines += [f"import {name}" for name in sorted(plain)]
    lines += [from_line(source) for source in sorted(taken.keys() - {"__future__"})]
    return "\n".join(lines)


def _table_of_contents(modules: dict[str, _Module]) -> str:
    lines = ["Contents"]
    for heading, names in CONTENTS.items():
        lines += ["", f"    {heading}", ""]
        for name in names:
            summary = modules[name].docstring.splitlines()[0]
            label = f"    {name:<17}"
            indent = " " * len(label)
            lines += textwrap.wrap(summary, _WIDTH, initial_indent=label, subsequent_indent=indent)
    return "\n".join(lines)


def _part(name: str, module: _Module) -> str:
    rule = "# " + "=" * (_WIDTH - 2)
    comment = [f"# {line}".rstrip() for line in module.docstring.splitlines()]
    return "\n".join([rule, f'# Part "{name}"', "#", *comment, rule, "", module.body])


@cache
def checker_source() -> str:
    modules = {name: _read_module(name) for names in CONTENTS.values() for name in names}
    opening = _read_module("__init__").docstring
    head = f'"""{opening}\n\n{_table_of_contents(modules)}\n"""'
    sections = [f"{head}\n\n{_merged_imports(modules.values())}"]
    sections += [_part(name, module) for name, module in modules.items()]
    sections.append('if __name__ == "__main__":\n    raise SystemExit(main())\n')
    return "\n\n\n".join(sections)


def checker_sha256() -> str:
    return hashlib.sha256(checker_source().encode()).hexdigest()
