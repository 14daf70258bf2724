"""What `wirebook serve` shows: the last good build, in pages that reload after the next one."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from http import HTTPStatus
from pathlib import Path

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import Scope

from wirebook.disk.files import absolute
from wirebook.disk.inputs import Inputs, recording
from wirebook.errors import BuildError
from wirebook.schema.diff.versions import Version
from wirebook.site.building import Outcome, Report, build
from wirebook.site.hosting import SiteFiles
from wirebook.site.page import Page
from wirebook.site.templates import THEME

_STATE = "/__wirebook/state"
_RELOADER = "/__wirebook/reload.js"
_NO_STORE = {"Cache-Control": "no-store"}
_NO_SITE_YET = b'<!doctype html><html lang="en"><title>Build failed</title>'
_NOT_FOUND = Page(
    address="__wirebook/not-found/",
    title="Page not found",
    kind="not-found",
    body=Markup(
        "<h1>Page not found</h1>"
        "<p>The site has no such page. It will appear here if an edit adds it.</p>"
        '<p>Search above, or go to <a href="../../">the home page</a> or '
        '<a href="../../reference/">the reference</a>.</p>'
    ),
)
_SHORTEST_PAUSE_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class State:
    build: str = ""
    """Changes with each good build; empty before the first."""
    error: str | None = None


class Preview:
    """A site that is built into `folder` again and again, and the routes that serve it."""

    def __init__(
        self,
        source: Path | None,
        includes: Sequence[Path],
        folder: Path,
        allow_missing: bool,
        since: Version | None = None,
    ) -> None:
        self._source = absolute(source) if source else None
        self._includes = [absolute(include) for include in includes]
        self._folder = folder
        self._allow_missing = allow_missing
        self._since = since
        self._inputs = Inputs()
        self.state = State()

    def routes(self) -> list[BaseRoute]:
        return [
            Route(_STATE, lambda _: JSONResponse(asdict(self.state), headers=_NO_STORE)),
            Route(_RELOADER, lambda _: FileResponse(THEME / "reload.js")),
            Mount("/", _ReloadingFiles(self._folder, self)),
        ]

    def rebuild(self, report: Report) -> Outcome:
        """If this raises, pages keep the last good site and show the error over it."""
        with recording() as self._inputs:
            try:
                outcome = build(
                    self._source,
                    self._folder,
                    self._includes,
                    report,
                    allow_missing=self._allow_missing,
                    since=self._since,
                    more_pages=[_NOT_FOUND],
                )
            except (BuildError, OSError) as error:
                # A file name that is not UTF-8 could not be sent as JSON.
                message = str(error).encode(errors="backslashreplace").decode()
                self.state = State(self.state.build, message)
                raise
        self.state = State(str(time.time_ns()))
        return outcome

    def wait_for_change(self) -> None:
        """Return once anything that the last build read, or looked for in vain, is different.

        It looks again and again. The system's notices of change would miss a link that is
        redirected, a folder that is made anew, and all edits on some shared disks.
        """
        while True:
            started = time.monotonic()
            if self._inputs.have_changed():
                break
            # However large the source, looking takes at most a tenth of the time.
            time.sleep(max(_SHORTEST_PAUSE_SECONDS, 9 * (time.monotonic() - started)))
        time.sleep(_SHORTEST_PAUSE_SECONDS / 2)  # Lets an editor finish saving.


class _ReloadingFiles(SiteFiles):
    """Adds the reloading script to every page, even to the one that says a page is missing."""

    def __init__(self, folder: Path, preview: Preview) -> None:
        super().__init__(folder)
        self._folder, self._preview = folder, preview

    async def get_response(self, path: str, scope: Scope) -> Response:
        # Taken before the page is read, so that a build that ends meanwhile causes a reload.
        built = self._preview.state.build
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != HTTPStatus.NOT_FOUND:
                raise
            return _page(self._not_found() if built else _NO_SITE_YET, built, error.status_code)
        if isinstance(response, FileResponse) and response.media_type == "text/html":
            return _page(Path(response.path).read_bytes(), built, response.status_code)
        return response

    def _not_found(self) -> bytes:
        """It answers for addresses of any depth, so its links must start from the server's root."""
        markup = (self._folder / _NOT_FOUND.path).read_text(encoding="utf-8")
        return markup.replace(f'="{_NOT_FOUND.root}', '="/').encode()


def _page(markup: bytes, built: str, status: int) -> Response:
    script = f'<script type="module" src="{_RELOADER}?{built}"></script>'
    return HTMLResponse(markup + script.encode(), status, _NO_STORE)
