"""Telling URLs from paths, and keeping their credentials out of messages."""

from __future__ import annotations

import re
from urllib.parse import unquote

_URL = re.compile(r"(?:[a-z][\w+.-]*::)*[a-z][\w+.-]+://", re.IGNORECASE)
_USER = re.compile(r"(?<=://)(?:(?:(?<=s3://)[^\s/:]*:|[^\s/:]*:(?!\d+/|:))\S*|[^\s/]*)@")
"""A password may hold a slash, as Amazon's secret keys do. Elsewhere `:80/` is a port."""
_QUERY = re.compile(r"(://[^\s?]*)(\?[^\s/]*=[^\s'\")]*)")
"""Without an equals sign, a question mark is a wildcard."""
_SHORTEST_SECRET = 4


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def has_user(url: str) -> bool:
    return bool(_USER.search(url))


def without_query(url: str) -> str:
    return _QUERY.sub(r"\1", url)


def without_credentials(text: str, url: str = "") -> str:
    """The text, less the user, password and query of each URL in it.

    Another library's message may quote pieces of `url` by themselves, and those are removed too.
    """
    pieces = [piece for user in _USER.findall(url) for piece in re.split("[:/@]", user)]
    pieces += [piece for _, query in _QUERY.findall(url) for piece in re.findall("=([^&]*)", query)]
    text = without_query(_USER.sub("", text))
    for piece in sorted({*pieces, *map(unquote, pieces)}, key=len, reverse=True):
        if len(piece) >= _SHORTEST_SECRET:
            text = text.replace(piece, "…")
    return text
