import gzip
import random
import zlib

import pytest

from support.documents import is_recognised, opened
from support.examples import framed
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.layers import codecs, compressed_source
from wirebook_explorer.layers.compressed_source import CompressedSource

COMPRESS = {"gzip": lambda data: gzip.compress(data, mtime=0), "zlib": zlib.compress}
TEXT = b"".join(b"line %d of %d\n" % (n, n * n % 977) for n in range(20_000))
either = pytest.mark.parametrize("layer", COMPRESS)


def expanded(data, layer):
    source = CompressedSource(BytesSource(data), LAYERS[layer].codec)
    return source.read(0, source.size), list(source.problems)


@either
@pytest.mark.parametrize("content", [b"", b"x", TEXT, random.Random(0).randbytes(2**17)], ids=len)
def test_whole_data_is_recognised_and_read(layer, content):
    data = COMPRESS[layer](content)
    assert is_recognised(layer, data)
    assert expanded(data, layer) == (content, [])


@pytest.mark.parametrize("length", [376, 40_056, 35_615, 559_903])
def test_a_length_that_imitates_a_header_is_not_compression(length):
    assert opened(framed(b"a" * length)).file.layers == ["tfrecord"]


def test_reads_anywhere_after_seek_points_are_thinned_and_caches_dropped(monkeypatch):
    monkeypatch.setattr(compressed_source, "_FIRST_SPACING", 1)
    monkeypatch.setattr(compressed_source, "_SEEK_POINTS", 8)
    monkeypatch.setattr(compressed_source, "_CACHED_BLOCKS", 2)
    content, generator = TEXT * 5, random.Random(1)
    data = gzip.compress(content[:700_001], 1) + gzip.compress(content[700_001:], 1)
    source = CompressedSource(BytesSource(data), codecs.GZIP)
    for turn in range(60):
        offset, length = generator.randrange(len(content) + 9), generator.choice([1, 70_000])
        assert source.read(offset, length) == content[offset : offset + length]
        window, base = source.window(offset)
        assert window[offset - base :][:32] == content[offset : offset + 32]
        if turn == 40:
            source.release()
    assert finish(source.measure()) == len(content)


@either
def test_joined_pieces_are_all_read_and_only_zlib_warns(layer):
    first, *others = (COMPRESS[layer](piece) for piece in (b"one ", b"", b"two"))
    content, problems = expanded(first + b"".join(others), layer)
    assert content == b"one two"
    warning = [("warning", "joined-streams", len(first))] * (layer == "zlib")
    assert [(p.severity, p.code, p.offset) for p in problems] == warning


@either
def test_every_cut_gives_what_zlib_can_and_says_where(layer):
    data = COMPRESS[layer](TEXT[:900])
    trailer = {"gzip": 8, "zlib": 4}[layer]
    for cut in range(3, len(data)):
        content, (problem,) = expanded(data[:cut], layer)
        assert content == zlib.decompressobj(47).decompress(data[:cut])
        assert (problem.code, problem.offset) == ("truncated", cut)
        assert ("trailer" in problem.message) == (cut >= len(data) - trailer)


@either
@pytest.mark.parametrize(("tail", "word"), [(b"\n", "stray"), (bytes(100), "zero")])
def test_bytes_after_the_trailer_are_reported(layer, tail, word):
    data = COMPRESS[layer](TEXT)
    content, (problem,) = expanded(data + tail, layer)
    assert (content, problem.code, problem.offset) == (TEXT, "trailing-bytes", len(data))
    assert word in problem.message


@pytest.mark.parametrize("back", [8, 4], ids=["checksum", "length"])
def test_a_bad_trailer_loses_nothing_and_the_next_member_is_read(back):
    data = bytearray(gzip.compress(TEXT))
    data[-back] ^= 1
    content, (problem,) = expanded(bytes(data) + gzip.compress(b"more"), "gzip")
    assert (content, problem.code, problem.offset) == (TEXT + b"more", "checksum", len(data) - back)


def test_everything_before_corrupt_deflate_data_survives():
    deflater = zlib.compressobj()
    data = deflater.compress(TEXT) + deflater.flush(zlib.Z_FULL_FLUSH)
    content, (problem,) = expanded(data + b"\x07" * 50, "zlib")
    assert (content, problem.code, problem.offset) == (TEXT, "bad-compression", len(data))


@either
def test_no_changed_byte_alters_the_content_unnoticed(layer):
    data = COMPRESS[layer](TEXT[:600])
    for offset in range(len(data)):
        changed = data[:offset] + bytes([data[offset] ^ 0x14]) + data[offset + 1 :]
        content, problems = expanded(changed, layer)
        assert content == TEXT[:600] or problems


class TestExpansionLimit:
    @pytest.fixture(autouse=True)
    def small_allowance(self, monkeypatch):
        monkeypatch.setattr(compressed_source, "FREE_EXPANSION_BYTES", 2**22)

    def test_a_bomb_stops_just_past_the_allowance(self):
        source = CompressedSource(BytesSource(gzip.compress(bytes(2**23)) * 2000), codecs.GZIP)
        assert source.size < 2**22 + 2**17
        assert [problem.code for problem in source.problems] == ["limit"]

    def test_ratios_multiply_through_layers(self):
        once = gzip.compress(TEXT, mtime=0)[:2000]
        member = gzip.compress(once * 16, mtime=0)
        outer = CompressedSource(BytesSource(gzip.compress(member * 2000)), codecs.GZIP)
        inner = CompressedSource(outer, codecs.GZIP)
        assert inner.size < 2**23
        assert [problem.code for problem in inner.problems] == ["limit"]

    def test_identical_records_pass_at_any_size(self):
        content = framed(b"the same record, again and again") * 200_000
        assert expanded(gzip.compress(content), "gzip") == (content, [])
