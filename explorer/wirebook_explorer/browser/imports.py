"""Importing, in the browser, from wheels that are fetched when first needed and never unpacked.

This is loaded before the rest of the parser, and so imports none of it at the top.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from zipimport import zipimporter

_ENGINE = __name__.partition(".")[0]
_MODULE_SUFFIX = Path(__file__).suffix
"""A site is all bytecode or all source."""
_LIBRARY = "standard library"
"""One of the packages when Python started from a snapshot, which holds only some of its modules."""


def install(packages: Iterable[str], locate: Callable[[str], str]) -> None:
    """`locate` gives the path of the wheel of one of `packages`, fetching it if need be."""
    sys.meta_path.insert(0, _WheelFinder(packages, locate))
    sys.path_hooks.insert(0, _ZipImporter)


class _ZipImporter(zipimporter):
    def get_filename(self, fullname: str) -> str:
        # The original loads the whole module to answer this, so every import reads it twice.
        stem = fullname.rpartition(".")[2] + ("/__init__" if self.is_package(fullname) else "")
        return f"{self.archive}/{self.prefix}{stem}{_MODULE_SUFFIX}"


class _WheelFinder:
    """Finds each of `packages` in its own wheel, and the compiled extensions inside them.

    The rest of a package is found in the usual way, through the package's `__path__`.
    """

    def __init__(self, packages: Iterable[str], locate: Callable[[str], str]) -> None:
        self._packages, self._locate = set(packages), locate

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._packages:
            folder = "/".join([self._fetched(name), *name.split(".")[:-1]])
            return _ZipImporter(folder).find_spec(name)
        top = name.partition(".")[0]
        if top == _ENGINE:
            # A package that was restored from a snapshot may not have its wheel yet.
            self._fetched(max((p for p in self._packages if name.startswith(f"{p}.")), key=len))
            return None
        if top in self._packages:
            return _extension(name, self._fetched(top))
        if _LIBRARY in self._packages and name not in sys.builtin_module_names:
            self._fetched(_LIBRARY)
        return None

    def _fetched(self, name: str) -> str:
        try:
            return self._locate(name)
        except Exception as error:
            from wirebook_explorer.core.problems import InputError

            raise InputError(getattr(error, "message", error)) from error


def _extension(name: str, wheel: str) -> ModuleSpec | None:
    """The dynamic loader needs a real file, so this one member is copied out."""
    archive = zipimporter(wheel)
    for member in (name.replace(".", "/") + suffix for suffix in EXTENSION_SUFFIXES):
        with suppress(OSError):
            content = archive.get_data(member)
            break
    else:
        return None
    file = Path(wheel.removesuffix(".whl"), member)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return spec_from_file_location(name, file, loader=ExtensionFileLoader(name, str(file)))
