"""Recognising the image files that a browser can show, and making one from bare pixels."""

from __future__ import annotations

import re
import struct
import zlib

PNG_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}
"""By the bytes in a pixel: grey, RGB and RGBA."""

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_SIGNATURES = {
    "png": re.compile(re.escape(_PNG_SIGNATURE)),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8[79]a"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "bmp": re.compile(rb"BM....\0\0\0\0..\0\0", re.DOTALL),
}


def image_format(head: bytes) -> str | None:
    """What follows `image/` in the media type of a file that starts like this."""
    return next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)


def png(pixels: bytes, width: int, height: int, level: int = zlib.Z_DEFAULT_COMPRESSION) -> bytes:
    """Empty unless the pixels are rows of one, three or four bytes to a pixel."""
    channels, spare = divmod(len(pixels), height * width)
    if spare or channels not in PNG_COLOUR_TYPES:
        return b""
    stride = width * channels
    rows = b"".join(b"\0" + pixels[top : top + stride] for top in range(0, len(pixels), stride))
    header = struct.pack(">IIBBxxx", width, height, 8, PNG_COLOUR_TYPES[channels])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, level), b"IEND")
    return _PNG_SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
