"""A checkpoint: the entries of its index, joined to their bytes in its data shards."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.core.source import BytesSource, Slice, Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.framing.bundle import Entry
from wirebook_explorer.identify.files import File, TableFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.tensorflow.checkpoint import data
from wirebook_explorer.lenses.tensorflow.checkpoint.checksums import (
    Stored,
    checksum_problem,
    verify_checksums,
)
from wirebook_explorer.lenses.tensorflow.tensor import SHAPE_NEEDS, declared_tensor
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.tensors.elements import UnreadableError
from wirebook_explorer.tensors.pointers import pointer_notice
from wirebook_explorer.tensors.scattered import Box, Scattered
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import END, WIRE_TYPE, payload, scan
from wirebook_explorer.wire.validate import Validator
from wirebook_explorer.wire.values import string_value

HEADER = "tensorflow.BundleHeaderProto"
ENTRY = "tensorflow.BundleEntryProto"
OBJECT_GRAPH = "tensorflow.TrackableObjectGraph"
OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"

NEEDS = (
    *SHAPE_NEEDS,
    *fields_of(HEADER, "num_shards endianness version Endianness.BIG"),
    *fields_of(ENTRY, "dtype shape shard_id offset size crc32c slices"),
    *fields_of("tensorflow.TensorSliceProto", "extent Extent.start Extent.length"),
    *fields_of(OBJECT_GRAPH, "nodes TrackableObject.attributes"),
    *fields_of(f"{OBJECT_GRAPH}.TrackableObject.SerializedTensor", "full_name checkpoint_key"),
)

_ENTRIES_PER_STEP = 64
_REUNITE = "Keep it beside the index under that name, and open the two together."
_V1 = (
    "This is a V1 checkpoint, the single-file format of TensorFlow before 0.12. It shares the "
    "bundle's table but stores its tensors differently, so they are not read. Restore it with "
    "tf.compat.v1.train.Saver and save it again to get an .index file and data shards."
)
_NO_HEADER = (
    "The table has no header under the empty key, so it is not a checkpoint's index, or its start "
    "is corrupt. It may be a table from a LevelDB database."
)


class Shard(NamedTuple):
    name: str
    source: Source | None
    tensors: list[Tensor]
    """Whole tensors and slices alike."""
    remedy: str
    """What to do when there is no `source`."""


class Checkpoint:
    """Making one reads nothing."""

    def __init__(self, file: File, folder: Folder) -> None:
        self._file, self._folder = file, folder
        self._table = file.table if isinstance(file, TableFile) else None
        self._reading, self._verifying = Shared(self._read), Shared(self._verify)
        self.named = Shared(self._name_variables)
        """The same tensors as `read` gives, each with its `variable` if the file names that."""
        self._forget()

    def _forget(self) -> None:
        """Put everything that `read` fills in back as it is before reading."""
        self._found, self._verified = Problems(), Problems()
        self.header: Node | None = None
        self.shards: dict[int, Shard] = {}
        """Those that hold something. Like `header`, it is filled by `read`."""
        self._stored: list[Stored] = []
        self._by_origin: dict[tuple[Source, int], Tensor] = {}
        self._slice_entries: dict[bytes, Entry] = {}
        self._wholes: list[tuple[Tensor, list[Box]]] = []

    @property
    def problems(self) -> list[Problem]:
        """Those found so far, in the index and in the data shards."""
        return [*self._file.problems, *self._found, *self._verified]

    @property
    def is_v1(self) -> bool:
        """Its first value is a single message, where a bundle's header starts with a number."""
        first = (self._table and self._table.first_value()) or b""
        spans, _ = scan(BytesSource(first), 0, len(first))
        return [(span[WIRE_TYPE], span[END]) for span in spans] == [(LEN, len(first))]

    @property
    def byte_order(self) -> data.ByteOrder:
        return "big" if self.header and self.header.enum_name("endianness") == "BIG" else "little"

    def read(self) -> Job[list[Tensor]]:
        """Every tensor in key order. Only the index is read."""
        return self._reading.wait()

    def tensors(self) -> list[Tensor]:
        return finish(self.read())

    def tensor_of(self, entry: Node) -> Tensor | None:
        """The tensor that one of the index's messages declares."""
        finish(self.named.wait())
        start = payload(entry.pieces[0])[0] if entry.pieces else -1
        return self._by_origin.get((entry.source, start))

    def object_graph(self) -> Node | None:
        """The TrackableObjectGraph that object-based checkpoints hold."""
        tensor = next((t for t in self.tensors() if t.name == OBJECT_GRAPH_KEY), None)
        if tensor is None or tensor.type.kind != "bytes" or tensor.count != 1:
            return None
        finish(tensor.prepare())
        found = tensor.elements.locate(0) if tensor.elements and tensor.is_complete else None
        return Node.over(found, self._folder.schema.messages[OBJECT_GRAPH]) if found else None

    def verify(self) -> Job[list[Problem]]:
        """Check every entry, and every tensor against its checksum."""
        return self._verifying.wait()

    def _name_variables(self) -> Job[list[Tensor]]:
        """An object-based checkpoint's key is a path among objects, such as `variables/4/...`."""
        tensors = yield from self.read()
        by_key, graph = {tensor.name: tensor for tensor in tensors}, self.object_graph()
        for count, saved_object in enumerate(graph.each("nodes") if graph else ()):
            if count % 256 == 255:
                yield Progress("Naming variables", count)
            for saved in saved_object.each("attributes"):
                if tensor := by_key.get(saved["checkpoint_key"]):
                    tensor.variable = saved["full_name"]
        return tensors

    def _node(self, entry: Entry) -> Node:
        message = self._folder.schema.messages[ENTRY if entry.key else HEADER]
        return Node.over(entry.source, message, entry.start, entry.end)

    def _read(self) -> Job[list[Tensor]]:
        self._forget()
        index = self._table
        if index is None or self.is_v1:
            self._report("unsupported", _V1 if index else _NO_HEADER)
            return []
        yield from index.index()
        entries = index.entries()
        if entries and not entries[0].key:
            self.header = self._node(entries[0])
        elif entries or not index.problems:
            self._report("bad-table", _NO_HEADER)
        self._slice_entries = {entry.key: entry for entry in entries if entry.key[:1] == b"\0"}
        tensors = []
        for number, entry in enumerate(entries, 1):
            if entry.key > b"\1":
                tensors.append((yield from self._tensor(entry)))
                self._by_origin[entry.source, entry.start] = tensors[-1]
            if number % _ENTRIES_PER_STEP == 0:
                yield Progress("Listing tensors", number, len(entries))
        self._report_shards()
        return tensors

    def _tensor(self, entry: Entry) -> Job[Tensor]:
        node = self._node(entry)
        tensor = declared_tensor(node, string_value(entry.key), node["shape"])
        if not node.has("slices"):
            return self._with_data(tensor, node)
        boxes: list[Box] = []
        try:
            for slice in node.each("slices") if tensor.problem is None else ():
                boxes.append(self._box(tensor, entry.key, slice))
                yield Progress("Listing slices", len(boxes))
        except UnreadableError as error:
            return tensor.fail(str(error))
        self._wholes.append((tensor, boxes))
        return _joined(tensor, boxes)

    def _box(self, whole: Tensor, key: bytes, slice: Node) -> Box:
        extents = [
            (extent["start"], extent["length"] if extent.has("length") else data.WHOLE_DIMENSION)
            for extent in islice(slice.each("extent"), MAX_RANK + 1)
        ]
        entry = self._slice_entries.pop(data.slice_key(key, extents), None)
        if entry is None or len(extents) != len(whole.shape):
            raise UnreadableError("the index has no entry for one of its slices")
        node = self._node(entry)
        part = declared_tensor(node, whole.name, node["shape"])
        sizes = []
        for (start, length), size in zip(extents, whole.shape, strict=True):
            sizes.append(size if length == data.WHOLE_DIMENSION else length)
            if start < 0 or start + sizes[-1] > size:
                raise UnreadableError("one of its slices lies outside its shape")
        if (part.type, part.shape) != (whole.type, tuple(sizes)):
            raise UnreadableError(f"one of its slices is {part.label}, which does not fit")
        return Box(self._with_data(part, node), whole.shape, [start for start, _ in extents])

    def _with_data(self, tensor: Tensor, node: Node) -> Tensor:
        start, size = node["offset"], node["size"]
        if start < 0 or size < 0:
            return tensor.fail("its offset or size is negative")
        shard = self._shard(node["shard_id"])
        shard.tensors.append(tensor)
        tensor.stored_bytes = size
        source = shard.source
        if source is None or tensor.problem:
            return tensor
        stored = Slice(source, min(start, source.size), min(start + size, source.size))
        tensor.external = [stored.place(0, stored.size)]
        if tensor.type.is_numeric:
            tensor.check_size(size, tensor.count * tensor.type.width)
        if stored.size < size and not tensor.type.is_numeric:
            tensor.report_cut(source, start + size)
            return tensor
        elements = data.stored_elements(stored, tensor.type, tensor.count, self.byte_order)
        tensor.store(elements, shard.name, size)
        if stored.size < size and tensor.elements is not None:
            tensor.report_cut(source, start + size)
        elif tensor.problem is None:
            self._stored.append(Stored(tensor, stored))
            test = partial(checksum_problem, self._stored[-1], node["crc32c"], self.byte_order)
            tensor.checksum_test = Shared(test)
        return tensor

    def _shard(self, number: int) -> Shard:
        if number not in self.shards:
            stem = re.sub(r"(?i)\.index(\.gz)?$", "", posixpath.basename(self._file.name))
            name = stem + data.shard_suffix(number, self.header["num_shards"] if self.header else 1)
            source = self._folder.beside(self._file.name, name)
            notice = pointer_notice(source) if source else None
            self.shards[number] = Shard(name, None if notice else source, [], notice or _REUNITE)
        return self.shards[number]

    def _report_shards(self) -> None:
        """A missing shard is one problem, which all its tensors share."""
        for name, source, tensors, remedy in self.shards.values():
            if source is None:
                why = (
                    f"The data shard {name} is missing, and with it the values of "
                    f"{counted(len(tensors), 'tensor')}. {remedy}"
                )
                problem = self._report("missing-file", why, tensors[0].place.start)
                for tensor in tensors:
                    tensor.problem = tensor.problem or problem
        self._pass_problems_up()

    def _pass_problems_up(self) -> None:
        for whole, boxes in self._wholes:
            whole.problem = whole.problem or next(_problems(boxes), None)
            if not all(box.values.is_complete for box in boxes):
                whole.elements = None

    def _verify(self) -> Job[list[Problem]]:
        tensors = yield from self.named.wait()
        self._verified = Problems()
        if self.header and self._table:
            yield from self._validate(self._table.entries())
        yield from verify_checksums(self._stored, self._verified)
        self._pass_problems_up()
        for whole, _ in self._wholes:
            yield from whole.prepare()
        self._verified.extend(tensor.problem for tensor in tensors if tensor.problem)
        return self.problems

    def _validate(self, entries: list[Entry]) -> Job[None]:
        validators: dict[Source, Validator] = {}
        for number, entry in enumerate(entries, 1):
            if entry.source not in validators:
                validators[entry.source] = Validator(entry.source, self._verified)
            type = self._node(entry).type
            yield from validators[entry.source].check(type, entry.start, entry.end)
            if number % _ENTRIES_PER_STEP == 0:
                yield Progress("Checking entries", number, len(entries))

    def _report(self, code: str, message: str, offset: int = 0) -> Problem:
        problem = Problem.at(self._file.source, offset, code, message)
        self._found.add(problem)
        return problem


def _joined(whole: Tensor, boxes: list[Box]) -> Tensor:
    covered = sum(box.values.count for box in boxes)
    if covered != whole.count:
        whole.fail(f"its slices hold {covered:,} of its {whole.count:,} values")
    elements = Scattered([box for box in boxes if box.values.count], whole.type.width, whole.count)
    size = sum(box.values.stored_bytes for box in boxes)
    whole.external = [place for box in boxes for place in box.values.external]
    whole.checksum_test = Shared(partial(_verify_slices, boxes))
    return whole.store(elements, counted(len(boxes), "slice"), size)


def _verify_slices(boxes: list[Box]) -> Job[Problem | None]:
    for box in boxes:
        yield from box.values.verify()
    return next(_problems(boxes), None)


def _problems(boxes: list[Box]) -> Iterator[Problem]:
    return (box.values.problem for box in boxes if box.values.problem)
