"""The explorer's modules and styles, with the libraries they import."""

from __future__ import annotations

import posixpath
import re

from wirebook.assets import store
from wirebook.assets.fetch import fetch
from wirebook.assets.lock import locked
from wirebook.assets.store import Files, Report
from wirebook.disk.locations import web_sources

ENTRY = "main.js"
STYLESHEET = "explorer.css"
SERVICE_WORKER = "runtime/service-worker.js"

_WORKER = "runtime/worker.js"
_VENDOR = {
    "vendor/lit-html.js": ("lit-html", "lit-html.js"),
    "vendor/crc32.js": ("hash-wasm", "dist/crc32.umd.min.js"),
    "vendor/dagre.js": ("@dagrejs/dagre", "dist/dagre.esm.js"),
    "vendor/marked.js": ("marked", "lib/marked.esm.js"),
    # Minified, it has methods named `A`, `B` and so on, which a message of that name replaces.
    "vendor/protobuf.js": ("protobufjs", "dist/protobuf.js"),
    "vendor/uplot.js": ("uplot", "dist/uPlot.esm.js"),
    "vendor/uplot.css": ("uplot", "dist/uPlot.min.css"),
}
_RELATIVE_IMPORT = re.compile(r'^import [^;]* from "(\.[^"]+)";', re.MULTILINE)
_SOURCE_MAP = re.compile(rb"^//# sourceMappingURL=.*", re.MULTILINE)


def explorer_files(report: Report) -> Files:
    """Every module, and one stylesheet: the shell's, then the libraries', then the rest."""
    files = {name: library(*origin, report) for name, origin in _VENDOR.items()}
    files |= store.read_tree(web_sources())
    sheets = sorted((name for name in files if name.endswith(".css")), key=STYLESHEET.__ne__)
    styles = b"\n".join(files.pop(name) for name in sheets)
    modules = {name: content for name, content in files.items() if not name.endswith(".d.ts")}
    return modules | {STYLESHEET: styles}


def startup_modules(modules: Files) -> list[str]:
    """The entry and then the parser's worker, each with all that it imports statically."""
    return list(dict.fromkeys([*_with_imports(ENTRY, modules), *_with_imports(_WORKER, modules)]))


def _with_imports(first: str, modules: Files) -> list[str]:
    found = [first]
    for name in found:
        imports = _RELATIVE_IMPORT.findall(modules[name].decode())
        paths = (posixpath.normpath(posixpath.join(name, "..", path)) for path in imports)
        found += [path for path in paths if path not in found]
    return found


def library(package: str, path: str, report: Report) -> bytes:
    """One file of an npm package, less its pointer to a source map that the site lacks."""
    return _SOURCE_MAP.sub(b"", fetch(locked()[package], report)[path])
