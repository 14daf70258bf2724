"""Changing several files as one, since a meaning may be on its way from one to another."""

from __future__ import annotations

import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from secrets import token_hex

from wirebook.disk.files import shown
from wirebook.errors import BuildError, Diagnostic

_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def change_files(writes: Mapping[Path, bytes], deletions: Sequence[Path]) -> None:
    """Make every change or none, with one file open at a time, and leave no temporary file.

    A file keeps its mode, and a symbolic link stays one: its target is what is written.
    """
    with _stopping_afterwards(), ExitStack() as temporary, ExitStack() as undo:
        steps: list[tuple[Path, Path | None, Path | None]] = []
        try:
            for path, content in writes.items():
                target = Path(os.path.realpath(path))
                target.parent.mkdir(parents=True, exist_ok=True)
                draft = _beside(target, temporary)
                draft.write_bytes(content)
                if backup := _backup(target, temporary):
                    shutil.copymode(backup, draft)
                steps.append((target, draft, backup))
            for path in deletions:
                steps.append((path, None, _backup(path, temporary)))
            for path, replacement, backup in steps:
                _put(replacement, path)
                undo.callback(_put, backup, path)
        except OSError as error:
            reason = f"cannot be written: {(error.strerror or str(error)).lower()}"
            raise BuildError([Diagnostic(reason, shown(path))]) from None
        undo.pop_all()


def _beside(path: Path, temporary: ExitStack) -> Path:
    """A free name in the same folder, whose file is removed when `temporary` closes."""
    spare = path.with_name(f".wirebook-{token_hex(8)}.tmp")
    temporary.callback(spare.unlink, missing_ok=True)
    return spare


def _backup(path: Path, temporary: ExitStack) -> Path | None:
    if not os.path.lexists(path):
        return None
    return Path(shutil.copy2(path, _beside(path, temporary), follow_symlinks=False))


def _put(replacement: Path | None, path: Path) -> None:
    """Move `replacement` to `path`. None leaves nothing there."""
    if replacement:
        replacement.replace(path)
    else:
        path.unlink()


@contextmanager
def _stopping_afterwards() -> Iterator[None]:
    """Hold back Ctrl-C and other requests to stop until the block has ended."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, lambda held, _frame: received.append(held))
        for number in (_STOP_SIGNALS if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
