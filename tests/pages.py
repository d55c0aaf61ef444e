"""What a forger does after editing a bundle: write its page again, so that only the claims can give it away."""

import contextlib

from xlcverify.bundle import old_reports
from xlcverify.bundle.folder import records
from xlcverify.bundle.report import write_report


def rebuild_page(folder, manifest):
    """Files that no page can be built from are rejected for that very reason."""
    with contextlib.suppress(Exception):
        if manifest["report_version"] in (1, 2):
            pieces = old_reports.pieces(folder, manifest, records(folder))
            (folder / "report.html").write_bytes(b"".join(pieces))
        else:
            write_report(folder, manifest)
