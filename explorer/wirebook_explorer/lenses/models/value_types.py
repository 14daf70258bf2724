"""The type and shape of a value in a graph, and how they are written."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from wirebook_explorer.tensors.tensor import shape_text

Shape: TypeAlias = list[int | str | None] | None
"""Each dimension is a size, a name or a formula of names, or None if it is unknown.

A shape of unknown rank is None.
"""


class ValueType(NamedTuple):
    """What is known of a value. By default, nothing."""

    type: str | None = None
    shape: Shape = None

    @property
    def label(self) -> str:
        return typed_shape(self.type, self.shape)

    @property
    def sizes(self) -> list[int] | None:
        """The shape, if every dimension of it is a number."""
        sizes = [size for size in self.shape or () if isinstance(size, int)]
        return sizes if sizes == self.shape else None


def dimensions(shape: Shape) -> str:
    """`[?×224×224×3]`; empty when even the rank is unknown."""
    if shape is None:
        return ""
    sizes = "×".join("?" if size is None else str(size) for size in shape)
    return f"[{sizes}]" if shape else "scalar"


def typed_shape(type: str | None, shape: Shape) -> str:
    """`float32[?, 3]`, with either part left out when it is unknown."""
    sizes = "" if shape is None else shape_text("?" if size is None else size for size in shape)
    return (type or "") + sizes
