"""Long names that differ only in the middle can be told apart on the screen."""

from support.documents import encode
from support.events import curve, write_runs
from support.graphs import WEIGHT

TEXT_IN_SIGHT = """(elements) => elements.map((element) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let seen = "";
  while (texts.nextNode()) {
    const node = texts.currentNode;
    const boxes = [element, node.parentElement].map((each) => each.getBoundingClientRect());
    const edge = Math.min(...boxes.map((box) => box.right));
    for (let at = 0; at < node.length; at += 1) {
      const letter = new Range();
      letter.setStart(node, at);
      letter.setEnd(node, at + 1);
      if (letter.getBoundingClientRect().right <= edge + 0.5) seen += node.data[at];
    }
  }
  return seen;
})"""


def test_runs(explorer, tmp_path):
    name = "sweep_resnet50_imagenet_cosine_schedule_warmup_seed{}_mixed_precision_on_eight/train"
    runs = {name.format(seed): curve("loss", [seed, 1]) for seed in (1, 2, 3)}
    explorer.open(write_runs(tmp_path / "logs", **runs)).settle()
    for place in (".board-runs", ".series-legend"):
        seen = explorer.root.locator(f"{place} .chart-run").evaluate_all(TEXT_IN_SIGHT)
        assert [f"seed{n}" in text for n, text in enumerate(seen, 1)] == [True] * 3


def test_tensors(explorer):
    scope = "StatefulPartitionedCall/model/transformer/encoder/stack/of/residual/blocks"
    name = f'"{scope}/layer_{{}}/attention/{{}}/kernel/ReadVariableOp"'
    names = [name.format(layer, part) for layer in range(15) for part in ("query", "value")]
    graph = encode("tensorflow.GraphDef", "".join(WEIGHT.replace('"w"', n) for n in names))
    explorer.open_bytes(graph, "frozen.pb").tab("Tensors").settle()
    cells = explorer.root.locator('[role="gridcell"][data-column="0"]:visible')
    seen = cells.evaluate_all(TEXT_IN_SIGHT)
    assert len(set(seen)) == len(seen) > 5
