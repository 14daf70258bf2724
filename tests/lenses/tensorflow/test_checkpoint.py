import random
import struct

import numpy as np
import pytest

from support.checkpoints import SHARD, checkpoint, contents, entry, index_of, snappy_table, written
from support.command_line import inspect, run
from support.documents import analysed, encode, opened, tab
from support.models import table_rows
from support.tensors import LFS_POINTER, Zeros, shape
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.lenses.tensorflow.checkpoint.data import slice_key
from wirebook_explorer.tensors.statistics import measure
from wirebook_explorer.tree import root_item, walk

VALUES = {"bias": [1, 2, 3], "step": 7, "words": [b"ab", b"", b"c"]}


@pytest.fixture
def files():
    return written(
        bias=f"dtype: DT_FLOAT {shape(3)} float_val: [1, 2, 3]",
        step="dtype: DT_INT64 int64_val: 7",
        words=f'dtype: DT_STRING {shape(3)} string_val: ["ab", "", "c"]',
    )


def values(document):
    return {t.name: t.array().tolist() for t in document.lens.tensors() if t.is_complete}


def located(document):
    return [(problem.code, problem.file, problem.offset) for problem in document.problems]


def drawn(view):
    """Every table's cells within a view."""
    if view is not None and view.kind == "live":
        return drawn(view.describe()["view"])
    if view is None or view.kind not in ("table", "group"):
        return []
    if view.kind == "group":
        return [row for inner in view.views for row in drawn(inner)]
    return [[getattr(c, "text", c) for c in view.row(n).cells] for n in range(view.count)]


def test_values_summary_and_overview(files):
    document = checkpoint(files)
    assert (values(document), document.problems) == (VALUES, [])
    assert document.summary() == {"tensors": 3, "parameters": 4, "bytes": 30, "shards": 1}
    rows = drawn(finish(document.lens.overview()))
    assert ["bias", "float32", "[3]", "12 bytes", "[1, 2, 3]"] in rows
    assert [f"model{SHARD}", 3, "30 bytes"] in rows


def test_half_plus_two(corpus):
    document = analysed(corpus / "savedmodel/half_plus_two/00000123/variables/variables.index")
    assert (values(document), document.problems) == ({"a": 0.5, "b": 2, "c": 3}, [])


def test_objects_are_joined_to_their_values(corpus):
    document = opened(corpus / "savedmodel/half_plus_two_tf2_cpu/variables/variables.index")
    outline = finish(next(tab for tab in document.lens.tabs() if tab.title == "Objects").make())
    rows = [(row["label"], row["type"], row["value"]) for row in outline.rows(0, 99)]
    assert rows[1:4] == [
        ("a", "float32[]", "0.5"),
        ("b", "float32[]", "2"),
        ("c", "float32[]", "3"),
    ]
    assert all(row["muted"] for row in outline.rows(4, 99))
    assert outline.inspect(2)["detail"].tensor.array() == 2


def test_snappy_index(files):
    document = checkpoint(files | {".index": snappy_table(contents(files[".index"]))})
    assert (values(document), document.problems) == (VALUES, [])


def test_big_endian_is_swapped_after_the_checksum():
    floats, pair = struct.pack(">2f", 1, 2), struct.pack(">2d", 3, 4)
    entries = {b"f": entry("DT_FLOAT", [2], floats), b"z": entry("DT_COMPLEX128", [], pair, 8)}
    index = index_of(entries, "num_shards: 1 endianness: BIG")
    document = checkpoint({".index": index, SHARD: floats + pair})
    assert (values(document), document.problems) == ({"f": [1, 2], "z": 3 + 4j}, [])


def test_a_lone_index_lists_its_tensors_and_names_the_shard(files):
    document = checkpoint({".index": files[".index"]})
    [problem] = document.problems
    assert (problem.code, document.file.format_id) == ("missing-file", "tf-checkpoint")
    assert f"model{SHARD}" in problem.message
    assert [t.label for t in document.lens.tensors()] == ["float32[3]", "int64[]", "string[3]"]
    assert document.summary()["bytes"] == 30


def test_a_pointer_in_place_of_the_shard_is_not_read_as_values(files):
    document = checkpoint(files | {SHARD: LFS_POINTER})
    [problem] = document.problems
    assert "git lfs pull" in problem.message
    assert values(document) == {}


