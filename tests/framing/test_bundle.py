import random

import pytest

from support.checkpoints import contents, snappy_table
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.framing.bundle import (
    BundleIndex,
    write_bundle_index,
)
from wirebook_explorer.framing.bundle.blocks import is_compressed, layouts
from wirebook_explorer.framing.bundle.footer import is_bundle
from wirebook_explorer.framing.bundle.salvage import looks_like_cut_bundle

ENTRIES = {
    b"": bytes.fromhex("08 01 1A 02 08 01"),
    **{b"dense_%02d/kernel" % n: b"\x08\x01\x28" + bytes([n + 1]) for n in range(24)},
}
TABLES = {
    "one block": write_bundle_index(ENTRIES),
    "several blocks": write_bundle_index(ENTRIES, block_bytes=150),
    "snappy": snappy_table(ENTRIES, per_block=9),
}
each_table = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)


def read(data):
    index = BundleIndex(BytesSource(bytes(data), "a.index"))
    index.entries()
    return index


def leaves(parts, start, end):
    """The parts without children, having checked that every level covers its range exactly."""
    assert [part.start for part in parts] + [end] == [start] + [part.end for part in parts]
    for part in parts:
        assert part.start < part.end
        if part.children is None:
            yield part
        else:
            within = (0, part.inner.size) if part.inner else (part.start, part.end)
            yield from leaves(part.children(), *within)


@each_table
def test_reads_every_entry(table):
    index = read(table)
    assert is_bundle(index.source)
    assert contents(index) == ENTRIES
    assert not index.problems


def test_writes_the_bytes_that_real_writers_did(corpus):
    originals = [path.read_bytes() for path in corpus.rglob("*.index")]
    plain = [original for original in originals if not is_compressed(original)]
    assert 0 < len(plain) < len(originals)
    assert [write_bundle_index(contents(original)) for original in plain] == plain
    assert not any(read(original).problems for original in originals)


def test_parts_name_the_framing():
    table = write_bundle_index({b"": b"\x08\x01", b"ab": b"\x08\x02", b"ac": b"\x08\x03"})
    parts = read(table).parts()
    assert [p.name for p in parts] == ["data block 0", "metaindex block", "index block", "footer"]
    assert [(p.name, p.payload or p.value) for p in parts[0].children()[2].children()] == [
        ("shared", "1"),
        ("unshared", "1"),
        ("value length", "2"),
        ("key", '"c"'),
        ("value", "message"),
    ]
    found = list(leaves(parts, 0, len(table)))
    assert all(part.meaning and not part.damaged for part in found)
    assert [part.payload for part in found if part.payload] == ["header", "message", "message"]
    assert found[-1].value == "0xDB4775248B80FB57"


def test_a_compressed_value_is_placed_at_its_block():
    index = read(TABLES["snappy"])
    _, source, start, end = index.entries()[-1]
    stored = index.parts()[2].children()[0]
    place = source.place(start, end)
    assert (place.file, place.start, place.end) == ("a.index", stored.start, stored.end)


@each_table
def test_every_truncation_keeps_the_entries_before_it(table):
    whole = read(table).entries()
    for size in range(len(table)):
        index = read(table[:size])
        found = contents(index)
        [problem] = index.problems
        assert 0 <= problem.offset <= size
        assert problem.code == ("truncated" if found else "bad-table")
        assert found.items() <= ENTRIES.items()
        assert {e.key for e in whole if e.source.place(e.start, e.end).end <= size} <= found.keys()
        assert looks_like_cut_bundle(index.source) == bool(found)
        list(leaves(index.parts(), 0, size))


@each_table
def test_a_changed_byte_is_reported_and_costs_at_most_its_block(table):
    chance, intact = random.Random(3), read(table)
    padding = next(p for p in intact.parts()[-1].children() if p.name == "padding")
    for offset in range(len(table)):
        data = bytearray(table)
        data[offset] ^= chance.randrange(1, 256)
        index = read(data)
        assert bool(index.problems) != (padding.start <= offset < padding.end)
        assert all(0 <= problem.offset <= offset for problem in index.problems)
        hit = next(part for part in intact.parts() if part.start <= offset < part.end)
        spared = {
            entry.key: ENTRIES[entry.key]
            for entry in intact.entries()
            if not hit.start <= entry.source.place(entry.start, entry.end).start < hit.end
        }
        assert spared.keys() <= contents(index).keys()
        list(leaves(index.parts(), 0, len(data)))


@each_table
def test_stray_bytes_after_the_footer(table):
    index = read(table + b"\n")
    assert contents(index) == ENTRIES
    assert [(p.code, p.offset) for p in index.problems] == [("trailing-bytes", len(table))]


@pytest.mark.parametrize(
    "start",
    [
        "",
        "00" * 64,
        "00 00 00 00 05 0A 03 0A 01 61",
        "00 00 06 08 01 0A 05 0A 01 61 12",
        "08 01 12",
    ],
)
def test_other_files_do_not_look_like_a_cut_index(start):
    assert not looks_like_cut_bundle(BytesSource(bytes.fromhex(start)))


def test_a_line_ending_conversion_is_named():
    table = TABLES["one block"]
    problems = read(table.replace(b"\n", b"\r\n")).problems
    assert ("line-endings", table.index(b"\n")) in [(p.code, p.offset) for p in problems]


def test_shared_prefixes_cannot_multiply_a_block():
    long = 50_000
    block = b"\0" + encode_varint(long) + b"\0" + b"k" * long
    block += (encode_varint(long) + b"\1\0x") * 20_000
    assert sum(len(layout.key) for layout in layouts(block)) < 100 * len(block)
