"""Getting locked assets with npm and pip, which honour the user's mirrors and proxies."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import store
from wirebook.assets.lock import PLATFORM, PYTHON, Asset
from wirebook.assets.store import Files, Report
from wirebook.errors import BuildError

_SILENCE_SECONDS = 60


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


def download(asset: Asset) -> Files:
    """Straight from the registry, unverified."""
    with TemporaryDirectory(prefix="wirebook-") as scratch:
        if asset.registry == "pypi":
            return _with_pip(asset, Path(scratch))
        if npm := shutil.which("npm"):
            return _with_npm(asset, npm, Path(scratch))
    return _from_cdn(asset)


def _stored(asset: Asset) -> Files | None:
    try:
        files = {name: (location(asset) / name).read_bytes() for name in asset.files}
    except FileNotFoundError:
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


def _with_pip(asset: Asset, scratch: Path) -> Files:
    target = ["--python-version", "{}.{}".format(*PYTHON), "--platform", PLATFORM]
    options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--dest", ".", *target]
    pip = [sys.executable, "-m", "pip", "download"]
    _run(asset, [*pip, *options, f"{asset.name}=={asset.version}"], scratch)
    return store.read_tree(scratch, "*.whl")


def _with_npm(asset: Asset, npm: str, scratch: Path) -> Files:
    _run(asset, [npm, "pack", "--loglevel=error", f"{asset.name}@{asset.version}"], scratch)
    files = {}
    try:
        with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
            for member in archive:
                name = member.name.partition("/")[2]
                if name in asset.files and (file := archive.extractfile(member)):
                    files[name] = file.read()
    except (tarfile.TarError, EOFError) as error:
        raise BuildError(f"The download of {asset} is damaged: {error}") from error
    return files


def _from_cdn(asset: Asset) -> Files:
    from http.client import HTTPException
    from urllib.request import urlopen

    files = {}
    for name in asset.files:
        address = asset.cdn.format(version=asset.version) + name
        try:
            with urlopen(address, timeout=_SILENCE_SECONDS) as response:
                files[name] = response.read()
        except (OSError, HTTPException) as error:
            raise BuildError(
                f"Could not fetch {address}: {error}. "
                "If you work behind a mirror, install npm: Wirebook then fetches through it."
            ) from error
    return files


def _run(asset: Asset, command: list[str], scratch: Path) -> None:
    result = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise BuildError(
            f"Could not fetch {asset}, which is needed once and then cached:\n"
            + result.stderr.strip()
        )
