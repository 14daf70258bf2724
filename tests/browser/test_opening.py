"""The ways into the explorer, and what it says a file is."""

import base64
import html
import re

import pytest

from support.browser import Explorer, accessibility_violations
from support.graphs import WEIGHT
from support.shell import GRAPH, byte, expect, panel, press, region, selected_field


@pytest.fixture
def graph_file(tmp_path):
    path = tmp_path / "graph.pb"
    path.write_bytes(GRAPH)
    return path


def emptied(explorer):
    if explorer.state == "ready":
        press(explorer.root, "Close this file")
    return explorer.settle()


def test_a_file_chosen_while_the_named_stages_pass_opens(page, site_url, graph_file):
    held = []
    page.context.route("**/*.wasm", lambda route: held.append(route))
    page.goto(f"{site_url}explorer/")
    explorer = Explorer(page)
    expect(explorer.root).to_contain_text("Loading Python")
    page.locator("#open-file").set_input_files(graph_file)
    assert (explorer.state, explorer.root.get_attribute("aria-busy")) == ("loading", "true")
    page.context.unroute("**/*.wasm")
    assert (explorer.settle().state, explorer.format) == ("ready", "tf-graphdef")


@pytest.mark.parametrize("text", [GRAPH.hex(" "), base64.b64encode(GRAPH).decode(), WEIGHT])
def test_pasted_text_opens(explorer, text):
    emptied(explorer).root.get_by_label("paste hex").fill(text)
    with explorer.opening():
        press(explorer.root, "Decode")
    assert explorer.format == "tf-graphdef"


def test_pasting_needs_no_box(explorer):
    emptied(explorer).page.evaluate("text => navigator.clipboard.writeText(text)", GRAPH.hex())
    with explorer.opening():
        explorer.page.keyboard.press("ControlOrMeta+v")
    assert explorer.format == "tf-graphdef"


def test_every_sample_opens(explorer):
    buttons = emptied(explorer).root.locator("[data-sample]")
    assert accessibility_violations(explorer.page) == []
    assert buttons.count() > 0
    for index in range(buttons.count()):
        name = buttons.nth(index).get_attribute("data-sample")
        with explorer.opening():
            buttons.nth(index).click()
        assert f"sample={name}" in explorer.page.url
        assert explorer.format not in ("unknown", None), name
        assert explorer.root.locator(".x-failure").count() == 0, name
        emptied(explorer)


def test_a_dropped_folder_offers_each_of_its_files(explorer, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "graph.pb").write_bytes(GRAPH)
    for index in range(120):  # more than one batch of directory entries
        (tmp_path / "inner" / f"note {index}.txt").write_bytes(b"\xff%d" % index)
    explorer.drop(tmp_path)
    assert explorer.format == "tf-graphdef"
    choice = explorer.root.get_by_label("What to open")
    assert choice.locator("option").count() == 122  # The notes are also one item together.
    with explorer.opening():
        choice.select_option("inner/note 7.txt")
    expect(byte(explorer, 0)).to_have_text("FF")
    expect(byte(explorer, 1)).to_have_text("37")


def test_one_of_several_files_can_be_opened_by_itself(explorer, graph_file, tmp_path):
    (tmp_path / "page.pb").write_bytes(b"<!DOCTYPE html><html></html>")
    choice = explorer.open(graph_file, tmp_path / "page.pb").root.get_by_label("What to open")
    for option, format in (("page.pb", "unknown"), ("graph.pb", "tf-graphdef")):
        with explorer.opening():
            choice.select_option(option)
        assert explorer.format == format


