"""The versions in packages' names, such as `v2` and `v1beta3`."""

from __future__ import annotations

import re

_VERSION = re.compile(r"v(\d+)(?:p(\d+))?(?:(alpha|beta|test)(\d*))?")
_STABILITY = ("test", "alpha", "beta", None)

Version = tuple[int, ...]
"""A newer one is greater."""


def version_of(step: str) -> Version:
    """Of one step of a package's name. It is empty if the step is no version."""
    if not (found := _VERSION.fullmatch(step)):
        return ()
    major, point, stage, number = found.groups()
    return int(major), int(point or 0), _STABILITY.index(stage), int(number or 0)


def package_version(package: str) -> Version:
    return next(filter(None, map(version_of, package.split("."))), ())


def newest_first(package: str) -> list[tuple[str, Version]]:
    """A key that sorts packages by name, but with versions first and the newest of them on top."""
    versions = ((step, version_of(step)) for step in package.split("."))
    return [
        ("", tuple(-n for n in version)) if version else (step, ()) for step, version in versions
    ]
