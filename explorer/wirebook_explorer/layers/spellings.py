"""Bytes spelt as text: hex, base64, string literals and lists of numbers, as people copy them."""

from __future__ import annotations

import binascii
import re
from abc import abstractmethod
from urllib.parse import unquote

from wirebook_explorer.core.text import COLOUR_CODE, HOLE, HOLE_MESSAGE, TextMistake
from wirebook_explorer.layers import hex_dump
from wirebook_explorer.layers.base import Likelihood, Spelling
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.text.parser import Parsed

_HEAD = 4096
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))

_HEX_SEPARATORS = dict.fromkeys(map(ord, """,:;|%"'`()[]{}<>-""" + _SPACES))
_HEX_STRAY = re.compile(r"""(?!(?<=[0\\])[xX]|\\x)[^0-9a-fA-F\s,:;|%"'`()\[\]{}<>-]""")
_SHORT_HEX = re.compile(r"\b0[xX]([0-9a-fA-F])\b")
_PAIRS = re.compile(r"[0-9a-fA-F]{2}([ :,-]?)(?:[0-9a-fA-F]{2}\1?)*")
_HEX_LABEL = re.compile(r"\s*(?:<Buffer |\{length = \d+, bytes = )")
"""What Node.js and Objective-C print before a buffer's bytes."""

_BYTE = r"(?:25[0-5]|2[0-4]\d|1?\d?\d|-(?:12[0-8]|1[01]\d|\d?\d))"
_ELEMENT = (
    rf"(?:\(byte\)\s*)?(0[xX][0-9a-fA-F]{{1,2}}|{_BYTE})(?:_?[ui]8|uy|\.toByte\(\)|u)?(?![\w.])"
)
_ELEMENTS = rf"(?:[\s,;]*+{_ELEMENT})++[\s,]*"
_LIST = re.compile(rf"(\[\||<<|[\[{{(])({_ELEMENTS})")
_BARE_LIST = re.compile(rf"()(?=\s*-?\d+\s*,|[\d\s]*\b(?:\d|\d\d\d)\b)({_ELEMENTS})\Z")
_CLOSERS = {"[": "]", "{": "}", "(": ")", "<<": ">>", "[|": "|]", "": ""}
_LONGEST_DECLARATION = 100
_DECLARATION = re.compile(r"""[\w\s*&!@.,:;=<>\[\](){}"']*""")
_FEWEST_IN_A_BROKEN_LIST = 16

_BASE64_WRAPPING = re.compile(
    r"""\A\s*(?:data:[^,]*;base64,|b?["'])|["'],?\s*\Z|-----[A-Z ]+-----"""
)
_BASE64_STRAY = re.compile(r"[^A-Za-z0-9+/_=\s-]")
_PERCENT_ESCAPE = re.compile(r"%(?:2[BbFf]|3[Dd]|0[AaDd])")

_ESCAPE = r"""\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{0,2}|[abfnrtv\\'"])"""
_LITERAL = re.compile(rf"""\s*((?:bytearray\()?b)?(["'])((?:(?!\2|\\)[\t -~]|{_ESCAPE})*+)""")


class _Alphabet(Spelling):
    """A spelling of the bytes themselves. It needs no type, and is read to its first mistake."""

    def recognise(self, head: str) -> Likelihood | None:
        return self._recognise(COLOUR_CODE.sub("", head).partition(HOLE)[0])

    def read(self, text: str, type: Message | None) -> Parsed:
        text, hole, _ = COLOUR_CODE.sub("", text).partition(HOLE)
        parsed = self._read(text)
        if hole:
            parsed.mistakes = [TextMistake.at(text, len(text), HOLE_MESSAGE, "zero-filled")]
        return parsed

    @abstractmethod
    def _recognise(self, head: str) -> Likelihood | None: ...

    @abstractmethod
    def _read(self, text: str) -> Parsed: ...


