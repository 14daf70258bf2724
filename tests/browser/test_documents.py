"""Several documents at once: switching, closing, recovering, and edits that are not yet saved."""

import pytest

from support.browser import accessibility_violations, end_worker
from support.examples import example, tfrecord
from support.probe import ProbedExplorer
from support.shell import GRAPH, byte, chain, expect, panel, press, selected_field

EXPOSE_APP = """async () => {
  const entry = performance.getEntriesByType("resource").find((e) => e.name.endsWith("/app.js"));
  const { App } = await import(entry.name);
  const { remember } = App.prototype;
  App.prototype.remember = function () { window.app = this; remember.call(this); };
}"""
EDIT = """async () => {
  const { runtime, shown } = app;
  await shown.replace({ ...(await runtime.open(shown.request.files)), isUnsaved: true });
}"""


@pytest.fixture
def explorer(new_page, site_url):
    return ProbedExplorer(new_page(service_workers="block")).visit(site_url)


def show(explorer, name):
    explorer.documents.filter(has_text=name).click()
    return explorer.settle()


def test_each_document_keeps_its_place_through_switching_a_crash_and_back(explorer, tmp_path):
    (tmp_path / "graph.pb").write_bytes(GRAPH + chain(400))
    page = explorer.page
    byte(explorer.open(tmp_path / "graph.pb").tab("Bytes"), 8).click()
    tree = panel(explorer.settle()).locator(".x-pane:has([role=treeitem])").last
    tree.evaluate("(pane) => pane.scrollTo(0, 40)")
    press(explorer.root, "Open another")
    explorer.root.get_by_label("paste hex").fill(tfrecord([example(id=7)]).hex())
    with explorer.opening():
        press(explorer.root, "Decode")
    assert explorer.message == "tensorflow.Example"
    assert accessibility_violations(page) == []
    assert show(explorer, "graph.pb").message == "tensorflow.GraphDef"
    assert tree.evaluate("(pane) => pane.scrollTop") == 40

    def crash():
        with explorer.opening():
            end_worker(page)

    def leave_and_come_back():
        page.get_by_role("banner").get_by_role("link", name="Reference").click()
        page.wait_for_url("**/reference/")
        page.go_back()

    for upset in (crash, leave_and_come_back, page.reload):
        upset()
        expect(explorer.documents).to_have_text(["graph.pb", "Pasted text"])
        assert selected_field(explorer) == "op"
        assert show(explorer, "Pasted text").message == "tensorflow.Example"
        show(explorer, "graph.pb")

    explorer.open(tmp_path / "graph.pb")
    assert explorer.documents.count() == 2


def test_closing_one_frees_its_views_and_its_memory(explorer):
    held = explorer.open_bytes(GRAPH, "kept.pb").views_held
    large = (b"\x0a\x80\x80\x01" + b"x" * 2**14).hex().encode() * 200  # Text is decoded whole.
    heaps = []
    for _ in range(5):
        assert explorer.open_bytes(large, "large.txt").views_held > held
        press(explorer.root, "Close large.txt")
        assert explorer.views_held == held
        heaps.append(explorer.heap_bytes)
    assert heaps[-1] == heaps[1]
    expect(panel(explorer.tab("Nodes"))).to_contain_text("twice")


def test_unsaved_edits_are_not_lost_unasked(explorer):
    page = explorer.page
    page.evaluate(EXPOSE_APP)
    byte(explorer.open_bytes(GRAPH, "graph.pb").tab("Bytes"), 8).click()
    explorer.settle().page.evaluate(EDIT)
    held = explorer.views_held
    page.evaluate(EDIT)
    assert (selected_field(explorer), explorer.views_held) == ("op", held)

    question = explorer.root.get_by_role("dialog", name="graph.pb has unsaved edits")
    press(explorer.root, "Close this file")
    press(question, "Cancel")
    page.evaluate("void app.shown.reread({ as: 'protobuf' })")
    press(question, "Cancel")
    assert explorer.settle().format == "tf-graphdef"
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.reload())")
    assert leaving.value.type == "beforeunload"

    with explorer.opening():
        end_worker(page)
    expect(explorer.root.get_by_role("alert")).to_contain_text("edits to graph.pb were lost")

    with explorer.opening():
        page.evaluate("app.openEmpty('tensorflow.NodeDef')")
    assert explorer.message == "tensorflow.NodeDef"
    page.evaluate("app.shown.isUnsaved = true")
    press(explorer.root, "Close this file")
    press(explorer.root, "Discard the edits")
    expect(explorer.documents).to_have_text(["graph.pb"])
