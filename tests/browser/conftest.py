"""Real browsers on a real built site. A missing browser is a failure, never a skip."""

import os
import shutil
import subprocess
import sys

import pytest

from support.browser import TIMEOUT_MS, Explorer, Visitor, build_site, chromium, serve


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """The built-in site. Tests only read it."""
    return build_site(tmp_path_factory.mktemp("built") / "site")


@pytest.fixture(scope="session")
def site_url(site_folder):
    with serve(site_folder) as host:
        yield host.url


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Makes pages like `page`, from Playwright's context options such as `color_scheme`."""
    visitors = []

    def make(**options):
        visitors.append(Visitor(browser, **options))
        return visitors[-1].page

    yield make
    for visitor in visitors:
        visitor.context.close()
    for visitor in visitors:
        visitor.assert_well_behaved()


@pytest.fixture
def page(new_page):
    """A blank page in a new profile. An uncaught error or a request elsewhere fails the test."""
    return new_page()


@pytest.fixture(scope="session")
def regular_visitor(browser):
    visitor = Visitor(browser, permissions=["clipboard-read", "clipboard-write"])
    yield visitor
    visitor.context.close()


@pytest.fixture
def explorer(regular_visitor, site_url):
    """The explorer's page, with Python already running. Nothing is open."""
    page = regular_visitor.page
    viewport = page.viewport_size
    explorer = Explorer(page)
    if not page.url.startswith(f"{site_url}explorer/") or explorer.state not in ("idle", "ready"):
        page.goto("about:blank")
        explorer.visit(site_url)
    yield explorer.close_all()
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme="light")
    regular_visitor.assert_well_behaved()


@pytest.fixture(scope="session")
def display():
    """On Linux, an X display that nobody sees. Firefox can take no drag while it is headless."""
    if sys.platform != "linux":
        yield ""
        return
    program = os.environ.get("WIREBOOK_XVFB") or shutil.which("Xvfb")
    assert program, "Xvfb was not found. `python3 build.py test --all` installs it."
    command = [program, "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="session")
def firefox(display):
    """A Selenium driver, for tests marked `heavy`."""
    from selenium import webdriver

    driver_path = os.environ.get("WIREBOOK_GECKODRIVER") or shutil.which("geckodriver")
    assert driver_path, "geckodriver was not found. `python3 build.py test --all` installs it."
    options = webdriver.FirefoxOptions()
    if binary := os.environ.get("WIREBOOK_FIREFOX") or shutil.which("firefox-esr"):
        options.binary_location = binary
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        patch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
        patch.setenv("DISPLAY", display)
        patch.setenv("MOZ_ENABLE_WAYLAND", "0")
        # A drag is given to the browser's own window, as the desktop would give it.
        service = webdriver.FirefoxService(driver_path, service_args=["--allow-system-access"])
        driver = webdriver.Firefox(options, service)
    with driver:
        driver.implicitly_wait(TIMEOUT_MS / 1000)
        yield driver
