"""No file of a built site holds a private comment. Every private word here is `quokka`."""

from pathlib import Path

import pytest

from support import protos
from support.command_line import run
from support.leaks import files_holding
from support.sites import Built
from wirebook.schema import load

# How a field is written, and its meaning.
STYLES = {
    "// Kept. (-- quokka --)\nFIELD": "Kept.",
    "// Kept (--quokka--), too.\nFIELD": "Kept, too.",
    "// (-- quokka\n//\n//   quokka :) --) Kept.\nFIELD": "Kept.",
    "// Kept. (-- quokka (-- quokka --) quokka (--flag) quokka --)\nFIELD": "Kept.",
    "// Kept. (-- quokka (never closed)\n// (quokka\nFIELD": "Kept.",
    "// Kept.\n// @exclude quokka\n// (-- quokka --)\n// quokka\nFIELD": "Kept.",
    "// Kept.\n// @exclude quokka\n//\n// Too.\nFIELD": "Kept.\n\n\nToo.",
    "// Kept. @exclude quokka\nFIELD": "Kept.",
    "//@exclude quokka\n//\n// quokka\nFIELD": "",
    "// buf:lint:ignore X\n// @exclude quokka\n//\n// quokka\nFIELD": "",
    "/// Kept.\n/// @exclude quokka\n/// quokka\nFIELD": "Kept.",
    "/**\n * Kept.\n * @exclude quokka\n * quokka\n */\nFIELD": "Kept.",
    "/** @exclude quokka\n *\n * quokka */ FIELD": "",
    "/* Kept. (-- quokka\n   quokka --) */\nFIELD": "Kept.",
    "FIELD // Kept. (-- quokka --)": "Kept.",
    "FIELD /* @exclude quokka */": "",
    "// (-- quokka --)\n\n// @exclude quokka\n\n// Kept.\nFIELD": "Kept.",
    "// Kept. [#comment: quokka [1]\n// quokka]\n// [#next-free-field: 3]\nFIELD": "Kept.",
    "// [#not-implemented-hide: quokka] Kept.\nFIELD": "Kept.",
    "// Kept. [#comment:TODO(quokka): never closed\nFIELD": "Kept.",
    "// [#12], [#how-to](https://a.example)\nFIELD": "[#12], [#how-to](https://a.example)",
    "// Use (i --), (--force), (-- or -).\nFIELD": "Use (i --), (--force), (-- or -).",
    "// `@exclude` or a@exclude.example\nFIELD": "`@exclude` or a@exclude.example",
}
BODY = "\n\n".join(s.replace("FIELD", f"int32 f{n} = {n};") for n, s in enumerate(STYLES, 1))
FILES = {
    "protos/a.proto": f"""// About. (-- quokka --)
syntax = "proto2";
import /* @exclude quokka */ "b.proto";
message A {{ oneof all {{
{BODY}
}} }}
message B {{
  optional string a = 1 [default = "// (-- a string --)"];  // Kept. @exclude quokka
                                                            // quokka
  optional Far b = 2;  // Kept. (-- quokka
  // quokka --) Too.
  optional int32 c = 3;  /* *(-- quokka --)/ */
  // @exclude quokka, attached to nothing
}}
""",
    "library/b.proto": "// Far. (-- quokka --)\nmessage Far {}\n// @exclude quokka",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return protos.write(tmp_path_factory.mktemp("private"), FILES)


def test_no_file_of_the_site_holds_one(folder, tmp_path):
    assert run("build", folder / "protos", "-I", folder / "library", "-o", tmp_path).exit_code == 0
    assert files_holding(tmp_path, b"quokka") == []
    assert any(".whl" in name for name in files_holding(tmp_path, b"Kept, too."))


def test_what_is_public_stays_in_the_meanings(folder):
    schema = load(folder / "protos", [folder / "library"])
    assert [field.doc for field in schema.messages["A"].fields] == list(STYLES.values())
    assert [field.doc for field in schema.messages["B"].fields][:2] == ["Kept.", "Kept."]
    assert (schema.files["a.proto"].doc, schema.messages["Far"].doc) == ("About.", "Far.")


def test_a_descriptor_set_has_the_same_meanings(tmp_path):
    text = f'syntax = "proto3";\nmessage A {{\n{BODY}\n}}'
    protos.write(tmp_path, {"a.proto": text})
    protos.protoc(tmp_path / "set.binpb", [tmp_path], ["a.proto"], "--include_source_info")
    fields = load(tmp_path / "set.binpb").messages["A"].fields
    assert [field.doc for field in fields] == list(STYLES.values())


def test_a_source_page_keeps_its_code_on_its_lines(folder, tmp_path):
    protos.write(tmp_path, {Path(name).name: text for name, text in FILES.items()})
    site = Built(tmp_path)
    page = site.page("source/a.proto/")
    line = site["B"].links["a.proto"].rpartition("#")[2]
    assert page[line].text == "message B {"
    assert page[f"L{int(line[1:]) + 1}"].text == (
        'optional string a = 1 [default = "// (-- a string --)"]; // Kept.'
    )
