"""Gathering a folder's files into items, so that every file is in one."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.identify.files import File, StreamFile, UnknownFile
from wirebook_explorer.identify.lookalikes import likeness
from wirebook_explorer.items import data_sets, shard_names
from wirebook_explorer.items.folder import Folder, is_hidden
from wirebook_explorer.items.item import Conventions, Item
from wirebook_explorer.schema.formats import Format

ConventionsOf: TypeAlias = Callable[[Format | None], Conventions]

_SAMPLED_PER_SUFFIX = 64
"""When so many files with one suffix are all unrecognised, the rest of them are not opened."""
_MOST_LISTED_APART = 12
"""More unrecognised files than this, in one folder and with one suffix, are one item."""


def list_items(folder: Folder, conventions_of: ConventionsOf) -> Job[list[Item]]:
    """The readable ones first: the shallowest, then in the order that formats are declared in."""
    files, companions, unopened = yield from _identify_main_files(folder, conventions_of)
    items = list(_joined_items(files, folder, conventions_of))
    joined = {name for item in items for name in item.files}
    for file in files:
        format = _format_of(file, folder)
        if file.name not in joined and (format or not isinstance(file, UnknownFile)):
            items.append(item_of(file, format, conventions_of(format), companions[file.name]))
        elif file.name not in joined:
            unopened.append(file.name)
    items += _unrecognised_items(unopened)
    order = list(folder.schema.formats)

    def place(item: Item) -> tuple[object, ...]:
        first = item.members[0]
        rank = order.index(item.format.id) if item.format else len(order)
        return not item.is_readable, item.format is None, first.count("/"), rank, first

    return sorted(items, key=place)


def item_of(
    file: File, format: Format | None, conventions: Conventions, companions: list[str]
) -> Item:
    return Item(
        path=conventions.path_of(file.name),
        members=[file.name],
        format_id=file.format_id,
        format=format,
        message=file.message.full_name if file.message else None,
        companions=companions,
    )


def companions_of(file: File, conventions: Conventions, folder: Folder) -> list[str]:
    names = dict.fromkeys(conventions.companions(file.name, folder))
    return [name for name in names if name in folder.sources and name != file.name]


def _identify_main_files(
    folder: Folder, conventions_of: ConventionsOf
) -> Job[tuple[list[File], dict[str, list[str]], list[str]]]:
    """The files that are no other's companion, the companions of each, and those not opened."""
    formats = list(folder.schema.formats.values())
    ranks = _ranks(folder.sources, formats)
    companions: dict[str, list[str]] = {}
    claimed: set[str] = set()
    unopened: list[str] = []
    opened, recognised = Counter[str](), Counter[str]()
    # Formats are declared with owners before their companions, which then need not be opened.
    for done, name in enumerate(sorted(ranks, key=ranks.__getitem__)):
        suffix = _suffix(name)
        if name in claimed:
            continue
        is_unnamed = ranks[name] == len(formats)
        if (
            is_unnamed
            and suffix
            and opened[suffix] >= _SAMPLED_PER_SUFFIX
            and not recognised[suffix]
        ):
            unopened.append(name)
            continue
        yield Progress("Looking at files", done, len(ranks))
        file = folder.file(name)
        opened[suffix] += 1
        recognised[suffix] += not isinstance(file, UnknownFile)
        companions[name] = companions_of(file, conventions_of(_format_of(file, folder)), folder)
        claimed.update(companion for companion in companions[name] if not companions.get(companion))
        if done >= _MOST_LISTED_APART:
            file.source.release()
    files = [folder.file(name) for name in sorted(companions) if name not in claimed]
    return files, companions, [name for name in unopened if name not in claimed]


def _ranks(names: Iterable[str], formats: list[Format]) -> dict[str, int]:
    """For each name, the index of the first format that it, or the first name like it, suggests."""
    ranks, by_shape = {}, dict[bytes, int]()
    for name in names:
        if (shape := likeness(name)) not in by_shape:
            named = (rank for rank, format in enumerate(formats) if format.matches_name(name))
            by_shape[shape] = next(named, len(formats))
        ranks[name] = by_shape[shape]
    return ranks


def _format_of(file: File, folder: Folder) -> Format | None:
    """Its format or, if it is not recognised, one whose files have just such a name."""
    if not isinstance(file, UnknownFile):
        return file.format
    for format in folder.schema.formats.values():
        # A pattern that is open at its end also matches checksums and notes about such a file.
        is_open_ended = format.is_named_by(f"{file.name}.txt")
        if format.is_named_by(file.name) and not is_open_ended:
            return format
    return None


def _joined_items(
    files: list[File], folder: Folder, conventions_of: ConventionsOf
) -> Iterator[Item]:
    runs: dict[str, list[File]] = defaultdict(list)
    shards: dict[tuple[str, ...], list[File]] = defaultdict(list)
    others: list[File] = []
    for file in files:
        joins = conventions_of(file.format).joins
        if joins == "runs":
            runs[file.format_id].append(file)
        elif is_hidden(file.name) or isinstance(file, UnknownFile):
            others.append(file)
        elif joins == "shards":
            shards[shard_names.data_set_of(file.name)].append(file)
        elif isinstance(file, StreamFile) and not (file.format and file.format.lens):
            # Nothing says that such files come in sets, unless their names differ only by number.
            shards[(shard_names.shape_of(file.name), *shard_names.data_set_of(file.name))].append(
                file
            )
        else:
            others.append(file)
    shard_shapes = {shard_names.shape_of(file.name) for files in shards.values() for file in files}
    for logs in runs.values():
        misplaced = [
            log
            for log in (logs if shard_shapes else ())
            if shard_names.shape_of(log.name) in shard_shapes and not _is_named_as_it_is(log)
        ]
        others += misplaced
        if logs := [log for log in logs if log not in misplaced]:
            yield data_sets.join_runs(logs, others)
    for members in shards.values():
        yield from data_sets.join_shards(members, others, folder)


def _is_named_as_it_is(file: File) -> bool:
    return bool(file.format and file.format.matches_name(file.name))


def _unrecognised_items(names: Iterable[str]) -> Iterator[Item]:
    groups: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names):
        groups[posixpath.join(posixpath.dirname(name), f"*{_suffix(name)}")].append(name)
    for pattern, group in groups.items():
        if len(group) > _MOST_LISTED_APART:
            yield Item(path=pattern, members=group)
        else:
            yield from (Item(path=name, members=[name]) for name in group)


def _suffix(name: str) -> str:
    """As `posixpath.splitext` gives it, several times sooner."""
    _, dot, suffix = name.rpartition("/")[2].lstrip(".").rpartition(".")
    return dot and dot + suffix
