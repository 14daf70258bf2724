"""However a command ends, it leaves the user's files as they were, and nothing running."""

import json
import os
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from support.command_line import run
from support.events import curve, log
from support.examples import example, tfrecord
from support.protos import write
from support.wire import sized
from wirebook.api.workers import cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, and sends signals")

WIREBOOK = (sys.executable, "-m", "wirebook")
RECORDS = tfrecord(example(id=n, text=b"x" * 50) for n in range(100))
ESCAPE = "\x1b]0;title\x07\x1b[2J"


@pytest.fixture
def data(tmp_path):
    return write(tmp_path, {"data.tfrecord": RECORDS}) / "data.tfrecord"


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def test_export_keeps_the_mode_and_writes_through_a_link(data):
    real, link = data.with_name("real.csv"), data.with_name("link.csv")
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    assert run("export", data, "records", "-o", link).exit_code == 0
    assert (link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)
    assert len(real.read_text().splitlines()) == 101


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_export_leaves_only_the_earlier_file(data, stop):
    output = write(data.parent / "out", {"out.jsonl": "earlier"}) / "out.jsonl"
    stall = "import time; from wirebook.cli import main\n"
    stall += "from wirebook.cli.commands import export\n"
    stall += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    stall += "export._pieces = lambda *_: (time.sleep(60) for _ in 'x'); main()"
    with subprocess.Popen(
        [sys.executable, "-c", stall, "export", data, "records", "-o", output]
    ) as process:
        until(lambda: len([*output.parent.iterdir()]) > 1)
        process.send_signal(stop)
    assert (process.returncode != 0, [*output.parent.iterdir()]) == (True, [output])
    assert output.read_text() == "earlier"


def test_no_escape_character_reaches_the_terminal(tmp_path):
    damaged = log(*curve(f"tag{ESCAPE}", [1, 2])) + b"junk"
    write(tmp_path, {f"in/run{ESCAPE}/events.out.tfevents.1": damaged, f"in/{ESCAPE}": b"\xff"})
    write(tmp_path, {"call": b"\x80\0\0\0\x24grpc-status:5\r\ngrpc-message:%1b[2J\r\n"})
    write(tmp_path, {"text": sized(1, ESCAPE)})
    for words in (
        ("export", tmp_path / "in", "scalars", ESCAPE, "-o", tmp_path / "out.csv"),
        ("export", tmp_path / "in", "scalars", "-o", tmp_path / f"{ESCAPE}.csv"),
        ("export", tmp_path / "in", "tensors", "-o", tmp_path / "out.npz", "--item", ESCAPE * 2),
        *(("inspect", tmp_path / name) for name in ("in", "call")),
        *(("decode", tmp_path / name, "--to", "text") for name in ("in", "call", "text")),
    ):
        said = subprocess.run([*WIREBOOK, *words], capture_output=True)
        assert said.stderr or said.stdout
        assert not {0x1B, 0x07} & {*said.stdout, *said.stderr}, words


def test_exported_json_lines_are_safe_to_print(tmp_path):
    text = "\x9b2J\u202e"
    write(tmp_path, {"in": tfrecord([example(note=text.encode())])})
    run("export", tmp_path / "in", "records", "-o", tmp_path / "out.jsonl")
    saved = (tmp_path / "out.jsonl").read_text("utf-8")
    assert (saved.isascii(), json.loads(saved)) == (True, {"note": text})


def unread(*words):
    """The command's result when nothing reads its output."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        return subprocess.run([*WIREBOOK, *words], stdout=pipe, stderr=subprocess.PIPE, text=True)


def test_damage_is_reported_though_the_output_is_cut_off(data):
    data.write_bytes((RECORDS * 50)[:-3])
    result = unread("decode", data)
    assert (result.returncode, "truncated" in result.stderr) == (1, True)


@pytest.mark.parametrize(("number", "status"), [("1; int32 b = 2", 0), ("2", 1)])
def test_diff_keeps_its_verdict_though_the_output_is_cut_off(tmp_path, number, status):
    message = "message M {{ int32 a = {}; }}"
    write(tmp_path, {"old/m.proto": message.format(1), "new/m.proto": message.format(number)})
    assert unread("diff", tmp_path / "old", tmp_path / "new").returncode == status


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


STALLED_WORKERS = """
import os, time
from wirebook.api.workers import cores
from wirebook.cli import main
def stall(*_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
cores.SMALLEST_SPREAD_BYTES, cores.usable_cores, cores.carry_out = 0, lambda: 2, stall
cores.multiprocessing.set_start_method("fork")
main()
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_command(tmp_path, stop):
    write(tmp_path, {f"part-{n}.tfrecord": RECORDS for n in range(2)})
    command = [sys.executable, "-c", STALLED_WORKERS, "inspect", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        workers = [int(process.stdout.readline()) for _ in range(2)]
        assert all(map(is_running, workers))
        process.send_signal(stop)
    until(lambda: not any(map(is_running, workers)))


def test_a_pool_is_never_larger_than_windows_allows(tmp_path, monkeypatch):
    write(tmp_path, {f"part-{n}.tfrecord": tfrecord([example(id=n)]) for n in range(70)})
    sizes = []
    monkeypatch.setattr(cores, "SMALLEST_SPREAD_BYTES", 0)
    monkeypatch.setattr("wirebook_explorer.rows.shards._SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(cores, "usable_cores", lambda: 128)
    monkeypatch.setattr(
        cores,
        "ProcessPoolExecutor",
        lambda size, **options: sizes.append(size) or ProcessPoolExecutor(1, **options),
    )
    assert (run("inspect", tmp_path).exit_code, sizes) == (0, [61])
