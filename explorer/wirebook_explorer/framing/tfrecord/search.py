"""Finding the next TFRecord frame after damage, by its checksummed header."""

from __future__ import annotations

import re
from itertools import islice

from wirebook_explorer.framing.tfrecord.header import HEADER, LENGTH, declared_length

_ZEROS = re.compile(rb"\0\0\0\0+")
_RUNS_WITHOUT_NUMPY = 512


def find_header(data: bytes, *, thorough: bool = True) -> int | None:
    """Where the first valid header lies. Unless `thorough`, it gives up before needing NumPy.

    A length under 4 GiB ends in four zeros, and its checksum cannot be all zeros too, so only the
    last few bytes of each run of zeros are worth testing.
    """
    runs = _ZEROS.finditer(data)
    for run in islice(runs, _RUNS_WITHOUT_NUMPY):
        first = max(run.start() - 4, run.end() - HEADER.size + 1, 0)
        for position in range(first, run.end() - LENGTH.size + 1):
            if declared_length(data, position) is not None:
                return position
    if not thorough or next(runs, None) is None:
        return None
    from wirebook_explorer.framing.tfrecord.bulk import first_header

    return first_header(data)
