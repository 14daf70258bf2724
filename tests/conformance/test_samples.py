"""The samples are real files: the official libraries load and run them."""

import re

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from support.samples import builtin_samples, write_sample
from wirebook.disk.locations import builtin_site


def test_every_format_has_a_sample_and_a_page_with_the_usual_sections(schema):
    assert {sample.format for sample in builtin_samples().values()} == set(schema.formats)
    for format in schema.formats.values():
        page = (builtin_site() / "pages" / format.page).read_text(encoding="utf-8")
        headings = re.findall(r"^## (.*)", page, re.MULTILINE)
        assert headings == ["Introduction", "Structure", "Telling it apart", "Variants", "Links"]
        assert "```bytes " in page
        assert f"::: rules {format.id}\n" in page


def test_onnx_runs_the_model():
    model = onnx.load_from_string(builtin_samples()["onnx-model"].files["resnet.onnx"])
    onnx.checker.check_model(model, full_check=True)
    [scores] = ReferenceEvaluator(model).run(None, {"image": np.ones((1, 3, 32, 32), np.float32)})
    assert scores.sum() == pytest.approx(1)


@pytest.mark.heavy
def test_tensorboard_reads_the_logs(tmp_path):
    events = EventAccumulator(str(write_sample("training-logs", tmp_path) / "logs/train")).Reload()
    assert set(events.ActivePlugins()) == {"scalars", "histograms", "images", "text"}
    assert len(events.Tensors("epoch_loss")) == 40


@pytest.mark.heavy
def test_tensorflow_runs_the_saved_model(tmp_path):
    import tensorflow as tf

    model = tf.saved_model.load(str(write_sample("saved-model", tmp_path) / "thermometer"))
    result = model.signatures["serving_default"](celsius=tf.constant([100.0, -40.0]))
    assert result["fahrenheit"].numpy().tolist() == [212, -40]


@pytest.mark.heavy
def test_tensorflow_runs_the_frozen_graph_as_its_page_says(tmp_path, monkeypatch):
    page = (builtin_site() / "pages/formats/graphdef.md").read_text(encoding="utf-8")
    monkeypatch.chdir(write_sample("frozen-graph", tmp_path))
    printed = []
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {"print": printed.append})
    assert printed[0].shape == (1, 10)
    assert printed[0].sum() == pytest.approx(1)


@pytest.mark.heavy
def test_tensorflow_imports_the_meta_graph(tmp_path):
    import tensorflow as tf

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        path = write_sample("metagraph", tmp_path) / "model.ckpt.meta"
        tf.compat.v1.train.import_meta_graph(str(path))
        session.run("init")
        assert session.run("y:0", {"x:0": [[1, 2, 3]]}).tolist() == [[3]]
