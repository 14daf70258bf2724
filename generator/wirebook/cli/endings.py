"""How a command ends when it is told to stop, or when nobody reads its output any more."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter, FileIO, TextIOWrapper
from typing import Any

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Pipe(FileIO):
    """A standard stream that discards what is written once its reader has gone."""

    is_broken = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.is_broken = True
            return len(data)


def is_output_read() -> bool:
    """False once the reader of standard output, such as `head`, has closed it."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return not (isinstance(raw, _Pipe) and raw.is_broken)


def outlive_readers() -> None:
    """Let the command run on to its true exit status when its output is cut off."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and stream and not stream.isatty():
            pipe = BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            stream = TextIOWrapper(pipe, stream.encoding, line_buffering=name == "stderr")
            setattr(sys, name, stream)
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Turn a request to stop into an exit, so that temporary files and workers are cleared away.

    A signal that is ignored, as under `nohup`, stays ignored.
    """
    is_main = threading.current_thread() is threading.main_thread()
    handled = [n for n in _STOP_SIGNALS if is_main and signal.getsignal(n) is signal.SIG_DFL]
    for number in handled:
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
