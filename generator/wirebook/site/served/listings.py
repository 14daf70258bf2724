"""The files that a path stands for. They are the only ones that the server will read."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from threading import Lock

from wirebook.api.storage.local_files import FileSource
from wirebook.api.storage.opening import Found
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError, Problem, ReadError, TransferError
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.framing.tfrecord.header import HEADER, OVERHEAD, declared_length
from wirebook_explorer.identify.request import Request
from wirebook_explorer.schema.model import Schema

_LISTINGS_KEPT = 32
_FIRST_RECORD_BYTES = 256
"""More than the record with which a log starts, which only names its writer."""
_LEADS_OUT = (
    "This is a link that leads out of the folder, so it is not served. "
    "To follow such links, add --follow-links."
)


@dataclass
class Listing:
    """The files as they were when a page opened them, so that it never mixes two versions."""

    id: int
    found: Found
    sources: dict[str, Source]
    """Those found, and after them any companions, by name."""


class NamedPath:
    """One of the command's paths. Its methods may be called from any thread, and block."""

    def __init__(
        self,
        found: Found,
        find: Callable[[], Found],
        schema: Schema,
        request: Request,
        follow_links: bool,
    ) -> None:
        """`found` is what the path stood for at the start, and `find` looks it up afresh."""
        self._find, self._schema, self._request = find, schema, request
        self._follow_links = follow_links
        self.first = found
        if any(_is_piped(source) for source in self.first.sources):
            self._find = lambda: self.first
        self._listings: OrderedDict[int, Listing] = OrderedDict()
        self._ids = count(1)
        self._lock = Lock()
        self._begun: set[str] = set()
        self._last_read: Source | None = None

    def problems(self) -> Sequence[Problem]:
        """What was left out at the start, and why."""
        return self._confined(self.first).problems

    def list_files(self) -> Listing:
        found = self._to_serve(self._find())
        with self._lock:
            sources = _by_name([*found.sources, *self._companions(found)])
            listing = Listing(next(self._ids), found, sources)
            self._listings[listing.id] = listing
            if len(self._listings) > _LISTINGS_KEPT:
                self._listings.popitem(last=False)
        return listing

    def listing(self, id: int) -> Listing:
        """Raises KeyError if it has been forgotten."""
        self._listings.move_to_end(id)
        return self._listings[id]

    def renew_logs(self, listing: Listing) -> dict[str, Source]:
        """Bring a listing's logs up to date, new ones included, and return them all."""
        found = self._find()
        logs = [each for each in found.sources if not found.is_folder or self._is_log(each.name)]
        renewed = _by_name(self._to_serve(found._replace(sources=logs)).sources)
        listing.sources.update(renewed)
        return renewed

    def read(self, listing: Listing, name: str, start: int, end: int) -> bytes:
        """All of a range. Raises ReadError if the file has changed, or else TransferError."""
        try:
            return self._read(listing.sources[name], start, end)
        except (ReadError, TransferError):
            if not self._is_log(name):
                raise
        # In a bucket, or under rsync, a log grows by being replaced. The page checks that it has.
        self.renew_logs(listing)
        return self._read(listing.sources[name], start, end)

    def _read(self, source: Source, start: int, end: int) -> bytes:
        with self._lock:
            if self._last_read and self._last_read is not source:
                self._last_read.release()
            self._last_read = source
            data = source.read(start, end - start)
        if len(data) < end - start:
            raise ReadError(source, "changed", "The file is shorter than it was. Reload the page.")
        return data

    def _is_log(self, name: str) -> bool:
        return any(each.grows and each.matches_name(name) for each in self._schema.formats.values())

    def _to_serve(self, found: Found) -> Found:
        found = self._confined(found)
        return found._replace(sources=[each for each in found.sources if not self._is_early(each)])

    def _is_early(self, source: Source) -> bool:
        """Whether it is a log whose first record is yet to be written. That is no damage."""
        if source.size > _FIRST_RECORD_BYTES or source.name in self._begun:
            return False
        if self._is_log(source.name):
            with suppress(ReadError), self._lock:
                length = declared_length(source.read(0, HEADER.size))
                if source.size < (HEADER.size if length is None else length + OVERHEAD):
                    return True
        self._begun.add(source.name)
        return False

    def _confined(self, found: Found) -> Found:
        """Without a folder's links that lead out of it. A link that is itself named is followed."""
        if self._follow_links or not found.is_folder:
            return found
        outside = {s.name for s in found.sources if isinstance(s, FileSource) and s.leads_out}
        problems = [Problem("warning", "unsafe-path", _LEADS_OUT, name) for name in sorted(outside)]
        inside = [source for source in found.sources if source.name not in outside]
        return found._replace(sources=inside, problems=[*found.problems, *problems])

    def _companions(self, found: Found) -> Iterable[Source]:
        """The files beside a model or a checkpoint that reading it here asks for."""
        if not found.find_nearby or not found.sources:
            return ()
        document = finish(found.contents(self._schema).open(self._request))
        if "tensors" in document.lens.conventions.exports:
            with suppress(InputError):  # The page will meet the same, and say so.
                finish(document.lens.overview())
                deque(document.tensors(), maxlen=0)
        return document.folder.nearby.values()


def _is_piped(source: Source) -> bool:
    """What came through a pipe cannot be had a second time."""
    return isinstance(source, BytesSource) or not source.name


def _by_name(sources: Iterable[Source]) -> dict[str, Source]:
    return {source.name or "standard input": source for source in sources}
