"""Why a term of several columns cannot be imported, and what to do about it."""

from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.scikit_learn.outputs import leaves_in
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some

ADD_BEFORE = "compute the term before the pipeline, as a column of its own, and fit again"
BIN_BEFORE = "bin or compare the value before the log or the power, and fit again"
BIN_PLAINLY = (
    "bin it with KBinsDiscretizer or another step that docs/transforms.md lists, and fit again"
)


def refused(graph: Node, why: str, mend: str) -> InputError:
    names = {leaf.output.source: leaf.output.column_name for leaf in leaves_in(graph)}
    ordered = [names[source] for source in sorted(names)]
    listed = " and ".join(map(quoted, ordered)) if len(ordered) == 2 else some(ordered)
    return InputError(f"cannot import the term of {listed}: {why}; {mend}")
