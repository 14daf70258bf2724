"""Pyodide's memory once Python has started and the parser is imported.

A browser that restores this skips both, which are most of a start. It holds no schema, so only an
edit to the parser makes another.
"""

from __future__ import annotations

import logging
from dataclasses import dataclass

from wirebook.assets import drivers, fetch, store
from wirebook.assets.lock import locked
from wirebook.assets.store import Files, Report
from wirebook.assets.wheels import SCHEMA_PACKAGE, Wheel
from wirebook.disk.cache import read_entry, write_entry
from wirebook.errors import BuildError
from wirebook_explorer.layers.codecs import zstd_module

_DRIVER = "take_snapshot.mjs"
_SCRIPTS = (_DRIVER, "import_parser.py", "in_node.mjs")
_COMPRESSION_LEVEL = 18
"""It takes seconds, once for each edit to the parser. Higher ones save next to nothing."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Memory:
    compressed: bytes
    """With zstd, which leaves a sixth less of it than the gzip that a host might apply."""

    @property
    def size(self) -> int:
        """Once decompressed."""
        size: int = zstd_module().get_frame_info(self.compressed).decompressed_size
        return size


def memory_snapshot(standard_library: bytes, parser: list[Wheel], report: Report) -> Memory | None:
    """From the cache, or taken now. If that fails, it warns and returns None."""
    inputs = {
        f"{wheel.module}.whl": wheel.content
        for wheel in parser
        if wheel.module != SCHEMA_PACKAGE and not wheel.is_on_demand
    }
    inputs[drivers.STANDARD_LIBRARY] = standard_library
    scripts = {name: (drivers.FOLDER / name).read_bytes() for name in _SCRIPTS}
    key = store.fingerprint({**locked()["pyodide"].files, **inputs, **scripts})
    place = store.folder("snapshots", f"{key}.zst")
    if compressed := read_entry(place):
        return Memory(compressed)
    try:
        with store.exclusive("snapshot"):
            # Another build may have done the work meanwhile.
            if not (compressed := read_entry(place)):
                compressed = _take(inputs, report)
                write_entry(place, compressed)
    except BuildError as error:
        _log.warning("The explorer has no memory snapshot, and starts more slowly. %s", error)
        return None
    return Memory(compressed)


def _take(inputs: Files, report: Report) -> bytes:
    if not (node := drivers.recent_node()):
        raise BuildError(f"To take one, install Node.js {drivers.OLDEST_NODE} or newer.")
    report("Taking a memory snapshot of the parser")
    runtime = fetch.location(locked()["pyodide"])
    memory = drivers.run((node, drivers.FOLDER / _DRIVER, runtime), inputs)
    setting = zstd_module().CompressionParameter
    options = {setting.compression_level: _COMPRESSION_LEVEL, setting.checksum_flag: True}
    compressed: bytes = zstd_module().compress(memory, options=options)
    return compressed
