"""A named tensor: its type and shape, which cost nothing, and the way to its values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.jobs import Job, Shared, finish
from wirebook_explorer.core.limits import MAX_ELEMENTS, MAX_RANK
from wirebook_explorer.core.problems import InputError, Problem, Severity
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.core.wording import counted, shortened
from wirebook_explorer.tensors.elements import Elements, UnreadableError
from wirebook_explorer.tensors.fields import is_whole
from wirebook_explorer.tensors.types import ElementType
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray


_PREVIEW_VALUES = 6
_PREVIEW_CHARACTERS = 44
_WRITTEN_BADLY = (
    "The file is corrupt here, or the program that wrote it is at fault; save it again."
)
_CUT = "The file is truncated or damaged inside it; fetch or save it again."


def shape_text(shape: Iterable[object]) -> str:
    return f"[{', '.join(map(str, shape))}]"


class Tensor:
    """Made from the message that declares it; then given its elements, or why it has none."""

    def __init__(self, name: str, type: ElementType, shape: Sequence[int], node: Node) -> None:
        self.name, self.type, self.shape = name, type, tuple(shape[:MAX_RANK])
        self.variable = ""
        """The name that a program knows it by, where `name` is only the key it is saved under."""
        self.place, self._layer = node.place, node.source.layer
        self.is_intact = is_whole(node)
        """Whether its message could be read to the end."""
        self._remedy = _WRITTEN_BADLY if self.is_intact else _CUT
        self.problem: Problem | None = None
        """What is known to be wrong. Some problems show only once `prepare` reads the values."""
        self.elements: Elements | None = None
        self.checksum_test: Shared[Problem | None] | None = None
        """Reads every value, and gives a problem if they do not match a stored checksum."""
        self.storage = ""
        """Where the values lie, in a few words."""
        self.stored_bytes = 0
        self.external: list[Place] = []
        """Where its bytes lie, if that is in other files than the one that declares it."""
        self._allows_surplus = False
        self.count = math.prod(self.shape)
        if len(shape) > MAX_RANK:
            self.fail(f"it has more than {MAX_RANK} dimensions")
        elif min(self.shape, default=0) < 0:
            self.fail(f"its shape {shape_text(self.shape)} has a negative size")
        elif self.count > MAX_ELEMENTS:
            self.fail("its shape calls for more elements than 64 bits can count")
        if self.problem:
            self.count = 0

    def __repr__(self) -> str:
        return f"<Tensor {self.name!r} {self.label}>"

    @property
    def dtype(self) -> str:
        return self.type.label

    @property
    def label(self) -> str:
        return self.dtype + shape_text(self.shape)

    @property
    def subject(self) -> str:
        """The subject of a sentence about it, such as `The tensor 'bias'`."""
        return f"The tensor {shortened(self.name, 200)!r}" if self.name else "The tensor"

    @property
    def nbytes(self) -> int:
        """The size of all its values packed end to end. For strings, the size as stored."""
        return (self.count * self.type.bits + 7) // 8 if self.type.bits else self.stored_bytes

    @property
    def available(self) -> int:
        """How many elements, from the first, can be read. Exact once prepared."""
        if self.elements is None:
            return 0
        return min(self.count, self.elements.count) if self.elements.is_ready else self.count

    @property
    def is_complete(self) -> bool:
        return self.elements is not None and self.available == self.count

    @property
    def is_sound(self) -> bool:
        """Whether every value is there and can be trusted. Exact once verified."""
        return self.is_complete and not (self.problem and self.problem.severity == "error")

    def store(
        self, elements: Elements, storage: str, stored_bytes: int, *, allows_surplus: bool = False
    ) -> Tensor:
        self.storage, self.stored_bytes = storage, stored_bytes
        if self.problem is None:
            self.elements, self._allows_surplus = elements, allows_surplus
            self._check_count()
        return self

    def fail(self, clause: str, code: str = "bad-tensor", remedy: str = "") -> Tensor:
        """Record that none of the values can be trusted."""
        self.elements = None
        if self.problem is None or self.problem.severity == "warning":
            self.report(code, f"{self.subject} cannot be read: {clause}. {remedy or self._remedy}")
        return self

    def pass_over(self, clause: str) -> Tensor:
        """Record that the values, which may well be sound, are in a form that is not read."""
        if self.problem is None:
            self.report("unsupported", f"{self.subject} is not read: {clause}.", "warning")
        return self

    def fail_for_unknown_type(self) -> Tensor:
        return self.pass_over(f"{self.dtype} is a data type from a later release, or is corrupt")

    def check_size(self, size: int, expected: int) -> None:
        """Fail on too many bytes, which make every value doubtful. `store` reports too few."""
        if size > expected:
            self.fail(f"it has {counted(size, 'byte')} where {self.label} calls for {expected:,}")

    def report_cut(self, source: Source, end: int) -> None:
        """Blame missing values on the file they should be in, which stops short of `end`."""
        message = (
            f"{self.subject} runs to byte {end:,} of {source.name}, which is truncated at "
            f"{source.size:,}. A download or a copy probably stopped early; fetch it again."
        )
        self.problem = Problem.at(source, source.size, "truncated", message)

    def report(self, code: str, message: str, severity: Severity = "error") -> None:
        file, offset = self.place.file or None, self.place.start
        self.problem = Problem(severity, code, message, file, self._layer, offset)

    def prepare(self) -> Job[None]:
        """Get ready to read `elements`, which may show that there are too few, or none."""
        if self.elements is not None:
            try:
                yield from self.elements.prepare()
            except UnreadableError as error:
                self.fail(str(error))
            self._check_count()

    def verify(self) -> Job[None]:
        """Prepare, and test the values against their checksum if they have one."""
        yield from self.prepare()
        if self.checksum_test:
            self.problem = (yield from self.checksum_test.wait()) or self.problem

    def preview(self) -> str:
        """The first few values or, when they are costly or lost, the type and shape."""
        wanted = min(self.count, _PREVIEW_VALUES)
        try:
            first = self.elements.first(wanted) if self.elements else None
        except UnreadableError as error:
            return self.fail(str(error)).label
        if first is None or len(first) < wanted:
            return self.label
        if not self.shape:
            return self.type.shown(first[0], _PREVIEW_CHARACTERS)
        shown = list(map(self.type.abbreviated, first))
        while len(shown) > 1 and len(", ".join(shown)) > _PREVIEW_CHARACTERS:
            shown.pop()
        if len(shown) < self.count:
            shown.append("…")
        return shape_text(shown)

    def one_line(self) -> str:
        """The type and shape, and the preview if that says more."""
        preview = self.preview()
        return self.label if preview == self.label else f"{self.label} {preview}"

    def array(self) -> NDArray[Any]:
        """Every value. Types that NumPy lacks are widened exactly; strings are Python objects."""
        from wirebook_explorer.tensors.arrays import whole_array

        elements = finish(self.complete_elements())
        if self.problem and not self.is_sound:
            raise InputError(self.problem.message)
        return whole_array(self.subject, self.type, self.shape, elements, self.stored_bytes)

    def complete_elements(self) -> Job[Elements]:
        """The elements, once verified. InputError unless every one is there."""
        yield from self.verify()
        if self.elements is None or not self.is_complete:
            raise InputError(self.problem.message if self.problem else "There are no values.")
        return self.elements

    def place_of(self, index: int) -> Place:
        """The bytes of one element or, for one that is implied, the tensor's own."""
        found = self.elements.locate(index) if self.elements else None
        return found.place(0, found.size) if found else self.place

    def coordinates(self, index: int) -> list[int]:
        """The position along each axis of the element with this index in row-major order."""
        found = []
        for size in reversed(self.shape):
            index, coordinate = divmod(index, size)
            found.append(coordinate)
        return found[::-1]

    def _check_count(self) -> None:
        if self.problem or self.elements is None or not self.elements.is_ready:
            return
        stored = self.elements.count
        if stored == self.count:
            return
        clause = f"{counted(stored, 'value')} where {self.label} calls for {self.count:,}"
        if stored < self.count:
            self.report("bad-tensor", f"{self.subject} has only {clause}. {self._remedy}")
        elif self._allows_surplus:
            message = f"{self.subject} has {clause}. The rest are ignored; some readers refuse it."
            self.report("bad-tensor", message, "warning")
        else:
            self.fail(f"it has {clause}")
