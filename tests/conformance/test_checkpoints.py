"""Checkpoints that TensorFlow wrote, and TensorFlow reading those that we wrote."""

import numpy as np
import pytest

from support.checkpoints import SHARD, contents, entry, index_of, snappy_table, written
from support.documents import analysed
from support.tensors import assert_same, random_array, shape
from wirebook_explorer.core.jobs import finish

pytestmark = pytest.mark.heavy


def read(prefix):
    document = analysed(prefix.with_name(f"{prefix.name}.index"))
    assert (document.file.format_id, document.problems) == ("tf-checkpoint", [])
    return document, {tensor.name: tensor for tensor in document.lens.tensors()}


def assert_reads_as_tensorflow_does(tf, prefix):
    reader, (_, tensors) = tf.train.load_checkpoint(str(prefix)), read(prefix)
    assert {n: list(t.shape) for n, t in tensors.items()} == reader.get_variable_to_shape_map()
    for name, tensor in tensors.items():
        official = reader.get_tensor(name)
        assert_same(
            tensor.array(), np.array(official, object if tensor.dtype == "string" else None)
        )
    return tensors


def save(tf, prefix, names, values, slices=None):
    slices = slices or [""] * len(names)
    tf.raw_ops.SaveV2(
        prefix=str(prefix), tensor_names=names, shape_and_slices=slices, tensors=values
    )


def test_corpus(tf, corpus):
    indexes = list(corpus.rglob("*.index"))
    assert indexes
    for index in indexes:
        assert assert_reads_as_tensorflow_does(tf, index.with_suffix(""))


def test_every_type(tf, tmp_path):
    from tensorflow.core.framework import types_pb2

    opaque = ("DT_INVALID", "DT_STRING", "DT_RESOURCE", "DT_VARIANT")
    numbers = [
        n for name, n in types_pb2.DataType.items() if name not in opaque and "REF" not in name
    ]
    dtypes = list(map(tf.as_dtype, numbers))
    arrays = {dtype.name: random_array(dtype.as_numpy_dtype, (3, 5)) for dtype in dtypes}
    save(tf, tmp_path / "c", list(arrays), [tf.constant(arrays[d.name], d) for d in dtypes])
    _, tensors = read(tmp_path / "c")
    for name, array in arrays.items():
        assert tensors[name].dtype == name
        assert_same(tensors[name].array(), array)


def test_strings_and_empty_tensors(tf, tmp_path):
    values = [
        [[b"", b"\xff\0"], [b"x" * 300, b"y"]],
        b"",
        tf.zeros([0], tf.string),
        tf.zeros([2, 0]),
    ]
    save(tf, tmp_path / "c", list("abcd"), values)
    assert len(assert_reads_as_tensorflow_does(tf, tmp_path / "c")) == 4


def test_slices_in_several_shards(tf, tmp_path):
    whole = np.random.default_rng(0).random((9100, 20), np.float32)
    parts = {
        "0,100:-": whole[:100],
        "100,9000:0,7": whole[100:, :7],
        "100,9000:7,13": whole[100:, 7:],
    }
    for n, (extents, part) in enumerate(parts.items()):
        slices = [f"9100 20 {extents}", f"3 {n},1"]
        save(tf, tmp_path / f"part{n}", ["p", "s"], [part, [b"x" * n]], slices)
    prefixes = [str(tmp_path / f"part{n}") for n in range(3)]
    tf.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=prefixes, destination_prefix=str(tmp_path / "c")
    )
    document, tensors = read(tmp_path / "c")
    assert_same(tensors["p"].array(), tf.train.load_variable(str(tmp_path / "c"), "p"))
    assert tensors["s"].array().tolist() == [b"", b"x", b"xx"]  # TensorFlow cannot join strings.
    assert document.summary()["shards"] == 3


def test_an_index_of_several_blocks(tf, tmp_path):
    names = [f"{n:04d}/{'long' * 60}" for n in range(1500)]
    save(tf, tmp_path / "c", names, [tf.constant(1.5)] * len(names))
    document, tensors = read(tmp_path / "c")
    assert list(tensors) == names
    assert document.file.table.parts()[1].name == "data block 1"


def test_objects_slots_and_variants(tf, tmp_path):
    weight, optimiser = tf.Variable([1.0, 2.0]), tf.compat.v1.train.AdamOptimizer()
    optimiser.apply_gradients([(tf.ones(2), weight)])
    batches = iter(tf.data.Dataset.range(5).shuffle(3))
    next(batches)
    tf.train.Checkpoint(w=weight, adam=optimiser, batches=batches).write(str(tmp_path / "c"))
    document, tensors = read(tmp_path / "c")
    [variant] = [tensor for tensor in tensors.values() if tensor.dtype == "variant"]
    assert all(b"tensorflow::Iterator" in element for element in variant.array())
    outline = finish(document.lens.tabs()[-1].make())
    rows = {row["label"]: row["type"] for row in outline.rows(0, 99)}
    assert rows["w"] == rows["m of w"] == "float32[2]"


def test_a_v1_checkpoint_is_named(tf, tmp_path):
    path = tmp_path / "model.ckpt"
    tf.raw_ops.Save(filename=str(path), tensor_names=["w"], data=[tf.ones([40, 40])])
    document = analysed(path)
    [problem] = document.problems
    assert "V1 checkpoint" in problem.message
    assert not list(document.lens.tensors())


@pytest.mark.parametrize("form", ["plain", "snappy", "big-endian"])
def test_tensorflow_reads_what_we_write(tf, tmp_path, form):
    files = written(
        w=f"dtype: DT_FLOAT {shape(2, 2)} float_val: [1, 2, 3]",
        words=f'dtype: DT_STRING {shape(2)} string_val: ["ab", ""]',
    )
    if form == "snappy":
        files[".index"] = snappy_table(contents(files[".index"]), per_block=2)
    if form == "big-endian":
        data = np.array([1, 2, 3, 3], ">f4").tobytes()
        header = "num_shards: 1 endianness: BIG version { producer: 1 }"
        files = {".index": index_of({b"w": entry("DT_FLOAT", [2, 2], data)}, header), SHARD: data}
    for suffix, data in files.items():
        (tmp_path / f"c{suffix}").write_bytes(data)
    tensors = assert_reads_as_tensorflow_does(tf, tmp_path / "c")
    assert tensors["w"].array().tolist() == [[1, 2], [3, 3]]
