"""Pyodide's memory once Python has started and the parser is imported.

A browser that restores this skips both, which are most of a start. It holds no schema, so only an
edit to the parser makes another.
"""

from __future__ import annotations

import gzip
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import drivers, fetch, store
from wirebook.assets.lock import locked
from wirebook.assets.store import Report
from wirebook.assets.wheels import SCHEMA_PACKAGE, Wheel

_DRIVER = "take_snapshot.mjs"
_SCRIPTS = (_DRIVER, "import_parser.py", "in_node.mjs")

NO_SNAPSHOT_NOTICE = (
    f"Node.js {drivers.OLDEST_NODE} or newer was not found, so the explorer has no memory "
    "snapshot and starts more slowly. Install it and build again to get one."
)


@dataclass(frozen=True, slots=True)
class Memory:
    compressed: bytes
    """With gzip, which the browser undoes itself: hosts seldom compress files of unknown type."""

    @property
    def size(self) -> int:
        return int.from_bytes(self.compressed[-4:], "little")


def memory_snapshot(standard_library: bytes, parser: list[Wheel], report: Report) -> Memory | None:
    """None if it is not in the cache, and there is no Node.js to take it."""
    pyodide = locked()["pyodide"]
    inputs = {
        f"{wheel.module}.whl": wheel.content for wheel in parser if wheel.module != SCHEMA_PACKAGE
    }
    inputs["python_stdlib.zip"] = standard_library
    scripts = {name: (drivers.FOLDER / name).read_bytes() for name in _SCRIPTS}
    place = store.folder("snapshots", store.fingerprint({**pyodide.files, **inputs, **scripts}))
    if not place.exists():
        if not (node := drivers.recent_node()):
            return None
        with store.exclusive("snapshot"), TemporaryDirectory(prefix="wirebook-") as scratch:
            if not place.exists():
                report("Taking a memory snapshot of the parser")
                for name, content in inputs.items():
                    Path(scratch, name).write_bytes(content)
                command = [
                    node,
                    str(drivers.FOLDER / _DRIVER),
                    str(fetch.location(pyodide)),
                    scratch,
                ]
                drivers.run(command, "take the parser's memory snapshot")
                memory = Path(scratch, "memory").read_bytes()
                store.keep(place, gzip.compress(memory, compresslevel=6, mtime=0))
    return Memory(place.read_bytes())
