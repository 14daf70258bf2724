"""`--since OLD`: the page of changes, and the marks on definitions."""

import subprocess

import pytest

from support import versions
from support.command_line import run
from support.sites import contents, parse, write
from wirebook.site import building


@pytest.fixture(scope="module", autouse=True)
def _without_explorer():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "write_explorer", lambda *_: None)
        yield


def built(source, since):
    result = run("build", source, "--since", since, "-o", source.with_name("out"))
    assert result.exit_code == 0, result.stderr
    return contents(source.with_name("out"))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("versions"), versions.FILES)
    return built(root / "v2", root / "v1")


@pytest.fixture(scope="module")
def shop(files):
    return parse(files["reference/shop/shop/index.html"])


def marks(element):
    return [label.text for label in element.all("a", "label")]


def test_the_page_lists_each_change_under_what_it_breaks(files):
    page = parse(files["changes/index.html"])
    article = page.one("article")
    assert article.one("h1").text == "Changes since v1"
    groups = {
        heading.text: [" ".join(row.cells[:2]) for row in table.one("tbody").children]
        for heading, table in zip(article.all("h2"), article.all("table"), strict=True)
    }
    assert groups == {
        "Wire-breaking": [
            "removed shop.Order.fax field",
            "removed shop.State.LOST enum value",
            "renamed shop.Till.Settle method",
            "removed shop.Till.Void method",
        ],
        "JSON-breaking": [
            "renamed shop.Order.quantity field",
            "retyped shop.Order.total field",
            "renamed shop.State.SHIPPED enum value",
        ],
        "Source-breaking": [
            "removed shop.Coupon message",
            "renamed shop.Customer message",
            "removed shop.Telex enum",
            "renamed warehouse.proto file",
        ],
        "Safe": ["added shop.Order.gift field", "added shop.Refund message"],
    }
    assert page["shop.Order.fax"].links == {
        "shop.Order.fax": "../reference/shop/shop/#shop.Order.fax"
    }
    assert parse(files["index.html"]).one("nav", "site-nav").links["Changes"] == "./changes/"


def test_rows_are_marked_and_a_removed_one_keeps_its_place(shop):
    rows = shop["shop.Order"].one("tbody").children
    assert [(*row.cells[:2], *marks(row)) for row in rows] == [
        ("1", "id"),
        ("2", "fax", "removed"),
        ("3", "quantity", "changed"),
        ("4", "total", "changed"),
        ("5", "state"),
        ("6", "buyer"),
        ("7", "gift", "new"),
    ]
    assert "Was count;" in shop["shop.Order.quantity"].text
    assert "Where the receipt was sent." in shop["shop.Order.fax"].text
    values = shop["shop.State"].one("tbody").children
    assert [(row.cells[1], *marks(row)) for row in values] == [
        ("OPEN",),
        ("LOST", "removed"),
        ("SHIPPED", "changed"),
    ]
    methods = shop["shop.Till"].one("tbody").children
    assert [(row.cells[0], *marks(row)) for row in methods] == [
        ("Settle", "changed"),
        ("Void", "removed"),
    ]


def test_sections_are_marked_and_a_removed_one_keeps_its_place(shop):
    sections = shop.all("section", "definition")
    assert [(one.attributes["id"], *marks(one.one("header"))) for one in sections] == [
        ("shop.Order",),
        ("shop.Coupon", "removed"),
        ("shop.Customer", "changed"),
        ("shop.Refund", "new"),
        ("shop.State",),
        ("shop.Till",),
        ("shop.Till.Settle", "changed"),
    ]


def test_no_private_comment_of_the_old_version_is_published(files):
    assert not [name for name, data in files.items() if b"Finance" in data]


def test_without_the_option_there_is_no_page_and_no_mark(tmp_path):
    write(tmp_path, versions.FILES)
    run("build", tmp_path / "v2", "-o", tmp_path / "out")
    files = contents(tmp_path / "out")
    assert "changes/index.html" not in files
    assert not marks(parse(files["reference/shop/shop/index.html"]))


def test_what_was_hidden_or_is_hidden_stays_so_since_a_revision(tmp_path):
    def site(hidden, body):
        text = f"{versions.HEADER}message Order {{ {body} }}"
        write(tmp_path / "site", {"wirebook.toml": f"hide = {hidden}", "schemas/a.proto": text})

    site(["shop.Order.secret_gone"], "int32 secret_gone = 1; int32 secret_was = 2; bool fax = 3;")
    author = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"
    for command in ("init --template=", "add .", f"{author} commit -m First", "tag v1.0"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    site(["*.secret_is", "*.secret_new"], "int32 secret_is = 2; int32 secret_new = 4;")
    files = built(tmp_path / "site", "v1.0")
    article = parse(files["changes/index.html"]).one("article")
    assert article.one("h1").text == "Changes since v1.0"
    assert [row.cells[1] for row in article.one("tbody").children] == ["shop.Order.fax field"]
    assert not [name for name, data in files.items() if b"secret_" in data]


def test_a_page_can_link_to_the_changes_and_cannot_take_their_place(tmp_path):
    home = "# Shop\n[What is new](/changes/), and [open](/ref/#shop.OPEN)."
    site = {"wirebook.toml": "", "schemas/shop.proto": versions.NEW, "pages/index.md": home}
    write(tmp_path, site)
    assert run("check", tmp_path, "--since", tmp_path).exit_code == 0
    write(tmp_path, {"pages/changes.md": "# Ours"})
    assert "Wirebook itself writes `changes/`" in run("check", tmp_path, "--since", tmp_path).stderr
