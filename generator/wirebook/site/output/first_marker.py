"""Telling Wirebook's files from the user's in an output folder of the first release.

That release's marker lists only the names at the top of the folder. The files beneath them are
found from the site's own lists: the search index has the pages, the service worker the explorer's
assets, and the pages their samples and links. Any other file is taken to be the user's.
"""

from __future__ import annotations

import html
import json
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from wirebook.site.links import LINK
from wirebook.site.output.marker import MARKER, Entry, checksum, read_plain_file

FIRST_HEADING = "# Wirebook built this folder."

_UNLISTED_ASSET = re.compile(
    r"""assets/(
        (search|names)-[0-9a-f]{12}\.json
        | theme-[0-9a-f]{12}/(site\.css|logo\.\w+|(early|launch|page|search|search-index|site)\.js)
        | licences/(dagre|lit-html|minisearch|numpy|protobuf|pyodide|uplot)\.txt
    )""",
    re.VERBOSE,
)


def recognise_files(output: Path, marker: str, wanted: Collection[str]) -> set[Entry]:
    """The entries that today's marker would have. `wanted` holds the paths of the new site."""
    assets = (path.relative_to(output).as_posix() for path in output.glob("assets/**/*"))
    unlisted = list(filter(_UNLISTED_ASSET.fullmatch, assets))
    explorer = re.findall(r'(?m)^  "(assets/[^"]+)"', _text(output, "service-worker.js"))
    indexes = (name for name in unlisted if name.startswith("assets/search-"))
    pages = [page for index in indexes for page in _pages(_text(output, index))]
    samples = _samples(_text(output, "explorer/index.html"))
    names = {*marker.splitlines()[1:], *unlisted, *explorer, *pages, *samples}

    # A built page could link only to the site's own files. But it may have been edited since, to
    # show a file of the user's, which would then be newer than the marker.
    built = (output / MARKER).stat().st_mtime_ns
    for name in {link for page in pages for link in _links(page, _text(output, page))} - names:
        is_there = read_plain_file(output, name) is not None
        if is_there and (name in wanted or (output / name).stat().st_mtime_ns <= built):
            names.add(name)

    contents = ((name, read_plain_file(output, name)) for name in names)
    return {Entry(name, checksum(data)) for name, data in contents if data is not None}


def _text(output: Path, name: str) -> str:
    return (read_plain_file(output, name) or b"").decode(errors="replace")


def _pages(search_index: str) -> list[str]:
    try:
        return [f"{address}index.html" for address in json.loads(search_index)["pages"]]
    except (ValueError, KeyError, TypeError):
        return []


def _links(page: str, markup: str) -> Iterator[str]:
    """The paths in the site that a page links to."""
    for double, single in LINK.findall(markup):
        target = re.split("[?#]", html.unescape(double or single))[0]
        yield posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target)))


def _samples(markup: str) -> Iterator[str]:
    """The paths of the samples' files and archives, from the list that every page carries."""
    for url, sample in re.findall(r'"url": "((samples/[^/"]+)/[^"]+)"', markup):
        yield from (unquote(url), f"{sample}.zip")
