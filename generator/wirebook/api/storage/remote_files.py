"""Finding the files behind an fsspec URL."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Literal
from urllib.parse import unquote

from wirebook.api.storage.remote_errors import (
    RefusedError,
    explained,
    is_refusal,
    missing_package,
)
from wirebook.api.storage.remote_source import Details, RemoteSource
from wirebook.api.storage.urls import has_user, without_credentials, without_query
from wirebook_explorer.core.problems import Problem, TransferError
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.identify.lookalikes import likeness

_HEADS_AT_ONCE = 32


class FileSystem:
    """The `Storage` behind one URL. In another process it connects with that one's credentials."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._details: dict[str, Details] = {}
        self._alike: defaultdict[bytes, list[RemoteSource]] = defaultdict(list)

    def __reduce__(self) -> tuple[object, ...]:
        return FileSystem, (self.url,)

    @property
    def fs(self) -> Any:
        return self._connection[0]

    @property
    def path(self) -> str:
        """That of the URL itself."""
        return str(self._connection[1])

    @property
    def is_s3(self) -> bool:
        return "s3" in self.fs.protocol

    @cached_property
    def _connection(self) -> tuple[Any, str]:
        scheme = self.url.partition("://")[0]
        if has_user(self.url) and scheme in ("s3", "s3a"):
            why = "S3 takes no credentials in a URL. Give them as for the `aws` command."
            raise TransferError(f"Cannot read {without_credentials(self.url)}. {why}")
        with self.asking():
            try:
                import fsspec

                fs, path = fsspec.core.url_to_fs(self.url)
            except ImportError as error:
                raise TransferError(missing_package(scheme, error)) from None
            fs.invalidate_cache()
        return fs, path

    @contextmanager
    def asking(self, name: str = "") -> Iterator[None]:
        """Turns any failure into a TransferError, since each file system has errors of its own."""
        try:
            yield
        except TransferError:
            raise
        except Exception as error:
            # The cause is dropped, because a traceback would print its URL with the credentials.
            url, why = without_credentials(self.url), explained(error)
            what = url if url.endswith(name) else f"{name} of {url}"
            kind = RefusedError if is_refusal(error) else TransferError
            raise kind(f"Cannot read {what}. {without_credentials(why, self.url)}") from None

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        if path not in self._details:
            with self.asking():
                try:
                    self._details[path] = self.fs.info(path)
                except FileNotFoundError as error:
                    # Over HTTP every failure is raised as this one, with the true one as its cause.
                    if self._is_web and getattr(error.__cause__, "status", None) != 404:
                        raise error.__cause__ or error from None
                    return None
        is_folder = self._details[path]["type"] == "directory" or path.endswith("/")
        return "folder" if is_folder else "file"

    def file(self, root: str, name: str) -> Source:
        path = posixpath.join(root, name)
        if self._is_web:
            name = unquote(without_query(path)[len(root) :].lstrip("/"))
        with self.asking(name):
            if self._details[path].get("size") is None:  # Some listings have no sizes.
                self._details[path] = self.fs.info(path)
            if self._details[path].get("size") is None:
                return BytesSource(self.fs.cat_file(path), name)
        source = RemoteSource(self, path, name, self._details[path])
        self._alike[likeness(name)].append(source)
        return source

    def with_followers(self, source: RemoteSource) -> list[RemoteSource]:
        """It, and if it is not the first file named like it, some that will be read after it."""
        alike = self._alike[likeness(source.name)]
        index = alike.index(source) if source in alike and self.fs.async_impl else 0
        return alike[index : index + _HEADS_AT_ONCE] if index else [source]

    def nearby(self, opened: Source, root: str, name: str) -> Source | None:
        # Whoever may read one object but not list its folder is refused, not told what is absent.
        try:
            is_there = self.kind(posixpath.join(root, name)) == "file"
        except RefusedError:
            return None
        return self.file(root, name) if is_there else None

    def files_under(self, root: str, folder: str) -> tuple[list[Source], list[Problem]]:
        with self.asking():
            found = self.fs.find(posixpath.join(root, folder), detail=True)
        # Some tools mark a folder with an empty object, whose name ends in a slash.
        names = [name for name in self._noted(root, found) if name and not name.endswith("/")]
        return [self.file(root, name) for name in names], []

    def matches(self, root: str, pattern: str) -> list[str]:
        with self.asking(), suppress(FileNotFoundError):
            return self._noted(root, self.fs.glob(posixpath.join(root, pattern), detail=True))
        return []

    def why_missing(self, path: str) -> str:
        bucket = path.partition("/")[0]
        with suppress(TransferError):
            if self.is_s3 and not self.kind(bucket):
                return f"does not exist: there is no bucket {bucket!r}"
        return "does not exist"

    @property
    def _is_web(self) -> bool:
        return "http" in self.fs.protocol

    def _noted(self, root: str, found: dict[str, Details]) -> list[str]:
        """Remember a listing's details, and give its paths from `root`."""
        names = {path.removeprefix(root).lstrip("/"): details for path, details in found.items()}
        self._details.update((posixpath.join(root, name), each) for name, each in names.items())
        return list(names)
