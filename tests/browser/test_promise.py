"""The pages and the explorer cannot disagree, because both are made from the schemas."""

import shutil

from playwright.sync_api import expect

from support.browser import TIMEOUT_MS, Explorer, build_site, serve
from support.sites import parse
from wirebook.disk.locations import builtin_site

# From the encoding's specification, not from Wirebook: each wire type's number, and a value of it.
WIRE_TYPES = {"VARINT": (0, [0]), "I64": (1, [0] * 8), "LEN": (2, [0]), "I32": (5, [0] * 4)}

DECODE_IN_PYODIDE = """async (cases) => {
  const site = JSON.parse(document.querySelector("script[type='application/json']").text);
  const { Runtime } = await import(new URL("runtime/bridge.js", new URL(site.entry, location)));
  const runtime = new Runtime(site.manifest);
  const decoded = [];
  for (const [message, bytes] of cases) {
    const blob = new Blob([new Uint8Array(bytes)]);
    const { tree } = await runtime.open([{ name: "row", blob }], { as: message });
    const life = new AbortController();
    runtime.keep(tree, life.signal);
    const { index } = await runtime.call(tree.handle, "reveal", { start: 0, end: bytes.length });
    const { label, type, reference } = await runtime.call(tree.handle, "select", { index });
    life.abort();
    decoded.push({ label, type, reference });
  }
  return decoded;
}"""


def field_rows(site):
    for path in sorted(site.rglob("index.html")):
        for table in parse(path.read_bytes()).all("table", "fields"):
            yield from table.one("tbody").children


def varint(number):
    return [number] if number < 0x80 else [number & 0x7F | 0x80, *varint(number >> 7)]


def bytes_for(row):
    number, _, _, wire_type, _ = row.cells
    code, value = WIRE_TYPES[wire_type.partition(",")[0]]
    return varint(int(number) << 3 | code) + value


def test_every_row_is_decoded_by_the_built_wheels_as_it_reads(page, site_folder, site_url, schema):
    rows = list(field_rows(site_folder))
    names = [row.attributes["id"] for row in rows]
    assert sorted(names) == sorted(schema.fields)
    page.goto(site_url)
    cases = [
        (name.rpartition(".")[0], bytes_for(row)) for name, row in zip(names, rows, strict=True)
    ]
    decoded = page.evaluate(DECODE_IN_PYODIDE, cases)
    assert [(one["reference"], one["label"].partition("[")[0], one["type"]) for one in decoded] == [
        (row.attributes["id"], row.cells[1], row.cells[2]) for row in rows
    ]
    for row, (_, data) in zip(rows, cases, strict=True):
        assert bytes(data).startswith(bytes.fromhex(row.one(css_class="tag").text[4:]))


def test_page_worked_bytes_and_explorer_follow_an_edit_to_the_schemas(page, tmp_path):
    source = shutil.copytree(builtin_site(), tmp_path / "source")
    proto = source / "schemas/tensorflow/core/framework/node_def.proto"
    edit = "string op = 22;\n  // Who to ask about this node.\n  string owner = 23;"
    proto.write_text(proto.read_text("utf-8").replace("string op = 2;", edit), "utf-8")

    with serve(build_site(tmp_path / "site", source)) as host:
        page.goto(f"{host.url}ref/#tensorflow.NodeDef.owner")
        expect(page.locator("tr:target td").first).to_have_text("23")
        expect(page.locator('[id="tensorflow.NodeDef.op"] td').first).to_have_text("22")

        page.goto(f"{host.url}formats/graphdef/")
        op = page.locator(".worked tr").filter(has_text='op = "Const"').first
        expect(op.locator("td").first).to_have_text("B2 01 05 43 6F 6E 73 74")
        page.locator(".worked").filter(has_text='op = "Const"').first.get_by_text(
            "Open in explorer"
        ).click()
        explorer = Explorer(page)
        expect(explorer.root).to_have_attribute("data-state", "ready", timeout=TIMEOUT_MS)

        node = b"\x0a\x01w" + b"\xb2\x01\x04NoOp" + b"\xba\x01\x03Ada"
        explorer.open_bytes(bytes([0x0A, len(node)]) + node, "graph.pb")
        assert explorer.format == "tf-graphdef"
        expect(explorer.root).to_contain_text("NoOp")
        explorer.tab("Bytes").root.get_by_role("gridcell", name="BA", exact=True).click()
        expect(explorer.root).to_contain_text("Who to ask about this node.")