def test_one_missing_shard_of_two_costs_only_its_tensors():
    entries = {
        b"a": entry("DT_UINT8", [], b"\1"),
        b"b": entry("DT_UINT8", [], b"\2", 0, "shard_id: 1"),
    }
    document = checkpoint(
        {".INDEX": index_of(entries, "num_shards: 2"), ".DATA-00001-OF-00002": b"\2"}
    )
    assert values(document) == {"b": 2}
    assert [problem.code for problem in document.problems] == ["missing-file"]


def test_every_cut_of_the_shard_keeps_the_tensors_before_it(files):
    for size in range(len(files[SHARD])):
        document = checkpoint(files | {SHARD: files[SHARD][:size]})
        assert set(located(document)) == {("truncated", f"model{SHARD}", size)}
        assert values(document) == {
            n: VALUES[n] for n, end in (("bias", 12), ("step", 20)) if end <= size
        }
        assert next(document.lens.tensors()).available == min(size // 4, 3)


def test_every_flipped_bit_in_the_shard_is_pinned_to_its_tensor(files):
    for offset in range(len(files[SHARD])):
        shard = bytearray(files[SHARD])
        shard[offset] ^= 1 << offset % 8
        document = checkpoint(files | {SHARD: bytes(shard)})
        start = max(start for start in (0, 12, 20) if start <= offset)
        assert located(document) == [("checksum", f"model{SHARD}", start)]


def test_every_cut_of_the_index_keeps_its_format(files):
    for size in range(9, len(files[".index"])):
        document = checkpoint(files | {".index": files[".index"][:size]})
        assert document.file.format_id == "tf-checkpoint", size
        assert [problem.code for problem in document.problems] == ["truncated"]
        assert values(document).items() <= VALUES.items()
    assert values(document) == VALUES


def test_changed_bytes_in_the_index_are_reported(files):
    chance = random.Random(0)
    for _ in range(400):
        index = bytearray(files[".index"])
        index[chance.randrange(len(index) - 48)] ^= chance.randrange(1, 256)
        document = checkpoint(files | {".index": bytes(index)})
        drawn(finish(document.lens.overview()))
        for tensor in document.lens.tensors():
            finish(measure(tensor))
        assert document.problems[0].severity == "error"


def test_one_flipped_bit_does_not_make_a_v1_checkpoint(files):
    index = bytearray(files[".index"])
    index[3] ^= 2
    document = checkpoint(files | {".index": bytes(index)})
    assert "checksum" in {problem.code for problem in document.problems}
    assert len(list(document.lens.tensors())) == 3


def test_entries_cannot_have_a_shard_read_over_and_over():
    size = 2**20
    shard, claim = Zeros(f"model{SHARD}", size), entry("DT_UINT8", [size], more=f"size: {size}")
    document = checkpoint(
        {".index": index_of({b"%d" % n: claim for n in range(500)}), SHARD: shard}
    )
    assert "limit" in {problem.code for problem in document.problems}
    assert shard.fetched < 10 * size


def test_the_first_view_reads_next_to_nothing_of_a_huge_shard():
    size = 3 * 10**9
    shard = Zeros(f"model{SHARD}", size)
    index = index_of({b"w": entry("DT_FLOAT", [size // 4], more=f"size: {size}")})
    document = checkpoint({".index": index, SHARD: shard}, analyse=False)
    assert drawn(finish(document.lens.overview()))[0][3:] == ["3 GB", "[0, 0, 0, 0, 0, 0, …]"]
    assert shard.fetched < 2**16
    analysis = document.analyse()
    assert [next(analysis) for _ in range(10)][-1].total == size
    assert shard.largest_fetch <= 2**20


@pytest.mark.parametrize(
    ("extents", "key"),
    [
        ([(0, 2), (0, -1)], "00 70 00 01 01 02 80 82 80 7F"),
        ([(100, 9000)], "00 70 00 01 01 01 C0 64 E0 23 28"),
    ],
)
def test_slice_keys(extents, key):
    assert slice_key(b"p", extents) == bytes.fromhex(key)


def sliced(whole, boxes, drop=None):
    entries, shard, listed = {}, b"", ""
    for box in boxes:
        part = whole[tuple(slice(start, start + length) for start, length in box)]
        entries[slice_key(b"p", box)] = entry("DT_FLOAT", part.shape, part.tobytes(), len(shard))
        shard += part.tobytes()
        listed += "slices {" + "".join(f"extent {{start: {s} length: {n}}}" for s, n in box) + "}"
    entries.pop(drop and slice_key(b"p", drop), None)
    index = index_of(entries | {b"p": entry("DT_FLOAT", whole.shape, more=listed)})
    return checkpoint({".index": index, SHARD: shard}), shard


WHOLE = np.arange(12, dtype=np.float32).reshape(3, 4)
BOXES = [[(0, 3), (0, 1)], [(0, 2), (1, 3)], [(2, 1), (1, 3)]]


def test_slices_join_into_one_tensor():
    whole = WHOLE.copy()
    whole[2, 0] = whole[1, 2] = np.nan
    document, shard = sliced(whole, BOXES)
    [tensor] = document.lens.tensors()
    assert not document.problems
    for start in range(12):
        for stop in range(start, 13):
            assert tensor.elements.read(start, stop) == whole.ravel()[start:stop].tobytes()
    assert (
        b"".join(shard[p.start : p.end] for p in map(tensor.place_of, range(12))) == whole.tobytes()
    )
    assert tensor.coordinates(finish(measure(tensor)).nan.first) == [1, 2]


@pytest.mark.parametrize(
    ("boxes", "drop", "mention"),
    [
        (BOXES, BOXES[1], "no entry for one of its slices"),
        (BOXES[:2], None, "hold 9 of its 12 values"),
        ([*BOXES[:2], [(1, 1), (1, 3)]], None, "overlap"),
        ([*BOXES[:2], [(2, 1), (2, 3)]], None, "outside its shape"),
    ],
)
def test_slices_that_do_not_make_a_whole(boxes, drop, mention):
    document, _ = sliced(WHOLE, boxes, drop)
    [problem] = document.problems
    assert mention in problem.message
    assert values(document) == {}


KEY = "variables/0/.ATTRIBUTES/VARIABLE_VALUE"


@pytest.fixture
def object_based():
    saved = f'name: "VARIABLE_VALUE" full_name: "head/bias" checkpoint_key: "{KEY}"'
    objects = encode(
        "tensorflow.TrackableObjectGraph",
        f"nodes {{ }} nodes {{ attributes {{ {saved} }} }}",
    )
    escaped = "".join(f"\\{byte:03o}" for byte in objects)
    return written(
        **{KEY: f"dtype: DT_FLOAT {shape(3)} float_val: [1, 2, 3]"},
        _CHECKPOINTABLE_OBJECT_GRAPH=f'dtype: DT_STRING string_val: "{escaped}"',
    )


def test_a_key_is_shown_with_its_variables_name(object_based):
    document = checkpoint(object_based, analyse=False)
    overview = finish(document.lens.overview())
    assert table_rows(overview, "Tensors")[1][0] == KEY
    finish(document.analyse())
    assert table_rows(overview, "Tensors")[1][:2] == ["head/bias", KEY]
    assert [row[0] for row in table_rows(tab(document, "Tensors"), query="head")] == ["head/bias"]
    [row] = (i for _, i in walk(root_item(document.file, document.lens)) if KEY in i.label)
    assert row.value == row.payload.value == "head/bias: float32[3]"
    assert document.lens.detail(row.payload.node).title == "head/bias"


def test_inspect_names_the_variables_and_an_export_keeps_the_keys(object_based, tmp_path):
    for suffix, data in object_based.items():
        (tmp_path / f"model{suffix}").write_bytes(data)
    assert inspect(tmp_path)[1]["summary"]["variables"] == [
        {"name": "head/bias", "key": KEY, "type": "float32", "shape": [3]}
    ]
    assert "head/bias float32[3] at variables/0\n" in run("inspect", tmp_path).stdout
    assert run("export", tmp_path, "tensors", "-o", tmp_path / "all.npz").exit_code == 0
    assert np.load(tmp_path / "all.npz")[KEY].tolist() == [1, 2, 3]
