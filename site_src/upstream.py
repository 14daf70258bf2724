"""Sync the built-in schemas with the installed tensorflow, tensorboard, onnx and protobuf.

    python site_src/upstream.py [--check]

Those packages carry their schemas only as descriptors inside generated modules. This gathers them
into a descriptor set and runs `wirebook sync` on it. Afterwards, write the meanings that it lists
and update `[releases]` and `[upstream]` in wirebook.toml.

It also rewrites the signatures of TensorFlow's ops that the explorer falls back on.
"""

from __future__ import annotations

import json
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf import text_format
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from wirebook.cli import main
from wirebook_explorer.lenses.tensorflow.ops import op_list

# Generated module to the definitions taken from it. Beside each format's root message are those
# that no field's type leads to, because they are stored as integers or bytes.
ROOTS = {
    "tensorflow.core.example.example_pb2": ["Example", "SequenceExample"],
    "tensorflow.core.framework.variable_pb2": ["VariableDef"],
    "tensorflow.tsl.profiler.protobuf.xplane_pb2": ["XSpace"],
    "tensorflow.core.protobuf.config_pb2": ["RunMetadata"],
    "tensorflow.core.protobuf.fingerprint_pb2": ["FingerprintDef"],
    "tensorflow.core.protobuf.saved_model_pb2": ["SavedModel"],
    "tensorflow.core.protobuf.tensor_bundle_pb2": ["BundleHeaderProto", "BundleEntryProto"],
    "tensorflow.core.protobuf.trackable_object_graph_pb2": ["TrackableObjectGraph"],
    "tensorflow.core.util.event_pb2": ["Event"],
    "tensorflow.python.keras.protobuf.saved_metadata_pb2": ["SavedMetadata"],
    "tensorflow.python.training.checkpoint_state_pb2": ["CheckpointState"],
    "tensorboard.plugins.audio.plugin_data_pb2": ["AudioPluginData"],
    "tensorboard.plugins.histogram.plugin_data_pb2": ["HistogramPluginData"],
    "tensorboard.plugins.hparams.plugin_data_pb2": ["HParamsPluginData"],
    "tensorboard.plugins.image.plugin_data_pb2": ["ImagePluginData"],
    "tensorboard.plugins.scalar.plugin_data_pb2": ["ScalarPluginData"],
    "tensorboard.plugins.text.plugin_data_pb2": ["TextPluginData"],
    "onnx.onnx_ml_pb2": ["ModelProto", "TensorProto.DataType", "Version"],
    "onnx.onnx_data_pb2": ["MapProto", "OptionalProto.DataType", "SequenceProto.DataType"],
    "google.protobuf.descriptor_pb2": ["FileDescriptorSet"],
}

SIGNATURES = Path(op_list.__file__).with_name(op_list.SIGNATURES)
ARGUMENT_FACTS = {"name", "type", "type_attr", "number_attr", "type_list_attr", "is_ref"}
KEPT_OF_AN_OP = {
    "input_arg": ARGUMENT_FACTS,
    "output_arg": ARGUMENT_FACTS,
    "attr": {"name", "type", "default_value"},
}


def gather(file: FileDescriptor, files: dict[str, bytes]) -> None:
    if file.name not in files:
        files[file.name] = file.serialized_pb
        for dependency in file.dependencies:
            gather(dependency, files)


def drop_prose(file: FileDescriptorProto) -> None:
    """A few options hold sentences for the compiler to print, and no upstream wording is kept."""
    for field in (field for message in file.message_type for field in message.field):
        if field.options.feature_support.removal_error:
            field.options.ClearField("feature_support")


def sync(options: list[str]) -> None:
    files: dict[str, bytes] = {}
    for module, names in ROOTS.items():
        file = import_module(module).DESCRIPTOR
        gather(file, files)
        options = [*options, *(f"--root={file.package}.{name}" for name in names)]
    descriptors = FileDescriptorSet()
    for serialised in files.values():
        descriptors.file.add().ParseFromString(serialised)
        drop_prose(descriptors.file[-1])
    with TemporaryDirectory() as folder:
        upstream = Path(folder, "upstream.binpb")
        upstream.write_bytes(descriptors.SerializeToString())
        main(["sync", str(Path(__file__).parent), f"--from={upstream}", *options])


def op_signatures() -> str:
    """JSON with a line for each op: its names, types and defaults, as an OpDef in text format."""
    from tensorflow.core.framework.op_def_pb2 import OpDef, OpList
    from tensorflow.python.client import pywrap_tf_session as c_api

    texts = {}
    for op in OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList())).op:
        # Only some platforms' builds have these, and they make them after a graph is loaded.
        if op.name.lstrip("_").startswith("Mkl"):
            continue
        facts = {
            part: [
                {field.name: value for field, value in each.ListFields() if field.name in kept}
                for each in getattr(op, part)
            ]
            for part, kept in KEPT_OF_AN_OP.items()
        }
        texts[op.name] = text_format.MessageToString(OpDef(**facts), as_one_line=True)
    return json.dumps(texts, indent=2, sort_keys=True) + "\n"


def sync_ops(only_checks: bool) -> None:
    signatures = op_signatures()
    if not only_checks:
        SIGNATURES.write_text(signatures, encoding="utf-8", newline="\n")
    elif SIGNATURES.read_text(encoding="utf-8") != signatures:
        sys.exit(f"{SIGNATURES} differs from the installed TensorFlow's ops.")


if __name__ == "__main__":
    sync_ops("--check" in sys.argv)
    sync(sys.argv[1:])
