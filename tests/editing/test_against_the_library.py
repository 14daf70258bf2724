"""Seeded properties: encoding and editing give the message that the official library has."""

import json
from random import Random

import pytest
from google.protobuf import json_format, text_format

import wirebook.schema
from support.command_line import run
from support.documents import official, opened
from support.protos import EVERYTHING
from support.random_messages import fill
from support.wire import sized, varint
from wirebook_explorer.editing.draft import Draft

UNKNOWN = varint(18_999, 5) + sized(18_998, "kept")


@pytest.fixture(scope="module")
def schema():
    return wirebook.schema.load(EVERYTHING)


def own_types(schema):
    types = schema.messages.values()
    return [
        t.full_name
        for t in types
        if t.fields and not t.map_entry and not schema.files[t.file].is_dependency
    ]


def canonical(message):
    """NaN is not equal to itself, so messages are compared by their bytes."""
    return message.SerializePartialToString(deterministic=True)


def literal(field, value):
    if field.message_type:
        pool = field.file.pool
        return f"{{{text_format.MessageToString(value, as_one_line=True, descriptor_pool=pool)}}}"
    return str(value) if field.enum_type else _printed(field, value)


def _printed(field, value):
    writer = text_format.TextWriter(True)
    text_format.PrintFieldValue(field, value, writer, as_utf8=True)
    return writer.getvalue()


def change_at_random(message, random, depth=0):
    """Change one field with the official library. Returns its path, and its text or None."""
    field = random.choice(message.DESCRIPTOR.fields)
    name, donor = field.name, type(message)()
    while not any(each is field for each, _ in donor.ListFields()) and random.random() < 0.97:
        donor = type(message).FromString(canonical(fill(type(message)(), random, 0.8, 2)))
    fresh, roll = getattr(donor, name), random.random()
    if roll < 0.15 or (field.is_repeated and not fresh):
        message.ClearField(name)
        return name, None
    if not field.is_repeated:
        return _change(message, name, name, field, fresh, random, depth)
    # Not sooner: upb clears a whole oneof if an unset member that it is asked to clear is in hand.
    held = getattr(message, name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        key = random.choice([*sorted(held), *sorted(fresh)])
        path = f"{name}[{json.dumps(key)}]"
        if roll < 0.35 and key in held:
            del held[key]
            return path, None
        element = field.message_type.fields[1]
        return _change(held, key, path, element, fresh[min(fresh)], random, depth)
    if roll < 0.3:
        del held[:]
        held.extend(fresh)
        return name, f"[{', '.join(literal(field, each) for each in fresh)}]"
    index = random.randint(0, len(held))
    if roll < 0.5 and index < len(held):
        del held[index]
        return f"{name}[{index}]", None
    if index == len(held):
        held.append(fresh[0])
        return f"{name}[{index}]", literal(field, fresh[0])
    return _change(held, index, f"{name}[{index}]", field, fresh[0], random, depth)


def _change(owner, key, path, field, value, random, depth):
    is_attribute = hasattr(owner, "DESCRIPTOR")
    if not field.message_type:
        setattr(owner, key, value) if is_attribute else owner.__setitem__(key, value)
        return path, literal(field, value)
    is_there = owner.HasField(key) if is_attribute else isinstance(owner, list) or _has(owner, key)
    inner = getattr(owner, key) if is_attribute else owner[key]
    is_plain = inner.DESCRIPTOR.fields and not inner.DESCRIPTOR.full_name.startswith("google.")
    if is_there and is_plain and depth < 3 and random.random() < 0.7:
        rest, text = change_at_random(inner, random, depth + 1)
        return f"{path}.{rest}", text
    inner.CopyFrom(value)
    inner.SetInParent()
    return path, literal(field, value)


def _has(container, key):
    return key in container if hasattr(container, "keys") else True


def test_an_edit_gives_the_message_that_the_same_change_gives_there(schema):
    random, edits = Random(7), 0
    for name in own_types(schema) * 12:
        make = official(name, schema)
        # Messages that are joined merge, so fields come out of order, in pieces and overridden.
        parts = (canonical(fill(make(), random, depth=2)) for _ in range(random.choice([1, 2, 3])))
        data = UNKNOWN.join(parts) + UNKNOWN
        message, draft = make.FromString(data), Draft(opened(data, name, schema, "none").file)
        assert b"".join(draft.chunks()) == data
        for _ in range(4):
            path, text = change_at_random(message, random)
            draft.change(path, text)
            edited = make.FromString(b"".join(draft.chunks()))
            assert canonical(edited) == canonical(message), (name, path, text)
            edits += 1
    assert edits > 300


@pytest.mark.parametrize("printer", [text_format.MessageToString, json_format.MessageToJson])
def test_encode_gives_the_same_message(schema, printer):
    random = Random(3)
    for name in own_types(schema):
        make = official(name, schema)
        pool = make.DESCRIPTOR.file.pool
        text = printer(fill(make(), random, depth=2), descriptor_pool=pool)
        reader = text_format if printer is text_format.MessageToString else json_format
        result = run("encode", "-", "--schemas", EVERYTHING, "--as", name, "-o", "-", input=text)
        assert result.exit_code == 0, (name, result.output)
        expected = reader.Parse(text, make(), descriptor_pool=pool)
        assert canonical(make.FromString(result.stdout_bytes)) == canonical(expected), name
