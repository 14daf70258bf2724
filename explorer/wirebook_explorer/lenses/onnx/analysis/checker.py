"""The questions that are put to the official checker and inference, one node at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.lenses.onnx.analysis.messages import Messages
from wirebook_explorer.lenses.onnx.analysis.operations import Operation, Opsets
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Formula, Size, least
from wirebook_explorer.lenses.onnx.analysis.values import Type, Value
from wirebook_explorer.lenses.onnx.official import official
from wirebook_explorer.lenses.onnx.operators import definitions

_LARGEST_VERSION = 2**31 - 1
_LONGEST_REASON = 400
_SHAPE_INPUTS = {"ConstantOfShape": 0, "Expand": 1, "Reshape": 1}
_TRIAL_SIZE = 5040
"""It has many divisors, and so suits most ops."""
_NOISE = re.compile(r"\[\w+Error\] |\s*==> Context.*|\(op_type:.*?\): ", re.DOTALL)
_NODE = re.compile(r"Node ?(\(\))? with schema\(.*?\)|Node ?\(\)")


_Ask = Callable[[Sequence[Value | None]], list[Type]]


class Inferred(NamedTuple):
    types: Sequence[Type]
    """One for each output. After a fault they have no shapes."""
    fault: str | None = None


class Signature(NamedTuple):
    """For each of a node's inputs and outputs, whether it is given or left out."""

    inputs: tuple[bool, ...]
    outputs: tuple[bool, ...]


class _RefusedError(Exception):
    """The library's reason, as a sentence."""


class Checker:
    """It remembers its answers, since a large model asks the same few questions many times."""

    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._formulas: dict[str, Formula] = {}
        self._checked: dict[tuple[Operation, Signature], str | None] = {}
        self._inferred: dict[object, Inferred] = {}

    def model_fault(self, model: bytes) -> str | None:
        return _fault(official().checker.check_model, model, False, False, False)

    def declaration_fault(self, value_info: bytes, opsets: Opsets) -> str | None:
        """What is wrong with one of the main graph's inputs or outputs."""
        return _fault(official().checker.check_value_info, value_info, _context(opsets))

    def node_fault(self, operation: Operation, signature: Signature) -> str | None:
        """Why the checker refuses such a node. None too if the node is too large to show it."""
        key = operation, signature
        if key not in self._checked:
            node, self._checked[key] = self._node(operation, signature, {}), None
            if node and operation.opsets:
                contexts = _context(operation.opsets), official().checker.LexicalScopeContext()
                self._checked[key] = _fault(official().checker.check_node, node, *contexts)
        return self._checked[key]

    def infer(
        self,
        operation: Operation,
        inputs: Sequence[Value | None],
        outputs: tuple[bool, ...],
        graphs: Mapping[str, tuple[int, tuple[Type, ...]]],
    ) -> Inferred:
        """The types of a node's outputs, or why its inputs do not suit it.

        `graphs` has, for each attribute that is a subgraph, the number of its inputs and the types
        of its outputs.
        """
        given = tuple(value and (value.type, value.numbers) for value in inputs)
        key = operation, given, outputs, *graphs.items()
        if key not in self._inferred:
            types = [value.type for value in inputs if value]
            types += [type for _, results in graphs.values() for type in results]
            ask = partial(self._infer, operation, outputs, graphs)
            try:
                self._inferred[key] = Inferred(_without_false_sizes(ask, inputs))
            except _RefusedError as refusal:
                # It refuses a value whose type is not known, which is no fault of the model.
                fault = str(refusal) if all(type.kind for type in types) else None
                elements_only = _asked_of_changed(ask, inputs, Type.without_shape)
                found = [type.without_shape() for type in elements_only or [Type()] * len(outputs)]
                self._inferred[key] = Inferred(found, fault)
        return self._inferred[key]

    def _infer(
        self,
        operation: Operation,
        outputs: tuple[bool, ...],
        graphs: Mapping[str, tuple[int, tuple[Type, ...]]],
        inputs: Sequence[Value | None],
    ) -> list[Type]:
        signature = Signature(tuple(value is not None for value in inputs), outputs)
        schema = definition(operation.op, operation.domain, operation.version)
        stand_ins = {name: self._graph(*graph) for name, graph in graphs.items()}
        node = self._node(operation, signature, stand_ins)
        if not (schema and node and operation.opsets) or self.node_fault(operation, signature):
            return [Type()] * len(signature.outputs)
        types, data = {}, {}
        for position, value in enumerate(inputs):
            if value:
                types[f"i{position}"] = self._type_proto(_harmless(operation, position, value.type))
                if (numbers := value.numbers) is not None:
                    data[f"i{position}"] = self._messages.tensor(value.type, numbers)
        context = _context(operation.opsets)
        found = _asked(
            schema._infer_node_outputs,
            *(node, types, data, {}, context.opset_imports, context.ir_version),
        )
        return [
            self._messages.read_type(
                found.get(f"o{position}", b""), lambda name: self._formulas.get(name, UNKNOWN)
            )
            for position in range(len(signature.outputs))
        ]

    def _node(
        self, operation: Operation, signature: Signature, graphs: Mapping[str, bytes]
    ) -> bytes | None:
        write, attributes = self._messages.write, []
        for name, attribute in operation.attributes:
            if attribute.weightless is None:
                return None
            # Fields that come later replace, or merge with, those of the same number.
            changes = write("AttributeProto", name=name, g=graphs.get(name))
            attributes.append(attribute.weightless + changes)
        return write(
            "NodeProto",
            op_type=operation.op,
            domain=operation.domain,
            attribute=attributes,
            input=[f"i{n}" if is_given else "" for n, is_given in enumerate(signature.inputs)],
            output=[f"o{n}" if is_given else "" for n, is_given in enumerate(signature.outputs)],
        )

    def _graph(self, inputs: int, outputs: Sequence[Type]) -> bytes:
        """A graph without nodes, which only declares what it gives."""
        write = self._messages.write
        return write(
            "GraphProto",
            input=[write("ValueInfoProto", name=f"takes{n}") for n in range(inputs)],
            output=[
                write("ValueInfoProto", name=f"gives{n}", type=self._type_proto(type))
                for n, type in enumerate(outputs)
            ],
        )

    def _type_proto(self, type: Type) -> bytes:
        def name_of(formula: Formula) -> str | None:
            self._formulas[formula.key] = formula
            return formula.key or None

        return self._messages.type_proto(type, name_of)


