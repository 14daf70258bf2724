"""An inferred shape as a `.proto` file, with a comment on each guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import InputError, Problem, ReadError
from wirebook_explorer.core.wording import counted
from wirebook_explorer.identify.files import File
from wirebook_explorer.inference.shapes import Member, Sample, Shape, shape_of
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.guess import PACKED
from wirebook_explorer.wire.preview import Preview
from wirebook_explorer.wire.scan import VALUE, WIRE_TYPE

_OTHER_READINGS = {
    "int64": "an enum, or an unsigned or zigzag integer",
    "float": "fixed32",
    "double": "fixed64",
    "fixed32": "a float",
    "fixed64": "a double",
    "string": "bytes",
    "bytes": "packed numbers, or a message",
    "message": "bytes",
}


def inferred_proto(files: Sequence[File], choices: Choices | None = None) -> Iterator[Piece]:
    """A schema whose message `inferred.Root` reads every message of the files."""
    samples = yield from _samples_in(files)
    if not samples:
        raise InputError("There is no protobuf message here to infer a schema from.")
    root = yield from shape_of(samples, (choices or Choices()).inside(None, None))
    yield from (Problem("error", "left-out", conflict) for conflict in root.conflicts)
    messages = list(_messages(root, "Root"))
    # proto3 has no groups.
    has_groups = any(each.kind == "group" for _, shape in messages for each in shape.members)
    lines = [
        f"// Inferred from {counted(root.samples, 'message')}. Numbers and wire types are certain.",
        "// A field that never repeated may be repeated, and one that never occurred is missing.",
        'edition = "2023";' if has_groups else 'syntax = "proto3";',
        "",
        "package inferred;",
    ]
    for name, shape in messages:
        lines += ["", f"message {name} {{"]
        for member in shape.members:
            lines += [
                f"  // {_comment(member, shape)}",
                f"  {_declaration(member, name, has_groups)}",
            ]
        lines.append("}")
    yield "\n".join([*lines, ""]).encode()


def _samples_in(files: Sequence[File]) -> Job[list[Sample]]:
    samples = []
    for file in files:
        with suppress(ReadError):  # A file that changes ends there, and its source says so.
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                elif message.is_protobuf:
                    samples.append(Sample(message.source, message.start, message.end))
    return samples


def _messages(shape: Shape, name: str) -> Iterator[tuple[str, Shape]]:
    """They are declared side by side, because protoc limits how deep declarations may nest."""
    yield name, shape
    for member in shape.members:
        if inner := _value_of(member).inner:
            yield from _messages(inner, _type_name(member, name))


def _value_of(member: Member) -> Member:
    """The field that has its values: a map's is inside its entries."""
    return member.inner.members[1] if member.is_map and member.inner else member


def _type_name(member: Member, owner: str) -> str:
    """By the numbers that lead to it, so no two are alike: `Field2_1`."""
    if not _value_of(member).inner:
        return _value_of(member).kind
    return f"Field{member.number}" if owner == "Root" else f"{owner}_{member.number}"


def _declaration(member: Member, owner: str, is_edition: bool) -> str:
    type, options = _type_name(member, owner), []
    is_number = member.values[0].span[WIRE_TYPE] != LEN and not member.inner
    if member.is_map:
        type = f"map<string, {type}>"
    elif member.is_repeated:
        type = f"repeated {type}"
        if is_number and not member.is_packed:
            options.append(
                "features.repeated_field_encoding = EXPANDED" if is_edition else "packed = false"
            )
    elif (
        not is_edition
        and not member.inner
        and any(_is_zero(v.data, is_number) for v in member.values)
    ):
        type = f"optional {type}"  # Otherwise a zero that was written would be dropped.
    if member.kind == "group":
        options.append("features.message_encoding = DELIMITED")
    settings = f" [{', '.join(options)}]" if options else ""
    return f"{type} {member.name} = {member.number}{settings};"


def _is_zero(data: bytes, is_number: bool) -> bool:
    return not any(data) if is_number else not data


def _comment(member: Member, shape: Shape) -> str:
    sentences = []
    if member.samples < shape.samples:
        sentences.append(f"In {member.samples:,} of {shape.samples:,}.")
    if not member.inner:
        source, span, _ = member.values[0]
        reading = next(
            (k for k, v in PACKED.items() if v == member.kind and span[WIRE_TYPE] == LEN),
            member.kind,
        )
        sentences.append(
            f"Such as {Preview(source, Choices()).value(None, span, reading, width=32)}."
        )
    if member.is_map:
        sentences.append("A guess: it could be a list of pairs.")
    elif member.is_packed and not member.is_chosen:
        sentences.append("A guess: it could be bytes, or other numbers.")
    elif (
        member.kind == "int64"
        and not member.is_chosen
        and all(v.span[VALUE] < 2 for v in member.values)
    ):
        sentences.append("A guess: it could be a bool or an enum.")
    elif member.kind in _OTHER_READINGS and not member.is_chosen:
        sentences.append(f"A guess: it could be {_OTHER_READINGS[member.kind]}.")
    return " ".join(sentences) or "In every one."
