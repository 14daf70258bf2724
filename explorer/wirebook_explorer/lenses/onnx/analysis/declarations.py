"""The types that a file itself gives its values."""

from __future__ import annotations

from collections.abc import Mapping

from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.analysis.messages import Messages, bytes_of
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Size, declared_size, input_size
from wirebook_explorer.lenses.onnx.analysis.values import Type
from wirebook_explorer.lenses.onnx.nodes import Nodes

_INVENTED = "unk__"
"""How the names start that the official inference makes up for sizes which it does not know."""


class Declarations:
    """Declared types, with the chosen sizes in place of their names."""

    def __init__(self, main: Nodes, messages: Messages, dims: Mapping[str, int]) -> None:
        self._messages = messages
        self._types: dict[bytes, Type] = {}
        self._open: dict[str, Size] = {}
        self.inputs: list[Type] = []
        """Those of the main graph, whose open dimensions are symbols even if they have no name."""
        for name in main.takes:
            declaration = main.declaration(name)
            assert declaration, name
            port = notation.port_of(declaration)
            sizes = {}
            for axis, key in notation.open_axes(port).items():
                is_shown = key in (port.shape or ()) and not key.startswith(_INVENTED)
                sizes[axis] = self._open[key] = dims.get(key, input_size(key, is_shown=is_shown))
            type = self.of(main, name)
            shape = type.shape and tuple(sizes.get(*pair) for pair in enumerate(type.shape))
            self.inputs.append(type._replace(shape=shape))
            self._types.clear()

    def of(self, body: Nodes, name: str) -> Type:
        declaration = body.declaration(name)
        if declaration is None:
            return Type()
        data = bytes_of(declaration["type"])
        if data not in self._types:
            self._types[data] = self._messages.read_type(data, self._size_named)
        return self._types[data]

    def _size_named(self, name: str) -> Size:
        if name in self._open:
            return self._open[name]
        is_name = notation.is_dimension_name(name) and not name.startswith(_INVENTED)
        return declared_size(name) if is_name else UNKNOWN
