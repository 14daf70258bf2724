"""Putting the explorer into a site. Every address carries a hash of what it holds."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from wirebook.assets import front_end, store, wheels
from wirebook.assets.bytecode import Compiler
from wirebook.assets.drivers import STANDARD_LIBRARY
from wirebook.assets.fetch import fetch
from wirebook.assets.licences import licence_files
from wirebook.assets.lock import Asset, locked, shipped
from wirebook.assets.snapshot import memory_snapshot
from wirebook.assets.store import Files, Report
from wirebook_explorer.schema.model import Schema

# `worker-src` needs 'self' for the service worker only. A worker loaded by address would escape
# this policy, so every other worker starts from a blob.
CONTENT_POLICY = "; ".join(
    (
        "default-src 'none'",
        "script-src 'self' 'wasm-unsafe-eval'",
        "worker-src 'self' blob:",
        "connect-src 'self'",
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' blob: data:",
        "media-src 'self' blob: data:",
        "font-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
    )
)

_IMPORTED_AS = {"protobuf": "google"}
"""The package whose import loads a library, where that is not the library's name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ExplorerAssets:
    """Addresses relative to the site's root."""

    entry: str
    startup: list[str]
    """The modules that start the worker, for a page to ask for all at once."""
    stylesheet: str
    manifest: str
    vendor: dict[str, str]
    """Libraries for the site's own scripts, by name."""


def write_explorer(schema: Schema, site: Path, report: Report) -> ExplorerAssets:
    """Write the explorer under `site`/assets, and its service worker at the root."""
    assets: Files = {}
    third_party = shipped(wheels.lens_families(schema))
    manifest = _add_python(assets, schema, third_party, report)
    modules = front_end.explorer_files(report)
    service_worker = modules.pop(front_end.SERVICE_WORKER)
    explorer = _add_folder(assets, "explorer", modules)
    search = front_end.library("minisearch", "dist/es/index.js", report)
    addresses = ExplorerAssets(
        entry=explorer + front_end.ENTRY,
        startup=[explorer + name for name in front_end.startup_modules(modules)],
        stylesheet=explorer + front_end.STYLESHEET,
        manifest=_add_file(assets, "manifest.json", json.dumps(manifest, indent=1).encode()),
        vendor={"minisearch": _add_file(assets, "minisearch.js", search)},
    )
    licences = licence_files(third_party, report)
    files = {f"assets/licences/{name}": text for name, text in licences.items()}
    files["service-worker.js"] = _service_worker(service_worker, assets)
    for name, content in (assets | files).items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content)
    return addresses


def _add_python(
    assets: Files, schema: Schema, third_party: list[Asset], report: Report
) -> dict[str, object]:
    """Add Pyodide and the wheels. Returns the manifest, whose addresses are relative to itself."""
    compiler = Compiler(report)
    # Browsers run a module only if it is served as JavaScript, and many hosts do not know .mjs.
    runtime = {
        name.replace(".mjs", ".js"): content
        for name, content in fetch(locked()["pyodide"], report).items()
    }
    runtime[STANDARD_LIBRARY] = wheels.standard_library(compiler, report)
    about = json.loads(runtime.pop("pyodide-lock.json"))["info"]
    libraries = [
        wheels.library_wheel(each.name, _IMPORTED_AS.get(each.name, each.name), compiler, report)
        for each in third_party
        if each.registry == "pypi"
    ]
    parser = wheels.parser_wheels(schema, compiler)
    assets.update({f"assets/wheels/{wheel.name}": wheel.content for wheel in parser + libraries})
    folder = _add_folder(assets, "pyodide", runtime).removeprefix("assets/")
    first = [wheel for wheel in parser if not wheel.is_on_demand]
    snapshot, python = None, folder + STANDARD_LIBRARY
    if memory := memory_snapshot(runtime[STANDARD_LIBRARY], parser, report):
        python = _add_file(assets, "snapshot.bin", memory.compressed).removeprefix("assets/")
        snapshot = {"address": python, "size": memory.size}
        # It holds all of the parser that a first view needs, so those wheels can wait.
        first = [wheel for wheel in parser if wheel.module == wheels.SCHEMA_PACKAGE]
    at_start = _addresses(first)
    large = [f"{folder}pyodide.asm.wasm", python, *at_start.values()]
    return {
        "schema": schema.digest,
        "snapshot": snapshot,
        "runtime": folder,
        "packageIndex": {"info": about, "packages": {}},
        "wheels": at_start,
        "onDemand": _addresses([wheel for wheel in parser + libraries if wheel not in first]),
        "neverPreloaded": [each.name for each in third_party if each.family],
        "sizes": {address: len(assets[f"assets/{address}"]) for address in large},
    }


def _addresses(some: list[wheels.Wheel]) -> dict[str, str]:
    return {wheel.module: f"wheels/{wheel.name}" for wheel in some}


def _add_folder(assets: Files, stem: str, files: Files) -> str:
    address = f"assets/{stem}-{store.fingerprint(files)}/"
    assets.update({address + name: content for name, content in files.items()})
    return address


def _add_file(assets: Files, name: str, content: bytes) -> str:
    stem, suffix = name.split(".")
    address = f"assets/{stem}-{store.sha256(content)[:16]}.{suffix}"
    assets[address] = content
    return address


def _service_worker(source: bytes, assets: Files) -> bytes:
    addresses = sorted(assets)
    build = {"id": store.sha256(json.dumps(addresses).encode())[:16], "assets": addresses}
    return f"const BUILD = {json.dumps(build, indent=1)};\n\n".encode() + source
