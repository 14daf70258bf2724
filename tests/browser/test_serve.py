"""`wirebook serve`, as a process, with a page open on it."""

import os
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from support.browser import TIMEOUT_MS, Explorer
from support.sites import SHOP, shop, write
from wirebook.cli import main


@pytest.fixture
def source(tmp_path):
    return shop(tmp_path / "source", {"pages/index.md": "# Shop\n::: reference shop.Ordr"})


@pytest.fixture
def url(source, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "wirebook", "serve", source, "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield next(line for line in server.stderr if line.startswith("Serving")).split()[2]
        finally:
            server.terminate()
    assert list(scratch.iterdir()) == []


def test_a_page_follows_edits_and_shows_mistakes_over_the_last_good_site(page, source, url):
    assert url.startswith("http://127.0.0.1:")
    page.goto(url)
    alert, number = page.get_by_role("alert"), page.locator('[id="shop.Order.id"] td').first
    expect(alert).to_contain_text("index.md:2: no message", timeout=TIMEOUT_MS)

    write(source, {"pages/index.md": "# Shop\n::: reference shop.Order"})
    expect(number).to_have_text("1", timeout=TIMEOUT_MS)

    write(source, {"schemas/shop.proto": SHOP.replace("id = 1;", "id = ;")})
    expect(alert).to_contain_text("shop.proto:7:", timeout=TIMEOUT_MS)
    page.reload()
    expect(alert).to_contain_text("This is the last good site.")
    expect(number).to_have_text("1")

    write(source, {"schemas/shop.proto": SHOP.replace("id = 1;", "id = 9;")})
    expect(number).to_have_text("9", timeout=TIMEOUT_MS)
    expect(alert).to_be_hidden()


def test_a_port_in_use_is_explained(source):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", str(source), "--port", port])
    assert result.exit_code == 1
    assert f"cannot listen on port {port}" in result.stderr


def test_an_open_file_is_read_again_with_the_rebuilt_schemas(page, source, url, tmp_path):
    write(source, {"pages/index.md": "# Shop"})
    page.goto(url)
    expect(page.get_by_role("heading", name="Shop").first).to_be_visible(timeout=TIMEOUT_MS)
    order = write(tmp_path, {"order.txtpb": "# proto-message: shop.Order\nid: 'a'"}) / "order.txtpb"
    explorer = Explorer(page).visit(url).open(order).tab("Bytes")
    expect(explorer.root.get_by_role("gridcell").first).to_have_text("0A")
    write(source, {"schemas/shop.proto": SHOP.replace("id = 1;", "id = 9;")})
    expect(explorer.root.get_by_role("gridcell").first).to_have_text("4A", timeout=TIMEOUT_MS)
