"""Locked assets, downloaded once and checked against their hashes whenever they are used."""

from __future__ import annotations

from pathlib import Path

from wirebook.assets import store
from wirebook.assets.lock import Asset
from wirebook.assets.registries import download
from wirebook.assets.store import Files, Report
from wirebook.errors import BuildError


def fetch(asset: Asset, report: Report) -> Files:
    """The asset's files, verified. They are downloaded once, and then lie in `location(asset)`."""
    if files := _stored(asset):
        return files
    with store.exclusive("fetch"):
        if files := _stored(asset):
            return files
        report(f"Fetching {asset}")
        files = download(asset)
        _verify(asset, files)
        for name, content in files.items():
            store.keep(location(asset) / name, content)
    return files


def location(asset: Asset) -> Path:
    name = asset.name.rpartition("/")[2]
    return store.folder("assets", f"{name}-{store.fingerprint(asset.files)}")


def _stored(asset: Asset) -> Files | None:
    try:
        files = {name: (location(asset) / name).read_bytes() for name in asset.files}
    except OSError:
        return None
    return files if _hashes(files) == asset.files else None


def _hashes(files: Files) -> dict[str, str]:
    return {name: store.sha256(content) for name, content in files.items()}


def _verify(asset: Asset, files: Files) -> None:
    found = _hashes(files)
    for name, expected in asset.files.items():
        if found.get(name) != expected:
            fault = f"has SHA-256 {found[name]}" if name in found else "is missing"
            raise BuildError(
                f"Refused the download of {asset}: {name} {fault}, but the lock requires "
                f"{expected}. Nothing was kept. Check your mirror or proxy, and build again."
            )
