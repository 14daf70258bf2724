"""`wirebook serve`, as a process: what it answers, and which changes make it build again."""

import json
import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from support import protos
from support.sites import WITHOUT_EXPLORER, parse, shop, write

PATIENCE_SECONDS = 30


class Server:
    def __init__(self, address):
        self.port = urlsplit(address).port

    def get(self, path, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def state(self):
        return json.loads(self.get("/__wirebook/state").text)

    def wait_for(self, text, path="/__wirebook/state"):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (found := self.get(path).text):
            assert time.monotonic() < deadline, f"no {text} in {found[-300:]}"
            time.sleep(0.05)

    def settle(self):
        """Waits until nothing has been built for a while."""
        for _ in range(5):
            state = self.state()
            time.sleep(0.5)
            if self.state() == state:
                return
        pytest.fail("it builds again and again")


@contextmanager
def serving(folder, *arguments):
    command = [*WITHOUT_EXPLORER, "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(next(line for line in process.stderr if "Serving" in line).split()[2])
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("serving")
    imports = 'import "common/above.proto"; import "google/protobuf/empty.proto";'
    files = {
        "site/wirebook.toml": "",
        "site/schemas/a.proto": imports,
        "site/pages/data.mjs": "0123456789",
        "site/schemas/v1.0/moved.proto": "message Moved {}",
        "site/pages/deleted.md": "# Deleted",
        "common/above.proto": "",
        "far/file.md": "# File",
        "far/folder/page.md": "# Page",
        "far/first/page.md": "# First",
        "far/second/page.md": "# Second",
    }
    protos.write(top, files)
    (top / "far/current").symlink_to("first")
    for name in ("file.md", "folder", "current"):
        (top / "site/pages" / name).symlink_to(top / "far" / name)
    return top


@pytest.fixture(scope="module")
def server(top):
    with serving(top, "site") as server:
        yield server


@pytest.mark.parametrize("path", ["/", "/data.mjs", "/__wirebook/state"])
def test_only_this_machines_names_are_answered(server, path):
    hosts = ["127.0.0.1", "localhost", "other.example", "localhost.other.example"]
    statuses = [server.get(path, Host=f"{host}:{server.port}").status for host in hosts]
    assert statuses == [200, 200, 400, 400]


def test_files_are_served_as_a_static_host_would(server):
    part = server.get("/data.mjs", Range="bytes=2-4")
    assert (part.status, part.text) == (206, "234")
    assert part.headers.get_content_type() == "text/javascript"
    assert part.headers["Cache-Control"] == "no-cache"
    assert server.get("/file").headers["Location"].endswith("/file/")
    assert server.get("/assets/").status == 404


@pytest.mark.parametrize(
    ("file", "content", "address"),
    [
        ("common/above.proto", "message Edited {}", "/source/common/above.proto/"),
        ("far/file.md", "# Edited", "/file/"),
        ("far/folder/page.md", "# Edited", "/folder/page/"),
        ("far/folder/new.md", "# Edited", "/folder/new/"),
        ("site/templates/parts/index.html", "Edited", "/reference/"),
        (
            "site/schemas/formats.toml",
            '[[format]]\nid = "e"\ntitle = "Edited"\nmessage = "google.protobuf.Empty"',
            "/reference/google.protobuf/empty/",
        ),
    ],
)
def test_a_file_that_is_edited_or_added_is_seen(server, top, file, content, address):
    protos.write(top, {file: content})
    server.wait_for("Edited", address)


def test_a_link_that_is_redirected_is_seen(server, top):
    (top / "far/next").symlink_to("second")
    (top / "far/next").replace(top / "far/current")
    server.wait_for("Second", "/current/page/")


def test_a_folder_with_a_dot_that_moves_is_seen(server, top):
    (top / "site/schemas/v1.0").rename(top / "site/schemas/v2.0")
    server.wait_for("v2.0/moved.proto", "/reference/no-package/moved/")


def test_a_missing_import_that_appears_above_the_folder_is_seen(server, top):
    protos.write(top, {"site/schemas/b.proto": 'import "later/c.proto";'})
    server.wait_for("was not found")
    protos.write(top, {"later/c.proto": "message Later {}"})
    server.wait_for("Later", "/source/later/c.proto/")


def test_a_page_that_is_gone_still_waits_to_reload(server, top):
    (top / "site/pages/deleted.md").unlink()
    server.wait_for("no such page", "/deleted/")
    gone = server.get("/deleted/")
    assert (gone.status, "/__wirebook/reload.js" in gone.text) == (404, True)


def test_the_page_for_a_wrong_address_is_the_sites_own_at_any_depth(server):
    missing = server.get("/no/such/page/at/all")
    assert (missing.status, parse(missing.text.encode()).one("h1").text) == (404, "Page not found")
    links = set(re.findall(r'(?:href|src|data-root)="([^"#]+)"', missing.text))
    assert {"/", "/reference/", "/explorer/"} < links
    assert any(link.endswith("site.css") for link in links)
    assert {link: server.get(link).status for link in links} == dict.fromkeys(links, 200)


def test_only_a_change_to_what_was_read_causes_a_build(tmp_path):
    site = shop(tmp_path / "templates/site")
    with serving(site, ".") as server:
        write(site, {"pages/index.md": "# Edited"})
        server.wait_for("Edited", "/")
        server.settle()
        state = server.state()
        unread = ["serve.log", "other.toml", "schemas/build/a.o", "pages/.index.md.swp"]
        write(site, dict.fromkeys(unread, "text"))
        server.settle()
        assert server.state() == state


def test_a_bare_serve_follows_its_site_through_being_deleted_and_made_again(tmp_path):
    files = {"wirebook.toml": "", "schemas/a.proto": "", "pages/index.md": "# First"}
    with serving(protos.write(tmp_path / "site", files)) as server:
        shutil.rmtree(tmp_path / "site")
        server.wait_for("no such file or folder")
        assert "First" in server.get("/").text
        protos.write(tmp_path / "site", files | {"pages/index.md": "# Second"})
        server.wait_for("Second", "/")
        write(tmp_path / "site", {"pages/index.md": "# Third"})
        server.wait_for("Third", "/")
