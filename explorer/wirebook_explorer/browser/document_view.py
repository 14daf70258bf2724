"""An opened document as the page sees it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Any

from wirebook_explorer.browser.blobs import WithheldError
from wirebook_explorer.browser.following import Growth, follow, is_followed
from wirebook_explorer.browser.served import without_large_download
from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.problems import InputError, Problem, Repeated, group_repeats
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.document.document import Document
from wirebook_explorer.editing.history import Change, History
from wirebook_explorer.export.doubts import open_rivals
from wirebook_explorer.identify.files import File, MessageFile, StreamFile
from wirebook_explorer.identify.registry import LAYERS, NO_LAYERS, layers_named
from wirebook_explorer.identify.request import Choice, Request
from wirebook_explorer.items.item import Item
from wirebook_explorer.tree import TreeItem, descend, root_item
from wirebook_explorer.tree.edits.view import EditsView
from wirebook_explorer.tree.message.view import MessageView, Syntax, schema_download
from wirebook_explorer.tree.selection import selection
from wirebook_explorer.tree.view import TreeView
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Group, Later, Text

_LIKELY_MESSAGES = 12
_FILES_OFFERED = 500


class DocumentView(View):
    kind = "document"

    def __init__(self, document: Document, own_schema: View | None = None) -> None:
        """`own_schema` shows the document's schema, if that is the visitor's and not the site's."""
        self._document, self._own_schema = document, own_schema
        self.is_unsaved = False
        """Whether it holds edits that are in no file, so that the page asks before losing them."""
        self._first_tab = Later("Overview", self._overview)
        self._trees: dict[str, TreeView] = {}
        self._size_maps: dict[tuple[str, object], Shared[View]] = {}
        self._messages: dict[tuple[str, Syntax], MessageView] = {}

    def describe(self) -> dict[str, Any]:
        document = self._document
        file, format = document.file, document.file.format
        try:
            listing = self.listing()
        except WithheldError:  # The page asks again once it has handed over every file.
            listing = {"size": 0, "sizeText": "", "files": [], "looseFiles": []}
        return {
            "name": file.name,
            **listing,
            "format": file.format_id,
            "formatTitle": file.title,
            "formatPage": format.page.removesuffix(".md") if format and format.page else None,
            "message": file.message and file.message.full_name,
            "layers": file.layers,
            "alternatives": file.alternatives,
            "rivals": _rivals(document),
            "reasons": file.reasons,
            "notice": _notice(file),
            **self.status(),
            "path": document.path,
            "why": document.why,
            "items": [_offer(item, document) for item in document.items],
            "main": file.name,
            "isUnsaved": self.is_unsaved,
            "isFollowed": is_followed(document),
            "ownSchema": self._own_schema,
            "hasLens": bool(format and format.lens),
            "edits": self._edits,
            "tabs": self._tabs(),
            "tree": self.tree(file.name),
        }

    def replaced(self, source: Source) -> Job[DocumentView]:
        """A new, unsaved document in which `source` stands for the file of the same name.

        It is read with the same schema, type and layers, beside the same other files.
        """
        document, file = self._document, self._document.file
        choice = Choice(file.format, (file.message,) if file.message else ())
        request = Request(choice, layers_named(file.layers))
        sources = document.folder.sources | {source.name: source}
        contents = Contents(document.schema, sources.values(), is_folder=bool(document.items))
        view = DocumentView((yield from contents.open(request, document.path)), self._own_schema)
        view.is_unsaved = True
        return view

    @action
    def analyse(self, is_asked: bool = True) -> Job[dict[str, Any] | DocumentView | None]:
        """Reading everything may turn up more to show, such as a graph deep in a log.

        If a file proves not to be what it was presumed to be, the result is a new document.
        If the user has not asked for it, it stops with None rather than download a large file.
        """
        job = self._analyse()
        return job if is_asked else without_large_download(job, self._document)

    @action
    def follow(self, logs: list[dict[str, Any]], item: str | None = None) -> Growth:
        """Take in the logs as the server now lists them. `analyse` then reads what is new."""
        self._size_maps.clear()
        return follow(self._document, logs, item)

    @action
    def compared_with(self, other: DocumentView | str, is_newer: bool = False) -> Job[View]:
        """Another open document, or the item at this path in its own folder.

        The other is the old one, unless it is an item that `is_newer`.
        """
        from wirebook_explorer.comparing.views.sides import Sides
        from wirebook_explorer.comparing.views.tab import changes_tab

        own = self._document
        if isinstance(other, str):
            contents = Contents(own.schema, own.folder.sources.values(), is_folder=True)
            item = yield from contents.open(Request.of(own.schema, None, None), other)
            sides = Sides(own, item, True) if is_newer else Sides(item, own, True)
        else:
            sides = Sides((yield from other._document.corrected()) or other._document, own, False)
        return (yield from changes_tab(sides))

    @action
    def listing(self) -> dict[str, Any]:
        document = self._document
        sizes = {name: document.folder.source(name).size for name in document.item.files}
        return {
            "size": sum(sizes.values()),
            "sizeText": byte_size(sum(sizes.values())),
            "files": [{"name": name, "sizeText": byte_size(size)} for name, size in sizes.items()],
            "looseFiles": _files_within_items(document),
        }

    @action
    def status(self) -> dict[str, Any]:
        document = self._document
        return {
            "problems": [self._line_for(repeated) for repeated in group_repeats(document.problems)],
            "facts": [
                f"{key.replace('_', ' ')}: {fact}" for key, fact in document.file.facts.items()
            ],
            "done": document.is_analysed,
        }

    @action
    def damage(self) -> Job[list[str]]:
        """The message of each kind of error in the document, once all of it has been read."""
        yield from self._document.analyse()
        errors = (problem for problem in self._document.problems if problem.severity == "error")
        return [repeated.message for repeated in group_repeats(errors)]

    @action
    def places_for(self, names: list[str]) -> list[str] | None:
        """Where dropped files belong, if they are ones that this document lacks."""
        return self._document.folder.places_for(names)

    @action
    def readings(self) -> dict[str, Any]:
        schema, file = self._document.schema, self._document.file
        likely = self._document.folder.identifier.likely_messages(file)[:_LIKELY_MESSAGES]
        return {
            "formats": [{"id": f.id, "title": f.title} for f in schema.formats.values()],
            "likely": [message.full_name for message in likely],
            "layers": sorted(LAYERS),
            "messages": sorted(name for name, m in schema.messages.items() if not m.map_entry),
        }

    @action
    def tree(self, file: str) -> TreeView:
        if file not in self._trees:
            self._trees[file] = TreeView(self._root_of(self._file(file)))
        return self._trees[file]

    @action
    def message(self, file: str, syntax: Syntax) -> MessageView:
        if (file, syntax) not in self._messages:
            lens = self._document.lens_for(opened := self._file(file))
            schema = schema_download(opened, lens.files, lens.choices)
            self._messages[file, syntax] = MessageView(self.tree(file).root, syntax, schema)
        return self._messages[file, syntax]

    @action
    def size_map(self, file: str) -> Job[View]:
        from wirebook_explorer.tree.sizes import size_map

        opened = self._file(file)
        lens = self._document.lens_for(opened)
        key = file, lens.choices.state
        return self._size_maps.setdefault(key, Shared(lambda: size_map(opened, lens))).wait()

    @action
    def search(self, file: str, query: str) -> Job[View]:
        from wirebook_explorer.tree.search import search

        return search(self._file(file), self.tree(file).root, query)

    @action
    def inspect(self, place: dict[str, Any]) -> dict[str, Any]:
        root = self.tree(place["file"]).root
        start, end = place["start"], place["end"]
        if root.has_children:
            return selection(descend(root, start, end)[1])
        # In bytes that have no structure, such as an asset, the range asked for says more.
        return selection(TreeItem(root.context, root, root.source, root.label, start, end))

    @cached_property
    def _edits(self) -> EditsView | None:
        """Only the main file can be changed, and only if it is a message or a stream of them."""
        file = self._document.file
        if not isinstance(file, MessageFile | StreamFile):
            return None
        return EditsView(file, self.tree(file.name).root, self._reopened)

    def _reopened(self, history: History, latest: Change) -> Job[View]:
        view = yield from self.replaced(history.source())
        view.is_unsaved = history.is_unsaved
        view._document.lens.choices = self._document.lens.choices
        if view._edits is None:
            raise InputError("The file could no longer be read, so the change was not made.")
        yield from view._edits.resume(history, latest)
        return view

    def _analyse(self) -> Job[dict[str, Any] | DocumentView]:
        if corrected := (yield from self._document.corrected()):
            return DocumentView(corrected, self._own_schema)
        yield from self._document.analyse()
        return self.status() | {"tabs": self._tabs()}

    def _root_of(self, file: File) -> TreeItem:
        if file not in self._document.files:
            from wirebook_explorer.tree.data_files import data_file_item

            with suppress(InputError):
                if root := data_file_item(file.stored, self._document.tensors()):
                    return root
        return root_item(file, self._document.lens_for(file))

    def _tabs(self) -> list[Later]:
        return [self._first_tab, *self._document.lens.tabs()]

    def _overview(self) -> Job[View]:
        try:
            return (yield from self._document.lens.overview()) or Group([])
        except InputError as refusal:
            return Text(str(refusal), "warning")

    def _file(self, name: str) -> File:
        return self._document.folder.file(name)

    def _line_for(self, repeated: Repeated) -> dict[str, Any]:
        listed = [asdict(each) | {"place": self._place_of(each)} for each in repeated.listed]
        return listed[0] | {"count": repeated.count, "total": repeated.total, "repeats": listed[1:]}

    def _place_of(self, problem: Problem) -> Place | None:
        name, folder = problem.file or "", self._document.folder
        if problem.offset is None or name not in folder.sources:
            return None
        source = folder.file(name).source
        if source.layer != problem.layer:
            return None
        end = source.available(problem.offset + 1)
        return Place(name, max(end - 1, 0), end)


def _offer(item: Item, document: Document) -> dict[str, Any]:
    title = item.format.title if item.format and item.is_readable else item.message
    return {
        "path": item.path,
        "title": title or ("protobuf" if item.is_readable else "not recognised"),
        "isReadable": item.is_readable,
        "isOpen": item.path == document.path,
    }


def _files_within_items(document: Document) -> list[str]:
    """Those that are not an item by themselves, such as one shard."""
    paths = {item.path for item in document.items}
    return [name for name in document.folder.sources if paths and name not in paths][
        :_FILES_OFFERED
    ]


def _rivals(document: Document) -> list[dict[str, Any]]:
    """The readings to choose from, with the one in use first; none if there is no doubt."""
    rivals = open_rivals(document)
    readings = [document.file.reading, *rivals] if rivals else []
    return [
        {"as": each.as_, "title": each.title, "layers": ",".join(each.layers) or NO_LAYERS}
        for each in readings
    ]


def _notice(file: File) -> str | None:
    if "text" in file.layers or "json" in file.layers:
        return "This file is text. Offsets and bytes are those of its binary encoding."
    if file.source.layer:
        return f"Offsets and bytes are those of the data inside the {file.source.layer} layer."
    return None
