"""A web server for this machine alone, and the serving of a built site's files."""

from __future__ import annotations

import mimetypes
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import Response
from starlette.routing import BaseRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from wirebook.errors import BuildError

_HOST = "127.0.0.1"
_PORTS_TRIED = 20

# Windows takes types from its registry, where these are often wrong.
_CONTENT_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
}


class SiteFiles(StaticFiles):
    """Serves a folder as a static host does. A browser must ask before it reuses a file."""

    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, html=True)
        for suffix, content_type in _CONTENT_TYPES.items():
            mimetypes.add_type(content_type, suffix)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def listen(port: int | None, usual: int) -> socket.socket:
    """A socket on `port`, or without one on the first port from `usual` that is free."""
    ports = range(usual, usual + _PORTS_TRIED) if port is None else [port]
    reason = None
    for candidate in ports:
        try:
            listener = socket.create_server((_HOST, candidate))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Or else each small body would wait 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return listener
    raise BuildError(f"cannot listen on port {ports[0]} ({reason}): choose another with --port")


def address_of(listener: socket.socket) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}/"


@contextmanager
def serving(
    listener: socket.socket, routes: Sequence[BaseRoute], *middleware: Middleware
) -> Iterator[None]:
    """Answer requests from another thread during the block. None is logged.

    A request for any other host name is refused. Otherwise a web page could read the answers, by
    pointing a name of its own at this machine.
    """
    own_names = Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])
    config = uvicorn.Config(
        Starlette(routes=routes, middleware=[own_names, *middleware]),
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        # A download that the browser has paused must not keep the command from ending.
        thread.join(timeout=1)
