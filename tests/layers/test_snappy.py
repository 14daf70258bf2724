import random

import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wirebook_explorer.core.snappy import decompress

LIMIT = 2**20
TEXT = b"".join(b"layer_%d/kernel/.ATTRIBUTES/VARIABLE_VALUE" % n for n in range(12)) + bytes(90)


def compressed(data):
    return bytes(cramjam.snappy.compress_raw(data))


@given(st.lists(st.tuples(st.binary(max_size=80), st.integers(0, 60)), max_size=12))
def test_undoes_the_real_library(runs):
    data = b"".join(piece * times for piece, times in runs)
    assert decompress(compressed(data), LIMIT) == (data, len(compressed(data)), None)


def test_long_literals_and_far_copies():
    noise = random.Random(1).randbytes(70_000)
    data = noise + noise[-30_000:] + noise[:100]
    assert decompress(compressed(data), LIMIT).data == data


@pytest.mark.parametrize(
    "stream",
    ["08 04 61 62 17 02 00 00 00", "02 F8 01 00 00 61 62", "02 FC 01 00 00 00 61 62"],
    ids=["four-byte distance", "three-byte length", "four-byte length"],
)
def test_forms_that_the_library_reads_but_does_not_write(stream):
    data = bytes.fromhex(stream)
    assert decompress(data, LIMIT) == (bytes(cramjam.snappy.decompress_raw(data)), len(data), None)


def test_every_truncation_gives_what_came_before():
    data = compressed(TEXT)
    survivors = [decompress(data[:size], LIMIT) for size in range(len(data))]
    assert all(found.damage and TEXT.startswith(found.data) for found in survivors)
    assert all(found.end <= size for size, found in enumerate(survivors))
    assert len(survivors[-1].data) >= len(TEXT) - 64


def test_changed_bytes_are_refused_exactly_when_the_library_refuses_them():
    chance = random.Random(2)
    for _ in range(2000):
        data = bytearray(compressed(TEXT))
        data[chance.randrange(2, len(data))] = chance.randrange(256)
        found = decompress(bytes(data), LIMIT)
        try:
            expected = bytes(cramjam.snappy.decompress_raw(bytes(data)))
        except cramjam.DecompressionError:
            assert found.damage or found.end < len(data)
        else:
            assert found == (expected, len(data), None)


def test_a_declared_length_past_the_limit_is_refused_unread():
    found = decompress(bytes.fromhex("FF FF FF FF 0F 00 61"), LIMIT)
    assert found.data == b""
    assert "4,294,967,295 bytes" in found.damage
