"""Each way that a file's layers might be undone. Nothing here decides which is right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from wirebook_explorer.core.limits import MAX_LAYERS, MAX_TEXT_BYTES, PROBE_FIELDS, PROBE_RECORDS
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.framing.bundle import BundleIndex
from wirebook_explorer.framing.lines import SpeltStream
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.identify.registry import LAYERS, LINES, layers_named
from wirebook_explorer.identify.request import Request, messages_called
from wirebook_explorer.layers.base import Layer, Likelihood, Spelling, Unwrapped, Wrapper
from wirebook_explorer.layers.signature import Signature
from wirebook_explorer.layers.text import Text, read_text, text_head, text_problem
from wirebook_explorer.schema.model import Message, Schema
from wirebook_explorer.wire.guess import is_message, parses
from wirebook_explorer.wire.text.parser import Parsed
from wirebook_explorer.wire.values import is_text

HEAD_BYTES = 4096

Ranges = Sequence[tuple[int, int]]


@dataclass(eq=False)
class Candidate:
    """A file with some layers undone."""

    layers: tuple[Unwrapped, ...]
    """Outermost first. A framing is the last, and its source is the one that it divides."""
    source: Source
    records: RecordStream | BundleIndex | None = None
    """None if the source is one message."""
    named: tuple[Message, Parsed] | None = None
    """The type whose field names were used to spell it, and how well they fit."""
    is_requested: bool = False
    """Whether the user named these layers."""
    is_declared: bool = False
    """Whether the text itself names the type in `named`."""
    is_assumed: bool = False
    """Whether it is tried only because some format declares these layers."""

    @property
    def layer_names(self) -> list[str]:
        """Without a signature, as `--layers` and `formats.toml` give them."""
        return [each.layer.name for each in self.layers if not isinstance(each.layer, Signature)]

    @property
    def signature(self) -> bytes | None:
        """The signature that was taken off, if one was."""
        layers = (each.layer for each in self.layers)
        return next((layer.data for layer in layers if isinstance(layer, Signature)), None)

    @cached_property
    def head(self) -> bytes:
        return self.source.read(0, HEAD_BYTES)

    @cached_property
    def is_printable(self) -> bool:
        """Whether the bytes that it takes for binary could as well be text."""
        innermost = self.layers[-1].layer if self.layers else None
        was_parsed = isinstance(innermost, Spelling) and innermost.names_fields
        return bool(self.head) and not was_parsed and is_text(self.head, whole=False)

    @cached_property
    def first_records(self) -> Ranges:
        return self.records.head(PROBE_RECORDS) if isinstance(self.records, RecordStream) else []

    @cached_property
    def messages(self) -> Ranges:
        """The first records that are messages and not empty. For one message, all of the source."""
        if self.records is None:
            return [(0, self.source.size)]
        share = PROBE_FIELDS // (len(self.first_records) or 1)
        return [
            (start, end)
            for start, end in self.first_records
            if is_message(self.source, start, end) and parses(self.source, start, end, share)
        ]

    @cached_property
    def filled_records(self) -> Ranges:
        return [(start, end) for start, end in self.first_records if start < end]

    @cached_property
    def sound_start(self) -> int:
        """How many of `filled_records` are messages, before the first that is not."""
        pairs = zip(self.filled_records, self.messages, strict=False)
        return sum(record == message for record, message in pairs)

    def errors(self) -> list[Problem]:
        """Those of its layers, as far as they have been read."""
        problems = [problem for layer in self.layers for problem in layer.problems]
        problems += self.records.problems if self.records else ()
        return [problem for problem in problems if problem.severity == "error"]


def find_candidates(schema: Schema, source: Source, request: Request) -> list[Candidate]:
    """Those that the bytes suggest, and then any others that formats declare."""
    found = list(_Search(schema, request).within(source, ()))
    for format in schema.formats.values() if request.layers is None else ():
        if format.layers and all(each.layer_names != format.layers for each in found):
            search = _Search(schema, replace(request, layers=layers_named(format.layers)))
            found += (replace(each, is_assumed=True) for each in search.within(source, ()))
    return found


class _Search:
    def __init__(self, schema: Schema, request: Request) -> None:
        self._schema, self._request = schema, request
        self._is_requested = request.layers is not None
        declared = dict.fromkeys(format.signature for format in schema.formats.values())
        self._signatures = [Signature(bytes.fromhex(each)) for each in declared if each]

    def within(self, source: Source, outer: tuple[Unwrapped, ...]) -> Iterator[Candidate]:
        """The candidates that start with the `outer` layers, which leave `source`."""
        level = _Level(source)
        depth = _depth(outer)
        for signature in self._signatures if depth == len(outer) else ():
            if signature.recognise(source, level.head):
                inner = signature.unwrap(source)
                yield from self.within(inner.source, (*outer, inner))
        for layer, likelihood in self._layers_for(level, depth):
            yield from self._undo(layer, likelihood, level, outer)
            if likelihood == Likelihood.CERTAIN:
                return
        yield Candidate(outer, source, is_requested=self._is_requested)

    def _layers_for(self, level: _Level, depth: int) -> Iterator[tuple[Layer, Likelihood]]:
        if self._request.layers is not None:
            yield from ((layer, Likelihood.CERTAIN) for layer in self._request.layers[depth:][:1])
        elif level.head and depth < MAX_LAYERS:
            for layer in LAYERS.values():
                if likelihood := level.recognise(layer):
                    yield layer, likelihood

    def _undo(
        self, layer: Layer, likelihood: Likelihood, level: _Level, outer: tuple[Unwrapped, ...]
    ) -> Iterator[Candidate]:
        source = level.source
        if isinstance(layer, Wrapper):
            inner = replace(layer.unwrap(source), likelihood=likelihood)
            yield from self.within(inner.source, (*outer, inner))
        elif isinstance(layer, Framing):
            records, step = layer.open(source), Unwrapped(layer, source, likelihood=likelihood)
            yield Candidate(
                (*outer, step), records.source, records, is_requested=self._is_requested
            )
        elif level.text is None:
            yield Candidate(outer, source)
        elif isinstance(layer, Spelling):
            pieces = layer.records(level.text.content)
            yield from self._spelt(layer, likelihood, level, pieces, outer)
        else:
            yield from self._line_by_line(level, outer)

    def _line_by_line(self, level: _Level, outer: tuple[Unwrapped, ...]) -> Iterator[Candidate]:
        assert level.text
        named = (self._request.layers or ())[_depth(outer) + 1 :]
        for spelling in named or LAYERS.values():
            if not isinstance(spelling, Spelling):
                continue
            likelihood = Likelihood.CERTAIN if named else level.recognise_lines(spelling)
            if likelihood:
                lines = Unwrapped(LINES, level.source, likelihood=likelihood)
                pieces = LINES.split(level.text.content)
                own = spelling.recognise(pieces[0][1] if pieces else "") or Likelihood.DOUBTFUL
                yield from self._spelt(spelling, own, level, pieces, (*outer, lines))

    def _spelt(
        self,
        spelling: Spelling,
        likelihood: Likelihood,
        level: _Level,
        pieces: list[tuple[int, str]] | None,
        outer: tuple[Unwrapped, ...],
    ) -> Iterator[Candidate]:
        """`pieces` are the text's messages, each after its count of lines before; None for one."""
        assert level.text
        text, name = level.text.content, level.source.name
        for type in self._types_for(spelling, text):
            messages, parsed = _read_pieces(
                spelling, [(0, text)] if pieces is None else pieces, type
            )
            stream = None if pieces is None else SpeltStream(messages, name, spelling.name)
            source = stream.source if stream else BytesSource(messages[0], name, spelling.name)
            mistakes = (
                text_problem(name, each, f"bad-{spelling.name}") for each in parsed.mistakes
            )
            step = Unwrapped(
                spelling, source, [*level.text.problems, *mistakes], likelihood=likelihood
            )
            if stream or spelling.names_fields:
                named = (type, parsed) if type else None
                is_declared = spelling.declared_type(text) is not None
                yield Candidate(
                    (*outer, step), source, stream, named, self._is_requested, is_declared
                )
            elif source.size or self._is_requested:
                yield from self.within(source, (*outer, step))

    def _types_for(self, spelling: Spelling, text: str) -> Sequence[Message | None]:
        schema, choice = self._schema, self._request.choice
        if choice and choice.types:
            return spelling.types_for(text, choice.types) or choice.types[:1]
        if declared := spelling.declared_type(text):
            return messages_called(schema, declared)
        if schema.formats:
            names = (name for format in schema.formats.values() for name in format.messages)
            known = [schema.messages[name] for name in dict.fromkeys(names)]
        else:
            known = [message for message in schema.messages.values() if not message.map_entry]
            known.sort(key=lambda m: (schema.files[m.file].is_dependency, len(m.fields)))
        return spelling.types_for(text, known)


