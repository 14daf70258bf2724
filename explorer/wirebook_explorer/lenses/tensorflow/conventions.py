"""How TensorFlow and TensorBoard lay their files out, and which of several they would load."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import ClassVar

from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.text import decode_text
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.items.item import Conventions, Export, HoldsTensors, Item, Preferred
from wirebook_explorer.wire.text.tokens import Tokens, string_bytes

_STATE_FILE = "checkpoint"
_LARGEST_STATE_FILE = 2**20
_GRAPH_OF_A_TRAINING_RUN = "graph.pbtxt"
_IN_A_SAVED_MODEL = (
    *("variables/", "assets/", "assets.extra/", "debug/"),
    *("fingerprint.pb", "keras_metadata.pb", "saved_model.pbtxt"),
)
_VERSIONED = re.compile(
    r"(?P<model>(?:.*/)?)(?P<version>[0-9]{1,30})(?P<inside>/[^/]*\.savedmodel)?"
)


class Shards(Conventions):
    joins = "shards"


class Runs(Conventions):
    joins = "runs"
    exports: ClassVar[frozenset[Export]] = frozenset({"scalars"})


class SavedModels(HoldsTensors):
    """A SavedModel is a folder. Of numbered ones side by side, TF Serving loads the highest."""

    def path_of(self, name: str) -> str:
        is_usual = posixpath.basename(name).startswith("saved_model.")
        return posixpath.dirname(name) or "." if is_usual else name

    def companions(self, name: str, folder: Folder) -> Iterator[str]:
        for start in _IN_A_SAVED_MODEL:
            yield from folder.names_under(posixpath.join(posixpath.dirname(name), start))
        # A browser's file picker flattens folders.
        yield from folder.names_under(posixpath.join(posixpath.dirname(name), "variables."))

    def preferred(self, items: Sequence[Item], folder: Folder) -> Iterator[Preferred]:
        versions: dict[str, list[tuple[int, Item]]] = defaultdict(list)
        for item in items:
            is_saved_model = posixpath.basename(item.members[0]).startswith("saved_model.")
            if is_saved_model and (match := _VERSIONED.fullmatch(item.path)):
                versions[match["model"]].append((int(match["version"]), item))
        for numbered in versions.values():
            *earlier, latest = (item for _, item in sorted(numbered, key=lambda pair: pair[0]))
            if earlier:
                yield Preferred(
                    latest, earlier, "which is the highest version, as TF Serving chooses"
                )


class Checkpoints(HoldsTensors):
    """An index, its data shards and perhaps a meta graph share a prefix.

    The file `checkpoint` beside them names the latest, which is the one that TensorFlow restores.
    """

    def path_of(self, name: str) -> str:
        return name.removesuffix(".index")

    def companions(self, name: str, folder: Folder) -> Iterable[str]:
        prefix = posixpath.splitext(name)[0]
        is_latest = _latest_in(posixpath.dirname(name), folder) == prefix
        state = [posixpath.join(posixpath.dirname(name), _STATE_FILE)] if is_latest else []
        return [f"{prefix}.index", *folder.names_under(f"{prefix}.data-"), *state]

    def preferred(self, items: Sequence[Item], folder: Folder) -> Iterator[Preferred]:
        by_folder: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            name = item.members[0]
            if (
                name.endswith((".index", ".meta"))
                or posixpath.basename(name) == _GRAPH_OF_A_TRAINING_RUN
            ):
                by_folder[posixpath.dirname(name)].append(item)
        for directory, beside in by_folder.items():
            index = f"{_latest_in(directory, folder)}.index"
            if latest := next((item for item in beside if index in item.files), None):
                others = [item for item in beside if item is not latest]
                yield Preferred(
                    latest, others, f"which the file `{_STATE_FILE}` names as the latest"
                )


def _latest_in(directory: str, folder: Folder) -> str | None:
    """The prefix that the state file names. It may be an absolute path on another machine."""
    source = folder.sources.get(posixpath.join(directory, _STATE_FILE))
    if source is None:
        return None
    with suppress(ReadError, ValueError):
        tokens = Tokens(decode_text(source.read(0, _LARGEST_STATE_FILE), "replace"))
        while tokens.kind != "end":
            if tokens.take() == "model_checkpoint_path" and tokens.skip(":"):
                path = string_bytes(tokens.value).decode().replace("\\", "/")
                return posixpath.join(directory, posixpath.basename(path))
    return None
