"""After a rename, one run lists every use of the old name, and `wirebook sync` rewrites them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.command_line import run
from support.sites import contents, mistakes, write
from wirebook.errors import suggestion

# Each `{old/new}` is a name that upstream changes.
SCHEMA = """\
syntax = "proto3";
package shop;
import "google/protobuf/any.proto";
message {Order/Purchase} {
  string id = 1;
  repeated Item {items/goods} = 2;
  State state = 3;
  bytes {note/remark} = 4;
  int32 {kind/sort} = 5;
  repeated {Tag/Badge} tags = 6;
  map<string, Item> spares = 7;
  google.protobuf.Any extra = 8;
  oneof {how/delivery} { string post = 9; }
}
// See [the order][{Order/Purchase}] and [shop.Item.{cents/pence}][].
message Item {
  int64 {cents/pence} = 1;
  int32 tag_id = 2;
  repeated State history = 3;
  int32 {cost/outlay} = 4;
}
message {Tag/Badge} { int32 {code/serial} = 1; int64 cents = 2; }
enum State { OPEN = 0; {SENT/SHIPPED} = 1; }
service Till { rpc {Pay/Settle}(Item) returns (Item); }
"""
SITE = {
    "wirebook.toml": 'hide = ["shop.Item.{cost/outlay}"]\n',
    "schemas/formats.toml": """\
# The cents of shop.Order stay in this comment.
[[format]]
id = "order"
message = "shop.{Order/Purchase}"
description = "shop.Order"
rules = [
  { field = "shop.Item.{cents/pence}", minimum = 0 },
  { fields = ['shop.{Order/Purchase}.{items/goods}'], required = true },
  { field = "shop.{Order/Purchase}.{kind/sort}", selects = { {SENT/SHIPPED} = "{note/remark}" } },
  { field = "shop.Item.history", first = "{SENT/SHIPPED}" },
]

[holds]
shop.{Order/Purchase}.{kind/sort} = "shop.State"

[holds."shop.{Order/Purchase}".{note/remark}]
by = "{kind/sort}"
cases = { {SENT/SHIPPED} = "shop.{Tag/Badge}" }

[refers."shop.Item.tag_id"]
to = ["shop.{Order/Purchase}.tags"]
key = "{code/serial}"
none = 0

[shows]
"shop.Item.{cents/pence}" = { scale = 0.01 }
"shop.{Tag/Badge}.cents" = "hex"

[labels]
"shop.{Order/Purchase}" = "{{items}} cents: {{items/goods}.{cents/pence}} {tags.cents}"
""",
    "pages/index.md": """\
# Shop

