"""The Python that the browser runs: the parser, its tables, and the libraries it imports.

The worker imports straight from these archives, so each holds only what can be imported.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import wirebook_explorer
from wirebook.assets import archives, fetch, store
from wirebook.assets.bytecode import Compiler
from wirebook.assets.drivers import STANDARD_LIBRARY
from wirebook.assets.lock import PYTHON, Asset, locked
from wirebook.assets.store import Files, Report
from wirebook.disk.cache import read_entry, write_entry
from wirebook_explorer.schema import serialization
from wirebook_explorer.schema.model import Schema

ENGINE = "wirebook_explorer"
LINKER = f"{ENGINE}.linker"
COMPARING = f"{ENGINE}.comparing"
SCHEMA_PACKAGE = "wirebook_schema"

_COMPILED_TAG = "cp{}{}".format(*PYTHON)
_OWN_WHEEL = re.compile(rf"{ENGINE}/(linker|comparing|lenses/(?!models/)\w+)(?=/)")
"""The linker, comparing, and every package of lenses but `models`, which the families share."""
_NEVER_IMPORTED = re.compile(
    r"\.(pyi|pxd|h|a)$|/tests/|^numpy/(f2py|testing|_pyinstaller|random/_examples|conftest)"
    r"|(?<!_multiarray)_tests\.cpython"
    # The standard library's developer tools, and what cannot work in a browser or is large.
    r"|^(_pyrepl|bdb|doctest|pdb|pickletools|pstats|pydoc|pydoc_data|unittest)[./]"
    r"|^(ftplib|imaplib|mailbox|multiprocessing|smtplib|wsgiref|xml|xmlrpc)[./]"
)


@dataclass(frozen=True, slots=True)
class Wheel:
    module: str
    """The package whose first import needs this wheel."""
    name: str
    """The file name. Its build tag is a hash of the content."""
    content: bytes


def parser_wheels(schema: Schema, compiler: Compiler) -> list[Wheel]:
    """The engine, a wheel for each family of lenses that a format names, and the tables."""
    families = {f.lens.partition("/")[0] for f in schema.formats.values() if f.lens}
    wanted = {ENGINE} | {f"{ENGINE}.lenses.{family}" for family in families}
    packages = _compiled_packages(wanted, compiler, "the parser")
    packages[SCHEMA_PACKAGE] = {
        f"{SCHEMA_PACKAGE}/model.json": serialization.dumps(schema).encode(),
        f"{SCHEMA_PACKAGE}/descriptors.pb": schema.descriptors,
    }
    return [_own_wheel(module, files) for module, files in packages.items()]


def linker_wheel(compiler: Compiler) -> Wheel:
    """The linker, which only a visitor who brings schemas needs."""
    return _own_wheel(LINKER, _compiled_packages({LINKER}, compiler, "the linker")[LINKER])


def comparing_wheel(compiler: Compiler) -> Wheel:
    """What only a visitor who compares two files needs."""
    return _own_wheel(COMPARING, _compiled_packages({COMPARING}, compiler, "comparing")[COMPARING])


def library_wheel(name: str, module: str, compiler: Compiler, report: Report) -> Wheel:
    asset = locked()[name]
    (original,) = asset.files
    content, compiled = _prepared(asset, original, compiler, report)
    distribution, version, python, *rest = original.removesuffix(".whl").split("-")
    tag = "-".join([_COMPILED_TAG if compiled else python, *rest])
    return _named(module, f"{distribution}-{version}", tag, content)


def standard_library(compiler: Compiler, report: Report) -> bytes:
    content, compiled = _prepared(locked()["pyodide"], STANDARD_LIBRARY, compiler, report)
    if compiled:
        compiler.standard_library = content
    return content


def _compiled_packages(wanted: set[str], compiler: Compiler, what: str) -> dict[str, Files]:
    """The files of each of the engine's `wanted` wheels. `what` names them in progress reports."""
    tree = store.read_tree(Path(wirebook_explorer.__file__).parent, "*.py")
    sources = {f"{ENGINE}/{name}": content for name, content in tree.items()}
    sources = {name: content for name, content in sources.items() if _module(name) in wanted}
    packages: dict[str, Files] = {}
    for name, content in sorted(compiler.compile(sources, what).items()):
        packages.setdefault(_module(name), {})[name] = content
    return packages


def _module(path: str) -> str:
    """The package whose wheel holds this file: one that has its own, or else the engine."""
    folder = _OWN_WHEEL.match(path)
    return folder[0].replace("/", ".") if folder else ENGINE


def _own_wheel(module: str, files: Files) -> Wheel:
    name, version = module.replace(".", "_"), metadata.version("wirebook")
    python = _COMPILED_TAG if any(path.endswith(".pyc") for path in files) else "py3"
    tag = f"{python}-none-any"
    headers = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: wirebook\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    about = {f"{name}-{version}.dist-info/{key}": text.encode() for key, text in headers.items()}
    return _named(module, f"{name}-{version}", tag, archives.pack(files | about))


def _named(module: str, release: str, tag: str, content: bytes) -> Wheel:
    # A build tag has to start with a digit.
    return Wheel(module, f"{release}-0{store.sha256(content)[:15]}-{tag}.whl", content)


def _prepared(asset: Asset, name: str, compiler: Compiler, report: Report) -> tuple[bytes, bool]:
    """One of the asset's archives, trimmed and compiled, and whether compiling was possible."""
    recipe = {"archive": asset.files[name], "left out": _NEVER_IMPORTED.pattern}
    place = compiler.cache / store.fingerprint(recipe)
    if content := read_entry(place):
        return content, True
    files = archives.unpack(fetch.fetch(asset, report)[name])
    files = {path: content for path, content in files.items() if not _NEVER_IMPORTED.search(path)}
    files = compiler.compile(files, str(asset))
    content = archives.pack(files)
    compiled = not any(path.endswith(".py") for path in files)
    if compiled:
        write_entry(place, content)
    return content, compiled
