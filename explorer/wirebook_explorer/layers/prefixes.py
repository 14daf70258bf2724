"""Headers that other systems put before one message."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Excerpt, Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.schema.model import LEN, Message
from wirebook_explorer.wire.scan import END, START, WIRE_TYPE, is_cut, payload, scan
from wirebook_explorer.wire.text.fields import encode_field
from wirebook_explorer.wire.values import string_value, unzigzag

_CONFLUENT_BYTES = 5
_DEEPEST_INDEX = 16
_KUBERNETES_SIGNATURE = b"k8s\0"
_LONGEST_NAME = 200


class Confluent(Wrapper):
    """A zero, a schema's id in the registry, and the way to the message within that schema."""

    name = "confluent"
    reason = "It has a Confluent Schema Registry header."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        return Likelihood.POSSIBLE if _confluent_header(head) else None

    def unwrap(self, source: Source) -> Unwrapped:
        header = _confluent_header(source.read(0, 256))
        if header is None:
            return _lacking(self, source, "a zero byte, a schema id and message indexes")
        schema_id, indexes, end = header
        return Unwrapped(
            self,
            Excerpt(source, end, source.size, source.name, self.name),
            facts={"schema_id": schema_id, "message_indexes": indexes},
            note=f"It has a Confluent header, for the message at {indexes} in schema {schema_id}.",
        )

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        """Only a registry knows a schema's id, so without `like` it is 1."""
        if like and (header := _confluent_header(like.read(0, 256))):
            yield like.read(0, header[2])
        else:
            indexes = _message_indexes(type) if type else [0]
            numbers = [0] if indexes == [0] else [len(indexes), *indexes]
            yield (1).to_bytes(_CONFLUENT_BYTES) + b"".join(encode_varint(2 * n) for n in numbers)
        yield from chunks


def _message_indexes(type: Message) -> list[int]:
    """Its position among the messages of its file, and then within each that is around it."""
    messages, scope = type.schema.messages, type.full_name.rpartition(".")[0]
    siblings = [
        m
        for m in messages.values()
        if m.file == type.file and m.full_name.rpartition(".")[0] == scope
    ]
    return [*(_message_indexes(messages[scope]) if scope in messages else []), siblings.index(type)]


def _confluent_header(head: bytes) -> tuple[int, list[int], int] | None:
    """The schema's id, the message's indexes, and where the header ends."""
    schema_id = int.from_bytes(head[1:_CONFLUENT_BYTES], signed=True)
    if head[:1] != b"\0" or schema_id <= 0:
        return None
    try:
        raw, position = read_varint(head, _CONFLUENT_BYTES)
        if not 0 <= (count := unzigzag(raw)) <= _DEEPEST_INDEX:
            return None
        indexes = []
        for _ in range(count):
            raw, position = read_varint(head, position)
            indexes.append(unzigzag(raw))
    except (IndexError, VarintTooLongError):
        return None
    # No indexes stands for the schema's first message.
    return (schema_id, indexes or [0], position) if min(indexes, default=0) >= 0 else None


class Kubernetes(Wrapper):
    """A signature, and an envelope that holds first the object's type and then the object."""

    name = "kubernetes"
    reason = "It is a Kubernetes object."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        return Likelihood.CERTAIN if head.startswith(_KUBERNETES_SIGNATURE) else None

    def unwrap(self, source: Source) -> Unwrapped:
        start = len(_KUBERNETES_SIGNATURE)
        spans, damage = scan(source, start, source.size, 16)
        is_envelope = len(spans) >= 2 and all(span[WIRE_TYPE] == LEN for span in spans[:2])
        if source.read(0, start) != _KUBERNETES_SIGNATURE or not is_envelope:
            return _lacking(self, source, "`k8s`, a zero byte and an envelope")
        type, content = spans[:2]
        names = [_short_text(source, *payload(span)) for span in scan(source, *payload(type), 2)[0]]
        api_version, kind = ["", "", *names][-2:]
        problems = []
        if damage:
            why = f"The Kubernetes envelope is truncated or corrupt: {damage.reason}."
            code = "truncated" if is_cut(content) else "bad-prefix"
            problems.append(Problem.at(source, damage.offset, code, why))
        return Unwrapped(
            self,
            Excerpt(source, *payload(content), source.name, self.name),
            problems,
            facts={"api_version": api_version, "kind": kind},
            note=f"It is a Kubernetes {kind or 'object'}, of API version {api_version or 'none'}.",
            message_name=kind,
        )

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        """Without `like`, the kind and the API version come from the type's name."""
        data = b"".join(chunks)
        if like:
            content = scan(like, len(_KUBERNETES_SIGNATURE), like.size, 2)[0][1]
            before, after = like.read(0, content[START]), like.read(content[END], like.size)
        else:
            *package, kind = (type.full_name if type else "").split(".")
            version = "/".join(package[-2:]).removeprefix("core/")
            names = encode_field(1, LEN, version.encode()) + encode_field(2, LEN, kind.encode())
            before, after = _KUBERNETES_SIGNATURE + encode_field(1, LEN, names), b""
        yield before + encode_field(2, LEN, data) + after


def _short_text(source: Source, start: int, end: int) -> str:
    return shortened(string_value(source.read(start, min(end - start, _LONGEST_NAME))), 80)


def _lacking(layer: Wrapper, source: Source, prefix: str) -> Unwrapped:
    why = f"The {layer.name} prefix is missing or damaged: the file should start with {prefix}."
    nothing = Excerpt(source, 0, 0, source.name, layer.name)
    return Unwrapped(layer, nothing, [Problem.at(source, 0, "bad-prefix", why)])
