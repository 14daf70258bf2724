"""Links that open a site's own files in the explorer, on hosts that give ranges and that do not."""

import gzip
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import Explorer, Handler, Visitor, build_site, serve
from support.shell import byte, enter, panel
from support.sites import shop, write

LARGE = b"\x0a\x03abc\xfa\x07\x80\x80\x80\x02" + bytes(2**22 - 1) + b"\x5a"
"""An order, with four megabytes in a field that the schema lacks."""
FILES = {
    "pages/index.md": "# Shop\n[An order](/explorer/#url=data/large+order.bin&as=shop.Order)",
    "pages/data/large order.bin": LARGE,
    "pages/data/day/first.bin": b"\x0a\x03one",
    "pages/data/day/second.bin": b"\x0a\x03two",
}


class Ranges(Handler):
    """What the host does with its data is `server.manner`. It counts that in `server.sent`."""

    def do_GET(self):
        path, manner = Path(self.translate_path(self.path)), self.server.manner
        if "/data/" not in self.path or not path.is_file():
            super().do_GET()
            return
        body, headers = path.read_bytes(), {"ETag": f'"{path.stat().st_mtime_ns}"'}
        if "gzip" in manner:
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        wanted = "ranges" in manner and re.match(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        if wanted:
            headers["Content-Range"] = f"bytes {wanted[1]}-{wanted[2]}/{len(body)}"
            body = body[int(wanted[1]) : int(wanted[2]) + 1]
        self.send_response(206 if wanted else 200)
        for header in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        self.server.sent += len(body)
        self.wfile.write(body[: len(body) // 2] if manner == "cut" else body)


@pytest.fixture(scope="module")
def site(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("links")
    visitor = Visitor(browser)
    with serve(build_site(folder / "site", shop(folder / "source", FILES)), Ranges) as host:
        host.manner, host.sent = "ranges", 0
        visitor.page.goto(host.url)
        visitor.page.get_by_role("link", name="An order").click()
        explorer = Explorer(visitor.page).settle()
        assert explorer.message == "shop.Order"
        yield host, explorer
    visitor.context.close()
    visitor.assert_well_behaved()


def follow(site, url, manner="ranges"):
    host, explorer = site
    explorer.close_all()
    host.manner, host.sent = manner, 0
    explorer.page.evaluate("(url) => { location.hash = new URLSearchParams({ url }); }", url)
    expect(explorer.documents).to_have_count(1)
    return explorer.settle()


@pytest.mark.parametrize("manner", ["ranges", "whole", "gzip", "ranges of gzip"])
def test_a_file_is_read_by_ranges_if_the_host_allows_and_otherwise_whole(site, manner):
    explorer = follow(site, "data/large order.bin", manner)
    expect(panel(explorer)).to_contain_text("abc")
    enter(explorer.tab("Bytes").root, "Go to offset", str(len(LARGE) - 1))
    expect(byte(explorer, len(LARGE) - 1)).to_have_text("5A")
    if "gzip" not in manner:
        assert (site[0].sent < len(LARGE) / 4) == (manner == "ranges")


def test_a_folder_opens_with_all_its_files(site):
    choices = follow(site, "data/day/").root.get_by_label("What to open").locator("option")
    expect(choices).to_contain_text(["first.bin", "second.bin"])


@pytest.mark.parametrize(
    ("url", "manner", "message"),
    [
        ("data/none.bin", "ranges", "Could not load none.bin. The server answered with status 404"),
        ("data/large order.bin", "cut", "Could not load all of large order.bin"),
        ("http://127.0.0.1:1/a.bin", "ranges", "opens only files of this site"),
        ("//127.0.0.1:1/a.bin", "ranges", "opens only files of this site"),
    ],
)
def test_what_cannot_be_had_is_explained(site, url, manner, message):
    expect(follow(site, url, manner).root.get_by_role("alert")).to_contain_text(message)


def test_a_file_that_is_published_again_is_not_mixed_with_the_old(site):
    explorer = follow(site, "data/large order.bin").tab("Bytes")
    write(site[0].folder, {"data/large order.bin": LARGE})
    enter(explorer.root, "Go to offset", str(len(LARGE) // 2))
    expect(explorer.root.get_by_role("alert").first).to_contain_text("has changed on the server")
