"""`wirebook open`: how soon it starts, how little it sends, and how soon a log's point is shown."""

import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from bench import workloads as inputs
from bench.figures import KILOBYTES, MEGABYTES, PERCENT, Figure
from bench.inputs.logs import TAGS
from support.browser import Explorer
from support.events import curve
from support.serving import append, opened, tunnel_to
from support.shell import panel
from support.sites import SHOP, write
from wirebook_explorer.framing.tfrecord import frame

_POINTS_APPENDED = 5


def start(rig):
    """Other schemas, which no cache has seen, must be compiled before there is an address."""
    with _visit(rig, inputs.SMALL_MODEL.path):
        pass  # Fills the cache of assets.
    with TemporaryDirectory() as folder:
        schemas = write(Path(folder), {"shop.proto": f"{SHOP}\n// {time.time_ns()}\n"})
        for label, options in (("address", ()), ("with new schemas", ("--schemas", schemas))):
            began = time.perf_counter()
            with opened(inputs.SMALL_MODEL.path, *options):
                yield Figure(label, time.perf_counter() - began, must=2)


def huge(rig):
    """Everything that crosses the tunnel counts, the explorer too, until the page is at rest."""
    workload = inputs.HUGE_EXAMPLES
    path, began = workload.path, time.perf_counter()
    with _visit(rig, path) as (explorer, tunnel):
        expect(panel(explorer).get_by_role("gridcell").first).to_be_visible()
        seconds = time.perf_counter() - began
        expect(explorer.settle().root.get_by_role("button", name="Read all")).to_be_visible()
        explorer.page.wait_for_timeout(1000)
        yield Figure("from the command to the first view", seconds)
        yield Figure(
            "sent, as a share of the file", tunnel.sent / workload.size, PERCENT, must=0.01
        )
        yield Figure("sent of the file itself", tunnel.sent_of_files, MEGABYTES)


def growing_log(rig):
    with TemporaryDirectory() as folder:
        path = Path(shutil.copy(inputs.LOG.path, folder))
        with _visit(rig, folder) as (explorer, tunnel):
            chart = explorer.settle().root.locator(".board-card", has_text=TAGS[0])
            steps, before, waits = inputs.LOG.count // len(TAGS), tunnel.sent_of_files, []
            for step in range(steps, steps + _POINTS_APPENDED):
                began = time.perf_counter()
                append(path, frame(curve(TAGS[0], [1], [step])[0].SerializeToString()))
                chart.get_by_text(f"{step + 1:,} points").wait_for()
                waits.append(time.perf_counter() - began)
            sent = (tunnel.sent_of_files - before) / _POINTS_APPENDED
    yield Figure("until a point is charted, median", median(waits))
    yield Figure("slowest", max(waits), must=5)
    yield Figure("sent of the log for each", sent, KILOBYTES)


@contextmanager
def _visit(rig, path):
    with rig.page() as page, opened(path) as process, tunnel_to(process.address) as tunnel:
        page.goto(tunnel.address, timeout=0)
        explorer = Explorer(page)
        page.locator('#explorer[data-state="ready"]').wait_for()
        yield explorer, tunnel


ROWS = {"open-start": start, "open-huge": huge, "open-log": growing_log}
