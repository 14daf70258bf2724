"""What the user handed over: a file, a folder or an archive. Documents are opened from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from wirebook_explorer.core.jobs import Job, finish
from wirebook_explorer.core.problems import ChoiceError, Problem, ReadError, fault_of
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.wording import counted, listed_briefly
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import File, StreamFile, UnknownFile
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.identify.lookalikes import Lookalikes
from wirebook_explorer.identify.request import Request
from wirebook_explorer.items.archives import Archive, open_archive
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.items.item import Conventions, Export, Item
from wirebook_explorer.items.listing import item_of, list_items
from wirebook_explorer.items.selection import Selection, Selector
from wirebook_explorer.lenses import lens_of, load_lens
from wirebook_explorer.rows.shards import ShardRunner, run_here
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.node import Node

_MEMBERS_NAMED = 5
_ARCHIVES_TRIED = 16
_FEW_FILES = 16
"""So few are looked into at once, since that takes no time that would be noticed."""


class Contents:
    def __init__(
        self,
        schema: Schema,
        sources: Iterable[Source],
        *,
        is_folder: bool = False,
        find_nearby: Callable[[str], Source | None] | None = None,
        problems: Sequence[Problem] = (),
        presumes: bool = False,
        pattern: str | None = None,
    ) -> None:
        """Several sources are always a folder. `problems` are those met while listing it.

        If it `presumes`, many shards or runs are taken for what their names suggest. A document is
        then a first view, which `Document.corrected` checks. If a `pattern` chose the sources,
        they are read as one where they are of one format.
        """
        self.schema = schema
        sources = list(sources) or [BytesSource(b"")]
        self._identifier = Identifier(schema, _run_check)
        self._presumes = presumes and len(sources) > _FEW_FILES
        self._by_content = Lookalikes(self._identifier, Request(), presumes=self._presumes)
        self._folder = Folder(self._identifier, sources, find_nearby, self._by_content, pattern)
        self._afresh = partial(
            Contents, schema, sources, find_nearby=find_nearby, problems=problems, pattern=pattern
        )
        self._is_folder = is_folder or len(sources) > 1
        self._problems = list(problems)
        self._items: list[Item] | None = None
        self._unreadable_archives: set[str] = set()

    def open(
        self,
        request: Request,
        item: str | None = None,
        export: Export | None = None,
        run_shards: ShardRunner = run_here,
    ) -> Job[Document]:
        """`export` is what the item must hold, if `item` names none. Raises ChoiceError."""
        items = yield from self._list(item)
        as_asked = None
        if request != Request():
            as_asked = Lookalikes(self._identifier, request, presumes=self._presumes)
        if items:
            selection = Selector(items, self._folder, _conventions_of).select(
                item, request.choice, export
            )
            files = [self._read(name, as_asked) for name in selection.item.members]
        else:
            [name] = self._folder.sources
            if item not in (None, name):
                raise ChoiceError(
                    "item", "The input is a single file, so it has no items to choose from."
                )
            files = [self._read(name, as_asked)]
            selection = Selection(item_of(files[0], files[0].format, Conventions(), []))
        if isinstance(files[0], StreamFile) and files[0].is_lookalike:
            files[0].reasons = self._identifier.identify(files[0].stored, request).reasons

        def correct() -> Job[Document | None]:
            for lookalikes in filter(None, (self._by_content, as_asked)):
                if not (yield from lookalikes.confirm()):
                    return (yield from self._afresh().open(request, item, export, run_shards))
            return None

        return Document(
            self._folder,
            selection,
            files,
            items=items,
            folder_problems=self._problems,
            run_shards=run_shards,
            correct=correct,
        )

    def _read(self, name: str, as_asked: Lookalikes | None) -> File:
        """Listing went by content alone, which is enough unless the user has said more."""
        if as_asked is None or name in self._unreadable_archives:
            return self._folder.file(name)
        return self._folder.keep(as_asked.identify(self._folder.source(name)))

    def _list(self, wanted: str | None) -> Job[list[Item]]:
        """No items for a single file. An archive within a folder is unpacked only when needed."""
        if self._items is None:
            self._items = (
                (yield from list_items(self._folder, _conventions_of)) if self._is_folder else []
            )
        unknown = [name for item in self._items if not item.is_readable for name in item.members]
        if not self._is_folder:
            yield from self._unpack(next(iter(self._folder.sources)), "")
        elif wanted is not None:
            for name in unknown:
                if f"{wanted}/".startswith(f"{name}/"):
                    yield from self._unpack(name, f"{name}/")
        elif not any(item.is_readable for item in self._items):
            for name in unknown[:_ARCHIVES_TRIED]:
                yield from self._unpack(name, f"{name}/")
        return self._items

    def _unpack(self, name: str, prefix: str) -> Job[None]:
        """If this file is an archive that holds anything readable, put its members in its place."""
        source, archive = self._folder.sources[name], None
        with suppress(ReadError):
            archive = yield from open_archive(source, prefix)
        if archive is None:
            return
        others = (other for other in self._folder.sources.values() if other is not source)
        folder = Folder(self._identifier, [*others, *archive.members])
        items = yield from list_items(folder, _conventions_of)
        inside = [item for item in items if item.members[0].startswith(prefix)]
        if any(item.is_readable or item.format for item in inside):
            self._folder, self._items, self._is_folder = folder, items, True
            self._problems += archive.problems
        else:
            self._unreadable_archives.add(name)
            self._folder.keep(_without_protobuf(source, archive, prefix))


def open_sources(
    schema: Schema,
    sources: Iterable[Source],
    as_: str | None = None,
    layers: str | Sequence[str] | None = None,
    item: str | None = None,
) -> Document:
    """Open files that are already in memory."""
    return finish(Contents(schema, sources).open(Request.of(schema, as_, layers), item))


def _without_protobuf(source: Source, archive: Archive, prefix: str) -> UnknownFile:
    names = [member.name.removeprefix(prefix) for member in archive.members]
    some = listed_briefly(names, _MEMBERS_NAMED)
    holds = f"{counted(len(names), 'file')}, none of them protobuf: {some}"
    kin = ", as .keras, .pt and .npz files are" if archive.kind == "zip" else ""
    why = f"This is a {archive.kind} archive{kin}. It holds {holds if names else 'no files'}."
    problems = archive.problems + [
        fault for member in archive.members for fault in fault_of(member)
    ]
    if not any(problem.severity == "error" for problem in problems):
        problems.append(Problem.at(source, None, "not-protobuf", why))
    return UnknownFile(stored=source, source=source, reasons=[problems[-1].message], found=problems)


def _conventions_of(format: Format | None) -> Conventions:
    return lens_of(format).conventions


def _run_check(format: Format, name: str, node: Node) -> bool:
    return load_lens(format.lens or "").checks[name](node)
