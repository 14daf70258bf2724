"""Joining shards into data sets, and event logs into one set of runs."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File, StreamFile, UnknownFile
from wirebook_explorer.items import shard_names
from wirebook_explorer.items.folder import Folder, is_hidden
from wirebook_explorer.items.item import Item
from wirebook_explorer.schema.model import Message


def join_shards(files: list[File], others: Sequence[File], folder: Folder) -> Iterator[Item]:
    """The data sets among `files`, which all could be shards of one. Most often there is one.

    `others` are the rest of the folder's files, of which some may be shards gone wrong.
    """
    while files:
        model = _commonest(files, folder)
        alike = {file.name: read for file in files if (read := _read_like(file, model, folder))}
        files = [file for file in files if file.name not in alike]
        members = [folder.keep(file) for file in alike.values()]
        strays = _strays_of(members, [*files, *others])
        files = [file for file in files if file not in strays]
        names = list(alike)
        path = (
            names[0]
            if len(names) + len(strays) == 1
            else shard_names.pattern_for([*names, *(f.name for f in strays)])
        )
        item = _joined(path, members, strays)
        item.split = shard_names.split_of(names[0])
        item.problems += shard_names.missing_shards(item.files, folder.is_asked_for)
        yield item


def join_runs(files: list[File], others: Sequence[File]) -> Item:
    """A run is a folder, however deep it lies and whatever its name starts with."""
    format = files[0].format
    strays = [f for f in others if format and format.matches_name(f.name) and not is_hidden(f.name)]
    folders = [file.name.rpartition("/")[0] + "/" for file in files]
    common = posixpath.commonprefix(folders).rpartition("/")[0]
    return _joined(common or ".", files, strays)


def _joined(path: str, members: Sequence[File], strays: Sequence[File]) -> Item:
    first = members[0]
    return Item(
        path=path,
        members=[file.name for file in members],
        format_id=first.format_id,
        format=first.format,
        message=first.message.full_name if first.message else None,
        companions=[file.name for file in strays],
        problems=[problem for file in strays for problem in _stray_problems(file, first)],
    )


def _commonest(files: Sequence[File], folder: Folder) -> File:
    """A file of the kind that most of them can be read as. One without records has no say."""
    telling = [f for f in files if not (isinstance(f, StreamFile) and f.is_empty)] or list(files)
    counts = Counter((file.format_id, file.message) for file in telling)
    models = {(file.format_id, file.message): file for file in reversed(telling)}

    def reach(kind: tuple[str, Message | None]) -> int:
        return sum(
            counts[other] for other in counts if _read_like(models[other], models[kind], folder)
        )

    return models[max(counts, key=lambda kind: (reach(kind), counts[kind]))]


def _read_like(file: File, model: File, folder: Folder) -> File | None:
    """The file read as `model` is, if it can be: every Example is a SequenceExample too."""
    if (file.format_id, file.message) == (model.format_id, model.message):
        return file
    if not isinstance(file, StreamFile) or file.layers[-1:] != model.layers[-1:]:
        return None
    could_be = (
        file.format is model.format
        and model.message
        and folder.identifier.fits(file, model.message)
    )
    if not could_be and not file.is_empty:
        return None
    return replace(file.read_as(model.format, model.message), reasons=model.reasons)


def _strays_of(members: Sequence[File], others: Sequence[File]) -> list[File]:
    """The files that are named as these shards are, but are something else."""
    shapes = {shard_names.shape_of(file.name) for file in members}
    suffixes = {posixpath.splitext(file.name)[1] for file in members}
    format, data_set = members[0].format, shard_names.data_set_of(members[0].name)

    def is_stray(file: File) -> bool:
        if shard_names.shape_of(file.name) in shapes:
            return shard_names.data_set_of(file.name) == data_set
        is_named = (
            format
            and format.is_named_by(file.name)
            and posixpath.splitext(file.name)[1] in suffixes
        )
        is_unreadable = isinstance(file, UnknownFile) and not is_hidden(file.name)
        return bool(is_named and is_unreadable) and shard_names.data_set_of(file.name) == data_set

    return list(filter(is_stray, others))


def _stray_problems(file: File, member: File) -> list[Problem]:
    if isinstance(file, UnknownFile):
        # An empty one is a shard or a run that had nothing to write.
        return [replace(p, severity="warning") if p.code == "empty" else p for p in file.problems]
    why = (
        f"This file holds {_kind(file)}, but those that it is named like hold {_kind(member)}. "
        "It is left out; open it by itself to read it."
    )
    return [Problem("error", "other-kind", why, file.name)]


def _kind(file: File) -> str:
    return file.message.full_name if file.message else "no known message"
