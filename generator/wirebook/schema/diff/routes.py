"""Changes to the HTTP routes that `google.api.http` gives methods.

A client sends a verb, a path and a body, and never the name of a method or of a path's variable.
So a route may move to another method, or rename a variable with its field, and break nobody.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from wirebook.schema.diff.changes import Breaks, Change
from wirebook.schema.diff.pairing import is_own
from wirebook.schema.routes import VARIABLE, Route, fields_along, routes_of
from wirebook_explorer.schema.model import Definition, Method, Schema


@dataclass(frozen=True, slots=True)
class _Binding:
    """A route with the method that answers it."""

    route: Route
    method: Method
    schema: Schema

    def __str__(self) -> str:
        return f"{self.route.verb} {self.route.path}"

    @property
    def requests(self) -> tuple[str, str]:
        """Its verb, and its path with each variable as the pattern that it stands for."""
        return self.route.verb, VARIABLE.sub(lambda found: found[2] or "*", self.route.path)

    def parts(self) -> dict[str, tuple[str, object]]:
        """Where each part of a call goes: as written, and in terms that no rename changes."""
        route, request = self.route, self.method.request
        path = VARIABLE.sub(
            lambda found: f"{{{self._numbers(request, found[1])}={found[2] or '*'}}}", route.path
        )
        return {
            "path": (route.path, path),
            "body": (route.body, self._numbers(request, route.body)),
            "response body": (
                route.response_body,
                self._numbers(self.method.response, route.response_body),
            ),
        }

    def _numbers(self, message: str, path: str) -> list[int] | str:
        return [field.number for field in fields_along(self.schema.messages[message], path)] or path


def with_route_changes(
    changes: list[Change], old: Schema, new: Schema, survivors: Mapping[Definition, Definition]
) -> list[Change]:
    """`changes` and those to routes. Removing a method or a service also removes its routes."""
    before, after = _bindings(old), _bindings(new)
    removals = {change.subject.full_name: change for change in changes if not change.new}
    found: list[Change] = []
    with_lost_routes = set()
    for requests, was in before.items():
        name = was.method.full_name
        if now := after.get(requests):
            found += _rebound(was, now)
        elif removal := removals.get(name) or removals.get(name.rpartition(".")[0]):
            with_lost_routes.add(removal)
        else:
            successor = survivors.get(was.method)
            detail = f"no longer answers {was}"
            found.append(Change(Breaks.HTTP, "changed", was.method, successor, detail))
    for requests, now in after.items():
        if requests not in before and (earlier := old.find(now.method.full_name)):
            detail = f"now answers {now}"
            found.append(Change(Breaks.NOTHING, "changed", earlier, now.method, detail))
    return found + [
        replace(change, breaks=change.breaks | Breaks.HTTP)
        if change in with_lost_routes
        else change
        for change in changes
    ]


def _bindings(schema: Schema) -> dict[tuple[str, str], _Binding]:
    """By the requests that each takes."""
    services = (service for service in schema.services.values() if is_own(service, schema))
    methods = (method for service in services for method in service.methods)
    bindings = (_Binding(route, one, schema) for one in methods for route in routes_of(one))
    return {binding.requests: binding for binding in bindings}


def _rebound(old: _Binding, new: _Binding) -> Iterator[Change]:
    parts = new.parts()
    for part, (was, meant) in old.parts().items():
        now, means = parts[part]
        if meant != means and was != now:
            detail = f"{old}: the {part} was {was or 'not set'}, and is {now or 'not set'}"
            yield Change(Breaks.HTTP, "changed", old.method, new.method, detail)
