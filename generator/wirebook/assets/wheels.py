"""The Python that the browser runs: the parser, its tables, and the libraries it imports.

The worker imports straight from these archives, so each holds only what can be imported.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path, PurePosixPath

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
SCHEMA_PACKAGE = "wirebook_schema"

_COMPILED_TAG = "cp{}{}".format(*PYTHON)
_FAMILY = re.compile(rf"{ENGINE}/lenses/(?!models/)(\w+)/")
"""Every package of lenses but `models`, which the families share."""
_ON_DEMAND = re.compile(rb"^LOADED_ON_DEMAND = True", re.MULTILINE)
"""In an `__init__.py`, this gives the package a wheel of its own, outside the snapshot."""
_NEVER_IMPORTED = re.compile(
    r"\.(pyi|pxd|h|a)$|/tests/|^numpy/(f2py|testing|_pyinstaller|random/_examples|conftest)"
    r"|(?<!_multiarray)_tests\.cpython"
    # The standard library's developer tools, and what cannot work in a browser or is large.
    r"|^(_pyrepl|bdb|doctest|pdb|pickletools|pstats|pydoc|pydoc_data|unittest)[./]"
    r"|^(ftplib|imaplib|mailbox|multiprocessing|smtplib|wsgiref|xml|xmlrpc)[./]"
    # All of onnx but its extension, and the file by which the package is found.
    r"|^onnx/(?!__init__\.py$|.*\.so$)"
)


@dataclass(frozen=True, slots=True)
class Wheel:
    module: str
    """The package whose first import needs this wheel."""
    name: str
    """The file name. Its build tag is a hash of the content."""
    content: bytes
    is_on_demand: bool
    """Whether no first view needs it, so that the snapshot leaves it out."""


def lens_families(schema: Schema) -> set[str]:
    """The families of lenses that the schema's formats name."""
    return {f.lens.partition("/")[0] for f in schema.formats.values() if f.lens}


def parser_wheels(schema: Schema, compiler: Compiler) -> list[Wheel]:
    """The engine, each family of lenses in use, their on-demand packages, and the tables."""
    sources = _sources(lens_families(schema))
    packages = {
        PurePosixPath(path).parent: bool(_ON_DEMAND.search(content))
        for path, content in sources.items()
        if path.endswith("/__init__.py")
    }
    roots = {
        folder
        for folder, is_on_demand in packages.items()
        if is_on_demand or str(folder) == ENGINE or _FAMILY.fullmatch(f"{folder}/")
    }
    contents: dict[PurePosixPath, Files] = {}
    for path, content in sorted(compiler.compile(sources, "the parser").items()):
        root = next(folder for folder in PurePosixPath(path).parents if folder in roots)
        contents.setdefault(root, {})[path] = content
    tables = {
        f"{SCHEMA_PACKAGE}/model.json": serialization.dumps(schema).encode(),
        f"{SCHEMA_PACKAGE}/descriptors.pb": schema.descriptors,
    }
    return [
        *(
            _own_wheel(".".join(root.parts), files, is_on_demand=packages[root])
            for root, files in contents.items()
        ),
        _own_wheel(SCHEMA_PACKAGE, tables, is_on_demand=False),
    ]


def library_wheel(name: str, module: str, compiler: Compiler, report: Report) -> Wheel:
    asset = locked()[name]
    (original,) = asset.files
    content, compiled = _prepared(asset, original, compiler, report)
    distribution, version, python, *rest = original.removesuffix(".whl").split("-")
    tag = "-".join([_COMPILED_TAG if compiled else python, *rest])
    return _named(module, f"{distribution}-{version}", tag, content, is_on_demand=True)


def standard_library(compiler: Compiler, report: Report) -> bytes:
    content, compiled = _prepared(locked()["pyodide"], STANDARD_LIBRARY, compiler, report)
    if compiled:
        compiler.standard_library = content
    return content


def _sources(families: set[str]) -> Files:
    """The engine's modules and the JSON files that they read, without other families of lenses."""
    folder = Path(wirebook_explorer.__file__).parent
    tree = store.read_tree(folder, "*.py") | store.read_tree(folder, "*.json")
    sources = {f"{ENGINE}/{name}": content for name, content in tree.items()}
    return {
        path: content
        for path, content in sources.items()
        if not (family := _FAMILY.match(path)) or family[1] in families
    }


def _own_wheel(module: str, files: Files, *, is_on_demand: bool) -> Wheel:
    name, version = module.replace(".", "_"), metadata.version("wirebook")
    python = _COMPILED_TAG if any(path.endswith(".pyc") for path in files) else "py3"
    tag = f"{python}-none-any"
    headers = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: wirebook\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    about = {f"{name}-{version}.dist-info/{key}": text.encode() for key, text in headers.items()}
    content = archives.pack(files | about)
    return _named(module, f"{name}-{version}", tag, content, is_on_demand=is_on_demand)


def _named(module: str, release: str, tag: str, content: bytes, *, is_on_demand: bool) -> Wheel:
    # A build tag has to start with a digit.
    name = f"{release}-0{store.sha256(content)[:15]}-{tag}.whl"
    return Wheel(module, name, content, is_on_demand)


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
