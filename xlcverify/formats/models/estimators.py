"""Loading a fitted estimator from a file, without running its code unless the user says so."""

import shlex
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlcverify.formats.files import StrPath, display_name, file_errors
from xlcverify.formats.models.stored_trees import PARTIAL, TREE, require_sound_trees
from xlcverify.formats.models.trusted_types import TRUSTED_TYPES
from xlcverify.support.errors import InputError, located


def _is_skops(path: StrPath) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "schema.json" in archive.namelist()


def load_estimator(path: StrPath, *, allow_pickle: bool, trust: Sequence[str]) -> Any:
    name = display_name(path)
    with file_errors(path), Path(path).open("rb"):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            if _is_skops(path):
                from skops import io as skops

                types = skops.get_untrusted_types(file=path)
                if unknown := sorted(set(types) - TRUSTED_TYPES - set(trust)):
                    flags = " ".join(f"--trust {shlex.quote(found)}" for found in unknown[:6])
                    raise InputError(
                        f"{name} holds a type that no supported estimator needs; "
                        f"if you know it to be safe, give {flags}"
                    )
                estimator = skops.load(path, trusted=types)
                if TREE in types or PARTIAL in types:
                    with located(name):
                        require_sound_trees(estimator, trusts_partial=PARTIAL in trust)
                return estimator
            if not allow_pickle:
                raise InputError(
                    f"{name} is not a skops file. Loading a pickle or joblib file runs any code in it, so give "
                    "--allow-pickle if you trust it; for a points table, give --cutoff"
                )
            import joblib

            return joblib.load(path)
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001 - a damaged or foreign file can raise anything
        if isinstance(error, AttributeError) and "__main__" in str(error):
            raise InputError(
                f"{name}: it uses a function or class of the script that saved it ({error}); put that in a "
                "module that can be imported, save it with cloudpickle, or call from_sklearn in the script"
            ) from None
        raise InputError(
            f"{name}: cannot load it ({type(error).__name__}: {error}); save it again with these library versions"
        ) from None
