"""`wirebook.open` and the document that it returns."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from wirebook.api.storage.opening import open_contents
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import ChoiceError, InputError, Problem, ReadError
from wirebook_explorer.document import document as engine
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.export.doubts import require_no_doubt
from wirebook_explorer.identify.files import Located, StreamFile, TableFile
from wirebook_explorer.identify.request import Request
from wirebook_explorer.items.item import Export
from wirebook_explorer.rows.shards import ShardRunner
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.decoding.python import python_decoder, python_value
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray


def open(
    path_or_bytes: str | os.PathLike[str] | bytes,
    schemas: str | os.PathLike[str] | None = None,
    as_: str | None = None,
    *,
    item: str | None = None,
    layers: str | Sequence[str] | None = None,
    includes: Sequence[str | os.PathLike[str]] = (),
    allow_missing: bool = False,
    cluster: Any = None,
) -> Document:
    """Open a file, a folder, an archive or bytes. Damaged input opens too: see `Document.problems`.

    `schemas` is a site folder, a folder of `.proto` files or a descriptor set; by default, the
    built-in ones. `as_` is a format id or a message name, `item` is one of the things in a folder,
    and `layers` are what to unwrap, outermost first. By default, the content decides each.
    `includes` are further folders of imports, and `allow_missing` goes on without those not found.
    A path may be a pattern or an fsspec URL. `cluster` is a Dask scheduler's address or a
    `distributed.Client`, whose workers then read for `problems`, `summary`, `query` and `stats`.
    """
    from wirebook.api.schemas import SchemaChoice, load_schemas
    from wirebook.api.workers.dividing import DividingRunner

    schema = load_schemas(SchemaChoice.of(schemas, includes, allow_missing))
    runner = DividingRunner(schema, (as_, layers))
    if cluster is not None:
        from wirebook.api.workers.cluster import Cluster

        runner.workers = Cluster(cluster)
    contents = open_contents(path_or_bytes, schema)
    return Document(contents, Request.of(schema, as_, layers), item, runner)


class Document:
    """What `wirebook.open` returns. It holds no file open, and reads only what is asked for."""

    def __init__(
        self, contents: Contents, request: Request, item: str | None, runner: ShardRunner
    ) -> None:
        self._open = partial(contents.open, request, item, run_shards=runner)
        self._document = finish(self._open())
        self._holders: dict[Export | None, engine.Document] = {}

    def __repr__(self) -> str:
        return f"<wirebook.Document {self._document.file.name or 'of bytes'}: {self.format}>"

    def _repr_html_(self) -> str:
        from wirebook.api.notebook import as_html

        return as_html(self._document)

    @property
    def format(self) -> str:
        """The format's id; `protobuf` when none is declared for it; or `unknown`."""
        return self._document.file.format_id

    @property
    def items(self) -> list[dict[str, Any]]:
        """What a folder or archive holds, each with its `path`, `format` and `files`."""
        return [item.as_json() for item in self._document.items]

    @property
    def path(self) -> str | None:
        """The item that `format`, `problems` and `summary` describe; None for a single file."""
        return self._document.path

    @property
    def problems(self) -> list[Problem]:
        """Everything that is wrong, errors first. This checks the whole input."""
        return _analysed(self._document).problems

    @property
    def summary(self) -> dict[str, Any]:
        """The facts that `wirebook inspect` prints."""
        return _analysed(self._document).summary()

    def get(self, path: str = "") -> Any:
        """The value at a path such as `node[0].attr["value"]`, or `[12].step` in a stream.

        A message is a dict of the fields that are set, an enum is its name, and an absent field is
        its default. Raises `InputError` for a path that leads nowhere.
        """
        document, steps = self._holder_of(None), paths.parse(path)
        file = document.file
        if file.message is None or isinstance(file, TableFile):
            raise InputError("Paths need a file of one known message type; use records().")
        if not isinstance(file, StreamFile):
            return _at_path(file.root, steps)
        if steps and isinstance(index := steps[0][1], int):
            return _at_path(_record(document, index), steps[1:])
        raise InputError(f"This is a stream: start the path with a record, as in [0].{path}")

    def records(self) -> Iterator[Any]:
        """Each intact record, or the file's one message, in the form that `get` gives.

        Without a schema a message is a dict of guesses by field number, and anything else is bytes.
        Damage gives a warning.
        """
        document = self._holder_of("records")
        # A stream is checked in full only at its end, so that its first records come at once.
        is_stream = isinstance(document.file, StreamFile)
        has_warned = not is_stream and _warn_of_damage(_analysed(document).problems)
        for file in document.files:
            with suppress(ReadError):  # The file has changed, which is now among its problems.
                for message in file.messages():
                    if not isinstance(message, Progress):
                        has_warned = has_warned or _warn_of_damage(file.problems)
                        yield _record_value(message)
        if not has_warned:
            _warn_of_damage(_analysed(document).problems)

    def query(
        self,
        where: str | None = None,
        select: str | Sequence[str] = (),
        *,
        rows: str | None = None,
        limit: int | None = None,
    ) -> Iterator[Any]:
        """The rows for which `where` is true: whole, or each as a dict keyed by `select`.

        `rows` is a path such as `graph.node`; by default, a row is a record. Raises `InputError`
        for a mistake in an expression. Damage gives a warning.
        """
        from wirebook.api.questions import query

        return query(self._holder_of("records"), rows, where, select, limit)

    def stats(
        self, where: str | None = None, by: str | None = None, *, rows: str | None = None
    ) -> dict[str, Any]:
        """What `wirebook stats --json` prints. Damage gives a warning."""
        from wirebook.api.questions import stats

        return stats(self._holder_of("records"), rows, where, by)

    def tensors(self) -> dict[str, NDArray[Any]]:
        """Every readable tensor by node, initializer or checkpoint name.

        One that is damaged, opaque or too large to hold is left out, with a warning.
        """
        arrays = {}
        for tensor in _analysed(self._holder_of("tensors")).tensors():
            try:
                arrays[tensor.name] = tensor.array()
            except InputError as refusal:
                warnings.warn(f"{tensor.name} is left out. {refusal}", stacklevel=2)
        return arrays

    def shapes(
        self, dims: Mapping[str, int] | None = None
    ) -> dict[str, tuple[int | str | None, ...] | None]:
        """The shape of each of a model's values, by name; None where even the rank is unknown.

        A dimension is a number, a name or a formula of names, or None if it is unknown. `dims`
        gives sizes to the inputs' open dimensions. Raises `InputError` for a bad name or size.
        """
        model = self._holder_of(None).model()
        shapes = finish(model.infer(model.checked_dims(dims)) if dims else model.shapes.wait())
        return {
            name: None if value.shape is None else tuple(value.shape)
            for name, value in model.by_name(shapes).items()
        }

    def scalars(self) -> dict[str, NDArray[Any]]:
        """The columns `run`, `tag`, `step`, `wall_time` and `value`, for `pandas.DataFrame`."""
        document = _analysed(self._holder_of("scalars"))
        columns = document.lens.scalars()
        if columns is None:
            raise InputError(f"A file of format {self.format} has no scalar series.")
        _warn_of_damage(document.problems)
        return columns

    def _holder_of(self, export: Export | None) -> engine.Document:
        """The item that holds this. Raises InputError where `wirebook export` would ask."""
        if export not in self._holders:
            document = self._document
            if export and document.items:
                other = finish(self._open(export))
                document = (
                    other
                    if (other.item.files, other.contenders)
                    != (document.item.files, document.contenders)
                    else document
                )
            require_a_choice(document, "open")
            self._holders[export] = document
        return self._holders[export]


