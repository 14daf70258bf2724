"""The server's answers. `web/shell/served.js` and `web/runtime/http.js` ask the questions.

paths/N/                 lists the files of the command's Nth path afresh, under a new ID
paths/N/ID/logs          the sizes that the logs among them have now
paths/N/ID/heads         the starts of several files, joined: `?NAME=LENGTH&NAME=LENGTH…`
paths/N/ID/file/NAME     a file's bytes: all, a `Range`, or `?join=START,END,START,END…`
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from http import HTTPStatus
from itertools import chain, islice, takewhile
from pathlib import Path, PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route

from wirebook.site.hosting import SiteFiles
from wirebook.site.served.access import Access
from wirebook.site.served.listings import Listing, NamedPath
from wirebook_explorer.core.problems import InputError, ReadError, TransferError
from wirebook_explorer.core.source import Source

_PIECE_BYTES = 2**23
_RANGE = re.compile(r"bytes=(\d{1,20})?-(\d{1,20})?")
_HEAD_LENGTH = re.compile(r"\d{1,5}", re.ASCII)
_BYTES = "application/octet-stream"
_JOINED = re.compile(r"\d{1,20},\d{1,20}(,\d{1,20},\d{1,20}){0,255}")

_Answer = Callable[[NamedPath, Request], Response]


def routes(paths: Sequence[NamedPath], site: Path, access: Access) -> list[BaseRoute]:
    answers: dict[str, _Answer] = {
        "": partial(_files, _shared_folder(paths)),
        "{id:int}/logs": _logs,
        "{id:int}/heads": _heads,
        "{id:int}/file/{name:path}": _bytes,
    }
    own: list[BaseRoute] = [
        Route(f"/paths/{number}/{pattern}", partial(_explaining, answer, path))
        for number, path in enumerate(paths, 1)
        for pattern, answer in answers.items()
    ]
    home = Route("/", lambda _: RedirectResponse(f"/{access.path}"))
    return [Mount(f"/{access.token}", routes=[home, *own, Mount("/", SiteFiles(site))])]


def _explaining(answer: _Answer, path: NamedPath, request: Request) -> Response:
    """A failure is JSON with a `message`, and a problem's `code` if one file is at fault."""
    try:
        return answer(path, request)
    except ReadError as error:
        return JSONResponse({"code": error.code, "message": str(error)}, HTTPStatus.CONFLICT)
    except (InputError, OSError, TransferError) as error:
        return JSONResponse({"message": _sendable(str(error))}, HTTPStatus.BAD_GATEWAY)


def _files(shared_folder: str, path: NamedPath, _: Request) -> Response:
    listing = path.list_files()
    found, title = listing.found, _sendable(listing.found.shown.removeprefix(shared_folder))
    has_companions = not found.is_folder and len(listing.sources) > 1
    if not listing.sources and found.problems:
        first = found.problems[0]
        raise InputError(f"{title} has no files to show. {first.file}: {first.message}")
    return JSONResponse(
        {
            "id": listing.id,
            "title": title,
            "folder": f"{PurePosixPath(title).name or title.strip('/') or '.'}/" * found.is_folder,
            "sizes": _sizes(listing.sources),
            **({"main": found.sources[0].name} if has_companions else {}),
            "found": {
                "isFolder": found.is_folder,
                "pattern": found.pattern,
                "problems": [asdict(problem) for problem in found.problems],
            },
        }
    )


def _logs(path: NamedPath, request: Request) -> Response:
    response = JSONResponse(_sizes(path.renew_logs(_listing(path, request))))
    response.headers["ETag"] = mark = f'"{hashlib.sha256(response.body).hexdigest()}"'
    is_known = request.headers.get("if-none-match") == mark
    return Response(status_code=HTTPStatus.NOT_MODIFIED) if is_known else response


def _heads(path: NamedPath, request: Request) -> Response:
    listing, lengths = _listing(path, request), dict(request.query_params)
    if not lengths.keys() <= listing.sources.keys():
        raise HTTPException(HTTPStatus.NOT_FOUND)
    if not all(map(_HEAD_LENGTH.fullmatch, lengths.values())):
        raise HTTPException(HTTPStatus.BAD_REQUEST)
    heads = (path.read(listing, name, 0, int(length)) for name, length in lengths.items())
    return Response(b"".join(heads), media_type=_BYTES)


def _bytes(path: NamedPath, request: Request) -> Response:
    listing, name = _listing(path, request), request.path_params["name"]
    if name not in listing.sources:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    size = listing.sources[name].size
    status, headers, ranges = HTTPStatus.OK, {"Accept-Ranges": "bytes"}, [range(size)]
    if (joined := request.query_params.get("join")) is not None:
        ranges = _joined_ranges(joined)
    elif (wanted := _range(request.headers.get("range", ""), size)) is not None:
        status, ranges = HTTPStatus.PARTIAL_CONTENT, [wanted]
        headers["Content-Range"] = f"bytes {wanted.start}-{wanted.stop - 1}/{size}"
    headers["Content-Length"] = str(sum(map(len, ranges)))
    pieces: Iterator[bytes] = (
        path.read(listing, name, start, min(start + _PIECE_BYTES, each.stop))
        for each in (ranges if request.method == "GET" else ())
        for start in each[::_PIECE_BYTES]
    )
    # Once the answer has begun, a failure can only cut it short.
    first = list(islice(pieces, len(ranges)))
    return StreamingResponse(chain(first, pieces), status, headers, _BYTES)


def _listing(path: NamedPath, request: Request) -> Listing:
    try:
        return path.listing(request.path_params["id"])
    except KeyError:
        raise InputError("The files were opened too long ago. Reload the page.") from None


def _range(header: str, size: int) -> range | None:
    """None for any but one range of bytes, since a server may ignore the header."""
    if not (found := _RANGE.fullmatch(header)) or not found.lastindex:
        return None
    first, last = found.groups()
    start = int(first) if first else max(0, size - int(last))
    wanted = range(start, min(size, int(last) + 1) if first and last else size)
    if not wanted:
        status = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        raise HTTPException(status, headers={"Content-Range": f"bytes */{size}"})
    return wanted


def _joined_ranges(text: str) -> list[range]:
    if _JOINED.fullmatch(text):
        bounds = list(map(int, text.split(",")))
        if sum(abs(b - a) for a, b in zip(bounds[::2], bounds[1::2], strict=True)) <= _PIECE_BYTES:
            return list(map(range, bounds[::2], bounds[1::2]))
    raise HTTPException(HTTPStatus.BAD_REQUEST)


def _shared_folder(paths: Sequence[NamedPath]) -> str:
    """The start that the paths have in common, up to a slash. Their titles do without it."""
    steps = zip(*(path.first.shown.rstrip("/").split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len({*names}) == 1, steps))


def _sizes(sources: Mapping[str, Source]) -> list[tuple[str, int]]:
    return [(name, source.size) for name, source in sources.items()]


def _sendable(text: str) -> str:
    """A path that is not UTF-8 could not be sent as JSON."""
    return text.encode(errors="backslashreplace").decode()
