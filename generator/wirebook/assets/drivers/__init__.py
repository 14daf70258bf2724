"""Scripts that the build runs in another process, and the way to run them."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from wirebook.errors import BuildError

FOLDER = Path(__file__).parent
OLDEST_NODE = 18

# With SOURCE_DATE_EPOCH set, a .pyc file's header holds a hash of its source and not a time.
_REPRODUCIBLE = {
    "SOURCE_DATE_EPOCH": "1000000000",
    "PYTHONHASHSEED": "0",
    "PYTHONOPTIMIZE": "",
    "TZ": "UTC",
}


def run(command: Sequence[str | Path], task: str, **environment: str) -> None:
    """`task` completes "Could not"."""
    environment = os.environ | _REPRODUCIBLE | environment
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise BuildError(f"Could not {task}:\n{result.stderr[-2000:]}")


def recent_node() -> str | None:
    node = shutil.which("node")
    check = f"process.exit(Number(parseInt(process.versions.node) < {OLDEST_NODE}))"
    return node if node and succeeds(node, "-e", check) else None


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
