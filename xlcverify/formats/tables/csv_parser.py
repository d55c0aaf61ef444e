"""A copy of Python's CSV parser that takes long cells.

``csv.field_size_limit`` is one setting for the whole process, and belongs to the program that
imports us. The parser keeps it in the state of its extension module (PEP 489), so a second
instance of that module has a limit of its own.
"""

from importlib.util import find_spec, module_from_spec
from types import ModuleType

from xlcverify.formats.files import MAX_LINE


def _own_instance() -> ModuleType:
    spec = find_spec("_csv")
    if spec is None or spec.loader is None:
        raise ImportError("this Python has no CSV parser")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_LINE)
    return module


csv = _own_instance()
