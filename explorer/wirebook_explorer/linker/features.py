"""Edition features, inherited from file to message to field. proto2 and proto3 are editions too."""

from __future__ import annotations

from functools import cache
from typing import Any

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import Edition, FeatureSet, FileDescriptorProto


def syntax_of(file: FileDescriptorProto) -> str:
    if file.syntax == "editions":
        return f"edition {Edition.Name(file.edition).removeprefix('EDITION_')}"
    return file.syntax or "proto2"


def file_features(file: FileDescriptorProto) -> FeatureSet:
    legacy = Edition.EDITION_PROTO3 if file.syntax == "proto3" else Edition.EDITION_PROTO2
    return inherited(_defaults(file.edition if file.syntax == "editions" else legacy), file)


def inherited(outer: FeatureSet, descriptor: Any) -> FeatureSet:
    """The features in force for any descriptor that has options."""
    if not (descriptor.HasField("options") and descriptor.options.HasField("features")):
        return outer
    features = FeatureSet()
    features.CopyFrom(outer)
    features.MergeFrom(descriptor.options.features)
    return features


@cache
def _defaults(edition: int) -> FeatureSet:
    """As `descriptor.proto` itself declares them."""
    features = FeatureSet()
    for feature in FeatureSet.DESCRIPTOR.fields:
        for default in sorted(feature.GetOptions().edition_defaults, key=lambda d: d.edition):
            if default.edition <= edition:
                text_format.Merge(f"{feature.name}: {default.value}", features)
    return features
