"""Changing many files of one folder so that a failure or an interruption changes none."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path


class Transaction:
    """Changes that are made at once, and can be undone for as long as `scratch` exists."""

    def __init__(self, scratch: Path) -> None:
        self._scratch_names = (scratch / str(number) for number in count())
        self._undo_steps: list[Callable[[], object]] = []

    def stage(self, data: bytes) -> Path:
        """Write a file for `put`. This is the slow part, and it changes nothing yet."""
        staged = next(self._scratch_names)
        staged.write_bytes(data)
        return staged

    def put(self, staged: Path, path: Path) -> None:
        """Move a staged file to `path`. A file that was there gives it its mode."""
        if path.is_file():
            shutil.copymode(path, staged)
            backup = shutil.copy2(path, next(self._scratch_names))
            self._undo_steps.append(lambda: shutil.move(backup, path))
        else:
            self._make_folder(path.parent)
            self.remove(path)
            self._undo_steps.append(path.unlink)
        shutil.move(staged, path)

    def remove(self, path: Path) -> None:
        """Remove the file or folder at `path`, if there is one."""
        if os.path.lexists(path):
            backup = next(self._scratch_names)
            self._undo_steps.append(lambda: shutil.move(backup, path))
            shutil.move(path, backup)

    def undo(self) -> None:
        # A step is noted before its change is made, so the last may have nothing to undo.
        for step in reversed(self._undo_steps):
            with suppress(FileNotFoundError):
                step()

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            if not os.path.lexists(folder):
                self._undo_steps.append(folder.rmdir)
            folder.mkdir()


@contextmanager
def transaction(scratch: Path) -> Iterator[Transaction]:
    """Yield a Transaction that is undone if the block raises.

    `scratch` is a folder for it alone, on the same disk as the files to be changed. Whatever a
    killed process left there is cleared away.
    """
    shutil.rmtree(scratch, ignore_errors=True)
    changes = Transaction(scratch)
    try:
        scratch.mkdir()
        yield changes
    except BaseException:
        changes.undo()
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
