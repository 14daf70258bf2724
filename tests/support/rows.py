"""Reading a stream's records the slow way, to compare with the fast one."""

from unittest import mock

import numpy as np

from wirebook_explorer.rows import batches
from wirebook_explorer.wire.columns import read_columns


def one_by_one():
    """While it is entered, the columns leave out every record."""
    return mock.patch.object(batches, "read_columns", _take_nothing)


def _take_nothing(data, type, starts, ends, pause):
    columns, _ = yield from read_columns(data, type, starts[:0], ends[:0], pause)
    return columns, np.arange(len(starts))
