"""Workers on this machine's cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from ctypes import Array, c_char
from functools import cached_property
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import RawArray

from wirebook.api.workers.assignments import Report, carry_out, packed
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import TransferError
from wirebook_explorer.schema.model import Schema

SMALLEST_SPREAD_BYTES = 32 * 2**20
"""Below this, starting processes costs more than it saves."""
MOST_WORKERS = 61
"""Windows refuses a larger pool."""

_LONGEST_SEND_SECONDS = 2

_worker_schema = b""
_between_tasks = threading.Lock()
"""Held by a worker that may be sending a result. The pool would wait for ever for half of one."""


class Cores:
    """`Workers` in processes that last for one pass."""

    @contextmanager
    def team(self, schema: Schema, sizes: Sequence[int]) -> Iterator[_Processes | None]:
        size = min(len(sizes), usable_cores(), MOST_WORKERS)
        is_worthwhile = size > 1 and sum(sizes) >= SMALLEST_SPREAD_BYTES
        with ExitStack() as ending:
            yield _Processes(schema, size, ending) if is_worthwhile else None


def usable_cores() -> int:
    """A batch system or `taskset` may allow this process only some of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Processes:
    """If one is killed, as for want of memory, the rest of the pass is read here."""

    def __init__(self, schema: Schema, size: int, ending: ExitStack) -> None:
        self._schema, self.size, self._ending = schema, size, ending

    def submit(self, assignment: bytes) -> Future[object] | None:
        with suppress(BrokenExecutor):
            return self._pool.submit(_carry_out, assignment)
        return None

    def report(self, future: Future[object], progress: Progress) -> Job[Report | None]:
        while wait([future], timeout=0.1).not_done:
            yield progress
        result = None if isinstance(future.exception(), BrokenExecutor) else future.result()
        if isinstance(result, TransferError):
            raise result
        return result if isinstance(result, Report) else None

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        # Only this process keeps the pipe open, so the workers learn of its end, however it comes.
        lifeline, held = multiprocessing.Pipe(duplex=False)
        # Where workers are spawned, large arguments would make each wait until the last is up.
        schema = packed(self._schema)
        shared = RawArray(c_char, len(schema))
        shared.raw = schema
        arguments = (lifeline, held, shared)
        pool = ProcessPoolExecutor(self.size, initializer=_follow_parent, initargs=arguments)
        self._ending.callback(lifeline.close)
        self._ending.callback(pool.shutdown, cancel_futures=True)
        self._ending.callback(held.close)
        return pool


def _carry_out(assignment: bytes) -> object:
    _between_tasks.release()
    try:
        return carry_out(_worker_schema, assignment)
    finally:
        _between_tasks.acquire()


def _follow_parent(lifeline: Connection, held: Connection, schema: Array[c_char]) -> None:
    """In a worker: leave Ctrl+C to the parent, and exit as soon as it closes `held` or dies."""
    global _worker_schema
    _worker_schema = bytes(schema)
    _between_tasks.acquire()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    held.close()

    def exit_at_its_end() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        _between_tasks.acquire(timeout=_LONGEST_SEND_SECONDS)
        os._exit(1)

    threading.Thread(target=exit_at_its_end, daemon=True).start()
