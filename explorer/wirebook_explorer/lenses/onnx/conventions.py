"""ONNX keeps large tensors in files that the model names."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.identify.files import MessageFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.items.item import HoldsTensors
from wirebook_explorer.lenses.onnx.tensor import TENSOR, data_file_of
from wirebook_explorer.wire.node import Node


class WithExternalData(HoldsTensors):
    def companions(self, name: str, folder: Folder) -> Iterator[str]:
        """Finding them means visiting every weight, which is spared where there can be none."""
        file, directory = folder.file(name), posixpath.dirname(name)
        suffix = posixpath.splitext(name)[1]
        nearby = folder.names_under(f"{directory}/" if directory else "")
        if not isinstance(file, MessageFile) or all(other.endswith(suffix) for other in nearby):
            return
        with suppress(InputError):
            for path in dict.fromkeys(filter(None, map(data_file_of, _weights(file.root)))):
                if source := folder.named_in(name, path):
                    yield source.name


def _weights(root: Node) -> Iterator[Node]:
    if root.type.full_name == TENSOR:
        return iter([root])
    graph = root["graph"] if "graph" in root.type.by_key else root
    return graph.each("initializer") if "initializer" in graph.type.by_key else iter(())
