"""What the server of `wirebook open` gives, and what it refuses."""

import http.client
import json
import os
import sys
import time
from collections import namedtuple
from contextlib import ExitStack
from functools import partial
from urllib.parse import quote, urlsplit

import pytest
from starlette.middleware import Middleware

from support.command_line import run
from support.documents import builtin_schema
from support.events import NAME, curve, log, write_runs
from support.samples import write_sample
from support.serving import append, opened
from support.sites import shop, write
from wirebook.api.storage.opening import find
from wirebook.site.hosting import address_of, listen, serving
from wirebook.site.served.access import Access
from wirebook.site.served.listings import NamedPath
from wirebook.site.served.routes import routes
from wirebook_explorer.identify.request import Request

Answer = namedtuple("Answer", "status headers body")
DIGITS = b"0123456789"


class Client:
    """It sends a path as it is, where a library would tidy it."""

    def __init__(self, address):
        parts = urlsplit(address)
        self.port, self.token = parts.port, parts.path.split("/")[1]

    def ask(self, path, method="GET", **headers):
        """A path without a leading slash is taken from the token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        whole = path if path.startswith("/") else f"/{self.token}/{path}"
        connection.request(
            method, whole, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        answer = Answer(response.status, response.headers, response.read())
        connection.close()
        return answer

    def list(self):
        """The files' sizes by name. `file` then reads from this listing."""
        self.listing = json.loads(self.ask("paths/1/").body)
        return dict(self.listing["sizes"])

    def file(self, name, **headers):
        return self.ask(f"paths/1/{self.listing['id']}/file/{name}", **headers)

    def logs(self, **headers):
        return self.ask(f"paths/1/{self.listing['id']}/logs", **headers)


