"""`--format markdown`, the copies that `llms.txt` leads to, and the Python-Markdown extension."""

import posixpath
import re
import subprocess
import sys
from urllib.parse import unquote

import markdown
import pytest
from markdown_it import MarkdownIt

import wirebook.site.building
from support.command_line import run
from support.protos import googleapis
from support.sites import SHOP, contents, parse, shop, write
from wirebook import BuildError
from wirebook.site.as_markdown.conversion import to_markdown
from wirebook.site.content import make_content
from wirebook.site.project import open_project

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = """syntax = "proto3";
package notes;
// a | b, <b>not bold</b>, shelves/*/books/*, __main__, &amp; and $5 or $6.
message Note {
  // One of a|b, or `c|d`.
  //
  // - first
  // - second
  string kind = 1;
  // For example:
  //
  // ```json
  // {"a": 1}
  // ```
  string body = 2;
}
// Keeps notes.
service Notes {
  // Fetches one.
  rpc Get(Note) returns (Note);
}
"""
GUIDE = """# Orders

See [the id][shop.Order.id] and [the explorer](/explorer/). ![A till](till.png)

> [!WARNING]
> Mind the step.

```bytes shop.Order
id: "A1"
```

::: reference shop.Order
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    files = {"schemas/notes.proto": AWKWARD, "pages/guide.md": GUIDE, "pages/till.png": b"png"}
    return shop(tmp_path_factory.mktemp("markdown"), files)


@pytest.fixture(scope="module")
def on_github(source, tmp_path_factory):
    output = tmp_path_factory.mktemp("out")
    assert run("build", source, "--format", "markdown", "-o", output).exit_code == 0
    return contents(output)


def rendered(text):
    return parse(GITHUB.render(text if isinstance(text, str) else text.decode()))


def dead_links(files):
    pages = {
        name: rendered(data) for name, data in files.items() if name.endswith((".md", "llms.txt"))
    }
    for name, page in pages.items():
        for element in page.all("a") + page.all("img"):
            link = element.attributes.get("href") or element.attributes.get("src")
            path, _, anchor = (link or "").partition("#")
            target = (
                posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(path)))
                if path
                else name
            )
            anchors = (
                [each.attributes.get("id") for each in pages[target].all("a")]
                if target in pages
                else [anchor]
            )
            is_there = target in files or f"{target}/index.html" in files
            if link and "://" not in link and not (is_there and (not anchor or anchor in anchors)):
                yield name, link


def test_markdown_has_no_html_page_and_no_dead_link(on_github):
    assert {"README.md", "guide/README.md", "reference/notes/notes/README.md"} <= on_github.keys()
    assert not [name for name in on_github if name.endswith((".html", ".js", ".whl"))]
    assert on_github["source/shop.proto"].decode() == SHOP
    assert list(dead_links(on_github)) == []


def test_a_fields_row_has_the_five_columns_and_keeps_its_text(on_github):
    page = rendered(on_github["reference/notes/notes/README.md"])
    [table] = [each for each in page.all("table") if "Wire type" in each.text]
    header, kind, body = table.all("tr")
    assert header.cells == ["Field", "Name", "Type", "Wire type", "Meaning"]
    assert kind.cells == ["1", "kind", "string", "LEN", "One of a|b, or c|d.• first• second"]
    assert body.cells[-1] == "See below."
    assert '{"a": 1}' in [each.text for each in page.all("code", "language-json")]
    assert "a | b, <b>not bold</b>, shelves/*/books/*, __main__, &amp; and $5 or $6." in page.text
    assert any(each.text.startswith("grpcurl") for each in page.all("code", "language-shell"))


def test_a_written_page_keeps_its_alerts_and_worked_bytes(on_github):
    text = on_github["guide/README.md"].decode()
    assert "> [!WARNING]\n> Mind the step." in text
    assert "`0A` `02` `41 31`" in text
    assert not [link for link in rendered(text).links.values() if "explorer" in link]
    assert "Open in explorer" not in text


def test_llms_txt_leads_to_a_copy_of_each_page(source, tmp_path, monkeypatch):
    monkeypatch.setattr(wirebook.site.building, "write_explorer", lambda *_: None)
    assert run("build", source, "-o", tmp_path).exit_code == 0
    files = contents(tmp_path)
    index = rendered(files["llms.txt"])
    assert set(index.links.values()) == {name for name in files if name.endswith(".md")}
    assert index.links["Orders"] == "guide/index.md"
    assert list(dead_links(files)) == []


def test_no_word_of_a_real_trees_pages_is_lost():
    def words(page):
        for each in (
            page.all("span", "tag")
            + page.all("a", "drop-zone")
            + page.all("strong", "callout-label")
        ):
            each.content = []
        return re.sub(r"\s", "", page.raw_text)

    pages = make_content(open_project(googleapis(), ())).pages
    for page in (each for each in pages if each.kind == "reference"):
        copy = words(rendered(to_markdown(str(page.body), lambda link: link)))
        for paragraph in parse(page.body).all("p") + parse(page.body).all("pre"):
            assert words(paragraph) in copy, page.address


def test_mkdocs_builds_strictly_and_links_definitions_across_pages(tmp_path):
    settings = """
        site_name: Shop
        markdown_extensions:
          - admonition
          - wirebook: {schemas: protos, explorer: "https://example.com/explorer/"}
    """
    orders = """\
        ---
        title: Orders
        ---
        # Orders

        ::: reference shop.Order

        !!! note
            ```bytes shop.Order
            id: "A1"
            ```
    """
    states = "# States\n\n::: reference shop.State\n\n::: other.tool\n\n"
    states += "````\n::: reference shop.Nothing\n````\n"
    files = {
        "mkdocs.yml": settings,
        "protos/shop.proto": SHOP,
        "docs/api/orders.md": orders,
        "docs/index.md": states,
    }
    write(tmp_path, files)
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-f", tmp_path / "mkdocs.yml"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    orders, states = (
        (tmp_path / "site" / name / "index.html").read_text("utf-8") for name in ("api/orders", "")
    )
    assert '<h2 id="shop.Order">Order</h2>' in orders
    assert re.search(r'<a href="#shop.Order.Line" class="nav-link">', orders)
    assert '<a href="../../#shop.State">State</a>' in orders
    assert re.search(r'(?s)class="admonition note".*<code>41 31</code>', orders)
    assert "https://example.com/explorer/#hex=0a024131" in orders
    assert '<a href="./api/orders/#shop.Order.state">' in states
    assert "::: reference shop.Nothing" in states
    assert "::: other.tool" in states

    write(tmp_path, {"docs/index.md": "# States\n\n::: reference shop.Stat\n"})
    failed = subprocess.run(command, capture_output=True, text=True)
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
    assert "index.md:3: no message" in failed.stderr


def test_the_extension_works_without_mkdocs(source):
    def convert(text):
        return markdown.markdown(
            text, extensions=["wirebook"], extension_configs={"wirebook": {"schemas": str(source)}}
        )

    page = parse(convert("::: reference shop.Order"))
    rows = [row.cells for row in page.all("tr")]
    assert ["4", "state", "State", "VARINT", "How far along it is."] in rows
    assert ("State" in page.links, "Line" in page.links) == (False, True)
    with pytest.raises(BuildError, match="page:2"):
        convert('```bytes shop.Order\nidd: "A"\n```')
