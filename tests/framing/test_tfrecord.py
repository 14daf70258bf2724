import gzip
import random
import subprocess
import sys
import tracemalloc
from itertools import accumulate, pairwise, zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.documents import is_recognised
from support.examples import framed, tfrecord
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.framing import records
from wirebook_explorer.framing.base import Content
from wirebook_explorer.framing.records import Batch
from wirebook_explorer.framing.tfrecord import TFRecordStream, frame

PAYLOADS = [b"\n" + b"record %d " % n * (n % 4 + 1) for n in range(8)]
DATA = tfrecord(PAYLOADS)
STARTS = list(accumulate((len(payload) + 16 for payload in PAYLOADS), initial=0))


def payloads_in(items):
    return [
        batch.data[start:end].tobytes()
        for batch in items
        if isinstance(batch, Batch)
        for start, end in zip(batch.starts, batch.ends, strict=True)
    ]


def read(data, grows=False):
    """The payloads and problems, which reading one by one and reading in bulk must agree on."""
    plain, bulk = (TFRecordStream(BytesSource(data), Content(None, grows=grows)) for _ in range(2))
    while not plain.complete:
        plain.head(plain.count + 1)
    payloads = [data[slice(*plain.payload(index))] for index in range(plain.count)]
    assert payloads_in(bulk.batches()) == payloads_in(plain.batches()) == payloads
    assert list(bulk.problems) == list(plain.problems)
    parts = [bulk.part(index) for index in range(bulk.part_count)]
    assert [0, *(part.end for part in parts)] == [*(part.start for part in parts), len(data)]
    return payloads, list(plain.problems)


def changed(data, offset, new):
    return data[:offset] + new + data[offset + len(new) :]


def without(*lost):
    return [payload for index, payload in enumerate(PAYLOADS) if index not in lost]


def test_frames_are_tensorboards():
    assert frame(b"").hex() == "00" * 8 + "29039807d8ea82a2"
    assert b"".join(map(frame, PAYLOADS)) == DATA
    assert read(DATA) == (PAYLOADS, [])
    assert read(b"") == ([], [])


def test_every_cut_keeps_the_records_before_it():
    for cut in set(range(len(DATA))) - set(STARTS):
        if DATA[:cut].endswith(b"\n") and cut - 1 in STARTS:
            continue  # Byte for byte, this is a whole file with a newline appended.
        whole = sum(start <= cut for start in STARTS) - 1
        payloads, (problem,) = read(DATA[:cut])
        assert payloads == PAYLOADS[:whole]
        assert (problem.severity, problem.code) == ("error", "truncated")
        assert problem.offset == STARTS[whole]
        assert read(DATA[:cut], grows=True)[1][0].severity == "warning"


def test_every_flipped_bit_costs_one_record_and_names_it():
    generator = random.Random(7)
    for offset in range(len(DATA)):
        data = changed(DATA, offset, bytes([DATA[offset] ^ 1 << generator.randrange(8)]))
        hit = sum(start <= offset for start in STARTS) - 1
        payloads, (problem,) = read(data)
        assert (payloads, problem.code, problem.offset) == (without(hit), "checksum", STARTS[hit])
        assert f"{STARTS[hit + 1] - STARTS[hit]} bytes are skipped" in problem.message
        assert is_recognised("tfrecord", data)


