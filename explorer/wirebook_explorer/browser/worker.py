"""The Python half of the browser's worker. The other half is `web/runtime/worker.js`.

Each request becomes a job. JavaScript calls `work` again and again, and delivers new requests
and cancellations in between.
"""

from __future__ import annotations

import gc
import json
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any, Protocol
from zipimport import zipimporter

from wirebook_explorer.browser.blobs import BlobSource, WithheldError
from wirebook_explorer.browser.rehearsal import rehearse
from wirebook_explorer.browser.served import Heads, ServedSource
from wirebook_explorer.browser.session import Reply, Session
from wirebook_explorer.core.crc32c import Data, use_library
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError, TransferError
from wirebook_explorer.schema import serialization
from wirebook_explorer.schema.model import Schema

SLICE_SECONDS = 0.01
PROGRESS_SECONDS = 0.15
"""The least time between two reports on one job."""

_SCHEMA_PACKAGE = "wirebook_schema"


class Host(Protocol):
    """What JavaScript does for us."""

    def read(self, blob: Any, *bounds: int) -> Any: ...
    def is_behind(self) -> bool: ...
    def fetch(self, file: str, *bounds: int) -> Any: ...
    def crc32c(self, data: Data, crc: int) -> int | None: ...
    def progress(self, request: int, as_json: str) -> None: ...
    def resolve(self, request: int, as_json: str, arrays: Any, handles: str) -> None: ...
    def reject(self, request: int, message: str, detail: str) -> None: ...


def start(host: Host, schema_wheel: str) -> Worker:
    use_library(host.crc32c)
    read = zipimporter(schema_wheel).get_data
    schema = serialization.loads(
        read(f"{_SCHEMA_PACKAGE}/model.json"), read(f"{_SCHEMA_PACKAGE}/descriptors.pb")
    )
    return Worker(schema, host)


class Worker:
    def __init__(self, schema: Schema, host: Host) -> None:
        self._session, self._host = Session(schema), host
        self._rehearsal = rehearse(schema, self._is_idle)
        self._jobs: dict[int, Job[Reply]] = {}
        self._report_after: dict[int, float] = {}
        self._slice_end = 0.0

    def give_files(self, request: int, kind: str, files: Sequence[Any], as_json: str) -> None:
        """`kind` is the session's method that takes them.

        The JSON has the options, and each file's name or, if a server has it, its `ServedFile`.
        """
        self._jobs[request] = self._give_files(kind, files, *json.loads(as_json))

    def call(self, request: int, as_json: str) -> None:
        self._jobs[request] = self._call(*json.loads(as_json))

    def close(self, handle: int) -> None:
        self._session.close(handle)

    def preload(self, request: int) -> None:
        self._jobs[request] = self._preload()

    def cancel(self, request: int) -> None:
        self._report_after.pop(request, None)
        if job := self._jobs.pop(request, None):
            job.close()

    def release(self, handles: Iterable[int]) -> None:
        self._session.release(handles)

    def views_held(self) -> int:
        return self._session.views_held

    def work(self) -> bool:
        """Give one slice to the newest job, so that quick questions overtake long work.

        Returns whether any work is left.
        """
        if self._jobs:
            request = next(reversed(self._jobs))
            try:
                finished = self._advance(request)
            except Exception as error:
                self._host.reject(request, *_explain(error))
                finished = True
            if finished:
                self.cancel(request)
        return bool(self._jobs)

    def _advance(self, request: int) -> bool:
        job, self._slice_end = self._jobs[request], monotonic() + SLICE_SECONDS
        try:
            progress = next(job)
            while monotonic() < self._slice_end:
                progress = next(job)
        except StopIteration as stop:
            as_json, buffers, handles = stop.value
            self._host.resolve(request, as_json, _byte_arrays(buffers), json.dumps(handles))
            return True
        if monotonic() >= self._report_after.get(request, 0):
            self._report_after[request] = monotonic() + PROGRESS_SECONDS
            # NumPy's integers are no JSON until they are converted.
            self._host.progress(request, json.dumps(progress._asdict(), default=float))
        return False

    def _read(self, blob: Any, *bounds: int) -> Any:
        """What is fetched ahead arrives only between slices, so this one ends if that is due."""
        pieces = self._host.read(blob, *bounds)
        if self._host.is_behind():
            self._slice_end = 0
        return pieces

    # These are generators so that whatever they raise is reported like any job's failure.

    def _give_files(
        self, kind: str, files: Sequence[Any], listed: list[Any], options: dict[str, Any]
    ) -> Job[Reply]:
        def blob(index: int) -> Any:
            return files[index].blob

        fetch = self._host.fetch
        heads = Heads(fetch)
        sources = [
            BlobSource(each, partial(blob, n), self._read)
            if isinstance(each, str)
            else ServedSource(each, fetch, heads)
            for n, each in enumerate(listed)
        ]
        job: Job[Reply] = getattr(self._session, kind)(sources, options)
        return (yield from job)

    def _call(self, handle: Any, action: str, arguments: dict[str, Any]) -> Job[Reply]:
        return (yield from self._session.call(handle, action, arguments))

    def _preload(self) -> Job[Reply]:
        yield from ()
        import_module("numpy")
        if self._is_idle():
            gc.freeze()  # All that is there now is there for good, and would slow every collection.
        yield from self._rehearsal
        return Reply("null")

    def _is_idle(self) -> bool:
        """Whether nothing is open, and the job that asks is the only one."""
        return not self._session.is_open and len(self._jobs) == 1


def _byte_arrays(buffers: Sequence[Any]) -> Any:
    """Copies outside the WebAssembly heap, each a Uint8Array that owns its memory."""
    from pyodide.ffi import to_js

    views = [memoryview(buffer) for buffer in buffers]
    return to_js([v.cast("B") if v.nbytes and v.c_contiguous else v.tobytes() for v in views])


def _explain(error: Exception) -> tuple[str, str]:
    """The message for the user, and the traceback if this is a bug."""
    if isinstance(error, InputError | TransferError):
        return str(error), ""
    if isinstance(error, WithheldError):
        return "withheld", ""  # As in web/runtime/withheld.js.
    if isinstance(error, MemoryError):
        return "This needs more memory than a browser tab has. Use the command line for it.", ""
    from traceback import format_exception

    return f"{type(error).__name__}: {error}", "".join(format_exception(error))
