"""The values in ONNX test data: a tensor, or a sequence, optional or map of values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.lenses.base import Lens, fields_of
from wirebook_explorer.lenses.onnx import tensor as onnx_tensor
from wirebook_explorer.lenses.onnx.conventions import WithExternalData
from wirebook_explorer.lenses.onnx.tensor import SPARSE_TENSOR, TENSOR
from wirebook_explorer.rows.shards import Findings
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Text
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.views.tensor.table import tensor_list
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import string_value

_SEQUENCE, _OPTIONAL, _MAP = "onnx.SequenceProto", "onnx.OptionalProto", "onnx.MapProto"
_KINDS = ("tensor", "sparse_tensor", "sequence", "map", "optional")
_MEMBERS = {
    _SEQUENCE: [f"{kind}_values" for kind in _KINDS],
    _OPTIONAL: [f"{kind}_value" for kind in _KINDS],
}
_TENSORS_PER_STEP = 64


class _Value(NamedTuple):
    name: str
    node: Node


def _element_count(holder: Node) -> int:
    """Of a sequence or an optional."""
    counts = [len(holder.spans(name)) for name in _MEMBERS[holder.type.full_name]]
    return sum(counts) if holder.type.full_name == _SEQUENCE else sum(map(bool, counts))


def _keys(map: Node) -> list[int | str]:
    return [*map["keys"], *(string_value(key) for key in map["string_keys"])]


def _map_counts_agree(map: Node) -> bool:
    return len(_keys(map)) == _element_count(map["values"])


class ValuesLens(Lens):
    needs = (
        *onnx_tensor.NEEDS,
        *fields_of(_SEQUENCE, "name elem_type " + " ".join(_MEMBERS[_SEQUENCE])),
        *fields_of(_OPTIONAL, "name elem_type " + " ".join(_MEMBERS[_OPTIONAL])),
        *fields_of(_MAP, "name key_type keys string_keys values"),
    )
    checks = {"tensor-data": onnx_tensor.data_agrees, "map-counts": _map_counts_agree}  # noqa: RUF012
    conventions = WithExternalData()

    @cached_property
    def _listing(self) -> Shared[list[Tensor]]:
        return Shared(self._list)

    def overview(self) -> Job[View | None]:
        tensors, root = (yield from self._listing.wait()), self.file.root
        if root.type.full_name == TENSOR and len(tensors) == 1:
            return TensorView(tensors[0])
        facts = [
            Fact(key.replace("_", " ").capitalize(), value, root.place_of(field))
            for key, (value, field) in self._facts().items()
            if value != ""
        ]
        if not tensors:
            return Group([Facts(items=facts, tiles=True), Text("It holds no tensor.", "note")])
        values = TensorView(tensors[0]) if len(tensors) == 1 else tensor_list(tensors)
        return Group([Facts(items=facts, tiles=True), values], "fill")

    def analyse(self) -> Job[Findings]:
        tensors = yield from self._listing.wait()
        for tensor in tensors:
            yield from tensor.prepare()
        return (yield from super().analyse()).with_problems(t.problem for t in tensors if t.problem)

    def summary(self) -> dict[str, Any]:
        return {key: value for key, (value, _) in self._facts().items()}

    def one_line(self, node: Node) -> str | None:
        tensor = self._tensor(node)
        return tensor.one_line() if tensor else None

    def detail(self, node: Node) -> View | None:
        tensor = self._tensor(node)
        return TensorView(tensor) if tensor else None

    def tensors(self) -> Iterator[Tensor]:
        return iter(finish(self._listing.wait()))

    def _facts(self) -> dict[str, tuple[Any, str]]:
        """Each with the field it comes from."""
        root = self.file.root
        facts: dict[str, tuple[Any, str]] = {"name": (root["name"], "name")}
        if tensor := self._tensor(root):
            return facts | {
                "dtype": (tensor.dtype, "data_type"),
                "shape": ([*tensor.shape], "dims"),
            }
        holder, field = (
            (root["values"], "values") if root.type.full_name == _MAP else (root, "elem_type")
        )
        if holder is not root:
            key_type = onnx_tensor.dtype_label(self.folder.schema, root["key_type"])
            facts["key_type"] = key_type, "key_type"
        facts["element_type"] = holder.enum_name("elem_type").lower(), field
        return facts | {"elements": (_element_count(holder), field)}

    def _tensor(self, node: Node, name: str | None = None) -> Tensor | None:
        if node.type.full_name == TENSOR:
            return onnx_tensor.tensor_from(node, name or node["name"], self.folder)
        if node.type.full_name == SPARSE_TENSOR:
            return onnx_tensor.sparse_tensor_from(node, name or node["values"]["name"], self.folder)
        return None

    def _list(self) -> Job[list[Tensor]]:
        """Tensors are named by the way to them, such as `scores[2]["cat"]`."""
        tensors: list[Tensor] = []
        pending, visited = [(yield from self._roots())], 0
        while pending:
            value = next(pending[-1], None)
            if value is None:
                pending.pop()
            elif tensor := self._tensor(value.node, value.name):
                tensors.append(tensor)
            else:
                pending.append(_members(value))
            if (visited := visited + 1) % _TENSORS_PER_STEP == 0:
                yield Progress("Listing tensors", len(tensors))
        return tensors

    def _roots(self) -> Job[Iterator[_Value]]:
        file = self.file
        name = file.root["name"] or file.root.type.name.removesuffix("Proto").lower()
        if not isinstance(file, StreamFile):
            return iter([_Value(name, file.root)])
        yield from file.stream.index()
        return (_Value(f"{name}[{n}]", file.record(n)) for n in range(file.stream.count))


def _members(value: _Value) -> Iterator[_Value]:
    name, node = value
    if node.type.full_name == _OPTIONAL:
        return (_Value(name, node[field]) for field in _MEMBERS[_OPTIONAL] if node.has(field))
    keys = _keys(node) if node.type.full_name == _MAP else []
    sequence = node["values"] if node.type.full_name == _MAP else node
    elements = chain.from_iterable(map(sequence.each, _MEMBERS[_SEQUENCE]))
    return (
        _Value(f"{name}[{_key_text(keys[index]) if index < len(keys) else index}]", element)
        for index, element in enumerate(elements)
    )


def _key_text(key: int | str) -> str:
    return f'"{key}"' if isinstance(key, str) else str(key)
