"""report.html shows what was checked here, and nothing else.

The page is a *layout*, which has all its markup and code, around one element of data. The layout must
be one that xlcverify has shipped, byte for byte. The data is built again from the files that were
checked ("page_data"), and must be the same bytes. What stays trusted is that a shipped layout shows
its data truly.
"""

from __future__ import annotations

import hashlib
from pathlib import Path

from xlcverify.checker.findings import FALSE, MALFORMED, UNCONFIRMED, Finding, Record, need, typed
from xlcverify.checker.log import Log
from xlcverify.checker.page_data import PageData, head_for_page

REPORT_VERSION = 3
# The SHA-256 of each layout, and its version of the report. Add to these, and never take one out.
PAGE_LAYOUTS = {
    "79d30d72ec54cd9d93ada15b2d2afeecaff1a701ca115137bbefaec8cc310718": 1,
    "1262e09ad194db148bc86b63b3c0304230a7311af1a1a0525fc399cb4a0ecdf1": 2,
    "06cebcfc1367549ca93e77bcfc243e5846070ba29017266aaccd366e19cf337c": 3,
}
START_OF_DATA = b'<script type="application/json" id="data">'


def page_hashes(path: Path) -> tuple[str, str]:
    """Of the layout, and of the data, which ends at the first `<` after its start."""
    layout, data = hashlib.sha256(), hashlib.sha256()
    has_begun = has_ended = False
    with path.open("rb") as stream:
        for rest in stream:
            if not has_begun:
                before, start, rest = rest.partition(START_OF_DATA)
                layout.update(before + start)
                has_begun = bool(start)
            if has_begun and not has_ended:
                inside, end, after = rest.partition(b"<")
                data.update(inside)
                has_ended, rest = bool(end), end + after
            layout.update(rest)
    return layout.hexdigest(), data.hexdigest()


class Page:
    """`data` is to be given each record, as it would be on the page."""

    def __init__(self, folder: Path, manifest: Record, model_json: bytes, fingerprint: str) -> None:
        self.folder, self.manifest = folder, manifest
        self.expected = hashlib.sha256()
        self.data = PageData(self.expected.update)
        self.data.add(head_for_page(manifest, model_json, fingerprint))

    def check(self, log: Log) -> None:
        """After the last record."""
        log.place = "manifest.json"
        with log.catching():
            version = typed(self.manifest["report_version"], int)
            is_known = version <= REPORT_VERSION
            need(is_known, "report_version: it is from a later release", UNCONFIRMED)
            for name in typed(self.manifest.get("names", {}), dict).values():
                typed(name, str)
            if version == REPORT_VERSION:
                self.check_current(log)
            else:
                self.check_old(version, log)

    def check_current(self, log: Log) -> None:
        log.place = "report.html"
        need((self.folder / "report.html").is_file(), "absent", MALFORMED)
        layout, data = page_hashes(self.folder / "report.html")
        self.data.end()
        if data != self.expected.hexdigest():
            # Where a file is damaged, that may be the one that differs.
            raise Finding(
                MALFORMED if log.counts[MALFORMED] else FALSE, "it is not what the results give"
            )
        reason = "its layout was edited, or is from a later release"
        need(PAGE_LAYOUTS.get(layout) == REPORT_VERSION, reason, UNCONFIRMED)
        log.note("report.html is what the results give.")

    def check_old(self, version: int, log: Log) -> None:
        """A newer bundle must not pass as one of these, whose data is not checked here."""
        own_checker, page = self.folder / "check.py", self.folder / "report.html"
        is_new = "properties" in self.manifest or "names" in self.manifest
        is_new = is_new or (own_checker.is_file() and b"PAGE_LAYOUTS" in own_checker.read_bytes())
        is_its_own = not is_new and version == min(self.manifest["version"], 2)
        need(is_its_own, "report_version: it is not that of this bundle")
        if page.is_file():
            log.place = "report.html"
            need(PAGE_LAYOUTS.get(page_hashes(page)[0]) == version, "its layout was edited")
            log.note("report.html is of an older kind, whose data only xlcverify recheck confirms")
