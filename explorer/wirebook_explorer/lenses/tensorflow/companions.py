"""The files saved beside a MetaGraphDef or a SavedModel."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.identify.files import File, TableFile
from wirebook_explorer.items.folder import Folder, is_inside
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import NEEDS as CHECKPOINT_NEEDS
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import Checkpoint
from wirebook_explorer.wire.node import Node

NEEDS = (
    *CHECKPOINT_NEEDS,
    *fields_of("tensorflow.MetaGraphDef", "asset_file_def collection_def"),
    *fields_of("tensorflow.CollectionDef", "any_list AnyList.value"),
    "tensorflow.AssetFileDef.filename",
)

_VARIABLES = "variables/variables"


class Companions:
    """Each is None when it is absent, as all are when a model's file is opened alone."""

    def __init__(self, file: File, folder: Folder, *, is_saved_model: bool) -> None:
        self._file, self._folder, self.is_saved_model = file, folder, is_saved_model
        stem = posixpath.splitext(posixpath.basename(file.name))[0]
        self.index_name = f"{_VARIABLES if is_saved_model else stem}.index"

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        source = self._beside(self.index_name)
        file = source and self._folder.file(source.name)
        return Checkpoint(file, self._folder) if isinstance(file, TableFile) else None

    @cached_property
    def fingerprint(self) -> Node | None:
        return self._message("fingerprint.pb", "tensorflow.FingerprintDef")

    @cached_property
    def debug_info(self) -> Node | None:
        return self._message("debug/saved_model_debug_info.pb", "tensorflow.GraphDebugInfo")

    def asset(self, definition: Node) -> Source | None:
        name = definition["filename"]
        return self._folder.named_in(self._file.name, f"assets/{name}") if is_inside(name) else None

    def problems(self, meta_graph: Node) -> Iterator[Problem]:
        """Something is missing only if the rest of the folder is there."""
        if not self.is_saved_model:
            return
        index = self._beside(self.index_name)
        if index and not self.checkpoint:
            message = (
                f"{index.name} is not a checkpoint index, so the variables have no values. "
                "Copy or download the model's folder again."
            )
            yield Problem.at(index, None, "missing-file", message)
        elif not index and self._beside(f"{_VARIABLES}.data-00000-of-00001"):
            message = (
                f"{self.index_name} is missing, so the variables' data cannot be read. "
                "Copy the model's whole folder."
            )
            yield Problem.at(self._file.source, None, "missing-file", message)
        for asset in assets_of(meta_graph):
            name, start = repr(shortened(asset["filename"], 200)), asset.place.start
            if not is_inside(asset["filename"]):
                message = f"The asset {name} is outside the model's folder, and is never followed."
                yield Problem.at(asset.source, start, "unsafe-path", message, severity="warning")
            elif index and not self.asset(asset):
                message = (
                    f"The asset {name} is missing from assets/. Copy the model's whole folder."
                )
                yield Problem.at(asset.source, start, "missing-file", message, severity="warning")

    def _beside(self, path: str) -> Source | None:
        return self._folder.beside(self._file.name, path)

    def _message(self, path: str, full_name: str) -> Node | None:
        source = self._beside(path) if self.is_saved_model else None
        if source is None or not source.size:
            return None
        file = self._folder.file(source.name)
        return file.root if file.message and file.message.full_name == full_name else None


def assets_of(meta_graph: Node) -> list[Node]:
    """TensorFlow 1 lists them in a collection; later versions have a field."""
    if meta_graph.has("asset_file_def"):
        return list(meta_graph.each("asset_file_def"))
    collection = meta_graph["collection_def"].get("saved_model_assets")
    held = (
        [value.unpacked() for value in collection["any_list"].each("value")] if collection else []
    )
    return [node for node in held if node and node.type.full_name == "tensorflow.AssetFileDef"]
