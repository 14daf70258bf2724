"""Work in other processes, which keeps their imports and their memory out of the measurements."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context, set_start_method

WIREBOOK = (sys.executable, "-c", "from wirebook.cli import main; main()")

# A child starts out with its parent's peak memory as its own, so the parent has to be small.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[2:]).returncode
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
with open(sys.argv[1], "w") as file:
    json.dump([seconds, peak * (1 if sys.platform == "darwin" else 1024)], file)
sys.exit(status)
"""


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    """The resident memory of its largest process."""
    output: str | None


def apart(function, *arguments):
    """Call a function in a new interpreter."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with ProcessPoolExecutor(1, get_context("spawn"), _start_as_usual) as pool:
        return pool.submit(function, *arguments).result()


def _start_as_usual():
    """Or the workers of a timed command would be spawned too, and import all the benchmarks."""
    set_start_method(None, force=True)


def keep_to_one_core():
    """For `preexec_fn`. Only Linux can."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def timed(*command, stdout=subprocess.PIPE, **options):
    """Run a command that must succeed. The options are those of `subprocess.run`."""
    with tempfile.NamedTemporaryFile() as report:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, report.name, *command]
        result = subprocess.run(
            launcher, stdout=stdout, stderr=subprocess.PIPE, text=True, **options
        )
        assert result.returncode == 0, f"{command} failed:\n{result.stderr}"
        return Finished(*json.load(report), result.stdout)
