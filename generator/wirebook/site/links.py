"""Checks every link and anchor of the finished pages, whoever wrote it."""

from __future__ import annotations

import html
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from urllib.parse import parse_qs, unquote

from wirebook.errors import suggestion
from wirebook.site.page import Page
from wirebook.site.project import Project

EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
# Text has its `>` escaped, so what a `>` follows, with no `<` between, is within a tag.
LINK = re.compile(r"""=(?:(?<=\shref=)|(?<=\ssrc=))(?:"([^"]*)"|'([^']*)')(?=[^<>]*>)""")
_ANCHOR = re.compile(r"""id=(?<=\sid=)["']([^"']*)["'](?=[^<>]*>)""")


class LinkCheck:
    def __init__(
        self,
        project: Project,
        documents: Mapping[str, str],
        files: Collection[str],
        names: Collection[str],
        samples: Collection[str],
        own_files: Collection[str],
    ) -> None:
        """`documents` holds each page's HTML by its path, and `files` all other paths.

        `own_files` are those of them that a link may open in the explorer.
        """
        self._project = project
        self._documents = documents
        self._files = files
        self._names = names
        self._samples = samples
        self._own_files = own_files
        self._anchors: dict[str, set[str]] = {}

    def run(self, pages: Sequence[Page]) -> None:
        sound: set[str] = set()
        for page in pages:
            found = LINK.findall(self._documents[page.path])
            own = self._anchors_of(page.path)
            for link in dict.fromkeys(double or single for double, single in found):
                # Most links start from the root, and recur on many pages.
                address = link[len(page.root) :] if link.startswith(page.root) else None
                is_own = link.startswith("#") and link[1:] in own
                if is_own or address in sound or EXTERNAL.match(link):
                    continue
                if fault := self._fault(page, written := html.unescape(link)):
                    self._complain(page, written, fault)
                elif address is not None:
                    sound.add(address)

    def _complain(self, page: Page, link: str, fault: str) -> None:
        if line := page.link_lines.get(link):
            self._project.complain(fault, page.origin, line)
        else:
            overrides = self._project.config.subfolder("templates")
            self._project.complain(fault, overrides or page.origin or page.path)

    def _fault(self, page: Page, link: str) -> str | None:
        if link.startswith("/"):
            return f"the link `{link}` starts with `/`, so it breaks under a sub-path"
        target, _, anchor = link.partition("#")
        path = page.path
        if target := unquote(target.partition("?")[0]):
            path = posixpath.normpath(page.address + target)
            if path in self._files:
                return None
            if path not in self._documents:
                path = "index.html" if path == "." else f"{path}/index.html"
        if path not in self._documents:
            wanted = path.removesuffix("/index.html")
            known = [*(name.removesuffix("index.html") for name in self._documents), *self._files]
            return f"dead link: the site has no `{wanted}`{_hint(wanted, known)}"
        if path == "explorer/index.html" and "url" in (options := parse_qs(anchor)):
            return self._opening_fault(options["url"][-1])
        return self._anchor_fault(path, unquote(anchor)) if anchor else None

    def _opening_fault(self, url: str) -> str | None:
        """Of `explorer/#url=…`, which names a file from the site's root, or a folder with a `/`."""
        if EXTERNAL.match(url) or url.startswith(("/", "../")):
            return f"the explorer cannot open `{url}`: give a path from the site's root"
        path = unquote(url.partition("?")[0])
        folders = {
            name[: slash.end()] for name in self._own_files for slash in re.finditer("/", name)
        }
        if path in self._own_files or path in folders:
            return None
        hint = _hint(path, {*self._own_files, *folders})
        return f"dead link: the site has no `{path}` for the explorer to open{hint}"

    def _anchors_of(self, path: str) -> set[str]:
        if path not in self._anchors:
            self._anchors[path] = set(_ANCHOR.findall(self._documents[path]))
        return self._anchors[path]

    def _anchor_fault(self, path: str, anchor: str) -> str | None:
        known: Collection[str] = self._anchors_of(path)
        if anchor in known:
            return None
        if path == "ref/index.html":
            known = self._names
        elif path == "explorer/index.html" and "=" in anchor:
            anchor, known = parse_qs(anchor).get("sample", [""])[0], {"", *self._samples}
        if anchor in known:
            return None
        address = path.removesuffix("index.html")
        where = f"`{address}`" if address else "the home page"
        return f"dead anchor: {where} has no `{anchor}`{_hint(anchor, known)}"


def _hint(wanted: str, known: Collection[str]) -> str:
    return suggestion(wanted, sorted(known), quote="`")
