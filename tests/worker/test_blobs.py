"""The browser's files, with a stand-in for the browser that counts its round trips."""

import json
from random import Random
from types import SimpleNamespace

import pytest

from support.documents import builtin_schema
from support.events import log
from support.examples import example, tfrecord
from support.wire import sized, varint
from wirebook_explorer.browser.blobs import BlobSource, WithheldError
from wirebook_explorer.browser.session import Session
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.document.contents import open_sources


class Browser:
    def __init__(self, data):
        self.data, self.size = data, len(data)
        self.trips = self.bytes_read = 0

    def read(self, _blob, *bounds):
        assert all(0 <= bound <= self.size for bound in bounds)
        joined = b"".join(self.data[s:e] for s, e in zip(bounds[::2], bounds[1::2], strict=True))
        self.trips, self.bytes_read = self.trips + 1, self.bytes_read + len(joined)
        return [SimpleNamespace(to_bytes=lambda: joined)]


def model(sizes):
    tensors = (
        sized(5, varint(1, size), varint(2, 2), sized(8, f"layer.{n}"), sized(9, bytes(size)))
        for n, size in enumerate(sizes)
    )
    node = sized(1, sized(1, "layer.0"), sized(2, "y"), sized(4, "Identity"))
    return varint(1, 8) + sized(7, node, sized(2, "g"), *tensors) + sized(8, varint(2, 17))


def analysed(sizes):
    browser = Browser(model(sizes))
    document = open_sources(
        builtin_schema(), [BlobSource("model.onnx", lambda: browser, browser.read)]
    )
    finish(document.analyse())
    assert (document.summary()["weight_bytes"], document.problems) == (sum(sizes), [])
    return browser


@pytest.mark.parametrize(
    "layer", [[200_000], [200_000, 200_000, 200_000, 3000, 800_000, 12_000, 790_000, 3000]]
)
def test_repeating_layers_take_few_round_trips(layer):
    sizes = layer * (160 // len(layer))
    assert analysed(sizes).trips < sum(size > 2**14 for size in sizes) / 4


def test_without_a_pattern_little_is_read_in_vain():
    sizes = Random(0).choices(range(100_000, 400_000), k=100)
    assert analysed(sizes).bytes_read < 1.1 * len(sizes) * 2**14


def test_any_reads_give_the_file_s_bytes():
    random = Random(1)
    browser = Browser(random.randbytes(2**23))
    source, offset = BlobSource("file", lambda: browser, browser.read), 0
    for _ in range(3000):
        offset += random.choice([70_000] * 12 + [10, 5000, 70_900, -900_000])
        offset, length = offset % browser.size, random.choice([1, 1, 40, 2**14, 2**15])
        assert source.read(offset, length) == browser.data[offset : offset + length]
        data, base = source.window(offset)
        assert data[offset - base] == browser.data[offset]


@pytest.mark.parametrize(
    ("name", "data"),
    [("train-{:05}-of-00070", tfrecord([example(id=1)] * 99)), ("{:02}/events.tfevents", log())],
    ids=["shards", "runs"],
)
def test_a_first_view_needs_only_the_first_of_many_files(name, data):
    browser, session = Browser(data), Session(builtin_schema())
    sources = [
        BlobSource(name.format(n), lambda n=n: None if n else browser, browser.read)
        for n in range(70)
    ]
    finish(session.find_schemas(sources, {"way": "drop"}))
    opened = json.loads(finish(session.open(sources, {})).json)
    assert finish(session.call(opened["tabs"][0]["handle"], "make", {})).handles
    with pytest.raises(WithheldError):
        finish(session.call(opened["handle"], "analyse", {}))
