"""Tables of the reasons that were sent to applicants, as lenders keep them."""

from xlcverify.formats.claims.sent.sources import SentTables

__all__ = ["SentTables"]
