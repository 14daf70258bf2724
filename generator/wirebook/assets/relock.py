"""Rewrite the lock's hashes for the versions it names. `python3 build.py lock` runs this."""

from __future__ import annotations

import json

from wirebook.assets import store
from wirebook.assets.lock import LOCK_FILE, locked
from wirebook.assets.registries import download


def main() -> None:
    entries = json.loads(LOCK_FILE.read_bytes())
    for name, asset in locked().items():
        print(f"Locking {asset}")
        files = sorted(download(asset).items())
        entries[name]["files"] = {path: store.sha256(content) for path, content in files}
    store.keep(LOCK_FILE, json.dumps(entries, indent=2).encode() + b"\n")


if __name__ == "__main__":
    main()
