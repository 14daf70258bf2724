"""Copies of descriptors for the protobuf library, which refuses a few things that protoc accepts.

The model is made from the originals, so pages and decoding still have what the schemas say.
"""

from __future__ import annotations

import sys

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from wirebook_explorer.linker.nodes import default_json_name, messages_in

_SMALLEST_NORMAL: dict[int, float] = {
    FieldDescriptorProto.TYPE_FLOAT: 2.0**-126,
    FieldDescriptorProto.TYPE_DOUBLE: sys.float_info.min,
}


def loadable(file: FileDescriptorProto) -> FileDescriptorProto:
    """A copy that the library accepts, without the comments, for which it has no use."""
    copy = FileDescriptorProto()
    copy.CopyFrom(file)
    copy.ClearField("source_code_info")
    fields = list(copy.extension)
    for _, message in messages_in(copy):
        fields += [*message.field, *message.extension]
        if _has_shared_names(message):
            message.options.deprecated_legacy_json_field_conflicts = True
    for field in filter(_has_subnormal_default, fields):
        field.ClearField("default_value")
    return copy


def _has_shared_names(message: DescriptorProto) -> bool:
    """Whether one field's JSON name is another's name or JSON name."""
    spellings = ({one.name, one.json_name or default_json_name(one.name)} for one in message.field)
    names = [name for spelling in spellings for name in spelling]
    return len(set(names)) < len(names)


def _has_subnormal_default(field: FieldDescriptorProto) -> bool:
    smallest = _SMALLEST_NORMAL.get(field.type)
    try:
        return smallest is not None and 0 < abs(float(field.default_value or 0)) < smallest
    except ValueError:  # The library refuses such a default itself.
        return False