def require_a_choice(document: engine.Document, function: str) -> None:
    """Where a command would ask, raise InputError, naming the argument of this API function."""
    try:
        require_no_doubt(document)
    except ChoiceError as doubt:
        argument = "as_" if doubt.option == "as" else doubt.option
        raise InputError(f"{doubt} Choose with wirebook.{function}(..., {argument}=...).") from None


def _analysed(document: engine.Document) -> engine.Document:
    finish(document.analyse())
    return document


def _warn_of_damage(problems: Sequence[Problem]) -> bool:
    """Warn the caller's caller of the first error. Returns whether there is one."""
    error = next((problem for problem in problems if problem.severity == "error"), None)
    if error:
        text = f"Only what survives is given; `problems` lists the damage. {error.message}"
        warnings.warn(text, stacklevel=3)
    return error is not None


def _record(document: engine.Document, index: int) -> Node:
    """Records are numbered across shards, and from the end if negative."""
    rest = index + (_analysed(document).record_count or 0) if index < 0 else index
    for file in document.files:
        if isinstance(file, StreamFile) and rest >= 0:
            if rest >= file.stream.count:
                finish(file.stream.index())
            if rest < file.stream.count:
                return file.record(rest)
            rest -= file.stream.count
    raise InputError(f"There is no record {index}.")


def _record_value(message: Located) -> Any:
    _, source, type, start, end, is_protobuf = message
    if type:
        return python_value(Node.over(source, type, start, end))
    return guessed_json(source, start, end) if is_protobuf else source.read(start, end - start)


def _at_path(root: Node, steps: list[tuple[str | None, Any]]) -> Any:
    decoder, (field, value) = python_decoder(root.type.schema), paths.follow(root, steps)
    if field is None:
        return decoder.message(value)
    if isinstance(value, list):
        return [decoder.element(field, item) for item in value]
    if isinstance(value, dict) and field.is_map:
        return {key: decoder.element(field.element, item) for key, item in value.items()}
    return decoder.element(field, value)
