"""A method's section says how to call it, and its commands do call a real server."""

import json
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import grpc
import pytest
from google.protobuf import json_format

from support import protos
from support.programs import named_program
from support.sites import Built
from wirebook.schema import load
from wirebook_explorer.schema.official import message_class

LIBRARY = r"""
package library.v1;
import "google/api/annotations.proto";
import "google/api/field_behavior.proto";
import "google/protobuf/empty.proto";
import "google/protobuf/field_mask.proto";
import "validate/validate.proto";

service Library {
  // Changes a book. Only its owner may.
  rpc UpdateBook(UpdateBookRequest) returns (Book) {
    option idempotency_level = IDEMPOTENT;
    option (google.api.http) = {
      patch: "/v1/{book.name=shelves/*/books/*}:update"
      body: "book"
      additional_bindings { post: "/v1/books" body: "*" response_body: "title" }
    };
  }
  rpc Find(FindRequest) returns (stream Book) {
    option (google.api.http).get = "/v1/shelves/{shelf}/books";
  }
  rpc Load(stream Book) returns (google.protobuf.Empty);
}
message Book {
  string name = 1;
  string title = 2 [(validate.rules).string.const = "It's \"$(touch made)\" `id` \\ é"];
  int64 loans = 3 [(google.api.field_behavior) = OUTPUT_ONLY];
}
message UpdateBookRequest {
  // Required. The new state.
  Book book = 1 [(google.api.field_behavior) = REQUIRED];
  google.protobuf.FieldMask update_mask = 2;
  map<string, string> labels = 3;
}
message FindRequest {
  int64 shelf = 1;
  repeated string words = 2 [(validate.rules).repeated.items.string.const = "a&b=[c] 'd'"];
  string page_token = 3;
}
"""
TITLE = 'It\'s "$(touch made)" `id` \\ é'
BOOK = {"name": "shelves/my-id/books/my-id", "title": TITLE}
UPDATE = {"book": BOOK, "updateMask": "title", "labels": {"my-key": "my-value"}}
FIND = {"shelf": "1", "words": ["a&b=[c] 'd'"]}


def library(folder, settings=""):
    return protos.write(folder, {"schemas/library.proto": LIBRARY, "wirebook.toml": settings})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Built(library(tmp_path_factory.mktemp("library")))


def commands(site, method):
    blocks = [pre.raw_text for pre in site[f"library.v1.Library.{method}"].all("pre")]
    return {text.split()[0]: text for text in blocks}


def shell(command, folder, programs=""):
    environment = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-c", command], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert not (folder / "made").exists()
    return done.stdout.decode()


def test_a_service_lists_its_methods(site):
    assert [row.cells for row in site["library.v1.Library"].all("tr")[1:]] == [
        ["UpdateBook", "Changes a book.PATCH /v1/{book.name=shelves/*/books/*}:update"],
        ["Find", "GET /v1/shelves/{shelf}/booksstreaming FindRequest → stream Book"],
        ["Load", "streaming stream Book → Empty"],
    ]


def test_routes_say_where_each_field_goes(site):
    routes = site["library.v1.Library.UpdateBook"].one("div", "routes")
    assert [group.cells for group in routes.children] == [
        [
            "gRPC /library.v1.Library/UpdateBook",
            "Unary: one request, one response. "
            "Idempotent: calling it again has no further effect, so it is safe to retry.",
        ],
        [
            *("PATCH /v1/{book.name=shelves/*/books/*}:update", "Path: book.name"),
            *("Query: update_mask", "Body: book, as JSON", "Not sent: labels"),
        ],
        ["POST /v1/books", "Body: the whole request, as JSON", "Response body: title"],
    ]


def test_the_fields_of_the_request_and_the_response(site):
    section = site["library.v1.Library.UpdateBook"]
    request, response = (table.children for table in section.all("tbody"))
    assert [row.cells for row in request[:2]] == [
        ["book", "Book path body", "Required. The new state."],
        ["update_mask updateMask", "FieldMask query body", ""],
    ]
    assert [row.cells[0] for row in response] == ["name", "title", "loans"]
    assert request[0].links["book"] == "#library.v1.UpdateBookRequest.book"


def test_streaming_is_said_in_words(site):
    assert "a stream of requests, one response" in site["library.v1.Library.Load"].text
    assert [h.text for h in site["library.v1.Library.Find"].all("h4")] == [
        *("Request FindRequest", "Response stream Book", "Call it")
    ]


