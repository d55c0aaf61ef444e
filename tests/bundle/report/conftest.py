import warnings

import browsing
import pytest
from report_kinds import KINDS


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)]
)
def driver(request):
    with getattr(browsing, request.param)() as started:
        started.set_window_size(1280, 900)
        yield started


@pytest.fixture
def page(driver):
    driver.switch_to.default_content()
    return browsing.Page(driver)


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    """Gives the folder of a kind of bundle, which no test may change."""
    root = tmp_path_factory.mktemp("reports")

    def folder_of(kind):
        if not (root / kind).exists():
            with warnings.catch_warnings(action="ignore"):
                KINDS[kind](root / kind)
        return root / kind

    return folder_of
