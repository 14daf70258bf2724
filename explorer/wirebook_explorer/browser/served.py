"""A file on the page's own server, read by ranges. Its other half is `web/runtime/http.js`."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from wirebook_explorer.browser.blobs import RangeSource
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.limits import UNASKED_DOWNLOAD_BYTES
from wirebook_explorer.core.problems import ReadError, TransferError
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import StreamFile

T = TypeVar("T")

_TAIL_BYTES = 32


class ServedSource(RangeSource):
    downloaded: ClassVar[int] = 0
    """Bytes so far, of all files together."""

    def __init__(self, file: dict[str, Any], fetch: Callable[..., Any]) -> None:
        """`file` is a `ServedFile` of protocol.d.ts with its `name`.

        `fetch(file as JSON, start, end, …)` gives those ranges joined, or as JSON why it cannot.
        """
        super().__init__(file["name"], file["size"])
        self._file, self._fetch = json.dumps(file), fetch
        self.is_followed = file["isLive"]
        if not file["isLive"]:
            self._hops = None  # A static host gives one range at a time.
        self._tail = b""
        """The file's last bytes, once they have been read."""

    def sibling(self, file: dict[str, Any]) -> ServedSource:
        """Another file on the same server."""
        return ServedSource(file, self._fetch)

    def grow_to(self, size: int) -> bool:
        """Take on this size, unless the file has been rewritten and not only appended to."""
        tail = self._tail
        if size < self.size or (tail and self.fetch(self.size - len(tail), len(tail)) != tail):
            return False
        self._size, self._tail, self._small_file_bytes = size, b"", 0
        return True

    def _joined(self, *bounds: int) -> bytes:
        answer = self._fetch(self._file, *bounds)
        if isinstance(answer, str):
            failure = json.loads(answer)
            if "code" in failure:
                raise ReadError(self, failure["code"], failure["message"])
            raise TransferError(failure["message"])
        data: bytes = answer.to_bytes()
        ServedSource.downloaded += len(data)
        if bounds[-1] == self.size:
            self._tail = data[-min(_TAIL_BYTES, bounds[-1] - bounds[-2]) :]
        return data


def without_large_download(job: Job[T], document: Document) -> Job[T | None]:
    """Run a job on a document, but stop with None once it is set on downloading a large one.

    Checking a stream reads all of it, whereas checking a model may skip nearly all. A log has no
    charts until it is read, so that is never stopped.
    """
    format, sources = document.file.format, map(document.folder.source, document.item.files)
    is_stream = isinstance(document.file, StreamFile)
    allowance, is_large = 0 if is_stream else UNASKED_DOWNLOAD_BYTES // 2, None
    while True:
        before = ServedSource.downloaded  # Other jobs download between this one's steps.
        try:
            progress = next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result
        allowance -= ServedSource.downloaded - before
        if allowance < 0 and is_large is None:
            is_large = sum(source.size for source in sources) > UNASKED_DOWNLOAD_BYTES
            if is_large and not (format and format.grows):
                return None
        yield progress
