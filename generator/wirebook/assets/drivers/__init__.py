"""Scripts that the build runs in another process, and the way to run them.

Each one makes the explorer start sooner, and a site works without its result.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets.store import Files
from wirebook.errors import BuildError

FOLDER = Path(__file__).parent
OLDEST_NODE = 18
STANDARD_LIBRARY = "python_stdlib.zip"
"""Pyodide's name for it. A script for Node.js starts Python from the input of this name."""

_PATIENCE_SECONDS = 600
_LAST_CHARACTERS_SHOWN = 2000

# With SOURCE_DATE_EPOCH set, a .pyc file's header holds a hash of its source and not a time.
_REPRODUCIBLE = {
    "SOURCE_DATE_EPOCH": "1000000000",
    "PYTHONHASHSEED": "0",
    "PYTHONOPTIMIZE": "",
    "TZ": "UTC",
}


def run(command: Sequence[str | Path], inputs: Files) -> bytes:
    """Run a script on a new folder that holds `inputs`, and return the file `result` from it.

    The folder is the script's last argument. Raises BuildError if the script fails in any way.
    """
    with TemporaryDirectory(prefix="wirebook-") as folder:
        try:
            for name, content in inputs.items():
                Path(folder, name).write_bytes(content)
            done = subprocess.run(
                [*command, folder],
                env=os.environ | _REPRODUCIBLE,
                capture_output=True,
                timeout=_PATIENCE_SECONDS,
            )
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()[-_LAST_CHARACTERS_SHOWN:]
                raise BuildError(f"{command[0]} ended with status {done.returncode}.\n{said}")
            return Path(folder, "result").read_bytes()
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BuildError(f"{command[0]} gave no result: {error}") from error


def recent_node() -> str | None:
    """The path of Node.js, if there is one that works and can run Pyodide."""
    node = shutil.which("node")
    return node if node and version_of(node) >= (OLDEST_NODE,) else None


def version_of(program: str) -> tuple[int, ...]:
    """The three numbers that `--version` prints. Empty for a pre-release, or if it does not run."""
    try:
        done = subprocess.run([program, "--version"], capture_output=True)
    except OSError:
        return ()
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)\s*$", done.stdout)
    return tuple(map(int, found.groups())) if found and not done.returncode else ()
