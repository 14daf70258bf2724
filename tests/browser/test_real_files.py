"""Real and awkward files get the same answers in the browser as the official libraries give."""

import re
from collections import Counter

import pytest

from support import shared
from support.shell import cells, expect, panel, region

CHECKED = [row for row in shared.manifest() if row["expect_format"] != "-"]

# Scrolls a table from top to bottom, and gives the first two cells of every row.
READ_WHOLE_TABLE = """async (grid) => {
  const rows = new Map();
  while (rows.size < grid.ariaRowCount - 1) {
    const before = rows.size;
    for (const row of grid.querySelectorAll("[role=row]:has([role=gridcell])")) {
      rows.set(row.ariaRowIndex, [...row.children].slice(0, 2).map((c) => c.textContent.trim()));
    }
    const last = grid.querySelector(`[aria-rowindex="${rows.size + 1}"]`);
    if (rows.size > before) last.scrollIntoView();
    await new Promise(requestAnimationFrame);
  }
  return [...rows.values()];
}"""


def assert_drawn_whole(explorer):
    assert explorer.state == "ready"
    assert explorer.root.locator(".x-failure").all_text_contents() == []


@pytest.mark.parametrize("row", CHECKED, ids=lambda row: row["path"])
def test_a_corpus_file_gets_its_format_and_message(explorer, row):
    explorer.open(shared.CORPUS / row["path"])
    assert_drawn_whole(explorer)
    if explorer.format != row["expect_format"]:
        # Some bytes are two formats at once. The other must be offered first.
        explorer.root.locator("[aria-haspopup=dialog]").click()
        with explorer.opening():
            explorer.root.get_by_role("option", name="fits equally well").click()
    assert explorer.format == row["expect_format"]
    if row["expect_message"] != "-":
        message = explorer.root.locator(".shell-format code").all_text_contents()
        assert (message or ["null"]) == [row["expect_message"]]


@pytest.mark.parametrize(
    "path", [p for p in shared.corpus_paths("tf-graphdef") if "graphdef/" in p]
)
def test_a_frozen_graph_has_the_official_node_and_op_counts(explorer, path):
    from tensorboard.compat.proto.graph_pb2 import GraphDef

    nodes = GraphDef.FromString((shared.CORPUS / path).read_bytes()).node
    explorer.open(shared.CORPUS / path)
    ops = panel(explorer).get_by_role("grid", name=f"Ops in {len(nodes):,} node")
    shown = {op: int(n.replace(",", "")) for op, n in ops.evaluate(READ_WHOLE_TABLE) if n}
    assert shown == Counter(node.op for node in nodes)
    table = panel(explorer.tab("Nodes")).get_by_role("grid")
    assert table.get_attribute("aria-rowcount") == str(len(nodes) + 1)
    assert cells(table)[0][:2] == [nodes[0].name, nodes[0].op]


@pytest.mark.parametrize("row", shared.expectations(), ids=lambda row: row["file"])
def test_an_awkward_file_is_named_and_its_damage_located(explorer, row):
    explorer.open(shared.AWKWARD / row["file"])
    assert_drawn_whole(explorer)
    assert explorer.format == row["format"]
    problems = region(explorer, "Problems")
    assert bool(problems.locator(".problems-error").count()) == (row["exit"] == "1")
    if row["mentions"]:
        expect(problems).to_contain_text(re.compile(row["mentions"], re.IGNORECASE))
    if row["offset"]:
        expect(problems).to_contain_text(f"offset {int(row['offset']):,}")
    if row["records"] and row["format"] == "tfrecord":
        expect(panel(explorer).locator(".table-tally")).to_have_text(f"{row['records']} records")
