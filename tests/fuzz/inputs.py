"""The fuzzer's inputs: a byte for the mode, a byte for a choice within it, and a body.

A body that stands for several records, blocks or entries holds each as a protobuf field. So one
mutator, which keeps lengths right around its change, serves every target.
"""

import math
import struct
from typing import NamedTuple

from support.wire import sized, varint
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.schema.model import LEN, VARINT
from wirebook_explorer.wire.scan import END, NUMBER, START, WIRE_TYPE, payload, scan

MAX_BYTES = 4096
_EDGES = (0, 1, 2**31 - 1, 2**31, 2**32, 10**12, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1)
_FLOATS = [
    *(struct.pack("<f", x) for x in (math.nan, math.inf, -math.inf, 3.4e38, -3.4e38, 1e-45)),
    *(struct.pack("<d", x) for x in (math.nan, math.inf, -math.inf, 1.7e308, -1.7e308, 5e-324)),
]


class Input(NamedTuple):
    mode: int
    choice: int
    body: bytes

    @classmethod
    def read(cls, data):
        return cls(*data[:2].ljust(2, b"\0"), data[2:])

    def __bytes__(self):
        return bytes([self.mode, self.choice]) + self.body


def joined(pieces):
    return b"".join(sized(1, piece) for piece in pieces)


def split(body):
    return [body[slice(*payload(span))] for span in _fields(body)[0] if span[WIRE_TYPE] == LEN]


def shortened(message, size=1000):
    """Without its later repeats of a field, at every level, since short inputs run faster."""
    spans, damage = _fields(message)
    if len(message) <= size or damage:
        return message[:size]
    kept = []
    for index, span in enumerate(spans):
        if sum(earlier[NUMBER] == span[NUMBER] for earlier in spans[:index]) < 4:
            inner = message[slice(*payload(span))]
            whole = message[span[START] : span[END]]
            kept.append(
                sized(span[NUMBER], shortened(inner, 300)) if span[WIRE_TYPE] == LEN else whole
            )
    return b"".join(kept)


def mutated(message, random, mutate_bytes):
    """With one field, at any depth, added, repeated, removed or changed."""
    spans, damage = _fields(message)
    if not spans or random.random() < (0.7 if damage else 0.05):
        return _with_a_float(message, random) if random.random() < 0.2 else mutate_bytes(message)
    span = random.choice(spans)
    field, roll = message[span[START] : span[END]], random.random()
    if roll < 0.08:
        field *= random.choice([0, 2])
    elif roll < 0.16:
        number = random.randint(1, random.choice([8, 25]))
        field += random.choice([varint(number, _number(random)), sized(number, field)])
    elif span[WIRE_TYPE] == LEN:
        field = sized(span[NUMBER], mutated(message[slice(*payload(span))], random, mutate_bytes))
    elif span[WIRE_TYPE] == VARINT:
        field = varint(span[NUMBER], _number(random))
    else:
        field = _with_a_float(field, random)
    return message[: span[START]] + field + message[span[END] :]


def _with_a_float(data, random):
    """An extreme one, over a whole element of an array that ends where `data` does."""
    number = random.choice([number for number in _FLOATS if len(number) <= max(len(data), 4)])
    end = len(data) - len(number) * random.randrange(len(data) // len(number) or 1)
    return data[: max(end - len(number), 0)] + number + data[end:]


def _number(random):
    return random.choice([random.choice(_EDGES), random.randrange(36)])


def _fields(message):
    return scan(BytesSource(message), 0, len(message))