@pytest.mark.parametrize(
    ("data", "lost", "code", "at"),
    [
        (DATA[: STARTS[3]] + bytes(5000) + DATA[STARTS[3] :], [], "zero-filled", 3),
        (changed(DATA, STARTS[3] + 15, bytes(50)), [3, 4], "zero-filled", 3),
        (changed(DATA, 0, bytes(20)), [0], "zero-filled", 0),
        (DATA + bytes(4096), [], "zero-filled", 8),
        (DATA + b"\n", [], "trailing-bytes", 8),
        (DATA + b"\r\n", [], "trailing-bytes", 8),
        (DATA + b"done", [], "trailing-bytes", 8),
        (DATA + b"Finished writing eight records.\n", [], "trailing-bytes", 8),
        (DATA[: STARTS[3] + 20] + DATA[STARTS[4] :], [3], "truncated", 3),
        (DATA[: STARTS[3]] + b"\0\0\0\0\1" * 9000 + DATA[STARTS[3] :], [], "checksum", 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named_and_passed_over(data, lost, code, at):
    payloads, (problem,) = read(data)
    assert (payloads, problem.code, problem.offset) == (without(*lost), code, STARTS[at])
    assert is_recognised("tfrecord", data)


def test_converted_line_endings_are_named_in_both_directions():
    data = (DATA + framed(b"untouched")).replace(b"\n", b"\r\n")
    payloads, problems = read(data)
    assert payloads == [b"untouched"]
    assert {problem.code for problem in problems} == {"line-endings"}
    assert is_recognised("tfrecord", data)
    payloads, (problem,) = read((framed(b"one\r\ntwo") + DATA).replace(b"\r\n", b"\n"))
    assert (payloads, problem.code) == (PAYLOADS, "line-endings")


def test_detection():
    def detect(data):
        return is_recognised("tfrecord", data)

    assert detect(framed(b"a" * 376))
    assert detect(changed(framed(b"the only record"), 9, b"?"))
    assert detect(changed(frame(b"a" * 300_000), 9, b"?") + DATA)
    assert not detect(gzip.compress(DATA, compresslevel=0))
    assert not any(map(detect, (b"", bytes(9000), b"plain text, and nothing else")))


@given(
    st.lists(st.sampled_from([0, 1, 3, 30, 31, 255, 256, 600]) | st.integers(0, 60), max_size=90),
    st.randoms(use_true_random=True),
    st.integers(0, 3),
)
def test_any_lengths_and_contents_survive_any_changes_elsewhere(lengths, generator, changes):
    fillings = (bytes(600), frame(b"x") * 36, generator.randbytes(600))
    payloads = [generator.choice(fillings[:: 1 + bool(changes)])[:length] for length in lengths]
    clean = b"".join(map(frame, payloads))
    data = bytearray(clean)
    for _ in range(changes if data else 0):
        data[generator.randrange(len(data))] ^= generator.randrange(1, 256)
    frames = pairwise(accumulate((length + 16 for length in lengths), initial=0))
    intact = [p for p, (a, b) in zip(payloads, frames, strict=True) if data[a:b] == clean[a:b]]
    found, problems = read(bytes(data))
    assert (found, bool(problems)) == (intact, data != clean)


def test_readers_can_interleave_over_many_batches():
    generator = random.Random(3)
    payloads = [generator.randbytes(generator.randrange(300)) for _ in range(999)] * 20
    payloads[9000:9000] = [generator.randbytes(size) for size in (1_500_000, 2_500_000)]
    frames = {payload: frame(payload) for payload in set(payloads)}
    data = b"".join(map(frames.get, payloads))
    stream = TFRecordStream(BytesSource(changed(data, len(data) - 2, b"??")))
    assert len(stream.head(5)) == 5
    steps = list(zip_longest(stream.batches(), stream.index(), stream.batches()))
    assert payloads_in(step[0] for step in steps) == payloads[:-1]
    assert payloads_in(step[2] for step in steps) == payloads[:-1]
    assert len(list(stream.problems)) == 1


def test_a_record_too_large_to_hold_is_flagged(monkeypatch):
    monkeypatch.setattr(records, "MAX_BATCHED_RECORD_BYTES", 2**23)
    stream = TFRecordStream(BytesSource(DATA + frame(bytes(2**23)) + DATA))
    batches = [batch for batch in stream.batches() if isinstance(batch, Batch)]
    assert [(b.first, b.oversized) for b in batches] == [(0, False), (8, True), (9, False)]


def test_parts_name_the_framing_and_the_damage():
    stream = TFRecordStream(BytesSource(changed(DATA, STARTS[2] + 13, b"?")))
    finish(stream.index())
    assert [stream.part(index).name for index in range(1, 4)] == ["[1]", "damaged record", "[2]"]
    assert [stream.part_at(offset) for offset in STARTS[:-1]] == list(range(8))
    assert [stream.part_at(offset - 1) for offset in STARTS[1:]] == list(range(8))
    pieces = [(part.name, part.end - part.start) for part in stream.part(0).children()]
    assert pieces == [("length", 8), ("length_crc", 4), ("data", 10), ("data_crc", 4)]


class Repeated(Source):
    def __init__(self, unit, times):
        self.name, self._unit, self._times = "", unit, times

    @property
    def size(self):
        return len(self._unit) * self._times

    def read(self, offset, length):
        length, within = max(0, min(length, self.size - offset)), offset % len(self._unit)
        return (self._unit * (length // len(self._unit) + 2))[within : within + length]


def test_the_index_takes_under_two_bytes_for_each_short_record():
    finish(TFRecordStream(Repeated(DATA, 1000)).index())
    stream = TFRecordStream(Repeated(DATA, 125_000))
    tracemalloc.start()
    finish(stream.index())
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert stream.count == 1_000_000
    assert kept < 2 * stream.count
    assert stream.payload(999_999) == (stream.source.size - 41, stream.source.size - 4)


def test_the_head_of_a_huge_file_and_all_of_a_small_damaged_one_need_no_numpy():
    script = """
import sys
from wirebook_explorer.framing.tfrecord import TFRecordStream, frame
from wirebook_explorer.core.source import BytesSource
huge = TFRecordStream(BytesSource(frame(b"x" * 100_000) * 500))
small = TFRecordStream(BytesSource(b"damage" + frame(b"x") * 500))
list(small.index())
print(len(huge.head(3)), huge.count, small.count, "numpy" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script]).split() == b"3 3 500 False".split()
    )
