"""A visitor's own .proto files, on a site that knows nothing of them."""

import shutil

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support.browser import Explorer, accessibility_violations, end_worker
from support.shell import GRAPH, byte, expect, press, region

ORDER = """syntax = "proto3";
package shop;
import "common/money.proto";
// What one customer asked for.
message Order {
  // Who <b>pays</b>.
  string customer = 1;
  repeated int32 counts = 2;
  common.Money total = 3;
}
message Refund { int64 order = 1; }
"""
MONEY = 'syntax = "proto3"; package common; message Money { int64 cents = 1; }'
PET = "package pets; message Pet { optional float weight = 1; optional string name = 2; }"
AN_ORDER = b"\x0a\x03Ada\x12\x02\x01\x02\x1a\x02\x08\x63"
A_PET = b"\x0d\x00\x00\x90\x40\x12\x03Rex"


@pytest.fixture
def page(new_page):
    return new_page(service_workers="block")


def add(explorer, name, content):
    data = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    with explorer.opening():
        explorer.page.locator("#open-schemas").set_input_files(file)
    return explorer


def paste(explorer, text):
    explorer.root.get_by_label("paste hex").fill(text)
    with explorer.opening():
        press(explorer.root, "Decode")


def inspected(explorer, offset):
    byte(explorer.tab("Bytes"), offset).click()
    return region(explorer.settle(), "Inspector")


def test_two_documents_of_different_schemas_are_open_at_once(page, site_url, tmp_path):
    (tmp_path / "protos/common").mkdir(parents=True)
    (tmp_path / "protos/order.proto").write_text(ORDER)
    (tmp_path / "protos/common/money.proto").write_text(MONEY)
    (tmp_path / "protos/README.md").write_text("# Our schemas\n\nThey are for the shop.\n")
    (tmp_path / "order.bin").write_bytes(AN_ORDER)
    (tmp_path / "pet.bin").write_bytes(A_PET)
    methods = set()
    page.context.on("request", lambda request: methods.add(request.method))

    # One schema comes before its data, as a zip on a page of text, and the other after, pasted.
    page.goto(site_url)
    explorer = Explorer(page).drop(shutil.make_archive(tmp_path / "p", "zip", tmp_path / "protos"))
    expect(region(explorer, "Your schemas")).to_contain_text("2 files, 3 messages")
    assert explorer.drop(tmp_path / "order.bin").message == "shop.Order"
    assert explorer.drop(tmp_path / "pet.bin").message is None
    press(explorer.root, "Schemas")
    paste(explorer, PET)
    assert explorer.message == "pets.Pet"
    expect(explorer.documents).to_have_text(["order.bin", "pet.bin"])
    expect(inspected(explorer, 1)).to_contain_text("4.5")

    explorer.documents.first.click()
    inspector = inspected(explorer.settle(), 3)
    expect(inspector).to_contain_text("Who <b>pays</b>.")
    press(inspector, "Reference")
    table = region(explorer, "Detail").get_by_role("table")
    expect(table.locator("th")).to_have_text(["Field", "Name", "Type", "Wire type", "Meaning"])
    expect(table.locator("[aria-current=true] td")).to_have_text(
        ["1", "customer", "string", "LEN", "Who <b>pays</b>."]
    )
    assert accessibility_violations(page) == []
    press(table, "Money")
    expect(region(explorer, "Detail")).to_contain_text("cents")

    with explorer.opening():
        end_worker(page)
    assert explorer.message == "shop.Order"
    assert explorer.open_bytes(GRAPH).format == "tf-graphdef"

    # They are there on another visit, until they are removed.
    explorer.visit(site_url)
    press(explorer.root, "Remove p.zip")
    explorer.settle().page.reload()
    assert explorer.settle().open_bytes(A_PET).message == "pets.Pet"
    assert explorer.open_bytes(AN_ORDER).message is None
    assert methods == {"GET"}


def test_mistakes_are_located_and_mended_one_file_at_a_time(page, site_url):
    explorer = Explorer(page).visit(site_url).open_bytes(AN_ORDER)
    alert = explorer.root.get_by_role("alert")
    add(explorer, "order.proto", ORDER.replace("counts = 2", "counts 2"))
    expect(alert).to_contain_text("order.proto:8: ")
    assert add(explorer, "order.proto", ORDER).message == "shop.Order"
    expect(alert).to_contain_text("common/money.proto")
    add(explorer, "money.proto", MONEY)
    expect(alert).to_have_count(0)
    expect(inspected(explorer, 12)).to_contain_text("total.cents")

    field = {"name": "text", "number": 1, "type": "TYPE_STRING", "label": "LABEL_OPTIONAL"}
    note = {"name": "note.proto", "message_type": [{"name": "Note", "field": [field]}]}
    add(explorer, "notes.binpb", FileDescriptorSet(file=[note]).SerializeToString())
    assert explorer.message == "shop.Order"
    explorer.root.locator(".shell-format").click()
    with explorer.opening():
        explorer.root.get_by_role("option", name="Note message").click()
    assert explorer.message == "Note"

    press(explorer.root, "Schemas")
    explorer.root.get_by_label("message's name").fill("common.Money")
    press(explorer.root, "Show its fields")
    expect(explorer.root.get_by_role("table")).to_contain_text("cents")
    assert accessibility_violations(explorer.page) == []
    with explorer.opening():
        press(explorer.root, "New message")
    assert explorer.message == "common.Money"
