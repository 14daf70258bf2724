"""The process in which one block of a guide runs: `guide_runner LANGUAGE < block`.

A NUL ends each command's output. On failure, standard error ends with a NUL, the number of the
block's line, and the reason.
"""

from __future__ import annotations

import shlex
import sys
import traceback
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import NoReturn

_BLOCK = "<block>"


def _fail(line: int | None, reason: str) -> NoReturn:
    sys.exit(f"\0{line or 1} {reason.strip()}")


def _python(block: str) -> None:
    try:
        exec(compile(block, _BLOCK, "exec"), {"__name__": "__main__"})
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == _BLOCK]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        _fail(line, f"{type(error).__name__}: {error}")


def _command(words: list[str], line: int) -> None:
    from wirebook.cli import main

    messages = StringIO()
    try:
        with redirect_stderr(messages):
            if words[0] == "cat":
                print(Path(words[1]).read_text(encoding="utf-8"), end="")
            else:
                main(words[1:], prog_name="wirebook")
    except (OSError, UnicodeError) as error:
        _fail(line, str(error))
    except SystemExit as stop:
        if stop.code:
            _fail(line, f"this command exited with {stop.code}. {messages.getvalue()}")
    print(messages.getvalue(), end="\0", flush=True)


def _run(language: str) -> None:
    block = sys.stdin.read()
    if language == "python":
        _python(block)
        return
    for number, line in enumerate(block.split("\n"), 1):
        if line.strip():
            _command(shlex.split(line)[1:], number)


if __name__ == "__main__":
    _run(*sys.argv[1:])
