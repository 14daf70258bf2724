"""Views keep their layout and their order, show what is there, and say truly what they do."""

import io

import numpy as np
import pytest
from PIL import Image

from support.events import NAME, log
from support.examples import example, tfrecord
from support.shell import GRAPH, byte, cells, expect, panel, press

# From inside the page, since the test's own round trips might be slower than the work.
CANCEL_AT_ONCE = """(root) => new MutationObserver((_, observer) => {
  const cancel = root.querySelector(".shell-header .x-progress button");
  if (cancel) observer.disconnect(), cancel.click();
}).observe(root, { subtree: true, childList: true })"""


@pytest.mark.parametrize("width", [600, 800, 1024, 1280, 1360])
def test_the_first_click_moves_no_byte_sideways_or_to_another_row(explorer, width):
    def layout():
        first, other = (byte(explorer.settle(), at).bounding_box() for at in (0, 25))
        return other["x"], other["y"] - first["y"]

    explorer.page.set_viewport_size({"width": width, "height": 900})
    explorer.open_bytes(GRAPH).tab("Bytes")
    before = layout()
    byte(explorer, 25).click()
    expect(explorer.root.get_by_role("region", name="Inspector")).to_be_visible()
    assert layout() == before


def test_a_board_does_not_claim_to_be_reading_after_cancel(explorer):
    explorer.root.evaluate(CANCEL_AT_ONCE)
    explorer.open_bytes(log() * 100_000, NAME)
    expect(panel(explorer)).to_contain_text("Press Resume for the rest")
    press(explorer.root, "Resume")
    expect(panel(explorer)).to_contain_text("No scalars")


def test_a_sort_outlasts_the_table(explorer):
    """The last record brings a new column, before the sorted one, so the table is made again."""
    data = tfrecord([example(n=1)]) * 100_000 + tfrecord([example(a=5, n=2)])
    explorer.root.evaluate(CANCEL_AT_ONCE)
    explorer.open_bytes(data, "a.tfrecord")
    expect(explorer.root.get_by_text("Partly read")).to_be_visible()
    for _ in ("ascending", "descending"):
        panel(explorer).locator('[role=columnheader][title="n"]').click()
    press(explorer.root, "Resume")
    expect(panel(explorer).get_by_role("columnheader")).to_have_count(3)
    assert cells(panel(explorer.settle()).get_by_role("grid"))[0] == ["100,000", "5", "2"]


@pytest.mark.parametrize(
    ("format", "stored", "shown"),
    [("PNG", 1, 255), ("PNG", 3, 255), ("PNG", 90, 90), ("JPEG", 20, 20)],
)
def test_a_png_mask_is_brightened_and_a_dim_picture_is_not(explorer, format, stored, shown):
    pixels, file = np.zeros((64, 64), "u1"), io.BytesIO()
    pixels[:, 32:] = stored
    Image.fromarray(pixels).save(file, format)
    explorer.open_bytes(tfrecord([example(mask=file.getvalue())]), "a.tfrecord")
    panel(explorer).get_by_role("gridcell").first.click()
    images = explorer.settle().root.get_by_alt_text("mask")
    expect(images).to_have_count(2)
    for image in images.all():
        seen = np.array(Image.open(io.BytesIO(image.screenshot())).convert("L"))
        row = seen[len(seen) // 2]
        assert (row[len(row) // 4], row[len(row) * 3 // 4]) == (0, shown)
