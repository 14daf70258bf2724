"""Large messages of tests/fixtures/large, and Examples, encoded by the official library."""

import random
from pathlib import Path

import numpy as np

import wirebook.schema
from bench.inputs.datasets import _write
from wirebook_explorer.schema.official import message_class

LARGE = Path(__file__).parents[2] / "fixtures" / "large"


def write_counts(path, entries):
    counts, chance = _new("large.Counts"), random.Random(0)
    counts.by_word.update({f"word{index}": chance.randrange(10**6) for index in range(entries)})
    path.write_bytes(counts.SerializeToString())


def write_scene(path, items):
    """Each item is about 23 bytes, and has a message inside it."""
    scene, chance = _new("large.Scene"), random.Random(0)
    for index in range(items):
        at = {"x": chance.randrange(-999, 1000), "y": chance.randrange(-999, 1000)}
        scene.items.add(id=index + 1, name=f"i{index:06}", at=at)
    path.write_bytes(scene.SerializeToString())


def write_samples(path, numbers):
    """Half are floats, of four bytes each, and half are integers, of four bytes on average."""
    samples, chance = _new("large.Samples"), np.random.default_rng(0)
    samples.reals.extend(chance.normal(size=numbers // 2).tolist())
    samples.integers.extend(chance.integers(0, 2**28, numbers // 2).tolist())
    path.write_bytes(samples.SerializeToString())


def write_twelve_features(path, records):
    """Four features of each kind, some of them lists."""
    chance = random.Random(0)

    def features(index):
        return {
            "id": [index],
            **{f"count{n}": [chance.randrange(1000) for _ in range(n)] for n in (1, 2, 5)},
            **{f"real{n}": [chance.gauss(0, 1) for _ in range(n)] for n in (1, 2, 3, 4)},
            **{f"word{n}": [f"word {chance.randrange(10**n)}".encode()] for n in (1, 2, 3, 4)},
        }

    _write(path, map(features, range(records)))


def _new(name):
    return message_class(wirebook.schema.load(LARGE), name)()
