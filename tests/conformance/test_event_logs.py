"""Logs from real writers, against what TensorBoard's own loader makes of them."""

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.plugins.hparams import metadata as hparams
from tensorboard.util.tensor_util import make_ndarray
from tensorboardX import SummaryWriter

from support import shared
from support.documents import analysed
from support.events import points
from wirebook_explorer.lenses.tensorflow.events.contents import buckets_of, exhibits_of
from wirebook_explorer.lenses.tensorflow.events.log import Kind

PLUGINS = ("scalars", "histograms", "images", "audio", "text")


def assert_same_as_tensorboard(folder):
    """Returns the plugins that had something to compare."""
    loader = EventMultiplexer(
        tensor_size_guidance=dict.fromkeys(PLUGINS, 0), purge_orphaned_data=False
    )
    loader.AddRunsFromDirectory(str(folder)).Reload()
    document = analysed(folder)
    assert document.problems == []
    assert document.summary()["runs"] == sorted(loader.Runs())
    scalars, found = [], set()
    for plugin in PLUGINS:
        kind = Kind[plugin.upper()]
        tags = loader.PluginRunToTagToContent(plugin)
        tracks = document.lens.log.of_kind(kind)
        assert [(t.run, t.tag) for t in tracks] == sorted((r, t) for r in tags for t in tags[r])
        for track in tracks:
            found.add(plugin)
            theirs, run = loader.Tensors(track.run, track.tag), document.lens.log.runs[track.run]
            assert [track.point(i)[:2] for i in range(len(track))] == [
                (e.step, e.wall_time) for e in theirs
            ]
            for index, event in enumerate(theirs):
                wanted = make_ndarray(event.tensor_proto)
                if kind == Kind.SCALARS:
                    scalars.append(
                        (track.run, track.tag, event.step, event.wall_time, wanted.item())
                    )
                else:
                    assert_same_value(kind, run.value(track, index), wanted)
    assert repr(points(document)) == repr(scalars)
    assert document.summary()["hyperparameters"] == hyperparameters_in(loader)
    return found


def assert_same_value(kind, value, wanted):
    if kind == Kind.HISTOGRAMS:
        np.testing.assert_array_equal(buckets_of(value).astype(wanted.dtype), wanted)
    elif kind == Kind.TEXT:
        texts = [np.ravel(exhibit.rows or exhibit.text) for exhibit in exhibits_of(kind, value)]
        assert np.concatenate(texts).tolist() == [text.decode() for text in wanted.ravel()]
    else:
        blobs = wanted[2:] if kind == Kind.IMAGES else wanted
        assert [exhibit.data for exhibit in exhibits_of(kind, value)] == blobs.tolist()


def hyperparameters_in(loader):
    found = {}
    for run, tags in loader.PluginRunToTagToContent("hparams").items():
        if content := tags.get(hparams.SESSION_START_INFO_TAG):
            values = hparams.parse_session_start_info_plugin_data(content).hparams
            found[run] = {name: getattr(v, v.WhichOneof("kind")) for name, v in values.items()}
    return found


@pytest.mark.parametrize("path", shared.corpus_paths("tf-events"))
def test_corpus(corpus, path):
    assert assert_same_as_tensorboard((corpus / path).parent)


def test_tensorboardx(tmp_path):
    random = np.random.default_rng(0)
    with SummaryWriter(str(tmp_path)) as writer:
        for step in [0, 1, 200, 70_000, 5, 2**40]:
            writer.add_scalar("train/loss", random.normal() if step != 1 else np.inf, step)
            writer.add_scalar("zero", 0, step)
            writer.add_histogram("weights", random.normal(size=100), step)
            writer.add_histogram("constant", np.ones(10), step)
            writer.add_image("picture", random.random((3, 4, 5)), step)
            writer.add_text("notes", f"étape {step}", step)
        writer.add_hparams({"rate": 0.1, "kind": "sgd", "amp": True}, {"score": 0.5}, "trial")
    assert assert_same_as_tensorboard(tmp_path) == {"scalars", "histograms", "images", "text"}


@pytest.mark.heavy
def test_tensorflow_2(tmp_path):
    import tensorflow as tf
    from tensorboard.plugins.hparams import api

    random = np.random.default_rng(0)
    for part in range(2):
        writer = tf.summary.create_file_writer(str(tmp_path / "run"), filename_suffix=f".{part}")
        with writer.as_default():
            api.hparams({"rate": 0.1, "layers": 3})
            for step in range(3 * part, 3 * part + 3):
                tf.summary.scalar("loss", random.normal() if step else np.nan, step)
                tf.summary.histogram("weights", random.normal(size=50), step)
                tf.summary.histogram("constant", [2.0, 2.0], step)
                tf.summary.image("pictures", random.random((2, 4, 5, 3)), step)
                tf.summary.audio("sounds", random.random((2, 80, 1), np.float32), 8000, step)
                tf.summary.text("table", [["a", "b"], ["c", str(step)]], step)
                tf.summary.text("line", "one line", step)
        writer.close()
    assert assert_same_as_tensorboard(tmp_path) == set(PLUGINS)


@pytest.mark.heavy
def test_tensorflow_1(tmp_path):
    import tensorflow as tf

    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, ())
        v1.summary.scalar("loss", x)
        v1.summary.histogram("spread", x * tf.range(-5.0, 5.0))
        v1.summary.image("picture", x * tf.ones((1, 3, 3, 1)))
        v1.summary.audio("sound", x * tf.ones((1, 40)) / 9, 8000)
        v1.summary.text("words", tf.strings.as_string(x))
        merged = v1.summary.merge_all()
        with v1.summary.FileWriter(str(tmp_path), graph) as writer:
            for step in range(4):
                writer.add_summary(session.run(merged, {x: step}), step)
    assert assert_same_as_tensorboard(tmp_path) == set(PLUGINS)
    assert analysed(tmp_path).summary()["has_graph"]
