"""Who may use the server: whoever has its address, from its own pages and from no others."""

from __future__ import annotations

import re
import secrets
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_TOKEN_BYTES = 24
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# A service worker that an earlier server left on this port sees our answers, and need not heed
# `no-store`. But the browser refuses to keep anything for it that varies with everything.
_NOT_KEPT = {"Cache-Control": "no-store", "Vary": "*"}
_SAME_FOR_ALL = re.compile(r"assets/(pyodide-|snapshot-|explorer-|wheels/(?!wirebook_schema))")
"""Wirebook's own code, which says nothing of the user's files or schemas."""


class Access:
    """The token is the first step of every path. A cookie would go to every port of this host."""

    def __init__(self, start: str) -> None:
        """`start` is the address, from the site's root, of the page to show first."""
        self.token = secrets.token_hex(_TOKEN_BYTES)
        self.path = f"{self.token}/{start}"
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """A path that leads to `path` once. Other users can read a browser's command line."""
        self._tickets.add(ticket := secrets.token_hex(_TOKEN_BYTES))
        return ticket

    def guard(self, app: ASGIApp) -> ASGIApp:
        """Middleware that passes on only the requests that are allowed."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            first, _, rest = scope["path"].removeprefix("/").partition("/")

            async def send_privately(message: Message) -> None:
                if message["type"] == "http.response.start":
                    kept = {} if _SAME_FOR_ALL.match(rest) and ".." not in rest else _NOT_KEPT
                    MutableHeaders(scope=message).update(_HEADERS | kept)
                await send(message)

            answer = self._instead(first, Headers(scope=scope)) or app
            await answer(scope, receive, send_privately)

        return guarded

    def _instead(self, token: str, headers: Headers) -> ASGIApp | None:
        """The answer to a request that is not passed on."""
        if _is_from_elsewhere(headers):
            return PlainTextResponse("Only its own pages may ask.", HTTPStatus.FORBIDDEN)
        if secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return None
        if token in self._tickets:
            self._tickets.remove(token)
            return RedirectResponse(f"/{self.path}")
        advice = "Use the whole address that wirebook open printed. It is new at every start."
        return PlainTextResponse(advice, HTTPStatus.FORBIDDEN)


def _is_from_elsewhere(headers: Headers) -> bool:
    """Whether a page of another origin is asking. A person may still follow a link from one.

    Through a tunnel our origin has another port, so it is taken from the request's own `Host`.
    """
    own = f"http://{headers.get('host')}"
    is_link = headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return headers.get("origin", own) != own or (is_foreign and not is_link)
