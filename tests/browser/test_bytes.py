"""The tree, the hex dump, the inspector and the size map."""

import gzip
import json
import re
from pathlib import Path

import pytest

from support.browser import accessibility_violations
from support.documents import encode
from support.shell import (
    GRAPH,
    byte,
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
    selected_hex,
)

OP = "12 05 43 6F 6E 73 74"


@pytest.fixture
def graph(explorer):
    return explorer.open_bytes(GRAPH).tab("Bytes")


def field(explorer, label):
    return explorer.root.get_by_role("treeitem").filter(
        has=explorer.page.get_by_text(label, exact=True)
    )


def keys(explorer, *names):
    for name in names:
        explorer.page.keyboard.press(name)


def test_a_byte_selects_its_field_and_a_field_its_bytes(graph):
    dump = cells(graph.root.get_by_role("grid", name="Bytes in hex"))
    assert bytes.fromhex(" ".join(map(" ".join, dump))) == GRAPH
    byte(graph, 8).click()
    assert (selected_field(graph), selected_hex(graph)) == ("op", OP)
    field(graph, "node[1]").click()
    assert bytes.fromhex(selected_hex(graph)) == GRAPH[56:]


def test_hovering_lights_up_the_counterpart(graph):
    field(graph, "node[1]").hover()
    expect(graph.root.locator("[role=gridcell].hex-hovered")).to_have_count(len(GRAPH) - 56)
    byte(graph, 8).hover()
    expect(graph.root.locator(".tree-hovered")).to_contain_text("node[0]")


def test_the_reference_opens_at_the_row_that_the_inspector_quotes(graph):
    byte(graph, 8).click()
    inspector = region(graph.settle(), "Inspector")
    with graph.page.context.expect_page() as opened:
        inspector.get_by_role("link", name="Reference").click()
    with opened.value as reference:
        row = reference.locator('[id="tensorflow.NodeDef.op"]:target')
        expect(row).to_contain_text(inspector.locator(".inspector-meaning").inner_text())
    assert selected_field(graph) == "op"


def test_it_all_works_from_the_keyboard(explorer):
    explorer.open_bytes(GRAPH).root.get_by_role("tab", selected=True).focus()
    keys(explorer, "End", "ArrowLeft")
    expect(explorer.root.get_by_role("tab", selected=True)).to_have_text("Bytes")
    tree = explorer.settle().root.get_by_role("tree")
    keys(explorer, *["Tab"] * 6)  # past Edit as text, the panel, two boxes and the hex dump
    expect(tree).to_be_focused()

    keys(explorer, "ArrowDown", "ArrowRight", "ArrowRight", "ArrowDown")
    assert selected_field(explorer) == "op"
    active = explorer.page.locator("#" + tree.get_attribute("aria-activedescendant"))
    assert [active.get_attribute(f"aria-{name}") for name in ("level", "posinset")] == ["3", "2"]
    keys(explorer, "ArrowLeft", "ArrowLeft", "ArrowDown")
    assert selected_field(explorer) == "node[1]"

    keys(explorer, "Shift+Tab", "Control+Home", "ArrowRight", "ArrowRight")
    assert selected_field(explorer) == "name"
    keys(explorer, "Shift+ArrowRight", "Control+c")
    assert clipboard(explorer) == "0A 01"
    keys(explorer, "Escape")
    expect(region(explorer, "Inspector")).to_be_hidden()


def test_a_field_is_copied_and_saved_in_each_form(graph):
    field(graph, "node[1]").click()
    inspector = region(graph.settle(), "Inspector")
    press(inspector, "Copy JSON")
    assert json.loads(clipboard(graph)) == {"name": "twice", "op": "Add", "input": ["w", "w"]}
    press(inspector, "Copy Text format")
    assert encode("tensorflow.NodeDef", clipboard(graph)) == GRAPH[58:]
    press(inspector, "Copy Bytes as hex")
    assert bytes.fromhex(clipboard(graph)) == GRAPH[58:]
    with graph.page.expect_download() as download:
        press(inspector, "Save Bytes")
    assert Path(download.value.path()).read_bytes() == GRAPH[58:]


def test_a_field_without_a_schema_is_a_guess_that_can_be_switched(explorer):
    explorer.open_bytes(b"\xc2\x3e\x02\x28\x41" * 3).tab("Bytes")
    byte(explorer, 0).click()
    inspector = region(explorer.settle(), "Inspector")
    expect(inspector.get_by_text("guess", exact=True)).to_be_visible()
    row = explorer.root.get_by_role("treeitem", selected=True)
    inspector.get_by_role("radio", name="message").check()
    expect(explorer.settle().root.get_by_role("treeitem", level=2).first).to_contain_text("65")
    inspector.get_by_role("radio", name="text").check()
    expect(row).to_contain_text('"(A"')
    assert accessibility_violations(explorer.page) == []


def test_search_finds_a_value_and_leads_to_it(explorer):
    explorer.open_bytes(chain(500)).tab("Bytes")
    enter(explorer.root, "Find a field", "n417")
    results = region(explorer.settle(), "Detail").get_by_role("grid")
    assert [row[0] for row in cells(results)] == ["node[417].name"]
    results.get_by_role("gridcell").first.click()
    assert bytes.fromhex(selected_hex(explorer)).endswith(b"n417")
    expect(explorer.root.get_by_role("treeitem", selected=True)).to_be_in_viewport()


