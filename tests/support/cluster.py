"""A real Dask scheduler and its workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

DASK = (sys.executable, "-m", "dask")
PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *options):
        """Its process. Without a nanny, nothing starts it again."""
        limits = ("--no-nanny", "--nthreads", "1", "--memory-limit", "0")
        return self._start("worker", self.address, *limits, *options)

    def client(self):
        """One that is connected, once every worker has joined."""
        from distributed import Client

        client = Client(self.address, set_as_default=False)
        client.wait_for_workers(len(self._processes) - 1, timeout=60)
        return client

    def stop(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._processes.append(
            subprocess.Popen([*DASK, *arguments, *PRIVATE], cwd=self._folder, **quiet)
        )
        return self._processes[-1]


@contextmanager
def running_cluster(folder):
    cluster = Cluster(folder)
    try:
        yield cluster
    finally:
        cluster.stop()


@contextmanager
def closed_port():
    """An address on loopback that is ours, and at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
