"""Which output each input of a graph's nodes names, and the faults that TensorFlow would refuse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.core.wording import counted, listed_briefly, shortened
from wirebook_explorer.lenses.models.body import invalid_graph
from wirebook_explorer.lenses.tensorflow.ops.op_list import OpList
from wirebook_explorer.lenses.tensorflow.ops.operation import Operation
from wirebook_explorer.lenses.tensorflow.scope import Scope
from wirebook_explorer.views.graph.model import batches
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import END, START

_IN_GRAPH = re.compile(r"(?P<node>.*?)(?::(?P<index>[0-9]{1,18}))?(?P<output>)", re.DOTALL)
_IN_FUNCTION = re.compile(
    r"(?P<node>[^:]*)(?::(?P<output>[^\W\d]\w*))?(?::(?P<index>[0-9]{1,18}))?"
)
_MERGES = frozenset({"Merge", "RefMerge"})
_BACK_EDGES = frozenset({"NextIteration", "RefNextIteration"})
_LARGEST_SHARED = 1024
"""Attributes of more bytes than this are mostly weights, which no other node has."""
_MOST_NAMED = 5


class Output(NamedTuple):
    """One of a node's outputs, or a function's argument."""

    node: str
    port: int

    def __str__(self) -> str:
        return f"{self.node}:{self.port}"


class _FaultError(Exception):
    """Why a name leads nowhere, as the end of a sentence."""


class Wiring:
    """It is empty until `read` has finished."""

    def __init__(self, body: Scope, op_list: OpList, problems: Problems) -> None:
        self.body, self._op_list, self._problems = body, op_list, problems
        self.operations: list[Operation] = []
        self.sources: list[list[Output | None]] = []
        """For each node, its inputs but for control dependencies. None is one that is not known."""
        self.results: list[Output | None] = []
        """What a function returns."""
        self.outputs: dict[str, Output | None] = {}
        """Both of those, by each name as it is written."""
        self.order: list[int] = []
        """The nodes, each after its inputs unless there is a loop."""

    def read(self) -> Job[None]:
        body = self.body
        shared: dict[tuple[str, bytes], Operation] = {}
        for batch in batches(len(body), 128):
            yield Progress("Reading attributes", batch.start, len(body))
            self.operations += (self._operation(row, shared) for row in batch)
        for batch in batches(len(body)):
            yield Progress("Checking the graph", batch.start, len(body))
            self.sources += map(self._connect, batch)
        if body.is_function:
            returned, declared = body.owner.entries("ret"), body.owner["signature"]["output_arg"]
            self.results = [self._result(returned.get(each["name"])) for each in declared]
        self._check_names()
        yield from self._sort()

    def _operation(self, row: int, shared: dict[tuple[str, bytes], Operation]) -> Operation:
        body, op = self.body, self.body.ops[row]
        node = body.node(row)
        spans = node.spans("attr")
        start, end = (spans[0][START], spans[-1][END]) if spans else (0, 0)
        if end - start > _LARGEST_SHARED:
            return Operation(op, self._op_list.signature(op), body.attributes(row))
        key = op, node.source.read(start, end - start)
        if key not in shared:
            shared[key] = Operation(op, self._op_list.signature(op), body.attributes(row))
        return shared[key]

    def _connect(self, row: int) -> list[Output | None]:
        sources = []
        for text in self.body.inputs[row]:
            is_control = text[:1] == "^"
            try:
                if is_control:
                    self._require(text[1:])
                elif text not in self.outputs:
                    self.outputs[text] = self._output(text)
            except _FaultError as fault:
                verb = "waits for" if is_control else "takes"
                self._report(row, f"{verb} {_quoted(text)}, but {fault}.")
            if not is_control:
                sources.append(self.outputs.get(text))
        return sources

    def _result(self, entry: Node | None) -> Output | None:
        body = self.body
        if entry is None:
            return None
        try:
            output = self.outputs[entry["value"]] = self._output(entry["value"])
        except _FaultError as fault:
            start = f"The function {_quoted(body.title)} returns {_quoted(entry['value'])}"
            self._problems.add(invalid_graph(entry, f"{start}, but {fault}."))
            return None
        return output

    def _require(self, name: str) -> None:
        if name not in self.body.rows and name not in self.body.arguments:
            things = "node or argument" if self.body.is_function else "node"
            raise _FaultError(f"there is no {things} named {_quoted(name)}")

    def _output(self, text: str) -> Output | None:
        """`node` or `node:1`; in a function, also `node:output:1`. None if there is no telling."""
        found = (_IN_FUNCTION if self.body.is_function else _IN_GRAPH).fullmatch(text)
        if found is None:
            raise _FaultError("that is not how an output is named")
        name, output, index = found["node"], found["output"], int(found["index"] or 0)
        self._require(name)
        if name in self.body.arguments and not output:
            return None if index else Output(name, 0)
        if name not in self.body.rows:
            raise _FaultError(f"{_quoted(name)} is an argument, and has no outputs")
        operation = self.operations[self.body.rows[name]]
        if operation.outputs is None:
            return None if output else Output(name, index)
        what = f"{_quoted(name)} ({shortened(operation.op)})"
        if not output:
            if index >= (count := operation.output_count or 0):
                raise _FaultError(f"{what} has {counted(count, 'output')}")
            return Output(name, index)
        runs = {run.argument.name: run for run in operation.outputs}
        if output not in runs:
            names = listed_briefly(map(_quoted, runs), _MOST_NAMED) if runs else "none"
            raise _FaultError(f"{what} has no output named {_quoted(output)}: it has {names}")
        _, start, length = runs[output]
        if found["index"] is None and length != 1:
            return None  # It stands for the whole list.
        if index >= length:
            raise _FaultError(f"{what} has {counted(length, 'tensor')} in {_quoted(output)}")
        return Output(name, start + index)

    def _check_names(self) -> None:
        seen: set[str] = set()
        for row, name in enumerate(self.body.names):
            if name in seen:
                self._report(row, "has the same name as an earlier node.")
            seen.add(name)

    def _sort(self) -> Job[None]:
        """A search in depth through the inputs. It finds a cycle where it meets its own path."""
        body = self.body
        on_path: dict[int, Iterator[int]] = {}
        done: set[int] = set()
        in_cycles: set[int] = set()
        # With two nodes of one name, there is no telling which of them an input means.
        finds_cycles = len(body.rows) == len(body)
        for first in range(len(body)):
            if first not in done:
                on_path[first] = self._predecessors(first)
            while on_path:
                row = next(reversed(on_path))
                before = next(on_path[row], None)
                if before is None:
                    del on_path[row]
                    done.add(row)
                    self.order.append(row)
                    if len(done) % 2048 == 0:
                        yield Progress("Ordering the graph", len(done), len(body))
                elif before in on_path:
                    if finds_cycles and before not in in_cycles:
                        in_cycles.add(before)
                        self._report_cycle(before, row)
                elif before not in done:
                    on_path[before] = self._predecessors(before)

    def _predecessors(self, row: int) -> Iterator[int]:
        """The nodes that must run first. A while loop's Merge does not wait for the next round."""
        body = self.body
        for text in body.inputs[row]:
            output = self.outputs.get(text)
            name = output.node if output else text.removeprefix("^").partition(":")[0]
            if name not in body.rows or (name in body.arguments and text.count(":") < 2):
                continue
            before = body.rows[name]
            if body.ops[row] not in _MERGES or body.ops[before] not in _BACK_EDGES:
                yield before

    def _report_cycle(self, row: int, user: int) -> None:
        way = "" if user == row else f", by way of {_quoted(self.body.names[user])}"
        self._report(row, f"depends on itself{way}. Only a while loop may form a cycle.")

    def _report(self, row: int, predicate: str) -> None:
        body = self.body
        subject = f"The node {_quoted(body.names[row])} ({shortened(body.ops[row])})"
        where = f" in the function {_quoted(body.title)}" if body.is_function else ""
        self._problems.add(invalid_graph(body.node(row), f"{subject}{where} {predicate}"))


def _quoted(name: str) -> str:
    return repr(shortened(name, 200))
