"""The lenses for a SavedModel's small files, when they are opened on their own."""

from __future__ import annotations

import json
from functools import cached_property
from typing import Any

from wirebook_explorer.core.jobs import Job, instant
from wirebook_explorer.core.wording import counted
from wirebook_explorer.lenses.base import Lens, fields_of
from wirebook_explorer.lenses.tensorflow import debug_info
from wirebook_explorer.lenses.tensorflow.debug_info import DebugInfo, own_frame
from wirebook_explorer.lenses.tensorflow.notation import json_object
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Text
from wirebook_explorer.views.table import Column, Row, Table
from wirebook_explorer.wire.node import Node

_HASHES = {
    "saved_model_checksum": "saved_model.pb",
    "graph_def_program_hash": "Graph",
    "signature_def_hash": "Signatures",
    "saved_object_graph_hash": "Object graph",
    "checkpoint_hash": "Checkpoint",
}
_KERAS = "third_party.tensorflow.python.keras.protobuf"


class FingerprintLens(Lens):
    needs = fields_of("tensorflow.FingerprintDef", " ".join([*_HASHES, "uuid"]))

    def overview(self) -> Job[View]:
        root = self.file.root
        facts = [
            Fact(label, str(root[name] or "not recorded"), root.place_of(name), code=True)
            for name, label in (_HASHES | {"uuid": "UUID"}).items()
        ]
        return instant(Facts("Hashes of the model", facts))

    def summary(self) -> dict[str, Any]:
        """As text, because many readers of JSON round numbers this large."""
        root = self.file.root
        return {name: str(root[name]) if root[name] else None for name in (*_HASHES, "uuid")}


class DebugInfoLens(Lens):
    needs = debug_info.NEEDS

    @cached_property
    def info(self) -> DebugInfo:
        return DebugInfo(self.file.root)

    def overview(self) -> Job[View]:
        info, keys = self.info, sorted(self.info.traces)

        def row(index: int) -> Row:
            node, _, function = keys[index].partition("@")
            frames = info.frames(keys[index])
            source = own_frame(frames).location if frames else ""
            return Row([node, function, source], info.traces[keys[index]].place)

        def detail(index: int) -> View:
            return Facts(keys[index], [frame.fact() for frame in info.frames(keys[index])])

        columns = [Column(title, code=True, width=32) for title in ("Node", "Function", "Source")]
        title = f"Where {counted(len(keys), 'node')} came from"
        return instant(Table(title, columns, len(keys), row, detail=detail))

    def summary(self) -> dict[str, Any]:
        return {"traces": len(self.info.traces), "source_files": self.info.files}


class KerasMetadataLens(Lens):
    needs = (
        f"{_KERAS}.SavedMetadata.nodes",
        *fields_of(f"{_KERAS}.SavedObject", "node_path identifier metadata"),
    )

    def overview(self) -> Job[View]:
        root = self.file.root

        def row(index: int) -> Row:
            node = root.element("nodes", index)
            return Row([text or "" for text in _keras_object(node).values()], node.place)

        def detail(index: int) -> View:
            node = root.element("nodes", index)
            parsed = json_object(node["metadata"])
            text = json.dumps(parsed, indent=2, ensure_ascii=False) if parsed else node["metadata"]
            return Text(text, "code", node["node_path"], node.place_of("metadata"))

        columns = [Column("Path", code=True, width=32), Column("Class"), Column("Name", code=True)]
        return instant(
            Table("Keras objects", columns, len(root.spans("nodes")), row, detail=detail)
        )

    def summary(self) -> dict[str, Any]:
        return {"objects": [_keras_object(node) for node in self.file.root.each("nodes")]}


def _keras_object(node: Node) -> dict[str, str | None]:
    config = json_object(node["metadata"])
    return {
        "path": node["node_path"],
        "class": str(config.get("class_name") or node["identifier"]),
        "name": str(config["name"]) if "name" in config else None,
    }
