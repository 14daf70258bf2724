"""Where an HTTP route puts each of the request's fields."""

from __future__ import annotations

from wirebook.schema.routes import Route
from wirebook.site.reference.usage.example import reads_as_one_value
from wirebook_explorer.schema.model import Field


def places_of(member: Field, route: Route) -> list[str]:
    """Of `path`, `query` and `body`. A message is in two if the path has one of its fields."""
    variables = route.variables
    if member.name in variables:
        return ["path"]
    in_path = ["path"] if any(name.startswith(f"{member.name}.") for name in variables) else []
    if route.body in ("*", member.name):
        return [*in_path, "body"]
    return [*in_path, "query"] if query_parameters(member, route) else in_path


def query_parameters(member: Field, route: Route) -> list[str]:
    """Those for a field of the request: itself, or its message's fields."""
    if route.body in ("*", member.name) or not fits_a_query(member):
        return []
    paths = [member.name]
    if member.message and member.message.fields and not reads_as_one_value(member):
        inner = filter(fits_a_query, member.message.fields)
        paths = [f"{member.name}.{one.name}" for one in inner]
    return [path for path in paths if path not in route.variables]


def fits_a_query(member: Field) -> bool:
    """A map or a list of messages has no spelling as query parameters."""
    return not (member.repeated and member.message)
