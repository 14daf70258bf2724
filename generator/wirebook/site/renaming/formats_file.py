"""New names in `formats.toml`. Its layout and comments stay as they are."""

from __future__ import annotations

import re

from wirebook.disk.toml_lines import KeyPath, Spelt, spelt_strings
from wirebook.schema.diff.pairing import scope_of
from wirebook.site.renaming.names import Renames, edited
from wirebook_explorer.schema.model import Enum, Field, Message

_DECLARATIONS = ("holds", "refers", "shows", "labels")
_IN_LABEL = re.compile(r"\{\{|\{([\w.]+)\}")


class FormatsFile:
    def __init__(self, text: str, renames: Renames) -> None:
        self._text, self._renames, self._schema = text, renames, renames.schema
        self._strings = spelt_strings(text)
        self._values = {self._joined(one.path): one.text for one in self._strings if not one.is_key}
        """By path, where a declaration's subject is one step however it was dotted."""

    def rewritten(self) -> str:
        edits = ((one.start, one.end, self._new(one)) for one in self._strings)
        return edited(self._text, edits)

    def root_messages(self) -> dict[str, str]:
        """The name today of each format's first message, by the format's id."""
        return {
            id: self._first((*path[:2], "message"), (*path[:2], "messages", 0))
            for path, id in self._values.items()
            if path[0] == "format" and path[2:] == ("id",)
        }

    def _new(self, one: Spelt) -> str:
        current, member = self._renames.current, self._renames.member
        path = self._joined(one.path)
        match path, one.is_key:
            case (section, _), True if section in _DECLARATIONS:
                return self._new_key(one)
            case (
                ("format", _, "message" | "messages" | "header", *_)
                | ("format", _, _, _, "field" | "fields", *_)
                | ("holds" | "refers", _)
                | ("holds", _, "cases", _)
                | ("refers", _, "to" | int(), *_),
                False,
            ):
                return current(one.text)
            case (("format", _, _, _, "selects", _), True) | (("format", _, _, _, "first"), False):
                return member(self._enum_of(self._rule_field(path)), one.text)
            case ("format", _, _, _, "selects", _), False:
                return member(self._owner(self._rule_field(path)), one.text)
            case ("holds", str(subject), "by"), False:
                return member(self._owner(self._schema.fields.get(subject)), one.text)
            case ("holds", str(subject), "cases", _), True:
                owner = self._owner(self._schema.fields.get(subject))
                selector = self._field(owner, self._values.get(("holds", subject, "by"), ""))
                return member(self._enum_of(selector), one.text)
            case ("refers", subject, "key"), False:
                to = "refers", subject, "to"
                target = self._schema.fields.get(self._first(to, (*to, 0)))
                return member(target.message if target else None, one.text)
            case ("labels", str(subject)), False:
                message = self._schema.messages.get(subject)
                return _IN_LABEL.sub(lambda found: self._new_path(message, found), one.text)
        return one.text

    def _joined(self, path: KeyPath) -> KeyPath:
        """`holds.a.B.c.by` as `("holds", "a.B.c", "by")`, with the subject's name of today."""
        if path[0] not in _DECLARATIONS or len(path) == 1:
            return path
        for end in range(2, len(path) + 1):
            subject = self._renames.current(".".join(map(str, path[1:end])))
            if subject in self._schema.fields:
                break
        return path[0], subject, *path[end:]

    def _new_key(self, key: Spelt) -> str:
        """A key that is a subject's whole name, or one of the dotted steps to it."""
        outer, name = (
            self._renames.current(".".join(map(str, steps)))
            for steps in (key.path[1:-1], key.path[1:])
        )
        if not outer:
            return name
        return name.removeprefix(f"{outer}.") if name.startswith(f"{outer}.") else key.text

    def _new_path(self, message: Message | None, found: re.Match[str]) -> str:
        """A `{field.path}` of a label."""
        if not found[1]:
            return found[0]
        steps = []
        for step in found[1].split("."):
            steps.append(self._renames.member(message, step))
            message = self._message_of(self._field(message, step))
        return f"{{{'.'.join(steps)}}}"

    def _first(self, *paths: KeyPath) -> str:
        """The full name, as it is today, at the first of these paths that has one."""
        return self._renames.current(next(filter(None, map(self._values.get, paths)), ""))

    def _enum_of(self, field: Field | None) -> Enum | None:
        """Its type, or what it is declared to hold."""
        return (field.enum or self._schema.enums.get(self._held(field))) if field else None

    def _message_of(self, field: Field | None) -> Message | None:
        return (field.message or self._schema.messages.get(self._held(field))) if field else None

    def _held(self, field: Field) -> str:
        return self._first(("holds", field.full_name))

    def _rule_field(self, path: KeyPath) -> Field | None:
        rule = path[:4]
        return self._schema.fields.get(self._first((*rule, "field"), (*rule, "fields", 0)))

    def _owner(self, field: Field | None) -> Message | None:
        return self._schema.messages[field.extendee or scope_of(field.full_name)] if field else None

    def _field(self, owner: Message | None, name: str) -> Field | None:
        return owner.by_key.get(self._renames.member(owner, name)) if owner else None