class Hex(_Alphabet):
    name = "hex"
    reason = "It is bytes spelt in hex."

    def _recognise(self, head: str) -> Likelihood | None:
        found = _longest_list(head)
        if hex_dump.is_dump(head) or _HEX_LABEL.match(head) or (found and _is_hex(found)):
            return Likelihood.LIKELY
        strays = len(_HEX_STRAY.findall(head))
        if strays * 16 > len(head) or not re.search(r"[0-9a-fA-F]", head):
            return None
        if found:
            # Hex has two digits to a byte, and seldom has commas between them.
            is_paired = all(len(word) == 2 for word in re.findall(_ELEMENT, found[2]))
            if not is_paired:
                return None
            return Likelihood.DOUBTFUL if "," in found[2] else Likelihood.LIKELY
        # A colon and then a space is how text format sets a value after a field's number.
        return Likelihood.POSSIBLE if strays or ": " in head else Likelihood.LIKELY

    def _read(self, text: str) -> Parsed:
        if hex_dump.is_dump(text[:_HEAD]):
            return hex_dump.read_dump(text)
        if _longest_list(text[:_HEAD]) and (found := _longest_list(text)) and _is_hex(found):
            return _listed_bytes(text, found)
        if label := _HEX_LABEL.match(text):
            text = " " * label.end() + text[label.end() :]  # Columns stay where they are.
        stray = _HEX_STRAY.search(text)
        readable = text[: stray.start()] if stray else text
        # A pattern that matched at every byte would take thirty times the text's memory.
        digits = _SHORT_HEX.sub(r"0\1", readable).replace("0x", "").replace("0X", "")
        digits = digits.replace("\\x", "").translate(_HEX_SEPARATORS)
        mistakes = []
        if stray and text.startswith(("...", "…"), stray.start()):
            why = "Whatever printed these bytes left the rest out. Those before are shown."
            mistakes.append(TextMistake.at(text, stray.start(), why))
        elif stray:
            why = f"{stray[0]!r} is not a hex digit. The bytes before it are shown."
            mistakes.append(TextMistake.at(text, stray.start(), why))
        elif len(digits) % 2:
            why = "The hex has an odd number of digits: it is truncated, or one is missing."
            mistakes.append(TextMistake.at(text, len(text.rstrip()) - 1, why))
        return Parsed(bytes.fromhex(digits[: len(digits) // 2 * 2]), mistakes)

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        """Pairs of digits keep their case, separator and line length. A dump becomes plain."""
        style = _PAIRS.fullmatch(like.strip().partition("\n")[0].rstrip())
        separator, width = (style[1], len(style[0])) if style else ("", 0)
        text = data.hex(separator) if separator else data.hex()
        text = text.upper() if style and like.isupper() else text
        return _wrapped(text, width, len(separator)) if "\n" in like.strip() else text


class Decimal(_Alphabet):
    """A list as any language prints or declares it. Java's numbers have signs."""

    name = "decimal"
    reason = "It is bytes spelt as a list of numbers."

    def _recognise(self, head: str) -> Likelihood | None:
        found = _longest_list(head)
        if not found or _is_hex(found):
            return None
        is_closed = head.startswith(_CLOSERS[found[1]], found.end())
        is_long = len(re.findall(_ELEMENT, found[2])) >= _FEWEST_IN_A_BROKEN_LIST
        return Likelihood.POSSIBLE if is_closed or is_long else None

    def _read(self, text: str) -> Parsed:
        if found := _longest_list(text) or re.match(rf"()({_ELEMENTS})", text):
            return _listed_bytes(text, found)
        return Parsed(mistakes=[TextMistake("This is not a list of numbers up to 255.", 1, 1)])

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        """Whatever was around the numbers stays, and so do Java's signs."""
        found = _longest_list(like)
        if not found:
            return str(list(data))
        numbers = memoryview(data).cast("b") if "-" in found[2] else data
        separator = ", " if ", " in found[2] else "," if "," in found[2] else " "
        return (
            like[: found.start(2)] + separator.join(map(str, numbers)) + like[found.end(2) :]
        ).rstrip()


class Escaped(_Alphabet):
    """What Python prints for bytes."""

    name = "escaped"
    reason = "It is bytes spelt as a string literal."

    def _recognise(self, head: str) -> Likelihood | None:
        match = _LITERAL.match(head)
        if not match or "\\" not in match[3]:
            return None
        # A bare string may be hex or base64 instead.
        return Likelihood.LIKELY if match[1] else Likelihood.DOUBTFUL

    def _read(self, text: str) -> Parsed:
        if not (match := _LITERAL.match(text)):
            return Parsed(mistakes=[TextMistake("This is not a string in quotes.", 1, 1)])
        data = match[3].encode().decode("unicode_escape").encode("latin-1")
        is_closed = text[match.end() :].rstrip().removesuffix(")") == match[2]
        return Parsed(data, [] if is_closed else [_unclosed(text, match.end(), match[2], "string")])

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        return repr(data)


class Base64(_Alphabet):
    """In either alphabet, padded or not, and perhaps quoted or taken from a URL."""

    name = "base64"
    reason = "It is bytes spelt in base64."

    def _recognise(self, head: str) -> Likelihood | None:
        head = _bare_base64(head)
        words = head.split()
        if not words or sum(map(len, words)) < 3 * len(words):
            return None
        return Likelihood.POSSIBLE if len(_BASE64_STRAY.findall(head)) * 32 <= len(head) else None

    def _read(self, text: str) -> Parsed:
        text, mistakes = _bare_base64(text), []
        if stray := _BASE64_STRAY.search(text):
            why = f"{stray[0]!r} does not belong in base64. The bytes before it are shown."
            mistakes.append(TextMistake.at(text, stray.start(), why))
            text = text[: stray.start()]
        data = bytearray()
        # Padding in the middle means that separately encoded pieces were joined.
        for piece in "".join(text.split()).replace("-", "+").replace("_", "/").split("="):
            if len(piece) % 4 == 1:
                why = "The base64 has a character too many or too few: it may be truncated."
                mistakes.append(TextMistake.at(text, len(text.rstrip()) - 1, why))
                piece = piece[:-1]
            data += binascii.a2b_base64(piece + "=" * (-len(piece) % 4))
        return Parsed(bytes(data), mistakes[:1])

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        """It keeps the alphabet, the padding, the line length, and quotes or armour."""
        bare = _bare_base64(like)
        start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
        old, text = bare[start:end], binascii.b2a_base64(data, newline=False).decode()
        if "-" in old or "_" in old:
            text = text.replace("+", "-").replace("/", "_")
        if len("".join(old.split())) % 4:
            text = text.rstrip("=")
        return (like[:start] + _wrapped(text, max(old.find("\n"), 0)) + like[end:]).rstrip()


def _wrapped(text: str, width: int, gap: int = 0) -> str:
    """In lines of `width` characters, leaving out a `gap` of so many after each. 0 is one line."""
    starts = range(0, len(text), width + gap) if width else ()
    return "\n".join(text[start : start + width] for start in starts) or text


def _bare_base64(text: str) -> str:
    """Without its quotes and escapes. Spaces take their place, so that columns stay the same."""
    text = _BASE64_WRAPPING.sub(lambda match: " " * len(match[0]), text)
    text = _PERCENT_ESCAPE.sub(lambda match: unquote(match[0]).strip().rjust(3), text)
    return text.replace("\\n", "  ").replace("\\/", " /")  # as inside a JSON string


def _longest_list(text: str) -> re.Match[str] | None:
    """The list of bytes that a text is. Before it may come a declaration, with a count in it."""
    text_start = len(text) - len(text.lstrip())
    declaration = _DECLARATION.match(text, text_start, text_start + _LONGEST_DECLARATION)
    starts = range(text_start, declaration.end() if declaration else 0)
    found = list(filter(None, (_LIST.match(text, start) for start in starts)))
    longest = max(
        reversed(found),
        key=lambda match: match[2].count(",") or len(match[2].split()) - 1,
        default=None,
    )
    if longest is None:
        return _BARE_LIST.match(text)
    # Code may follow, such as `, dtype=uint8)`, but not a whole document.
    is_closed = text.startswith(_CLOSERS[longest[1]], longest.end())
    return (
        None if is_closed and len(text[longest.end() :].strip()) > _LONGEST_DECLARATION else longest
    )


def _is_hex(found: re.Match[str]) -> bool:
    return "0x" in found[2].lower()


def _listed_bytes(text: str, found: re.Match[str]) -> Parsed:
    words = re.findall(_ELEMENT, found[2])
    data = bytes(int(word, 16 if word[1:2] in ("x", "X") else 10) % 256 for word in words)
    closer, end = _CLOSERS[found[1]], found.end()
    is_closed = text.startswith(closer, end) if closer else end == len(text)
    return Parsed(data, [] if is_closed else [_unclosed(text, end, closer or "a number", "list")])


def _unclosed(text: str, end: int, closer: str, what: str) -> TextMistake:
    why = (
        f"The {what} should go on here, or end with {closer} and nothing more: it is truncated or "
        "damaged. The bytes before are shown."
    )
    return TextMistake.at(text, end, why)
