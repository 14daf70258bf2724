"""What a user would write in place of `wirebook decode`. It imports nothing of Wirebook's.

python official_decode.py DESCRIPTOR_SET MESSAGE FILE
"""

import struct
import sys
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory


def message_class(descriptors, name):
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors).file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def messages(make, path):
    """A file's one message, or a TFRecord's, whose checksums are not verified."""
    data, at = path.read_bytes(), 0
    if path.suffix != ".tfrecord":
        yield make.FromString(data)
        return
    while at < len(data):
        (size,) = struct.unpack_from("<Q", data, at)
        yield make.FromString(data[at + 12 : at + 12 + size])
        at += 16 + size


if __name__ == "__main__":
    make = message_class(Path(sys.argv[1]).read_bytes(), sys.argv[2])
    for message in messages(make, Path(sys.argv[3])):
        sys.stdout.write(json_format.MessageToJson(message, indent=None) + "\n")
