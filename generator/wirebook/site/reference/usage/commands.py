"""`grpcurl` and `curl` commands that call a method, quoted for a POSIX shell."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from wirebook.schema.routes import (
    VARIABLE,
    Route,
    fields_along,
    routes_of,
)
from wirebook.site.config import Servers
from wirebook.site.reference.usage.example import FIELD_MASK, Examples, Given
from wirebook.site.reference.usage.placeholders import resource_name
from wirebook.site.reference.usage.placement import fits_a_query
from wirebook_explorer.schema.model import Field, Message, Method, Schema

_DEFAULT_HOST = "(google.api.default_host)"
_HOST = re.compile(r"\w[\w.-]*(?::\d{1,4})?")
_LOCAL = Servers(grpc="http://localhost:50051", http="http://localhost:8080")
_LONGEST_INLINE_JSON = 60
_CONTINUED = " \\\n  "


@dataclass(frozen=True, slots=True)
class Command:
    program: str
    text: str


def commands(method: Method, schema: Schema, examples: Examples, servers: Servers) -> list[Command]:
    """One for gRPC, and one for the main HTTP route if there is any. Both send the same request."""
    request = schema.messages[method.request]
    route = next(iter(routes_of(method)), None)
    example = examples.request(request, _given(route) if route else {})
    sent = json.loads(example.json) if example else {}
    service, _, name = method.full_name.rpartition(".")
    host = schema.services[service].options.get(_DEFAULT_HOST, "")
    default = Servers(f"https://{host}", f"https://{host}") if _HOST.fullmatch(host) else _LOCAL
    for_grpcurl = _with_masks_as_messages(sent, request)
    line = _grpcurl(servers.grpc or default.grpc, f"{service}/{name}", for_grpcurl)
    found = [Command("grpcurl", line)]
    if route:
        found.append(Command("curl", _curl(servers.http or default.http, route, request, sent)))
    return found


def _given(route: Route) -> Given:
    """The fields that the route cannot do without."""
    given: dict[str, Any] = {route.body: {}} if route.body not in ("", "*") else {}
    for path, pattern in route.variables.items():
        *outer, last = path.split(".")
        scope = given
        for name in outer:
            if not isinstance(scope.get(name), dict):
                scope[name] = {}
            scope = scope[name]
        scope[last] = resource_name(pattern) if pattern.strip("*") else None
    return given


def _with_masks_as_messages(sent: Any, message: Message | None) -> Any:
    """grpcurl refuses a field mask as the string that ProtoJSON makes of it."""
    if message is None:
        return sent
    if isinstance(sent, list):
        return [_with_masks_as_messages(one, message) for one in sent]
    if message.full_name == FIELD_MASK and isinstance(sent, str):
        return {"paths": re.sub("[A-Z]", r"_\g<0>", sent).lower().split(",")}
    if not isinstance(sent, dict):
        return sent
    types = {member.json_name: member.message for member in message.fields}
    return {
        key: _with_masks_as_messages(value, types.get("value" if message.map_entry else key))
        for key, value in sent.items()
    }


def _grpcurl(server: str, method: str, sent: Any) -> str:
    address = urlsplit(server)
    is_secure = address.scheme == "https"
    has_port = re.search(r":\d+$", address.netloc)
    host = address.netloc if has_port else f"{address.netloc}:{443 if is_secure else 80}"
    program = "grpcurl" if is_secure else "grpcurl -plaintext"
    return _CONTINUED.join([f"{program} -d {_quoted_json(sent)}", shlex.join([host, method])])


def _curl(server: str, route: Route, request: Message, sent: Any) -> str:
    left = deepcopy(sent)

    def filled(variable: re.Match[str]) -> str:
        value = _take(left, fields_along(request, variable[1]))
        text = resource_name(variable[2] or "*") if value is None else _in_an_address(value)
        return quote(text, safe="/" if variable[2] not in (None, "*") else "")

    path = resource_name(VARIABLE.sub(filled, route.path).lstrip("/"))
    body = None
    if route.body == "*":
        body, left = left, {}
    elif route.body:
        body = _take(left, fields_along(request, route.body))
        body = {} if body is None else body
    query = urlencode(list(_parameters(left, request)), quote_via=quote)
    url = f"{server.rstrip('/')}/{quote(path, safe='/:%@=,')}{'?' if query else ''}{query}"
    lines = [shlex.join(["curl", *_verb_flags(route), url])]
    if body is not None:
        lines += ["-H 'Content-Type: application/json'", f"-d {_quoted_json(body)}"]
    return _CONTINUED.join(lines)


def _verb_flags(route: Route) -> list[str]:
    if route.verb == "*" or (route.verb == "GET" and not route.body):
        return []
    return ["--head"] if route.verb == "HEAD" else ["-X", route.verb]


def _take(sent: Any, fields: list[Field]) -> Any:
    """Remove the value at the end of these fields from a message's JSON, and return it."""
    if not fields or not isinstance(sent, dict):
        return None
    first, *rest = fields
    return _take(sent.get(first.json_name), rest) if rest else sent.pop(first.json_name, None)


def _parameters(sent: Any, message: Message, prefix: str = "") -> Iterator[tuple[str, str]]:
    for member in message.fields if isinstance(sent, dict) else ():
        value = sent.get(member.json_name)
        if value is None or not fits_a_query(member):
            continue
        name = prefix + member.json_name
        if member.message and isinstance(value, dict):
            yield from _parameters(value, member.message, f"{name}.")
        else:
            yield from (
                (name, _in_an_address(one)) for one in (value if member.repeated else [value])
            )


def _quoted_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if len(text) > _LONGEST_INLINE_JSON:
        text = json.dumps(value, ensure_ascii=False, indent=2).replace("\n", "\n  ")
    return shlex.quote(text)


def _in_an_address(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
