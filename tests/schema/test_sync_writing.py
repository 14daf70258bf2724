"""However `wirebook sync` ends, each meaning is in a file or was printed, and no .tmp stays."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.command_line import run
from support.sites import contents

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs signals, limits and modes")

SYNC = "sync", "ours", "--from", "theirs"
# Two messages change places, so replacing either file alone would lose a meaning.
SWAP = {
    "ours/a.proto": "// First.\nmessage A {}",
    "ours/b.proto": "// Second.\nmessage B {}",
    "theirs/a.proto": "message B {}",
    "theirs/b.proto": "message A {}",
}
LOSS = {"ours/a.proto": "// Gone.\nmessage A {}", "theirs/a.proto": ""}


def sync_in_a_process(preparation="", **streams):
    program = f"{preparation}\nfrom wirebook.cli import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([sys.executable, "-c", program, *SYNC], text=True, **streams)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_request_to_stop_waits_for_the_last_file(write, name):
    write(SWAP)
    stopped = sync_in_a_process(f"""
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
def replace_then_stop(source, target, replace=os.replace):
    replace(source, target)
    signal.raise_signal(signal.{name})
os.replace = replace_then_stop
""")
    assert stopped.returncode
    assert {name: text.split(b"\n\n")[1] for name, text in contents(Path("ours")).items()} == {
        "a.proto": b"// Second.\nmessage B {}\n",
        "b.proto": b"// First.\nmessage A {}\n",
    }


def test_a_failure_among_the_replacements_undoes_the_earlier_ones(write, monkeypatch):
    before = contents(write({**SWAP, "theirs/0.proto": ""}))
    calls = []

    def replace_but_the_third(source, target, replace=os.replace):
        calls.append(target)
        if len(calls) == 3:
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_but_the_third)
    assert run(*SYNC).stderr == "error: ours/b.proto: cannot be written: permission denied\n"
    assert contents(Path.cwd()) == before


@pytest.mark.parametrize(("files", "is_synced"), [(LOSS, False), (SWAP, True)])
def test_closed_output_stops_only_a_sync_that_would_lose_a_meaning(write, files, is_synced):
    before = contents(write(files))
    reader, writer = os.pipe()
    os.close(reader)
    result = sync_in_a_process(stdout=writer)
    os.close(writer)
    assert (result.returncode == 0, contents(Path.cwd()) != before) == (is_synced, is_synced)
    assert ("nothing was changed" in result.stderr) != is_synced


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_output_to_a_full_disk_changes_nothing(write):
    before = contents(write(LOSS))
    with Path("/dev/full").open("w") as full:
        assert sync_in_a_process(stdout=full).returncode
    assert contents(Path.cwd()) == before


def test_a_tree_can_have_more_files_than_may_be_open_at_once(write):
    write({f"theirs/{n}.proto": f"message M{n} {{}}" for n in range(100)})
    result = sync_in_a_process("from resource import *; setrlimit(RLIMIT_NOFILE, (50, 50))")
    assert (result.stderr, len(contents(Path("ours")))) == ("", 100)


def test_modes_and_links_are_kept(write):
    write(SWAP)
    Path("ours/a.proto").chmod(0o640)
    Path("ours/b.proto").rename("elsewhere")
    Path("ours/b.proto").symlink_to("../elsewhere")
    assert run(*SYNC).exit_code == 0
    assert Path("ours/a.proto").stat().st_mode & 0o777 == 0o640
    assert "// First." in Path("elsewhere").read_text()
