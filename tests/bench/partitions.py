"""The rows for dividing a large file: the cost of a gigabyte, and the size of a part's result."""

import pickle
import subprocess
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from bench import workloads
from bench.figures import KILOBYTES, SECONDS, Figure
from bench.processes import WIREBOOK, apart, keep_to_one_core, timed
from support.cluster import running_cluster
from support.command_line import run
from wirebook.api.workers import assignments, cores
from wirebook_explorer.core.jobs import instant

_COMMANDS = {
    "inspect": ("inspect", "--json"),
    "stats": ("stats", "--json"),
    "query": ("query", "--where", "label == 3", "--select", "id"),
}


def per_gigabyte(workload, _rig):
    """Whole commands, start and all. The three ways must print the same."""
    gigabytes = workload.size / 1e9
    with _two_workers() as address:
        for name, options in _COMMANDS.items():
            command = (*WIREBOOK, *options, workload.path)
            alone, local = timed(*command, preexec_fn=keep_to_one_core), timed(*command)
            spread = timed(*command, "--cluster", address)
            assert alone.output == local.output == spread.output
            yield Figure(f"{name}, a GB on one core", one := alone.seconds / gigabytes)
            yield Figure("  on all cores", local.seconds / gigabytes, SECONDS, "one core", one)
            yield Figure(
                "  on two Dask workers", spread.seconds / gigabytes, SECONDS, "one core", one
            )


def result_sizes(workload, _rig):
    """What a worker sends back for one partition, at the median."""
    for name, options in _COMMANDS.items():
        for number, sizes in enumerate(apart(_sizes_by_pass, *options, workload.path), 1):
            yield Figure(f"{name}, pass {number}, {len(sizes)} parts", median(sizes), KILOBYTES)


@contextmanager
def _two_workers():
    with TemporaryDirectory() as folder, running_cluster(Path(folder)) as cluster:
        for _ in range(2):
            cluster.add_worker()
        cluster.client().close()
        warm_up = ("stats", workloads.IMAGES.path, "--cluster", cluster.address)
        timed(*WIREBOOK, *warm_up, stdout=subprocess.DEVNULL)
        yield cluster.address


class _Weighing:
    """A team that works in this process, and notes the size of each report."""

    size = 1

    def __init__(self, schema):
        self._schema, self.sizes = assignments.packed(schema), []

    def submit(self, assignment):
        return assignment

    def report(self, assignment, _progress):
        report = assignments.carry_out(self._schema, assignment)
        self.sizes.append(len(pickle.dumps(report)))
        return instant(report)


def _sizes_by_pass(*arguments):
    teams = []

    def team(_self, schema, _sizes):
        teams.append(_Weighing(schema))
        return nullcontext(teams[-1])

    with patch.object(cores.Cores, "team", team):
        assert run(*arguments).exit_code == 0
    return [each.sizes for each in teams]


ROWS = {
    "gigabyte-examples": partial(per_gigabyte, workloads.TENFOLD_EXAMPLES),
    "gigabyte-images": partial(per_gigabyte, workloads.TENFOLD_IMAGES),
    "parts-examples": partial(result_sizes, workloads.TENFOLD_EXAMPLES),
    "parts-images": partial(result_sizes, workloads.IMAGES),
}
