"""Signatures, faults and shapes of TensorFlow's ops, against TensorFlow."""

import runpy

import pytest

from support import shared
from support.documents import analysed
from wirebook.disk.locations import builtin_site
from wirebook_explorer.core.jobs import finish

GRAPHS = shared.corpus_paths("tf-graphdef", "tf-metagraph", "tf-savedmodel")


def compared(tf, document, graph_def, **dims):
    """Hold each tensor to TensorFlow's account of it, and return those of which that says more."""
    model = document.lens.model
    model.choose_dims(dims)
    ours, vaguer = finish(model.shapes.wait()).values[model.main], []
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    for tensor in (each for op in graph.get_operations() for each in op.outputs):
        if tensor.value_index >= 64 and not tensor.consumers():
            continue
        type, shape = ours[tensor.name]
        assert type == tensor.dtype.name, tensor.name
        assert tensor.shape.is_compatible_with(shape), tensor.name
        if tensor.shape.rank is not None and shape != tensor.shape.as_list():
            vaguer += [] if tf.TensorShape(shape).is_subtype_of(tensor.shape) else [tensor.name]
    return vaguer


@pytest.mark.heavy
def test_the_signatures_are_those_of_the_installed_tensorflow():
    upstream = runpy.run_path(str(builtin_site() / "upstream.py"))
    assert upstream["SIGNATURES"].read_text(encoding="utf-8") == upstream["op_signatures"]()


@pytest.mark.parametrize("name", GRAPHS)
def test_no_graph_in_the_corpus_is_called_invalid(corpus, name):
    assert "invalid-graph" not in {problem.code for problem in analysed(corpus / name).problems}


@pytest.mark.heavy
@pytest.mark.parametrize("name", GRAPHS)
def test_no_type_or_shape_in_the_corpus_disagrees(tf, corpus, name):
    document = analysed(corpus / name)
    node = document.lens.model.graph_def
    data = b"".join(node.source.read(body, end - body) for *_, body, end, _ in node.pieces)
    try:
        compared(tf, document, tf.compat.v1.GraphDef.FromString(data))
    except tf.errors.NotFoundError:
        pytest.skip("it has a custom op")


@pytest.mark.heavy
def test_every_shape_of_a_frozen_mobilenet_is_exact(tf):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    model = tf.keras.applications.MobileNetV2((96, 96, 3), alpha=0.35, weights=None)
    traced = tf.function(lambda x: model(x)).get_concrete_function(tf.TensorSpec([None, 96, 96, 3]))
    graph_def = convert_variables_to_constants_v2(traced).graph.as_graph_def()
    document = analysed(graph_def.SerializeToString())
    assert (document.problems, compared(tf, document, graph_def)) == ([], [])
    graph_def.node[0].attr["shape"].shape.dim[0].size = 3
    assert compared(tf, document, graph_def, **{"x[0]": 3}) == []
    assert document.summary()["outputs"][0]["shape"] == [3, 1000]


