"""Input past a limit gets a clear refusal, within a cap on memory and time."""

import gzip
import json
import re
import subprocess
import sys

import pytest

from support.graphs import graph_bytes
from support.wire import tag, varint
from wirebook_explorer.core.limits import MAX_FIELDS_PER_MESSAGE, MAX_TEXT_BYTES
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.framing import delimited, grpc
from wirebook_explorer.framing.tfrecord import frame

resource = pytest.importorskip("resource", reason="memory cannot be capped here")

MEMORY_CAP = 1536 * 2**20
SECONDS_CAP = 120


def nested_types(levels):
    """A node whose full type has arguments within arguments."""
    headers, size = [], 0
    for number in [*[2] * levels, 7, 1]:
        headers.append(tag(number, 2) + encode_varint(size))
        size += len(headers[-1])
    return graph_bytes() + b"".join(reversed(headers))


def abbreviated_dump(stretches):
    """A graph, and then stretches of 60 MB of zeros that each take two lines."""
    rows = re.findall(".{1,32}", graph_bytes().ljust(1024, b"\0").hex())
    start = "".join(f"{16 * index:08x}: {row}\n" for index, row in enumerate(rows))
    rest = "".join(f"*\n{60_000_000 * n:08x}: {rows[-1]}\n" for n in range(1, stretches + 1))
    return (start + rest).encode()


CASES = {
    "repeated lines": (lambda: abbreviated_dump(1000), "limit"),
    "nesting": (lambda: nested_types(200_000), "too-deep"),
    "nested groups": (lambda: graph_bytes() + tag(9, 3) * 1_000_000, "too-deep"),
    "declared length": (lambda: graph_bytes() + tag(1, 2) + encode_varint(2**34), "truncated"),
    "text size": (lambda: gzip.compress(b"# padding\n" * (MAX_TEXT_BYTES // 10 + 1), 1), "limit"),
    "expansion": (lambda: gzip.compress(frame(bytes(2**24))) * 64, "limit"),
    "false starts": (lambda: graph_bytes() + b"\x0f" + b"\n" * 2**24, "bad-tag"),
    "false frames": (lambda: delimited.frame(graph_bytes()) * 9 + b"\x7f" * 2**22, "bad-tag"),
    "endless zeros": (lambda: grpc.frame(graph_bytes()) * 20 + bytes(2**28), "zero-filled"),
    "fields": (lambda: graph_bytes() + varint(3, 1) * MAX_FIELDS_PER_MESSAGE, "limit"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_under_the_caps(schema, case):
    make, code = CASES[case]
    run = subprocess.run(
        [sys.executable, "-m", "wirebook", "inspect", "-", "--json"],
        input=make(),
        capture_output=True,
        timeout=SECONDS_CAP,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    assert (run.returncode, run.stderr) == (1, b"")
    assert code in [problem["code"] for problem in json.loads(run.stdout)["problems"]]
