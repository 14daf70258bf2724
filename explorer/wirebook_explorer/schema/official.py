"""The same schemas as classes of the official protobuf library, which is loaded only if needed."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from wirebook_explorer.schema.model import Schema

if TYPE_CHECKING:
    from google.protobuf.descriptor_pool import DescriptorPool
    from google.protobuf.message import Message as OfficialMessage


def message_class(schema: Schema, full_name: str) -> type[OfficialMessage]:
    from google.protobuf import message_factory

    return message_factory.GetMessageClass(descriptor_pool(schema).FindMessageTypeByName(full_name))


@lru_cache(maxsize=4)
def descriptor_pool(schema: Schema) -> DescriptorPool:
    """A pool that is private to these schemas."""
    from google.protobuf.descriptor_pb2 import FileDescriptorSet
    from google.protobuf.descriptor_pool import DescriptorPool

    pool = DescriptorPool()
    for file in FileDescriptorSet.FromString(schema.descriptors).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool
