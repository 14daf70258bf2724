"""Finding the explorer's parts as a user of assistive technology would, and small inputs."""

from playwright.sync_api import expect

from support.browser import TIMEOUT_MS
from support.documents import encode
from support.graphs import WEIGHT
from wirebook_explorer.framing import tfrecord

expect.set_options(timeout=TIMEOUT_MS / 4)

GRAPH = encode("tensorflow.GraphDef", WEIGHT + 'node { name: "twice" op: "Add" input: ["w", "w"] }')
"""56 bytes of `w`, whose op is bytes 5 to 11, and then `twice`."""


def chain(length):
    """A graph of `n0`, `n1`..., whose ops take turns."""
    ops = ("Relu", "Tanh", "Abs")
    nodes = (f'node {{ name: "n{i}" op: "{ops[i % 3]}" }}' for i in range(length))
    return encode("tensorflow.GraphDef", " ".join(nodes))


def example(**features):
    """A framed Example from the text format of each feature."""
    text = " ".join(f'feature {{ key: "{k}" value {{ {v} }} }}' for k, v in features.items())
    return tfrecord.frame(encode("tensorflow.Example", f"features {{ {text} }}"))


def panel(explorer):
    return explorer.root.get_by_role("tabpanel")


def region(explorer, name):
    return explorer.root.get_by_role("region", name=name, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def enter(scope, label, text):
    box = scope.get_by_label(label).locator("visible=true")
    box.fill(text)
    box.press("Enter")


def cells(grid):
    """The text of the rows that are drawn, less the header."""
    return grid.evaluate(
        """(grid) => [...grid.querySelectorAll("[role=row]:has([role=gridcell])")].map(
          (row) => [...row.querySelectorAll("[role=gridcell]")].map((c) => c.textContent.trim()))"""
    )


def byte(explorer, offset):
    return explorer.root.locator(f'[role="gridcell"][data-offset="{offset}"]')


def selected_hex(explorer):
    selected = explorer.settle().root.locator('[data-offset][aria-selected="true"]')
    return " ".join(text.strip() for text in selected.all_text_contents())


def selected_field(explorer):
    row = explorer.settle().root.get_by_role("treeitem", selected=True)
    return row.locator(".tree-label").text_content()


def clipboard(explorer):
    return explorer.settle().page.evaluate("navigator.clipboard.readText()")
