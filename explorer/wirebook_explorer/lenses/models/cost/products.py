"""How many multiply-accumulates the products of tensors take, from their shapes alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import prod
from typing import Protocol

from wirebook_explorer.wire.node import Node


class UncountableError(Exception):
    """A node's multiply-accumulates are not known. The argument says why, as a clause."""


class Operands(Protocol):
    """One node. Asking for a shape that is not known raises UncountableError."""

    def has(self, position: int) -> bool: ...

    def input(self, position: int) -> list[int]: ...

    def output(self) -> list[int]: ...

    def attribute(self, name: str) -> Node | None: ...


Formula = Callable[[Operands], int]


def by_op(formulas: dict[str, Formula], free: str) -> dict[str, Formula]:
    """Formulas by each op's name, from names that are given spaced. The `free` ops take none."""
    formulas = {free: lambda _: 0} | formulas
    return {op: formula for ops, formula in formulas.items() for op in ops.split()}


def required(node: Operands, name: str) -> Node:
    attribute = node.attribute(name)
    if attribute is None:
        raise UncountableError(f"it lacks the attribute {name}")
    return attribute


def matrix_product(left: Sequence[int], right: Sequence[int]) -> int:
    """As `numpy.matmul` multiplies: a vector is one row or one column, and batches broadcast."""
    rows = left[-2] if len(left) > 1 else 1
    columns = right[-1] if len(right) > 1 else 1
    return _broadcast_size(left[:-2], right[:-2]) * rows * left[-1] * columns


def transposed(shape: Sequence[int], is_transposed: object = True) -> list[int]:
    """The shape with its last two dimensions exchanged, if `is_transposed` is true."""
    return [*shape[:-2], *shape[-2:][::-1]] if is_transposed else list(shape)


def einsum(node: Operands) -> int:
    """One for each combination of all the indices. A single operand multiplies nothing."""
    equation = required(node, "equation")["s"].decode()
    terms = "".join(equation.split()).partition("->")[0].split(",")
    if len(terms) > 2:
        raise UncountableError("the cost of its three or more operands depends on their order")
    if len(terms) == 1:
        return 0
    sizes: dict[str, int] = {}
    batches = []
    for term, shape in zip(terms, (node.input(0), node.input(1)), strict=True):
        before, _, after = term.partition("...")
        end = len(shape) - len(after)
        batches.append(shape[len(before) : end])
        for index, size in zip(before + after, [*shape[: len(before)], *shape[end:]], strict=True):
            sizes[index] = size if sizes.get(index, 1) == 1 else sizes[index]
    return _broadcast_size(*batches) * prod(sizes.values())


def _broadcast_size(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = zip_longest(reversed(one), reversed(other), fillvalue=1)
    return prod(second if first == 1 else first for first, second in pairs)
