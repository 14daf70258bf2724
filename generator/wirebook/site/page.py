"""A page of the built site, and the addresses that join pages.

An address is a path from the site's root: `""` for the home page, `formats/log/` for a page,
`samples/a.pb` for a file. It may end in `#anchor`. Pages only ever hold relative links.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup

from wirebook.disk.names import portable_path


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    address: str
    summary: str = ""


@dataclass(slots=True)
class Heading:
    level: int
    text: str
    anchor: str
    kind: str = ""
    """`message`, `enum` and so on where the heading opens a definition; empty in prose."""
    prose: str = ""
    """The plain text beneath it, for search."""


@dataclass(slots=True, kw_only=True)
class Page:
    address: str
    title: str
    kind: str = "article"
    """`article`, `home`, `reference`, `method`, `operator`, `source`, `explorer` or `redirect`."""
    body: Markup = field(default_factory=Markup)
    summary: str = ""
    opening: str = ""
    """The plain text before its first heading, for search."""
    headings: list[Heading] = field(default_factory=list)
    trail: list[Link] = field(default_factory=list)
    releases: list[str] = field(default_factory=list)
    origin: str | None = None
    """The file it was written in."""
    link_lines: dict[str, int] = field(default_factory=dict)
    """The line of `origin` on which each of its links was written."""
    root: str = field(init=False)
    """The way up to the site's root, with which its links to other pages start."""

    def __post_init__(self) -> None:
        self.root = "../" * self.address.count("/") or "./"

    @property
    def path(self) -> str:
        return self.address + "index.html"

    def add_releases(self, releases: list[str]) -> None:
        self.releases = list(dict.fromkeys(self.releases + releases))

    def link(self, address: str) -> str:
        """How this page links to `address`."""
        target, mark, anchor = address.partition("#")
        if target == self.address and anchor:
            return mark + anchor
        return self.root + _quoted(target) + mark + anchor


@lru_cache(maxsize=4096)
def _quoted(path: str) -> str:
    return quote(path)


def composed(name: str) -> str:
    """macOS may store `é` as two characters, where a link to the same file has one."""
    return unicodedata.normalize("NFC", name)


def slug(text: str) -> str:
    """An anchor for a heading."""
    words = re.sub("['’]", "", composed(text).lower())
    return re.sub(r"[\W_]+", "-", words).strip("-") or "section"


def unique(name: str, taken: set[str]) -> str:
    """`name`, numbered if it is in `taken`, to which it is then added."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}-{count}"
    taken.add(candidate)
    return candidate


def folder_name(name: str) -> str:
    """One step of an address that is safe everywhere, case-blind file systems included."""
    return portable_path(plain_name(name))


def plain_name(name: str) -> str:
    """`name` in small letters, with a hyphen for whatever an address would have to quote."""
    return re.sub(r"[^\w.-]+", "-", name.lower()).strip(".") or "-"
