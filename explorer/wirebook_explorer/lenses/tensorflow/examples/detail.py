"""One record, one feature or one feature list, in full."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from wirebook_explorer.core.limits import MAX_LISTED_NUMBERS
from wirebook_explorer.core.source import Place, Slice
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    Feature,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.pictures import Size, declared_size, picture_in
from wirebook_explorer.lenses.tensorflow.examples.preview import (
    as_text,
    bytes_text,
    feature_cell,
    feature_text,
    first_picture,
    kind_of,
    number_text,
)
from wirebook_explorer.lenses.tensorflow.examples.spec import labels
from wirebook_explorer.rows.searching import searchable
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Download, Fact, Facts, Group, Later, Text
from wirebook_explorer.views.picture import PictureView
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.wire.node import Node

_MOST_PICTURES = 4
_MOST_FACTS = 100
_LONGEST_TEXT = 100_000
_INDEX = Column("Index", numeric=True, width=5)


def record_view(title: str, record: Node, notes: list[str]) -> View:
    """For the narrow detail pane: any `notes` on how it deviates, its pictures, its features."""
    features = features_of(record)
    size, names = declared_size(features), labels(features)
    views: list[View] = [Text(note, "warning") for note in notes[:_MOST_FACTS]]
    views += _pictures(features, size)
    if not 0 < len(features) <= _MOST_FACTS:
        return Group([*views, features_table(record)], title=title)
    facts = [_fact(label, features[key], size) for key, label in names.items()]
    return Group([*views, Facts("", facts)], title=title)


def features_table(record: Node) -> View:
    features = features_of(record)
    size, named = declared_size(features), list(labels(features).items())

    def row(index: int) -> Row:
        key, label = named[index]
        value = features[key]
        length = counted(len(value), "step") if isinstance(value, FeatureList) else value.length
        return Row([label, kind_of(value), length, feature_cell(label, value, size)], value.place)

    def detail(index: int) -> View:
        key, label = named[index]
        return values_view(label, features[key], size)

    def search_text(index: int) -> str:
        key, label = named[index]
        return f"{label}\n{kind_of(features[key])}\n{_all_text(features[key])}"

    columns = [
        Column("Feature", code=True, width=20),
        Column("Kind", code=True, width=6),
        Column("Length", numeric=True, width=8),
        Column("Values", code=True, width=60),
    ]
    return Table(
        "Features",
        columns,
        len(named),
        row,
        detail=detail,
        search_text=search_text,
        has_images=any(_has_picture(value, size) for value in features.values()),
        when_empty="It has no features.",
    )


def values_view(title: str, value: Feature | FeatureList, size: Size | None = None) -> View:
    if isinstance(value, FeatureList):
        return _steps_table(title, value, size)
    if value.kind != BYTES:
        return _numbers_table(title, value)
    if len(value.runs) == 1:
        return _bytes_view(title, value.runs[0], size)
    return _bytes_table(title, value, size)


def _fact(label: str, value: Feature | FeatureList, size: Size | None) -> Fact:
    text, kind = feature_text(value, size), kind_of(value)
    is_whole = isinstance(value, Feature) and "…" not in text and not _has_picture(value, size)
    if is_whole:
        return Fact(label, text, value.place, note=kind, code=True)
    if isinstance(value, Feature) and value.length > 1:
        kind = f"{value.length:,} × {kind}"
    link = Later(shortened(text, 36), lambda: values_view(label, value, size), "opened")
    return Fact(label, link, value.place, note=kind)


def _pictures(features: Mapping[Key, Feature | FeatureList], size: Size | None) -> list[View]:
    views: list[View] = []
    for key in sorted(features):
        picture = first_picture(features[key], size)
        image = picture.load(key.name) if picture else None
        if image:
            views.append(PictureView(image, features[key].place))
        if len(views) == _MOST_PICTURES:
            break
    return views


def _all_text(value: Feature | FeatureList) -> str:
    """What a search looks in, since a cell shows only the start."""
    from wirebook_explorer.lenses.tensorflow.examples.values import values_of

    return searchable(values_of(value))


def _has_picture(value: Feature | FeatureList, size: Size | None) -> bool:
    return first_picture(value, size) is not None


def _steps_table(title: str, steps: FeatureList, size: Size | None) -> View:
    def row(step: int) -> Row:
        feature = steps[step]
        return Row([step, feature_cell(title, feature, size)], feature.place)

    return Table(
        title,
        [Column("Step", numeric=True, width=5), Column("Values", code=True, width=40)],
        len(steps),
        row,
        detail=lambda step: values_view(f"{title}, step {step}", steps[step], size),
        search_text=lambda step: f"{step}\n{_all_text(steps[step])}",
        has_images=_has_picture(steps, size),
        when_empty="It has no steps.",
    )


def _numbers_table(title: str, feature: Feature) -> View:
    numbers, length = cache(lambda: feature.numbers(MAX_LISTED_NUMBERS)), feature.length
    if length > MAX_LISTED_NUMBERS:
        title += f": the first {MAX_LISTED_NUMBERS:,} of {length:,}"
    return Table(
        title,
        [_INDEX, Column("Value", numeric=True, code=True, note=feature.kind, width=20)],
        min(length, MAX_LISTED_NUMBERS),
        lambda index: Row([index, number_text(feature.kind, numbers()[index])], feature.place),
        when_empty="It has no values.",
    )


def _bytes_table(title: str, feature: Feature, size: Size | None) -> View:
    def row(index: int) -> Row:
        run = feature.runs[index]
        picture = picture_in(run, size)
        cell = Cell(bytes_text(run, size), image=picture.load(title) if picture else None)
        return Row([index, cell], _place(run))

    def search_text(index: int) -> str:
        run = feature.runs[index]
        return f"{index}\n{searchable(run.read(0, run.size))}"

    return Table(
        title,
        [_INDEX, Column("Value", code=True, note=BYTES, width=40)],
        len(feature.runs),
        row,
        detail=lambda index: _bytes_view(f"{title}[{index}]", feature.runs[index], size),
        search_text=search_text,
        has_images=_has_picture(feature, size),
        when_empty="It has no values.",
    )


def _bytes_view(title: str, value: Slice, size: Size | None) -> View:
    label = f"Save its {byte_size(value.size)}"
    save = Download(label, "value.bin", lambda: value.chunks(0, value.size))
    picture = picture_in(value, size)
    if picture and (image := picture.load(title)):
        name = f"picture.{picture.format}"
        views = [
            PictureView(image, _place(value)),
            Download("Save the picture", name, lambda: iter([image.data])),
        ]
        # The picture may have been scaled or converted to be seen.
        is_as_stored = image.data == value.read(0, value.size)
        return Group(views if is_as_stored else [*views, save], title=title)
    text = as_text(value.read(0, _LONGEST_TEXT), whole=value.size <= _LONGEST_TEXT)
    if text and value.size > _LONGEST_TEXT:
        text += "…"
    return Group([Text(text or bytes_text(value), "code", place=_place(value)), save], title=title)


def _place(value: Slice) -> Place:
    return value.place(0, value.size)
