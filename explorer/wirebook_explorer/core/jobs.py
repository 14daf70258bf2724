"""Long work as generators, so that it can show progress, interleave and be cancelled.

A job yields `Progress` every few milliseconds of work and returns its result. The browser's
worker steps jobs between messages; the command line and the Python API run them to the end.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Generic, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    label: str
    done: int = 0
    total: int | None = None


Job: TypeAlias = Generator[Progress, None, T]


def finish(job: Job[T], watch: Callable[[Progress], None] | None = None) -> T:
    """Run a job to its end."""
    while True:
        try:
            progress = next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if watch:
            watch(progress)


def instant(result: T) -> Job[T]:
    """A job with nothing to do."""
    yield from ()
    return result


class Shared(Generic[T]):
    """A job that runs to its end once, however many callers wait for it.

    Whoever waits does the stepping, so cancelling a waiter only pauses the work. If a step fails
    or is interrupted, the next waiter calls `start` again, which must begin from nothing.
    """

    def __init__(self, start: Callable[[], Job[T]]) -> None:
        self._start = start
        self._job: Job[T] | None = None
        self._result: list[T] = []

    @property
    def done(self) -> bool:
        return bool(self._result)

    @property
    def result(self) -> T | None:
        """None until it is done."""
        return self._result[0] if self._result else None

    def wait(self) -> Job[T]:
        while not self._result:
            # The job is put back only after a step that went well.
            job, self._job = self._job or self._start(), None
            try:
                progress = next(job)
            except StopIteration as stop:
                self._result.append(stop.value)
            else:
                self._job = job
                yield progress
        return self._result[0]
