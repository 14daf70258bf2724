"""The tab that lists a file's tensors. The list's code is imported only when the tab is opened."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later


def tensors_tab(tensors: Callable[[], Iterable[Tensor]]) -> Later:
    """Every tensor in a table, with a check for NaN and infinity and an export."""

    def make() -> Job[View]:
        from wirebook_explorer.views.tensor.table import tensor_list

        found = []
        for tensor in tensors():
            found.append(tensor)
            if len(found) % 64 == 0:
                yield Progress("Listing tensors", len(found))
        return tensor_list(found)

    return Later("Tensors", make)
