"""The views of a TFRecord, in real Pyodide."""

import csv
import gzip
import json
import random

import pytest
from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.events import log
from support.examples import example, picture, sequence_example, tfrecord, untidy_examples
from support.shell import panel, region
from wirebook_explorer.framing.tfrecord import frame

TYPE_INTO_THE_NEXT_TABLE = """(words) => {
  const box = () => document.querySelector("[aria-label='Search the table']");
  const old = box();
  new MutationObserver((_, observer) => {
    if (!box() || box() === old) return;
    observer.disconnect();
    window.columnsWhenTyped = box().closest(".table").querySelectorAll(".table-title").length;
    box().focus();
    box().value = words;
    box().dispatchEvent(new Event("input"));
  }).observe(document.body, { childList: true, subtree: true });
}"""


def row(explorer, position):
    return explorer.root.locator(f'[role="row"][data-row="{position}"]:visible').first


def cells(explorer, position):
    return row(explorer, position).get_by_role("gridcell")


def rows_shown(explorer):
    shown = explorer.root.locator('[role="row"][data-row]:visible').all()
    return [[text.strip() for text in r.get_by_role("gridcell").all_inner_texts()] for r in shown]


def jump(explorer, record):
    box = explorer.root.get_by_label("Go to record")
    box.fill(str(record))
    box.press("Enter")
    explorer.settle()


def saved(explorer, title):
    with explorer.page.expect_download() as download:
        explorer.root.get_by_role("button", name=title).click()
    return download.value.path().read_text(encoding="utf-8").splitlines()


def test_table_spec_deviations_and_shards(explorer, tmp_path):
    records = untidy_examples()
    (tmp_path / "a-00000-of-00003").write_bytes(tfrecord(records[:10]))
    (tmp_path / "a-00002-of-00003").write_bytes(gzip.compress(tfrecord(records[10:])))
    explorer.open(*sorted(tmp_path.iterdir()))
    expect(explorer.root).to_contain_text("40 records in 2 shards, with 5 features.")
    expect(explorer.root).to_contain_text("is missing: a-00001-of-00003")
    expect(cells(explorer, 7)).to_have_text(
        ["7", "missing", "–", "item 7", "[1.75, -1.5, 0.1]", "[0, 1, 2]", "a-00000-of-00003"]
    )
    cells(explorer, 11).nth(4).click()
    expect(explorer.settle().root).to_contain_text("point: 2 values instead of 3.")
    assert accessibility_violations(explorer.page) == []

    assert ["point", "float", "2 to 3", "all 40", "-1.5 to 9.75"] in rows_shown(
        explorer.tab("Feature spec")
    )
    expect(explorer.root).to_contain_text('"name": tf.io.FixedLenFeature([], tf.string),')
    assert accessibility_violations(explorer.page) == []

    assert [cells[0] for cells in rows_shown(explorer.tab("Deviating records"))] == [
        "7",
        "11",
        "23",
    ]
    assert [cells[:3] for cells in rows_shown(explorer.tab("Shards"))] == [
        ["a-00000-of-00003", "10", "0"],
        ["a-00002-of-00003", "30", "10"],
    ]
    assert accessibility_violations(explorer.page) == []


def test_a_long_damaged_file_is_read_in_bulk_and_exports_exactly(explorer):
    block = tfrecord(example(id=2**63 - 1 - n, text=b"<b>%d</b>" % n) for n in range(100))
    data = bytearray(block * 100)
    data[len(block) * 50 + 20] ^= 1
    explorer.open_bytes(bytes(data), "long.tfrecord")
    expect(explorer.root).to_contain_text("9,999 records")
    expect(explorer.root).to_contain_text("fails its checksum")
    jump(explorer, 9998)
    expect(cells(explorer, 9998)).to_have_text(["9,998", str(2**63 - 100), "<b>99</b>"])
    explorer.root.get_by_role("button", name="Save as JSON Lines").click()
    lines = saved(explorer, "Continue anyway")
    assert (len(lines), json.loads(lines[0])) == (9999, {"id": 2**63 - 1, "text": "<b>0</b>"})


def test_thumbnails_and_steps(explorer):
    payload = sequence_example({"cover": picture("JPEG")}, pitch=[[0.5, 1.5], [2.5, 3.5]])
    explorer.open_bytes(tfrecord([payload] * 3), "clips.tfrecord")
    expect(row(explorer, 0).get_by_alt_text("cover")).to_have_js_property("naturalWidth", 24)
    cells(explorer, 1).first.click()
    explorer.settle().root.get_by_role("button", name="2 steps").click()
    assert rows_shown(explorer.settle())[-2:] == [["0", "[0.5, 1.5]"], ["1", "[2.5, 3.5]"]]
    assert accessibility_violations(explorer.page) == []


