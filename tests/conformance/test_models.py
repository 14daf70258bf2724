"""What the model lenses say, against the official libraries."""

import inspect
import re
from collections import Counter
from math import prod

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from support import shared
from support.documents import analysed, tab
from support.models import facts, first_scene, look_everywhere, titles
from wirebook_explorer.core.jobs import finish


def parsed(message, path, document):
    if "text" in document.file.layers:
        return text_format.Parse(path.read_text(), message())
    return message.FromString(path.read_bytes())


def assert_counts(summary, ops):
    assert (summary["nodes"], summary["ops"]) == (len(ops), Counter(ops))


@pytest.mark.parametrize("name", shared.corpus_paths("tf-graphdef", "tf-metagraph"))
def test_graphs(corpus, name):
    document = analysed(corpus / name)
    is_meta = document.file.format_id == "tf-metagraph"
    message = parsed(MetaGraphDef if is_meta else GraphDef, corpus / name, document)
    nodes, summary = (message.graph_def if is_meta else message).node, document.summary()
    assert_counts(summary, [node.op for node in nodes])
    placeholders = [node.name for node in nodes if node.op.startswith("Placeholder")]
    assert [port["name"] for port in summary["inputs"]] == placeholders
    assert {n.name for n in nodes if n.op == "Const"} <= {t.name for t in document.lens.tensors()}
    look_everywhere(document)


@pytest.mark.parametrize("name", shared.corpus_paths("onnx-model"))
def test_onnx_models(corpus, name):
    model, document = onnx.load(corpus / name), analysed(corpus / name)
    graph, summary = model.graph, document.summary()
    assert_counts(summary, [node.op_type for node in graph.node])
    assert summary["opsets"] == {o.domain or "ai.onnx": o.version for o in model.opset_import}
    weights = {tensor.name: tensor.dims for tensor in graph.initializer}
    weights |= {tensor.values.name: tensor.dims for tensor in graph.sparse_initializer}
    if weights and "Constant" not in summary["ops"]:
        counted = summary["parameters"] + sum(summary.get("not_parameters", {}).values())
        assert counted == sum(map(prod, weights.values()))
    declared = [*(value for value in graph.input if value.name not in weights), *graph.output]
    for port, value in zip(summary["inputs"] + summary["outputs"], declared, strict=True):
        assert port["name"] == value.name
        if value.type.tensor_type.HasField("shape"):
            dims = value.type.tensor_type.shape.dim
            assert port["shape"] == [d.dim_param or d.dim_value or None for d in dims]
    look_everywhere(document)


@pytest.mark.heavy
@pytest.mark.parametrize("name", shared.corpus_paths("tf-savedmodel"))
def test_saved_models(corpus, tf, name):
    from tensorflow.python.saved_model.loader_impl import parse_saved_model

    folder = (corpus / name).parent
    meta_graph, document = parse_saved_model(str(folder)).meta_graphs[0], analysed(folder)
    summary = document.summary()

    def ports(infos):
        return [
            (key, tf.as_dtype(info.dtype).name, info.name or None, shape(info.tensor_shape))
            for key, info in sorted(infos.items())
        ]

    def shape(proto):
        return None if proto.unknown_rank else tf.TensorShape(proto).as_list()

    assert_counts(summary, [node.op for node in meta_graph.graph_def.node])
    assert summary["tags"] == meta_graph.meta_info_def.tags
    assert set(summary["signatures"]) == set(meta_graph.signature_def) - {"__saved_model_init_op"}
    for key, ours in summary["signatures"].items():
        theirs = meta_graph.signature_def[key]
        assert ours["method"] == theirs.method_name
        for side in ("inputs", "outputs"):
            found = [
                (p["name"], p["type"].removeprefix("sparse "), p["tensor"], p["shape"])
                for p in ours[side]
            ]
            assert found == ports(getattr(theirs, side))
    look_everywhere(document)


@pytest.fixture(scope="module")
def saved(tf, tmp_path_factory):
    """A model as today's TensorFlow saves it, the document for it, and the line of its MatMul."""

    class Model(tf.Module):
        def __init__(self):
            self.block = tf.Module()
            self.block.kernel = tf.Variable([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], name="kernel")
            self.steps = [tf.Variable(7, trainable=False)]

        @tf.function(input_signature=[tf.TensorSpec([None, 3], tf.float32, "x")])
        def predict(self, x):
            return {"y": tf.matmul(x, self.block.kernel)}

    model, folder = Model(), tmp_path_factory.mktemp("saved")
    options = tf.saved_model.SaveOptions(save_debug_info=True)
    tf.saved_model.save(model, str(folder), model.predict, options)
    line = inspect.unwrap(Model.predict).__code__.co_firstlineno + 2
    return model, analysed(folder), line


@pytest.mark.heavy
def test_the_object_graph_of_a_real_module(saved):
    model, document, _ = saved
    outline = tab(document, "Objects")
    rows = outline.rows(0, 100)
    labels = [row["label"] for row in rows]
    assert rows[labels.index("predict")]["value"].startswith(
        "((TensorSpec(shape=(None, 3), dtype=float32, name='x'),), {}) → "
        "{'y': TensorSpec(shape=(None, 2), dtype=float32"
    )
    assert rows[labels.index("steps") + 1]["value"] == "Variable: int32[] = 7"
    kernel = outline.inspect(labels.index("kernel"))["detail"].views[-1].tensor
    np.testing.assert_array_equal(kernel.array(), model.block.kernel.numpy())
    assert (document.summary()["parameters"], document.problems) == (7, [])


@pytest.mark.heavy
def test_real_debug_info_leads_to_the_line_that_made_a_node(saved):
    _, document, line = saved
    view = tab(document, "Graph").views[-1]
    scene = first_scene(view)
    card = scene["cards"][titles(scene).index("MatMul")]
    detail = finish(view.inspect(view.describe()["trail"][-1]["graph"], card["vertex"]))["detail"]
    assert card["rows"] == [["kernel", "[3×2]"]]
    assert re.search(rf"test_models\.py:{line}$", facts(detail)["Source"])


@pytest.mark.heavy
def test_a_trained_model_has_as_many_parameters_as_keras_counts(tf, tmp_path):
    model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(5)])
    model.compile("adam", "mse")
    model.optimizer.build(model.trainable_variables)
    tf.train.Checkpoint(model=model, optimizer=model.optimizer).save(str(tmp_path / "c/ckpt"))
    module = tf.Module()
    module.model, module.optimizer = model, model.optimizer
    tf.saved_model.save(module, str(tmp_path / "s"))
    for folder in "cs":
        summary = analysed(tmp_path / folder).summary()
        assert summary["parameters"] == model.count_params()
        assert summary["not_parameters"]["optimiser_state"] == 2 * model.count_params() + 2


@pytest.mark.heavy
def test_variables_of_open_shape_are_counted_as_saved(tf, tmp_path):
    module = tf.Module()
    module.rows = tf.Variable(np.ones((5, 4), "f"), shape=[None, 4])
    module.any = tf.Variable(np.ones((2, 3), "f"), shape=tf.TensorShape(None))
    tf.saved_model.save(module, str(tmp_path))
    assert analysed(tmp_path).summary()["parameters"] == 26
