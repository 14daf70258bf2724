"""Which of the `.proto` files in a folder are the tree's own, and not copies or others' work."""

from __future__ import annotations

import re
from pathlib import Path

from wirebook.schema.imports.buf import Workspace
from wirebook.schema.proto_text import package_of, read_proto

LIBRARY_PATH = re.compile(
    r"(.*/)?(google/(api|longrunning|protobuf|rpc|type)|buf/validate|gogoproto|protoc-gen-[^/]+)/"
    r"|(.*/)?(validate/validate|nanopb)\.proto$"
)
"""Where the files are that many trees import and few write."""

_VENDOR_FOLDERS = {"third_party", "third-party", "vendor"}


def own_files(folder: Path, found: list[Path], workspaces: dict[Path, Workspace]) -> list[Path]:
    """Those of the files `found` in `folder` that are documented whether imported or not."""
    built = [path for path in found if path not in workspaces or workspaces[path].holds(path)]
    return _without_vendored(_once_each(built or found, folder), len(folder.parts))


def _once_each(found: list[Path], folder: Path) -> list[Path]:
    """Where links give a subfolder several paths, keep one: the path without links, if any."""
    top = folder.resolve()
    chosen: dict[Path, Path] = {}
    for parent in dict.fromkeys(path.parent for path in found):
        real = parent.resolve()
        if real not in chosen or real == top / parent.relative_to(folder):
            chosen[real] = parent
    kept = set(chosen.values())
    return [path for path in found if path.parent in kept]


def _without_vendored(found: list[Path], depth: int) -> list[Path]:
    """The files that are a tree's own, out of those `found` in a folder that is `depth` parts deep.

    The others are in a vendor folder, or are a well-known library's with its copyright notice
    still in them. A tree that holds nothing else is that library itself, and keeps them.
    """
    paths = [path for path in found if not _is_vendored(path, depth)] or found
    names = {path: "/".join(path.parts[depth:]) for path in paths}
    library = {path for path, name in names.items() if LIBRARY_PATH.match(name)}
    if all(path in library or "google" in path.parts[depth:] for path in paths):
        return paths
    return [path for path in paths if path not in library or "Copyright" not in read_proto(path)]


def _is_vendored(path: Path, depth: int) -> bool:
    """A folder that the file's package also names, as in `acme.vendor.v1`, is the team's own."""
    folders = _VENDOR_FOLDERS.intersection(path.parts[depth:])
    if not folders:
        return False
    # Some libraries do start their packages with `third_party`.
    return not folders <= set(package_of(read_proto(path)).split(".")[1:])
