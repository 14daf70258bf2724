"""Seeded random schemas and expressions, and their answers by plain Python on official messages."""

import math
import re

from google.protobuf.descriptor import FieldDescriptor as F
from google.protobuf.internal.type_checkers import ToShortestFloat
from google.protobuf.message import Message

_WHOLE = ("int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "sfixed64")
_SCALARS = (*_WHOLE, "float", "double", "bool", "string", "string", "bytes", "Mood")
_LEVELS = 3


def schema_text(random, package, syntax):
    """Its root is `M0`, and each message may hold those after it."""
    lines = [f'syntax = "{syntax}";', f"package {package};"]
    lines.append("enum Mood { CALM = 0; GLAD = 1; SORE = 7; }")
    single = ["optional "] if syntax == "proto2" else ["", "", "optional "]
    for level in range(_LEVELS):
        types = [*_SCALARS, *[f"M{n}" for n in range(level + 1, _LEVELS)] * 4]
        fields = []
        for number in random.sample(range(1, 300), 9):
            type, form = random.choice(types), random.choice([*single, *single, "repeated ", "map"])
            spelt = f"map<string, {type}>" if form == "map" else form + type
            fields.append(f"{spelt} f_{number} = {number};")
        choices = f"{random.choice(types)} one = 301; {random.choice(types)} other = 302;"
        lines.append(f"message M{level} {{ {' '.join(fields)} oneof either {{ {choices} }} }}")
    return "\n".join(lines)


def is_map(field):
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


class Plain:
    """An official message whose enums read as names, and floats with their fewest digits."""

    def __init__(self, message):
        self.message = message

    def __getattr__(self, name):
        field, value = self.message.DESCRIPTOR.fields_by_name[name], getattr(self.message, name)
        if is_map(field):
            return {key: plain(field.message_type.fields[1], value[key]) for key in value}
        return [plain(field, each) for each in value] if field.is_repeated else plain(field, value)

    __getitem__ = __getattr__


def plain(field, value):
    if isinstance(value, Message):
        return Plain(value)
    if field.enum_type:
        return field.enum_type.values_by_number[value].name
    return ToShortestFloat(value) if field.type == F.TYPE_FLOAT and math.isfinite(value) else value


def answer(expression, message):
    """Python's own evaluation. `has(a.b)` is rewritten as the library's HasField."""
    source = re.sub(r"has\(((?:\w+\.)*)(\w+)\)", r"\1message.HasField('\2')", expression)
    row = Plain(message)
    names = {n: row[n] for n in message.DESCRIPTOR.fields_by_name if n in expression}
    matches = {"matches": lambda text, pattern: bool(re.search(pattern, text))}
    return eval(source, names | matches | {"row": row, "message": message})


def condition(random, descriptor, prefix="", depth=2):
    """An expression about a message that Python can always work out."""
    if depth and random.random() < 0.4:
        one, other = (condition(random, descriptor, prefix, depth - 1) for _ in range(2))
        return random.choice([f"({one} and {other})", f"({one} or {other})", f"(not {one})"])
    field = random.choice(descriptor.fields)
    name = prefix + field.name
    if field.has_presence and random.random() < 0.3:
        return f"has({name})"
    variable = f"v{len(name)}_{field.number}"
    if is_map(field):
        test = _about(random, field.message_type.fields[1], variable)
        choices = [f'"a" in {name}', f"any({test} for {variable} in {name}.values())"]
        return random.choice([*choices, f"len({name}) > 1"])
    if field.is_repeated:
        test, loop = _about(random, field, variable), f"for {variable} in {name}"
        choices = [f"any({test} {loop})", f"all({test} {loop})", f"len([1 {loop} if {test}]) > 1"]
        last = f"(len({name}) > 0 and {_about(random, field, f'{name}[-1]')})"
        return random.choice(
            [*choices, *[last] * (not field.message_type), f"len({name}[1:]) == 1"]
        )
    return _about(random, field, name)


def _about(random, field, name):
    if field.message_type:
        return condition(random, field.message_type, f"{name}.", 1)
    if field.enum_type:
        return random.choice([f'{name} == "GLAD"', f'{name} not in ("CALM", "SORE")'])
    if field.type == F.TYPE_BOOL:
        return random.choice([name, f"{name} == False"])
    if field.type == F.TYPE_BYTES:
        return random.choice([f"len({name}) > 5", f'{name} >= b"\\x80"', f'{name} == b""'])
    if field.type == F.TYPE_STRING:
        tests = ['{} == "a"', '"/" in {}', '{}.upper().startswith(("L", "N"))', "len({}) > 9"]
        tests += ['matches({}, "^.a.*[l型]$")', '{}.split("/")[-1] < "m"', '{}[:2] + "!" == "xx!"']
        return random.choice(tests).format(name)
    tests = ["{} > 100", "{} == 0.1", "{} != 1", "-2 < {} <= 150", "{} in [0, 1, -1.5]"]
    tests += ["abs({}) * 2 - 1 >= 301", "{} / 4 < 30", "{} % 3 == 1", "max({}, 7) == 7"]
    return random.choice(tests).format(name)


def leaves(message, path=()):
    """Each value that is set, or is the zero of a field without presence, under its column."""
    for field in message.DESCRIPTOR.fields:
        here, value = (*path, field.name), getattr(message, field.name)
        if is_map(field):
            yield from ((".".join(here), key) for key in value)
            field, here, items = field.message_type.fields[1], (*here, "values()"), value.values()
        elif field.is_repeated:
            items = value
        else:
            items = [value] if not field.has_presence or message.HasField(field.name) else []
        for item in items:
            if field.message_type:
                yield from leaves(item, here)
            else:
                yield ".".join(here), plain(field, item)
