"""The terminal: results on stdout, messages and progress on stderr."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import Repeated

out = Console(highlight=False, emoji=False)
err = Console(stderr=True, highlight=False, emoji=False)

_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUIET_SECONDS = 0.5


def safe(text: str) -> str:
    """Text from a file, with anything that could steer a terminal spelt out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def complain(severity: str, message: str) -> None:
    err.print(_labelled(severity, message), soft_wrap=True)


def problem_text(repeated: Repeated) -> Text:
    """The first of some problems that are alike, and how many they are."""
    problem = repeated.listed[0]
    where = [":".join(str(part) for part in (problem.file, problem.line, problem.column) if part)]
    if problem.offset is not None:
        where.append(
            f"offset {problem.offset}" + (f" inside {problem.layer}" if problem.layer else "")
        )
    prefix = ", ".join(filter(None, [*where, problem.path]))
    message = f"{prefix}: {problem.message}" if prefix else problem.message
    if repeated.count > 1:
        message += f" ({repeated.count:,} times; this is the first)"
    return _labelled(problem.severity, message.replace("\n", "\\n"))


def _labelled(severity: str, message: str) -> Text:
    colour = "bold red" if severity == "error" else "bold yellow"
    return Text.assemble((f"{severity}: ", colour), safe(message))


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yields a watcher for jobs. The bar appears only in a terminal, and only on long work."""
    if not err.is_terminal:
        yield lambda progress: None
        return
    from rich import progress as rich_progress

    bar = rich_progress.Progress(console=err, transient=True, redirect_stdout=False)
    task, due = bar.add_task(""), time.monotonic() + _QUIET_SECONDS

    def watch(progress: Progress) -> None:
        if time.monotonic() > due:
            bar.start()
            label, done, total = progress
            bar.update(task, description=safe(label), completed=done, total=total)

    try:
        yield watch
    finally:
        if bar.live.is_started:
            bar.stop()
