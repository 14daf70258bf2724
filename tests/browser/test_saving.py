"""What the explorer says before it saves, and what its files hold, in a real browser."""

import numpy as np
from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.checkpoints import SHARD, written
from support.examples import example, tfrecord
from support.protos import write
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
