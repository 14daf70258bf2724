"""Writing a TFRecord frame, and reading a stream of them past any damage."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence

from wirebook_explorer.core.crc32c import crc32c, masked
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.records import (
    BATCH_BYTES,
    BATCH_PADDING,
    Batch,
    RecordStream,
    read_padded,
)
from wirebook_explorer.framing.tfrecord.damage import diagnose
from wirebook_explorer.framing.tfrecord.header import (
    CHECKSUM,
    HEADER,
    LENGTH,
    OVERHEAD,
    checksum_of,
    declared_length,
    length_checksum,
)
from wirebook_explorer.framing.tfrecord.search import find_header
from wirebook_explorer.layers.base import Likelihood
from wirebook_explorer.layers.compression import compression_of

_ONE_GO_BYTES = 2**23
_STEP_BYTES = 2**20
_FIRST_SEARCH_BYTES = 2**10
_DETECTION_BYTES = 2**14
_PATIENT_DETECTION_BYTES = 2**22
_FRAMES_FOLLOWED = 1024
_CAUTIOUS_RECORDS = 16
_CAUTIOUS_BYTES = 2**15


def frame(payload: bytes) -> bytes:
    return HEADER.pack(len(payload), length_checksum(len(payload))) + payload + checksum_of(payload)


class TFRecord(Framing[RecordStream]):
    name = "tfrecord"
    reason = "It is framed as records whose lengths match their CRC-32C checksums."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        if declared_length(head) is not None:
            return Likelihood.CERTAIN
        # Deflate stores what it cannot shrink as it is, valid headers included.
        if compression_of(source, head):
            return None
        if len(head) < HEADER.size:
            is_length = (
                len(head) >= LENGTH.size and any(head[:2]) and not any(head[2 : LENGTH.size])
            )
            return Likelihood.LIKELY if is_length else None
        # The first header may be damaged, and a later checksum is as good as the first.
        if head[3 : LENGTH.size].count(0) >= 4:
            data = source.read(0, _PATIENT_DETECTION_BYTES)
            payload, stored = data[HEADER.size : -CHECKSUM.size], data[-CHECKSUM.size :]
            is_one_record = 0 < len(payload) < _STEP_BYTES and checksum_of(payload) == stored
            if is_one_record or find_header(data, thorough=False) is not None:
                return Likelihood.CERTAIN
        # A sound message may hold a whole TFRecord file in one of its fields.
        found = find_header(source.read(0, _DETECTION_BYTES), thorough=False)
        return None if found is None else Likelihood.LIKELY

    def open(self, source: Source, content: Content | None = None) -> RecordStream:
        return TFRecordStream(source, content)

    def write(self, records: Iterable[bytes]) -> bytes:
        return b"".join(map(frame, records))


class TFRecordStream(RecordStream):
    _TRAILER_BYTES = CHECKSUM.size
    has_checksums = can_be_divided = True

    def likely_start(self, start: int, stop: int) -> int | None:
        """Frames that lie inside a record give themselves away where their chain breaks off."""
        while (found := self._first_header(start, stop)) is not None:
            start = found
            for _ in range(_FRAMES_FOLLOWED):
                if start - found > _STEP_BYTES or start + HEADER.size > self.source.size:
                    return found
                if (length := declared_length(self.source.read(start, HEADER.size))) is None:
                    break
                start += length + OVERHEAD
            else:
                return found
        return None

    def _first_header(self, start: int, stop: int) -> int | None:
        for offset in range(start, stop, _DETECTION_BYTES):
            size = min(_DETECTION_BYTES, stop - offset) + HEADER.size - 1
            if (found := find_header(self.source.read(offset, size))) is not None:
                return offset + found
        return None

    def _read(self) -> Iterator[Batch | None]:
        """In bulk where all is well; record by record at the start, and just after damage."""
        stride, one_by_one = BATCH_BYTES, 0
        while header := self.source.read(self._position, HEADER.size):
            length = declared_length(header)
            if self._in_bulk and one_by_one <= 0 and length is not None and length < _ONE_GO_BYTES:
                batch = self._read_many(max(self._within_extent(stride), length + OVERHEAD))
                if batch:
                    while batch:  # A look at each next header would be a read of its own.
                        yield batch
                        stride = min(2 * stride, self.batch_bytes)
                        batch = (
                            self._read_many(self._within_extent(stride)) if self._in_bulk else None
                        )
                    continue
            if length is not None and (yield from self._is_intact(length)):
                self._accept(self._position + length + OVERHEAD)
                one_by_one -= 1
            else:
                yield from self._skip_damage(length)
                stride, one_by_one = _CAUTIOUS_BYTES, _CAUTIOUS_RECORDS
            yield None

    def _read_many(self, size: int) -> Batch | None:
        """The intact records in the next `size` bytes, up to the first that is not."""
        from wirebook_explorer.framing.tfrecord.bulk import count_intact, frame_bounds

        base, first = self._position, self.count
        data = read_padded(self.source, base, size)
        if len(data) < OVERHEAD + BATCH_PADDING:
            return None
        bounds = frame_bounds(data.data[:-BATCH_PADDING])
        bounds = bounds[: count_intact(data, bounds) + 1]
        if len(bounds) == 1:
            return None
        self._frames.extend(base, bounds)
        self._position += int(bounds[-1])
        starts, ends = bounds[:-1] + HEADER.size, bounds[1:] - CHECKSUM.size
        return Batch(data, base, first, starts, ends)

    def _is_intact(self, length: int) -> Generator[None, None, bool]:
        crc, position = 0, self._position + HEADER.size
        end = position + length
        while position < end:
            piece = self.source.read(position, min(end - position, _STEP_BYTES))
            if not piece:
                return False
            crc, position = crc32c(piece, crc), position + len(piece)
            if position < end:
                yield None
        return self.source.read(end, CHECKSUM.size) == CHECKSUM.pack(masked(crc))

    def _skip_damage(self, length: int | None) -> Iterator[None]:
        start = self._position
        declared = None if length is None else length + OVERHEAD
        if declared and self._is_boundary(start + declared):
            end = start + declared
        else:
            end = yield from self._next_header(start + 1)
        is_unfinished = self._is_followed and self.source.size < start + HEADER.size
        if not is_unfinished and (diagnosis := diagnose(self.source, start, end)):
            self._report(diagnosis.code, diagnosis.text)
            self._skip(end, diagnosis.name)
        else:
            self._skip_cut_record(end, declared)

    def _is_boundary(self, offset: int) -> bool:
        if self.source.available(offset + 1) <= offset:
            return self.source.available(offset) == offset
        return declared_length(self.source.read(offset, HEADER.size)) is not None

    def _next_header(self, position: int) -> Generator[None, None, int]:
        """The offset of the next valid header, or of the end."""
        size = _FIRST_SEARCH_BYTES
        while True:
            data = self.source.read(position, size)
            if (found := find_header(data)) is not None:
                return position + found
            if len(data) < size:
                return position + len(data)
            position += size - HEADER.size + 1
            size = min(4 * size, _STEP_BYTES)
            yield None

    def _header_size(self, start: int) -> int:
        return HEADER.size

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        length = Part(
            "length",
            start,
            start + LENGTH.size,
            type="uint64",
            value=str(payload.end - payload.start),
            meaning="How many bytes of data the record holds, little-endian.",
        )
        return [
            length,
            self._checksum_part("length_crc", length.end, "the eight bytes of `length`"),
            payload,
            self._checksum_part("data_crc", payload.end, "`data`"),
        ]

    def _checksum_part(self, name: str, start: int, covered: str) -> Part:
        (stored,) = CHECKSUM.unpack(self.source.read(start, CHECKSUM.size))
        meaning = f"The masked CRC-32C of {covered}, little-endian. It matches."
        end = start + CHECKSUM.size
        return Part(name, start, end, type="uint32", value=f"0x{stored:08X}", meaning=meaning)
