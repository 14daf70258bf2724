"""Workers on an existing Dask cluster."""

from __future__ import annotations

import hashlib
import pickle
import re
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import wirebook_explorer
from wirebook.api.storage.urls import without_credentials
from wirebook.api.workers.assignments import Report, packed
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import TransferError
from wirebook_explorer.core.source import Fault
from wirebook_explorer.schema.model import Schema

PATIENCE_SECONDS = 10
"""How long the scheduler may be out of reach, or be without workers."""

_UNSEEN = {"changed": "it is absent or different there", "unreadable": "it may not read it"}
_Reply: TypeAlias = tuple[str, str, bytes]
"""A worker's host, its release, and its pickled result."""


class Cluster:
    """`Workers` that Dask schedules. It runs a task again if its worker is lost."""

    def __init__(self, address_or_client: Any) -> None:
        """Raises TransferError. A `distributed.Client` is left open, for its owner to close."""
        try:
            import distributed
        except ImportError:
            install = "In Wirebook's clone, run: pip install '.[cluster]'"
            raise TransferError(f"A cluster needs the extra wirebook[cluster]. {install}") from None
        self.close: Callable[[], object] = lambda: None
        if isinstance(address_or_client, distributed.Client):
            self._client, self._address = address_or_client, address_or_client.scheduler.address
        else:
            self._address = without_credentials(str(address_or_client))
            if not self._address.strip():  # Dask would look for a scheduler, or start one.
                raise TransferError("The cluster's address is empty.")
            with self.asking():
                self._client = distributed.Client(
                    str(address_or_client), timeout=PATIENCE_SECONDS, set_as_default=False
                )
            self.close = weakref.finalize(self, self._client.close)
        self.threads()
        self._schema: Any = None

    @contextmanager
    def team(self, schema: Schema, sizes: Sequence[int]) -> Iterator[_Tasks]:
        with self.asking():
            self._schema = self._schema or self._client.submit(bytes, packed(schema), pure=False)
            executor = self._client.get_executor(pure=False)
        try:
            yield _Tasks(self, partial(executor.submit, _task(), release(), self._schema))
        finally:
            with suppress(TransferError), self.asking():
                executor.shutdown(wait=False)  # That cancels whatever is left.

    def threads(self) -> int:
        """How many tasks the workers can run at once. It waits a little for one to join."""
        with self.asking(), suppress(TimeoutError):
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
            return max(1, sum(self._client.nthreads().values()))
        raise TransferError(f"The Dask scheduler at {self._address} has no workers.")

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Turns Dask's failures into a TransferError."""
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            why = "Each worker that read one part of the input has died. They may lack memory."
            raise TransferError(why) from None
        except (OSError, CancelledError, RuntimeError, ValueError) as error:
            said = re.sub(r"^in <.*?>: (\w+: )?", "", str(error.__cause__ or error))
            why = without_credentials(said).rstrip(".") or "the connection was lost"
            raise TransferError(
                f"Cannot use the Dask scheduler at {self._address}: {why}."
            ) from None


class _Tasks:
    """The `Team` for one pass."""

    def __init__(self, cluster: Cluster, submit: Callable[[bytes], Future[_Reply]]) -> None:
        self._cluster, self._submit, self.size = cluster, submit, cluster.threads()

    def submit(self, assignment: bytes) -> Future[_Reply]:
        with self._cluster.asking():
            return self._submit(assignment)

    def report(self, future: Future[_Reply], progress: Progress) -> Job[Report | None]:
        while wait([future], timeout=1).not_done:
            self.size = self._cluster.threads()
            yield progress
        with self._cluster.asking():
            host, theirs, pickled = future.result()
        worker = f"The worker on {host}"
        if theirs != release():
            raise TransferError(
                f"{worker} has {theirs}, and this is {release()}. Install the same on every worker."
            )
        result = pickle.loads(pickled)
        if isinstance(result, TransferError):
            raise TransferError(f"{worker}: {result} Workers use their own credentials.")
        if isinstance(result, Fault) and result.severity == "error" and result.code in _UNSEEN:
            raise TransferError(
                f"{worker} does not see the input as this machine does: {_UNSEEN[result.code]}. "
                "Keep the files on a disk that the workers share, at the same path, or in a bucket."
            )
        return result if isinstance(result, Report) else None


@cache
def release() -> str:
    """Its version and a hash of its code, since results merge only if that is the same."""
    digest = hashlib.sha256()
    for folder in (Path(__file__).parents[1], Path(wirebook_explorer.__file__).parent):
        for text in sorted(path.read_text("utf-8") for path in folder.rglob("*.py")):
            digest.update(text.encode())
    return f"Wirebook {version('wirebook')} ({digest.hexdigest()[:8]})"


def _task() -> Callable[[str, bytes, bytes], _Reply]:
    """A nested function travels as its code, so it can say that a worker lacks Wirebook."""

    def wirebook(wanted: str, schema: bytes, assignment: bytes) -> _Reply:
        import pickle
        from socket import gethostname

        try:
            from wirebook.api.workers.assignments import carry_out
            from wirebook.api.workers.cluster import release
        except ImportError as error:
            return gethostname(), f"no usable Wirebook ({error})", b""
        result = carry_out(schema, assignment) if release() == wanted else None
        return gethostname(), release(), pickle.dumps(result)

    return wirebook
