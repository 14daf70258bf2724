"""The table's own bytes, named and explained for the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import read_varint
from wirebook_explorer.core.wording import counted, escaped
from wirebook_explorer.framing.bundle.blocks import (
    PLAIN,
    RESTART_BYTES,
    SNAPPY,
    Block,
    Inflated,
    Layout,
)
from wirebook_explorer.framing.bundle.footer import MAGIC, Footer, read_handle
from wirebook_explorer.framing.parts import Part

_DATA = "data block"
_LAST_BLOCKS = ("metaindex block", "index block")
_MEANINGS = {
    _DATA: "Entries in key order. A writer starts a new block after about 256 KiB.",
    "metaindex block": "A place for filters and statistics, which a bundle leaves empty.",
    "index block": "An entry for each data block, to find a key without reading them all.",
    "footer": "Where reading starts: it locates the two blocks before it.",
    "contents": "The block's entries and restart offsets, compressed with raw Snappy.",
    "entry": "A key and its value.",
    "shared": "How many leading bytes this key has in common with the key before.",
    "unshared": "How many bytes of the key follow.",
    "value length": "How many bytes of value follow the key.",
    "key": "The rest of the key, after the bytes that it shares.",
    "value": "The message stored under this key; under the empty key, the bundle's header.",
    "handle": "The offset and size of the data block whose keys sort no later than this one.",
    "restart": "The offset in this block of an entry whose key is written out whole.",
    "restart count": "How many restart offsets come before this.",
    "compression": "0 for none, 1 for Snappy. It is not counted in the block's size.",
    "checksum": "The masked CRC-32C of the block's stored bytes and its compression byte.",
    "metaindex offset": "Where the metaindex block starts.",
    "metaindex size": "The metaindex block's size, without its five-byte trailer.",
    "index offset": "Where the index block starts.",
    "index size": "The index block's size, without its five-byte trailer.",
    "padding": "Zeros that bring the footer to a fixed size.",
    "magic": "The number that marks a sorted table.",
}


def table_parts(
    source: Source, data: Sequence[Block], last: Sequence[Block], footer: Footer | None
) -> list[Part]:
    parts = [_block(block, _DATA, f" {number}") for number, block in enumerate(data)]
    parts += map(_block, last, _LAST_BLOCKS)
    if footer:
        children = partial(_footer, source, footer)
        parts.append(_part("footer", footer.start, footer.end, children=children))
    return _tiled(parts, 0, source.size)


def key_text(key: bytes) -> str:
    return escaped(key[:400].decode("utf-8", "backslashreplace"), 200)


def _part(
    name: str,
    start: int,
    end: int,
    type: str = "",
    value: object = "",
    children: Callable[[], Sequence[Part]] | None = None,
    damaged: bool = False,
) -> Part:
    meaning, text = _MEANINGS[name], str(value)
    return Part(
        name, start, end, type=type, value=text, meaning=meaning, children=children, damaged=damaged
    )


def _tiled(parts: Iterable[Part], start: int, end: int) -> list[Part]:
    """The parts, with whatever lies between them marked as damaged."""
    tiles = []
    for part in [*parts, Part("", end, end)]:
        if part.start > start:
            size, meaning = counted(part.start - start, "byte"), "These bytes could not be read."
            tiles.append(
                Part("damaged", start, part.start, value=size, meaning=meaning, damaged=True)
            )
        tiles.append(part)
        start = part.end
    return tiles[:-1]


def _block(block: Block, role: str, suffix: str = "") -> Part:
    return Part(
        role + suffix,
        block.start,
        block.end,
        type="block",
        value=counted(len(block.layouts), "entry", "entries"),
        meaning=_MEANINGS[role],
        children=lambda: [*_stored(block, role), *_trailer(block)],
    )


def _stored(block: Block, role: str) -> list[Part]:
    if not isinstance(block.contents, Inflated) or not block.contents.size:
        return _tiled(_contents(block, role), block.start, block.stored.end)
    inner = block.contents
    return [
        Part(
            "contents",
            block.start,
            block.stored.end,
            type="Snappy",
            value=counted(inner.size, "byte"),
            meaning=_MEANINGS["contents"],
            children=lambda: _tiled(_contents(block, role), 0, inner.size),
            inner=inner,
        )
    ]


def _contents(block: Block, role: str) -> Iterator[Part]:
    source, base = block.address()
    for layout in block.layouts:
        yield Part(
            f"[{key_text(layout.key)}]",
            base + layout.start,
            base + layout.end,
            type="entry",
            meaning=_MEANINGS["entry"],
            children=partial(_entry, source, base, layout, role),
        )
    if block.restarts is not None:
        end = base + block.contents.size
        for start in range(base + block.restarts, end, RESTART_BYTES):
            name = "restart" if start + RESTART_BYTES < end else "restart count"
            value = int.from_bytes(source.read(start, RESTART_BYTES), "little")
            yield _part(name, start, start + RESTART_BYTES, "uint32", value)


def _entry(source: Source, base: int, layout: Layout, role: str) -> list[Part]:
    start, suffix, value, end = (base + offset for offset in layout[1:])
    parts = list(_varints(source, start, ("shared", "unshared", "value length")))
    if value > suffix:
        parts.append(_part("key", suffix, value, "bytes", key_text(layout.key[suffix - value :])))
    if end > value and role == _DATA:
        payload = "message" if layout.key else "header"
        parts.append(Part("value", value, end, meaning=_MEANINGS["value"], payload=payload))
    elif end > value:
        handle, _ = read_handle(source.read(value, min(end - value, 20)))
        text = f"offset {handle.start:,}, size {handle.size:,}" if handle else ""
        parts.append(_part("handle", value, end, "two varints", text))
    return parts


def _varints(source: Source, start: int, names: Iterable[str]) -> Iterator[Part]:
    for name in names:
        value, size = read_varint(source.read(start, 10), 0)
        yield _part(name, start, start + size, "varint", value)
        start += size


def _trailer(block: Block) -> Iterator[Part]:
    if block.trailer:
        start, compression = block.stored.end, block.trailer[0]
        name = {PLAIN: "none", SNAPPY: "Snappy"}.get(compression, "unknown")
        yield _part("compression", start, start + 1, "uint8", f"{compression} ({name})")
        value = f"0x{int.from_bytes(block.trailer[1:], 'little'):08X}"
        yield _part(
            "checksum", start + 1, block.end, "uint32", value, damaged=not block.is_verified
        )


def _footer(source: Source, footer: Footer) -> list[Part]:
    names = ("metaindex offset", "metaindex size", "index offset", "index size")
    parts, magic = list(_varints(source, footer.start, names)), footer.end - len(MAGIC)
    if padding := magic - parts[-1].end:
        parts.append(_part("padding", parts[-1].end, magic, "bytes", counted(padding, "byte")))
    return [*parts, _part("magic", magic, footer.end, "uint64", f"0x{MAGIC[::-1].hex().upper()}")]
