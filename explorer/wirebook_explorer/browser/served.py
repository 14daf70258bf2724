"""A file on the page's own server, read by ranges. Its other half is `web/runtime/http.js`."""

from __future__ import annotations

import json
from collections.abc import Callable
from itertools import accumulate, dropwhile, islice, pairwise
from typing import Any, ClassVar, TypeVar

from wirebook_explorer.browser.blobs import RangeSource
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.limits import UNASKED_DOWNLOAD_BYTES
from wirebook_explorer.core.problems import ReadError, TransferError
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import StreamFile

T = TypeVar("T")

_TAIL_BYTES = 32
_HEAD_BYTES = 2**14
_HEADS_AT_ONCE = 64
_HEADS_KEPT = 2048


class ServedSource(RangeSource):
    downloaded: ClassVar[int] = 0
    """Bytes so far, of all files together."""

    def __init__(
        self, file: dict[str, Any], fetch: Callable[..., Any], heads: Heads | None = None
    ) -> None:
        """`file` is a `ServedFile` of protocol.d.ts with its `name`.

        `fetch(file as JSON, start, end, …)` gives those ranges joined, or as JSON why it cannot.
        """
        super().__init__(file["name"], file["size"])
        self._file, self._fetch = json.dumps(file), fetch
        self.is_followed = file["isLive"]
        if not file["isLive"]:
            self._hops = None  # A static host gives one range at a time.
        self._heads = heads if file["isLive"] else None
        if self._heads:
            self._heads.add(file["url"], file["size"])
        self._url: str = file["url"]
        self._tail = b""
        """The file's last bytes, once they have been read."""

    def sibling(self, file: dict[str, Any]) -> ServedSource:
        """Another file on the same server."""
        return ServedSource(file, self._fetch)

    def grow_to(self, size: int) -> bool:
        """Take on this size, unless the file has been rewritten and not only appended to."""
        tail = self._tail
        if size < self.size or (tail and self._download(self.size - len(tail), self.size) != tail):
            return False
        self._size, self._tail, self._small_file_bytes = size, b"", 0
        return True

    def _joined(self, *bounds: int) -> bytes:
        is_in_head = len(bounds) == 2 and bounds[1] <= _HEAD_BYTES
        head = self._heads.of(self._url) if self._heads and is_in_head else b""
        data = head[bounds[0] : bounds[1]] if bounds[1] <= len(head) else self._download(*bounds)
        if bounds[-1] == self.size:
            self._tail = data[-min(_TAIL_BYTES, bounds[-1] - bounds[-2]) :]
        return data

    def _download(self, *bounds: int) -> bytes:
        answer = self._fetch(self._file, *bounds)
        if isinstance(answer, str):
            failure = json.loads(answer)
            if "code" in failure:
                raise ReadError(self, failure["code"], failure["message"])
            raise TransferError(failure["message"])
        data: bytes = answer.to_bytes()
        ServedSource.downloaded += len(data)
        return data


class Heads:
    """The first bytes of a listing's files. While they are gone through in turn, it fetches ahead.

    Each of a thousand shards or runs would otherwise cost several round trips through a tunnel.
    """

    def __init__(self, fetch: Callable[..., Any]) -> None:
        self._fetch = fetch
        self._lengths: dict[str, int] = {}
        self._kept: dict[str, bytes] = {}
        self._met: set[str] = set()
        """The files that have been asked about or fetched ahead, all by address."""

    def add(self, url: str, size: int) -> None:
        self._lengths[url] = min(size, _HEAD_BYTES)

    def of(self, url: str) -> bytes:
        """Empty if the file should be asked for by itself."""
        if url not in self._met:
            self._met.add(url)
            # The more files have been needed, the likelier the next ones are.
            if len(self._met) > _HEADS_AT_ONCE // 8:
                later = dropwhile(url.__ne__, self._lengths)
                unmet = (each for each in later if each not in self._met)
                self._download([url, *islice(unmet, min(len(self._met), _HEADS_AT_ONCE))])
        return self._kept.get(url, b"")

    def _download(self, urls: list[str]) -> None:
        self._met.update(urls)
        listing = urls[0].rpartition("/file/")[0]
        query = "&".join(f"{url.rpartition('/')[2]}={self._lengths[url]}" for url in urls)
        answer = self._fetch(json.dumps({"url": f"{listing}/heads?{query}", "isLive": True}))
        data = b"" if isinstance(answer, str) else answer.to_bytes()
        ServedSource.downloaded += len(data)
        bounds = [0, *accumulate(self._lengths[url] for url in urls)]
        if len(data) == bounds[-1]:  # If not, each file that is at fault will say why.
            self._kept |= zip(urls, (data[a:b] for a, b in pairwise(bounds)), strict=True)
        for url in list(self._kept)[:-_HEADS_KEPT]:
            del self._kept[url]


def without_large_download(job: Job[T], document: Document) -> Job[T | None]:
    """Run a job on a document, but stop with None once it is set on downloading a large one.

    Checking a stream reads all of it, whereas checking a model may skip nearly all. A log has no
    charts until it is read, so that is never stopped.
    """
    format, sources = document.file.format, map(document.folder.source, document.item.files)
    is_stream = isinstance(document.file, StreamFile)
    allowance, is_large = UNASKED_DOWNLOAD_BYTES // (16 if is_stream else 2), None
    while True:
        before = ServedSource.downloaded  # Other jobs download between this one's steps.
        try:
            progress = next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result
        allowance -= ServedSource.downloaded - before
        if allowance <= 0 and is_large is None:
            is_large = sum(source.size for source in sources) > UNASKED_DOWNLOAD_BYTES
            if is_large and not (format and format.grows):
                return None
        yield progress
