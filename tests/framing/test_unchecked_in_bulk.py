"""Streams without checksums are read in bulk just as they are one frame at a time."""

from random import Random

import pytest

from support.wire import group, sized, varint
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing.base import Content
from wirebook_explorer.identify.registry import LAYERS


@pytest.mark.parametrize("layer", ["delimited", "fixed32be", "fixed64le"])
@pytest.mark.parametrize("seed", range(12))
def test_reading_in_bulk_finds_what_reading_one_by_one_does(layer, seed):
    random, framing = Random(seed), LAYERS[layer]
    fields = [
        varint(1, 2**63),
        varint(900, 5),
        sized(2, "x" * 200),
        group(3, varint(1, 1)),
        b"\x25abcd",
    ]
    records = [b"".join(random.choices(fields, k=random.randrange(6))) for _ in range(300)]
    data = bytearray(framing.write(records))
    for _ in range(seed % 4):
        at = random.randrange(len(data))
        data[at : at + random.choice([0, 1, 70])] = random.choice([b"\xff" * 6, b"\x07", bytes(70)])
    quick, slow = (framing.open(BytesSource(bytes(data)), Content(None)) for _ in range(2))
    list(quick.batches())
    finish(slow.index())
    assert list(map(quick.payload, range(quick.count))) == list(
        map(slow.payload, range(slow.count))
    )
    assert list(quick.problems) == list(slow.problems)
    assert seed % 4 or quick.count == len(records)
