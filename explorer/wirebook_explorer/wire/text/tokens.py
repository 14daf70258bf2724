"""Text format's tokens, and the values that its literals stand for."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from wirebook_explorer.core.text import COLOUR_CODE, CONTROL, HOLE, HOLE_MESSAGE, TextMistake
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.prototext import UNKNOWN_FIELDS_HEADING
from wirebook_explorer.wire.values import FIXED_CODES

DEBUG_MARK = r"goo\.gle/(?:debug|nodeserialize)\w*"
"""What C++ puts before the text that it prints for debugging."""

_TOKEN = re.compile(
    rf"""(?: \s+ | \#[^\n\0]* | {COLOUR_CODE.pattern} | {DEBUG_MARK} )*+
    (?: (?P<name> [A-Za-z_]\w* )
      | (?P<string> "(?:[^"\\\n\0]++|\\.)*+" | '(?:[^'\\\n\0]++|\\.)*+' )
      | (?P<number> \.?\d (?:[eE][-+]|[\w.])* )
      | (?P<symbol> [-+{{}}<>\[\]:,;./] )
      | (?P<end> \Z )
      | (?P<stray> . ) )""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_UNKNOWN_FIELDS = re.compile(
    rf"({re.escape(UNKNOWN_FIELDS_HEADING)})((?:\n[ \t]*# +(?:\d+(?:: .*| [{{<])|[}}>])$)+)", re.M
)
_ESCAPE = re.compile(
    rb"""\\(?: (?P<octal> [0-7]{1,3} ) | [xX] (?P<hex> [0-9a-fA-F]{1,2} )
      | u (?P<high> [dD][89abAB][0-9a-fA-F]{2} ) \\u (?P<low> [dD][c-fC-F][0-9a-fA-F]{2} )
      | (?P<unicode> u[0-9a-fA-F]{4} | U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4} )
      | (?P<letter> . ) )""",
    re.VERBOSE,
)
_LETTERS = dict(zip(b"abfnrtv\\?'\"", b"\a\b\f\n\r\t\v\\?'\"", strict=True))
_INTEGER = re.compile(r"[-+]?(?:(?P<hex>0[xX][0-9a-fA-F]+)|(?P<octal>0[0-7]+)|0|[1-9]\d{0,24})")
_FLOAT = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?f?|inf|infinity|nan)", re.IGNORECASE)
_BOOLS = {
    **dict.fromkeys(("true", "True", "t", "1"), 1),
    **dict.fromkeys(("false", "False", "f", "0"), 0),
}
_LOOKALIKES = {
    **dict.fromkeys("“”„‘’«»", "a typographic quote; use a straight quote"),
    **dict.fromkeys("−–—", "a typographic dash; use a hyphen"),
}


class Tokens:
    """A cursor over a text. `kind` is name, string, number, symbol, stray or end."""

    kind: str
    value: str
    start: int

    def __init__(self, text: str) -> None:
        # The unknown fields that we print as comments become fields again, in the same columns.
        self.text = _UNKNOWN_FIELDS.sub(lambda m: m[1] + re.sub(r"(\n[ \t]*)#", r"\1 ", m[2]), text)
        self.jump(0)

    def jump(self, position: int) -> None:
        self._matches: Iterator[re.Match[str]] = _TOKEN.finditer(self.text, position)
        self.value = ""
        self.take()

    def take(self) -> str:
        """The current token, moving on to the next."""
        taken = self.value
        if match := next(self._matches, None):
            self.kind = kind = match.lastgroup or "end"
            self.value, self.start = match[kind], match.start(kind)
        return taken

    def skip(self, symbol: str) -> bool:
        """Move on only if the current token is this one."""
        return self.value == symbol and bool(self.take())

    def following(self) -> str:
        """The token after the current one."""
        match = _TOKEN.match(self.text, self.start + len(self.value))
        return match[match.lastgroup or "end"] if match else ""

    def explain_stray(self) -> TextMistake:
        """Why no token starts at the current character."""
        text, start = self.text, self.start
        line = text[start : start + 2**16].partition("\n")[0]
        if self.value in "\"'\0" and (hole := line.find(HOLE)) >= 0:
            return TextMistake.at(text, start + hole, HOLE_MESSAGE, "zero-filled")
        code_point = f"U+{ord(self.value):04X}"
        if CONTROL.match(self.value):
            why = f"{code_point} is a control character, so the text is corrupt here."
        elif self.value in _LOOKALIKES:
            why = f"{self.value} ({code_point}) is {_LOOKALIKES[self.value]}. "
            why += "A word processor or chat program puts them in."
        elif self.value in "\"'":
            why = (
                "This string has no closing quote on its line: one is missing, or it is truncated."
            )
        else:
            why = f"{self.value!r} ({code_point}) has no place in text format outside a string."
        return TextMistake.at(text, start, why)


def string_bytes(token: str) -> bytes:
    """What a quoted string stands for. Raises ValueError for an escape that protoc refuses."""
    body = token[1:-1].encode("utf-8", "surrogatepass")
    return _ESCAPE.sub(_unescaped, body) if b"\\" in body else body


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if digits := escape["octal"]:
        return bytes([int(digits, 8) % 256])
    if digits := escape["hex"]:
        return bytes([int(digits, 16)])
    if escape["high"]:
        return bytes.fromhex((escape["high"] + escape["low"]).decode()).decode("utf-16-be").encode()
    if escape["unicode"]:
        return chr(int(escape["unicode"][1:], 16)).encode("utf-8", "surrogatepass")
    if escape["letter"][0] not in _LETTERS:
        raise ValueError(f"{escape[0].decode(errors='replace')} is not an escape")
    return bytes([_LETTERS[escape["letter"][0]]])


def number_bytes(field: Field, literal: str) -> bytes:
    """A number, bool or enum value as it lies on the wire. Raises ValueError if it does not fit."""
    kind = field.kind
    if kind in ("float", "double"):
        return float_bytes(kind, literal)
    if kind == "bool":
        if literal not in _BOOLS:
            raise ValueError(f"{field.name} takes true or false, not {literal}")
        return bytes([_BOOLS[literal]])
    if field.enum:
        number = field.enum.numbers.get(literal, integer(literal))
        if number is None or (field.enum.closed and number not in field.enum.names):
            raise ValueError(f"{field.enum.name} has no value {literal}")
    elif (number := integer(literal)) is None:
        raise ValueError(f"{field.name} takes an integer, not {literal}")
    bits = 64 if kind.endswith("64") else 32
    lowest = 0 if kind.startswith(("uint", "fixed")) else -(2 ** (bits - 1))
    if not lowest <= number < lowest + 2**bits:
        raise ValueError(f"{literal} is out of range for {field.name}, which is {kind}")
    if kind in FIXED_CODES:
        return struct.pack("<" + FIXED_CODES[kind], number)
    return encode_varint(number << 1 ^ number >> 63 if kind.startswith("sint") else number)


def float_bytes(kind: str, literal: str) -> bytes:
    if not _FLOAT.fullmatch(literal):
        raise ValueError(f"{literal} is not a decimal number")
    number = float(literal if literal.lower().endswith("inf") else literal.rstrip("fF"))
    try:
        return struct.pack("<" + FIXED_CODES[kind], number)
    except OverflowError:
        return struct.pack("<f", number * float("inf"))


def integer(literal: str) -> int | None:
    """Decimal, hex or octal; None if it is none of them."""
    match = _INTEGER.fullmatch(literal)
    return match and int(literal, 16 if match["hex"] else 8 if match["octal"] else 10)
