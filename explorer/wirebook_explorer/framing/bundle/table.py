"""Reading a whole table, and saying what is wrong with it."""

from __future__ import annotations

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.core.limits import MAX_INDEX_ENTRIES
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.bundle.blocks import Block, Entry, read_block
from wirebook_explorer.framing.bundle.footer import (
    FOOTER_BYTES,
    MAGIC,
    Footer,
    Handle,
    is_bundle,
    read_footer,
    read_handle,
)
from wirebook_explorer.framing.bundle.parts import table_parts
from wirebook_explorer.framing.bundle.salvage import block_from, first_value, looks_like_cut_bundle
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.layers.base import Likelihood

_HEAD_BYTES = 2**16


class Bundle(Framing["BundleIndex"]):
    name = "bundle"
    reason = "It is laid out as a sorted table whose values are messages."
    is_written = False

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        if is_bundle(source):
            return Likelihood.CERTAIN
        return Likelihood.POSSIBLE if looks_like_cut_bundle(source) else None

    def open(self, source: Source, content: Content | None = None) -> BundleIndex:
        return BundleIndex(source)


class BundleIndex:
    """Making one reads nothing. `problems` is complete once `index` has finished."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems = Problems()
        self._data_blocks: list[Block] = []
        self._last_blocks: list[Block] = []
        """The metaindex block and the index block, as far as they are there."""
        self._footer: Footer | None = None
        self._entries: list[Entry] = []
        self._reading = Shared(self._read)

    def index(self) -> Job[None]:
        """Read every block and verify its checksum."""
        return self._reading.wait()

    @property
    def has_footer(self) -> bool:
        return is_bundle(self.source)

    def entries(self) -> list[Entry]:
        """Those that survive, in file order."""
        finish(self.index())
        return self._entries

    def first_value(self) -> bytes | None:
        """The start of the value under the empty key, if there is one, without reading the rest."""
        return first_value(self.source)

    def parts(self) -> list[Part]:
        finish(self.index())
        return table_parts(self.source, self._data_blocks, self._last_blocks, self._footer)

    def _read(self) -> Job[None]:
        self._data_blocks, self._last_blocks, self._entries = [], [], []
        self._footer = read_footer(self.source, self.source.size - FOOTER_BYTES)
        handles = self._footer and self._handles(self._footer)
        if handles is None:
            yield from self._salvage()
        for handle in handles or ():
            if not self._add(read_block(self.source, handle)):
                break
            yield Progress("Reading the index", handle.end, self.source.size)

    def _handles(self, footer: Footer) -> list[Handle] | None:
        """The data blocks, or None when the index block cannot be trusted."""
        self._last_blocks = [read_block(self.source, h) for h in (footer.metaindex, footer.index)]
        for block in self._last_blocks:
            self._check(block, "No entry is lost by it.")
        index = self._last_blocks[-1]
        if index.damage or not index.is_verified:
            return None
        handles: list[Handle] = []
        for _, source, start, end in index.entries():
            handle, _ = read_handle(source.read(start, end - start))
            earliest = handles[-1].end if handles else 0
            if handle is None or handle.start < earliest or handle.end > footer.metaindex.start:
                why = "The index block points outside the data blocks, so it was not used."
                self._report(index.start, "bad-table", why)
                return None
            handles.append(handle)
        return handles

    def _add(self, block: Block) -> bool:
        """Take a data block's entries. False when there is room for no more."""
        if block.trailer:
            self._check(block, "Its entries are shown as they read, and may be wrong or missing.")
        self._data_blocks.append(block)
        self._entries += block.entries()
        if len(self._entries) > MAX_INDEX_ENTRIES:
            why = f"The table has more than {MAX_INDEX_ENTRIES:,} entries. The rest are not read."
            self._report(block.end, "limit", why)
        return len(self._entries) <= MAX_INDEX_ENTRIES

    def _salvage(self) -> Job[None]:
        """The first block without entries is the metaindex, which ends the data."""
        position, end = 0, self._footer.metaindex.start if self._footer else self.source.size
        while position < end:
            block = block_from(self.source, position)
            if not block.layouts or (self._footer and block.end > end):
                break
            if not self._add(block):
                return
            position = block.end
            yield Progress("Reading the index", position, end)
            if not block.trailer:
                break
        if self._footer is None:
            self._explain_lost_footer(self._salvage_last_blocks(position))

    def _salvage_last_blocks(self, position: int) -> int:
        while len(self._last_blocks) < 2 and (block := block_from(self.source, position)).trailer:
            self._last_blocks.append(block)
            position = block.end
        return position

    def _explain_lost_footer(self, position: int) -> None:
        rest, survivors = (
            self.source.size - position,
            counted(len(self._entries), "entry", "entries"),
        )
        self._footer = read_footer(self.source, position)
        last = self._data_blocks[-1] if self._data_blocks else None
        if last and not last.trailer:
            position = last.start + (last.layouts[-1].end if last.contents is last.stored else 0)
        head = self.source.read(0, _HEAD_BYTES)
        if self._footer:
            extra = counted(rest - FOOTER_BYTES, "stray byte")
            why = f"After the table's footer, readers meet {extra}. Remove from here to the end."
            self._report(self._footer.end, "trailing-bytes", why)
        elif is_bundle(self.source) and 0 < head.count(b"\r\n") == head.count(b"\n"):
            why = (
                "A line-ending conversion has damaged this table: every 0A byte became 0D 0A. Mark "
                "it as binary (`-text` in .gitattributes) and fetch it again."
            )
            self._report(head.index(b"\r\n"), "line-endings", why)
        elif is_bundle(self.source) or (len(self._last_blocks) == 2 and rest >= FOOTER_BYTES):
            why = f"The table's footer is corrupt. Reading from the start found {survivors}."
            self._report(max(position, self.source.size - FOOTER_BYTES), "bad-table", why)
        elif not self._entries:
            why = f"This is not a table: it does not end with {MAGIC.hex(' ').upper()}."
            self._report(0, "bad-table", why)
        else:
            why = (
                "The table is truncated: it ends before its footer. A download or a write probably "
                f"stopped early; fetch or save it again. Reading from the start found {survivors}."
            )
            self._report(position, "truncated", why)

    def _check(self, block: Block, consequence: str) -> None:
        if block.damage and (block.is_verified or not block.layouts):
            why = f"A block of the table cannot be read to its end: {block.damage}. {consequence}"
            self._report(block.start, "bad-table", why)
        elif not block.is_verified:
            why = (
                "A block of the table fails its checksum: its bytes changed after it was written. "
                f"{consequence} Fetch or save the file again."
            )
            self._report(block.start, "checksum", why)

    def _report(self, offset: int, code: str, message: str) -> None:
        self.problems.add(Problem.at(self.source, offset, code, message))
