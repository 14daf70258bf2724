"""Sync the built-in schemas with the installed tensorflow, tensorboard, onnx and protobuf.

    python site_src/upstream.py [--check]

Those packages carry their schemas only as descriptors inside generated modules. This gathers them
into a descriptor set and runs `wirebook sync` on it. Afterwards, write the meanings that it lists
and update `[releases]` and `[upstream]` in wirebook.toml.
"""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from wirebook.cli import main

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


if __name__ == "__main__":
    sync(sys.argv[1:])
