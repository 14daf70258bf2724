"""A static host at the far end of a home connection."""

import gzip
import threading
import time
from functools import cache
from pathlib import Path

from support.browser import Handler, serve

BYTES_PER_SECOND = 20e6 / 8
LATENCY_SECONDS = 0.04

_PIECE_BYTES = 2**14
_COMPRESSED_TYPES = (".html", ".css", ".js", ".json", ".svg", ".wasm")


def slow_link(site):
    for path in site.rglob("*"):  # A real host has done this before anyone asks.
        if path.is_file() and "reference" not in path.parts:
            _body(path)
    return serve(site, _SlowHandler)


class _Wire:
    """All connections take their turns on it."""

    def __init__(self):
        self._lock, self._free_at = threading.Lock(), 0

    def carry(self, size):
        with self._lock:
            # A little slack, so that a late thread does not cost the link its time.
            start = max(self._free_at, time.monotonic() - 0.01)
            self._free_at = arrival = start + size / BYTES_PER_SECOND
        time.sleep(max(0, arrival - time.monotonic()))


class _SlowHandler(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wire = _Wire()

    def setup(self):
        super().setup()
        time.sleep(LATENCY_SECONDS)  # The handshake.

    def do_GET(self):
        time.sleep(LATENCY_SECONDS)
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        if not path.is_file():
            self.send_error(404)
            return
        body = _body(path)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=600")
        if path.suffix in _COMPRESSED_TYPES:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        for start in range(0, len(body), _PIECE_BYTES):
            piece = body[start : start + _PIECE_BYTES]
            self.wire.carry(len(piece))
            self.wfile.write(piece)


def _body(path):
    return _as_sent(path, path.stat().st_mtime_ns)


@cache
def _as_sent(path, _modified):
    content = path.read_bytes()
    return gzip.compress(content, 6) if path.suffix in _COMPRESSED_TYPES else content
