"""The last frame of a gRPC-Web or Connect body, which says how the call ended."""

from __future__ import annotations

import json
from typing import NamedTuple
from urllib.parse import unquote

from wirebook_explorer.core.wording import shortened


class CallEnd(NamedTuple):
    status: int | str | None
    """gRPC's number or Connect's word; None if the frame gives none."""
    message: str = ""

    @property
    def has_failed(self) -> bool:
        return self.status not in (0, "ok", None)

    def facts(self) -> dict[str, object]:
        return {
            "call_status": self.status,
            **({"call_message": self.message} if self.message else {}),
        }


def read_trailers(data: bytes) -> CallEnd | None:
    """gRPC-Web's: lines of HTTP headers. None for other bytes."""
    lines = [line.partition(":") for line in data.decode("latin-1").splitlines() if line]
    if not all(colon and name.isascii() and name.isprintable() for name, colon, _ in lines):
        return None
    headers = {name.strip().lower(): value.strip() for name, _, value in lines}
    status = headers.get("grpc-status")
    number = int(status) if status and status.isdecimal() and len(status) < 10 else status
    return CallEnd(number, shortened(unquote(headers.get("grpc-message", "")), 300))


def read_end_of_stream(data: bytes) -> CallEnd | None:
    """Connect's: a JSON object, with `error` if the call failed. None for other bytes."""
    try:
        ending = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(ending, dict):
        return None
    if not isinstance(error := ending.get("error"), dict):
        return CallEnd("ok")
    return CallEnd(
        str(error.get("code") or "unknown"), shortened(str(error.get("message", "")), 300)
    )
