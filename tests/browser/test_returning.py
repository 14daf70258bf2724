"""An open file outlasts Back and a reload, and an open page outlasts the site that it came from."""

import re
import shutil

import pytest

from support.browser import Explorer, serve
from support.shell import GRAPH, byte, expect, press, selected_field

STORED_BYTES = "navigator.storage.estimate().then(({ usage }) => usage)"


@pytest.fixture
def page(new_page):
    return new_page(service_workers="block")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models/old").mkdir(parents=True)
    (tmp_path / "models/old/graph.pb").write_bytes(GRAPH)
    (tmp_path / "models/notes.txt").write_bytes(b"\xff")
    return tmp_path / "models"


def opened_again(explorer):
    expect(explorer.root).to_have_attribute("data-state", "ready")
    return explorer.settle()


def test_a_dropped_folder_is_there_after_back_and_a_reload_until_closed(page, site_url, folder):
    explorer = Explorer(page).visit(site_url).drop(folder)
    byte(explorer.tab("Bytes"), 8).click()
    explorer.settle()
    page.get_by_role("banner").get_by_role("link", name="Reference").click()
    page.wait_for_url("**/reference/")
    for way_back in (page.go_back, page.reload):
        way_back()
        assert selected_field(opened_again(explorer)) == "op"
        expect(explorer.root.get_by_label("What to open")).to_have_value("old/graph.pb")
    assert page.evaluate(STORED_BYTES) == 0

    press(explorer.root, "Close this file")
    page.reload()
    assert explorer.settle().state == "idle"


def test_back_puts_the_explorer_away_and_the_page_keeps_the_file(page, site_url, folder):
    page.goto(site_url)
    explorer = Explorer(page).drop(folder).tab("Nodes")
    page.reload()
    expect(opened_again(explorer).root.get_by_role("tab", selected=True)).to_have_text("Nodes")
    page.go_back()
    expect(explorer.root).to_be_hidden()
    assert page.url == site_url

    page.goto(f"{site_url}reference/")
    page.go_back()
    press(page, "Back to the open file")
    expect(opened_again(explorer).root.get_by_role("tabpanel")).to_contain_text("twice")


def test_a_page_searches_and_takes_drops_after_its_assets_have_moved(
    page, site_folder, tmp_path, folder
):
    # The site as it was, whose assets all had other digests.
    old = shutil.copytree(site_folder / "assets", tmp_path / "old/assets").parent
    for asset in list((old / "assets").iterdir()):
        asset.rename(asset.with_name(re.sub("-(?=[0-9a-f]{8})", "-0", asset.name)))
    home = (site_folder / "index.html").read_text("utf-8")
    (old / "index.html").write_text(
        re.sub(r"(assets/\w+-)(?=[0-9a-f]{8})", r"\g<1>0", home), "utf-8"
    )

    with serve(old) as host:
        page.clock.install()
        searched, dropped_on = page, page.context.new_page()
        for each in (searched, dropped_on):
            each.goto(host.url)
        with searched.expect_request_finished(lambda request: "search-index.js" in request.url):
            searched.clock.fast_forward("01:00")
        host.folder = site_folder
        searched.get_by_role("combobox").fill("NodeDef")
        expect(searched.get_by_role("option").first).to_contain_text("NodeDef")
        assert Explorer(dropped_on).drop(folder).format == "tf-graphdef"