def _depth(layers: Sequence[Unwrapped]) -> int:
    return sum(not isinstance(each.layer, Signature) for each in layers)


class _Level:
    """One source, and what every layer needs to know of it, found once."""

    def __init__(self, source: Source) -> None:
        self.source, self.head = source, source.read(0, HEAD_BYTES)
        self._text_head = text_head(self.head)

    @cached_property
    def text(self) -> Text | None:
        """None if it is too long to read."""
        is_short = self.source.available(MAX_TEXT_BYTES + 1) <= MAX_TEXT_BYTES
        return read_text(self.source) if is_short else None

    def recognise(self, layer: Layer) -> Likelihood | None:
        if isinstance(layer, Wrapper | Framing):
            return layer.recognise(self.source, self.head)
        if self._text_head is None:
            return None
        if isinstance(layer, Spelling):
            return layer.recognise(self._text_head)
        spellings = (each for each in LAYERS.values() if isinstance(each, Spelling))
        return max(filter(None, map(self.recognise_lines, spellings)), default=None)

    def recognise_lines(self, spelling: Spelling) -> Likelihood | None:
        first_line = (self._text_head or "").strip().partition("\n")[0]
        if not spelling.recognise(first_line) or self.text is None:
            return None
        lines = self.text.content.split("\n", 4 * PROBE_RECORDS)[: 4 * PROBE_RECORDS]
        return LINES.recognise([line for line in lines if line.strip()][:PROBE_RECORDS], spelling)


def _read_pieces(
    spelling: Spelling, pieces: list[tuple[int, str]], type: Message | None
) -> tuple[list[bytes], Parsed]:
    """Each piece's bytes, and the mistakes and counts of them all."""
    messages, total = [], Parsed()
    for lines_before, piece in pieces:
        parsed = spelling.read(piece, type)
        messages.append(parsed.data)
        total.known += parsed.known
        total.misfits += parsed.misfits
        total.mistakes += [replace(m, line=(m.line or 1) + lines_before) for m in parsed.mistakes]
    return messages, total
