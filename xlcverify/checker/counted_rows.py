"""A row whose AXps were counted, and are not stored. Bundles have these from version 3.

The key `counted` proves nothing. It only says where the tally is to come from: from the model, by
"path_counts", and not from a list. The count and the shares are then held to it like any others.
"""

from __future__ import annotations

from xlcverify.checker.findings import need
from xlcverify.checker.records import Entry, confirmed_claims

FIRST_VERSION_WITH_COUNTS = 3


def is_counted(entry: Entry, version: int) -> bool:
    """In an earlier version the key is unknown, like any other."""
    if version < FIRST_VERSION_WITH_COUNTS or "counted" not in entry.result:
        return False
    result, certificate = entry.result, entry.certificate
    need(result["counted"] is True, "counted: it is true or absent")
    has_no_tree = certificate["order"] is None and certificate["tree"] is None
    need(has_no_tree, "counted: the certificate is that of a list")
    is_backed = "ffa" in confirmed_claims(result) or result["verdict"] != "certified"
    need(is_backed, "counted: no obligation ffa is confirmed")
    return True
