"""Zip archives and wheels whose bytes depend on nothing but the files in them."""

from __future__ import annotations

import hashlib
from base64 import urlsafe_b64encode
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from wirebook.assets.store import Files

_UNIX = 3


def pack(files: Files) -> bytes:
    """The archive of `files`. If they make a wheel, its RECORD is brought up to date."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in sorted((files | _record(files)).items()):
            entry = ZipInfo(name)
            entry.create_system = _UNIX
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(content: bytes) -> Files:
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _record(files: Files) -> Files:
    marker = next((name for name in files if name.endswith(".dist-info/WHEEL")), None)
    if marker is None:
        return {}
    record = marker.removesuffix("WHEEL") + "RECORD"
    lines = [
        f"{name},sha256={_digest(content)},{len(content)}\n"
        for name, content in sorted(files.items())
        if name != record
    ]
    return {record: "".join([*lines, f"{record},,\n"]).encode()}


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