@pytest.fixture
def serve(tmp_path_factory):
    """The server alone, in this process and without a site."""
    with ExitStack() as stack:

        def start(path, follow_links=False):
            again, access = partial(find, str(path), builtin_schema()), Access("")
            named = NamedPath(again(), again, builtin_schema(), Request(), follow_links)
            listener = stack.enter_context(listen(0, 0))
            answers = routes([named], tmp_path_factory.mktemp("site"), access)
            stack.enter_context(serving(listener, answers, Middleware(access.guard)))
            return Client(address_of(listener) + access.path)

        yield start


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Of the real command, on a folder that has a secret beside it, with private schemas."""
    home = tmp_path_factory.mktemp("home")
    write(home, {"data/digits.bin": DIGITS, "data/a b/é#%.bin": b"odd", "secret.txt": "hush"})
    (home / "data/link.txt").symlink_to(home / "secret.txt")
    (home / "data/inner.bin").symlink_to("digits.bin")
    (home / "other").mkdir()
    (home / "other/secret.txt").write_text("hush")
    (home / "data/linked").symlink_to(home / "other")
    schemas = shop(home / "site", {"pages/index.md": "# Shop\n[dead](nowhere.md)"})
    with opened(home / "data", "--schemas", schemas) as process:
        client = Client(process.address)
        client.sizes, client.home = client.list(), home
        yield client
        process.terminate()
        assert client.token not in process.stderr.read() + process.stdout.read()


def private_paths(client):
    page = client.ask("explorer/").body.decode()
    addresses = json.loads(page.partition('id="site_data-json">')[2].partition("</script>")[0])
    wheel = json.loads(client.ask(addresses["manifest"]).body)["wheels"]["wirebook_schema"]
    data = [
        f"paths/1/{client.listing['id']}/{rest}"
        for rest in ("logs", "file/digits.bin", "heads?digits.bin=2")
    ]
    return ["explorer/", "reference/shop/", addresses["search"], f"assets/{wheel}", *data]


def test_nothing_is_given_without_the_token(client):
    almost = client.token[:-1] + "10"[int(client.token[-1] == "1")]
    for path in ["", "paths/1/", *private_paths(client)]:
        assert client.ask(path).status < 400
        for start in ("/", f"/{almost}/", f"/{client.token[:-1]}/", "/%C3%A9%FF/", "//"):
            answer = client.ask(start + path)
            assert answer.status == 403
            assert client.token.encode() not in answer.body + bytes(answer.headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, headers):
    for path in private_paths(client):
        assert client.ask(path, **headers).status in (400, 403)


def test_a_tunnel_may_have_another_port_and_the_name_localhost(client):
    far = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.file("digits.bin", **far).body == DIGITS
    assert client.ask("", **far).headers["Location"] == f"/{client.token}/explorer/#open=1"


def test_only_the_listed_files_can_be_read(client):
    assert client.sizes == {"digits.bin": 10, "inner.bin": 10, "a b/é#%.bin": 3}
    assert client.file(quote("a b/é#%.bin", safe="")).body == b"odd"
    left_out = [problem["file"] for problem in client.listing["found"]["problems"]]
    assert left_out == ["link.txt", "linked/secret.txt"]
    secret = quote(str(client.home / "secret.txt"))
    ways = ("../", "..%2F", "%2e%2e/", "%252e%252e%252f", "..%5C", "a%20b/../../")
    for name in (*(f"{up}secret.txt" for up in ways), secret, *left_out, "digits.bin%00", "a%20b"):
        assert client.file(name).status == 404
    for path in (
        f"assets/{'../' * 20}{secret}",
        f"{'%2e%2e/' * 20}{secret}",
        secret[1:],
        "paths/2/",
    ):
        assert client.ask(path).status == 404
    assert client.file("digits.bin", method="PUT").status == 405


def test_no_cache_may_keep_what_is_private_and_no_link_tells_the_address(client):
    for path in private_paths(client):
        headers = client.ask(path).headers
        assert (headers["Cache-Control"], headers["Vary"]) == ("no-store", "*")
        assert headers["Referrer-Policy"] == "no-referrer"
        assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize(
    ("wanted", "status", "body", "described"),
    [
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=0-0", 206, b"0", "bytes 0-0/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=8-99", 206, b"89", "bytes 8-9/10"),
        ("bytes=10-", 416, None, "bytes */10"),
        ("bytes=-0", 416, None, "bytes */10"),
        ("lines=1", 200, DIGITS, None),
    ],
)
def test_ranges(client, wanted, status, body, described):
    answer = client.file("digits.bin", Range=wanted)
    assert (answer.status, answer.headers["Content-Range"]) == (status, described)
    assert body in (None, answer.body)


def test_several_ranges_are_joined(client):
    assert client.file("digits.bin?join=0,2,7,10").body == b"01789"
    assert client.file("digits.bin?join=0,2,7").status == 400
    heads = f"paths/1/{client.listing['id']}/heads?digits.bin=3&"
    assert client.ask(f"{heads}a%20b%2F%C3%A9%23%25.bin=2").body == b"012od"
    assert client.ask(f"{heads}..%2Fsecret.txt=2").status == 404


def test_links_out_of_a_folder_are_followed_if_that_is_asked_for(client, serve):
    assert {"link.txt", "linked/secret.txt"} < serve(client.home / "data", True).list().keys()


@pytest.mark.parametrize(
    ("sample", "named"),
    [("saved-model", "saved_model.pb"), ("checkpoint", ".index"), ("onnx-model", ".onnx")],
)
def test_a_file_brings_its_companions_and_no_other_neighbour(serve, tmp_path, sample, named):
    write_sample(sample, tmp_path)
    main = next(path for path in sorted(tmp_path.rglob("*")) if named in path.name)
    files = (path for path in main.parent.rglob("*") if path.is_file())
    wanted = {path.relative_to(main.parent).as_posix() for path in files}
    (main.parent / "secret.txt").write_text("hush")
    client = serve(main)
    assert client.list().keys() == wanted
    assert client.file("secret.txt").status == 404


def test_a_file_that_is_replaced_is_not_mixed_with_what_was_read_and_a_link_is_not_followed(
    serve, tmp_path
):
    write(tmp_path, {"data/model.bin": bytes(10**5), "secret": b"hush" * 10**5})
    client = serve(tmp_path / "data")
    client.list()
    (tmp_path / "data/model.bin").unlink()
    (tmp_path / "data/model.bin").symlink_to(tmp_path / "secret")
    answer = client.file("model.bin", Range="bytes=0-3")
    assert (answer.status, json.loads(answer.body)["code"]) == (409, "changed")


def test_logs_are_listed_as_they_grow_also_by_being_replaced(serve, tmp_path):
    path = write_runs(tmp_path, a=curve("loss", [1])) / "a" / NAME
    client = serve(tmp_path)
    client.list()
    known = client.logs().headers["ETag"]
    (tmp_path / "notes.txt").write_text("no log")
    assert client.logs(If_None_Match=known).status == 304
    append(path, b"more")
    assert json.loads(client.logs(If_None_Match=known).body) == [[f"a/{NAME}", path.stat().st_size]]
    (tmp_path / "copy").write_bytes(log(*curve("loss", [1, 2])))
    (tmp_path / "copy").replace(path)
    assert client.file(f"a%2F{NAME}", Range="bytes=0-49").body == path.read_bytes()[:50]


def test_a_log_is_not_listed_before_its_first_record_is_whole(serve, tmp_path):
    client, first = serve(tmp_path), log()
    for size in (0, 1, 11, 12, len(first) - 1, len(first)):
        (tmp_path / NAME).write_bytes(first[:size])
        assert client.list() == ({NAME: size} if size == len(first) else {})


def test_the_browser_is_given_an_address_that_works_once(tmp_path):
    note = tmp_path / "launched"
    script = write(
        tmp_path, {"browser": f'#!/bin/sh\necho "$1" > {note}.new; mv {note}.new {note}'}
    )
    (script / "browser").chmod(0o700)
    environment = {**os.environ, "BROWSER": str(script / "browser")}
    with opened(script / "browser", "--schemas", shop(tmp_path / "s"), env=environment) as process:
        while not note.exists() and process.poll() is None:
            time.sleep(0.05)
        client, ticket = Client(process.address), urlsplit(note.read_text().strip()).path
        assert client.token not in ticket
        assert process.address.endswith(client.ask(ticket).headers["Location"])
        assert client.ask(ticket).status == 403


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nowhere"], "does not exist"),
        ([sys.executable, "nowhere"], "does not exist"),
        ([sys.executable, "--as", "onnx-modle"], "onnx-model"),
        ([sys.executable, "--item", "x"], "no items"),
    ],
    ids=["path", "other", "as", "item"],
)
def test_a_mistake_ends_the_command_before_it_prints_an_address(arguments, complaint):
    result = run("open", *arguments, "--no-browser")
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
