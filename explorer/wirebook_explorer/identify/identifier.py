"""Unwrapping a file layer by layer, until what is left can be named."""

from __future__ import annotations

import re

from wirebook_explorer.core.limits import MAX_LAYERS, MAX_TEXT_BYTES
from wirebook_explorer.core.problems import InputError, Problem, Problems
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.wording import byte_size, nearest
from wirebook_explorer.framing import bundle
from wirebook_explorer.framing.tfrecord import TFRecordStream
from wirebook_explorer.identify import signatures
from wirebook_explorer.identify.binary import Choice, Judge
from wirebook_explorer.identify.files import SCHEMALESS, UNKNOWN, File
from wirebook_explorer.identify.textual import as_text_format, resembles_text_format, text_problem
from wirebook_explorer.identify.verdict import LensCheck, is_telling
from wirebook_explorer.layers import spellings as armour
from wirebook_explorer.layers import text, text_format
from wirebook_explorer.layers.compression import CompressedSource, sniff_compression
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.scan import scan

_HEAD_BYTES = 4096
_BYTES_TEST_INFLATED = 2**22
_SHARD_NAME = re.compile(r"\.data-\d{5}-of-\d{5}$", re.IGNORECASE)
_REPLACEMENT_CHARACTER = "\ufffd".encode()
_LAYER_REASONS = {
    "gzip": "It is compressed with GZIP.",
    "zlib": "It is compressed with ZLIB.",
    "hex": "It is bytes spelt in hex.",
    "base64": "It is bytes spelt in base64.",
    "decimal": "It is bytes spelt as a list of numbers.",
    "escaped": "It is bytes spelt as a string literal.",
    "crlf": "Its line endings were converted, and it was read with that undone.",
}


class UnknownChoiceError(InputError):
    """`as_` names neither a format nor a message."""


