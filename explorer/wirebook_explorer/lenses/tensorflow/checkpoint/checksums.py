"""What a checkpoint entry's checksum covers, and checking every tensor against its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from wirebook_explorer.core.crc32c import crc32c, masked
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_CHECKSUM_PASSES
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.lenses.tensorflow.checkpoint.data import CHECKSUM_BYTES, ByteOrder
from wirebook_explorer.tensors.elements import Elements
from wirebook_explorer.tensors.strings import Interleaved, LengthsFirst
from wirebook_explorer.tensors.tensor import Tensor

_VERIFYING = "Verifying checksums"


class Stored(NamedTuple):
    tensor: Tensor
    data: Slice


def verify_checksums(tensors: Sequence[Stored], problems: Problems) -> Job[None]:
    """A mismatch becomes its tensor's problem. Each shard is read from its start to its end."""
    total, done = sum(stored.data.size for stored in tensors), 0
    in_order = sorted(tensors, key=lambda stored: (stored.data.name, stored.data.start))
    for shard, group in groupby(in_order, key=lambda stored: stored.data.parent):
        limit = done + MAX_CHECKSUM_PASSES * shard.size
        for stored in group:
            if done > limit:
                why = "The index lays many tensors over the same bytes; the rest are not verified."
                problems.add(Problem.at(stored.data, 0, "limit", why))
                break
            for progress in stored.tensor.verify():
                yield Progress(_VERIFYING, done + min(progress.done, stored.data.size), total)
            done += stored.data.size


def checksum_problem(stored: Stored, expected: int, order: ByteOrder) -> Job[Problem | None]:
    """None if a prepared tensor's bytes match the masked checksum in its entry."""
    tensor, data = stored
    checksum = done = 0
    for piece in _covered(data, tensor.elements, order):
        checksum, done = crc32c(piece, checksum), done + len(piece)
        yield Progress(_VERIFYING, min(done, data.size), data.size)
    if masked(checksum) == expected:
        return None
    why = (
        f"{tensor.subject} fails its checksum, so its values cannot be trusted. The shard is "
        "corrupt, as after a line-ending conversion, or belongs to another checkpoint. Fetch "
        "or save both files again."
    )
    return Problem.at(data, 0, "checksum", why)


def length_word(length: int, order: ByteOrder = "little") -> bytes:
    """A string's length as checksums cover it: at a fixed width, not as the stored varint."""
    return length.to_bytes(4 if length < 2**32 else 8, order)


def _covered(data: Source, elements: Elements | None, order: ByteOrder) -> Iterator[bytes]:
    """What an entry's checksum covers, in pieces. The elements must be prepared."""
    if isinstance(elements, LengthsFirst):
        for start, stop in elements.steps(elements.count):
            strings = map(elements.locate, range(start, stop))
            yield b"".join(length_word(string.size, order) for string in strings)
        yield from data.chunks(elements.text_start - CHECKSUM_BYTES, data.size)
    elif isinstance(elements, Interleaved):
        for element in map(elements.locate, range(elements.count)):
            yield element.size.to_bytes(8, order)
            yield from data.chunks(element.start, element.end + CHECKSUM_BYTES)
    else:
        yield from data.chunks(0, data.size)
