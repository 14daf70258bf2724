"""The `.proto` files that many trees import, from their makers' packages when first needed."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from wirebook.assets import store
from wirebook.assets.fetch import fetch, location
from wirebook.assets.lock import Asset, locked
from wirebook.assets.store import Report

_PACKAGES = {
    "google/api/": "googleapis-common-protos",
    "google/longrunning/": "googleapis-common-protos",
    "google/rpc/": "googleapis-common-protos",
    "google/type/": "googleapis-common-protos",
    "validate/validate.proto": "protoc-gen-validate",
    "buf/validate/validate.proto": "protovalidate",
}
"""The start of an import path, and the locked package that has such files."""

_STORED_AS = {
    "google/longrunning/operations.proto": "google/longrunning/operations_proto.proto",
    "validate/validate.proto": "protoc_gen_validate-{version}.data/data/data/validate.proto",
    "buf/validate/validate.proto": "protovalidate/_gen/buf/validate/validate_pb.py",
}
"""The files that are not at their import paths within their wheels."""

_DESCRIPTOR_LITERAL = re.compile(r"file_desc\(\s*(b'.*'),")
# It follows the text, so that no line moves. A site shows it with the file's source.
_NOTICE = "\n// From {asset} ({asset.source}), under the Apache License, Version 2.0.\n"


@dataclass(frozen=True, slots=True)
class CommonImport:
    path: Path
    descriptor: bytes | None = None
    """A FileDescriptorProto, where the makers publish no source. No file is then at `path`."""


def common_import(name: str, report: Report) -> CommonImport | None:
    """The common file with this import path, if any. Raises BuildError if fetching fails."""
    package = next((one for start, one in _PACKAGES.items() if name.startswith(start)), None)
    if package is None:
        return None
    asset = locked()[package]
    member = _STORED_AS.get(name, name).replace("{version}", asset.version)
    if (content := _read_from_wheel(asset, member, report)) is None:
        return None
    path = location(asset) / name
    if member.endswith(".py"):
        # Generated code, which is searched as text and never run.
        [literal] = _DESCRIPTOR_LITERAL.findall(content.decode())
        return CommonImport(path, ast.literal_eval(literal))
    content += _NOTICE.format(asset=asset).encode()
    if not path.is_file() or path.read_bytes() != content:
        with store.exclusive("fetch"):
            store.keep(path, content)
    return CommonImport(path)


def _read_from_wheel(asset: Asset, member: str, report: Report) -> bytes | None:
    [content] = fetch(asset, report).values()
    with ZipFile(BytesIO(content)) as wheel:
        return wheel.read(member) if member in wheel.namelist() else None