def test_commands_call_the_default_host_if_there_is_one(site, tmp_path):
    assert commands(site, "Load")["grpcurl"].startswith("grpcurl -plaintext -d ")
    proto = """import "google/api/client.proto"; message M {}
        service S { option (google.api.default_host) = "api.example"; rpc Do(M) returns (M); }"""
    section = Built(protos.write(tmp_path, {"s.proto": proto}))["S.Do"]
    assert section.one("pre").raw_text == "grpcurl -d '{}' \\\n  api.example:443 S/Do"


def test_many_methods_get_a_page_each(tmp_path):
    methods = "".join(f"rpc Do{n}(M) returns (M);" for n in range(13))
    site = Built(protos.write(tmp_path, {"s.proto": f"message M {{}} service S {{ {methods} }}"}))
    assert site.addresses["S.Do7"] == "reference/no-package/s/do7/#S.Do7"
    assert site["S.Do7"].one("h1").text == "Do7"
    assert "Do8" in site.page("reference/no-package/s/do7/").one("nav", "site-nav").links
    [names] = [json.loads(data) for path, data in site.files.items() if "/names-" in path]
    assert names["S.Do7"] == ["reference/no-package/s/do7/"]


def test_curl_lines_reach_a_server_through_a_shell(tmp_path):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url, body = (
                urlsplit(self.path),
                self.rfile.read(int(self.headers["Content-Length"] or 0)),
            )
            seen.append(
                (self.command, unquote(url.path), parse_qs(url.query), json.loads(body or "0"))
            )
            self.send_response(204)
            self.end_headers()

        do_GET = do_PATCH = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = Built(
            library(tmp_path, f'[servers]\nhttp = "http://127.0.0.1:{server.server_port}"')
        )
        for method in ("UpdateBook", "Find"):
            shell(commands(site, method)["curl"], tmp_path)
        server.shutdown()
    assert seen == [
        ("PATCH", f"/v1/{BOOK['name']}:update", {"updateMask": ["title"]}, {"title": TITLE}),
        ("GET", "/v1/shelves/1/books", {"words": FIND["words"]}, 0),
    ]


def reflection(files, folder):
    """The server reflection service, which answers every question with all of the files."""
    proto = """package grpc.reflection.v1; message Files { repeated bytes files = 1; }
        message Answer { Files files = 4; }"""
    answer = message_class(
        load(protos.write(folder, {"r.proto": proto})), "grpc.reflection.v1.Answer"
    )
    data = answer(files={"files": [file.SerializeToString() for file in reversed(files)]})
    handler = grpc.stream_stream_rpc_method_handler(
        lambda questions, _: (data.SerializeToString() for _ in questions)
    )
    service = "grpc.reflection.v1.ServerReflection"
    return grpc.method_handlers_generic_handler(service, {"ServerReflectionInfo": handler})


@pytest.mark.heavy
@pytest.mark.parametrize("has_reflection", [True, False])
def test_grpcurl_lines_reach_a_grpc_server_through_a_shell(tmp_path, has_reflection):
    server = grpc.server(ThreadPoolExecutor(4))
    port = server.add_insecure_port("127.0.0.1:0")
    folder = library(tmp_path / "site", f'[servers]\ngrpc = "http://127.0.0.1:{port}"')
    site, schema, seen = Built(folder), load(folder), []
    book = message_class(schema, "library.v1.Book")(name="answer").SerializeToString()

    def handler(method):
        def answer(requests, _):
            for data in requests:
                request = message_class(schema, method.request).FromString(data)
                seen.append(json_format.MessageToDict(request))
            yield book if method.response.endswith("Book") else b""

        return grpc.stream_stream_rpc_method_handler(answer)

    methods = {one.name: handler(one) for one in schema.services["library.v1.Library"].methods}
    services = [grpc.method_handlers_generic_handler("library.v1.Library", methods)]
    protoset = site.files["reference/schema.protoset"]
    (tmp_path / "schema.protoset").write_bytes(protoset)
    if has_reflection:
        services.append(
            reflection(protos.FileDescriptorSet.FromString(protoset).file, tmp_path / "r")
        )
    server.add_generic_rpc_handlers(services)
    server.start()
    program = "grpcurl " if has_reflection else "grpcurl -protoset schema.protoset "
    lines = [commands(site, name)["grpcurl"].replace("grpcurl ", program, 1) for name in methods]
    try:
        programs = Path(named_program("WIREBOOK_GRPCURL")).parent
        answers = [json.loads(shell(line, tmp_path, programs)) for line in lines]
    finally:
        server.stop(None)
    assert answers == [{"name": "answer"}, {"name": "answer"}, {}]
    assert seen == [UPDATE, FIND, {"name": "my-name", "title": TITLE}]
