"""The worker holds a view for as long as it is on the page, and no longer."""

import pytest
from playwright.sync_api import expect

from support.browser import Visitor
from support.events import curve, write_runs
from support.examples import example, tfrecord
from support.probe import ProbedExplorer
from support.shell import chain, panel, press, region

RECORDS = tfrecord(example(id=n, name=b"item %d" % n) for n in range(12))

EXPOSE_REFRESH = """
const listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  if (type === "settled") window.refreshViews = () => this.dispatchEvent(new CustomEvent(type));
  listen.call(this, type, ...rest);
};
"""
"""`refreshViews()` tells the open file's views what the end of its analysis tells them."""


@pytest.fixture(scope="module")
def probed(browser, site_url):
    visitor = Visitor(browser)
    visitor.page.add_init_script(EXPOSE_REFRESH)
    yield ProbedExplorer(visitor.page).visit(site_url)
    visitor.context.close()
    visitor.assert_well_behaved()


@pytest.fixture
def explorer(probed):
    yield probed.close_all()
    expect(probed.settle().root.get_by_role("alert")).to_have_count(0)


def held_after_each(explorer, targets):
    """The distinct numbers of views held, after a click on each target."""
    counts = set()
    for target in targets:
        target.click()
        counts.add(explorer.views_held)
    return counts


def records(explorer, count):
    return [panel(explorer).locator(f'[data-row="{n}"] [data-column="0"]') for n in range(count)]


def test_each_detail_frees_the_one_before_and_closing_frees_all(explorer):
    at_first = explorer.open_bytes(RECORDS).views_held
    [with_detail] = held_after_each(explorer, records(explorer, 8))
    assert with_detail > at_first > 0
    expect(region(explorer, "Detail")).to_contain_text("item 7")

    press(explorer.root, "Close the detail")
    assert explorer.views_held == at_first
    press(explorer.root, "Close this file")
    assert explorer.views_held == 0


def test_each_selection_in_the_tree_frees_the_one_before(explorer):
    at_first = explorer.open_bytes(chain(12)).tab("Bytes").views_held
    nodes = panel(explorer).get_by_role("treeitem", level=2).all()
    [with_selection] = held_after_each(explorer, nodes[:8])
    assert with_selection > at_first

    with explorer.page.expect_download() as download:
        press(region(explorer, "Inspector"), "Save Text format")
    assert download.value.path().read_text() == 'name: "n7"\nop: "Tanh"\n'
    press(region(explorer, "Inspector"), "Details")
    expect(region(explorer, "Detail")).to_contain_text("Tanh")
    press(explorer.root, "Close the detail")
    assert explorer.views_held == at_first


def test_replies_that_were_overtaken_are_freed(explorer):
    explorer.open_bytes(RECORDS)
    [with_detail] = held_after_each(explorer, records(explorer, 1))
    panel(explorer).get_by_role("grid").evaluate("""(grid) => {
      for (let row = 1; row <= 10; row++)
        grid.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
    }""")
    expect(region(explorer, "Detail")).to_contain_text("item 10")
    assert explorer.views_held == with_detail


def test_a_save_outlives_the_selection_that_offered_it(explorer):
    text = b"x" * 9_000_000
    explorer.open_bytes(tfrecord([example(text=text), example(text=b"y")])).tab("Bytes")
    panel(explorer).get_by_role("treeitem", level=2).first.click()
    inspector = region(explorer.settle(), "Inspector")
    with explorer.page.expect_download() as download:
        inspector.evaluate("""(inspector) => {
          inspector.querySelector('[aria-label="Save Bytes"]').click();
          inspector.querySelector('[aria-label="Close the inspector"]').click();
        }""")
    assert text in download.value.path().read_bytes()


def test_live_views_free_what_they_replace_and_keep_what_is_unchanged(explorer):
    explorer.open_bytes(RECORDS).tab("Feature spec").tab("Overview")
    grid = panel(explorer).get_by_role("grid").element_handle()
    counts = set()
    for _ in range(8):
        explorer.page.evaluate("refreshViews()")
        counts.add(explorer.views_held)
    assert len(counts) == 1
    assert grid.evaluate("(grid) => grid.isConnected")
    records(explorer, 4)[3].click()
    expect(region(explorer, "Detail")).to_contain_text("item 3")


def test_a_detail_outlives_the_chart_that_opened_it(explorer, tmp_path):
    run = curve("accuracy", [1, 2]) + curve("loss", [8, 4])
    with_both = explorer.open(write_runs(tmp_path / "logs", run=run)).views_held
    tags = panel(explorer).get_by_label("Filter tags")
    tags.fill("loss")
    expect(panel(explorer).locator(".board-card")).to_have_count(1)
    press(panel(explorer), "Table of loss")
    expect(region(explorer, "Detail")).to_contain_text("Save as CSV")

    tags.fill("no such tag")
    with explorer.page.expect_download() as download:
        press(region(explorer.settle(), "Detail"), "Save as CSV")
    assert download.value.path().read_text().count(",loss,") == 2
    press(explorer.root, "Close the detail")
    assert explorer.views_held == with_both - 2
