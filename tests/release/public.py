"""Wirebook as its users reach it: the command, and the files that it builds.

The tests in this folder hold what the manual of release 0.1.0 promises. They import no private
module, so they also run against that release. They allow additions, and a change that makes one
fail needs an upgrade step in the changelog.
"""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

COMMAND = (sys.executable, "-m", "wirebook")
STORED_SITE = Path(__file__).with_name("version_1")
"""A site folder that uses every documented setting, directive, layer and template helper."""


def run(*arguments, status=0, folder=None, input=b""):
    """Run the command, require this exit status, and return the finished process."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=input, capture_output=True)
    assert done.returncode == status, (done.stdout + done.stderr).decode()
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def assert_holds(found, expected):
    """Require `found` to equal `expected`, but for further keys in any of its dicts."""
    assert _without_additions(found, expected) == expected


def _without_additions(found, expected):
    if isinstance(found, dict) and isinstance(expected, dict):
        return {k: _without_additions(v, expected[k]) for k, v in found.items() if k in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(_without_additions, found, expected))
    return found


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def markup(site, address):
    return (site / address / "index.html").read_text(encoding="utf-8")


def text(site, address):
    """What a page says, without its tags and scripts."""
    bare = re.sub(r"(?s)<script.*?</script>|<[^>]*>", "", markup(site, address))
    return " ".join(html.unescape(bare).split())


def sized(number, *pieces):
    """A length-delimited field."""
    body = b"".join(pieces)
    return varint(number << 3 | 2) + varint(len(body)) + body


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def graph(*names):
    """A GraphDef with a NoOp of each name."""
    return b"".join(sized(1, sized(1, name), sized(2, b"NoOp")) for name in names)


def grpc_frame(payload, flag=0):
    return bytes([flag]) + len(payload).to_bytes(4) + payload


GRAPH = graph(*(b"layer_%d/weights" % number for number in range(30)))
