"""Explains linear, naive Bayes and boosted-tree classifiers, and proves the explanations right.

The names that ``xlcverify.api.public`` lists are the public interface, and are imported from
here. They load on first use, so that a command pays only for what it runs. Submodules other
than ``testing`` are private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from xlcverify._version import __version__ as __version__

if TYPE_CHECKING:
    from xlcverify.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if not name.startswith("_") or name == "__all__":
            public = import_module("xlcverify.api.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'xlcverify' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