@pytest.mark.heavy
def test_272_examples_written_by_tensorflow(explorer, tmp_path):
    import tensorflow as tf

    generator, path = random.Random(272), tmp_path / "geyser.tfrecord"
    expected = [
        [generator.randrange(12, 40) / 8, generator.choice(["short", "long"]), 43 + n % 50]
        for n in range(272)
    ]
    with tf.io.TFRecordWriter(str(path)) as writer:
        for duration, kind, waiting in expected:
            message = tf.train.Example()
            message.features.feature["duration"].float_list.value.append(duration)
            message.features.feature["kind"].bytes_list.value.append(kind.encode())
            message.features.feature["waiting"].int64_list.value.append(waiting)
            writer.write(message.SerializeToString())
    texts = [list(map(str, values)) for values in expected]

    explorer.open(path)
    expect(explorer.root.get_by_role("grid")).to_have_attribute("aria-rowcount", "273")
    titles = explorer.root.get_by_role("columnheader").all_inner_texts()
    assert [title.split() for title in titles[1:]] == [
        ["duration", "float"],
        ["kind", "bytes"],
        ["waiting", "int64"],
    ]
    jump(explorer, 271)
    expect(cells(explorer, 271)).to_have_text(["271", *texts[271]])
    assert list(csv.reader(saved(explorer, "Save as CSV")))[1:] == texts


def test_a_search_outlasts_the_reading(explorer):
    """The last record brings a new column, which appears when reading ends."""
    data = tfrecord(example(text=b"hay %d" % n) for n in range(1000)) * 30
    data += tfrecord([example(text=b"needle", late=1)])
    explorer.open_bytes(tfrecord([example(other=1)]), "other.tfrecord")
    explorer.page.evaluate(TYPE_INTO_THE_NEXT_TABLE, "needle")
    explorer.open_bytes(data, "long.tfrecord")
    assert explorer.page.evaluate("window.columnsWhenTyped") == 2
    expect(cells(explorer, 0)).to_have_text(["30,000", "1", "needle"])
    expect(explorer.root.get_by_label("Search the table")).to_have_value("needle")
    expect(explorer.root.get_by_label("Search the table")).to_be_focused()


def test_a_foreign_file_among_many_shards_is_found_after_the_first_view(explorer, tmp_path):
    for number in range(70):
        data = log() if number == 12 else tfrecord([example(id=number)] * 40)
        (tmp_path / f"train-{number:05}-of-00070").write_bytes(data)
    explorer.open(tmp_path)
    expect(panel(explorer)).to_contain_text("2,760 records in 69 shards")
    expect(region(explorer, "Problems")).to_contain_text("holds tensorflow.Event")


@pytest.mark.parametrize("first", [b"", tfrecord([example(id=0)])], ids=["to open", "to draw"])
def test_withheld_files_are_handed_over_as_soon_as_they_are_needed(explorer, tmp_path, first):
    """The first two shards are all that the worker has at the start, and here are too little."""
    for number in range(70):
        data = first if number < 2 else tfrecord([example(id=number)])
        (tmp_path / f"part-{number:02}.tfrecord").write_bytes(data)
    explorer.open(tmp_path)
    expect(panel(explorer)).to_contain_text(f"{70 if first else 68} records")
    assert rows_shown(explorer)[5][:2] == ["5", "5" if first else "7"]
    expect(explorer.root.locator(".shell-size")).to_contain_text("kB")
    expect(panel(explorer.tab("Bytes")).get_by_label("File").locator("option")).to_have_count(70)
    assert explorer.page.evaluate("history.state.files.length") >= 70


def test_large_checksums_find_the_one_record_that_is_damaged(explorer, tmp_path):
    """The first records are checked in pieces, each continuing from the last; the rest in bulk."""
    noise = random.Random(0).randbytes(1_100_000)
    frames = [bytearray(frame(example(id=n, noise=noise[n:]))) for n in range(8)]
    frames[6][-1000] ^= 1
    (tmp_path / "noise.tfrecord").write_bytes(b"".join(frames))
    explorer.open(tmp_path / "noise.tfrecord")
    expect(panel(explorer)).to_contain_text("7 records")
    expect(region(explorer, "Problems")).to_contain_text("fails its checksum")
    assert any(worker.evaluate("'hashwasm' in self") for worker in explorer.page.workers)
