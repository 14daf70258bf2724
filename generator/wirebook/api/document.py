"""`wirebook.open` and the document that it returns."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wirebook.api.opening import open_document
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.document import document as engine
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire import guess, paths
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import guessed_json, set_fields

if TYPE_CHECKING:
    from numpy.typing import NDArray


def open(
    path_or_bytes: str | os.PathLike[str] | bytes,
    schemas: str | os.PathLike[str] | None = None,
    as_: str | None = None,
) -> Document:
    """Open a file, a folder or bytes. Damaged input opens too: look at `Document.problems`.

    `schemas` is a site folder, a folder of `.proto` files or a descriptor set; by default, the
    built-in ones. `as_` is a format id or a message name; by default, the content decides.
    """
    from wirebook.api.schemas import load_schemas

    schema = load_schemas(schemas)
    return Document(open_document(path_or_bytes, schema, as_))


class Document:
    """What `wirebook.open` returns. It holds no file open, and reads only what is asked for."""

    def __init__(self, document: engine.Document) -> None:
        self._document = document

    def __repr__(self) -> str:
        return f"<wirebook.Document {self._document.file.name or 'of bytes'}: {self.format}>"

    @property
    def format(self) -> str:
        """The format's id; `protobuf` when none is declared for it; or `unknown`."""
        return self._document.file.format_id

    @property
    def problems(self) -> list[Problem]:
        """Everything that is wrong, errors first. This checks the whole input."""
        return self._analysed().problems

    @property
    def summary(self) -> dict[str, Any]:
        """The facts that `wirebook inspect` prints."""
        return self._analysed().summary()

    def get(self, path: str = "") -> Any:
        """The value at a path such as `node[0].attr["value"]`, or `[12].step` in a stream.

        A message is a dict of the fields that are set, an enum is its name, and an absent field is
        its default. Raises `InputError` for a path that leads nowhere.
        """
        file, steps = self._document.file, paths.parse(path)
        if file.message is None or file.bundle is not None:
            raise InputError("Paths need a file of one known message type; use records().")
        if file.stream is not None and steps and isinstance(index := steps[0][1], int):
            return _python(*paths.follow(self._record(index), steps[1:]))
        if file.stream is not None:
            raise InputError(f"This is a stream: start the path with a record, as in [0].{path}")
        return _python(*paths.follow(file.root, steps))

    def records(self) -> Iterator[Any]:
        """Each intact record, or the file's one message, in the form that `get` gives.

        Without a schema a message is a dict of guesses by field number, and anything else is bytes.
        """
        for message in self._document.messages():
            if not isinstance(message, Progress):
                _, source, type, start, end = message
                if type:
                    yield _python(None, Node.over(source, type, start, end))
                elif guess.is_message(source, start, end):
                    yield guessed_json(source, start, end)
                else:
                    yield source.read(start, end - start)

    def tensors(self) -> dict[str, NDArray[Any]]:
        """Every readable tensor by node, initializer or checkpoint name.

        One that is damaged, opaque or too large to hold is left out, with a warning.
        """
        import warnings

        arrays = {}
        for tensor in self._analysed().lens.tensors():
            try:
                arrays[tensor.name] = tensor.array()
            except InputError as refusal:
                warnings.warn(f"{tensor.name} is left out. {refusal}", stacklevel=2)
        return arrays

    def scalars(self) -> dict[str, NDArray[Any]]:
        """The columns `run`, `tag`, `step`, `wall_time` and `value`, for `pandas.DataFrame`."""
        columns = self._analysed().lens.scalars()
        if columns is None:
            raise InputError(f"A file of format {self.format} has no scalar series.")
        return columns

    def _analysed(self) -> engine.Document:
        finish(self._document.analyse())
        return self._document

    def _record(self, index: int) -> Node:
        """Records are numbered across shards, and from the end if negative."""
        rest = index + (self._analysed().record_count or 0) if index < 0 else index
        for file in self._document.lens.files:
            if file.stream is not None and rest >= 0:
                if rest >= file.stream.count:
                    finish(file.stream.index())
                if rest < file.stream.count:
                    return file.record(rest)
                rest -= file.stream.count
        raise InputError(f"There is no record {index}.")


def _python(field: Field | None, value: Any) -> Any:
    if isinstance(value, Node):
        if value.type.full_name == "google.protobuf.Any" and (inner := value.unpacked()):
            return {"@type": value["type_url"], **_python(None, inner)}
        return {f.key: _python(f, paths.read(value, f)) for f in set_fields(value)}
    if isinstance(value, list):
        return [_python(field, item) for item in value]
    if isinstance(value, dict) and field and field.message:
        return {key: _python(field.message.by_key["value"], item) for key, item in value.items()}
    enum = field and (field.enum or field.held_enum)
    return enum.names.get(value, value) if enum else value
