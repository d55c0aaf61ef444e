"""Loading a fitted estimator from a file, without running its code unless the user says so."""

import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlcverify.formats.files import StrPath, display_name, file_errors
from xlcverify.model.errors import InputError

# What skops does not trust by default, and the supported estimators need.
_TRUSTED = (
    "numpy.dtype",
    "scipy.sparse._csr.csr_",
    "sklearn.compose._column_transformer.",
    "sklearn.feature_selection._univariate_selection.",
    "sklearn.feature_selection._mutual_info.",
    "sklearn.metrics._classification.",
    "sklearn.metrics._ranking.",
    "sklearn.metrics._scorer.",
    "sklearn.model_selection._split.",
    "sklearn.utils._metadata_requests.",
)


def _is_known(name: str) -> bool:
    """A prefix may be followed by one name, so that nothing which a module imports comes with it."""
    return any(name.startswith(prefix) and "." not in name[len(prefix) :] for prefix in _TRUSTED)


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
                if unknown := [
                    found for found in types if not _is_known(found) and found not in trust
                ]:
                    raise InputError(
                        f"{name} holds the type {unknown[0]}; if you know it to be safe, give --trust {unknown[0]}"
                    )
                return skops.load(path, trusted=types)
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
        raise InputError(
            f"{name}: cannot load it ({type(error).__name__}: {error}); save it again with these library versions"
        ) from None
