"""Downloading an asset with pip or npm, so that the user's mirrors, proxies and logins apply.

Both run in the current folder, as they would from the user's shell: there they find a project's
`.npmrc`, and relative paths in their settings mean what the user meant.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import drivers, store
from wirebook.assets.lock import PYTHON, Asset
from wirebook.assets.store import Files
from wirebook.errors import BuildError

_SILENCE_SECONDS = 60
_FIRST_NPM_WITH_DESTINATION = (7, 18)

# pip's variables outrank its files. It ignores an empty one, but reads a space as an empty list.
_NO_ITEMS = " "
_PIP_OVERRIDES = {
    "PIP_ABI": _NO_ITEMS,
    "PIP_CONSTRAINT": _NO_ITEMS,
    "PIP_ONLY_FINAL": ":none:",
    "PIP_PLATFORM": _NO_ITEMS,
    "PIP_REQUIREMENT": _NO_ITEMS,
    "PIP_REQUIRE_HASHES": "false",
    "PIP_REQUIRE_VIRTUALENV": "false",
}
"""Undoes the settings that govern the user's own environment. Nothing is installed there: the lock
names one wheel, and the caller checks its hash."""


def download(asset: Asset) -> Files:
    """The asset's files as the registry gives them, unverified."""
    with TemporaryDirectory(prefix="wirebook-") as scratch:
        if asset.registry == "pypi":
            return _with_pip(asset, Path(scratch))
        if (npm := shutil.which("npm")) and (version := drivers.version_of(npm)):
            # An earlier npm saves to the folder that it runs in, which must not be the user's.
            folder = scratch if version < _FIRST_NPM_WITH_DESTINATION else None
            return _with_npm(asset, npm, Path(scratch), folder)
    return _from_cdn(asset)


def _with_pip(asset: Asset, scratch: Path) -> Files:
    # Without -P, a file named pip.py in the current folder would run in pip's place.
    pip = [sys.executable, "-P", "-m", "pip", "download", "--quiet", f"--dest={scratch}"]
    python = "{}{}".format(*PYTHON)
    target = [f"--python-version={python}", "--implementation=cp", f"--abi=cp{python}"]
    wheel = ["--no-deps", "--only-binary=:all:", f"--platform={asset.platform}", *target]
    _run(asset, [*pip, *wheel, f"{asset.name}=={asset.version}"], None, _PIP_OVERRIDES)
    return store.read_tree(scratch, "*.whl")


def _with_npm(asset: Asset, npm: str, scratch: Path, folder: str | None) -> Files:
    options = ["--loglevel=error", "--dry-run=false", f"--pack-destination={scratch}"]
    _run(asset, [npm, "pack", *options, f"{asset.name}@{asset.version}"], folder, {})
    files = {}
    try:
        for package in scratch.glob("*.tgz"):
            with tarfile.open(package) as archive:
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


def _run(asset: Asset, command: list[str], folder: str | None, overrides: dict[str, str]) -> None:
    environment = os.environ | overrides
    result = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise BuildError(
            f"Could not fetch {asset}, which is needed once and then cached:\n"
            + result.stderr.strip()
        )
