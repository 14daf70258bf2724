"""What the explorer says before it saves, and what its files hold, in a real browser."""

import json

import numpy as np
import pytest
from onnx import TensorProto, external_data_helper, helper, numpy_helper
from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.checkpoints import SHARD, written
from support.events import NAME, curve, log, write_runs
from support.examples import example, tfrecord
from support.protos import write
from support.shell import byte, press, region, selected_field
from support.tensors import shape


def saved(explorer, button):
    with explorer.page.expect_download() as download:
        explorer.root.get_by_role("button", name=button).first.click()
    return download.value.path()


def test_it_asks_before_saving_without_a_corrupt_variable(explorer, tmp_path):
    values = f"dtype: DT_FLOAT {shape(2)} float_val: [1, 2]"
    files = written(bad=values, good=values)
    files[SHARD] = b"\1" + files[SHARD][1:]
    write(tmp_path, {f"m{suffix}": data for suffix, data in files.items()})
    explorer.open(*tmp_path.iterdir())
    expect(explorer.root.get_by_role("row", name="bad")).to_contain_text("checksum")

    downloads = []
    explorer.page.on("download", lambda download: downloads.append(download))
    save = explorer.tab("Tensors").root.get_by_role("button", name="Save all as .npz")
    dialog = explorer.root.get_by_role("dialog", name="tensors.npz will not be whole")
    save.click()
    expect(dialog).to_contain_text('leaves out 1 tensor: "bad"')
    expect(dialog).to_contain_text("fails its checksum")
    assert not accessibility_violations(explorer.page)
    dialog.get_by_role("button", name="Cancel").click()
    save.click()
    assert np.load(saved(explorer, "Continue anyway")).files == ["good"]
    assert len(downloads) == 1


def test_it_says_when_a_formula_was_guarded(explorer):
    explorer.open_bytes(tfrecord([example(t=b"=x"), example(t=b"'=x")]), "a.tfrecord")
    assert saved(explorer, "Save as CSV").read_text().split() == ["t", "'=x", "''=x"]
    expect(explorer.root).to_contain_text("remove one ' from every cell")


def test_saved_records_follow_the_search(explorer):
    records = [example(n=n, t=b"odd" if n % 2 else b"even") for n in range(6)]
    explorer.open_bytes(tfrecord(records), "a.tfrecord")
    explorer.root.get_by_label("Search the table").fill("odd")
    expect(explorer.root).to_contain_text("3 of 6 records")
    assert saved(explorer, "Save as CSV").read_text().split() == ["n,t", "1,odd", "3,odd", "5,odd"]
    expect(explorer.root).to_contain_text("3 of 6 records that match the search")
    lines = saved(explorer, "Save as JSON Lines").read_text().splitlines()
    assert [json.loads(line)["n"] for line in lines] == [1, 3, 5]


def test_saved_scalars_follow_the_tag_filter_and_hidden_runs(explorer, tmp_path):
    def series(button):
        return [line.split(",")[:2] for line in saved(explorer, button).read_text().split()[1:]]

    events = [*curve("loss", [1]), *curve("accuracy", [2])]
    explorer.open(write_runs(tmp_path / "logs", train=events, test=events))
    assert len(series("Save CSV")) == 4
    explorer.root.get_by_label("Filter tags").fill("^lo")
    explorer.root.get_by_role("checkbox", name="test").uncheck()
    assert series("Save CSV") == [["train", "loss"]]
    explorer.root.get_by_role("button", name="Table of loss").click()
    assert series("Save as CSV") == [["train", "loss"]]


def test_an_external_tensor_saves_its_own_bytes_and_each_of_them_selects_it(explorer, tmp_path):
    tensor = numpy_helper.from_array(np.frombuffer(b"abcdefgh", "<u4"), "w")
    external_data_helper.set_external_data(tensor, "w.bin", offset=4, length=8)
    tensor.ClearField("raw_data")
    write(tmp_path, {"w.pb": tensor.SerializeToString(), "w.bin": b"....abcdefgh...."})
    explorer.open(*tmp_path.iterdir()).root.get_by_role("gridcell").last.click()
    assert saved(explorer.settle(), "Save Bytes").read_bytes() == b"abcdefgh"
    for offset, label in ((1, "(in no tensor)"), (5, "w")):
        byte(explorer.tab("Bytes"), offset).click()
        assert selected_field(explorer) == label
    assert saved(explorer, "Save Bytes").read_bytes() == b"abcdefgh"
    press(explorer.root, "Details")
    expect(region(explorer, "Detail")).to_contain_text("uint32[2]")
    press(explorer.root, "Inspect")
    press(explorer.root, "Go to target")
    expect(explorer.root.get_by_role("treeitem").first).to_contain_text("w.pb")


@pytest.mark.parametrize(
    ("name", "data", "buttons", "rows"),
    [
        ("a.tfrecord", tfrecord([example(n=n) for n in range(4)]), ["Save as CSV"], 8),
        ("a.tfrecord", tfrecord([example(n=n) for n in range(4)]), ["Save as JSON Lines"], 7),
        (NAME, log(*curve("loss", [1, 2, 3])), ["Save CSV"], 6),
        (NAME, log(*curve("loss", [1, 2, 3])), ["Table of loss", "Save as CSV"], 6),
    ],
    ids=["records", "lines", "scalars", "one chart"],
)
def test_it_asks_before_saving_from_a_damaged_file(explorer, name, data, buttons, rows):
    explorer.open_bytes(data[:-1] + b"?" + data, name)
    for button in buttons:
        explorer.root.get_by_role("button", name=button).click()
    expect(explorer.root.get_by_role("dialog", name="will not be whole")).to_contain_text(
        "checksum"
    )
    assert len(saved(explorer, "Continue anyway").read_text().splitlines()) == rows


def test_one_tensor_of_strings_is_saved_whole_and_unpadded(explorer):
    strings = [b"x" * 100_000, b"end\0", *[b"a"] * 1000]
    tensor = helper.make_tensor("w", TensorProto.STRING, [len(strings)], [b""] * len(strings))
    tensor.string_data[:] = strings
    path = saved(explorer.open_bytes(tensor.SerializeToString(), "w.pb"), "Save .npz")
    assert path.stat().st_size < 120_000
    with np.load(path) as arrays:
        assert list(map(bytes, np.split(arrays["w.bytes"], arrays["w.ends"][:-1]))) == strings


def test_the_question_goes_with_its_file(explorer):
    data = tfrecord([example(n=1)]) * 3
    press(explorer.open_bytes(data[:-1] + b"?" + data, "a.tfrecord").root, "Save as CSV")
    expect(explorer.root.get_by_role("dialog")).to_be_visible()
    expect(explorer.close_all().root.get_by_role("dialog")).to_be_hidden()
