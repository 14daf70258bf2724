"""NumPy's .npy and .npz files, streamed. The same tensors always give the same bytes.

Both load without pickle, so strings take NumPy's fixed-width types, which drop trailing NULs.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors import arrays
from wirebook_explorer.tensors.elements import CHUNK_STRINGS, Elements
from wirebook_explorer.tensors.tensor import Tensor

_LONGEST_NAME = 1000
_PIECE_BYTES = 2**20
_UNIX = 3


class _Member(NamedTuple):
    tensor: Tensor
    elements: Elements
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return self.tensor.count * self.dtype.itemsize


def write_npy(tensor: Tensor) -> Iterator[bytes | Progress]:
    """InputError, before any byte, if values are missing or would expand past the limit."""
    member = yield from _planned(tensor)
    done = 0
    for piece in _pieces(member):
        yield piece
        done += len(piece)
        yield Progress("Saving values", min(done, member.size), member.size)


def write_npz(tensors: Iterable[Tensor]) -> Iterator[bytes | Progress]:
    """Tensors with missing values are left out, and their `problem` says why.

    InputError, before any byte, if the rest would expand past the limit.
    """
    members = []
    for tensor in tensors:
        yield from tensor.prepare()
        if tensor.is_complete:
            members.append((yield from _planned(tensor)))
        yield Progress("Listing tensors", len(members))
    total = sum(member.size for member in members)
    arrays.check_expansion("The tensors", total, sum(m.tensor.stored_bytes for m in members))
    sink, done = _Sink(), 0
    with zipfile.ZipFile(sink, "w") as archive:
        names = member_names([member.tensor.name for member in members])
        for name, member in zip(names, members, strict=True):
            info = zipfile.ZipInfo(f"{name}.npy")
            info.create_system, info.external_attr = _UNIX, 0o644 << 16
            with archive.open(info, "w", force_zip64=True) as stream:
                for piece in _pieces(member):
                    done += stream.write(piece)
                    yield sink.drain()
                    yield Progress("Saving tensors", min(done, total), total)
    yield sink.drain()


def member_names(names: Sequence[str]) -> list[str]:
    """Distinct names that unpack inside their folder. One that is already safe is kept."""
    safe = [_safe_name(name) for name in names]
    reserved = {name for name, made in zip(names, safe, strict=True) if name == made}
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    chosen = []
    for name, stem in zip(names, safe, strict=True):
        candidate = stem
        while candidate in taken or (candidate != name and candidate in reserved):
            copies[stem] += 1
            candidate = f"{stem}~{copies[stem] + 1}"
        taken.add(candidate)
        chosen.append(candidate)
    return chosen


def _safe_name(name: str) -> str:
    printable = "".join(c if c.isprintable() and c != "\\" else "_" for c in name[:_LONGEST_NAME])
    printable = re.sub(r"^/*([A-Za-z]):(?=[/.])", r"\1_", printable)
    steps = [step if step.strip(". ") else "_" * len(step) for step in printable.split("/") if step]
    return "/".join(steps) or "tensor"


def _planned(tensor: Tensor) -> Job[_Member]:
    elements = yield from tensor.complete_elements()
    arrays.check_shape(tensor.subject, tensor.shape)
    if tensor.type.is_numeric:
        code, itemsize = tensor.type.array_code, np.dtype(tensor.type.array_code).itemsize
    else:
        longest = 1
        for chunk in elements.chunks(tensor.count):
            lengths = arrays.string_lengths(chunk.elements, chunk.start, chunk.stop)
            longest = max(longest, int(lengths.max()))
            yield Progress("Measuring strings", chunk.stop, tensor.count)
        if tensor.type.kind == "text":
            code, itemsize = f"<U{longest}", 4 * longest
        else:
            code, itemsize = f"S{longest}", longest
    arrays.check_expansion(tensor.subject, tensor.count * itemsize, tensor.stored_bytes)
    return _Member(tensor, elements, np.dtype(code))


def _pieces(member: _Member) -> Iterator[bytes]:
    tensor, elements, dtype = member
    header = io.BytesIO()
    layout = {"descr": dtype.str, "fortran_order": False, "shape": tensor.shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    if tensor.type.is_numeric:
        for start, stop in elements.steps(tensor.count):
            yield arrays.decode(tensor.type, elements.read(start, stop)).tobytes()
        return
    step = max(1, min(CHUNK_STRINGS, _PIECE_BYTES // dtype.itemsize))
    for start in range(0, tensor.count, step):
        strings = arrays.strings(tensor.type, elements, start, min(start + step, tensor.count))
        yield np.array(strings, dtype).tobytes()


class _Sink(io.RawIOBase):
    """It cannot seek, so `zipfile` writes each member's size after its bytes."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)
