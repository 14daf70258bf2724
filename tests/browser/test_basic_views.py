"""Tables, facts, text, pictures and downloads, on files whose content the tests choose."""

import csv
import io
import json
from pathlib import Path

import pytest
from PIL import Image

from support.browser import accessibility_violations
from support.documents import encode
from support.shell import (
    GRAPH,
    cells,
    chain,
    clipboard,
    enter,
    example,
    expect,
    panel,
    press,
    region,
    selected_field,
)

MARKUP = "<img/src=x/onerror=window.ran=1><b>bold</b>"


def grid(explorer):
    return panel(explorer.settle()).get_by_role("grid").last


def names(explorer):
    return [row[0] for row in cells(grid(explorer))]


def numbered_records(count):
    return b"".join(example(n=f"int64_list {{ value: {7 * i} }}") for i in range(count))


def png_feature(colour):
    file = io.BytesIO()
    Image.new("RGB", (6, 4), colour).save(file, "PNG")
    escaped = "".join(f"\\{byte:03o}" for byte in file.getvalue())
    return f'bytes_list {{ value: "{escaped}" }}'


def test_a_long_table_draws_few_rows_and_reaches_the_last(explorer):
    explorer.open_bytes(chain(3000)).tab("Nodes")
    assert names(explorer)[:2] == ["n0", "n1"]
    assert len(names(explorer)) < 60
    grid(explorer).press("End")
    expect(grid(explorer).get_by_role("row", selected=True)).to_contain_text("n2999")
    expect(grid(explorer).get_by_role("row", selected=True)).to_be_in_viewport(ratio=0.9)
    expect(region(explorer, "Detail").get_by_role("heading").first).to_have_text("n2999")


def test_a_table_is_searched_and_sorted(explorer):
    explorer.open_bytes(chain(100)).tab("Nodes")
    panel(explorer).get_by_role("searchbox").fill("tanh n9")
    assert names(explorer) == ["n91", "n94", "n97"]
    expect(panel(explorer).get_by_role("status")).to_have_text("3 of 100 rows")
    for key in ("ArrowUp", "Enter", "Enter"):
        grid(explorer).press(key)
    assert names(explorer) == ["n97", "n94", "n91"]
    assert (
        grid(explorer).get_by_role("columnheader").first.get_attribute("aria-sort") == "descending"
    )
    panel(explorer).get_by_role("searchbox").fill("absent")
    assert names(explorer) == []
    expect(panel(explorer)).to_contain_text("No row holds")


def test_a_row_leads_to_its_bytes(explorer):
    grid(explorer.open_bytes(GRAPH).tab("Nodes")).get_by_text("twice").click()
    press(region(explorer.settle(), "Inspector"), "Show bytes")
    assert selected_field(explorer) == "node[1]"


def test_a_record_is_jumped_to_even_when_a_search_hides_it(explorer):
    explorer.open_bytes(numbered_records(2000))
    panel(explorer).get_by_label("Search the table").fill("13993")
    assert names(explorer) == ["1,999"]
    enter(panel(explorer), "Go to record", "1,234")
    row = grid(explorer).get_by_role("row", selected=True)
    expect(row.get_by_role("gridcell").last).to_have_text(str(7 * 1234))
    expect(row).to_be_in_viewport()


def test_a_wide_table_scrolls_sideways_to_the_cursor(explorer):
    features = {f"feature_{i:02}": f"int64_list {{ value: {i} }}" for i in range(30)}
    explorer.open_bytes(example(**features) * 2)
    last = grid(explorer).get_by_role("columnheader", name="feature_29")
    expect(last).not_to_be_in_viewport()
    grid(explorer).focus()
    for _ in range(31):
        explorer.page.keyboard.press("ArrowRight")
    expect(last).to_be_in_viewport(ratio=0.9)


def test_images_show_as_thumbnails_and_in_the_detail(explorer):
    explorer.open_bytes(example(photo=png_feature("red")) + example(photo=png_feature("blue")))
    thumbnails = grid(explorer).locator("img")
    expect(thumbnails).to_have_count(2)
    thumbnails.last.click()
    picture = region(explorer.settle(), "Detail").locator("img")
    with Image.open(io.BytesIO(picture.screenshot())) as shown:
        assert shown.convert("RGB").getpixel((50, 50)) == (0, 0, 255)
    assert accessibility_violations(explorer.page) == []


def test_a_download_saves_every_record(explorer):
    explorer.open_bytes(numbered_records(300))
    with explorer.page.expect_download() as download:
        panel(explorer).get_by_role("button", name="CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        assert [int(row["n"]) for row in csv.DictReader(file)] == list(range(0, 2100, 7))


def test_code_is_copied_whole(explorer):
    explorer.open_bytes(numbered_records(3)).tab("spec")
    press(panel(explorer), "Copy")
    assert clipboard(explorer) == panel(explorer).locator("pre").first.text_content()
    assert "FixedLenFeature" in clipboard(explorer)


def test_a_fact_selects_its_field(explorer):
    explorer.open_bytes(GRAPH + encode("tensorflow.GraphDef", "versions { producer: 987 }"))
    panel(explorer).get_by_role("button", name="987").click()
    expect(region(explorer, "Inspector")).to_contain_text("versions")


def test_a_detail_opened_from_a_detail_leads_back(explorer):
    grid(explorer.open_bytes(GRAPH).tab("Nodes")).get_by_text("Const").click()
    detail = region(explorer.settle(), "Detail")
    detail.locator(".later-link").first.click()
    expect(detail.get_by_text("mean").locator("visible=true").first).to_be_visible()
    press(detail, "Back")
    expect(detail.get_by_text("Const", exact=True).first).to_be_visible()


@pytest.mark.parametrize("kind", ["graph", "records"])
def test_markup_in_a_file_stays_text(explorer, kind):
    quoted = json.dumps(MARKUP)
    inputs = {
        "graph": encode("tensorflow.GraphDef", f'node {{ name: {quoted} op: "Placeholder" }}'),
        "records": example(**{MARKUP: f"bytes_list {{ value: {quoted} }}"}),
    }
    explorer.open_bytes(inputs[kind] + b"\x0f", name="<b>bold.pb")
    expect(explorer.root.get_by_role("heading", name="<b>bold.pb")).to_be_visible()
    expect(panel(explorer)).to_contain_text(MARKUP)
    for tab in explorer.root.get_by_role("tab").all_text_contents():
        explorer.tab(tab)
    enter(explorer.tab("Bytes").root, "Find a field", MARKUP)
    region(explorer.settle(), "Detail").get_by_role("gridcell").first.click()
    expect(explorer.root.get_by_role("treeitem", selected=True)).to_contain_text(MARKUP)
    assert explorer.settle().root.locator("b, img").count() == 0
    assert explorer.page.evaluate("window.ran") is None
