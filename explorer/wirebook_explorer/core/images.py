"""Recognising the image files that a browser can show, and making one from bare pixels."""

from __future__ import annotations

import re
import struct
import zlib

from wirebook_explorer.core.limits import MAX_PICTURE_BYTES

PNG_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}
"""By the bytes in a pixel: grey, RGB and RGBA."""

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY_16 = re.compile(re.escape(_PNG_SIGNATURE) + rb"....IHDR(?P<sides>.{8})\x10\0{4}", re.DOTALL)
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
    return _png_file(rows, width, height, channels, level)


def without_high_bytes(file: bytes) -> bytes:
    """A 16-bit grey PNG whose values are all below 256 as an 8-bit one; any other file as it is.

    A browser shows only the high bytes. PNG filters each byte of a pixel apart from the other, so
    the low ones can be picked out while they are still filtered.
    """
    header = _GREY_16.match(file)
    if header is None:
        return file
    width, height = struct.unpack(">II", header["sides"])
    stride = 1 + 2 * width
    if not 0 < stride * height <= MAX_PICTURE_BYTES:
        return file
    try:
        data = zlib.decompressobj().decompress(_image_data(file), stride * height)
    except zlib.error:
        return file
    rows = [data[top : top + stride] for top in range(0, len(data), stride)]
    if len(data) < stride * height or any(row[1::2].strip(b"\0") for row in rows):
        return file
    return _png_file(b"".join(row[::2] for row in rows), width, height, 1, level=0)


def _image_data(file: bytes) -> bytes:
    """A PNG's compressed rows, from all the chunks that hold them."""
    pieces, start = [], len(_PNG_SIGNATURE)
    while start < len(file):
        end = start + 8 + int.from_bytes(file[start : start + 4])
        if file[start + 4 : start + 8] == b"IDAT":
            pieces.append(file[start + 8 : end])
        start = end + 4
    return b"".join(pieces)


def _png_file(rows: bytes, width: int, height: int, channels: int, level: int) -> bytes:
    """Each row starts with the number of its filter."""
    header = struct.pack(">IIBBxxx", width, height, 8, PNG_COLOUR_TYPES[channels])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, level), b"IEND")
    return _PNG_SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
