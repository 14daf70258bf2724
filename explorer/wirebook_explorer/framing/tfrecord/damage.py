"""From the bytes between two good TFRecord frames to what probably happened to them."""

from __future__ import annotations

import re
from typing import NamedTuple

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.framing.tfrecord.header import (
    CHECKSUM,
    HEADER,
    LENGTH,
    OVERHEAD,
    declared_length,
)

_SAMPLE_BYTES = 2**20
_SECTOR_OF_ZEROS = bytes(512)
_ZEROS = re.compile(rb"\0*")


class Diagnosis(NamedTuple):
    code: str
    name: str
    """For the tree."""
    text: str


def diagnose(source: Source, start: int, end: int) -> Diagnosis | None:
    """Why `start..end` is no record. None when the file simply ends inside one."""
    size, is_last = end - start, source.available(end + 1) == end
    sample = source.read(start, min(size, _SAMPLE_BYTES))
    length = declared_length(sample)
    lost = f"{counted(size, 'byte')} {'is' if size == 1 else 'are'} skipped"
    lost += ", to the end of the file." if is_last else f", and reading resumes at offset {end:,}."

    # A length whose first byte is a line feed leaves the added return on its own.
    is_lone_return = sample == b"\r" and source.read(end, 1) == b"\n"
    if is_lone_return or _has_converted_line_endings(sample, size, length, is_last):
        return Diagnosis(
            "line-endings",
            "altered record",
            "This record's line endings were converted, as a text-mode transfer or checkout does, "
            f"so it fails its checksum. {lost} Copy the original again in binary mode.",
        )
    if is_last and _is_cut(sample, size, length):
        return None
    if zeros := _zeros_over_framing(sample, length):
        amount = ("at least " if zeros == _SAMPLE_BYTES else "") + counted(zeros, "zero byte")
        return Diagnosis(
            "zero-filled",
            "zero-filled hole",
            f"There are {amount} where a record should be: a write that never reached the disk, "
            f"after a crash or on a network drive. {lost} What was there cannot be recovered.",
        )
    if length is not None:
        return _diagnose_payload(sample, size, length, lost)
    if is_last and not _resembles_record(sample, size):
        what = "are not a record: something was appended to the file"
        if not sample.strip(b"\r\n"):
            what = "are a stray newline, as an editor adds, or all that is left of a truncated one"
        return Diagnosis(
            "trailing-bytes",
            "stray bytes",
            f"The bytes after the last record {what}. Remove the last {counted(size, 'byte')}; "
            "every record before is read.",
        )
    return Diagnosis(
        "checksum",
        "damaged record",
        f"A record's length fails its checksum, so the file is corrupt here. {lost} "
        "Fetch or copy the file again to get back what is lost.",
    )


def _diagnose_payload(sample: bytes, size: int, length: int, lost: str) -> Diagnosis:
    if size < length + OVERHEAD:
        return Diagnosis(
            "truncated",
            "cut record",
            f"A record is truncated: the next starts after {size:,} of its {length + OVERHEAD:,} "
            f"bytes. Bytes went missing, or a writer stopped and another carried on. {lost}",
        )
    cause = "some of its bytes changed on disk or in transfer"
    if _SECTOR_OF_ZEROS in sample:
        cause += ", or its long run of zero bytes is a write that never reached the disk"
    return Diagnosis(
        "checksum",
        "damaged record",
        f"A record's data fails its checksum: {cause}. {lost} "
        "Fetch or copy the file again to get back what is lost.",
    )


def _is_cut(sample: bytes, size: int, length: int | None) -> bool:
    if length is not None:
        return size < length + OVERHEAD
    could_be_length = not any(sample[4 : LENGTH.size]) and sample[3:4] < b"\x08"
    return size < HEADER.size and could_be_length and bool(sample.strip(b"\r\n"))


def _resembles_record(sample: bytes, size: int) -> bool:
    return size >= OVERHEAD and sample[3 : LENGTH.size].count(0) >= 3


def _zeros_over_framing(sample: bytes, length: int | None) -> int:
    """The size of a run of zeros that covers a checksum. Within a payload, zeros prove nothing."""
    offset = LENGTH.size if length is None else HEADER.size + length
    if sample[offset : offset + CHECKSUM.size] != bytes(CHECKSUM.size):
        return 0
    after = _ZEROS.match(sample, offset)
    assert after
    return after.end() - len(sample[:offset].rstrip(b"\0"))


def _has_converted_line_endings(
    sample: bytes, size: int, length: int | None, is_last: bool
) -> bool:
    feeds, pairs = sample.count(b"\n", 1), sample.count(b"\r\n")
    if feeds and feeds == pairs:
        length = declared_length(sample[:OVERHEAD].replace(b"\r\n", b"\n")) or length
        grown = size - OVERHEAD - (size if length is None else length)
        added = pairs + sample.endswith(b"\r")
        return grown > 0 and (grown <= added or size > len(sample))
    # The other way round, a record loses a byte for each pair it held by chance.
    shrunk = 0 if length is None or is_last else length + OVERHEAD - size
    return not pairs and 0 < shrunk <= min(feeds, 2 + size // 2**13)