def every_rule(tf, x, image):
    """Results of each op that has a rule, for `x` of [2, 6, 4] and an `image` of [2, 11, 9, 4]."""
    raw, size = tf.raw_ops, tf.shape(x)
    kernel, volume = tf.ones([3, 2, 4, 5]), image[:, None]
    scale, sizes = tf.ones([4]), tf.unstack(size)
    for padding in ("SAME", "VALID", [[0, 0], [1, 2], [0, 1], [0, 0]]):
        yield tf.nn.conv2d(image, kernel, [2, 3], padding)
        yield tf.nn.conv2d(image, kernel, 1, padding, dilations=[2, 3])
        yield tf.nn.depthwise_conv2d(image, kernel, [1, 2, 2, 1], padding)
        yield tf.nn.max_pool2d(image, [3, 2], 2, padding)
    yield tf.nn.conv3d(volume, kernel[None], [1, 1, 2, 2, 1], "VALID")
    yield tf.nn.avg_pool3d(volume, [1, 2, 3], 2, "SAME")
    yield tf.nn.avg_pool2d(image, 4, 3, "VALID")
    yield tf.image.resize(image, size[1:])
    yield tf.compat.v1.nn.fused_batch_norm(image, scale, scale)[0]
    yield tf.matmul(x[0], x[1], transpose_a=True)
    yield tf.matmul(x[0], x[1], transpose_b=True)
    yield tf.matmul(x, x[:1], adjoint_a=True)
    yield tf.matmul(x, x[0], adjoint_b=True)
    yield raw.Einsum(inputs=[x, kernel[0]], equation="...c,hcd->h...d")
    yield raw.Einsum(inputs=[x, x], equation="bik,bjk->bji")
    yield tf.nn.conv2d_transpose(image, tf.ones([3, 3, 5, 4]), [size[0], 22, 18, 5], 2)
    yield from (tf.slice(x, [0, 2, 1], [-1, -1, 2]), tf.reduce_sum(x, tf.range(1, 3)))
    yield tf.where(x[:, :1] > 0, x, x[0, :, :1] + scale)
    yield tf.add_n([x, tf.nn.softmax(x), tf.nn.bias_add(x, scale)])
    yield from (tf.reduce_mean(x, [0, -1], keep) for keep in (True, False))
    yield from (tf.argmax(x, -2), tf.size(x), tf.fill(size, 1.0), tf.random.normal(size[1:]))
    yield from (tf.reshape(x, [size[0], -1, 2]), tf.reshape(x, tf.concat([size[:1], [-1]], 0)))
    yield tf.broadcast_to(scale, tf.cast(tf.stack([sizes[1], sizes[0], 4]), tf.int64))
    yield from (tf.transpose(x, [2, 0, 1]), tf.expand_dims(x, -1), tf.squeeze(volume, 1))
    yield from (tf.squeeze(x[:1]), tf.pad(x, [[0, 1], [2, 3], [0, 0]]), tf.tile(x, [1, 2, 3]))
    yield from (tf.concat([x, x[:, :2]], -2), tf.stack([x, x, x], -1), *tf.split(x, 3, 1))
    yield from (*tf.unstack(x, axis=2), *tf.identity_n([x, image]), *tf.shape_n([x, image]))
    yield from (tf.gather(x, [[0, 1, 0]], axis=1), tf.gather(x, [[0], [1]], axis=2, batch_dims=1))
    yield from (x[..., None, 1:3], x[None, -1, ::-2], x[:, 5:1:-3, ...], x[1, ..., 9:], x[-9:9])
    yield from (raw.EnsureShape(input=x, shape=[None, 6, None]), tf.stop_gradient(x))


@pytest.mark.heavy
@pytest.mark.parametrize("batch", [2, None])
def test_each_rule_gives_the_shape_that_running_the_op_does(tf, batch):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [batch, 6, 4], "x")
        image = tf.compat.v1.placeholder(tf.float32, [batch, 11, 9, 4], "image")
        results = list(every_rule(tf, x, image))
        with tf.compat.v1.Session() as session:
            fed = {each: session.run(tf.ones([2, *each.shape[1:]])) for each in (x, image)}
            arrays = session.run(results, fed)
    document = analysed(graph.as_graph_def().SerializeToString())
    ours = finish(document.lens.model.shapes.wait()).values[document.lens.model.main]
    for tensor, array in zip(results, arrays, strict=True):
        type, shape = ours[tensor.name]
        assert type == array.dtype.name
        if batch:
            assert shape == list(array.shape), tensor.name
        assert tf.TensorShape(shape).is_compatible_with(array.shape), tensor.name
    assert document.problems == []


@pytest.mark.heavy
def test_every_rule_is_for_a_real_op(tf):
    from tensorflow.python.framework import op_def_registry

    from wirebook_explorer.lenses.tensorflow.ops.rules import RULES

    assert [op for op in RULES if op_def_registry.get(op) is None] == []
