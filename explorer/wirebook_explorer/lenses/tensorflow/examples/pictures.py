"""The picture in a bytes value: an image file, or bare pixels, either of them perhaps in base64."""

from __future__ import annotations

import binascii
import re
from collections.abc import Mapping
from typing import NamedTuple

from wirebook_explorer.core.images import image_format, png, without_high_bytes
from wirebook_explorer.core.limits import MAX_PICTURE_BYTES
from wirebook_explorer.core.source import Source
from wirebook_explorer.lenses.tensorflow.examples import pixels
from wirebook_explorer.lenses.tensorflow.examples.features import INT64, Feature, FeatureList, Key
from wirebook_explorer.views.base import Image

_BASE64 = re.compile(rb"(?:data:image/[\w.+-]+;base64,)?(?P<start>[\w+/-]{32})")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_SIDE = re.compile(
    r"(?:.*[/_.-])?(?:(?P<height>height|rows)|(?P<width>width|cols)|(?P<channels>channels|depth))",
    re.IGNORECASE,
)
_FEWEST_PIXELS = 64
_HEAD_BYTES = 96


class Size(NamedTuple):
    height: int
    width: int
    channels: int | None = None

    def layouts(self, byte_count: int) -> list[pixels.Layout]:
        """The ways in which so many bytes could be pixels of this size.

        The channels only break ties: a record that declares three may hold a grey mask too.
        """
        pixel_bytes, spare = divmod(byte_count, self.height * self.width)
        if spare:
            return []
        return pixels.layouts(pixel_bytes, self.channels) or pixels.layouts(pixel_bytes, None)


class Picture(NamedTuple):
    """Recognised from its first bytes and its size; `load` reads the rest."""

    value: Source
    format: str
    base64_start: int | None
    size: Size | None = None
    """For bare pixels."""

    @property
    def label(self) -> str:
        what = f"{self.size.width}×{self.size.height} pixels" if self.size else self.format.upper()
        return what if self.base64_start is None else f"{what} in base64"

    def load(self, alt: str) -> Image | None:
        data = self.value.read(self.base64_start or 0, MAX_PICTURE_BYTES)
        if self.base64_start is not None:
            data = _from_base64(data)
        if self.size:
            if not (layouts := self.size.layouts(len(data))):
                return None
            shown = pixels.as_bytes(data, pixels.likeliest(layouts, data))
            data = png(shown, self.size.width, self.size.height, level=0)
        return Image(without_high_bytes(data), f"image/{self.format}", alt) if data else None


def declared_size(features: Mapping[Key, Feature | FeatureList]) -> Size | None:
    """The size of a record's bare pixels, from features named like `height` and `image/width`."""
    sides = {}
    for key, feature in features.items():
        match = _SIDE.fullmatch(key.name[-32:])
        if match and isinstance(feature, Feature) and feature.kind == INT64:
            sides[match.lastgroup] = max([0, *feature.numbers(1)])
    size = Size(sides.get("height", 0), sides.get("width", 0), sides.get("channels"))
    return size if size.height * size.width >= _FEWEST_PIXELS else None


def picture_in(value: Source, size: Size | None = None) -> Picture | None:
    if value.size > MAX_PICTURE_BYTES:
        return None
    head = value.read(0, _HEAD_BYTES)
    if format := image_format(head):
        return Picture(value, format, None)
    encoded = _BASE64.match(head)
    if encoded and (format := image_format(_from_base64(encoded["start"]))):
        return Picture(value, format, encoded.start("start"))
    if size is None:
        return None
    unpadded = value.size // 4 * 3 - value.read(max(value.size - 2, 0), 2).count(b"=")
    if value.size % 4 == 0 and size.layouts(unpadded) and _is_base64(value):
        return Picture(value, "png", 0, size)
    return Picture(value, "png", None, size) if size.layouts(value.size) else None


def _is_base64(value: Source) -> bool:
    return re.fullmatch(rb"[\w+/=-]*", value.read(0, 4096)) is not None


def _from_base64(text: bytes) -> bytes:
    try:
        return binascii.a2b_base64(text.translate(_FROM_URL_SAFE) + b"==")
    except binascii.Error:
        return b""
