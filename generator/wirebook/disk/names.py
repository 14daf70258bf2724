"""File names that every operating system allows."""

from __future__ import annotations

import re

_FORBIDDEN_CHARACTER = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³])(?= *(\.|$))")


def portable_path(path: str) -> str:
    """A path with `/` between its names, changed only where Windows would refuse it.

    A hyphen replaces each forbidden character. One is also added after the name of a device, as in
    `aux-` and `con-.proto`, and after a final dot or space.
    """
    return "/".join(map(_portable_name, path.split("/")))


def _portable_name(name: str) -> str:
    name = _DEVICE.sub(r"\1-", _FORBIDDEN_CHARACTER.sub("-", name))
    return f"{name}-" if name.endswith((".", " ")) and name not in (".", "..") else name
