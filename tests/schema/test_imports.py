from pathlib import Path

import pytest

from support.protos import PROTO3, mistakes
from wirebook.schema import load, source_files

TREE = {
    "repo/proto/acme/shop/order.proto": (
        'package acme.shop; import "acme/money/money.proto"; import "acme/shop/item.proto";'
        "message Order { acme.money.Money total = 1; Item item = 2; }"
    ),
    "repo/proto/acme/shop/item.proto": "package acme.shop; message Item {}",
    "repo/proto/acme/money/money.proto": "package acme.money; message Money {}",
}


def own_files(source, *includes):
    files = load(Path(source), [Path(folder) for folder in includes]).files
    return {name: not file.is_dependency for name, file in files.items()}


@pytest.mark.parametrize(
    ("source", "own"),
    [
        ("repo", (True, True, True)),
        ("repo/proto", (True, True, True)),
        ("repo/proto/acme", (True, True, True)),
        ("repo/proto/acme/shop", (False, True, True)),
        ("repo/proto/acme/shop/order.proto", (False, False, True)),
    ],
)
def test_the_import_root_is_found_from_above_and_below(write, source, own):
    write(TREE)
    names = ("acme/money/money.proto", "acme/shop/item.proto", "acme/shop/order.proto")
    assert own_files(source) == dict(zip(names, own, strict=True))


def test_two_roots_may_each_have_a_file_of_one_name(write):
    for team in "ab":
        write(
            {
                f"p/{team}/common.proto": f"package {team}; message Common {{}}",
                f"p/{team}/{team}.proto": (
                    f'package {team}; import "common.proto"; message M {{ Common common = 1; }}'
                ),
            }
        )
    fields = load(Path("p")).fields
    assert [fields[f"{team}.M.common"].type_name for team in "ab"] == ["a.Common", "b.Common"]


def test_a_file_imported_under_several_spellings_is_one_file(write):
    write(
        {
            "mes schémas/x/COMMON.PROTO": "message Common {}",
            "mes schémas/x/a b.proto": "import 'common.proto'; message A { Common c = 1; }",
            "mes schémas/-é.proto": 'import public "x/COMMON.PROTO"; message B { Common c = 1; }',
        }
    )
    assert set(own_files("mes schémas")) == {"x/COMMON.PROTO", "x/a b.proto", "-é.proto"}


def test_only_real_imports_are_followed(write):
    write(
        {
            "p/a.proto": '// import "x.proto";\n/* import "y.proto"; */\n'
            "option java_package = \"import 'z.proto'\"; message A { int32 import = 1; }"
        }
    )
    assert own_files("p") == {"a.proto": True}


def test_vendored_hidden_and_installed_files_are_not_the_trees_own(write):
    write(
        {
            "p/a.proto": 'import "lib/used.proto";',
            "p/third_party/lib/used.proto": "",
            "p/third_party/lib/unused.proto": "broken",
            "p/._a.proto": b"\x00\x05\x16\x07",
            "p/.git/b.proto": "broken",
            "p/node_modules/b.proto": "broken",
            "p/env/pyvenv.cfg": "",
            "p/env/b.proto": "broken",
        }
    )
    assert own_files("p") == {"a.proto": True, "lib/used.proto": False}


def test_a_librarys_files_are_dependencies_unless_the_tree_is_that_library(write):
    write(
        {
            "p/a.proto": 'import "google/api/http.proto";',
            "p/google/api/http.proto": "// Copyright Google",
            "p/google/api/unused.proto": "// Copyright Google",
            "p/google/type/annotated.proto": "// In our own words.",
        }
    )
    assert own_files("p") == {
        "a.proto": True,
        "google/api/http.proto": False,
        "google/type/annotated.proto": True,
    }
    Path("p/a.proto").unlink()
    assert list(own_files("p").values()) == [True] * 3


def test_missing_imports_say_who_wants_them(write):
    write(
        {
            "p/a.proto": '\n  import "lib/b.proto";\nimport "../c.proto";\n'
            'import "shared/typs.proto";',
            "p/shared/types.proto": "",
        }
    )
    assert mistakes(load, Path("p")) == [
        'p/a.proto:3:3: the import "lib/b.proto" was not found; '
        'add the folder that holds "lib" with -I (--allow-missing goes on without it)',
        'p/a.proto:4:1: the import "../c.proto" was not found; '
        'write it from an import root, with "/" between folders and no "." or ".."',
        'p/a.proto:5:1: the import "shared/typs.proto" was not found; '
        'add the folder that holds "shared" with -I; did you mean "shared/types.proto"? '
        "(--allow-missing goes on without it)",
    ]


def test_includes_come_from_the_command_line_or_the_sites_settings(write):
    root = write(
        {
            "api/a.proto": 'import "lib/b.proto";',
            "deps/lib/b.proto": "",
            "site/wirebook.toml": 'title = "T"\nschemas = "../api"\ninclude = ["../deps"]',
        }
    )
    assert own_files("api", "deps") == own_files("site") == {"a.proto": True, "lib/b.proto": False}
    assert source_files(Path("site")) == {
        "a.proto": root / "api/a.proto",
        "lib/b.proto": root / "deps/lib/b.proto",
    }


def test_sources_that_are_not_there_are_named(write):
    write({"empty/readme.txt": ""})
    assert mistakes(load, Path("empty")) == ["empty: there are no .proto files in this folder"]
    assert mistakes(load, Path("gone"), [Path("too")]) == [
        "too: this import folder does not exist",
        "gone: no such file or folder of schemas",
    ]


def test_how_a_file_was_saved_does_not_change_the_schema(write):
    text = f"{PROTO3}// Café.\n//\n//     code\nmessage A {{\n  int32 x = 1; // Über.\n}}\n"
    write(
        {
            "plain/a.proto": text,
            "bom/a.proto": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "wide/a.proto": text.replace("\n", "\r\n").encode("utf-16"),
        }
    )
    plain, *others = (load(Path(name)) for name in ("plain", "bom", "wide"))
    assert plain.messages["A"].doc == "Café.\n\n    code"
    assert [other.digest for other in others] == [plain.digest] * 2


def test_a_package_called_vendor_is_the_trees_own_though_nothing_imports_it(write):
    write({"p/acme/a.proto": "package acme;", "p/acme/vendor/b.proto": "package acme.vendor;"})
    assert own_files("p") == {"acme/a.proto": True, "acme/vendor/b.proto": True}
