"""Putting layers around messages. `encode`, edits, samples and worked bytes all come here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.text import encoding_of
from wirebook_explorer.core.wording import listed
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.framing.grpc import Grpc
from wirebook_explorer.framing.lines import Lines
from wirebook_explorer.identify.registry import LAYERS, layers_named
from wirebook_explorer.layers.base import Layer, Spelling, Wrapper
from wirebook_explorer.layers.signature import Signature
from wirebook_explorer.layers.text import read_text
from wirebook_explorer.schema.model import Message


class SeveralMessagesError(ChoiceError):
    """The layers can hold only one message."""


def layers_to_write(names: Sequence[str], signature: str = "") -> list[Layer]:
    """As `layers_named`, but with a format's `signature`, in hex, where that is named."""
    layers = list(layers_named(names))
    if layers and isinstance(layers[-1], Grpc) and names[-1] in ("gzip", "zlib"):
        layers[-1] = Grpc(compression=names[-1])
    if Signature.name in names:
        if not signature:
            raise ChoiceError("layers", "No format of this message declares a signature.")
        layers.insert(names.index(Signature.name), Signature(bytes.fromhex(signature)))
    return layers


def wrapped(
    messages: Iterable[bytes], type: Message | None, layers: Sequence[Layer]
) -> Iterator[bytes]:
    """A new file's bytes. `layers` are outermost first, as `layers_to_write` gives them."""
    for layer in layers:
        if not layer.is_written:
            raise ChoiceError("layers", f"The layer {layer.name} can be read, but not written.")
    outer, chunks = _innermost(messages, type, layers)
    for layer in reversed(outer):
        chunks = around(chunks, layer, type, None)
    return iter(chunks)


def around(
    chunks: Iterable[bytes], layer: Layer, type: Message | None, like: Source | None
) -> Iterator[bytes]:
    """One wrapper or spelling around some bytes, in the style of `like`, which had that layer."""
    if isinstance(layer, Wrapper):
        yield from layer.wrap(chunks, type, like)
    else:
        assert isinstance(layer, Spelling), layer.name
        old = read_text(like).content if like else ""
        ending = "\n" if old.endswith("\n") or not like else ""
        yield saved_as(layer.write(b"".join(chunks), type, old) + ending, like)


def saved_as(text: str, like: Source | None) -> bytes:
    """Text in the encoding, and with the line ends, of an earlier file."""
    head = like.read(0, 4096) if like else b""
    encoding = encoding_of(head)
    has_returns = "\r\n" in head.decode(encoding, "replace")
    return (text.replace("\n", "\r\n") if has_returns else text).encode(encoding)


def _innermost(
    messages: Iterable[bytes], type: Message | None, layers: Sequence[Layer]
) -> tuple[Sequence[Layer], Iterable[bytes]]:
    """The layers that are left, and the bytes of those that hold the messages apart."""
    match layers:
        case [*outer, Framing() as framing]:
            return outer, (framing.write([message]) for message in messages)
        case [*outer, Lines() as lines, Spelling() as spelling]:
            return outer, (f"{lines.line(spelling.write(m, type))}\n".encode() for m in messages)
        case [*_, Lines()]:
            raise ChoiceError("layers", "Lines need a spelling inside them, as in lines,json.")
    messages = list(messages)
    if len(messages) == 1:
        return layers, messages
    if layers and isinstance(last := layers[-1], Spelling):
        text = last.joined([last.write(message, type) for message in messages])
        if text is not None:
            return layers[:-1], [f"{text}\n".encode()]
    framings = [
        name for name, each in LAYERS.items() if isinstance(each, Framing) and each.is_written
    ]
    raise SeveralMessagesError(
        "layers",
        f"Several messages need a layer to hold them: {listed([*framings, 'lines'], 'or')}.",
    )