class Identifier:
    def __init__(self, schema: Schema, check: LensCheck, as_: str | None = None) -> None:
        self._judge = Judge(schema, check, None if as_ is None else _choice(schema, as_))

    def identify(self, source: Source, depth: int = 0) -> File:
        head = source.read(0, _HEAD_BYTES)
        if depth > MAX_LAYERS:
            return _unknown(source, "limit", f"It is wrapped in more than {MAX_LAYERS} layers.")
        if not head and not self._judge.choice:
            return _unknown(source, "empty", "The file is empty. Its download or write failed.")
        # A plain stream's first length can look like a compression header, so checksums go first.
        if self._is_record_stream(source, head):
            return self._judge.as_checksummed(TFRecordStream(source))
        if layer := sniff_compression(head):
            undone = self._with_line_endings_undone(source, head, depth)
            return undone or self._as_compressed(CompressedSource(source, layer), depth)
        if bundle.is_bundle(source):
            return self._as_bundle(source)
        if (named := signatures.binary_signature(head)) and not self._judge.choice:
            return _unknown(source, "not-protobuf", named)
        if head and (encoding := text.text_encoding(head)):
            return self._as_text(source, encoding, depth)
        encoding = text.encoding_despite_damage(head, _is_familiar)
        if encoding and not _parses(source):
            return self._as_text(source, encoding, depth)
        return self._as_binary(source, head, depth)

    def _as_compressed(self, inner: CompressedSource, depth: int) -> File:
        file = self.identify(inner, depth + 1)
        if file.format_id == UNKNOWN and inner.problems:
            file.found = Problems()  # What is left of it is unrecognised for that reason alone.
            if any(is_telling(inner.name, format) for format in self._judge.formats("tfrecord")):
                file = self._judge.as_checksummed(TFRecordStream(inner))
        file.compressed.insert(0, inner)
        return _wrapped(inner.layer, file)

    def _is_record_stream(self, source: Source, head: bytes) -> bool:
        choice = self._judge.choice
        if not head:
            return bool(choice and choice.format and choice.format.container == "tfrecord")
        # Less than one record header proves nothing, so a whole message goes first.
        return TFRecordStream.detect(source) and not (len(head) < 12 and _parses(source))

    def _as_binary(self, source: Source, head: bytes, depth: int) -> File:
        if file := self._with_line_endings_undone(source, head, depth):
            return file
        choice = self._judge.choice
        container = choice.format.container if choice and choice.format else None
        if container == "bundle" or (not choice and bundle.looks_like_cut_bundle(source)):
            return self._as_bundle(source)
        file = self._judge.as_messages(source)
        if not choice and not (file and file.format) and _SHARD_NAME.search(source.name):
            why = "This is a checkpoint's data shard: bare values. Open it with its .index file."
            return _unknown(source, "not-protobuf", why)
        if container == "tfrecord" and not (file and file.stream) and not _parses(source):
            return self._judge.as_checksummed(TFRecordStream(source))
        return file or _unknown(source, "unrecognised", _why_not_protobuf(source, head))

    def _as_bundle(self, source: Source) -> File:
        format = next(iter(self._judge.formats("bundle")), None)
        if format is None:
            return _unknown(source, "not-protobuf", "This is a LevelDB-style table, not a message.")
        file = File(source, format.id, format, self._judge.schema.messages[format.messages[0]])
        file.bundle, file.layers = bundle.BundleIndex(source), ["bundle"]
        file.reasons = ["The file is laid out as a sorted table whose values are messages."]
        return file

    def _as_text(self, source: Source, encoding: str, depth: int) -> File:
        if source.available(MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES:
            why = f"This is text of more than {byte_size(MAX_TEXT_BYTES)}, the limit for text."
            return _unknown(source, "limit", f"{why} Save it as binary protobuf.")
        # A short binary message can be all printable. One that fits a schema exactly is no text.
        if _parses(source) and not text.marked_encoding(source.read(0, 4)):
            verdict = self._judge.weigh(source, [(0, source.size)])
            is_vouched_for = self._judge.choice or verdict.format or source.read(0, 1) == b"\n"
            if is_vouched_for and verdict.fit and verdict.is_clean and not verdict.fit.unknown:
                return self._judge.file(source, verdict)
        content, note = text.decode(source.read(0, source.size), encoding)
        named = signatures.text_signature(content)
        file = None if named else self._spelt_in(content, source.name, depth)
        if file and note:
            file.found.add(text_problem(source.name, "bad-encoding", note, "warning"))
        if not file and (hole := text.first_hole(content)[1]) and not _parses(source):
            file = File(source, reasons=[hole.message])
            file.found.add(text_problem(source.name, "bad-text", hole))
        if not file and (self._judge.choice or not named):
            file = self._judge.as_messages(source)
            if file and not (self._judge.choice or _is_binary_after_all(file, content)):
                file = None
        return file or _unknown(source, "not-protobuf", named or _why_not_text_format(content))

    def _spelt_in(self, content: str, name: str, depth: int) -> File | None:
        if file := as_text_format(self._judge, content, name):
            file.layers.insert(0, "text")
            return file
        fallback, (content, hole) = None, text.first_hole(text.COLOUR_CODE.sub("", content))
        for layer, data, mistake in armour.readings(content):
            mistake = hole or mistake
            file = _wrapped(layer, self.identify(BytesSource(data, name, layer), depth + 1))
            if mistake:
                file.found.add(text_problem(name, f"bad-{layer}", mistake))
            if file.format_id != UNKNOWN and (file.message or not mistake or len(data) > 8):
                return file
            if not fallback and len(data) >= 16 and not mistake and layer != "base64":
                fallback = file
        return fallback

    def _with_line_endings_undone(self, source: Source, head: bytes, depth: int) -> File | None:
        """A text-mode transfer turns every 0A into 0D 0A, which no message does by itself."""
        if not 0 < head.count(b"\r\n") == head.count(b"\n") or source.size > MAX_TEXT_BYTES:
            return None
        if source.layer == "crlf" or (_parses(source) and head.count(b"\r\n") < 4):
            return None
        data = source.read(0, source.size)
        if data.count(b"\r\n") != data.count(b"\n"):
            return None
        undone = BytesSource(data.replace(b"\r\n", b"\n"), source.name, "crlf")
        if (layer := sniff_compression(head)) and not _inflates(CompressedSource(undone, layer)):
            return None
        file = self.identify(undone, depth + 1)
        if file.format_id == UNKNOWN or not (file.message or file.stream or _parses(undone)):
            return None
        why = (
            "A line-ending conversion has damaged this file: every 0A byte became 0D 0A, as in a "
            "text-mode checkout or transfer. It is shown with that undone, which may not restore "
            "it exactly. Mark it as binary (`-text` in .gitattributes) and fetch it again."
        )
        file.found.add(Problem.at(source, head.index(b"\r\n"), "line-endings", why))
        return _wrapped("crlf", file)


def _choice(schema: Schema, name: str) -> Choice:
    if name in schema.formats:
        return Choice(format=schema.formats[name])
    if name == SCHEMALESS:
        return Choice()
    name = name.removeprefix(".")
    matches = [m for m in schema.messages.values() if f".{m.full_name}".endswith(f".{name}")]
    if name in schema.messages or len(matches) == 1:
        return Choice(message=schema.messages.get(name) or matches[0])
    near = " or ".join(message.full_name for message in matches[:4])
    near = near or nearest(name, [*schema.formats, *schema.messages, SCHEMALESS]) or ""
    hint = f" Did you mean {near}?" if near else ""
    raise UnknownChoiceError(f"No single format or message is called {name!r}.{hint}")


def _wrapped(layer: str, file: File) -> File:
    file.layers.insert(0, layer)
    file.reasons.insert(0, _LAYER_REASONS[layer])
    return file


def _is_familiar(content: str) -> bool:
    return armour.starts_spelt(content) or resembles_text_format(content)


def _is_binary_after_all(file: File, content: str) -> bool:
    """Much text passes for a damaged message, so it takes a sound one, or a stream of them."""
    if file.stream is None and not _parses(file.source):
        return False
    return bool(file.message) or content[:1] == "\n"


def _parses(source: Source) -> bool:
    return scan(source, 0, source.size, 1000)[1] is None


def _inflates(source: CompressedSource) -> bool:
    source.available(_BYTES_TEST_INFLATED)
    return not source.problems


def _unknown(source: Source, code: str, why: str) -> File:
    file = File(source, reasons=[why])
    file.found.add(Problem.at(source, None, code, why))
    return file


def _why_not_protobuf(source: Source, head: bytes) -> str:
    if not head.strip(b"\0"):
        return "The file starts with nothing but zeros: its download or write never finished."
    if head.count(_REPLACEMENT_CHARACTER) >= 2 or text.marked_encoding(head):
        return (
            "This looks like binary data that was re-encoded as text, by an editor or a shell "
            "redirection, which cannot be undone. Save or fetch it again as binary."
        )
    damage = scan(source, 0, source.size, 1000)[1]
    where = f": for the field at offset {damage.offset:,}, {damage.reason}" if damage else ""
    return f"This is not protobuf, nor any format that Wirebook knows{where}."


def _why_not_text_format(content: str) -> str:
    if names := text_format.field_names(content):
        return (
            "This text could be YAML, or protobuf text format for another schema: it starts with "
            f"“{names[0]}”, and its names fit no known format. Text format cannot be read without "
            "its schema; if that is here, name its message."
        )
    return signatures.plain_text(content)
