"""Saving tensors as .npy and .npz files, streamed. The same tensors always give the same bytes."""

from __future__ import annotations

import io
import re
import zipfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import counted, escaped, listed_briefly
from wirebook_explorer.tensors import arrays
from wirebook_explorer.tensors.npy import NpyFile, Strings, numbers
from wirebook_explorer.tensors.tensor import Tensor

_LONGEST_NAME = 1000
_MOST_NAMED = 20
_SUFFIX = ".npy"
_UNIX = 3


def write_npy(tensor: Tensor) -> Iterator[Piece]:
    """Numbers only. InputError, before any byte, if some are missing or would expand too far.

    Values that fail their checksum are written after an error that says so.
    """
    elements = yield from tensor.complete_elements()
    arrays.check_shape(tensor.subject, tensor.shape)
    if tensor.problem and not tensor.is_sound:
        yield tensor.problem
    file = numbers(tensor, elements)
    arrays.check_expansion(tensor.subject, file.size, tensor.stored_bytes)
    done = 0
    for piece in file.pieces():
        yield piece
        done += len(piece)
        yield Progress("Saving values", min(done, file.size), file.size)


def write_npz(tensors: Iterable[Tensor]) -> Iterator[Piece]:
    """Tensors that are not sound are left out, with their problems and an error that names them.

    InputError, before any byte, if the rest would expand past the limit.
    """
    files: list[NpyFile] = []
    left_out, stored_bytes = [], 0
    for tensor in tensors:
        yield from tensor.verify()
        if tensor.is_sound:
            files += yield from _files_of(tensor)
            stored_bytes += tensor.stored_bytes
        else:
            left_out.append(tensor)
        yield Progress("Listing tensors", len(files))
    total = sum(file.size for file in files)
    arrays.check_expansion("The tensors", total, stored_bytes)
    if left_out:
        named = listed_briefly((_quoted(tensor.name) for tensor in left_out), _MOST_NAMED)
        message = f"The .npz leaves out {counted(len(left_out), 'tensor')}: {named}."
        yield Problem("error", "left-out", message)
        yield from (tensor.problem for tensor in left_out if tensor.problem)
    names = member_names([file.name for file in files])
    pairs = zip(files, names, strict=True)
    if renamed := [f"{_quoted(f.name)} as {_quoted(name)}" for f, name in pairs if f.name != name]:
        changes = listed_briefly(renamed, _MOST_NAMED)
        message = f"Names in a .npz must be distinct and safe to unpack, so it holds {changes}."
        yield Problem("warning", "renamed", message)
    yield from _archive(dict(zip(names, files, strict=True)), total)


def member_names(names: Sequence[str]) -> list[str]:
    """Distinct names that cannot climb out of a folder. One that is already safe is kept."""
    safe = [_safe_name(name) for name in names]
    reserved = {name for name, made in zip(names, safe, strict=True) if name == made}
    # NumPy has no way to give both `a.npy` and `a.npy.npy` under their own names.
    taken = {name for name in safe if name.endswith(_SUFFIX) and name + _SUFFIX in reserved}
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
    """A leading `/` stays, as it does with `numpy.savez`: programs that unpack a zip drop it."""
    printable = "".join(c if c.isprintable() and c != "\\" else "_" for c in name[:_LONGEST_NAME])
    printable = re.sub(r"^(/*[A-Za-z]):(?=[/.])", r"\1_", printable)
    steps = [step if step.strip(". ") else "_" * len(step) for step in printable.split("/")]
    return "/".join(steps) or "tensor"


def _quoted(name: str) -> str:
    return escaped(name, 200)


def _files_of(tensor: Tensor) -> Generator[Piece, None, list[NpyFile]]:
    """The one array that holds a tensor, or the two that hold strings of awkward lengths."""
    elements = yield from tensor.complete_elements()
    arrays.check_shape(tensor.subject, tensor.shape)
    if tensor.type.is_numeric:
        return [numbers(tensor, elements)]
    strings = yield from Strings.measure(tensor, elements)
    if not strings.has_trailing_nul and not strings.is_padding_wasteful:
        return [strings.padded()]
    message = (
        f"{tensor.subject} has strings that NumPy would cut or greatly pad, so it is saved as two "
        "arrays: NAME.bytes holds the strings end to end, and NAME.ends where each one ends."
    )
    yield Problem("warning", "joined-strings", message)
    return strings.joined()


def _archive(files: dict[str, NpyFile], total: int) -> Iterator[Piece]:
    sink, done = _Sink(), 0
    with zipfile.ZipFile(sink, "w") as archive:
        for name, file in files.items():
            # Asked for `a.npy`, NumPy prefers a member of that name, so `a` must go without it.
            info = zipfile.ZipInfo(name if name + _SUFFIX in files else name + _SUFFIX)
            info.create_system, info.external_attr = _UNIX, 0o644 << 16
            with archive.open(info, "w", force_zip64=True) as stream:
                for piece in file.pieces():
                    done += stream.write(piece)
                    yield sink.drain()
                    yield Progress("Saving tensors", min(done, total), total)
    yield sink.drain()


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
