"""What a method's section says: how it is called, what it takes and what it returns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby

from markupsafe import Markup

from wirebook.schema.routes import Route, fields_along, routes_of
from wirebook.site.config import Servers
from wirebook.site.reference.rows import Row, Rows, by_number
from wirebook.site.reference.usage.commands import Command, commands
from wirebook.site.reference.usage.example import Example, Examples
from wirebook.site.reference.usage.placement import places_of, query_parameters
from wirebook_explorer.schema.model import Field, Message, Method, Token

PROTOSET = "reference/schema.protoset"
"""The address of the descriptor set with which grpcurl calls a server that has no reflection."""

IDEMPOTENCY = "idempotency_level"
_IDEMPOTENCY = {
    "NO_SIDE_EFFECTS": "No side effects: it changes nothing, so it is safe to retry.",
    "IDEMPOTENT": "Idempotent: calling it again has no further effect, so it is safe to retry.",
}
_STREAMING = {
    (False, False): "Unary: one request, one response.",
    (False, True): "Server streaming: one request, a stream of responses.",
    (True, False): "Client streaming: a stream of requests, one response.",
    (True, True): "Bidirectional streaming: a stream of requests, and a stream of responses.",
}
_MOST_NAMED = 12


@dataclass(slots=True, kw_only=True)
class Side:
    """The request or the response."""

    title: str
    type: Markup
    is_unknown: bool
    rows: list[Row]


@dataclass(slots=True, kw_only=True)
class RouteGroup:
    """Routes that put the request's fields in the same places."""

    routes: list[Route]
    places: list[tuple[str, Markup]]


@dataclass(slots=True, kw_only=True)
class Call:
    path: str
    """As gRPC has it: `/package.Service/Method`."""
    traits: list[str]
    routes: list[RouteGroup]
    sides: list[Side]
    commands: list[Command]
    protoset: str
    response: Example | None


def describe_call(method: Method, rows: Rows, examples: Examples, servers: Servers) -> Call:
    schema = rows.schema
    request, response = schema.messages[method.request], schema.messages[method.response]
    routes = routes_of(method)
    idempotency = _IDEMPOTENCY.get(method.options.get(IDEMPOTENCY, Token("")).text)
    streaming = _STREAMING[method.client_streaming, method.server_streaming]
    grouped = groupby(routes, lambda route: _places(route, request, response, rows))
    return Call(
        path="/" + "/".join(method.full_name.rsplit(".", 1)),
        traits=[streaming, idempotency] if idempotency else [streaming],
        routes=[RouteGroup(routes=list(alike), places=places) for places, alike in grouped],
        sides=[
            _side("Request", request, method.client_streaming, routes, rows),
            _side("Response", response, method.server_streaming, [], rows),
        ],
        commands=commands(method, schema, examples, servers),
        protoset=rows.page.link(PROTOSET),
        response=examples.of(response) if response.fields else None,
    )


def _side(title: str, message: Message, streams: bool, routes: list[Route], rows: Rows) -> Side:
    return Side(
        title=title,
        type=rows.method_type(message.full_name, streams),
        is_unknown=rows.schema.is_unknown(message.full_name),
        rows=[_quoted_row(member, routes, rows) for member in by_number(message.fields)],
    )


def _quoted_row(member: Field, routes: list[Route], rows: Rows) -> Row:
    """A field's row, for a table that leads to the one in its message's own section.

    A field with no comment borrows the first sentence of its type's, which saves the reader a trip.
    """
    places = [place for route in routes for place in places_of(member, route)]
    row, its_type = rows.field(member), member.element.message or member.element.enum
    if not row.meaning and its_type and not rows.schema.files[its_type.file].is_dependency:
        row = replace(row, meaning=rows.summary(its_type))
    return replace(
        row,
        href=rows.href(member.full_name),
        json_name=member.json_name if member.json_name != member.name else "",
        places=list(dict.fromkeys(places)),
    )


def _places(
    route: Route, request: Message, response: Message, rows: Rows
) -> list[tuple[str, Markup]]:
    """A label for each part of an HTTP call, and the fields that it carries."""

    def named(paths: list[str], message: Message = request) -> Markup:
        links = []
        for path in paths[:_MOST_NAMED]:
            fields = fields_along(message, path)
            links.append(rows.link(fields[-1].full_name, path) if fields else path)
        more = f" and {len(paths) - len(links)} more" if len(paths) > len(links) else ""
        return Markup(", ").join(links) + more

    body = named([route.body] if route.body else [])
    if route.body == "*":
        body = Markup("every other field" if route.variables else "the whole request")
    found = {
        "Path": named(list(route.variables)),
        "Query": named([path for one in request.fields for path in query_parameters(one, route)]),
        "Body": body and body + ", as JSON",
        "Not sent": named([one.name for one in request.fields if not places_of(one, route)]),
        "Response body": named([route.response_body] if route.response_body else [], response),
    }
    return [(label, content) for label, content in found.items() if content]
