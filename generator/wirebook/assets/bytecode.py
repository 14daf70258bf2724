"""Byte-compiling for the browser with pyodide-build's `py-compile`.

It has to run on Pyodide's version of Python: the machine's own if there is one, otherwise Pyodide
itself under Node. Results are cached file by file, so an edit recompiles only what it touched.
"""

from __future__ import annotations

import logging
import shutil
import sys
from pathlib import Path

from wirebook.assets import archives, drivers, fetch, store
from wirebook.assets.lock import PYTHON, locked
from wirebook.assets.store import Files, Report
from wirebook.disk.cache import read_entry, write_entry
from wirebook.errors import BuildError
from wirebook_explorer.core.wording import counted

_VERSION = "{}.{}".format(*PYTHON)
_TOOLS = ("pyodide-build", "click", "packaging", "platformdirs", "pygments", "rich")

_log = logging.getLogger(__name__)


class Compiler:
    """Compiles what the cache lacks. If that fails it warns once, and does not try again."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._has_failed = False
        self.standard_library: bytes | None = None
        """Pyodide's, once compiled. Pyodide under Node starts much sooner with it."""
        versions = {name: locked()[name].version for name in ("pyodide", "pyodide-build")}
        self.cache = store.folder("compiled", store.fingerprint(versions))

    def compile(self, files: Files, label: str) -> Files:
        """`files` with each .py replaced by its .pyc, or unchanged if compiling is not possible."""
        sources = {name: content for name, content in files.items() if name.endswith(".py")}
        compiled = self._cached(sources)
        if len(compiled) < len(sources) and not self._has_failed:
            try:
                compiled = self._complete(sources, label)
            except BuildError as error:
                self._has_failed = True
                _log.warning("The explorer ships as source, and starts more slowly. %s", error)
        if len(compiled) < len(sources):
            return files
        others = {name: content for name, content in files.items() if name not in sources}
        return others | {f"{name}c": code for name, code in compiled.items()}

    def _cached(self, sources: Files) -> Files:
        """The bytecode that the cache has, by the name of its source."""
        entries = {name: read_entry(self._place(name, source)) for name, source in sources.items()}
        return {name: code for name, code in entries.items() if code}

    def _complete(self, sources: Files, label: str) -> Files:
        """The bytecode of every source, by its name. What the cache lacks is compiled and added."""
        with store.exclusive("compile"):
            compiled = self._cached(sources)  # Another build may have done the work meanwhile.
            if missing := {name: sources[name] for name in sources.keys() - compiled.keys()}:
                for name, code in self._run(missing, label).items():
                    write_entry(self._place(name, sources[name]), code)
                    compiled[name] = code
        return compiled

    def _place(self, name: str, source: bytes) -> Path:
        return self.cache / store.fingerprint({name: source})

    def _run(self, sources: Files, label: str) -> Files:
        command: tuple[str | Path, ...]
        inputs = {"sources.zip": archives.pack(sources)}
        if python := _matching_python():
            command = (python, "-s", drivers.FOLDER / "run_py_compile.py")
        elif node := drivers.recent_node():
            pyodide = locked()["pyodide"]
            original = fetch.fetch(pyodide, self._report)[drivers.STANDARD_LIBRARY]
            inputs[drivers.STANDARD_LIBRARY] = self.standard_library or original
            command = (node, drivers.FOLDER / "py_compile.mjs", fetch.location(pyodide))
        else:
            needed = f"Python {_VERSION}, or Node.js {drivers.OLDEST_NODE} or newer"
            raise BuildError(f"To byte-compile it, install {needed}.")
        for name in _TOOLS:
            inputs |= fetch.fetch(locked()[name], self._report)
        self._report(f"Byte-compiling {label} ({counted(len(sources), 'file')})")
        compiled = archives.unpack(drivers.run(command, inputs))
        return {name: compiled[f"{name}c"] for name in sources}


def _matching_python() -> str | None:
    """The path of a Python of Pyodide's version. Its pre-releases may use other bytecode."""
    candidates = filter(None, [sys.executable, shutil.which(f"python{_VERSION}")])
    return next((path for path in candidates if drivers.version_of(path)[:2] == PYTHON), None)
