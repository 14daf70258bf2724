"""Byte-compiling for the browser with pyodide-build's `py-compile`.

It has to run on Pyodide's version of Python: the machine's own if there is one, otherwise Pyodide
itself under Node. Results are cached file by file, so an edit recompiles only what it touched.
"""

from __future__ import annotations

import shutil
import sys
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import archives, drivers, fetch, store
from wirebook.assets.lock import PYTHON, locked
from wirebook.assets.store import Files, Report

_VERSION = "{}.{}".format(*PYTHON)
_TOOLS = ("pyodide-build", "click", "packaging", "platformdirs", "pygments", "rich")

SOURCE_NOTICE = (
    f"Neither Python {_VERSION} nor Node.js {drivers.OLDEST_NODE} or newer was found, so the "
    "explorer ships as source and starts more slowly. Install Node.js and build again."
)


class Compiler:
    """Finds a way to run pyodide-build only when something is not in the cache."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.standard_library: Path | None = None
        """Pyodide's, once compiled. Pyodide under Node starts much sooner with it."""
        versions = {name: locked()[name].version for name in ("pyodide", "pyodide-build")}
        self.cache = store.folder("bytecode", store.fingerprint(versions))

    def compile(self, files: Files, label: str) -> Files:
        """`files` with each .py replaced by its .pyc, or unchanged if there is no compiler."""
        places = {
            name: self.cache / f"{store.fingerprint({name: source})}.pyc"
            for name, source in files.items()
            if name.endswith(".py")
        }
        if not all(place.exists() for place in places.values()):
            if self._command is None:
                return files
            with store.exclusive("compile"):
                missing = {name: files[name] for name in places if not places[name].exists()}
                for name, code in self._run(self._command, missing, label).items():
                    store.keep(places[name.removesuffix("c")], code)
        compiled = {f"{name}c": place.read_bytes() for name, place in places.items()}
        return {name: files[name] for name in files if name not in places} | compiled

    @cached_property
    def _command(self) -> list[str] | None:
        if python := _matching_python():
            return [python, "-s", str(drivers.FOLDER / "run_py_compile.py")]
        if node := drivers.recent_node():
            pyodide = locked()["pyodide"]
            fetch.fetch(pyodide, self._report)
            return [node, str(drivers.FOLDER / "py_compile.mjs"), str(fetch.location(pyodide))]
        self._report(SOURCE_NOTICE)
        return None

    def _run(self, command: list[str], sources: Files, label: str) -> Files:
        if not sources:
            return {}
        tools = self._tools()
        count = "1 file" if len(sources) == 1 else f"{len(sources)} files"
        self._report(f"Byte-compiling {label} ({count})")
        library = str(self.standard_library or "")
        with TemporaryDirectory(prefix="wirebook-") as scratch:
            archive = Path(scratch, "sources.zip")
            archive.write_bytes(archives.pack(sources))
            task = f"byte-compile {label}"
            drivers.run([*command, tools, archive], task, WIREBOOK_STANDARD_LIBRARY=library)
            return archives.unpack(archive.read_bytes())

    def _tools(self) -> Path:
        """pyodide-build and what it imports, unpacked so that Python can cache their bytecode."""
        assets = [locked()[name] for name in _TOOLS]
        tools = store.folder("tools", store.fingerprint({a.name: a.version for a in assets}))
        complete = tools / "complete"
        if not complete.exists():
            for asset in assets:
                (wheel,) = fetch.fetch(asset, self._report).values()
                for name, content in archives.unpack(wheel).items():
                    store.keep(tools / name, content)
            complete.touch()
        return tools


def _matching_python() -> str | None:
    # Pre-releases of a version may use other bytecode.
    if sys.version_info[:2] == PYTHON and sys.version_info.releaselevel == "final":
        return sys.executable
    python = shutil.which(f"python{_VERSION}")
    check = f"import sys; v = sys.version_info; exit(v[:2] != {PYTHON} or v[3] != 'final')"
    return python if python and drivers.succeeds(python, "-c", check) else None
