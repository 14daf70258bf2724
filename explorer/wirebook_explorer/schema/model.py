"""The linked schema model: what the pages print and what the decoder dispatches on.

Every name is a full name without a leading dot. Attributes declared with `init=False` are links
and look-up tables that `Schema` fills in; the rest are the facts that `serialization` stores.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from wirebook_explorer.schema.declarations import Cases, Notation, Reference
from wirebook_explorer.schema.formats import Format

VARINT, I64, LEN, SGROUP, EGROUP, I32 = range(6)
WIRE_NAMES = ("VARINT", "I64", "LEN", "SGROUP", "EGROUP", "I32")

_WIRE_TYPE_OF_KIND = {
    **dict.fromkeys(
        ("int32", "int64", "uint32", "uint64", "sint32", "sint64", "bool", "enum"), VARINT
    ),
    **dict.fromkeys(("fixed64", "sfixed64", "double"), I64),
    **dict.fromkeys(("fixed32", "sfixed32", "float"), I32),
    **dict.fromkeys(("string", "bytes", "message"), LEN),
    "group": SGROUP,
}


# ruff: noqa: RUF009 (these two helpers return `field(...)`)
def _link(default: Any = None) -> Any:
    return field(init=False, default=default)


def _table() -> Any:
    return field(init=False, default_factory=dict)


@dataclass(frozen=True, slots=True)
class Token:
    """An option's value that JSON has no type for: an enum value's name, or quoted bytes."""

    text: str
    """As a `.proto` file spells it."""


OptionValue: TypeAlias = "bool | int | float | str | Token | list[OptionValue] | OptionValues"
OptionValues: TypeAlias = dict[str, Any]
"""Options, or the fields of an option that is a message. Each value is an `OptionValue`.