def test_go_to_offset_takes_hex_and_refuses_what_is_outside(graph):
    enter(graph.root, "Go to offset", "0x9")
    assert selected_hex(graph) == OP
    enter(graph.root, "Go to offset", str(len(GRAPH)))
    expect(graph.root.get_by_text(f"Give an offset from 0 to {len(GRAPH) - 1}")).to_be_visible()


def test_every_byte_of_five_gigabytes_can_be_reached(explorer, tmp_path):
    size, middle = 5_000_000_003, 4_300_000_000
    with (tmp_path / "sparse.bin").open("wb") as file:
        for offset, data in ((middle, b"\xcd"), (size - 1, b"\xab")):
            file.seek(offset)
            file.write(data)
    explorer.open(tmp_path / "sparse.bin").tab("Bytes")
    dump = explorer.root.get_by_role("grid", name="Bytes in hex")
    dump.evaluate("dump => dump.scrollTo(0, dump.scrollHeight)")
    expect(byte(explorer, size - 1)).to_have_text("AB")
    expect(byte(explorer, size - 1)).to_be_in_viewport(ratio=1)

    enter(explorer.root, "Go to offset", f"{middle:,}")
    expect(byte(explorer, middle)).to_have_text("CD")
    before = byte(explorer, middle).bounding_box()["y"]
    byte(explorer, middle).hover()
    explorer.page.mouse.wheel(0, 44)
    explorer.page.wait_for_timeout(100)
    assert byte(explorer.settle(), middle).bounding_box()["y"] == before - 44


def test_rows_that_arrive_during_a_scroll_do_not_undo_it(explorer):
    script = """async () => {
      const { name } = performance.getEntries().find(({ name }) => name.endsWith("/virtual.js"));
      const scroller = document.body.appendChild(document.createElement("div"));
      scroller.style = "height: 100px; overflow: auto";
      const life = new AbortController();
      const options = { rowHeight: 10, draw: () => "", signal: life.signal };
      const list = new (await import(name)).VirtualList(scroller, options);
      list.count = 1000;
      scroller.scrollTop = 5000;
      list.count = 2000;
      life.abort();
      scroller.remove();
      return list.first;
    }"""
    assert explorer.page.evaluate(script) == 500


def test_a_problem_leads_to_its_damaged_bytes(explorer):
    data = chain(400) + b"\x0f\xff\xff"
    problems = region(explorer.open_bytes(data), "Problems")
    expect(problems).to_contain_text(f"offset {len(data) - 3:,}")
    assert explorer.format == "tf-graphdef"
    press(problems, "Show bytes")
    assert selected_hex(explorer) == "0F FF FF"
    expect(byte(explorer, len(data) - 3)).to_have_class(re.compile("hex-damaged"))
    expect(byte(explorer, len(data) - 3)).to_be_in_viewport()
    expect(byte(explorer, len(data) - 4)).not_to_have_class(re.compile("hex-damaged"))


def test_the_size_map_draws_areas_in_proportion(explorer):
    text = f'node {{ name: "{"a" * 97}" op: "{"B" * 47}" }}'
    explorer.open_bytes(encode("tensorflow.GraphDef", text), "a.graphdef").tab("Size")
    name, op = (panel(explorer).get_by_role("button", name=n) for n in ("name 99 b", "op 49 b"))
    areas = [box["width"] * box["height"] for box in (name.bounding_box(), op.bounding_box())]
    assert areas[0] / areas[1] == pytest.approx(99 / 49, rel=0.02)
    assert cells(panel(explorer).get_by_role("grid"))[0][:2] == ["node.name", "99 bytes"]
    op.click()
    expect(region(explorer, "Inspector")).to_contain_text("node[0].op")
    press(panel(explorer), "All 151 bytes")
    expect(panel(explorer).get_by_role("button", name="node 151 bytes")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 1440), ("light", 380)])
def test_each_tab_is_accessible_and_fits_the_window(explorer, scheme, width):
    explorer.page.emulate_media(color_scheme=scheme)
    explorer.page.set_viewport_size({"width": width, "height": 560})
    press(region(explorer.open_bytes(GRAPH + b"\x0f"), "Problems"), "Show bytes")
    for name in ("Bytes", "Size", "Nodes", "Overview"):
        explorer.tab(name)
        assert accessibility_violations(explorer.page) == [], name
        assert explorer.page.evaluate("document.documentElement.scrollWidth") == width, name


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_show_bytes_goes_to_a_late_record_every_time(explorer, pack):
    record = example(text=f'bytes_list {{ value: "{"x" * 500}" }}')
    data = record * 2000 + record[:-1] + b"?" + record * 100
    problems = region(explorer.open_bytes(pack(data)), "Problems")
    for _ in range(2):
        press(problems, "Show bytes")
        expect(byte(explorer.settle(), 2000 * len(record))).to_be_in_viewport()
        byte(explorer, 2000 * len(record)).hover()
        explorer.page.mouse.wheel(0, -50_000)
        expect(byte(explorer, 2000 * len(record))).not_to_be_in_viewport()


def test_a_double_click_saves_once(explorer):
    explorer.open_bytes(example(text=f'bytes_list {{ value: "{"x" * 500}" }}') * 20_000)
    saved = []
    explorer.page.on("download", note := lambda download: saved.append(download))
    with explorer.page.expect_download():
        panel(explorer).get_by_role("button", name="CSV").dblclick()
    explorer.settle().page.remove_listener("download", note)
    assert len(saved) == 1
