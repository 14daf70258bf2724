"""Reading a descriptor set as protoc or buf wrote it: binary or JSON, gzipped or not."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from wirebook_explorer.core.problems import InputError

_GZIP_SIGNATURE = b"\x1f\x8b"
_LARGEST_SET = 1 << 30

# A buf image is a descriptor set whose files each have one more message, with an import flag.
_BUF_EXTENSION = 8042
_BUF_IS_IMPORT = b"\x08\x01"


@dataclass(frozen=True, slots=True)
class DescriptorSet:
    files: list[FileDescriptorProto]
    as_json: list[dict[str, Any]]
    """The same files as they were written, if that was in JSON."""

    @classmethod
    def parse(cls, data: bytes) -> DescriptorSet:
        """Raises InputError. A JSON set lacks its custom options until `with_options` adds them."""
        parsed, as_json = FileDescriptorSet(), []
        try:
            if data.startswith(_GZIP_SIGNATURE):
                data = _decompressed(data)
            if not data.strip():
                raise InputError("this file is empty")
            if as_json := _json_files(data):
                json_format.ParseDict({"file": as_json}, parsed, ignore_unknown_fields=True)
            else:
                parsed.ParseFromString(data)
        except (DecodeError, json_format.ParseError, zlib.error, UnicodeDecodeError):
            parsed.Clear()
        names: list[object] = [file.name for file in parsed.file]
        if names and all(isinstance(name, str) and "." in name for name in names):
            return cls(list(parsed.file), as_json)
        reason = (
            "this is neither a .proto file nor a whole descriptor set; make one with "
            "`protoc --include_imports --include_source_info -o FILE` or `buf build -o FILE`"
        )
        raise InputError(reason)

    def with_options(self, pool: DescriptorPool) -> DescriptorSet:
        """A JSON set with its custom options, whose definitions must be in `pool`."""
        try:
            with_extensions = pool.FindMessageTypeByName(FileDescriptorSet.DESCRIPTOR.full_name)
        except KeyError:  # Without descriptor.proto there are no custom options.
            return self
        parsed = message_factory.GetMessageClass(with_extensions)()
        try:
            json_format.ParseDict({"file": self.as_json}, parsed, True, pool)
        except json_format.ParseError as error:
            reason = f"an option cannot be read: {error}"
            raise InputError(reason) from None
        files = FileDescriptorSet.FromString(parsed.SerializePartialToString()).file
        return DescriptorSet(list(files), self.as_json)

    def import_marks(self) -> dict[str, bool]:
        """Whether each file is there only as an import. buf says so, and protoc says nothing."""
        return {
            file.name: field.data.startswith(_BUF_IS_IMPORT)
            for file in self.files
            for field in cast("Iterable[Any]", UnknownFieldSet(file))
            if field.field_number == _BUF_EXTENSION and isinstance(field.data, bytes)
        } | {
            file["name"]: bool(mark.get("isImport"))
            for file in self.as_json
            if isinstance(mark := file.get("bufExtension"), dict)
        }


def _json_files(data: bytes) -> Any:
    """The value of `file`, if the data is a JSON object."""
    try:
        return json.loads(data).get("file", [])
    except (ValueError, AttributeError, RecursionError):
        return []


def _decompressed(data: bytes) -> bytes:
    """All of it or nothing, because the start of a set can pass for a set of fewer files."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    expanded = stream.decompress(data, _LARGEST_SET + 1)
    if len(expanded) > _LARGEST_SET:
        reason = "it expands to more than 1 GiB, the most that Wirebook decompresses"
    elif not stream.eof:
        reason = "its gzip data is cut short; copy or make the file again"
    else:
        return expanded
    raise InputError(reason)
