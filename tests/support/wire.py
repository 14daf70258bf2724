"""Wire bytes written by hand, for what no official writer would produce."""

from wirebook_explorer.core.varint import encode_varint


def tag(number, wire_type):
    return encode_varint(number << 3 | wire_type)


def varint(number, value):
    return tag(number, 0) + encode_varint(value)


def sized(number, *pieces):
    body = b"".join(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    return tag(number, 2) + encode_varint(len(body)) + body


def group(number, body):
    return tag(number, 3) + body + tag(number, 4)