def test_the_reading_is_explained_and_can_be_overridden(explorer):
    def read_as(query):
        explorer.root.locator("[aria-haspopup=dialog]").click()
        explorer.settle().page.keyboard.type(query)
        with explorer.opening():
            explorer.page.keyboard.press("Enter")

    explorer.open_bytes(GRAPH).root.locator("[aria-haspopup=dialog]").click()
    dialog = explorer.settle().root.get_by_role("dialog")
    assert dialog.get_by_role("listitem").count() > 0
    assert (
        "tensorflow.GraphDef"
        in dialog.get_by_role("listbox").get_by_role("option").nth(1).text_content()
    )
    assert accessibility_violations(explorer.page) == []
    explorer.page.keyboard.press("Escape")

    read_as("no schema")
    assert explorer.format == "protobuf"
    read_as("tensorflow.FunctionDefLibrary")
    expect(panel(explorer.tab("Overview"))).to_contain_text("repeated FunctionDef")
    read_as("automatic")
    assert explorer.format == "tf-graphdef"


def test_the_address_keeps_the_bytes_the_tab_and_the_selection(explorer, site_url):
    with explorer.opening():
        explorer.page.goto(f"{site_url}explorer/#hex={GRAPH.hex()}&as=tensorflow.GraphDef")
    byte(explorer.tab("Bytes"), 8).click()
    assert selected_field(explorer) == "op"
    explorer.page.reload()
    assert selected_field(explorer) == "op"
    expect(region(explorer, "Inspector")).to_contain_text("node[0].op")


def test_a_link_with_bad_hex_says_so(explorer, site_url):
    explorer.page.goto(f"{site_url}explorer/#hex=0AZ")
    expect(explorer.root.get_by_role("alert")).to_contain_text("not pairs of hex digits")
    assert explorer.open_bytes(GRAPH).state == "ready"


def test_over_a_page_it_can_be_put_away_and_brought_back(page, site_url, graph_file):
    page.goto(site_url)
    explorer = Explorer(page).drop(graph_file).tab("Nodes")
    assert page.url == site_url
    assert accessibility_violations(page) == []
    page.keyboard.press("Escape")
    expect(explorer.root).to_be_hidden()
    assert page.locator("[inert]").count() == 0
    press(page, "Back to the open file")
    expect(panel(explorer)).to_contain_text("twice")

    graph_file.write_bytes(b"<!DOCTYPE html><html></html>")
    assert explorer.drop(graph_file).format == "unknown"


def test_a_site_opened_from_disk_says_how_to_serve_it(browser, site_folder):
    with browser.new_page() as page:
        page.goto((site_folder / "explorer" / "index.html").as_uri())
        expect(page.get_by_text("python3 -m http.server")).to_be_visible()


@pytest.mark.heavy
def test_firefox_opens_a_file_and_selects_a_field(firefox, site_url, graph_file):
    def find(selector):
        return firefox.find_element("css selector", selector)

    firefox.set_window_size(1400, 900)
    firefox.get(f"{site_url}explorer/")
    find("#open-file").send_keys(str(graph_file))
    find('#explorer[data-format="tf-graphdef"][data-state="ready"][aria-busy="false"]')
    find("#tab-bytes").click()
    find('[role="gridcell"][data-offset="8"]').click()
    assert "node[0].op" in find(".inspector").text
    assert '"Const"' in find('[aria-busy="false"] [role="treeitem"][aria-selected="true"]').text


def test_every_worked_example_opens_clean_on_its_bytes(explorer, site_folder, site_url):
    pages = (path.read_text(encoding="utf-8") for path in site_folder.rglob("index.html"))
    links = {
        link
        for page in pages
        for link in re.findall(r'class="open [^>]*explorer/(#hex=[^"]*)"', page)
    }
    assert len(links) > 20
    for link in sorted(map(html.unescape, links)):
        with explorer.opening():
            explorer.page.goto(f"{site_url}explorer/{link}")
        assert explorer.root.get_by_role("tab", selected=True).text_content() == "Bytes", link
        assert explorer.root.locator(".problems-error").all_text_contents() == [], link


def test_pasted_text_is_kept_so_that_a_mistake_can_be_mended(explorer):
    emptied(explorer).root.get_by_label("paste hex").fill("no bytes here")
    with explorer.opening():
        press(explorer.root, "Decode")
    expect(emptied(explorer).root.get_by_label("paste hex")).to_have_value("no bytes here")
