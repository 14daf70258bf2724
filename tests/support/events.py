"""Event logs for tests, encoded with TensorBoard's own message classes."""

import io
import struct
import wave

import numpy as np
from PIL import Image
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.util.tensor_util import make_tensor_proto

from support.documents import analysed
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import Place
from wirebook_explorer.framing.tfrecord import frame
from wirebook_explorer.views.tracks import Points, Track

EPOCH = 1_700_000_000.0
NAME = "events.out.tfevents.1"


def event(step, *values):
    return Event(wall_time=EPOCH + step, step=step, summary=Summary(value=values))


def simple(tag, number):
    return Summary.Value(tag=tag, simple_value=number)


def tensor(tag, content, plugin=None, dtype=None):
    value = Summary.Value(tag=tag, tensor=make_tensor_proto(content, dtype))
    if plugin:
        value.metadata.plugin_data.plugin_name = plugin
    return value


def curve(tag, numbers, steps=None):
    return [event(s, simple(tag, n)) for s, n in zip(steps or range(10**9), numbers, strict=False)]


def log(*events):
    """Events may be messages or bytes."""
    first = Event(wall_time=EPOCH, file_version="brain.Event:2")
    payloads = (e if isinstance(e, bytes) else e.SerializeToString() for e in (first, *events))
    return b"".join(map(frame, payloads))


def write_runs(folder, **runs):
    for run, events in runs.items():
        (folder / run).mkdir(parents=True)
        (folder / run / NAME).write_bytes(log(*events))
    return folder


def read(files, as_=None):
    """An analysed document, from one log's bytes or a dict of them by name."""
    return analysed(files if isinstance(files, dict) else {NAME: files}, as_)


def points(document, *columns):
    scalars = document.lens.scalars()
    return list(zip(*(scalars[name].tolist() for name in columns or scalars), strict=True))


def views(document):
    """The view on each card of the first screen, by section and title."""
    board = finish(document.lens.overview())
    cards = board.contents()["cards"]
    return {(card.section, card.title): board.card(index) for index, card in enumerate(cards)}


def track(values, steps=None, times=None, piece=30_000):
    """A track whose point `i` lies at offset `i`."""
    count = len(values)
    steps = np.arange(count) if steps is None else steps
    times = EPOCH + np.arange(count) if times is None else times
    columns = [np.asarray(c, t) for c, t in zip((steps, times, values), "qdd", strict=True)]
    made = Track("run", "tag", lambda file, offset: Place(str(file), offset, offset + 1))
    for first in range(0, count, piece):
        whole = (*columns, np.arange(count, dtype=np.int64))
        made.extend(0, Points(*(column[first : first + piece] for column in whole)))
    return made


def png(width, height, colour="red"):
    file = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(file, "PNG")
    return file.getvalue()


def wav(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("<h", 1000) * int(8000 * seconds))
    return file.getvalue()


def train_keras(folder, epochs):
    """Fit a small model with validation, logging to `folder`. Returns Keras's own history."""
    import tensorflow as tf

    random = np.random.default_rng(0)
    x = random.normal(size=(64, 3)).astype(np.float32)
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [layers.Input((3,)), layers.Dense(4, "relu", name="hidden"), layers.Dense(1, name="out")]
    )
    model.compile("sgd", "mse")
    callback = tf.keras.callbacks.TensorBoard(str(folder), histogram_freq=10, write_graph=True)
    options = {"validation_split": 0.25, "callbacks": [callback], "verbose": 0}
    return model.fit(x, x @ [1, -2, 0.5], epochs=epochs, **options).history
