"""Spreading the shards of a large folder over the machine's cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from typing import NamedTuple

from wirebook.api.local_files import FileSource
from wirebook.api.schemas import SchemaChoice, load_schemas
from wirebook_explorer.core.jobs import Job, Progress, T, finish
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.rows.shards import ShardResult, Task, read_shard, run_here

SMALLEST_SPREAD_BYTES = 32 * 2**20
"""Below this, starting processes costs more than it saves."""
MOST_WORKERS = 61
"""Windows refuses a larger pool."""

_schema = cache(load_schemas)


class _Shard(NamedTuple):
    """What another process needs to open a file just as this one has."""

    source: FileSource
    format: str | None
    message: str | None


@dataclass(frozen=True)
class OnAllCores:
    """A `ShardRunner` for files on disk, which are read with these options."""

    schemas: SchemaChoice
    as_: str | None
    layers: str | None

    def __call__(self, task: Task[T], files: Sequence[File]) -> Job[list[ShardResult[T]]]:
        shards = [
            _Shard(
                file.stored,
                file.format.id if file.format else None,
                file.message.full_name if file.message else None,
            )
            for file in files
            if isinstance(file.stored, FileSource)
        ]
        workers = min(len(files), os.cpu_count() or 1, MOST_WORKERS)
        is_large = sum(shard.source.size for shard in shards) >= SMALLEST_SPREAD_BYTES
        if workers < 2 or len(shards) < len(files) or not is_large:
            return run_here(task, files)
        return self._spread(task, shards, workers)

    def _spread(
        self, task: Task[T], shards: list[_Shard], workers: int
    ) -> Job[list[ShardResult[T]]]:
        for shard in shards:
            shard.source.release()
        # Only this process keeps the pipe open, so the workers learn of its end, however it comes.
        lifeline, held = multiprocessing.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(lifeline, held))
        try:
            futures = [pool.submit(self._read, task, shard) for shard in shards]
            while waiting := wait(futures, timeout=0.1).not_done:
                yield Progress("Reading files", len(shards) - len(waiting), len(shards))
            pool.shutdown()
        finally:
            held.close()
            pool.shutdown(cancel_futures=True)
            lifeline.close()
        return [future.result() for future in futures]

    def _read(self, task: Task[T], shard: _Shard) -> ShardResult[T]:
        schema = _schema(self.schemas)
        file = open_sources(schema, [shard.source], self.as_, self.layers).file
        if isinstance(file, StreamFile):
            file = file.read_as(
                schema.formats.get(shard.format or ""), schema.messages.get(shard.message or "")
            )
        return finish(read_shard(task, file))


def _follow_parent(lifeline: Connection, held: Connection) -> None:
    """In a worker: leave Ctrl+C to the parent, and exit as soon as it closes `held` or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    held.close()

    def exit_at_its_end() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=exit_at_its_end, daemon=True).start()
