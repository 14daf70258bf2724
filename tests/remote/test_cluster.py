"""On a real Dask scheduler with two workers, results are the local ones."""

import gc
import os
import shutil
import sys
from contextlib import contextmanager

import pytest

import wirebook
from support.cluster import closed_port, running_cluster
from support.command_line import run
from support.examples import example
from support.protos import write
from wirebook.api.workers import cluster as our_cluster
from wirebook.api.workers import dividing
from wirebook_explorer.framing.tfrecord import frame

pytestmark = pytest.mark.heavy

COMMANDS = [
    ("inspect", "--json"),
    ("stats", "--json", "--by", "label"),
    ("query", "--where", "label == 1", "--select", "_record", "--select", "id"),
]


@pytest.fixture(scope="module")
def cluster(served_bucket, tmp_path_factory):
    """Its workers are started with the bucket's endpoint and credentials."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.workers = [cluster.add_worker() for _ in range(2)]
        with cluster.client() as cluster.connected:
            yield cluster
        gc.collect()  # Documents close their connections when they are collected.


@pytest.fixture(scope="module")
def data(served_bucket, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    rows = b"".join(frame(example(id=n % 1900, label=n % 4, x=n % 1900 / 7)) for n in range(2000))
    write(folder, {"train-0": rows, "train-1": rows[:50_000] + b"?" + rows[50_001:-5]})
    served_bucket.put_folder(folder, "cluster")
    return folder


@pytest.fixture(autouse=True)
def reports(monkeypatch):
    """Partitions are small, and this lists what the workers have reported."""
    monkeypatch.setattr(dividing, "PARTITION_BYTES", 30_000)
    monkeypatch.setattr(dividing, "ROW_PARTITION_BYTES", 30_000)
    received, report = [], our_cluster._Tasks.report

    def noting(*arguments):
        received.append((yield from report(*arguments)))
        return received[-1]

    monkeypatch.setattr(our_cluster._Tasks, "report", noting)
    return received


def outcome(*arguments):
    result = run(*arguments)
    return result.exit_code, result.stdout, result.stderr


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_results_are_the_local_ones(cluster, bucket, data, reports, monkeypatch, command):
    monkeypatch.chdir(data)
    local = outcome(*command, ".")
    assert (local[0], bool(local[1])) == (1, True)
    assert outcome(*command, ".", "--cluster", cluster.address) == local
    assert outcome(*command, bucket.url("cluster"), "--cluster", cluster.address) == local
    assert len(reports) >= 16 and all(reports)


def test_python_takes_an_address_or_a_client(cluster, data, reports):
    def answers(**options):
        document = wirebook.open(data / "train-0", **options)
        return document.summary, document.stats(), list(document.query("id < 3"))

    assert answers(cluster=cluster.address) == answers(cluster=cluster.connected) == answers()
    assert reports and all(reports)
    assert cluster.connected.status == "running"


def test_workers_are_sent_the_schemas(cluster, tmp_path, reports):
    write(tmp_path, {"protos/m.proto": 'syntax = "proto3"; message Order { int32 price = 1; }'})
    write(tmp_path, {"orders": b"".join(frame(bytes([8, n % 100])) for n in range(4000))})
    document = wirebook.open(
        tmp_path / "orders", tmp_path / "protos", "Order", cluster=cluster.connected
    )
    shutil.rmtree(tmp_path / "protos")
    assert document.stats()["columns"]["price"]["mean"] == 49.5
    assert len(reports) == 3 and all(reports)


def test_a_file_that_the_workers_cannot_see_is_an_error(cluster, data):
    with (data / "train-0").open("rb") as file:  # Only in this process does the path lead there.
        status, output, errors = outcome(
            "stats", f"/dev/fd/{os.dup2(file.fileno(), 987)}", "--cluster", cluster.address
        )
    os.close(987)
    assert (status, output) == (1, "")
    assert "does not see the input as this machine does" in errors


def test_a_worker_with_another_version_is_an_error(cluster, data, monkeypatch):
    theirs = our_cluster.release()
    monkeypatch.setattr(our_cluster, "release", lambda: "Wirebook 99")
    status, output, errors = outcome("stats", data, "--cluster", cluster.address)
    assert (status, output) == (1, "")
    assert f"has {theirs}, and this is Wirebook 99. Install the same" in errors


def test_a_worker_without_wirebook_is_an_error(cluster, data):
    name = "wirebook.api.workers.assignments"
    cluster.connected.run(exec, f"import sys; sys.modules[{name!r}] = None", {})
    status, output, errors = outcome("stats", data, "--cluster", cluster.address)
    cluster.connected.run(exec, f"import sys; del sys.modules[{name!r}]", {})
    assert (status, output, "has no usable Wirebook" in errors) == (1, "", True)


@contextmanager
def killing_part_way(process, reports):
    """After the second report, so that work is under way."""
    submit = our_cluster._Tasks.submit

    def submit_and_kill(*arguments):
        future = submit(*arguments)
        if len(reports) == 2:
            process.kill()
        return future

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(our_cluster._Tasks, "submit", submit_and_kill)
        yield
    assert process.wait(timeout=5) < 0


def test_losing_one_worker_changes_nothing_and_losing_all_is_an_error(
    cluster, data, reports, monkeypatch
):
    """It comes last, since it leaves the cluster without workers."""
    command, on_it = ("stats", data / "train-0", "--json"), ("--cluster", cluster.address)
    monkeypatch.setattr(dividing, "PARTITION_BYTES", 10_000)
    with killing_part_way(cluster.workers[0], reports):
        assert outcome(*command, *on_it) == outcome(*command)
    assert len(reports) >= 8 and all(reports)
    reports.clear()
    monkeypatch.setattr(our_cluster, "PATIENCE_SECONDS", 2)
    refusal = (1, "", f"error: The Dask scheduler at {cluster.address} has no workers.\n")
    with killing_part_way(cluster.workers[1], reports):
        assert outcome(*command, *on_it) == refusal
    assert outcome(*command, *on_it) == refusal


def test_a_scheduler_that_cannot_be_reached_is_an_error(data, monkeypatch):
    monkeypatch.setattr(our_cluster, "PATIENCE_SECONDS", 0.3)
    with closed_port() as address:
        status, output, errors = outcome("inspect", data, "--cluster", address)
    assert (status, output) == (1, "")
    assert errors.startswith(f"error: Cannot use the Dask scheduler at {address}: ")
    assert "<" not in errors


def test_a_missing_extra_is_named(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with closed_port() as address:
        assert "pip install '.[cluster]'" in outcome("query", data, "--cluster", address)[2]
