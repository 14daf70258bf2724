"""A record of what some work, such as a build, read from the disk or looked for there.

`serve` asks it when to build again, and `build` which files it must not replace. The functions of
`wirebook.disk.files` keep the record, so all reading of a user's files must go through them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")


class Inputs:
    """Questions that were asked about paths, with the answers that they got."""

    def __init__(self) -> None:
        self._answers: dict[tuple[Callable[[Path], Any], Path], Any] = {}

    def files_read(self) -> list[Path]:
        return [path for question, path in self._answers if question is version_of]

    def paths(self) -> list[Path]:
        """All that was read, listed or looked for."""
        return [path for _, path in self._answers]

    def have_changed(self) -> bool:
        """Whether any question would get another answer now."""
        return any(question(path) != was for (question, path), was in self._answers.items())


# Not a context variable, because a build also reads from threads of its own.
_recording: list[Inputs] = []


@contextmanager
def recording() -> Iterator[Inputs]:
    """Yield a record of all that this process reads during the block. Blocks may nest."""
    _recording.append(inputs := Inputs())
    try:
        yield inputs
    finally:
        _recording.remove(inputs)


def ask(question: Callable[[Path], _Answer], path: Path) -> _Answer:
    """Return `question(path)`, and note it in every open record. `question` must not raise."""
    answer = question(path)
    for inputs in _recording:
        inputs._answers.setdefault((question, path.absolute()), answer)
    return answer


def version_of(path: Path) -> tuple[int, ...] | None:
    """A value that changes when the file is edited or replaced, or a link to it is redirected."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
