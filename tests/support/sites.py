"""Making small sites, and reading their HTML with a parser that is not ours."""

import sys
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from textwrap import dedent

import pytest

from wirebook import BuildError
from wirebook.site import check
from wirebook.site.content import make_content
from wirebook.site.layout import lay_out
from wirebook.site.project import open_project

SHOP = """\
syntax = "proto3";
package shop;

// What a customer asked for.
message Order {
  // Printed on the receipt.
  string id = 1;
  // In the order they were added.
  repeated Line lines = 2;
  // Free notes, by author.
  map<string, Line> notes = 3;
  // How far along it is.
  State state = 4;

  // One product.
  message Line {
    // In pence.
    int64 price = 1;
    // In centimetres.
    repeated int32 sizes = 2;
    // A thumbnail.
    bytes picture = 3;
  }
}

// The life of an order.
enum State {
  // Not yet paid for.
  OPEN = 0;
  // Handed to the carrier.
  SHIPPED = 1;
}
"""
ORDER_FORMAT = """\
[[format]]
id = "order"
title = "Order file"
message = "shop.Order"
rules = [{ field = "shop.Order.id", pattern = "[A-Z][0-9]+" }]
"""
# The `wirebook` command, for tests that need no explorer: it takes most of a build's time.
WITHOUT_EXPLORER = (
    sys.executable,
    "-c",
    "from wirebook import cli, site; site.building.write_explorer = lambda *_: None; cli.main()",
)
_VOID = {"meta", "link", "img", "input", "br", "wbr", "hr"}


@dataclass
class Element:
    tag: str
    attributes: dict
    content: list = field(default_factory=list)

    @property
    def children(self):
        return [child for child in self.content if isinstance(child, Element)]

    @property
    def raw_text(self):
        return "".join(c if isinstance(c, str) else c.raw_text for c in self.content)

    @property
    def text(self):
        return " ".join(self.raw_text.split())

    @property
    def cells(self):
        return [cell.text for cell in self.children]

    @property
    def links(self):
        return {a.text: a.attributes["href"] for a in self.all("a") if "href" in a.attributes}

    def all(self, tag=None, css_class=None):
        found = []
        for child in self.children:
            classes = child.attributes.get("class", "").split()
            if tag in (None, child.tag) and css_class in (None, *classes):
                found.append(child)
            found += child.all(tag, css_class)
        return found

    def one(self, tag=None, css_class=None):
        [only] = self.all(tag, css_class)
        return only

    def __getitem__(self, anchor):
        [only] = [each for each in self.all() if each.attributes.get("id") == anchor]
        return only


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attributes):
        self.open[-1].content.append(element := Element(tag, dict(attributes)))
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        if tag not in _VOID:
            assert self.open.pop().tag == tag, f"</{tag}> closes something else"

    def handle_data(self, data):
        self.open[-1].content.append(data)


def parse(markup):
    parser = _Parser()
    parser.feed(markup.decode() if isinstance(markup, bytes) else str(markup))
    [root] = parser.open
    return root


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else dedent(content).encode()
        )
    return folder


def shop(folder, files=()):
    """A site folder for the shop's schema, with these files added or replaced."""
    usual = {"schemas/shop.proto": SHOP, "schemas/formats.toml": ORDER_FORMAT, "wirebook.toml": ""}
    return write(folder, usual | dict(files))


class Built:
    """A site in memory, without the explorer."""

    def __init__(self, source):
        project = open_project(source, ())
        content = make_content(project)
        self.files = lay_out(project, content, None)
        project.fail_on_mistakes()
        self.addresses = content.places.addresses

    def page(self, address):
        return parse(self.files[f"{address}index.html"])

    def __getitem__(self, full_name):
        return self.page(self.addresses[full_name].partition("#")[0])[full_name]


def mistakes(source):
    """What a failed check says, with paths from the site's folder."""
    with pytest.raises(BuildError) as failure:
        check(source)
    return [
        str(one).replace("\\", "/").replace(f"{Path(source).as_posix()}/", "")
        for one in failure.value.diagnostics
    ]


def contents(folder):
    """Every file beneath a folder, by its path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
