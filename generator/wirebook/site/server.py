"""`wirebook serve`: serves the last good build, rebuilds on change, and tells open pages."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import watchfiles

from wirebook.disk.locations import builtin_site
from wirebook.errors import BuildError
from wirebook.schema import locate
from wirebook.site.building import Outcome, build
from wirebook.site.config import LOGO_SUFFIXES
from wirebook.site.output import MARKER
from wirebook.site.templates import THEME

HOST = "127.0.0.1"

_STATE = "/__wirebook/state"
_RELOADER = "/__wirebook/reload.js"
# Windows takes types from its registry, where these are often wrong.
_CONTENT_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
}
_INPUTS = (".proto", ".toml", *LOGO_SUFFIXES)
_WATCHING: dict[str, Any] = {
    "rust_timeout": 200,
    "yield_on_timeout": True,
    "ignore_permission_denied": True,
}
_NO_SITE_YET = b'<!doctype html><html lang="en"><head><title>Build failed</title></head></html>'


@dataclass(frozen=True, slots=True)
class State:
    build: str = ""
    """Changes with each good build; empty before the first."""
    error: str | None = None


class Preview(ThreadingHTTPServer):
    """Builds into `folder`, which it serves to this machine alone."""

    def __init__(self, source: Path | None, includes: Sequence[Path], folder: Path, port: int):
        super().__init__((HOST, port), _Handler)
        self.source, self.includes, self.folder = source, includes, folder
        self.state = State()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"

    def rebuild(self, report: Callable[[str], None]) -> Outcome:
        """On a BuildError, pages keep the last good site and show the error over it."""
        try:
            outcome = build(self.source, self.folder, self.includes, report)
        except BuildError as error:
            self.state = State(self.state.build, str(error))
            raise
        self.state = State(str(time.time_ns()))
        return outcome

    def changes(self) -> Iterator[None]:
        """Yields once as soon as the source is watched, then after each change to it."""
        is_first = True
        while True:
            watched = self._watched()
            for changed in watchfiles.watch(*watched, **_WATCHING):
                if is_first or any(self._is_input(Path(path)) for _, path in changed):
                    is_first = False
                    yield
                    if self._watched() != watched:
                        break

    def _watched(self) -> list[Path]:
        """Folders, since editors save a file by replacing it."""
        return sorted({p if p.is_dir() else p.parent for p in self._named() if p.exists()})

    def _named(self) -> list[Path]:
        places = [self.source or builtin_site(), *self.includes]
        # If the settings are broken, mending them is the next change.
        with suppress(BuildError):
            location = locate(self.source, self.includes)
            places += [location.schemas, *location.includes]
        return [place.resolve() for place in places]

    def _is_input(self, path: Path) -> bool:
        """A source may be a whole repository, with logs and built sites of its own."""
        if any(".wirebook-" in p.name or (p / MARKER).is_file() for p in (path, *path.parents)):
            return False
        is_folder = not path.suffix and not path.is_file()
        in_content = not {"pages", "samples", "templates"}.isdisjoint(path.parts)
        return is_folder or in_content or path in self._named() or path.suffix.lower() in _INPUTS

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A reloading page abandons its requests.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: Preview
    extensions_map = _CONTENT_TYPES

    def do_GET(self) -> None:
        address, state = urlsplit(self.path).path, self.server.state
        self.directory = str(self.server.folder)
        page = Path(self.translate_path(address + "index.html" * address.endswith("/")))
        if address == _STATE:
            self._send(json.dumps(asdict(state)).encode(), "application/json")
        elif address == _RELOADER:
            self._send((THEME / "reload.js").read_bytes(), "text/javascript")
        elif page.name == "index.html" and (page.is_file() or not state.build):
            markup = page.read_bytes() if state.build else _NO_SITE_YET
            script = f'<script type="module" src="{_RELOADER}?{state.build}"></script></head>'
            self._send(markup.replace(b"</head>", script.encode(), 1), "text/html; charset=utf-8")
        else:
            super().do_GET()

    def do_HEAD(self) -> None:
        self.directory = str(self.server.folder)
        super().do_HEAD()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, content: bytes, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)
