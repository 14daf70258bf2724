"""The cost and the drawing of real models, against counts made by formula."""

from pathlib import Path

import pytest

from support.documents import analysed, tab
from support.models import facts, first_scene, table_rows
from wirebook_explorer.core.jobs import finish

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("file", ["model.onnx", "model_quantized.onnx"])
def test_minilm(file):
    from huggingface_hub import hf_hub_download

    document = analysed(Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")))
    assert document.summary()["macs"] is None
    batch, length, width, inner = 2, 128, 384, 1536
    document.model().choose_dims({"batch_size": batch, "sequence_length": length})
    attention = batch * length * (4 * width * width + 2 * length * width)
    summary = document.summary()
    assert summary["macs"] == 6 * (attention + batch * length * 2 * width * inner)
    cost = tab(document, "Cost")
    assert facts(cost)["Parameters"] == summary["parameters"] == 22_565_376
    layers = {row[0]: (row[2], row[4]) for row in table_rows(cost, "By layer")}
    weights = 4 * (width * width + width) + 2 * width
    assert layers["encoder.layer.3.attention"] == (f"{weights:,}", f"{attention:,}")
    cards = first_scene(finish(document.model().graph_view()))["cards"]
    scopes = [(card["title"], card.get("repeats")) for card in cards if card["kind"] == "scope"]
    assert (len(cards), scopes) == (11, [("embeddings", None), ("encoder.layer.0–5", 6)])


@pytest.mark.parametrize("form", ["frozen", "saved"])
def test_a_keras_model(form, tmp_path):
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [
            tf.keras.Input((16, 16, 3), batch_size=2),
            layers.Conv2D(8, 3, padding="same", name="plain"),
            layers.BatchNormalization(name="norm"),
            layers.DepthwiseConv2D(3, strides=2, depth_multiplier=2, name="depthwise"),
            layers.Conv2DTranspose(4, 2, strides=2, name="up"),
            layers.Flatten(),
            layers.Dense(10, name="last"),
        ],
        name="net",
    )
    spec, path = tf.TensorSpec((2, 16, 16, 3)), tmp_path / "model"
    if form == "saved":
        model.export(path, input_signature=[spec], verbose=False)
    else:
        frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(spec))
        path.write_bytes(frozen.graph.as_graph_def(add_shapes=True).SerializeToString())
    expected = {
        "plain": 2 * 16 * 16 * 8 * 3 * 3 * 3,
        "depthwise": 2 * 7 * 7 * 16 * 3 * 3,
        "up": 2 * 7 * 7 * 16 * 2 * 2 * 4,
        "last": 2 * 14 * 14 * 4 * 10,
    }
    document = analysed(path)
    assert document.summary()["macs"] == sum(expected.values())
    rows = table_rows(tab(document, "Cost"), "By layer")
    found = {name.rpartition("/")[2].removesuffix("_1"): cells for name, _, *cells in rows}
    for name, count in expected.items():
        assert found[name][::2] == [f"{model.get_layer(name).count_params():,}", f"{count:,}"]