A key is a field's name, such as `idempotency_level`, or an extension's full name in parentheses,
such as `(google.api.http)`. A repeated field is a list, and a map is a list of its entries.
"""


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Definition:
    """Anything a `.proto` file names."""

    full_name: str
    doc: str = ""
    """The meaning: the definition's comments, as Markdown."""
    file: str = ""
    line: int = 0
    deprecated: bool = False
    options: OptionValues = field(default_factory=dict)
    """All but those that have an attribute of their own, such as `deprecated` and `packed`."""
    markers: list[str] = field(default_factory=list)
    """The lines of its comments that are for tools, such as Kubernetes' `+optional`."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.full_name}>"

    @property
    def name(self) -> str:
        return self.full_name.rpartition(".")[2]


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class EnumValue(Definition):
    """One value. Its full name is scoped by its enum: `pkg.Colour.RED`."""

    number: int


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Enum(Definition):
    values: list[EnumValue] = field(default_factory=list)
    closed: bool = False
    reserved_ranges: list[tuple[int, int]] = field(default_factory=list)
    """Inclusive at both ends."""
    reserved_names: list[str] = field(default_factory=list)

    names: dict[int, str] = _table()
    """Among aliases, the first declared."""
    numbers: dict[str, int] = _table()


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Field(Definition):
    number: int
    kind: str
    """A scalar type's name, `enum`, `message`, or `group` for any delimited message."""
    type_name: str | None = None
    json_name: str = ""
    repeated: bool = False
    required: bool = False
    packed: bool = False
    has_presence: bool = False
    optional_keyword: bool = False
    """Declared `optional` in a proto3 file."""
    checks_utf8: bool = False
    oneof: str | None = None
    """The short name of a declared oneof; never a synthetic one."""
    default: str | None = None
    """An explicit default, spelt as in `FieldDescriptorProto.default_value`."""
    extendee: str | None = None
    holds: str | None = None
    """From `formats.toml`: the enum this integer holds, or the message these bytes hold."""
    cases: Cases | None = None
    refers: Reference | None = None
    shows: Notation | None = None

    key: str = _link("")
    """What paths and readers call it: the name, or `[full.name]` for an extension."""
    message: Message | None = _link()
    enum: Enum | None = _link()
    held_message: Message | None = _link()
    held_enum: Enum | None = _link()
    element_wire_type: int = _link(0)
    """The wire type of one value on its own."""
    wire_type: int = _link(0)
    """The wire type a writer uses."""
    accepted: int = _link(0)
    """A bit for each wire type a reader accepts: repeated numbers come packed or not."""
    untyped: int = _link(0)
    """If its type is in a missing import: a bit for each wire type of a message or an enum.

    `accepted` is then 0, so that its values are read as those of unknown fields are.
    """

    def __post_init__(self) -> None:
        self.key = f"[{self.full_name}]" if self.extendee else self.name
        self.element_wire_type = _WIRE_TYPE_OF_KIND[self.kind]
        self.wire_type = LEN if self.packed else self.element_wire_type
        self.accepted = 1 << self.element_wire_type | (1 << LEN if self.packable else 0)

    @property
    def packable(self) -> bool:
        return self.repeated and self.element_wire_type in (VARINT, I32, I64)

    @property
    def is_map(self) -> bool:
        return self.message is not None and self.message.map_entry

    @property
    def element(self) -> Field:
        """The field that describes each value: for a map, its entry's `value`; otherwise itself."""
        return self.message.fields[1] if self.message and self.message.map_entry else self

    @property
    def tag(self) -> int:
        """The number that a writer encodes as a varint before each value."""
        return self.number << 3 | self.wire_type

    @property
    def type_label(self) -> str:
        """The type as people read it: `repeated int64, packed` or `map<string, AttrValue>`."""
        if self.message is not None and self.message.map_entry:
            key, value = self.message.fields
            return f"map<{key.element_label}, {value.element_label}>"
        keywords = {
            "repeated ": self.repeated,
            "required ": self.required,
            "optional ": self.optional_keyword,
        }
        prefix = "".join(keyword for keyword, is_written in keywords.items() if is_written)
        return prefix + self.element_label + (", packed" if self.packed else "")

    @property
    def element_label(self) -> str:
        return (self.type_name or self.kind).rpartition(".")[2]

    @property
    def wire_label(self) -> str:
        """The wire type as people read it: `VARINT` or `LEN, one per entry`."""
        name = WIRE_NAMES[self.wire_type]
        return f"{name}, one per entry" if self.repeated and not self.packed else name


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Oneof(Definition):
    """A declared oneof. Its members name it in `Field.oneof`."""


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Message(Definition):
    fields: list[Field] = field(default_factory=list)
    """In declaration order, without extensions."""
    oneofs: list[Oneof] = field(default_factory=list)
    map_entry: bool = False
    reserved_ranges: list[tuple[int, int]] = field(default_factory=list)
    """Inclusive at both ends, as are `extension_ranges`."""
    reserved_names: list[str] = field(default_factory=list)
    extension_ranges: list[tuple[int, int]] = field(default_factory=list)
    reserved_extensions: list[int] = field(default_factory=list)
    """Numbers that an extension range's declarations mark as `reserved`."""
    message_set: bool = False
    """Whether it sets `message_set_wire_format`, which frames its extensions differently."""
    label: str | None = None
    """From `formats.toml`: its fields on one line, as a template such as `{name} ({size})`."""

    by_number: dict[int, Field] = _table()
    """Fields and known extensions, as is `by_key`."""
    by_key: dict[str, Field] = _table()
    schema: Schema = _link()

    def reached(self) -> set[Message]:
        """Itself, and every message that it can hold at any depth."""
        found, waiting = {self}, [self]
        while waiting:
            for member in waiting.pop().by_number.values():
                fresh = set(self.schema.messages_in(member)) - found
                found |= fresh
                waiting += fresh
        return found


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Method(Definition):
    request: str
    response: str
    client_streaming: bool = False
    server_streaming: bool = False


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Service(Definition):
    methods: list[Method] = field(default_factory=list)


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class ProtoFile:
    name: str
    """The import path."""
    package: str = ""
    syntax: str = "proto2"
    """`proto2`, `proto3` or `edition 2023`."""
    doc: str = ""
    imports: list[str] = field(default_factory=list)
    options: OptionValues = field(default_factory=dict)
    is_dependency: bool = False
    """Imported from outside the site's own schemas."""
    is_missing: bool = False
    """It stands in for an import that was not found. Only the names of its types are known."""


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Schema:
    """Every definition and format of one site. Constructing it links them."""

    files: dict[str, ProtoFile]
    messages: dict[str, Message]
    enums: dict[str, Enum]
    extensions: dict[str, Field]
    services: dict[str, Service]
    formats: dict[str, Format]
    """By id, in declaration order."""
    digest: str
    """A hash of everything above. Pages and tables both carry it."""
    descriptors: bytes = b""
    """The same definitions as a FileDescriptorSet, for the official library's text format."""

    fields: dict[str, Field] = _table()
    """Every field and extension."""

    def __post_init__(self) -> None:
        for enum in self.enums.values():
            enum.names = {value.number: value.name for value in reversed(enum.values)}
            enum.numbers = {value.name: value.number for value in enum.values}
        for message in self.messages.values():
            message.schema = self
            for member in message.fields:
                self._attach(member, message)
        for extension in self.extensions.values():
            self._attach(extension, self.messages[extension.extendee or ""])

    def _attach(self, member: Field, owner: Message) -> None:
        owner.by_number[member.number] = owner.by_key[member.key] = member
        self.fields[member.full_name] = member
        if member.type_name:
            member.message = self.messages.get(member.type_name)
            member.enum = self.enums.get(member.type_name)
        if member.message and self.files[member.message.file].is_missing:
            member.accepted, member.untyped = 0, 1 << VARINT | 1 << LEN | 1 << SGROUP
        if member.holds:
            member.held_message = self.messages.get(member.holds)
            member.held_enum = self.enums.get(member.holds)

    def messages_in(self, member: Field) -> list[Message]:
        """Those that a value of the field can be: by its type, or by `formats.toml`."""
        if member.cases:
            return [self.messages[name] for name in member.cases.messages.values()]
        inner = member.message or member.held_message
        return [inner] if inner else []

    def is_unknown(self, type_name: str | None) -> bool:
        """Whether this names a type from a missing import, of which only the name is known."""
        found = self.messages.get(type_name or "") or self.enums.get(type_name or "")
        return found is not None and self.files[found.file].is_missing

    def find(self, full_name: str) -> Definition | None:
        """Any definition by full name."""
        for table in (self.messages, self.fields, self.enums, self.services):
            if full_name in table:
                return table[full_name]
        scope = full_name.rpartition(".")[0]
        members: list[Definition] = []
        if scope in self.enums:
            members += self.enums[scope].values
        elif scope in self.services:
            members += self.services[scope].methods
        elif scope in self.messages:
            members += self.messages[scope].oneofs
        return next((member for member in members if member.full_name == full_name), None)
