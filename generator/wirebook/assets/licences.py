"""The notices that go with the third-party code in a built site."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from wirebook.assets.fetch import fetch
from wirebook.assets.lock import Asset
from wirebook.assets.store import Files, Report

_IN_WHEEL = re.compile(r"\.dist-info/(licenses/.*[^/]|LICENSE.*)$")


def licence_files(assets: list[Asset], report: Report) -> Files:
    """A file for each asset: its terms, its source, and every notice its package holds."""
    return {
        f"{asset.name.rpartition('/')[2]}.txt": b"\n\n".join(_notices(asset, report))
        for asset in assets
    }


def _notices(asset: Asset, report: Report) -> Iterator[bytes]:
    terms = [f"https://spdx.org/licenses/{name}.html" for name in asset.licence.split(" AND ")]
    lines = [str(asset), f"Licence: {asset.licence}", *terms, f"Source code: {asset.source}", ""]
    yield "\n".join(lines).encode()
    # Pyodide's package holds no licence text, and is too large to read for nothing.
    if not any(name.startswith("LICENSE") or name.endswith(".whl") for name in asset.files):
        return
    for name, content in fetch(asset, report).items():
        if name.startswith("LICENSE"):
            yield content
        elif name.endswith(".whl"):
            with ZipFile(BytesIO(content)) as wheel:
                yield from map(wheel.read, filter(_IN_WHEEL.search, wheel.namelist()))
