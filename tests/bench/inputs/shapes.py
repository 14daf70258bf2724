"""Data sets and logs that are wide, sparse, long or in many files, written by TensorFlow."""

import random

from bench.inputs.datasets import write_examples
from bench.inputs.logs import write_log

_LISTS = ("int64_list", "float_list", "bytes_list")


def write_wide(path, records, features, present):
    """Each record has `id`, which counts from zero, and `present` of the other features."""
    import tensorflow as tf

    chance = random.Random(0)
    with tf.io.TFRecordWriter(str(path)) as writer:
        for index in range(records):
            example = tf.train.Example()
            held = example.features.feature
            held["id"].int64_list.value.append(index)
            for number in chance.sample(range(features), present):
                _fill(held[f"feature_{number:05}"], number, chance)
            writer.write(example.SerializeToString())


def write_sequences(path, records, steps):
    """SequenceExamples with `id` as their context, and a feature list of each kind."""
    import tensorflow as tf

    chance = random.Random(0)
    with tf.io.TFRecordWriter(str(path)) as writer:
        for index in range(records):
            example = tf.train.SequenceExample()
            example.context.feature["id"].int64_list.value.append(index)
            for number, name in enumerate(_LISTS):
                sequence = example.feature_lists.feature_list[name].feature
                for _ in range(steps):
                    _fill(sequence.add(), number, chance)
            writer.write(example.SerializeToString())


def write_small_shards(path, records, shards):
    """The records of `write_examples`, divided evenly."""
    import tensorflow as tf

    path.mkdir()
    write_examples(whole := path / "whole", records)
    parts = tf.data.TFRecordDataset(str(whole)).batch(records // shards).as_numpy_iterator()
    for index, part in enumerate(parts):
        with tf.io.TFRecordWriter(f"{path}/train.tfrecord-{index:05}-of-{shards:05}") as writer:
            for record in part:
                writer.write(record)
    whole.unlink()


def write_runs(path, runs, points):
    for index in range(runs):
        (folder := path / f"trial_{index:04}").mkdir(parents=True)
        write_log(folder / f"events.out.tfevents.{1_700_000_000 + index}.host.{index}.0", points)


def _fill(feature, number, chance):
    """The feature's number decides its kind."""
    values = (chance.randrange(1000), chance.random(), b"word%d" % chance.randrange(50))
    getattr(feature, _LISTS[number % 3]).value.append(values[number % 3])
