"""Every layer that Wirebook knows, by name."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.wording import listed, nearest
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.framing.bundle import Bundle
from wirebook_explorer.framing.delimited import Delimited
from wirebook_explorer.framing.fixed import FIXED_FRAMINGS
from wirebook_explorer.framing.grpc import Grpc
from wirebook_explorer.framing.lines import Lines
from wirebook_explorer.framing.newline import Newline
from wirebook_explorer.framing.tfrecord import TFRecord
from wirebook_explorer.layers.base import Layer, Spelling
from wirebook_explorer.layers.compression import COMPRESSIONS
from wirebook_explorer.layers.line_endings import LineEndings
from wirebook_explorer.layers.notations import ProtoJson, TextFormat
from wirebook_explorer.layers.prefixes import Confluent, Kubernetes
from wirebook_explorer.layers.signature import Signature
from wirebook_explorer.layers.snappy import Snappy
from wirebook_explorer.layers.spellings import Base64, Decimal, Escaped, Hex

LINES = Lines()

# Layers are tried in this order, up to the first that is certain. Checksums come first, because a
# record's length can look like a compression header.
_IN_ORDER: tuple[Layer, ...] = (
    TFRecord(),
    LineEndings(),
    *COMPRESSIONS,
    Kubernetes(),
    Snappy(),
    Bundle(),
    Grpc(),
    Confluent(),
    *FIXED_FRAMINGS,
    Delimited(),
    Newline(),
    LINES,
    ProtoJson(),
    TextFormat(),
    Hex(),
    Decimal(),
    Escaped(),
    Base64(),
)
LAYERS = {layer.name: layer for layer in _IN_ORDER}

NO_LAYERS = "none"


def layers_named(names: str | Sequence[str]) -> tuple[Layer, ...]:
    """Outermost first, as a list or with commas between. Raises ChoiceError."""
    words = names.split(",") if isinstance(names, str) else names
    words = [word for word in (word.strip().lower() for word in words) if word]
    # `inspect` lists a format's signature among the layers, but it is found without being named.
    words = [word for word in words if word != Signature.name]
    if words == [NO_LAYERS]:
        return ()
    for word in words:
        if word not in LAYERS:
            known = listed([*sorted(LAYERS), NO_LAYERS], "or")
            hint = (
                f"Did you mean {near}?"
                if (near := nearest(word, LAYERS))
                else f"Choose from {known}."
            )
            raise ChoiceError("layers", f"No layer is called {word!r}. {hint}")
    # `inspect` lists the compression of a call's messages last. The framing undoes that itself.
    if words[-2:] in (["grpc", "gzip"], ["grpc", "zlib"]):
        words.pop()
    layers = tuple(LAYERS[word] for word in words)
    for outer, inner in pairwise(layers):
        if isinstance(outer, Framing) or outer.name in ("text", "json"):
            why = f"Layers go outermost first, and nothing can be inside {outer.name}."
            raise ChoiceError("layers", why)
        if inner is LINES and isinstance(outer, Spelling):
            raise ChoiceError("layers", f"Lines are split first, so write lines,{outer.name}.")
    if LINES in layers[:-1] and not (layers[-2] is LINES and isinstance(layers[-1], Spelling)):
        raise ChoiceError("layers", "Only a spelling, such as base64, can be inside lines.")
    return layers
