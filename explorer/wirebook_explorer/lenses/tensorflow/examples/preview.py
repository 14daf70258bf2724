"""A feature in a line of text, or in a table's cell."""

from __future__ import annotations

from itertools import islice

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FLOAT,
    UNSET,
    Feature,
    FeatureList,
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.pictures import Picture, Size, picture_in
from wirebook_explorer.views.table import Cell
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import is_text, shortest_float32

_SHOWN_VALUES = 10
_SHOWN_STEPS = 3
_SHOWN_CHARACTERS = 160
_SHOWN_BYTES = 8


def as_text(data: bytes, *, whole: bool = True) -> str | None:
    """None unless it is UTF-8 without control characters other than tabs and line ends."""
    return data.decode("utf-8", "ignore") if is_text(data, whole=whole) else None


def number_text(kind: str, number: float) -> str:
    return str(shortest_float32(number) if kind == FLOAT else number)


def bytes_text(value: Source, size: Size | None = None, *, quoted: bool = False) -> str:
    if picture := picture_in(value, size):
        return f"{picture.label}, {byte_size(value.size)}"
    head = value.read(0, 4 * _SHOWN_CHARACTERS + 4)
    text = as_text(head, whole=len(head) == value.size)
    if text is None:
        more = " …" if value.size > _SHOWN_BYTES else ""
        return f"{byte_size(value.size)}: {head[:_SHOWN_BYTES].hex(' ').upper()}{more}"
    text = shortened(text, _SHOWN_CHARACTERS).replace("\n", "↵")
    return f'"{text}"' if quoted or not text else text


def feature_text(
    value: Feature | FeatureList, size: Size | None = None, *, as_list: bool = False
) -> str:
    """One value bare, unless `as_list`, and any other number of them in brackets."""
    if isinstance(value, FeatureList):
        steps = [_values_text(step, size, _SHOWN_STEPS) for step in islice(value, _SHOWN_STEPS)]
        return f"{counted(len(value), 'step')}: {_bracketed(steps, len(value))}"
    length = value.length
    if length == 1 and value.kind == BYTES and not as_list:
        return bytes_text(value.runs[0], size)
    text = _values_text(value, size, _SHOWN_VALUES, as_list=as_list)
    return f"{text} ({length:,})" if length > _SHOWN_VALUES else text


def record_text(record: Node) -> str:
    features = features_of(record)
    texts = [
        f"{key.name}: {feature_text(features[key])}" for key in sorted(features)[:_SHOWN_VALUES]
    ]
    return shortened(_joined(texts, len(features)), _SHOWN_CHARACTERS)


def feature_cell(
    name: str,
    value: Feature | FeatureList,
    size: Size | None,
    *,
    as_list: bool = False,
    warning: bool = False,
) -> Cell:
    """With a thumbnail of its first value, if that is a picture."""
    picture = first_picture(value, size)
    image = picture.load(name) if picture else None
    text = feature_text(value, size, as_list=as_list)
    return Cell(text, place=value.place, image=image, warning=warning)


def first_picture(value: Feature | FeatureList, size: Size | None) -> Picture | None:
    feature = next(iter(value), None) if isinstance(value, FeatureList) else value
    if feature and feature.kind == BYTES and feature.runs:
        return picture_in(feature.runs[0], size)
    return None


def kind_of(value: Feature | FeatureList) -> str:
    """The kind of a feature's values. For a feature list, that of its first step."""
    if isinstance(value, FeatureList):
        return value[0].kind if len(value) else UNSET
    return value.kind


def _values_text(feature: Feature, size: Size | None, most: int, *, as_list: bool = False) -> str:
    if feature.kind == UNSET:
        return "(no list)"
    if feature.kind == BYTES:
        texts = [bytes_text(run, size, quoted=True) for run in feature.runs[: most + 1]]
    else:
        texts = [number_text(feature.kind, number) for number in feature.numbers(most + 1)]
    return texts[0] if len(texts) == 1 and not as_list else _bracketed(texts[:most], len(texts))


def _bracketed(texts: list[str], count: int) -> str:
    return f"[{_joined(texts, count)}]"


def _joined(texts: list[str], count: int) -> str:
    """The texts of the first few of `count` things, and an ellipsis if there are more."""
    return ", ".join([*texts, "…"] if count > len(texts) else texts)
