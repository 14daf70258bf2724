"""Imports that start with a Go module's path."""

from pathlib import Path

import pytest

from support.protos import mistakes
from wirebook.schema import load

API = {
    "core/v1/x.proto": 'package core; option go_package = "example.io/api/core/v1"; message Pod {}',
    "apps/v1/x.proto": """package apps; option go_package = "example.io/api/apps/v1";
        import "example.io/api/core/v1/x.proto"; message Set { core.Pod pod = 1; }""",
}
WANTS_META = {"p/apps/v2/x.proto": 'import "example.io/Machinery/meta/v1/x.proto";'}


@pytest.mark.parametrize(
    ("folder", "go_mod"),
    [("p", {"p/go.mod": "module example.io/api\n"}), ("p", {}), ("p/proto", {})],
)
def test_the_prefix_is_found_and_every_file_is_named_with_it(write, folder, go_mod):
    write({f"{folder}/{name}": text for name, text in API.items()} | go_mod)
    schema = load(Path("p"))
    assert list(schema.files) == [f"example.io/api/{name}" for name in sorted(API)]
    assert schema.fields["apps.Set.pod"].message.file == "example.io/api/core/v1/x.proto"


@pytest.mark.parametrize("kept", ["option go_package", "option java_package"])
def test_a_like_path_in_another_module_is_not_taken_for_it(write, kept):
    files = {f"p/{name}": text.replace("option go_package", kept) for name, text in API.items()}
    write(files | WANTS_META)
    [mistake] = mistakes(load, Path("p"))
    assert '"example.io/Machinery/meta/v1/x.proto" was not found' in mistake


@pytest.mark.parametrize(
    ("replace", "folder"),
    [
        ("", "cache/example.io/!machinery@v1.2.3"),
        ("", "p/vendor/example.io/Machinery"),
        ("replace example.io/Machinery => ../fork", "fork"),
        ("replace (\n\texample.io/Machinery v1.2.3 => x.io/m v2.0.0\n)", "cache/x.io/m@v2.0.0"),
    ],
)
def test_a_required_module_is_found_where_go_keeps_it(write, monkeypatch, replace, folder):
    monkeypatch.setenv("GOMODCACHE", "cache")
    required = "require (\n\texample.io/Machinery v1.2.3 // indirect\n)"
    write(WANTS_META | {"p/go.mod": f"module example.io/api\n{required}\n{replace}\n"})
    [mistake] = mistakes(load, Path("p"))
    assert "run `go mod download example.io/Machinery`" in mistake
    write({f"{folder}/meta/v1/x.proto": "message Meta {}"})
    assert load(Path("p")).files["example.io/Machinery/meta/v1/x.proto"].is_dependency
