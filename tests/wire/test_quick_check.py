"""The fast path for checking passes only what the slow paths would."""

from random import Random

import pytest

from support.documents import analysed, official, opened
from support.graphs import graph_bytes
from support.random_messages import fill
from support.wire import sized
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.identify import probe
from wirebook_explorer.wire.quick_check import QuickCheck


def mutations(data, random):
    yield data
    for _ in range(40):
        copy = bytearray(data)
        copy[random.randrange(len(copy))] ^= 1 << random.randrange(8)
        yield bytes(copy)


@pytest.mark.parametrize("name", ["tensorflow.NodeDef", "onnx.NodeProto", "tensorflow.Summary"])
def test_the_problems_are_the_same_without_it(schema, monkeypatch, name):
    random = Random(name)
    messages = (fill(official(name)(), random, 0.8, 2).SerializeToString() for _ in range(6))
    inputs = [copy for data in messages if data for copy in mutations(data, random)]
    passed = [QuickCheck(BytesSource(d)).count(schema.messages[name], 0, len(d), 0) for d in inputs]
    assert 0 < passed.count(None) < len(inputs)
    with_it = [analysed(data, name).problems for data in inputs]
    monkeypatch.setattr(QuickCheck, "count", lambda *_: None)
    assert [analysed(data, name).problems for data in inputs] == with_it


def test_the_probe_counts_and_faults_the_same_with_it(monkeypatch):
    def findings():
        files = [opened(data).file for data in inputs]
        return [(file.format_id, file.reasons[0], list(file.problems)) for file in files]

    inputs = [*mutations(graph_bytes(), Random(0)), graph_bytes() + sized(1, sized(1, "no_op"))]
    without = findings()
    monkeypatch.setattr(probe, "_FIELDS_WEIGHED_CLOSELY", 0)
    assert findings() == without
    assert without[-1][2][0].code == "breaks-rule"