def _harmless(operation: Operation, position: int, type: Type) -> Type:
    """Given a list of sizes, inference may make a dimension for each, however many are declared."""
    if _SHAPE_INPUTS.get(operation.op) != position:
        return type
    return type.with_sizes(lambda size: UNKNOWN if least(size) > MAX_RANK else size)


def _without_false_sizes(ask: _Ask, inputs: Sequence[Value | None]) -> list[Type]:
    """Some ops' inference reads a size that has only a name as 0, or passes it on unchanged.

    So a size is believed only if it also holds when the names are replaced by a number.
    """
    types = ask(inputs)
    sizes = [size for value in inputs if value for size in value.type.shape or ()]
    if all(isinstance(size, int) for size in sizes):
        return types

    tried = _asked_of_changed(ask, inputs, lambda type: type.with_sizes(_for_trial))
    if tried is None:
        return [type.with_sizes(lambda size: size or UNKNOWN) for type in types]
    return [
        type._replace(shape=tuple(map(_if_confirmed, type.shape, other.shape)))
        if type.shape and other.shape and len(type.shape) == len(other.shape)
        else type
        for type, other in zip(types, tried, strict=True)
    ]


def _if_confirmed(size: Size, tried: Size) -> Size:
    return size if tried in (size, _for_trial(size)) else UNKNOWN


def _for_trial(size: Size) -> Size:
    return size if isinstance(size, int) else _TRIAL_SIZE


def _asked_of_changed(
    ask: _Ask, inputs: Sequence[Value | None], change: Callable[[Type], Type]
) -> list[Type] | None:
    """The answer for inputs of other types, or None if they are refused."""
    changed = [
        value and (value if change(value.type) == value.type else Value(change(value.type)))
        for value in inputs
    ]
    try:
        return ask(changed)
    except _RefusedError:
        return None


@lru_cache(maxsize=4096)
def definition(op: str, domain: str, version: int | None) -> Any:
    """The op's schema in this version of its domain, or None."""
    return None if version is None else definitions.definition(domain, op, _within_int(version))


def first_version_after(op: str, domain: str, version: int) -> int | None:
    """The next version of a domain that has this op, if any does."""
    newest = definitions.newest_opset(domain) or 0
    return next((n for n in range(max(version, 0), newest + 1) if definition(op, domain, n)), None)


def _context(opsets: Opsets) -> Any:
    context = official().checker.CheckerContext()
    context.ir_version = _within_int(opsets.ir_version)
    context.opset_imports = {
        domain: _within_int(version) for domain, version in opsets.versions.items()
    }
    return context


def _within_int(version: int) -> int:
    return max(0, min(version, _LARGEST_VERSION))


def _fault(check: Callable[..., None], *arguments: object) -> str | None:
    try:
        _asked(check, *arguments)
    except _RefusedError as refusal:
        return str(refusal)
    return None


def _asked(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:  # Each kind of C++ exception arrives as a class of its own.
        reason = " ".join(_NODE.sub("It", _NOISE.sub("", str(error))).split())
        raise _RefusedError(shortened(reason.rstrip("."), _LONGEST_REASON) + ".") from None
