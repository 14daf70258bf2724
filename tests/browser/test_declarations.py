"""Each kind of declaration is printed on the page and followed by the parser in the browser."""

import gzip

import pytest
from playwright.sync_api import expect

from support import declared
from support.browser import Explorer, build_site, serve
from support.declared import PROFILE, encoded, packet
from support.shell import byte, panel, press, selected_field
from support.sites import write
from support.wire import sized, varint

DATA = encoded(PROFILE + packet("POSITION", varint(2, 5) + varint(3, 2000)))
EDITS = [
    ('first = "" }]', 'first = "x" }]\nsignature = "50 52"\nlayers = ["gzip"]'),
    (
        '"prof.Function.name" = "prof.Profile.strings"',
        '"prof.Function.name" = "prof.Profile.samples"',
    ),
    ('POSITION = "prof.Position"', 'POSITION = "prof.Sample"'),
    ("time-ns", "duration-ps"),
    ("{name} ({file})", "#{id} in {file}"),
]
PAGE = "# Profile\n\nA format.\n\n::: rules profile\n\n::: reference profile.proto\n"


def published(folder, *edits):
    declared.edited(folder / "source/schemas", *edits)
    write(folder / "source", {"wirebook.toml": "", "pages/profile.md": PAGE})
    return serve(build_site(folder / "site", folder / "source"))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with published(tmp_path_factory.mktemp("declared")) as host:
        yield host.url


def assert_agree(page, url, data, on_the_page, in_the_tree):
    page.goto(f"{url}profile/")
    for selector, text in on_the_page.items():
        expect(page.locator(selector)).to_contain_text(text)
    explorer = Explorer(page).visit(url)
    explorer.open_bytes(data, "dropped")
    assert explorer.format == "profile"
    for text in in_the_tree:
        expect(explorer.tab("Bytes").root.get_by_role("tree")).to_contain_text(text)
    return explorer


def test_page_and_parser_follow_a_change_to_each_kind_of_declaration(new_page, url, tmp_path):
    parts = (
        ".rules",
        *(
            f'[id="prof.{n}"]'
            for n in ("Function.name", "Packet.payload", "Profile.started", "Function")
        ),
    )
    before = [
        'starts with the element ""',
        "Profile.strings",
        "POSITIONPosition",
        "nanoseconds since",
        "{name} ({file})",
    ]
    shown = ["main (app.go)", "ratio: 0.05, size: 2 kB", "2021-09-22T12:32:48.845909Z"]
    assert_agree(new_page(), url, DATA, dict(zip(parts, before, strict=True)), shown)

    after = [
        "is 50 52",
        "Profile.samples",
        "POSITIONSample",
        "a duration, in picoseconds",
        "#{id} in {file}",
    ]
    shown = ["#9 in app.go", "thread: {name: ui}, spent: 2 ms", "18 d 21 h 25 min 13.968845909 s"]
    data = DATA.replace(sized(3, ""), sized(3, "x"))
    with published(tmp_path, *EDITS) as host:
        on_the_page = dict(zip(parts, after, strict=True))
        explorer = assert_agree(
            new_page(), host.url, b"PR" + gzip.compress(data), on_the_page, shown
        )
        byte(explorer, data.index(varint(1, 9) + varint(2, 1)) + 3).click()
        press(explorer.root, "Go to target")
        assert selected_field(explorer) == "samples[1]"
        for other in (data, b"PR" + DATA):
            explorer.open_bytes(other, "dropped")
            assert explorer.format != "profile"


def test_a_reference_goes_to_its_target_and_back(page, url):
    explorer = Explorer(page).visit(url)
    explorer.open_bytes(DATA, "dropped")
    byte(explorer.tab("Bytes"), DATA.index(varint(2, 2)) + 1).click()
    expect(explorer.root.locator(".inspector-value")).to_have_text('2 → "work"')
    press(explorer.root, "Go to target")
    assert selected_field(explorer) == "strings[2]"
    press(explorer.root, "What refers to it")
    explorer.root.get_by_role("gridcell", name="functions[1].name").click()
    assert selected_field(explorer) == "name"


def test_a_reading_chosen_under_bytes_holds_in_the_overview(explorer):
    explorer.open_bytes(sized(9, varint(1, 3)) + sized(9, varint(1, 5)), "points.bin")
    expect(panel(explorer.tab("Overview"))).to_contain_text("1: 3")
    byte(explorer.tab("Bytes"), 7).click()
    explorer.root.get_by_role("radio", name="zigzag").check()
    expect(explorer.root.get_by_role("tree")).to_contain_text("1: -2")
    expect(panel(explorer.tab("Overview"))).to_contain_text("1: -2")
