"""A method's HTTP routes, from `google.api.http`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from wirebook_explorer.schema.model import Field, Message, Method

HTTP = "(google.api.http)"
VARIABLE = re.compile(r"\{([\w.]+)(?:=([^}]*))?\}")
"""In a route's path: a field's path, and the pattern that its value must fit."""

_VERBS = ("get", "put", "post", "delete", "patch")


@dataclass(frozen=True, slots=True)
class Route:
    verb: str
    path: str
    body: str
    """The field that is the body, `*` for all that are not in the path, or empty for no body."""
    response_body: str
    """The field of the response that is sent alone, or empty for the whole response."""

    @property
    def variables(self) -> dict[str, str]:
        """The paths of the fields that are in the route's path, each with its pattern, if any."""
        return dict(VARIABLE.findall(self.path))


def routes_of(method: Method) -> list[Route]:
    """The main route comes first."""
    main = method.options.get(HTTP, {})
    routes = []
    for rule in (main, *main.get("additional_bindings", ())):
        paths = [(verb.upper(), rule[verb]) for verb in _VERBS if verb in rule]
        if custom := rule.get("custom"):
            paths.append((custom.get("kind", "*"), custom.get("path", "")))
        body, response_body = rule.get("body", ""), rule.get("response_body", "")
        routes += [Route(verb, path, body, response_body) for verb, path in paths]
    return routes


def fields_along(message: Message | None, path: str) -> list[Field]:
    """The fields that a path such as `book.name` passes through; none if it leads nowhere."""
    found = []
    for name in path.split("."):
        if message is None or name not in message.by_key:
            return []
        found.append(message.by_key[name])
        message = found[-1].message
    return found
