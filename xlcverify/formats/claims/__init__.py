"""Another tool's claims: JSON Lines of this tool's records, or xpxlc's ``Expl:`` lines."""

from xlcverify.formats.claims.sources import read_claims
from xlcverify.formats.claims.stated import Stated

__all__ = ["Stated", "read_claims"]