An Order has cents: [`{cents/pence}`][shop.Item.{cents/pence}], [shop.State.{SENT/SHIPPED}][],
[a way][shop.{Order/Purchase}.{how/delivery}] and [paying][shop.Till.{Pay/Settle}].
See [it](/ref/#shop.{Order/Purchase}.id) or `shop.{Tag/Badge}`,
but not [theirs](https://example.com/#shop.Order).

::: reference shop.{Order/Purchase}, shop.State

::: rules order

::: formats

> ```bytes shop.{Order/Purchase}
> {items/goods} { {cents/pence}: 1 }
> tags { cents: 2 }
> ```

```text
[shop.Order][]
```
""",
    "samples/samples.toml": """\
[[sample]]
id = "one"
title = "shop.Order"
format = "order"
files = [{ name = "one.order", source = "one.txtpb" }]

[[sample]]
id = "tag"
title = "A tag"
files = [{ name = "tag.bin", source = "tag.txtpb", message = "shop.{Tag/Badge}" }]
""",
    "samples/one.txtpb": """\
{% from "macros.txtpb" import item %}
id: "items { cents: 1 }"  # items
{% for cents in (1, 2) %}
{items/goods} { {cents/pence}: {{ cents }} history: [{SENT/SHIPPED}, OPEN] }
{% endfor %}
{items/goods}: [{ {{ item("{SENT/SHIPPED}") }} }, < {cents/pence}: 3 history: [{SENT/SHIPPED}] >]
tags { {% include "part.txtpb" %} }
spares { key: "a" value { {cents/pence}: 4 history: {SENT/SHIPPED} } }
state: {SENT/SHIPPED}
{kind/sort}: {{ number("shop.State.{SENT/SHIPPED}") }}
{note/remark}: {% filter encode("shop.{Tag/Badge}") %} {code/serial}: 1 cents: 5 {% endfilter %}
extra { [type.googleapis.com/shop.{Tag/Badge}] { {code/serial}: 2 } }
""",
    "samples/macros.txtpb": """\
{% macro item(state, field="{cents/pence}") %}
{{ field }}: 9 history: {{ state }}
{% endmacro %}
""",
    "samples/part.txtpb": "cents: 6\n{code/serial}: 7\n",
    "samples/tag.txtpb": 'cents: 6\n{code/serial}: {{ {"code": 7}["code"] }}\n',
}


def version(files, side):
    return {name: re.sub(r"\{(\w+)/(\w+)\}", f"\\{side}", text) for name, text in files.items()}


def sync(*options):
    return run("sync", "site", "--from", "theirs", *options)


def texts():
    files = contents(Path("site"))
    return {name: files[name].decode() for name in SITE}


@pytest.fixture(autouse=True)
def _site_whose_upstream_has_renamed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("site"), version({**SITE, "schemas/shop.proto": SCHEMA}, 1))
    write(Path("theirs"), version({"shop.proto": re.sub("//.*", "", SCHEMA)}, 2))


@pytest.mark.parametrize(
    "old", ["pence", "SHIPPED", "Badge", "serial", "sort", "remark", "goods", "Purchase", "outlay"]
)
def test_one_check_lists_each_file_that_uses_an_old_name(old):
    def with_one_rename(files):
        return version({n: re.sub(rf"\{{\w+/{old}\}}", old, t) for n, t in files.items()}, 1)

    write(Path("site"), with_one_rename({"schemas/shop.proto": SCHEMA}))
    using = {name for name, text in with_one_rename(SITE).items() if text != version(SITE, 1)[name]}
    if old == "Badge":
        using.remove("pages/index.md")  # A code span is no link.
    found = mistakes(Path("site"))
    assert {mistake.partition(":")[0] for mistake in found} == using, found


def test_one_check_lists_each_line_and_suggests_no_other_field():
    write(Path("site"), version({"schemas/shop.proto": SCHEMA.replace("{cents/", "{pence/")}, 1))
    found = mistakes(Path("site"))
    assert [mistake.partition(": ")[0] for mistake in found] == [
        *("pages/index.md:3", "pages/index.md:15", "samples/macros.txtpb:1"),
        *(f"samples/one.txtpb:{line}" for line in (4, 6, 8)),
        *(f"schemas/formats.toml:{line}" for line in (7, 26, 30)),
    ]
    assert not any("did you mean" in mistake for mistake in found)


@pytest.mark.parametrize(
    ("wrong", "meant"),
    [
        ("weather.v1.Report.temperature", None),
        ("weather.v1.Report.min_wind", None),
        ("weather.v1.Report.created_at", None),
        ("weather.v1.Report.hour", None),
        ("weather.v1.Report.station", "weather.v1.Report.station_id"),
        ("weather.v1.Report.presure", "weather.v1.Report.pressure"),
        ("weather.v1.Report.maxWind", "weather.v1.Report.max_wind"),
        ("weather.v1.Bulletin.pressure", "weather.v1.Report.pressure"),
        ("weather.v0.Reading.id", "weather.v1.Reading.id"),
        ("weather.v1.Bulletin.id", None),
        ("Reading.hour", "weather.v1.Reading.hour"),
    ],
)
def test_a_suggestion_is_not_just_a_neighbour(wrong, meant):
    fields = ["Reading.hour", "Reading.id", "Report.id", "Report.celsius", "Report.pressure"]
    fields += ["Report.station_id", "Report.max_wind", "Report.updated_at"]
    known = [f"weather.v1.{name}" for name in fields]
    assert suggestion(wrong, known) == (f'; did you mean "{meant}"?' if meant else "")


def test_sync_rewrites_every_use_and_nothing_else():
    assert run("check", "site").exit_code == 0
    assert sync("--rewrite").exit_code == 0
    assert texts() == version(SITE, 2)
    schema = Path("site/schemas/shop.proto").read_text()
    assert "// See [the order][Purchase] and [shop.Item.pence][]." in schema
    assert run("check", "site").exit_code == 0
    assert "old name" not in sync("--check").stdout


def test_unasked_sync_only_lists_the_uses_and_can_rewrite_them_later():
    listed = sync().stdout
    assert "  site/samples/one.txtpb:9\n    - state: SENT\n    + state: SHIPPED\n" in listed
    assert listed.endswith("run sync again with --rewrite.\n")
    assert texts() == version(SITE, 1)
    upstream = Path("theirs/shop.proto")
    upstream.write_text(upstream.read_text().replace("pence", "price").replace("Badge", "Flag"))
    sync("--rewrite")
    again = {
        n: t.replace("pence", "price").replace("Badge", "Flag") for n, t in version(SITE, 2).items()
    }
    assert texts() == again
    assert not Path("site/schemas/upstream.lock").exists()


def test_check_rewrites_nothing():
    before = contents(Path("site"))
    result = sync("--check", "--rewrite")
    assert (result.exit_code, "Would update site/pages/index.md" in result.stdout) == (1, True)
    assert contents(Path("site")) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends(encoding):
    def saved(side):
        return version(SITE, side)["pages/index.md"].replace("\n", "\r\n").encode(encoding)

    Path("site/pages/index.md").write_bytes(saved(1))
    sync("--rewrite")
    assert Path("site/pages/index.md").read_bytes() == saved(2)


@pytest.mark.parametrize(
    "files",
    [
        {
            "pages/index.md": "# Shop\n\n::: packages {shop/store}\n",
            "schemas/formats.toml": '[shows]\n{shop/store}.Item.tag_id = "hex"\n',
        },
        {"pages/index.md": "# Shop\n\n::: reference {shop/store}.proto\n"},
    ],
    ids=["package", "file"],
)
def test_a_renamed_package_or_file_is_followed(files):
    write(Path("site"), version(files, 1))
    [schema] = version({"": SCHEMA}, 1).values()
    Path("theirs/shop.proto").unlink()
    if "schemas/formats.toml" in files:
        Path("theirs/shop.proto").write_text(schema.replace("package shop", "package store"))
    else:
        Path("theirs/store.proto").write_text(schema)
    sync("--rewrite")
    assert {name: texts()[name] for name in files} == version(files, 2)


def test_schemas_and_pages_change_together_or_not_at_all(monkeypatch):
    before, replace = contents(Path("site")), Path.replace

    def failing(draft, target):
        if target.name == "tag.txtpb":
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    assert "tag.txtpb: cannot be written" in sync("--rewrite").stderr
    assert contents(Path("site")) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "edit", "side"), [("y", "", 2), ("y", "# Mine\n", 1)])
def test_at_a_terminal_sync_asks(answer, edit, side):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "wirebook", "sync", "site", "--from", "theirs"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"with the new names? [y/N]" not in shown:
            shown += os.read(ours, 4096)
        expected = version(SITE, side)
        if edit:
            expected["samples/tag.txtpb"] += edit
            write(Path("site"), expected)
        os.write(ours, f"{answer}\n".encode())
    os.close(ours)
    assert (process.returncode, texts()) == (1 if edit else 0, expected)
